"""The pictures of a model: its error against k, and the regions in which each label wins."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from numbers import Integral, Real
from typing import Any

from . import canvas
from .canvas import MUTED, Card, Panel, Point, element, marker, spans_around
from .wording import Wording, listing

Node = tuple[int, int]
Edge = tuple[Node, Node]
Predict = Callable[[list[Point]], list[Any]]

MAX_CLASSES = 50  # A longer legend would be larger than its picture.
MAX_POINTS = 2_000  # More would only hide each other.
# Prime counts of cells keep the nodes off round values, such as the origin, which has no cosine.
ACROSS, DOWN, CELL = 103, 79, 4
SHADE = {"fill_opacity": 0.2, "stroke": MUTED, "stroke_opacity": 0.4, "stroke_width": 0.7}


def styles_for(classes: Iterable[Any]) -> dict[Any, int]:
    """Number the classes, numbers by value and the rest by text, so that all pictures agree."""
    order = sorted(classes, key=lambda c: (0, c) if isinstance(c, Real) else (1, str(c)))
    return {label: style for style, label in enumerate(order)}


def sample(rows: Sequence[int]) -> Sequence[int]:
    """The rows to draw. Taking every nth could miss a class, if the labels take turns."""
    return rows if len(rows) <= MAX_POINTS else sorted(random.Random(0).sample(rows, MAX_POINTS))


def draw_errors(curves: dict[Any, dict[int, float]], words: Wording) -> str:
    """A line for each curve of error against k, with a ring round its lowest points."""
    points = [point for curve in curves.values() for point in curve.items()]
    counted = all(isinstance(error, Integral) for _, error in points)
    noun = "errors" if counted else "error"
    spans = spans_around([*points, (points[0][0], 0)])  # From 0, or noise would look large.
    panel, entries = Panel(spans, (360, 260), ["k", words.say(noun)], (True, counted)), []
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
    card = Card(words.say(f"{noun} against k"), [], [panel])
    card.legend(entries)
    return card.finish(words.say("lang"))


def draw_regions(
    predict: Predict, points: list[Point], labels: list[Any], words: Wording, settings: list[str]
) -> str:
    """The points, over an area shaded for each label that `predict` gives."""
    styles = styles_for(words.labels)
    if len(styles) > MAX_CLASSES:
        raise ValueError(f"there are {len(styles):,} classes; draw at most {MAX_CLASSES}")
    panel = Panel(spans_around(points), (ACROSS * CELL, DOWN * CELL), words.columns)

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
    card.notes([words.say("shading"), *notes])
    return card.finish(words.say("lang"))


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
