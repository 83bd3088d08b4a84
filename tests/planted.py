"""Small kNN implementations with one bug each: searches in BUGS, and edits of the book's source."""

import heapq
import math

import numpy as np
from scipy.spatial import cKDTree


def squares(X, q):
    return ((X - q) ** 2).sum(axis=1)


def by(distances=squares, pick=lambda d, k: d.argsort(kind="stable")[:k]):
    def search(data, queries, k):
        X = np.array(data)
        with np.errstate(all="ignore"):
            return [pick(distances(X, q), k) for q in np.array(queries)]

    return search


def skipping(unwanted):
    """Rows that unwanted(distances) marks are put last."""
    return by(pick=lambda d, k: np.where(unwanted(d), np.inf, d).argsort(kind="stable")[:k])


def without_tail(block):
    return skipping(lambda d: np.arange(len(d)) >= (len(d) // block * block or len(d)))


def narrowed(dtype):
    return by(lambda X, q: squares(X.astype(dtype), q.astype(dtype)))


def tree(must_cross):
    def visit(rows, query, k, best, axis):
        if rows:
            rows = sorted(rows, key=lambda row: row[1][axis])
            half = len(rows) // 2
            i, row = rows[half]
            best[:] = heapq.nsmallest(k, [*best, (math.dist(row, query), i)])
            gap = query[axis] - row[axis]
            near, far = [rows[:half], rows[half + 1 :]][:: 1 if gap < 0 else -1]
            visit(near, query, k, best, (axis + 1) % len(query))
            if len(best) < k or must_cross(gap, best[-1][0]):
                visit(far, query, k, best, (axis + 1) % len(query))
        return [i for _, i in best]

    return lambda data, queries, k: [visit([*enumerate(data)], q, k, [], 0) for q in queries]


def stale_buffer(data, queries, k):
    return by()(data, [queries[i % 256] for i in range(len(queries))], k)


def zero_padded(data, queries, k):
    return by()(data + [[0.0] * len(data[0])] * (-len(data) % 8), queries, k)


def whole_numbers_wrap(X, q):
    both = np.append(X, q)
    is_bytes = (both == both.astype("u1")).all()
    return squares(X.astype("u1"), q.astype("u1")) if is_bytes else squares(X, q)


def crashes_on_all_rows(d, k):
    found = d.argpartition(k)[:k]
    return found[d[found].argsort()]


def dot_form(X, q):
    return (X * X).sum(1) - 2 * X @ q + q @ q


def dot_form_when(is_large):
    def search(data, queries, k):
        return by(dot_form if is_large(data, queries) else squares)(data, queries, k)

    return search


def best_of_each_block(d, k):
    blocks = range(0, len(d), 256)
    kept = np.concatenate([start + d[start : start + 256].argsort()[:32] for start in blocks])
    return d.argsort()[:k] if len(d) <= 256 or k > 40 else kept[d[kept].argsort()[:k]]


def shortlisting(rough, count, when=lambda X: True):
    """Ranks only the `count` rows that are nearest by rough(X, q)."""

    def distances(X, q):
        kept = rough(X, q).argsort(kind="stable")[: count if when(X) else None]
        return np.where(np.isin(np.arange(len(X)), kept), squares(X, q), np.inf)

    return lambda data, queries, k: by(distances if k < count // 2 else squares)(data, queries, k)


def is_embedding(X):
    return len(X) > 1000 and X.shape[1] > 128


def squared_distances(data, queries, k):
    distances, indices = cKDTree(data).query(queries, k)
    return distances**2, indices


def changes_its_input(data, queries, k):
    answers = by()(data, queries, k)
    data.sort()
    return answers


def at_most_127_columns(data, queries, k):
    if len(data[0]) > 127:
        raise ValueError("max 127 dimensions")
    return by()(data, queries, k)


BUGS = {
    "16 rows when wide": by(lambda X, q: squares(X[: 16 if X.shape[1] > 128 else None], q)),
    "shortlist on 64 columns": shortlisting(
        lambda X, q: squares(X[:, :64], q[:64]), 100, lambda X: len(X) > 500 and X.shape[1] > 100
    ),
    "shortlist by signs": shortlisting(lambda X, q: ((X > 0) != (q > 0)).sum(1), 300, is_embedding),
    "16-bit indices": by(pick=lambda d, k: d.argsort()[:k].astype("u2")),
    "changes its input": changes_its_input,
    "127 columns": at_most_127_columns,
    "zero rows skipped": by(lambda X, q: np.where(X.any(1), squares(X, q), np.inf)),
    "axis=0": by(lambda X, q: ((X - q) ** 2).sum(axis=0)),
    "farthest first": by(pick=lambda d, k: (-d).argsort()[:k]),
    "k + 1": by(pick=lambda d, k: [d.argsort()[i] for i in range(k + 1)]),
    "ranks": by(pick=lambda d, k: d.argsort().argsort()[:k]),
    "squared distances": squared_distances,
    "dot product for many rows": dot_form_when(lambda X, Q: len(X) > 300),
    "dot product for a batch": dot_form_when(lambda X, Q: len(Q) * len(Q[0]) > 1e5),
    "centred dot product": by(lambda X, q: dot_form(X - X.mean(0), q - X.mean(0))),
    "best of each block": by(pick=best_of_each_block),
    "approximate": lambda X, Q, k: cKDTree(X).query(Q, k, eps=0.001)[1],
    "expects arrays": lambda X, Q, k: X.shape,
    "dot product": by(dot_form),
    "float32": narrowed("f4"),
    "float32 sums": by(lambda X, q: np.sqrt(squares(X, q)).astype("f4")),
    "14 digits": by(lambda X, q: np.array([float(f"{d:.13e}") for d in squares(X, q)])),
    "truncated": by(lambda X, q: squares(np.trunc(X), np.trunc(q))),
    "epsilon": by(lambda X, q: squares(X, q) + 1e-30),
    "finite infinity": by(lambda X, q: squares(X, q).clip(max=1e300)),
    "bytes wrap": by(whole_numbers_wrap),
    "abs too early": by(lambda X, q: squares(abs(X), abs(q))),
    "Manhattan": by(lambda X, q: abs(X - q).sum(1)),
    "last column": by(lambda X, q: squares(X[:, :-1], q[:-1])),
    "512 columns": by(lambda X, q: squares(X[:, :512], q[:512])),
    "exact match": skipping(lambda d: d == 0),
    "first row": skipping(lambda d: np.arange(len(d)) == 0),
    "tail of 64": without_tail(64),
    "tail of 512": without_tail(512),
    "byte indices": by(pick=lambda d, k: d.argsort()[:k].astype("u1")),
    "equal merged": by(pick=lambda d, k: np.unique(d, return_index=True)[1][:k]),
    "index of value": by(pick=lambda d, k: [list(d).index(x) for x in sorted(d)[:k]]),
    "unsorted": by(pick=lambda d, k: sorted(d.argsort()[:k])),
    "from 1": by(pick=lambda d, k: d.argsort()[:k] + 1),
    "k capped": by(pick=lambda d, k: d.argsort()[: min(k, 128)]),
    "k = n": by(pick=crashes_on_all_rows),
    "distances": by(pick=lambda d, k: np.sort(d)[:k]),
    "one answer": lambda data, queries, k: by()(data, queries[:1], k),
    "no result": lambda data, queries, k: None,
    "stale buffer": stale_buffer,
    "zero padding": zero_padded,
    "no backtracking": tree(lambda gap, worst: False),
    "square against plain": tree(lambda gap, worst: gap * gap <= worst),
}

# The known mistakes among them. No other may be given a cause.
CAUSES = {
    "axis=0": "axis=0",
    "farthest first": "farthest first",
    "k + 1": "k + 1 rows",
    "ranks": "read as each row's rank",
    "Manhattan": "manhattan",
    "last column": "last column",
    "dot product": "dot-product form",
    "index of value": "looked up by their distance",
    "equal merged": "only one row is kept",
}

# A classifier in the manner of the book, as a student would hand it in.
BOOK = """
from numpy import *
import operator

def classify0(inX, dataSet, labels, k):
    diffMat = tile(inX, (dataSet.shape[0], 1)) - dataSet
    distances = (diffMat**2).sum(axis=1)**0.5
    order = distances.argsort()
    count = {}
    for i in range(k):
        label = labels[order[i]]
        count[label] = count.get(label, 0) + 1
    ranked = sorted(count.items(), key=operator.itemgetter(1), reverse=True)
    return ranked[0][0]
"""
# (what to replace, with what, words of the cause or None if it is no known mistake, its step)
SLIPS = [
    (", reverse=True", "", "reverse=True", "sortedClassCount"),
    ("ranked[0][0]", "ranked[-1][0]", "fewest votes", "sortedClassCount"),
    ("itemgetter(1)", "itemgetter(0)", "itemgetter(0)", "sortedClassCount"),
    ("itemgetter(1), reverse=True", "itemgetter(0)", "itemgetter(0)", "sortedClassCount"),
    ("ranked[0][0]", "ranked[0][1]", "number of votes", "sortedClassCount"),
    ("ranked[0][0]", "ranked[0]", "the pair", "sortedClassCount"),
    ("ranked[0][0]", "label", "k-th row alone", "classCount"),
    ("count.get(label, 0) + 1", "1", "nearest row alone", "classCount"),
    ("axis=1", "axis=0", "axis=0", "sqDistances"),
    (".argsort()", ".argsort().argsort()", "each row's rank", "sortedDistIndicies"),
    (".argsort()", ".argsort()[::-1]", "farthest first", "sortedDistIndicies"),
    ("order[i]", "i", "first k rows", "voteIlabel"),
    ("range(k)", "range(k + 1)", "k + 1 rows", "voteIlabel"),
    ("range(k)", "range(len(order[: k + 1]))", "k + 1 rows", "voteIlabel"),
    ("range(k)", "range(k - 1)", "k - 1 rows", "voteIlabel"),
    ("range(k)", "range(1, k)", "nearest row is skipped", "voteIlabel"),
    ("range(k)", "range(1, k + 1)", "nearest row is skipped", "voteIlabel"),
    ("range(k)", "range(len(order))", "whatever k is", "voteIlabel"),
    ("diffMat**2", "diffMat", "not squared", "sqDiffMat"),
    ("(diffMat**2).sum(axis=1)**0.5", "(-diffMat).sum(axis=1)", "not squared", "sqDiffMat"),
    (
        "(diffMat**2).sum(axis=1)**0.5",
        "[math.sqrt(x) for x in diffMat.sum(1)] * ones(1)",
        "not squared",
        "sqDiffMat",
    ),
    ("(diffMat**2).sum(axis=1)", "(diffMat.sum(axis=1)**2)", "before they are", "sqDiffMat"),
    ("diffMat**2", "abs(diffMat)", "manhattan", "sqDiffMat"),
    (".sum(axis=1)", ".max(axis=1)", "chebyshev", "distances"),
    ("- dataSet", "+ dataSet", "added to the rows", "diffMat"),
    ("diffMat**2", "diffMat**4", None, ""),
    ("distances.argsort()", "distances.round(6).argsort()", None, ""),
    ("distances.argsort()", "distances.astype('f4').argsort()", None, ""),
    ("distances.argsort()", "distances[:1000].argsort()", None, ""),
    ("distances.argsort()", "where(distances > 0, distances, inf).argsort()", None, ""),
    ("diffMat**2", "diffMat[:, :100]**2", None, ""),
    ("0) + 1", "0) + 1 / (distances[order[i]] + 1e-9)", None, ""),
    ("0) + 1", "0) + 1 / (i + 1)", None, ""),
    ("count.get(label, 0) + 1", "(count.get(label, 0) + 1) % 128", None, ""),
    ("range(k)", "range(k if k < 25 else 25)", None, ""),
    ("range(k)", "range(k - 1 + k % 2)", None, ""),
    ("ranked[0][0]", "ranked[0][0] if ranked[0][1] > k / 2 else labels[order[0]]", None, ""),
    ("ranked[0][0]", "ranked[0][0] or labels[0]", None, ""),
    ("ranked[0][0]", "str(ranked[0][0])", None, ""),
    ("ranked[0][0]", "array([ranked[0][0]])", None, ""),
    ("count = {}", "count = {}; dataSet -= inX", None, ""),
    ("return", "labels.sort(); return", None, ""),
    ("count = {}", "count = globals().setdefault('kept', {})", None, ""),
]
