"""`pyknn cases` and `pyknn check`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..oracle.battery import Battery
from ..oracle.cases import battery_lines, check_files
from ..oracle.exact import METRICS, Rules
from ..text import printable


def cases_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--metric", default="euclidean", help=f"{', '.join(METRICS)} (default: euclidean)")
    add("--precision", default="float64", help="float64 (default), float32 or exact")
    add("--max-rows", type=int, metavar="N", help="the most rows that the kNN takes")
    add("--max-columns", type=int, metavar="N", help="the most columns that the kNN takes")


def cases(args: Namespace) -> None:
    battery = Battery(Rules(args.metric, args.precision), args.max_rows, args.max_columns)
    for line in battery_lines(battery):
        print(line)


def check_options(parser: ArgumentParser) -> None:
    parser.add_argument("cases", metavar="CASES", help="a file as `pyknn cases` writes it")
    parser.add_argument("answers", metavar="ANSWERS", help="the answers, as JSON Lines")
    parser.add_argument("--encoding", default="utf-8", help="the files' encoding (default: utf-8)")


def check(args: Namespace) -> int:
    count, wrong, lines = check_files(args.cases, args.answers, args.encoding)
    for line in lines:
        print(printable(line))
    print(f"{wrong} of {count} answers are wrong" if wrong else f"all {count} answers are right")
    return 1 if wrong else 0
