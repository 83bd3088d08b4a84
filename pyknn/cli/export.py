"""`pyknn export`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from .. import embed
from ..files import replace_file
from . import shared


def export_options(parser: ArgumentParser) -> None:
    shared.table_options(parser)
    parser.add_argument("-o", "--output", metavar="FILE", help="where to write (default: stdout)")
    shared.one_k_option(parser)
    shared.model_options(parser)


def export(args: Namespace) -> None:
    shared.check_output(args.output, args)
    table = shared.load_training(args)
    scale = shared.scale_of(args)
    columns = table.columns if table.roles.header else None
    source = embed.export(shared.fit(args, table, args.k, scale), columns=columns)
    shared.warn_of_dominance(args, table, bool(scale))
    if args.output:
        replace_file(args.output, source)
    else:
        print(source, end="")
