"""What the pictures are made of: SVG elements, panels with axes, and a card to hold them.

Pictures use no ids and no style sheet, so several can share a notebook without mixing.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

from ..files import replace_file
from ..text import width_of
from .wording import wrap

Point = tuple[float, float]
Span = tuple[float, float]  # Where an axis starts, and its length.

MARGIN = 18
FONT = "system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif"
INK, MUTED, RULE, GRID, PAPER = "#1f2328", "#59636e", "#c8ced6", "#edf0f3", "#ffffff"
# From Okabe and Ito's and Paul Tol's palettes for colour-blind readers, and a grey.
COLOURS = "#0072b2 #e69f00 #009e73 #cc79a7 #d55e00 #56b4e9 #332288 #999933 #882255 #666666".split()
SHAPES = [  # Paths around the current point.
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z",  # circle
    "m0-6 5 9h-10z",  # triangle
    "m-3.5-3.5h7v7h-7z",  # square
    "m0-5 5 5-5 5-5-5z",  # diamond
    "m0 6 5-9h-10z",  # triangle, pointing down
]
OTHERS = -1  # A style is a class's number. Classes that the legend has no room for share this one.


class Picture:
    """A drawing that shows itself in Jupyter."""

    def __init__(self, markup: str) -> None:
        self._markup = markup

    def svg(self) -> str:
        """Return the text of an SVG file."""
        return self._markup

    def save(self, path: Any) -> None:
        """Write an SVG file."""
        replace_file(path, self._markup)

    _repr_svg_ = svg

    def __repr__(self) -> str:
        return "<a picture: Jupyter shows it, and .save('name.svg') writes it>"


def element(tag: str, content: str = "", /, **attributes: object) -> str:
    """An SVG element. `content` is markup, so users' words must go through `text`."""
    pairs = "".join(
        f' {name.replace("_", "-")}="{round(value, 1) if isinstance(value, float) else value}"'
        for name, value in attributes.items()
    )
    return f"<{tag}{pairs}>{content}</{tag}>" if content else f"<{tag}{pairs}/>"


def text(words: str, x: float, y: float, **looks: object) -> str:
    return element("text", escape(words), x=x, y=y, **looks)


def line(start: Point, end: Point, **looks: object) -> str:
    return element("line", x1=start[0], y1=start[1], x2=end[0], y2=end[1], **looks)


def marker(style: int, pixel: Point) -> str:
    """A row's mark. When the colours start over, the shapes shift, so no pair comes twice."""
    shape = SHAPES[(style + style // len(COLOURS)) % len(SHAPES)]
    return element("path", d=f"M{pixel[0]:.1f} {pixel[1]:.1f}{shape}", fill=colour_of(style))


def colour_of(style: int) -> str:
    return RULE if style == OTHERS else COLOURS[style % len(COLOURS)]


def spans_around(points: list[Point], aspect: float = 0) -> list[Span]:
    """The x and y spans that hold the points with a margin.

    Given a panel's `aspect`, its height over its width, both axes get the same scale.
    """
    ends = [(min(values), max(values)) for values in zip(*points)]
    if any(max(-low, high) > 1e300 for low, high in ends):
        raise ValueError("a value beyond 1e300 in size cannot be drawn; rescale the data")
    lengths = [high - low for low, high in ends]
    shortest = [max(abs(low) * 1e-11, 1e-300) for low, _ in ends]  # Floats run out below these.
    if aspect:
        across = max(max(lengths[0], lengths[1] / aspect) or 1.0, max(shortest) / aspect)
        lengths = [across, across * aspect]
    lengths = [1.15 * max(length or 1.0, floor) for length, floor in zip(lengths, shortest)]
    return [((low + high - length) / 2, length) for (low, high), length in zip(ends, lengths)]


def ticks(start: float, length: float, whole: bool) -> list[tuple[float, str]]:
    """A few round values in a span, each as (its share of the way along, its text)."""
    power = 10.0 ** math.floor(math.log10(length / 8))
    step = next(m * power for m in (1, 2, 5, 10, 20) if m * power >= length / 8)
    step = max(step, 1) if whole else step
    counts = range(math.ceil(start / step), math.floor((start + length) / step) + 1)
    return [((n * step - start) / length, f"{n * step:.14g}") for n in counts]


class Panel:
    """A plotting area, whose pixels count from its top left. Add markup to `parts` to draw.

    `whole` says for each axis whether its ticks must be whole numbers.
    """

    def __init__(
        self,
        spans: list[Span],
        size: tuple[int, int],
        axes: list[str],
        whole: tuple[bool, bool] = (False, False),
    ) -> None:
        (self.x, self.y), (self.width, self.height), self.axes = spans, size, axes
        self.x_ticks = ticks(*self.x, whole[0])
        self.y_ticks = ticks(*self.y, whole[1]) if len(axes) == 2 else []
        self.left = 30 + 7 * max((len(number) for _, number in self.y_ticks), default=0)
        self.parts: list[str] = []

    def pixel(self, point: Point) -> Point:
        """Where a point of the data is drawn."""
        across, up = (point[0] - self.x[0]) / self.x[1], (point[1] - self.y[0]) / self.y[1]
        return across * self.width, (1 - up) * self.height

    def point(self, pixel: Point) -> Point:
        """The inverse of `pixel`."""
        across, up = pixel[0] / self.width, 1 - pixel[1] / self.height
        return self.x[0] + across * self.x[1], self.y[0] + up * self.y[1]

    def scatter(self, marks: Iterable[tuple[int, Point]], stroke: str = PAPER) -> None:
        """Draw each (style, point) in the order given: class by class, one would bury another."""
        markers = "".join(marker(style, self.pixel(point)) for style, point in marks)
        self.parts.append(element("g", markers, stroke=stroke, stroke_width=0.8))

    def draw(self, x: int, y: int) -> str:
        frame = element("rect", width=self.width, height=self.height, fill="none", stroke=RULE)
        content = "\n".join([*self.draw_axes(), *self.parts, frame])
        return element("g", content, transform=f"translate({x} {y})")

    def draw_axes(self) -> Iterator[str]:
        free_from = -math.inf
        for share, number in self.x_ticks:
            x, half = share * self.width, 4 * len(number)
            yield line((x, 0), (x, self.height + 4), stroke=GRID)
            if free_from <= x - half and x + half <= self.width + MARGIN:  # The number fits.
                yield text(number, x, self.height + 17, text_anchor="middle", fill=MUTED)
                free_from = x + half
        for share, number in self.y_ticks:
            y = (1 - share) * self.height
            yield line((-4, y), (self.width, y), stroke=GRID)
            yield text(number, -8, y + 4, text_anchor="end", fill=MUTED)
        yield text(self.axes[0], self.width / 2, self.height + 36, text_anchor="middle")
        for name in self.axes[1:]:
            x, y = -self.height / 2, 11 - self.left
            yield text(name, x, y, text_anchor="middle", transform="rotate(-90)")


class Card:
    """A picture, filled from the top. It has its own background, so it reads on any page."""

    def __init__(self, title: str, subtitle: list[str], panels: list[Panel]) -> None:
        self.title, self.y = title, 14
        left = MARGIN + max((panel.left for panel in panels), default=0)
        self.width = left + max((panel.width for panel in panels), default=386) + MARGIN
        self.parts: list[str] = []
        self.write(title, 16, font_weight=600)
        self.write(" · ".join(subtitle), 12, fill=MUTED)
        for panel in panels:  # One above another, so that a phone shows them large enough.
            self.parts.append(panel.draw(left, self.y + 32))
            self.y += panel.height + 72

    def write(self, words: str, size: int, **looks: object) -> None:
        """Add a paragraph. The reader's font is unknown; a letter is about 0.6 of its size wide."""
        for part in wrap(words, (self.width - 2 * MARGIN) / (0.6 * size)):
            self.y += size + 7
            self.parts.append(text(part, MARGIN, self.y, font_size=size, **looks))

    def legend(self, entries: Iterable[tuple[str, str]], **looks: object) -> None:
        """Add each (symbol around the origin, words), starting on a new line."""
        x = self.width
        for symbol, words in entries:
            width = 24 + 8 * width_of(words)
            if x + width > self.width - MARGIN:
                x, self.y = MARGIN, self.y + 23
            shift = f"translate({x + 9} {self.y - 4})"
            self.parts.append(element("g", symbol + text(words, 15, 4), transform=shift, **looks))
            x += width + 8

    def notes(self, notes: list[str]) -> None:
        self.y += 6
        for note in notes:
            self.write(note, 12, fill=MUTED)

    def finish(self, lang: str) -> str:
        """Return the text of an SVG file."""
        width, height = self.width, self.y + MARGIN
        paper = element("rect", width=width, height=height, rx=10, fill=PAPER, stroke=RULE)
        content = "\n".join(["", element("title", escape(self.title)), paper, *self.parts, ""])
        size = {"width": width, "height": height, "viewBox": f"0 0 {width} {height}"}
        looks = {"font_family": FONT, "font_size": 12, "fill": INK, "lang": lang, "role": "img"}
        return element("svg", content, xmlns="http://www.w3.org/2000/svg", **size, **looks) + "\n"
