"""Time and size of the trace, pages and pictures, on made-up data: python benchmarks/learn.py"""

import random
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from pyknn import KNeighborsClassifier, explain, explore, plot_regions  # noqa: E402

TRACES = [(4, 2), (150, 4), (2000, 40), (1934, 1024)]  # (rows, columns)
# Each case is (rows, classes, spread, k). A wide spread mixes the classes, so the file is larger.
REGIONS = [(150, 3, 1, 5), (1000, 3, 1, 5), (1000, 10, 1, 1), (1000, 10, 99, 5), (1000, 3, 1, 99)]


def blobs(count, width, classes, spread):
    """Return rows and labels. The rows of each class are scattered around a random centre."""
    rng = random.Random(0)
    centres = [[rng.uniform(0, 8) for _ in range(width)] for _ in range(classes)]
    labels = [i % classes for i in range(count)]
    return [[rng.gauss(x, spread) for x in centres[label]] for label in labels], labels


def best_of_three(work, *arguments):
    """Call `work` three times. Return the shortest time in seconds, and the result."""
    runs = []
    for _ in range(3):
        start = time.perf_counter()
        result = work(*arguments)
        runs.append(time.perf_counter() - start)
    return min(runs), result


def trace_text(rows, labels):
    """Return the trace as text."""
    return str(explain([4] * len(rows[0]), rows, labels, 3))


def trace_page(rows, labels):
    """Return the page that steps through the trace."""
    return explain([4] * len(rows[0]), rows, labels, 3).html()


def explore_page(rows, labels):
    """Return the page on which the query can be moved."""
    return explore(rows, labels).html()


def regions(rows, labels, k):
    """Return the picture of the decision regions."""
    return plot_regions(KNeighborsClassifier(k), rows, labels).svg()


def report(task, data, seconds, text):
    """Print one line of the table."""
    size = f"{len(text.encode()) / 1000:.0f} KB"
    size = f"{len(text.splitlines())} lines" if task == "explain, text" else size
    print(f"| {task} | {data} | {seconds:.3f} | {size} |")


def main():
    """Print the times and sizes as a Markdown table."""
    print("| task | data | seconds | size |\n|---|---|--:|--:|")
    for count, width in TRACES:
        data = blobs(count, width, 3, 1)
        for task, work in ("explain, text", trace_text), ("explain, HTML", trace_page):
            report(task, f"{count:,} x {width:,}", *best_of_three(work, *data))
    for count in 150, 1000:
        report("explore", f"{count:,} rows", *best_of_three(explore_page, *blobs(count, 2, 3, 1)))
    for count, classes, spread, k in REGIONS:
        kind = "mixed classes" if spread > 1 else "classes"
        name = f"{count:,} rows, {classes} {kind}, k={k}"
        report("plot_regions", name, *best_of_three(regions, *blobs(count, 2, classes, spread), k))


if __name__ == "__main__":
    main()
