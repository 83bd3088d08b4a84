"""Splitting the lines of a file into cells.

A record is a pair: the number of a line, counted from 1, and the cells of the row that starts
on that line.
"""

from __future__ import annotations

import csv
import re
from collections import Counter

from ..errors import InputError
from .cells import is_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    Record = tuple[int, list[str]]

SPACES = " "  # As a delimiter, one space stands for any run of spaces and tabs.
DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}
WORD = r'"((?:[^"]|"")*)"(?![^ \t\n])|([^ \t\n]+)'  # A word in quotes, or a bare word.


def check_delimiter(delimiter: str) -> str:
    """Return the character that the user's delimiter, such as "tab", stands for."""
    character = DELIMITER_NAMES.get(delimiter.lower(), delimiter)
    if len(character) != 1 or character in '"\r\n\0':
        raise InputError(f"the delimiter is {delimiter!r}", "give one character, 'tab' or 'space'")
    return character


def find_delimiter(lines: list[str], usual: str) -> str:
    """The rule for the delimiter: it is the one that cuts the most numbers out of the lines.

    If that does not decide, it is the one that cuts the most lines into equally many cells.
    Spaces win only if no other delimiter serves, because text often contains spaces. In a second
    file, the `usual` delimiter of the first file settles any doubt.

    >>> find_delimiter(["1,5;2;a", "3;4,5;b"], "")
    ';'
    """
    starts = [line[:1000] for line in lines] or [""]
    unquoted = [re.sub(r'"[^"]*"', "x", line) for line in starts]

    def merit(delimiter: str) -> tuple[int, int]:
        """Return how many numbers the delimiter cuts out, and how many lines it cuts alike."""
        rows = [line.split(delimiter) for line in starts if delimiter in line]
        numbers = sum(is_number(cell.strip().strip('"')) for row in rows for cell in row)
        widths = Counter(len(line.split(delimiter.strip(SPACES) or None)) for line in unquoted)
        return numbers, max((n for width, n in widths.items() if rows and width > 1), default=0)

    merits = {delimiter: merit(delimiter) for delimiter in "\t;,|"}
    best = max(merits, key=lambda delimiter: (merits[delimiter], delimiter in starts[-1]))
    (numbers, alike), (numbers_by_spaces, alike_by_spaces) = merits[best], merit(SPACES)
    # A file is taken to have spaces between its cells only if the best other delimiter cuts a
    # number out of fewer than half of the lines, and spaces do better.
    only_spaces_cut_most = 2 * alike < max(len(lines), 4) < 2 * alike_by_spaces
    spaces_do_better = numbers_by_spaces > numbers or only_spaces_cut_most
    if spaces_do_better and 2 * numbers < len(lines) and alike <= alike_by_spaces:
        return usual or SPACES
    is_doubtful = best not in unquoted[-1] or (usual in "\t;|" and usual in unquoted[-1])
    return usual if usual and is_doubtful else best


def split(lines: Iterable[str], delimiter: str, name: str) -> Iterator[Record]:
    """Return the records of the file called `name`, including the blank ones."""
    if delimiter == SPACES:
        words = map(re.compile(WORD).findall, lines)
        rows = ([bare or quoted.replace('""', '"') for quoted, bare in row] for row in words)
        return enumerate(rows, 1)
    records = split_csv(lines, delimiter, name)
    return iter(merge_tab_runs(list(records))) if delimiter == "\t" else records


def split_csv(lines: Iterable[str], delimiter: str, name: str) -> Iterator[Record]:
    """Yield the records of a CSV file. A quote that is out of place is refused."""
    # A strict reader allows nothing after a closing quote, so remove the padding there.
    padded = rf'((?:"[^"]*")+)(?: +(?={re.escape(delimiter)}|$))?'
    lines = (re.sub(padded, r"\1", line) if '" ' in line else line for line in lines)
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in rows:
            yield number, cells
            number = rows.line_num + 1
    except csv.Error as error:
        cause = f"a quote is not closed, or is out of place ({error})"
        raise InputError(cause, "fix it", file=name, line=number) from None


def merge_tab_runs(records: list[Record]) -> list[Record]:
    """Read each run of tabs as one tab, if that makes all rows under the title equally wide.

    People line columns up with extra tabs. If the rows would not be equally wide, then two tabs
    together have a missing value between them.
    """
    if not any("" in cells for _, cells in records):
        return records
    filled = [(line, cells) for line, cells in records if any(cells)]
    merged = [list(filter(None, cells)) for _, cells in filled] or [[]]
    widths = list(map(len, merged))
    start = widths.index(widths[-1])
    is_header = any(map(is_number, merged[-1])) and not any(map(is_number, merged[start]))
    is_under_title = is_header or set(widths[:start]) <= {1}
    has_runs = any("" in cells for _, cells in filled[start:])
    if has_runs and is_under_title and len(set(widths[start:])) == 1:
        return [(line, list(filter(None, cells)) or cells) for line, cells in records]
    return records
