"""The oracle against all-Fraction brute force and enumeration, which share no code with it."""

import ast
import math
from collections import Counter
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import reference
from hypothesis import assume, given
from hypothesis import strategies as st
from strategies import problems

import pyknn.oracle
from pyknn.oracle import Oracle

METRICS = ["euclidean", "manhattan", "chebyshev", "cosine"]
ROUNDOFF = {"exact": 0, "float64": 2.0**-53, "float32": 2.0**-24}
metrics, precisions = st.sampled_from(METRICS), st.sampled_from(list(ROUNDOFF))


def slow_key(a, b, metric):
    a, b = list(map(Fraction, a)), list(map(Fraction, b))
    if metric == "cosine":
        dot = sum(x * y for x, y in zip(a, b))
        return -dot * abs(dot) / sum(x * x for x in a) / sum(y * y for y in b)
    gaps = [abs(x - y) for x, y in zip(a, b)]
    return (
        max(gaps)
        if metric == "chebyshev"
        else sum(g ** (1 + (metric == "euclidean")) for g in gaps)
    )


def slow_nearest(rows, query, k, metric):
    return sorted(range(len(rows)), key=lambda i: slow_key(rows[i], query, metric))[:k]


def slow_bounds(row, query, metric, precision):
    """The interval that docs/oracle.md gives for a computed distance."""
    key, d = slow_key(row, query, metric), len(row)
    if precision == "exact":
        return key, key
    with localcontext() as context:
        context.prec = 200
        distance = Decimal(key.numerator) / key.denominator
        if metric == "cosine":
            distance = 1 + abs(distance).sqrt().copy_sign(distance)
        distance = Fraction(distance.sqrt()) if metric == "euclidean" else Fraction(distance)
    n = {"chebyshev": 1, "manhattan": d, "euclidean": (d + 4) / 2, "cosine": d + 4}[metric]
    nu = Fraction(n * ROUNDOFF[precision])
    error = nu / (1 - nu) * (distance + 2 * (metric == "cosine"))
    return distance - error, distance + error


@st.composite
def near_ties(draw):
    """Few rows, some units in the last place apart, so that chains of ties are common."""
    metric, precision = draw(metrics), draw(precisions)
    step = (ROUNDOFF[precision] or 2.0**-53) * (16 if metric == "cosine" else 2)
    value = st.builds(lambda x, j: x + j * step, st.sampled_from([1, 1, 1, -1]), st.integers(0, 7))
    width = draw(st.integers(1, 2))
    rows = draw(st.lists(st.lists(value, min_size=width, max_size=width), min_size=1, max_size=7))
    labels = draw(st.lists(st.sampled_from("abcd"), min_size=len(rows), max_size=len(rows)))
    query, k = [int(metric == "cosine"), 0][:width], draw(st.integers(1, len(rows)))
    bounds = [slow_bounds(row, query, metric, precision) for row in rows]
    valid = [
        chosen
        for chosen in combinations(range(len(rows)), k)
        if all(
            bounds[i][0] <= high
            for i in chosen
            for j, (_, high) in enumerate(bounds)
            if j not in chosen
        )
    ]
    return Oracle(rows, labels, metric=metric, precision=precision), query, k, labels, bounds, valid


def test_the_oracle_shares_no_search_or_distance_with_pyknn():
    """It may share only the reading of input and the writing of messages."""
    modules, from_textbook = set(), set()
    for path in Path(pyknn.oracle.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                assert "pyknn" not in ast.unparse(node)
            if isinstance(node, ast.ImportFrom) and node.level > 1:
                names = {alias.name for alias in node.names}
                modules |= {node.module.split(".")[-1]} if node.module else names
                from_textbook |= names if node.module == "textbook" else set()
    assert modules <= {"errors", "files", "inputs", "text", "textbook"}
    assert from_textbook == {"check_k", "check_labels", "check_number", "check_row"}


@pytest.mark.parametrize("metric", METRICS[:3])
def test_the_scan_keeps_a_row_that_floats_put_farther(metric):
    """Rounding in a subtraction, a sum or a subnormal result can tie or swap these rows."""
    tiny, half_ulp = 5e-324, 2.0**-53
    for rows, query in [
        ([[-1, 0], [1, 0]], [2.0**-60, 0]),
        ([[1, *[half_ulp] * 4], [1 + 2 * half_ulp, 0, 0, 0, 0]], [0] * 5),
        ([[1, *[1e-8] * 8], [1 + 2 * half_ulp, *[0] * 8]], [0] * 9),
        ([[tiny, tiny], [tiny, 0]], [0, 0]),
    ]:
        oracle = Oracle(rows, metric=metric, precision="exact")
        (best,) = slow_nearest(rows, query, 1, metric)
        is_tied = slow_key(rows[0], query, metric) == slow_key(rows[1], query, metric)
        assert oracle.nearest(query, 1) == [best]
        assert bool(oracle.check(query, 1, [1 - best])) == is_tied


@given(problems(most_rows=200, widths=[1, 2, 3, 8, 33], extreme=True), metrics)
def test_nearest_equals_brute_force(problem, metric):
    rows, _, queries, k = problem
    assume(metric != "cosine" or all(map(any, rows + queries)))
    oracle = Oracle(rows, metric=metric, precision="exact")
    for query in queries:
        expected = slow_nearest(rows, query, k, metric)
        assert oracle.nearest(query, k) == expected and oracle.check(query, k, expected)


any_number = st.one_of(
    st.integers(-2, 2),
    st.integers(-2, 2).map(lambda n: 10**400 + n),
    st.integers(-2, 2).map(lambda n: 2**53 + n),
    st.fractions(-1, 1, max_denominator=6),
    st.decimals(-1, 1, places=1),
    st.floats(allow_nan=False, allow_infinity=False),
)


@given(st.lists(st.tuples(any_number, any_number), min_size=2, max_size=8), metrics)
def test_any_kind_of_number_is_taken_as_given(rows, metric):
    assume(metric != "cosine" or all(map(any, rows)))
    query, *rows = rows
    found = Oracle(rows, metric=metric).nearest(query, len(rows))
    assert found == slow_nearest(rows, query, len(rows), metric)


@given(problems(most_rows=150, widths=[1, 2, 3, 9]), metrics, precisions)
def test_the_shortlist_holds_every_tied_row(problem, metric, precision):
    """With a label for each row and k = 1, the admissible labels are the rows tied for nearest."""
    rows, queries = problem.rows, problem.queries[:3]
    seen = [np.array(x, "f4" if precision == "float32" else "f8").tolist() for x in (rows, queries)]
    assume(metric != "cosine" or all(map(any, seen[0] + seen[1])))
    oracle = Oracle(rows, range(len(rows)), metric=metric, precision=precision)
    for query, rounded in zip(queries, seen[1]):
        lows, highs = zip(*(slow_bounds(row, rounded, metric, precision) for row in seen[0]))
        least = min(highs)
        assert oracle.admissible_labels(query, 1) == {i for i, x in enumerate(lows) if x <= least}


@given(near_ties())
def test_admissible_labels_equal_enumeration(case):
    oracle, query, k, labels, _, valid = case
    votes = [Counter(labels[i] for i in chosen) for chosen in valid]
    expected = {label for count in votes for label in count if count[label] == max(count.values())}
    assert oracle.admissible_labels(query, k) == expected


@given(near_ties())
def test_check_and_recall_equal_enumeration(case):
    oracle, query, k, labels, bounds, valid = case
    for chosen in combinations(range(len(labels)), k):
        assert bool(oracle.check(query, k, chosen, ordered=False)) == (chosen in valid)
        shared = max(len(set(chosen) & set(other)) for other in valid)
        assert oracle.recall([query], k, [chosen]) == shared / k
    for order in permutations(valid[0] if k < 5 else ()):
        sorted_enough = all(bounds[i][0] <= bounds[j][1] for i, j in combinations(order, 2))
        assert bool(oracle.check(query, k, order)) == (sorted_enough and k < 5)


@given(problems(), metrics)
def test_numpy_is_within_the_tolerance(problem, metric):
    rows, labels, queries, k = problem
    assume(metric != "cosine" or all(map(any, rows + queries)))
    oracle = Oracle(rows, labels, metric=metric)
    for query in queries:
        distances, indices = reference.neighbours(rows, query, k, metric)
        assert oracle.check(query, k, indices, distances)
        if metric == "euclidean":
            assert reference.classify(query, rows, labels, k) in oracle.admissible_labels(query, k)


@pytest.mark.parametrize(
    ("indices", "distances", "fault", "reason"),
    [
        ([2], None, "count", "the answer has 1 rows, but k is 2"),
        ([2, 2], None, "repeat", "row 2 is repeated"),
        ([2, 3], None, "range", "row 3 is out of range: the rows are 0 to 2"),
        ([2, -1], None, "range", "row -1 is out of range"),
        ([2, 1.0], None, "type", "1.0 is not an integer"),
        ([[2, 1]], None, "type", "give one query's row indices"),
        ([2, True], None, "type", "True is not an integer"),
        ([2, 0], None, "omitted", "row 1, at 5.0, is left out, but is nearer than row 0, at 8.0"),
        ([1, 2], None, "order", "row 2, at 1.0, is out of order: it comes after row 1, at 5.0"),
        ([2, 1], [1], "count", "there are 1 distances for 2 rows"),
        ([2, 1], [1, 25], "distance", "row 1 is at 5, but its distance is given as 25"),
        ([2, 1], [1, 5 + 1e-14], "distance", "row 1 is at 5.0"),
        ([2, 1], [-1, 5], "distance", "given as -1"),
        ([2, 1], [math.nan, 5], "distance", "given as nan"),
        ([2, 1], [1, None], "distance", "given as None"),
    ],
)
def test_each_fault_is_named(indices, distances, fault, reason):
    oracle = Oracle([[1.7e9], [1.7e9 + 3], [1.7e9 + 9]])
    verdict = oracle.check([1.7e9 + 8], 2, indices, distances)
    assert not verdict and verdict.fault == fault and reason in verdict.reason == str(verdict)


@pytest.mark.parametrize(
    ("rows", "query", "distance"),
    [
        ([[2**53], [2**53 + 1]], [2**53 + 1], "0.0"),
        (np.array([[2**53], [2**53 + 1]]), np.array([2**53 + 1]), "0.0"),
        (np.array([[116], [103]], "u1"), np.array([100], "u1"), "3.0"),
        ([[3e154], [2e154]], [0], "2e+154"),
        ([[1e-162], [0]], [0], "0.0"),
        ([[3 * 10**400], [2 * 10**400]], [0], "2.0000000000000000e+400"),
        ([[10**30 + 1], [10**30]], [0], "1." + "0" * 39 + "e+30"),
    ],
)
def test_hard_cases(rows, query, distance):
    oracle = Oracle(rows, precision="exact")
    assert Oracle(rows).nearest(query, 1) == [1]
    assert oracle.check(query, 1, [0]).reason.startswith(f"row 1, at {distance},")


def test_precision_sets_what_is_tied():
    def tied(gap):
        return [bool(Oracle([[1 + gap], [1]], precision=p).check([0], 1, [0])) for p in ROUNDOFF]

    assert tied(0) == [True, True, True]
    assert tied(2**-52) == [False, True, True]
    assert tied(2**-50) == tied(2**-23) == [False, False, True]
    assert tied(2**-21) == [False, False, False]
    assert Oracle([[2**24 + 1], [2**24]], precision="float32").nearest([2**24], 1) == [0]


def test_exact_distances_are_exact_unless_their_type_rounds():
    def accepts(metric, row, distance):
        oracle = Oracle([row], metric=metric, precision="exact")
        return bool(oracle.check([1, 0], 1, [0], [distance]))

    assert accepts("euclidean", [2, 1], math.sqrt(2)) and not accepts("euclidean", [2, 1], 1.41421)
    assert accepts("euclidean", [2, 10**9], 10**9)
    assert accepts("manhattan", [1, 2**60], 2**60) and not accepts("manhattan", [2, 2**60], 2**60)
    assert accepts("cosine", [3, 4], Fraction(2, 5)) and not accepts(
        "cosine", [3, 4], Fraction(8, 5)
    )


def test_recall_counts_only_distinct_true_neighbours():
    oracle = Oracle([[0], [1], [-1], [1], [9]])
    answers = [[0, 3], [1, 2], [0, 0], [0, -1], [0], [4, 0, 1], []]
    assert [oracle.recall([[0]], 2, [answer]) for answer in answers] == [1] + [0.5] * 5 + [0]
    assert oracle.recall(np.zeros((2, 1)), 2, np.array(answers[:2])) == 0.75


def test_columns_are_matched_by_name_and_the_data_is_copied():
    oracle = Oracle(pd.DataFrame({"w": [1, 50], "h": [50, 1]}), pd.Series(["tall", "wide"], [1, 0]))
    assert oracle.admissible_labels({"h": 49, "w": 2}, 1) == {"tall"}
    assert oracle.recall(pd.DataFrame({"h": [49], "w": [2]}), 1, [[0]]) == 1
    assert oracle.recall([[2, 49], [49, 2]], 1, pd.DataFrame([[0], [1]])) == 1
    rows = [[0], [5]]
    oracle = Oracle(rows)
    rows[0][0] = 99
    assert oracle.nearest([1], 1) == [0]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Oracle([]), ValueError, "no rows"),
        (lambda: Oracle([[]]), ValueError, "row 0 is empty"),
        (lambda: Oracle([[1], [1, 2]]), ValueError, "row 1 has 2 columns"),
        (lambda: Oracle([[1], [math.nan]]), ValueError, "row 1, column 0: nan"),
        (lambda: Oracle([[1, Decimal("inf")]]), ValueError, "row 0, column 1: inf"),
        (lambda: Oracle([[Decimal("1e999999999")]]), ValueError, "exponent"),
        (lambda: Oracle([["1"]]), ValueError, "is text"),
        (lambda: Oracle([[None]]), TypeError, "not a real number"),
        (lambda: Oracle([[1e39]], precision="float32"), ValueError, "overflows float32"),
        (lambda: Oracle([[1], [0]], metric="cosine"), ValueError, "row 1 is all zeros"),
        (lambda: Oracle([[1]], metric="hamming"), ValueError, "metric is 'hamming'"),
        (lambda: Oracle([[1]], precision=[]), ValueError, "precision is"),
        (lambda: Oracle([[1]], "ab"), ValueError, "2 labels for 1 rows"),
        (lambda: Oracle([[1]]).nearest([1, 2], 1), ValueError, "the query has 2 columns"),
        (lambda: Oracle([[1]]).check([1], 2, [0, 0]), ValueError, "k is 2"),
        (lambda: Oracle([[1]]).check([1], 1, None), TypeError, "indices must be a list"),
        (lambda: Oracle([[1]]).admissible_labels([1], 1), ValueError, "no labels"),
        (lambda: Oracle([[1]]).recall([[1]], 1, []), ValueError, "0 answers for 1 queries"),
        (lambda: Oracle([[1]]).recall([[1]], 1, [[0.5]]), TypeError, "give row indices"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()
