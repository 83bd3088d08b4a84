"""The same bits on every runtime. Run install.sh, then, from the top of the checkout:

PYTHONPATH=. python tests/runtimes/matrix.py
"""

import json
import os
import random
import shutil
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

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
HOME = ROOT / ".runtimes"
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


def cases():
    """Few distinct one-decimal values, in shuffled and repeated rows: ties and near-ties abound."""
    rng = random.Random(0)
    metrics = ["euclidean", "euclidean", "manhattan", "chebyshev", "hamming", "cosine"]
    for n, (metric, width) in enumerate(product(metrics, [2, 3, 7, 8, 13, 40, 131])):
        unit, offset = rng.choice(
            [(0.1, 0), (0.1, 0), (1, 0), (0.1, 1.7e9), (1e-100, 0), (1e100, 0)]
        )
        pool = [[rng.randint(1, 4) * unit + offset for _ in range(width)] for _ in range(40)]
        rows = [
            rng.sample(row, width) if rng.random() < 0.5 else row
            for row in rng.choices(pool, k=150)
        ]
        queries = [[offset + 2.5 * unit] * width, *rng.sample(pool, 4), rng.sample(pool[0], width)]
        options = {"metric": metric, "weights": rng.choice(["uniform", "uniform", "distance"])}
        options["scale"] = rng.choice([None, "standard", None if metric == "cosine" else "minmax"])
        regress = n % 4 == 3
        if not regress:
            options["tie_break"] = rng.choice(["nearest", "smallest"])
        yield {
            "name": f"model{n}",
            "kind": "KNeighborsRegressor" if regress else "KNeighborsClassifier",
            "k": rng.choice([1, 2, 4, 9]),
            "options": options,
            "width": width,
            "rows": list(map(answer.bits, rows)),
            "queries": list(map(answer.bits, queries)),
            "labels": [rng.randrange(9) if regress else rng.choice("zebra") for _ in rows],
        }


def prepare():
    for path in (HERE / "answer.py", ROOT / "pyknn/textbook.py"):
        shutil.copy(path, ".")
    shutil.copytree(ROOT / "pyknn", "pyknn", ignore=shutil.ignore_patterns("__pycache__"))
    Path("cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases()))
    for case in answer.load_cases():
        Path(case["name"] + ".py").write_text(pyknn.export(answer.fit(case)))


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


def small_heap():
    """The book's dating table if it is at hand; else made-up rows of the same shape and types."""
    if DATA:
        rows, labels = pyknn.file2matrix(DATA / "book/datingTestSet.txt")
    else:
        rng = random.Random(0)
        rows = [[rng.randrange(99999), rng.random(), rng.random()] for _ in range(1000)]
        labels = rng.choices("abc", k=1000)
    model = pyknn.KNeighborsClassifier(3, scale="minmax").fit(rows, labels)
    Path("small.py").write_text(pyknn.export(model))
    run(HOME / "tools/bin/mpy-cross", "small.py")
    os.remove("small.py")
    queries = [[i * 4000, i / 2, i / 16] for i in range(20)]
    code = f"import small\nfor row in {queries}: print(small.predict(row))"
    found = run(MICROPYTHON, "-X", "heapsize=64k", "-c", code).decode().split()
    return require(
        "MicroPython: a 1,000 x 3 model answers in 64 KB", found == model.predict(queries)
    )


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
        prepare()
        results = [*same_answers("package", WHOLE_PACKAGE)]
        results += same_answers(
            "portable", {**WHOLE_PACKAGE, "MicroPython": [MICROPYTHON, "-X", "heapsize=64m"]}
        )
        results += [small_heap(), through_mip()]
        os.chdir(ROOT)
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
