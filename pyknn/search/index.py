"""Exact search in two steps: shortlist rows by an approximate distance, then put them in order.

Every algorithm is a tree, searched by the one walk in `Index.shortlist`. They differ in their
leaves: "brute" has a single leaf of all rows, "kd_tree" has many of a few rows, and those of
"packed" are blocks that can rule most of their rows out.
"""

from __future__ import annotations

from array import array
from bisect import bisect, insort
from itertools import chain, islice, repeat
from math import dist, inf

from ..core.metrics import UNPREPARED_ERROR, range_fault
from ..errors import InputError
from ..textbook import check_number
from .choose import WIDE, build, check_algorithm, scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any, Optional

    from ..core.metrics import Metric, Row
    from .tree import Part

    Pairs = list[tuple[float, int]]  # (distance, row index)
    Keep = Optional[Callable[[int], Any]]  # Which rows may be returned; None for all.

FEW_VALUES = 4096


class Index:
    """Rows of floats that can be searched. Searching changes nothing, so threads may share it."""

    def __init__(self, metric: Metric, algorithm: str = "auto") -> None:
        """An empty index."""
        self.metric, self.algorithm = metric, check_algorithm(algorithm, metric)
        self.rows: list[Row] = []  # Shared with any extended index; ours are the first `count`.
        self.count = self.width = 0
        self.parts: list[Part] = []  # Each has a run of rows; the largest is first.
        self.all_integers = True
        self.margins = (1.0, 0.0)

    def extended(self, rows: Iterable[Row]) -> Index:
        """This index with more rows: a new part, merged with any that are not much larger.

        Parts shrink fourfold at least, so there are log n of them and a row is rebuilt
        O(log n) times in all.
        """
        new, (added, all_integers) = Index(self.metric, self.algorithm), compact(rows)
        new.rows, new.parts = self.rows, self.parts[:]
        new.rows[self.count :] = added
        del added  # A k-d tree swaps the rows for copies; do not keep both alive.
        new.count, new.width = len(new.rows), len(new.rows[0])
        new.margins = self.metric.margins(new.width)
        new.all_integers = self.all_integers and all_integers
        start = self.count
        while new.parts and start - new.parts[-1].start < 4 * (new.count - start):
            start = new.parts.pop().start
        new.parts.append(build(new, range(start, new.count)))
        return new

    def only(self, indices: Sequence[int]) -> Index:
        """An index that scans these rows and has no others."""
        return self.of_part(scan(self, indices))

    def of_part(self, part: Part) -> Index:
        new = Index(self.metric)
        new.rows, new.count, new.width, new.parts = self.rows, self.count, self.width, [part]
        new.margins, new.all_integers = self.margins, self.all_integers
        return new

    def nearest(
        self, query: Row, k: int, keep: Keep = None, measured: bool = True, ties: bool = False
    ) -> Pairs:
        """(distance, index) of the k nearest rows that `keep` allows, nearest first.

        Unless `measured`, the order and the ties are the same but the distances may be approximate
        ones. With `ties`, all other rows that are exactly as near as the k-th follow it.
        """
        pairs = self.ranked(query, k, keep, measured, ties)
        # They are in order, so only the ends can be out of range.
        is_sound = not pairs or (self.metric.underflow <= pairs[0][0] and pairs[-1][0] < inf)
        return pairs if is_sound else self.checked(query, pairs)

    def ranked(self, query: Row, k: int, keep: Keep, measured: bool, ties: bool) -> Pairs:
        """`nearest`, before it is checked."""
        pairs = self.shortlist(query, k, keep, inf, ties)
        if measured or not self._is_in_order(query, pairs):
            pairs = self._measure(query, pairs)
        if len(pairs) > k:
            return pairs[: bisect(pairs, (pairs[k - 1][0], inf)) if ties else k]
        return pairs

    def within(
        self, query: Row, radius: float, keep: Keep = None, measured: bool = True, k: int = 0
    ) -> Pairs:
        """Like `nearest`, for the rows up to and including `radius`: all, or the first k."""
        relative, absolute = self.margins
        edge, k = self.metric.to_approximate(radius), k or self.count + 1
        pairs = self.shortlist(query, k, keep, edge * relative + absolute)
        are_inside = not pairs or pairs[-1][0] * relative + absolute < edge < inf
        if measured or not (are_inside and self._is_in_order(query, pairs)):
            # An overflowed distance may hide a row that is inside, so it is kept and refused.
            pairs = [pair for pair in self._measure(query, pairs) if not radius < pair[0] < inf]
            return self.checked(query, pairs[:k])
        return pairs[:k]

    def shortlist(
        self, query: Row, k: int, keep: Keep, limit: float = inf, ties: bool = False
    ) -> Pairs:
        """(approximate distance, index) of the rows that may be among the k nearest, in order.

        `limit` is the approximate distance past which no row can be: it is outside the radius,
        or k rows are nearer by more than the margins. This is one function, with its state in
        local variables, because on narrow data calls would take most of a query's time.
        """
        approximate, (relative, absolute) = self.metric.approximate, self.margins
        found: Pairs = []
        missing, masses = k, []
        bound = [limit, inf]  # For blocks to read: the limit, and the highest index that counts.
        for part in self.parts:
            node, rows, indices, copies = part.root, part.rows, part.indices, part.copies
            if part.grid:
                codes, error = part.grid.encode(query)
                score = part.grid.scorer(codes)
            # `corner` is the point of a node's box that is nearest to the query. In every column
            # it is at least as near as any row in the box, so no row is nearer than it is.
            corner: Any = query
            if dist(query, part.lows) > part.diagonal:
                corner = list(map(min, map(max, query, part.lows), part.highs))
            postponed = []
            while node is not None:
                while type(node) is tuple:  # Go down the query's side, and postpone the other.
                    column, top, bottom, low, high = node
                    above, below = query[column] - top, bottom - query[column]
                    if above < below:
                        node = low
                        if below <= limit:
                            postponed.append((below, high, corner, column, bottom))
                    else:
                        node = high
                        if above <= limit:
                            postponed.append((above, low, corner, column, top))
                for position in node if type(node) is range else node.near(score, error, bound):
                    if keep and not (keep(indices[position]) or indices[position] in copies):
                        continue
                    distance = approximate(query, rows[position])
                    if distance > limit:
                        continue
                    i = indices[position]
                    if i in copies:
                        masses.append((distance, copies[i]))
                        continue
                    if missing:
                        found.append((distance, i))
                        missing -= 1
                        if missing:
                            continue
                        found.sort()
                    else:
                        insort(found, (distance, i))
                    distance, i = found[k - 1]
                    limit = distance * relative + absolute
                    bound[0], bound[1] = limit, inf if ties or relative > 1.0 else i
                    while found[-1][0] > limit:
                        found.pop()
                node = None
                while postponed:
                    gap, box, corner, column, edge = postponed.pop()
                    if gap <= limit:  # One column alone often rules a box out.
                        corner = [*corner]
                        corner[column] = edge
                        if approximate(query, corner) <= limit:
                            node = box
                            break
        for distance, rest in masses:
            if distance <= limit:  # Ties go by index, so only the first k copies can be neighbours.
                found += [(distance, i) for i in islice(filter(keep, rest), None if ties else k)]
        if missing or masses:
            found.sort()
        return found

    def _is_in_order(self, query: Row, pairs: Pairs) -> bool:
        """True if reference distances would keep this order, and neither overflow nor underflow."""
        (relative, absolute), rows = self.margins, self.rows
        beyond, previous = absolute, query
        for distance, i in pairs:
            if distance <= beyond and tuple(rows[i]) != tuple(previous):
                return False
            beyond, previous = distance * relative + absolute, rows[i]
        return beyond < 1e150

    def _measure(self, query: Row, pairs: Pairs) -> Pairs:
        """The pairs with their reference distances, in order."""
        metric, rows = self.metric, self.rows
        if metric.approximate is metric.distance or not pairs:
            return pairs
        if metric.on_integers and self.all_integers and all(map(float.is_integer, query)):
            # Integers this small subtract, multiply and add exactly, in any order. The approximate
            # distance is too close to the true one to mistake the integer that they add up to.
            if pairs[-1][0] * pairs[-1][0] * (self.margins[0] - 1) < 0.5:
                return sorted([(metric.on_integers(distance), i) for distance, i in pairs])
        measured = []
        previous, distance = None, inf
        for _, i in pairs:
            if rows[i] != previous:  # Equal rows come together; measure them once.
                previous = rows[i]
                distance = metric.distance(query, previous)
            measured.append((distance, i))
        return sorted(measured)

    def checked(self, query: Row, pairs: Pairs) -> Pairs:
        """Refuse a neighbour whose distance has overflowed or underflowed."""
        underflow = self.metric.underflow
        for distance, i in pairs:
            if not underflow <= distance < inf and self.rows[i] != query:
                fault = range_fault(distance, underflow, query, self.rows[i])
                if fault:
                    raise InputError(fault[0], row=i, column=fault[1])
        return pairs


class Unindexed(Index):
    """Answers a query by one pass over rows that are neither indexed nor prepared."""

    def __init__(
        self, metric: Metric, count: int, row: Callable[[int], Row], prepare: Callable[[Row], Row]
    ) -> None:
        super().__init__(metric)
        self.row, self.rows = row, Prepared(lambda i: prepare(row(i)))  # type: ignore[assignment]
        self.count, self.width, self.all_integers = count, len(self.rows[0]), False
        self.margins = metric.margins(self.width)

    def shortlist(
        self, query: Row, k: int, keep: Keep, limit: float = inf, ties: bool = False
    ) -> Pairs:
        indices = list(filter(keep, range(self.count)) if keep else range(self.count))
        distances = list(map(self.metric.unprepared, repeat(query), map(self.row, indices)))
        (relative, absolute), error = self.margins, UNPREPARED_ERROR if self.metric.prepare else 0
        kth = sorted(distances)[k - 1] if k <= len(distances) else inf
        reach = min(limit, (kth + error) * relative + absolute) + error
        near = [i for i, distance in zip(indices, distances) if distance <= reach]
        return self.only(near).shortlist(query, k, None, limit, ties)


class Prepared(dict[int, "Row"]):
    """Rows that are made when they are first looked up."""

    def __init__(self, make: Callable[[int], Row]) -> None:
        self.make = make

    def __missing__(self, i: int) -> Row:
        return self.setdefault(i, self.make(i))


def compact(rows: Iterable[Row]) -> tuple[list[Row], bool]:
    """The rows in the form in which they are kept, and whether they hold only integers.

    Tuples are measured three times as fast as arrays, but take four times the memory unless they
    share their floats. So wide rows are tuples only while they have few different values.
    """
    rows = iter(rows)
    first = next(rows)
    kept: list[Row] = []
    if len(first) < WIDE:
        kept += map(tuple, chain([first], rows))
        return kept, all(map(float.is_integer, chain.from_iterable(kept)))
    values = {0.0: 0.0}
    for row in chain([first], rows):
        known = len(values)
        if known < FEW_VALUES:
            row = tuple(map(values.setdefault, row, row))
        is_shared = known < FEW_VALUES and 8 * (len(values) - known) <= len(row)
        kept.append(row if is_shared else array("d", row))
    return kept, len(values) < FEW_VALUES and all(map(float.is_integer, values))


def check_radius(radius: Any) -> float:
    try:
        reach = inf if radius == inf else check_number(radius)
        if reach < 0:
            raise ValueError
    except (TypeError, ValueError) as error:
        raise type(error)(f"radius is {radius!r}; give a number, 0 or more") from None
    return reach
