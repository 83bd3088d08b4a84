"""Every algorithm and metric against the obvious slow answer."""

import math
import random
from contextlib import ExitStack
from unittest import mock

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import METRICS, problems

from pyknn import KNeighborsClassifier, NearestNeighbors
from pyknn.core import rows as row_store
from pyknn.core.metrics import METRICS as RECORDS
from pyknn.oracle import Oracle, audit
from pyknn.search import choose, packed
from pyknn.search.tree import Segment


def serves(algorithm, metric):
    power = RECORDS[metric].power if metric in RECORDS else metric
    return {"kd_tree": bool(power), "packed": power in (0, 1, 2, math.inf)}.get(algorithm, True)


WAYS = [
    (algorithm, metric)
    for algorithm in ("auto", "brute", "kd_tree", "packed")
    for metric in METRICS
    if serves(algorithm, metric)
]
WIDTHS = [1, 2, 3, 5, 8, 9, 17, 32, 40, 129]


def in_miniature(stack):
    """Shrink the sizes, so that small data has deep trees, many blocks and crowded lanes."""
    sizes = [
        (choose, "LEAF_ROWS", 2),
        (packed, "CROWD", 3),
        (packed, "FEW_PRODUCTS", 2),
        (choose, "FEW_ROWS", 16),
    ]
    sizes += [(choose, "FEW_DUPLICATES", 1), (row_store, "FEW_VALUES", 40)]
    for module, name, size in [*sizes, (choose, "SMALL_BLOCK", 7), (choose, "LARGE_BLOCK", 25)]:
        stack.enter_context(mock.patch.object(module, name, size))


def has_angles(rows):
    with np.errstate(all="ignore"):
        squares = (np.array(rows, dtype=float) ** 2).sum(axis=1)
    return bool(((squares >= 2.0**-1022) & (squares < math.inf)).all())


def spoilt(rows, query, pairs, metric):
    least = {"euclidean": 2.0**-511, "cosine": 2.0**-1023, "sqeuclidean": 2.0**-1022}.get(metric, 0)
    if metric == "cosine":
        query, *rows = [
            (r / np.sqrt((r**2).sum())).tolist() for r in np.array([query, *rows], float)
        ]
    return any(d == math.inf or (d < least and rows[i] != query) for d, i in zip(*pairs))


@pytest.mark.parametrize(("algorithm", "metric"), WAYS)
@settings(max_examples=settings.default.max_examples * 2 // 5)
@given(problems(120, WIDTHS, extreme=True), st.booleans(), st.booleans())
def test_equal_to_the_slow_answer(algorithm, metric, problem, miniature, in_pieces):
    rows, labels, queries, k = problem
    model = KNeighborsClassifier(k, algorithm=algorithm, metric=metric)
    if metric == "cosine" and not has_angles(rows):
        with pytest.raises(ValueError, match="all zeros|overflows or underflows"):
            model.fit(rows, labels)
        return
    with ExitStack() as stack:
        if miniature:
            in_miniature(stack)
        step = 11 if in_pieces else len(rows)
        for start in range(0, len(rows), step):
            model.partial_fit(rows[start : start + step], labels[start : start + step])
        for query in queries:
            if metric != "cosine" or has_angles([query]):
                check_query(model, problem, query)


def check_query(model, problem, query):
    rows, labels, _, k = problem
    distances, indices = expected = reference.neighbours(rows, query, k, model.metric)
    if spoilt(rows, query, expected, model.metric):
        for ask in (model.kneighbors, model.predict):
            with pytest.raises(ValueError, match="overflows|underflows"):
                ask([query])
        return
    assert model.kneighbors([query]) == ([distances], [indices])
    voters = [labels[i] for i in indices]
    assert model.kneighbors([query], return_distance=False) == [indices]
    assert model.predict([query]) == [max(voters, key=voters.count)]
    every = reference.neighbours(rows, query, len(rows), model.metric)
    inside = sum(d <= distances[-1] for d in every[0])
    if every[0][-1] < math.inf and not spoilt(rows, query, every, model.metric):
        found = model.radius_neighbors([query], distances[-1])
        assert found == ([every[0][:inside]], [every[1][:inside]])
        assert model.radius_neighbors([query], distances[-1], return_distance=False) == found[1]


@pytest.mark.parametrize("width", [3, 40])
def test_masses_of_duplicates_are_not_all_measured(width):
    """Or leaving out each row in turn would take quadratic time."""
    rows = [[i % 2] * width for i in range(2000)]
    model = NearestNeighbors(2).fit(rows)
    assert len(model.dataset_.index().shortlist((0.0,) * width, 2, None)) < 20
    assert model.kneighbors()[1][:4] == [[2, 4], [3, 5], [0, 4], [1, 5]]
    assert model.radius_neighbors(rows[:1], 0)[1] == [list(range(0, 2000, 2))]


@pytest.mark.parametrize("p", [0.5, 1.5, 3, 40])
@settings(max_examples=25)
@given(problems(100, WIDTHS[:6]))
def test_any_power(p, problem):
    rows, _, queries, k = problem
    rows, queries = ([[x % 7 for x in row] for row in table] for table in (rows, queries))

    def answer(algorithm):
        try:
            return NearestNeighbors(k, p=p, algorithm=algorithm).fit(rows).kneighbors(queries)
        except ValueError as error:
            return str(error)

    found = answer("brute")
    assert answer("kd_tree") == answer("auto") == found
    if isinstance(found, str):
        assert p == 40 and "underflows" in found
        return
    for query, distances in zip(queries, found[0]):
        expected = np.sort(reference.distances(rows, query, "minkowski", p))[:k]
        assert distances == pytest.approx(expected, rel=1e-12, abs=0)


SHAPES = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "bits": lambda rng, shape: rng.integers(1, 3, size=shape),
    "heavy tails": lambda rng, shape: rng.standard_cauchy(size=shape),
    "mixed scales": lambda rng, shape: rng.normal(size=shape) * np.logspace(-4, 6, shape[1]),
    "clusters": lambda rng, shape: (
        rng.normal(size=shape).round(1) + rng.integers(1, 9, (shape[0], 1)) * 50
    ),
    "duplicates": lambda rng, shape: rng.normal(size=(4, shape[1]))[rng.integers(4, size=shape[0])],
}


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("kind", SHAPES)
@pytest.mark.slow
def test_at_full_size(kind, metric):
    table = SHAPES[kind](np.random.default_rng(0), (3506, 12))
    rows, queries = table[6:].tolist(), [*table[:8].tolist(), (table[0] * 1000).tolist()]
    for algorithm in ("auto", "packed") if serves("packed", metric) else ["auto"]:
        model = NearestNeighbors(algorithm=algorithm, metric=metric).fit(rows)
        for k in (3, 100):
            expected = [reference.neighbours(rows, query, k, metric) for query in queries]
            assert list(zip(*model.kneighbors(queries, k))) == expected


@pytest.mark.parametrize(
    ("metric", "width"),
    [("euclidean", 4096), ("euclidean", 4097), ("manhattan", 1024), ("manhattan", 1025)],
)
def test_lanes_hold_the_widest_rows(metric, width):
    table = np.random.default_rng(0).choice([-1.3, 1.3], size=(12, width))
    rows, queries = table.tolist(), (-table[:2]).tolist()
    model = NearestNeighbors(3, algorithm="packed", metric=metric).fit(rows)
    assert list(zip(*model.kneighbors(queries))) == [
        reference.neighbours(rows, q, 3, metric) for q in queries
    ]


@given(st.integers(1, 3), st.integers(0, 2**32), st.integers(1, 300))
def test_the_passes_visit_each_lane_once_with_a_rising_lower_bound(size, seed, count):
    rng = random.Random(seed)
    raw = bytes(rng.choice([0, 0, 0, 1, 254, 255]) for _ in range(size * count))
    values = [int.from_bytes(raw[i : i + size], "little") for i in range(0, len(raw), size)]
    visits = [
        (digit << shift, lane)
        for digits, shift, wanted in packed.passes(raw, size)
        for digit in wanted
        for lane in range(count)
        if digits[lane] == digit
    ]
    lanes = [lane for _, lane in visits]
    assert visits == sorted(visits) and all(least <= values[lane] for least, lane in visits)
    assert sorted(lanes) == list(range(count))


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [("kd_tree", {"metric": "hamming"}), ("packed", {"p": 3}), ("packed", {"metric": math.dist})],
)
def test_an_algorithm_names_the_metric_it_cannot_serve(algorithm, options):
    with pytest.raises(ValueError, match=f"'{algorithm}' cannot serve the metric"):
        NearestNeighbors(1, algorithm=algorithm, **options).fit([[0]])


def test_auto_follows_the_data_and_not_the_width():
    rng = np.random.default_rng(0)
    cloud, line = rng.normal(size=(20000, 9)), rng.random((20000, 1)) * np.arange(1, 10)
    parts = [
        NearestNeighbors().fit(X).dataset_.index().segments[0] for X in (cloud, line, line[:10])
    ]
    assert [bool(part.grid) for part in parts] == [True, False, False]
    assert [type(part.root) is tuple for part in parts[1:]] == [True, False]


@pytest.mark.parametrize(("algorithm", "metric"), WAYS)
@settings(max_examples=settings.default.max_examples // 5)
@given(problems(90, WIDTHS[:4]), st.sampled_from([0.1, 0.5, 0.9]), st.randoms(use_true_random=True))
def test_rows_that_are_not_kept_are_as_if_absent(algorithm, metric, problem, share, rng):
    rows, _, queries, k = problem
    if metric == "cosine" and not has_angles(rows + queries):
        return
    rows += rows[:1] * 70
    kept = [i for i in range(len(rows)) if rng.random() < share] or [0]
    with ExitStack() as stack:
        in_miniature(stack)
        dataset = NearestNeighbors(algorithm=algorithm, metric=metric).fit(rows).dataset_
        found = dataset.query_each(queries, lambda at, q, _: at.nearest(q, k, kept.__contains__))
    for query, pairs in zip(queries, found):
        distances, indices = reference.neighbours([rows[i] for i in kept], query, k, metric)
        assert pairs == list(zip(distances, [kept[i] for i in indices]))


def rows_measured(model, queries, k=3):
    measured = []
    for query in queries:
        model.dataset_.index().shortlist(tuple(query), k, lambda i: not measured.append(i))
    return len(measured) / len(queries)


@pytest.mark.parametrize("algorithm", ["auto", "packed", "kd_tree"])
def test_a_mass_of_zeros_among_other_rows_is_not_all_measured(algorithm):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(5000, 10)) * (rng.random((5000, 1)) < 0.4)
    assert rows_measured(NearestNeighbors(algorithm=algorithm).fit(rows), [[0.0] * 10]) < 100


def test_an_awkward_small_part_does_not_slow_the_large_one():
    rng = np.random.default_rng(0)
    model = NearestNeighbors().fit(rng.normal(size=(6000, 16)))
    model.partial_fit(rng.normal(size=(300, 16)) * 1e-3)
    assert rows_measured(model, rng.normal(size=(20, 16)).tolist()) < 350


@pytest.mark.parametrize("metric", ["manhattan", "chebyshev"])
def test_rounding_in_a_grid_never_lifts_a_score_past_its_cutoff(metric):
    """Rows that land exactly on grid points have no error, though their own values are rounded."""
    grid = packed.Grid([(-0.7,), (0.1,), (0.9,)], RECORDS[metric], False).numeric
    rows = [(grid.centre[0] + step / grid.scale,) for step in range(-55, 55)]
    for row, query in zip(rows, rows[1:]):
        (a, row_error), (b, query_error) = grid.encode(row), grid.encode(query)
        assert abs(a[0] - b[0]) <= grid.cutoff(abs(row[0] - query[0]), row_error + query_error)


def test_a_hamming_distance_that_rounds_down_still_reaches_its_rows():
    assert 1 / 49 * 49 < 1
    model = NearestNeighbors(metric="hamming", algorithm="packed").fit(np.eye(49))
    assert len(model.radius_neighbors([[0] * 49], 1 / 49)[1][0]) == 49


def test_large_integers_are_measured_in_full():
    rows = np.random.default_rng(0).integers(2**27, size=(50, 20)).tolist()
    found = NearestNeighbors(50).fit(rows).kneighbors(rows)
    assert list(zip(*found)) == [reference.neighbours(rows, row, 50) for row in rows]


def test_the_oracle_catches_a_fault_planted_in_the_search(monkeypatch):
    def search(data, queries, k):
        return NearestNeighbors(k).fit(data).kneighbors(queries, return_distance=False)

    add_leaf, rows = Segment.add_leaf, [[0], [5], [9]]
    assert Oracle(rows).check([1], 1, search(rows, [[1]], 1)[0])
    monkeypatch.setattr(Segment, "add_leaf", lambda *arguments: add_leaf(*arguments)[1:])
    verdict = Oracle(rows).check([1], 1, search(rows, [[1]], 1)[0])
    assert verdict.reason == "row 0, at 1.0, is left out, but is nearer than row 1, at 4.0"
    assert not audit(search)
