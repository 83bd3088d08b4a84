"""Tables with text columns, and tables in which thousands of rows tie."""

import tracemalloc
from pathlib import Path

import numpy as np
import rivals
from programs import python, scratch
from timing import print_table, race, timed

import pyknn

K = 3
# One leave-one-out on the codes. It tries only one k, and lets no further tied rows vote.
WITH_NUMPY = """
import numpy as np
cells = np.loadtxt("table", dtype=str, delimiter=",", skiprows=1)
codes = np.array([np.unique(column, return_inverse=True)[1] for column in cells.T])
features, labels, wrong = codes[:-1], codes[-1], 0
for i in range(len(labels)):
    distances = (features != features[:, i : i + 1]).sum(axis=0)
    distances[i] = len(features) + 1
    nearest = labels[distances.argsort(kind="stable")[:15]]
    wrong += np.bincount(nearest).argmax() != labels[i]
print(wrong)
"""


def mixed_table(values):
    """Return (numbers, codes, rows): 5,100 rows of two numbers and two text columns."""
    rng = np.random.default_rng(0)
    numbers, codes = rng.random((5100, 2)), rng.integers(values, size=(5100, 2))
    codes[:values] = np.arange(values)[:, None]  # Every category occurs in the training rows.
    rows = [[*x, f"c{a}", f"d{b}"] for x, (a, b) in zip(numbers.tolist(), codes.tolist())]
    return numbers, codes, rows


def many_values(values):
    numbers, codes, rows = mixed_table(values)
    labels = [i % 3 for i in range(5000)]

    def fit():
        return pyknn.KNeighborsClassifier(K, categorical_features=[2, 3]).fit(rows[:5000], labels)

    def on_codes(i):
        squares = ((numbers[:5000] - numbers[i]) ** 2).sum(axis=1)
        distances = (squares + 2 * (codes[:5000] != codes[i]).sum(axis=1)) ** 0.5
        return rivals.vote(distances.argsort()[:K], labels)

    fitting = min(timed(fit)[0] for _ in range(3))
    tracemalloc.start()
    model = fit()
    memory = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    runners = {"pyknn": lambda i: model.predict([rows[i]])[0], "NumPy": on_codes}
    seconds = race(runners, range(5000, 5100), lambda _, i, label: label == on_codes(5000 + i))
    return {
        "values in each text column": f"{values:,}",
        "fit, ms": fitting * 1e3,
        "memory, KB": memory / 1e3,
        "export, KB": len(pyknn.export(model)) / 1e3,
        "query, µs": seconds["pyknn"] * 1e6,
        "NumPy on codes, µs": seconds["NumPy"] * 1e6,
    }


def many_ties(count, values, flags):
    rng = np.random.default_rng(0)
    columns = [[f"c{x}" for x in rng.integers(each, size=count)] for each in values]
    lines = [[f"x{j}" for j in range(len(values))] + ["y"]]
    lines += zip(*columns, rng.choice(["a", "b", "c"], size=count))
    Path("table").write_text("".join(",".join(line) + "\n" for line in lines))
    keep = [f"--keep=x{j}" for j in range(len(values))]
    ours, report = timed(lambda: python("-m", "pyknn", "evaluate", "table", *keep, *flags))
    assert report
    return {
        "rows": f"{count:,}",
        "values in each column": ", ".join(map(str, values)),
        "options": " ".join(f"`{flag}`" for flag in flags),
        "`evaluate`, s": ours,
        "NumPy on codes, s": timed(lambda: python("-c", WITH_NUMPY))[0],
    }


def main():
    print("5,000 rows with two numbers and two text columns.\n")
    print_table(map(many_values, [10, 100, 1000]))
    cases = [
        (5000, [250, 250], []),
        (4000, [800], []),
        (10_000, [3, 6], ["--weights=distance", "--no-copies"]),
    ]
    print("`pyknn evaluate` on text columns only, against one leave-one-out in NumPy.\n")
    with scratch():
        print_table(many_ties(*case) for case in cases)
