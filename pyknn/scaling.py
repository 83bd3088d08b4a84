"""What `scale` learns from the training rows: each value becomes (value - offset) / span."""

from __future__ import annotations

import math

from .textbook import check_ranges

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    Scaling = tuple[list[float], list[float]]  # (offsets, spans); a span of 0 marks a constant
    Extent = tuple[list[float], list[float]]  # (lowest, highest) value of each column

SCALES = (None, "minmax", "standard")


def check_scale(scale: object) -> None:
    if scale not in SCALES:
        raise ValueError(f"scale is {scale!r}; use None, 'minmax' or 'standard'")


def extent_of(scale: str, columns: Iterable[Sequence[float]], before: Extent | None) -> Extent:
    """The columns' extent, joined with an earlier one. Refuses what `scale` could not serve."""
    lows, highs = map(list, zip(*[(min(column), max(column)) for column in columns]))
    if before:
        lows, highs = list(map(min, before[0], lows)), list(map(max, before[1], highs))
    for j, span in enumerate(check_ranges(spans_of((lows, highs)))):
        if scale == "standard" and span and not 1e-140 < span < 1e140:
            raise ValueError(f"column {j}: its variance overflows or underflows; rescale it first")
    return lows, highs


def spans_of(extent: Extent) -> list[float]:
    return [high - low for low, high in zip(*extent)]


def learn(scale: str, columns: Iterable[Sequence[float]], extent: Extent) -> Scaling:
    lows, spans = extent[0], spans_of(extent)
    if scale == "minmax":
        return lows, spans
    pairs = [
        mean_and_deviation(column) if span else (low, 0.0)
        for column, low, span in zip(columns, lows, spans)
    ]
    return [mean for mean, _ in pairs], [deviation for _, deviation in pairs]


def mean_and_deviation(column: Sequence[float]) -> tuple[float, float]:
    # `fsum` rounds once, so neither the order of the rows nor the runtime changes a bit.
    mean = math.fsum(column) / len(column)
    return mean, math.sqrt(math.fsum([(x - mean) * (x - mean) for x in column]) / len(column))
