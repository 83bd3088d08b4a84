"""The options that commands share, and the tables, points and models made from them."""

from __future__ import annotations

import csv
import math
import os
import re
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from heapq import nsmallest
from itertools import chain
from operator import sub
from typing import Any, Union
from zlib import crc32

from ..core.metrics import METRICS, NAMES
from ..core.scaling import SCALES
from ..errors import InputError, located
from ..estimators import KNeighborsClassifier, KNeighborsRegressor
from ..holdout import held_out_predictions
from ..tables import Table
from ..tables.cells import DecimalMarks, is_missing, is_number, quote, to_number, to_texts
from ..tables.reading import open_like, open_training
from ..tables.screening import has_stray_copies, screen
from ..tables.sheet import Sheet
from ..tables.table import has_fractions
from ..text import some
from ..textbook import check_k
from .terminal import Refusal, as_flag, say, with_progress

Model = Union[KNeighborsClassifier, KNeighborsRegressor]
Source = Union[Table, list[str]]  # Where rows came from: a file, or the texts of --point.

LIBRARY_OPTIONS = ("impute", "categorical_features")  # The commands set these by themselves.
SPHERICAL = [name for name, metric in METRICS.items() if metric.has_units]
LATITUDE, LONGITUDE = r"(?i)lat(itude)?", r"(?i)lng|lon|long(itude)?"
SAMPLE_ROWS, SAMPLE_VALUES = 1000, 100_000  # The most that are used to choose the scaling.


def table_options(parser: ArgumentParser, nargs: str | None = None) -> None:
    parser.add_argument("train", metavar="TRAIN", nargs=nargs, help="a labelled table; - is stdin")
    group = parser.add_argument_group("table options (columns go by name, or number from 1)")
    add = group.add_argument
    add("--label", metavar="COLUMN", default=..., help="the label column (default: the last)")
    add("--ignore", metavar="A,B", action="append", default=[], help="columns to leave out")
    add("--keep", metavar="A,B", action="append", default=[], help="columns to use as they are")
    add("--delimiter", help="one character, tab or space (default: found from the file)")
    add("--encoding", default="utf-8", help="the files' encoding (default: utf-8)")
    add("--header", action=BooleanOptionalAction, help="whether TRAIN's first row is a header")
    add("--drop-missing", action="store_true", help="leave out rows with a missing value")
    parser.set_defaults(takes_text=False, metric=None)  # Until `model_options` says otherwise.


def one_k_option(parser: ArgumentParser) -> None:
    parser.add_argument("-k", type=int, default=3, help="how many neighbours vote (default: 3)")


def scale_option(parser: ArgumentParser, default: str) -> None:
    choices = [scale or "none" for scale in SCALES]
    parser.add_argument("--scale", choices=choices, help=f"rescale columns (default: {default})")


def model_options(
    parser: ArgumentParser, default_scale: str = "minmax, if it clearly helps"
) -> None:
    scale_option(parser, default_scale)
    add = parser.add_argument
    add("--metric", choices=NAMES, help="the distance (default: euclidean, or km on a map)")
    add("-p", type=float, default=2, help="the power of the minkowski metric (default: 2)")
    add("--weights", choices=("uniform", "distance"), default="uniform", help="how votes count")
    add("--regress", action="store_true", help="predict a number, not a class")
    ties = "whether every row as near as the k-th votes (default: yes)"
    add("--include-ties", action=BooleanOptionalAction, help=ties)
    parser.set_defaults(takes_text=True)


def load_training(args: Namespace) -> Table:
    """Read and screen TRAIN, and settle `args.metric`.

    Text and gaps are refused unless the command has the `model_options`.
    """
    ignore, keep = (
        [x for keys in lists for x in keys.split(",")] for lists in (args.ignore, args.keep)
    )
    sheet = Sheet(args.train, args.delimiter, args.encoding)
    table = open_training(sheet, args.label, ignore, keep, ..., args.header, args.regress)
    screen(table, args.label is ..., args.drop_missing)
    if args.takes_text:
        choose_metric(args, table)
    return accepted(args, table)


def choose_metric(args: Namespace, table: Table) -> None:
    """Measure along the globe if the features are a latitude and a longitude, put in that order."""
    is_open = args.metric is None and args.p == 2 and not scale_of(args) and not table.categories
    for order in ([0, 1], [1, 0]) if len(table.columns) == 2 else ():
        names = [table.columns[i] for i in order]
        if all(map(re.fullmatch, (LATITUDE, LONGITUDE), names)):
            if is_open:
                args.metric = "great_circle_km"
                table.note(f"{names[0]} and {names[1]} are places: using --metric {args.metric}")
            if args.metric in SPHERICAL:
                table.select([table.roles.features[i] for i in order])
            break
    args.metric = args.metric or "minkowski"


def load_queries(args: Namespace, path: str, training: Table, labelled: bool) -> Table:
    if path == args.train == "-":
        raise ValueError("only one table can come from standard input; save the other to a file")
    table = open_like(path, training, labelled, args.delimiter, args.encoding)
    if labelled and not table.labels:
        cause = "the file has no label column like the training file's"
        raise InputError(cause, "add it", file=table.name)
    if labelled:
        table.drop_incomplete(args.drop_missing)
    return accepted(args, table)


def accepted(args: Namespace, table: Table) -> Table:
    """Refuse the table for all its faults at once, or say what is done with it."""
    if not args.takes_text or args.metric in SPHERICAL:
        table.require_numbers(f"{args.metric or 'the textbook rule'} needs numbers")
    if table.faults:
        raise Refusal(table.faults)
    names = table.columns
    if table.categories and not table.like:
        kinds = [f"{names[i]} ({len(values)})" for i, values in table.categories.items()]
        table.note(f"categories (how many): {some(kinds)}")
    gappy = [row for row in table.rows if None in row]
    gaps = [(i, column.count(None)) for i, column in enumerate(zip(*gappy)) if None in column]
    for is_text, fill in (
        (False, "filled with the training median"),
        (True, "a category of their own"),
    ):
        counts = [f"{names[i]} ({n:,})" for i, n in gaps if (i in table.categories) == is_text]
        if counts:
            table.note(f"missing values, {fill}: {some(counts)}")
    say(*table.describe(as_flag))
    return table


def parse_point(text: str, width: int) -> list[float]:
    """A --point of plain numbers."""
    return [number_in(cell, j) for j, cell in enumerate(point_cells(text, width))]


def read_point(text: str, table: Table) -> list[Any]:
    """A --point as a row of the table. It has the features in the file's order."""
    features = table.roles.features
    cells, place_of = (
        point_cells(text, len(features)),
        {j: i for i, j in enumerate(sorted(features))},
    )
    marks = DecimalMarks(";" in text or table.sheet.delimiter == ";")
    row: list[Any] = []
    for i, at in enumerate(map(place_of.__getitem__, features)):
        cell = cells[at]
        if i in table.categories:
            row += to_texts([cell], table.categories[i], False)
            if row[-1] and row[-1] not in table.categories[i]:
                say(f"--point {text}: no row has {quote(cell)} for {table.columns[i]}")
        elif is_missing(cell):
            row.append(None)
            say(f"--point {text}: {table.columns[i]} is missing")
        else:
            row.append(number_in(cell, at))
            is_whole = not has_fractions(table.values[features[i]])
            marks.see([cell], lambda _: {"file": f"--point {text}"}, is_whole)
    if marks.faults():
        raise marks.faults()[0]
    return row


def point_cells(text: str, width: int) -> list[str]:
    """Values between commas, or between semicolons if the commas are decimal."""
    listed = text.strip("[] ").replace("\uff0c", ",").split(",")  # A list, or Chinese commas.
    if len(listed) == width and all(is_number(cell.strip()) for cell in listed):
        text = ",".join(listed)
    delimiter = ";" if ";" in re.sub(r'"[^"]*"', "", text) else ","
    cells = next(
        csv.reader([" ".join(text.splitlines())], delimiter=delimiter, skipinitialspace=True)
    )
    if len(cells) != width:
        hint = ", between ASCII commas" if "\uff0c" in text else ""
        raise ValueError(
            f"--point has {len(cells)} value(s); give one for each of {width} features{hint}"
        )
    return list(map(str.strip, cells))


def number_in(cell: str, j: int) -> float:
    try:
        return to_number(cell)
    except ValueError as error:
        raise located(error, file="--point", value=j + 1) from None


def scale_of(args: Namespace) -> str | None:
    return None if args.scale == "none" else args.scale


def scales_to_try(args: Namespace) -> list[str | None]:
    return [scale_of(args)] if args.scale or args.metric in SPHERICAL else [None, "minmax"]


def fit(args: Namespace, table: Table, k: int, scale: Any, queries: Sequence[Any] = ()) -> Model:
    """A model of the table. It fills gaps only if the table or the `queries` may have any, so
    that plain numbers get a plain model, which is quicker and smaller to export."""
    if args.p != 2 and args.metric != "minkowski":
        raise ValueError(f"-p does not apply to --metric {args.metric}; leave one of them out")
    is_mixed = table.categories or any(None in row for row in chain(table.rows, queries))
    model = (KNeighborsRegressor if args.regress else KNeighborsClassifier)(
        k,
        weights=args.weights,
        metric=args.metric,
        p=args.p,
        scale=scale,
        include_ties=args.include_ties is not False,
        categorical_features=list(table.categories) or None,
        impute="median" if is_mixed and args.metric not in SPHERICAL else None,
    )
    with file_terms(table):
        return model.fit(table.rows, table.labels)


def fit_model(args: Namespace, table: Table, queries: Sequence[Any] = ()) -> Model:
    """The model that `classify` and `export` use. Says what it chose by itself."""
    check_k(args.k, len(table.rows))
    scales = scales_to_try(args)
    scale = choose_scale(args, table) if len(scales) > 1 else scales[0]
    if args.include_ties is None:
        say(f"using -k {args.k} --include-ties: every row as near as the k-th votes")
    return fit(args, table, args.k, scale, queries)


def choose_scale(args: Namespace, table: Table) -> str | None:
    """Scale if that wins leave-one-out on a sample by over two standard errors."""
    sample = copy(table)
    width = len(table.columns) + sum(map(len, table.categories.values()))
    size = max(min(SAMPLE_ROWS, SAMPLE_VALUES // width), 50)
    if len(table.rows) > size:
        # By a checksum of each row, so that the order of the file does not matter.
        pairs = nsmallest(size, zip(table.rows, table.labels), key=checksum)
        sample.rows, sample.labels = map(list, zip(*pairs))
    try:
        plain, scaled = (losses(args, sample, scale) for scale in (None, "minmax"))
    except ValueError:  # Too few rows, or cosine cannot take them. Real faults recur in `fit`.
        say("using --scale none, as scaling cannot be tried")
        return None
    gains = list(map(sub, plain, scaled))
    scale = "minmax" if sum(gains) > 2 * math.hypot(*gains) else None
    before, after = (sum(each) / len(each) for each in (plain, scaled))
    form = ".4g" if args.regress else ".1%"
    say(
        f"using --scale {scale or 'none'}: leave-one-out on {len(gains):,} rows gives an error "
        f"of {before:{form}} unscaled, and {after:{form}} with minmax"
    )
    return scale


def checksum(value: object) -> int:
    return crc32(ascii(value).encode())


def losses(args: Namespace, table: Table, scale: str | None) -> list[float]:
    """Each row's error when it is left out: 0 or 1, or the square."""
    k = min(args.k, len(table.rows) - 1)
    groups = list(map(tuple, table.rows)) if has_stray_copies(table.rows) else None
    guesses = held_out_predictions(fit(args, table, k, scale), [k], groups)
    pairs = zip(table.labels, guesses)
    return [(y - guess) * (y - guess) if args.regress else y != guess for y, (guess,) in pairs]


def answer_all(
    ask: Callable[[list[Any]], Any], rows: list[list[Any]], training: Table, source: Source
) -> list[Any]:
    """ask(row) for each row, once for equal ones. Its `source` is named if it is refused."""
    answers: dict[tuple[Any, ...], Any] = {}
    for i, row in enumerate(with_progress(rows, len(rows), "predicting")):
        try:
            if tuple(row) not in answers:
                answers[tuple(row)] = ask(row)
        except InputError as error:  # Each row is asked alone, so the model calls it query 0.
            raise in_file_terms(error, training, source, i) from None
    return [answers[tuple(row)] for row in rows]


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
    options = [x for x in error.remedies if isinstance(x, str) or x[0] not in LIBRARY_OPTIONS]
    return InputError(error.cause, *options, predicate=error.predicate, **place)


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
