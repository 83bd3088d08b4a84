"""Finding the table in a file: where it starts, and how many columns it has."""

from __future__ import annotations

import re
from collections import Counter
from itertools import chain, islice

from ..errors import InputError
from ..files import name_of, read_lines
from .arff import read_arff
from .cells import holds_numbers, is_number, is_text, plain_numbers
from .splitting import SPACES, check_delimiter, find_delimiter, split

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from os import PathLike

    from .cells import Place
    from .splitting import Record

MAX_COLUMNS = 100_000
TOP_ROWS, TOP_CHARACTERS = 100, 100_000  # This much of the top of a file shows its layout.
BATCH_ROWS = 250  # The rows are stored in batches of this size.
LIBSVM_LINE = r"[-+.\d]+( +\d+:[-+.\deE]+)+\s*"


class Sheet:
    """The cells of a file, still as text. The layout is found from the top of the file alone.

    top       the first records of the table, beginning with the header if there is one
    title     the records above the table
    width     the number of columns
    numeric   the columns that hold numbers at the top, counted from 0
    declared  for an ARFF file, whether each column holds numbers; empty for any other file
    """

    def __init__(
        self, path: str | PathLike[str], delimiter: str | None, encoding: str, usual: str = ""
    ) -> None:
        """Read the top of the file. `usual` is the delimiter of the training file, if any."""
        self.name = name_of(path)
        self.declared: dict[int, bool] = {}
        self._blank: list[Record] = []
        rest = read_lines(path, encoding)
        self._top_lines = take_top(rest)
        filled = [line for line in self._top_lines if line.strip()]
        if not delimiter and filled and all(re.fullmatch(LIBSVM_LINE, line) for line in filled):
            cause = "the file is in libsvm's sparse format"
            raise InputError(cause, "save it as CSV", file=self.name)
        opening = next((line for line in map(str.strip, filled) if line[0] != "%"), "")
        if opening.lower().startswith("@relation"):
            self.delimiter = ","
            self.declared, records = read_arff(chain(self._top_lines, rest), self.name)
        else:
            given = delimiter is not None
            self.delimiter = (
                check_delimiter(delimiter or "") if given else find_delimiter(filled, usual)
            )
            records = split(chain(self._top_lines, rest), self.delimiter, self.name)
        self._records = self._filled(records)
        self._find_layout(list(islice(self._records, len(filled))))

    def _find_layout(self, records: list[Record]) -> None:
        """Set `width`, `numeric`, `title` and `top` from the first records of the file."""
        if not records:
            raise InputError("the file has no rows", file=self.name)
        records = [(line, list(map(str.strip, cells))) for line, cells in records]
        rows = [cells for _, cells in records]
        if self.declared:
            self.width, start = len(self.declared), 0
            self.numeric = [j for j, is_numeric in self.declared.items() if is_numeric]
        else:
            typical = first_typical_row(rows)
            # Cells at the end that no row fills come from a trailing separator.
            self.width = max(filled_width(row) for row in rows if len(row) == len(rows[typical]))
            self.numeric = self._numeric_columns(rows[:typical], rows[typical:])
            start = self._title_length(records[:typical])
        self.title, self.top = records[:start], records[start:]

    def _numeric_columns(self, above: list[list[str]], below: list[list[str]]) -> list[int]:
        """Return the columns that hold numbers in the rows `below` the first typical row.

        A cell `above` that row counts too if it recurs, because data recurs and names do not.
        """
        above, below = list(filter(self.fits, above)), list(filter(self.fits, below))
        numeric = []
        for j, cells in zip(range(self.width), zip(*below)):
            upper = [row[j] for row in above]
            cells += tuple(cell for cell in upper if upper.count(cell) > 1 or cell in cells)
            if plain_numbers(cells) or (any(map(is_number, cells)) and holds_numbers(cells)):
                numeric.append(j)
        return numeric

    def _title_length(self, above: list[Record]) -> int:
        """The rule for titles: the lines above a full row of names are a title.

        `above` holds the records above the first typical row. Where none of them is a row of
        names, a line is a title only if it could not be a damaged row of data.
        """
        rows = [cells for _, cells in above]
        named = [i for i, cells in enumerate(rows) if self._has_names(cells)]
        named = [i for i in named if not any(map(is_number, rows[i]))] or named[:1]
        if not named:
            return next((i for i, cells in enumerate(rows) if not self._is_title(cells)), len(rows))
        if self.delimiter == SPACES:  # Any sentence of the right length looks like a row of names.
            return named[-1]
        # A second row of names directly under the first holds units, and is refused later.
        lines = [line for line, _ in above]
        return max(i for i in named if i == named[0] or lines[i] > lines[i - 1] + 1)

    def _has_names(self, cells: list[str]) -> bool:
        """Return whether the row is full, and has text over a column of numbers."""
        is_full = self.fits(cells) and any(cells[1:] or cells)
        is_full = is_full and all(cells[j] for j in self.numeric if j)  # An index has no name.
        return is_full and any(is_text(cells[j]) for j in self.numeric)

    def _is_title(self, cells: list[str]) -> bool:
        """Return whether the row is one piece of text, and not data with another delimiter."""
        if self.delimiter == SPACES:
            return is_text(cells[0]) and not self.fits(cells) and not any(map(is_number, cells))
        parts = pieces(cells[0]) if self.width > 1 else cells[:1]
        is_data = len(parts) == self.width and all(is_number(parts[j]) for j in self.numeric)
        return is_text(cells[0]) and filled_width(cells) == 1 and not is_data

    def _filled(self, records: Iterable[Record]) -> Iterator[Record]:
        """Yield the records that hold anything, and put the blank ones aside."""
        for line, cells in records:
            if len(cells) > MAX_COLUMNS:
                cause = f"the row has over the limit of {MAX_COLUMNS:,} columns"
                raise InputError(cause, file=self.name, line=line)
            if any(map(str.strip, cells)):
                yield line, cells
            else:
                self._blank.append((line, cells))

    def fits(self, cells: list[str]) -> bool:
        """Return whether the row has a cell for each column, and nothing more."""
        return len(cells) >= self.width and not "".join(cells[self.width :]).strip()

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        """Return exactly `width` cells. A row with too few or too many is refused."""
        if not self.fits(cells):
            cause = f"the row has {len(cells)} cell(s) where most have {self.width}"
            place = self.place(line, min(len(cells), self.width))
            raise InputError(cause, "fix or remove it", ("delimiter", ...), **place)
        return cells[: self.width]

    @property
    def first(self) -> list[str]:
        """The cells of the table's first row, which may be the header."""
        return self._fitted(*self.top[0])

    def first_as_written(self) -> list[str]:
        """Return the first row with the empty cells of a trailing separator or a run of tabs."""
        line, cells = self.top[0]
        if self.delimiter == "\t" and line <= len(self._top_lines):
            return [
                cell.strip().strip('"').strip() for cell in self._top_lines[line - 1].split("\t")
            ]
        return cells

    def top_of(self, column: int) -> list[str]:
        """Return the cells at the top of a column, beginning with the one in the first row."""
        return [cells[column] for _, cells in self.top if column < len(cells)]

    def place(self, line: int | None = None, column: int | None = None) -> Place:
        """Return the place of a line (by default the first row's), or of one of its cells."""
        place = {"file": self.name, "line": line or self.top[0][0]}
        return place if column is None else {**place, "column": column + 1}

    def read(self, has_header: bool, with_blank_rows: bool) -> list[int]:
        """Read all the rows of data, for `column` to hand out. Return the line of each row."""
        records: Iterator[Record] = chain(self.top[1 if has_header else 0 :], self._records)
        if with_blank_rows:
            records = iter(self._with_blank_rows(list(records), has_header))
        header = self.first if has_header and not self.declared else [None]  # None matches no cell.
        lines: list[int] = []
        self._batches: list[list[str]] = []
        while batch := list(islice(records, BATCH_ROWS)):
            rows = [row if len(row) == self.width else self._fitted(n, row) for n, row in batch]
            for line, cells in batch:
                starts_alike = cells[0].strip() == header[0]  # This quick test is seldom true.
                if starts_alike and [cell.strip() for cell in cells[: self.width]] == header:
                    raise InputError("the header is repeated", "remove it", **self.place(line))
            lines += [line for line, _ in batch]
            # One string for many cells takes far less memory. No text file has a NUL in it.
            self._batches.append(list(map("\0".join, zip(*rows))))
        if not lines:
            raise InputError("the file has no data rows", file=self.name)
        return lines

    def _with_blank_rows(self, records: list[Record], has_header: bool) -> list[Record]:
        """Add the rows in which every value is missing, because every query must get an answer.

        Such a row has all its separators. In a single column, it is a blank line between rows.
        """
        first_line = self.place()["line"]
        start = first_line if has_header or self.title else 0
        end = records[-1][0] if records and self.width == 1 else 0
        blank = [
            (line, [""] * self.width)
            for line, cells in self._blank
            if first_line < line < end or (line > start and len(cells) >= self.width)
        ]
        return sorted(records + blank)

    def column(self, j: int) -> list[str]:
        """Return the cells of column j in all the rows of data. They may end in spaces."""
        return "\0".join([batch[j] for batch in self._batches]).split("\0")


def take_top(lines: Iterator[str]) -> list[str]:
    """Take enough lines from the top of a file to show its layout."""
    top, rows, characters = [], 0, 0
    for line in lines:
        top.append(line)
        # An ARFF file may open with any number of comments.
        if line.strip(" \t\n,;") and (rows or not line.lstrip().startswith("%")):
            rows, characters = rows + 1, characters + len(line)
        if rows >= TOP_ROWS or (characters > TOP_CHARACTERS and rows > 4):
            break
    return top


def first_typical_row(rows: list[list[str]]) -> int:
    """Return the index of the first row that looks like most rows of the table.

    Such a row has the usual number of cells, and at least the median count of numbers. Only a
    title, a header or a damaged row can be above it.
    """
    counts = [sum(map(is_number, cells)) for cells in rows]
    with_numbers = sorted(filter(None, counts)) or [0]
    full = [i for i, count in enumerate(counts) if count >= with_numbers[len(with_numbers) // 2]]
    full = [i for i in full if counts[i] or any(rows[i][1:])] or full  # Not a padded title.
    usual, _ = Counter(len(rows[i]) for i in full).most_common(1)[0]
    return next(i for i in full if len(rows[i]) == usual)


def filled_width(cells: list[str]) -> int:
    """Return the number of cells up to the last one that is not empty."""
    return next(j for j in range(len(cells), 0, -1) if cells[j - 1])


def pieces(text: str) -> list[str]:
    """Return the cells that the text would have under any of the usual delimiters."""
    return re.sub("[,;|]", " ", text).split()
