"""Files to rows and labels. docs/files.md has the rules.

The `Sheet` finds the table among a file's lines, its columns get their `Roles`, the `Table` reads
their cells, and `screening` looks for columns that would mislead.
"""

from __future__ import annotations

from ..errors import InputError, as_argument
from ..files import name_of, read_lines
from . import screening
from .cells import to_number
from .roles import Roles, query_roles, training_roles
from .sheet import Sheet
from .table import Table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    Keys = int | str | Iterable[int | str]

__all__ = ["Table", "file2matrix", "img2vector", "read_queries", "read_table"]


def read_table(
    path: Any,
    *,
    label: Any = ...,
    ignore: Keys = (),
    keep: Keys = (),
    delimiter: str | None = None,
    encoding: str = "utf-8",
    header: bool | None = None,
    drop_missing: bool = False,
    regress: bool = False,
) -> Table:
    """Read a table with a label column: by default the last, and none for None.

    A feature holds floats or text, and None where a value is missing. Columns go by name or by
    number from 1. With `regress` the labels are read as numbers.

    >>> iris = read_table("examples/iris.csv", ignore=["sepal_length", 2])
    >>> iris.columns, iris.rows[0], iris.labels[0]
    (['petal_length', 'petal_width'], [1.4, 0.2], 'setosa')
    """
    table = open_table(Sheet(path, delimiter, encoding), label, ignore, keep, header, regress)
    if label is ... and not regress:
        screening.check_default_label(table)
    if drop_missing:
        table.drop_incomplete(features_too=True)
    if None in table.labels:
        place = table.sheet.place(table.lines[table.labels.index(None)], table.roles.label)
        cause = "the label is missing; fill it"
        table.faults.append(InputError(cause, ("drop_missing", True), **place))
    if table.faults:
        raise table.faults[0]
    screening.note_misleading(table)
    table.note_layout()
    return table


def open_table(
    sheet: Sheet, label: Any, ignore: Keys, keep: Keys, header: bool | None, regress: bool
) -> Table:
    """Every row and chosen column of a training file, with its faults listed but not raised."""
    roles = training_roles(sheet, -1 if label is ... else label, ignore, keep, header)
    table = Table(sheet, roles, regress)
    if header is None:
        screening.check_first_row(table)
    screening.check_last_row(table)
    for j in roles.features if roles.header else ():
        if not sheet.first[j] and j not in roles.kept:
            cause = "has no name and may hold row numbers; name it"
            options = ("ignore", j + 1), ("keep", j + 1)
            table.faults.append(InputError(cause, *options, **sheet.place(column=j)))
    return table


def read_queries(
    path: Any,
    training: Table,
    *,
    labelled: bool = False,
    delimiter: str | None = None,
    encoding: str = "utf-8",
    drop_missing: bool = False,
) -> Table:
    """Read rows with the columns of `training`, and if `labelled` their labels too.

    Only labelled rows are ever dropped, as each of the others is owed an answer.
    """
    may_have_commas = training.marks.comma or training.marks.semicolons or training.categories
    if delimiter is None and may_have_commas and len(training.roles.features) == 1:
        delimiter = training.sheet.delimiter  # Or a lone 1,5 would be two cells.
    sheet = Sheet(
        path, delimiter, encoding, training.sheet.delimiter if training.categories else ""
    )
    roles = query_roles(sheet, training)
    if not labelled:
        roles = Roles(roles.header, roles.width, roles.features, None)
    elif roles.label is None:
        raise InputError("has no label column like the training file's; add it", file=sheet.name)
    table = Table(sheet, roles, training.regress, training)
    if table.faults:
        raise table.faults[0]
    if labelled:
        table.drop_incomplete(drop_missing)
    table.note_layout()
    return table


def file2matrix(filename: Any) -> tuple[list[list[float]], list[Any]]:
    """Return the rows of numbers, and the labels in the last column: integers if all of them are.

    >>> rows, labels = file2matrix("examples/iris.csv")
    >>> rows[0], labels[0]
    ([5.1, 3.5, 1.4, 0.2], 'setosa')
    """
    try:
        table = read_table(filename)
        for i in [] if table.sheet.declared else list(table.categories):
            if all(map(str.isdecimal, table.categories[i])):  # To the book, 007 is a number.
                del table.categories[i]
                for row in table.rows:
                    row[i] = row[i] and to_number(row[i])
        table.require_numbers("file2matrix reads only numbers")
        if table.faults:
            raise table.faults[0]
    except InputError as error:
        if not error.options:
            raise
        # The book's function takes no options, so the advice must say which function does.
        raise InputError(
            f"{error.describe({}, as_argument)} to read_table", **error.place
        ) from None
    are_integers = all(label.removeprefix("-").isdecimal() for label in set(table.labels))
    return table.rows, list(map(int, table.labels)) if are_integers else table.labels


def img2vector(filename: Any) -> list[float]:
    """Return a text bitmap, one digit a pixel, as one flat row."""
    pixels: list[float] = []
    width = 0
    for number, line in enumerate(map(str.strip, read_lines(filename)), 1):
        place = {"file": name_of(filename), "line": number}
        width = width or len(line)
        if len(line) not in (0, width):
            raise InputError(f"has {len(line)} pixels; give it {width}, like the first", **place)
        if line and not line.isdecimal():
            j = next(j for j, pixel in enumerate(line) if not pixel.isdecimal())
            raise InputError(f"{line[j]!r} is not a pixel; use 0 or 1", **place, column=j + 1)
        pixels += map(float, line)
    if not pixels:
        raise InputError("has no pixels", file=name_of(filename))
    return pixels
