"""`pyknn cases` and `pyknn check`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..oracle.cases import battery_lines, check_files
from ..text import printable


def cases_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--metric", default="euclidean", help="euclidean (default), manhattan, chebyshev or cosine")
    add("--precision", default="float64", help="float64 (default), float32 or exact")


def cases(args: Namespace) -> None:
    for line in battery_lines(args.metric, args.precision):
        print(line)


def check_options(parser: ArgumentParser) -> None:
    parser.add_argument("cases", metavar="CASES", help="a file as `pyknn cases` writes it")
    parser.add_argument("answers", metavar="ANSWERS", help="the answers, as JSON Lines")
    parser.add_argument("--encoding", default="utf-8", help="the files' encoding (default: utf-8)")


def check(args: Namespace) -> int:
    count, faults = check_files(args.cases, args.answers, args.encoding)
    for fault in faults:
        print(printable(fault))
    print(
        f"{len(faults)} of {count} answers are wrong"
        if faults
        else f"all {count} answers are right"
    )
    return 1 if faults else 0
