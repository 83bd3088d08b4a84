"""The textbook's functions as `pyknn` offers them: quicker, and for frames and named rows too.

`classify0` has two shortcuts, and both give exactly the textbook's answer.

1. A single call drops the rows that are too far to vote, and gives the rest to the textbook.
2. The book calls `classify0` hundreds of times with the same table. Once we notice such a loop, we
   keep a copy of the table and build an index for it. Each later call compares its table with the
   copy, which is far quicker than measuring it, and asks the index if nothing has changed.
"""

from __future__ import annotations

from itertools import chain, repeat
from math import dist, hypot
from operator import is_

from . import textbook
from .core import inputs, voting
from .core.metrics import METRICS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .core.inputs import Rows, Values
    from .search.index import Index

# Copying a table costs about as much as one call, and building its index as much as dozens of
# calls. So we wait for this many calls with the same table before each of the two steps.
CALLS_BEFORE_COPY, CALLS_BEFORE_INDEX = 6, 10

# Each of these two is replaced in one assignment, so threads cannot see it half changed.
kept: KeptTable | None = None  # The one table that is kept.
streak: tuple[object, int] = (None, 0)  # (a sketch of the last table, how often in a row it came)


def classify0(inX: Values, dataSet: Rows, labels: Values, k: int) -> Any:
    """Return the commonest label among the k rows of dataSet that are nearest to inX.

    To learn the algorithm, read `pyknn.textbook.classify0`, which gives the same answers.

    >>> classify0([0, 0], *textbook.createDataSet(), 3)
    'B'
    """
    global streak
    labels, table, is_kept = inputs.flat_labels(labels), kept, False
    try:
        if table and table.is_equal(dataSet, labels):
            is_kept, streak = True, (None, 0)
            if index := table.index():
                return from_index(inX, index, labels, k)
    except (TypeError, ValueError):
        pass  # The slower way below names the fault in the textbook's words.
    query, rows = inputs.as_lists(inX, dataSet)
    try:
        checked = inputs.checked_labels(labels, len(rows))
        near = possible_voters(query, rows, textbook.check_k(k, len(rows)))
        label = textbook.classify0(query, [rows[i] for i in near], [checked[i] for i in near], k)
    except (OverflowError, TypeError, ValueError):
        pass  # Given the whole table, the textbook names the fault by its true row number.
    else:
        if not is_kept:
            watch_for_loop(dataSet, rows, labels)
        return label
    return textbook.classify0(query, rows, labels, k)


def autoNorm(dataSet: Rows) -> tuple[list[list[float]], list[float], list[float]]:
    """Bring every column into 0..1. Return (the scaled rows, the ranges, the minimums)."""
    return textbook.autoNorm(inputs.as_lists((), dataSet)[1])


def possible_voters(query: list[Any], rows: list[Any], k: int) -> list[int]:
    """Return the indices of all rows, except those that are surely farther than k other rows.

    The one pass of `math.dist` checks the input too. It raises an error for text or for a row of
    another length, and NaN, infinity or a huge integer shows in the distances.
    """
    distances = list(map(dist, repeat(tuple(query)), rows))
    near = list(range(len(rows)))
    if not hypot(*query) + hypot(*distances) < inputs.EXACT_INTEGERS:  # No value exceeds this sum.
        return near
    relative, absolute = METRICS["euclidean"].margins(len(query))
    # The k-th distance in a sample rules out most rows, so that only a few have to be sorted.
    for step in (int((len(rows) / k) ** 0.5), 1):
        limit = sorted([distances[i] for i in near[::step]])[k - 1] * relative + absolute
        near = [i for i in near if distances[i] <= limit]
    return near


def from_index(inX: object, index: Index, labels: Any, k: int) -> Any:
    """Return the answer of `classify0` from an index of the table's rows."""
    values = inX if type(inX) is list else inputs.query_values(inX, None)
    query = inputs.float_row(values, len(index.points[0]), None)
    near = [i for _, i in index.nearest(query, textbook.check_k(k, index.count), None, False)]
    # The labels are the caller's own, since 1 and 1.0 are equal but must come back as given.
    voters = labels[near] if is_plain_array(labels) else [labels[i] for i in near]
    return voting.winner(inputs.checked_labels(voters, len(near)), [1.0] * len(near))


def watch_for_loop(dataSet: Any, rows: list[Any], labels: Any) -> None:
    """Keep a copy of the table, if the last few calls seem to have had this same table."""
    global kept, streak
    # The book passes a new slice of its table to each call, so `is` could not recognise it.
    sketch = len(rows), repr(rows[0][:8]), repr(rows[-1][-8:])
    last_sketch, calls = streak
    calls = calls + 1 if sketch == last_sketch else 1
    streak = sketch, calls % CALLS_BEFORE_COPY
    can_copy_rows = is_plain_array(dataSet) or rows is dataSet or type(dataSet) is tuple
    can_copy_labels = is_plain_array(labels) or type(labels) in (list, tuple, str, range)
    if calls == CALLS_BEFORE_COPY and can_copy_rows and can_copy_labels:
        kept = KeptTable(dataSet, rows, labels)


class KeptTable:
    """A copy of the rows and the labels that `classify0` was given, and later an index of them."""

    def __init__(self, dataSet: Any, rows: list[Any], labels: Any) -> None:
        if is_plain_array(dataSet):
            self.rows = dataSet.copy()
        else:
            self.rows = type(dataSet)([row[:] for row in rows])
        self.labels = labels.copy() if is_plain_array(labels) else labels[:]
        self.calls = 0
        self._index: Index | None = None

    def is_equal(self, dataSet: Any, labels: Any) -> bool:
        """Return True if these rows and labels are equal to the copies."""
        if type(dataSet) in inputs.PLAIN_ROWS:
            # Comparing lists is quick only while they hold the very same objects as the copy. If
            # the numbers were made anew, or the first row has names, treat it as another table.
            is_plain = len(dataSet) > 0 and type(dataSet[0]) is type(self.rows[0])
            if not (is_plain and all(map(is_, dataSet[0], self.rows[0]))):
                return False
        return are_equal(dataSet, self.rows) and are_equal(labels, self.labels)

    def index(self) -> Index | None:
        """Count one more call. Return the index, or None if it would not pay yet."""
        self.calls += 1
        if self.calls == CALLS_BEFORE_INDEX and self._holds_only_fixed_values():
            from .dataset import Dataset  # A single call starts sooner without this module.

            dataset = Dataset({})
            dataset.append(*dataset.columns.learn(inputs.rows_of(self.rows)), labels=None)
            self._index = dataset.index()
        return self._index

    def _holds_only_fixed_values(self) -> bool:
        """Return False if a value, such as a tensor, could change without being replaced."""
        if is_plain_array(self.rows):
            return True
        numbers = (int, float, getattr(inputs.numpy(), "number", float))
        kinds = set(map(type, chain.from_iterable(self.rows)))
        return all(issubclass(kind, numbers) for kind in kinds)


def are_equal(given: Any, copy: Any) -> bool:
    """Return True if two lists, or two arrays, are of the same kind and have equal values."""
    if type(given) is not type(copy):
        return False
    if type(given) is list or not is_plain_array(given):
        return bool(given == copy)
    return (given.dtype, given.shape) == (copy.dtype, copy.shape) and bool((given == copy).all())


def is_plain_array(value: object) -> bool:
    """Return True for a NumPy array of numbers or text, but not for a masked array or records."""
    is_array = type(value) is getattr(inputs.numpy(), "ndarray", None)
    return is_array and textbook.kind_of(value) in "biufUS"
