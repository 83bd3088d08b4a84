"""Finding the table in a file: its delimiter, its start, its width, its columns of numbers.

A record is a line number and that line's trimmed cells.
"""

from __future__ import annotations

import csv
import re
from collections import Counter
from itertools import chain, islice

from ..errors import InputError
from ..files import name_of, read_lines
from .cells import (
    counts_up,
    holds_numbers,
    is_number,
    is_text,
    may_be_thousands,
    pieces,
    unchecked_number,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    Record = tuple[int, list[str]]

MAX_COLUMNS = 100_000
SPACES = " "  # As a delimiter, it stands for any run of spaces and tabs.
DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}
WORD = r'"((?:[^"]|"")*)"(?![^ \t\n])|([^ \t\n]+)'
LIBSVM_LINE = r"[-+.\d]+( +\d+:[-+.\deE]+)+\s*"
SAMPLE_ROWS, SAMPLE_SIZE = 100, 100_000  # The top of the file shows its layout.


class Sheet:
    """A file's records from the header or first row on. `title` has the records above that.

    `first` is the first record's cells, `sample` the top records, and `numeric` the columns that
    hold numbers there. An ARFF file has `declared` whether each column does. Where text makes the
    delimiter doubtful, it is the `usual` one.
    """

    def __init__(self, path: Any, delimiter: str | None, encoding: str, usual: str = "") -> None:
        self.name = name_of(path)
        self.declared: dict[int, bool] = {}
        self.title: list[Record] = []
        self._empty: list[Record] = []
        self._rest: Iterator[Record] = iter(())
        lines = read_lines(path, encoding)
        top = top_lines(lines)
        opening = next((line for line in top if line.strip()[:1] not in "%"), "")
        if opening.lstrip().lower().startswith("@relation"):
            from .arff import read_arff

            self.declared, records = read_arff(chain(top, lines), self.name)
            self.sample, self._rest = records[:SAMPLE_ROWS], iter(records[SAMPLE_ROWS:])
            self.delimiter, self.width = ",", len(self.declared)
            self.numeric = {j for j, is_numeric in self.declared.items() if is_numeric}
        else:
            self._find_layout(top, lines, delimiter, usual)
        # The first row with its empty cells: those after a trailing separator, or in a run of tabs.
        self.as_written = self.sample[0][1]
        if self.delimiter == "\t" and self.first_line <= len(top):
            cells = top[self.first_line - 1].split("\t")
            self.as_written = [cell.strip().strip('"').strip() for cell in cells]

    def _find_layout(
        self, top: list[str], lines: Iterator[str], delimiter: str | None, usual: str
    ) -> None:
        filled = [line for line in top if line.strip()]
        is_sparse = all(":" in line and re.fullmatch(LIBSVM_LINE, line) for line in filled)
        if is_sparse and filled and not delimiter:
            raise InputError("is in libsvm's sparse format; save it as CSV", file=self.name)
        self.delimiter = (
            guess_delimiter(filled, usual) if delimiter is None else check_delimiter(delimiter)
        )
        self._rest = split(chain(top, lines), self.delimiter, self.name, self._empty)
        sample = list(islice(self._rest, len(filled)))
        if not sample:
            raise InputError("has no rows", file=self.name)
        rows = [cells for _, cells in sample]
        typical = first_typical_row(rows)
        # Cells at the end that no row fills come from a trailing separator.
        self.width = max(filled_width(cells) for cells in rows if len(cells) == len(rows[typical]))
        self.numeric = self._numeric_columns(rows[:typical], rows[typical:])
        start = self._start(sample[:typical])
        self.title, self.sample = sample[:start], sample[start:]

    def _numeric_columns(self, above: list[list[str]], below: list[list[str]]) -> set[int]:
        """Judge each column by the rows `below`, and by cells `above` that recur, as data do."""
        above, below = ([cells for cells in rows if self._fits(cells)] for rows in (above, below))
        numeric = set()
        for j in range(self.width):
            top, rest = [cells[j] for cells in above], [cells[j] for cells in below]
            recurring = [cell for cell in top if top.count(cell) > 1 or cell in rest]
            if holds_numbers(recurring + rest):
                numeric.add(j)
        return numeric

    @property
    def first_line(self) -> int:
        return self.sample[0][0]

    @property
    def first(self) -> list[str]:
        if len(self.sample[0][1]) == self.width:
            return self.sample[0][1]
        return self._fitted(self.sample[0])[1]

    def records(self, has_header: bool, with_empty: bool) -> Iterable[Record]:
        """The records of data, each with exactly `width` cells.

        An empty row has all its separators; in a single column it is a blank line among the rest.
        """
        records = map(self._fitted, chain(self.sample[has_header:], self._rest))
        if not with_empty:
            return records
        filled = list(records)
        start = self.first_line if has_header or self.title else 0
        among = range(self.first_line, filled[-1][0] if filled and self.width == 1 else 0)
        empty = [
            (line, [""] * self.width)
            for line, cells in self._empty
            if line in among or (line > start and len(cells) >= self.width)
        ]
        return sorted(filled + empty) if empty else filled

    def restore_rows(self) -> None:
        """Take back title lines that fit the table, which may be rows of text and gaps."""
        while self.title and self._fits(self.title[-1][1]):
            self.sample.insert(0, self.title.pop())

    def place(self, line: int | None = None, column: int | None = None) -> dict[str, Any]:
        """Where a line (by default the first row's) or one of its cells is, for an InputError."""
        place = {"file": self.name, "line": line or self.first_line}
        return place if column is None else {**place, "column": column + 1}

    def top_of(self, column: int) -> list[str]:
        """The cells at the top of a column."""
        return [row[column] for _, row in self.sample if column < len(row)]

    def numbers_in(self, column: int) -> list[float]:
        return list(map(unchecked_number, filter(is_number, self.top_of(column))))

    def has_decimal_point(self) -> bool:
        """True if a number at the top has a point that cannot mark thousands."""
        cells = (cell for j in self.numeric for cell in self.top_of(j) if "." in cell)
        return any(is_number(cell) and not may_be_thousands(cell, ".") for cell in cells)

    def has_numbered_header(self) -> bool:
        """True if the first row is pandas's 0,1,2, and the second is of another kind."""
        names = self.first[not self.first[0] :]  # The index column has no name.
        if len(self.sample) < 2 or len(names) < 2 or names != list(map(str, range(len(names)))):
            return False
        second = list(filter(is_number, self.sample[1][1]))
        is_unlike = len(names) > 3 and not counts_up(list(map(unchecked_number, second)))
        return is_unlike or all("." in cell for cell in second[-len(names) :][:-1])

    def has_short_header(self) -> bool:
        """True if the title has a word for each column but a first one of row numbers, as in R."""
        words = " ".join(self.title[-1][1]).split() if self.title else []
        return 0 < len(words) == self.width - 1 and counts_up(self.numbers_in(0))

    def _fitted(self, record: Record) -> Record:
        """The record with exactly `width` cells. A ragged row is refused."""
        line, cells = record
        if len(cells) == self.width:
            return record
        if not self._fits(cells):
            cause = f"the row has {len(cells)} cell(s) where most have {self.width}"
            place = self.place(line, min(len(cells), self.width))
            raise InputError(f"{cause}; fix or remove it", ("delimiter", ...), **place)
        return line, cells[: self.width]

    def _fits(self, cells: list[str]) -> bool:
        return filled_width(cells) <= self.width <= len(cells)

    def _start(self, records: list[Record]) -> int:
        """How many of the records above the data are a title."""
        above_data = [cells for _, cells in records]
        headers = [i for i, cells in enumerate(above_data) if self._may_be_header(cells)]
        headers = [i for i in headers if not any(map(is_number, above_data[i]))] or headers[:1]
        if headers:  # Split at spaces, any sentence of the right length looks like a header.
            after_gaps = [i for i in headers if not i or records[i][0] > records[i - 1][0] + 1]
            return headers[-1] if self.delimiter == SPACES else max([headers[0], *after_gaps])
        others = (i for i, cells in enumerate(above_data) if not self._is_lone_title(cells))
        return next(others, len(above_data))

    def _may_be_header(self, cells: list[str]) -> bool:
        return (
            self._fits(cells)
            and all(cells[j] for j in self.numeric if j)
            and any(cells[1:] or cells)
            and any(is_text(cells[j]) for j in self.numeric)
        )

    def _is_lone_title(self, cells: list[str]) -> bool:
        """With no header under it, a title must be something that no damaged row could be."""
        if self.delimiter == SPACES:
            return is_text(cells[0]) and not self._fits(cells) and not any(map(is_number, cells))
        parts = pieces(cells[0]) if self.width > 1 else cells[:1]
        is_row = len(parts) == self.width and all(is_number(parts[j]) for j in self.numeric)
        return is_text(cells[0]) and filled_width(cells) == 1 and not is_row


def top_lines(lines: Iterator[str]) -> list[str]:
    """Take enough lines from the top of a file to show its layout."""
    top, filled, size = [], 0, 0
    for line in lines:
        top.append(line)
        if line.strip(" \t\n,;") and (filled or line[0] != "%"):  # ARFF opens with comments.
            filled, size = filled + 1, size + len(line)
        if filled >= SAMPLE_ROWS or (size > SAMPLE_SIZE and filled > 4):
            break
    return top


def first_typical_row(rows: list[list[str]]) -> int:
    """The first row with the usual number of cells, and of numbers in them."""
    counts = [sum(map(is_number, cells)) for cells in rows]
    with_numbers = sorted(filter(None, counts)) or [0]
    full = [i for i, count in enumerate(counts) if count >= with_numbers[len(with_numbers) // 2]]
    full = [i for i in full if counts[i] or any(rows[i][1:])] or full  # Not a padded title.
    usual = Counter(len(rows[i]) for i in full).most_common(1)[0][0]
    return next(i for i in full if len(rows[i]) == usual)


def filled_width(cells: list[str]) -> int:
    """The number of cells up to the last that is not empty."""
    return next(j for j in range(len(cells), 0, -1) if cells[j - 1])


def check_delimiter(delimiter: str) -> str:
    """The character that a given delimiter, such as "tab", stands for."""
    character = DELIMITER_NAMES.get(delimiter.lower(), delimiter)
    if len(character) != 1 or character in '"\r\n\0':
        raise InputError(f"the delimiter is {delimiter!r}; give one character, 'tab' or 'space'")
    return character


def guess_delimiter(lines: list[str], usual: str) -> str:
    """The delimiter that sets most numbers free, or else splits most lines alike.

    Spaces come last, as text often holds them.
    """
    starts = [line[:1000] for line in lines] or [""]
    unquoted = [re.sub(r'"[^"]*"', "x", line) if '"' in line else line for line in starts]

    def merit(delimiter: str) -> tuple[int, int]:
        rows = [line.split(delimiter) for line in starts if delimiter in line]
        freed = sum(is_number(cell.strip().strip('"')) for row in rows for cell in row)
        cut = None if delimiter == SPACES else delimiter
        widths = Counter([len(line.split(cut)) for line in unquoted] if rows else ())
        return freed, max((count for width, count in widths.items() if width > 1), default=0)

    merits = {delimiter: merit(delimiter) for delimiter in "\t;,|"}
    best = max(merits, key=lambda delimiter: (merits[delimiter], delimiter in starts[-1]))
    (freed, alike), (by_spaces, alike_by_spaces) = merits[best], merit(SPACES)
    is_spaced = by_spaces > freed or 2 * alike < max(len(lines), 4) < 2 * alike_by_spaces
    if is_spaced and 2 * freed < len(lines) and alike <= alike_by_spaces:
        return usual or SPACES
    is_doubtful = best not in unquoted[-1] or (usual in "\t;|" and usual in unquoted[-1])
    return usual if usual and is_doubtful else best


def split(lines: Iterable[str], delimiter: str, name: str, empty: list[Record]) -> Iterator[Record]:
    """Yield the records that hold anything, and add the others to `empty`."""
    rows = at_spaces(lines) if delimiter == SPACES else at_delimiter(lines, delimiter, name)
    records = trimmed(rows, name, empty)
    return iter(merge_tab_runs(list(records))) if delimiter == "\t" else records


def at_spaces(lines: Iterable[str]) -> Iterator[Record]:
    words_of = re.compile(WORD).findall
    for number, line in enumerate(lines, 1):
        yield number, [bare or quoted.replace('""', '"') for quoted, bare in words_of(line)]


def at_delimiter(lines: Iterable[str], delimiter: str, name: str) -> Iterator[Record]:
    # A strict reader allows nothing after a closing quote, not even padding.
    padded = rf'((?:"[^"]*")+)(?: +(?={re.escape(delimiter)}|$))?'
    lines = (re.sub(padded, r"\1", line) if '" ' in line else line for line in lines)
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in rows:
            yield number, cells
            number = rows.line_num + 1
    except csv.Error as error:
        cause = "a quote is not closed, or is out of place; fix it"
        if "limit" in str(error):
            cause = f"{error}; is a quote not closed?"
        raise InputError(cause, file=name, line=number) from None


def trimmed(records: Iterable[Record], name: str, empty: list[Record]) -> Iterator[Record]:
    for number, cells in records:
        if len(cells) > MAX_COLUMNS:
            cause = f"has over the limit of {MAX_COLUMNS:,} columns"
            raise InputError(cause, file=name, line=number)
        cells = list(map(str.strip, cells))
        if any(cells):
            yield number, cells
        else:
            empty.append((number, cells))


def merge_tab_runs(records: list[Record]) -> list[Record]:
    """Read a run of tabs as one, if that makes every row under the title equally wide."""
    if not any("" in cells for _, cells in records):
        return records
    merged = [(number, list(filter(None, cells))) for number, cells in records]
    widths = [len(cells) for _, cells in merged]
    start = widths.index(widths[-1])
    is_header = any(map(is_number, merged[-1][1])) and not any(map(is_number, merged[start][1]))
    under_title = is_header or set(widths[:start]) <= {1}
    has_runs = any("" in cells for _, cells in records[start:])
    return merged if has_runs and under_title and len(set(widths[start:])) == 1 else records
