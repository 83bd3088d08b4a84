"""What a cell holds (a number, a mark for a missing one, or text), and what a column holds."""

from __future__ import annotations

import math
import re
import unicodedata

from ..errors import InputError
from ..textbook import check_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    Place = dict[str, Any]  # As an InputError takes it.

MISSING = frozenset(("", "?", "na", "n/a", "#n/a", "nan", "null", "none"))
# Among text, "none" and "Na" are words.
MISSING_TEXT = frozenset(("", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"))
# A spreadsheet's error, or a number with a currency, a percent sign or grouped digits.
SPOILT_NUMBER = r"#[A-Z/0]+[!?]|[-+(]?[$€£¥]?\s?\d[\d.,'\s]*[%$€£¥)]?"
FEW_VALUES = 10
MAX_CODES = 100
RARE = 0.05
SIGNS = "-+\u2212"
NOT_DIGITS = str.maketrans("", "", SIGNS + ".,eE")


def is_number(cell: str) -> bool:
    """Digits with a point or a comma, a sign and an exponent; `float` also takes nan and 1_000."""
    if cell.replace(".", "", 1).isdecimal():
        return True
    if not cell.translate(NOT_DIGITS).isdecimal():
        return False
    try:
        unchecked_number(cell)
    except ValueError:
        return False
    return "," not in cell or cell.partition(",")[2][:1].isdecimal()


def in_python_spelling(cell: str) -> str:
    return cell.replace(",", ".").replace("\u2212", "-")


def unchecked_number(cell: str) -> float:
    """`to_number` without its refusals, for judging a layout."""
    return float(in_python_spelling(cell))


def counts_up(numbers: list[float]) -> bool:
    """True for a run such as 4, 5, 6: row numbers, column numbers or ids."""
    return len(numbers) > 2 and all(b - a == 1 for a, b in zip(numbers, numbers[1:]))


def pieces(text: str) -> list[str]:
    """The cells that the text would have under any of the usual delimiters."""
    return text.translate(str.maketrans(",;|", "   ")).split()


def may_be_thousands(cell: str, mark: str) -> bool:
    """True for a number like 1,234 or 1.234, whose mark need not be a decimal one."""
    whole, _, rest = cell.lstrip(SIGNS).partition(mark)
    return 0 < len(whole) <= 3 == len(rest) and whole[0] != "0" and rest.isdecimal()


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_text(cell: str) -> bool:
    return not (is_number(cell) or is_missing(cell))


def to_number(cell: str) -> float:
    if not is_number(cell):
        raise ValueError(f"{quote(cell)} is text, not a finite number; fix it")
    plain = in_python_spelling(cell)
    number = float(plain)
    if math.isinf(number):
        raise ValueError("the number is too large for a 64-bit float; rescale the column")
    return check_number(int(plain)) if plain.lstrip("+-").isdecimal() else number


def plain_numbers(cells: Sequence[str]) -> list[float] | None:
    """The quick way through for a row with nothing odd in it; None for any other."""
    try:
        numbers = list(map(float, cells))
    except ValueError:
        return None
    # `float` also takes 1_000, nan and inf, and rounds long integers.
    return numbers if math.hypot(*numbers) < 9e15 and "_" not in "".join(cells) else None


def holds_numbers(cells: list[str], is_kept: bool = False) -> bool:
    """True for a column of numbers, in which any text is a mistake.

    Common text makes a text column if it is varied, as in ticket numbers, or if the numbers are
    a few codes, as in 2, 3, 4, 5more. In a column that `is_kept`, rare text does so too.
    """
    if plain_numbers(cells):
        return True
    numbers, texts = list(filter(is_number, cells)), list(filter(is_text, cells))
    if not texts:
        return bool(numbers)
    codes, words = len(set(numbers)), set(texts)
    if is_kept and codes <= FEW_VALUES:
        return False
    is_rare = len(texts) < RARE * len(numbers) or len(texts) == 1 <= len(numbers)
    if is_rare or all(re.fullmatch(SPOILT_NUMBER, word) for word in words):
        return True
    are_codes = codes <= FEW_VALUES and (2 * codes <= len(numbers) or len(numbers) < len(texts))
    return len(words) <= FEW_VALUES and not are_codes


def may_be_codes(cells: Iterable[str]) -> bool:
    """True if every number among the cells is just two or more digits."""
    return all(len(cell) > 1 and cell.isdecimal() for cell in cells if is_number(cell))


def holds_codes(cells: list[str]) -> bool:
    """True for a few repeated whole numbers, some with leading zeros, such as postcodes."""
    codes = set(filter(is_number, set(cells)))
    is_few = len(codes) <= min(MAX_CODES, len(cells) / 2)
    return is_few and may_be_codes(codes) and any(code[0] == "0" for code in codes)


def as_text(cells: list[str], known: set[str] | None, is_literal: bool) -> list[str | None]:
    """A column of labels or categories, with None for a missing one, and 1 and 1.0 spelt alike.

    A query's column follows the values `known` from training. If the column `is_literal`, only
    an empty cell is missing.
    """
    texts: dict[str, str | None] = {cell: nfc(cell) or None for cell in set(cells)}
    if not is_literal:
        marks = MISSING_TEXT.intersection(texts)
        if known:
            marks -= known
        elif len(texts) == len(cells):  # A list of names may hold anything.
            marks = frozenset()
        elif "NA" in marks:  # Among codes such as ZA and EU, it is a place.
            codes = sum(len(text) == 2 and text.isupper() for text in texts)
            marks -= {"NA"} if 2 * (codes - 1) > len(texts) - len(marks) else set()
        texts.update(dict.fromkeys(marks))
        spellings: dict[str, str] = {}
        for cell in [*sorted(known or ()), *sorted(x for x in texts if x[-1:].isdecimal())]:
            whole = re.fullmatch(r"(-?\d+)(\.0+|,0)?", cell)
            if whole:
                spelling = spellings.setdefault(whole[1], cell)
                texts[cell] = cell if cell in (known or ()) else spelling
    return list(map(texts.__getitem__, cells))


def nfc(cell: str) -> str:
    """One spelling for accents, which some systems store as separate characters."""
    return unicodedata.normalize("NFC", cell)


def quote(cell: str) -> str:
    """The cell for a message: in quotes, and cut short if it is long."""
    return repr(cell if len(cell) <= 40 else cell[:37] + "...")


class DecimalMarks:
    """Watches a file's numbers, so that a thousands separator never passes for a decimal mark."""

    def __init__(self, semicolons: bool) -> None:
        self.semicolons = semicolons  # Between semicolons, either mark may be either thing.
        self.point = False
        self.comma: tuple[str, Place] | None = None  # The first number with a comma.
        self.proven: set[str] = set()  # The marks that some number shows to be decimal.
        self.doubtful: dict[str, tuple[str, Place]] = {}

    def see(self, numbers: list[str], place: Callable[[str], Place], is_whole: bool) -> None:
        """Take in a column's numbers. `is_whole` says that it had no fractions in training."""
        for mark in ",.":
            marked = [cell for cell in numbers if mark in cell]
            if not marked:
                continue
            first = marked[0], place(marked[0])
            if mark == ",":
                self.comma = self.comma or first
            else:
                self.point = True
            if not all(may_be_thousands(cell, mark) for cell in marked):
                self.proven.add(mark)
            elif (is_whole or len(marked) < len(numbers)) if self.semicolons else mark == ",":
                self.doubtful.setdefault(mark, first)

    def faults(self) -> list[InputError]:
        """One fault if the marks can be read in two ways, or none."""
        if self.comma and self.point:
            return [unclear_mark("has a comma, but other numbers have a point", *self.comma)]
        return [
            unclear_mark(f"may have a decimal or a thousands {name}", *self.doubtful[mark])
            for mark, name in ((",", "comma"), (".", "point"))
            if mark in self.doubtful and mark not in self.proven
        ]


def unclear_mark(fault: str, cell: str, place: Place) -> InputError:
    remedy = "write numbers with one decimal mark and no thousands separators"
    return InputError(f"{quote(cell)} {fault}; {remedy}", **place)
