"""The options that commands share, and the tables, points and models made from them."""

from __future__ import annotations

import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Union

from ..core.columns import SCALES, dominant_column
from ..core.metrics import NAMES
from ..errors import InputError
from ..estimators import KNeighborsClassifier, KNeighborsRegressor
from ..tables import Table, read_queries, read_table
from ..tables.cells import is_number, quote, to_number
from .terminal import in_flags, say, with_progress

Model = Union[KNeighborsClassifier, KNeighborsRegressor]
Source = Union[Table, list[str]]  # Where rows came from: a file, or the texts of --point.


def table_options(parser: ArgumentParser, nargs: str | None = None) -> None:
    parser.add_argument("train", metavar="TRAIN", nargs=nargs, help="a labelled table; - is stdin")
    group = parser.add_argument_group("table options (columns go by name, or number from 1)")
    add = group.add_argument
    add("--label", metavar="COLUMN", default=..., help="the label column (default: the last)")
    add("--ignore", metavar="A,B", action="append", default=[], help="columns to leave out")
    add("--delimiter", help="one character, tab or space (default: found from the file)")
    add("--encoding", default="utf-8", help="the files' encoding (default: utf-8)")
    add("--header", action=BooleanOptionalAction, help="whether TRAIN's first row is a header")
    add("--drop-missing", action="store_true", help="leave out rows with a missing value")


def one_k_option(parser: ArgumentParser) -> None:
    parser.add_argument("-k", type=int, default=3, help="how many neighbours vote (default: 3)")


def scale_option(parser: ArgumentParser, default: str) -> None:
    choices = [scale or "none" for scale in SCALES]
    parser.add_argument("--scale", choices=choices, help=f"rescale columns (default: {default})")


def model_options(parser: ArgumentParser, default_scale: str = "none") -> None:
    scale_option(parser, default_scale)
    add = parser.add_argument
    add("--metric", choices=NAMES, default="minkowski", help="the distance (default: euclidean)")
    add("-p", type=float, default=2, help="the power of the minkowski metric (default: 2)")
    add("--weights", choices=("uniform", "distance"), default="uniform", help="how votes count")
    add("--regress", action="store_true", help="predict a number, not a class")


def load_training(args: Namespace) -> Table:
    ignore = [key for keys in args.ignore for key in keys.split(",")]
    options = reading_options(args)
    table = read_table(args.train, label=args.label, ignore=ignore, header=args.header, **options)
    return print_notes(table)


def load_queries(args: Namespace, path: str, training: Table, labelled: bool) -> Table:
    if path == args.train == "-":
        raise ValueError("only one table can come from standard input; save the other to a file")
    return print_notes(read_queries(path, training, labelled=labelled, **reading_options(args)))


def reading_options(args: Namespace) -> dict[str, Any]:
    """The table options that apply to every file, not only to TRAIN."""
    names = ("delimiter", "encoding", "drop_missing", "regress")
    return {name: getattr(args, name) for name in names}


def print_notes(table: Table) -> Table:
    for note in table.remarks:
        say(in_flags(note))
    return table


def parse_point(text: str, width: int) -> list[float]:
    """A --point: numbers between commas, or between semicolons if the commas are decimal."""
    cells = [cell.strip() for cell in text.split(";" if ";" in text else ",")]
    for j, cell in enumerate(cells, 1):
        if not is_number(cell):
            raise ValueError(
                f"--point, value {j}: {quote(cell)} is not a number; write it as 1,2.5"
            )
    if len(cells) != width:
        raise ValueError(
            f"--point has {len(cells)} value(s); give one for each of {width} features"
        )
    return [to_number(cell) for cell in cells]


def scale_of(args: Namespace) -> str | None:
    return None if args.scale == "none" else args.scale


def fit(args: Namespace, table: Table, k: int, scale: str | None) -> Model:
    if args.p != 2 and args.metric != "minkowski":
        raise ValueError(f"-p does not apply to --metric {args.metric}; leave one of them out")
    kind = KNeighborsRegressor if args.regress else KNeighborsClassifier
    model = kind(k, weights=args.weights, metric=args.metric, p=args.p, scale=scale)
    with file_terms(table):
        return model.fit(table.rows, table.labels)


def fit_model(args: Namespace, table: Table) -> Model:
    """The model that `classify` and `export` use. Says what it chose by itself."""
    model = fit(args, table, args.k, scale_of(args))
    warn_of_dominance(args, table, bool(scale_of(args)))
    return model


def warn_of_dominance(args: Namespace, table: Table, scaled: bool) -> None:
    """Name a column whose range is so wide that the others hardly count."""
    found = None if scaled or args.metric == "hamming" else dominant_column(table.rows)
    if found:
        j, share = found
        say(
            f"{table.name}: unscaled, {table.columns[j]} dominates the distance ({share:.0%}); "
            f"give --scale minmax, or --ignore {table.roles.features[j] + 1} if it is an id"
        )


def answer_all(
    ask: Callable[[list[float]], Any], rows: list[list[float]], training: Table, source: Source
) -> list[Any]:
    """ask(row) for each row. Its `source` is named if a row is refused."""
    answers = []
    for i, row in enumerate(with_progress(rows, len(rows), "predicting")):
        try:
            answers.append(ask(row))
        except InputError as error:  # Each row is asked alone, so the model calls it query 0.
            raise in_file_terms(error, training, source, i) from None
    return answers


@contextmanager
def file_terms(training: Table) -> Iterator[None]:
    """Report an error about the training rows by its place in their file."""
    try:
        yield
    except InputError as error:
        raise in_file_terms(error, training, training, error.place.get("query", 0)) from None


def in_file_terms(error: InputError, training: Table, source: Source, query: int) -> InputError:
    """The library counts rows and features from 0; a user needs the file's lines and columns."""
    place: dict[str, Any] = {}
    row, column = error.place.get("row"), error.place.get("column")
    if "query" in error.place:
        place = place_in(source, query, column if row is None else None)
    if row is not None or (column is not None and not place):
        query_place = place
        place = place_in(training, row, column)
        if query_place:  # A fault between a query and a row, such as an overflow, names both.
            place["file"] = str(InputError(training.name, **query_place))
    return InputError(error.cause, *error.options, **place)


def place_in(source: Source, row: int | None, column: int | None) -> dict[str, Any]:
    if isinstance(source, Table):
        line = None if row is None else source.lines[row]
        number = None if column is None else source.roles.features[column] + 1
        place = {"file": source.name, "line": line, "column": number}
    else:
        place = {
            "file": f"--point {source[row or 0]}",
            "value": None if column is None else column + 1,
        }
    return {noun: at for noun, at in place.items() if at is not None}


def check_outputs(args: Namespace, *paths: str | None) -> None:
    """Refuse to write over a table that is read, or to one file twice. None is no output."""
    inputs = {"the test file": getattr(args, "test", None), "the training file": args.train}
    taken = {identity(0 if path == "-" else path): kind for kind, path in inputs.items() if path}
    for path in filter(None, paths):
        file = identity(path)
        if file and file in taken:
            raise ValueError(f"{path} is {taken[file]}; write to another")
        taken[file] = "given for two outputs"


def identity(path: str | int) -> object:
    """What all the names of one file have in common. None for a pipe or a device."""
    if os.path.isfile(path):
        status = os.stat(path)
        return status.st_dev, status.st_ino
    return None if isinstance(path, int) or os.path.exists(path) else os.path.realpath(path)


def check_output(path: str | None, args: Namespace) -> None:
    check_outputs(args, path)
