"""The web page on which the query can be moved over the regions of two features.

The query snaps to a grid. For every setting, Python finds the neighbours and the answer at every
grid point. The script only looks them up, so there is no second kNN in JavaScript that could
disagree with `predict`.
"""

from __future__ import annotations

import struct
from base64 import b64encode
from html import escape
from itertools import chain, product
from operator import ne
from typing import Any

from ..core.scaling import SCALES
from ..estimators import NearestNeighbors
from . import canvas
from .canvas import MARGIN, Panel, Point, element, marker
from .checks import TwoFeatures
from .page import Page, buttons
from .run import scaling_of
from .wording import ANSWER_WIDTH, Wording, as_code, shorten

MAX_EXPLORED_ROWS = 10_000  # Any row can be a neighbour, so the page must draw them all.
KS = 1, 3, 5, 9, 15
METRICS = "euclidean", "manhattan"
WIDTH, HEIGHT = 420, 308  # The size of the plot, in the pixels of its SVG.
# Grid points are at least this many pixels apart, so the grid has at most 61 by 45 points. Each
# point adds about 270 bytes to the page.
CELL = 7
GRID_STEPS = 1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8  # The grid's step is one of these times 10 ** n.
STYLE = """
.explorer { display: grid; gap: .5em 1.2em; grid-template: minmax(0, 1fr) / minmax(0, 1fr) 25em }
.explorer .plot { width: 100%; height: auto; border-radius: .6em; background: #fff; font-size: 10px;
  cursor: crosshair; touch-action: none; -webkit-user-select: none; user-select: none }
.pyknn-file .explorer .plot { height: 100% }
.explorer :is([data-part=rows], [data-part=voters], [data-part=query]) path {
  transform-box: fill-box; transform-origin: center }
.explorer [data-part=rows] path { scale: var(--marker) }
.explorer [data-part=query] { filter: drop-shadow(0 0 1px #fff) drop-shadow(0 0 1px #fff) }
.explorer aside { overflow-y: auto }
.explorer p { margin: 0 0 .5em }
.explorer .hint { font-size: .9em; opacity: .8 }
.explorer .settings span { display: inline-block; min-width: 4.5em }
.explorer .votes { display: grid; grid-template-columns: 1em auto 1fr 1.5em; gap: 0 .5em;
  align-items: center; margin-bottom: .4em }
.explorer .votes div { height: .7em }
.explorer [data-part=neighbours] { display: block; min-height: 2.8em }
.explorer [data-part=neighbours] svg { display: inline; width: .9em; vertical-align: -.1em }
.explorer table { width: 100% }
@media (orientation: portrait) {
  .explorer { grid-template: auto minmax(0, 1fr) / 100% }
  .pyknn-file .explorer .plot { height: auto; max-height: 55vh }
}
@media (max-width: 40em), (max-height: 30em) {
  .explorer .plot { font-size: 14px }
  .explorer [data-part=query] path { scale: 1.6 }
}
"""
# In a notebook, a script cannot find out which output it belongs to. So the script starts every
# explorer that has not been started yet, and marks it as "live".
SCRIPT = """
document.querySelectorAll(".pyknn.explorer:not(.live)").forEach(root => {
  const all = selector => [...root.querySelectorAll(selector)];
  const part = name => root.querySelector(`[data-part=${name}]`);
  const chosen = name => root.querySelector(`[name=${name}][aria-pressed=true]`).value;
  const setting = () => data.settings[`${chosen("scale")} ${chosen("metric")}`];
  const data = JSON.parse(all("script")[0].textContent), [plot] = all(".plot");
  const {xs, ys, columnPixels, rowPixels} = data, depth = Math.max(...data.ks);
  const answerAt = cell => setting().answers[chosen("k")].charCodeAt(cell) - 65;
  let column = xs.length >> 1, row = ys.length >> 1;  // The query's place on the grid.

  // Each row number takes two bytes, the low one first.
  for (const each of Object.values(data.settings)) each.neighbours = atob(each.neighbours);
  function neighboursAt(cell) {
    const byte = i => setting().neighbours.charCodeAt(2 * cell * depth + i);
    return Array.from({length: +chosen("k")}, (_, n) => byte(2 * n) + 256 * byte(2 * n + 1));
  }

  function showRegions() {
    const width = columnPixels[1] - columnPixels[0], height = rowPixels[0] - rowPixels[1];
    const paths = data.names.map(() => "");
    rowPixels.forEach((y, j) => columnPixels.forEach((x, i) => {
      paths[answerAt(j * xs.length + i)] +=
        `M${x - width / 2} ${y - height / 2}h${width}v${height}h${-width}z`;
    }));
    [...part("regions").children].forEach((path, style) => path.setAttribute("d", paths[style]));
    all("tbody tr").forEach(line => {
      const [k, training, heldOut] = line.cells;
      [training.textContent, heldOut.textContent] = setting().errors[k.textContent];
      line.setAttribute("aria-current", k.textContent === chosen("k"));
    });
  }

  // The outline passes through the last neighbour: an ellipse, or a diamond for Manhattan distance.
  function outline(x, y, [lastX, lastY]) {
    const [perX, perY] = setting().distancePerPixel, isRound = chosen("metric") === "euclidean";
    const dx = Math.abs(lastX - x) * perX, dy = Math.abs(lastY - y) * perY;
    const size = isRound ? Math.hypot(dx, dy) : dx + dy;
    const [a, b] = [perX, perY].map(per => per ? Math.min(size / per, 1e4) : 1e4);
    if (!isRound) return `M${x - a} ${y}L${x} ${y - b}L${x + a} ${y}L${x} ${y + b}z`;
    return `M${x - a} ${y}a${a} ${b} 0 1 0 ${2 * a} 0a${a} ${b} 0 1 0 ${-2 * a} 0`;
  }

  // The voters are drawn again on top of the rows. Voters at one place would hide each other, so
  // they stand in a ring around that place.
  function showVoters(neighbours) {
    const marks = [...part("rows").children];
    part("voters").replaceChildren(...neighbours.map(i => {
      const together = neighbours.filter(j => String(data.pixels[j]) === String(data.pixels[i]));
      const angle = 2 * Math.PI * together.indexOf(i) / together.length;
      const radius = together.length > 1 ? 2 + 1.7 * together.length : 0;
      const mark = marks[i].cloneNode();
      mark.style = `translate: ${radius * Math.cos(angle)}px ${radius * Math.sin(angle)}px`;
      return mark;
    }));
    marks.forEach((mark, i) => { mark.style.opacity = neighbours.includes(i) ? 0 : 1; });
  }

  function showQuery() {
    const cell = row * xs.length + column, x = columnPixels[column], y = rowPixels[row];
    const neighbours = neighboursAt(cell), pixels = neighbours.map(i => data.pixels[i]);
    part("query").setAttribute("transform", `translate(${x} ${y})`);
    part("outline").setAttribute("d", outline(x, y, pixels[pixels.length - 1]));
    part("links").setAttribute("d", pixels.map(pixel => `M${x} ${y}L${pixel}`).join(""));
    showVoters(neighbours);
    const styles = neighbours.map(i => data.styles[i]), marks = all(".votes svg");
    const votes = data.names.map((_, style) => styles.filter(each => each === style).length);
    all(".votes div").forEach((bar, style) => {
      bar.style.width = `${100 * votes[style] / neighbours.length}%`;
      bar.nextElementSibling.textContent = votes[style];
    });
    part("x").textContent = xs[column];
    part("y").textContent = ys[row];
    part("answer").textContent = data.names[answerAt(cell)];
    part("neighbours").replaceChildren(
      ...neighbours.flatMap((i, n) => [marks[styles[n]].cloneNode(true), `${i} `]));
    part("tie").hidden = votes.filter(count => count === votes[answerAt(cell)]).length < 2;
  }

  function moveTo(event) {
    const toPanel = part("panel").getScreenCTM().inverse();
    const {x, y} = new DOMPoint(event.clientX, event.clientY).matrixTransform(toPanel);
    const snap = (pixel, pixels) => Math.round((pixel - pixels[0]) / (pixels[1] - pixels[0]));
    place(snap(x, columnPixels), snap(y, rowPixels));
  }

  function place(newColumn, newRow) {
    column = Math.max(0, Math.min(newColumn, xs.length - 1));
    row = Math.max(0, Math.min(newRow, ys.length - 1));
    showQuery();
  }

  plot.onpointerdown = event => { plot.setPointerCapture(event.pointerId); moveTo(event); };
  plot.onpointermove = event => { if (plot.hasPointerCapture(event.pointerId)) moveTo(event); };
  (root.closest(".pyknn-file") ? document : root).addEventListener("keydown", event => {
    const moves = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1]};
    if (!(event.key in moves) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    place(column + moves[event.key][0], row + moves[event.key][1]);
  });
  all("button").forEach(button => {
    button.onclick = () => {
      all(`[name=${button.name}]`).forEach(one => one.setAttribute("aria-pressed", one === button));
      showRegions();
      showQuery();
    };
  });
  part("no-script").hidden = true;
  part("live").hidden = false;
  root.classList.add("live");
  showRegions();
  showQuery();
});
"""


def explorer_page(data: TwoFeatures, words: Wording) -> Page:
    """Return the page for two features of a table."""
    points, styles = data.points, [words.styles[label] for label in data.labels]
    across, up = canvas.spans_around(points)
    xs = canvas.round_values(across, across.length * CELL / WIDTH, GRID_STEPS)
    ys = canvas.round_values(up, up.length * CELL / HEIGHT, GRID_STEPS)
    # The plot ends half a step beyond the grid, so that the grid's cells fill it exactly.
    panel = Panel(
        [span_of_cells(xs), span_of_cells(ys)],
        (WIDTH, HEIGHT),
        [words.columns[j] for j in data.axes],
    )
    grid, ks = [(x, y) for y in ys for x in xs], [k for k in KS if k < len(points)]
    settings = {
        f"{scale} {metric}": work_out(points, styles, grid, ks, scale, metric, panel)
        for scale, metric in product(SCALES, METRICS)
    }
    for_script = {
        "xs": xs,
        "ys": ys,
        "ks": ks,
        "columnPixels": [panel.pixel((x, 0))[0] for x in xs],
        "rowPixels": [panel.pixel((0, y))[1] for y in ys],
        "pixels": [[round(x, 2), round(y, 2)] for x, y in map(panel.pixel, points)],
        "styles": styles,
        "names": [shorten(as_code(label), ANSWER_WIDTH) for label in words.styles],
        "settings": settings,
    }
    body = plot_html(panel, points, styles) + side_html(data, words, ks)
    return Page("explorer", words, body, STYLE, SCRIPT, for_script)


def span_of_cells(values: list[float]) -> canvas.Span:
    """Return the span that is covered by cells around evenly spaced values."""
    step = values[1] - values[0]
    return canvas.Span(values[0] - step / 2, step * len(values))


def work_out(
    points: list[Point],
    styles: list[int],
    grid: list[Point],
    ks: list[int],
    scale: Any,
    metric: Any,
    panel: Panel,
) -> dict[str, Any]:
    """Return everything that the page shows for one scaling and one metric.

    One search serves every k, because the k nearest rows are the first k of any longer list. The
    answers for one k are a string with a letter for each grid point: "A" is the first class. The
    neighbours are row numbers of two bytes each, written in base 64.
    """
    model = NearestNeighbors(max(ks), scale=scale, metric=metric).fit(points)
    on_grid = model.kneighbors(grid, return_distance=False)
    with_own_vote = model.kneighbors(points, return_distance=False)
    without_own_vote = model.kneighbors(return_distance=False)

    def answers(neighbour_lists: list[list[int]], k: int) -> list[int]:
        """Return the class that wins among the first k rows of each list."""
        all_votes = ([styles[i] for i in rows[:k]] for rows in neighbour_lists)
        # In a tie, `max` takes the first vote, which is the nearest. `predict` does the same.
        return [max(votes, key=votes.count) for votes in all_votes]

    def error(neighbour_lists: list[list[int]], k: int) -> str:
        """Return the percentage of the rows whose neighbours vote for a wrong class."""
        return f"{sum(map(ne, answers(neighbour_lists, k), styles)) / len(styles):.1%}"

    numbers, (_, spans) = list(chain.from_iterable(on_grid)), scaling_of(points, scale)
    units_per_pixel = panel.x.length / WIDTH, panel.y.length / HEIGHT
    return {
        "neighbours": b64encode(struct.pack(f"<{len(numbers)}H", *numbers)).decode(),
        "answers": {k: "".join(chr(ord("A") + n) for n in answers(on_grid, k)) for k in ks},
        "errors": {k: [error(with_own_vote, k), error(without_own_vote, k)] for k in ks},
        "distancePerPixel": [u / span if span else 0 for u, span in zip(units_per_pixel, spans)],
    }


def plot_html(panel: Panel, points: list[Point], styles: list[int]) -> str:
    """Return the plot: the rows, and empty parts that the script fills in."""
    areas = [element("path", fill=canvas.colour_of(style)) for style in range(max(styles) + 1)]
    stroke = {"fill": "none", "stroke": canvas.INK, "stroke_width": 0.8}
    panel.parts += [
        element("g", "".join(areas), fill_opacity=0.2, data_part="regions"),
        element("path", **stroke, stroke_dasharray="3 2", data_part="outline"),
        element("path", **stroke, data_part="links"),
    ]
    panel.scatter(zip(styles, points))
    panel.parts += [
        element("g", canvas.query_marker(), data_part="query"),
        element("g", **stroke, data_part="voters"),
    ]
    box = f"0 0 {panel.left + WIDTH + 2 * MARGIN} {HEIGHT + 32 + 2 * MARGIN}"
    # Many rows get smaller marks, so that the regions stay visible.
    return f"""<svg class="plot" viewBox="{box}" role="img" fill="{canvas.INK}"
 style="--marker: {0.9 if len(points) < 300 else 0.6}"
>{panel.draw(panel.left + MARGIN, MARGIN)}</svg>"""


def side_html(data: TwoFeatures, words: Wording, ks: list[int]) -> str:
    """Return what stands beside the plot: the answer, the votes, the buttons and the errors."""
    say = words.say
    query = say(
        "explorer.query",
        x_name=escape(words.columns[data.axes[0]]),
        y_name=escape(words.columns[data.axes[1]]),
        x='<b data-part="x"></b>',
        y='<b data-part="y"></b>',
    )
    votes = "".join(
        f'<svg viewBox="-6 -6 12 12">{marker(style)}</svg>'
        f"<span>{escape(words.labels[label])}</span>"
        f'<div style="background: {canvas.colour_of(style)}"></div><b></b>'
        for label, style in words.styles.items()
    )
    scales = {name: say(f"explorer.scale.{name}") for name in SCALES}
    metrics = {name: say(f"explorer.metric.{name}") for name in METRICS}
    lines = "".join(f"<tr><td>{k}</td><td></td><td></td></tr>" for k in ks)
    return f"""<aside><p data-part="no-script">{say("explorer.no_script")}</p>
<div data-part="live" hidden><p class="hint">{say("explorer.help")}</p>
<h3 aria-live="polite">{say("explorer.answer")}<span data-part="answer"></span></h3>
<p>{query}</p>
<div class="votes">{votes}</div>
<div class="settings"><p><span>k</span> {buttons("k", {k: k for k in ks}, min(5, max(ks)))}</p>
<p><span>{say("explorer.scale")}</span> {buttons("scale", scales, None)}</p>
<p><span>{say("explorer.metric")}</span> {buttons("metric", metrics, "euclidean")}</p></div>
<table><thead><tr><th>k</th><th>{say("explorer.training_error")}</th>
<th>{say("explorer.held_out_error")}</th></tr></thead><tbody>{lines}</tbody></table>
<p>{say("explorer.neighbours")}<span data-part="neighbours"></span></p>
<p data-part="tie">{say("explorer.tie")}</p>
<p class="hint">{say("explorer.outline")}<br>{say("explorer.same_place")}</p>
<p class="hint">{say("explorer.errors", rows=words.count(len(data.points), "rows"))}<br>
{say("two_features", n=data.width) if data.width > 2 else ""}</p></div></aside>"""
