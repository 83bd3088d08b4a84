"""Files to rows and labels. docs/files.md has the rules.

Each step has a file: lines become records, the sheet finds the table among them, the columns
get their roles, and the table turns cells into numbers.
"""

from __future__ import annotations

from ..files import name_of, read_lines
from .queries import query_roles
from .roles import Roles, training_roles
from .sheet import Sheet
from .table import Table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

__all__ = ["Table", "file2matrix", "img2vector", "read_queries", "read_table"]


def read_table(
    path: Any,
    *,
    label: Any = ...,
    ignore: int | str | Iterable[int | str] = (),
    delimiter: str | None = None,
    encoding: str = "utf-8",
    header: bool | None = None,
    drop_missing: bool = False,
    regress: bool = False,
) -> Table:
    """Read a table of numbers with a label column: by default the last, and none for None.

    Columns go by name or by number from 1. With `regress` the labels are read as numbers.

    >>> iris = read_table("examples/iris.csv", ignore=["sepal_length", 2])
    >>> iris.columns, iris.rows[0], iris.labels[0]
    (['petal_length', 'petal_width'], [1.4, 0.2], 'setosa')
    """
    sheet = Sheet(path, delimiter, encoding)
    ignored = [ignore] if isinstance(ignore, (int, str)) else list(ignore)
    roles = training_roles(sheet, -1 if label is ... else label, ignored, header)
    table = Table(sheet, roles, regress, drop_missing)
    if label is ... and not regress:
        table.check_default_label()
    if header is None:
        table.check_first_row()
    table.note_ids()
    return table


def read_queries(
    path: Any,
    training: Table,
    *,
    labelled: bool = False,
    delimiter: str | None = None,
    encoding: str = "utf-8",
    drop_missing: bool = False,
    regress: bool = False,
) -> Table:
    """Read rows with the columns of `training`, and if `labelled` their labels too."""
    if delimiter is None and training.marks.comma and len(training.columns) == 1:
        delimiter = training.delimiter  # Or a lone 1,5 would be two cells.
    sheet = Sheet(path, delimiter, encoding)
    roles = query_roles(sheet, training)
    if not labelled:
        roles = Roles(roles.header, roles.width, roles.features, None)
    elif roles.label is None:
        raise ValueError(f"{sheet.name} has no label column like the training file's; add it")
    table = Table(sheet, roles, regress, drop_missing, is_training=False)
    if not regress:
        table.note_new_labels(training)
    return table


def file2matrix(filename: Any) -> tuple[list[list[float]], list[str]]:
    """Return the rows and labels of a table whose last column is the label.

    >>> rows, labels = file2matrix("examples/iris.csv")
    >>> rows[0], labels[0]
    ([5.1, 3.5, 1.4, 0.2], 'setosa')
    """
    table = read_table(filename)
    return table.rows, table.labels


def img2vector(filename: Any) -> list[float]:
    """Return a text bitmap, one digit a pixel, as one flat row."""
    pixels: list[float] = []
    width = 0
    for number, line in enumerate(map(str.strip, read_lines(filename)), 1):
        place = f"{name_of(filename)}, line {number}"
        width = width or len(line)
        if len(line) not in (0, width):
            raise ValueError(f"{place} has {len(line)} pixels; give it {width}, like the first")
        if line and not line.isdecimal():
            j = next(j for j, pixel in enumerate(line) if not pixel.isdecimal())
            raise ValueError(f"{place}, column {j + 1}: {line[j]!r} is not a pixel; use 0 or 1")
        pixels += map(float, line)
    if not pixels:
        raise ValueError(f"{name_of(filename)} has no pixels")
    return pixels
