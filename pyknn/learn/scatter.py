"""The picture of one run: the rows by class, the query, and its neighbours by rank."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

from ..scaling import mean_and_deviation
from ..textbook import items_of
from . import svg
from .canvas import Card, Panel, Span, marker_size, spans_around, thinned
from .limits import MAX_CLASSES, MAX_POINTS
from .names import Names
from .run import Run
from .svg import INK, MUTED, PAPER, Point
from .trace import answer

MAX_RANKS = 15
ONE_PANEL, TWO_PANELS = (460, 460), (380, 380)
BADGE = 9  # The radius of a rank's disc.
RINGS = (21, 28, 42, 60, 80, 100)  # How far from its neighbour a disc may stand.
CIRCLE = {"fill": MUTED, "fill_opacity": "0.06", "stroke": MUTED, "stroke_dasharray": "4 3"}


def draw(run: Run, names: Names, axes: Any) -> str:
    axes = telling_axes(run) if axes is None else check_axes(axes, len(run.inX))
    scene = Scatter(run, names, axes)
    sizes = [names.count(run.dataSetSize, "row"), names.count(len(run.inX), "column")]
    card = Card(answer(run, names), " · ".join([f"k = {run.k}", *sizes]), scene.panels())
    card.legend(scene.class_legend())
    card.legend(scene.symbol_legend())
    return card.finish(scene.notes(), names.words["lang"])


def check_axes(axes: Any, width: int) -> list[int]:
    pair = list(items_of(axes, "axes"))
    if any(isinstance(j, bool) or not hasattr(j, "__index__") for j in pair):
        raise TypeError(f"axes is {axes!r}; give the indices of two columns, such as (0, 1)")
    if len(pair) != 2 or pair[0] == pair[1] or not all(0 <= j < width for j in pair):
        raise ValueError(f"axes is {axes!r}; give two different columns from 0 to {width - 1}")
    return [int(j) for j in pair]


def telling_axes(run: Run) -> list[int]:
    """The two columns in which the classes lie furthest apart."""
    columns = range(len(run.inX))
    if len(columns) <= 2:
        return list(columns)
    rows = thinned(range(run.dataSetSize))
    classes: dict[Any, list[list[float]]] = {}
    for i in rows:
        classes.setdefault(run.labels[i], []).append(run.dataSet[i])
    means = [mean_row(group) for group in classes.values()]
    if len(means) == 1:  # There is nothing to tell apart, so show where the rows differ.
        means = [run.dataSet[i] for i in rows]
    spreads = [moments(column)[1] for column in zip(*means)]
    return sorted(sorted(columns, key=lambda j: -spreads[j])[:2])


def mean_row(rows: list[list[float]]) -> list[float]:
    return [moments(column)[0] for column in zip(*rows)]


def moments(values: Sequence[float]) -> tuple[float, float]:
    """The mean and the deviation, even of values whose sum or squares would overflow."""
    largest = max(map(abs, values)) or 1.0
    mean, deviation = mean_and_deviation([x / largest for x in values])
    return mean * largest, deviation * largest


class Scatter:
    def __init__(self, run: Run, names: Names, axes: list[int]) -> None:
        self.run, self.names, self.say = run, names, names.say
        self.axes = [names.columns[j] for j in axes]
        self.query, *self.points = [
            (row[axes[0]], row[axes[1]] if len(axes) == 2 else 0.0)
            for row in [run.inX, *run.dataSet]
        ]
        self.ranked = run.neighbours[:MAX_RANKS]
        self.has_circle = len(run.inX) <= 2
        self.styles = svg.styles_for(run.labels)
        if len(self.styles) > MAX_CLASSES:
            self.styles = svg.styles_for(label for label, _ in run.sortedClassCount[:MAX_CLASSES])

    def panels(self) -> list[Panel]:
        """All rows; and beside them a close-up, if the neighbours would be too small to see."""
        x, y = self.query
        reach = max(math.dist(self.query, self.points[i]) for i in self.run.neighbours)
        around = [(x - reach, y - reach), (x + reach, y + reach)]
        whole = spans_around(self.points + (around if self.has_circle else [(x, y)]), equal=True)
        close = [Span(middle, quarter * 1.15) for middle, quarter in spans_around(around, True)]
        if not reach or close[0].quarter > whole[0].quarter / 2.5:
            return [self.with_ranks(Panel(whole, ONE_PANEL, self.axes))]
        close_up = Panel(close, TWO_PANELS, self.axes, self.say("close-up"))
        corners = [close_up.point((0, 0)), close_up.point(TWO_PANELS)]
        whole = spans_around(self.points + corners, equal=True)
        overview = Panel(whole, TWO_PANELS, self.axes, self.say("all rows"))
        return [self.with_window(overview, corners), self.with_ranks(close_up)]

    def with_window(self, panel: Panel, corners: list[Point]) -> Panel:
        self.draw_rows(panel, set())
        (left, top), (right, _) = map(panel.pixel, corners)
        side = right - left
        window = {"x": left, "y": top, "width": side, "height": side}
        frame = svg.element("rect", **window)
        panel.parts.append(haloed(frame) + haloed(target(panel.pixel(self.query), 4)))
        return panel

    def with_ranks(self, panel: Panel) -> Panel:
        centre, ranked = panel.pixel(self.query), [panel.pixel(self.points[i]) for i in self.ranked]
        if self.has_circle:
            radius = self.run.radius / panel.x.quarter * panel.width / 4
            panel.parts.append(svg.circle(centre, radius, **CIRCLE))
        others = self.draw_rows(panel, set(self.run.neighbours))
        voters = [*self.ranked, *thinned(self.run.neighbours[MAX_RANKS:])]
        others += [panel.pixel(self.points[i]) for i in voters]
        spots = badge_spots(panel, centre, ranked, others)
        panel.parts += [svg.line(centre, pixel, stroke=MUTED, opacity=0.6) for pixel in ranked]
        panel.parts += [svg.line(a, b, stroke=INK) for a, b in zip(ranked, spots)]
        panel.parts.append(inked(target(centre, 8.5)))
        marks = map(self.mark, reversed(voters))  # The nearest goes on top.
        panel.scatter(marks, marker_size(len(voters)), stroke=INK, stroke_width=1)
        panel.parts += [badge(spot, rank) for rank, spot in enumerate(spots, 1)]
        return panel

    def draw_rows(self, panel: Panel, skip: set[int]) -> list[Point]:
        """Draw the rows in view, and return their pixels."""
        pixels = list(map(panel.pixel, self.points))
        rows = thinned([i for i, at in enumerate(pixels) if i not in skip and panel.holds(at, 7)])
        panel.scatter(map(self.mark, rows), marker_size(len(rows)), fill_opacity=0.8)
        return [pixels[i] for i in rows]

    def mark(self, i: int) -> tuple[int, Point]:
        return self.styles.get(self.run.labels[i], svg.OTHERS), self.points[i]

    def class_legend(self) -> list[tuple[str, str]]:
        entries = [(style, self.with_votes(label)) for label, style in self.styles.items()]
        if len(self.styles) < len(self.names.labels):
            entries.append((svg.OTHERS, self.say("other classes")))
        return [(svg.markers([(style, (0, 0))], 5.5), words) for style, words in entries]

    def with_votes(self, label: Any) -> str:
        name, votes = self.names.labels[label], self.run.classCount.get(label)
        return f"{name} ({self.names.count(votes, 'vote')})" if votes else name

    def symbol_legend(self) -> list[tuple[str, str]]:
        entries = [
            (inked(target((0, 0), 6)), self.say("query")),
            (badge((0, 0), 1), self.say("ranks")),
        ]
        if self.has_circle:
            words = self.say("circle", k=self.run.k, radius=f"{self.run.radius:.4g}")
            entries.append((svg.circle((0, 0), 8, **CIRCLE), words))
        return entries

    def notes(self) -> list[str]:
        run, notes = self.run, []
        if not self.has_circle:
            notes.append(self.say("two columns", columns=self.names.count(len(run.inX), "column")))
        spreads = [moments(column)[1] for column in zip(*self.points)]
        if 0 < min(spreads) < max(spreads) / 20:
            notes.append(self.say("flat", column=self.axes[spreads.index(min(spreads))]))
        if run.k > MAX_RANKS:
            notes.append(self.say("some ranks", n=MAX_RANKS))
        if run.dataSetSize > MAX_POINTS:
            notes.append(self.say("sample", n=MAX_POINTS))
        return notes


def target(centre: Point, radius: float) -> str:
    """The query's sign. It is hollow, so that a row in the same place still shows."""
    arms = [
        svg.line(svg.towards(centre, angle, radius), svg.towards(centre, angle, radius + 4))
        for angle in (45, 135, 225, 315)
    ]
    return svg.circle(centre, radius) + "".join(arms)


def inked(strokes: str) -> str:
    return svg.element("g", strokes, fill="none", stroke=INK, stroke_width=1.5)


def haloed(strokes: str) -> str:
    """A white edge sets the strokes off from a crowd of points."""
    return svg.element("g", strokes, fill="none", stroke=PAPER, stroke_width=4) + inked(strokes)


def badge(centre: Point, rank: int) -> str:
    looks = {"fill": PAPER, "font_size": 10, "font_weight": 700, "text_anchor": "middle"}
    return svg.circle(centre, BADGE) + svg.text(str(rank), centre[0], centre[1] + 3.5, **looks)


def badge_spots(panel: Panel, query: Point, ranked: list[Point], rows: list[Point]) -> list[Point]:
    """For each neighbour in turn, the closest spot for its rank that is clear of the rest."""
    spots: list[Point] = []

    def cost(pixel: Point, spot: Point) -> tuple[bool, int, int, int]:
        clashes = sum(math.dist(spot, other) < 2 * BADGE + 2 for other in [*spots, *ranked])
        clashes += math.dist(spot, query) < BADGE + 14
        gaps = [math.dist(spot, row) for row in rows if row != pixel]
        crowd = sum(3 if gap < BADGE + 6 else 1 for gap in gaps if gap < BADGE + 13)
        length = round(math.dist(spot, pixel)) + 8 * min(crowd, 6)
        # Of equal spots take the furthest from the query, which is clear of the line to it.
        return not panel.holds(spot, BADGE + 2), clashes, length, -round(math.dist(spot, query))

    for pixel in ranked:
        around = [svg.towards(pixel, angle, r) for r in RINGS for angle in range(90, 450, 20)]
        spots.append(min(around, key=partial(cost, pixel)))
    return spots
