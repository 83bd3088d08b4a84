"""The code of an exported model, which `export` copies out and follows with its values.

Like the functions that it calls, it must run on MicroPython and in little memory.
"""

from __future__ import annotations

import math
import struct
from binascii import a2b_base64
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..metrics import unit
from ..textbook import check_distance, check_row, rescale
from ..voting import inverse_weights, shares, weighted_mean, winner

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
    query = place(check_row(in_order(row), "the query", WIDTH))
    best: list[tuple[float, int, Any]] = []
    for i, record in candidates(query, best):
        distance = DISTANCE(query, place(record))
        if len(best) < K or distance < best[-1][0]:
            rank = len(best)
            while rank and distance < best[rank - 1][0]:  # An earlier row wins a tie.
                rank -= 1
            best.insert(rank, (distance, i, record))
            del best[K:]
    for distance, i, record in best:
        check_distance(distance, query, place(record), i, LEAST)
    return best


def candidates(query: list[float], best: list[Any]) -> Iterator[tuple[int, Any]]:
    """Yield (index, record), but for records that a rough distance already puts behind `best`.

    A rough distance has the deciding one's terms, added in another order. STRETCH covers that.
    """
    is_summed = METRIC in ("euclidean", "manhattan")
    is_wide = WIDTH > (48 if SPANS else 16)  # On narrower rows, stopping early is quicker.
    if hasattr(math, "dist") and (is_wide if is_summed else METRIC == "chebyshev"):
        return by_builtins(query, best)  # MicroPython lacks them.
    return by_first_columns(query, best) if is_summed else enumerate(records())


def by_first_columns(query: list[float], best: list[Any]) -> Iterator[tuple[int, Any]]:
    """Add up the terms one by one, and drop the record once the total is too large."""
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


def by_builtins(query: list[float], best: list[Any]) -> Iterator[tuple[int, Any]]:
    """The offsets move to the query's side, which saves subtracting them from every record.

    That adds a few roundings of numbers as large as the query, the shifts and the distance itself.
    `fuzz` allows for 32.
    """
    from operator import add, sub, truediv

    spans = [span or math.inf for span in SPANS]
    shifts = list(map(truediv, OFFSETS, spans)) or [0.0] * WIDTH
    point = tuple(map(add, query, shifts))
    fuzz = 2.0**-48 if spans else 0.0
    slack = fuzz and fuzz * sum(map(abs, query + shifts)) + 1e-300
    fold = sum if METRIC == "manhattan" else max
    for i, record in enumerate(records()):
        row = map(truediv, record, spans) if spans else record[:WIDTH]
        if METRIC == "euclidean":
            rough = math.dist(point, tuple(row))
        else:
            rough = fold(map(abs, map(sub, point, row)))
        if len(best) < K or rough < best[-1][0] * (STRETCH + fuzz) + slack:
            yield i, record


def records() -> Iterator[Any]:
    """Yield each training row with its label's number or its target after it."""
    size = struct.calcsize(LAYOUT)
    for line in DATA:
        raw = a2b_base64(line)
        for start in range(0, len(raw), size):
            yield struct.unpack_from(LAYOUT, raw, start)


def place(row: Sequence[float]) -> list[float]:
    """Scale a row as the model does."""
    values = rescale(row, OFFSETS, SPANS) if SPANS else list(map(float, row[:WIDTH]))
    return unit(values, "the query") if METRIC == "cosine" else values


def in_order(row: Any) -> Any:
    """A dict, or one row of a DataFrame, is matched by name."""
    if not (COLUMNS and hasattr(row, "keys")):
        return row
    for name in COLUMNS:
        if name not in row:
            raise ValueError(f"the query has no column {repr(name)}; give each of COLUMNS")
    return [row[name] for name in COLUMNS]


def floats(text: bytes) -> list[float]:
    """Floats travel in binary, because some runtimes alter the last bit of a decimal."""
    raw = a2b_base64(text)
    return list(struct.unpack(f"<{len(raw) // 8}d", raw))
