"""`pyknn evaluate`: one report, printed as JSON or as tables."""

from __future__ import annotations

import json
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import Counter
from typing import Any

from ..evaluation import error_of, held_out_predictions
from ..tables import Table
from . import shared
from .terminal import in_flags, print_aligned, say, with_progress

Report = dict[str, Any]

LARGEST_DEFAULT_K = 15
MATRIX_CLASSES = 30  # With more, a list of the commonest mistakes is easier to read.


def evaluate_options(parser: ArgumentParser) -> None:
    shared.table_options(parser)
    add = parser.add_argument
    add("--test", metavar="FILE", help="then score the best model on this labelled table")
    add("--json", action="store_true", help="print one JSON object")
    add("-k", type=k_ranges, help="the k to try, such as 3, 1-15 or 1,3,5 (default: 1-15)")
    shared.model_options(parser, "try none and minmax")


def evaluate(args: Namespace) -> None:
    table = shared.load_training(args)
    test = shared.load_queries(args, args.test, table, labelled=True) if args.test else None
    scales = [shared.scale_of(args)] if args.scale else [None, "minmax"]
    ks = ks_to_try(args.k, table)
    shared.warn_of_dominance(args, table, None not in scales)
    report = choose(args, table, ks, scales)
    if test:
        report["test"] = score(args, table, test, report["best"])
    if args.json:
        print(json.dumps(report))
    else:
        print_report(report)


def k_ranges(text: str) -> list[range]:
    """Parse -k. Ranges stay unexpanded until they are checked against the number of rows."""
    spans = [re.fullmatch(r"\s*(\d{1,18})(?:-(\d{1,18}))?\s*", part) for part in text.split(",")]
    ranges = [
        range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0) for span in spans
    ]
    if not all(ks and ks[0] > 0 for ks in ranges):
        raise ArgumentTypeError(
            f"give whole numbers from 1, such as 3, 1-15 or 1,3,5, not {text!r}"
        )
    return ranges


def ks_to_try(ranges: list[range] | None, table: Table) -> list[int]:
    others = len(table.rows) - 1
    ranges = ranges or [range(1, max(min(LARGEST_DEFAULT_K, others), 1) + 1)]
    most = max(ks[-1] for ks in ranges)
    if most > others:
        raise ValueError(
            f"k is {most}, but leaving one row out leaves {others}; lower k or add rows"
        )
    return sorted(set().union(*ranges))


def choose(args: Namespace, table: Table, ks: list[int], scales: list[str | None]) -> Report:
    """Try each k with each scaling, and report them all and the best."""
    results: list[Report] = []
    guesses = {}
    for scale in scales:
        try:
            model = shared.fit(args, table, ks[0], scale)
        except ValueError as error:
            if not results:
                raise
            say(f"--scale {scale} is not tried: {in_flags(error)}")
            continue
        task = f"leave-one-out, scale {scale or 'none'}"
        with shared.file_terms(table):
            by_row = with_progress(held_out_predictions(model, ks), len(table.rows), task)
            for k, column in zip(ks, zip(*by_row)):
                guesses[k, scale] = column
                errors = error_of(model, table.labels, column)
                results.append({"k": k, "scale": scale, "errors": errors})
    best = min(results, key=lambda result: (result["errors"], result["k"]))
    return {
        "rows": len(table.rows),
        "measure": "mean squared error" if args.regress else "errors",
        "best": best,
        "results": results,
        **confusion(args, table, guesses[best["k"], best["scale"]]),
    }


def score(args: Namespace, table: Table, test: Table, best: Report) -> Report:
    """Report how the best model does on the test file."""
    model = shared.fit(args, table, best["k"], best["scale"])
    guesses = shared.answer_all(lambda row: model.predict([row])[0], test.rows, table, test)
    errors = error_of(model, test.labels, guesses)
    return {"rows": len(test.rows), "errors": errors, **confusion(args, test, guesses)}


def confusion(args: Namespace, table: Table, guesses: Any) -> Report:
    if args.regress:
        return {}
    counts = sorted(Counter(zip(table.labels, guesses)).items())
    return {"confusion": [{"actual": a, "predicted": p, "count": n} for (a, p), n in counts]}


def print_report(report: Report) -> None:
    best, by_k = report["best"], dict[int, list[str]]()
    scales = dict.fromkeys(result["scale"] or "none" for result in report["results"])
    for result in report["results"]:
        by_k.setdefault(result["k"], []).append(figure(result["errors"]))
    print(f"Leave-one-out {report['measure']}, by k and scale:")
    print_aligned([["k", *scales], *[[k, *errors] for k, errors in by_k.items()]])
    print_outcome(f"Best: -k {best['k']} --scale {best['scale'] or 'none'}", {**report, **best})
    if "test" in report:
        print_outcome("Test file", report["test"])


def print_outcome(title: str, outcome: Report) -> None:
    errors, rows = outcome["errors"], outcome["rows"]
    if "confusion" in outcome:
        noun = "error" if errors == 1 else "errors"
        print(f"\n{title}: {errors:,} {noun} in {rows:,} ({errors / rows:.1%})\n")
        print_confusion({(c["actual"], c["predicted"]): c["count"] for c in outcome["confusion"]})
    else:
        print(f"\n{title}: mean squared error {figure(errors)} over {rows:,} rows")


def print_confusion(counts: dict[tuple[str, str], int]) -> None:
    classes = sorted({label for pair in counts for label in pair}, key=natural_order)
    if len(classes) <= MATRIX_CLASSES:
        rows = [[a, *[counts.get((a, p), 0) for p in classes]] for a in classes]
        print_aligned([["actual \\ predicted", *classes], *rows], text_columns=1)
    else:
        print(f"The commonest mistakes among {len(classes):,} classes (--json has all):")
        mistakes = [[a, p, count] for (a, p), count in Counter(counts).most_common() if a != p]
        print_aligned([["actual", "predicted", "rows"], *mistakes[:20]], text_columns=2)


def natural_order(label: str) -> tuple[int, str]:
    """A sort key that puts 2 before 10."""
    return len(label) if label.isdecimal() else 0, label


def figure(errors: float) -> str:
    return f"{errors:,}" if isinstance(errors, int) else f"{errors:.5g}"
