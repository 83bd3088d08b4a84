"""The commands `pyknn cases` and `pyknn check`, which test a kNN in another language."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..files import name_of
from ..oracle.casefiles import case_lines, check_files
from ..oracle.families import Families
from ..oracle.metrics import METRICS, Rules
from ..text import printable


def cases_options(parser: ArgumentParser) -> None:
    """Add the options of `pyknn cases`."""
    add = parser.add_argument
    add("--metric", default="euclidean", help=f"{', '.join(METRICS)} (default: euclidean)")
    add("--precision", default="float64", help="float64 (default), float32 or exact")
    add("--max-rows", type=int, metavar="N", help="the most rows that the kNN takes")
    add("--max-columns", type=int, metavar="N", help="the most columns that the kNN takes")


def cases(args: Namespace) -> None:
    """Print the test cases, one on each line."""
    families = Families(Rules(args.metric, args.precision), args.max_rows, args.max_columns)
    for line in case_lines(families):
        print(line)


def check_options(parser: ArgumentParser) -> None:
    """Add the options of `pyknn check`."""
    parser.add_argument("cases", metavar="CASES", help="a file as `pyknn cases` writes it")
    parser.add_argument("answers", metavar="ANSWERS", help="the answers, as JSON Lines")
    parser.add_argument("--encoding", default="utf-8", help="the files' encoding (default: utf-8)")


def check(args: Namespace) -> int:
    """Print the smallest case of each kind of fault. Return 1 if any answer is wrong."""
    results = check_files(args.cases, args.answers, args.encoding)
    wrong = [result for result in results if not all(result.verdicts)]
    lines: dict[str, list[str]] = {}
    for line, id, _, verdicts in sorted(wrong, key=lambda result: result.size):
        faults = [(query, verdict) for query, verdict in enumerate(verdicts) if not verdict]
        # A wrong order is the mildest fault, so it must not hide another fault of the same answer.
        query, verdict = min(faults, key=lambda fault: fault[1].fault == "order")
        more = f" (and {len(faults) - 1} more)" if len(faults) > 1 else ""
        text = f"{name_of(args.answers)}, line {line}: {id}, query {query}{more}: {verdict}"
        lines.setdefault(verdict.fault, []).append(text)
    for first, *others in lines.values():
        print(printable(first))
        if others:
            print(f"  {1 + len(others)} answers have this kind of fault")
    count = len(results)
    print(
        f"{len(wrong)} of {count} answers are wrong" if wrong else f"all {count} answers are right"
    )
    return 1 if wrong else 0
