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
from scipy.spatial import cKDTree
from strategies import problems

import pyknn.oracle
from pyknn.oracle import Oracle

METRICS = "euclidean manhattan chebyshev cosine sqeuclidean hamming inner_product".split()
SMALLEST = {"float64": Fraction(1, 2**1074), "float32": Fraction(1, 2**149)}
ROUNDOFF = {"exact": 0, "float64": 2.0**-53, "float32": 2.0**-24}
metrics, precisions = st.sampled_from(METRICS), st.sampled_from(list(ROUNDOFF))


def slow_key(a, b, metric):
    a, b = list(map(Fraction, a)), list(map(Fraction, b))
    if metric == "cosine":
        dot = sum(x * y for x, y in zip(a, b))
        return -dot * abs(dot) / sum(x * x for x in a) / sum(y * y for y in b)
    if metric == "inner_product":
        return -sum(x * y for x, y in zip(a, b))
    gaps = [abs(x - y) for x, y in zip(a, b)]
    if metric == "hamming":
        return Fraction(sum(map(bool, gaps)), len(gaps))
    return max(gaps) if metric == "chebyshev" else sum(g ** (1 + ("eucl" in metric)) for g in gaps)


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
        lost = d * SMALLEST[precision]
        root = Fraction((Decimal(lost.numerator) / lost.denominator).sqrt())
    distance = key if metric not in ("euclidean", "cosine") else distance
    n = dict(zip(METRICS, [(d + 4) / 2, d, 1, d + 4, d + 4, 2, d]))[metric]
    nu, terms = Fraction(n * ROUNDOFF[precision]), distance + 2 * (metric == "cosine")
    if metric == "inner_product":
        terms = sum(abs(Fraction(x) * Fraction(y)) for x, y in zip(row, query))
    underflow = {"euclidean": root, "sqeuclidean": lost, "inner_product": lost}.get(metric, 0)
    error = nu / (1 - nu) * terms + (underflow if 0 < terms < 1e-9 else 0)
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
    query = [1, 1] if metric == "inner_product" else [int(metric in ("cosine", "hamming")), 0]
    query, k = query[:width], draw(st.integers(1, len(rows)))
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
                if node.module == "textbook" and path.name != "mistakes.py":  # That one misuses it.
                    from_textbook |= names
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


@given(problems(), st.sampled_from(METRICS[:-1]))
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
        ([2, 3], None, "range", "row 3 is out of range: there are 3 rows"),
        ([2, -1], None, "range", "row -1 is out of range"),
        ([2, 1.0], None, "type", "1.0 is not an integer"),
        ([[2, 1]], None, "type", "give one query's row indices"),
        ([2, True], None, "type", "True is not an integer"),
        ([2, 0], None, "omitted", "row 1, at 5.0, is left out, but is nearer than row 0, at 8.0"),
        ([1, 2], None, "order", "row 2, at 1.0, is out of order: it comes after row 1, at 5.0"),
        ([2, 1], [1], "count", "there are 1 distances for 2 rows"),
        (
            [2, 1],
            [1, 25],
            "distance",
            "is at 5, but its distance is given as 25, which is its square",
        ),
        (([1.0, 5.0], [2, 1]), None, "type", "row indices, apart from any distances"),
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


@given(st.data(), st.sampled_from([32, 64]))
def test_plain_floats_accuse_neither_numpy_nor_a_tree(data, bits):
    values = st.floats(-(2.0**60), 2.0**60, width=bits)
    query, *rows = data.draw(st.lists(st.tuples(values, values), min_size=2, max_size=8))
    X, q, k = np.array(rows, f"float{bits}"), np.array(query, f"float{bits}"), len(rows)
    squares, products = ((X - q) ** 2).sum(axis=1), X @ q
    for metric, (distances, indices) in [
        ("euclidean", cKDTree(X).query(q, k)),
        ("euclidean", (np.sort(squares) ** 0.5, squares.argsort())),
        ("sqeuclidean", (np.sort(squares), squares.argsort())),
        ("inner_product", (-np.sort(-products), (-products).argsort())),
    ]:
        assert Oracle(X, metric=metric, precision=f"float{bits}").check(q, k, indices, distances)


def test_squares_that_underflow_are_tied_and_no_others():
    assert Oracle([[2.4e-29], [0]], precision="float32").check([0], 2, [0, 1])
    assert not Oracle([[2.4e-29], [0]]).check([0], 2, [0, 1])
    assert not Oracle([[1e-21], [0]], precision="float32").check([0], 2, [0, 1])
    assert not Oracle([[2.4e-29], [0]], metric="manhattan", precision="float32").check([0], 1, [0])


def test_inner_products_come_largest_first_and_may_cancel():
    oracle = Oracle([[1, 0], [2, 0], [2.0**60, -(2.0**60)]], metric="inner_product")
    assert oracle.nearest([1, 1], 3) == [1, 0, 2] and oracle.check([1, 1], 2, [2, 1], [3, 2])
    reason = oracle.check([1, 1], 1, [0]).reason
    assert reason == "row 1, at 2.0, is left out, but is nearer than row 0, at 1.0"
    assert oracle.check_radius([1, 0], 1.5, [2, 1]) and not oracle.check_radius([1, 0], 1.5, [0])


def test_padding_may_follow_when_the_rows_run_out():
    oracle = Oracle([[0], [5]])
    assert oracle.check([4], 4, [1, 0, -1, -1]) and oracle.check([4], 4, [1, 0])
    assert oracle.check([4], 3, *cKDTree([[0], [5]]).query([4], 3)[::-1])
    assert oracle.check([4], 2, [0, -1], among=[0]) and oracle.check([4], 2, [], among=[])
    assert "there are 2 to choose from" in oracle.check([4], 3, [1]).reason
    assert not any(oracle.check([4], 3, x) for x in ([1, -1, -1], [1, 0, 0], [1, 0, -1, -1]))


def test_a_deleted_id_is_not_padding():
    oracle, largest = Oracle([[0], [1]], ids=[10, 11]), np.finfo("f4").max
    assert oracle.check([0], 3, [10, 11, 99], [0, 1, 0.5]).reason == "no row has the id 99"
    assert oracle.check([0], 4, [10, 11, -1, 99]).reason == "no row has the id 99"
    assert not oracle.check([0], 2, [98, 99], among=[]) and not oracle.check([0], 3, [10, 11, 2])
    assert not Oracle([[0], [1]]).check([0], 3, [0, 1, 3])
    assert not Oracle([[0], [1]], ids=[10, -1]).check([0], 2, [10, -1], among=[10])
    for padding in (-1, None, 2**32 - 1, np.uint64(2**64 - 1)):
        assert not oracle.check([0], 3, [10, 11, padding], [0, 1, 7.5])
        for far in (None, math.nan, math.inf, largest, -largest, largest**0.5):
            assert oracle.check([0], 3, [10, 11, padding], [0, 1, far])


@given(problems(most_rows=30, widths=[1, 2, 9]), metrics, st.randoms())
def test_ids_and_filters_equal_an_oracle_of_the_allowed_rows(problem, metric, random):
    rows, _, (query, *_), k = problem
    assume(metric != "cosine" or all(map(any, [*rows, query])))
    kept = sorted(random.sample(range(len(rows)), random.randint(1, len(rows))))
    ids, count = [f"#{i}" for i in range(len(rows))], min(k, len(kept))
    whole, part = (
        Oracle(rows, metric=metric, ids=ids),
        Oracle([rows[i] for i in kept], metric=metric),
    )
    among, best = [ids[i] for i in kept], part.nearest(query, count)
    assert whole.nearest(query, k, among=among) == [among[j] for j in best]
    for answer in (best, random.sample(range(len(kept)), count)):
        verdict = whole.check(query, k, [among[j] for j in answer], among=set(among))
        assert verdict.fault == part.check(query, count, answer).fault


def test_faults_name_ids():
    oracle = Oracle([[0], [1], [2]], ids=np.array([30, 20, 10]))
    assert oracle.check([0], 1, [20]).reason.startswith("id 30, at 0.0, is left out")
    assert oracle.check([0], 1, [0]).reason == "no row has the id 0"
    assert oracle.check([0], 1, [30], among=[10]).reason == "id 30 is not among those allowed"
    assert oracle.recall([[0]], 2, [[30, 1]]) == 0.5


@given(problems(most_rows=30, widths=[1, 2, 9]), metrics, st.randoms())
def test_a_radius_equals_brute_force(problem, metric, random):
    rows, _, (query, *_), _ = problem
    assume(metric != "cosine" or all(map(any, [*rows, query])))
    bounds = [slow_bounds(row, query, metric, "float64") for row in rows]
    radius = sum(random.choice(bounds)) / 2 * random.choice([1, Fraction(9, 8)])
    inner, outer = radius - abs(radius) / 2**53, radius + abs(radius) / 2**53
    oracle, sign = Oracle(rows, metric=metric), -1 if metric == "inner_product" else 1
    must = {i for i, (_, high) in enumerate(bounds) if high <= inner}
    may = {i for i, (low, _) in enumerate(bounds) if low <= outer}
    for answer in (must, may, may ^ {random.randrange(len(rows))}):
        assert bool(oracle.check_radius(query, sign * radius, answer)) == (must <= answer <= may)


def test_the_edge_of_a_radius():
    rows = [[3, 4], [5, 1e-40], [1, 1]]
    exact, rounded = Oracle(rows, precision="exact"), Oracle(rows)
    assert exact.check_radius([0, 0], 5, [2, 0]) and rounded.check_radius([0, 0], 5, [2])
    assert "row 0, at 5.0, is left out" in exact.check_radius([0, 0], 5, [2]).reason
    assert "is beyond the radius 5" in exact.check_radius([0, 0], 5, [0, 1, 2]).reason
    assert rounded.check_radius([0, 0], math.inf, [1], among=[1])
    assert rounded.check_radius([0, 0], 9, [1, 1]).fault == "repeat"


@st.composite
def votes(draw):
    """Rows on a line, with small targets; and for each valid set, its targets and weights."""
    xs = draw(st.lists(st.sampled_from([0, 1, -1, 2, -2, 4]), min_size=1, max_size=7))
    targets = draw(st.lists(st.sampled_from([-3, 0, 1, 7]), min_size=len(xs), max_size=len(xs)))
    k, weights = draw(st.integers(1, len(xs))), draw(st.sampled_from(["uniform", "distance"]))
    sets, nearest = [], sorted(map(abs, xs))[:k]
    for chosen in combinations(zip(map(abs, xs), targets), k):
        if sorted(x for x, _ in chosen) == nearest:
            inverse = [Fraction(1, x) if nearest[0] else Fraction(x == 0) for x, _ in chosen]
            sets.append(
                [(y, w if weights == "distance" else 1) for (_, y), w in zip(chosen, inverse)]
            )
    return Oracle([[x] for x in xs], targets, precision=draw(precisions)), k, weights, sets


@given(votes())
def test_weighted_labels_and_means_equal_enumeration(case):
    oracle, k, weights, sets = case
    totals = [{y: sum(w for z, w in chosen if z == y) for y, _ in chosen} for chosen in sets]
    winners = {y for total in totals for y in total if total[y] == max(total.values())}
    assert oracle.admissible_labels([0], k, weights) == winners
    means = {Fraction(sum(y * w for y, w in s)) / sum(w for _, w in s) for s in sets}
    for value in {
        *means,
        min(means) - 1,
        (min(means) + max(means)) / 2,
        max(means) + Fraction(1, 999),
    }:
        assert bool(oracle.check_value([0], k, float(value), weights)) == (value in means)


def test_a_wrong_value_is_explained_and_a_hopeless_search_refused(monkeypatch):
    oracle = Oracle([[1], [-1], [5]], [0, 10, 99])
    assert oracle.check_value([0], 2, 6).reason == "the value is 6, but the 2 nearest rows give 5"
    assert "no other choice among ties" in oracle.check_value([0], 1, 5).reason
    assert oracle.check_value([0], 1, math.nan).fault == "type"
    monkeypatch.setattr("pyknn.oracle.ties.MAX_SUMS", 1000)
    targets = np.random.default_rng(0).random(60)
    oracle = Oracle([[1]] * 60, targets)
    assert oracle.check_value([0], 20, targets[:20].mean()) and not oracle.check_value([0], 20, 0.9)
    with pytest.raises(ValueError, match="too many ways to choose 20 of 60 tied rows"):
        oracle.check_value([0], 20, 0.5)


def test_a_tolerance_is_a_share_of_the_size_of_the_data():
    oracle = Oracle([[1.0], [1.19], [1.21], [10.0]], "abcd", tolerance=0.01)
    assert oracle.admissible_labels([0], 1) == {"a", "b"} and oracle.nearest([0], 1) == [0]
    assert oracle.check([0], 1, [1], [1.28]) and not oracle.check([0], 1, [1], [1.3])
    assert not oracle.check([0], 1, [2]) and oracle.check([0], 1, [1])


def test_recall_ignores_the_tolerance_but_not_rounding():
    oracle = Oracle([[1.0], [1 + 2**-52], [1.19], [10.0]], tolerance=0.01)
    assert [oracle.recall([[0]], 1, [[i]]) for i in range(3)] == [1, 1, 0]


def test_float32_targets_need_that_precision_and_no_tolerance_will_do():
    rows, targets, stored = [[0], [9]], [0.1, 5], np.float32(0.1)
    assert Oracle(rows, targets, precision="float32").check_value([0], 1, stored)
    assert Oracle(rows, np.float32(targets)).check_value([0], 1, stored)
    assert not Oracle(rows, targets, tolerance=0.01).check_value([0], 1, stored)


def test_columns_are_matched_by_name_and_the_data_is_copied():
    oracle = Oracle(pd.DataFrame({"w": [1, 50], "h": [50, 1]}), pd.Series(["tall", "wide"], [1, 0]))
    assert oracle.admissible_labels({"h": 49, "w": 2}, 1) == {"tall"}
    with pytest.raises(ValueError, match="the query: the columns differ"):
        oracle.nearest({"h": 49, "x": 2}, 1)
    assert oracle.recall(pd.DataFrame({"h": [49], "w": [2]}), 1, [[0]]) == 1
    assert oracle.recall([[2, 49], [49, 2]], 1, pd.DataFrame([[0], [1]])) == 1
    rows = [[0], [5]]
    oracle = Oracle(rows)
    rows[0][0] = 99
    assert oracle.nearest([1], 1) == [0]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Oracle([[]]), ValueError, "row 0 is empty"),
        (lambda: Oracle([[1], [1, 2]]), ValueError, "row 1 has 2 columns"),
        (lambda: Oracle([[1], [math.nan]]), ValueError, "row 1, column 0: nan"),
        (lambda: Oracle([[1, Decimal("inf")]]), ValueError, "row 0, column 1: inf"),
        (lambda: Oracle([[Decimal("1e999999999")]]), ValueError, "exponent"),
        (lambda: Oracle([["1"]]), ValueError, "is text"),
        (lambda: Oracle([[None]]), TypeError, "not a real number"),
        (lambda: Oracle([[1e39]], precision="float32"), ValueError, "overflows float32"),
        (lambda: Oracle([[1], [0]], metric="cosine"), ValueError, "row 1 is all zeros"),
        (lambda: Oracle([[1]], metric="dot"), ValueError, "metric is 'dot'"),
        (lambda: Oracle([[1]], tolerance=-1), ValueError, "tolerance is -1"),
        (lambda: Oracle([[1]], tolerance="0.1"), ValueError, "tolerance is '0.1'"),
        (lambda: Oracle([[10**400]], tolerance=0.1), ValueError, "needs values that float64"),
        (lambda: Oracle([[1]], tolerance=0.1).nearest([10**400], 1), ValueError, "needs values"),
        (lambda: Oracle([[1], [2]], ids="aa"), ValueError, "2 ids, 1 of them different, for 2"),
        (lambda: Oracle([[1]]).check([1], 1, [0], among=[1]), ValueError, "among: row 1 is out"),
        (lambda: Oracle([[1]] * 3).nearest([1], 1, among=[0, 1, 1]), ValueError, "a mask"),
        (lambda: Oracle([[1]]).recall([[1]], 1, [[0]], among=[{0}]), ValueError, "among is nested"),
        (lambda: Oracle([[1]]).check([1], 1, [0], among=[True]), ValueError, "among is a mask"),
        (lambda: Oracle([[1]], ids=[1]).nearest([1], 1, among=[np.True_]), ValueError, "a mask"),
        (lambda: Oracle([[1]]).check_radius([1], math.nan, []), ValueError, "radius is nan"),
        (lambda: Oracle([[1]], "a").check_value([1], 1, 1), ValueError, "label 0.* is text"),
        (lambda: Oracle([[1]], [1]).check_value([1], 1, 1, "near"), ValueError, "weights is"),
        (
            lambda: Oracle([[1]], [1], metric="inner_product").check_value([1], 1, 1, "distance"),
            ValueError,
            "this metric takes uniform$",
        ),
        (lambda: Oracle([[1]], precision=[]), ValueError, "precision is"),
        (lambda: Oracle([[1]], "ab"), ValueError, "2 labels for 1 rows"),
        (lambda: Oracle([[1]]).nearest([1, 2], 1), ValueError, "the query has 2 columns"),
        (lambda: Oracle([[1]]).nearest([1], 2), ValueError, "k is 2"),
        (lambda: Oracle([[1]]).check([1], 1, None), TypeError, "indices must be a list"),
        (lambda: Oracle([[1]]).admissible_labels([1], 1), ValueError, "no labels"),
        (lambda: Oracle([[1]]).recall([[1]], 1, []), ValueError, "0 answers for 1 queries"),
        (lambda: Oracle([[1]]).recall([[1]], 1, [[0.5]]), TypeError, "give row indices"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_usearchs_padding_is_valid_but_a_masked_row_is_not():
    oracle, nan = Oracle([[1], [4], [2]]), math.nan
    assert oracle.check([0], 5, np.uint64([0, 2, 1, 0, 0]), np.float32([1, 2, 4, nan, nan]))
    assert oracle.check([0], 5, [0, 2, 1, 0, 0]).fault == "repeat"
    assert oracle.check([0], 4, [0, 2, 1, 0], [1, 2, 4, 1]).fault == "repeat"
    assert oracle.check([0], 2, [0, 2], [1, math.inf], among=[0]).fault == "filter"
    assert oracle.check([0], 2, [0, 2], [1, nan]).fault == "distance"


@pytest.mark.parametrize("metric", METRICS)
def test_an_empty_store_is_judged(metric):
    oracle = Oracle([], ids=[], metric=metric)
    assert oracle.check([1, 2], 3, []) and oracle.check([1], 2, [-1, -1], [math.inf] * 2)
    assert oracle.check([1], 1, [0]).reason == "no row has the id 0"
    assert oracle.nearest([1], 3) == [] and oracle.recall([[1]], 3, [[]]) == 1
    assert oracle.check_radius([1], 5, []) and not oracle.check_radius([1], 5, [7])


def test_an_approximate_answer_may_miss_but_not_mislead():
    oracle = Oracle([[0], [1], [2], [3], [4]])

    def check(*answer, **options):
        return oracle.check([0], 2, *answer, approximate=True, **options)

    assert [check(ids).recall for ids in ([0, 1], [0, 4], [1], [3, -1], [])] == [1, 0.5, 0.5, 0, 0]
    assert check([0, 0], [0, math.nan]).recall == 0.5 and check([3, 4], among=[3, 4]).recall == 1
    faults = [check([4, 0]), check([0, 0]), check([9]), check([0, 1, 2]), check([3], [2])]
    assert [verdict.fault for verdict in faults] == "order repeat range count distance".split()
    assert check([0], among=[1]).fault == "filter"


def test_recall_among_the_rows_that_a_filter_allows():
    oracle = Oracle([[0], [1], [2], [3]], ids="abcd")
    answers = [["b", "c"], ["a", "b"], ["b", "d"]]
    assert [oracle.recall([[0]], 2, [x], among="bcd") for x in answers] == [1, 0.5, 0.5]
    assert oracle.recall([[0]], 2, answers[:1]) == 0.5
    assert oracle.recall([[0]], 9, [["d"]], among="d") == 1


def test_recall_searches_once_for_each_query_k_and_filter(monkeypatch):
    oracle, searches = Oracle([[0], [1], [2], [3]]), []
    shortlist = oracle._ranking.shortlist
    monkeypatch.setattr(
        oracle._ranking, "shortlist", lambda *x, **y: searches.append(x) or shortlist(*x, **y)
    )
    queries = [[0], [3]]
    assert oracle.recall(queries, 1, [[0], [3]]) == 1
    assert oracle.recall(np.array(queries), 1, [[0], [2]]) == 0.5 and len(searches) == 2
    assert oracle.recall(queries, 2, [[0], [2]]) == 0.5 and len(searches) == 4
    for among in ([1, 2], {2, 1}):
        assert oracle.recall(queries, 1, [[1], [2]], among=among) == 1 and len(searches) == 6
    queries[0][0] = 3
    assert oracle.recall(queries, 1, [[0], [3]]) == 0.5
