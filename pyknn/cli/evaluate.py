"""`pyknn evaluate`: one report, printed as JSON or as tables."""

from __future__ import annotations

import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections import Counter
from typing import Any

from ..files import replace_file
from ..holdout import error_of, held_out_predictions
from ..tables import Table
from ..tables.screening import has_stray_copies
from ..tables.table import counted, some
from ..text import printable
from . import shared
from .terminal import as_json, in_flags, print_aligned, say, with_progress

Report = dict[str, Any]

LARGEST_DEFAULT_K = 15
MATRIX_CLASSES = 30  # With more, a list of the commonest mistakes is easier to read.


def evaluate_options(parser: ArgumentParser) -> None:
    shared.table_options(parser)
    add = parser.add_argument
    add("--test", metavar="FILE", help="then score the best model on this labelled table")
    add("--json", action="store_true", help="print one JSON object")
    add("--svg", metavar="FILE", help="draw the error against k here")
    copies = "whether a row's exact copies may vote for it (default: if copies are to be expected)"
    add("--copies", action=BooleanOptionalAction, help=copies)
    add("-k", type=k_ranges, help="the k to try, such as 3, 1-15 or 1,3,5 (default: 1-15)")
    shared.model_options(parser, "try none and minmax")


def evaluate(args: Namespace) -> None:
    shared.check_outputs(args, args.svg)
    table = shared.load_training(args)
    test = shared.load_queries(args, args.test, table, labelled=True) if args.test else None
    if args.copies is None:
        args.copies = not has_stray_copies(table.rows)
    groups = Counter(map(tuple, table.rows)).values()
    ks = ks_to_try(args.k, len(table.rows), 1 if args.copies else max(groups))
    report = {
        "label": table.roles.name_of(table.roles.label or 0),
        "columns": table.columns,
        "baseline": baseline(args, table.labels),
        "copies": {"rows": sum(n for n in groups if n > 1), "left_out": not args.copies},
        **choose(args, table, ks),
    }
    if test:
        report["test"] = score(args, table, test, report["best"])
    if args.svg:
        from ..learn import plot_errors

        replace_file(args.svg, plot_errors(curves(report)).svg())
    if args.json:
        print(as_json(report))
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


def ks_to_try(ranges: list[range] | None, rows: int, left_out: int) -> list[int]:
    others = rows - left_out
    ranges = ranges or [range(1, max(min(LARGEST_DEFAULT_K, others), 1) + 1)]
    most = max(ks[-1] for ks in ranges)
    if most > others:
        what = "one row" if left_out == 1 else "a row and its copies"
        raise ValueError(
            f"k is {most}, but leaving {what} out leaves {others}; lower k or add rows"
        )
    return sorted(set().union(*ranges))


def baseline(args: Namespace, labels: list[Any]) -> Report:
    """The error of always guessing the commonest label, or the mean."""
    if args.regress:
        mean = sum(y / len(labels) for y in labels)
        return {"guess": mean, "errors": sum((y - mean) * (y - mean) / len(labels) for y in labels)}
    ((label, count),) = Counter(labels).most_common(1)
    return {"guess": label, "errors": len(labels) - count}


def choose(args: Namespace, table: Table, ks: list[int]) -> Report:
    """Try each k with each scaling, and report them all and the best."""
    results: list[Report] = []
    guesses = {}
    for scale in shared.scales_to_try(args):
        try:
            model = shared.fit(args, table, ks[0], scale)
        except ValueError as error:
            if not results:
                raise
            say(f"--scale {scale} is not tried: {in_flags(error)}")
            continue
        task = f"leave-one-out, scale {scale or 'none'}"
        with shared.file_terms(table):
            groups = None if args.copies else list(map(tuple, table.rows))
            predictions = held_out_predictions(model, ks, groups)
            by_row = with_progress(predictions, len(table.rows), task)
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
    model = shared.fit(args, table, best["k"], best["scale"], test.rows)
    guesses = shared.answer_all(lambda row: model.predict([row])[0], test.rows, table, test)
    errors = error_of(model, test.labels, guesses)
    return {"rows": len(test.rows), "errors": errors, **confusion(args, test, guesses)}


def confusion(args: Namespace, table: Table, guesses: Any) -> Report:
    if args.regress:
        return {}
    counts = sorted(Counter(zip(table.labels, guesses)).items())
    return {"confusion": [{"actual": a, "predicted": p, "count": n} for (a, p), n in counts]}


def curves(report: Report) -> dict[str, dict[int, float]]:
    """The error at each k, for each scaling."""
    found: dict[str, dict[int, float]] = {}
    for result in report["results"]:
        found.setdefault(result["scale"] or "none", {})[result["k"]] = result["errors"]
    return found


def print_report(report: Report) -> None:
    best, guess, copies = report["best"], report["baseline"]["guess"], report["copies"]
    print(printable(f"Predicting {report['label']} from {some(report['columns'], 20)}"))
    always = guess if "confusion" in report else f"the mean, {figure(guess)}"
    print(printable(f"Always guessing {always}: {in_words({**report, **report['baseline']})}"))
    if copies["rows"]:
        fate = "are left out with it" if copies["left_out"] else "stay in, and vote for it"
        print(f"{copies['rows']:,} rows have exact copies. A row's copies {fate}.")
    by_scale = curves(report)
    ks = next(iter(by_scale.values()))
    print(f"\nLeave-one-out {report['measure']}, by k and scale:")
    rows = [[k, *[figure(curve[k]) for curve in by_scale.values()]] for k in ks]
    print_aligned([["k", *by_scale], *rows])
    print_outcome(f"Best: -k {best['k']} --scale {best['scale'] or 'none'}", {**report, **best})
    if best["errors"] >= report["baseline"]["errors"]:
        print("\n" + printable(f"The best is no better than always guessing {always}."))
    if "test" in report:
        print_outcome("Test file", report["test"])


def print_outcome(title: str, outcome: Report) -> None:
    print(f"\n{title}: {in_words(outcome)}")
    if "confusion" in outcome:
        print()
        print_confusion({(c["actual"], c["predicted"]): c["count"] for c in outcome["confusion"]})


def in_words(outcome: Report) -> str:
    errors, rows = outcome["errors"], outcome["rows"]
    if "confusion" in outcome:
        return f"{counted(errors, 'error')} in {rows:,} ({errors / rows:.1%})"
    return f"mean squared error {figure(errors)} over {rows:,} rows"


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
