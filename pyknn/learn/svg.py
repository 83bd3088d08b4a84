"""SVG elements, and a colour and a shape for each class.

Pictures use no ids and no style sheet, so several can share a notebook without mixing.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from html import escape
from typing import Any

from ..text import width_of

Point = tuple[float, float]

INK, MUTED, RULE, GRID, PAPER = "#1f2328", "#59636e", "#c8ced6", "#edf0f3", "#ffffff"
# From Okabe and Ito's and Paul Tol's palettes for colour-blind readers, and a grey.
COLOURS = "#0072b2 #e69f00 #009e73 #cc79a7 #d55e00 #56b4e9 #332288 #999933 #882255 #666666".split()
# (how often the corners repeat, the first one's angle, the corners' distances from the middle)
SHAPES = [
    None,  # circle
    (3, 0, [1.35]),  # triangle
    (4, 45, [1.25]),  # square
    (4, 0, [1.3]),  # diamond
    (3, 180, [1.35]),  # triangle, down
    (4, -15, [1.3, 1.3, 0.6]),  # plus
    (5, 0, [1.5, 0.7]),  # star
    (4, 30, [1.3, 1.3, 0.6]),  # cross
    (3, 90, [1.35]),  # triangle, right
    (3, 270, [1.35]),  # triangle, left
]
OTHERS = -1  # The style shared by classes that the legend has no room for.


def element(tag: str, content: str = "", /, **attributes: object) -> str:
    """`content` is markup; only `text` takes users' words."""
    pairs = "".join(
        f' {name.replace("_", "-")}="{short(value) if isinstance(value, float) else value}"'
        for name, value in attributes.items()
    )
    return f"<{tag}{pairs}>{content}</{tag}>" if content else f"<{tag}{pairs}/>"


def short(value: float) -> str:
    return f"{round(value, 1) + 0.0:g}"


def text(words: str, x: float, y: float, **attributes: object) -> str:
    return element("text", escape(words), x=x, y=y, **attributes)


def text_width(words: str, size: float = 12) -> float:
    """A generous guess in pixels, since the reader's font is unknown."""
    return size * sum(
        1.05 if c in "MWmw@%" or not c.isascii() else 0.76 if c.isupper() else 0.6
        for c in words
        if width_of(c)
    )


def line(start: Point, end: Point, **attributes: object) -> str:
    return element("line", x1=start[0], y1=start[1], x2=end[0], y2=end[1], **attributes)


def circle(centre: Point, radius: float, **attributes: object) -> str:
    return element("circle", cx=centre[0], cy=centre[1], r=radius, **attributes)


def colour_of(style: int) -> str:
    return RULE if style == OTHERS else COLOURS[style % len(COLOURS)]


def styles_for(labels: Iterable[Any]) -> dict[Any, int]:
    """Number the classes, in sorted order if they have one, so that all pictures agree."""
    classes = list(dict.fromkeys(labels))
    with suppress(TypeError):
        classes = sorted(classes)
    return {label: style for style, label in enumerate(classes)}


def markers(marks: Iterable[tuple[int, Point]], size: float, **attributes: object) -> str:
    """Draw each (style, point), in the order given: class by class, one would bury another."""
    paths = [
        element("path", d=f"M{short(x)} {short(y)}{outline(style, size)}", fill=colour_of(style))
        for style, (x, y) in marks
    ]
    looks = {"stroke": PAPER, "stroke_width": 0.7, **attributes}
    return element("g", "".join(paths), **looks)


@cache
def outline(style: int, size: float) -> str:
    """A path around the current point."""
    # When the colours start over, the shapes shift by one, so that no pair comes twice.
    recipe = None if style == OTHERS else SHAPES[(style + style // len(COLOURS)) % len(SHAPES)]
    if recipe is None:
        arc = f"a{size:g} {size:g} 0 1 0"
        return f"m{-size:g} 0{arc} {2 * size:g} 0{arc} {-2 * size:g} 0z"
    repeats, angle, reaches = recipe
    turn = 360 / repeats / len(reaches)
    corners = [towards((0, 0), angle + i * turn, size * r) for i, r in enumerate(reaches * repeats)]
    return f"m{moves(corners)}z"


def moves(points: list[Point]) -> str:
    """Each point relative to the one before; rounding first keeps errors from adding up."""
    stops = [(0.0, 0.0), *((round(x, 1), round(y, 1)) for x, y in points)]
    steps = [f"{short(x - a)} {short(y - b)}" for (a, b), (x, y) in zip(stops, stops[1:])]
    return " ".join(steps).replace(" -", "-")


def towards(start: Point, degrees: float, distance: float) -> Point:
    """0 degrees is up, and 90 is right."""
    angle = math.radians(degrees)
    return start[0] + distance * math.sin(angle), start[1] - distance * math.cos(angle)
