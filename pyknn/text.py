"""Preparing text for a terminal or a picture: escaping it, measuring it and lining it up."""

from __future__ import annotations

import unicodedata

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Sequence

# Unicode's categories of control characters, lone surrogates, and line or paragraph separators.
UNSAFE_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
# The marks that reorder the text around them, and the two code points that XML forbids.
UNSAFE_CHARACTERS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufffe\uffff"


def printable(value: object) -> str:
    """Return the value as one line of text, with control characters spelt out.

    >>> print(printable("red\\x1b[31m\\n"))
    red\\x1b[31m\\n
    """
    text = str(value)
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if is_unsafe(c) else c for c in text)


def is_unsafe(character: str) -> bool:
    """Return whether the character could control a terminal, or break a line or an XML file."""
    return character in UNSAFE_CHARACTERS or unicodedata.category(character) in UNSAFE_CATEGORIES


def width_of(text: str) -> int:
    """Return how many columns of a terminal the text takes. A Chinese character takes two.

    >>> width_of("k=3"), width_of("近邻")
    (3, 4)
    """
    # Accents and invisible marks (Mn, Me, Cf) take no column. Wide characters (W, F) take two.
    return sum(
        2 if unicodedata.east_asian_width(c) in ("W", "F") else 1
        for c in text
        if unicodedata.category(c) not in ("Mn", "Me", "Cf")
    )


def aligned(rows: list[list[str]], right: Container[int]) -> list[str]:
    """Return printable cells as the lines of a table. The columns in `right` are aligned right.

    >>> aligned([["k", "errors"], ["15", "2"]], right=[1])
    ['k   errors', '15       2']
    """
    widths = [max(map(width_of, column)) for column in zip(*rows)]
    padded = [[pad(cell, widths[j], j in right) for j, cell in enumerate(row)] for row in rows]
    return ["  ".join(row).rstrip(" ") for row in padded]


def pad(text: str, width: int, right: bool = False) -> str:
    """Return the text with spaces added, so that it takes `width` columns of a terminal."""
    spaces = " " * (width - width_of(text))
    return spaces + text if right else text + spaces


def counted(count: float, noun: str) -> str:
    """Return a count with its noun.

    >>> counted(1, "row"), counted(1500, "row")
    ('1 row', '1,500 rows')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(items: Sequence[object], most: int = 8) -> str:
    """Return the items with commas between them. Of over `most` items, the middle is left out.

    >>> some(range(100), 4)
    '0, 1, ..., 99'
    """
    shown = items if len(items) <= most else [*items[: most - 2], "...", items[-1]]
    return ", ".join(map(str, shown))
