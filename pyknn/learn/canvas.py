"""What both pictures are made of: panels with axes, on a card with a title and a legend."""

from __future__ import annotations

import math
import random
import sys
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from . import svg
from .limits import MAX_POINTS
from .names import wrap
from .svg import GRID, INK, MUTED, PAPER, RULE, Point, element, text, text_width

LARGEST = sys.float_info.max
MARGIN, LINE = 22, 20
FONT = "system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif"
TICK = {"font_size": 11, "fill": MUTED}


class Span(NamedTuple):
    """A stretch of one axis. Unlike its ends or its length, these two cannot overflow."""

    middle: float
    quarter: float  # Of its length.

    def share(self, value: float) -> float:
        """0 at the low end and 1 at the high end."""
        return (value / self.quarter - self.middle / self.quarter + 2) / 4

    def value(self, share: float) -> float:
        return max(-LARGEST, min(self.middle + (4 * share - 2) * self.quarter, LARGEST))

    def ticks(self) -> list[tuple[float, str]]:
        """(share, text) of a few round values."""
        power = 10.0 ** math.floor(math.log10(self.quarter / 2))
        step = next(m * power for m in (1, 2, 5, 10) if m * power >= self.quarter / 2)
        middle, half = self.middle / step, self.quarter / step * 2
        counts = range(math.ceil(middle - half), math.floor(middle + half) + 1)
        digits = max(7, len(str(counts[0])) + 1)
        values = [n * step for n in counts if math.isfinite(n * step)]
        return [(self.share(value), f"{value:.{digits}g}") for value in values]


def spans_around(points: Sequence[Point], equal: bool) -> list[Span]:
    """The x and y spans that hold the points with a margin."""
    ends = [(min(values) / 2, max(values) / 2) for values in zip(*points)]
    spans = [Span(low + high, high / 2 - low / 2) for low, high in ends]
    groups = [spans, spans] if equal else [[span] for span in spans]
    return [Span(span.middle, roomy_quarter(group)) for span, group in zip(spans, groups)]


def roomy_quarter(spans: list[Span]) -> float:
    quarter = 1.09 * max(span.quarter for span in spans) or 0.5
    finest = max(1e-300, *(abs(span.middle) * 1e-12 for span in spans))  # Floats run out below it.
    return max(quarter, finest)


class Panel:
    """A plotting area, with its own pixels counted from the top left. `parts` is its content."""

    def __init__(
        self, spans: list[Span], size: tuple[int, int], axes: list[str], title: str = ""
    ) -> None:
        self.x, self.y = spans
        self.width, self.height = size
        self.axes, self.title = axes, title
        self.y_ticks = self.y.ticks() if len(axes) == 2 else []
        self.left = 30 + math.ceil(max([0, *(text_width(t, 11) for _, t in self.y_ticks)]))
        self.parts: list[str] = []

    def pixel(self, point: Point) -> Point:
        return self.x.share(point[0]) * self.width, (1 - self.y.share(point[1])) * self.height

    def point(self, pixel: Point) -> Point:
        return self.x.value(pixel[0] / self.width), self.y.value(1 - pixel[1] / self.height)

    def holds(self, pixel: Point, inset: float) -> bool:
        return inset <= pixel[0] <= self.width - inset and inset <= pixel[1] <= self.height - inset

    def scatter(self, marks: Iterable[tuple[int, Point]], size: float, **looks: object) -> None:
        """Draw each (style, point)."""
        pixels = [(style, self.pixel(point)) for style, point in marks]
        self.parts.append(svg.markers(pixels, size, **looks))

    def draw(self, x: float, y: float) -> str:
        frame = element("rect", width=self.width, height=self.height, fill="none", stroke=RULE)
        title = self.title and text(self.title, 0, -8, font_weight=600, fill=MUTED)
        parts = [title, *self.x_axis(), *self.y_axis(), *self.parts, frame]
        return element("g", "\n".join(filter(None, parts)), transform=f"translate({x} {y})")

    def x_axis(self) -> Iterable[str]:
        free_from = -math.inf
        for share, number in self.x.ticks():
            x, reach = share * self.width, text_width(number, 11) / 2 + 4
            yield svg.line((x, 0), (x, self.height), stroke=GRID)
            yield svg.line((x, self.height), (x, self.height + 4), stroke=RULE)
            if free_from <= x - reach and x + reach <= self.width + MARGIN:
                yield text(number, x, self.height + 17, text_anchor="middle", **TICK)
                free_from = x + reach
        yield text(self.axes[0], self.width / 2, self.height + 36, text_anchor="middle")

    def y_axis(self) -> Iterable[str]:
        for share, number in self.y_ticks:
            y = (1 - share) * self.height
            yield svg.line((0, y), (self.width, y), stroke=GRID)
            yield svg.line((-4, y), (0, y), stroke=RULE)
            yield text(number, -8, y + 4, text_anchor="end", **TICK)
        for name in self.axes[1:]:
            x, y = -self.height / 2, 11 - self.left
            yield text(name, x, y, text_anchor="middle", transform="rotate(-90)")


class Card:
    """A picture, filled from the top. It brings its own paper, so it reads on any page."""

    def __init__(self, title: str, subtitle: str, panels: list[Panel]) -> None:
        self.title = title
        self.width = MARGIN + sum(panel.left + panel.width + MARGIN for panel in panels)
        self.parts: list[str] = []
        self.y = 14
        self.write(title, 16, font_weight=600)
        self.write(subtitle, 12, fill=MUTED)
        self.y += 32 if panels[0].title else 14
        x = MARGIN
        for panel in panels:
            self.parts.append(panel.draw(x + panel.left, self.y))
            x += panel.left + panel.width + MARGIN
        self.y += panels[0].height + 44

    def write(self, words: str, size: int, **looks: object) -> None:
        for line in wrap(words, self.width - 2 * MARGIN, lambda part: text_width(part, size)):
            self.y += size + 7
            self.parts.append(text(line, MARGIN, self.y, font_size=size, **looks))

    def legend(self, entries: Iterable[tuple[str, str]]) -> None:
        """Add (symbol around the origin, words), in lines as full as they fit."""
        x = math.inf
        for symbol, words in entries:
            width = 24 + text_width(words)
            if x + width > self.width - MARGIN:
                x, self.y = MARGIN, self.y + LINE + 3
            place = f"translate({svg.short(x + 9)} {self.y - 4})"
            self.parts.append(element("g", symbol + text(words, 15, 4), transform=place))
            x += width + 16

    def finish(self, notes: list[str], lang: str) -> str:
        self.y += 6 * bool(notes)
        for note in notes:
            self.write(note, 12, fill=MUTED)
        width, height = self.width, self.y + MARGIN
        edges = {"x": 0.5, "y": 0.5, "width": width - 1, "height": height - 1, "rx": 10}
        paper = element("rect", **edges, fill=PAPER, stroke=RULE)
        content = "\n".join(["", element("title", escape(self.title)), paper, *self.parts, ""])
        size = {"width": width, "height": height, "viewBox": f"0 0 {width} {height}"}
        looks = {"font_family": FONT, "font_size": 12, "fill": INK, "lang": lang, "role": "img"}
        return element("svg", content, xmlns="http://www.w3.org/2000/svg", **size, **looks) + "\n"


def thinned(rows: Sequence[int]) -> Sequence[int]:
    """The rows to draw. Taking every nth could miss a class, if the labels take turns."""
    return rows if len(rows) <= MAX_POINTS else sorted(random.Random(0).sample(rows, MAX_POINTS))


def marker_size(count: int) -> float:
    return 5.5 if count <= 40 else 4.2 if count <= 400 else 3.2
