"""The plots of a model: its error against k, and the regions in which each label wins."""

from __future__ import annotations

import random
from collections.abc import Callable
from numbers import Integral
from typing import Any

from ..errors import InputError
from . import canvas
from .canvas import MAX_POINTS, Card, Panel, Point, element, marker, paths_of, spans_around
from .checks import TwoFeatures
from .wording import Wording, as_many_as_fit

Predict = Callable[[list[Point]], list[Any]]

# The regions are made of square cells, CELL pixels wide. The numbers of cells are even, so that no
# cell's centre is the middle of the plot. That is often the origin, which has no cosine.
ACROSS, DOWN, CELL = 206, 158, 2


def draw_errors(curves: dict[Any, dict[int, float]], words: Wording) -> str:
    """Draw a line for each curve of error against k, with a ring around its lowest points."""
    points = [point for curve in curves.values() for point in curve.items()]
    are_counts = all(isinstance(error, Integral) for _, error in points)
    kind = "error_count" if are_counts else "error"
    spans = spans_around([*points, (points[0][0], 0)])  # Without 0, mere noise would look large.
    panel = Panel(spans, (360, 260), ["k", words.say(f"{kind}.axis")], (1, 1 if are_counts else 0))
    legend = []
    for style, (name, curve) in enumerate(curves.items()):
        path = " ".join("{:.1f} {:.1f}".format(*panel.pixel(point)) for point in curve.items())
        looks = {"fill": "none", "stroke": canvas.colour_of(style), "stroke_width": 1.5}
        least = min(curve.values())
        best = {k: panel.pixel((k, least)) for k in curve if curve[k] == least}
        rings = [element("circle", cx=x, cy=y, r=8, **looks) for x, y in best.values()]
        panel.parts += [element("path", d=f"M{path}", **looks), *rings]
        panel.scatter((style, point) for point in curve.items())
        ks = words.say("comma").join(as_many_as_fit(map(str, best), 12))
        lowest = words.say("error.lowest", error=f"{float(least):.6g}", ks=ks)
        legend.append((marker(style), lowest if name is None else words.about(name, lowest)))
    card = Card(words.say(f"{kind}.title"), [], panel)
    card.legend(legend)
    return card.finish(words.say("html_lang"))


def draw_regions(predict: Predict, data: TwoFeatures, words: Wording, subtitle: list[str]) -> str:
    """Draw the points over an area for each label that `predict` gives."""
    styles, points = canvas.styles_for(words.labels), data.points
    panel = Panel(
        spans_around(points), (ACROSS * CELL, DOWN * CELL), [words.columns[j] for j in data.axes]
    )
    answers = answers_in_cells(predict, panel)
    for answer in set(answers) - styles.keys():
        raise InputError(
            f"the model predicted {answer!r:.40}, which is not a label in y",
            "give a classifier, and rows with each of its labels",
        )
    areas = [area(styles[label], path) for label, path in paths_of(answers, ACROSS).items()]
    panel.parts.append(element("g", "".join(areas), transform=f"scale({CELL})"))
    # The sample is random, because every nth row could miss a class if the labels take turns.
    drawn = sorted(random.Random(0).sample(range(len(points)), min(len(points), MAX_POINTS)))
    panel.scatter((styles[data.labels[i]], points[i]) for i in drawn)
    card = Card(words.say("regions.title"), [*subtitle, words.count(len(points), "rows")], panel)
    card.legend(
        (area(style, "M-9-9h18v18h-18z") + marker(style), words.labels[label])
        for label, style in styles.items()
    )
    card.note(words.say("regions.meaning"))
    if data.width > 2:
        card.note(words.say("regions.two_features", n=data.width))
    if len(drawn) < len(points):
        card.note(words.say("regions.sample", n=MAX_POINTS))
    return card.finish(words.say("html_lang"))


def area(style: int, path: str) -> str:
    """Return an area that is shaded in the colour of a class."""
    return element("path", d=path, fill=canvas.colour_of(style), fill_opacity=0.2)


def answers_in_cells(predict: Predict, panel: Panel) -> list[Any]:
    """Return the answer in each cell of the panel, line by line from the top.

    To save time, we first ask about every second cell in both directions. A cell between them is
    asked about only if the cells around it disagree, which happens near a border.
    """

    def ask(cells: list[tuple[int, int]]) -> dict[tuple[int, int], Any]:
        """Return the answer at the centre of each of these cells."""
        centres = [
            (
                panel.x.start + panel.x.length * (x + 0.5) / ACROSS,
                panel.y.start + panel.y.length * (1 - (y + 0.5) / DOWN),
            )
            for x, y in cells
        ]
        return dict(zip(cells, predict(centres))) if cells else {}

    coarse = ask([(x, y) for y in range(0, DOWN + 1, 2) for x in range(0, ACROSS + 1, 2)])
    around = {
        (x, y): {coarse[x + dx, y + dy] for dx in (-(x % 2), x % 2) for dy in (-(y % 2), y % 2)}
        for y in range(DOWN)
        for x in range(ACROSS)
    }
    fine = ask([cell for cell, answers in around.items() if len(answers) > 1])
    return [fine[cell] if cell in fine else answers.pop() for cell, answers in around.items()]
