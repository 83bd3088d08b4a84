"""Users' text on its way to a terminal or a picture."""

from __future__ import annotations

import unicodedata

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

# Controls, lone surrogates and line or paragraph separators.
UNSAFE_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
# The marks that reorder the text around them, and the two code points that XML forbids.
UNSAFE_CHARACTERS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufffe\uffff"


def printable(value: object) -> str:
    """The value as one line of text, with control characters spelt out.

    >>> print(printable("red\\x1b[31m\\n"))
    red\\x1b[31m\\n
    """
    text = str(value)
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if is_unsafe(c) else c for c in text)


def is_unsafe(character: str) -> bool:
    return character in UNSAFE_CHARACTERS or unicodedata.category(character) in UNSAFE_CATEGORIES


def width_of(text: str) -> int:
    """How many terminal columns the text takes.

    >>> width_of("k=3"), width_of("近邻")
    (3, 4)
    """
    return sum(
        1 + (unicodedata.east_asian_width(c) in "WF")
        for c in text
        if unicodedata.category(c) not in ("Mn", "Me", "Cf")
    )


def aligned(rows: list[list[str]], right: Container[int]) -> list[str]:
    """Printable cells as the lines of a table. The columns numbered in `right` align right.

    >>> aligned([["k", "errors"], ["15", "2"]], right=[1])
    ['k   errors', '15       2']
    """
    widths = [max(map(width_of, column)) for column in zip(*rows)]
    padded = [[pad(cell, widths[j], j in right) for j, cell in enumerate(row)] for row in rows]
    return ["  ".join(row).rstrip(" ") for row in padded]


def pad(text: str, width: int, right: bool = False) -> str:
    gap = " " * (width - width_of(text))
    return gap + text if right else text + gap
