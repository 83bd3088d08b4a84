"""A table's rows and labels, read from a sheet whose columns have their roles."""

from __future__ import annotations

from collections import Counter
from itertools import islice

from .cells import (
    DecimalMarks,
    counts_up,
    is_missing,
    is_number,
    normal,
    plain_numbers,
    quote,
    to_number,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .roles import Roles
    from .sheet import Sheet

FEW_ROWS = 20  # In a table this small, labels may well be all different.


class Missing(ValueError):
    """The one fault that `drop_missing` forgives."""


class Table:
    """`rows` of floats, their `labels`, and the names of the feature `columns`.

    `lines` has each row's line in the file, and `notes` says what was read and what was not.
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
            raise ValueError(f"{self.name} has no {'complete ' if self.dropped else ''}data rows")
        self.notes = self._describe(sheet) + ([] if regress else self._case_clashes())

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
            except Missing as error:
                if not drop_missing:
                    raise ValueError(str(error)) from None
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
            raise ValueError(f"{sheet.place(line, j)}: {error}") from None

    def _not_a_number(self, sheet: Sheet, line: int, cells: list[str], j: int) -> ValueError:
        cell, place = cells[j], sheet.place(line, j)
        if is_missing(cell):
            may_ignore = self.is_training and j not in sheet.numeric
            remedy = f"--ignore {j + 1} or --drop-missing" if may_ignore else "--drop-missing"
            return Missing(
                f"{place}: the value is missing ({quote(cell)}); fill it or give {remedy}"
            )
        if j == self.roles.label:
            remedy = "with --regress, --label must name a column of numbers"
        elif j in sheet.numeric and not any(map(is_number, cells)):
            remedy = "the row has no numbers, so remove it, or the title line above it"
        elif not self.is_training:  # --ignore and --label speak of the training file's columns.
            remedy = "mend it, or remove the column"
        elif j in sheet.numeric:
            remedy = f"mend it, or give --ignore {j + 1}"
        else:
            remedy = f"give --ignore {j + 1}, or --label {j + 1} if the column holds the labels"
        return ValueError(f"{place}: {quote(cell)} is text, not a finite number; {remedy}")

    def _label(self, sheet: Sheet, line: int, cells: list[str], j: int) -> str:
        if not cells[j]:
            raise Missing(
                f"{sheet.place(line, j)}: the label is empty; fill it or give --drop-missing"
            )
        return normal(cells[j])

    def check_default_label(self) -> None:
        distinct = len(set(self.labels))
        if len(self.rows) > FEW_ROWS and 2 * distinct > len(self.rows):
            raise ValueError(
                f"{self.name}, column {self.roles.width}: {distinct} different values in "
                f"{len(self.rows)} rows do not look like labels; give --label, or --regress"
            )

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
            raise ValueError(
                f"{self.name}, line {self.lines[0]}: only this row has the label {quote(label)}, "
                "so it may be a header; give --header or --no-header"
            )

    def _describe(self, sheet: Sheet) -> list[str]:
        roles = self.roles
        names = self.columns if roles.header else [str(j + 1) for j in roles.features]
        parts = [counted(len(self.rows), "row")]
        parts.append(f"{counted(len(names), 'feature column')} ({some(names)})")
        if roles.label is not None:
            name = f" ({roles.name_of(roles.label)})" if roles.header else ""
            parts.append(f"label column {roles.label + 1}{name}")
        parts.append(f"header on line {sheet.first_line}" if roles.header else "no header")
        notes = [", ".join(parts)]
        if sheet.title:
            notes.append(f"skipped as a title: line {some([*sheet.title])}")
        if self.dropped:
            rows = counted(len(self.dropped), "row")
            notes.append(f"dropped {rows} with missing values: line {some(self.dropped)}")
        return [f"{self.name}: {note}" for note in notes]

    def note_ids(self) -> None:
        """In a table sorted by label an id gives the answer away, and scaling does not help."""
        for j, name in enumerate(self.columns if len(self.rows) > FEW_ROWS else ()):
            if counts_up([row[j] for row in self.rows[:1000]]):
                remedy = f"give --ignore {self.roles.features[j] + 1} if it is an id"
                self.notes.append(f"{self.name}: {name} counts the rows; {remedy}")

    def note_new_labels(self, training: Table) -> None:
        new = [quote(label) for label in sorted(set(self.labels) - set(training.labels))]
        if new:
            self.notes.append(
                f"{self.name}: labels that {training.name} does not have: {some(new)}"
            )

    def _case_clashes(self) -> list[str]:
        labels = list(dict.fromkeys(self.labels))
        spellings = Counter(label.casefold() for label in labels)
        alike = [label for label in labels if spellings[label.casefold()] > 1]
        listed = some([quote(label) for label in sorted(alike, key=str.casefold)], 60)
        return [f"{self.name}: labels differ only in letter case: {listed}"] if alike else []


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(items: list[Any], most: int = 8) -> str:
    shown = items if len(items) <= most else [*items[: most - 2], "...", items[-1]]
    return ", ".join(map(str, shown))
