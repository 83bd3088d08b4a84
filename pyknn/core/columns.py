"""What is learnt about the columns. Scaling makes each value (value - offset) / span."""

from __future__ import annotations

import math

from ..errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    Column = Sequence[float]
    Scaling = tuple[list[float], list[float]]  # (offsets, spans); a span of 0 marks a constant
    Extent = tuple[list[float], list[float]]  # (lowest, highest) value of each column

SCALES = (None, "minmax", "standard")
DOMINANT_SHARE = 0.9


def extent_of(scale: str, columns: Iterable[Column], before: Extent | None = None) -> Extent:
    """The columns' extent, joined with an earlier one. Refuses what `scale` could not serve."""
    if scale not in SCALES:
        raise ValueError(f"scale is {scale!r}; use None, 'minmax' or 'standard'")
    lows, highs = map(list, zip(*[(min(column), max(column)) for column in columns]))
    if before:
        lows, highs = list(map(min, before[0], lows)), list(map(max, before[1], highs))
    for j, (low, high) in enumerate(zip(lows, highs)):
        if math.isinf(high - low):
            raise InputError("its range overflows a 64-bit float; divide it first", column=j)
        if scale == "standard" and low < high and not 1e-140 < high - low < 1e140:
            raise InputError("its variance overflows or underflows; rescale it first", column=j)
    return lows, highs


def learn_scaling(scale: str, columns: Iterable[Column], extent: Extent) -> Scaling:
    lows, spans = extent[0], [high - low for low, high in zip(*extent)]
    if scale == "minmax":
        return lows, spans
    pairs = [
        mean_and_deviation(column) if span else (low, 0.0)
        for column, low, span in zip(columns, lows, spans)
    ]
    return [mean for mean, _ in pairs], [deviation for _, deviation in pairs]


def mean_and_deviation(column: Column) -> tuple[float, float]:
    # `fsum` rounds once, so neither the order of the rows nor the runtime changes a bit.
    mean = math.fsum(column) / len(column)
    return mean, math.sqrt(math.fsum([(x - mean) * (x - mean) for x in column]) / len(column))


def dominant_column(rows: Sequence[Sequence[float]]) -> tuple[int, float] | None:
    """(column, share) if one column makes up most of the squared distance between rows.

    Averaged over all pairs of rows, a column adds twice its variance to the squared distance.

    >>> dominant_column([[1, 100], [2, 300]])[0], dominant_column([[1, 1], [2, 3]])
    (1, None)
    """
    variances = []
    columns = list(zip(*rows[:: len(rows) // 1000 + 1]))
    largest = max(max(map(abs, column)) for column in columns) or 1.0  # Keeps squares finite.
    for column in columns:
        deviation = mean_and_deviation([x / largest for x in column])[1]
        variances.append(deviation * deviation if min(column) < max(column) else 0.0)
    if sum(map(bool, variances)) < 2:  # With nothing to drown out, scaling changes nothing.
        return None
    share = max(variances) / math.fsum(variances)
    return (variances.index(max(variances)), share) if share >= DOMINANT_SHARE else None
