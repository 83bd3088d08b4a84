"""`pyknn export`"""

from __future__ import annotations

from argparse import Namespace

from .. import embed
from ..files import replace_file
from . import loading


def export(args: Namespace) -> None:
    loading.check_output(args.output, args)
    table = loading.load_training(args)
    scale = loading.scale_of(args)
    columns = table.columns if table.roles.header else None
    source = embed.export(loading.fit(args, table, args.k, scale), columns=columns)
    loading.warn_of_dominance(args, table, bool(scale))
    if args.output:
        replace_file(args.output, source)
    else:
        print(source, end="")
