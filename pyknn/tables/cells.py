"""What one cell holds, and what a column of cells holds: numbers, or text."""

from __future__ import annotations

import math
import re
import unicodedata

from ..errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence
    from typing import Any

    Place = dict[str, Any]  # A file, a line and a column, as an InputError takes them.

FEW = 10  # A column with at most this many different values has few values.
MAX_CODES = 100  # More different codes than this, such as 001 to 150, are quantities.
RARE = 0.05  # Text in a smaller share of a column than this is a typing mistake.

MISSING_NUMBER = frozenset(("", "?", "na", "n/a", "#n/a", "nan", "null", "none"))
# In a column of text the letter case counts, because "none" and "Na" are words.
MISSING_TEXT = frozenset(("", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"))

# The typographer's minus sign, and the full-width signs and point of East Asian keyboards.
PYTHON_SPELLING = str.maketrans(",\u2212\uff0d\uff0b\uff0e", ".--+.")
SIGN = "[-+\u2212\uff0d\uff0b]?"
NUMBER = re.compile(rf"{SIGN}(\d+([.\uff0e]\d*|,\d+)?|[.\uff0e,]\d+)([eE]{SIGN}\d+)?")
# A spreadsheet's error, or a number with a currency, a percent sign or grouped digits.
FORMATTED_NUMBER = r"#[A-Z/0]+[!?]|[-+(]?[$€£¥]?\s?\d[\d.,'\s]*[%$€£¥)]?"
MONTH = (
    r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(r?uary|ch|il|e|y|ust|t|t?ember|ober)?\.?"
)
TIME = r"\d\d?:\d\d[\d:.,+\-apmzutcg ]*"
DAYS = (
    r"\d{4} ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?日?",  # 2024-01-31
    r"(19|20)\d\d[-/年](0?[1-9]|1[0-2])月?",  # 2024-01
    r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\.0)?",  # 20240131
    r"[0-3]?\d[-/.] ?[0-3]?\d[-/.] ?\d\d(\d\d)?",  # 31.01.2024 and 1/31/24
    rf"(\w+, )?(\d\d?\w*[-/. ]*{MONTH}|{MONTH}([-/ ]\d\d?\w*)?)[-/, ]*\d\d(\d\d)?",  # 31 Jan 2024
)
DATE = rf"(?i)({'|'.join(DAYS)})([T, ]+{TIME})?|{TIME}"


def is_number(cell: str) -> bool:
    """Return whether the cell is digits with at most a sign, a decimal mark and an exponent.

    >>> [is_number(cell) for cell in ("-1.5", "1,5", "2e3", "nan", "1_000")]
    [True, True, True, False, False]
    """
    return cell.isdecimal() or NUMBER.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    """Return whether the cell stands for a missing number, as "?" and "NA" do."""
    return cell.lower() in MISSING_NUMBER


def is_text(cell: str) -> bool:
    """Return whether the cell is neither a number nor a missing number."""
    return not (is_number(cell) or is_missing(cell))


def numbers_among(cells: Sequence[str]) -> list[float]:
    """Return the values of those cells that are numbers. Nothing is refused here."""
    return [float(cell.translate(PYTHON_SPELLING)) for cell in cells if is_number(cell)]


def to_number(cell: str) -> float:
    """Return the cell as a float. Refuse text, and a number that a float cannot hold."""
    if not is_number(cell):
        raise InputError(f"{quote(cell)} is text, not a finite number", "fix it")
    plain = cell.translate(PYTHON_SPELLING)
    number = float(plain)
    if math.isinf(number):
        raise InputError("the number is too large for a 64-bit float", "rescale the column")
    if abs(number) >= 2**53 and plain.lstrip("+-").isdecimal() and int(plain) != number:
        raise InputError(f"a 64-bit float cannot hold {cell} exactly", "subtract an offset first")
    return number


def plain_numbers(cells: Sequence[str]) -> list[float] | None:
    """Return the cells as floats if nothing about them needs a closer look, and otherwise None.

    This is the quick way through for most columns.
    """
    try:
        numbers = list(map(float, cells))
    except ValueError:
        return None
    # `float` also takes 1_000, nan and inf. It rounds long integers, and forgets leading zeros.
    text = " " + " ".join(cells)
    is_plain = math.hypot(*numbers) < 2**53 and "_" not in text and not re.search(" 0[0-9]", text)
    return numbers if is_plain else None


def holds_numbers(cells: Sequence[str], is_kept: bool = False) -> bool:
    """The rule for types: a column holds numbers unless its text is clearly there on purpose.

    Text is on purpose in three cases: it is dates; it is common and varied, as ticket numbers are;
    or it is common and the numbers beside it are a few codes, as in 2, 3, 4, 5more. Any other text
    is a mistake in a column of numbers. If the user has kept the column, then even rare text
    beside a few codes is on purpose.

    >>> holds_numbers(["1.5", "2.o", "3.1"]), holds_numbers(["2", "2", "5more", "5more"])
    (True, False)
    """
    distinct = set(cells)
    numbers = set(filter(is_number, distinct))
    words = {cell for cell in distinct - numbers if not is_missing(cell)}
    if not words:
        return True
    if (holds_dates(words) and len(words) > len(numbers)) or (is_kept and len(numbers) <= FEW):
        return False
    number_count = sum(map(numbers.__contains__, cells))
    word_count = sum(map(words.__contains__, cells))
    is_rare = word_count < RARE * number_count or word_count == 1 <= number_count
    if is_rare or all(re.fullmatch(FORMATTED_NUMBER, word) for word in words):
        return True
    are_codes = len(numbers) <= FEW and not word_count <= number_count < 2 * len(numbers)
    return len(words) <= FEW and not are_codes


def holds_codes(cells: Sequence[str]) -> bool:
    """Return whether the numbers are a few recurring codes with leading zeros, like postcodes.

    >>> holds_codes(["02134", "94110"] * 2), holds_codes(["2134", "94110"] * 2)
    (True, False)
    """
    codes = set(filter(is_number, set(cells)))
    are_few = len(codes) <= min(MAX_CODES, max(1, len(cells) / 2))
    are_digits = are_few and all(len(code) > 1 and code.isdecimal() for code in codes)
    return are_digits and any(code.startswith("0") for code in codes)


def holds_dates(values: Collection[Any]) -> bool:
    """Return whether the values are dates or times of day, in any of the usual spellings.

    >>> holds_dates(["2024-01-31 09:30", "31.01.2024", "1/31/24", "Jan 31, 2024", 20240131.0])
    True
    """
    allowed = int(RARE * len(values))  # A word such as "unknown" may stand among the dates.
    others = (value for value in values if not re.fullmatch(DATE, str(value)))
    # Counting the other values one by one lets us stop as soon as there are too many.
    return not any(count > allowed for count, _ in enumerate(others, 1))


def to_texts(cells: Sequence[str], known: set[str], is_literal: bool) -> list[str | None]:
    """Return a column of labels or categories, with None for each missing value.

    A whole number gets one spelling, so that 1 and 1.0 are the same value. In a second file, that
    is the spelling that is `known` from the first file. If the column `is_literal`, only an empty
    cell is missing and no spelling is changed.

    >>> to_texts(["1", "1.0", "?", "1"], set(), False)
    ['1', '1', None, '1']
    """
    texts = {cell: nfc(cell) or None for cell in set(cells)}
    if not is_literal:
        marks = MISSING_TEXT.intersection(texts) - known
        if marks and not known:
            countries = [text for text in texts if len(text) == 2 and text.isupper()]
            if len(texts) == len(cells):  # A list of names may hold any word.
                marks = frozenset()
            elif 2 * (len(countries) - 1) > len(texts) - len(marks):  # Beside ZA, NA is Namibia.
                marks -= {"NA"}
        texts.update(dict.fromkeys(marks))
        spellings: dict[str, str] = {}
        for cell in [*sorted(known), *sorted(text for text in texts if text[-1:].isdecimal())]:
            whole = re.fullmatch(r"(-?\d+)(\.0+|,0)?", cell)
            if whole:
                spelling = spellings.setdefault(whole[1], cell)
                texts[cell] = cell if cell in known else spelling
    return list(map(texts.__getitem__, cells))


def nfc(cell: str) -> str:
    """Return the cell with one spelling for accents, which some systems store separately."""
    return unicodedata.normalize("NFC", cell)


def quote(cell: str) -> str:
    """Return the cell as a message shows it: in quotes, and cut short if it is long."""
    return repr(cell if len(cell) <= 40 else cell[:37] + "...")


class DecimalMarks:
    """The rule for decimal marks: a file has one, and a thousands separator never passes for it.

    "1,234" may mean 1234 or 1.234. It is read only if another number, such as "2,5", shows that
    the comma is the decimal mark. Between semicolons the same goes for "1.234", but there either
    mark is in doubt only in a column that also has whole numbers.
    """

    def __init__(self, between_semicolons: bool) -> None:
        self.between_semicolons = between_semicolons
        self.first: dict[str, tuple[str, Place]] = {}  # The first number with each mark.
        self.doubtful: dict[str, tuple[str, Place]] = {}  # The first one that reads in two ways.
        self.proven: set[str] = set()  # The marks that some number shows to be decimal marks.

    def see(self, numbers: Sequence[str], place: Callable[[str], Place], was_whole: bool) -> None:
        """Take in a column's numbers. `was_whole` says that the training file had no fractions."""
        for mark in filter("".join(numbers).__contains__, {",", "."} - self.proven):
            marked = [cell for cell in numbers if mark in cell]
            example = marked[0].strip(), place(marked[0])
            self.first.setdefault(mark, example)
            has_whole_numbers = was_whole or len(marked) < len(numbers)
            if not all(re.fullmatch(rf"{SIGN}[1-9]\d?\d?[.,]\d\d\d\s*", cell) for cell in marked):
                self.proven.add(mark)
            elif has_whole_numbers if self.between_semicolons else mark == ",":
                self.doubtful.setdefault(mark, example)

    def faults(self) -> list[InputError]:
        """Return a fault if the marks that were seen can be read in two ways."""
        remedy = "write numbers with one decimal mark and no thousands separators"
        if len(self.first) > 1:
            examples, doubt = [self.first[","]], "has a comma, but other numbers have a point"
        else:
            examples = [self.doubtful[mark] for mark in self.doubtful.keys() - self.proven]
            doubt = "may have a decimal or a thousands mark"
        return [InputError(f"{quote(cell)} {doubt}", remedy, **place) for cell, place in examples]
