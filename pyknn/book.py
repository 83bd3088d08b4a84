"""The textbook's functions as `pyknn` offers them: quicker, and for frames and named rows too."""

from __future__ import annotations

from itertools import repeat
from math import dist, hypot

from . import textbook
from .core import inputs
from .core.metrics import METRICS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def classify0(inX: Any, dataSet: Any, labels: Any, k: int) -> Any:
    """Return the commonest label among the k rows of dataSet that are nearest to inX.

    This drops the rows that cannot vote, and gives the rest to `pyknn.textbook.classify0`. Read
    that one to learn the algorithm.

    >>> classify0([0, 0], *textbook.createDataSet(), 3)
    'B'
    """
    query, rows = inputs.as_lists(inX, dataSet)
    labels = inputs.flat_labels(labels)
    try:
        checked = inputs.checked_labels(labels, len(rows))
        near = possible_voters(query, rows, textbook.check_k(k, len(rows)))
        return textbook.classify0(query, [rows[i] for i in near], [checked[i] for i in near], k)
    except (OverflowError, TypeError, ValueError):
        pass  # Given all of the input, the textbook names the fault by its true row number.
    return textbook.classify0(query, rows, labels, k)


def autoNorm(dataSet: Any) -> tuple[list[list[float]], list[float], list[float]]:
    """Bring every column into 0..1. Return (the scaled rows, the ranges, the minimums)."""
    return textbook.autoNorm(inputs.as_lists((), dataSet)[1])


def possible_voters(query: list[Any], rows: list[Any], k: int) -> list[int]:
    """The indices of all rows but those that are provably farther than k others.

    One pass of `math.dist` checks the input too: it raises an error for text or a ragged row, and
    NaN, infinity or a huge integer shows in the distances.
    """
    distances = list(map(dist, repeat(tuple(query)), rows))
    if not hypot(*query) + hypot(*distances) < inputs.EXACT_INTEGERS:  # No value is larger.
        return list(range(len(rows)))
    relative, absolute = METRICS["euclidean"].margins(len(query))
    near = list(range(len(rows)))
    for step in (int((len(rows) / k) ** 0.5), 1):  # A sample's k-th distance rules out most rows.
        limit = sorted([distances[i] for i in near[::step]])[k - 1] * relative + absolute
        near = [i for i in near if distances[i] <= limit]
    return near
