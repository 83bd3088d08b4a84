"""The `pyknn` command. Results go to stdout and all else to stderr; docs/cli.md has the rest."""

from __future__ import annotations

import io
import os
import sys
from importlib import import_module

from .arguments import parse
from .terminal import say

BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141  # The last two as a shell reports signals.


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # The terminal may not speak the labels' script.
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(run(sys.argv[1:]))


def run(argv: list[str]) -> int:
    """Carry out a command and return its exit status."""
    try:
        args = parse(argv)
        # Each command loads only what it needs, which keeps start-up short.
        status = getattr(import_module(args.module, __name__), args.command)(args)
        sys.stdout.flush()
        return status or 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # For the flush at exit.
        return PIPE_CLOSED
    except OSError as error:
        say(f"pyknn: {error.filename or 'input or output'}: {error.strerror}")
    except MemoryError:
        say("pyknn: out of memory; use fewer rows or columns")
    except ValueError as error:
        say(f"pyknn: {error}")
    return BAD_INPUT
