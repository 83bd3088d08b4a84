import enum
import math
import re
import struct
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import METRICS, problems

from pyknn import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors, export
from pyknn.embed import standalone

OPTIONS = st.fixed_dictionaries(
    {
        "metric": st.sampled_from([*METRICS, "minkowski"]),
        "p": st.sampled_from([1, 3]),
        "scale": st.sampled_from([None, "minmax", "standard"]),
        "weights": st.sampled_from(["uniform", "distance"]),
    }
)


def load(model):
    module = {}
    exec(export(model), module)
    return module


def outcome(ask, *args):
    try:
        return repr(ask(*args))
    except ValueError as error:
        return "refused " + re.sub("^(the query|query 0)[:,]? ?", "", str(error))


def assert_same_answers(model, module, queries):
    asks = {"kneighbors": lambda row: tuple(part[0] for part in model.kneighbors([row]))}
    for name in ("predict", "predict_proba"):
        if hasattr(model, name):
            asks[name] = lambda row, name=name: getattr(model, name)([row])[0]
    assert asks.keys() == module.keys() & {"kneighbors", "predict", "predict_proba"}
    # The template gets the same values too, so that a fault shows in the file that has it.
    values = {name: value for name, value in module.items() if name.isupper()}
    with mock.patch.multiple(standalone, create=True, **values):
        for name, ask in asks.items():
            for query in queries:
                expected = outcome(ask, query)
                assert outcome(getattr(standalone, name), query) == expected
                assert outcome(module[name], query) == expected


@settings(max_examples=settings.default.max_examples * 3 // 2)
@given(
    problems(30, [1, 2, 3, 9, 17, 49, 130], extreme=True),
    OPTIONS,
    st.sampled_from(["nearest", "smallest", None]),
)
def test_an_export_equals_its_model(problem, options, tie_break):
    rows, labels, queries, k = problem
    if tie_break:
        model = KNeighborsClassifier(k, tie_break=tie_break, **options)
    else:
        model, labels = KNeighborsRegressor(k, **options), [ord(label) / 7 for label in labels]
    if not outcome(model.fit, rows, labels).startswith("refused"):
        assert_same_answers(model, load(model), queries)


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
    assert_same_answers(model, load(model), queries)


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
    module = load(NearestNeighbors(1, scale="minmax").fit([[x, x] for x in column]))
    assert struct.calcsize(module["LAYOUT"]) == 2 * size
    assert list(module["records"]()) == [(x, x) for x in column]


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
    with pytest.raises(TypeError, match="model is a list"):
        export([])
    with pytest.raises(ValueError, match="not fitted"):
        export(NearestNeighbors())
    with pytest.raises(ValueError, match="2 names for 1 columns"):
        export(NearestNeighbors(1).fit([[0]]), columns=["a", "b"])
