"""The code of an exported model, which `export` copies out and follows with its values.

Like the functions that it calls, it must run on MicroPython and in little memory.
"""

from __future__ import annotations

import struct
from binascii import a2b_base64
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..core.inputs import in_order
from ..core.metrics import range_fault, unit
from ..core.voting import inverse_weights, shares, weighted_mean, winner
from ..textbook import check_row, rescale

K: int
WIDTH: int
COLUMNS: list[str] | None
METRIC: str
DISTANCE: Callable[[Sequence[float], Sequence[float]], float]
LEAST: float
STRETCH: float
OFFSETS: list[float]
SPANS: list[float]
WEIGHTS: str
LABELS: list[Any] | None
CLASSES: list[Any]
RANKS: dict[Any, int] | None
LAYOUT: str
DATA: tuple[bytes, ...]


def predict(row: Any) -> Any:
    """Return the prediction for one row of numbers."""
    labels, weights = votes(row)
    return weighted_mean(labels, weights) if LABELS is None else winner(labels, weights, RANKS)


def predict_proba(row: Any) -> list[float]:
    """Return each class's share of the vote, in the order of CLASSES."""
    labels, weights = votes(row)
    return shares(labels, weights, CLASSES)


def kneighbors(row: Any) -> tuple[list[float], list[int]]:
    """Return (distances, indices) of the K nearest training rows, nearest first."""
    best = nearest(row)
    return [distance for distance, _, _ in best], [i for _, i, _ in best]


def votes(row: Any) -> tuple[list[Any], list[float]]:
    best = nearest(row)
    labels = [record[-1] if LABELS is None else LABELS[record[-1]] for _, _, record in best]
    if WEIGHTS == "distance":
        return labels, inverse_weights([distance for distance, _, _ in best])
    return labels, [1.0] * K


def nearest(row: Any) -> list[tuple[float, int, Any]]:
    """Scan the records once, holding (distance, index, record) of the K best so far."""
    query = transform(check_row(in_order(row, COLUMNS), "the query", WIDTH))
    best: list[tuple[float, int, Any]] = []
    for i, record in candidates(query, best):
        distance = DISTANCE(query, transform(record))
        if len(best) < K or distance < best[-1][0]:
            rank = len(best)
            while rank and distance < best[rank - 1][0]:  # An earlier row wins a tie.
                rank -= 1
            best.insert(rank, (distance, i, record))
            del best[K:]
    for distance, i, record in best:
        fault = range_fault(distance, LEAST, query, transform(record))
        if fault:
            raise ValueError(f"row {i}, column {fault[1]}: {fault[0]}")
    return best


def candidates(query: list[float], best: list[Any]) -> Iterator[tuple[int, Any]]:
    """Yield (index, record), but for records that a partial sum already puts behind `best`.

    The sum has the reference distance's terms, added in another order. STRETCH covers that.
    """
    if METRIC not in ("euclidean", "manhattan"):
        yield from enumerate(records())
        return
    squared = METRIC == "euclidean"
    spans = [span or float("inf") for span in SPANS] or [1.0] * WIDTH
    columns = list(zip(range(WIDTH), OFFSETS or [0.0] * WIDTH, spans, query))
    limit = float("inf")
    for i, record in enumerate(records()):
        total = 0.0
        for j, offset, span, x in columns:
            gap = x - (record[j] - offset) / span
            total += gap * gap if squared else abs(gap)
            if total > limit:
                break
        else:
            yield i, record
            if len(best) == K:
                limit = best[-1][0] * (best[-1][0] if squared else 1.0) * STRETCH


def records() -> Iterator[Any]:
    """Yield each training row with its label's number or its target after it."""
    size = struct.calcsize(LAYOUT)
    for line in DATA:
        raw = a2b_base64(line)
        for start in range(0, len(raw), size):
            yield struct.unpack_from(LAYOUT, raw, start)


def transform(row: Sequence[float]) -> list[float]:
    """Scale a row as the model does."""
    values = rescale(row, OFFSETS, SPANS) if SPANS else list(map(float, row[:WIDTH]))
    try:
        return unit(values) if METRIC == "cosine" else values
    except ValueError as error:
        cause = str(error).replace(";", " once scaled;" if SPANS else ";")
    raise ValueError("the query " + cause)


def floats(text: bytes) -> list[float]:
    """Floats travel in binary, because some runtimes alter the last bit of a decimal."""
    raw = a2b_base64(text)
    return list(struct.unpack(f"<{len(raw) // 8}d", raw))
