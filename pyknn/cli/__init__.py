"""The `pyknn` command. Results go to stdout, and everything else goes to stderr.

This folder only parses arguments, calls the library and prints. A command called NAME is two
functions in its module: NAME_options(parser) and NAME(args).
"""

from __future__ import annotations

import io
import os
import sys
from argparse import ArgumentParser, Namespace
from importlib import import_module
from typing import NoReturn

from .. import __version__
from .terminal import Refusal, in_flags, say

BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141  # A shell reports those signals like this.
COMMANDS = (
    ("classify", ".classify", "predict a label for each query"),
    ("evaluate", ".evaluate", "choose k and the scaling, and measure the error"),
    ("explain", ".explain", "show every step of one answer"),
    ("explore", ".explore", "write a page on which the query can be moved"),
    ("export", ".export", "write a model as one standalone Python file"),
    ("cases", ".check", "write test cases for another kNN, as JSON Lines"),
    ("check", ".check", "judge another kNN's answers to test cases"),
    ("grade", ".grade", "grade kNN homework: files, notebooks or folders"),
)


def main() -> None:
    """Run the command that the program was started with, and exit with its status."""
    # A stream that was closed at the start is None. Messages may then be lost, but results may not.
    # So the new stdout is opened for reading, which makes printing a result fail.
    sys.stderr = sys.stderr or open(os.devnull, "w")
    sys.stdout = sys.stdout or open(os.open(os.devnull, os.O_RDONLY), "w")
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal may lack the labels' letters.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    status = run(sys.argv[1:])
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:  # Python would try again at exit, and print the error.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)


def run(argv: list[str]) -> int:
    """Carry out a command and return its exit status."""
    try:
        args = parse(argv)
        status = args.command(args)
        sys.stdout.flush()
        return status or 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except OSError as error:
        say(f"pyknn: {error.filename or 'input or output'}: {error.strerror}")
    except MemoryError:
        say("pyknn: out of memory; use fewer rows or columns")
    except Refusal as refusal:
        say(*refusal.args)
    except ValueError as error:
        say(f"pyknn: {in_flags(error)}")
    return BAD_INPUT


class Parser(ArgumentParser):
    """A parser that raises its errors, so that they are printed in one line like any other."""

    def error(self, message: str) -> NoReturn:
        """Raise the error, where argparse would print it and exit."""
        raise ValueError(f"{message} (see {self.prog} --help)")


def parse(argv: list[str]) -> Namespace:
    """Return the arguments. Their `command` is the function that carries them out."""
    top = Parser(prog="pyknn", description="k-nearest neighbours in pure Python.")
    top.add_argument("--version", action="version", version=f"pyknn {__version__}")
    commands = top.add_subparsers(metavar="COMMAND", required=True)
    for name, module_name, purpose in COMMANDS:
        sentence = f"{purpose[0].upper()}{purpose[1:]}."
        parser = commands.add_parser(name, help=purpose, description=sentence)
        if argv[:1] == [name]:
            module = import_module(module_name, __name__)  # Loading only one starts sooner.
            getattr(module, f"{name}_options")(parser)
            parser.set_defaults(command=getattr(module, name))
            return parser.parse_intermixed_args(join_values(argv[1:]))
    return top.parse_args(argv)


def join_values(argv: list[str]) -> list[str]:
    """Write "--point -1,2" as "--point=-1,2", or argparse would take -1,2 for an option."""
    joined: list[str] = []
    for word in argv:
        if joined[-1:] in (["--point"], ["--ignore"], ["--keep"]) and not word.startswith("--"):
            joined[-1] += "=" + word
        else:
            joined.append(word)
    return joined
