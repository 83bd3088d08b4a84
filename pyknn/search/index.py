"""Answering a query in two steps: make a shortlist of rows, and then put the shortlist in order.

Every algorithm is a tree, and the algorithms differ only in their leaves. "brute" has a single leaf
that holds all rows. "kd_tree" has many small leaves, of a few rows each. The leaves of "packed"
are blocks, which can rule out most of their own rows.
"""

from __future__ import annotations

from bisect import bisect, insort
from math import inf

from ..core.metrics import range_fault
from ..errors import InputError
from ..textbook import check_number
from .tree import Limit, Segment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, Optional

    from ..core.metrics import Metric, Row

    Pairs = list[tuple[float, int]]  # For each of some rows: (its distance, its index).
    Keep = Optional[Callable[[int], object]]  # Says from its index whether a row may be returned.


class Index:
    """The first `count` of some points, arranged in segments so that they can be searched.

    Searching changes nothing, so threads may share an index. Set `all_integers` only if every
    value of every point is a whole number. It allows a shortcut.

    >>> from ..core.metrics import METRICS
    >>> points = [(7.0,), (3.0,), (9.0,)]
    >>> index = Index(METRICS["euclidean"], points, 3, [one_leaf(points, range(3))])
    >>> index.nearest((4.0,), k=2)
    [(1.0, 1), (3.0, 0)]
    """

    def __init__(
        self,
        metric: Metric,
        points: list[Row],
        count: int,
        segments: list[Segment],
        all_integers: bool = False,
    ) -> None:
        self.metric, self.points, self.count = metric, points, count
        self.segments, self.all_integers = segments, all_integers
        self.margins = metric.margins(len(points[0]))

    def nearest(
        self, query: Row, k: int, keep: Keep = None, exact: bool = True, ties: bool = False
    ) -> Pairs:
        """Return (distance, index) of the k nearest rows, nearest first.

        keep   If it is given, only the rows for which keep(index) is true can be returned.
        exact  If it is False, the distances may be approximate ones. The rows, their order and
               the ties between them are still the right ones.
        ties   If it is True, all other rows that are exactly as near as the k-th are added.
        """
        pairs = self.shortlist(query, k, keep, inf, ties)
        if exact or not self._is_order_certain(query, pairs):
            pairs = self._measure_exactly(query, pairs)
        if len(pairs) > k:
            kth_distance, _ = pairs[k - 1]
            pairs = pairs[: bisect(pairs, (kth_distance, inf)) if ties else k]
        # The pairs are sorted, so we need to look closer only if one of the ends is out of range.
        if pairs and not (self.metric.underflow <= pairs[0][0] and pairs[-1][0] < inf):
            self._check_range(query, pairs)
        return pairs

    def within(
        self, query: Row, radius: float, keep: Keep = None, exact: bool = True, k: int = 0
    ) -> Pairs:
        """Like `nearest`, for the rows up to and including `radius`.

        If k is given, at most k rows are returned.
        """
        relative, absolute = self.margins
        edge, k = self.metric.to_approximate(radius), k or self.count + 1
        pairs = self.shortlist(query, k, keep, edge * relative + absolute)
        are_surely_inside = not pairs or pairs[-1][0] * relative + absolute < edge < inf
        if exact or not (are_surely_inside and self._is_order_certain(query, pairs)):
            # A row whose distance has overflowed may really be inside, so it is kept and refused.
            measured = self._measure_exactly(query, pairs)
            pairs = [(distance, i) for distance, i in measured if not radius < distance < inf]
            self._check_range(query, pairs[:k])
        return pairs[:k]

    def shortlist(
        self, query: Row, k: int, keep: Keep, reach: float = inf, ties: bool = False
    ) -> Pairs:
        """Return (approximate distance, index) of the rows that may be among the k nearest.

        `reach` is the limit at the start. As soon as k rows are found, the limit becomes the
        distance of the k-th row, plus the safety margins. The tree reads the same number from
        `limit.distance`. The result is sorted.
        """
        approximate, (relative, absolute) = self.metric.approximate, self.margins
        # Of equally near rows the earlier one wins, but only an exact distance can show a tie.
        index_decides = relative == 1 and not ties
        limit, still_needed, duplicates_found = Limit(reach), k, []
        found: Pairs = []
        for segment in self.segments:
            points, indices, duplicates = segment.points, segment.indices, segment.duplicates
            scorer = segment.grid and segment.grid.scorer_for(query)
            for leaf in segment.leaves_near(query, approximate, limit):
                for position in leaf.near(scorer, limit) if scorer else leaf:
                    # An entry in `duplicates` stands for many rows. `keep` sees those at the end.
                    if keep and not (keep(indices[position]) or indices[position] in duplicates):
                        continue
                    distance = approximate(query, points[position])
                    if distance > reach:
                        continue
                    i = indices[position]
                    if i in duplicates:
                        duplicates_found.append((distance, duplicates[i]))
                        continue
                    if still_needed:
                        found.append((distance, i))
                        still_needed -= 1
                        if still_needed:
                            continue
                        found.sort()
                    else:
                        insort(found, (distance, i))
                    # We have k rows or more. Lower the limit, and drop the rows that are past it.
                    kth_distance, kth_index = found[k - 1]
                    limit.distance = reach = kth_distance * relative + absolute
                    if index_decides:
                        limit.last_index = kth_index
                    while found[-1][0] > reach:
                        found.pop()
        for distance, rest in duplicates_found:
            if distance <= reach:  # Without ties, only the first k duplicates can be neighbours.
                found += [(distance, i) for i in first_kept(rest, keep, len(rest) if ties else k)]
        if still_needed or duplicates_found:
            found.sort()
        return found

    def _is_order_certain(self, query: Row, pairs: Pairs) -> bool:
        """Return True if the reference distances would put the shortlist in the same order.

        That is so if each row is farther than the row before it by more than the safety margins,
        or is its duplicate. The distances must also be far from overflow and underflow.
        """
        (relative, absolute), points = self.margins, self.points
        too_close, previous = absolute, query
        for distance, i in pairs:
            if distance <= too_close and tuple(points[i]) != tuple(previous):
                return False
            too_close, previous = distance * relative + absolute, points[i]
        return too_close < 1e150

    def _measure_exactly(self, query: Row, pairs: Pairs) -> Pairs:
        """Return the shortlist with reference distances, sorted by them."""
        metric, points = self.metric, self.points
        if metric.approximate is metric.distance or not pairs:
            return pairs
        if metric.on_integers and self.all_integers and all(map(float.is_integer, query)):
            # Small integers are subtracted, multiplied and added without rounding, so the sum of
            # the terms is an integer. If the margin is below 0.5, we can tell which integer.
            farthest, (relative, _) = pairs[-1][0], self.margins
            if farthest * farthest * (relative - 1) < 0.5:
                return sorted([(metric.on_integers(distance), i) for distance, i in pairs])
        measured = []
        previous, distance = None, inf
        for _, i in pairs:
            if points[i] != previous:  # Duplicates follow each other, and are measured once.
                previous = points[i]
                distance = metric.distance(query, previous)
            measured.append((distance, i))
        return sorted(measured)

    def _check_range(self, query: Row, pairs: Pairs) -> None:
        """Refuse a neighbour whose distance has overflowed or underflowed."""
        underflow = self.metric.underflow
        for distance, i in pairs:
            # A row that equals the query is common and is no fault, so it is passed over quickly.
            if not underflow <= distance < inf and self.points[i] != query:
                if fault := range_fault(distance, underflow, query, self.points[i]):
                    message, column = fault
                    raise InputError(message, row=i, column=column)


def one_leaf(points: list[Row], indices: Sequence[int]) -> Segment:
    """Return a segment in which a search measures each of these rows. This is "brute"."""
    segment = Segment(len(points[0]))
    segment.root = segment.add_leaf(points, indices)
    return segment


def first_kept(indices: list[int], keep: Keep, count: int) -> list[int]:
    """Return the first `count` of the indices that `keep` allows."""
    kept: list[int] = []
    for i in indices:  # `filter` would end silently if `keep` raised StopIteration.
        if len(kept) == count:
            break
        if keep is None or keep(i):
            kept.append(i)
    return kept


def check_radius(radius: Any) -> float:
    """Return a radius as a float, or refuse it."""
    try:
        reach = inf if radius == inf else check_number(radius)
        if reach < 0:
            raise ValueError
    except (TypeError, ValueError) as error:
        raise type(error)(f"radius is {radius!r}; give a number, 0 or more") from None
    return reach
