"""`pyknn explore`: write a web page on which the query can be moved."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from .. import learn
from ..tables import Table
from . import shared
from .explain import find_axes


def explore_options(parser: ArgumentParser) -> None:
    """Add the command's options to its parser."""
    shared.table_options(parser)
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", required=True, help="write the web page here")
    add("--axes", metavar="A,B", help="the two columns to use (default: the first two features)")
    add("--lang", choices=("en", "zh"), default="en", help="English or Simplified Chinese")


def explore(args: Namespace) -> None:
    """Read the table and write the page."""

    def keep_only_the_axes(table: Table) -> None:
        """Leave out the other columns, so that they may hold text or missing values."""
        if args.axes:
            table.select([table.roles.features[j] for j in find_axes(args.axes, table.roles)])

    shared.check_outputs(args, args.output)
    table = shared.load_training(args, keep_only_the_axes)
    # Without a header or --axes, the page names the features itself, in its own language.
    columns = table.columns if table.roles.header or args.axes else None
    learn.explore(table.rows, table.labels, columns=columns, lang=args.lang).save(args.output)
