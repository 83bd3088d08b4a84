"""Interleaved timing, and Markdown tables."""

import time
from statistics import geometric_mean, median

import numpy as np

ROUNDS = 5
SLOW = 0.1  # Seconds a round; a slow rival answers only as many queries as fit.

# Freeing one large block teaches glibc to keep such blocks. Without this, NumPy's temporaries
# can page-fault on every query, and it looks two to four times slower than it need be.
np.ones(31 * 2**20, dtype=np.uint8)


def race(rivals, inputs, check):
    """Each rival's median seconds per input. check(name, i, answer) sees every timed answer."""
    seconds = {name: [] for name in rivals}
    for _ in range(ROUNDS):
        for name, rival in rivals.items():
            answers, start, now = [], time.perf_counter(), 0
            for item in inputs:
                answers.append(rival(item))
                now = time.perf_counter()
                if now - start > SLOW:
                    break
            seconds[name].append((now - start) / len(answers))
            for i, answer in enumerate(answers):
                assert check(name, i, answer), f"{name} is wrong on input {i}"
    return {name: median(times) for name, times in seconds.items()}


def timed(job):
    start = time.perf_counter()
    result = job()
    return time.perf_counter() - start, result


def cell(value):
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if value >= 100 else f"{value:.2g}" if value < 1 else f"{value:.1f}"


def print_table(rows, means=()):
    """`rows` yields dicts with the same keys; `means` names the columns to average."""
    seen = []
    for row in rows:
        if not seen:
            print("| " + " | ".join(row) + " |\n|---|" + "--:|" * (len(row) - 1))
        print("| " + " | ".join(map(cell, row.values())) + " |", flush=True)
        seen.append(row)
    if means:
        last = [cell(geometric_mean(r[key] for r in seen)) if key in means else "" for key in row]
        print("| " + " | ".join(["geometric mean", *last[1:]]) + " |")
    print()


def shape(rows):
    return f"{len(rows):,}×{len(rows[0]):,}"
