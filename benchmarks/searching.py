"""The cost of a query."""

import numpy as np
import rivals
from datasets import AWKWARD, groups, main_sets
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier
from timing import print_table, race, shape, timed

import pyknn

K = 3
RIVALS = {
    "NumPy": rivals.numpy_routine,
    "NumPy, stable": lambda *problem: rivals.numpy_routine(*problem, kind="stable"),
    "plain loop": rivals.plain_loop,
    "`math.dist`": rivals.dist_scan,
    "`kdtree`": rivals.pypi_kdtree,
    "scikit-learn": rivals.scikit_learn,
    "cKDTree": rivals.scipy_tree,
}


def compare(name, load, others):
    rows, labels, queries = load()
    makers = {"pyknn": rivals.ours, **others}
    runners = {key: make(rows, labels, K) for key, make in makers.items()}
    seconds = race(runners, queries, rivals.checker(rows, labels, queries, K))
    ratios = {key: seconds[key] / seconds["pyknn"] for key in others}
    return {"set": name, "shape": shape(rows), "pyknn, µs": seconds["pyknn"] * 1e6, **ratios}


def one_query():
    print("Each rival's time for one query, divided by pyknn's.\n")
    for sets in groups():
        print_table((compare(name, load, RIVALS) for name, load in sets.items()), RIVALS)


def book_loop():
    def measure(name, load):
        rows, labels, queries = load()
        table, book = np.array(rows), rivals.numpy_routine(rows, labels, K)
        check = rivals.checker(rows, labels, queries, K)

        def on_lists(query):
            return pyknn.classify0(query, rows[:], labels, K)  # The book passes a new slice too.

        def after_another_table(query):
            pyknn.classify0(query, rows[:K], labels[:K], K)
            return on_lists(query)

        def on_an_array(query):
            return pyknn.classify0(query, table[:], labels, K)

        def ratio(ours):
            seconds = race({"pyknn": ours, "NumPy": book}, queries, check)
            return seconds["NumPy"] / seconds["pyknn"]

        row, loop = {"set": name, "one call": ratio(after_another_table)}, queries * 10
        ours, answers = timed(lambda: list(map(on_lists, loop)))
        assert all(check("pyknn", i % len(queries), label) for i, label in enumerate(answers))
        row["1,000 calls"] = timed(lambda: list(map(book, loop)))[0] / ours
        row["warm"] = ratio(on_lists)
        list(map(on_an_array, queries))
        return {**row, "warm, on an array": ratio(on_an_array)}

    print("The time of the book's NumPy routine, divided by that of `pyknn.classify0`.\n")
    titles = ["one call", "1,000 calls", "warm", "warm, on an array"]
    print_table((measure(*item) for item in main_sets().items()), titles)


def other_calls():
    def ratio(ours, theirs, inputs):
        expected = list(map(theirs, inputs))
        seconds = race({"pyknn": ours, "NumPy": theirs}, inputs, lambda _, i, x: x == expected[i])
        return seconds["NumPy"] / seconds["pyknn"]

    def measure(name, load):
        rows, labels, queries = load()
        model, table = pyknn.KNeighborsClassifier(K).fit(rows, labels), np.array(rows)
        ks = range(1, 16)
        return {
            "set": name,
            "`kneighbors`": ratio(
                lambda query: tuple(found[0] for found in model.kneighbors([query])),
                lambda query: rivals.numpy_neighbours(table, query, K),
                queries,
            ),
            "`predict`, k = 50": ratio(
                rivals.ours(rows, labels, 50),
                rivals.numpy_routine(rows, labels, 50, "stable"),
                queries,
            ),
            "`leave_one_out`": ratio(
                lambda count: pyknn.leave_one_out(model, rows[:count], labels[:count], ks),
                lambda count: rivals.numpy_leave_one_out(table[:count], labels, ks),
                [1000],
            ),
        }

    print("NumPy's time divided by pyknn's. Leave-one-out is on 1,000 rows, for k up to 15.\n")
    titles = ["`kneighbors`", "`predict`, k = 50", "`leave_one_out`"]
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
