"""`pyknn classify`: print a label for each query."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from ..tables import Table
from ..text import printable
from . import models, shared
from .models import Model
from .points import read_point
from .terminal import as_json


def classify_options(parser: ArgumentParser) -> None:
    """Add the command's options to its parser."""
    shared.table_options(parser)
    add = parser.add_argument
    add("queries", metavar="QUERIES", nargs="?", help="a table of rows to classify")
    add("--point", action="append", metavar="1,2,3", help="a row to classify; may be repeated")
    add("--neighbors", action="store_true", help="also show the rows that voted")
    add("--json", action="store_true", help="print a JSON list, one object for each query")
    models.model_options(parser)


def classify(args: Namespace) -> None:
    """Fit a model on the training table, and print its answer to each query."""
    if (args.queries is None) == (args.point is None):
        raise ValueError("give either a QUERIES file or --point")
    table = shared.load_training(args)
    if args.point:
        rows, source = [read_point(text, table) for text in args.point], args.point
    else:
        source = shared.load_queries(args, args.queries, table, labelled=False)
        rows = source.rows
    model = models.fit_model(args, table, rows)
    answers = models.answer_all(lambda row: answer(args, model, table, row), rows, table, source)
    if not args.point:
        answers = [{**found, "line": line} for found, line in zip(answers, source.lines)]
    if args.json:
        print("[" + ",\n ".join(map(as_json, answers)) + "]")
    else:
        print("\n".join(map(as_line, answers)))


def answer(args: Namespace, model: Model, table: Table, row: list[Any]) -> dict[str, Any]:
    """Return one query's label and, if they are asked for, the rows that voted."""
    found = {"label": model.predict([row])[0]}
    if args.neighbors:  # `kneighbors` would leave out the rows that tie with the k-th.
        k, ties = model.n_neighbors or 1, model.include_ties
        (voters,) = model.dataset_.query_each(
            [row], lambda index, query, _: index.nearest(query, k, ties=ties)
        )
        found["neighbors"] = [
            {"index": i, "line": table.lines[i], "label": table.labels[i], "distance": distance}
            for distance, i in voters
        ]
    return found


def as_line(found: dict[str, Any]) -> str:
    """Return an answer as one line, with a tab before each row that voted."""
    voters = [
        f"line {voter['line']}: {voter['label']} at {voter['distance']:.4g}"
        for voter in found.get("neighbors", ())
    ]
    return "\t".join(map(printable, [found["label"], *voters]))
