"""Fills in the messages, and makes the user's labels and names short and safe to show."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, islice, takewhile
from numbers import Real

from ..errors import InputError, InputTypeError
from ..text import printable, width_of
from .messages import LANGUAGES, MESSAGES

NAME_WIDTH = 24  # The most characters of a label or a column's name in a table or a legend.
ANSWER_WIDTH = 500  # The most characters of a label in the answer.
CHINESE, CLOSING_MARK = "[\u4e00-\u9fff]", "[，。：；、？！）”]"
# A line may break at a space, between Chinese characters, or after (never before) punctuation.
LINE_BREAK = re.compile(
    f"(?:(?<! )(?= )|(?<={CHINESE})(?={CHINESE})|(?<={CLOSING_MARK}))(?! *{CLOSING_MARK})"
)


class Wording:
    """The messages in one language, and how the user's labels and columns are shown.

    styles   for each label, the number that picks its colour and its shape. The labels are sorted,
             numbers before text, so that a label has the same style in every picture.
    labels   for each label, a short name as in a legend: cat
    quoted   for each label, a short name as in code: 'cat'
    columns  a short name for each of the `width` columns
    """

    def __init__(
        self, lang: str, labels: Iterable[object], columns: Sequence[object] | None, width: int
    ) -> None:
        """Check the language, and work out the names. Without `columns`, columns are numbered."""
        if lang not in LANGUAGES:
            error = InputError if isinstance(lang, str) else InputTypeError
            raise error(f"lang is {lang!r}", "use 'en' or 'zh'")
        self.lang = lang
        classes = sorted(
            dict.fromkeys(labels),
            key=lambda label: (0, label) if isinstance(label, Real) else (1, str(label)),
        )
        self.styles = {label: style for style, label in enumerate(classes)}
        self.labels = dict(zip(classes, distinct_names(classes)))
        self.quoted = dict(zip(classes, distinct_names(classes, [as_code])))
        self.columns = distinct_names(columns or [self.say("feature", j=j) for j in range(width)])

    def say(self, key: str, /, **values: object) -> str:
        """Return the message that has this key, with its blanks filled in."""
        return MESSAGES[key][LANGUAGES.index(self.lang)].format(**values)

    def count(self, number: int, noun: str) -> str:
        """Return a number with its noun, such as "1 row" or "2 rows"."""
        return self.say(f"{noun}.one" if number == 1 else f"{noun}.many", n=number)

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

    A spelling is a function that turns a value into text. We use the first spelling that gives
    every value a different name. If long names look the same after they are shortened, we remove
    the start that they all share. If that does not help either, we number the names.

    >>> distinct_names([1, 2]), distinct_names([1, "1"]), distinct_names(["x", "x"])
    (['1', '2'], ['1', "'1'"], ['x #0', 'x #1'])
    >>> distinct_names([f"A customer with a {risk} risk of leaving" for risk in ("low", "high")])
    ['...low risk of leaving', '...high risk of leaving']
    """
    places = zip(*map(str, values))  # The first character of each name, then the second, and so on.
    shared = len(list(takewhile(lambda characters: len(set(characters)) == 1, places)))
    tails = ["..." + str(value)[shared:] for value in values]
    for texts in [*(map(spell, values) for spell in spellings), map(repr, values), tails]:
        names = [shorten(text) for text in texts]
        if len(set(names) - {""}) == len(names):
            return names
    return [f"{shorten(value, NAME_WIDTH - 4)} #{i}" for i, value in enumerate(values)]


def shorten(value: object, width: int = NAME_WIDTH) -> str:
    """Return a value as printable text that fits a width.

    The middle of a long text is cut out, because names usually differ at their start or their end.

    >>> shorten("temperature at noon", 13)
    'tempe... noon'
    """
    text = printable(value)
    if len(text) <= 2 * width and width_of(text) <= width:  # Some characters have no width.
        return text
    # Each try keeps one character less than the try before.
    tries = (f"{text[: (n + 1) // 2]}...{text[len(text) - n // 2 :]}" for n in range(width, -1, -1))
    return next(shorter for shorter in tries if width_of(shorter) <= width)


def as_many_as_fit(items: Iterable[str], width: int = 70) -> list[str]:
    """Return the first items that fit a width with commas between them, and "..." for the rest.

    >>> as_many_as_fit(["one", "two", "three"], 14)
    ['one', 'two', '...']
    """
    first = list(islice(items, width))
    count = how_many_fit(map(width_of, first), width - len("..."))
    return first if count == len(first) else [*first[:count], "..."]


def how_many_fit(widths: Iterable[int], room: int) -> int:
    """Return how many items fit on a line, with two characters after each. The first always fits.

    >>> how_many_fit([3, 3, 5], 11)
    2
    """
    return max(1, sum(used <= room for used in accumulate(width + 2 for width in widths)))


def wrap(text: str, width: int) -> list[str]:
    """Break text into lines. Unlike `textwrap`, this knows Chinese, which has no spaces."""
    lines = [""]
    for word in LINE_BREAK.split(text):
        # A word that is longer than a whole line may break between any two letters. Each piece
        # keeps its brackets and punctuation.
        for piece in (
            [word] if width_of(word) <= width else re.findall(f"[（“]?.{CLOSING_MARK}?", word)
        ):
            if width_of(lines[-1] + piece) > width:
                lines.append(piece.lstrip())
            else:
                lines[-1] += piece
    return [line for line in lines if line]
