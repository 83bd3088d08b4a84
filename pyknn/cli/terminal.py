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
    """All the faults of a table, a line each, and then the options that settle them."""

    def __init__(self, faults: list[InputError]) -> None:
        lines = list(map(in_flags, faults))
        # A fault's first option is its likeliest remedy.
        remedies = dict.fromkeys(option for fault in faults for option in fault.options[:1])
        ignored = ",".join(str(value) for name, value in remedies if name == "ignore")
        flags = [as_flag(name, x) for name, x in remedies if name != "ignore" and x is not ...]
        flags += [f"--ignore {ignored}"] if ignored else []
        advice = [f"To go on, add: {' '.join(flags)}"] if flags else []
        doubtful = [str(x) for fault in faults for name, x in fault.options if name == "keep"]
        if doubtful:
            keep = f"--keep {','.join(dict.fromkeys(doubtful))}"
            advice.insert(0, f"--ignore is the cautious choice. For real features, use {keep}.")
        super().__init__(f"pyknn: {lines[0]}", *(f"  and: {line}" for line in lines[1:]), *advice)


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
