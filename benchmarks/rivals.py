"""Other ways to classify one query. Each takes (rows, labels, k) and returns a function."""

import heapq
import math
from itertools import repeat
from operator import itemgetter

import kdtree
import numpy as np
from scipy.spatial import cKDTree
from sklearn.neighbors import KNeighborsClassifier

import pyknn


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


def ours(rows, labels, k, **options):
    model = pyknn.KNeighborsClassifier(k, **options).fit(rows, labels)
    return lambda query: model.predict([query])[0]


def numpy_neighbours(table, query, k):
    """Return (distances, indices) of the k nearest rows, by the book's steps."""
    distances = ((table - query) ** 2).sum(axis=1) ** 0.5
    nearest = distances.argsort(kind="stable")[:k]
    return distances[nearest].tolist(), nearest.tolist()


def numpy_leave_one_out(table, labels, ks):
    """Return the number of wrong rows for each k, from one search for each row."""
    errors = dict.fromkeys(ks, 0)
    for i, row in enumerate(table):
        others = [j for j in numpy_neighbours(table, row, max(ks) + 1)[1] if j != i]
        for k in ks:
            errors[k] += vote(others[:k], labels) != labels[i]
    return errors


def checker(rows, labels, queries, k):
    """pyknn must equal the stable NumPy routine; a rival may settle ties in any valid way."""
    exact = list(map(numpy_routine(rows, labels, k, "stable"), queries))
    oracle = pyknn.oracle.Oracle(rows, labels)

    def check(name, i, label):
        if label == exact[i] or name.startswith("pyknn"):
            return label == exact[i]
        return label in oracle.admissible_labels(queries[i], k)

    return check
