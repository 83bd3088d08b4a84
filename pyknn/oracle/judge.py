"""The oracle: what is true of one data set, and whether an answer agrees."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

from ..core.inputs import flat_labels, plain_row, rows_of, table_of
from ..errors import located
from ..textbook import check_k, check_labels
from .exact import (
    Row,
    Tolerance,
    check_choices,
    distance_of,
    exact_number,
    exact_row,
    format_distances,
    to_float32,
)
from .ranking import Ranking, choices, most_shared, possible_winners


@dataclass(frozen=True)
class Verdict:
    """Truthy when the answer is valid. Otherwise `fault` is one word for what `reason` says."""

    reason: str = "the answer is valid"
    fault: str = ""

    def __bool__(self) -> bool:
        return not self.fault

    def __str__(self) -> str:
        return self.reason


class Oracle:
    """Exact neighbours. Distances that rounding at `precision` could swap count as tied.

    >>> oracle = Oracle([[7], [3], [9]], ["a", "b", "b"])
    >>> oracle.nearest([5], 1), bool(oracle.check([5], 1, [1]))
    ([0], True)
    >>> oracle.check([5], 1, [2]).reason
    'row 0, at 2.0, is left out, but is nearer than row 2, at 4.0'
    """

    def __init__(
        self,
        data: Any,
        labels: Any = None,
        *,
        metric: str = "euclidean",
        precision: str = "float64",
    ) -> None:
        check_choices(metric, precision)
        self._metric, self._precision = metric, precision
        given, self._names = table_of(data)
        rows, self._width = [], 0
        for i, row in enumerate(given):
            rows.append(self._read(row, f"row {i}"))
            self._width = len(rows[0])
        if not rows:
            raise ValueError("the data has no rows; give at least one")
        self._count = len(rows)
        self._labels = None if labels is None else check_labels(flat_labels(labels), len(rows))
        self._tolerance = Tolerance(metric, precision, self._width)
        self._ranking = Ranking(rows, self._tolerance)

    def nearest(self, query: Any, k: int) -> list[int]:
        """The indices of the k nearest rows by exact arithmetic, equal ones by index."""
        k = check_k(k, self._count)
        return [i for _, i in self._ranking.ranked(self._read(query), k)[:k]]

    def check(
        self, query: Any, k: int, indices: Any, distances: Any = None, *, ordered: bool = True
    ) -> Verdict:
        """Judge one answer. With ordered=False its rows may come in any order."""
        point, k = self._read(query), check_k(k, self._count)
        chosen = as_list(indices, "indices")
        verdict = check_indices(chosen, k, self._count)
        if not verdict:
            return verdict
        chosen = list(map(operator.index, chosen))
        shortlist, is_proven = self._ranking.shortlist(point, k)
        if is_proven and chosen == shortlist and distances is None:
            return VALID
        omitted = sorted(set(shortlist).difference(chosen))
        keys = self._ranking.keys(point, chosen + omitted)
        verdict = self._check_set(keys, chosen, omitted)
        if verdict and ordered:
            verdict = self._check_order(keys, chosen)
        if verdict and distances is not None:
            verdict = self._check_distances(keys, chosen, as_list(distances, "distances"))
        return verdict

    def admissible_labels(self, query: Any, k: int) -> set[Any]:
        """Every label that some valid choice among tied rows and tied votes could return."""
        labels, k = self._labels, check_k(k, self._count)
        if labels is None:
            raise ValueError("this oracle has no labels; make it with Oracle(data, labels)")
        winners = set()
        for certain, optional in self._choices(self._read(query), k):
            winners |= possible_winners(
                [labels[i] for i in certain], [labels[i] for i in optional], k
            )
        return winners

    def recall(self, queries: Any, k: int, answers: Any) -> float:
        """The share of neighbours found, judging each answer by the valid set most like it.

        Only an answer's first k entries count. A repeated index, or a filler such as -1, is a miss.
        """
        k, answers = check_k(k, self._count), as_list(answers, "answers")
        queries = list(rows_of(queries, 0, self._names))
        if not queries or len(answers) != len(queries):
            counts = f"{len(answers)} answers for {len(queries)} queries"
            raise ValueError(f"there are {counts}; give one for each, and at least one")
        found = 0
        for i, (query, answer) in enumerate(zip(queries, answers)):
            given = as_list(answer, f"answer {i}")[:k]
            if not all(map(is_index, given)):
                raise TypeError(f"answer {i} is {given!r:.60}; give row indices, as integers")
            options = self._choices(self._read(query, f"query {i}"), k)
            found += max(most_shared(*option, k, set(given)) for option in options)
        return found / (k * len(queries))

    def _read(self, row: Any, name: str = "the query") -> Row:
        """A checked copy of the row, as code of this precision sees it."""
        try:
            row = row if type(row) in (list, tuple) else plain_row(row, self._names)
        except ValueError as error:
            raise located(error, file=name) from None
        values = exact_row(row, name, self._width)
        if self._precision == "float32":
            values = to_float32(values, name)
        if self._metric == "cosine" and not any(values):
            raise ValueError(f"{name} is all zeros and has no angle; drop it or use another metric")
        return values

    def _choices(self, query: Row, k: int) -> list[tuple[list[int], list[int]]]:
        return list(choices(self._ranking.ranked(query, k), k, self._tolerance))

    def _check_set(self, keys: dict[int, Fraction], chosen: list[int], rest: list[int]) -> Verdict:
        far = max(chosen, key=keys.__getitem__)
        near = min(rest, key=keys.__getitem__, default=far)
        return self._compare(keys, near, far, "omitted", "is left out, but is nearer than")

    def _check_order(self, keys: dict[int, Fraction], chosen: list[int]) -> Verdict:
        far = chosen[0]  # The farthest so far: steps that are each a tie can add up to a fault.
        for i in chosen:
            verdict = self._compare(keys, i, far, "order", "is out of order: it comes after")
            if not verdict:
                return verdict
            far = max(far, i, key=keys.__getitem__)
        return VALID

    def _compare(
        self, keys: dict[int, Fraction], near: int, far: int, fault: str, relation: str
    ) -> Verdict:
        """A fault if row `near` is nearer than row `far` and not tied with it."""
        if not self._tolerance.separates(keys[near], keys[far]):
            return VALID
        small, large = format_distances(self._metric, keys[near], keys[far])
        reason = f"row {near}, at {small}, {relation} row {far}, at {large}"
        return Verdict(reason, fault)

    def _check_distances(
        self, keys: dict[int, Fraction], chosen: list[int], distances: list[Any]
    ) -> Verdict:
        if len(distances) != len(chosen):
            return Verdict(f"there are {len(distances)} distances for {len(chosen)} rows", "count")
        for i, reported in zip(chosen, distances):
            if not self._allows_distance(keys[i], reported):
                (true,) = format_distances(self._metric, keys[i])
                if is_index(reported):  # Rounded to a float, the truth might look the same.
                    true = f"{distance_of(self._metric, keys[i]):g}"
                reason = f"row {i} is at {true}, but its distance is given as {reported!r:.60}"
                return Verdict(reason, "distance")
        return VALID

    def _allows_distance(self, key: Fraction, reported: Any) -> bool:
        """True if `reported` is a number that rounding could give for this key."""
        tolerance = self._tolerance
        has_root = self._metric in ("euclidean", "cosine")
        if self._precision == "exact" and (has_root or isinstance(reported, (float, Decimal))):
            # Even exact code has to round a root, or a distance that it gives in these types.
            tolerance = Tolerance(self._metric, "float64", 1)
        try:
            return tolerance.allows(key, Fraction(exact_number(reported)))
        except (TypeError, ValueError):
            return False


VALID = Verdict()


def check_indices(indices: list[Any], k: int, count: int) -> Verdict:
    """Valid if these are k different row indices, each below `count`."""
    seen = set()
    for i in indices:
        if not is_index(i):
            return Verdict(f"{i!r:.40} is not an integer; give one query's row indices", "type")
        if not 0 <= i < count:
            return Verdict(f"row {i} is out of range: the rows are 0 to {count - 1}", "range")
        if i in seen:
            return Verdict(f"row {i} is repeated", "repeat")
        seen.add(i)
    if len(indices) != k:
        return Verdict(f"the answer has {len(indices)} rows, but k is {k}", "count")
    return VALID


def is_index(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def as_list(items: Any, name: str) -> list[Any]:
    """A bare number is a list of one, as SciPy returns it for k = 1."""
    items = items.to_numpy() if hasattr(items, "itertuples") else items
    items = items.tolist() if hasattr(items, "tolist") else items
    if isinstance(items, Real):
        return [items]
    if not isinstance(items, Iterable):
        raise TypeError(f"{name} must be a list or another sequence, not {type(items).__name__}")
    return list(items)
