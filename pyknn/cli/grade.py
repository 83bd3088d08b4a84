"""`pyknn grade`: grade homework with `pyknn.grading`, and print each result."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from collections import Counter

from .. import grading
from ..grading.calls import BOOK_CALL
from ..text import printable
from .terminal import say


def grade_options(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE_OR_FOLDER",
        help="scripts, notebooks or folders of them, which are RUN with your rights",
    )
    parser.add_argument(
        "--call",
        default=BOOK_CALL,
        metavar="CODE",
        help="Python code that gives the label, from X, y, query and k (default: %(default)s)",
    )
    parser.add_argument(
        "--timeout", type=float, default=30, metavar="S", help="seconds for each file (default: 30)"
    )
    parser.add_argument(
        "--lang", choices=("en", "zh"), default="en", help="English or Simplified Chinese"
    )
    parser.add_argument("--json", action="store_true", help="print a JSON object for each file")


def grade(args: Namespace) -> int:
    """Print each file's grade. Return the exit status, which is 0 only if every file passes."""
    grades = grading.grade(*args.files, call=args.call, timeout=args.timeout, lang=args.lang)
    if args.json:
        text = json.dumps([each._asdict() for each in grades], ensure_ascii=False, indent=2)
        # Chinese stays readable, but a character that could act on a terminal is escaped.
        print("".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in text))
    else:
        for each in grades:
            print(*map(printable, [f"{each.file}: {each.summary}", *each.details]), sep="\n    ")
    if len(grades) > 1:
        totals = Counter(each.verdict for each in grades)
        say(", ".join(f"{verdict}: {count}" for verdict, count in totals.items()))
    return int(any(each.verdict != "pass" for each in grades))
