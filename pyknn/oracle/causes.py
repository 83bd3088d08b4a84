"""The likely cause of a failure, from its shape and from a few experiments on the shrunk case."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from itertools import chain
from operator import sub
from random import Random
from typing import Any

from .exact import METRICS, distance_of, key_of
from .shrink import FEW, is_sound, with_rows
from .trial import Case, Outcome, Search, attempt
from .values import as_integers

BY_FAULT = {
    "shape": "the function does not return one list of row indices for each query",
    "type": "the function returns something other than row indices, such as distances",
    "repeat": "rows are looked up by value or by distance, or a slot is left unfilled",
    "range": "indices count from 1, or padding or a filler for 'not found' is returned",
    "count": "rows are lost or added: equal ones merged, some skipped, or k off by one",
    "order": "the rows are not sorted nearest first (if that is meant, give ordered=False)",
    "omitted": "the distance formula is wrong, or rows are skipped that should be compared",
}


def likely_cause(search: Search, outcome: Outcome) -> str:
    fault = outcome.verdict.fault
    size = "" if fault == "shape" else next(size_clues(outcome.case), "")
    if fault in ("omitted", "order"):
        cause = cause_of_misranking(search, outcome, bool(size))
    else:
        cause = BY_FAULT.get(fault) or cause_of_exception(search, outcome)
    return "; ".join(filter(None, [cause, size]))


def cause_of_misranking(search: Search, outcome: Outcome, is_large: bool) -> str:
    """A large case's size says more than a guess would, so then the cause may be empty."""
    pair, fault = Pair(search, outcome), outcome.verdict.fault
    clues = chain(pair.metric_clues(), pair.value_clues())
    if not is_large:
        return next(chain(clues, pair.place_clues()), BY_FAULT[fault])
    may_be_partial_sort = fault == "order" and len(outcome.case.data[0]) <= FEW
    return next(clues, BY_FAULT[fault] if may_be_partial_sort else "")


def cause_of_exception(search: Search, outcome: Outcome) -> str:
    case = outcome.case
    if attempt(search, ordinary(case)).verdict.fault == outcome.verdict.fault:
        return "it fails on ordinary input too; it gets two lists of rows, and k"
    edge = "k to equal the number of rows" if case.k == len(case.data) else "this input"
    return f"the code does not expect {edge}"


def ordinary(like: Case) -> Case:
    """A case with nothing hard in it."""
    kind, random = type(like.data[0][0]), Random(0)
    rows = [[kind(random.randint(1, 99)) for _ in range(3)] for _ in range(24)]
    return like._replace(data=rows[:20], queries=rows[20:], k=9)


def size_clues(case: Case) -> Iterator[str]:
    if len(case.data[0]) > FEW:
        yield "it takes many columns: suspect the edge of a block of columns, or a cap on them"
    if len(case.data) > max(FEW, case.k + 2):
        yield "it takes many rows: suspect the edge of a block, a narrow index, or a tree's pruning"
    if case.k > FEW:
        yield "it takes a large k: suspect a cap on k, or a partial sort or heap"
    if len(case.queries) > 1:
        yield "it takes several queries: suspect state left from the last one, or code for batches"


class Pair:
    """Two rows that were ranked the wrong way round. A change that cures the case is a clue."""

    def __init__(self, search: Search, outcome: Outcome) -> None:
        self.search, self.case = search, outcome.case
        self.query = self.case.queries[outcome.query]
        self.returned = [self.case.data[i] for i in outcome.answers[outcome.query]]
        self.is_omitted = outcome.verdict.fault == "omitted"
        self.near, self.far = (self.case.data[i] for i in outcome.verdict.rows)

    def passes(self, case: Case) -> bool:
        return is_sound(case) and bool(attempt(self.search, case).verdict)

    def cured_by(self, change: Callable[[list[Any]], list[Any]]) -> bool:
        return self.passes(with_rows(self.case, change))

    def distance(self, row: list[Any]) -> float:
        key = key_of(self.case.metric, as_integers(self.query), as_integers(row))
        return float(distance_of(self.case.metric, key))

    def metric_clues(self) -> Iterator[str]:
        """Two rows can fit another metric by chance, so this asks about many."""
        probe = ordinary(self.case)
        fitting = [name for name in METRICS if self.passes(probe._replace(metric=name))]
        if fitting and probe.metric not in fitting:
            yield f"it measures the {fitting[0]} distance, not the {probe.metric}"

    def value_clues(self) -> Iterator[str]:
        query, values = self.query, self.near + self.far + self.query
        largest, gap = max(map(abs, values)), max(map(abs, map(sub, self.far, query)))
        by_angle = self.case.metric == "cosine"

        def near_zero(row: list[Any]) -> list[Any]:
            return [min(max(x, -100 * gap), 100 * gap) for x in map(sub, row, query)]

        if largest > 100 * gap and (by_angle or self.cured_by(near_zero)):
            yield (
                "cancellation: the values are large beside their differences, which "
                "a.a - 2a.b + b.b or a narrower type loses; subtract first, at full precision"
            )
        if self.distance(self.near) > 0.9999 * self.distance(self.far):
            yield "close distances pass for equal: suspect a narrower type, rounding or a tolerance"
        if self.case.precision != "exact" and not 16 < gap < 200:
            power = 7 - math.frexp(gap)[1]
            if self.cured_by(lambda row: [math.ldexp(x, power) for x in row]):
                yield (
                    "small values are lost: suspect an epsilon, rounding, a narrower type, or a "
                    "square compared with a plain distance"
                    if power > 0
                    else "large values are lost: suspect overflow, or a finite 'infinity'"
                )
        if self.case.precision == "exact" and largest > 2**26:
            yield "large integers are lost: suspect a fixed-width type that wraps, or floats"
        is_signed = min(values) < 0 and not by_angle  # A shift would change the angles.
        if is_signed and self.cured_by(lambda row: [x + 2 * largest for x in row]):
            yield "negative values are mishandled: suspect a misplaced abs or an unsigned type"

    def place_clues(self) -> Iterator[str]:
        case, distance = self.case, self.distance(self.near)
        if self.cured_by(lambda row: row * 2) and self.cured_by(lambda row: [0, *row, 0]):
            yield "a column is left out of the distance"
        if not self.is_omitted:
            return
        if not distance and self.passes(case._replace(queries=[[x + 1 for x in self.query]])):
            yield "a row at distance zero is skipped, as if it were the query itself"
        if distance in map(self.distance, self.returned):
            yield "a tied row is lost: suspect equal ones merged in a dict or a set, or pruned"
        if self.passes(case._replace(data=case.data[::-1])):
            yield "it depends on the order of the rows: suspect a skipped row, or an early exit"
