"""The row store, which keeps rows of floats so that they are small and quick to measure."""

from __future__ import annotations

from array import array
from itertools import chain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from .metrics import Row

WIDE = 32  # A row with at least this many columns is a wide row.
FEW_VALUES = 4096  # Wide rows stop sharing their floats after this many different values.


class RowStore:
    """A list of rows that grows only at its end.

    A row is kept as a tuple or as an `array`. A tuple is measured three times as fast, but it takes
    four times the memory, because each of its floats is an object. So narrow rows are tuples. Wide
    rows are tuples only if they can share a few float objects, as the pixels of an image can.

    >>> store = RowStore()
    >>> store.append_at(0, [(1.0, 2.0), (3.0, 4.5)])
    >>> store.rows, store.all_integers
    ([(1.0, 2.0), (3.0, 4.5)], False)
    """

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.all_integers = True  # This is True only if every value is a whole number.
        self._shared = {0.0: 0.0}  # The one float object that stands for each value.

    def append_at(self, count: int, rows: Iterable[Row]) -> None:
        """Add one or more rows after the first `count` rows.

        The owner of the store counts its rows. Any rows after that count were left by a call that
        failed, and the new rows replace them.
        """
        rows = iter(rows)
        first = next(rows)
        added: list[Row]
        if len(first) < WIDE:
            added = list(map(tuple, chain([first], rows)))
            values = chain.from_iterable(added)
        else:
            added = [self._compact(row) for row in chain([first], rows)]
            # The shared floats stand for all the values in the tuples, and are far fewer.
            values = chain(self._shared, *[row for row in added if type(row) is not tuple])
        self.all_integers = self.all_integers and all(map(float.is_integer, values))
        self.rows[count:] = added

    def _compact(self, row: Row) -> Row:
        """Return a wide row in the form in which it is kept."""
        known = len(self._shared)
        if known < FEW_VALUES:
            shared_row = tuple(map(self._shared.setdefault, row, row))
            if len(self._shared) - known <= len(row) // 8:  # Most of its values were known.
                return shared_row
        return float_array(row)


def float_array(values: Row) -> array[float]:
    """Return the values as an array of 4-byte floats if that changes none, else of 8-byte floats.

    >>> float_array([0.5, 3.0]).itemsize, float_array([0.1, 3.0]).itemsize
    (4, 8)
    """
    if isinstance(values, array) and values.typecode == "f":
        return values
    for part in (values[:4], values):  # The first few values usually settle the question.
        singles = array("f", part)
        is_equal = tuple(singles) == tuple(part)
        # NaN is not equal to itself, and yet a 4-byte float keeps it.
        if not (is_equal or all(x == y or x != x for x, y in zip(singles, part))):
            return array("d", values)
    return singles
