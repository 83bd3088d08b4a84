"""`pyknn explain`: show every step of one answer."""

from __future__ import annotations

import re
from argparse import ArgumentParser, Namespace
from typing import Any

from .. import learn
from ..files import replace_file
from ..tables.cells import quote
from ..tables.roles import ColumnFinder, Roles
from ..textbook import createDataSet
from . import shared
from .models import SCALE_NAMED, file_terms
from .points import CHINESE_COMMA, read_numbers


def explain_options(parser: ArgumentParser) -> None:
    """Add the command's options to its parser."""
    shared.table_options(parser, "?")
    add = parser.add_argument
    add("--point", metavar="1,2", action="append", help="the row to classify; needed with TRAIN")
    add("--lang", choices=("en", "zh"), default="en", help="English or Simplified Chinese")
    add("--svg", metavar="FILE", help="write the picture here")
    add("--html", metavar="FILE", help="write a web page here that steps through the trace")
    add("--axes", metavar="A,B", help="the two columns to draw, by name or number")
    add("--shape", metavar="32x32", help="draw rows as images, this many pixels down and across")
    add("-k", type=int, default=3, help="how many neighbours vote (default: 3)")
    add("--scale", choices=SCALE_NAMED, default="none", help="rescale columns (default: none)")


def explain(args: Namespace) -> None:
    """Trace one query, on the table or on the book's four points, and write any pictures."""
    shared.check_outputs(args, args.svg, args.html)
    if len(args.point or ()) > 1:
        raise ValueError("explain follows one row; give --point once")
    options: dict[str, Any] = {"scale": SCALE_NAMED[args.scale], "shape": parse_shape(args.shape)}
    if args.train is None:
        query = read_numbers(args.point[0] if args.point else "0,0", 2)
        roles = Roles(None, 2, [0, 1], None)
        trace = learn.explain(query, *createDataSet(), args.k, lang=args.lang, **options)
    elif args.point is None:
        raise ValueError("give the row to explain, such as --point 1,2")
    else:
        table = shared.load_training(args)  # This refuses text and missing values.
        query, roles = read_numbers(args.point[0], len(table.columns)), table.roles
        # Without a header, the trace names the features itself, from 0 and in its own language.
        options.update(lang=args.lang, columns=table.columns if roles.header else None)
        with file_terms(table):
            trace = learn.explain(query, table.rows, table.labels, args.k, **options)
    axes = find_axes(args.axes, roles) if args.axes else None
    views = [(args.svg, trace.svg), (args.html, trace.html)]
    # Draw both views before writing either, so that a failure leaves the old files as they were.
    for path, text in [(path, view(axes)) for path, view in views if path]:
        replace_file(path, text)
    print(trace)


def parse_shape(text: str | None) -> list[int] | None:
    """Read the text after --shape, such as "32x32"."""
    if text is not None and not re.fullmatch("[0-9]{1,9}x[0-9]{1,9}", text):
        raise ValueError(f"--shape is {quote(text)}; write the pixels down and across as 32x32")
    return [int(side) for side in text.split("x")] if text else None


def find_axes(text: str, roles: Roles) -> tuple[int, int]:
    """Return the two features that --axes names, counted from 0."""
    names = ColumnFinder(roles.header or (), roles.width)
    columns = [names.find(key, "--axes") for key in re.split(f"[,{CHINESE_COMMA}]", text)]
    if not len(columns) == len(set(columns) & set(roles.features)) == 2:
        raise ValueError(f"--axes is {text!r}; give two different feature columns")
    return roles.features.index(columns[0]), roles.features.index(columns[1])
