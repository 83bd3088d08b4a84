"""The columns of a table: their names, their categories, and how to read a row of them.

A categorical column holds values such as "red" and "blue", which are either equal or different
and are never subtracted. Each category gets a code, in the order in which the categories came.
"""

from __future__ import annotations

from itertools import chain, zip_longest
from math import nan

from ..errors import InputError, InputTypeError, located
from . import inputs
from .inputs import is_missing, plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Sequence
    from typing import Any

    from .inputs import Names
    from .metrics import Row

    Codes = dict[int, dict[Any, int]]  # For each categorical column, the code of each category.

MAX_CATEGORIES = 1000  # A column with more different values is probably an id or free text.
UNKNOWN = -1  # The code of a category that no training row has.


class Columns:
    """What a model knows about its columns. A `Columns` object never changes.

    names   the name of each column, or None
    width   the number of columns; 0 until the first row has been seen
    codes   for each categorical column, the code of each category. None is the missing category.
    impute  whether a number may be missing

    >>> columns, stored = Columns(["kg", "says"], codes={1: {}}).learn([[4, "meow"], [30, "woof"]])
    >>> list(stored)
    [(4.0, 0.0), (30.0, 1.0)]
    >>> columns.read({"says": "moo", "kg": 600})
    (600.0, -1.0)
    """

    def __init__(
        self, names: Names = None, width: int = 0, codes: Codes | None = None, impute: bool = False
    ) -> None:
        self.names, self.width, self.codes, self.impute = names, width, codes or {}, impute
        self.numeric = [j for j in range(width) if j not in self.codes]  # The other columns.

    def read(self, row: object) -> tuple[float, ...]:
        """Return a user's row as a stored row, or raise an error that names the faulty column."""
        if not (self.codes or self.impute):
            return inputs.float_row(row, self.width, self.names)
        values, missing = inputs.plain_row(row, self.names), set()
        for j, value in enumerate(values):
            if j in self.codes:
                values[j] = code_in_column(value, self.codes[j], j)
            elif self.impute and is_missing(value):
                values[j] = 0  # This passes the check below, and is then replaced by NaN.
                missing.add(j)
        numbers = inputs.float_row(values, self.width, None)
        if missing:
            return tuple(nan if j in missing else x for j, x in enumerate(numbers))
        return numbers

    def learn(self, rows: Iterable[object]) -> tuple[Columns, Iterable[Row]]:
        """Read training rows. Return (a `Columns` that knows their categories, the stored rows).

        If the rows bring nothing new, the first item is this same object. The stored rows may be
        a generator, so that a large table is not held in memory twice. A bad value then raises
        its error only when the generator reaches it.
        """
        width, codes = self.width, self.codes
        if not width:
            remaining = iter(rows)
            first = next(inputs.read_each(remaining, lambda row: inputs.plain_row(row, self.names)))
            width = len(first)
            rows = rows if type(rows) is list else chain([first], remaining)
        if codes:
            codes = {j: dict(known) for j, known in codes.items()}
            rows = list(inputs.read_each(rows, lambda row: self._add_categories(row, codes)))
        is_same = (width, codes) == (self.width, self.codes)
        columns = self if is_same else Columns(self.names, width, codes, self.impute)
        in_bulk = None if codes else inputs.narrow_rows(rows, width)
        return columns, in_bulk or inputs.read_each(rows, columns.read)

    def _add_categories(self, row: object, codes: Codes) -> list[Any]:
        """Give each new category of the row a code in `codes`. Return the row as a list."""
        values = inputs.plain_row(row, self.names)
        for j, known in codes.items():
            value = None if j >= len(values) or is_missing(values[j]) else plain(values[j])
            try:
                if value in known:
                    continue
            except TypeError:
                cause = f"{value!r:.40} cannot be a category"
                raise InputTypeError(cause, "use text or a number", column=j) from None
            # A later batch of rows may bring "a" when "A" is known. But it may not bring 2.0 when
            # "2" is known, because that only shows that the batch was read in another way.
            earlier = self.codes[j]
            code_in_column(value, {x: earlier[x] for x in earlier if type(x) is not type(value)}, j)
            if len(known) == MAX_CATEGORIES:
                cause = f"there are over {MAX_CATEGORIES:,} categories"
                raise InputError(cause, "drop the column", column=j)
            known[value] = len(known)
        return values

    def decode(self, rows: Iterable[Row]) -> list[list[Any]]:
        """Return stored rows with their categories in place of the codes."""
        categories = {j: list(known) for j, known in self.codes.items()}
        return [
            [categories[j][int(x)] if j in categories else x for j, x in enumerate(row)]
            for row in rows
        ]


def code_in_column(value: object, known: dict[Any, int], j: int) -> int:
    """Like `code_of`, but an error names column j."""
    try:
        return code_of(value, known)
    except (TypeError, ValueError) as error:
        raise located(error, predicate=isinstance(error, ValueError), column=j) from None


# Exported models carry the next three functions, so these must run on MicroPython.


def code_of(value: Any, known: dict[Any, int]) -> int:
    """Return the code of a category, or UNKNOWN if the category is not among the known ones."""
    code = known.get(None if is_missing(value) else value, UNKNOWN)
    if code == UNKNOWN and not is_missing(value):
        check_unseen(value, known)
    return code


def check_unseen(value: Any, known: Iterable[Any]) -> None:
    """Refuse a new value that is only another spelling of a known value.

    "blue" is not equal to "Blue", and 2.0 is not equal to "2". Such a value would silently match
    no row, although the user surely meant the known value.
    """
    spelt = spelling(value)
    for other in known:
        if other is not None and value is not None and spelling(other) == spelt:
            raise ValueError(f"has {repr(value)} where the data has {repr(other)}; convert it")


def spelling(value: Any, fold_case: bool = True) -> str:
    """Return a value in a standard spelling, whatever its type and padding.

    With `fold_case`, capital letters become small letters too.

    >>> spelling(" Blue"), spelling("02134"), spelling(2134.0), spelling("-2.50")
    ('blue', '2134', '2134', '-2.5')
    """
    text = str(value)[2:-1] if isinstance(value, bytes) else str(value)  # Drop the b'' of bytes.
    text = text.strip().lower() if fold_case else text.strip()
    sign, digits = ("-", text[1:]) if text.startswith("-") else ("", text)
    if not digits.replace(".", "", 1).isdigit():
        return text
    return sign + ((digits.rstrip("0").rstrip(".") if "." in digits else digits).lstrip("0") or "0")


# Which columns are categorical


def categorical_columns(
    features: str | Iterable[object], rows: list[list[Any]], names: Names, marked: Container[int]
) -> list[int]:
    """Return the columns that the parameter `categorical_features` stands for.

    "auto" stands for the columns that hold text, and for the `marked` ones, which have a
    categorical type in the user's frame.
    """
    if features == "auto":
        columns = enumerate(zip_longest(*rows))
        return [j for j, column in columns if j in marked or is_text(column, j)]
    if isinstance(features, str):
        raise ValueError(f"categorical_features is {features!r}; give 'auto' or a list of columns")
    found, width = [], len(rows[0])
    for key in features:
        if type(key) is int and -width <= key < width:
            found.append(key % width)
        elif type(key) is not bool and names and key in names:
            found.append(names.index(key))
        else:
            hint = f"{'a name or ' if names else ''}an index below {width}"
            raise ValueError(f"categorical_features: {key!r} is not a column; give {hint}")
    return found


def is_text(column: Sequence[object], j: int) -> bool:
    """Return True if at least a tenth of the values in column j are text.

    Less text than that is probably a typing mistake in a column of numbers, and is refused later.
    A column of measurements that were read as text, such as "39.1", is refused here. As categories
    they would lose their order: "39.1" would be as far from "39.2" as from "80.0".
    """
    values = [value for value in column if not is_missing(value)]
    if not values or 10 * sum(isinstance(value, str) for value in values) < len(values):
        return False
    distinct = set(map(str, values))
    numbers = [text for text in distinct if text.lstrip(" -").replace(".", "", 1).isdecimal()]
    is_measured = len(numbers) > 20 or any(float(text.lstrip(" -")) % 1 for text in numbers)
    # A few values that are not numbers may be marks for missing values, such as "?".
    if is_measured and len(distinct) - len(numbers) <= max(1, len(numbers) // 10):
        remedies = "convert it, with None for missing values", ("categorical_features", [j])
        raise InputError("it holds text that reads as numbers", *remedies, column=j)
    return True
