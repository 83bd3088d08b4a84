"""From lines of text to records: each is a line number and that line's trimmed cells."""

from __future__ import annotations

from _csv import Error, reader  # The same as `csv` offers, without its slow import of `re`.

from .cells import is_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    Record = tuple[int, list[str]]

MAX_COLUMNS = 100_000
SPACES = " "  # As a delimiter, it stands for any run of spaces and tabs.
DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}
WORD = r'"((?:[^"]|"")*)"(?![^ \t\n])|([^ \t\n]+)'


def check_delimiter(delimiter: str) -> str:
    character = DELIMITER_NAMES.get(delimiter.lower(), delimiter)
    if len(character) != 1 or character in '"\r\n\0':
        raise ValueError(f"--delimiter is {delimiter!r}; give one character, 'tab' or 'space'")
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
    import re

    words_of = re.compile(WORD).findall
    for number, line in enumerate(lines, 1):
        yield number, [bare or quoted.replace('""', '"') for quoted, bare in words_of(line)]


def at_delimiter(lines: Iterable[str], delimiter: str, name: str) -> Iterator[Record]:
    rows = reader(lines, delimiter=delimiter, skipinitialspace=True)
    number = 1
    try:
        for cells in rows:
            if rows.line_num > number and swallows_a_row(cells, delimiter):
                raise ValueError(
                    f"{name}, line {number}: a quote is not closed; close or remove it"
                )
            yield number, cells
            number = rows.line_num + 1
    except Error as error:
        raise ValueError(f"{name}, line {number}: {error}; is a quote not closed?") from None


def swallows_a_row(cells: list[str], delimiter: str) -> bool:
    """A quoted cell may hold a line break, but not with a row's worth of delimiters."""
    return any("\n" in cell and cell.count(delimiter) >= max(len(cells) - 1, 1) for cell in cells)


def within_limit(records: Iterable[Record], name: str) -> Iterator[Record]:
    for number, cells in records:
        if len(cells) > MAX_COLUMNS:
            raise ValueError(f"{name}, line {number} has over the limit of {MAX_COLUMNS:,} columns")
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
