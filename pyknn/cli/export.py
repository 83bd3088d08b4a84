"""`pyknn export`: write a model as one Python file that needs no pyknn."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from .. import embed
from ..evaluation import repeats_by_chance
from ..files import replace_file
from ..holdout import first_copies
from ..tables import Table
from . import models, shared
from .terminal import say

HELD_OUT = 5  # To measure what shrinking costs, every fifth row of each class is held out.
MOST_HELD_OUT = 5000


def export_options(parser: ArgumentParser) -> None:
    """Add the command's options to its parser."""
    shared.table_options(parser)
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="where to write (default: stdout)")
    add("--max-bytes", metavar="N", type=int, help="shrink a classifier until its data fits")
    models.model_options(parser)


def export(args: Namespace) -> None:
    """Fit a model on the training table, shrink it if that is asked for, and write it."""
    shared.check_outputs(args, args.output)
    if (args.output or "").lower().endswith(".mpy"):
        raise ValueError("export writes source; name a .py file, and compile that with mpy-cross")
    if args.max_bytes is not None and args.regress:
        raise ValueError("only a classifier can be shrunk; leave out --max-bytes or --regress")
    table = shared.load_training(args)
    model = models.fit_model(args, table)
    if args.max_bytes is not None:
        model = shrunk(model, table, args.max_bytes)
    source = embed.export(model, columns=table.columns if table.roles.header else None)
    if args.output:
        replace_file(args.output, source)
    else:
        print(source, end="")


def shrunk(model: Any, table: Table, max_bytes: int) -> Any:
    """Return a model whose data fits in `max_bytes`, and say what that saves and costs."""
    small = embed.shrink_to_fit(model, max_bytes)
    before = f"{model.n_samples_fit_:,} rows in {embed.data_bytes(model):,} bytes"
    if small is model:
        say(f"the data fits as it is: {before}")
    elif small.n_samples_fit_ == model.n_samples_fit_:
        after = f"{embed.data_bytes(small):,} bytes with four-byte fractions"
        say(f"{before} now take {after}; no row is dropped")
    else:
        say(f"shrunk {before} to {small.n_samples_fit_:,} in {embed.data_bytes(small):,}")
        say(held_out_accuracy(model, table, small.n_samples_fit_))
        say("the smaller model uses k = 1")
    return small


def held_out_accuracy(model: Any, table: Table, max_rows: int) -> str:
    """Fit and shrink once more without some rows, and say how both models do on those rows."""
    # As in `evaluate`, a row is held out with its group, or else with its duplicates.
    firsts = first_copies(model)
    may_vote = repeats_by_chance(model.dataset_.store.rows, firsts)
    groups = table.groups or (table.lines if may_vote else firsts)
    classes: dict[Any, list[Any]] = {}
    for group, label in dict(zip(groups, table.labels)).items():
        classes.setdefault(label, []).append(group)
    chosen = [group for own in classes.values() for group in own[HELD_OUT - 1 :: HELD_OUT]]
    held_groups = set(chosen[:: len(groups) // (HELD_OUT * MOST_HELD_OUT) + 1])
    held = [i for i, group in enumerate(groups) if group in held_groups]
    rest = [i for i, group in enumerate(groups) if group not in held_groups]
    if not held or len(rest) <= max(max_rows, model.n_neighbors):
        return (
            "accuracy is not measured: the model keeps nearly every row, so too few rows are spare"
        )
    train, test = (
        ([table.rows[i] for i in at], [table.labels[i] for i in at]) for at in (rest, held)
    )
    whole = type(model)(**model.get_params()).fit(*train)
    before, after = (each.score(*test) for each in (whole, embed.shrink(whole, max_rows)))
    return f"accuracy on {len(held):,} held-out rows: {before:.1%} before, {after:.1%} after"
