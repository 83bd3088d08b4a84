"""The cost of a model: time to fit, memory, and how both grow."""

import gc
import tracemalloc

import numpy as np
import rivals
from datasets import main_sets, noise
from timing import print_table, race, shape, timed

import pyknn

K = 3


def bytes_held(rows, labels, **options):
    """Fitted from an array, so that the model shares no float with its caller."""
    table = np.array(rows)
    tracemalloc.start()
    model = pyknn.KNeighborsClassifier(K, **options).fit(table, labels)
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert model.n_samples_fit_ == len(rows)
    return held


def fit_and_memory():
    def measure(name, load):
        rows, labels, queries = load()
        runners = {
            "pyknn": lambda query: rivals.ours(rows, labels, K)(query),
            "scikit-learn": lambda query: rivals.scikit_learn(rows, labels, K)(query),
            "NumPy": rivals.numpy_routine(rows, labels, K),
        }
        seconds = race(runners, queries, rivals.checker(rows, labels, queries, K))
        return {
            "set": name,
            "fit, ms": seconds["pyknn"] * 1e3,
            "scikit-learn's, ms": seconds["scikit-learn"] * 1e3,
            "in NumPy queries": seconds["pyknn"] / seconds["NumPy"],
            "bytes a row": bytes_held(rows, labels) / len(rows),
            "with `scale`": bytes_held(rows, labels, scale="minmax") / len(rows),
            "NumPy's array": 8 * len(rows[0]),
        }

    print("From lists to a fitted model and its first answer.\n")
    print_table(measure(*item) for item in main_sets().items())


def partial_fit():
    def measure(count, width):
        rows, labels = noise("normal", count + 1000, width).tolist(), list(range(count + 1000))
        model = pyknn.KNeighborsClassifier(K).fit(rows[:count], labels[:count])
        adding, _ = timed(lambda: [model.partial_fit([rows[i]], [i % 10]) for i in labels[count:]])
        labels[count:] = [i % 10 for i in labels[count:]]
        fitting, fresh = timed(lambda: rivals.ours(rows, labels, K))
        queries = noise("normal", 100, width).tolist()
        runners = {"pyknn grown": lambda query: model.predict([query])[0], "pyknn": fresh}
        seconds = race(runners, queries, rivals.checker(rows, labels, queries, K))
        return {
            "rows": shape(rows[:count]),
            "adding a row, µs": adding * 1e3,
            "a fresh fit, µs": fitting * 1e6,
            "query time over a fresh fit's": seconds["pyknn grown"] / seconds["pyknn"],
        }

    print("After 1,000 rows are added one at a time.\n")
    print_table(measure(*size) for size in [(20_000, 3), (20_000, 16), (5_000, 100)])


def growth():
    def measure(count, width):
        rng = np.random.default_rng(0)
        table = rng.random((count + 20, width))
        if width > 3:  # Like scanned digits: bytes, four in five of them zero.
            table = (table * 256).round() * (rng.random(table.shape) < 0.2)
        rows, labels, queries = (
            table[20:].tolist(),
            rng.integers(10, size=count).tolist(),
            table[:20].tolist(),
        )
        fitting, ours = timed(lambda: rivals.ours(rows, labels, K))
        book = rivals.numpy_routine(rows, labels, K)
        exact = list(map(rivals.numpy_routine(rows, labels, K, "stable"), queries))
        seconds = race({"pyknn": ours, "NumPy": book}, queries, lambda _, i, y: y == exact[i])
        return {
            "rows": shape(rows),
            "fit, s": fitting,
            "memory, MB": bytes_held(rows, labels) / 1e6,
            "query, µs": seconds["pyknn"] * 1e6,
            "NumPy over pyknn": seconds["NumPy"] / seconds["pyknn"],
        }

    sizes = [(100_000, 3), (1_000_000, 3), (6_000, 784), (60_000, 784)]
    print_table(measure(*size) for size in sizes)
