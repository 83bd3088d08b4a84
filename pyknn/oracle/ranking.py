"""Distances as intervals, and every way to choose k rows and vote when some of them overlap."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from heapq import nsmallest
from itertools import accumulate, chain, repeat
from typing import Any, NamedTuple

from .exact import METRICS, PRECISIONS, Integers, Row, Rules, aligned, as_integers

Interval = tuple[Any, Any]  # (least, most)

TINY = Fraction(1, 10**9)
MAX_STEPS = 500_000  # of the search for tied rows that give a mean


class Distance(NamedTuple):
    """A row's exact distance, and how far the code under test may be off."""

    key: Fraction
    value: Fraction
    terms: Fraction  # What rounding errors are relative to.
    error: Fraction
    low: Fraction  # The keys of value - error and value + error.
    high: Fraction


class Ranking:
    """Measures rows exactly, after a scan in floats has ruled out most of them."""

    def __init__(self, rows: list[Row], rules: Rules) -> None:
        self.rows, self.metric, width = rows, METRICS[rules.metric], len(rows[0])
        self._relative, self._tolerance = rules.relative_error(width), rules.tolerance
        self._underflow = self.metric.underflow(width * PRECISIONS[rules.precision][1])
        self._integers: dict[Row, Integers] = {}
        self._points = list(map(self._point, rows))
        self._can_scan = all(self._points)
        if self._tolerance and not self._can_scan:
            raise ValueError("a tolerance needs rows that float64 holds well; rescale the data")
        needs_size = self._can_scan and (self._tolerance or self.metric.terms)
        self._longest = max(map(self.metric.length, rows)) if needs_size else 0
        self._slack = float(3 * (self._relative + (width + 4) * 2.0**-50) / (1 - self._relative))

    def measure(
        self, query: Row, indices: Iterable[int], tolerant: bool = True
    ) -> dict[int, Distance]:
        """The distance of each of these rows, by row index."""
        if self._tolerance and not self._point(query):
            raise ValueError("a tolerance needs a query that float64 holds well; rescale the data")
        extra = Fraction(self._tolerance * self._size(query) if self._tolerance and tolerant else 0)
        origin, rows = as_integers(query), {i: self.rows[i] for i in indices}
        distances = {row: self._distance(origin, row, extra) for row in set(rows.values())}
        return {i: distances[row] for i, row in rows.items()}

    def shortlist(
        self, query: Row, pool: Sequence[int], k: int, radius: float = 0, tolerant: bool = True
    ) -> tuple[list[int], bool]:
        """The rows of the pool that may be among its k nearest, or at k = 0 within the radius;
        and whether the scan alone proves that these are just the k nearest, in order.

        A row is ruled out only if its scan exceeds the k-th by a margin. That covers the error of
        both rows in the code under test, and in the scan, where it is under (d + 4) * 2**-50 of
        the terms. Terms that cancel are at most the distance plus twice the size of the data.
        1e-300 covers the scan's underflow. A tolerance is the same for all rows, so it can be left
        out where only the nearest of the rows that an answer omits is wanted.
        """
        point, metric = self._point(query), self.metric
        if not (self._can_scan and point and pool):
            return list(pool), False
        whole = len(pool) == len(self.rows)
        points = self._points if whole else [self._points[i] for i in pool]
        scans = list(map(metric.scan, repeat(point), points))
        share = 3 * (self._tolerance or 0) * tolerant + (2 * self._slack if metric.terms else 0)
        margin = share * self._size(query) + 3 * float(self._underflow) + 1e-300

        def limit(distance: float) -> float:
            most = distance + abs(distance) * self._slack + margin
            return most if metric.power == 1 else math.sqrt(max(most, 0))

        nearest = nsmallest(k, scans)
        limits = [limit(x**metric.power) for x in nearest] or [limit(radius)]
        last = limits[-1]
        found = sorted([j for j, x in enumerate(scans) if x <= last], key=scans.__getitem__)
        is_proven = len(found) == k and all(x > most for x, most in zip(nearest[1:], limits))
        return [pool[j] for j in found], is_proven

    def _distance(self, origin: Integers, row: Row, extra: Fraction) -> Distance:
        if row not in self._integers:
            self._integers[row] = as_integers(row)
        metric, pair = self.metric, aligned(origin, self._integers[row])
        key = metric.key(*pair)
        value = metric.distance(key)
        terms = metric.terms(value, *pair) if metric.terms else value
        error = self._relative * terms + extra
        if 0 < terms < TINY:  # In larger terms, what underflows is far below one rounding.
            error += self._underflow
        bounds = map(metric.key_at, (value - error, value + error)) if error else (key, key)
        return Distance(key, value, terms, error, *bounds)

    def _size(self, query: Row) -> float:
        return self.metric.size(self._longest, self.metric.length(query))

    def _point(self, row: Any) -> Row | None:
        """The row as the scan sees it; None where floats would round it, overflow or underflow."""
        length = math.hypot(*row) if set(map(type, row)) == {float} else math.inf
        if self.metric.sees != "direction":
            return row if length < 1e150 else None
        scale = math.sqrt(0.5) / length if 1e-150 < length < 1e150 else 0
        return tuple(map(scale.__mul__, row)) if scale else None


def choices(distances: dict[int, Distance], k: int) -> Iterator[tuple[list[int], list[int]]]:
    """Yield (certain, optional) rows. Filling up the first from the second gives each valid set.

    Being tied is not transitive, so there may be several. With the rows in order of their upper
    bounds, a valid set holds all before the first that it omits, and beyond that only rows which
    may be as near as the omitted one.
    """
    order = sorted(distances, key=lambda i: (distances[i].high, i))
    by_low, end = sorted(distance.low for distance in distances.values()), k - 1
    for first_omitted in range(k):
        reach = distances[order[first_omitted]].high
        if end < len(order) and by_low[end] <= reach:  # Or more certain rows give no new set.
            optional = [i for i in order[first_omitted:] if distances[i].low <= reach]
            end = first_omitted + len(optional)
            yield order[:first_omitted], optional


def inverse_weights(distances: dict[int, Distance], roundoff: Fraction) -> dict[int, Interval]:
    """The least and the most that each row can weigh. Rows at zero share the whole vote."""
    spans = {i: (d.value - d.error, d.value + d.error) for i, d in distances.items()}
    if any(far == 0 for _, far in spans.values()):
        return {i: (int(far == 0), int(near <= 0)) for i, (near, far) in spans.items()}
    endless = 2**200 / min(x for x in chain(*spans.values()) if x > 0)  # It may come out as zero.
    return {
        i: ((1 - roundoff) / far, (1 + roundoff) / near if near > 0 else endless)
        for i, (near, far) in spans.items()
    }


def possible_winners(
    certain: list[tuple[Any, Interval]], optional: list[tuple[Any, Interval]], k: int
) -> Iterator[Any]:
    """Yield the labels that can weigh most, alone or tied, among k of these (label, weight) votes.

    A label's best chance is to take all the places that it can, at its most weight, and to spread
    the rest over the others' lightest rows.
    """
    least: dict[Any, Any] = defaultdict(int)
    most: dict[Any, Any] = defaultdict(int)
    spare: dict[Any, list[Interval]] = defaultdict(list)
    for label, (low, high) in certain:
        least[label] += low
        most[label] += high
    for label, weight in optional:
        spare[label].append(weight)
    free, floor = k - len(certain), max(least.values(), default=0)
    for label in {*most, *spare}:
        own = sorted((high for _, high in spare.get(label, ())), reverse=True)[:free]
        total, left = most[label] + sum(own), free - len(own)
        for other, weights in spare.items():
            if left <= 0:
                break
            if other != label:
                sums = accumulate(sorted(low for low, _ in weights))
                left -= sum(least[other] + x <= total for x in sums)
        if left <= 0 and total >= floor:
            yield label


def can_balance(certain: list[Interval], optional: list[Interval], k: int) -> bool:
    """True if some k of these terms, with all the certain ones, can add up to zero."""
    whole = as_integers(list(chain(*certain, *optional)))[0]
    terms, free = list(zip(whole[::2], whole[1::2])), k - len(certain)
    if sum(whole[: 2 * k : 2]) <= 0 <= sum(whole[1 : 2 * k : 2]):  # The commonest tie rule.
        return True
    fixed, terms = terms[: len(certain)], sorted(terms[len(certain) :])
    lows = [0, *accumulate(low for low, _ in terms)]
    highs = [0, *accumulate(sorted((high for _, high in terms), reverse=True))]
    stack, seen = [(0, free, sum(x for x, _ in fixed), sum(x for _, x in fixed))], set()
    while stack:  # Take or leave each term in turn, for as long as zero is within reach.
        state = i, left, low, high = stack.pop()
        if state in seen or i + left > len(terms):
            continue
        seen.add(state)
        if len(seen) > MAX_STEPS:
            ways = f"{free} of {len(terms)} tied rows"
            raise ValueError(f"there are too many ways to choose {ways}; check the rows instead")
        if low + lows[i + left] - lows[i] <= 0 <= high + highs[left]:
            if not left:
                return True
            stack += [(i + 1, left, low, high)]
            stack += [(i + 1, left - 1, low + terms[i][0], high + terms[i][1])]
    return False
