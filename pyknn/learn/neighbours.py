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
LINE_HEIGHT = 32  # The height of one row's line in the chart.
IMAGE_SIDE, IMAGES_ACROSS = 56, 5
DASHED = {"fill": "none", "stroke": MUTED, "stroke_dasharray": "4 3"}


def draw_run(
    run: Run, words: Wording, axes: Sequence[int] | None, shape: Sequence[int] | None
) -> str:
    """Return the picture as the text of an SVG file."""
    if not axes and not shape and len(run.inX) <= 2:
        axes = range(len(run.inX))
    subtitle = [
        f"k = {run.k}",
        words.count(run.dataSetSize, "rows"),
        words.count(len(run.inX), "features"),
        *words.scaled(run.scale),
    ]
    mapped = run.sortedDistIndicies[: min(max(MAP_ROWS, 2 * run.k), canvas.MAX_POINTS)]
    card = Card(
        words.say("picture.title"), subtitle, map_of(run, words, mapped, axes) if axes else None
    )
    if axes:
        add_map_legend(card, run, words, mapped, axes)
    elif shape:
        add_images(card, run, words, *shape)
    add_chart(card, run, words)
    totals = [
        (
            marker(words.styles[label]),
            words.say("name_and_value", name=words.labels[label], value=words.count(n, "votes")),
        )
        for label, n in run.sortedClassCount[:ALL_TURNS]
    ]
    card.legend(totals, data_from=VOTING + run.k)
    card.write(
        answer_sentence(run, words),
        size=15,
        fill=INK,
        font_weight=600,
        data_from=VOTING + run.k + 1,
    )
    return card.finish(words.say("html_lang"))


def from_stage(first: int, *parts: str, until: int | None = None) -> str:
    """Return a group of parts that the page shows from one stage on.

    Parts that have an `until` are hidden after that stage, and an SVG file never shows them.
    """
    temporary = {} if until is None else {"data_until": until, "display": "none"}
    return element("g", "".join(parts), data_from=first, **temporary)


def add_chart(card: Card, run: Run, words: Wording) -> None:
    """Add the chart twice: in row order for the steps before the sort, and then nearest first."""
    top, right = card.y + 32, card.width - MARGIN
    in_row_order = [
        chart_line(run, words, row, top + n * LINE_HEIGHT, right, None)
        for n, row in enumerate(sorted(run.listed.values()))
    ]
    nearest_first = [
        chart_line(run, words, row, top + n * LINE_HEIGHT, right, position)
        for n, (position, row) in enumerate(run.listed.items())
    ]
    card.parts += [
        text(words.say("picture.distances"), MARGIN, top - 7, font_weight=600),
        text(words.say("picture.vote"), right, top - 7, font_weight=600, text_anchor="end"),
        from_stage(START, *in_row_order, until=DISTANCES),
        from_stage(SORTED, *nearest_first),
    ]
    card.y = top + len(run.listed) * LINE_HEIGHT
    if len(run.turns) < run.k:
        card.write(words.say("picture.some_votes", n=len(run.turns), k=run.k))


def chart_line(run: Run, words: Wording, row: int, top: int, right: int, turn: int | None) -> str:
    """Return a row's line of the chart. `turn` is the row's position after the sort, from 0."""
    style, distance = words.styles[run.labels[row]], run.distances[row]
    # A row that does not vote may have an infinite distance. Its line then has the full length.
    longest = min(max(run.distances[i] for i in run.listed.values()), 1e300) or 1
    start = MARGIN + 4, top + 24
    end = MARGIN + 4 + min(1, distance / longest) * (right - 64), top + 24
    parts = [
        text(
            words.say("picture.row", n=row, label=words.labels[run.labels[row]]), MARGIN, top + 13
        ),
        line(start, end, stroke=RULE, stroke_width=3),
        from_stage(DISTANCES, text(f"{distance:.4g}", right - 44, top + 13, text_anchor="end")),
    ]
    if turn is not None and turn < run.k:
        colour = {"stroke": canvas.colour_of(style), "stroke_width": 3}
        parts.append(
            from_stage(
                VOTING + turn,
                line(start, end, **colour),
                element(
                    "rect", x=right - 32, y=top + 3, width=30, height=21, fill="none", **colour
                ),
                text("+1", right - 17, top + 18, text_anchor="middle", font_weight=600),
            )
        )
    return element("g", "".join([*parts, marker(style, end)]), data_row=row)


def map_of(run: Run, words: Wording, mapped: list[int], axes: Sequence[int]) -> Panel:
    """Return a map of the query and the `mapped` rows, with what each stage adds to the map."""
    query, *points = [
        (row[axes[0]], row[axes[1]] if len(axes) == 2 else 0.0)
        for row in [run.inX, *(run.dataSet[i] for i in mapped)]
    ]
    spans = canvas.spans_around([query, *points], MAP_HEIGHT / MAP_WIDTH)
    panel = Panel(spans, (MAP_WIDTH, MAP_HEIGHT), [words.columns[j] for j in axes])
    marks = [(words.styles[run.labels[i]], point) for i, point in zip(mapped, points)]
    x, y = panel.pixel(query)
    if len(axes) == len(run.inX):  # Only then are the distances on the map the true distances.
        radius = run.radius / panel.x.length * MAP_WIDTH
        # A path to a row goes across and then up or down, to show the difference in each feature.
        paths = "".join(
            f"M{x:.1f} {y:.1f}H{across:.1f}V{down:.1f}"
            for across, down in map(panel.pixel, points[: len(run.table_rows)])
        )
        panel.parts += [
            from_stage(DIFFERENCES, element("path", d=paths, **DASHED), until=DISTANCES),
            from_stage(SORTED, element("circle", cx=x, cy=y, r=radius, **DASHED)),
        ]
    for turn, (style, point) in enumerate(marks[: run.k]):
        vote = line((x, y), panel.pixel(point), stroke=canvas.colour_of(style), stroke_width=2)
        panel.parts.append(from_stage(VOTING + turn, vote))
    panel.scatter(reversed(marks))  # The nearest row is drawn last, so that it is on top.
    panel.parts.append(canvas.query_marker((x, y)))
    return panel


def add_map_legend(
    card: Card, run: Run, words: Wording, mapped: list[int], axes: Sequence[int]
) -> None:
    """Add the map's legend, and notes on the rows and the features that the map leaves out."""
    labels = list(dict.fromkeys(run.labels[i] for i in mapped))[: canvas.MAX_CLASSES]
    classes = [(marker(words.styles[label]), words.labels[label]) for label in labels]
    card.legend([(canvas.query_marker(), words.say("query")), *classes])
    if len(mapped) < run.dataSetSize:
        card.write(words.say("picture.nearest_rows", n=len(mapped)))
    if len(axes) < len(run.inX):
        card.write(words.say("picture.two_features", n=len(run.inX)))


def add_images(card: Card, run: Run, words: Wording, down: int, across: int) -> None:
    """Add the query and the listed rows as images. The largest value is the darkest."""
    zoom = IMAGE_SIDE / max(down, across)
    rows = {words.say("query"): run.given_query} | {
        words.say("row_number", n=i): run.given_rows[i] for i in run.listed.values()
    }
    # We work with half of each value, because then no difference can overflow.
    low, high = min(map(min, rows.values())) / 2, max(map(max, rows.values())) / 2
    images = [[(x / 2 - low) / (high - low or 1) for x in row] for row in rows.values()]
    for n, (caption, image) in enumerate(zip(rows, images)):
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
    card.write(
        words.say("picture.differences"),
        data_from=DIFFERENCES,
        data_until=DISTANCES,
        display="none",
    )


def bitmap(shades: list[float], across: int, zoom: float, colour: str) -> str:
    """Draw an image. Its shades go from 0 to 1, and are rounded to 16 levels."""
    paths = canvas.paths_of([round(15 * shade) for shade in shades], across)
    layers = [element("path", d=paths[n], opacity=f"{n / 15:.2f}") for n in paths if n]
    return element(
        "g",
        "".join(layers),
        fill=colour,
        transform=f"scale({zoom:.4f})",
        shape_rendering="crispEdges",
    )
