import copy
import math
import pickle
import tempfile
from array import array
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from interrupting import interrupted
from strategies import METRICS, problems

import pyknn
from pyknn import NearestNeighbors, Store

IDS = st.sampled_from(["a", "b", "1", 1, 2, -5, "猫"])
VECTORS = st.lists(st.sampled_from([1, 2, 3, -1, 0.1, 1e6]), min_size=3, max_size=3)
DATA = st.sampled_from([None, 0, 1.0, True, "x", [1, [2]], {"tag": "x"}])
FILTERS = [None, bool, lambda data: data == "x", lambda data: False]


class StoreMachine(RuleBasedStateMachine):
    """The model is a dict, in order of adding, and a sort."""

    @initialize(metric=st.sampled_from(METRICS))
    def start(self, metric):
        self.store, self.plain, self.numbers = Store(metric), {}, count(10)

    @rule(id=IDS, vector=VECTORS, data=DATA)
    def add(self, id, vector, data):
        self.store.add(id, vector, data)
        self.plain.pop(id, None)
        self.plain[id] = vector, data

    @rule(items=st.lists(st.tuples(VECTORS, DATA), min_size=1, max_size=5))
    def add_many(self, items):
        for vector, data in items * 15:
            self.add(next(self.numbers), vector, data)

    @rule(step=st.integers(1, 3), start=st.integers(0, 5))
    def remove(self, step, start):
        for id in list(self.plain)[start::step]:
            self.store.remove(id)
            del self.plain[id]

    @rule(id=IDS, fault=st.sampled_from([([1, math.nan, 1], None), ([1, 1, 1], {1, 2})]))
    def fail(self, id, fault):
        with pytest.raises((TypeError, ValueError)):
            self.store.add(id, *fault)

    @rule(as_pickle=st.booleans())
    def save_and_load(self, as_pickle):
        with tempfile.TemporaryDirectory() as folder:
            pyknn.save(self.store, Path(folder, "store"))
            loaded = pyknn.load(Path(folder, "store"))
        self.store = pickle.loads(pickle.dumps(self.store)) if as_pickle else loaded

    @rule(
        query=VECTORS,
        k=st.sampled_from([1, 3, 50]),
        where=st.sampled_from(FILTERS),
        at=st.integers(0, 9),
    )
    def search(self, query, k, where, at):
        items = [(id, *item) for id, item in self.plain.items() if not where or where(item[1])]
        rows = [vector for _, vector, _ in items]
        pairs = zip(*reference.neighbours(rows, query, k, self.store.metric)) if rows else []
        hits = [(items[i][0], distance, items[i][2]) for distance, i in pairs]
        assert self.store.search(query, k, where=where) == hits
        radius = hits[at % len(hits)][1] if hits else 1
        inside = [hit for hit in hits if hit[1] <= radius]
        assert self.store.search(query, k, where=where, radius=radius) == inside

    @invariant()
    def holds_the_same(self):
        assert list(self.store) == list(self.plain) and len(self.store) == len(self.plain)
        for id in list(self.plain)[-3:]:
            vector, data = self.store[id]
            assert id in self.store and (vector, repr(data)) == (
                self.plain[id][0],
                repr(self.plain[id][1]),
            )


TestStore = StoreMachine.TestCase
TestStore.settings = settings(max_examples=settings.default.max_examples // 3)


def store_of(rows, metric="euclidean"):
    store = Store(metric)
    for i, row in enumerate(rows):
        store.add(i, row, i)
    return store


def outcome(ask):
    try:
        return ask()
    except ValueError as error:
        return str(error).rpartition(";")[2]


@given(problems(40, [1, 2, 9, 40], extreme=True), st.sampled_from(METRICS))
def test_the_first_queries_scan_and_later_ones_use_an_index_with_the_same_answers(problem, metric):
    rows, _, queries, k = problem
    model = NearestNeighbors(k, metric=metric)
    if isinstance(outcome(lambda: model.fit(rows)), str):
        return
    store = store_of(rows, metric)
    for query in queries * 2:
        expected = outcome(lambda q=query: list(zip(*(part[0] for part in model.kneighbors([q])))))
        assert outcome(lambda q=query: [hit[1:] for hit in store.search(q, k)]) == expected


@pytest.mark.parametrize("metric", ["haversine", "great_circle_km"])
def test_a_scan_of_places_equals_the_tree(metric):
    rows = np.random.default_rng(0).integers(-15, 16, (300, 2)) / 10
    expected = NearestNeighbors(9, metric=metric).fit(rows).kneighbors(rows[:6])[1].tolist()
    store = store_of(rows, metric)
    assert [[hit.id for hit in store.search(row, 9)] for row in rows[:6]] == expected


def test_an_index_is_built_only_once_it_pays():
    store, built = store_of([[i] for i in range(100)]), []
    for _ in range(6):
        assert store.search([7], 1)[0].id == 7
        built.append(store._state[0]._indexed is not None)
    assert built == [False] * 4 + [True] * 2


def test_a_selective_filter_measures_only_its_matches():
    measured = []
    store = store_of(
        [[i] for i in range(2000)], lambda a, b: measured.append(b) or abs(a[0] - b[0])
    )
    for _ in range(6):
        measured.clear()
        hits = store.search([0], 2, where=lambda data: data % 500 == 499)
        assert [hit.id for hit in hits] == [499, 999] and len(measured) == 4


def test_removed_rows_give_their_space_back():
    store = store_of([[i] for i in range(100)])
    for i in range(1000):
        store.add(i % 100, [i])
    assert store._state[0].count <= 201
    for id in store:
        store.remove(id)
    assert store._state[0].count <= 3 and store.search([0]) == []
    store.add("wider", [1, 2])


@pytest.mark.parametrize(
    "call", [lambda s: s.add(1, [7, 1]), lambda s: s.add(9, [7, 1]), lambda s: s.remove(1)]
)
def test_an_interrupted_call_takes_effect_whole_or_not_at_all(call):
    def prepared():
        store = store_of([[i, 1] for i in range(5)], "cosine")
        for id in (2, 3, 4):  # The next call gives their space back.
            store.remove(id)
        return store

    def contents(store):
        store.add("last", [3, 3])
        return [(id, store[id]) for id in store], store.search([1, 0], 9)

    after = prepared()
    call(after)
    allowed = [contents(prepared()), contents(after)]
    for moment in count():
        store = prepared()
        was_interrupted = interrupted(lambda s=store: call(s), moment)
        assert contents(store) in allowed[not was_interrupted :]
        if not was_interrupted:
            break
    assert moment > 50


def test_nothing_is_shared_with_the_caller():
    store, vector, data = Store(), [1, 2], {"tags": ["a"], "pair": (1, np.int8(2))}
    store.add(np.int64(7), vector, data)
    twin = copy.copy(store)
    for owner in (data, store[7].data, store.search([1, 2])[0].data):
        owner["tags"].clear()
    vector[0] = store[7].vector[0] = 9
    twin.remove(7)
    assert (
        repr([*store, store[7]])
        == "[7, Item(vector=[1.0, 2.0], data={'tags': ['a'], 'pair': [1, 2]})]"
    )
    assert repr(store) == "<Store of 1 items, metric='cosine'>"


LOOP = []
LOOP.append(LOOP)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda s: s.add(1.5, [1, 2]), TypeError, "the id is 1.5"),
        (lambda s: s.add(True, [1, 2]), TypeError, "the id is True"),
        (lambda s: s.add("x", [1]), ValueError, "^id 'x' has 1 columns; give it 2"),
        (lambda s: s.add("x", [1, None]), TypeError, "^id 'x', column 1: None .* drop the row$"),
        (lambda s: s.add("x", [1, 2], {1: 2}), TypeError, "^id 'x': {1: 2} is not a JSON value"),
        (lambda s: s.add("x", [1, 2], math.nan), TypeError, "nan is not a JSON value"),
        (lambda s: s.add("x", [1, 2], LOOP), ValueError, "holds itself"),
        (lambda s: Store().add("x", [0, 0]), ValueError, "^id 'x' is all zeros"),
        (lambda s: s.add("x", b"12"), TypeError, "^id 'x' must be a list of numbers, not bytes"),
        (lambda s: s.search("hi"), TypeError, "embed a text first"),
        (lambda s: s.search([array("f", [1, 2])]), TypeError, "give flat rows"),
        (lambda s: s.remove("x"), KeyError, "x"),
        (lambda s: s["x"], KeyError, "x"),
        (lambda s: s.search([1]), ValueError, "^the query has 1 columns"),
        (lambda s: s.search([1, 1e200]), ValueError, "^id 0, column 1: the distance overflows"),
        (lambda s: s.search([1, 2], 0), ValueError, "k is 0"),
        (lambda s: s.search([1, 2], radius=-1), ValueError, "radius is -1"),
        (lambda s: s.search([1, 2], where={"a": 1}), TypeError, "give a function"),
        (lambda s: s.search([1, 2], where=lambda data: 1 / data), ZeroDivisionError, "zero"),
        (lambda s: Store("angle"), ValueError, "metric is 'angle'"),
    ],
)
def test_a_refused_call_changes_nothing(call, error, words):
    store = store_of([[1, 2]])
    with pytest.raises(error, match=words):
        call(store)
    assert store.search([1, 2]) == [(0, 0, 0)]


def test_named_vectors_are_matched_by_name():
    store = Store("euclidean")
    store.add("plain", [0, 0])
    store.add("named", pd.Series({"x": 1, "y": 9}))
    store.add("dict", {"y": 5, "x": 1})
    for each in (store, pickle.loads(pickle.dumps(store))):
        hits = each.search(pd.Series({"y": 9, "x": 1}), 2)
        assert [(hit.id, hit.distance) for hit in hits] == [("named", 0), ("dict", 4)]
        with pytest.raises(ValueError, match="the query: the columns differ"):
            each.search({"x": 1, "z": 9})


@pytest.mark.parametrize("bad", [3, 150, 299])
@pytest.mark.parametrize("rows", [[[i] for i in range(300)], [[0]] * 300], ids=["apart", "equal"])
def test_an_error_in_a_filter_is_never_swallowed(rows, bad):
    store = store_of(rows)
    for _ in range(6):  # Before and after the index is built.
        with pytest.raises(StopIteration):
            store.search([0], 300, where=lambda data: data != bad or next(iter(())))


def test_a_huge_k_finds_every_duplicate():
    store = store_of([[0]] * 300)
    for _ in range(6):
        assert [hit.id for hit in store.search([0], 10**20, radius=1)] == list(range(300))
