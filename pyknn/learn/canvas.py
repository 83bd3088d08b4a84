"""The parts that all pictures are made of: SVG elements, a panel with axes, and a card.

The pictures use no ids and no style sheet, so several pictures can share one notebook.
"""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from ..errors import InputError
from ..files import replace_file
from ..text import width_of
from .wording import wrap

Point = tuple[float, float]

MARGIN = 12  # The pixels between the edge of a picture and its content.
FONT = "system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif"
INK, MUTED, RULE, GRID, PAPER = "#1f2328", "#59636e", "#c8ced6", "#edf0f3", "#ffffff"
# These come from Okabe and Ito's and Paul Tol's palettes for colour-blind readers.
COLOURS = "#0072b2 #e69f00 #009e73 #cc79a7 #d55e00 #56b4e9 #332288 #999933 #882255 #666666".split()
SHAPES = [  # Each shape is an SVG path around the current point.
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z",  # circle
    "m0-6 5 9h-10z",  # triangle
    "m-3.5-3.5h7v7h-7z",  # square
    "m0-5 5 5-5 5-5-5z",  # diamond
    "m0 6 5-9h-10z",  # triangle that points down
]
# A style is a number that picks a class's colour and shape. After MAX_CLASSES, the styles repeat.
MAX_CLASSES = len(COLOURS) * len(SHAPES)
MAX_POINTS = 2_000  # More points than this would only hide each other.


class Picture:
    """A drawing. Jupyter shows it by itself."""

    def __init__(self, markup: str) -> None:
        """Keep the text of an SVG file."""
        self._markup = markup

    def svg(self) -> str:
        """Return the text of an SVG file."""
        return self._markup

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an SVG file."""
        replace_file(path, self._markup)

    _repr_svg_ = svg

    def __repr__(self) -> str:
        """Tell a user at the prompt how to see the picture."""
        return "<a picture: Jupyter shows it, and .save('name.svg') writes it>"


def element(tag: str, content: str = "", /, **attributes: object) -> str:
    """Return an SVG element. `content` is markup, so a user's words must go through `text`.

    >>> element("circle", r=2.04, stroke_width=1)
    '<circle r="2.0" stroke-width="1"/>'
    """
    pairs = "".join(
        f' {name.replace("_", "-")}="{round(value, 1) if isinstance(value, float) else value}"'
        for name, value in attributes.items()
    )
    return f"<{tag}{pairs}>{content}</{tag}>" if content else f"<{tag}{pairs}/>"


def text(words: str, x: float, y: float, **attributes: object) -> str:
    """Return an element that shows `words` as they are, even if they look like markup."""
    return element("text", escape(words), x=x, y=y, **attributes)


def line(start: Point, end: Point, **attributes: object) -> str:
    """Return a straight line between two pixels."""
    return element("line", x1=start[0], y1=start[1], x2=end[0], y2=end[1], **attributes)


def marker(style: int, pixel: Point = (0, 0)) -> str:
    """Return the mark of a row that has this style.

    After ten styles the colours start again. The shapes then move on by one, so that no two
    styles have both the same colour and the same shape.
    """
    shape = SHAPES[(style + style // len(COLOURS)) % len(SHAPES)]
    return element("path", d=f"M{pixel[0]:.1f} {pixel[1]:.1f}{shape}", fill=colour_of(style))


def query_marker(pixel: Point = (0, 0)) -> str:
    """Return the query's mark: a ring with four arms. A row at the same place shows in the ring."""
    return element(
        "path",
        d=f"M{pixel[0]:.1f} {pixel[1]:.1f}"
        "m-7 0a7 7 0 1 0 14 0a7 7 0 1 0-14 0"  # The ring.
        "m2-5-3-3m13 3 3-3m-3 13 3 3m-13-3-3 3",  # The arms.
        fill="none",
        stroke=INK,
        stroke_width=1.5,
    )


def colour_of(style: int) -> str:
    """Return the colour of a class."""
    return COLOURS[style % len(COLOURS)]


def paths_of(cells: Sequence[Any], across: int) -> dict[Any, str]:
    """Return for each value in a grid an SVG path that covers its cells, which are 1 wide.

    The grid is given line by line. Equal cells side by side become one rectangle.

    >>> paths_of("aab", 3)
    {'a': 'M0 0H2v1H0z', 'b': 'M2 0H3v1H2z'}
    """
    paths: dict[Any, list[str]] = {}
    for y, start in enumerate(range(0, len(cells), across)):
        for value, equal in groupby(enumerate(cells[start : start + across]), key=itemgetter(1)):
            xs = [x for x, _ in equal]
            paths.setdefault(value, []).append(f"M{xs[0]} {y}H{xs[-1] + 1}v1H{xs[0]}z")
    return {value: "".join(rectangles) for value, rectangles in paths.items()}


class Span(NamedTuple):
    """The values that an axis covers."""

    start: float
    length: float


def spans_around(points: Sequence[Point], aspect: float = 0) -> list[Span]:
    """Return spans for x and y that hold the points with a margin.

    `aspect` is a panel's height divided by its width. If it is given, the spans are widened so
    that both axes have the same scale, and a circle looks round.
    """
    ends = [(min(values), max(values)) for values in zip(*points)]
    if any(max(-low, high) > 1e300 for low, high in ends):
        raise InputError("a value beyond 1e300 in size cannot be drawn", "rescale the data")
    lengths = [high - low for low, high in ends]
    # An axis that is shorter than this would hold too few different floats for its ticks.
    shortest = [max(abs(low) * 1e-11, 1e-300) for low, _ in ends]
    if aspect:
        across = max(max(lengths[0], lengths[1] / aspect) or 1.0, max(shortest) / aspect)
        lengths = [across, across * aspect]
    lengths = [1.15 * max(length or 1.0, floor) for length, floor in zip(lengths, shortest)]
    return [Span((low + high - size) / 2, size) for (low, high), size in zip(ends, lengths)]


def round_values(span: Span, least_step: float, steps: Sequence[float] = (1, 2, 5)) -> list[float]:
    """Return evenly spaced round values in a span. Their step is one of `steps` times 10 ** n.

    >>> round_values(Span(-0.05, 0.7), 0.15)
    [0.0, 0.2, 0.4, 0.6]
    """
    power = 10.0 ** math.floor(math.log10(least_step))
    step = next(m * power for m in (*steps, 10, 20) if m * power >= least_step)
    counts = range(math.ceil(span.start / step), math.floor((span.start + span.length) / step) + 1)
    return [float(f"{n * step:.15g}") for n in counts]  # So that 3 * 0.2 becomes 0.6 exactly.


class Panel:
    """A plotting area with axes. To draw in it, add markup to `parts`.

    Pixels count from the panel's top left corner. `left` is the room that the y axis needs.
    """

    def __init__(
        self,
        spans: Sequence[Span],
        size: tuple[int, int],
        names: Sequence[str],
        least_steps: tuple[float, float] = (0, 0),
    ) -> None:
        """Set up the axes.

        `names` has the name of each axis. If it has only one name, there is no y axis.
        `least_steps` has the smallest gap between the ticks of each axis; 1 gives whole numbers.
        """
        (self.x, self.y), (self.width, self.height), self.names = spans, size, names
        x_ticks = round_values(self.x, max(self.x.length / 8, least_steps[0]))
        room = 9 * max(len(f"{tick:.14g}") for tick in x_ticks)  # Long numbers need wider steps.
        self.x_ticks = x_ticks[:: math.ceil(room * (len(x_ticks) + 1) / self.width)]
        step = max(self.y.length / min(8, self.height / 26), least_steps[1])
        self.y_ticks = round_values(self.y, step) if len(names) == 2 else []
        self.left = 26 + 8 * max((len(f"{tick:.14g}") for tick in self.y_ticks), default=0)
        self.parts: list[str] = []

    def pixel(self, point: Point) -> Point:
        """Return the pixel at which a point of the data is drawn."""
        across = (point[0] - self.x.start) / self.x.length
        return across * self.width, (1 - (point[1] - self.y.start) / self.y.length) * self.height

    def scatter(self, marks: Iterable[tuple[int, Point]]) -> None:
        """Draw a mark for each (style, point). A later mark is drawn over an earlier mark."""
        markers = "".join(marker(style, self.pixel(point)) for style, point in marks)
        self.parts.append(element("g", markers, stroke=PAPER, stroke_width=0.8, data_part="rows"))

    def draw(self, x: float, y: float) -> str:
        """Return the panel with its top left corner at (x, y)."""
        size = {"width": self.width, "height": self.height}
        inside = element("svg", "\n".join(self.parts), **size)  # An inner svg clips its content.
        parts = [*self.draw_axes(), inside, element("rect", **size, fill="none", stroke=RULE)]
        return element("g", "\n".join(parts), transform=f"translate({x} {y})", data_part="panel")

    def draw_axes(self) -> Iterator[str]:
        """Yield the grid lines, the ticks' numbers and the names of the axes."""
        for tick in self.x_ticks:
            x = self.pixel((tick, 0))[0]
            yield line((x, 0), (x, self.height + 4), stroke=GRID)
            if x + 4 * len(f"{tick:.14g}") <= self.width + MARGIN:  # Does the number fit the card?
                yield text(f"{tick:.14g}", x, self.height + 16, text_anchor="middle", fill=MUTED)
        for tick in self.y_ticks:
            y = self.pixel((0, tick))[1]
            yield line((-4, y), (self.width, y), stroke=GRID)
            yield text(f"{tick:.14g}", -7, y + 4, text_anchor="end", fill=MUTED)
        yield text(self.names[0], self.width / 2, self.height + 32, text_anchor="middle")
        for name in self.names[1:]:
            yield text(
                name,
                -self.height / 2,
                11 - self.left,
                text_anchor="middle",
                transform="rotate(-90)",
            )


class Card:
    """A picture that is filled from the top. It has its own background, to read on any page.

    `y` is how far down the card has been filled.
    """

    def __init__(self, title: str, subtitle: Sequence[str], panel: Panel | None) -> None:
        """Start a card with its title, a line of short facts, and its panel if it has one."""
        self.title, self.y = title, 4
        self.width = 2 * MARGIN + (panel.left + panel.width if panel else 376)
        self.parts: list[str] = []
        self.write(title, size=15, fill=INK, font_weight=600)
        self.write(" · ".join(subtitle))
        if panel:
            self.parts.append(panel.draw(MARGIN + panel.left, self.y + 10))
            self.y += panel.height + 42

    def write(self, words: str, size: int = 13, fill: str = MUTED, **attributes: object) -> None:
        """Add a paragraph, by default in small, grey letters."""
        # We do not know the reader's font, so the lines are short enough for a wide font.
        for part in wrap(words, int((self.width - 2 * MARGIN) / (0.6 * size))):
            self.y += size + 5
            self.parts.append(text(part, MARGIN, self.y, font_size=size, fill=fill, **attributes))

    def legend(self, entries: Iterable[tuple[str, str]], **attributes: object) -> None:
        """Add a legend on a new line. An entry is a symbol around (0, 0), and its meaning."""
        x = self.width  # No entry fits here, so the first entry starts a new line.
        for symbol, words in entries:
            width = 24 + 8 * width_of(words)
            if x + width > self.width - MARGIN:
                x, self.y = MARGIN, self.y + 21
            entry, shift = symbol + text(words, 14, 4), f"translate({x + 9} {self.y - 4})"
            self.parts.append(element("g", entry, transform=shift, **attributes))
            x += width + 8

    def finish(self, lang: str) -> str:
        """Return the text of an SVG file."""
        width, height = self.width, self.y + MARGIN
        paper = element(
            "rect", x=1, y=1, width=width - 2, height=height - 2, rx=10, fill=PAPER, stroke=RULE
        )
        content = "\n".join(["", element("title", escape(self.title)), paper, *self.parts, ""])
        return element(
            "svg",
            content,
            xmlns="http://www.w3.org/2000/svg",
            width=width,
            height=height,
            viewBox=f"0 0 {width} {height}",
            font_family=FONT,
            font_size=13,
            fill=INK,
            lang=lang,
            role="img",
        )
