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
from .cells import counts_up, is_missing, is_number, is_text, pieces, unchecked_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    Record = tuple[int, list[str]]

MAX_COLUMNS = 100_000
SPACES = " "  # As a delimiter, it stands for any run of spaces and tabs.
DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}
WORD = r'"((?:[^"]|"")*)"(?![^ \t\n])|([^ \t\n]+)'
SAMPLE_ROWS, SAMPLE_SIZE = 100, 100_000  # The top of the file shows its layout.


class Sheet:
    """A file's records from the header or first row on. `title` has the lines above that.

    `first` is the first record's cells, and `numeric` the columns that mostly hold numbers.
    """

    def __init__(self, path: Any, delimiter: str | None, encoding: str) -> None:
        self.name = name_of(path)
        lines = read_lines(path, encoding)
        top = top_lines(lines)
        filled = [line for line in top if line.strip()]
        self.delimiter = (
            guess_delimiter(filled) if delimiter is None else check_delimiter(delimiter)
        )
        self._rest = split(chain(top, lines), self.delimiter, self.name)
        sample = list(islice(self._rest, len(filled)))
        if not sample:
            raise InputError("has no rows", file=self.name)
        rows = [cells for _, cells in sample]
        typical = first_typical_row(rows)
        # Cells at the end that no row fills come from a trailing separator.
        self.width = max(filled_width(cells) for cells in rows if len(cells) == len(rows[typical]))
        self.numeric = numeric_columns(rows[typical:], self.width)
        start = self._start(sample[:typical])
        self.title = {number: " ".join(cells) for number, cells in sample[:start]}
        self._sample = sample[start:]
        self.first_line, self.first = self._fitted(sample[start])
        # The first row with its empty cells: those after a trailing separator, or in a run of tabs.
        self.as_written = sample[start][1]
        if self.delimiter == "\t" and self.first_line <= len(top):
            cells = top[self.first_line - 1].split("\t")
            self.as_written = [cell.strip().strip('"').strip() for cell in cells]

    def records(self) -> Iterator[Record]:
        """Yield each record, the first too, with exactly `width` cells."""
        return map(self._fitted, chain(self._sample, self._rest))

    def place(self, line: int | None = None, column: int | None = None) -> dict[str, Any]:
        """Where a line (by default the first row's) or one of its cells is, for an InputError."""
        place = {"file": self.name, "line": line or self.first_line}
        return place if column is None else {**place, "column": column + 1}

    def numbers_in(self, column: int) -> list[float]:
        """The numbers at the top of a column."""
        cells = (cell for _, row in self._sample for cell in row[column : column + 1])
        return list(map(unchecked_number, filter(is_number, cells)))

    def has_numbered_header(self) -> bool:
        """True if the first row is pandas's 0,1,2, and the second is of another kind."""
        names = self.first[not self.first[0] :]  # The index column has no name.
        if len(self._sample) < 2 or len(names) < 2 or names != list(map(str, range(len(names)))):
            return False
        second = list(filter(is_number, self._sample[1][1]))
        is_unlike = len(names) > 3 and not counts_up(list(map(unchecked_number, second)))
        return is_unlike or all("." in cell for cell in second[-len(names) :][:-1])

    def has_short_header(self) -> bool:
        """True if the title has a word for each column but a first one of row numbers, as in R."""
        words = self.title[max(self.title)].split() if self.title else []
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
        parts = pieces(cells[0])
        is_row = len(parts) == self.width and all(is_number(parts[j]) for j in self.numeric)
        return is_text(cells[0]) and filled_width(cells) == 1 and not is_row


def top_lines(lines: Iterator[str]) -> list[str]:
    """Take enough lines from the top of a file to show its layout."""
    top, filled, size = [], 0, 0
    for line in lines:
        top.append(line)
        if line.strip(" \t\n,;"):
            filled, size = filled + 1, size + len(line)
        if filled >= SAMPLE_ROWS or (size > SAMPLE_SIZE and filled > 4):
            break
    return top


def first_typical_row(rows: list[list[str]]) -> int:
    """The first row with the usual number of cells, and of numbers in them."""
    counts = [sum(map(is_number, cells)) for cells in rows]
    with_numbers = sorted(filter(None, counts)) or [0]
    full = [i for i, count in enumerate(counts) if count >= with_numbers[len(with_numbers) // 2]]
    usual = Counter(len(rows[i]) for i in full).most_common(1)[0][0]
    return next(i for i in full if len(rows[i]) == usual)


def filled_width(cells: list[str]) -> int:
    """The number of cells up to the last that is not empty."""
    return next(j for j in range(len(cells), 0, -1) if cells[j - 1])


def numeric_columns(rows: list[list[str]], width: int) -> set[int]:
    """The columns in which at least half of the values are numbers."""
    columns = zip(*[cells[:width] for cells in rows if len(cells) >= width])
    values = ([cell for cell in column if not is_missing(cell)] for column in columns)
    return {j for j, cells in enumerate(values) if 2 * sum(map(is_number, cells)) >= len(cells) > 0}


def check_delimiter(delimiter: str) -> str:
    """The character that a given delimiter, such as "tab", stands for."""
    character = DELIMITER_NAMES.get(delimiter.lower(), delimiter)
    if len(character) != 1 or character in '"\r\n\0':
        raise InputError(f"the delimiter is {delimiter!r}; give one character, 'tab' or 'space'")
    return character


def guess_delimiter(lines: list[str]) -> str:
    """The delimiter that sets most numbers free. Spaces come last, as labels often hold them."""
    starts = [line[:1000] for line in lines] or [""]

    def numbers_freed(delimiter: str) -> int:
        rows = [line.split(delimiter) for line in starts if delimiter in line]
        return sum(is_number(cell.strip().strip('"')) for row in rows for cell in row)

    best = max("\t;,|", key=lambda delimiter: (numbers_freed(delimiter), delimiter in starts[-1]))
    freed, by_spaces = numbers_freed(best), numbers_freed(SPACES)
    return best if freed >= by_spaces or 2 * freed >= len(lines) else SPACES


def split(lines: Iterable[str], delimiter: str, name: str) -> Iterator[Record]:
    """Yield the records that hold anything."""
    rows = at_spaces(lines) if delimiter == SPACES else at_delimiter(lines, delimiter, name)
    records = (record for record in within_limit(rows, name) if any(record[1]))
    return iter(merge_tab_runs(list(records))) if delimiter == "\t" else records


def at_spaces(lines: Iterable[str]) -> Iterator[Record]:
    words_of = re.compile(WORD).findall
    for number, line in enumerate(lines, 1):
        yield number, [bare or quoted.replace('""', '"') for quoted, bare in words_of(line)]


def at_delimiter(lines: Iterable[str], delimiter: str, name: str) -> Iterator[Record]:
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    number = 1
    try:
        for cells in rows:
            if rows.line_num > number and swallows_a_row(cells, delimiter):
                raise InputError(
                    "a quote is not closed; close or remove it", file=name, line=number
                )
            yield number, cells
            number = rows.line_num + 1
    except csv.Error as error:
        raise InputError(f"{error}; is a quote not closed?", file=name, line=number) from None


def swallows_a_row(cells: list[str], delimiter: str) -> bool:
    """A quoted cell may hold a line break, but not with a row's worth of delimiters."""
    return any("\n" in cell and cell.count(delimiter) >= max(len(cells) - 1, 1) for cell in cells)


def within_limit(records: Iterable[Record], name: str) -> Iterator[Record]:
    """Trim each cell, and refuse a record that is too wide."""
    for number, cells in records:
        if len(cells) > MAX_COLUMNS:
            cause = f"has over the limit of {MAX_COLUMNS:,} columns"
            raise InputError(cause, file=name, line=number)
        yield number, list(map(str.strip, cells))


def merge_tab_runs(records: list[Record]) -> list[Record]:
    """Read a run of tabs as one, if that makes every row under the title equally wide."""
    if not any("" in cells for _, cells in records):
        return records
    merged = [(number, list(filter(None, cells))) for number, cells in records]
    widths = [len(cells) for _, cells in merged]
    start = widths.index(widths[-1])
    is_header = start < len(widths) - 1 and not any(map(is_number, merged[start][1]))
    under_title = is_header or set(widths[:start]) <= {1}
    return merged if under_title and len(set(widths[start:])) == 1 else records
