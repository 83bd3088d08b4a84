"""Draws the picture of one run.

The main part is a chart with one line for each near row. The length of a line is the row's true
distance from the query, so the chart is right for any number of features. No row can hide
another, because each row has a line of its own.

A map goes above the chart if it can show every feature, or if the user chose two features.
Images go there if the rows are images. The picture names rows by their numbers, never by rank.
"""

from __future__ import annotations

from collections.abc import Sequence

from . import canvas
from .canvas import INK, MARGIN, MUTED, RULE, Card, Panel, element, line, marker, text
from .run import ALL_TURNS, Run
from .trace import DIFFERENCES, DISTANCES, SORTED, START, VOTING, answer_sentence
from .wording import Wording

MAP_WIDTH, MAP_HEIGHT = 326, 160
MAP_ROWS = 50  # The map shows this many of the nearest rows, or twice k if that is more.
LINE_HEIGHT, IMAGE_SIDE, IMAGES_ACROSS = 30, 56, 5
DASHED = {"fill": "none", "stroke": MUTED, "stroke_dasharray": "4 3"}


def from_stage(first: int, *parts: str, until: int | None = None) -> str:
    """Group parts that the page shows from one stage on. An SVG file shows only the last stage."""
    temporary = {} if until is None else {"data_until": until, "display": "none"}
    return element("g", "".join(parts), data_from=first, **temporary)


class NeighbourPicture:
    """Draws a run. The chart lists `rows`, and a map shows `mapped`. Both are nearest first."""

    def __init__(self, run: Run, words: Wording) -> None:
        """Choose the rows to show, and a style for each class."""
        self.run, self.words, self.say = run, words, words.say
        self.rows = [run.sortedDistIndicies[position] for position in run.positions]
        self.mapped = run.sortedDistIndicies[: min(max(MAP_ROWS, 2 * run.k), canvas.MAX_POINTS)]
        self.styles = canvas.styles_for(words.labels)

    def draw(self, axes: Sequence[int] | None, shape: Sequence[int] | None) -> str:
        """Return the text of an SVG file."""
        run, words = self.run, self.words
        if not axes and not shape and len(run.inX) <= 2:
            axes = range(len(run.inX))
        subtitle = [
            f"k = {run.k}",
            words.count(run.dataSetSize, "rows"),
            words.count(len(run.inX), "features"),
            *words.scaled(run.scale),
        ]
        card = Card(self.say("picture.title"), subtitle, self.map(axes) if axes else None)
        if axes:
            self.add_map_legend(card, len(axes))
        elif shape:
            self.add_images(card, *shape)
        self.add_chart(card)
        tally = [
            (marker(self.styles[label]), words.about(label, words.count(votes, "votes")))
            for label, votes in run.sortedClassCount[:ALL_TURNS]
        ]
        card.legend(tally, data_from=VOTING + run.k)
        card.write(answer_sentence(run, words), 15, font_weight=600, data_from=VOTING + run.k + 1)
        return card.finish(self.say("html_lang"))

    def add_chart(self, card: Card) -> None:
        """Add the chart twice: in row order for the steps before the sort, then nearest first."""
        top, right = card.y + 32, card.width - MARGIN
        unsorted, ranked = [], []
        for place, (row, position) in enumerate(zip(sorted(self.rows), self.run.positions)):
            y = top + place * LINE_HEIGHT
            unsorted.append(self.chart_line(row, y, right, None))
            ranked.append(self.chart_line(self.rows[place], y, right, position))
        card.parts += [
            text(self.say("picture.distances"), MARGIN, top - 7, font_weight=600),
            text(self.say("picture.vote"), right, top - 7, font_weight=600, text_anchor="end"),
            from_stage(START, *unsorted, until=DISTANCES),
            from_stage(SORTED, *ranked),
        ]
        card.y = top + len(self.rows) * LINE_HEIGHT
        if len(self.run.turns) < self.run.k:
            card.note(self.say("picture.some_votes", n=len(self.run.turns), k=self.run.k))

    def chart_line(self, row: int, top: int, right: int, position: int | None) -> str:
        """Return a row's line of the chart. `position` is its place after the sort, from 0."""
        run, label = self.run, self.run.labels[row]
        # The distance of a row that does not vote may have overflowed. It then fills its line.
        share = min(1, run.distances[row] / (min(run.distances[self.rows[-1]], 1e300) or 1))
        start, end = (MARGIN + 4, top + 22), (MARGIN + 4 + share * (right - 64), top + 22)
        parts = [
            text(self.say("picture.row", n=row, label=self.words.labels[label]), MARGIN, top + 13),
            line(start, end, stroke=RULE, stroke_width=3),
            from_stage(
                DISTANCES,
                text(f"{run.distances[row]:.4g}", right - 44, top + 13, text_anchor="end"),
            ),
        ]
        if position is not None and position < run.k:
            colour = {"stroke": canvas.colour_of(self.styles[label]), "stroke_width": 3}
            vote = [
                line(start, end, **colour),
                element(
                    "rect", x=right - 32, y=top + 3, width=30, height=21, fill="none", **colour
                ),
                text("+1", right - 17, top + 18, text_anchor="middle", font_weight=600),
            ]
            parts.append(from_stage(VOTING + position, *vote))
        return element("g", "".join([*parts, marker(self.styles[label], end)]), data_row=row)

    def map(self, axes: Sequence[int]) -> Panel:
        """Return a map of the rows around the query, with what each stage adds to it."""
        run = self.run
        query, *points = [
            (row[axes[0]], row[axes[1]] if len(axes) == 2 else 0.0)
            for row in [run.inX, *(run.dataSet[i] for i in self.mapped)]
        ]
        spans = canvas.spans_around([query, *points], MAP_HEIGHT / MAP_WIDTH)
        panel = Panel(spans, (MAP_WIDTH, MAP_HEIGHT), [self.words.columns[j] for j in axes])
        styles, (x, y) = [self.styles[run.labels[i]] for i in self.mapped], panel.pixel(query)
        if len(axes) == len(run.inX):  # Only then are the distances on the map the true ones.
            radius = run.radius / panel.x.length * MAP_WIDTH
            # The legs go across and then up, to show the difference in each feature.
            ends = map(panel.pixel, points[: len(run.table_rows)])
            legs = "".join(f"M{x:.1f} {y:.1f}H{across:.1f}V{down:.1f}" for across, down in ends)
            panel.parts += [
                from_stage(DIFFERENCES, element("path", d=legs, **DASHED), until=DISTANCES),
                from_stage(SORTED, element("circle", cx=x, cy=y, r=radius, **DASHED)),
            ]
        for turn, style, point in zip(range(run.k), styles, points):
            vote = line((x, y), panel.pixel(point), stroke=canvas.colour_of(style), stroke_width=2)
            panel.parts.append(from_stage(VOTING + turn, vote))
        panel.scatter(reversed(list(zip(styles, points))))  # The nearest row goes on top.
        panel.parts.append(canvas.query_marker((x, y)))
        return panel

    def add_map_legend(self, card: Card, features_drawn: int) -> None:
        """Add the map's legend, and notes on what the map leaves out."""
        labels = list(dict.fromkeys(self.run.labels[i] for i in self.mapped))[: canvas.MAX_CLASSES]
        classes = [(marker(self.styles[label]), self.words.labels[label]) for label in labels]
        card.legend([(canvas.query_marker(), self.say("query")), *classes])
        if len(self.mapped) < self.run.dataSetSize:
            card.note(self.say("picture.nearest_rows", n=len(self.mapped)))
        if features_drawn < len(self.run.inX):
            card.note(self.say("picture.two_features", n=len(self.run.inX)))

    def add_images(self, card: Card, down: int, across: int) -> None:
        """Add the query and the listed rows as images. The largest value is the darkest."""
        zoom = IMAGE_SIDE / max(down, across)
        rows = [self.run.given_query, *(self.run.given_rows[i] for i in self.rows)]
        low, high = min(map(min, rows)) / 2, max(map(max, rows)) / 2  # Halves cannot overflow.
        images = [[(x / 2 - low) / (high - low or 1) for x in row] for row in rows]
        captions = [self.say("query"), *(self.say("row_number", n=i) for i in self.rows)]
        for n, (image, caption) in enumerate(zip(images, captions)):
            changes = [abs(a - b) for a, b in zip(images[0], image)]
            parts = [
                element("rect", width=across * zoom, height=down * zoom, fill="none", stroke=RULE),
                bitmap(image, across, zoom, INK),
                from_stage(DIFFERENCES, bitmap(changes, across, zoom, "#d55e00"), until=DISTANCES),
                text(caption, 0, down * zoom + 15),
            ]
            x, y = MARGIN + n % IMAGES_ACROSS * 75, card.y + 12 + n // IMAGES_ACROSS * 80
            card.parts.append(element("g", "".join(parts), transform=f"translate({x} {y})"))
        card.y = y + IMAGE_SIDE + 16
        card.note(
            self.say("picture.differences"),
            data_from=DIFFERENCES,
            data_until=DISTANCES,
            display="none",
        )


def bitmap(shades: list[float], across: int, zoom: float, colour: str) -> str:
    """Draw an image whose shades go from 0 to 1, in 16 levels."""
    paths = canvas.paths_of([round(15 * shade) for shade in shades], across)
    layers = [element("path", d=paths[n], opacity=f"{n / 15:.2f}") for n in paths if n]
    return element(
        "g",
        "".join(layers),
        fill=colour,
        transform=f"scale({zoom:.4f})",
        shape_rendering="crispEdges",
    )
