"""The picture of one run: a query and its neighbours as points, as bars or as images."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from ..text import width_of
from . import canvas
from .canvas import INK, MUTED, Card, Panel, Point, element, line, marker, spans_around, text
from .pictures import MAX_CLASSES, MAX_POINTS, sample, styles_for
from .trace import DIFFERENCES, DISTANCES, SORTED, VOTING, Run, answer
from .wording import Wording, shorten

MAX_RANKS = 15
MAX_SCATTERED = 4  # Of more columns, any two say little about the distances.
SIDE = 340
CIRCLE = {"fill": MUTED, "fill_opacity": "0.06", "stroke": MUTED, "stroke_dasharray": "4 3"}
LEGS = {"fill": "none", "stroke": MUTED, "stroke_dasharray": 3}
HALO = {"stroke": canvas.PAPER, "stroke_width": 3, "paint_order": "stroke"}
RANK = {"font_weight": 700, "text_anchor": "middle"}


def during(first: int, *parts: str, until: int | None = None) -> str:
    """Parts that the page shows from one stage on. By itself, a picture shows the last stage."""
    passing = {} if until is None else {"data_until": until, "display": "none"}
    return element("g", "".join(parts), data_from=first, **passing)


class NeighbourPlot:
    """Draws a run. `ranked` holds the neighbours that are drawn one by one."""

    def __init__(self, run: Run, words: Wording) -> None:
        self.run, self.words, self.say = run, words, words.say
        self.ranked = run.neighbours[:MAX_RANKS]
        voted = [label for label, _ in run.sortedClassCount[:MAX_CLASSES]]
        self.styles = styles_for(words.labels if len(words.labels) <= MAX_CLASSES else voted)
        self.symbols: list[tuple[str, str]] = []
        self.notes = [self.say("some ranks", n=MAX_RANKS)] if run.k > MAX_RANKS else []

    def draw(self, axes: list[int] | None, shape: list[int] | None) -> str:
        """Choose the kind of picture, and put the legend and the answer under it."""
        run, count = self.run, self.words.count
        if axes or not shape and len(run.inX) <= MAX_SCATTERED:
            panels = self.scatter(axes or most_informative_axes(run))
        else:
            panels = [] if shape else [self.bars()]
        subtitle = [f"k = {run.k}", count(run.dataSetSize, "row"), count(len(run.inX), "column")]
        card = Card(self.say("neighbours"), subtitle + self.words.scaled(run.scale), panels)
        if self.symbols:  # Bars and images have their labels written beside them.
            classes = [(style, self.words.labels[label]) for label, style in self.styles.items()]
            if len(self.styles) < len(self.words.labels):
                classes.append((canvas.OTHERS, self.say("other classes")))
            card.legend((marker(style, (0, 0)), name) for style, name in classes)
            card.legend(self.symbols)
        elif shape:
            self.images(card, *shape)
        card.notes(self.notes)
        for label, votes in run.sortedClassCount[:MAX_RANKS]:
            tally = self.say("named", name=self.words.labels[label], what=count(votes, "vote"))
            card.legend([(marker(self.styles[label], (0, 0)), tally)], data_from=VOTING + run.k)
        card.y += 4
        card.write(answer(run, self.words), 14, font_weight=600, data_from=VOTING + run.k + 1)
        return card.finish(self.say("lang"))

    def style(self, i: int) -> int:
        return self.styles.get(self.run.labels[i], canvas.OTHERS)

    def colour(self, i: int) -> str:
        return canvas.colour_of(self.style(i))

    def scatter(self, axes: list[int]) -> list[Panel]:
        """All rows; and under them a close-up, if the neighbours would be too small to see."""
        run, names = self.run, [self.words.columns[j] for j in axes]
        self.query, *self.points = [
            (row[axes[0]], row[axes[1]] if len(axes) == 2 else 0.0)
            for row in [run.inX, *run.dataSet]
        ]
        self.has_circle = len(run.inX) <= 2  # Only then are the distances drawn the true ones.
        self.describe_scatter(names)
        x, y = self.query
        reach = max(math.dist(self.query, self.points[i]) for i in run.neighbours)
        around = [(x - reach, y - reach), (x + reach, y + reach)]
        whole = spans_around(self.points + (around if self.has_circle else [(x, y)]), 1)
        close_up = Panel(spans_around(around, 1), (SIDE, SIDE), names)
        if not reach or close_up.x[1] > whole[0][1] / 3:
            return [self.with_neighbours(Panel(whole, (SIDE, SIDE), names))]
        corners = [close_up.point((0, 0)), close_up.point((SIDE, SIDE))]
        overview = Panel(spans_around(self.points + corners, 0.5), (SIDE, SIDE // 2), names)
        overview.scatter(map(self.mark, sample(range(len(self.points)))))
        (left, top), (right, _) = map(overview.pixel, corners)
        window = {"x": left, "y": top, "width": right - left, "height": right - left}
        overview.parts.append(element("rect", **window, fill="none", stroke=INK))
        overview.parts += [target(overview.pixel(self.query)), text(self.say("all rows"), 0, -8)]
        close_up.parts.append(text(self.say("close-up"), 0, -8))
        return [overview, self.with_neighbours(close_up)]

    def describe_scatter(self, names: list[str]) -> None:
        """Add its symbols to the legend, and notes on what it leaves out or makes hard to see."""
        self.symbols += [
            (target((0, 0)), self.say("query")),
            (text("1", 0, 4, **RANK), self.say("ranks")),
        ]
        if self.has_circle:
            self.symbols.append((element("circle", r=8, **CIRCLE), self.say("circle")))
        else:
            self.notes.append(self.say("two columns", n=len(self.run.inX)))
        ranges = [max(column) - min(column) for column in zip(*self.points)]
        if 0 < min(ranges) < max(ranges) / 20:
            self.notes.append(self.say("flat", column=names[ranges.index(min(ranges))]))
        if self.run.dataSetSize > MAX_POINTS:
            self.notes.append(self.say("sample", n=MAX_POINTS))

    def with_neighbours(self, panel: Panel) -> Panel:
        """Draw the rows in view, the query, and what each stage adds to them."""
        run, (x, y), pixels = self.run, panel.pixel(self.query), [*map(panel.pixel, self.points)]
        in_view = {i for i, at in enumerate(pixels) if 5 < min(at) and max(at) < SIDE - 5}
        tabled, add = [i for i in run.tabled if i in in_view], panel.parts.append
        if self.has_circle:
            radius = run.radius / panel.x[1] * SIDE
            add(during(SORTED, element("circle", cx=x, cy=y, r=radius, **CIRCLE)))
        for across, down in (pixels[i] for i in tabled):
            legs = element("path", d=f"M{x:.1f} {y:.1f}H{across:.1f}V{down:.1f}", **LEGS)
            add(during(DIFFERENCES, legs, until=DIFFERENCES))
            add(during(DISTANCES, line((x, y), (across, down), stroke=MUTED), until=DISTANCES))
        for stage, i in enumerate(self.ranked, VOTING):
            add(during(stage, line((x, y), pixels[i], stroke=self.colour(i), stroke_width=2)))
        panel.scatter(map(self.mark, sample(sorted(in_view - set(run.neighbours)))))
        add(target((x, y)))
        voters = [*self.ranked, *sample(run.neighbours[MAX_RANKS:])]
        panel.scatter(map(self.mark, reversed(voters)), INK)  # The nearest goes on top.
        for spot, numbers in gathered((i, pixels[i]) for i in tabled).items():
            words = self.say("row n", n=self.say("comma").join(numbers))
            add(during(0, beside(spot, x, words, 400), until=DISTANCES))
        for spot, numbers in gathered(enumerate((pixels[i] for i in self.ranked), 1)).items():
            add(during(SORTED, beside(spot, x, ",".join(numbers), 700)))
        return panel

    def mark(self, i: int) -> tuple[int, Point]:
        return self.style(i), self.points[i]

    def bars(self) -> Panel:
        """A bar as long as each neighbour's distance, which takes its colour when it votes."""
        run, longest = self.run, self.run.distances[self.ranked[-1]] or 1.0
        size = SIDE, 36 * len(self.ranked) + 8
        panel = Panel([(0, 1.05 * longest), (0, 1)], size, [self.say("distance")])
        for turn, i in enumerate(self.ranked):
            y, length = 36 * turn + 18, max(1, panel.pixel((run.distances[i], 0))[0])
            name = self.say("row and label", n=i, label=self.words.labels[run.labels[i]])
            distance = text(f"{run.distances[i]:.4g}", SIDE - 6, y, text_anchor="end")
            bar = {"y": y + 5, "width": length, "height": 10}
            panel.parts += [
                text(name, 6, y),
                during(DISTANCES, distance, element("rect", **bar, fill=canvas.RULE)),
                during(SORTED, text(str(turn + 1), -14, y + 8, **RANK)),
                during(VOTING + turn, element("rect", **bar, fill=self.colour(i))),
            ]
        return panel

    def images(self, card: Card, down: int, across: int) -> None:
        """The query and its neighbours as given, four to a line. The largest value is darkest."""
        run, zoom = self.run, 84 / max(down, across)
        rows = [run.given_query, *(run.given_rows[i] for i in self.ranked)]
        low, high = min(map(min, rows)) / 2, max(map(max, rows)) / 2  # Halves cannot overflow.
        query, *others = [[(x / 2 - low) / (high - low or 1) for x in row] for row in rows]
        x, y = across * zoom / 2, down * zoom  # The middle of an image's lower edge.
        frame = {"x": -2, "y": -2, "width": 2 * x + 4, "height": y + 4, "fill": "none"}
        cells = [[bitmap(query, across, zoom, INK), text(self.say("query"), x, y + 18, **RANK)]]
        for turn, (i, shades) in enumerate(zip(self.ranked, others)):
            gaps = bitmap([abs(a - b) for a, b in zip(query, shades)], across, zoom, "#d55e00")
            distance = f"{self.say('distance')} {run.distances[i]:.4g}"
            parts = [
                bitmap(shades, across, zoom, INK),
                text(shorten(self.words.labels[run.labels[i]], 12), x, y + 18, **RANK),
                text(self.say("row n", n=i), x, y + 33),
                during(DIFFERENCES, gaps, until=DISTANCES),
                during(DISTANCES, text(distance, x, y + 48, font_size=11)),
                during(SORTED, text(self.say("rank n", n=turn + 1), x, -8, fill=MUTED)),
                during(
                    VOTING + turn, element("rect", **frame, stroke=self.colour(i), stroke_width=3)
                ),
            ]
            cells.append(parts)
        for n, parts in enumerate(cells):
            shift = f"translate({64 + n % 4 * 98 - x:.1f} {card.y + 34 + n // 4 * (y + 82):.1f})"
            content = element("rect", **frame, stroke=canvas.RULE) + "".join(parts)
            card.parts.append(element("g", content, transform=shift, text_anchor="middle"))
        card.y += round(math.ceil(len(cells) / 4) * (y + 82))
        hint = text(self.say("gaps"), canvas.MARGIN, card.y + 24, fill=MUTED)
        card.parts.append(during(DIFFERENCES, hint, until=DISTANCES))


def bitmap(shades: list[float], across: int, zoom: float, colour: str) -> str:
    """An image of shades from 0 to 1, in 16 levels. A run of like pixels is one rectangle."""
    paths: dict[int, list[str]] = {}
    for y, start in enumerate(range(0, len(shades), across)):
        x = 0
        for level, run in groupby(round(15 * shade) for shade in shades[start : start + across]):
            left, x = x, x + len([*run])
            paths.setdefault(level, []).append(f"M{left} {y}H{x}v1H{left}z")
    layers = [element("path", d="".join(paths[n]), opacity=f"{n / 15:.2f}") for n in paths if n]
    looks = {"fill": colour, "transform": f"scale({zoom:.4f})", "shape_rendering": "crispEdges"}
    return element("g", "".join(layers), **looks)


def gathered(numbered: Iterable[tuple[int, Point]]) -> dict[Point, list[str]]:
    """The numbers to write at each spot. Points that overlap share one."""
    spots: dict[Point, list[str]] = {}
    for number, pixel in numbered:
        spot = next((at for at in spots if math.dist(at, pixel) < 13), pixel)
        spots.setdefault(spot, []).append(str(number))
    return spots


def beside(spot: Point, query_x: float, words: str, weight: int) -> str:
    """Text next to a point, on the side away from the query if it fits there."""
    shift = math.copysign(11 + 3.5 * width_of(words), spot[0] - query_x)
    x = spot[0] + (shift if 0 < spot[0] + 2 * shift < SIDE else -shift)
    return text(words, x, spot[1] + 4, text_anchor="middle", font_weight=weight, **HALO)


def most_informative_axes(run: Run) -> list[int]:
    """The two columns in which the means of the classes lie furthest apart."""
    classes: dict[Any, list[list[float]]] = {}
    for i in sample(range(run.dataSetSize)):
        classes.setdefault(run.labels[i], []).append(run.dataSet[i])
    means = [[sum(column) / len(rows) for column in zip(*rows)] for rows in classes.values()]
    # With one class there is nothing to tell apart, so show where the rows differ.
    ranges = [max(c) - min(c) for c in zip(*(means if len(means) > 1 else run.dataSet))]
    return sorted(sorted(range(len(ranges)), key=lambda j: -ranges[j])[:2])


def target(centre: Point) -> str:
    """The query's sign. It is hollow, so that a row at the same location still shows."""
    ring, arms = "m-7 0a7 7 0 1 0 14 0a7 7 0 1 0-14 0", "m2-5-3-3m13 3 3-3m-3 13 3 3m-13-3-3 3"
    path = f"M{centre[0]:.1f} {centre[1]:.1f}{ring}{arms}"
    return element("path", d=path, fill="none", stroke=INK, stroke_width=1.5)
