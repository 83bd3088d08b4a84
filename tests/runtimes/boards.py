"""Checks the promise of docs/devices.md on MicroPython with 32-bit and with 30-bit floats.

Run install.sh, and then, from the top of the checkout:

PYTHONPATH=. python tests/runtimes/boards.py [how many models to sweep]
"""

import json
import math
import os
import random
import shutil
import struct
import sys
import tempfile
from collections import Counter
from itertools import product
from pathlib import Path
from typing import NamedTuple

from matrix import DATA, HERE, HOME, ROOT, require, run

import pyknn
from pyknn import KNeighborsClassifier, KNeighborsRegressor
from pyknn.core.categories import one_hot
from pyknn.core.metrics import METRICS
from pyknn.embed.source import literal
from pyknn.oracle import Oracle

BOARDS = {"f32": 24, "f30": 22}  # How many binary digits each runtime's floats have.
ORACLE_METRICS = ("euclidean", "sqeuclidean", "manhattan", "chebyshev", "hamming", "cosine")
OFFSETS = [0, 0, -3000, 2**24 - 2, 1767225600, -(2**31) - 2, 1767225600000]


class Case(NamedTuple):
    model: object
    queries: list
    is_whole: bool = True  # Unscaled whole numbers and categories, for which the PC's answer is due
    lessons: list = []  # (row, label) pairs for `learn`
    textbook: tuple = ()  # The last three arguments of classify0


def on_board(board, *arguments, heap="64m"):
    return run(HOME / "boards" / board, "-X", f"heapsize={heap}", *arguments).decode()


def answers_to(cases):
    """Return the answers of the PC and of each board: by runtime, case and query."""
    names = [f"case{n}" for n in range(len(cases))]
    for name, case in zip(names, cases):
        extras = {"LESSONS": case.lessons, "QUERIES": case.queries, "TEXTBOOK": case.textbook}
        lines = [f"{key} = {literal(value)}\n" for key, value in extras.items()]
        Path(name + ".py").write_text(pyknn.export(case.model) + "".join(lines))
    printed = {board: on_board(board, "board_answers.py", *names) for board in BOARDS}
    printed["PC"] = run(sys.executable, "-B", "board_answers.py", *names)
    return {name: list(map(json.loads, text.splitlines())) for name, text in printed.items()}


def number(sent):
    return struct.unpack("<d", bytes(sent))[0]


# The seeded sweep


def random_case(rng, metric):
    """Return a model with few distinct values in each column, so that ties abound."""
    options = {"metric": metric, "p": rng.choice([0.5, 3]) if metric == "minkowski" else 2}
    options.update(weights=rng.choice(["uniform", "uniform", "distance"]))
    options.update(include_ties=rng.random() < 0.5)
    width, unit = rng.choice([1, 2, 3, 5, 9] * 4 + [40, 131]), rng.choice([1, 1, 1, 0.1, 0.37])
    columns = [
        [i * unit + (unit == 1) * at for i in range(1, 6)] for at in rng.choices(OFFSETS, k=width)
    ]
    record = METRICS.get(metric)
    if record and record.has_units:
        degree = 1 if metric == "great_circle_km" else math.pi / 180
        columns = [[i * step * degree for i in range(-4, 5)] for step in (15, 45)]
    else:
        options["scale"] = rng.choice([None, None, None, "minmax", "standard"])
        if record and record.prepare:  # It needs moderate numbers, and no row of zeros.
            columns, options["scale"] = [[i * unit for i in range(1, 6)]] * (width + 1), None
        if rng.random() < 0.35:
            columns = [["red", "green", "blue", None], [7, 8, 9], *columns[rng.randrange(2) :]]
            options["categorical_features"] = [0, 1]
            if rng.random() < 0.5:
                columns, options["impute"] = [*columns, [2, 4, 8, None]], "median"
    count, k = rng.choice([12, 40, 170]), rng.choice([1, 1, 2, 3, 6])
    rows = [[rng.choice(column) for column in columns] for _ in range(count + 10)]
    queries, new_rows, rows = rows[:6] + rows[-1:], rows[6:10], rows[10:]
    if "categorical_features" in options:
        queries[0][0] = new_rows[0][0] = "unseen"
    elif metric == "euclidean" and unit == 1:
        # So far away, the square roots of whole numbers that differ by 1 are equal on a board.
        queries[0][0], queries[1][0] = queries[0][0] + 1500, queries[1][0] - 3500

    if rng.random() < 0.25:
        model, choices = KNeighborsRegressor(k, **options), [0.5, 1, 7, -20]
    else:
        tie_break = rng.choice(["nearest", "smallest"])
        model, choices = KNeighborsClassifier(k, tie_break=tie_break, **options), "abc"
    labels = rng.choices(choices, k=count)
    model.fit(rows, labels)
    is_whole = unit == 1 and not options.get("scale") and not (record and record.prepare)
    is_plain = metric == "euclidean" and not options["scale"] and not model.dataset_.columns.codes
    textbook = (rows, list(map(str, labels)), k) if is_plain else ()
    if choices == "abc" and rng.random() < 0.25:
        model, choices, textbook = pyknn.shrink(model, count // 3), "abz", ()
    lessons = [(row, rng.choice(choices)) for row in new_rows[: rng.choice([0, 4])]]
    return Case(model, queries, is_whole and options["p"] >= 1, lessons, textbook)


def judge_for(case, query, digits):
    """Return an oracle at the board's precision, and the query to give it.

    The oracle knows nothing of scaling, categories, 30-bit floats and some metrics. Then it gets
    each row as one number, the distance on the PC, with a tolerance for the board's rounding.
    """
    dataset, encoder = case.model.dataset_, case.model.dataset_.encoder()
    rows = [*dataset.store.rows, *(dataset.columns.read(row) for row, _ in case.lessons)]
    labels, metric = dataset.labels + [label for _, label in case.lessons], dataset.metric
    is_plain = not (encoder.scaling or encoder.positions) and metric.name in ORACLE_METRICS
    if is_plain and digits == 24 and max(abs(x) for row in rows for x in row) < 2**24:
        return Oracle(rows, labels, metric=metric.name, precision="float32"), query
    stored = [dataset.columns.read(query), *rows]
    # As in the oracle, the data is what the board can hold of it.
    stored = [[as_on_board(x, digits) for x in row] for row in stored]
    point, *points = map(encoder.point, stored)
    distances = [by_definition(dataset, point, each) for each in points]
    rounding = 4 * (len(point) + 4) * 2.0**-digits
    tolerance = rounding * (8 if metric.has_units or 0 < (metric.power or 1) < 1 else 1)
    # The last row makes the size of the data at least that of the values that were rounded.
    size = 2 * max(*distances, 6371 if metric.name == "great_circle_km" else 2)
    by_distance = [[distance] for distance in [*distances, size]]
    return Oracle(
        by_distance,
        labels + labels[:1],
        metric="manhattan",
        precision="float32",
        tolerance=tolerance,
    ), [0]


def as_on_board(x, digits):
    """Round a fraction to 32 bits. A 30-bit float then cuts off two more digits."""
    if not x % 1 > 0:
        return x
    fraction, exponent = math.frexp(struct.unpack("f", struct.pack("f", x))[0])
    return math.ldexp(int(fraction * 2**digits), exponent - digits)


def by_definition(dataset, a, b):
    """Return the distance between two points, with their categories one-hot."""
    encoder = dataset.encoder()
    if encoder.metric.categories:
        a, b = (one_hot(point, len(encoder.numeric), encoder.one_hot_width) for point in (a, b))
    return dataset.metric.distance(a, b)


def broken_promise(case, query, found, on_pc, digits):
    """Return what is wrong with a board's answer from an exported model, or an empty string."""
    if "refused" in found:
        return found["refused"]
    model, is_regressor = case.model, isinstance(case.model, KNeighborsRegressor)
    oracle, point = judge_for(case, query, digits)
    farthest = number(on_pc["distances"][-1])
    power = {"sqeuclidean": 1, "minkowski": model.p}.get(model.metric, 2)
    if case.is_whole and farthest**power < 2**digits:
        if (found["indices"], found["voters"]) != (on_pc["indices"], on_pc["voters"]):
            return "the neighbours are not the PC's"
        if model.weights == "uniform" and not is_regressor:
            return "" if found["label"] == on_pc["label"] else "the label is not the PC's"
    distances = list(map(number, found["distances"]))
    verdict = oracle.check(point, model.n_neighbors, found["indices"], distances)
    if not verdict:
        return verdict.reason
    if is_regressor:
        return value_fault(oracle, point, found, model.weights, digits)
    admitted = oracle.admissible_labels(point, found["voters"], model.weights)
    return "" if found["label"] in admitted else "the oracle does not admit the label"


def value_fault(oracle, point, found, weights, digits):
    """The oracle allows a mean the rounding of 32-bit floats. 30-bit floats get a few bits more."""
    mean = number(found["label"])
    for steps in [0] if digits == 24 else sorted(range(-16, 17), key=abs):
        if oracle.check_value(point, found["voters"], mean * (1 + steps / 2**22), weights):
            return ""
    return f"the oracle does not admit the mean {mean}"


def textbook_fault(case, query, found, on_pc, digits):
    """The textbook may refuse large numbers. Any answer that it gives keeps the promise."""
    rows, labels, k = case.textbook
    if "refused" in found:
        is_large = max(abs(x) for row in [query, *rows] for x in row) > 1000
        return "" if is_large else found["refused"]
    farthest = sorted(math.dist(query, row) for row in rows)[k - 1]
    if case.is_whole and farthest**2 < 2**digits:
        return "" if found == on_pc else "the textbook's label is not the PC's"
    tolerance = None if digits == 24 else 2.0**-19
    oracle = Oracle(rows, labels, precision="float32", tolerance=tolerance)
    return "" if found["label"] in oracle.admissible_labels(query, k) else "not admitted"


def sweep(count):
    rng, names = random.Random(0), ["euclidean", "euclidean", "minkowski", *METRICS]
    cases = [random_case(rng, names[n % len(names)]) for n in range(count)]
    answers = answers_to(cases)
    for board, digits in BOARDS.items():
        faults, judged = [], Counter()
        for n, case in enumerate(cases):
            for query, found, on_pc in zip(case.queries, answers[board][n], answers["PC"][n]):
                for judge, *pair in zip([broken_promise, textbook_fault], found, on_pc):
                    judged[judge] += 1
                    fault = judge(case, query, *pair, digits)
                    faults += [f"case {n}, {query}: {fault}"] if fault else []
        print(*faults[:8], sep="\n", end="\n" if faults else "")
        yield require(
            f"{board}: {len(faults)} of {judged[broken_promise]:,} answers of {count} models, and "
            f"{judged[textbook_fault]} of the textbook, break the promise",
            not faults and all(judged[judge] for judge in (broken_promise, textbook_fault)),
        )


# Whole tables, on which a board must give the PC's answers


def held_out(model, rows, labels, every=5):
    kept = [i for i in range(len(rows)) if i % every]
    return Case(model.fit([rows[i] for i in kept], [labels[i] for i in kept]), rows[::every])


def tables():
    with_ties = {"include_ties": True, "categorical_features": "auto"}
    grid = [list(row) for row in product("abcd", "efgh", "ijk", "lmn")]
    labels = [sum(map(ord, row)) % 3 for row in grid]
    yield "a grid of categories", held_out(KNeighborsClassifier(3, **with_ties), grid, labels)
    for name, start, step in ("seconds", 1767225600, 1), ("milliseconds", 1767225600000, 1000):
        rows = [[start + i * step] for i in range(1500)] + [[start - 10**8 * step]]
        labels = [i // 30 % 3 for i in range(len(rows))]
        yield f"timestamps in {name}", held_out(KNeighborsClassifier(3), rows, labels, every=7)
    rows = [[3000, 2], [3000, 1], [1500, 2], [1500, 1], [1500, 0]]
    yield "sums that share a root", Case(KNeighborsClassifier(2).fit(rows, "abcde"), [[0, 0]])
    if DATA:
        car = [line.split(",") for line in (DATA / "tutorials/car.data").read_text().split()]
        rows, labels = [row[:-1] for row in car], [row[-1] for row in car]
        yield "car", held_out(KNeighborsClassifier(3, **with_ties), rows, labels)
        lines = [line.split(",") for line in (DATA / "letter-recognition.data").read_text().split()]
        rows, labels = [list(map(int, row[1:])) for row in lines], [row[0] for row in lines]
        model = KNeighborsClassifier(3, include_ties=True)
        yield "letter", held_out(model, rows, labels, every=40)


def same_as_on_a_pc():
    names, cases = zip(*tables())
    answers = answers_to(cases)
    for board, (n, case) in product(BOARDS, enumerate(cases)):
        expected = list(
            zip(case.model.kneighbors(case.queries)[1], case.model.predict(case.queries))
        )
        found = [(each.get("indices"), each.get("label")) for each, *_ in answers[board][n]]
        fact = f"{board}: {names[n]}: {len(found)} labels and neighbour lists are the PC's"
        yield require(fact, found == expected)


def scaled_timestamps():
    """Scaling is outside the exact promise, but it must not round a timestamp first."""
    rows = [[1767225600 + i] for i in range(900)]
    labels = [i // 30 % 3 for i in range(900)]
    models = [KNeighborsClassifier(2, scale=scale) for scale in ("minmax", "standard")]
    cases = [held_out(model, rows, labels, every=7) for model in models]
    answers = answers_to(cases)
    for board in BOARDS:
        on_board, on_pc = (
            [set(each["indices"]) for case in answers[name] for each, *_ in case]
            for name in (board, "PC")
        )
        yield require(f"{board}: scaled timestamps have the PC's neighbours", on_board == on_pc)


# What a board cannot compute


def printed_by(board, code):
    """Return what a line of code gives on a board, or the message of its ValueError."""
    program = f"try:\n    {code}\nexcept ValueError as error:\n    print(error)"
    return on_board(board, "-c", "from textbook import *\n" + program).strip()


def refusals():
    exports = [
        ({}, [[0], [1e-25], [1]], [3e-25], "row 0, column 0: the distance underflows"),
        ({}, [[1e25], [2e25]], [0], "row 0, column 0: the distance overflows"),
        ({"p": 10}, [[0], [65535]], [30000], "row 0, column 0: the distance overflows"),
        ({"p": 10}, [[0.5], [65535]], [30000.5], "row 0, column 0: the distance overflows"),
        ({"metric": "cosine"}, [[1, 0], [0, 1]], [1e-25, 0], "overflows or underflows"),
        ({}, [[1e-60], [2e-60]], [0], "the data overflows or underflows"),
        ({"impute": "median"}, [[1767225600], [1767225601], [None]], [0], "cannot hold the median"),
        ({"scale": "minmax"}, [[1e60], [2e60]], [0], "the data overflows or underflows"),
    ]
    textbooks = [
        ("[1767225650], [[1767225600], [1767225650]]", "exactly; subtract an offset"),
        ("[3e-25], [[0], [1e-25]]", "the distance underflows"),
        ("[0], [[1e25], [2e25]]", "the distance overflows"),
    ]
    for board, digits in BOARDS.items():
        found = []
        for options, rows, query, words in exports:
            model = KNeighborsClassifier(1, **options).fit(rows, range(len(rows)))
            Path("refusing.py").write_text(pyknn.export(model))
            found.append((words, printed_by(board, f"import refusing; refusing.predict({query})")))
        for arguments, words in textbooks:
            found.append((words, printed_by(board, f"classify0({arguments}, 'ab', 1)")))
        wrong = [
            text for words, text in found if words not in text or f"{digits + 8}-bit" not in text
        ]
        yield require(f"{board}: {len(found)} refusals name its floats {wrong or ''}", not wrong)
        crowd = KNeighborsClassifier(3, include_ties=True).fit(
            [[i] for i in range(900)], "ab" * 450
        )
        Path("crowd.py").write_text(pyknn.export(crowd))
        code = "import crowd\ntry: crowd.predict([1e30])\nexcept ValueError as error: print(error)"
        is_refused = "overflows" in on_board(board, "-c", code, heap="100k")
        yield require(f"{board}: 900 distances that overflow are refused in 100 KB", is_refused)
        # For some of these rows, the farther one has the same square root as the nearer one.
        far = 2 ** (digits // 2) - 50
        pairs = ([[far, y, 1], [far, y, 0]] for y in range(8))
        printed = [printed_by(board, f"print(classify0([0, 0, 0], {x}, 'ab', 1))") for x in pairs]
        outcomes = {"refused" if "cannot tell" in text else text for text in printed}
        yield require(f"{board}: the textbook refuses a shared root", outcomes == {"b", "refused"})
        code = "print(autoNorm([[i, 7] for i in range(2001)])[0][1000])"
        yield require(
            f"{board}: autoNorm scales 2,001 rows", printed_by(board, code) == "[0.5, 0.0]"
        )


def main():
    count = int(sys.argv[1]) if sys.argv[1:] else 600
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for path in (HERE / "board_answers.py", ROOT / "pyknn/textbook.py"):
            shutil.copy(path, ".")
        results = [*refusals(), *same_as_on_a_pc(), *scaled_timestamps(), *sweep(count)]
        os.chdir(ROOT)
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
