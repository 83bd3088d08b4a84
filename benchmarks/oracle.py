"""The cost of an audit, a verdict and a recall."""

import pickle
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from datasets import BUNDLED, DATA, REAL
from scipy.spatial import cKDTree
from sklearn.neighbors import NearestNeighbors
from timing import print_table, shape, timed

from pyknn import Store, classify0, cli
from pyknn.oracle import Oracle, audit, audit_classifier, audit_store

K = 3


def brute(data, queries, k):
    return NearestNeighbors(n_neighbors=k, algorithm="brute").fit(data).kneighbors(queries)[1]


def inner_products(data, queries, k):
    return (-np.float32(queries) @ np.float32(data).T).argsort()[:, :k]


class StoreAdapter:
    def __init__(self, width):
        self.store = Store("euclidean")

    def add(self, items):
        for item in items:
            self.store.add(*item)

    def remove(self, ids):
        for id in ids:
            self.store.remove(id)

    def search(self, query, k, where):
        def is_allowed(tag):
            return (tag == where[1]) == (where[0] == "==")

        hits = self.store.search(query, k, where=is_allowed if where else None)
        return [hit.id for hit in hits], [hit.distance for hit in hits]

    def reopen(self):
        self.store = pickle.loads(pickle.dumps(self.store))


AUDITS = {
    "cKDTree, with distances": (audit, lambda data, queries, k: cKDTree(data).query(queries, k)),
    "NumPy, inner product": (
        partial(audit, metric="inner_product", precision="float32"),
        inner_products,
    ),
    "scikit-learn, brute": (audit, brute),
    "pyknn.classify0": (audit_classifier, classify0),
}
STUDENT = """
from numpy import *

def classify0(inX, dataSet, labels, k):
    votes = [labels[i] for i in ((dataSet - inX) ** 2).sum(axis=1).argsort()[:k]]
    return sorted(votes, key=votes.count, reverse=True)[0]
"""


def audits():
    for name, (run, function) in AUDITS.items():
        inside = []

        def clocked(*arguments, function=function, inside=inside):
            seconds, result = timed(lambda: function(*arguments))
            inside.append(seconds)
            return result

        seconds, report = timed(partial(run, clocked))
        result = "passes" if report else "fails"
        yield {
            "audit of": name,
            "s": seconds,
            "its own, s": seconds - sum(inside),
            "result": result,
        }


def store_audit():
    seconds, report = timed(partial(audit_store, StoreAdapter))
    assert report
    yield {"audit_store of": "pyknn.Store", "histories": report.cases, "s": seconds}


def recalls():
    """The second call with the same queries finds the true neighbours remembered."""
    for count, width in [(1000, 8), (20_000, 64)]:
        rows, queries = np.split(np.random.default_rng(0).random((count + 200, width)), [count])
        recall = partial(Oracle(rows).recall, queries, 10, cKDTree(rows).query(queries, 10)[1])
        (first, _), (second, _) = timed(recall), timed(recall)
        yield {"recall of 200 queries on": shape(rows), "first, s": first, "second, s": second}


def grading():
    """A right file takes longest, since it meets every case."""
    wrong = [STUDENT.replace(*edit) for edit in [("True", "False"), ("axis=1", "axis=0")]]
    classes = {
        "all right": [STUDENT] * 30,
        "15 right, 14 wrong, 1 endless": [STUDENT] * 15 + wrong * 7 + ["while True: pass"],
    }
    for name, sources in classes.items():
        with TemporaryDirectory() as folder, redirect_stdout(StringIO()) as output:
            paths = [Path(folder, f"{i}.py") for i in range(len(sources))]
            for path, source in zip(paths, sources):
                path.write_text(source)
            with redirect_stderr(StringIO()):
                seconds, _ = timed(partial(cli.run, ["grade", *map(str, paths)]))
        assert output.getvalue().count(": pass") == sources.count(STUDENT)
        yield {"grading 30 files": name, "s": seconds}


def checks(name, load):
    rows = load()[0]
    rows, queries = rows[1000:], rows[:1000]
    table = np.array(rows)

    def numpy_routine(query):
        return (((np.tile(query, (len(table), 1)) - table) ** 2).sum(axis=1) ** 0.5).argsort()[:K]

    def one_round():
        answering, answers = timed(lambda: list(map(numpy_routine, queries)))
        making, oracle = timed(lambda: Oracle(rows))
        checking, verdicts = timed(
            lambda: [oracle.check(q, K, a) for q, a in zip(queries, answers)]
        )
        assert all(verdicts)
        return answering, making, checking

    answering, making, checking = map(median, zip(*(one_round() for _ in range(5))))
    return {
        "1,000 answers on": name,
        "shape": shape(rows),
        "NumPy answers, s": answering,
        "making the oracle, s": making,
        "checking, s": checking,
        "NumPy over both": answering / (making + checking),
    }


def main():
    print_table(audits())
    print_table(store_audit())
    print_table(recalls())
    print_table(grading())
    sets = {name: REAL[name] for name in ("SIFT", "letter") if DATA}
    print_table(checks(*item) for item in {**sets, "blobs": BUNDLED["blobs"]}.items())
