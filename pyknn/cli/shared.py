"""The tables that the commands read and the files that they write, with the options for them."""

from __future__ import annotations

import os
import re
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable

from ..core.metrics import METRICS
from ..errors import InputError
from ..tables import Table
from ..tables.reading import open_like, open_training
from ..tables.screening import screen
from ..tables.sheet import Sheet
from ..text import some
from .terminal import Refusal, as_flag, say

SPHERICAL = [name for name, metric in METRICS.items() if metric.has_units]
LATITUDE, LONGITUDE = r"(?i)lat(itude)?", r"(?i)lng|lon|long(itude)?"


def table_options(parser: ArgumentParser, nargs: str | None = None) -> None:
    """Add the training table to a command, with the options that say how to read it."""
    parser.add_argument("train", metavar="TRAIN", nargs=nargs, help="a labelled table; - is stdin")
    add = parser.add_argument_group(
        "table options (columns go by name, or by number from 1)"
    ).add_argument
    add("--label", metavar="COLUMN", default=..., help="the label column (default: the last)")
    add("--ignore", metavar="A,B", action="append", default=[], help="columns to leave out")
    add("--keep", metavar="A,B", action="append", default=[], help="columns to use as they are")
    add("--delimiter", help="one character, tab or space (default: found from the file)")
    add("--encoding", default="utf-8", help="the files' encoding (default: utf-8)")
    add("--header", action=BooleanOptionalAction, help="whether TRAIN's first row is a header")
    add("--drop-missing", action="store_true", help="leave out rows with a missing value")
    # A command that fits a model replaces these. The others follow the textbook's rule.
    parser.set_defaults(is_textbook=True, group=None, regress=False)


def load_training(args: Namespace, prepare: Callable[[Table], None] = lambda table: None) -> Table:
    """Read the training table, leave out the columns that are not features, and say so."""
    ignore = [key for keys in args.ignore for key in keys.split(",")]
    keep = [key for keys in args.keep for key in keys.split(",")]
    sheet = Sheet(args.train, args.delimiter, args.encoding)
    table = open_training(sheet, args.label, ignore, keep, args.group, args.header, args.regress)
    prepare(table)  # A command may leave out columns here, before their faults count.
    screen(table, args.label is ..., args.drop_missing)
    if not args.is_textbook and metric_of(args, table) in SPHERICAL and has_places(table):
        if re.fullmatch(LONGITUDE, table.columns[0]):  # These metrics take the latitude first.
            table.select(table.roles.features[::-1])
        table.note(f"the rows are places, measured with --metric {metric_of(args, table)}")
    if table.categories:
        counts = [f"{table.columns[i]} ({len(values)})" for i, values in table.categories.items()]
        table.note(f"categories (how many): {some(counts)}")
    return accepted(args, table)


def load_queries(args: Namespace, path: str, training: Table, labelled: bool) -> Table:
    """Read a second table that has the training table's columns, and say what was read."""
    if path == args.train == "-":
        raise InputError("only one table can come from standard input", "save the other to a file")
    table = open_like(path, training, labelled, args.delimiter, args.encoding)
    if labelled and not table.labels:
        cause = "the file has no label column like the training file's"
        raise InputError(cause, "add it", file=table.name)
    if labelled:
        table.drop_incomplete(args.drop_missing)
    return accepted(args, table)


def accepted(args: Namespace, table: Table) -> Table:
    """Refuse the table for all its faults at once, or else print its notes and return it."""
    rule = "this command" if args.is_textbook else metric_of(args, table.like or table)
    if args.is_textbook or rule in SPHERICAL:
        table.require_numbers(f"{rule} needs numbers")
    if table.faults:
        raise Refusal(table.faults)
    missing: dict[str, list[str]] = {}  # The columns with missing values, under what is done.
    for i, column in enumerate(zip(*[row for row in table.rows if None in row])):
        if None in column:
            is_text = i in table.categories
            fate = "a category of their own" if is_text else "filled with the training median"
            missing.setdefault(fate, []).append(f"{table.columns[i]} ({column.count(None):,})")
    for fate, counts in missing.items():
        table.note(f"missing values, {fate}: {some(counts)}")
    say(*table.describe(as_flag))
    return table


def metric_of(args: Namespace, table: Table) -> str:
    """Return the metric's name. Places are measured along the globe, unless an option says no."""
    is_globe = has_places(table) and args.p == 2 and args.scale in (None, "none")
    return str(args.metric or ("great_circle_km" if is_globe else "minkowski"))


def has_places(table: Table) -> bool:
    """Return whether the only features are a latitude and a longitude, in either order."""
    names = sorted(table.columns, key=str.lower)
    are_two_numbers = len(names) == 2 and not table.categories
    return are_two_numbers and all(map(re.fullmatch, (LATITUDE, LONGITUDE), names))


def check_outputs(args: Namespace, *paths: str | None) -> None:
    """Refuse to write over a table that is read, or to one file twice. A path may be None."""
    inputs = {"the test file": getattr(args, "test", None), "the training file": args.train}
    taken = {identity(0 if path == "-" else path): kind for kind, path in inputs.items() if path}
    for path in filter(None, paths):
        file = identity(path)
        if file and file in taken:
            raise InputError(f"{path} is {taken[file]}", "write to another")
        taken[file] = "given for two outputs"


def identity(path: str | int) -> object:
    """Return a value that is equal for all the names of one file, or None for a pipe or device."""
    if os.path.isfile(path):
        status = os.stat(path)
        return status.st_dev, status.st_ino
    return None if isinstance(path, int) or os.path.exists(path) else os.path.realpath(path)
