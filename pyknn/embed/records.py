"""Packing a model's rows into bytes, in the order of a k-d tree.

DATA has one record for each row: the row's values, its index, and its label's number. Each column
has the narrowest type that loses nothing.

FORKS has one fork for each split of the tree. A fork splits a run of records by one column into a
low side and a high side. It holds the column, the top value of the low side, the bottom value of
the high side, the high side's first record, and the high side's fork. The low side's fork is the
next one in FORKS.
"""

from __future__ import annotations

import struct
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from ..core.metrics import manhattan
from ..search.tree import cut_between_values
from ..storage import narrowest

Row = Sequence[float]

LEAF_ROWS = 8
ROWS_PER_COLUMN = 16  # With fewer rows for each column, a tree skips too few rows to pay.


def pack(
    stored: list[Row], measured: list[Row], labels: Row, copies: int, may_split: bool, codes: int
) -> dict[str, Any]:
    """Return the values of an exported model that hold its rows.

    stored     the rows as they will be stored
    measured   the same rows as they are measured, which tells how much each column matters
    copies     how many rows to keep of each group of duplicates
    may_split  whether the metric allows a tree
    codes      how many of the last columns hold the codes of categories
    """
    seen: Counter[Row] = Counter()
    order = []
    for i, row in enumerate(map(tuple, measured)):
        seen[row] += 1
        if seen[row] <= copies:
            order.append(i)
    width, spread = len(stored[0]), spreads(measured, order, codes)
    forks: list[Row] = []

    def split(branch: list[int], start: int) -> list[int]:
        """Add the forks of a branch whose first record is `start`. Return its rows in order."""
        if len(branch) <= LEAF_ROWS:
            return branch
        spread = spreads(measured, branch, codes)
        j = spread.index(max(spread))
        branch = sorted(branch, key=lambda i: stored[i][j])
        cut, fork = cut_between_values(branch, lambda i: stored[i][j]), len(forks)
        forks.append(())  # The fork is filled in once the low side's forks have been counted.
        low = split(branch[:cut], start)
        forks[fork] = j, stored[branch[cut - 1]][j], stored[branch[cut]][j], start + cut, len(forks)
        return low + split(branch[cut:], start + cut)

    if may_split and len(order) > ROWS_PER_COLUMN * width:
        order = split(order, 0)
    records = [(*stored[i], i, labels[i]) for i in order]
    record, fork = types_of(records), types_of(forks)
    return {
        "ORDER": tuple(sorted(range(width), key=lambda j: -spread[j])),
        "ROW": layout(record[:-2]),
        "RECORD": layout(record),
        "LEAF": LEAF_ROWS,
        "FORK": layout(fork),
        "FORKS": packed(forks, fork),
        "DATA": packed(records, record),
    }


def spreads(rows: list[Row], indices: list[int], codes: int) -> list[float]:
    """Return how widely a sample of these rows varies in each column.

    Two different codes count as a difference of 1, however far apart they are as numbers.
    """
    columns = list(map(sorted, zip(*[rows[i] for i in indices[:: len(indices) // 64 + 1]])))
    numbers = len(columns) - codes
    return [manhattan(column, column[::-1]) for column in columns[:numbers]] + [
        sum(x != y for x, y in zip(column, column[::-1])) for column in columns[numbers:]
    ]


def row_bytes(rows: list[Row]) -> int:
    """Return how many bytes one of these rows takes."""
    return struct.calcsize(layout(types_of(rows)))


def types_of(rows: Iterable[Row]) -> str:
    """Return, for each column, the `struct` code of the narrowest type that loses nothing."""
    return "".join(type_of(array("d", column)) for column in zip(*rows))


def type_of(column: array[float]) -> str:
    """Return the code for one column. Whole numbers are integers, which a board reads exactly."""
    code = narrowest(column).typecode
    is_long = code in "fd" and all(x.is_integer() and abs(x) < 2**53 for x in column)
    return "q" if is_long else code


def layout(types: str) -> str:
    """Return the `struct` format for these types.

    >>> layout("BBd")
    '<2B1d'
    """
    return "<" + "".join(f"{len(list(run))}{code}" for code, run in groupby(types))


def packed(rows: list[Any], types: str) -> bytes:
    """Return the bytes of all rows, one row after another."""
    columns = (c if code in "fd" else map(int, c) for c, code in zip(zip(*rows), types))
    record = struct.Struct(layout(types))
    return b"".join(record.pack(*row) for row in zip(*columns))
