"""`pyknn cases` and `pyknn check`"""

from __future__ import annotations

from argparse import Namespace

from ..oracle.cases import battery_lines, check_files
from ..text import printable


def cases(args: Namespace) -> None:
    for line in battery_lines(args.metric, args.precision):
        print(line)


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
