"""Learning how to scale each column, and which number to use for a missing value.

Scaling turns a value x into (x - offset) / span, so that a column with large numbers does not
outweigh the other columns. A span of 0 marks a column that does not count: its values become 0.
"""

from __future__ import annotations

import math

from ..errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Literal, Optional

    Column = Sequence[float]
    Scale = Optional[Literal["minmax", "standard"]]
    Scaling = tuple[list[float], list[float]]  # The offset and the span of each column.
    Extent = tuple[list[float], list[float]]  # The lowest and the highest value of each column.

SCALES = (None, "minmax", "standard")


def check_scale(scale: str | None) -> None:
    """Refuse an unknown value of the `scale` parameter."""
    if scale not in SCALES:
        raise ValueError(f"scale is {scale!r}; use None, 'minmax' or 'standard'")


def extent_of(scale: str | None, columns: Iterable[Column], before: Extent | None = None) -> Extent:
    """Return the lowest and the highest value of each column, and refuse what cannot be scaled.

    `before` is the extent of earlier rows, which the result includes. A column without values
    has the lowest value infinity and the highest value minus infinity.

    >>> extent_of("minmax", [[3.0, 1.0], [5.0, 6.0]], before=([2.0, 0.0], [9.0, 0.0]))
    ([1.0, 0.0], [9.0, 6.0])
    """
    ends = [(min(column, default=math.inf), max(column, default=-math.inf)) for column in columns]
    lows, highs = [low for low, _ in ends], [high for _, high in ends]
    if before:
        lows, highs = list(map(min, before[0], lows)), list(map(max, before[1], highs))
    for j, (low, high) in enumerate(zip(lows, highs)):
        if scale and high - low == math.inf:
            raise InputError("its range overflows a 64-bit float", "divide it first", column=j)
        if scale == "standard" and low < high and not 1e-140 < high - low < 1e140:
            raise InputError("its variance overflows or underflows", "rescale it first", column=j)
    return lows, highs


def learn_scaling(scale: str | None, columns: Iterable[Column], extent: Extent) -> Scaling:
    """Return the offset and the span of each column.

    Without a `scale` the offsets are 0 and the spans are 1, which changes no value. A column
    without any values always gets a span of 0.

    >>> learn_scaling("minmax", [[10.0, 30.0]], ([10.0], [30.0]))
    ([10.0], [20.0])
    """
    pairs = []
    for column, low, high in zip(columns, *extent):
        if low > high or not scale:
            pairs.append((0.0, 0.0 if low > high else 1.0))
        elif scale == "standard" and low < high:
            pairs.append(mean_and_deviation(column))
        else:
            pairs.append((low, high - low))
    return [offset for offset, _ in pairs], [span for _, span in pairs]


def mean_and_deviation(column: Column) -> tuple[float, float]:
    """Return the mean and the population standard deviation of a column."""
    # `fsum` rounds only once, so the result is the same for any order of the rows, on any runtime.
    mean = math.fsum(column) / len(column)
    return mean, math.sqrt(math.fsum([(x - mean) * (x - mean) for x in column]) / len(column))


def median(column: Column) -> float:
    """Return the median of a column, or 0 if the column has no values."""
    values = sorted(column) or [0.0]
    low, high = values[(len(values) - 1) // 2], values[len(values) // 2]
    return (low + high) / 2 if math.isfinite(low + high) else low / 2 + high / 2
