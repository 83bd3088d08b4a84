"""Copying definitions out of the package's own source, so that each is written once.

The text is edited in place, since `ast.unparse` drops comments and varies with Python's version.
"""

from __future__ import annotations

import ast
import inspect
import re
from functools import cache, lru_cache
from typing import Any

from .. import textbook
from ..core import columns, inputs, metrics, voting
from . import standalone

Switches = tuple[tuple[str, bool], ...]


def gather(wanted: list[str], values: dict[str, Any]) -> list[str]:
    """The source of the wanted names and of all that they use: functions, then assignments.

    `values` holds each of the model's values as source text, and each switch as a bool.
    """
    switches = tuple((name, on) for name, on in values.items() if isinstance(on, bool))
    assigned = {name: f"{name} = {text}" for name, text in values.items() if isinstance(text, str)}
    known, wanted = {**definitions(), **assigned}, list(wanted)
    for name in wanted:  # The list grows as it is walked.
        if name not in assigned:
            known[name] = portable(known[name], tuple(s for s in switches if s[0] in known[name]))
        used = set() if name in ("DATA", "FORKS") else globals_in(known[name])  # They are long.
        wanted += sorted(used.intersection(known).difference(wanted))
    functions = [text for name, text in known.items() if name in wanted and text[:4] == "def "]
    rest = [text for name, text in known.items() if name in wanted and text not in functions]
    return [*functions, "\n".join(rest)]


@cache
def definitions() -> dict[str, str]:
    """The source of each function and constant that a model may need, by name."""
    found = {}
    for module in (textbook, inputs, metrics, columns, voting, standalone):
        lines = inspect.getsource(module).splitlines()
        for node in ast.parse("\n".join(lines)).body:
            named = node.targets[0] if isinstance(node, ast.Assign) else node
            name = getattr(named, "name", getattr(named, "id", ""))
            found[name] = "\n".join(lines[node.lineno - 1 : node.end_lineno])
    return found


@lru_cache(256)
def globals_in(source: str) -> set[str]:
    nodes = list(ast.walk(ast.parse(source)))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    local = {node.arg for node in nodes if isinstance(node, ast.arg)}
    local |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return {node.id for node in names} - local


@cache
def portable(source: str, switches: Switches) -> str:
    """A definition without annotations, f-strings, and the branches that the switches rule out."""
    text = re.sub(r"  # (type: ignore|noqa).*", "", source).encode()  # `ast` counts bytes.
    while True:
        edits = (edit_of(node, text, dict(switches)) for node in ast.walk(ast.parse(text)))
        edit = next(filter(None, edits), None)
        if edit is None:
            return text.decode()
        start, stop, replacement = edit
        text = text[:start] + replacement + text[stop:]


def edit_of(node: Any, text: bytes, switches: dict[str, bool]) -> tuple[int, int, bytes] | None:
    """(start, stop, replacement) if this node must change."""
    annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
    if annotation:
        start, stop = span(annotation, text)
        return len(text[:start].removesuffix(b": ").removesuffix(b" -> ")), stop, b""
    if isinstance(node, ast.JoinedStr):
        return *span(node, text), format_call(node).encode()
    if not isinstance(node, (ast.If, ast.IfExp)) or getattr(node.test, "id", "") not in switches:
        return None
    start, stop = span(node, text)
    kept: Any = node.body if switches[ast.unparse(node.test)] else node.orelse
    if isinstance(node, ast.IfExp):
        return start, stop, text[slice(*span(kept, text))]
    if not kept:
        line_end = (text + b"\n").index(b"\n", stop)
        return text.rindex(b"\n", 0, start), line_end, b""
    block = text[span(kept[0], text)[0] : span(kept[-1], text)[1]]
    if block.startswith(b"elif"):
        return start, stop, block.removeprefix(b"el")
    return start, stop, block.replace(b"\n    ", b"\n")


def span(node: Any, text: bytes) -> tuple[int, int]:
    lines = text.splitlines(keepends=True)
    start, stop = (sum(map(len, lines[: line - 1])) for line in (node.lineno, node.end_lineno))
    return start + node.col_offset, stop + node.end_col_offset


def format_call(node: Any) -> str:
    """An f-string as a call of `str.format`, which the smallest builds of MicroPython have."""
    template, arguments = "", []
    for part in node.values:
        if isinstance(part, ast.Constant):
            template += str(part.value).replace("{", "{{").replace("}", "}}")
        else:
            conversion = "!" + chr(part.conversion) if part.conversion > 0 else ""
            spec = ":" + part.format_spec.values[0].value if part.format_spec else ""
            template += "{" + conversion + spec + "}"
            arguments.append(ast.unparse(part.value))
    return f"{template!a}.format({', '.join(arguments)})"
