"""Files to rows and labels. docs/files.md has the rules.

The `Sheet` finds the table among a file's lines, its columns get their `Roles`, and the `Table`
turns their cells into numbers.
"""

from __future__ import annotations

from collections import Counter
from itertools import islice

from ..errors import InputError, as_argument, located
from ..files import name_of, read_lines
from .cells import (
    DecimalMarks,
    counts_up,
    is_missing,
    is_number,
    nfc,
    plain_numbers,
    quote,
    to_number,
)
from .roles import HEADER_OR_NOT, Roles, query_roles, training_roles
from .sheet import Sheet

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

__all__ = ["Table", "file2matrix", "img2vector", "read_queries", "read_table"]

FEW_ROWS = 20  # In a table this small, labels may well be all different.
DROP_MISSING = "drop_missing", True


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
        raise InputError("has no label column like the training file's; add it", file=sheet.name)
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
    try:
        table = read_table(filename)
    except InputError as error:
        if not error.options:
            raise
        # The book's function takes no options, so the advice must say which function does.
        raise InputError(
            f"{error.describe({}, as_argument)} to read_table", **error.place
        ) from None
    return table.rows, table.labels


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


class Table:
    """`rows` of floats, their `labels`, and the names of the feature `columns`.

    `lines` has each row's line in the file, and `notes` says what was read and what was not.
    `remarks` holds the same notes with their place and options as data; they are never raised.
    """

    def __init__(
        self,
        sheet: Sheet,
        roles: Roles,
        regress: bool,
        drop_missing: bool,
        is_training: bool = True,
    ) -> None:
        self.name = sheet.name
        self.delimiter = sheet.delimiter
        self.has_spare_separators = len(sheet.as_written) > sheet.width
        self.roles = roles
        self.regress = regress
        self.is_training = is_training
        self.columns = [roles.name_of(j) for j in roles.features]
        self.rows: list[list[float]] = []
        self.labels: list[Any] = []
        self.lines: list[int] = []
        self.dropped: list[int] = []
        self.marks = DecimalMarks(sheet.delimiter)
        self._read(sheet, regress, drop_missing)
        self.marks.check()
        if not self.rows:
            cause = f"has no {'complete ' if self.dropped else ''}data rows"
            raise InputError(cause, file=self.name)
        self.remarks: list[InputError] = []
        self._note_layout(sheet)
        if not regress:
            self._note_case_clashes()

    @property
    def notes(self) -> list[str]:
        return list(map(str, self.remarks))

    def __repr__(self) -> str:
        return f"<Table {self.notes[0]}>"

    def _read(self, sheet: Sheet, regress: bool, drop_missing: bool) -> None:
        features, label_at = self.roles.features, self.roles.label
        read_label = self._number if regress else self._label
        for line, cells in islice(sheet.records(), bool(self.roles.header), None):
            chosen = [cells[j] for j in features]
            try:
                row = plain_numbers(chosen) or [
                    self._number(sheet, line, cells, j) for j in features
                ]
                if label_at is not None:
                    self.labels.append(read_label(sheet, line, cells, label_at))
            except InputError as error:
                if not (drop_missing and DROP_MISSING in error.options):
                    raise
                self.dropped.append(line)
                continue
            self.marks.point = self.marks.point or "." in "".join(chosen)
            for j in () if self.marks.point_is_sure else features:
                self.marks.see_point(cells[j], j, sheet.place(line, j))
            self.rows.append(row)
            self.lines.append(line)

    def _number(self, sheet: Sheet, line: int, cells: list[str], j: int) -> float:
        cell = cells[j]
        if not is_number(cell):
            raise self._not_a_number(sheet, line, cells, j)
        if "," in cell and not (self.marks.comma and self.marks.comma_is_sure):
            self.marks.see_comma(cell, sheet.place(line, j))
        self.marks.point = self.marks.point or "." in cell
        try:
            return to_number(cell)
        except ValueError as error:
            raise located(error, **sheet.place(line, j)) from None

    def _not_a_number(self, sheet: Sheet, line: int, cells: list[str], j: int) -> InputError:
        """The error for a cell that should hold a number, with its likeliest remedy."""
        cell, place = cells[j], sheet.place(line, j)
        # `ignore` and `label` speak only of the training file's columns.
        ignore = [("ignore", j + 1)] if self.is_training else []
        if is_missing(cell):
            cause = f"the value is missing ({quote(cell)}); fill it"
            return InputError(cause, *([] if j in sheet.numeric else ignore), DROP_MISSING, **place)
        cause = f"{quote(cell)} is text, not a finite number"
        if j == self.roles.label:
            return InputError(
                f"{cause}; regression needs numbers, so fix it", ("label", ...), **place
            )
        if j in sheet.numeric and not any(map(is_number, cells)):
            remedy = "the row has no numbers, so remove it, or the title line above it"
            return InputError(f"{cause}; {remedy}", **place)
        if j in sheet.numeric or not self.is_training:
            return InputError(f"{cause}; fix it or remove the column", *ignore, **place)
        return InputError(f"{cause}; remove the column", *ignore, ("label", j + 1), **place)

    def _label(self, sheet: Sheet, line: int, cells: list[str], j: int) -> str:
        if not cells[j]:
            raise InputError("the label is empty; fill it", DROP_MISSING, **sheet.place(line, j))
        return nfc(cells[j])

    def check_default_label(self) -> None:
        """Refuse a last column that seems to hold measurements or ids, not classes."""
        distinct = len(set(self.labels))
        if len(self.rows) > FEW_ROWS and 2 * distinct > len(self.rows):
            cause = f"{distinct} different values in {len(self.rows)} rows do not look like labels"
            options = ("label", ...), ("regress", True)
            raise InputError(cause, *options, file=self.name, column=self.roles.width)

    def check_first_row(self) -> None:
        """A header such as 0,1,2,label looks like data, but for a label that no other row has."""
        if (
            self.roles.header
            or len(self.labels) <= FEW_ROWS
            or self.labels.count(self.labels[0]) > 1
        ):
            return
        first, (label, *others) = self.rows[0], map(str, self.labels)
        steps = {b - a for a, b in zip(first, first[1:])}
        is_series = steps == {1} or (len(first) > 2 and len(steps) == 1 and min(steps) > 0)
        columns = zip(first, zip(*self.rows[1:1000]))
        is_apart = all(not min(column) <= x <= max(column) for x, column in columns)
        if not is_number(label) and (is_series or is_apart or all(map(is_number, others))):
            cause = f"only this row has the label {quote(label)}, so it may be a header"
            raise InputError(cause, *HEADER_OR_NOT, file=self.name, line=self.lines[0])

    def _note(self, text: str, *options: tuple[str, Any]) -> None:
        self.remarks.append(InputError(text, *options, file=self.name))

    def _note_layout(self, sheet: Sheet) -> None:
        roles = self.roles
        names = self.columns if roles.header else [str(j + 1) for j in roles.features]
        parts = [counted(len(self.rows), "row")]
        parts.append(f"{counted(len(names), 'feature column')} ({some(names)})")
        if roles.label is not None:
            name = f" ({roles.name_of(roles.label)})" if roles.header else ""
            parts.append(f"label column {roles.label + 1}{name}")
        parts.append(f"header on line {sheet.first_line}" if roles.header else "no header")
        self._note(", ".join(parts))
        if sheet.title:
            self._note(f"skipped as a title: line {some([*sheet.title])}")
        if self.dropped:
            rows = counted(len(self.dropped), "row")
            self._note(f"dropped {rows} with missing values: line {some(self.dropped)}")

    def note_ids(self) -> None:
        """In a table sorted by label an id gives the answer away, and scaling does not help."""
        for j, name in enumerate(self.columns if len(self.rows) > FEW_ROWS else ()):
            if counts_up([row[j] for row in self.rows[:1000]]):
                ignore = "ignore", self.roles.features[j] + 1
                self._note(f"{name} counts the rows, so it may be an id", ignore)

    def note_new_labels(self, training: Table) -> None:
        new = [quote(label) for label in sorted(set(self.labels) - set(training.labels))]
        if new:
            self._note(f"labels that {training.name} does not have: {some(new)}")

    def _note_case_clashes(self) -> None:
        labels = list(dict.fromkeys(self.labels))
        spellings = Counter(label.casefold() for label in labels)
        alike = [label for label in labels if spellings[label.casefold()] > 1]
        listed = some([quote(label) for label in sorted(alike, key=str.casefold)], 60)
        if alike:
            self._note(f"labels differ only in letter case: {listed}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(items: list[Any], most: int = 8) -> str:
    """The items as a list in words, with the middle left out if there are over `most`."""
    shown = items if len(items) <= most else [*items[: most - 2], "...", items[-1]]
    return ", ".join(map(str, shown))
