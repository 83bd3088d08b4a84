import copy
import math
import pickle
import pickletools
import statistics
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from strategies import METRICS, NORMS, problems

from pyknn import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    NearestNeighbors,
    leave_one_out,
)

FIXTURES = Path(__file__).parent / "fixtures"
NARROW = [1, 2, 3, 9, 33]
LINE = [[0], [1], [2], [7], [8]]
SCALES = st.sampled_from([None, "minmax", "standard"])


@pytest.mark.parametrize("algorithm", ["auto", "brute", "kd_tree", "packed"])
class TestHardCases:
    @pytest.mark.parametrize(
        ("rows", "query", "distances", "indices"),
        [
            ([[1.7e9], [1.7e9 + 3], [1.7e9 + 9]], [1.7e9 + 8], [1, 5, 8], [2, 1, 0]),
            (np.float32([[10000], [10001]]), np.float32([10001]), [0], [1]),
            (np.uint8([[116], [103]]), np.uint8([100]), [3], [1]),
            ([[7], [3], [9], [1]], [5], [2], [0]),
            ([[2], [2], [2], [1]], [0], [1, 2, 2, 2], [3, 0, 1, 2]),
            ([[3]] * 2000 + [[8]], [7], [1], [2000]),
        ],
        ids=["cancellation", "float32", "narrow integers", "equal", "prefix", "many duplicates"],
    )
    def test_neighbours(self, algorithm, rows, query, distances, indices):
        model = NearestNeighbors(algorithm=algorithm).fit(rows)
        for k in range(1, len(indices) + 1):
            assert model.kneighbors([query], k) == ([distances[:k]], [indices[:k]])

    @pytest.mark.parametrize(
        ("rows", "query", "options", "words"),
        [
            ([[2**53], [2**53 + 1]], [2**53], {}, "row 1, column 0"),
            ([[3e154], [2e154]], [0], {}, "overflows"),
            ([[1e-162], [0]], [0], {}, "underflows"),
            ([[5, 5], [math.nan, 0], [1, 1]], [0, 0], {}, "row 1, column 0"),
            ([[1], [2]], [0], {"n_neighbors": 3}, "only 2 rows"),
            ([[3, 4]], [0, 0], {"metric": "cosine"}, "query 0 is all zeros"),
            ([[0, 0]], [3, 4], {"metric": "cosine"}, "row 0 is all zeros"),
            ([[0], [1e-300]], [1e300], {"scale": "minmax"}, "overflows"),
            (
                [[0, 1], [1e-300, 0]],
                [1e300, 1],
                {"scale": "minmax", "metric": "cosine"},
                "overflows",
            ),
            ([[0], [1e-300]], [1e300], {"scale": "minmax", "metric": "chebyshev"}, "overflows"),
            ([[0], [1e200]], [0], {"scale": "standard"}, "column 0: its variance"),
        ],
    )
    def test_refusals(self, algorithm, rows, query, options, words):
        model = NearestNeighbors(**{"n_neighbors": 1, "algorithm": algorithm, **options})
        with pytest.raises(ValueError, match=words):
            model.fit(rows).kneighbors([query])

    def test_tied_vote(self, algorithm):
        model = KNeighborsClassifier(2, algorithm=algorithm).fit([[1], [4]], "za")
        assert model.predict([[0]]) == ["z"]
        assert model.set_params(tie_break="smallest").predict([[0]]) == ["a"]

    def test_self_among_duplicates(self, algorithm):
        model = NearestNeighbors(1, algorithm=algorithm).fit([[4, 4], [4, 4], [4, 4], [9, 9]])
        assert model.kneighbors(return_distance=False) == [[1], [0], [0], [0]]
        assert model.radius_neighbors(radius=0)[1] == [[1, 2], [0, 2], [0, 1], []]

    def test_zero_distance_takes_the_whole_weight(self, algorithm):
        model = KNeighborsRegressor(3, weights="distance", algorithm=algorithm)
        assert model.fit([[2], [2], [5]], [10, 20, 90]).predict([[2]]) == [15]

    @pytest.mark.parametrize("scale", ["minmax", "standard"])
    def test_constant_column(self, algorithm, scale):
        model = KNeighborsClassifier(1, scale=scale, algorithm=algorithm)
        assert model.fit([[0, 7], [5, 7], [10, 7]], "abc").predict([[9, 7], [9, 0]]) == ["c", "c"]

    def test_cosine_is_never_negative(self, algorithm):
        model = NearestNeighbors(1, metric="cosine", algorithm=algorithm).fit([[1, 1, 1]])
        assert model.kneighbors([[1, 1, 1]]) == ([[0]], [[0]])

    def test_reordered_columns(self, algorithm):
        model = KNeighborsClassifier(1, algorithm=algorithm)
        model.fit(pd.DataFrame({"w": [1, 50], "h": [50, 1]}), ["tall", "wide"])
        frame = pd.DataFrame({"h": [49], "w": [2]})
        for query in (frame, [frame.iloc[0]], [{"h": 49, "w": 2}], [[2, 49]], [pd.Series([2, 49])]):
            assert list(model.predict(query)) == ["tall"]
        assert list(model.feature_names_in_) == ["w", "h"]
        with pytest.raises(ValueError, match=r"missing: \['w'\], unknown: \['x'\]"):
            model.predict(frame.rename(columns={"w": "x"}))


class Refusal(str):
    """An error's message."""


def outcome(ask):
    try:
        return ask()
    except ValueError as error:
        return Refusal(error)


@given(problems(90, NARROW), SCALES, st.sampled_from(METRICS), st.integers(1, 30), st.booleans())
def test_partial_fit_equals_a_fresh_fit(problem, scale, metric, step, ask_between):
    rows, labels, queries, k = problem
    grown = KNeighborsClassifier(k, scale=scale, metric=metric, weights="distance")
    kept_rows, kept_labels = [], []
    for start in range(0, len(rows), step):
        more = rows[start : start + step], labels[start : start + step]
        if not isinstance(outcome(lambda more=more: grown.partial_fit(*more)), Refusal):
            kept_rows, kept_labels = kept_rows + more[0], kept_labels + more[1]
        if ask_between:
            outcome(lambda: grown.predict(queries))
    assert metric == "cosine" or kept_rows == rows
    fresh = KNeighborsClassifier(**grown.get_params())
    outcome(lambda: fresh.fit(kept_rows, kept_labels))
    for ask in ("kneighbors", "predict", "predict_proba"):
        answers = [outcome(lambda m=m, ask=ask: getattr(m, ask)(queries)) for m in (grown, fresh)]
        assert answers[0] == answers[1]


def test_partial_fit_leaves_the_large_part_alone():
    model = NearestNeighbors(scale="minmax").fit([[i] for i in range(1000)])
    large = model.dataset_.index().segments[0]
    for i in range(100):
        model.partial_fit([[i + 0.5]])
    assert model.dataset_.index().segments[0] is large and len(model.dataset_.index().segments) <= 5


def test_partial_fit_takes_up_new_settings():
    model = KNeighborsClassifier(1).fit([[3, 3]], "a").set_params(metric="manhattan")
    assert model.partial_fit([[0, 5]], "b").kneighbors([[0, 0]], 2) == ([[5, 6]], [[1, 0]])
    assert model.predict([[0, 0], [3, 3]]) == ["b", "a"]


@pytest.mark.parametrize("scale", [None, "minmax"])
@pytest.mark.parametrize("call", ["fit", "partial_fit"])
@pytest.mark.parametrize(
    "bad", [([[5], [math.nan]], "cc"), ([[5], [6]], "c"), ([[5], [6, 7]], "cc")]
)
def test_a_failed_call_leaves_the_model_as_it_was(scale, call, bad):
    model = KNeighborsClassifier(1, scale=scale).fit(LINE, "aaabb")
    before = pickle.dumps(model)
    with pytest.raises(ValueError):
        getattr(model, call)(*bad)
    assert pickle.dumps(model) == before and model.predict([[5]]) == ["b"]


def test_an_interrupted_partial_fit_leaves_the_model_as_it_was(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    model = KNeighborsClassifier(1, scale="minmax").fit(LINE, "aaabb")
    before = pickle.dumps(model)
    monkeypatch.setattr("pyknn.core.scaling.extent_of", interrupt)  # The rows are stored by then.
    with pytest.raises(KeyboardInterrupt):
        model.partial_fit([[5]], "c")
    assert pickle.dumps(model) == before


def test_changing_inputs_after_fit_changes_nothing():
    rows, labels = copy.deepcopy(LINE), list("aaabb")
    model = KNeighborsClassifier(1).fit(rows, labels)
    rows[4][0], labels[3] = 0, "z"
    model.classes_.clear()
    assert model.predict([[7], [9]]) == ["b", "b"] and model.classes_ == ["a", "b"]


@given(problems(30, NARROW))
def test_minmax_scaling_equals_numpy(problem):
    rows, _, _, k = problem
    scaled = reference.minmax(rows)[0]
    found = NearestNeighbors(k, scale="minmax").fit(rows).kneighbors(rows)
    assert list(zip(*found)) == [reference.neighbours(scaled, row, k) for row in scaled]


@given(problems(30, NARROW))
def test_standard_scaling_has_the_documented_bits(problem):
    rows, _, _, k = problem
    table = np.array(rows, dtype=float)
    centred = table - [statistics.fmean(column) for column in table.T]
    deviations = np.sqrt([statistics.fmean(column) for column in (centred * centred).T])
    scaled = centred / np.where(np.ptp(table, axis=0) > 0, deviations, np.inf)
    found = NearestNeighbors(k, scale="standard").fit(rows).kneighbors(rows)
    assert list(zip(*found)) == [reference.neighbours(scaled, row, k) for row in scaled]


@given(problems(25, NARROW), st.sampled_from(["uniform", "distance"]), st.booleans())
def test_leave_one_out_equals_refitting(problem, weights, regress):
    rows, labels, _, k = problem
    rows, labels = [*rows, rows[0]], [float(ord(label)) for label in [*labels, "a"]]
    kind = KNeighborsRegressor if regress else KNeighborsClassifier
    expected = {}
    for n in {1, k}:
        gaps = [
            kind(n, weights=weights)
            .fit(rows[:i] + rows[i + 1 :], labels[:i] + labels[i + 1 :])
            .predict([row])[0]
            - labels[i]
            for i, row in enumerate(rows)
        ]
        expected[n] = np.mean(np.square(gaps)) if regress else np.count_nonzero(gaps)
    assert leave_one_out(kind(weights=weights), rows, labels, [1, k]) == pytest.approx(expected)


def test_labels_come_back_as_given():
    labels = [1, "1", None, (1, 2), 1.0]
    for rows in (LINE, np.array(LINE)):
        model = KNeighborsClassifier(1).fit(rows, labels)
        assert list(map(repr, model.predict(rows))) == list(map(repr, labels))
        assert list(model.classes_) == labels[:4]


def test_labels_go_by_position_not_by_a_pandas_index():
    labels = pd.Series(list("aaabb"), index=[4, 3, 2, 1, 0])
    assert KNeighborsClassifier(1).fit(LINE, labels).predict([[0], [8]]).tolist() == ["a", "b"]


def test_lists_give_lists_and_arrays_give_arrays():
    for kind in (KNeighborsClassifier, KNeighborsRegressor):
        model = kind(2).fit(LINE, [0, 0, 0, 1, 1])
        assert type(model.predict(LINE)) is type(model.kneighbors()[0][0]) is list
        assert model.predict(np.array(LINE)).shape == (5,)
        assert [part.shape for part in model.kneighbors(np.array(LINE))] == [(5, 2), (5, 2)]
    distances, indices = NearestNeighbors().fit(np.array(LINE)).radius_neighbors()
    assert [row.tolist() for row in indices] == [[1], [0, 2], [1], [4], [3]]
    assert distances.shape == (5,) and distances[1].tolist() == [1, 1]


def test_a_callable_gets_its_arguments_as_they_are():
    model = NearestNeighbors(1, metric=lambda a, b, w: w.dot(np.abs(np.subtract(a, b))))
    for weights, distance in [([1, 2], 3), ([5, 2], 7)]:
        model.set_params(metric_params={"w": np.array(weights)}).partial_fit([[1, 1]])
        assert model.kneighbors([[0, 0]])[0] == [[distance]]


def test_callables():
    def gaussian(distances):
        return np.exp(-np.square(distances))

    def reverse(a, b):
        return 10 - abs(a[0] - b[0])

    for rows in (LINE, np.array(LINE)):
        model = KNeighborsRegressor(2, weights=gaussian).fit(rows, [0, 1, 0, 0, 0])
        assert model.predict([[0]]) == [pytest.approx(1 / (1 + math.e))]
        assert NearestNeighbors(1, metric=reverse).fit(rows).kneighbors([[0]]) == ([[2]], [[4]])


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"metric": "nope"}, ValueError, "metric is 'nope'; use a callable or one of"),
        ({"algorithm": "oak"}, ValueError, "algorithm is 'oak'"),
        ({"weights": "heavy"}, ValueError, "weights is 'heavy'"),
        ({"tie_break": "first"}, ValueError, "tie_break is 'first'"),
        ({"scale": True}, ValueError, "scale is True"),
        ({"metric_params": {"w": [1]}}, ValueError, "no use for metric_params ..w"),
        ({"metric_params": 3}, TypeError, "metric_params is 3"),
        ({"p": 0}, ValueError, "p is 0"),
        ({"p": "2"}, TypeError, "p is '2'"),
        ({"p": 500}, ValueError, "overflows"),
        ({"metric": lambda a, b: math.nan}, ValueError, "the metric returned nan"),
        ({"weights": lambda ds: [0] * len(ds)}, ValueError, "finite sum above 0"),
        ({"weights": lambda ds: [1]}, ValueError, "the weights has 1"),
    ],
)
def test_bad_parameters(options, error, words):
    with pytest.raises(error, match=words):
        KNeighborsClassifier(**options).fit(LINE, "aaabb").predict([[0]])


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: KNeighborsClassifier().predict(LINE), ValueError, "not fitted yet"),
        (lambda: KNeighborsClassifier().set_params(k=3), ValueError, "'k' is not a parameter"),
        (lambda: NearestNeighbors(radius=-1).fit(LINE), ValueError, "radius is -1"),
        (
            lambda: NearestNeighbors(radius=None).fit(LINE).radius_neighbors(),
            TypeError,
            "radius is None",
        ),
        (lambda: NearestNeighbors().fit(LINE).kneighbors(), ValueError, "only 4 rows"),
        (lambda: NearestNeighbors().fit(LINE).kneighbors([1]), ValueError, "Reshape your data"),
        (lambda: KNeighborsRegressor().fit(LINE, "aaabb"), ValueError, "target of row 0: 'a'"),
        (lambda: KNeighborsRegressor().fit(LINE, np.eye(5)), ValueError, "y has 5 columns"),
        (
            lambda: KNeighborsRegressor().fit(LINE, [1e308] * 5).predict(LINE),
            ValueError,
            "overflows",
        ),
        (lambda: leave_one_out(NearestNeighbors(), LINE, None, [1]), TypeError, "or regressor"),
        (
            lambda: leave_one_out(KNeighborsClassifier(), LINE, "aaabb", []),
            ValueError,
            "ks is empty",
        ),
        (lambda: leave_one_out(KNeighborsClassifier(), LINE, "aaabb", [5]), ValueError, "only 4"),
    ],
)
def test_bad_calls(call, error, words):
    with pytest.raises(error, match=words):
        call()


@given(problems(80, NARROW), SCALES, st.sampled_from(NORMS))
def test_a_pickle_gives_the_same_answers(problem, scale, metric):
    rows, labels, queries, k = problem
    model = KNeighborsClassifier(k, scale=scale, metric=metric).fit(rows, labels)
    loaded = pickle.loads(pickle.dumps(model))
    assert repr(loaded) == repr(model)
    assert loaded.kneighbors(queries) == model.kneighbors(queries)
    assert loaded.predict(queries) == model.predict(queries)


def test_a_pickle_holds_plain_data_only():
    frame = pd.DataFrame({"x": range(200)})
    model = KNeighborsClassifier(np.int64(3), scale="standard").fit(frame, np.arange(200) % 3)
    operations = pickletools.genops(pickle.dumps(model, protocol=3))
    named = [argument for operation, argument, _ in operations if operation.name == "GLOBAL"]
    assert named == ["pyknn.estimators KNeighborsClassifier"]


def test_models_stored_in_format_1_still_open():
    classifier, regressor, finder, unfitted = pickle.loads(
        (FIXTURES / "format1.pickle").read_bytes()
    )
    assert classifier.predict([{"h": 49, "w": 2}]) == ["tall"]
    assert classifier.classes_.tolist() == ["square", "tall", "wide"]
    assert (classifier.scale, classifier.tie_break) == ("minmax", "smallest")
    assert np.array_equal(
        classifier.kneighbors([[1, 50]], 3), ([[0, 1, math.sqrt(2)]], [[0, 2, 1]])
    )
    assert regressor.predict([[2], [3]]) == [15, 30]
    assert finder.partial_fit([[1, 0]]).radius_neighbors([[2, 0]]) == ([[0, 1]], [[2, 0]])
    assert unfitted.n_neighbors == 7 and not hasattr(unfitted, "classes_")


def test_a_newer_format_is_refused():
    with pytest.raises(ValueError, match="format 3.*upgrade pyknn"):
        NearestNeighbors().__setstate__({"format": 3})


def test_threads_share_a_model_even_while_it_rebuilds():
    rows = np.random.default_rng(0).integers(5, size=(900, 12)).tolist()
    model = NearestNeighbors(scale="standard").fit(rows[:600]).partial_fit(rows[600:])
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(model.kneighbors, [rows[:40]] * 8))
    assert found == [NearestNeighbors(scale="standard").fit(rows).kneighbors(rows[:40])] * 8


def test_scoring_against_labels_of_another_type_is_refused():
    model = KNeighborsClassifier(1).fit([[0], [5]], ["0", "1"])
    with pytest.raises(ValueError, match="differ in type"):
        model.score([[0], [5]], [0, 1])
    with pytest.raises(ValueError, match="differ in type or in spelling"):
        model.score([[0], [5]], ["0", "1.0"])
    assert model.score([[0], [5]], ["a", "b"]) == 0


def test_scoring_a_classifier_on_measurements_is_refused():
    rows, prices = [[i] for i in range(30)], [i + 0.25 for i in range(30)]
    model = KNeighborsClassifier(1).fit(rows, prices)
    with pytest.raises(ValueError, match="use KNeighborsRegressor"):
        model.score([[0.4]], [0.65])
    with pytest.raises(ValueError, match="use KNeighborsRegressor"):
        leave_one_out(model, rows, prices, 1)
    assert model.fit(rows, [0.5, 1.5] * 15).score(rows[:2], [0.5, 2.5]) == 0.5


@pytest.mark.parametrize("k", [1, np.int64(1), np.array(1), np.array([1])])
def test_leave_one_out_takes_any_integer(k):
    assert leave_one_out(KNeighborsClassifier(), LINE, "aaabb", k) == {1: 0}


def test_a_row_inside_the_radius_is_not_lost_to_overflow():
    model = NearestNeighbors(p=100).fit([[0], [5000]])
    with pytest.raises(ValueError, match="row 1, column 0: the distance overflows"):
        model.radius_neighbors([[0]], 10000)
    assert model.radius_neighbors([[0]], 1000) == ([[0]], [[0]])


def test_tiny_targets_survive_tiny_weights():
    model = KNeighborsRegressor(2, weights="distance").fit([[1e150], [2e150]], [1e-200] * 2)
    assert model.predict([[0]]) == [pytest.approx(1e-200, rel=1e-15, abs=0)]


@pytest.mark.parametrize("unit", [2.0**-700, 1, 2.0**700])
def test_r_squared_does_not_depend_on_the_unit(unit):
    model = KNeighborsRegressor(1).fit([[0], [1]], [0, 3 * unit])
    assert model.score([[0], [1]], [0, 4 * unit]) == 1 - 1 / 8


def test_a_new_label_on_every_row_costs_no_more_than_an_old_one():
    class Label:
        touches = 0

        def __hash__(self):
            Label.touches += 1
            return id(self)

    model = KNeighborsClassifier(1)
    for i in range(300):
        model.partial_fit([[i]], [Label()])
    assert Label.touches < 5 * 300 and len(model.classes_) == 300


def test_classes_follow_partial_fit():
    model = KNeighborsClassifier(1).fit([[0]], "m")
    for label, classes in [("m", "m"), ("a", "am"), ("z", "amz")]:
        assert model.classes_ and model.partial_fit([[1]], label).classes_ == list(classes)


def test_errors_carry_their_place():
    model = NearestNeighbors(1).fit([[0, 0], [0, 1e200]])
    with pytest.raises(ValueError) as caught:
        model.kneighbors([[0, 0]], 2)
    assert caught.value.place == {"query": 0, "row": 1, "column": 1}
    with pytest.raises(TypeError) as caught:
        model.partial_fit([[1, 2], [3, None]])
    assert pickle.loads(pickle.dumps(caught.value)).place == {"row": 1, "column": 1}
