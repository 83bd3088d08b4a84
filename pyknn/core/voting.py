"""Turning the neighbours of a query into a prediction.

Every list here has one item for each neighbour, nearest first. Exported models carry these
functions, so they must run on MicroPython.
"""

from __future__ import annotations

import math

from ..textbook import FLOAT, add_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any


def inverse_weights(distances: list[float]) -> list[float]:
    """Return 1 / distance for each neighbour. Neighbours at distance 0 share the whole vote.

    >>> inverse_weights([2.0, 4.0]), inverse_weights([0.0, 4.0])
    ([0.5, 0.25], [1.0, 0.0])
    """
    if distances[0] == 0:
        return [1.0 if distance == 0 else 0.0 for distance in distances]
    weights = [1 / distance for distance in distances]
    if math.isinf(add_up(weights)):
        raise ValueError(f"1 / distance overflows {FLOAT}; rescale the data")
    return weights


def tally(labels: list[Any], weights: list[float]) -> dict[Any, float]:
    """Return the total weight of each label."""
    totals: dict[Any, float] = {}
    for label, weight in zip(labels, weights):
        totals[label] = totals.get(label, 0.0) + weight
    return totals


def winner(
    labels: list[Any],
    weights: list[float],
    distances: list[float] | None = None,
    ranks: dict[Any, int] | None = None,
) -> Any:
    """Return the label with the largest total weight.

    If several labels tie, `distances` first keeps the ones that have the nearest neighbour. Then
    `ranks` picks the label with the lowest rank. Without `ranks`, the first label in the list wins.

    >>> winner(["z", "a"], [1.0, 1.0]), winner(["z", "a"], [1.0, 1.0], ranks={"a": 0, "z": 1})
    ('z', 'a')
    """
    if labels.count(labels[0]) == len(labels):
        return labels[0]
    totals = tally(labels, weights)
    most = max(totals.values())
    tied = [i for i, label in enumerate(labels) if totals[label] == most]
    if distances:
        tied = [i for i in tied if distances[i] == distances[tied[0]]]
    return labels[tied[0] if ranks is None else min(tied, key=lambda i: ranks[labels[i]])]


def shares(labels: list[Any], weights: list[float], classes: Iterable[Any]) -> list[float]:
    """Return each class's share of the total weight.

    >>> shares(["b", "a"], [3.0, 1.0], classes="abc")
    [0.25, 0.75, 0.0]
    """
    totals = tally(labels, weights)
    by_class = [totals.get(label, 0.0) for label in classes]
    whole = add_up(by_class)
    return [total / whole for total in by_class]


def weighted_mean(targets: list[float], weights: list[float]) -> float:
    """Return the mean of the targets, in which each target counts as much as its weight."""
    total = add_up([target * weight for target, weight in zip(targets, weights)])
    exponent = math.frexp(max(weights))[1] - 1 if abs(total) < 1e-30 else 0
    if exponent < 0:
        # Tiny targets times tiny weights may have underflowed to zero, so try again with larger
        # weights. Multiplying all weights by a power of two changes no other bit of the mean.
        return weighted_mean(targets, [math.ldexp(weight, -exponent) for weight in weights])
    mean = total / add_up(weights)
    if not math.isfinite(mean):
        raise ValueError(f"the mean of the targets overflows {FLOAT}; rescale them")
    return mean
