"""The same bits on every runtime. Run install.sh, then, from the top of the checkout:

PYTHONPATH=. python tests/runtimes/matrix.py
"""

import json
import math
import os
import random
import shutil
import struct
import subprocess
import sys
import tempfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from itertools import product, zip_longest
from pathlib import Path

import answer

import pyknn
from pyknn.core.metrics import METRICS
from pyknn.embed import shrink_to_fit

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
HOME = ROOT / ".runtimes"
VENV = ROOT / ".venv/bin/python"  # It has scikit-learn.
DATA = os.environ.get("PYKNN_DATA") and Path(os.environ["PYKNN_DATA"]).resolve()
MICROPYTHON = HOME / "micropython/bin/micropython"
WHOLE_PACKAGE = {
    "CPython 3.9": [HOME / "python3.9/bin/python"],
    "CPython 3.14": [HOME / "python3.14/bin/python"],
    "PyPy": ["pypy3"],
    "Pyodide": ["node", HERE / "pyodide.cjs"],
}


def run(*command):
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=True).stdout


def require(fact, holds):
    print("ok    " if holds else "FAILED", fact, flush=True)
    return holds


def numbers(rng, width, count):
    """Few distinct one-decimal values, in shuffled and repeated rows: ties and near-ties abound."""
    unit, offset = rng.choice([(0.1, 0), (0.1, 0), (1, 0), (0.1, 1.7e9), (1e-100, 0), (1e100, 0)])
    most = 4 if count == 150 else 12
    pool = [[rng.randint(1, most) * unit + offset for _ in range(width)] for _ in range(count // 4)]
    rows = [
        rng.sample(row, width) if rng.random() < 0.5 else row for row in rng.choices(pool, k=count)
    ]
    return rows, [[offset + 2.5 * unit] * width, *rng.sample(pool, 4), rng.sample(pool[0], width)]


def places(rng, degree):
    """A grid of the globe, with both poles and both sides of the date line."""
    rows = [
        [rng.randint(-6, 6) * 15 * degree, rng.randint(-9, 9) * 20 * degree] for _ in range(305)
    ]
    return rows[5:], [*rows[:5], [0.3, -3.1]]


def mixed(rng):
    """`answer.with_text_and_gaps` makes the first column categories, and each zero a gap."""
    rows = [[rng.randrange(4), rng.randrange(9), rng.randrange(4) / 10] for _ in range(305)]
    return rows[5:], [*rows[:5], [4, 0, 0.15]]


def problems(rng):
    """(options, rows, queries, the rows to shrink to). Narrow ones are exported in tree order."""
    metrics = ["euclidean", "euclidean", "manhattan", "chebyshev", "hamming", "cosine"]
    shapes = [(2, 600), (3, 600), *product([2, 3, 7, 8, 13, 40, 131], [150])]
    for metric, (width, count) in product(metrics, shapes):
        scale = rng.choice([None, "standard", None if metric == "cosine" else "minmax"])
        yield {"metric": metric, "scale": scale}, *numbers(rng, width, count), None
    for metric, scale in product(["euclidean", "manhattan"], [None, "standard"]):
        options = {"metric": metric, "scale": scale}
        yield options, *numbers(rng, 3, 600), 70
        for shrink in (None, None, 30):
            yield {**options, "categorical_features": [0], "impute": "median"}, *mixed(rng), shrink
    for metric in (name for name, record in METRICS.items() if not record.has_units):
        options = {"metric": metric, "scale": "standard", "categorical_features": [0]}
        yield {**options, "impute": "median"}, *mixed(rng), None
    for (metric, degree), shrink in product(zip(answer.SPHERICAL, [math.pi / 180, 1]), [None, 60]):
        yield {"metric": metric}, *places(rng, degree), shrink


def cases():
    rng = random.Random(0)
    for n, (options, rows, queries, shrink) in enumerate(problems(rng)):
        options = {**options, "weights": rng.choice(["uniform", "uniform", "distance"])}
        options["include_ties"] = n % 3 == 1
        regress = n % 4 == 3 and not shrink
        if not regress:
            options["tie_break"] = rng.choice(["nearest", "smallest"])
        piped = n % 9 == 0 and "impute" not in options and "scale" in options
        yield {
            "name": f"model{n}",
            "modules": [f"model{n}"] + [f"piped{n}"] * piped,
            "kind": "KNeighborsRegressor" if regress else "KNeighborsClassifier",
            "k": rng.choice([1, 2, 4, 9]),
            "options": options,
            "shrink": shrink,
            "width": len(rows[0]),
            "rows": list(map(answer.bits, rows)),
            "queries": list(map(answer.bits, queries)),
            "labels": [rng.randrange(9) if regress else rng.choice("zebra") for _ in rows],
            "learnt": [300, -1, 2**40] if regress else ["new", "a", "b"],
        }


def prepare():
    for path in (HERE / "answer.py", HERE / "with_sklearn.py", ROOT / "pyknn/textbook.py"):
        shutil.copy(path, ".")
    shutil.copytree(ROOT / "pyknn", "pyknn", ignore=shutil.ignore_patterns("__pycache__"))
    Path("cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases()))
    agree = []
    for case in answer.load_cases():
        model, module = answer.fit(case), {}
        Path(case["name"] + ".py").write_text(pyknn.export(model))
        exec(pyknn.export(model), module)
        found = [(module["kneighbors"](row), module["predict"](row)) for row in case["queries"]]
        agree.append(found == [each[:2] for each in answer.answers(model, case["queries"])])
        pyknn.save(model, case["name"] + ".knn")
        if "impute" not in case["options"]:
            pyknn.save(answer.store_of(case), case["name"] + ".store")
    run(VENV if VENV.exists() else sys.executable, "with_sklearn.py")
    return require(f"{len(agree)} exported models answer as their estimators do", all(agree))


def same_answers(part, runtimes):
    expected = run(sys.executable, "answer.py", part).splitlines()
    for name, command in runtimes.items():
        found = run(*command, "answer.py", part).splitlines()
        differing = [pair for pair in zip_longest(expected, found) if pair[0] != pair[1]]
        for pair in differing[:3]:
            print(*[f"{line!r:.300}" for line in pair], sep="\n")
        yield require(
            f"{name}: {len(found):,} lines of {part} answers are identical",
            expected and not differing,
        )


def in_small_heap(fact, model, queries, kb=64):
    """The last 50 answers are kept as text, which scatters live objects over the heap."""
    Path("small.py").write_text(pyknn.export(model))
    run(HOME / "tools/bin/mpy-cross", "small.py")
    os.remove("small.py")
    count, width = len(queries), len(queries[0])
    Path("queries").write_bytes(b"".join(struct.pack(f"<{width}d", *row) for row in queries))
    code = f"""
import small, struct
log, file = [], open("queries", "rb")
for i in range({count}):
    label = small.predict(struct.unpack("<{width}d", file.read({8 * width})))
    log = log[-49:] + ["query %d: %s" % (i, label)]
    print(label)
"""
    found = run(MICROPYTHON, "-X", f"heapsize={kb}k", "-c", code).decode().split()
    expected = list(map(str, model.predict(queries)))
    return require(
        f"MicroPython: {fact} answers {count:,} logged queries in {kb} KB", found == expected
    )


def small_heaps():
    rng = random.Random(0)
    rows = [[rng.random() for _ in range(3)] for _ in range(3000)]
    model = pyknn.KNeighborsClassifier(3, scale="minmax").fit(
        rows[:1000], rng.choices("abc", k=1000)
    )
    yield in_small_heap("a random 1,000 x 3 model", model, rows[1000:])
    if DATA:
        table = [line.split(",") for line in (DATA / "optdigits.tra").read_text().split()]
        rows, labels = [list(map(int, row[:-1])) for row in table], [row[-1] for row in table]
    else:  # scikit-learn's digits are the test half of optdigits.
        rows, labels = json.loads(Path("digits.json").read_text())
    held = rows[::5]
    del rows[::5], labels[::5]
    model = shrink_to_fit(pyknn.KNeighborsClassifier(3).fit(rows, labels), 12000)
    yield in_small_heap("optdigits in 12,000 bytes", model, held)


def in_restricted_python():
    code = """
import glob, RestrictedPython
names = glob.glob("model*.py") + glob.glob("piped*.py")
print(sum(bool(RestrictedPython.compile_restricted(open(name).read(), name)) for name in names))
"""
    count = int(run(HOME / "tools/bin/python", "-W", "ignore", "-c", code))
    return require(f"RestrictedPython compiles {count} exports", count > 1)


def through_mip():
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=ROOT)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/package.json"
        run(MICROPYTHON, "-m", "mip", "install", "--target", "lib", url)
        server.shutdown()
    code = "import sys; sys.path[:] = ['lib']; from pyknn import *\n"
    code += "print(classify0([0, 0], *createDataSet(), k=3))"
    return require("MicroPython: mip installs the textbook", run(MICROPYTHON, "-c", code) == b"B\n")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        results = [prepare(), *small_heaps(), *same_answers("package", WHOLE_PACKAGE)]
        results += same_answers(
            "portable", {**WHOLE_PACKAGE, "MicroPython": [MICROPYTHON, "-X", "heapsize=64m"]}
        )
        results += [through_mip(), in_restricted_python()]
        os.chdir(ROOT)
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
