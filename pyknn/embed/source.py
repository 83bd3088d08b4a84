"""Copying functions out of the package's own source, so that each is written once."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterator

from .. import textbook
from ..core import inputs, metrics, voting
from . import standalone


def functions_for(names: list[str]) -> list[str]:
    """The source of the named functions, then of all that they use."""
    known = dict(every_function())
    wanted = list(names)
    for name in wanted:  # The list grows as it is walked.
        used = {node.id for node in ast.walk(ast.parse(known[name])) if isinstance(node, ast.Name)}
        wanted += sorted(used.intersection(known).difference(wanted))
    return [without_annotations(known[name]) for name in wanted]


def every_function() -> Iterator[tuple[str, str]]:
    for module in (textbook, inputs, metrics, voting, standalone):
        text = inspect.getsource(module)
        lines = text.splitlines()
        for node in ast.parse(text).body:
            if isinstance(node, ast.FunctionDef):
                yield node.name, "\n".join(lines[node.lineno - 1 : node.end_lineno])


def without_annotations(source: str) -> str:
    """CPython would evaluate them, and MicroPython lacks the import that puts that off."""
    lines = source.splitlines()
    nodes = ast.walk(ast.parse(source))
    found = (getattr(node, "annotation", None) or getattr(node, "returns", None) for node in nodes)
    for node in sorted(filter(None, found), key=lambda node: -node.col_offset):
        line = lines[node.lineno - 1]
        before = line[: node.col_offset].removesuffix(": ").removesuffix(" -> ")
        lines[node.lineno - 1] = before + line[node.end_col_offset :]
    return "\n".join(lines)
