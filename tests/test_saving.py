import gzip
import json
import math
import os
import pickle
import subprocess
import sys
import tracemalloc
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyknn
from pyknn import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors, Store
from pyknn.core.metrics import METRICS

FIXTURES = Path(__file__).parent / "fixtures"
SAMPLES = [(FIXTURES / f"format2.{name}.pyknn").read_bytes() for name in ("store", "classifier")]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("saving") / "model.pyknn"


def again(model, path):
    pyknn.save(model, path)
    return pyknn.load(path)


def test_what_was_stored_in_format_2_still_opens():
    pickled = pickle.loads((FIXTURES / "format2.pickle").read_bytes())
    saved = [pyknn.load(FIXTURES / f"format2.{name}.pyknn") for name in ("store", "classifier")]
    for store, classifier in (pickled, saved):
        assert list(store) == [7, "北"] and store[7] == ([0.5, 0], {"tags": ["x", None], "n": 1.0})
        assert store.search([0, 2]) == [("北", 0, None), (7, 1, store[7].data)]
        assert classifier.classes_ == [1, "b"] and classifier.include_ties
        query = {"town": "y", "age": None}
        assert classifier.kneighbors([query], 3) == ([[0, 1.5, 1.5]], [[1, 0, 2]])
        assert classifier.predict([query]) == ["b"]


@pytest.mark.parametrize(
    "options",
    [{}, {"metric": "cosine"}, {"scale": "standard"}, {"p": math.inf}, {"metric_params": {"p": 3}}],
    ids=str,
)
@pytest.mark.parametrize("kind", [KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors])
def test_a_loaded_estimator_answers_and_grows_as_the_saved_one(kind, options, path):
    rows = np.random.default_rng(0).integers(1, 4, (90, 5)).tolist()
    model = kind(np.int64(4), **options).fit(rows, np.arange(90) % 3)
    for ask in ("kneighbors", "predict")[: 1 + hasattr(model, "predict")]:
        answers = [getattr(each, ask)(rows[:9]) for each in (again(model, path), model)]
        assert np.array_equal(*answers)
    loaded = again(model, path)
    assert loaded.get_params() == model.get_params()
    np.testing.assert_equal(
        *(list(map(list, m.radius_neighbors(rows[:2], 1))) for m in (loaded, model))
    )
    for each in (model, loaded):
        each.partial_fit([[0.1, 1, 1, 1, 1]], [2])
    assert np.array_equal(loaded.kneighbors(), model.kneighbors())


def test_labels_and_names_come_back_as_given(path):
    labels = [1, "1", 1.0, True, None, -0.0, math.inf, 10**30, "\ud800\n"]
    frame = pd.DataFrame({0.5: range(len(labels))})
    loaded = again(KNeighborsClassifier(1).fit(frame, labels), path)
    assert repr(loaded.predict(frame).tolist()) == repr(labels)
    assert loaded.feature_names_in_.tolist() == [0.5]


@pytest.mark.parametrize(
    ("values", "code"),
    [
        ([0, 255], "B"),
        ([-128, 127], "b"),
        ([0, 256], "H"),
        ([-1, 128], "h"),
        ([0, 2**32 - 1], "I"),
        ([-(2**31), 2**31 - 1], "i"),
        ([0.5, 2.0**127], "f"),
        ([-1, 2**31 + 1], "d"),
        ([0.1, 1], "d"),
        ([0, 1e308], "d"),
    ],
)
def test_the_file_is_as_documented_and_has_the_narrowest_type(values, code, path):
    store = Store("manhattan")
    store.add("a", values)
    store.add("secret", values)
    store.remove("secret")
    assert again(store, path)["a"].vector == values
    version, header, rows = gzip.decompress(path.read_bytes()).split(b"\n", 2)
    assert (version, json.loads(header)["type"]) == (b"pyknn 2", code) and b"secret" not in header
    assert np.frombuffer(rows, "<" + code).tolist() == values


class Subclass(NearestNeighbors):
    pass


def fitted(label="a", row=(0,), **options):
    return KNeighborsClassifier(1, **options).fit([row], [label])


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ([], "a list cannot be saved"),
        (Subclass(), "a Subclass cannot be saved"),
        (NearestNeighbors(), "not fitted"),
        (Store(math.dist), "metric is a callable"),
        (fitted(weights=list), "weights is a callable"),
        (fitted(metric=math.dist).set_params(metric="l1"), "metric is a callable"),
        (fitted((1, 2)), r"the label is \(1, 2\), a tuple"),
        (fitted(np.datetime64(1, "ns")), "the label is .*datetime64"),
        (fitted(row={(1, 2): 0}), r"the column name is \(1, 2\)"),
        (fitted(row=[b"x"], categorical_features=[0]), "the category is b'x'"),
    ],
)
def test_what_cannot_be_saved_is_named_and_the_old_file_stays(model, words, path):
    path.write_bytes(b"old")
    with pytest.raises((TypeError, ValueError), match=words):
        pyknn.save(model, path)
    assert path.read_bytes() == b"old" and os.listdir(path.parent) == [path.name]


KILLED = """
import os, sys, pyknn, pyknn.files
store = pyknn.Store()
store.add("new", [1])
path, left = sys.argv[1], iter(range(int(sys.argv[2])))
def watch(frame, event, _):
    if frame.f_code.co_name == "replace_file" and next(left, None) is None:
        os._exit(9)
save = pyknn.save
sys.setprofile(watch)
save(store, path)
"""


def test_a_save_that_is_killed_at_any_point_leaves_a_whole_file(tmp_path):
    target, found = tmp_path / "store", []
    for moment in count():
        target.write_bytes(SAMPLES[0])
        command = [sys.executable, "-S", "-c", KILLED, target, str(moment)]
        status = subprocess.run(command, cwd=FIXTURES.parent.parent).returncode
        found.append(list(pyknn.load(target)))
        if status != 9:
            break
    old = found.count([7, "北"])
    assert status == 0 and old > 5 and found[old:] == [["new"]] * (len(found) - old) != []


def loaded_from(raw, path):
    """The model's state, or None if the file is refused in our own words."""
    path.write_bytes(raw)
    try:
        return pyknn.load(path).__getstate__()
    except ValueError as error:
        assert type(error) is ValueError and str(error).startswith(f"{path} cannot be loaded: ")
        return None


@given(st.sampled_from(SAMPLES), st.integers(0, 999), st.integers(0, 9), st.binary(max_size=4))
def test_a_damaged_file_is_refused_or_loses_nothing(path, raw, at, length, junk):
    at %= len(raw) + 1
    assert loaded_from(raw[:at] + junk + raw[at + length :], path) in (None, loaded_from(raw, path))


def test_every_cut_and_every_changed_value_is_noticed(path):
    raw = SAMPLES[0]
    for at in range(len(raw)):
        assert loaded_from(raw[:at], path) is None
        if at >= raw.index(b"pyknn"):
            assert loaded_from(raw[:at] + bytes([raw[at] ^ 1]) + raw[at + 1 :], path) is None


def rewritten(raw, rows=None, **changes):
    version, header, old_rows = gzip.decompress(raw).split(b"\n", 2)
    header = json.dumps({**json.loads(header), **changes}).encode()
    return gzip.compress(b"\n".join([version, header, old_rows if rows is None else rows]), 0)


KEYS = "kind params settings names arrays categories labels width type inherited".split()
ODD = [None, -1, 0, 3, 10**12, 1.5, "", "x", "d", [], [1], [[]], [[0, 1], [0, 1]], {}, {"a": 1}]


@pytest.mark.parametrize("raw", SAMPLES, ids=["store", "classifier"])
def test_a_header_that_makes_no_sense_gives_only_our_error(raw, path):
    for key in KEYS:
        states = [loaded_from(rewritten(raw, **{key: value}), path) for value in ODD]
        assert key == "arrays" or None in states


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        (b"", "not a file from pyknn.save"),
        (pickle.dumps(Store()), "not a file from pyknn.save"),
        (gzip.compress(b"a,b\n1,2\n"), "not a file from pyknn.save"),
        (gzip.compress(b"pyknn 3\n", 0), "format 3.*upgrade pyknn"),
        (SAMPLES[0][:-9], "cut short"),
        (SAMPLES[0] + b"x", "added to"),
        (rewritten(SAMPLES[0], np.float32([1, 1, 1, np.nan]).tobytes()), "not finite"),
        (rewritten(SAMPLES[0], labels=[[1, 0], [1, 0]]), "an id of their own"),
        (rewritten(SAMPLES[0], labels=[[1, 0], [None, 0]]), "neither text nor an integer"),
        (rewritten(SAMPLES[1], labels=[]), "each have a label"),
        (rewritten(SAMPLES[1], inherited=[[0, 0], [1, 1], []]), "scaling does not match"),
        (rewritten(SAMPLES[1], categories=[[1, ["x"]]]), "do not match their categories"),
        (rewritten(SAMPLES[1], categories=[["1", ["x", "y", None]]]), "their categories"),
        (rewritten(SAMPLES[1], categories=[[1, [["x"], "y", None]]]), "category is .'x'., a list"),
        (rewritten(SAMPLES[1], labels=[1, [1], 1]), "a label is .1., a list"),
        (rewritten(SAMPLES[1], labels="abc"), "do not match their labels"),
        (rewritten(SAMPLES[1], labels=[1, math.nan, 1]), "the label is NaN"),
        (rewritten(SAMPLES[1], kind="KNeighborsRegressor", params={}), "'b' is text"),
        (rewritten(SAMPLES[0], labels=[[1, 0], [2, math.nan]]), "not a JSON value"),
    ],
    ids=range(19),
)
def test_the_error_names_the_cause(raw, words, path):
    path.write_bytes(raw)
    with pytest.raises(ValueError, match=words):
        pyknn.load(path)


def test_a_small_file_cannot_fill_the_memory(path):
    path.write_bytes(gzip.compress(b"pyknn 2\n" + b" " * 20_000_000, 1))
    tracemalloc.start()
    with pytest.raises(ValueError, match="recompressed"):
        pyknn.load(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * path.stat().st_size


def test_ids_that_json_escapes_would_merge_stay_apart(path):
    store, ids = Store("l1"), ["\ud83d\ude00", "\U0001f600"]
    for id in ids:
        store.add(id, [1], {id: id})
    loaded = again(store, path)
    assert [(id, loaded[id].data) for id in loaded] == [(id, {id: id}) for id in ids]


def test_a_read_only_file_is_not_replaced(tmp_path):
    target = tmp_path / "model"
    target.write_bytes(b"old")
    target.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        pyknn.save(fitted(), target)
    assert target.read_bytes() == b"old" and os.listdir(tmp_path) == ["model"]


@pytest.mark.skipif(
    getattr(os, "geteuid", lambda: 1)() != 0, reason="only root can give files away"
)
def test_root_keeps_the_owner_of_a_file(tmp_path):
    target = tmp_path / "model"
    target.touch(0o600)
    os.chown(target, 1234, 4321)
    status = (pyknn.save(fitted(), target), target.stat())[1]
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (1234, 4321, 0o600)


@pytest.mark.skipif(os.name == "nt", reason="Windows limits the whole path")
def test_the_longest_file_name_can_be_saved(tmp_path):
    assert again(fitted(), tmp_path / ("m" * 255)).predict([[0]]) == ["a"]


def test_a_column_of_targets_stays_a_column(path):
    model = KNeighborsRegressor(1).fit([[0], [5]], [[10], [20]])
    for each in (model, again(model, path), pickle.loads(pickle.dumps(model))):
        assert each.partial_fit([[9]], [[30]]).predict([[4], [8]]) == [[20], [30]]


@pytest.mark.parametrize("last", [0.5, 0.1, None])
def test_wide_rows_take_four_bytes_a_value_only_if_all_of_them_can(last, path):
    rows = np.random.default_rng(0).random((150, 40), dtype="f").tolist()
    rows[-1][-1] = last
    model = NearestNeighbors(impute="median").fit(rows)
    assert again(model, path).kneighbors(rows[-2:]) == model.kneighbors(rows[-2:])
    assert model.__getstate__()["type"] == ("d" if last == 0.1 else "f")


@pytest.mark.parametrize("metric", METRICS)
def test_every_metric_answers_the_same_after_loading(metric, tmp_path):
    rows = [[1 / (1 + i % 7), (i * i % 5 - 2) / 3] for i in range(100)]
    model = pyknn.NearestNeighbors(4, metric=metric).fit(rows)
    pyknn.save(model, tmp_path / "model")
    assert pyknn.load(tmp_path / "model").kneighbors() == model.kneighbors()
