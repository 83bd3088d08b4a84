"""Other ways to classify one query. Each takes (rows, labels, k) and returns a function."""

import heapq
import io
import math
import subprocess
import sys
import tempfile
import zipfile
from functools import cache
from importlib import import_module
from itertools import repeat
from operator import itemgetter
from pathlib import Path

import kdtree
import numpy as np
from scipy.spatial import cKDTree
from sklearn.neighbors import KNeighborsClassifier

import pyknn

RELEASE = "3352f36"  # The commit of version 0.1.0.


def vote(indices, labels):
    counts = {}
    for i in indices:
        counts[labels[i]] = counts.get(labels[i], 0) + 1
    return sorted(counts.items(), key=itemgetter(1), reverse=True)[0][0]


def plain_cosine(a, b):
    norms = math.sqrt(sum(x * x for x in a) * sum(y * y for y in b))
    return 1 - sum(x * y for x, y in zip(a, b)) / norms


PLAIN_DISTANCES = {
    "euclidean": lambda q, rows: [math.sqrt(sum((x - y) ** 2 for x, y in zip(q, r))) for r in rows],
    "manhattan": lambda q, rows: [sum(abs(x - y) for x, y in zip(q, r)) for r in rows],
    "chebyshev": lambda q, rows: [max(abs(x - y) for x, y in zip(q, r)) for r in rows],
    "hamming": lambda q, rows: [sum(x != y for x, y in zip(q, r)) / len(q) for r in rows],
    "cosine": lambda q, rows: [plain_cosine(q, r) for r in rows],
}


def plain_loop(rows, labels, k, metric="euclidean"):
    def classify(query):
        distances = PLAIN_DISTANCES[metric](query, rows)
        return vote(sorted(range(len(rows)), key=distances.__getitem__)[:k], labels)

    return classify


def dist_scan(rows, labels, k):
    rows = list(map(tuple, rows))

    def classify(query):
        distances = list(map(math.dist, repeat(tuple(query)), rows))
        return vote(heapq.nsmallest(k, range(len(rows)), key=distances.__getitem__), labels)

    return classify


def numpy_routine(rows, labels, k, kind=None):
    """The book's steps. Only kind="stable" breaks ties as pyknn does; the default is quicker."""
    table = np.array(rows)

    def classify(query):
        distances = ((np.tile(query, (len(table), 1)) - table) ** 2).sum(axis=1) ** 0.5
        return vote(distances.argsort(kind=kind)[:k], labels)

    return classify


class Point(tuple):
    """A row that remembers its number, for PyPI's kdtree."""


def pypi_kdtree(rows, labels, k):
    points = list(map(Point, rows))
    for i, point in enumerate(points):
        point.number = i
    tree = kdtree.create(points)
    return lambda query: vote([node.data.number for node, _ in tree.search_knn(query, k)], labels)


def scikit_learn(rows, labels, k):
    model = KNeighborsClassifier(k).fit(rows, labels)
    return lambda query: model.predict([query])[0]


def scipy_tree(rows, labels, k):
    tree = cKDTree(rows)
    return lambda query: vote(tree.query(query, k)[1], labels)


@cache
def released():
    """Version 0.1.0 of the package, taken from the repository's history."""
    command = ["git", "archive", "--format=zip", "--prefix=released/", f"{RELEASE}:pyknn"]
    archive = subprocess.check_output(command, cwd=Path(__file__).resolve().parent.parent)
    released.folder = tempfile.TemporaryDirectory()
    zipfile.ZipFile(io.BytesIO(archive)).extractall(released.folder.name)
    sys.path.append(released.folder.name)
    return import_module("released")


def ours(rows, labels, k, package=pyknn, **options):
    model = package.KNeighborsClassifier(k, **options).fit(rows, labels)
    return lambda query: model.predict([query])[0]


def checker(rows, labels, queries, k):
    """pyknn must equal the stable NumPy routine; a rival may settle ties in any valid way."""
    exact = list(map(numpy_routine(rows, labels, k, "stable"), queries))
    oracle = pyknn.oracle.Oracle(rows, labels)

    def check(name, i, label):
        if label == exact[i] or name.startswith("pyknn"):
            return label == exact[i]
        return label in oracle.admissible_labels(queries[i], k)

    return check
