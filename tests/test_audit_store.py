"""`audit_store`, and approximate searches. sweep_audits.py runs the slower audits of stores."""

import math
import random

import pytest
from planted_stores import BROKEN, OPERATORS, FiltersLate, Ours, Plain, Tombstones, check_caught

from pyknn.oracle import audit, audit_store, histories
from pyknn.oracle.metrics import Rules
from pyknn.oracle.stores import History, Step

QUICK = {"histories": 6}  # This few histories are all small.


@pytest.mark.parametrize("name", ["tombstones", "saves escapes", "fails when empty"])
def test_a_failure_is_a_short_script_that_repeats_it(name):
    check_caught(*BROKEN[name], histories=14, operators=["=="])


def test_a_script_writes_a_tag_beyond_ascii_as_an_escape():
    added = [[Step("add", 0, (1.0,), "e\u0301")]]
    assert History(1, added, Rules()).script()[-1] == r"store.add([(0, [1.0], 'e\u0301')])"


def test_a_long_history_is_written_as_a_loop():
    store, most = BROKEN["loses a full block"]
    report = check_caught(store, most, histories=7, operators=[])
    assert "for id in range(" in str(report) and len(str(report)) < 500


def test_pyknns_store_passes_and_the_report_says_what_was_covered():
    class Cosine(Ours):
        metric = "cosine"

    report = audit_store(Cosine, metric="cosine", operators=["<"], **QUICK)
    assert report and report.recall is None
    assert "add, remove, reopen, filters with <, rows, their order, their distances" in str(report)
    assert not audit_store(Cosine, operators=[], **QUICK)


def test_a_bug_without_a_filter_is_reported_once_for_all_operators():
    (failure,) = audit_store(Tombstones, operators=list(OPERATORS), **QUICK).failures
    assert [method for method, _ in failure.calls] == ["add", "remove", "add", "search"]


def test_the_adapter_gets_only_what_it_is_promised():
    calls = []

    class Strict(Plain):
        def add(self, items):
            ids, vectors, tags = zip(*items)
            assert len(set(ids)) == len(ids) and min(ids) >= 0
            assert {type(x) for x in (*ids, *vectors, *tags)} == {int, list, str}
            super().add(items)

        def search(self, query, k, where):
            assert where is None and k > 0
            calls.append((query, k))
            return tuple(super().search(query, k, where))  # Two ids are not (ids, distances).

        def close(self):
            calls.append("close")

    assert audit_store(Strict, operators=(), **QUICK).cases == calls.count("close") == 6
    first = calls.copy()
    assert audit_store(Strict, operators=(), **QUICK) and calls == first * 2


def test_tags_have_every_length_and_large_histories_cross_block_sizes():
    assert {len(tag.encode()) for tags in histories.TAG_GROUPS for tag in tags} > set(range(21))
    history = histories.random_history(1, histories.LARGE_SIZES, Rules(), [], [])
    held = {}
    sizes = {len(held) for _, step, _ in history.calls(held) if step.k >= len(held)}
    assert {1023, 1024, 1025} <= sizes


@pytest.mark.parametrize(
    ("method", "function", "reason"),
    [
        ("search", lambda *_: None, "must be a list"),
        ("search", lambda *_: ["\x1b[2J"], "no row has the id '\\x1b[2J'"),
        ("__init__", lambda *_: 1 / 0, "it raised ZeroDivisionError"),
        ("close", lambda *_: 1 / 0, "it raised ZeroDivisionError"),
    ],
)
def test_a_broken_adapter_is_a_failure(method, function, reason):
    report = audit_store(type("Broken", (Plain,), {method: function}), operators=[], histories=1)
    assert not report and reason in str(report) and reason in repr(report)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"operators": "=="}, "operators is '=='"),
        ({"operators": ["like"]}, "operators is"),
        ({"histories": 0}, "histories is 0"),
        ({"histories": None}, "histories is None"),
        ({"metric": "dot"}, "metric is 'dot'"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        audit_store(Plain, **options)


def test_a_store_is_refused_in_place_of_its_class():
    with pytest.raises(TypeError, match="a class"):
        audit_store(Plain(2))


# Approximate searches


def changing(change):
    """A store whose search returns change(the true ids, all ids that are allowed, the filter)."""

    class Store(Plain):
        def search(self, query, k, where):
            ids = change(super().search(query, k, where), self.allowed(where), where)
            ids.sort(key=lambda id: math.dist(self.items[id][0], query))
            return ids

    return Store


def test_an_approximate_store_may_miss_and_gets_its_recall():
    draw = random.Random(0)
    lossy = changing(lambda ids, *_: [id for id in ids if draw.random() < 0.8])
    report = audit_store(lossy, approximate=True, operators=["=="], **QUICK)
    assert report and 0.75 < report.recall < 0.85 and f"{report.recall:.1%}" in str(report)
    assert not audit_store(lossy, operators=[], histories=1)
    assert audit_store(FiltersLate, approximate=True, operators=[], **QUICK).recall == 1


def test_a_store_that_finds_nothing_under_a_filter_does_not_pass():
    store = changing(lambda ids, _, where: [] if where and where[0] == "==" else ids)
    report = audit_store(store, approximate=True, operators=["==", "!="], **QUICK)
    assert {failure.kind for failure in report.failures} == {"recall"}
    assert "searches filtered with == among few rows have a recall of only 0.0%" in str(report)


@pytest.mark.parametrize("name", ["resurrects", "ignores case", "keeps the old vector"])
def test_an_approximate_store_must_not_return_wrong_hits(name):
    report = audit_store(BROKEN[name][0], approximate=True, operators=["=="], histories=14)
    assert not report and report.failures[0].kind in ("range", "filter", "order")


def ranking(rows_seen, change=list):
    def search(data, queries, k):
        rows = rows_seen(range(len(data)), k)
        return [change(sorted(rows, key=lambda i: math.dist(data[i], q))[:k]) for q in queries]

    return search


def test_an_approximate_search(monkeypatch):
    monkeypatch.setattr("pyknn.oracle.audits.STAGES", [["basics", "rows"]])
    options = {"approximate": True, "max_rows": 130, "max_columns": 3}
    report = audit(ranking(lambda rows, k: [i for i in rows if i % 5 != 4]), **options)
    assert report and 0.7 < report.recall < 0.95
    guessing = audit(ranking(lambda rows, k: rows[:k]), **options)
    assert "searches among many rows have a recall of only" in str(guessing)
    assert not audit(ranking(lambda rows, k: []), **options)
    backwards = audit(ranking(lambda rows, k: rows, lambda ids: ids[::-1]), **options)
    assert [failure.kind for failure in backwards.failures] == ["order"]
