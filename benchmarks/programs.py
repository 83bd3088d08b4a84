"""Whole programs, each in a new process: start-up, the command line and exported models."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import rivals
from datasets import BUNDLED, DATA, REAL, noise
from timing import print_table, race, shape, timed

import pyknn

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
import time, model
now = getattr(time, "perf_counter", time.time)
start = now()
labels = [model.predict(query) for query in {queries}]
print((now() - start) / len(labels), *labels)
"""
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
        commands = {
            "Python alone": ["-c", f"print({label!r})"],
            "pyknn": ["-c", WITH_PYKNN],
            "`pyknn classify`": [
                "-m",
                "pyknn",
                "classify",
                "table",
                "--scale=minmax",
                "--point",
                point,
            ],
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
    def measure(name, load, scale):
        rows, labels, queries = load()
        model = pyknn.KNeighborsClassifier(K, scale=scale).fit(rows, labels)
        source, module, queries = pyknn.export(model), {}, queries[:5]
        exec(source, module)
        Path("model.py").write_text(source)
        runners = {"exported": module["predict"], "plain": rivals.plain_loop(rows, labels, K)}
        expected, check = model.predict(queries), rivals.checker(rows, labels, queries, K)
        seconds = race(
            runners,
            queries,
            lambda key, i, y: check(key, i, y) if key == "plain" else y == expected[i],
        )
        return {
            "set": f"{name}, scaled" if scale else name,
            "file, KB": len(source) / 1e3,
            "start, ms": timed(lambda: python("-B", "-c", "import model"))[0] * 1e3,
            "query, ms": seconds["exported"] * 1e3,
            "plain loop over this": seconds["plain"] / seconds["exported"],
            **on_micropython(queries, expected),
        }

    real = {name: REAL[name] for name in ("dating", "letter", "fastText", "MNIST") if DATA}
    sets = {**real, **{name: BUNDLED[name] for name in ("breast cancer", "normal 300")}}
    with scratch():
        print_table(measure(*item, scale) for item in sets.items() for scale in (None, "minmax"))


def on_micropython(queries, expected):
    if not MICROPYTHON:
        return {"MicroPython": "run tests/runtimes/install.sh"}

    def run(code):
        return python("-X", "heapsize=64m", "-c", code, program=MICROPYTHON)

    seconds, *labels = run(TIME_QUERIES.format(queries=queries)).split()
    assert labels == list(map(str, expected))
    starting, _ = timed(lambda: run("import model"))
    return {"MicroPython start, ms": starting * 1e3, "MicroPython query, ms": float(seconds) * 1e3}
