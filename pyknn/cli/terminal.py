"""What the commands print besides their results: messages, refusals and progress."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

from ..errors import InputError
from ..text import printable

Item = TypeVar("Item")

PROGRESS_SECONDS = 0.5


class Refusal(ValueError):
    """All the faults of a table, as one line for each.

    A last line gives options to paste, but only if they are sure to be safe: when every fault is
    a column that may be an id or the label. For any other fault, the user has to choose.
    """

    def __init__(self, faults: list[InputError]) -> None:
        first, *others = map(in_flags, faults)
        lines = [f"pyknn: {first}", *(f"  and: {line}" for line in others)]
        doubtful = [dict(fault.options).get("keep") for fault in faults]
        if all(doubtful):
            columns = ",".join(map(str, dict.fromkeys(doubtful)))
            lines.append(
                f"--ignore is the cautious choice. For real features, use --keep {columns}."
            )
            lines.append(f"To go on, add: --ignore {columns}")
        super().__init__(*lines)


def say(*lines: str) -> None:
    """Print lines on stderr. If stderr is closed, the command still goes on."""
    with suppress(OSError):
        print(*map(printable, lines), sep="\n", file=sys.stderr)


def in_flags(error: Exception) -> str:
    """Return an error's message, with its options written as on the command line."""
    return error.describe(error.place, as_flag) if isinstance(error, InputError) else str(error)


def as_flag(name: str, value: Any) -> str:
    """Write an option as a flag. The value `...` is one for the user to choose.

    >>> as_flag("drop_missing", True), as_flag("header", False), as_flag("ignore", 2)
    ('--drop-missing', '--no-header', '--ignore 2')
    """
    flag = ("--no-" if value is False else "--") + name.replace("_", "-")
    if value is ... or isinstance(value, bool):
        return flag
    return f"{flag} {'none' if value is None else value}"


def as_json(value: Any) -> str:
    """Return valid JSON. JSON has no infinity, so a number that has overflowed becomes null."""
    import json  # Most runs print no JSON, and start sooner without this module.

    return json.dumps(json.loads(json.dumps(value), parse_constant=lambda _: None))


def with_progress(items: Iterable[Item], total: int, task: str) -> Iterator[Item]:
    """Yield the items. If that takes long, show on a terminal how many are done."""
    visible, last, line = sys.stderr.isatty(), time.monotonic(), ""
    try:
        for done, item in enumerate(items, 1):
            yield item
            if visible and time.monotonic() - last >= PROGRESS_SECONDS:
                last, line = time.monotonic(), f"{task}: {done:,} of {total:,} rows"
                print("\r" + line, end="", file=sys.stderr, flush=True)
    finally:
        if line:
            print("\r" + " " * len(line), end="\r", file=sys.stderr, flush=True)
