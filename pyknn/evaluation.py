"""Choosing k: predict each training row from all the others."""

from __future__ import annotations

import math
from bisect import bisect, bisect_left
from itertools import accumulate
from operator import mul

from .estimators import KNeighborsClassifier, Predictor
from .textbook import check_k

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    from .core.metrics import Row

    Voter = tuple[float, int, Any, float]  # (distance, row index, label, number of votes)

FEW_COPIES = 32


def leave_one_out(model: Predictor, X: Any, y: Any, ks: Any) -> dict[int, float]:
    """Return the error for each k: a classifier's count of wrong rows, a regressor's mean
    squared error. The model lends its parameters and is not changed.

    >>> X, y = [[0], [1], [2], [7], [8]], "aaabb"
    >>> leave_one_out(KNeighborsClassifier(), X, y, [1, 3])
    {1: 0, 3: 2}
    """
    if not isinstance(model, Predictor):
        raise TypeError(f"model is a {type(model).__name__}; give a pyknn classifier or regressor")
    fitted = type(model)(**model.get_params()).fit(X, y)
    truths = fitted.dataset_.labels
    is_one = not hasattr(ks, "__iter__") or getattr(ks, "ndim", 1) == 0
    ks = [check_k(k, len(truths) - 1) for k in ([ks] if is_one else ks)]
    if not ks:
        raise ValueError("ks is empty; give at least one k")
    if isinstance(fitted, KNeighborsClassifier):
        fitted.check_scorable(truths)
    by_k = zip(*held_out_predictions(fitted, ks))
    return {k: error_of(fitted, truths, guesses) for k, guesses in zip(ks, by_k)}


def held_out_predictions(
    model: Predictor, ks: list[int], without_copies: bool = False
) -> Iterator[list[Any]]:
    """For each row of a fitted model, its prediction at every k without its own vote, or
    `without_copies` also without those of the rows that equal it.

    One search serves every k, because the k nearest are the first k of any more. It serves all
    equal rows too, and finds each group of them as one, so that masses of them stay quick.
    """
    dataset, most, ties = model.dataset_, max(ks), model.include_ties
    index, labels, predict = dataset.index(), dataset.labels, predictor(model, ks)
    first_of, groups = equal_rows(index.rows[: dataset.count])
    check_k(
        most, dataset.count - max(map(len, groups.values() if without_copies else ()), default=1)
    )
    keep = set(first_of).__contains__ if groups else None
    pools = {first: pooled(model, members, most) for first, members in groups.items()}
    known: dict[int, list[Voter]] = {}
    for i, first in enumerate(first_of):
        try:
            voters = known.get(first)
            if voters is None:
                pairs = index.nearest(
                    tuple(index.rows[i]), most + 1, keep, bool(model.weigher()), ties
                )
                voters = sorted(
                    (distance, *voter)
                    for distance, j in pairs
                    if j != first or (first in groups and not without_copies)
                    for voter in pools.get(j) or [(j, labels[j], 1.0)]
                )
            if first in groups:
                known[first] = voters
                voters = (
                    voters if without_copies else without_row(voters, i, first, labels[i], first_of)
                )
            yield predict(voters)
        except ValueError as error:
            raise dataset.located(error, i) from error


def equal_rows(rows: list[Row]) -> tuple[list[int], dict[int, list[int]]]:
    """For each row, the first that equals it; and for each first that has copies, all of them."""
    by_hash: dict[int, list[int]] = {}
    first_of: list[int] = []
    groups: dict[int, list[int]] = {}
    for i, row in enumerate(map(tuple, rows)):
        alike = by_hash.setdefault(hash(row), [])
        first = next((j for j in alike if tuple(rows[j]) == row), i)
        (alike if first == i else groups.setdefault(first, [first])).append(i)
        first_of.append(first)
    return first_of, groups


def pooled(model: Predictor, members: list[int], k: int) -> list[tuple[int, Any, float]]:
    """Equal rows as (index, label, number of votes), in few items however many they are."""
    labels = model.dataset_.labels
    if not model.include_ties or len(members) <= FEW_COPIES or callable(model.weights):
        return [(i, labels[i], 1.0) for i in members[: None if model.include_ties else k + 1]]
    if not isinstance(model, KNeighborsClassifier):
        return [(members[0], math.fsum(labels[i] / len(members) for i in members), len(members))]
    by_label: dict[Any, list[int]] = {}
    for i in members:
        by_label.setdefault(labels[i], []).append(i)
    # A tied vote goes by each label's first row, or by its second if the first is left out.
    parts = [part for rows in by_label.values() for part in (rows[:1], rows[1:]) if part]
    return [(part[0], labels[part[0]], len(part)) for part in parts]


def without_row(
    voters: list[Voter], i: int, first: int, label: Any, first_of: list[int]
) -> list[Voter]:
    """Take row i out; or if it is pooled with others, cancel its vote with a negative one."""
    rest = [voter for voter in voters if voter[1] != i or voter[3] > 1]
    pool = [voter for voter in rest if voter[3] > 1 and first_of[voter[1]] == first]
    if pool and len(rest) == len(voters):
        rest.insert(rest.index(pool[-1]) + 1, (pool[-1][0], i, label, -1.0))
    return rest


def predictor(model: Predictor, ks: list[int]) -> Callable[[list[Voter]], list[Any]]:
    """A function from the voters, nearest first, to the prediction at each k."""
    combine, weigh = model.combiner(), model.weigher()

    def predict(voters: list[Voter]) -> list[Any]:
        distances, _, labels, votes = map(list, zip(*voters))
        ends = ks
        if model.include_ties:  # The voters may end only where the distance changes.
            edges = [bisect(distances, distance) for distance in sorted(set(distances))]
            totals = [0, *accumulate(votes)]
            reached = [totals[edge] for edge in edges]
            ends = [edges[bisect_left(reached, k)] for k in ks]
        by_end = {
            end: combine(
                labels[:end], [*map(mul, weigh(distances[:end]), votes)] if weigh else votes[:end]
            )
            for end in set(ends)
        }
        return [by_end[end] for end in ends]

    return predict


def error_of(model: Predictor, truths: list[Any], guesses: Iterable[Any]) -> float:
    """A classifier's count of wrong guesses, or a regressor's mean squared error."""
    if isinstance(model, KNeighborsClassifier):
        return sum(1 for truth, guess in zip(truths, guesses) if truth != guess)
    return math.fsum((t - g) * (t - g) / len(truths) for t, g in zip(truths, guesses))
