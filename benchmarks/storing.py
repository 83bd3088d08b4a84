"""The store: a cold start, warm queries against sqlite-vec, changes, filters, and places."""

import os
from itertools import repeat
from math import dist

import apsw
import numpy as np
import sqlite_vec
from datasets import DATA, REAL, noise
from programs import python, scratch
from sklearn.neighbors import BallTree
from timing import print_table, race, shape, timed

import pyknn

K, QUERIES = 5, 100
WITH_PYKNN = """
import pyknn
print([hit.id for hit in pyknn.load("store.pyknn").search({query}, 5)])
"""
WITH_NUMPY = """
import numpy as np
print(np.argsort(-(np.load("rows.npy") @ np.array({query}, dtype="f")))[:5].tolist())
"""


def embeddings(copies):
    """Unit float32 rows and queries. Further copies are moved about as far as neighbours lie."""
    if DATA:
        table = np.fromfile(DATA / "minilm_2857x384.f32", "<f4").reshape(-1, 384)
    else:
        table = noise("normal", 2857, 384) / 384**0.5
    queries, rows = table[:: len(table) // QUERIES][:QUERIES], np.tile(table, (copies, 1))
    rows[len(table) :] += noise("normal", len(rows) - len(table), 384) * 0.04
    queries = queries + np.random.default_rng(2).normal(size=queries.shape) * 0.04
    return [(x / np.linalg.norm(x, axis=1, keepdims=True)).astype("f") for x in (rows, queries)]


def store_of(rows, metric="cosine"):
    store = pyknn.Store(metric)
    for i, row in enumerate(rows):
        store.add(i, row, i)
    return store


def sqlite_search(rows):
    database = apsw.Connection(":memory:")  # Many builds of `sqlite3` cannot load an extension.
    database.enable_load_extension(True)
    database.load_extension(sqlite_vec.loadable_path())
    database.execute("create virtual table t using vec0(v float[384] distance_metric=cosine)")
    database.executemany("insert into t(rowid, v) values (?, ?)", enumerate(map(bytes, rows)))
    ask = f"select rowid from t where v match ? and k = {K}"
    return lambda query: [
        i for (i,) in database.execute(ask, [sqlite_vec.serialize_float32(query)])
    ]


def nearest_check(rows, queries):
    """Accepts any K rows that are nearest to within float32's rounding."""
    scores = queries.astype(float) @ rows.T.astype(float)
    kth = np.sort(scores)[:, -K]
    return lambda _, i, ids: len(set(ids)) == K and scores[i, ids].min() > kth[i] - 1e-6


def save_array(rows):
    with open("rows.npy", "wb") as file:
        np.save(file, rows)
        file.flush()
        os.fsync(file.fileno())  # `pyknn.save` waits for the disk too.


def cold_start(store, rows, query, check):
    with scratch():
        saving = min(timed(lambda: pyknn.save(store, "store.pyknn"))[0] for _ in range(3))
        writing = min(timed(lambda: save_array(rows))[0] for _ in range(3))
        programs = {"pyknn": WITH_PYKNN, "NumPy": WITH_NUMPY}
        runners = {
            name: lambda _, code=code: eval(python("-c", code.format(query=query)))
            for name, code in programs.items()
        }
        seconds = race(runners, range(3), lambda name, _, ids: check(name, 0, ids))
        return {
            "file over raw floats": f"{os.path.getsize('store.pyknn') / rows.nbytes:.3f}",
            "`save`, ms": saving * 1e3,
            "`numpy.save`, ms": writing * 1e3,
            "first answer, ms": seconds["pyknn"] * 1e3,
            "NumPy's, ms": seconds["NumPy"] * 1e3,
        }


def filtered(store, rows, queries, step):
    """A query that one row in `step` matches, against filtering and scanning with `math.dist`."""

    def where(data):
        return data % step == 0

    def scan(query):
        ids = [i for i in range(len(rows)) if where(i)]
        return [
            i for _, i in sorted(zip(map(dist, repeat(query), map(rows.__getitem__, ids)), ids))[:K]
        ]

    runners = {"pyknn": lambda q: [hit.id for hit in store.search(q, K, where=where)], "scan": scan}
    expected = list(map(scan, queries[:20]))
    seconds = race(runners, queries[:20], lambda _, i, ids: set(ids) == set(expected[i]))
    return f"{seconds['pyknn'] * 1e3:.2f} ({seconds['scan'] * 1e3:.2f})"


def measure(copies):
    table, asked = embeddings(copies)
    rows, queries, check = table.tolist(), asked.tolist(), nearest_check(table, asked)
    adding, store = timed(lambda: store_of(rows))
    row = {"rows": shape(rows), **cold_start(store, table, queries[0], check)}
    row["fifth query, ms"] = [timed(lambda: store.search(queries[0]))[0] for _ in range(5)][
        -1
    ] * 1e3
    runners = {
        "pyknn": lambda query: [hit.id for hit in store.search(query, K)],
        "sqlite-vec": sqlite_search(table),
    }
    seconds = race(runners, queries, check)
    row["warm query, ms"] = f"{seconds['pyknn'] * 1e3:.2f}"
    row["sqlite-vec over this"] = f"{seconds['sqlite-vec'] / seconds['pyknn']:.2f}"
    for step in (2, 10, 200):
        row[f"1 in {step} matches, ms (a scan)"] = filtered(store, rows, queries, step)
    row["add, µs"] = adding / len(rows) * 1e6
    row["remove, µs"] = timed(lambda: list(map(store.remove, store)))[0] / len(rows) * 1e6
    return row


def places():
    rows, labels, queries = REAL["cities"]()
    store, model = (
        store_of(rows, "great_circle_km"),
        pyknn.NearestNeighbors(1, metric="great_circle_km"),
    )
    tree, model = BallTree(np.radians(rows), metric="haversine"), model.fit(rows)
    classifier = pyknn.KNeighborsClassifier(1, metric="great_circle_km").fit(rows, range(len(rows)))
    runners = {
        "`Store.search`": lambda query: store.search(query, 1)[0].id,
        "`kneighbors`": lambda query: model.kneighbors([query])[1][0][0],
        "`predict`": lambda query: classifier.predict([query])[0],
        "`BallTree`": lambda query: tree.query(np.radians([query]))[1][0, 0],
    }
    expected = [rows[runners["`BallTree`"](query)] for query in queries]
    seconds = race(runners, queries, lambda _, i, found: rows[found] == expected[i])
    print(f"The nearest of {len(labels):,} cities by `great_circle_km`.\n")
    print_table({"call": name, "µs": time * 1e6} for name, time in seconds.items())


def main():
    small, large = measure(1), measure(10)
    columns = small.pop("rows"), large.pop("rows")
    print_table({"": key, **dict(zip(columns, (small[key], large[key])))} for key in small)
    if DATA:
        places()
