"""Results as NumPy arrays and SciPy matrices, for callers who have loaded those libraries."""

from __future__ import annotations

import sys
from itertools import accumulate, chain

from .inputs import PLAIN_LABELS, numpy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


def label_dtype(classes: list[Any]) -> Any:
    """Return a NumPy type that holds every class unchanged.

    Left to itself, NumPy would turn the classes 1 and "1" into the same text.
    """
    kind, *other_kinds = set(map(type, classes))
    if not other_kinds and (kind in PLAIN_LABELS or issubclass(kind, numpy().generic)):
        array = numpy().array(classes)
        if array.tolist() == classes:
            return array.dtype
    return object


def flat_array(items: Sequence[object], dtype: Any = object) -> Any:
    """Return an array with one element for each item, even if the items are tuples or arrays."""
    if dtype is not object:
        return numpy().array(items, dtype=dtype)
    array = numpy().empty(len(items), dtype=object)
    for i, item in enumerate(items):
        array[i] = item
    return array


def graph(neighbours: tuple[Any, Any], columns: int, mode: str) -> Any:
    """Return a sparse matrix with a row for each query, and an entry for each of its neighbours.

    `neighbours` is (distances, indices). An entry is 1, or in the mode "distance" the distance.
    """
    if mode not in ("connectivity", "distance"):
        raise ValueError(f"mode is {mode!r}; use 'connectivity' or 'distance'")
    if "scipy.sparse" not in sys.modules:
        raise ValueError("a graph is a SciPy matrix; import scipy.sparse first")
    distances, indices = neighbours
    values = [x if mode == "distance" else 1.0 for x in chain.from_iterable(distances)]
    row_starts = [0, *accumulate(map(len, indices))]
    arrays = values, list(chain.from_iterable(indices)), row_starts
    return sys.modules["scipy.sparse"].csr_matrix(arrays, (len(indices), columns), float)
