"""`pyknn evaluate`: print the report of `pyknn.evaluate`, as text or as JSON."""

from __future__ import annotations

import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from itertools import chain
from typing import Any

from .. import evaluation
from ..errors import InputError
from ..report import Report, Score
from ..tables import Table
from . import models, shared
from .terminal import as_json, in_flags, say, with_progress


def evaluate_options(parser: ArgumentParser) -> None:
    """Add the command's options to its parser."""
    shared.table_options(parser)
    add = parser.add_argument
    add("--test", metavar="FILE", help="then score the best model on this labelled table")
    add("--json", action="store_true", help="print one JSON object")
    add("--svg", metavar="FILE", help="draw the error against k here")
    copies = "whether a row's exact copies may vote for it (default: if copies are to be expected)"
    add("--copies", action=BooleanOptionalAction, help=copies)
    models.model_options(parser, read_ks, "the k to try, such as 3, 1-15 or 1,3,5 (default: 1-15)")


def evaluate(args: Namespace) -> None:
    """Evaluate the training table, score the winner on any test file, and print the results."""
    shared.check_outputs(args, args.svg)
    table = shared.load_training(args)
    test = shared.load_queries(args, args.test, table, labelled=True) if args.test else None
    with models.file_terms(table):
        report = evaluation.evaluate(
            models.new_model(args, table, test.rows if test else ()),
            table.rows,
            table.labels,
            ks=args.k,
            scales=models.scales_of(args),
            groups=table.groups,
            copies=args.copies,
            progress=with_progress,
        )
    report.columns, report.label = table.columns, table.roles.name_of(table.roles.label or 0)
    for scale, error in report.skipped.items():
        if isinstance(error, InputError):
            error = models.in_file_terms(error, table, table, 0)
        say(f"--scale {scale} is not tried: {in_flags(error)}")
    data, lines = report_data(report), [str(report)]
    if test:
        data["test"], test_lines = score_test_file(report, table, test)
        lines += test_lines
    if args.svg:
        from ..learn import plot_errors  # Loading the pictures' code would slow every other run.

        curves = {scale or "none": errors for scale, errors in report.results.items()}
        plot_errors(curves).save(args.svg)
    print(as_json(data) if args.json else "\n".join(lines))


def read_ks(text: str) -> Iterator[int]:
    """Read the text after -k. A huge range is never expanded, because its first bad k is refused.

    >>> list(read_ks("1-3,7"))
    [1, 2, 3, 7]
    """
    ranges = []
    for part in text.split(","):
        span = re.fullmatch(r"\s*(\d{1,18})(?:-(\d{1,18}))?\s*", part)
        if not (span and 0 < int(span[1]) <= int(span[2] or span[1])):
            advice = "give whole numbers from 1, such as 3, 1-15 or 1,3,5"
            raise ArgumentTypeError(f"{advice}, not {text!r}")
        ranges.append(range(int(span[1]), int(span[2] or span[1]) + 1))
    return chain(*ranges)


def score_test_file(report: Report, table: Table, test: Table) -> tuple[dict[str, Any], list[str]]:
    """Score the winner on the test file. Return the results for JSON, and as lines of text."""
    guesses = models.answer_all(lambda row: report.model.predict([row])[0], test.rows, table, test)
    score = Score(report.model, test.labels, guesses, test.groups or ())
    training_rows = set(map(tuple, table.rows))
    seen = sum(tuple(row) in training_rows for row in test.rows)
    lines = ["", f"Test file: {score.summary()}"]
    if seen:
        lines.append(f"Test rows that are training rows too: {seen:,}. They flatter the model.")
    # A row without a group's name has its line number as its group, and that matches nothing.
    names = {group for group in table.groups or () if isinstance(group, str)}
    if related := sum(group in names for group in test.groups or ()):
        lines.append(f"Test rows of a training group: {related:,}. They flatter the model.")
    data = {**score_data(score), "errors": score.errors, "training_rows": seen}
    data["in_training_groups"] = related
    return data, lines + score.matrix()


def report_data(report: Report) -> dict[str, Any]:
    """Return the report as the object that --json prints."""
    telling = report.telling_column
    return {
        "label": report.label,
        "columns": report.columns,
        "baseline": {"guess": report.guess, "errors": report.guessing.errors},
        "copies": {"rows": report.copied_rows, "left_out": not report.copies_vote},
        "groups": report.group_count,
        "measure": "errors" if report.confusion else "mean squared error",
        "best": {"k": report.k, "scale": report.scale, "errors": report.errors},
        "error_by_runs": report.error_by_runs,
        "beats_guessing": report.beats_guessing,
        "telling_column": None if telling is None else report.columns[telling],
        "results": [
            {"k": k, "scale": scale, "errors": errors}
            for scale, by_k in report.results.items()
            for k, errors in by_k.items()
        ],
        **score_data(report),
    }


def score_data(score: Score) -> dict[str, Any]:
    """Return the keys that the report and the test file's score have in common."""
    data: dict[str, Any] = {"rows": score.rows, "standard_error": score.standard_error}
    if score.confusion:
        counts = sorted(score.confusion.items())
        confusion = [{"actual": a, "predicted": p, "count": n} for (a, p), n in counts]
        data.update(confusion=confusion, precision=score.precision, recall=score.recall)
    return data
