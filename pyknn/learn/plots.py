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

# The regions are made of square cells that are CELL pixels wide. There are even numbers of cells,
# so that no cell's centre is in the middle of the plot. The middle is often the point (0, 0), for
# which the cosine distance is not defined.
ACROSS, DOWN, CELL = 138, 106, 3


def draw_errors(curves: dict[Any, dict[int, float]], words: Wording) -> str:
    """Draw a line for each curve of error against k, with a ring around its lowest points."""
    points = [point for curve in curves.values() for point in curve.items()]
    are_counts = all(isinstance(error, Integral) for _, error in points)
    kind = "error_count" if are_counts else "error"
    # The y axis includes 0. Otherwise a small difference between two errors would look large.
    spans = spans_around([*points, (points[0][0], 0)])
    panel = Panel(spans, (360, 260), ["k", words.say(f"{kind}.axis")], (1, 1 if are_counts else 0))
    legend = []
    for style, (name, curve) in enumerate(curves.items()):
        path = " ".join("{:.1f} {:.1f}".format(*panel.pixel(point)) for point in curve.items())
        pen = {"fill": "none", "stroke": canvas.colour_of(style), "stroke_width": 1.5}
        least = min(curve.values())
        best = {k: panel.pixel((k, least)) for k in curve if curve[k] == least}
        panel.parts += [
            element("path", d=f"M{path}", **pen),
            *(element("circle", cx=x, cy=y, r=8, **pen) for x, y in best.values()),
        ]
        panel.scatter((style, point) for point in curve.items())
        entry = words.say(
            "error.lowest" if name is None else "error.named_lowest",
            name=words.labels[name],
            error=f"{float(least):.6g}",
            ks=words.say("comma").join(as_many_as_fit(map(str, best), 12)),
        )
        legend.append((marker(style), entry))
    card = Card(words.say(f"{kind}.title"), [], panel)
    card.legend(legend)
    return card.finish(words.say("html_lang"))


def draw_regions(predict: Predict, data: TwoFeatures, words: Wording, subtitle: list[str]) -> str:
    """Draw the points over an area for each label that `predict` gives."""
    count, (x, y) = len(data.points), spans_around(data.points)
    panel = Panel([x, y], (ACROSS * CELL, DOWN * CELL), [words.columns[j] for j in data.axes])
    centres = [  # The cells go line by line from the top.
        (x.start + x.length * (i + 0.5) / ACROSS, y.start + y.length * (1 - (j + 0.5) / DOWN))
        for j in range(DOWN)
        for i in range(ACROSS)
    ]
    for label, path in paths_of(predict(centres), ACROSS).items():
        if label not in words.styles:
            raise InputError(
                f"the model predicted {label!r:.40}, which is not a label in y",
                "give a classifier, and rows with each of its labels",
            )
        panel.parts.append(area(words.styles[label], path, CELL))
    # The sample is random, because every nth row could miss a class if the labels take turns.
    drawn = sorted(random.Random(0).sample(range(count), min(count, MAX_POINTS)))
    panel.scatter((words.styles[data.labels[i]], data.points[i]) for i in drawn)
    card = Card(words.say("regions.title"), [*subtitle, words.count(count, "rows")], panel)
    card.legend(
        (area(style, "M-9-9h18v18h-18z", 1) + marker(style), words.labels[label])
        for label, style in words.styles.items()
    )
    card.write(words.say("regions.meaning"))
    if data.width > 2:
        card.write(words.say("two_features", n=data.width))
    if count > MAX_POINTS:
        card.write(words.say("regions.sample", n=MAX_POINTS))
    return card.finish(words.say("html_lang"))


def area(style: int, path: str, zoom: int) -> str:
    """Return an area that is shaded in the colour of a class."""
    return element(
        "path", d=path, fill=canvas.colour_of(style), fill_opacity=0.2, transform=f"scale({zoom})"
    )
