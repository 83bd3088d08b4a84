"""A model's rows as packed records, in the order of a k-d tree."""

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
ROWS_PER_COLUMN = 16  # With fewer, a tree skips too few rows to pay.


def pack(
    stored: list[Row], measured: list[Row], labels: Row, copies: int, may_grow: bool
) -> dict[str, Any]:
    """The values of an exported model that hold its rows.

    DATA    a RECORD of SIZE bytes for each row: its stored ROW, its index, its label's number
    FORKS   a FORK for each box of over LEAF bytes, followed by those of its low side: the column,
            the top of the low side, the bottom of the high side, and that side's record and fork
    ORDER   the columns, widest first, so that a sum passes its limit early

    Of equal rows only the first few `copies` are kept, since the others could never vote.
    """
    seen: Counter[Row] = Counter()
    order = []
    for i, row in enumerate(map(tuple, measured)):
        seen[row] += 1
        if seen[row] <= copies:
            order.append(i)
    width, spread = len(stored[0]), spreads(measured, order)
    forks: list[Row] = []
    if may_grow and len(order) > ROWS_PER_COLUMN * width:
        order = grow(stored, measured, order, 0, forks)
    records = [(*stored[i], i, labels[i]) for i in order]
    record, fork = types_of(records), types_of(forks)
    return {
        "TREE": bool(forks),
        "ORDER": tuple(sorted(range(width), key=lambda j: -spread[j])),
        "ROW": layout(record[:-2]),
        "RECORD": layout(record),
        "SIZE": size_of(record),
        "LEAF": size_of(record) * LEAF_ROWS,
        "FORK": layout(fork),
        "FORK_SIZE": size_of(fork),
        "FORKS": packed(forks, fork),
        "DATA": packed(records, record),
    }


def grow(
    stored: list[Row], measured: list[Row], box: list[int], start: int, forks: list[Row]
) -> list[int]:
    """Return a box's rows in tree order, and add its forks. Its first record is at `start`."""
    if len(box) <= LEAF_ROWS:
        return box
    spread = spreads(measured, box)
    j = spread.index(max(spread))
    box = sorted(box, key=lambda i: stored[i][j])
    cut, fork = cut_between_values(box, lambda i: stored[i][j]), len(forks)
    forks.append(())
    low = grow(stored, measured, box[:cut], start, forks)
    forks[fork] = j, stored[box[cut - 1]][j], stored[box[cut]][j], start + cut, len(forks)
    return low + grow(stored, measured, box[cut:], start + cut, forks)


def spreads(rows: list[Row], box: list[int]) -> list[float]:
    """How widely a sample varies in each column. `math.dist` would differ between runtimes."""
    columns = map(sorted, zip(*[rows[i] for i in box[:: len(box) // 64 + 1]]))
    return [manhattan(column, column[::-1]) for column in columns]


def row_bytes(rows: list[Row]) -> int:
    return size_of(types_of(rows))


def types_of(rows: Iterable[Row]) -> str:
    """The `struct` code of the narrowest type that loses nothing, for each column."""
    return "".join(narrowest(array("d", column)).typecode for column in zip(*rows))


def layout(types: str) -> str:
    return "<" + "".join(f"{len(list(run))}{code}" for code, run in groupby(types))


def size_of(types: str) -> int:
    return struct.calcsize("<" + types)


def packed(rows: list[Any], types: str) -> bytes:
    columns = (c if code in "fd" else map(int, c) for c, code in zip(zip(*rows), types))
    record = struct.Struct(layout(types))
    return b"".join(record.pack(*row) for row in zip(*columns))
