"""`pyknn explain`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from .. import learn
from ..core.columns import extent_of, learn_scaling
from ..files import replace_file
from ..tables.roles import ColumnFinder, Roles, find_column
from ..textbook import createDataSet, rescale
from . import shared
from .terminal import say


def explain_options(parser: ArgumentParser) -> None:
    shared.table_options(parser, "?")
    add = parser.add_argument
    add("--point", metavar="1,2", help="the row to classify; needed with TRAIN")
    add("--lang", choices=("en", "zh"), default="en", help="English or Simplified Chinese")
    add("--svg", metavar="FILE", help="write the picture here")
    add("--html", metavar="FILE", help="write the trace and the picture here, as a web page")
    add("--axes", metavar="A,B", help="the two columns to draw, by name or number")
    shared.one_k_option(parser)
    shared.scale_option(parser, "none")
    parser.set_defaults(regress=False)


def explain(args: Namespace) -> None:
    if args.train is None:
        rows, labels = createDataSet()
        roles, columns = Roles(None, 2, [0, 1], None), None
    elif args.point is None:
        raise ValueError("give the row to explain, such as --point 1,2")
    else:
        table = shared.load_training(args)
        rows, labels, roles, columns = table.rows, table.labels, table.roles, table.columns
    axes = args.axes and find_axes(args.axes, roles)
    query = shared.parse_point(args.point or "0,0", len(rows[0]))
    query, *rows = scaled([query, *rows], shared.scale_of(args))
    trace = learn.explain(query, rows, labels, args.k, lang=args.lang, columns=columns)
    views = [(args.svg, trace.svg), (args.html, trace.html)]
    outputs = [(path, view(axes or None)) for path, view in views if path]
    for path, _ in outputs:
        shared.check_output(path, args)
    for path, text in outputs:
        replace_file(path, text)
    print(trace)


def scaled(query_and_rows: list[list[float]], scale: str | None) -> list[list[float]]:
    if not scale:
        return query_and_rows
    say(f"the values shown are after --scale {scale}")
    columns = list(zip(*query_and_rows[1:]))
    learnt = learn_scaling(scale, columns, extent_of(scale, columns))
    return [rescale(row, *learnt) for row in query_and_rows]


def find_axes(text: str, roles: Roles) -> tuple[int, int]:
    """The two features that --axes names, counted from 0."""
    names = ColumnFinder(roles.header or ())
    columns = [find_column(key, names, roles.width, "--axes") for key in text.split(",")]
    if not len(columns) == len(set(columns) & set(roles.features)) == 2:
        raise ValueError(f"--axes is {text!r}; give two different feature columns")
    return roles.features.index(columns[0]), roles.features.index(columns[1])
