"""Finding the table in a file: where it starts, how wide it is, which columns hold numbers."""

from __future__ import annotations

from collections import Counter
from itertools import chain, islice

from ..files import name_of, read_lines
from .cells import counts_up, is_missing, is_number, is_text, pieces, unchecked_number
from .records import SPACES, check_delimiter, guess_delimiter, split

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .records import Record

SAMPLE_ROWS, SAMPLE_SIZE = 100, 100_000  # The top of the file shows its layout.


class Sheet:
    """A file's records from the header or first row on. `title` has the lines above that."""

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
            raise ValueError(f"{self.name} has no rows")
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

    def place(self, line: int, column: int) -> str:
        return f"{self.name}, line {line}, column {column + 1}"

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
        line, cells = record
        if len(cells) == self.width:
            return record
        if not self._fits(cells):
            raise ValueError(
                f"{self.place(line, min(len(cells), self.width))}: the row has {len(cells)} "
                f"cell(s) where most have {self.width}; mend or remove it, or give --delimiter"
            )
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
    return next(j for j in range(len(cells), 0, -1) if cells[j - 1])


def numeric_columns(rows: list[list[str]], width: int) -> set[int]:
    """The columns in which at least half of the values are numbers."""
    columns = zip(*[cells[:width] for cells in rows if len(cells) >= width])
    values = ([cell for cell in column if not is_missing(cell)] for column in columns)
    return {j for j, cells in enumerate(values) if 2 * sum(map(is_number, cells)) >= len(cells) > 0}
