"""Writing the source text of an exported model.

Its functions are copied out of the package's own source, so that each function is written once.
The text is edited in place, because `ast.unparse` drops comments and varies with Python's version.
"""

from __future__ import annotations

import ast
import inspect
import math
import re
import struct
from functools import cache
from typing import Any

from .. import textbook
from ..core import categories, columns, inputs, metrics, voting
from . import standalone

Decisions = frozenset[tuple[str, bool]]  # The text of each condition that is decided, and how.

LINE_BYTES = 256


class Code(str):
    """Source text, which `literal` writes as it is and not as a string."""


def gather(wanted: list[str], values: dict[str, Any]) -> tuple[list[str], list[str], list[str]]:
    """Return the source of the wanted functions and of all that they use.

    The result is (the functions, the package's constants, the model's values).
    """
    known, needed, texts = definitions(), list(wanted), {}
    for name in needed:  # The list grows while the loop runs.
        if name in values:
            comment = known[name].partition("  # ")[2]
            texts[name] = f"# {comment}\n{name} = {literal(values[name])}"
            code = values[name] if isinstance(values[name], Code) else ""
        else:
            code = texts[name] = portable(known[name], decide(known[name], values))
        needed += sorted(globals_in(code).intersection(known).difference(needed))
    ours = [texts[name] for name in known if name in texts and name not in values]
    return (
        [text for text in ours if text.startswith("def ")],
        [text for text in ours if not text.startswith("def ")],
        [texts[name] for name in known if name in texts and name in values],
    )


@cache
def definitions() -> dict[str, str]:
    """Return the source of each function and constant that a model may need, by name."""
    found: dict[str, str] = {}
    for module in (standalone, textbook, inputs, metrics, columns, categories, voting):
        try:
            lines = inspect.getsource(module).splitlines()
        except OSError:
            raise OSError(
                "export copies code from pyknn's .py files, and this program has only their "
                "compiled form; with PyInstaller, add --collect-all pyknn"
            ) from None
        for node in ast.parse("\n".join(lines)).body:
            named = (
                node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", node)
            )
            name = getattr(named, "name", getattr(named, "id", ""))
            found.setdefault(name, "\n".join(lines[node.lineno - 1 : node.end_lineno]))
    return found


def globals_in(source: str) -> set[str]:
    """Return the names that a piece of code uses and does not define."""
    nodes = nodes_in(source)
    names = [node for node in nodes if isinstance(node, ast.Name)]
    local = {node.arg for node in nodes if isinstance(node, ast.arg)}
    local |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return {node.id for node in names} - local


def nodes_in(source: str) -> list[Any]:
    """Return every node of the syntax tree of a piece of code, outer nodes first."""
    return list(ast.walk(ast.parse(source)))


def decide(source: str, values: dict[str, Any]) -> Decisions:
    """Evaluate each condition of a function that asks only about the model's values.

    The conditions are pyknn's own code. A user's text is only ever a value in them.
    """
    scope = {**values, "math": math}
    return frozenset(
        (condition, bool(eval(condition, scope)))
        for condition, names in conditions_in(source)
        if names <= scope.keys()
    )


@cache
def conditions_in(source: str) -> list[tuple[str, set[str]]]:
    """Return the text of each condition in a piece of code, with the names that it uses."""
    tests = [node.test for node in nodes_in(source) if isinstance(node, (ast.If, ast.IfExp))]
    return [(text, globals_in(text)) for text in map(ast.unparse, tests)]


@cache
def portable(source: str, decisions: Decisions) -> str:
    """Return a definition without annotations, f-strings, and the branches that are ruled out."""
    text = re.sub(r"  # (type: ignore|noqa).*", "", source).encode()  # `ast` counts bytes.
    while True:
        edits = (edit_of(node, text, dict(decisions)) for node in nodes_in(text.decode()))
        edit = next(filter(None, edits), None)
        if edit is None:
            return re.sub(r"(?m)^def .*", lambda line: line[0].replace(" = ", "="), text.decode())
        start, stop, replacement = edit
        text = text[:start] + replacement + text[stop:]


def edit_of(node: Any, text: bytes, decisions: dict[str, bool]) -> tuple[int, int, bytes] | None:
    """Return (start, stop, replacement) if the text of this node must change."""
    annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
    if annotation:
        start, stop = span(annotation, text)
        return len(text[:start].removesuffix(b": ").removesuffix(b" -> ")), stop, b""
    if isinstance(node, ast.JoinedStr):
        return *span(node, text), format_call(node).encode()
    if not isinstance(node, (ast.If, ast.IfExp)) or ast.unparse(node.test) not in decisions:
        return None
    holds = decisions[ast.unparse(node.test)]
    if isinstance(node, ast.IfExp):
        return *span(node, text), text[slice(*span(node.body if holds else node.orelse, text))]
    lines = text.split(b"\n")
    middle = node.body[-1].end_lineno  # The `else` or the `elif`, if any, follows this line.
    kept = lines[node.lineno - 1 : middle] if holds else lines[middle : node.end_lineno]
    if kept and kept[0].lstrip().startswith(b"elif"):
        kept[0] = kept[0].replace(b"elif", b"if", 1)
    else:
        kept = [line[4:] for line in kept[1:]]
    return 0, len(text), b"\n".join(lines[: node.lineno - 1] + kept + lines[node.end_lineno :])


def span(node: Any, text: bytes) -> tuple[int, int]:
    """Return where a node starts and stops in the text."""
    lines = text.splitlines(keepends=True)
    start, stop = (sum(map(len, lines[: line - 1])) for line in (node.lineno, node.end_lineno))
    return start + node.col_offset, stop + node.end_col_offset


def format_call(node: Any) -> str:
    """Return an f-string as a call of `str.format`. Small builds of MicroPython lack f-strings.

    A conversion or a format, as in {x!r:.40}, is dropped. So copied code writes {repr(x)[:40]}.
    """
    texts = [part.value if isinstance(part, ast.Constant) else None for part in node.values]
    escaped = ("{}" if text is None else re.sub("[{}]", r"\g<0>\g<0>", str(text)) for text in texts)
    arguments = [ast.unparse(part.value) for part, text in zip(node.values, texts) if text is None]
    return f"{''.join(escaped)!a}.format({', '.join(arguments)})"


def literal(value: Any) -> str:
    """Return a value as source text. Whatever a string holds, it stays data.

    A float is written in binary, because some runtimes alter the last bit of a decimal number.

    >>> print(literal({"a": [1, None]}))
    {'a': [1, None]}
    """
    if isinstance(value, Code):
        return value
    if type(value) is float:
        return f"struct.unpack('<d', {struct.pack('<d', value)!r})[0]"
    if type(value) is bytes and len(value) > LINE_BYTES:
        starts = range(0, len(value), LINE_BYTES)
        return "(\n" + "".join(f"    {value[at : at + LINE_BYTES]!r}\n" for at in starts) + ")"
    if type(value) is dict:
        return "{" + ", ".join(f"{literal(key)}: {literal(x)}" for key, x in value.items()) + "}"
    if type(value) is list:
        return "[" + ", ".join(map(literal, value)) + "]"
    if type(value) is tuple:
        return "(" + ", ".join(map(literal, value)) + ("," if len(value) == 1 else "") + ")"
    return ascii(value)
