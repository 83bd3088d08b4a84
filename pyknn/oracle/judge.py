"""The oracle, which knows the truth about one data set and judges answers against it."""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import partial
from heapq import nsmallest
from itertools import accumulate, chain
from numbers import Integral, Real
from statistics import multimode
from typing import TYPE_CHECKING, Any, SupportsFloat

from ..core.inputs import flat_labels, plain_row, rows_of, table_of
from ..errors import located
from ..textbook import check_k, check_labels
from .exact import Row, exact_number, exact_row, to_float32
from .metrics import METRICS, PRECISIONS, Rules
from .ranking import Distance, Ranking
from .ties import Choice, Interval, can_balance, choices, inverse_weights, possible_winners

if TYPE_CHECKING:
    from ..core.inputs import Rows, Values

FAR = 1e19  # faiss pads distances with the largest float32, whose root is just above this.


@dataclass(frozen=True)
class Verdict:
    """The judgement of one answer. It is true if the answer is valid.

    reason  A sentence that says what is wrong.
    fault   One word for the kind of fault, such as "omitted". It is empty for a valid answer.
    recall  For a valid answer with approximate=True, the share of the neighbours that it found.
    """

    reason: str = "the answer is valid"
    fault: str = ""
    recall: float = 1.0

    def __bool__(self) -> bool:
        return not self.fault

    def __str__(self) -> str:
        return self.reason


class Oracle:
    """The exact neighbours in a data set. Rows that rounding at `precision` could swap are tied.

    With `ids`, every method takes and returns ids in place of row indices. `tolerance` allows each
    distance an extra error, as a share of the size of the data. In the methods, `among` lists the
    rows that a filter allows.

    >>> oracle = Oracle([[7], [3], [9]], ["a", "b", "b"])
    >>> oracle.nearest([5], 1), bool(oracle.check([5], 1, [1]))
    ([0], True)
    >>> oracle.check([5], 1, [2]).reason
    'row 0, at 2.0, is left out, but is nearer than row 2, at 4.0'
    """

    def __init__(
        self,
        data: Rows,
        labels: Values | None = None,
        *,
        metric: str = "euclidean",
        precision: str = "float64",
        ids: Values | None = None,
        tolerance: float | None = None,
    ) -> None:
        self._rules, self._metric = Rules(metric, precision, tolerance).checked(), METRICS[metric]
        given, self._names = table_of(data)
        rows, self._width = [], 0
        for i, row in enumerate(given):
            rows.append(self._read(row, f"row {i}"))
            self._width = len(rows[0])
        self._all, self._has_ids = range(len(rows)), ids is not None
        self._labels = None if labels is None else check_labels(flat_labels(labels), len(rows))
        self._ids: Sequence[Any] = self._all if ids is None else as_list(ids, "ids")
        self._row_of = dict(zip(self._ids, self._all))
        if not len(set(self._ids)) == len(self._ids) == len(rows):
            raise ValueError(
                f"there are {len(self._ids)} ids, {len(set(self._ids))} of them different, "
                f"for {len(rows)} rows; give each row its own"
            )
        self._ranking = Ranking(rows, self._width, self._rules)
        # What `recall` remembers: for each k and set of allowed rows, each query's valid sets.
        self._known: dict[tuple[int, Collection[int]], dict[Row, list[Choice]]] = {}

    def nearest(self, query: Values, k: int, *, among: Values | None = None) -> list[Any]:
        """Return the k nearest rows by exact arithmetic. Equally near rows come in row order."""
        k = check_k(k, len(self._all) or math.inf)
        found = self._candidates(self._read(query), k, self._allowed(among))
        return [self._ids[i] for i in sorted(found, key=lambda i: (found[i].key, i))[:k]]

    def check(
        self,
        query: Values,
        k: int,
        indices: Values | int,
        distances: Values | float | None = None,
        *,
        ordered: bool = True,
        among: Values | None = None,
        approximate: bool = False,
    ) -> Verdict:
        """Judge the rows that a search returned for one query, and their distances if given.

        If there are fewer than k rows, the answer must hold them all, and may end in padding such
        as -1. With ordered=False the rows may come in any order. With approximate=True the answer
        may miss rows, but everything that it does hold must be right.
        """
        point, k, allowed = self._read(query), check_k(k, math.inf), self._allowed(among)
        given, count = as_list(indices, "indices"), min(k, len(allowed))
        reported = [None] * len(given) if distances is None else as_list(distances, "distances")
        if len(reported) != len(given):
            return Verdict(f"there are {len(reported)} distances for {len(given)} rows", "count")
        fewest = 0 if approximate else count
        hits = [
            (id, distance)
            for place, (id, distance) in enumerate(zip(given, reported))
            if not (fewest <= place < k and self._is_padding(id, distance))
        ]
        verdict, chosen = self._find_all([id for id, _ in hits], allowed)
        if verdict and not fewest <= len(chosen) <= count:
            wanted = f"k is {k}" if count == k else f"there are {count} to choose from"
            return Verdict(f"the answer has {len(chosen)} rows, but {wanted}", "count")
        if not (verdict and count):
            return verdict
        shortlist, is_proven = self._ranking.shortlist(point, allowed, count, tolerant=False)
        if is_proven and chosen == shortlist and distances is None:
            return Verdict()
        omitted = [] if approximate else sorted(set(shortlist).difference(chosen))
        found = self._ranking.measure(point, chosen + omitted)
        verdicts = chain(
            self._check_ranks(found, chosen, omitted, ordered),
            (
                self._check_distance(i, found[i], distance)
                for i, (_, distance) in zip(chosen, hits)
                if distances is not None
            ),
        )
        recall = self._recall(point, count, allowed, chosen, {}) if approximate else 1.0
        return next((verdict for verdict in verdicts if not verdict), Verdict(recall=recall))

    def check_radius(
        self, query: Values, radius: SupportsFloat, indices: Values, *, among: Values | None = None
    ) -> Verdict:
        """Judge an answer that should hold every row at `radius` or nearer, in any order."""
        point, allowed = self._read(query), self._allowed(among)
        given = Fraction(2**9999) if radius == math.inf else as_fraction(radius)
        if given is None:
            raise ValueError(f"radius is {radius!r:.40}; give a number")
        verdict, chosen = self._find_all(as_list(indices, "indices"), allowed)
        reach, held = self._metric.sign * given, set(chosen)
        rounding = abs(reach) * PRECISIONS[self._rules.precision][0]  # The radius is rounded too.
        inner, outer = map(self._metric.key_at, (reach - rounding, reach + rounding))
        bound = float(min(max(reach, Fraction(-1e305)), Fraction(1e305)))
        shortlist, _ = self._ranking.shortlist(point, allowed, 0, bound)
        for i, distance in self._ranking.measure(point, chosen + shortlist).items():
            if i in held and distance.low > outer:
                return Verdict(f"{self._name(i, distance)} is beyond the radius {radius}", "beyond")
            if verdict and i not in held and distance.high <= inner:
                return Verdict(
                    f"{self._name(i, distance)} is left out, but is within the radius {radius}",
                    "omitted",
                )
        return verdict

    def admissible_labels(self, query: Values, k: int, weights: str = "uniform") -> set[Any]:
        """Return every label that can win with some valid choice among tied rows and tied votes."""
        point, labels = self._voters(query, k, weights)
        if len(labels) == k and weights == "uniform":  # No distance needs to be measured exactly.
            return set(multimode(labels.values()))
        found, votes = self._weigh(point, labels, k, weights)
        return {
            label
            for certain, optional in choices(found, k)
            for label in possible_winners(
                [votes[i] for i in certain], [votes[i] for i in optional], k
            )
        }

    def check_value(
        self, query: Values, k: int, value: SupportsFloat, weights: str = "uniform"
    ) -> Verdict:
        """Judge a regressor's answer, which must be the mean label of some valid set of k rows."""
        found, votes = self._weigh(*self._voters(query, k, weights), k, weights)
        targets = {i: Fraction(exact_row([votes[i][0]], f"label {i}", 1)[0]) for i in found}
        mean = as_fraction(value)
        if mean is None:
            return Verdict(f"{value!r:.40} is not a finite number; give one query's value", "type")
        roundoff, smallest = self._error_of_mean(k)
        terms = {}  # The mean is right if the terms weight * (target - mean) can add up to zero.
        for i, (_, weight) in votes.items():
            error = abs(targets[i]) * roundoff + smallest
            ends = [w * (targets[i] - mean + e) for w in weight for e in (-error, error)]
            terms[i] = min(ends), max(ends)
        for certain, optional in choices(found, k):
            if can_balance([terms[i] for i in certain], [terms[i] for i in optional], k):
                return Verdict()
        nearest = {i: votes[i][1][1] for i in sorted(found, key=lambda i: (found[i].key, i))[:k]}
        true = sum(targets[i] * weight for i, weight in nearest.items()) / sum(nearest.values())
        ties = ", and no other choice among ties fits" if len(certain + optional) > k else ""
        return Verdict(
            f"the value is {value}, but the {k} nearest rows give {float(true):.15g}{ties}", "value"
        )

    def recall(self, queries: Rows, k: int, answers: Rows, *, among: Values | None = None) -> float:
        """Return the share of the true neighbours that the answers hold.

        Each answer is compared with the valid set that is most like it, so a tie is never a miss.
        Only the first k entries of an answer count, and a repeated row or padding is a miss. The
        tolerance is ignored, because recall is meant to measure what such errors cost.

        The true neighbours are remembered, so a later call with the same queries is quick.
        """
        allowed, points = self._allowed(among), list(rows_of(queries, 0, self._names))
        count, given = min(check_k(k, math.inf), len(allowed)), as_list(answers, "answers")
        if not points or len(given) != len(points):
            raise ValueError(
                f"there are {len(given)} answers for {len(points)} queries; "
                "give one for each, and at least one"
            )
        known, shares = self._known.setdefault((count, allowed), {}), []
        for i, (query, answer) in enumerate(zip(points, given)):
            ids = as_list(answer, f"answer {i}")[:k]
            if not (self._has_ids or all(map(is_index, ids))):
                raise TypeError(f"answer {i} is {ids!r:.60}; give row indices, as integers")
            point, chosen = self._read(query, f"query {i}"), map(self._find, ids)
            shares.append(self._recall(point, count, allowed, chosen, known))
        return math.fsum(shares) / len(shares)

    # Reading rows and ids

    def _read(self, row: Any, name: str = "the query") -> Row:
        """Return a checked copy of the row, rounded as code of this precision would store it."""
        try:
            row = row if type(row) in (list, tuple) else plain_row(row, self._names)
        except ValueError as error:
            raise located(error, name) from None
        values = exact_row(row, name, self._width)
        values = to_float32(values, name) if self._rules.precision == "float32" else values
        if self._metric.sees == "direction" and not any(values):
            raise ValueError(f"{name} is all zeros and has no angle; drop it or use another metric")
        return values

    def _find(self, id: object) -> int | None:
        """Return the index of the row that has this id or index, or None if there is none."""
        is_valid = is_index(id) or (self._has_ids and isinstance(id, Hashable))
        return self._row_of.get(id) if is_valid else None

    def _is_padding(self, id: object, distance: Any) -> bool:
        """Say whether a library would pad a short answer with this id and distance.

        An unknown id is not enough, even at an infinite distance, because it may be a deleted row.
        """
        markers = (-1, 2**32 - 1, 2**64 - 1, None if self._has_ids else len(self._all))
        is_marker = (id is None or (is_index(id) and id in markers)) and self._find(id) is None
        is_nan = distance != distance  # usearch pads with the id 0 at a distance of NaN.
        return is_nan or (is_marker and (distance is None or abs(float(distance)) >= FAR))

    def _name(self, i: int, distance: Distance | None = None) -> str:
        """Return the words for a row in a message, such as "row 3" or "id 'pen', at 1.5,"."""
        name = f"id {self._ids[i]!r:.40}" if self._has_ids else f"row {i}"
        return f"{name}, at {self._metric.texts(distance.key)[0]}," if distance else name

    def _unknown(self, id: object) -> Verdict:
        """Say why no row has this id or index."""
        if self._has_ids:
            return Verdict(f"no row has the id {id!r:.40}", "range")
        if is_index(id):
            return Verdict(f"row {id} is out of range: there are {len(self._all)} rows", "range")
        return Verdict(
            f"{id!r:.40} is not an integer; give one query's row indices, apart from any distances",
            "type",
        )

    def _allowed(self, among: Values | None) -> Collection[int]:
        """Return the indices of the rows that a search may choose from."""
        if among is None:
            return self._all
        ids = as_list(among, "among")
        if is_mask(ids, len(self._all)):
            raise ValueError("among is a mask; give the indices or ids of the rows it allows")
        for id in ids:
            if not isinstance(id, Hashable):
                raise ValueError("among is nested; give one flat list, which serves every query")
            if self._find(id) is None:
                raise ValueError(f"among: {self._unknown(id)}")
        return frozenset(self._row_of[id] for id in ids)

    def _find_all(self, ids: list[object], allowed: Collection[int]) -> tuple[Verdict, list[int]]:
        """Check that the ids belong to allowed rows, and are all different. Return their rows."""
        chosen: dict[int, object] = {}
        for id, i in zip(ids, map(self._find, ids)):
            if i is None:
                return self._unknown(id), []
            if i in chosen:
                return Verdict(f"{self._name(i)} is repeated", "repeat"), []
            if i not in allowed:
                return Verdict(f"{self._name(i)} is not among those allowed", "filter"), []
            chosen[i] = id
        return Verdict(), list(chosen)

    # Judging

    def _candidates(self, query: Row, k: int, allowed: Collection[int]) -> dict[int, Distance]:
        """Measure the rows that may be among the k nearest, allowing for rounding only."""
        rows, _ = self._ranking.shortlist(query, allowed, k, tolerant=False)
        return self._ranking.measure(query, rows, tolerant=False)

    def _recall(
        self,
        query: Row,
        k: int,
        allowed: Collection[int],
        chosen: Iterable[int | None],
        known: dict[Row, list[Choice]],
    ) -> float:
        """Return the recall of one answer. `known` keeps the valid sets for later calls."""
        if query not in known:
            known[query] = list(choices(self._candidates(query, k, allowed), k))
        held = set(chosen)
        shares = (
            min(len(held.intersection(optional)), k - len(certain))
            + len(held.intersection(certain))
            for certain, optional in known[query]
        )
        return max(shares) / k if k else 1.0

    def _voters(self, query: Values, k: int, weights: str) -> tuple[Row, dict[int, Any]]:
        """Check the arguments of a vote. Return the query, and the label of each possible voter."""
        if self._labels is None:
            raise ValueError("this oracle has no labels; make it with Oracle(data, labels)")
        known = ["uniform", "distance"] if self._metric.sign > 0 else ["uniform"]
        if weights not in known:
            raise ValueError(f"weights is {weights!r:.40}; this metric takes {' or '.join(known)}")
        point, k = self._read(query), check_k(k, len(self._all))
        return point, {i: self._labels[i] for i in self._ranking.shortlist(point, self._all, k)[0]}

    def _weigh(
        self, query: Row, labels: dict[int, Any], k: int, weights: str
    ) -> tuple[dict[int, Distance], dict[int, tuple[Any, Interval]]]:
        """Return the distance, and the (label, weight), of each row that may vote."""
        found = self._ranking.measure(query, labels)
        weight = inverse_weights(found, self._error_of_mean(k)[0]) if weights == "distance" else {}
        return found, {i: (labels[i], weight.get(i, (1, 1))) for i in found}

    def _error_of_mean(self, k: int) -> tuple[Fraction, Fraction]:
        """Return the relative and the absolute error that a mean of k terms may have.

        Even exact code may round a mean to float64.
        """
        roundoff, smallest = max(PRECISIONS[self._rules.precision], PRECISIONS["float64"])
        return (2 * k + 3) * roundoff, k * smallest

    def _check_ranks(
        self, found: dict[int, Distance], chosen: list[int], omitted: list[int], ordered: bool
    ) -> Iterable[Verdict]:
        """Yield a verdict for each row that is omitted, or placed later, although it is nearer."""
        # Compare each row with the farthest row so far, and not only with the previous row,
        # because several steps that are each a tie can add up to a fault.
        farthest = list(accumulate(chosen, partial(max, key=lambda i: found[i].low)))
        left_out = [
            (i, farthest[-1], "omitted", "is left out, but is nearer than")
            for i in nsmallest(1, omitted, key=lambda i: found[i].high)
        ]
        placed = [
            (i, far, "order", "is out of order: it comes after") for i, far in zip(chosen, farthest)
        ]
        for near, far, fault, relation in left_out + placed if ordered else left_out:
            if found[near].high < found[far].low:
                small, large = self._metric.texts(found[near].key, found[far].key)
                yield Verdict(
                    f"{self._name(near)}, at {small}, {relation} {self._name(far)}, at {large}",
                    fault,
                )

    def _check_distance(self, i: int, true: Distance, reported: object) -> Verdict:
        """Judge the distance that was reported for row i."""
        error, given, metric = true.error, as_fraction(reported), self._metric
        # Even exact code has to round a root, or a distance that it gives in one of these types.
        is_rounded = metric.root or isinstance(reported, (float, Decimal))
        if self._rules.precision == "exact" and is_rounded:
            error += true.terms * self._error_of_mean(1)[0]
        if given is not None and abs(metric.sign * given - true.value) <= error:
            return Verdict()
        # If the true distance were written as a float, it might look equal to a wrong integer.
        is_whole = is_index(reported) and true.value.denominator == 1
        text = metric.sign * true.value if is_whole else metric.texts(true.key)[0]
        reason = f"{self._name(i)} is at {text}, but its distance is given as {reported!r:.60}"
        if (
            given
            and self._rules.metric == "euclidean"
            and abs(given - true.key) < given / 100_000 < abs(given - true.value) / 100
        ):
            reason += ', which is its square; take the root, or use metric="sqeuclidean"'
        return Verdict(reason, "distance")


def is_index(value: object) -> bool:
    """Say whether the value is an integer of any type, NumPy's included, and not True or False."""
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def is_mask(items: list[Any], rows: int) -> bool:
    """Say whether a list marks rows with True and False, or 1 and 0, and does not name them.

    The 1 and the True of a mask would otherwise be taken for the index 1.
    """
    if any(type(item).__name__ in ("bool", "bool_") for item in items):
        return True
    return len(items) == rows > 2 and all(is_index(item) and item in (0, 1) for item in items)


def as_fraction(value: object) -> Fraction | None:
    """Return the value as an exact Fraction, or None if it is not a finite number."""
    try:
        return Fraction(value if type(value) is float else exact_number(value))
    except (OverflowError, TypeError, ValueError):
        return None


def as_list(items: Any, name: str) -> list[Any]:
    """Return the items as a list. One number becomes a list of one, as SciPy needs for k = 1."""
    items = items.to_numpy() if hasattr(items, "itertuples") else items  # A pandas DataFrame.
    items = items.tolist() if hasattr(items, "tolist") else items
    if not isinstance(items, (Iterable, Real)):
        raise TypeError(f"{name} must be a list or another sequence, not {type(items).__name__}")
    return list(items) if isinstance(items, Iterable) else [items]
