"""The cost of a verdict."""

from statistics import median

import numpy as np
from datasets import BUNDLED, DATA, REAL
from scipy.spatial import cKDTree
from sklearn.neighbors import NearestNeighbors
from timing import print_table, shape, timed

from pyknn.oracle import Oracle, audit

K = 3
SEARCHES = {
    "cKDTree": lambda data, queries, k: cKDTree(data).query(queries, k)[1],
    "scikit-learn, brute": lambda data, queries, k: (
        NearestNeighbors(n_neighbors=k, algorithm="brute").fit(data).kneighbors(queries)[1]
    ),
}


def audits():
    for name, search in SEARCHES.items():
        seconds, report = timed(lambda search=search: audit(search))
        yield {"audit of": name, "s": seconds, "result": "passes" if report else "fails"}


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
    sets = {name: REAL[name] for name in ("SIFT", "letter") if DATA}
    print_table(checks(*item) for item in {**sets, "blobs": BUNDLED["blobs"]}.items())
