"""Whole audits of every planted bug and of many right implementations.

They take a few minutes, so pytest runs them only when this file is named, as in `.ci/run`.
"""

# ruff: noqa: F811
import math
import random
from collections import Counter
from itertools import chain

import numpy as np
import pytest
from planted import BOOK, BUGS, SLIPS
from planted_stores import BROKEN, OPERATORS, Ours, Plain, check_caught
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from test_audit import (
    METRICS,
    SMALL,
    TINY,
    check_found,
    check_slip,
    defined,
    estimator,
    only,  # noqa: F401
    plain,
)

import pyknn
from pyknn.oracle import audit, audit_classifier, audit_store
from pyknn.oracle.families import CLASSIFIER_STAGES, STAGES

# Going straight to the family that shows a bug saves time. Those in LATE are slow to shrink too.
FOUND_BY = {
    **dict.fromkeys(["16 rows when wide", "127 columns", "512 columns"], "columns"),
    **dict.fromkeys(["tail of 512", "byte indices"], "rows"),
    "dot product for many rows": "large",
    "stale buffer": "batches",
    "approximate": "trees",
}


LATE = {
    "shortlist on 64 columns": "embeddings",
    "shortlist by signs": "embeddings",
    "16-bit indices": "extremes",
    "dot product for a batch": "large",
}


@pytest.mark.parametrize("name", LATE)
def test_bugs_that_need_a_large_case_are_caught_and_briefly_told(name, only, monkeypatch):
    only([LATE[name]])
    monkeypatch.setattr("pyknn.oracle.minimiser.BUDGET", 0)
    (failure,) = audit(BUGS[name]).failures
    assert not failure.cause and len(str(failure)) < 7000


@pytest.mark.parametrize("name", [name for name in BUGS if name not in LATE])
def test_planted_bugs_are_caught_and_minimised(name, only):
    only([FOUND_BY[name]] if name in FOUND_BY else chain(*STAGES))
    check_found(name)


def test_a_fault_of_large_batches_is_told_in_two_rows_and_the_batch_size(only):
    only(["large"])

    def search(data, queries, k):
        X, Q = np.array(data), np.array(queries)
        if len(Q) < 1000 or X.shape[1] < 128:
            return cdist(Q, X).argsort()[:, :k]
        return ((X * X).sum(1) - 2 * Q @ X.T + (Q * Q).sum(1, keepdims=True)).argsort()[:, :k]

    (failure,) = audit(search, max_rows=8).failures
    assert len(failure.data) == 2 and "in a batch of 1,000: " in failure.reason
    assert "] * 1000\n" in str(failure) and len(str(failure)) < 600


def rounded_to(convert, metric):
    def search(data, queries, k):
        return plain(metric, "f8", np.arange)(
            convert(np.array(data)), convert(np.array(queries)), k
        )

    return search


@pytest.mark.parametrize(
    ("search", "metric", "tolerance"),
    [
        (rounded_to(np.float16, "euclidean"), "euclidean", 0.001),
        (rounded_to(np.float16, "cosine"), "cosine", 0.002),
        (rounded_to(np.float16, "inner_product"), "inner_product", 0.001),
        (rounded_to(lambda x: (x * 127).round(), "euclidean"), "euclidean", 0.03),
        (BUGS["dot product"], "sqeuclidean", 1e-12),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # float16 overflows without a tolerance.
def test_a_tolerance_admits_narrow_formats_but_no_plain_fault(search, metric, tolerance, only):
    only(["basics", "offsets", "scales", "near_ties", "shapes"])
    assert f"tolerance of {tolerance}" in str(
        audit(search, metric=metric, tolerance=tolerance, **TINY)
    )
    assert not audit(search, metric=metric, **TINY)
    assert not audit(BUGS["first row"], metric=metric, tolerance=tolerance)


def test_each_kind_of_fault_is_reported_once():
    def search(data, queries, k):
        if len(queries) > 1000:
            raise MemoryError
        return BUGS["float32"](data, queries, k)  # Several families catch this.

    misranked, raised = audit(search, **TINY).failures
    assert "is nearer than" in misranked.reason and "MemoryError" in raised.reason


RIGHT = {
    "cKDTree": lambda data, queries, k: cKDTree(data).query(queries, k),
    "ball_tree": estimator(NearestNeighbors, algorithm="ball_tree", leaf_size=1),
    "packed": estimator(pyknn.NearestNeighbors, algorithm="packed"),
}


@pytest.mark.parametrize("name", RIGHT)
def test_right_searches_raise_no_alarm(name):
    report = audit(RIGHT[name], **({} if name == "cKDTree" else SMALL))
    assert report and report.cases > 200 and "passed" in repr(report), str(report)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # The too narrow formats overflow.
@pytest.mark.parametrize("metric", METRICS)
def test_each_metric_and_precision(metric, only):
    only(name for name in STAGES[1] if name not in ("trees", "columns", "rows", "batches"))
    shuffle = np.random.default_rng(0).permutation
    if metric != "inner_product":
        model = pyknn.NearestNeighbors(metric=metric)
        assert audit(lambda X, Q, k: model.fit(X).kneighbors(Q, k), metric=metric, **TINY)
    assert audit(plain(metric, "f4", shuffle), metric=metric, precision="float32", **TINY)
    for dtype, precision in [("f4", "float64"), ("f2", "float32"), ("f8", "exact")]:
        report = audit(plain(metric, dtype, shuffle), metric=metric, precision=precision, **TINY)
        assert bool(report) == (metric == "hamming")  # Counting loses nothing in a narrow format.


@pytest.mark.parametrize(("old", "new", "cause", "step"), SLIPS, ids=[s[1] for s in SLIPS])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # Roots of negative sums.
def test_faulty_classifiers_are_caught_and_given_no_wrong_cause(old, new, cause, step, only):
    only(chain(*CLASSIFIER_STAGES), "CLASSIFIER_STAGES")
    check_slip(old, new, cause, step)


@pytest.mark.parametrize("group", [None, "ordinary"])
@pytest.mark.parametrize("order", [list, sorted, lambda votes: sorted(votes, reverse=True)])
def test_looking_rows_up_by_distance_is_shown_in_three_rows(order, group):
    def classify0(inX, dataSet, labels, k):
        d = [math.dist(inX, row) for row in dataSet]
        votes = [labels[d.index(x)] for x in sorted(d)[:k]]
        return max(order(votes), key=votes.count)

    (failure,) = audit_classifier(classify0, group=group, max_rows=30, max_columns=12).failures
    assert (failure.kind, failure.cause_key, len(failure.data)) == ("label", "found_by_distance", 3)
    assert failure.answer == classify0(failure.query, failure.data, failure.labels, failure.k)
    assert failure.expected == [max(failure.labels, key=failure.labels.count)] != [failure.answer]


GROUPS = "ordinary text_labels integer_labels large_offsets fine_precision k_equals_n".split()


@pytest.mark.parametrize(
    ("old", "new", "failing"),
    [
        ("ranked[0][0]", "int(ranked[0][0])", {"text_labels"}),
        (
            "ranked[0][0]",
            "bincount(array(labels)[order[:k]], minlength=len(set(labels))).argmax()",
            {"text_labels", "integer_labels"},
        ),
        ("distances.argsort()", "distances.argpartition(k)", {"k_equals_n"}),
        ("distances.argsort()", "distances.round(9).argsort()", {"fine_precision"}),
        (
            "(diffMat**2).sum(axis=1)**0.5",
            "(dataSet**2).sum(1) - 2 * dataSet @ inX + inX @ inX",
            {"large_offsets"},
        ),
    ],
)
def test_each_assumption_fails_only_its_own_groups(old, new, failing):
    classify0 = defined(BOOK.replace(old, new))
    reports = {g: audit_classifier(classify0, arrays=True, group=g, **TINY) for g in GROUPS}
    assert {group for group in GROUPS if not reports[group]} == failing
    assert not audit_classifier(classify0, arrays=True, **TINY)


def with_ties_by(row_order, choose):
    """A right classifier: row_order(i) sorts equal rows, and choose(labels) settles a tied vote."""

    def classify0(inX, dataSet, labels, k):
        order = sorted(range(len(labels)), key=lambda i: (math.dist(inX, dataSet[i]), row_order(i)))
        votes = Counter(labels[i] for i in order[:k])
        return choose([label for label in votes if votes[label] == max(votes.values())])

    return classify0


DRAW = random.Random(0)


RIGHT_CLASSIFIERS = {
    "the book": defined(BOOK),
    "last row, largest label": with_ties_by(lambda i: -i, max),
    "at random": with_ties_by(lambda i: DRAW.random(), DRAW.choice),
    "classify0": pyknn.classify0,
    "estimator": lambda x, X, y, k: pyknn.KNeighborsClassifier(k).fit(X, y).predict([x])[0],
}


@pytest.mark.parametrize("name", RIGHT_CLASSIFIERS)
def test_right_classifiers_raise_no_alarm(name, only):
    if name not in ("the book", "classify0"):
        only(["samples", "close_votes", "duplicates", "ties", "near_ties"], "CLASSIFIER_STAGES")
    report = audit_classifier(RIGHT_CLASSIFIERS[name], arrays=name == "the book")
    assert report and "Checked: labels" in str(report), str(report)


def test_scikit_learns_tree_classifier_passes_the_whole_audit():
    def classify0(inX, dataSet, labels, k):
        return KNeighborsClassifier(k, algorithm="kd_tree").fit(dataSet, labels).predict([inX])[0]

    assert audit_classifier(classify0)


@pytest.mark.parametrize("name", BROKEN)
def test_broken_stores_are_caught_in_a_few_calls(name):
    check_caught(*BROKEN[name], operators=list(OPERATORS))


@pytest.mark.parametrize("store", [Plain, Ours])
def test_right_stores_pass(store):
    assert audit_store(store, operators=list(OPERATORS))


@pytest.mark.parametrize("metric", METRICS[1:-1])
@pytest.mark.parametrize("options", [{}, {"precision": "float32"}, {"tolerance": 1e-3}])
def test_a_right_store_passes_in_each_metric(metric, options):
    store = type("Store", (Ours,), {"metric": metric})
    assert audit_store(store, metric=metric, operators=["!="], histories=13, **options)
