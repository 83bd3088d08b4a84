"""The commands and their options."""

from __future__ import annotations

import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable
from typing import NoReturn

from .. import __version__
from ..scaling import SCALES
from ..search.measure import METRICS


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


def parse(argv: list[str]) -> Namespace:
    top = Parser(prog="pyknn", description="k-nearest neighbours in pure Python.")
    top.add_argument("--version", action="version", version=f"pyknn {__version__}")
    commands = top.add_subparsers(metavar="COMMAND", required=True)
    for name, module, add_options, purpose in (
        ("classify", ".classify", classify_options, "predict a label for each query"),
        ("evaluate", ".evaluate", evaluate_options, "choose k and scaling by leave-one-out"),
        ("explain", ".explain", explain_options, "show every step of one answer"),
        ("export", ".export", export_options, "write a model as one standalone Python file"),
        ("cases", ".check", cases_options, "write test cases for another kNN, as JSON Lines"),
        ("check", ".check", check_options, "judge another kNN's answers to test cases"),
    ):
        parser = commands.add_parser(name, help=purpose, description=purpose.capitalize() + ".")
        parser.set_defaults(command=name, module=module)
        if argv[:1] == [name]:
            add_options(parser)
            return parser.parse_intermixed_args(join_values(argv[1:]))
    return top.parse_args(argv)


def join_values(argv: list[str]) -> list[str]:
    """Join --point and --ignore to their values, or argparse would take -1,2 for an option."""
    joined: list[str] = []
    for word in argv:
        if joined[-1:] in (["--point"], ["--ignore"]) and not word.startswith("--"):
            joined[-1] += "=" + word
        else:
            joined.append(word)
    return joined


def classify_options(parser: ArgumentParser) -> None:
    table_options(parser)
    add = parser.add_argument
    add("queries", metavar="QUERIES", nargs="?", help="a table of rows to classify")
    add("--point", action="append", metavar="1,2,3", help="a row to classify; may be repeated")
    add("--neighbors", action="store_true", help="also show the rows that voted")
    add("--json", action="store_true", help="print a JSON list, one object for each query")
    one_k_option(parser)
    model_options(parser)


def evaluate_options(parser: ArgumentParser) -> None:
    table_options(parser)
    add = parser.add_argument
    add("--test", metavar="FILE", help="then score the best model on this labelled table")
    add("--json", action="store_true", help="print one JSON object")
    add("-k", type=k_ranges, help="the k to try, such as 3, 1-15 or 1,3,5 (default: 1-15)")
    model_options(parser, "try none and minmax")


def explain_options(parser: ArgumentParser) -> None:
    table_options(parser, "?")
    add = parser.add_argument
    add("--point", metavar="1,2", help="the row to classify; needed with TRAIN")
    add("--lang", choices=("en", "zh"), default="en", help="English or Simplified Chinese")
    add("--svg", metavar="FILE", help="write the picture here")
    add("--html", metavar="FILE", help="write the trace and the picture here, as a web page")
    add("--axes", metavar="A,B", help="the two columns to draw, by name or number")
    one_k_option(parser)
    scale_option(parser, "none")
    parser.set_defaults(regress=False)


def export_options(parser: ArgumentParser) -> None:
    table_options(parser)
    parser.add_argument("-o", "--output", metavar="FILE", help="where to write (default: stdout)")
    one_k_option(parser)
    model_options(parser)


def cases_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--metric", default="euclidean", help="euclidean (default), manhattan, chebyshev or cosine")
    add("--precision", default="float64", help="float64 (default), float32 or exact")


def check_options(parser: ArgumentParser) -> None:
    parser.add_argument("cases", metavar="CASES", help="a file as `pyknn cases` writes it")
    parser.add_argument("answers", metavar="ANSWERS", help="the answers, as JSON Lines")
    encoding_option(parser.add_argument)


def table_options(parser: ArgumentParser, nargs: str | None = None) -> None:
    parser.add_argument("train", metavar="TRAIN", nargs=nargs, help="a labelled table; - is stdin")
    add = parser.add_argument_group(
        "table options (columns go by name, or number from 1)"
    ).add_argument
    add("--label", metavar="COLUMN", default=..., help="the label column (default: the last)")
    add("--ignore", metavar="A,B", action="append", default=[], help="columns to leave out")
    add("--delimiter", help="one character, tab or space (default: found from the file)")
    encoding_option(add)
    add(
        "--header", action=BooleanOptionalAction, help="whether TRAIN's first row names the columns"
    )
    add("--drop-missing", action="store_true", help="leave out rows with a missing value")


def encoding_option(add: Callable[..., object]) -> None:
    add("--encoding", default="utf-8", help="the files' encoding (default: utf-8)")


def one_k_option(parser: ArgumentParser) -> None:
    parser.add_argument("-k", type=int, default=3, help="how many neighbours vote (default: 3)")


def scale_option(parser: ArgumentParser, default: str) -> None:
    choices = [scale or "none" for scale in SCALES]
    parser.add_argument("--scale", choices=choices, help=f"rescale columns (default: {default})")


def model_options(parser: ArgumentParser, default_scale: str = "none") -> None:
    scale_option(parser, default_scale)
    add = parser.add_argument
    add("--metric", choices=METRICS, default="minkowski", help="the distance (default: euclidean)")
    add("-p", type=float, default=2, help="the power of the minkowski metric (default: 2)")
    add("--weights", choices=("uniform", "distance"), default="uniform", help="how votes count")
    add("--regress", action="store_true", help="predict a number, not a class")


def k_ranges(text: str) -> list[range]:
    spans = [re.fullmatch(r"\s*(\d{1,18})(?:-(\d{1,18}))?\s*", part) for part in text.split(",")]
    ranges = [
        range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0) for span in spans
    ]
    if not all(ks and ks[0] > 0 for ks in ranges):
        raise ArgumentTypeError(
            f"give whole numbers from 1, such as 3, 1-15 or 1,3,5, not {text!r}"
        )
    return ranges
