"""Frames and named rows mean the same thing to every function that takes them."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import pyknn

FRAMES = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
COLUMNS = {"x": [0, 0, 9], "y": [9, 0, 0], "z": [0, 9, 0]}


def by_model(query, data, labels):
    return pyknn.KNeighborsClassifier(1).fit(data, labels).predict([query])[0]


def by_export(query, data, labels):
    module = {}
    exec(pyknn.export(pyknn.KNeighborsClassifier(1).fit(data, labels)), module)
    return module["predict"](query)


WAYS = {
    "classify0": lambda *problem: pyknn.classify0(*problem, 1),
    "explain": lambda *problem: pyknn.explain(*problem, 1).label,
    "model": by_model,
    "export": by_export,
    "oracle": lambda query, data, labels: labels[pyknn.oracle.Oracle(data).nearest(query, 1)[0]],
}
every_way = pytest.mark.parametrize("classify", WAYS.values(), ids=WAYS)


@FRAMES
@every_way
def test_a_frame_is_read_by_rows(frame, classify):
    assert classify([0, 9, 0], frame(COLUMNS), "abc") == "a"
    assert classify({"z": 0, "y": 0, "x": 9}, frame(COLUMNS), "abc") == "c"


@FRAMES
def test_autonorm_reads_a_frame_by_rows(frame):
    assert pyknn.autoNorm(frame(COLUMNS))[0] == [[0, 1, 0], [0, 0, 1], [1, 0, 0]]


@FRAMES
@pytest.mark.parametrize("other", [pd.DataFrame, pl.DataFrame, pa.table])
def test_frames_are_matched_by_name(frame, other):
    model = pyknn.KNeighborsClassifier(1).fit(frame(COLUMNS), "abc")
    assert list(model.feature_names_in_) == ["x", "y", "z"]
    assert list(model.predict(other(dict(reversed(COLUMNS.items()))))) == list("abc")
    with pytest.raises(ValueError, match=r"missing: \['z'\], unknown: \['w'\]"):
        model.predict(other(dict(zip("xyw", COLUMNS.values()))))


@FRAMES
@pytest.mark.parametrize(
    ("column", "words"),
    [([2**53 + 1], "cannot hold"), (np.array([5], dtype="M8[ns]"), "is not a real number")],
)
def test_no_column_is_converted_behind_our_back(frame, column, words):
    with pytest.raises(ValueError, match="row 0, column 1: .*" + words):
        pyknn.NearestNeighbors().fit(frame({"a": [0.5], "b": column}))


def sqlite_row():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.row_factory = sqlite3.Row
        return connection.execute("select 9 as v, 0 as u").fetchone()


def first_tuple(columns):
    return next(pd.DataFrame(columns).itertuples(index=False))


@every_way
@pytest.mark.parametrize(
    ("names", "query"),
    [
        ("uv", first_tuple({"v": [9], "u": [0]})),
        ("uv", pd.Series({"v": 9, "u": 0})),
        ("uv", pd.DataFrame({"v": [9], "u": [0]}).to_records(index=False)[0]),
        ("uv", sqlite_row()),
        ("uv", pd.Series([0, 9])),
        ([0, 1], pd.Series({1: 9, 0: 0})),
        ([0, 1], pd.Series({"v": 0, "u": 9})),
        ([1, 0], pd.Series([9, 0])),
        ([5, 7], {7: 9, 5: 0}),
        ([0.5, 1.5], pd.Series({1.5: 9, 0.5: 0})),
    ],
)
def test_names_count_where_both_sides_have_them(classify, names, query):
    assert classify(query, pd.DataFrame([[9, 0], [0, 9]], columns=list(names)), "ab") == "b"


@every_way
@pytest.mark.parametrize(
    ("names", "query"),
    [
        (["u", "v"], pd.Series({"v": 9, "U": 0})),
        (["u", "v"], {"u": 0, "v": 9, "w": 1}),
        (["u", "v"], {"u": 0}),
        (["a u", "a v"], first_tuple({"a v": [9], "a u": [0]})),
    ],
)
def test_names_that_differ_are_refused(classify, names, query):
    with pytest.raises(ValueError, match="the columns differ"):
        classify(query, pd.DataFrame([[9, 0], [0, 9]], columns=names), "ab")


@every_way
@pytest.mark.parametrize("data", [[[9, 0], [0, 9]], pd.DataFrame([[9, 0], [0, 9]])])
def test_a_dict_never_goes_by_position(classify, data):
    with pytest.raises(TypeError, match="must be a list"):
        classify({"v": 9, "u": 0}, data, "ab")


@every_way
@pytest.mark.parametrize("kind", [dict, pd.Series])
def test_named_rows_bring_their_names(classify, kind):
    data = [kind({"u": 9, "v": 0}), kind({"v": 9, "u": 0})]
    assert classify({"v": 8, "u": 1}, data, "ab") == "b"


def test_tuples_of_unnamed_columns_bring_no_names():
    rows = list(pd.DataFrame([[9, 0], [0, 9]]).itertuples(index=False))
    assert by_model(pd.Series({"u": 0, "v": 9}), rows, "ab") == "b"


def test_an_array_of_records_is_matched_by_name():
    frame = pd.DataFrame(COLUMNS)
    model = pyknn.KNeighborsClassifier(1).fit(frame.to_records(index=False), "abc")
    assert model.predict(frame[["z", "x", "y"]].to_records(index=False)).tolist() == list("abc")


def test_dates_stay_dates_as_labels():
    days = np.array(["2020-01-01", "2021-01-01"], dtype="M8[ns]")
    assert by_model([5], [[0], [5]], days) == pyknn.classify0([5], [[0], [5]], days, 1) == days[1]


@pytest.mark.parametrize("convert", [lambda frame: frame, pa.table], ids=["pandas", "pyarrow"])
def test_a_categorical_type_makes_numbers_categories(convert):
    frame = convert(pd.DataFrame({"zip": pd.Categorical([1, 2, 90]), "n": [0, 0, 0]}))
    model = pyknn.NearestNeighbors(3, categorical_features="auto").fit(frame)
    assert model.kneighbors([[1, 0]])[0].tolist() == [[0, 2**0.5, 2**0.5]]
    model.set_params(metric="manhattan").partial_fit([[7, 0]])
    assert model.kneighbors([[1, 0]])[0].tolist() == [[0, 2, 2]]


@pytest.mark.parametrize("wrap", [lambda y: y, lambda y: pa.table({"y": y})])
def test_a_null_in_a_dictionary_column_is_no_label(wrap):
    labels = pa.chunked_array([pa.array(["a", None, "b"]).dictionary_encode()])
    with pytest.raises(ValueError, match="row 1: the label is NaN or missing"):
        by_model([0], [[0], [1], [2]], wrap(labels))


def test_thousands_of_wrong_names_give_a_short_message():
    model = pyknn.NearestNeighbors(1).fit([{f"a{j}": 0 for j in range(20_000)}])
    with pytest.raises(ValueError, match="missing: .'a0', .*unknown: .'b0'") as caught:
        model.kneighbors([{f"b{j}": 0 for j in range(20_000)}])
    assert len(str(caught.value)) < 400


def test_a_file_in_utf_16_is_named_as_such(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n1,a\n", encoding="utf-16")
    with pytest.raises(ValueError, match="t.csv is UTF-16 text; give encoding='utf-16'$"):
        pyknn.read_table(tmp_path / "t.csv")
