"""How often does `pyknn evaluate` mislead? Run `python tests/believable.py` for the full count.

A table whose labels are noise must get a caveat, whatever leaks it has. A shuffled table with a
real signal must get none. test_evaluate.py runs the first few tables of each kind.
"""

import contextlib
import io
import json
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from pyknn import cli  # noqa: E402

NOISE_KINDS = ("plain", "subjects", "subject ids", "drift", "row ids", "duplicates", "mixed")


def noise_table(seed):
    """Return (its kind, its header, its rows). No feature says anything about a new row's label."""
    rng, kind = random.Random(seed), NOISE_KINDS[seed % len(NOISE_KINDS)]
    width, count = rng.randint(2, 6), rng.randint(60, 300)
    classes = rng.choice(["ab", "ab", "abc", "aaab"])
    each = 1
    if kind in ("subjects", "subject ids", "mixed"):
        each = rng.randint(2, 12)
    elif kind == "drift":
        each = rng.randint(5, 30)
    rows, spread, walk = [], rng.choice([0.05, 0.1, 0.3]), [0.0] * width
    for subject in range(max(count // each, 10)):
        centre, label = [rng.gauss(0, 1) for _ in walk], rng.choice(classes)
        for _ in range(each):
            walk = [x + rng.gauss(0, 1) for x in walk]
            values = walk if kind == "drift" else [rng.gauss(x, spread) for x in centre]
            rows.append([subject, *[round(x, 3) for x in values], label])
    if kind == "row ids":
        rows = [[i, *row[1:]] for i, row in enumerate(sorted(rows, key=lambda row: row[-1]))]
    if kind in ("duplicates", "mixed"):
        rows += rng.choices(rows, k=rng.randint(10, len(rows)))
    if kind in ("subject ids", "duplicates") and rng.random() < 0.5:
        rng.shuffle(rows)
    start = 0 if kind in ("subject ids", "row ids") else 1
    header = ["id", *[f"x{j}" for j in range(width)], "label"]
    return kind, header[start:], [row[start:] for row in rows]


def signal_table(seed):
    """Return (its kind, its header, its rows). The rows are independent, and in random order."""
    rng, kind = random.Random(seed), ("blobs", "blobs", "rule", "numbers")[seed % 4]
    width, classes, rows = rng.randint(2, 6), rng.randint(2, 4), []
    units, apart = [rng.choice([1, 1, 100]) for _ in range(width)], rng.uniform(1.3, 2.5)
    for _ in range(rng.randint(80, 300)):
        values, label = [rng.gauss(0, 1) for _ in units], rng.randrange(classes)
        if kind == "blobs":
            values[:2] = [x + apart * label for x in values[:2]]
        else:
            label = round(values[0] + values[1] + rng.gauss(0, 0.5), 3)
        label = int(label > 0) if kind == "rule" else label
        rows.append([*[round(x * unit, 3) for x, unit in zip(values, units)], label])
    return kind, [*[f"x{j}" for j in range(width)], "label"], rows


def has_caveat(kind, header, rows):
    """Return whether the command warns about its figure."""
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder) / "table.csv", io.StringIO()
        path.write_text("".join(",".join(map(str, row)) + "\n" for row in [header, *rows]))
        options = ["--regress"] if kind == "numbers" else []
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(io.StringIO()):
            if cli.run(["evaluate", str(path), "--json", *options]):
                return True  # A refusal names its cause, which is a caveat too.
    report = json.loads(out.getvalue())
    warnings = report["error_by_runs"], report["telling_column"]
    return not report["beats_guessing"] or warnings != (None, None)


def misleading(seeds):
    """Count, by kind, the noise tables without a caveat and the signal tables with one."""
    noise = Counter(table[0] for table in map(noise_table, seeds) if not has_caveat(*table))
    signal = Counter(table[0] for table in map(signal_table, seeds) if has_caveat(*table))
    return noise, signal


if __name__ == "__main__":
    first = int(sys.argv[1]) if sys.argv[1:] else 0
    noise, signal = misleading(range(first, first + 200))
    print(f"noise without a caveat: {sum(noise.values())} of 200", dict(noise))
    print(f"signal with a caveat: {sum(signal.values())} of 200", dict(signal))
    sys.exit(max(sum(noise.values()), sum(signal.values())) > 10)
