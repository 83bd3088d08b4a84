"""Fills in the messages, and makes the user's labels and names short and safe to show."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from os.path import commonprefix

from ..errors import InputError, InputTypeError
from ..text import printable, width_of
from .messages import LANGUAGES, MESSAGES

NAME_WIDTH, ANSWER_WIDTH = 24, 500  # The room for a label in a table or a legend, and in an answer.
CHINESE, CLOSING_MARK = "[\u4e00-\u9fff]", "[，。：；、？！）”]"
# A line may break at a space, between Chinese characters, or after (never before) punctuation.
LINE_BREAK = re.compile(
    f"(?:(?<! )(?= )|(?<={CHINESE})(?={CHINESE})|(?<={CLOSING_MARK}))(?! *{CLOSING_MARK})"
)


class Wording:
    """The messages in one language, and the names of the user's labels and columns.

    labels   a short name for each label, as in a legend: cat
    quoted   a short name for each label, as in code: 'cat'
    columns  a short name for each of the `width` columns
    """

    def __init__(
        self, lang: str, labels: Iterable[object], columns: Sequence[object] | None, width: int
    ) -> None:
        if lang not in LANGUAGES:
            error = InputError if isinstance(lang, str) else InputTypeError
            raise error(f"lang is {lang!r}", "use 'en' or 'zh'")
        self.lang = lang
        classes = list(dict.fromkeys(labels))
        self.labels = dict(zip(classes, distinct_names(classes)))
        self.quoted = dict(zip(classes, distinct_names(classes, [as_code])))
        self.columns = distinct_names(columns or [self.say("feature", j=j) for j in range(width)])

    def say(self, key: str, /, **values: object) -> str:
        """Return the message that has this key, with its blanks filled in."""
        return MESSAGES[key][LANGUAGES.index(self.lang)].format(**values)

    def count(self, number: int, noun: str) -> str:
        """Return a number with its noun, such as "1 row" or "2 rows"."""
        return self.say(f"{noun}.one" if number == 1 else f"{noun}.many", n=number)

    def about(self, label: object, fact: str) -> str:
        """Return an entry for a legend, such as "cat: 2 votes"."""
        return self.say("name_and_value", name=self.labels[label], value=fact)

    def whole(self, label: object) -> str:
        """Return a label for an answer: as it stands in code, and uncut unless it is very long."""
        return shorten(as_code(label), ANSWER_WIDTH)

    def scaled(self, scale: str | None) -> list[str]:
        """Return the part of a subtitle that names the scaling, or nothing if there is none."""
        return [self.say(f"scaled.{scale}")] if scale else []


def as_code(label: object) -> str:
    """Write a label as it stands in code: text gets quotes, and a number does not."""
    return repr(str(label)) if isinstance(label, str) else str(label)


def distinct_names(
    values: Sequence[object], spellings: Sequence[Callable[[object], str]] = (str, as_code)
) -> list[str]:
    """Return a short name for each value, and never the same name twice.

    The first spelling that tells all the values apart is used. Long names may need to lose the
    start that they all share. If nothing helps, the names are numbered.

    >>> distinct_names([1, 2]), distinct_names([1, "1"]), distinct_names(["x", "x"])
    (['1', '2'], ['1', "'1'"], ['x #0', 'x #1'])
    >>> distinct_names([f"A customer with a {risk} risk of leaving" for risk in ("low", "high")])
    ['...low risk of leaving', '...high risk of leaving']
    """
    shared = len(commonprefix([str(value) for value in values]))
    tails = ["..." + str(value)[shared:] for value in values]
    for texts in [*(map(spell, values) for spell in spellings), map(repr, values), tails]:
        names = [shorten(text) for text in texts]
        if len(set(names) - {""}) == len(names):
            return names
    return [f"{shorten(value, NAME_WIDTH - 4)} #{i}" for i, value in enumerate(values)]


def shorten(value: object, width: int = NAME_WIDTH) -> str:
    """Return printable text that fits a width. The middle is cut, as names differ at their ends.

    >>> shorten("temperature at noon", 13)
    'tempe... noon'
    """
    text = printable(value)
    if len(text) <= 2 * width and width_of(text) <= width:
        return text
    head, tail = text[:width], text[-width:]
    while width_of(head + tail) > width - 3:
        head, tail = (head[:-1], tail) if len(head) > len(tail) else (head, tail[1:])
    return f"{head}...{tail}"


def as_many_as_fit(items: Iterable[str], width: int = 70) -> list[str]:
    """Return the first items that fit a width with commas between them, and "..." for the rest.

    >>> as_many_as_fit(["one", "two", "three"], 14)
    ['one', 'two', '...']
    """
    shown: list[str] = []
    for item in items:
        if shown and width_of(", ".join([*shown, item, "..."])) > width:
            return [*shown, "..."]
        shown.append(item)
    return shown


def wrap(text: str, width: int) -> list[str]:
    """Break text into lines. Unlike `textwrap`, this knows Chinese, which has no spaces."""
    lines = [""]
    for word in LINE_BREAK.split(text):
        # A word that is longer than a whole line may break between any two letters.
        for piece in (
            [word] if width_of(word) <= width else re.findall(f"[（“]?.{CLOSING_MARK}?", word)
        ):
            if width_of(lines[-1] + piece) > width:
                lines.append(piece.lstrip())
            else:
                lines[-1] += piece
    return [line for line in lines if line]
