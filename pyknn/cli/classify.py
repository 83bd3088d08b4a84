"""`pyknn classify`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from ..tables import Table
from ..text import printable
from ..textbook import check_k
from . import shared
from .shared import Model


def classify_options(parser: ArgumentParser) -> None:
    shared.table_options(parser)
    add = parser.add_argument
    add("queries", metavar="QUERIES", nargs="?", help="a table of rows to classify")
    add("--point", action="append", metavar="1,2,3", help="a row to classify; may be repeated")
    add("--neighbors", action="store_true", help="also show the rows that voted")
    add("--json", action="store_true", help="print a JSON list, one object for each query")
    shared.one_k_option(parser)
    shared.model_options(parser)


def classify(args: Namespace) -> None:
    if (args.queries is None) == (args.point is None):
        raise ValueError("give either a QUERIES file or --point")
    table = shared.load_training(args)
    check_k(args.k, len(table.rows))
    if args.point:
        rows = [shared.parse_point(text, len(table.columns)) for text in args.point]
        source, lines = args.point, []
    else:
        queries = shared.load_queries(args, args.queries, table, labelled=False)
        rows, source, lines = queries.rows, queries, queries.lines
    scale = shared.scale_of(args)
    model = shared.fit(args, table, args.k, scale)
    shared.warn_of_dominance(args, table, bool(scale))
    answers = shared.answer_all(lambda row: answer(args, model, table, row), rows, table, source)
    for found, line in zip(answers, lines):
        found["line"] = line
    print(as_json(answers) if args.json else "\n".join(map(as_line, answers)))


def answer(args: Namespace, model: Model, table: Table, row: list[float]) -> dict[str, Any]:
    found = {"label": model.predict([row])[0]}
    if args.neighbors:
        (distances,), (indices,) = model.kneighbors([row])
        found["neighbors"] = [
            {"index": i, "line": table.lines[i], "label": table.labels[i], "distance": distance}
            for distance, i in zip(distances, indices)
        ]
    return found


def as_json(answers: list[dict[str, Any]]) -> str:
    import json

    return "[" + ",\n ".join(map(json.dumps, answers)) + "]"


def as_line(found: dict[str, Any]) -> str:
    voters = [
        f"line {voter['line']}: {voter['label']} at {voter['distance']:.4g}"
        for voter in found.get("neighbors", ())
    ]
    return "\t".join(map(printable, [found["label"], *voters]))
