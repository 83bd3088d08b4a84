"""Checks what docs/devices.md says about memory: heaps of 32-bit MicroPython, and byte budgets.

Run install.sh, and then, from the top of the checkout:

PYTHONPATH=. python tests/runtimes/heaps.py
"""

import math
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path

from boards import BOARDS, on_board
from matrix import DATA, HERE, HOME, ROOT, require, run

import pyknn
from pyknn import KNeighborsClassifier, cli
from pyknn.embed import data_bytes, shrink_to_fit

LONG_RUN = """
import gc, random, model
row = lambda: {row}
for _ in range({learnt}):
    gc.collect()
    model.learn(row(), "new")
log = []
for i in range({queries}):
    log = log[-19:] + ["query %d: %s" % (i, model.predict(row()))]
print(len(log))
"""
# On a board the image is in flash. Here it is a buffer, which is filled before the count starts.
FROM_ROMFS = """
import gc, sys, vfs
image = open("rom.romfs", "rb").read()
vfs.mount(vfs.VfsRom(image), "/rom")
sys.path[:] = ["/rom"]
gc.collect()
before = gc.mem_alloc()
import model
label = model.predict([0.5, 0.5])
gc.collect()
print(label, gc.mem_alloc() - before)
"""


def compile_module(name):
    run(HOME / "tools/bin/mpy-cross", "-X", "heapsize=16M", name + ".py")
    os.remove(name + ".py")


def by_the_rule(model, learnt):
    """Return the heap in KB that the docs ask for."""
    width, codes = model.n_features_in_, model.dataset_.columns.codes
    names = len(model.classes_) + sum(map(len, codes.values()))
    fixed = data_bytes(model) / 1024 + 20 + 0.4 * (width + model.n_neighbors) + 0.1 * names
    return math.ceil(fixed + learnt * 0.025 * (width + 2))


def models():
    """Yield (a description, a model, the code of a random row, how many rows to learn)."""
    rng = random.Random(0)

    def fit(count, width, k, value=rng.random, classes=3, **options):
        rows = [[value() for _ in range(width)] for _ in range(count)]
        model = KNeighborsClassifier(k, **options)
        model.fit(rows, [f"class {i % classes}" for i in range(count)])
        return model, f"[random.random() for _ in range({width})]"

    yield "1,000 x 3", *fit(1000, 3, 3, scale="minmax"), 0
    yield "1,000 x 3 that has learnt 200 rows", *fit(1000, 3, 3, scale="minmax"), 200
    yield "k = 50 and 200 classes", *fit(500, 3, 50, classes=200), 0
    yield "100 x 100", *fit(100, 100, 5, lambda: rng.randrange(200), scale="standard"), 0
    yield "20 x 20 that has learnt 100 rows", *fit(20, 20, 3, metric="cosine"), 100
    model = KNeighborsClassifier(3, scale="minmax", categorical_features=[1], include_ties=True)
    model.fit([[rng.random(), f"kind {i % 200}"] for i in range(500)], rng.choices("ab", k=500))
    yield "200 categories", model, "[random.random(), 'kind 7']", 0


def heap_rule():
    for name, model, row, learnt in models():
        Path("model.py").write_text(pyknn.export(model))
        compile_module("model")
        kb, code = by_the_rule(model, learnt), LONG_RUN.format(row=row, learnt=learnt, queries=300)
        for board in BOARDS:
            printed = on_board(board, "-c", code, heap=f"{kb}k")
            yield require(f"{board}: {name} runs in the rule's {kb} KB", printed == "20\n")


def from_romfs():
    rng = random.Random(0)
    rows = [[rng.random(), rng.random()] for _ in range(10000)]
    model = KNeighborsClassifier(3).fit(rows, rng.choices("abc", k=len(rows)))
    os.mkdir("rom")
    Path("rom/model.py").write_text(pyknn.export(model))
    compile_module("rom/model")
    run(HOME / "tools/bin/mpremote", "romfs", "--output", "rom.romfs", "build", "rom")
    for board in BOARDS:
        label, held = on_board(board, "-c", FROM_ROMFS).split()
        fact = f"{board}: from ROMFS, {data_bytes(model):,} bytes of data hold {held} of the heap"
        yield require(fact, int(held) < 8192 and [label] == model.predict([[0.5, 0.5]]))


def makers_job():
    shutil.copy(ROOT / "examples/sorter.py", ".")
    shutil.copy(HERE / "sorter_job.py", ".")
    table = str(ROOT / "examples/sweets.csv")
    cli.run(["export", table, "-k", "3", "--scale", "minmax", "-o", "sweets_model.py"])
    for name in ("sweets_model", "sorter", "sorter_job"):
        compile_module(name)
    for board in BOARDS:
        printed = on_board(board, "-c", "import sorter_job", heap="32k")
        os.remove("lessons.log")
        yield require(f"{board}: the sorter does its whole job in 32 KB", printed == "done\n")


def shrunk_sets():
    """Real tables stay accurate in a small budget. Every fifth row is held out."""
    for name, label, budget, least in [
        ("optdigits.tra", -1, 12000, 0.975),
        ("shuttle.trn", -1, 12000, 0.99),
        ("letter-recognition.data", 0, 20000, 0.9),
    ]:
        cells = [line.split(",") for line in (DATA / name).read_text().splitlines() if line]
        labels = [row.pop(label) for row in cells]
        rows = [list(map(float, row)) for row in cells]
        held = rows[::5], labels[::5]
        del rows[::5], labels[::5]
        small = shrink_to_fit(KNeighborsClassifier(3).fit(rows, labels), budget)
        size, accuracy = data_bytes(small), small.score(*held)
        fact = f"{name}: {accuracy:.1%} right in {size:,} bytes"
        yield require(fact, size <= budget and accuracy >= least)


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        results = [*heap_rule(), *from_romfs(), *makers_job(), *(shrunk_sets() if DATA else [])]
        os.chdir(ROOT)
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
