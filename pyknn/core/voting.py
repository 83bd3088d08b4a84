"""From the neighbours, nearest first, to an answer.

Exported models carry these functions, so they must run on MicroPython.
"""

from __future__ import annotations

import math

from ..textbook import add_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any


def inverse_weights(distances: list[float]) -> list[float]:
    """1 / distance; rows at distance zero share the whole vote."""
    if distances[0] == 0:
        return [1.0 if distance == 0 else 0.0 for distance in distances]
    weights = [1 / distance for distance in distances]
    if math.isinf(add_up(weights)):
        raise ValueError("1 / distance overflows a 64-bit float; rescale the data")
    return weights


def tally(labels: list[Any], weights: list[float]) -> dict[Any, float]:
    """The total weight of each label."""
    totals: dict[Any, float] = {}
    for label, weight in zip(labels, weights):
        totals[label] = totals.get(label, 0.0) + weight
    return totals


def winner(labels: list[Any], weights: list[float], ranks: dict[Any, int] | None = None) -> Any:
    """The label with most weight. A tie goes to the lowest rank, or without ranks the nearest."""
    if labels.count(labels[0]) == len(labels):
        return labels[0]
    totals = tally(labels, weights)
    most = max(totals.values())
    tied = [label for label in labels if totals[label] == most]
    return tied[0] if ranks is None else min(tied, key=lambda label: ranks[label])


def shares(labels: list[Any], weights: list[float], classes: Iterable[Any]) -> list[float]:
    """Each class's part of the total weight."""
    totals = tally(labels, weights)
    by_class = [totals.get(label, 0.0) for label in classes]
    whole = add_up(by_class)
    return [total / whole for total in by_class]


def weighted_mean(targets: list[float], weights: list[float]) -> float:
    total = add_up([target * weight for target, weight in zip(targets, weights)])
    power = math.frexp(max(weights))[1] - 1 if abs(total) < 1e-30 else 0
    if power < 0:  # The products may have underflowed. A power of two changes no other bit.
        return weighted_mean(targets, [math.ldexp(weight, -power) for weight in weights])
    mean = total / add_up(weights)
    if not math.isfinite(mean):
        raise ValueError("the mean of the targets overflows a 64-bit float; rescale them")
    return mean
