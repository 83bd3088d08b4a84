"""The pictures: a query among its neighbours, and the regions in which each label wins."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from numbers import Integral, Real
from typing import Any

from . import canvas
from .canvas import INK, MUTED, Card, Panel, Point, element, marker, spans_around, text
from .trace import Run, answer
from .wording import Wording, listing

Node = tuple[int, int]
Edge = tuple[Node, Node]
Predict = Callable[[list[Point]], list[Any]]

MAX_CLASSES = 50  # A longer legend would be larger than its picture.
MAX_POINTS = 2_000  # More would only hide each other.
MAX_RANKS = 15
# Prime counts of cells keep the nodes off round values, such as the origin, which has no cosine.
ACROSS, DOWN, CELL = 103, 79, 5
CIRCLE = {"fill": MUTED, "fill_opacity": "0.06", "stroke": MUTED, "stroke_dasharray": "4 3"}
SHADE = {"fill_opacity": 0.2, "stroke": MUTED, "stroke_opacity": 0.4, "stroke_width": 0.7}
RANK = {"font_weight": 700, "text_anchor": "middle"}


def styles_for(classes: Iterable[Any]) -> dict[Any, int]:
    """Number the classes, numbers by value and the rest by text, so that all pictures agree."""
    order = sorted(classes, key=lambda c: (0, c) if isinstance(c, Real) else (1, str(c)))
    return {label: style for style, label in enumerate(order)}


def sample(rows: Sequence[int]) -> Sequence[int]:
    """The rows to draw. Taking every nth could miss a class, if the labels take turns."""
    return rows if len(rows) <= MAX_POINTS else sorted(random.Random(0).sample(rows, MAX_POINTS))


class NeighbourPlot:
    """The picture of one run: the rows by class, the query, and its neighbours by rank."""

    def __init__(self, run: Run, words: Wording, axes: list[int] | None) -> None:
        self.run, self.words, self.say = run, words, words.say
        axes = axes or most_informative_axes(run)
        self.axes = [words.columns[j] for j in axes]
        self.query, *self.points = [
            (row[axes[0]], row[axes[1]] if len(axes) == 2 else 0.0)
            for row in [run.inX, *run.dataSet]
        ]
        self.has_circle = len(run.inX) <= 2  # Only then are the distances drawn the true ones.
        voted = [label for label, _ in run.sortedClassCount[:MAX_CLASSES]]
        self.styles = styles_for(words.labels if len(words.labels) <= MAX_CLASSES else voted)

    def draw(self) -> str:
        run, count = self.run, self.words.count
        subtitle = [f"k = {run.k}", count(run.dataSetSize, "row"), count(len(run.inX), "column")]
        card = Card(answer(run, self.words), subtitle, self.panels())
        classes = [(style, self.with_votes(label)) for label, style in self.styles.items()]
        if len(self.styles) < len(self.words.labels):
            classes.append((canvas.OTHERS, self.say("other classes")))
        card.legend((marker(style, (0, 0)), name) for style, name in classes)
        symbols = [
            (target((0, 0)), self.say("query")),
            (text("1", 0, 4, **RANK), self.say("ranks")),
        ]
        if self.has_circle:
            meaning = self.say("circle", k=run.k, radius=f"{run.radius:.4g}")
            symbols.append((element("circle", r=8, **CIRCLE), meaning))
        card.legend(symbols)
        return card.finish(self.notes(), self.say("lang"))

    def panels(self) -> list[Panel]:
        """All rows; and beside them a close-up, if the neighbours would be too small to see."""
        x, y = self.query
        reach = max(math.dist(self.query, self.points[i]) for i in self.run.neighbours)
        around = [(x - reach, y - reach), (x + reach, y + reach)]
        whole = spans_around(self.points + (around if self.has_circle else [(x, y)]), True)
        close_up = Panel(spans_around(around, True), (380, 380), self.axes)
        if not reach or close_up.x[1] > whole[0][1] / 3:
            return [self.with_neighbours(Panel(whole, (460, 460), self.axes))]
        corners = [close_up.point((0, 0)), close_up.point((380, 380))]
        overview = Panel(spans_around(self.points + corners, True), (380, 380), self.axes)
        overview.scatter(map(self.mark, sample(range(len(self.points)))))
        (left, top), (right, _) = map(overview.pixel, corners)
        window = {"x": left, "y": top, "width": right - left, "height": right - left}
        overview.parts.append(element("rect", **window, fill="none", stroke=INK))
        overview.parts += [target(overview.pixel(self.query)), text(self.say("all rows"), 0, -8)]
        close_up.parts.append(text(self.say("close-up"), 0, -8))
        return [overview, self.with_neighbours(close_up)]

    def with_neighbours(self, panel: Panel) -> Panel:
        """Draw the rows in view, then the query, then its neighbours with their ranks."""
        run, (x, y), pixels = self.run, panel.pixel(self.query), [*map(panel.pixel, self.points)]
        if self.has_circle:
            radius = run.radius / panel.x[1] * panel.width
            panel.parts.append(element("circle", cx=x, cy=y, r=radius, **CIRCLE))
        in_view = {i for i, at in enumerate(pixels) if 5 < min(at) and max(at) < panel.width - 5}
        panel.scatter(map(self.mark, sample(sorted(in_view - set(run.neighbours)))))
        ranks: dict[Point, list[str]] = {}  # Neighbours that overlap share one list of ranks.
        for number, i in enumerate(run.neighbours[:MAX_RANKS], 1):
            panel.parts.append(canvas.line((x, y), pixels[i], stroke=MUTED, opacity=0.6))
            spot = next((at for at in ranks if math.dist(at, pixels[i]) < 12), pixels[i])
            ranks.setdefault(spot, []).append(str(number))
        panel.parts.append(target((x, y)))
        voters = [*run.neighbours[:MAX_RANKS], *sample(run.neighbours[MAX_RANKS:])]
        panel.scatter(map(self.mark, reversed(voters)), INK)  # The nearest goes on top.
        for (across, down), numbers in ranks.items():
            words = ",".join(numbers)
            shift = math.copysign(11 + 4 * len(words), across - x)  # Away from the query.
            fits = 0 < across + 2 * shift < panel.width
            panel.parts.append(text(words, across + (shift if fits else -shift), down + 4, **RANK))
        return panel

    def mark(self, i: int) -> tuple[int, Point]:
        return self.styles.get(self.run.labels[i], canvas.OTHERS), self.points[i]

    def with_votes(self, label: Any) -> str:
        name, votes = self.words.labels[label], self.run.classCount.get(label)
        return f"{name} ({self.words.count(votes, 'vote')})" if votes else name

    def notes(self) -> list[str]:
        """What the picture leaves out or makes hard to see."""
        run, notes = self.run, []
        if not self.has_circle:
            notes.append(self.say("two columns", columns=self.words.count(len(run.inX), "column")))
        ranges = [max(column) - min(column) for column in zip(*self.points)]
        if 0 < min(ranges) < max(ranges) / 20:
            notes.append(self.say("flat", column=self.axes[ranges.index(min(ranges))]))
        if run.k > MAX_RANKS:
            notes.append(self.say("some ranks", n=MAX_RANKS))
        if run.dataSetSize > MAX_POINTS:
            notes.append(self.say("sample", n=MAX_POINTS))
        return notes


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


def draw_errors(curves: dict[Any, dict[int, float]], words: Wording) -> str:
    """A line for each curve of error against k, with a ring round its lowest points."""
    points = [point for curve in curves.values() for point in curve.items()]
    counted = all(isinstance(error, Integral) for _, error in points)
    axes = ["k", words.say("errors" if counted else "error")]
    spans = spans_around([*points, (points[0][0], 0)], False)  # From 0, or noise would look large.
    panel, entries = Panel(spans, (360, 260), axes, (True, counted)), []
    for style, (name, curve) in enumerate(curves.items()):
        path = " ".join("{:.1f} {:.1f}".format(*panel.pixel(point)) for point in curve.items())
        looks = {"fill": "none", "stroke": canvas.colour_of(style), "stroke_width": 1.5}
        panel.parts.append(element("path", d=f"M{path}", **looks))
        panel.scatter((style, point) for point in curve.items())
        least = min(curve.values())
        best = [k for k in curve if curve[k] == least]
        for x, y in (panel.pixel((k, least)) for k in best):
            panel.parts.append(element("circle", cx=x, cy=y, r=8, **looks))
        error, ks = f"{float(least):.6g}", listing(map(str, best), 12, words.say("comma"))
        lowest = words.say("lowest", error=error, ks=ks)
        named = words.say("named", name=words.labels[name], what=lowest)
        entries.append((marker(style, (0, 0)), lowest if name is None else named))
    card = Card(words.say("error against k"), [], [panel])
    card.legend(entries)
    return card.finish([], words.say("lang"))


def draw_regions(
    predict: Predict, points: list[Point], labels: list[Any], words: Wording, settings: list[str]
) -> str:
    """The points, over an area shaded for each label that `predict` gives."""
    styles = styles_for(words.labels)
    if len(styles) > MAX_CLASSES:
        raise ValueError(f"there are {len(styles):,} classes; draw at most {MAX_CLASSES}")
    panel = Panel(spans_around(points, False), (ACROSS * CELL, DOWN * CELL), words.columns)

    def styles_at(nodes: list[Point]) -> list[int]:
        return [styles[c] for c in predict([panel.point((x * CELL, y * CELL)) for x, y in nodes])]

    for style, loops in outlines(styles_at, ACROSS, DOWN).items():
        paths = [" ".join(f"{x * CELL:.1f} {y * CELL:.1f}" for x, y in loop) for loop in loops]
        panel.parts.append(area(style, "".join(f"M{path}z" for path in paths)))
    panel.scatter((styles[labels[i]], points[i]) for i in sample(range(len(points))))
    card = Card(words.say("regions"), [*settings, words.count(len(points), "row")], [panel])
    swatches = [
        area(style, "M-9-9h18v18h-18z") + marker(style, (0, 0)) for style in styles.values()
    ]
    card.legend(zip(swatches, (words.labels[label] for label in styles)))
    notes = [words.say("sample", n=MAX_POINTS)] if len(points) > MAX_POINTS else []
    return card.finish([words.say("shading"), *notes], words.say("lang"))


def area(style: int, path: str) -> str:
    return element("path", d=path, fill=canvas.colour_of(style), **SHADE)


def outlines(predict: Predict, across: int, down: int) -> dict[Any, list[list[Point]]]:
    """For each answer, the closed loops around it, on a grid of `across` by `down` cells.

    `predict` is called at the nodes. Between two that disagree, bisection finds the border far
    more finely than the grid could. Joining those crossings gives the loops.
    """
    nodes = [(x, y) for y in range(down + 1) for x in range(across + 1)]
    answers = dict(zip(nodes, predict(list(nodes))))
    steps = (1, 0), (0, 1), (-1, 0), (0, -1)
    pairs = [((x, y), (x + dx, y + dy)) for x, y in nodes for dx, dy in steps]
    edges = [(a, b) for a, b in pairs if answers.get(b) != answers[a]]
    inner = [(a, b) for a, b in edges if a < b and b in answers]
    crossings = find_crossings(predict, answers, inner) if inner else {}
    loops: dict[int, list[list[Point]]] = {}
    walked: set[Edge] = set()
    for edge in edges:
        if edge not in walked:
            loops.setdefault(answers[edge[0]], []).append([*walk(edge, answers, crossings, walked)])
    return loops


def find_crossings(
    predict: Predict, answers: dict[Node, int], edges: list[Edge]
) -> dict[Edge, Point]:
    """Where the answer changes along each edge, under both of its directions."""
    brackets: list[tuple[Point, Point]] = list(edges)
    for _ in range(5 if len(edges) < 2500 else 2):  # A maze of borders costs more and shows less.
        middles = [mean([a, b]) for a, b in brackets]
        brackets = [
            (middle, b) if answer == answers[edge[0]] else (a, middle)
            for edge, (a, b), middle, answer in zip(edges, brackets, middles, predict(middles))
        ]
    found = [mean([a, b]) for a, b in brackets]
    return dict(zip(edges + [(b, a) for a, b in edges], found + found))


def walk(
    edge: Edge, answers: dict[Node, int], crossings: dict[Edge, Point], walked: set[Edge]
) -> Iterator[Point]:
    """Go round an area, cell by cell. Each edge leads from a node inside it to one outside."""
    while edge not in walked:
        walked.add(edge)
        inner, outer = edge
        yield crossings.get(edge, inner)  # At the rim of the grid there is nothing to cross.
        dx, dy = inner[1] - outer[1], outer[0] - inner[0]
        ahead, diagonal = (inner[0] + dx, inner[1] + dy), (outer[0] + dx, outer[1] + dy)
        sides = [edge, (inner, ahead), (ahead, diagonal), (outer, diagonal)]
        meeting = [crossings[side] for side in sides if side in crossings]
        if len(meeting) not in (0, 2):  # Borders meet here, or one of them meets the rim.
            yield mean(meeting)
        if answers.get(ahead) != answers[inner]:
            edge = inner, ahead
        elif answers.get(diagonal) != answers[inner]:
            edge = ahead, diagonal
        else:
            edge = diagonal, outer


def mean(points: list[Point]) -> Point:
    xs, ys = zip(*points)
    return sum(xs) / len(xs), sum(ys) / len(ys)
