import ast
import enum
import inspect
import math
import os
import pickle
import random
import re
import shutil
import struct
import subprocess
import sys
import tracemalloc
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import datasets, neighbors
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from strategies import METRICS, problems

import pyknn
from pyknn import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors, cli, embed, export
from pyknn.core import metrics
from pyknn.embed import records, shrink, source, standalone

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("PYKNN_DATA", "")).resolve()
needs_data = pytest.mark.skipif("PYKNN_DATA" not in os.environ, reason="PYKNN_DATA is not set")
OPTIONS = st.fixed_dictionaries(
    {
        "metric": st.sampled_from([*METRICS, "minkowski"]),
        "p": st.sampled_from([0.5, 1, 3]),
        "include_ties": st.booleans(),
        "scale": st.sampled_from([None, "minmax", "standard"]),
        "weights": st.sampled_from(["uniform", "distance"]),
    }
)


def load(model, **options):
    module = {}
    exec(export(model, **options), module)
    return module


def template(model):
    """Give the template a model's values, so that a fault shows in the file that has it."""
    values = embed.values_of(model, model.dataset_.columns.names or [], [])
    scope = {**vars(source.metrics), **vars(source.categories), **vars(standalone)}
    names = [name for name in source.definitions() if name in values]
    for name in names:
        scope[name] = eval(source.literal(values[name]), scope)
    return mock.patch.multiple(standalone, create=True, **{name: scope[name] for name in names})


def outcome(ask, *args):
    """An answer, or a refusal without the query's number and any advice about parameters."""
    try:
        return repr(ask(*args))
    except (TypeError, ValueError) as error:
        words = re.sub(r"^(the query|query 0)[:,]? ?|, or give \w+=.*", "", str(error))
    # Rows whose distances overflow have no order, so any of them may be the one that is named.
    return "refused " + re.sub(r"\d+, column \d+(?=: the distance overflows)", "", words)


def assert_same_answers(model, module, queries):
    def first(results):
        return (results.tolist() if hasattr(results, "tolist") else results)[0]

    asks = {"kneighbors": lambda row: tuple(map(first, model.kneighbors([row])))}
    for name in ("predict", "predict_proba"):
        if hasattr(model, name):
            asks[name] = lambda row, name=name: first(getattr(model, name)([row]))
    assert asks.keys() == module.keys() & {"kneighbors", "predict", "predict_proba"}
    for name, ask in asks.items():
        for query in queries:
            assert outcome(module[name], query) == outcome(ask, query)


def assert_exports_alike(model, queries):
    assert_same_answers(model, load(model), queries)
    # The template goes MicroPython's way, without `math.dist`.
    small_math = type(math)("math")
    vars(small_math).update({name: x for name, x in vars(math).items() if name != "dist"})
    public = {name: getattr(standalone, name) for name in dir(model) if name in vars(standalone)}
    with template(model):
        assert_same_answers(model, public, queries[:1])
        with mock.patch.object(standalone, "math", small_math):
            assert_same_answers(model, public, queries)


@settings(max_examples=settings.default.max_examples * 3 // 2)
@given(
    problems(40, [1, 2, 3, 9, 17, 130], extreme=True),
    OPTIONS,
    st.sampled_from(["nearest", "smallest", None]),
    st.sampled_from([0, 0, 16]),
)
def test_an_export_equals_its_model(problem, options, tie_break, rows_per_column):
    rows, labels, queries, k = problem
    if tie_break:
        model = KNeighborsClassifier(k, tie_break=tie_break, **options)
    else:
        model, labels = KNeighborsRegressor(k, **options), [ord(label) / 7 for label in labels]
    if not outcome(model.fit, rows, labels).startswith("refused"):
        with mock.patch.multiple(records, LEAF_ROWS=2, ROWS_PER_COLUMN=rows_per_column):
            assert_exports_alike(model, queries)


def mixed_rows(rng, count, colours=("red", "blue", 7, 2.5, None)):
    numbers = [1, 2, 3, 40, None, math.nan]
    return [
        [rng.choice(numbers), rng.choice(colours), rng.randrange(3), None] for _ in range(count)
    ]


@pytest.mark.parametrize("scale", [None, "minmax", "standard"])
@pytest.mark.parametrize("metric", [*METRICS, "minkowski"])
def test_categories_and_gaps(metric, scale):
    rng = random.Random(0)
    options = {"categorical_features": [1], "impute": "median", "include_ties": True}
    model = KNeighborsClassifier(4, metric=metric, p=3, scale=scale, **options)
    model.fit(mixed_rows(rng, 200), rng.choices("abc", k=200))
    bad = [["x", "red", 1, 1], [1, "red"], [1, "red", 1, 1, 1], [1e200, "red", 1, 1]]
    assert_exports_alike(model, mixed_rows(rng, 8, ["red", "unseen", None, math.nan, 7.0]) + bad)


def two_numbers_and_two_texts(count, values):
    rng = random.Random(0)
    texts = ([f"value {rng.randrange(values)}" for _ in range(count)] for _ in range(2))
    return [[rng.random(), a, rng.randrange(9) / 10, b] for a, b in zip(*texts)]


@pytest.mark.parametrize("numbers", [True, False])
@pytest.mark.parametrize("metric", [*METRICS, "minkowski"])
def test_codes_give_the_bits_of_one_hot_columns(metric, numbers):
    rows = [row if numbers else row[1::2] for row in two_numbers_and_two_texts(160, 120)]
    texts = [j for j, value in enumerate(rows[0]) if isinstance(value, str)]
    categories = [(j, value) for j in texts for value in sorted({row[j] for row in rows[10:]})]

    def one_hot(row):
        return [x for x in row if not isinstance(x, str)] + [row[j] == c for j, c in categories]

    options = {"metric": metric, "p": 3}
    module = load(NearestNeighbors(4, categorical_features=texts, **options).fit(rows[10:]))
    dense = NearestNeighbors(4, algorithm="brute", **options).fit(list(map(one_hot, rows[10:])))
    assert len(struct.unpack_from(module["RECORD"], module["DATA"])) == len(rows[0]) + 2
    for row in rows[:4]:  # They may bring categories that the model has not seen.
        if any(one_hot(row)):
            module["learn"](row)
            dense.partial_fit([one_hot(row)])
    for row in rows[:12]:
        if any(one_hot(row)):
            assert module["kneighbors"](row) == next(zip(*dense.kneighbors([one_hot(row)])))


def test_a_hundred_times_the_categories_do_not_double_the_file():
    model = KNeighborsClassifier(categorical_features="auto")
    tables = (two_numbers_and_two_texts(5000, values) for values in (10, 1000))
    few, many = (len(export(model.fit(rows, "ab" * 2500))) for rows in tables)
    assert many < 2 * few


def relative_gaps(a, b):
    """The Canberra distance, under a name that the package will never have."""
    return sum([abs(x - y) / (abs(x) + abs(y)) for x, y in zip(a, b) if x or y], 0.0)


@pytest.mark.parametrize("scale", [None, "standard"])
@pytest.mark.parametrize("categorical", [None, [1]])
def test_a_new_metric_needs_only_its_function_and_its_record(scale, categorical, monkeypatch):
    monkeypatch.setitem(metrics.METRICS, "new", metrics.Metric("new", relative_gaps))
    monkeypatch.setattr(metrics, "NAMES", (*metrics.NAMES, "new"))
    rng = random.Random(0)
    rows = [[rng.choice([0, 0.1, 1, 30, 900]), rng.randrange(3), rng.random()] for _ in range(120)]
    model = KNeighborsClassifier(3, metric="new", scale=scale)
    model.set_params(categorical_features=categorical).fit(rows[10:], rng.choices("ab", k=110))
    assert "define it in core/metrics.py" in outcome(export, model)
    monkeypatch.setitem(source.definitions(), "relative_gaps", inspect.getsource(relative_gaps))
    assert_same_answers(model, load(model), rows[:12])


@pytest.mark.parametrize(("metric", "unit"), [("haversine", math.pi / 180), ("great_circle_km", 1)])
def test_places(metric, unit):
    rng = random.Random(0)
    rows = [[rng.randint(-6, 6) * 15 * unit, rng.randint(-6, 6) * 30 * unit] for _ in range(310)]
    model = KNeighborsRegressor(5, metric=metric, weights="distance").fit(rows[10:], range(300))
    assert load(model)["FORKS"]
    assert_exports_alike(model, [*rows[:10], [0.1, -3.1], [91, 0], [0, 400]])


@pytest.mark.parametrize(
    "metric", [name for name in METRICS if metrics.METRICS[name].power] + ["minkowski"]
)
def test_a_query_reads_few_rows_and_keeps_nothing(metric):
    rng = random.Random(0)
    rows = [[rng.random() for _ in range(3)] for _ in range(2050)]
    module = load(NearestNeighbors(3, metric=metric, p=3).fit(rows[50:]))
    tracemalloc.start()
    for row in rows[:50]:
        module["kneighbors"](row)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(module["DATA"]) / 2
    with mock.patch("struct.unpack_from", side_effect=struct.unpack_from) as unpack:
        module["kneighbors"](rows[0])
    assert 0 < unpack.call_count < 200


def test_an_overflow_names_its_row_and_the_column_as_given():
    model = NearestNeighbors(2, categorical_features=[0]).fit([["a", 0, 0], ["b", 0, 1e200]])
    with pytest.raises(ValueError, match="row 1, column 2: the distance overflows"):
        load(model)["kneighbors"](["a", 0, 0])


def test_a_query_that_is_infinite_once_scaled_is_refused():
    model = NearestNeighbors(1, scale="minmax").fit([[i * 1e-300] for i in range(40)])
    module = load(model)
    assert module["FORKS"] and "the distance overflows" in outcome(module["kneighbors"], [1e300])


def test_a_fault_in_a_tied_voter_does_not_stop_kneighbors():
    model = KNeighborsClassifier(1, include_ties=True).fit([[0], [1e-200]], "ab")
    assert load(model)["kneighbors"]([0]) == ([0.0], [0])
    assert_exports_alike(model, [[0]])


def test_a_file_holds_only_what_it_uses_and_no_f_strings():
    model = KNeighborsRegressor(1, metric="chebyshev").fit([[0], [1]], [0, 1])
    nodes = list(ast.walk(ast.parse(export(model))))
    assert not [node for node in nodes if isinstance(node, (ast.JoinedStr, ast.AnnAssign))]
    words = {getattr(node, "name", None) or getattr(node, "id", None) for node in nodes}
    assert {"chebyshev", "weighted_mean"} <= words
    assert not words & {"euclidean", "winner", "rescale", "in_order", "FORKS", "operator", "TREE"}


def test_a_small_classifier_is_a_short_file_that_explains_itself():
    text = export(KNeighborsClassifier(3).fit(*pyknn.createDataSet()))
    header = ast.get_docstring(ast.parse(text))
    for words in ("classifier of 4 rows", "list of 2 values", "learn(row, label)", "MicroPython"):
        assert words in header
    lines = [line.strip() for line in re.sub(r'(?s)""".*?"""', "", text).splitlines()]
    assert len([line for line in lines if line and not line.startswith("#")]) < 200


def test_an_export_without_the_source_files_names_the_cause():
    with mock.patch("inspect.getsource", side_effect=OSError("could not get source code")):
        with pytest.raises(OSError, match="pyknn's .py files.*PyInstaller"):
            source.definitions.__wrapped__()


def test_f_strings_become_calls_of_format():
    text = """def f(x: int) -> str:\n    return f"{{é}} {repr(x)[:5]} '{x + 1}'" " {}" """
    before, after, portable = {}, {}, source.portable(text, frozenset())
    exec(text, before)
    exec(portable, after)
    assert ".format(repr(x)[:5], x + 1)" in portable
    assert before["f"](7) == after["f"](7)


def test_labels_and_names_stay_data():
    hostile = ['"""\nraise SystemExit #', "\\", "'{x}'", "\0\r\u2028", "猫\U0001f408", "\ud800"]
    labels = [*hostile, 1, "1", 1.0, True, -0.0, 0.1, math.inf, 10**30]
    rows = [[i] for i in range(len(labels))]
    model = KNeighborsClassifier(1).fit(pd.DataFrame(rows, columns=hostile[:1]), labels)
    assert export(model).isascii()
    assert_same_answers(model, load(model), rows)
    assert load(model)["CLASSES"] == list(model.classes_)


def test_numpy_labels_become_plain_ones():
    model = KNeighborsClassifier(np.int64(1)).fit([[0], [1]], list(np.array([5, 7])))
    assert repr(load(model)["predict"]([1])) == "7"


def test_named_columns_are_matched_by_name():
    model = NearestNeighbors(1).fit(pd.DataFrame({"w": [1, 50], "h": [50, 1]}))
    queries = [{"h": 49, "w": 2}, pd.Series({"h": 49, "w": 2}), {"h": 49}, [2, 49], [2], [2, "4"]]
    assert_exports_alike(model, queries)


def test_the_names_of_a_multiindex_stay_tuples():
    frame = pd.DataFrame({("size", "w"): [1, 50], ("size", 2): [50, 1]})
    module = load(NearestNeighbors(1).fit(frame))
    assert module["kneighbors"](frame.iloc[1, ::-1]) == ([0.0], [1])


@pytest.mark.parametrize(
    ("column", "size"),
    [
        ([0, 255], 1),
        ([-128, 127], 1),
        ([0, 256], 2),
        ([-1, 128], 2),
        ([0, 2**32 - 1], 4),
        ([-1, 2**31 + 1], 8),
        ([0.5, 2**100], 4),
        ([0.1, 1], 8),
        ([0, 1e39], 8),
    ],
)
def test_data_takes_the_narrowest_type_that_loses_nothing(column, size):
    rows = [(x, x) for x in column]
    module = load(NearestNeighbors(1).fit(rows))
    assert struct.calcsize(module["ROW"]) == 2 * size
    assert [record[:2] for record in struct.iter_unpack(module["RECORD"], module["DATA"])] == rows


def test_scaling_does_not_widen_the_data():
    model = NearestNeighbors(1, scale="standard").fit([[1, 7], [2, 7], [200, 7]])
    assert load(model)["ROW"] == "<2B"


@pytest.mark.parametrize(
    ("options", "label", "error", "words"),
    [
        ({"metric": math.dist}, "a", ValueError, "metric is a callable"),
        ({"weights": list}, "a", ValueError, "weights is a callable"),
        ({"n_neighbors": 2}, "a", ValueError, "only 1 rows"),
        ({}, (1, 2), TypeError, r"label \(1, 2\) is a tuple"),
        ({}, None, TypeError, "label None is a NoneType"),
        ({}, enum.IntEnum("Size", "BIG").BIG, TypeError, "is a Size"),
    ],
)
def test_what_cannot_be_exported_is_named(options, label, error, words):
    with pytest.raises(error, match=words):
        export(KNeighborsClassifier(**{"n_neighbors": 1, **options}).fit([[0]], [label]))


def test_bad_calls():
    with pytest.raises(TypeError, match="a list cannot be exported"):
        export([])
    with pytest.raises(ValueError, match="not fitted"):
        export(NearestNeighbors())
    with pytest.raises(ValueError, match="2 names for 1 columns"):
        export(NearestNeighbors(1).fit([[0]]), columns=["a", "b"])


# learn


@pytest.mark.parametrize("metric", [*METRICS, "great_circle_km"])
@pytest.mark.parametrize(
    ("model", "labels"),
    [
        (KNeighborsClassifier(4, tie_break="smallest"), ["b", "a", "zz", "m"]),
        (KNeighborsClassifier(4, tie_break="smallest", include_ties=True), ["zz", 1, "a", 10**30]),
        (KNeighborsRegressor(3, weights="distance"), [0.1, -300, 2**40, 1]),
        (NearestNeighbors(3), [None]),
    ],
)
def test_learning_equals_partial_fit(model, labels, metric):
    rng = random.Random(0)
    rows = [[rng.randint(1, 9), rng.randint(1, 9)] for _ in range(70)]
    first = [
        rng.choice([5, 3] if hasattr(model, "predict") and labels[-1] == 1 else "nm") for _ in rows
    ]
    module = load(model.set_params(metric=metric).fit(rows, first))
    new = [[0.1, 300], [-1, 1 / 3], rows[0], rows[0], [4, 4], [4, 4]]
    with template(model):
        for row, label in zip(new, labels * 6):
            module["learn"](row, label)
            standalone.learn(row, label)
            model.partial_fit([row], [label])
        assert list(map(standalone.kneighbors, new)) == list(map(module["kneighbors"], new))
    assert_same_answers(model, module, new + rows[:5])
    assert module.get("CLASSES") == getattr(model, "classes_", None)


def test_far_learnt_rows_never_reach_the_reference_distance():
    rng = random.Random(0)
    rows = [[rng.random(), rng.random()] for _ in range(400)]
    module = load(NearestNeighbors(3).fit(rows[:200]))
    for row in rows[200:]:
        module["learn"](row)
    module["DISTANCE"] = mock.Mock(side_effect=module["DISTANCE"])
    assert module["kneighbors"](rows[399])[1][0] == 399
    assert module["DISTANCE"].call_count == 3


def test_learning_keeps_the_scaling_the_fills_and_the_categories():
    model = KNeighborsClassifier(1, scale="minmax", categorical_features="auto", impute="median")
    module = load(model.fit([{"x": 0, "c": "p"}, {"x": 10, "c": "q"}], "ab"))
    module["learn"]({"c": "new", "x": 1000}, "c")
    module["learn"]([None, "p"], "d")
    assert module["kneighbors"]([990, "other"]) == ([1.0], [2])
    assert module["kneighbors"]([1000, "p"]) == ([1.0], [2])
    assert module["kneighbors"]([5, "p"]) == ([0.0], [3])


@pytest.mark.parametrize(
    ("row", "label", "words"),
    [
        ([1], "c", "the row has 1 columns"),
        ([1, math.nan], "c", "the row, column 1"),
        ([1, 1e308], "c", "overflows"),
        ([1, 1], None, "None cannot be a label"),
        ([1, 1], math.nan, "nan cannot be a label"),
        ([1, 1], [], "cannot be a label"),
    ],
)
def test_a_refused_row_is_not_learnt(row, label, words):
    model = KNeighborsClassifier(1, scale="minmax").fit([[0, 0], [1, 0.1]], "ab")
    module = load(model)
    with template(model):
        for names in (module, vars(standalone)):
            assert words in outcome(names["learn"], row, label)
            assert (names["LEARNT"], names["CLASSES"]) == ([], ["a", "b"])


# Shrinking


def blobs(count=600):
    rng = random.Random(0)
    labels = [*rng.choices([0, 1, 2], k=count - 1), 3]
    return [[rng.gauss(20 * c, 4), round(rng.gauss(40 - 9 * c, 4))] for c in labels], labels


@pytest.mark.parametrize("metric", [*METRICS, "great_circle_km", math.dist])
def test_shrinking_keeps_every_class_and_the_model(metric):
    rows, labels = blobs()
    if metric == "hamming":  # It needs values that repeat.
        rows = [[round(x / 20), round((40 - y) / 9)] for x, y in rows]
    model = KNeighborsClassifier(metric=metric).fit(rows, labels)
    small = shrink(model, 20)
    assert small.n_samples_fit_ <= 20 and small.classes_ == [0, 1, 2, 3]
    assert small.score(rows, labels) > 0.95
    assert (model.n_samples_fit_, model.n_neighbors, small.n_neighbors) == (600, 5, 1)
    assert pickle.dumps(small) == pickle.dumps(shrink(model, 20))
    assert shrink(model, 600).kneighbors(rows[:9]) == model.kneighbors(rows[:9])


def test_shrinking_keeps_names_categories_and_gaps():
    rows = [{"x": x, "c": c} for x in (1, 2, None, 3) for c in ("p", "q", None)] * 3
    model = KNeighborsClassifier(categorical_features="auto", impute="median", scale="minmax")
    small = shrink(model.fit(rows, [str(row["c"]) for row in rows]), 3)
    queries = [{"c": c, "x": None} for c in ("q", None, "p")]
    assert small.predict(queries) == ["q", "None", "p"]
    assert_same_answers(small, load(small), queries)


def test_a_centre_that_the_metric_refuses_gives_way_to_a_row():
    model = KNeighborsClassifier(1, metric="cosine").fit([[1, 0], [-1, 0], [0, 1]], "aab")
    assert shrink(model, 2).kneighbors([[1, 0]]) == ([[0.0]], [[0]])


@pytest.mark.parametrize("budget", [64, 300, 1500])
def test_an_export_fits_its_budget(budget):
    model = KNeighborsClassifier(scale="minmax").fit(*blobs())
    module = load(model, max_bytes=budget)
    size = len(module["DATA"]) + len(module.get("FORKS", "")) + 16 * len(module["SPANS"])
    assert 0.8 * budget < size <= budget and module["CLASSES"] == [0, 1, 2, 3]
    assert export(model, max_bytes=10**6) == export(model)


@pytest.mark.parametrize(
    "options", [{}, {"scale": "standard"}, {"metric": "cosine"}, {"impute": "median"}]
)
def test_four_byte_fractions_come_before_dropping_rows(options):
    X, y = datasets.load_wine(return_X_y=True)
    model = KNeighborsClassifier(3, **options).fit(X[::2], y[::2])
    budget = embed.data_bytes(model) * 2 // 3
    module = load(model, max_bytes=budget)
    assert (module["FITTED"], module["K"]) == (89, 3) and "d" not in module["RECORD"]
    assert len(module["DATA"]) <= budget
    assert list(map(module["predict"], X[1::2])) == list(model.predict(X[1::2]))


def test_fractions_on_a_large_offset_keep_their_eight_bytes():
    rows, labels = [[1.7e9 + i / 10] for i in range(600)], [i // 200 for i in range(600)]
    model = KNeighborsClassifier(1).fit(rows, labels)
    assert shrink(model, 30).score(rows, labels) == 1
    module = load(model, max_bytes=embed.data_bytes(model) * 4 // 5)
    assert module["FITTED"] < 600 and list(map(module["predict"], rows)) == labels


def test_a_mass_of_equal_rows_ends_the_search_for_a_size():
    model = KNeighborsClassifier(include_ties=True).fit([[0], [1]] * 200, "ab" * 200)
    assert load(model, max_bytes=100)["FITTED"] == 2


def test_what_cannot_be_shrunk():
    model = KNeighborsClassifier().fit(*blobs(50))
    assert "one for each of the 4 classes" in outcome(shrink, model, 3)
    assert "give an integer" in outcome(shrink, model, 9.5)
    for budget in (27, 0, -5):
        assert "4 classes takes 28" in outcome(lambda n: export(model, max_bytes=n), budget)
    regressor = KNeighborsRegressor().fit(*blobs(50))
    assert "Regressor cannot be shrunk" in outcome(shrink, regressor, 9)
    assert "Regressor cannot be shrunk" in outcome(lambda: export(regressor, max_bytes=10**6))


# scikit-learn


@pytest.mark.parametrize(
    "steps",
    [
        [neighbors.KNeighborsClassifier(4)],
        [neighbors.KNeighborsRegressor(metric="manhattan", weights="distance")],
        [StandardScaler(), neighbors.KNeighborsClassifier(2, p=3)],
        [StandardScaler(with_mean=False), neighbors.KNeighborsRegressor(metric="cosine")],
        [StandardScaler(with_std=False), "passthrough", neighbors.KNeighborsClassifier()],
        [MinMaxScaler((-1, 3)), neighbors.KNeighborsClassifier(4, metric="cosine")],
        [MinMaxScaler(), StandardScaler(), KNeighborsClassifier(weights="distance")],
        [StandardScaler(), KNeighborsRegressor(scale="minmax")],
        [make_pipeline(MinMaxScaler(), StandardScaler()), make_pipeline(KNeighborsClassifier())],
    ],
)
def test_scikit_learn_models_predict_as_they_do(steps):
    X, y = datasets.load_wine(return_X_y=True, as_frame=True)
    X["constant"] = 3.0
    model = (make_pipeline(*steps) if steps[1:] else steps[0]).fit(X[::2], y[::2] * 10)
    module, rows = load(model), X[X.columns[::-1]].to_dict("records")
    assert list(map(module["predict"], rows)) == pytest.approx(model.predict(X), abs=1e-5)
    if hasattr(model, "predict_proba"):
        assert np.allclose(list(map(module["predict_proba"], rows)), model.predict_proba(X))


def test_a_pipeline_learns_and_shrinks_in_the_units_that_it_is_given():
    X, y = datasets.load_wine(return_X_y=True)
    model = make_pipeline(StandardScaler(), neighbors.KNeighborsClassifier()).fit(X, y)
    module = load(model, max_bytes=1000)
    assert len(module["DATA"]) <= 1000 - 4 * 8 * 13
    assert np.mean(list(map(module["predict"], X)) == y) > 0.95
    module["learn"](X[0] * 2, "new")
    assert module["kneighbors"](X[0] * 2)[0] == [0.0]


def test_a_gap_passes_through_a_scaler():
    X = np.array([[0, 1], [math.nan, 2], [9, 3], [4, 9]])
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(1, impute="median")).fit(
        X, [*"abcd"]
    )
    assert list(map(load(model)["predict"], X)) == [*"abcd"]


def test_other_steps_are_refused_by_name():
    def refusal(*steps, y=(0, 1)):
        return outcome(export, make_pipeline(*steps).fit([[0, 1], [1, 0]], y))

    theirs = neighbors.KNeighborsClassifier(1)
    assert "a PCA cannot" in refusal(PCA(), theirs)
    assert "a NearestCentroid cannot" in outcome(export, neighbors.NearestCentroid())
    assert "a Mine cannot" in refusal(type("Mine", (StandardScaler,), {})(), theirs)
    assert "clip=True" in refusal(MinMaxScaler(clip=True), theirs)
    assert "several outputs" in refusal(theirs, y=[[0, 1], [1, 0]])
    assert "'jaccard'" in refusal(neighbors.KNeighborsRegressor(1, metric="jaccard"))
    assert "categories" in refusal(
        MinMaxScaler(), KNeighborsClassifier(1, categorical_features=[0])
    )
    assert "not fitted" in outcome(export, make_pipeline(StandardScaler(), theirs))


# The command


def command(capsys, *words):
    return (cli.run(list(map(str, words))), *capsys.readouterr())


def test_the_command_reports_size_and_held_out_accuracy(capsys):
    iris = ROOT / "examples/iris.csv"
    with mock.patch.object(embed, "shrink", side_effect=shrink) as spy:
        status, out, err = command(
            capsys, "export", iris, "-k3", "--scale=none", "--max-bytes", 200
        )
    module = {}
    exec(out, module)
    assert status == 0 and f"to {module['FITTED']} in {len(module['DATA'])}\n" in err
    assert re.search(r"on 29 held-out rows: 9\d\.\d% before, \d+\.\d% after", err)
    assert spy.call_args.args[0].n_samples_fit_ == 121
    assert "fits as it is" in command(capsys, "export", iris, "--max-bytes", 10**6)[2]
    for words in (["--max-bytes", 9], ["--max-bytes", 900, "--regress"]):
        assert command(capsys, "export", iris, *words)[:2] == (2, "")


def test_the_command_says_when_it_keeps_every_row(capsys):
    status, out, err = command(capsys, "export", ROOT / "examples/iris.csv", "--max-bytes", 4000)
    assert status == 0 and "no row is dropped" in err and "FITTED = 150" in out


def test_the_command_writes_no_source_into_an_mpy_file(capsys, tmp_path):
    status, _, err = command(capsys, "export", ROOT / "examples/iris.csv", "-o", tmp_path / "m.mpy")
    assert status == 2 and "mpy-cross" in err and not list(tmp_path.iterdir())


def test_the_command_invents_no_accuracy(capsys, tmp_path):
    (tmp_path / "t").write_text("1.5,7,a\n2.5,3,a\n3.5,1,a\n9.5,7,b\n8.5,2,b\n")
    assert "too few rows" in command(capsys, "export", tmp_path / "t", "--max-bytes", 20)[2]


@needs_data
def test_titanic_gets_the_same_labels_from_text_and_gaps(capsys):
    train, test = DATA / "tutorials/titanic_train.csv", DATA / "tutorials/titanic_test.csv"
    module = {}
    exec(command(capsys, "export", train, "--label", "Survived")[1], module)
    labels = command(capsys, "classify", train, test, "--label", "Survived")[1].split()
    rows = pd.read_csv(test)[module["COLUMNS"]]
    assert len(labels) == 418 and rows["Age"].isna().any() and "male" in set(rows["Sex"])
    assert [str(module["predict"](row)) for row in rows.to_dict("records")] == labels


# Vendoring


def test_the_folders_that_the_docs_call_optional_can_be_dropped(tmp_path):
    uses = {
        "cli": "import pyknn.cli",
        "embed": "pyknn.export(pyknn.shrink(model, 2))",
        "grading": "import pyknn.grading",
        "learn": "str(pyknn.explain([0, 0], *data, 3)), pyknn.plot_regions(model, *data)",
        "oracle": "pyknn.oracle.Oracle(data[0]).nearest([0, 0], 1)",
        "tables": f"pyknn.read_table({str(ROOT / 'examples/iris.csv')!r})",
    }
    section = (ROOT / "docs/devices.md").read_text("utf-8").split("## A smaller copy")[1]
    assert re.findall(r"^\| `(\w+)/`", section, re.M) == list(uses)
    code = "import pyknn; data = pyknn.createDataSet(); pyknn.classify0([0, 0], *data, 3)\n"
    code += "model = pyknn.KNeighborsClassifier(3).fit(*data); model.predict([[0, 0]])\n"
    code += "pyknn.leave_one_out(model, *data, [1])\n"
    for kept in [None, *uses.keys() - {"cli"}]:
        needed = {kept, "oracle"} if kept == "grading" else {kept}
        dropped = shutil.ignore_patterns(*uses.keys() - needed)
        shutil.copytree(ROOT / "pyknn", tmp_path / str(kept) / "pyknn", ignore=dropped)
        program = [sys.executable, "-ESc", code + uses.get(kept, "")]
        subprocess.run(program, cwd=tmp_path / str(kept), check=True)


@pytest.mark.parametrize("scale", ["minmax", "standard"])
def test_a_shrunk_model_keeps_the_scaling_and_fills_of_all_rows(scale, tmp_path):
    rng = np.random.default_rng(0)
    labels = np.arange(400) % 2
    rows = np.column_stack([labels * 5 + rng.normal(size=400), rng.normal(size=400) * 1000])
    model = KNeighborsClassifier(3, scale=scale, impute="median").fit(rows, labels)
    small = shrink(model, 2)
    pyknn.save(small, tmp_path / "small")
    for each in (small, pyknn.load(tmp_path / "small")):
        assert each.score(rows, labels) > 0.97
        assert each.dataset_.encoder().scaling == model.dataset_.encoder().scaling
        assert each.dataset_.encoder().fills == model.dataset_.encoder().fills
    assert_exports_alike(small, [[1, None], [4, 50]])
    small.set_params(algorithm="brute").partial_fit([[0, 0]], [0])
    assert small.dataset_.encoder().scaling == model.dataset_.encoder().scaling


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_a_mass_of_tied_voters_is_counted_and_not_listed(weights):
    rows, labels = [[i % 2] for i in range(600)], ["abc"[i % 7 % 3] for i in range(600)]
    model = KNeighborsClassifier(3, weights=weights, include_ties=True).fit(rows, labels)
    assert len(load(model)["nearest"]([0.5], None)) == 6
    assert_exports_alike(model, [[0], [0.3], [0.5], [1]])


def test_a_label_that_differs_only_in_type_is_not_learnt():
    module = load(KNeighborsClassifier(1).fit([[0]], ["7"]))
    with pytest.raises(ValueError, match="the label 7 has another type in the data"):
        module["learn"]([1], 7)
    assert module["CLASSES"] == ["7"]
