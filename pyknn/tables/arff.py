"""Weka's dense ARFF, which declares its columns and so leaves nothing to guess."""

from __future__ import annotations

import re

from ..errors import InputError
from .cells import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from .sheet import Record

TOKEN = r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|%.*|([{}]|[^\s,{}%]+)"""
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
NUMERIC_TYPES, TEXT_TYPES = ("numeric", "real", "integer"), ("{", "string", "date")


def read_arff(lines: Iterable[str], name: str) -> tuple[dict[int, bool], list[Record]]:
    """Return whether each column holds numbers, and the records: the names, then the data."""
    records = tokenized(lines)
    names: list[str] = []
    numeric, allowed = {}, {}
    for line, (keyword, *words) in records:
        kind = "".join(words[1:2]).lower()
        if keyword.lower() == "@data" and names:
            break
        if keyword.lower() == "@attribute" and kind in NUMERIC_TYPES + TEXT_TYPES:
            numeric[len(names)] = kind in NUMERIC_TYPES
            if kind == "{":
                allowed[len(names)] = {"", *words[2:-1]}
            names.append(words[0])
        elif keyword.lower() != "@relation":
            cause = "is not a numeric, nominal, string or date @attribute; save the table as CSV"
            raise InputError(cause, file=name, line=line)
    else:
        raise InputError("has no @data line", file=name)
    found = [(line, names), *records]
    for line, cells in found[1:]:
        if len(cells) != len(names) or cells[0] == "{":
            cause = f"is not a row of {len(names)} values; sparse or weighted ARFF is not read"
            raise InputError(cause, file=name, line=line)
        for j, values in allowed.items():
            if cells[j] not in values:
                cause = f"{quote(cells[j])} is not among the values of its @attribute; fix it"
                raise InputError(cause, file=name, line=line, column=j + 1)
    return numeric, found


def tokenized(lines: Iterable[str]) -> Iterator[Record]:
    """Yield each line's words, unquoted and without comments. A bare ? becomes an empty cell."""
    for number, line in enumerate(lines, 1):
        words = [
            re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), token[0][1:-1])
            if token[3] is None
            else ("" if token[3] == "?" else token[3])
            for token in re.finditer(TOKEN, line)
            if token.lastindex
        ]
        if words:
            yield number, words
