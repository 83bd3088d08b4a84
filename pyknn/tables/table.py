"""The table: a sheet's cells as numbers, text and missing values, with notes on what was read."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from itertools import compress

from ..errors import InputError, as_argument, located
from ..text import counted, some
from .cells import (
    FORMATTED_NUMBER,
    DecimalMarks,
    holds_codes,
    holds_numbers,
    is_missing,
    is_number,
    is_text,
    plain_numbers,
    quote,
    to_number,
    to_texts,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterable
    from typing import Any

    from ..errors import Option
    from .cells import Place
    from .roles import Roles
    from .sheet import Sheet

PROBE_ROWS = 200  # This many cells at the top of a column show whether its values recur.


class Table:
    """A table that has been read from a file. `read_table` returns one.

    rows        for each row, its features: floats, text, and None for a missing value
    labels      for each row, its label; an empty list if the table has no label column
    groups      for each row, the group that it belongs to; None if the table has no groups
    lines       for each row, its line in the file, counted from 1
    columns     the names of the features
    categories  for each feature that holds text, its index and the set of its values
    notes       sentences that say what was read, and what looks wrong

    The other attributes are for pyknn's own modules. `values` has each column that was read, under
    its index in the file, and `faults` lists the reasons to refuse the table.
    """

    def __init__(self, sheet: Sheet, roles: Roles, regress: bool, like: Table | None) -> None:
        """Read the columns that have a role. Their types are those of `like`, if it is given."""
        self.name, self.sheet, self.roles = sheet.name, sheet, roles
        self.regress, self.like = regress, like
        self.lines = sheet.read(bool(roles.header), like is not None and roles.label is None)
        self.groups: list[Hashable] | None = None
        self.values: dict[int, list[Any]] = {}
        self.text_columns: set[int] = set()
        self.faults: list[InputError] = []
        self._notes: list[tuple[str, tuple[Option, ...]]] = []
        self.marks = DecimalMarks(";" in (sheet.delimiter, like and like.sheet.delimiter))
        for j, theirs in zip(roles.features, (like or self).roles.features):
            is_numeric = theirs not in like.text_columns if like else sheet.declared.get(j)
            self._read_column(j, is_numeric, like.values[theirs] if like else [])
        self._check_for_a_row_of_text()
        if roles.label is not None:
            self._read_column(roles.label, regress, like.labels if like else [])
        self.faults += self.marks.faults()
        self.select(roles.features)

    def __repr__(self) -> str:
        return f"<Table {self.notes[0]}>"

    def _read_column(self, j: int, is_numeric: bool | None, training: list[Any]) -> None:
        """Read column j as numbers or as text. If `is_numeric` is None, its cells decide.

        `training` holds the values of the same column in the training table, if there is one.
        """
        cells = self.sheet.column(j)
        # Where values recur, reading each of them once saves time and memory.
        recurs = len(set(cells[:PROBE_ROWS])) < 0.8 * PROBE_ROWS
        written = list(dict.fromkeys(cells)) if recurs else cells
        numbers: list[Any] | None = None if is_numeric is False else plain_numbers(written)

        def place(cell: str) -> Place:
            """Return the place where the cell first occurs."""
            return self.sheet.place(self.lines[cells.index(cell)], j)

        if numbers is None:
            cells = list(map(str.strip, cells))
            if is_numeric is None:
                is_numeric = holds_numbers(cells, j in self.roles.kept) and not holds_codes(cells)
            if not is_numeric:
                return self._read_texts(j, cells, set(training) - {None})
            written = list(filter(is_number, dict.fromkeys(cells)))
            self.values[j] = self._read_numbers(j, cells, place)
        elif recurs:
            self.values[j] = list(map(dict(zip(written, numbers)).__getitem__, cells))
        else:
            self.values[j] = numbers
        self.marks.see(written, place, bool(training) and not has_fractions(training))

    def _read_numbers(self, j: int, cells: list[str], place: Callable[[str], Place]) -> list[Any]:
        """Return the cells as floats and None. If a cell is faulty, list the fault instead."""
        numbers: dict[str, float | None] = {}
        for cell in dict.fromkeys(cells):
            try:
                numbers[cell] = None if is_missing(cell) else to_number(cell)
            except ValueError as error:
                self.faults.append(self._fault_of(j, cells, located(error, **place(cell))))
                return cells  # The table will be refused, after its other faults are found.
        return list(map(numbers.__getitem__, cells))

    def _fault_of(self, j: int, cells: list[str], first: InputError) -> InputError:
        """Return the fault of a column of numbers: its format, or else its `first` bad cell."""
        texts = [cell for cell in cells if is_text(cell) and not cell.startswith("#")]
        if len(texts) > 1 and all(re.fullmatch(FORMATTED_NUMBER, cell) for cell in texts):
            part = (
                f"{len(texts):,} cells are" if any(map(is_number, cells)) else "the whole column is"
            )
            remedy = "save it as plain numbers, with no currency, % or thousands separator"
            cause = f"{part} written like {quote(texts[0])}"
            return InputError(cause, remedy, file=self.name, column=j + 1)
        # The options speak only of the training file's columns.
        option = ("label", ...) if j == self.roles.label else ("ignore", j + 1)
        remedies = first.remedies if self.like else (*first.remedies, option)
        return InputError(first.cause, *remedies, **first.place)

    def _check_for_a_row_of_text(self) -> None:
        """If most columns of numbers fail on the same line, blame that row and not the columns."""
        in_cells = [fault for fault in self.faults if "line" in fault.place]
        same = [fault for fault in in_cells if fault.place["line"] == in_cells[0].place["line"]]
        if len(same) > max(1, (len(self.values) - len(self.text_columns)) / 2):
            remedies = "fix it", "remove the row if it holds units or names"
            raise InputError(same[0].cause, *remedies, **same[0].place)

    def _read_texts(self, j: int, cells: list[str], known: set[str]) -> None:
        """Read column j as text, and note the values that look mistyped or are not `known`."""
        is_literal = j in self.roles.kept or self.sheet.declared.get(j) is False
        if known and not self.sheet.declared:  # The training file has settled the spellings.
            is_literal = False
        self.values[j] = to_texts(cells, known, is_literal)
        self.text_columns.add(j)
        values = list(filter(None, dict.fromkeys(self.values[j])))
        kind = "labels" if j == self.roles.label else f"values of {self.roles.name_of(j)}"
        if self.like:
            new = [quote(value) for value in values if value not in known]
            if new:
                self.note(f"{kind} that {self.like.name} does not have: {some(new)}")
        elif j == self.roles.label or 2 * len(values) <= len(cells):
            spellings = Counter(map(folded, values))
            alike = sorted((value for value in values if spellings[folded(value)] > 1), key=folded)
            if alike:
                self.note(f"{kind} look alike: {some(list(map(quote, alike)), 60)}")

    def select(self, features: list[int]) -> None:
        """Build the rows from these columns of the file. Faults of other columns are dropped."""
        gone = {j + 1 for j in set(self.roles.features) - set(features)}
        self.faults = [fault for fault in self.faults if fault.place.get("column") not in gone]
        self.roles.features = features
        self.columns = list(map(self.roles.name_of, features))
        self.rows: list[list[Any]] = list(map(list, zip(*map(self.values.__getitem__, features))))
        self.labels: list[Any] = [] if self.roles.label is None else self.values[self.roles.label]
        self.categories: dict[int, set[str]] = {
            i: set(self.values[j]) - {None}
            for i, j in enumerate(features)
            if j in self.text_columns
        }

    def drop_incomplete(self, features_too: bool) -> None:
        """Drop the rows that have no label. With `features_too`, any missing value drops a row."""
        pairs = zip(self.rows, self.labels or self.rows)
        complete = [not (label is None or (features_too and None in row)) for row, label in pairs]
        dropped = [line for line, is_complete in zip(self.lines, complete) if not is_complete]
        if not any(complete):
            options = [] if features_too or self.like else [("label", ...)]
            cause = "the file has no complete data rows"
            self.faults.append(InputError(cause, *options, file=self.name))
        elif dropped:
            lack = "missing values" if features_too else "no label"
            self.note(f"dropped {counted(len(dropped), 'row')} with {lack}: line {some(dropped)}")
            self.values = {j: list(compress(column, complete)) for j, column in self.values.items()}
            self.lines = list(compress(self.lines, complete))
            self.groups = self.groups and list(compress(self.groups, complete))
            self.select(self.roles.features)

    def require_numbers(self, reason: str) -> None:
        """List each column of text, and the first missing number, as a fault for this `reason`."""
        missing = []
        for j in self.roles.features:
            if j in self.text_columns:
                place = self.sheet.place(next(compress(self.lines, self.values[j]), None), j)
                cause = f"the column holds text, but {reason}"
                self.faults.append(InputError(cause, ("ignore", j + 1), **place))
            elif None in self.values[j]:
                missing.append((self.lines[self.values[j].index(None)], j))
        if missing:
            options = [("drop_missing", True)] if self.labels else []
            cause, place = f"the value is missing, but {reason}", self.sheet.place(*min(missing))
            self.faults.append(InputError(cause, "fill it", *options, **place))

    def note(self, text: str, *options: Option) -> None:
        """Add a note. Any options follow its text, so that a note can end in "to use it, give"."""
        self._notes.append((text, options))

    @property
    def notes(self) -> list[str]:
        """What was read and what looks wrong, with any advice written as keyword arguments."""
        return self.describe(as_argument)

    def describe(self, spell: Callable[[str, Any], str]) -> list[str]:
        """Return the notes. `spell(name, value)` writes an option, as a flag for example."""
        roles, sheet = self.roles, self.sheet
        names = self.columns if roles.header else [str(j + 1) for j in roles.features]
        parts = [counted(len(self.rows), "row")]
        parts.append(f"{counted(len(names), 'feature column')} ({some(names)})")
        if roles.label is not None:
            name = f" ({roles.name_of(roles.label)})" if roles.header else ""
            parts.append(f"label column {roles.label + 1}{name}")
        header = "ARFF header" if sheet.declared else f"header on line {sheet.place()['line']}"
        notes = [", ".join([*parts, header if roles.header else "no header"])]
        if sheet.title:
            notes.append(f"skipped as a title: line {some([line for line, _ in sheet.title])}")
        for text, options in self._notes:
            notes.append(f"{text} {' or '.join(spell(*option) for option in options)}".rstrip())
        return [f"{self.name}: {note}" for note in notes]


def has_fractions(values: Iterable[Any]) -> bool:
    """Return whether any of the values is a number that is not whole."""
    return any(type(value) is float and value % 1 for value in values)


def folded(text: str) -> str:
    """Return the text without the differences that are usually typing mistakes.

    >>> folded("Red.") == folded("red")
    True
    """
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".")
