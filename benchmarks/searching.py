"""The cost of a query."""

from functools import partial

import numpy as np
import rivals
from datasets import AWKWARD, groups, main_sets
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier
from timing import print_table, race, shape

import pyknn

K = 3
RIVALS = {
    "pyknn 0.1.0": lambda *problem: rivals.ours(*problem, rivals.released()),
    "NumPy": rivals.numpy_routine,
    "NumPy, stable": lambda *problem: rivals.numpy_routine(*problem, kind="stable"),
    "plain loop": rivals.plain_loop,
    "`math.dist`": rivals.dist_scan,
    "`kdtree`": rivals.pypi_kdtree,
    "scikit-learn": rivals.scikit_learn,
    "cKDTree": rivals.scipy_tree,
}


def compare(name, load, others, ours=rivals.ours):
    rows, labels, queries = load()
    runners = {key: make(rows, labels, K) for key, make in {"pyknn": ours, **others}.items()}
    seconds = race(runners, queries, rivals.checker(rows, labels, queries, K))
    ratios = {key: seconds[key] / seconds["pyknn"] for key in others}
    return {"set": name, "shape": shape(rows), "pyknn, µs": seconds["pyknn"] * 1e6, **ratios}


def one_query():
    print("Each rival's time for one query, divided by pyknn's.\n")
    for sets in groups():
        print_table((compare(name, load, RIVALS) for name, load in sets.items()), RIVALS)


def textbook():
    def classify0(rows, labels, k):
        return lambda query: pyknn.classify0(query, rows, labels, k)

    print("Each rival's time for one query, divided by classify0's.\n")
    others = {key: RIVALS[key] for key in ("NumPy", "plain loop")}
    print_table((compare(*item, others, classify0) for item in main_sets().items()), others)


def other_calls():
    def measure(name, load):
        rows, labels, queries = load()
        packages = {"now": pyknn, "0.1.0": rivals.released()}
        models = {key: p.KNeighborsClassifier(K).fit(rows, labels) for key, p in packages.items()}
        sample = rows[:1000], labels[:1000], range(1, 16)
        calls = {
            "`kneighbors`": (lambda key, query: models[key].kneighbors([query]), queries),
            "`predict`, k=50": (
                lambda key, query: models[key].set_params(n_neighbors=50).predict([query]),
                queries,
            ),
            "`leave_one_out`": (
                lambda key, _: packages[key].leave_one_out(models[key], *sample),
                [None],
            ),
        }
        row = {"set": name}
        for title, (call, inputs) in calls.items():
            expected = [call("0.1.0", item) for item in inputs]
            runners = {key: partial(call, key) for key in packages}
            seconds = race(runners, inputs, lambda _, i, found, e=expected: found == e[i])
            row[title] = seconds["0.1.0"] / seconds["now"]
        return row

    print("The time of version 0.1.0 divided by today's. Leave-one-out is on 1,000 rows.\n")
    titles = ["`kneighbors`", "`predict`, k=50", "`leave_one_out`"]
    print_table((measure(*item) for item in main_sets().items()), titles)


def batch():
    def measure(name, load):
        rows, labels, queries = load()
        tree, check = cKDTree(rows), rivals.checker(rows, labels, queries, K)
        runners = {
            "pyknn": pyknn.KNeighborsClassifier(K).fit(rows, labels).predict,
            "scikit-learn": KNeighborsClassifier(K).fit(rows, labels).predict,
            "cKDTree": lambda X: [rivals.vote(found, labels) for found in tree.query(X, K)[1]],
        }
        seconds = race(
            runners,
            [queries],
            lambda key, _, found: all(check(key, *pair) for pair in enumerate(found)),
        )
        ours = seconds.pop("pyknn")
        return {
            "set": name,
            "pyknn, µs a row": ours / len(queries) * 1e6,
            **{key: s / ours for key, s in seconds.items()},
        }

    print("Each rival's time for 100 queries in one call, divided by pyknn's.\n")
    print_table((measure(*item) for item in main_sets().items()), ["scikit-learn", "cKDTree"])


def metrics():
    def speed_up(rows, labels, queries, metric):
        runners = {
            "pyknn": rivals.ours(rows, labels, K, metric=metric),
            "plain": rivals.plain_loop(rows, labels, K, metric),
        }
        far = cdist(queries, rows, "cityblock" if metric == "manhattan" else metric)
        near = far <= np.sort(far)[:, K - 1 : K] * (1 + 1e-9) + 1e-15
        exact = list(map(rivals.ours(rows, labels, K, metric=metric, algorithm="brute"), queries))

        def check(key, i, label):
            return label in np.array(labels)[near[i]] and (key == "plain" or label == exact[i])

        seconds = race(runners, queries, check)
        return seconds["plain"] / seconds["pyknn"]

    def measure(name, load):
        rows, labels, queries = load()
        return {"set": name, **{key: speed_up(rows, labels, queries[:20], key) for key in names}}

    print("A plain loop's time for one query, divided by pyknn's.\n")
    names = ["manhattan", "chebyshev", "hamming", "cosine"]
    print_table((measure(*item) for item in main_sets().items()), names)


def awkward():
    def slow_down(load, k, width):
        rows, labels, queries = load(width)
        runners = {
            f"pyknn {a}": rivals.ours(rows, labels, k, algorithm=a) for a in ("auto", "brute")
        }
        seconds = race(runners, queries, rivals.checker(rows, labels, queries, k))
        return f"{seconds['pyknn auto'] / seconds['pyknn brute']:.2f}"

    print('The time of "auto" divided by the time of "brute", on 5,000 rows.\n')
    print_table(
        {"data": name, **{f"{w} columns": slow_down(*case, w) for w in (3, 8, 16, 64)}}
        for name, case in AWKWARD.items()
    )


def radius():
    def measure(name, load):
        rows, _, queries = load()
        model, table, tree = pyknn.NearestNeighbors(10).fit(rows), np.array(rows), cKDTree(rows)
        reach = float(np.median(model.kneighbors(queries)[0], axis=0)[-1]) * 1.000001
        runners = {
            "pyknn": lambda q: model.radius_neighbors([q], reach, return_distance=False)[0],
            "NumPy": lambda q: np.flatnonzero(((table - q) ** 2).sum(axis=1) ** 0.5 <= reach),
            "cKDTree": lambda q: tree.query_ball_point(q, reach),
        }
        expected = [runners["NumPy"](query).tolist() for query in queries]
        seconds = race(runners, queries, lambda _, i, found: sorted(found) == expected[i])
        ours = seconds.pop("pyknn")
        return {
            "set": name,
            "pyknn, µs": ours * 1e6,
            **{key: s / ours for key, s in seconds.items()},
        }

    print("Each rival's time divided by pyknn's, at the median distance of the tenth neighbour.\n")
    print_table((measure(*item) for item in main_sets().items()), ["NumPy", "cKDTree"])
