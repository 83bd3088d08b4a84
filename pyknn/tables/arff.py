"""Weka's dense ARFF format, which declares its columns and so leaves nothing to guess."""

from __future__ import annotations

import re

from ..errors import InputError
from .cells import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from .splitting import Record

# A word in single quotes, a word in double quotes, a comment, or a bare word or brace.
TOKEN = r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|%.*|([{}]|[^\s,{}%]+)"""
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
NUMERIC_TYPES, TEXT_TYPES = ("numeric", "real", "integer"), ("{", "string", "date")


def read_arff(lines: Iterable[str], name: str) -> tuple[dict[int, bool], Iterator[Record]]:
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
            cause = "the line is not a numeric, nominal, string or date @attribute"
            raise InputError(cause, "save the table as CSV", file=name, line=line)
    else:
        raise InputError("the file has no @data line", file=name)
    found = [(line, names), *records]
    for line, cells in found[1:]:
        if len(cells) != len(names) or cells[0] == "{":
            cause = f"the line is not a row of {len(names)} values"
            raise InputError(
                cause, "fix it", "save sparse or weighted ARFF as CSV", file=name, line=line
            )
        for j, values in allowed.items():
            if cells[j] not in values:
                cause = f"{quote(cells[j])} is not among the values of its @attribute"
                raise InputError(cause, "fix it", file=name, line=line, column=j + 1)
    return numeric, iter(found)


def tokenized(lines: Iterable[str]) -> Iterator[Record]:
    """Yield the words of each line that has any. Comments are left out."""
    for number, line in enumerate(lines, 1):
        words = [unquoted(token[0]) for token in re.finditer(TOKEN, line) if token.lastindex]
        if words:
            yield number, words


def unquoted(word: str) -> str:
    """Return the word without its quotes and escapes. A bare ? becomes an empty cell."""
    if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), word[1:-1])
    return "" if word == "?" else word
