"""Whether the first row of a table names the columns."""

from __future__ import annotations

from collections import Counter

from ..errors import InputError
from .cells import FEW, is_number, is_text, numbers_among

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from .sheet import Sheet

HEADER_OR_NOT = ("header", True), ("header", False)


def has_header(sheet: Sheet, features: list[int], label: int | None, by_name: bool) -> bool:
    """The rule for the header: the first row is a header if it has text over columns of numbers.

    In a table with no numbers, the first row is a header if its cells do not recur. When the
    signs disagree, the user is asked. `by_name` says that the user has named a column.
    """
    numeric = set(sheet.numeric)
    header = names_numbers(sheet, [j for j in features if j in numeric], by_name)
    if header is None:
        header = names_numbers(sheet, sheet.numeric, by_name)
    if header is None:
        header = by_name or names_text(sheet)
    if header:
        return True
    if numbers_the_columns(sheet) or stands_out(sheet, features, label):
        raise InputError("the row may be a header of numbers", *HEADER_OR_NOT, **sheet.place())
    for line, cells in sheet.title[-1:]:  # R writes no name above its row numbers.
        if len(" ".join(cells).split()) == sheet.width - 1 and numbers_the_rows(sheet, 0):
            cause = "the row may be a header with no name for the row numbers"
            remedy = "add a name and ignore that column"
            raise InputError(cause, remedy, ("header", False), **sheet.place(line))
    return False


def names_numbers(sheet: Sheet, columns: Iterable[int], by_name: bool = False) -> bool | None:
    """Return whether the first row has text over these columns, or None if it has nothing there.

    If the user has named a column, a row of both text and numbers is a header. A row of numbers
    alone is then in doubt, because the name may have matched a label.
    """
    first = sheet.first
    texts = [j for j in columns if is_text(first[j])]
    numbers = [j for j in columns if is_number(first[j])]
    if numbers and bool(texts) != by_name:
        place = sheet.place(column=(texts or numbers)[0])
        raise InputError("the first row mixes names and numbers", "fix it", *HEADER_OR_NOT, **place)
    return bool(texts) if texts or numbers else None


def names_text(sheet: Sheet) -> bool:
    """Return whether the first row has names over columns of text. Values recur; names do not."""
    first = sheet.first
    below = [cells for _, cells in sheet.top if cells[: sheet.width] != first]
    recurs = [
        cell in column
        for cell, column in zip(first, zip(*below))
        if cell and 2 * len(set(column)) <= len(column)
    ]
    is_above_index = not first[0] and numbers_the_rows(sheet, 0)
    if not below or is_above_index or (len(recurs) > 1 and not any(recurs)):
        return True
    if 2 * sum(recurs) > len(recurs) or sheet.numeric:
        return False
    raise InputError("the row may be a header, or data", *HEADER_OR_NOT, **sheet.place())


def numbers_the_columns(sheet: Sheet) -> bool:
    """Return whether the first row is 0, 1, 2 and so on, as pandas writes, over other numbers.

    A label's name may stand among the numbers. A short row such as 0,1 is common as data, so it
    counts only if it is all numbers and the row under it is written with decimal points.
    """
    names = list(filter(is_number, sheet.first))
    if len(sheet.top) < 2 or len(names) < 2 or names != list(map(str, range(len(names)))):
        return False
    _, second = sheet.top[1]
    second = list(filter(is_number, second))
    has_points = all("." in cell for cell in second[-len(names) : -1])
    is_long = len(names) > 3 and not counts_up(numbers_among(second))
    return is_long or (has_points and not any(map(is_text, sheet.first)))


def stands_out(sheet: Sheet, features: list[int], label: int | None) -> bool:
    """Return whether a first row such as 1990,2000,2010,target is too unlike the rest to be data.

    It takes two of these signs: its numbers rise from left to right, unlike those of the next
    rows; each of its numbers lies outside the range of its column; its label is the only one that
    occurs once; its label is the only one that is not a number.
    """
    first, *below = [cells for _, cells in sheet.top if sheet.fits(cells)]
    if len(below) < FEW:
        return False
    columns = (numbers_among(sheet.top_of(j)) for j in features if is_number(first[j]))
    ranges = (not min(rest) <= number <= max(rest) for number, *rest in columns if rest)
    signs = [rises(first) and not all(map(rises, below[:FEW])), next(ranges, False) and all(ranges)]
    if label is not None and first[label]:
        counts = Counter(sheet.top_of(label))
        signs.append([cell for cell, count in counts.items() if count == 1] == [first[label]])
        signs.append(list(filter(is_text, counts.elements())) == [first[label]])
    return sum(signs) >= 2


def rises(cells: list[str]) -> bool:
    """Return whether the row has several numbers, which rise from left to right."""
    numbers = numbers_among(cells)
    return len(set(numbers)) > 2 and numbers == sorted(numbers)


def numbers_the_rows(sheet: Sheet, column: int) -> bool:
    """Return whether the top of a column counts up by one."""
    return counts_up(numbers_among(sheet.top_of(column)))


def counts_up(numbers: list[float]) -> bool:
    """Return whether the numbers are a run such as 4, 5, 6."""
    return len(numbers) > 2 and all(b - a == 1 for a, b in zip(numbers, numbers[1:]))
