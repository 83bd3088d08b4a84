"""The models that the commands fit, with the options for them."""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, Union

from ..core.metrics import NAMES
from ..core.scaling import SCALES
from ..errors import InputError
from ..estimators import KNeighborsClassifier, KNeighborsRegressor
from ..evaluation import choose_on_sample
from ..tables import Table
from ..textbook import check_k
from .shared import SPHERICAL, metric_of
from .terminal import say, with_progress

Model = Union[KNeighborsClassifier, KNeighborsRegressor]
Source = Union[Table, list[str]]  # Where some rows came from: a file, or the texts of --point.

BOOK_K = 3  # The book's k, which serves when no k can be chosen.
SCALE_NAMED = {scale or "none": scale for scale in SCALES}
LIBRARY_OPTIONS = ("impute", "categorical_features")  # The commands set these by themselves.


def model_options(
    parser: ArgumentParser,
    read_k: Callable[[str], object] = int,
    about_k: str = "how many neighbours vote (default: the best of 1-15)",
) -> None:
    """Add the options that describe a model. `read_k` turns the text after -k into a value."""
    add = parser.add_argument
    add("-k", type=read_k, help=about_k)
    add("--scale", choices=SCALE_NAMED, help="how to rescale the columns (default: the best)")
    add("--metric", choices=NAMES, help="the distance (default: euclidean, or km on a map)")
    add("-p", type=float, default=2, help="the power of the minkowski metric (default: 2)")
    add("--weights", choices=("uniform", "distance"), default="uniform", help="how votes count")
    add("--regress", action="store_true", help="predict a number, not a class")
    ties = "whether every row as near as the k-th votes (default: yes)"
    add("--include-ties", action=BooleanOptionalAction, help=ties)
    group = "hold out rows together if they share this column (default: an id that repeats)"
    add("--group", metavar="COLUMN", help=group)
    parser.set_defaults(is_textbook=False, group=...)


def scales_of(args: Namespace) -> list[Any] | None:
    """Return the one scaling that was given, in a list, or None if the choice is open."""
    return [SCALE_NAMED[args.scale]] if args.scale else None


def new_model(args: Namespace, table: Table, queries: Sequence[Any] = ()) -> Model:
    """Return a model for the table. It is not fitted, and its k and scaling are still to be set.

    The model fills in missing values only if the table or the `queries` may have any. So a table
    of plain numbers gets a plain model, which is quicker, and smaller when it is exported.
    """
    metric: Any = metric_of(args, table)
    if args.p != 2 and metric != "minkowski":
        raise InputError(f"-p does not apply to --metric {metric}", "leave one of them out")
    is_mixed = table.categories or any(None in row for row in chain(table.rows, queries))
    return (KNeighborsRegressor if args.regress else KNeighborsClassifier)(
        weights=args.weights,
        metric=metric,
        p=args.p,
        include_ties=args.include_ties is not False,
        categorical_features=list(table.categories) or None,
        impute="median" if is_mixed and metric not in SPHERICAL else None,
    )


def fit_model(args: Namespace, table: Table, queries: Sequence[Any] = ()) -> Model:
    """Return the model that `classify` and `export` use, and say what was chosen for it."""
    model, scale = new_model(args, table, queries), SCALE_NAMED[args.scale or "none"]
    k = min(BOOK_K, len(table.rows)) if args.k is None else check_k(args.k, len(table.rows))
    if args.k is None or not (args.scale or model.metric in SPHERICAL):
        try:
            options = args.k, scales_of(args), table.groups
            report = choose_on_sample(model, table.rows, table.labels, *options)
            k, scale = report.k, report.scale
            reason = f"chosen as evaluate would, on {report.rows:,} rows"
            reason += "" if report.beats_guessing else ", but not clearly better than guessing"
        except ValueError:  # If the rows themselves are at fault, `fit` says so below.
            reason = "as these rows cannot be held out to choose"
        say(f"using -k {k} --scale {scale or 'none'}, {reason}")
    if args.include_ties is None:
        say("using --include-ties: every row as near as the k-th votes")
    with file_terms(table):
        return model.set_params(n_neighbors=k, scale=scale).fit(table.rows, table.labels)


def answer_all(
    ask: Callable[[list[Any]], Any], rows: list[list[Any]], training: Table, source: Source
) -> list[Any]:
    """Return ask(row) for each row. Equal rows are asked once. An error names the `source`."""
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
    """Make an error about the training rows name its place in their file."""
    try:
        yield
    except InputError as error:
        raise in_file_terms(error, training, training, error.place.get("query", 0)) from None


def in_file_terms(error: InputError, training: Table, source: Source, query: int) -> InputError:
    """Return the error with the lines and columns of the files as its place.

    The library counts rows and features from 0, which would not help a user to find the cell.
    """
    place: dict[str, Any] = {}
    row, column = error.place.get("row"), error.place.get("column")
    if "query" in error.place:
        place = place_in(source, query, column if row is None else None)
    if row is not None or (column is not None and not place):
        query_place, place = place, place_in(training, row, column)
        if query_place:  # A fault between a query and a row, such as an overflow, names both.
            place["file"] = str(InputError(training.name, **query_place))
    remedies = [x for x in error.remedies if isinstance(x, str) or x[0] not in LIBRARY_OPTIONS]
    return InputError(error.cause, *remedies, predicate=error.predicate, **place)


def place_in(source: Source, row: int | None, column: int | None) -> dict[str, Any]:
    """Return where a row, a feature or one cell came from."""
    if isinstance(source, Table):
        line = None if row is None else source.lines[row]
        number = None if column is None else source.roles.features[column] + 1
        place = {"file": source.name, "line": line, "column": number}
    else:
        number = None if column is None else column + 1
        place = {"file": f"--point {source[row or 0]}", "value": number}
    return {noun: at for noun, at in place.items() if at is not None}
