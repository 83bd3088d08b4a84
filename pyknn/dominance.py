"""Spotting the column whose units drown out all the others."""

from __future__ import annotations

from collections.abc import Sequence
from math import fsum

from .scaling import mean_and_deviation

DOMINANT_SHARE = 0.9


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
    share = max(variances) / fsum(variances)
    return (variances.index(max(variances)), share) if share >= DOMINANT_SHARE else None
