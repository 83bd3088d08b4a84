"""Small kNN implementations with one bug each: name -> search."""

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


BUGS = {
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
