"""Whole programs, each in a new process: start-up, the command line and exported models."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
from datasets import BUNDLED, DATA, REAL, hold_out, noise
from timing import print_table, race, shape, timed

import pyknn
from pyknn import embed

ROOT = Path(__file__).resolve().parent.parent
MICROPYTHON = shutil.which("micropython", path=ROOT / ".runtimes/micropython/bin")
K = 3
WITH_PYKNN = """
import pyknn
rows, labels = pyknn.file2matrix("table")
print(pyknn.KNeighborsClassifier(3, scale="minmax").fit(rows, labels).predict([rows[0]])[0])
"""
WITH_NUMPY = """
import numpy as np
cells = np.loadtxt("table", dtype=str)
rows, labels = cells[:, :-1].astype(float), cells[:, -1]
rows = (rows - rows.min(0)) / (rows.max(0) - rows.min(0))
distances = ((np.tile(rows[0], (len(rows), 1)) - rows) ** 2).sum(axis=1) ** 0.5
votes = list(labels[distances.argsort()[:3]])
print(max(votes, key=votes.count))
"""
TIME_QUERIES = """
import struct, time, model
now = getattr(time, "perf_counter", time.time)
with open("queries", "rb") as file:
    queries = [list(struct.unpack("<{width}d", file.read(8 * {width}))) for _ in range({count})]
for seconds in (0.1, 0.3):  # The first round warms up, and touches MicroPython's heap.
    labels, start = [], now()
    while now() - start < seconds:
        labels.append(model.predict(queries[len(labels) % len(queries)]))
print((now() - start) / len(labels), *labels[: len(queries)])
"""
# What one would write by hand, on rows that are already scaled. It runs on MicroPython too.
PLAIN_LOOP = """
import struct
from math import asin, cos, pi, sin, sqrt
with open("rows", "rb") as file:
    ROWS = [list(struct.unpack("<{width}d", file.read(8 * {width}))) for _ in range({count})]
LABELS, HALF = {labels}, pi / 360
def predict(q):
    own = sum(x * x for x in q)
    distances, votes = [{distance} for r in ROWS], []
    for _ in range({k}):
        i = distances.index(min(distances))
        distances[i] = float("inf")
        votes.append(LABELS[i])
    return max(votes, key=votes.count)
"""
PLAIN_DISTANCES = {
    "euclidean": "sqrt(sum((x - y) ** 2 for x, y in zip(q, r)))",
    "sqeuclidean": "sum((x - y) ** 2 for x, y in zip(q, r))",
    "manhattan": "sum(abs(x - y) for x, y in zip(q, r))",
    "chebyshev": "max(abs(x - y) for x, y in zip(q, r))",
    "minkowski": "sum(abs(x - y) ** 3 for x, y in zip(q, r)) ** (1 / 3)",
    "hamming": "sum(x != y for x, y in zip(q, r)) / len(q)",
    "cosine": "1 - sum(x * y for x, y in zip(q, r)) / sqrt(own * sum(y * y for y in r))",
    "great_circle_km": "asin(sqrt(sin((q[0] - r[0]) * HALF) ** 2 "
    "+ cos(q[0] * HALF * 2) * cos(r[0] * HALF * 2) * sin((q[1] - r[1]) * HALF) ** 2))",
}
SHRUNK = [
    ("optdigits.tra", -1, 12000),
    ("shuttle.trn", -1, 12000),
    ("letter-recognition.data", 0, 20000),
]
MOST_VALUES = 1_100_000  # MicroPython's plain loop takes 40 bytes for each.
PEAK_MEMORY = """
import sys, pyknn.cli
{job}
peak = [line for line in open("/proc/self/status") if line.startswith("VmHWM")]
print(int(peak[0].split()[1]) / 1e3)
"""


@contextmanager
def scratch():
    """A folder with a byte-compiled pyknn, as an install leaves it."""
    before = os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        shutil.copytree(ROOT / "pyknn", "pyknn")
        python("-m", "compileall", "pyknn")
        yield
        os.chdir(before)


def python(*arguments, program=sys.executable):
    done = subprocess.run([program, *arguments], capture_output=True, text=True, check=True)
    return done.stdout.strip()


def save(rows, labels):
    lines = ("\t".join([*(f"{x:g}" for x in row), str(y)]) for row, y in zip(rows, labels))
    Path("table").write_text("\n".join(lines))


def start_up():
    first = pyknn.file2matrix(DATA / "book/datingTestSet.txt") if DATA else BUNDLED["uniform 5"]()
    with scratch():
        save(first[0][:1000], first[1])
        point = ",".join(Path("table").read_text().split("\n")[0].split()[:-1])
        label = python("-c", WITH_NUMPY)
        classify = ["-m", "pyknn", "classify", "table", "--point", point]
        commands = {
            "Python alone": ["-c", f"print({label!r})"],
            "pyknn": ["-c", WITH_PYKNN],
            "`pyknn classify -k 3 --scale minmax`": [*classify, "-k3", "--scale=minmax"],
            "`pyknn classify`, which first chooses k and the scaling": classify,
            "NumPy": ["-c", WITH_NUMPY],
        }
        runners = {name: lambda _, words=words: python(*words) for name, words in commands.items()}
        seconds = race(runners, range(5), lambda _, __, printed: printed == label)
    print("From a new process to the first answer, reading and scaling 1,000 rows on the way.\n")
    print_table(
        {"program": name, "ms": time * 1e3, "NumPy over this": seconds["NumPy"] / time}
        for name, time in seconds.items()
    )


def command_line():
    def measure(copies):
        # Each further copy moves some values by 1, so that it is not a mass of duplicates.
        table = np.tile(rows, (copies, 1))
        table[len(rows) :] += noise("random", len(table) - len(rows), len(rows[0])) < 0.25
        save(table.tolist(), labels * copies)
        jobs = {
            "`read_table`": "print(len(pyknn.read_table('table').rows))",
            "`evaluate`": "pyknn.cli.run('evaluate table -k 3 --scale none --json'.split())",
        }
        row = {"rows": shape(table)}
        for name, job in jobs.items():
            seconds, printed = timed(lambda job=job: python("-c", PEAK_MEMORY.format(job=job)))
            result, megabytes = map(json.loads, printed.splitlines())
            assert (result["rows"] if name == "`evaluate`" else result) == len(table)
            row.update({f"{name}, s": seconds, f"{name}, peak MB": megabytes})
        return row

    rows, labels, _ = REAL["letter"]() if DATA else BUNDLED["uniform 5"]()
    with scratch():
        print_table(map(measure, [1, 10]))


def exported():
    sets = {**BUNDLED, **REAL, "MiniLM": minilm}
    narrow = ["dating", "cities", "shuttle", "wine quality", "letter"] if DATA else ["uniform 5"]
    wide = ["optdigits", "fastText", "MNIST"] if DATA else ["8x8 digits"]
    cases = [(name, "euclidean", None) for name in [*narrow, *wide, "normal 300"]]
    cases += [(name, "euclidean", "minmax") for name in (narrow[-1], wide[0])]
    for metric in ("sqeuclidean", "manhattan", "chebyshev", "minkowski", "hamming", "cosine"):
        cases += [(name, metric, None) for name in (narrow[-1], wide[0])]
    cases += [("normal 300", "manhattan", None), (wide[0], "manhattan", "minmax")]
    cases += [("MiniLM", "cosine", None), ("cities", "great_circle_km", None)] if DATA else []
    load = cache(lambda name: sets[name]())
    print(
        "One query of an exported model; the ratios say how many times as long the others take.\n"
    )
    with scratch():
        print_table(export_times(name, load(name), *options) for name, *options in cases)
    if DATA:
        print("Accuracy on every fifth row, which has no part in fitting or shrinking.\n")
        print_table(shrinking(*case) for case in SHRUNK)


def minilm():
    return hold_out(np.fromfile(DATA / "minilm_2857x384.f32", "<f4").reshape(-1, 384))


def export_times(name, data, metric, scale):
    rows, labels, queries = data
    width = len(rows[0])
    rows = rows[: MOST_VALUES // width]
    labels = np.unique(labels[: len(rows)], return_inverse=True)[1].tolist()
    options = {"metric": metric, "p": 3 if metric == "minkowski" else 2, "scale": scale}
    model = pyknn.KNeighborsClassifier(K, **options).fit(rows, labels)
    sources = {"pyknn": pyknn.export(model)}
    sources["plain loop"] = PLAIN_LOOP.format(
        width=width, count=len(rows), labels=labels, k=K, distance=PLAIN_DISTANCES[metric]
    )
    scaled = model.dataset_.encoder().encode if scale else list
    np.array(list(map(scaled, rows)), "<f8").tofile("rows")
    expected = list(map(str, model.predict(queries)))
    result = {"set": f"{name}, scaled" if scale else name, "rows": shape(rows), "metric": metric}
    result["data, KB"] = embed.data_bytes(model) / 1e3
    runtimes = {
        "CPython": [sys.executable, "-B"],
        "MicroPython": [MICROPYTHON, "-X", "heapsize=128m"],
    }
    for runtime, (program, *flags) in runtimes.items():
        seconds = {}
        for rival, source in sources.items() if program else ():
            is_plain = rival == "plain loop"
            Path("model.py").write_text(source)
            np.array(list(map(scaled, queries)) if is_plain else queries, "<f8").tofile("queries")
            code = TIME_QUERIES.format(width=width, count=len(queries))
            time, *found = python(*flags, "-c", code, program=program).split()
            wrong = sum(map(str.__ne__, found, expected))
            # The plain loop rounds in another order, which can settle a tie the other way.
            assert wrong <= is_plain * (1 + len(found) // 20), f"{rival} is wrong on {name}"
            seconds[rival] = float(time)
        result[f"{runtime}, ms"] = seconds["pyknn"] * 1e3 if seconds else "not installed"
        ratio = seconds["plain loop"] / seconds["pyknn"] if seconds else ""
        result[f"plain loop over {runtime}"] = ratio
    return result


def shrinking(name, label, max_bytes):
    cells = np.loadtxt(DATA / name, dtype=str, delimiter=",")
    X, y = np.delete(cells, label, 1).astype(float), cells[:, label]
    held = np.arange(len(X)) % 5 == 0
    model = pyknn.KNeighborsClassifier(K).fit(X[~held], y[~held])
    seconds, small = timed(lambda: embed.shrink_to_fit(model, max_bytes))
    result = {"set": name.split(".")[0], "max_bytes": max_bytes, "seconds": seconds}
    for when, each in (("before", model), ("after", small)):
        result[f"rows {when}"], result[f"bytes {when}"] = (
            each.n_samples_fit_,
            embed.data_bytes(each),
        )
        result[f"accuracy {when}"] = f"{each.score(X[held], y[held]):.1%}"
    return result
