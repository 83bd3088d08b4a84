"""How much data the trace and the pictures take."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from operator import length_hint
from typing import Any

from ..textbook import items_of

# A trace keeps three tables of Python floats, which is about 100 bytes for each value.
MAX_ROWS = 250_000
MAX_COLUMNS = 100_000
MAX_VALUES = 5_000_000
MAX_CLASSES = 50  # A longer legend would be larger than its picture.
MAX_POINTS = 2_000  # More would only hide each other.


def within_limits(table: Any, name: str) -> Any:
    """The table or its rows, but too large a one is refused before it is copied."""
    shape = getattr(table, "shape", ())
    if len(shape) != 2:
        return counted(items_of(table, name), length_hint(table))
    check_size(*shape)
    return table


def counted(rows: Iterable[Any], promised: int) -> Iterator[Any]:
    for count, row in enumerate(rows, 1):
        check_size(max(count, promised), length_hint(row))
        yield row


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_VALUES:
        raise ValueError(
            f"the data has at least {rows:,} rows of {columns:,} columns, too much to show; use a "
            f"part with at most {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and "
            f"{MAX_VALUES:,} values"
        )
