"""Users' labels and column names as short, safe text that keeps them apart."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any

from ..text import printable, width_of
from ..textbook import items_of

NAME_WIDTH = 24
# A line may break at a space or beside a Chinese character, but not before its punctuation.
UNBREAKABLE = re.compile(r" *(?:[^ \u4e00-\u9fff，。：；、）]+|.)[，。：；、）]*")


class Names:
    """What a view calls things: our words in one language, and the user's own names."""

    def __init__(self, words: dict[str, str], labels: list[Any], columns: Any, width: int) -> None:
        self.words = words
        classes = list(dict.fromkeys(labels))
        self.labels = dict(zip(classes, distinct_names(classes)))
        if columns is None:
            columns = [self.say("column", j=j) for j in range(width)]
        self.columns = distinct_names(check_columns(columns, width))

    def say(self, key: str, **values: object) -> str:
        return self.words[key].format(**values)

    def count(self, number: int, noun: str) -> str:
        return self.say(f"one {noun}" if number == 1 else f"{noun}s", n=number)


def check_columns(columns: Any, width: int) -> list[Any]:
    if isinstance(columns, str):
        raise TypeError("columns is one string; give a list with a name for each column")
    names = list(items_of(columns, "columns"))
    if len(names) != width:
        raise ValueError(f"there are {len(names)} names for {width} columns; give one for each")
    return names


def distinct_names(values: list[Any]) -> list[str]:
    """Plain text if that tells the values apart, or else with quotes, or else numbered.

    >>> distinct_names([1, "A"]), distinct_names([1, "1"])
    (['1', 'A'], ['1', "'1'"])
    """
    for spell in (str, repr):
        names = [shorten(printable(spell(value))) for value in values]
        if len(set(map(looks_of, names)) - {""}) == len(names):
            return names
    return [f"{shorten(printable(value), NAME_WIDTH - 4)} #{i}" for i, value in enumerate(values)]


def looks_of(text: str) -> str:
    """What is left of a text for the eye."""
    visible = "".join(c for c in text if unicodedata.category(c) != "Cf")
    return " ".join(unicodedata.normalize("NFKC", visible).split())


def shorten(text: str, width: int = NAME_WIDTH) -> str:
    """Cut out the middle, since long names tend to differ at one end.

    >>> shorten("a rather long label", 13)
    'a rat...label'
    """
    if len(text) <= 2 * width and width_of(text) <= width:
        return text
    head, tail = text[:width], text[-width:]
    while width_of(head + tail) > width - 3:
        head, tail = (head[:-1], tail) if len(head) > len(tail) else (head, tail[1:])
    return f"{head}...{tail}"


def listing(items: Iterable[str], width: int) -> str:
    """As many items as fit, with commas.

    >>> listing("abcdef", 10)
    'a, b, ...'
    """
    shown: list[str] = []
    for item in items:
        if shown and width_of(", ".join([*shown, item, "..."])) > width:
            return ", ".join([*shown, "..."])
        shown.append(item)
    return ", ".join(shown)


def wrap(text: str, width: float, measure: Callable[[str], float] = width_of) -> list[str]:
    """Like `textwrap.wrap`, which knows neither wide characters nor text without spaces."""
    lines = [""]
    for piece in UNBREAKABLE.findall(text):
        if measure(lines[-1] + piece) > width:
            lines.append(piece.lstrip())
        else:
            lines[-1] += piece
    return [line for line in lines if line]
