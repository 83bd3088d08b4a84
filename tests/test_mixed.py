"""Categories, missing values, and rows that tie with the k-th."""

import math
import pickle
import random
from contextlib import ExitStack

import numpy as np
import pandas as pd
import polars as pl
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from strategies import METRICS, NORMS, problems
from test_search import in_miniature, rows_measured, serves

from pyknn import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors, export, leave_one_out
from pyknn.core.categories import add_up_sparse
from pyknn.holdout import held_out_predictions
from pyknn.search.index import Index

MIXED = {"categorical_features": "auto", "impute": "median"}
SCALERS = {None: None, "minmax": MinMaxScaler, "standard": StandardScaler}
CELLS = {"number": [0, 1, 2.5, -7, None, math.nan], "text": ["a", "b", "", "NA", None, math.nan]}


@st.composite
def tables(draw):
    """(rows, queries, the categorical columns). Queries have unseen categories."""
    kinds = draw(st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=5))
    row = st.tuples(*[st.sampled_from(CELLS[kind]) for kind in kinds]).map(list)
    rows = draw(st.lists(row, min_size=1, max_size=12))
    unseen = ["z" if kind == "text" else 99 for kind in kinds]
    return (
        rows,
        [unseen, *draw(st.lists(row, max_size=3))],
        np.flatnonzero([k == "text" for k in kinds]),
    )


def by_scikit_learn(rows, queries, categorical, scaler):
    table, count = np.array(rows + queries, dtype=object), len(rows)
    numbers = np.delete(table, categorical, axis=1).astype(float)
    parts = [np.zeros((len(table), 1))]
    if not np.isnan(numbers[:count]).all():
        numbers = SimpleImputer(strategy="median").fit(numbers[:count]).transform(numbers)
        if scaler:  # pyknn makes a constant column 0, in queries too.
            varies = np.ptp(numbers[:count], axis=0) > 0
            numbers = scaler().fit(numbers[:count]).transform(numbers) * varies
        parts.append(numbers)
    if len(categorical):
        text = np.where(pd.isna(table[:, categorical]), None, table[:, categorical])
        encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        parts.append(encoder.fit(text[:count]).transform(text))
    return np.hstack(parts)[:count], np.hstack(parts)[count:]


@pytest.mark.filterwarnings("ignore:Skipping features")
@given(tables(), st.sampled_from(list(SCALERS)), st.sampled_from(["euclidean", "manhattan"]))
def test_distances_are_those_of_one_hot_columns_and_medians(table, scale, metric):
    rows, queries, categorical = table
    model = NearestNeighbors(len(rows), categorical_features=categorical, impute="median")
    found = model.set_params(scale=scale, metric=metric).fit(rows).kneighbors(queries)
    encoded, points = by_scikit_learn(rows, queries, categorical, SCALERS[scale])
    for point, distances, indices in zip(points, *found):
        expected = reference.distances(encoded, point, metric)[indices]
        assert distances == pytest.approx(expected, rel=1e-12, abs=1e-12)


@given(
    tables(), st.sampled_from(list(SCALERS)), st.integers(1, 4), st.randoms(use_true_random=True)
)
def test_growing_pickling_and_shuffling_change_no_distance(table, scale, step, rng):
    rows, queries, categorical = table
    options = {"categorical_features": categorical, "impute": "median", "scale": scale}
    grown = NearestNeighbors(1, **options)
    for start in range(0, len(rows), step):
        grown.partial_fit(rows[start : start + step]).kneighbors(queries)
        grown = pickle.loads(pickle.dumps(grown)) if rng.random() < 0.3 else grown
    expected = NearestNeighbors(len(rows), **options).fit(rows).kneighbors(queries)
    assert grown.kneighbors(queries, len(rows)) == expected
    rng.shuffle(rows)
    assert NearestNeighbors(len(rows), **options).fit(rows).kneighbors(queries)[0] == expected[0]


PEOPLE = {"age": [20.0, None, 60.0], "town": ["x", "y", None]}


@pytest.mark.parametrize("features", ["auto", ["town"], [1], [-1]])
@pytest.mark.parametrize(
    "holder",
    [
        pd.DataFrame,
        pl.DataFrame,
        lambda columns: pd.DataFrame(columns).convert_dtypes(),
        lambda columns: [dict(zip(columns, row)) for row in zip(*columns.values())],
    ],
)
def test_columns_go_by_name_by_index_or_by_their_text(features, holder):
    model = NearestNeighbors(3, categorical_features=features, impute="median").fit(holder(PEOPLE))
    queries = [{"town": "new", "age": None}, [60, None]]
    expected = [[1, 401**0.5], [0, 402**0.5]], [[1, 0], [2, 1]]
    assert np.array_equal(model.kneighbors(queries, 2), expected)


def test_a_few_whole_numbers_among_text_are_categories():
    model = NearestNeighbors(2, **MIXED).fit([["2"], ["4"], ["5more"]])
    assert model.kneighbors([["4"]]) == ([[0, math.sqrt(2)]], [[1, 0]])


@pytest.mark.parametrize(("known", "given"), [("2", 2.0), ("True", True), (2, "2")])
def test_a_category_of_another_type_cannot_be_added(known, given):
    model = NearestNeighbors(1, categorical_features=[0]).fit([[known], ["5more"]])
    with pytest.raises(ValueError, match=f"row 1, column 0 has {given!r} where the data has"):
        model.partial_fit([["5MORE"], [given]])
    assert model.partial_fit([["5MORE"]]).kneighbors([["5MORE"]]) == ([[0]], [[2]])


@pytest.mark.parametrize(
    ("known", "given"),
    [
        ("2", 2.0),
        ("-2", -2.0),
        ("eco", b"eco"),
        ("True", True),
        (2, "2"),
        ("Blue", "blue"),
        ("a", "a "),
        ("02134", 2134.0),
    ],
)
def test_a_category_in_another_spelling_is_refused(known, given):
    model, module = NearestNeighbors(1, categorical_features=[0]).fit([[known], [None]]), {}
    exec(export(model), module)
    for ask in (lambda row: model.kneighbors([row]), module["kneighbors"]):
        with pytest.raises(ValueError, match=f"has {given!r} where the data has {known!r}"):
            ask([given])
    assert model.kneighbors([["None"]])[0] == [[1]]


def test_new_settings_keep_the_categories():
    model = NearestNeighbors(2, **MIXED).fit([[0, "a"], [None, "b"]])
    model.set_params(metric="manhattan").partial_fit([[4, "b"]])
    assert model.kneighbors([[0, "b"]]) == ([[2, 2]], [[0, 1]])


def test_a_failed_call_leaves_no_category_behind():
    model = NearestNeighbors(1, **MIXED).fit([[0, "a"]])
    with pytest.raises(ValueError, match="row 1, column 0: 'x' is text"):
        model.partial_fit([[1, "b"], ["x", "c"]])
    assert model.kneighbors([[0, "b"]]) == ([[1]], [[0]])


@pytest.mark.parametrize(
    ("options", "rows", "words"),
    [
        ({}, [[1, "a"]], "row 0, column 1: 'a' is text.*categorical_features=.1."),
        ({}, [[1, None]], "row 0, column 1: None.*impute='median'"),
        ({}, [[1, math.nan]], "row 0, column 1: nan.*impute='median'"),
        (MIXED, [[i] for i in range(20)] + [["0.4o"]], "row 20, column 0: '0.4o' is text"),
        (MIXED, [["39.1"], ["50.0"], ["NA"]], "column 0: it holds text that reads as numbers"),
        (MIXED, [["a", x] for x in [*range(30), *"?????"]], "column 1: it holds text that reads"),
        (MIXED, [[math.inf, "a"]], "row 0, column 0: inf"),
        (MIXED, [[1, "a"], [1]], "row 1 has 1 columns"),
        (MIXED, [["a"], [["b"]]], "row 1, column 0: .* cannot be a category"),
        (MIXED, [[f"n{i}"] for i in range(1001)], "row 1000, column 0: there are over 1,000"),
        ({**MIXED, "scale": "minmax"}, [["a", -1e308], ["a", 1e308]], "column 1: its range"),
        (MIXED, [["a", 1e200], ["a", 0]], "query 0, row 1, column 1: the distance overflows"),
        ({"categorical_features": ["x"]}, [[1]], "'x' is not a column"),
        ({"categorical_features": [1]}, [[1]], "1 is not a column"),
        ({"categorical_features": "x"}, [[1]], "give 'auto' or a list"),
        ({"impute": "mean"}, [[1]], "impute is 'mean'"),
        ({"include_ties": "no"}, [[1]], "include_ties is 'no'"),
    ],
)
def test_refusals(options, rows, words):
    with pytest.raises(ValueError, match=words):
        KNeighborsClassifier(len(rows), **options).fit(rows, range(len(rows))).predict(rows)


@pytest.mark.parametrize("metric", NORMS)
@settings(max_examples=30)
@given(problems(90, [1, 2, 5, 9]), st.sampled_from(["brute", "auto", "packed"]), st.booleans())
def test_every_row_as_near_as_the_kth_votes(metric, problem, algorithm, with_mass):
    rows, labels, queries, k = problem
    rows, labels = rows + rows[:1] * 99 * with_mass, labels + list("abb") * 33 * with_mass
    algorithm = algorithm if serves(algorithm, metric) else "auto"
    options = {"include_ties": True, "metric": metric, "algorithm": algorithm}
    classifier = KNeighborsClassifier(k, **options).fit(rows, labels)
    regressor = KNeighborsRegressor(k, **options).fit(rows, list(map(ord, labels)))
    queries += queries[:1]
    answers = (
        classifier.predict(queries),
        regressor.predict(queries),
        classifier.predict_proba(queries),
    )
    for query, label, mean, shares in zip(queries, *answers):
        distances, indices = reference.neighbours(rows, query, len(rows), metric)
        voters = [labels[i] for d, i in zip(distances, indices) if d <= distances[k - 1]]
        by_rule = [(-voters.count(each), d, each) for each, d in zip(voters, distances)]
        assert label == min(by_rule)[2]
        assert mean == np.mean(list(map(ord, voters)))
        assert shares == [voters.count(each) / len(voters) for each in classifier.classes_]
    assert len(classifier.kneighbors(queries)[1][0]) == k


@pytest.mark.parametrize("kind", [KNeighborsClassifier, KNeighborsRegressor])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("include_ties", [False, True])
@pytest.mark.parametrize("without_copies", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_leaving_out_equals_refitting(kind, weights, include_ties, without_copies, seed):
    rng = random.Random(seed)
    rows = [[0, 0]] * 36 + [[0, 1]] * 34 + [[rng.randrange(3), rng.randrange(3)] for _ in range(12)]
    labels = [i % 2 for i in range(70)] + [rng.randrange(3) for _ in range(12)]
    rows, labels = zip(*rng.sample(list(zip(rows, labels)), len(rows)))
    model, ks = kind(weights=weights, include_ties=include_ties), [1, 2, 40]
    found = held_out_predictions(
        model.fit(rows, labels), ks, list(map(tuple, rows)) if without_copies else None
    )
    for i, guesses in enumerate(list(found)):
        rest = [
            j for j, row in enumerate(rows) if j != i and not (without_copies and row == rows[i])
        ]
        model.fit([rows[j] for j in rest], [labels[j] for j in rest])
        expected = [model.set_params(n_neighbors=k).predict([rows[i]])[0] for k in ks]
        assert guesses == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("kind", [KNeighborsClassifier, KNeighborsRegressor])
def test_masses_of_equal_rows_vote_as_a_few(kind, monkeypatch):
    """Or leave-one-out would take quadratic time."""
    combine, sizes = kind().combiner(), []
    monkeypatch.setattr(
        kind, "combiner", lambda _: lambda a, *rest: sizes.append(len(a)) or combine(a, *rest)
    )
    rows, labels = [[0, 0], [0, 1], [1, 0], [1, 1]] * 500, [0, 1, 1, 0] * 500
    errors = leave_one_out(kind(include_ties=True), rows, labels, [1, 15])
    assert errors == pytest.approx({1: 0, 15: 0}) and max(sizes) < 5


def test_a_vote_between_two_masses_is_not_decided_by_rounding():
    rows, labels = [[0]] + [[3]] * 33 + [[-3]] * 33, "aa" + "b" * 33 + "a" * 32
    model = KNeighborsClassifier(1, weights="distance", include_ties=True).fit(rows, labels)
    assert [guess for (guess,) in held_out_predictions(model, [1])] == model.predict(None)


@pytest.mark.parametrize("targets", [[1.0] * 49, [1e18] + [1.0] * 39])
def test_a_row_leaves_no_trace_in_the_mean_of_its_copies(targets):
    model = KNeighborsRegressor(1, include_ties=True).fit([[0]] * len(targets), targets)
    assert next(held_out_predictions(model, [1])) == [1]


def test_only_a_voter_can_overflow():
    rows = [[0], [0], [1e200], [1e200]]
    assert leave_one_out(KNeighborsClassifier(), rows, "aabb", 1) == {1: 0}
    with pytest.raises(ValueError, match="query 0, row 2, column 0: the distance overflows"):
        leave_one_out(KNeighborsClassifier(), rows, "aabb", 2)


def test_leave_one_out_takes_mixed_rows():
    rows = [{"size": size, "colour": colour} for size in (1, None) for colour in "rg"]
    assert leave_one_out(KNeighborsClassifier(**MIXED), rows, "abab", 1) == {1: 0}


def one_hot(rows, queries, numbers):
    """The definition: the numbers, and then a column for each category in sorted order."""
    known = [sorted(set(column), key=repr) for column in list(zip(*rows))[numbers:]]

    def encode(row):
        ones = [x == each for x, column in zip(row[numbers:], known) for each in column]
        return [*row[:numbers], *ones]

    return list(map(encode, rows)), list(map(encode, queries))


@pytest.mark.parametrize("options", [*({"metric": name} for name in METRICS), {"p": 3}], ids=str)
@settings(max_examples=settings.default.max_examples // 4)
@given(
    problems(150, [1, 2, 7, 9, 33]),
    st.lists(st.sampled_from([1, 2, 5, 200]), min_size=1, max_size=3),
    st.sampled_from(["auto", "brute", "kd_tree", "packed"]),
    st.booleans(),
    st.randoms(use_true_random=True),
)
def test_codes_give_the_bits_of_one_hot_rows(options, problem, sizes, algorithm, has_numbers, rng):
    numbers = len(problem.rows[0]) if has_numbers else 0
    rows, queries = (
        [row[:numbers] + [f"c{rng.randrange(size + more)}" for size in sizes] for row in table]
        for table, more in ((problem.rows, 0), (problem.queries, 1))
    )
    algorithm = algorithm if serves(algorithm, *options.values()) else "auto"
    dense_rows, dense_queries = one_hot(rows, queries, numbers)
    features = range(numbers, numbers + len(sizes))
    coded = NearestNeighbors(problem.k, algorithm=algorithm, categorical_features=features)
    with ExitStack() as stack:
        in_miniature(stack)
        coded.set_params(**options).fit(rows)
    dense = NearestNeighbors(problem.k, algorithm="brute", **options).fit(dense_rows)
    for query, dense_query in zip(queries, dense_queries):
        if options != {"metric": "cosine"} or any(dense_query):
            (distances,), (indices,) = expected = dense.kneighbors([dense_query])
            assert coded.kneighbors([query]) == expected
            assert coded.kneighbors([query], return_distance=False) == [indices]
            within = dense.radius_neighbors([dense_query], distances[-1])
            assert coded.radius_neighbors([query], distances[-1]) == within


@given(st.integers(1, 700), st.integers(1, 30), st.randoms(use_true_random=True))
def test_a_sparse_sum_has_the_bits_of_the_whole_row(width, count, rng):
    terms = {rng.randrange(width): rng.random() for _ in range(count)}
    row = np.array([terms.get(j, 0) for j in range(width)])
    assert add_up_sparse(sorted(terms.items()), 0, width) == row.sum()


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "hamming"])
@pytest.mark.parametrize("numbers", [0, 2])
def test_many_categories_cost_one_column_and_few_rows_are_measured(metric, numbers):
    rng = random.Random(0)
    rows = [
        [rng.randrange(50) for _ in range(numbers)] + [f"c{rng.randrange(600)}" for _ in "ab"]
        for _ in range(3000)
    ]
    model = NearestNeighbors(metric=metric, scale="minmax", categorical_features="auto").fit(rows)
    assert len(model.dataset_.index().points[0]) == numbers + 2
    queries = [*rows[:10], *([*row[:-1], "new"] for row in rows[:10])]
    assert rows_measured(model, list(map(model.dataset_.encoder().encode, queries))) < 60


@given(problems(40, [1, 2]), st.sampled_from(["uniform", "distance"]), st.randoms())
def test_with_ties_the_order_of_the_rows_changes_no_label(problem, weights, rng):
    rows, labels, queries, k = problem
    model = KNeighborsClassifier(k, include_ties=True, weights=weights)
    shuffled = zip(*rng.sample(list(zip(rows, labels)), len(rows)))
    assert model.fit(rows, labels).predict(queries) == model.fit(*shuffled).predict(queries)


def test_a_tied_vote_goes_to_the_nearer_label_and_then_to_the_smaller():
    model = KNeighborsClassifier(2, include_ties=True).fit([[1], [-1]], "za")
    assert model.predict([[0], [0.5]]) == ["a", "z"]


@pytest.mark.parametrize("kind", [KNeighborsClassifier, KNeighborsRegressor])
@settings(max_examples=settings.default.max_examples // 4)
@given(
    st.sampled_from(["uniform", "distance", lambda row: [1 / (1 + x) for x in row]]),
    st.booleans(),
    st.sampled_from([2, 3, 12]),
    st.sampled_from([2, 30]),
    st.randoms(use_true_random=True),
)
def test_holding_out_groups_equals_refitting(kind, weights, ties, group_count, values, rng):
    rows = [[f"c{i % values}"] for i in range(90)]
    labels, groups = (
        [rng.randrange(3) for _ in rows],
        [i // values % group_count for i in range(90)],
    )
    model, ks = kind(weights=weights, include_ties=ties, categorical_features=[0]), [1, 4, 25]
    found = list(held_out_predictions(model.fit(rows, labels), ks, groups))
    for group in set(groups):
        inside, outside = ([i for i in range(90) if (groups[i] == group) == x] for x in (1, 0))
        model.fit([rows[i] for i in outside], [labels[i] for i in outside])
        for n, k in enumerate(ks):
            expected = model.set_params(n_neighbors=k).predict([rows[i] for i in inside])
            assert [found[i][n] for i in inside] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize(
    "groups", [None, [i % 9 for i in range(900)], [i // 9 for i in range(900)]]
)
def test_equal_rows_share_their_searches(weights, groups, monkeypatch):
    model = KNeighborsClassifier(weights=weights, include_ties=True)
    model.fit([[i % 9] for i in range(900)], [i % 2 for i in range(900)])
    nearest, searches = Index.nearest, []
    monkeypatch.setattr(Index, "nearest", lambda *given: searches.append(1) or nearest(*given))
    assert len(list(held_out_predictions(model, [1, 15], groups))) == 900 and len(searches) == 9


def test_a_mean_of_many_tied_targets_that_overflows_is_refused():
    with pytest.raises(ValueError, match="the mean of the targets overflows"):
        leave_one_out(KNeighborsRegressor(include_ties=True), [[0]] * 40, [1e308] * 40, 1)
