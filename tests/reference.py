"""The obvious answers, in NumPy.

This file shares no code with the package, except for a metric that has no formula here. Then its
reference distance is applied to every row, and the oracle's tests check that distance.
"""

import operator

import numpy as np

from pyknn.core.metrics import METRICS


def distances(rows, query, metric="euclidean", p=None):
    rows, query = np.array(rows, dtype=float), np.array(query, dtype=float)
    with np.errstate(all="ignore"):
        if metric == "cosine":
            rows = rows / np.sqrt((rows**2).sum(axis=1, keepdims=True))
            query = query / np.sqrt((query**2).sum())
        gaps = np.tile(query, (len(rows), 1)) - rows
        return {
            "euclidean": lambda: (gaps**2).sum(axis=1) ** 0.5,
            "sqeuclidean": lambda: (gaps**2).sum(axis=1),
            "cosine": lambda: (gaps**2).sum(axis=1) / 2,
            "manhattan": lambda: np.abs(gaps).sum(axis=1),
            "chebyshev": lambda: np.abs(gaps).max(axis=1),
            "hamming": lambda: (rows != query).mean(axis=1),
            "minkowski": lambda: (np.abs(gaps) ** p).sum(axis=1) ** (1 / p),
        }.get(metric, lambda: by_record(rows, query, METRICS[metric]))()


def by_record(rows, query, record):
    query, *rows = map(record.prepare or list, [query.tolist(), *rows.tolist()])
    return np.array([record.distance(query, row) for row in rows])


def neighbours(rows, query, k, metric="euclidean"):
    every = distances(rows, query, metric)
    order = every.argsort(kind="stable")[:k]
    return every[order].tolist(), order.tolist()


def classify(query, rows, labels, k):
    votes = {}
    for i in neighbours(rows, query, k)[1]:
        votes[labels[i]] = votes.get(labels[i], 0) + 1
    return sorted(votes.items(), key=operator.itemgetter(1), reverse=True)[0][0]


def minmax(rows):
    rows = np.array(rows, dtype=float)
    ranges = rows.max(axis=0) - rows.min(axis=0)
    return (rows - rows.min(axis=0)) / np.where(ranges == 0, 1, ranges), ranges, rows.min(axis=0)
