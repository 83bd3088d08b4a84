"""The oracle: what is true of one data set, and whether an answer agrees."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

from ..core.inputs import flat_labels, plain_row, rows_of, table_of
from ..errors import located
from ..textbook import check_k, check_labels
from .exact import METRICS, PRECISIONS, Row, Rules, exact_number, exact_row, to_float32
from .ranking import (
    Distance,
    Interval,
    Ranking,
    can_balance,
    choices,
    inverse_weights,
    possible_winners,
)


@dataclass(frozen=True)
class Verdict:
    """Truthy when the answer is valid. Otherwise `fault` is one word for what `reason` says."""

    reason: str = "the answer is valid"
    fault: str = ""

    def __bool__(self) -> bool:
        return not self.fault

    def __str__(self) -> str:
        return self.reason


VALID = Verdict()
FAR = 1e19  # faiss pads with the largest float32, and its root is just above this.


class Oracle:
    """Exact neighbours. Distances that rounding at `precision` could swap count as tied.

    With `ids`, rows go by those in place of their indices. `tolerance` allows every distance an
    extra error: that share of the size of the data. `among` holds the rows that a filter allows.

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
        ids: Any = None,
        tolerance: float | None = None,
    ) -> None:
        self._rules = Rules(metric, precision, tolerance).checked()
        self._metric = METRICS[metric]
        given, self._names = table_of(data)
        rows, self._width = [], 0
        for i, row in enumerate(given):
            rows.append(self._read(row, f"row {i}"))
            self._width = len(rows[0])
        if not rows:
            raise ValueError("the data has no rows; give at least one")
        self._all = range(len(rows))
        self._labels = None if labels is None else check_labels(flat_labels(labels), len(rows))
        self._ids: Sequence[Any] = self._all if ids is None else as_list(ids, "ids")
        self._by_id = None if ids is None else {id: i for i, id in enumerate(self._ids)}
        if self._by_id is not None and not len(self._by_id) == len(self._ids) == len(rows):
            counts = f"{len(self._ids)} ids, {len(self._by_id)} of them different,"
            raise ValueError(f"there are {counts} for {len(rows)} rows; give each row its own")
        self._ranking = Ranking(rows, self._rules)

    def nearest(self, query: Any, k: int, *, among: Any = None) -> list[Any]:
        """The k nearest rows by exact arithmetic, equal ones by index."""
        found = self._candidates(self._read(query), check_k(k, len(self._all)), self._pool(among))
        return [self._ids[i] for i in sorted(found, key=lambda i: (found[i].key, i))[:k]]

    def check(
        self,
        query: Any,
        k: int,
        indices: Any,
        distances: Any = None,
        *,
        ordered: bool = True,
        among: Any = None,
    ) -> Verdict:
        """Judge one answer. With ordered=False its rows may come in any order.

        If there are fewer than k rows, it must hold them all, and may end in fillers such as -1.
        """
        point, k, pool = self._read(query), check_k(k, math.inf), self._pool(among)
        given, count = as_list(indices, "indices"), min(k, len(pool))
        reported = None if distances is None else as_list(distances, "distances")
        if reported is not None and len(reported) != len(given):
            return Verdict(f"there are {len(reported)} distances for {len(given)} rows", "count")
        spare = zip(given[count:k], (reported or [None] * len(given))[count:])
        given[count:k] = [id for id, distance in spare if not self._is_filler(id, distance)]
        verdict, chosen = self._find_all(given, pool)
        if verdict and len(chosen) != count:
            wanted = f"k is {k}" if count == k else f"there are {count} to choose from"
            verdict = Verdict(f"the answer has {len(chosen)} rows, but {wanted}", "count")
        if not (verdict and chosen):
            return verdict
        shortlist, is_proven = self._ranking.shortlist(point, pool, count, tolerant=False)
        if is_proven and chosen == shortlist and reported is None:
            return VALID
        omitted = sorted(set(shortlist).difference(chosen))
        found = self._ranking.measure(point, chosen + omitted)
        far = max(chosen, key=lambda i: found[i].low)
        near = min(omitted, key=lambda i: found[i].high, default=far)
        return (
            self._compare(found, near, far, "omitted", "is left out, but is nearer than")
            and (self._check_order(found, chosen) if ordered else VALID)
            and first_fault(
                self._check_distance(i, found[i], x) for i, x in zip(chosen, reported or ())
            )
        )

    def check_radius(self, query: Any, radius: Any, indices: Any, *, among: Any = None) -> Verdict:
        """Judge an answer, in any order, that should hold every row at `radius` or nearer."""
        point, pool = self._read(query), self._pool(among)
        try:
            reach = 2**9999 if radius == math.inf else Fraction(exact_number(radius))
        except (TypeError, ValueError):
            raise ValueError(f"radius is {radius!r:.40}; give a number") from None
        verdict, chosen = self._find_all(as_list(indices, "indices"), pool)
        if not verdict:
            return verdict
        reach = self._metric.sign * Fraction(reach)
        rounding = abs(reach) * PRECISIONS[self._rules.precision][0]  # The radius is rounded too.
        inner, outer = map(self._metric.key_at, (reach - rounding, reach + rounding))
        bound = float(min(max(reach, Fraction(-1e305)), Fraction(1e305)))
        held, shortlist = set(chosen), self._ranking.shortlist(point, pool, 0, bound)[0]
        for i, distance in self._ranking.measure(point, chosen + shortlist).items():
            if distance.low > outer if i in held else distance.high <= inner:
                how = "is beyond" if i in held else "is left out, but is within"
                reason = f"{self._name(i)}, at {self._metric.texts(distance.key)[0]}, {how}"
                return Verdict(
                    f"{reason} the radius {radius}", "beyond" if i in held else "omitted"
                )
        return VALID

    def admissible_labels(self, query: Any, k: int, weights: str = "uniform") -> set[Any]:
        """Every label that some valid choice among tied rows and tied votes could return."""
        point, rows, labels = self._voters(query, k, weights)
        options: Iterable[tuple[list[int], list[int]]] = [(rows, [])]
        weight: dict[int, Interval] = dict.fromkeys(rows, (1, 1))
        if len(rows) > k or weights != "uniform":  # Otherwise no distance need be exact.
            found, weight = self._weigh(point, rows, k, weights)
            options = choices(found, k)
        winners: set[Any] = set()
        for option in options:
            certain, optional = ([(labels[i], weight[i]) for i in part] for part in option)
            winners.update(possible_winners(certain, optional, k))
        return winners

    def check_value(self, query: Any, k: int, value: Any, weights: str = "uniform") -> Verdict:
        """Judge a regressor's answer: the mean label of some valid choice of k rows."""
        point, rows, labels = self._voters(query, k, weights)
        found, weight = self._weigh(point, rows, k, weights)
        targets = {i: Fraction(exact_row([labels[i]], f"label {i}", 1)[0]) for i in found}
        try:
            mean = Fraction(exact_number(value))
        except (TypeError, ValueError):
            return Verdict(f"{value!r:.40} is not a finite number; give one query's value", "type")
        roundoff, smallest = self._rounding(k)
        terms = {}  # The mean is right if these can add up to zero: weight * (target - mean)
        for i, target in targets.items():
            error = abs(target) * roundoff + smallest
            ends = [w * (target - mean + e) for w in weight[i] for e in (-error, error)]
            terms[i] = min(ends), max(ends)
        options = list(choices(found, k))
        for certain, optional in options:
            if can_balance([terms[i] for i in certain], [terms[i] for i in optional], k):
                return VALID
        rows = sorted(found, key=lambda i: (found[i].key, i))[:k]
        true = sum(weight[i][1] * targets[i] for i in rows) / sum(weight[i][1] for i in rows)
        reason = f"the value is {value}, but the {k} nearest rows give {float(true):.15g}"
        has_ties = sum(map(len, options[-1])) > k
        return Verdict(reason + ", and no other choice among ties fits" * has_ties, "value")

    def recall(self, queries: Any, k: int, answers: Any) -> float:
        """The share of neighbours found, judging each answer by the valid set most like it.

        Only an answer's first k entries count. A repeated index, or a filler such as -1, is a miss.
        The tolerance is ignored, since recall is there to measure what such errors cost.
        """
        k, answers = check_k(k, len(self._all)), as_list(answers, "answers")
        queries = list(rows_of(queries, 0, self._names))
        if not queries or len(answers) != len(queries):
            counts = f"{len(answers)} answers for {len(queries)} queries"
            raise ValueError(f"there are {counts}; give one for each, and at least one")
        hits = 0
        for i, (query, answer) in enumerate(zip(queries, answers)):
            given = as_list(answer, f"answer {i}")[:k]
            if not (self._by_id or all(map(is_index, given))):
                raise TypeError(f"answer {i} is {given!r:.60}; give row indices, as integers")
            held = set(map(self._find, given))
            found = self._candidates(self._read(query, f"query {i}"), k, self._all)
            hits += max(
                len(held & {*certain}) + min(k - len(certain), len(held & {*optional}))
                for certain, optional in choices(found, k)
            )
        return hits / (k * len(queries))

    # Reading rows and ids

    def _read(self, row: Any, name: str = "the query") -> Row:
        """A checked copy of the row, as code of this precision sees it."""
        try:
            row = row if type(row) in (list, tuple) else plain_row(row, self._names)
        except ValueError as error:
            raise located(error, file=name) from None
        values = exact_row(row, name, self._width)
        if self._rules.precision == "float32":
            values = to_float32(values, name)
        if self._metric.sees == "direction" and not any(values):
            raise ValueError(f"{name} is all zeros and has no angle; drop it or use another metric")
        return values

    def _find(self, id: Any) -> int | None:
        """The index of the row that goes by this id or index; None if there is none."""
        if self._by_id:
            return self._by_id.get(id) if isinstance(id, Hashable) else None
        return int(id) if is_index(id) and 0 <= id < len(self._all) else None

    def _is_filler(self, id: Any, distance: Any) -> bool:
        """Whether a library would pad an answer so. Any other unknown id may be a deleted row."""
        marks = (-1, 2**32 - 1, 2**64 - 1, None if self._by_id else len(self._all))
        is_mark = id is None or (is_index(id) and id in marks)
        is_ordinary = distance is not None and abs(float(distance)) < FAR
        return is_mark and not is_ordinary and self._find(id) is None

    def _name(self, i: int) -> str:
        return f"id {self._ids[i]!r:.40}" if self._by_id else f"row {i}"

    def _unknown(self, id: Any) -> Verdict:
        """Why no row goes by this id or index."""
        if self._by_id:
            return Verdict(f"no row has the id {id!r:.40}", "range")
        if is_index(id):
            return Verdict(f"row {id} is out of range: the rows are 0 to {self._all[-1]}", "range")
        advice = "give one query's row indices, apart from any distances"
        return Verdict(f"{id!r:.40} is not an integer; {advice}", "type")

    def _pool(self, among: Any) -> Sequence[int]:
        """The indices of the rows that may be chosen, in order."""
        if among is None:
            return self._all
        pool = set()
        for id in as_list(among, "among"):
            if type(id).__name__ in ("bool", "bool_"):  # True would pass for the id 1.
                raise ValueError("among is a mask; give the indices or ids of the rows it allows")
            i = self._find(id)
            if i is None:
                raise ValueError(f"among: {self._unknown(id)}")
            pool.add(i)
        return sorted(pool)

    def _find_all(self, ids: list[Any], pool: Sequence[int]) -> tuple[Verdict, list[int]]:
        """Whether these are different rows of the pool, and if so their indices."""
        allowed = pool if pool is self._all else set(pool)
        chosen: dict[int, None] = {}
        for id in ids:
            i = self._find(id)
            if i is None:
                return self._unknown(id), []
            if i in chosen:
                return Verdict(f"{self._name(i)} is repeated", "repeat"), []
            if i not in allowed:
                return Verdict(f"{self._name(i)} is not among those allowed", "filter"), []
            chosen[i] = None
        return VALID, list(chosen)

    # Judging

    def _candidates(self, query: Row, k: int, pool: Sequence[int]) -> dict[int, Distance]:
        """The rows that may be among the k nearest, by rounding alone."""
        rows = self._ranking.shortlist(query, pool, k, tolerant=False)[0]
        return self._ranking.measure(query, rows, tolerant=False)

    def _voters(self, query: Any, k: int, weights: str) -> tuple[Row, list[int], list[Any]]:
        """The checked query, the rows that may vote, and all labels."""
        if self._labels is None:
            raise ValueError("this oracle has no labels; make it with Oracle(data, labels)")
        known = ["uniform", "distance"] if self._metric.sign > 0 else ["uniform"]
        if weights not in known:
            raise ValueError(f"weights is {weights!r:.40}; this metric takes {' or '.join(known)}")
        point, k = self._read(query), check_k(k, len(self._all))
        return point, self._ranking.shortlist(point, self._all, k)[0], self._labels

    def _weigh(
        self, query: Row, rows: list[int], k: int, weights: str
    ) -> tuple[dict[int, Distance], dict[int, Interval]]:
        found = self._ranking.measure(query, rows)
        if weights == "uniform":
            return found, dict.fromkeys(found, (1, 1))
        return found, inverse_weights(found, self._rounding(k)[0])

    def _rounding(self, k: int) -> tuple[Fraction, Fraction]:
        """The relative and absolute error of a mean of k terms. Even exact code may round it."""
        roundoff, smallest = max(PRECISIONS[self._rules.precision], PRECISIONS["float64"])
        return (2 * k + 3) * roundoff, k * smallest

    def _check_order(self, found: dict[int, Distance], chosen: list[int]) -> Verdict:
        far = chosen[0]  # The farthest so far: steps that are each a tie can add up to a fault.
        for i in chosen:
            verdict = self._compare(found, i, far, "order", "is out of order: it comes after")
            if not verdict:
                return verdict
            far = i if found[i].low > found[far].low else far
        return VALID

    def _compare(
        self, found: dict[int, Distance], near: int, far: int, fault: str, relation: str
    ) -> Verdict:
        """A fault if row `near` is nearer than row `far` and not tied with it."""
        if found[near].high >= found[far].low:
            return VALID
        small, large = self._metric.texts(found[near].key, found[far].key)
        reason = f"{self._name(near)}, at {small}, {relation} {self._name(far)}, at {large}"
        return Verdict(reason, fault)

    def _check_distance(self, i: int, true: Distance, reported: Any) -> Verdict:
        """A fault unless `reported` is a number that rounding could give for this distance."""
        error, hint = true.error, ""
        if self._rules.precision == "exact" and (
            self._metric.root or isinstance(reported, (float, Decimal))
        ):  # Even exact code has to round a root, or a distance that it gives in these types.
            error += true.terms * self._rounding(1)[0]
        try:
            given = self._metric.sign * Fraction(exact_number(reported))
        except (TypeError, ValueError):
            pass
        else:
            if abs(given - true.value) <= error:
                return VALID
            if abs(given - true.value**2) < given / 100_000 < abs(given - true.value) / 100:
                hint = ', which is its square; take the root, or use metric="sqeuclidean"'
        # Rounded to a float, the truth might look the same as an integer that is wrong.
        is_whole = is_index(reported) and true.value.denominator == 1
        text = self._metric.sign * true.value if is_whole else self._metric.texts(true.key)[0]
        reason = f"{self._name(i)} is at {text}, but its distance is given as {reported!r:.60}"
        return Verdict(reason + hint * (self._rules.metric == "euclidean"), "distance")


def first_fault(verdicts: Iterable[Verdict]) -> Verdict:
    return next((verdict for verdict in verdicts if not verdict), VALID)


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
