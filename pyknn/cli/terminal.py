"""Messages, aligned tables and progress."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

from ..errors import InputError
from ..text import aligned, printable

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
    """Print on stderr. The results still count if nobody is listening there."""
    with suppress(OSError):
        print(*map(printable, lines), sep="\n", file=sys.stderr)


def in_flags(error: Exception) -> str:
    """The message of an error or a note, with its options spelt for the command line."""
    return error.describe(error.place, as_flag) if isinstance(error, InputError) else str(error)


def as_flag(name: str, value: Any) -> str:
    flag = ("--no-" if value is False else "--") + name.replace("_", "-")
    return (
        flag
        if value is ... or isinstance(value, bool)
        else f"{flag} {'none' if value is None else value}"
    )


def as_json(value: Any) -> str:
    """Valid JSON, in which a number too large for a float is null."""
    import json

    return json.dumps(json.loads(json.dumps(value), parse_constant=lambda _: None))


def print_aligned(rows: list[list[Any]], text_columns: int = 0) -> None:
    """The first `text_columns` are aligned left, and the numbers after them right."""
    cells = [[printable(value) for value in row] for row in rows]
    print(*aligned(cells, range(text_columns, len(cells[0]))), sep="\n")


def with_progress(items: Iterable[Item], total: int, task: str) -> Iterator[Item]:
    """Pass the items on. If that takes long, show on a terminal how far it has got."""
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
