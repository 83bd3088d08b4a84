"""`pyknn explore`: write a web page on which the query can be moved."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from .. import learn
from . import shared
from .explain import find_axes


def explore_options(parser: ArgumentParser) -> None:
    """Add the command's options to its parser."""
    shared.table_options(parser)
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", required=True, help="write the web page here")
    add("--axes", metavar="A,B", help="the two columns to use (default: the first two features)")
    add("--lang", choices=("en", "zh"), default="en", help="English or Simplified Chinese")
    parser.set_defaults(regress=False)


def explore(args: Namespace) -> None:
    """Read the table and write the page."""
    shared.check_outputs(args, args.output)
    table = shared.load_training(args)
    axes = find_axes(args.axes, table.roles) if args.axes else None
    # Without a header, the page names the features itself, in its own language.
    columns = table.columns if table.roles.header else None
    page = learn.explore(table.rows, table.labels, columns=columns, axes=axes, lang=args.lang)
    page.save(args.output)
