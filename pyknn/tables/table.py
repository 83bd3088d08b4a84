"""From a sheet's cells to rows of numbers, text and gaps."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from itertools import compress
from operator import itemgetter

from ..errors import InputError, located
from .cells import (
    SPOILT_NUMBER,
    DecimalMarks,
    as_text,
    holds_codes,
    holds_numbers,
    is_missing,
    is_number,
    is_text,
    may_be_codes,
    plain_numbers,
    quote,
    to_number,
)
from .roles import Roles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .sheet import Sheet


class Table:
    """`rows` of floats, text and None, their `labels`, and the names of the feature `columns`.

    `categories` maps each feature that holds text to its values, and `lines` has each row's line
    in the file. `notes` says what was read and what was not; `remarks` holds the same with places
    and options as data. `faults` lists the reasons to refuse the table.
    """

    def __init__(
        self, sheet: Sheet, roles: Roles, regress: bool, training: Table | None = None
    ) -> None:
        self.name, self.sheet, self.roles, self.regress = sheet.name, sheet, roles, regress
        self.training = training
        self.rows: list[list[Any]] = []
        self.labels: list[Any] = []
        self.lines: list[int] = []
        self.categories: dict[int, set[str]] = {}
        self.faults: list[InputError] = []
        self.remarks: list[InputError] = []
        semicolons = ";" in (sheet.delimiter, training and training.sheet.delimiter)
        self.marks = DecimalMarks(semicolons)
        written = self._read_rows()
        if not self.rows:
            raise InputError("has no data rows", file=self.name)
        for i in range(len(roles.features)) if written else ():
            self._read_feature(i, written)
        self._check_for_a_row_of_text()
        if roles.label is not None and regress:
            self.labels = self._numbers(self.labels, self.lines, roles.label)
        elif roles.label is not None:
            known = set(training.labels) if training else None
            self.labels = self._texts(self.labels, roles.label, known)
        self.faults += self.marks.faults()

    @property
    def columns(self) -> list[str]:
        return list(map(self.roles.name_of, self.roles.features))

    @property
    def notes(self) -> list[str]:
        return list(map(str, self.remarks))

    def __repr__(self) -> str:
        return f"<Table {self.notes[0]}>"

    def column(self, i: int) -> list[Any]:
        """The values of feature i."""
        return [row[i] for row in self.rows]

    def _read_rows(self) -> list[int]:
        """Take in the rows. Plain numbers are read at once; return the rows still as written."""
        sheet, features, label, marks = (
            self.sheet,
            self.roles.features,
            self.roles.label,
            self.marks,
        )
        if marks.semicolons and sheet.has_decimal_point():
            marks.proven.add(".")
        has_text = self.training.categories if self.training else {*features} - sheet.numeric
        is_plain = not has_text and (marks.proven or not marks.semicolons)
        header, written = self.roles.header and sheet.first, []
        pick = itemgetter(*features) if len(features) > 1 else lambda cells: [cells[features[0]]]
        top = [cells for _, cells in sheet.sample[bool(header) :] if len(cells) >= sheet.width]
        coded = [j for j in features if may_be_codes(cells[j] for cells in top)]
        for line, cells in sheet.records(bool(header), bool(self.training) and label is None):
            chosen = pick(cells)
            is_padded = coded and "0" in [cells[j][:1] for j in coded]  # A float would lose it.
            row = plain_numbers(chosen) if is_plain and not is_padded else None
            if row:
                marks.point = marks.point or "." in "".join(chosen)
            elif cells == header:
                raise InputError("the header is repeated; remove it", **sheet.place(line))
            else:
                written.append(len(self.rows))
            self.rows.append(row or list(chosen))
            self.lines.append(line)
            if label is not None:
                self.labels.append(cells[label])
        return written

    def _read_feature(self, i: int, written: list[int]) -> None:
        """Turn feature i into numbers or text, as the training table, the file or its cells say."""
        j, training = self.roles.features[i], self.training
        cells = [self.rows[r][i] for r in written]
        numeric = i not in training.categories if training else self.sheet.declared.get(j)
        distinct, column = set(cells), []
        has_text = numeric is None and any(map(is_text, distinct))
        if numeric is False or has_text or (numeric is None and may_be_codes(distinct)):
            column = [x if type(x) is str else repr(x).removesuffix(".0") for x in self.column(i)]
        if numeric is None:
            is_kept = j in self.roles.kept
            numeric = holds_numbers(column, is_kept) if has_text else not holds_codes(column)
        if numeric:
            is_whole = bool(training and self.marks.semicolons and training.is_whole(i))
            values = self._numbers(cells, [self.lines[r] for r in written], j, is_whole)
        else:
            values = self._texts(column, j, training.categories[i] if training else None)
            written, self.categories[i] = list(range(len(values))), set(filter(None, values))
        for r, value in zip(written, values):
            self.rows[r][i] = value

    def _check_for_a_row_of_text(self) -> None:
        """If most columns of numbers fail on one line, blame the row and not the columns."""
        in_cells = [x for x in self.faults if "line" in x.place]
        same = [x for x in in_cells if x.place["line"] == in_cells[0].place["line"]]
        if len(same) > max(1, (len(self.roles.features) - len(self.categories)) / 2):
            cause = f"{same[0].cause}, or remove the row if it holds units or names"
            raise InputError(cause, **same[0].place)

    def is_whole(self, i: int) -> bool:
        """True if feature i, one of numbers, has no fractions."""
        return not any(row[i] and row[i] % 1 for row in self.rows)

    def _numbers(self, cells: list[str], lines: list[int], j: int, whole: bool = False) -> Any:
        """The cells of column j as floats and None. A faulty cell is listed, and stays text."""

        def place(cell: str) -> dict[str, Any]:
            return self.sheet.place(lines[cells.index(cell)], j)

        numbers = plain_numbers(cells)
        self.marks.see(cells if numbers else list(filter(is_number, cells)), place, whole)
        if numbers:
            return numbers
        values: dict[str, Any] = dict.fromkeys(cells)
        for cell in values:
            try:
                values[cell] = None if is_missing(cell) else to_number(cell)
            except ValueError as error:
                self.faults.append(self._fault_of(cells, j, located(error, **place(cell))))
                return cells
        return [values[cell] for cell in cells]

    def _fault_of(self, cells: list[str], j: int, first: InputError) -> InputError:
        """The fault of column j: the way that its numbers are written, or its `first` bad cell."""
        texts = [cell for cell in cells if is_text(cell) and cell[0] != "#"]
        if len(texts) > 1 and all(re.fullmatch(SPOILT_NUMBER, cell) for cell in texts):
            # The cells lack any rows of plain numbers, which were read at once.
            is_all = len(cells) == len(self.rows) and not any(map(is_number, cells))
            part = "the whole column is" if is_all else f"{len(texts):,} cells are"
            remedy = "save it as plain numbers, with no currency, % or thousands separator"
            cause = f"{part} written like {quote(texts[0])}; {remedy}"
            return InputError(cause, file=self.name, column=j + 1)
        # `ignore` and `label` speak only of the training file's columns.
        option = ("label", ...) if j == self.roles.label else ("ignore", j + 1)
        return InputError(first.cause, *([] if self.training else [option]), **first.place)

    def _texts(self, cells: list[str], j: int, known: set[str] | None) -> list[Any]:
        """The cells of column j as text and None, with a note on any that look mistyped."""
        is_literal = j in self.roles.kept or self.sheet.declared.get(j) is False
        texts = as_text(cells, known, is_literal)
        values = list(filter(None, dict.fromkeys(texts)))
        kind = "labels" if j == self.roles.label else f"values of {self.roles.name_of(j)}"
        if self.training and known:
            new = [quote(value) for value in values if value not in known]
            if new:
                self.note(f"{kind} that {self.training.name} does not have: {some(new)}")
        elif j == self.roles.label or 2 * len(values) <= len(texts):
            spellings = Counter(map(folded, values))
            alike = sorted((x for x in values if spellings[folded(x)] > 1), key=folded)
            if alike:
                is_case = len({*map(str.casefold, alike)}) == len({*map(folded, alike)})
                fault = "differ only in letter case" if is_case else "look alike"
                self.note(f"{kind} {fault}: {some([*map(quote, alike)], 60)}")
        return texts

    def select(self, chosen: list[int]) -> None:
        """Keep only these features, in this order, and only their faults."""
        roles = self.roles
        gone = {j + 1 for j in roles.features} - {roles.features[i] + 1 for i in chosen}
        self.faults = [fault for fault in self.faults if fault.place.get("column") not in gone]
        self.categories = {
            new: self.categories[i] for new, i in enumerate(chosen) if i in self.categories
        }
        self.rows = [[row[i] for i in chosen] for row in self.rows]
        features = [roles.features[i] for i in chosen]
        self.roles = Roles(roles.header, roles.width, features, roles.label, roles.kept)

    def drop_incomplete(self, features_too: bool) -> None:
        """Leave out the rows that have no label, and with `features_too` those with any gap."""
        pairs = zip(self.rows, self.labels or self.rows)
        complete = [not (y is None or (features_too and None in row)) for row, y in pairs]
        dropped = [line for line, is_complete in zip(self.lines, complete) if not is_complete]
        if len(dropped) == len(self.rows):
            options = [] if features_too or self.training else [("label", ...)]
            raise InputError("has no complete data rows", *options, file=self.name)
        if dropped:
            lack = "missing values" if features_too else "no label"
            self.note(f"dropped {counted(len(dropped), 'row')} with {lack}: line {some(dropped)}")
            self.remarks.insert(0, self.remarks.pop())  # Beside the count of rows.
            self.rows = list(compress(self.rows, complete))
            self.labels = list(compress(self.labels, complete))
            self.lines = list(compress(self.lines, complete))
            self.categories = {i: set(filter(None, self.column(i))) for i in self.categories}

    def require_numbers(self, reason: str) -> None:
        """List each text column and the first gap as faults, for a use that takes neither."""
        for i in self.categories:
            j = self.roles.features[i]
            place = self.sheet.place(next(compress(self.lines, self.column(i)), None), j)
            cause = f"the column holds text, but {reason}"
            self.faults.append(InputError(cause, ("ignore", j + 1), **place))
        for line, row in zip(self.lines, self.rows):
            for i in range(len(row)) if None in row else ():
                if row[i] is None and i not in self.categories:
                    options = [("drop_missing", True)] if self.labels else []
                    place = self.sheet.place(line, self.roles.features[i])
                    cause = f"the value is missing, but {reason}; fill it"
                    self.faults.append(InputError(cause, *options, **place))
                    return

    def note(self, text: str, *options: tuple[str, Any]) -> None:
        self.remarks.append(InputError(text, *options, file=self.name))

    def note_layout(self) -> None:
        """Open the notes with what was read."""
        roles, sheet, others = self.roles, self.sheet, self.remarks
        names = self.columns if roles.header else [str(j + 1) for j in roles.features]
        parts = [counted(len(self.rows), "row")]
        parts.append(f"{counted(len(names), 'feature column')} ({some(names)})")
        if roles.label is not None:
            name = f" ({roles.name_of(roles.label)})" if roles.header else ""
            parts.append(f"label column {roles.label + 1}{name}")
        header = "ARFF header" if sheet.declared else f"header on line {sheet.first_line}"
        self.remarks = []
        self.note(", ".join([*parts, header if roles.header else "no header"]))
        if sheet.title:
            self.note(f"skipped as a title: line {some([line for line, _ in sheet.title])}")
        self.remarks += others


def folded(text: str) -> str:
    """The text without the differences that are usually slips of typing."""
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(items: list[Any], most: int = 8) -> str:
    """The items as a list in words, with the middle left out if there are over `most`."""
    shown = items if len(items) <= most else [*items[: most - 2], "...", items[-1]]
    return ", ".join(map(str, shown))
