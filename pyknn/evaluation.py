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
    dataset, groups, predict = model.dataset_, Groups(model, max(ks)), predictor(model, ks)
    largest = max(map(len, groups.members.values()), default=1) if without_copies else 1
    check_k(max(ks), dataset.count - largest)
    known: dict[int, list[Voter]] = {}
    for i, first in enumerate(groups.first_of):
        try:
            if first not in groups.members:
                yield predict(groups.voters(first, False))
                continue
            if first not in known:
                known[first] = groups.voters(first, not without_copies)
            yield predict(known[first] if without_copies else groups.without(known[first], i))
        except ValueError as error:
            raise dataset.located(error, i) from error


class Groups:
    """A model's rows, with equal ones found as one. A group goes by the index of its first row."""

    def __init__(self, model: Predictor, k: int) -> None:
        self.model, self.k, self.labels = model, k, model.dataset_.labels
        self.index, self.weighs = model.dataset_.index(), model.weigher() is not None
        self.first_of, self.members = equal_rows(self.index.rows[: self.index.count])
        self.keep = set(self.first_of).__contains__ if self.members else None
        self.sums: dict[int, Any] = {}  # The exact sum of a pool of targets.
        self.pools: dict[int, list[tuple[int, Any, float]]] = {}
        for first, members in self.members.items():
            if model.include_ties and len(members) > FEW_COPIES and not callable(model.weights):
                self.pools[first] = self._pooled(members)

    def voters(self, first: int, with_own: bool) -> list[Voter]:
        """Enough voters for any row of a group, nearest first, with or without the group's own."""
        query, ties = tuple(self.index.rows[first]), self.model.include_ties
        pairs = self.index.ranked(query, self.k + 1, self.keep, self.weighs, ties)
        voters: list[Voter] = []
        votes, edge = 0, math.inf
        for distance, j in pairs:
            if distance > edge:
                break
            if j != first or with_own:
                if j in self.members:
                    voters += self._group(j, distance)
                    votes += len(self.members[j])
                else:
                    voters.append((distance, j, self.labels[j], 1.0))
                    votes += 1
                edge = distance if votes >= self.k + with_own else edge
        self.index.checked(query, [pair for pair in pairs if pair[0] <= edge])
        return sorted(voters)

    def without(self, voters: list[Voter], i: int) -> list[Voter]:
        """The voters with row i taken out, or taken out of the pool that holds it."""
        first, label, rest = self.first_of[i], self.labels[i], []
        is_pooled = not any(voter[1] == i and voter[3] == 1 for voter in voters)
        for distance, j, value, votes in voters:
            if is_pooled and votes > 1 and self.first_of[j] == first:
                if first in self.sums:
                    value = float((self.sums[first] - exact(label)) / int(votes - 1))
                votes -= first in self.sums or value == label
            elif j == i:
                continue
            rest.append((distance, j, value, votes))
        return rest

    def _group(self, first: int, distance: float) -> list[Voter]:
        # Only a weight of 1 can be multiplied, in place of being added again and again.
        if first in self.pools and not (self.weighs and distance):
            return [(distance, *item) for item in self.pools[first]]
        members = self.members[first][: None if self.model.include_ties else self.k + 1]
        return [(distance, i, self.labels[i], 1.0) for i in members]

    def _pooled(self, members: list[int]) -> list[tuple[int, Any, float]]:
        """Equal rows as (index, label, number of votes), in few items however many they are."""
        if not isinstance(self.model, KNeighborsClassifier):
            total = self.sums[members[0]] = sum(exact(self.labels[i]) for i in members)
            return [(members[0], float(total / len(members)), len(members))]
        by_label: dict[Any, list[int]] = {}
        for i in members:
            by_label.setdefault(self.labels[i], []).append(i)
        # A tied vote goes by each label's first row, or by its second if the first is left out.
        parts = [part for rows in by_label.values() for part in (rows[:1], rows[1:]) if part]
        return [(part[0], self.labels[part[0]], len(part)) for part in parts]


def exact(number: float) -> Any:
    from fractions import Fraction  # It is slow to load, and only masses of equal rows need it.

    return Fraction(number)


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
