"""The web page that steps through a run. Without its script, it reads from top to bottom."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from html import escape

from ..text import width_of
from .neighbours import draw_run
from .page import Page, buttons
from .run import Run
from .trace import BOOK, BOOK_LINES, Section, notes_on_data, sections_of
from .wording import Wording

OTHER_KS = 1, 2, 3, 4, 5, 7, 9  # The page offers these beside the k that was given.
# A wide window has the function and the step on the left, and the picture on the right. A narrow
# window has the picture at the top, and only the current lines of the function. In a file, only
# the step can scroll, so the picture never moves. A wide table gets a smaller font until it fits.
STYLE = """
.stepper section { padding: .8em 0; border-top: 1px solid #8884 }
.stepper .panes :is(pre, table) { font: .93em/1.35 ui-monospace, Menlo, Consolas, monospace }
.stepper pre { margin: 0 0 .4em; white-space: pre-wrap; color: inherit; background: none }
.stepper .panes :is(pre, h3) { word-break: normal }
.stepper pre.code { padding: .4em 0; border-radius: .4em; background: #8882 }
.stepper .code span { display: block; min-height: .5em; padding: 0 .6em 0 7em; text-indent: -6.4em }
.stepper .plain { opacity: .75 }
.stepper .table { overflow-x: auto; container-type: inline-size }
.stepper .panes table { font-size: clamp(11px, 163cqw / var(--characters), .93em) }
.stepper td { white-space: pre }
.stepper th { overflow-wrap: normal; vertical-align: bottom }
.stepper p { margin: .4em 0; padding: 0 .7em; border-left: 3px solid #8886 }
.stepper output { display: inline-block; width: 4.5em; text-align: center }
.stepper svg { max-width: 100%; height: auto }
.stepper.live { display: flex; flex-direction: column; gap: .6em }
.stepper.live nav { display: flex; flex-wrap: wrap; gap: .4em 2em }
.stepper.live .view { display: contents }
.stepper.live .panes { flex: 1; min-height: 0; display: grid; gap: .3em 1.2em;
  grid-template: "listing picture" auto "steps picture" minmax(0, 1fr)
    / minmax(min(46em, 58%), 1fr) 1fr }
.stepper.live .listing { grid-area: listing }
.stepper.live .steps { grid-area: steps; overflow-y: auto }
.stepper.live .picture { grid-area: picture; min-width: 0; min-height: 0 }
.stepper.live svg[role] { width: 100% }
.pyknn-file .stepper.live svg[role] { max-height: 100% }
.stepper.live section { padding: 0; border: 0 }
.stepper.live section .code { display: none }
@media (orientation: portrait), (max-width: 50em), (max-height: 34em) {
  .stepper.live .listing { display: none }
  .stepper.live section .code { display: block }
  .pyknn-file:has(.live) h1 { display: none }
}
@media (orientation: portrait) {
  .stepper.live .panes { grid-template: "picture" auto "steps" minmax(0, 1fr) / 100% }
  .pyknn-file .stepper.live svg[role] { max-height: 60vh; max-height: 60dvh }
}
"""
# In a notebook, a script cannot find out which output it belongs to. So the script starts every
# stepper that has not been started yet, and marks it as "live".
SCRIPT = """
document.querySelectorAll(".pyknn.stepper:not(.live)").forEach(root => {
  const all = selector => [...root.querySelectorAll(selector)];
  const [view] = all(".view"), [previous, next, ...choices] = all("nav button");
  const views = JSON.parse(all("script")[0].textContent);
  views[all("[aria-pressed=true]")[0].value] = view.innerHTML;
  let current = 0;

  function showStep(wanted) {
    const sections = all("section"), last = sections.length - 1;
    current = Math.max(0, Math.min(wanted, last));
    sections.forEach((section, i) => { section.hidden = i !== current; });
    all(".steps")[0].scrollTop = 0;
    const stage = +sections[current].dataset.stage, textOf = line => line.textContent.trim();
    const lines = [...sections[current].querySelectorAll(".code span")].map(textOf);
    all(".listing span").forEach(line =>
      line.setAttribute("aria-current", lines.includes(textOf(line))));
    all("[data-from]").forEach(part => {
      const {from, until = Infinity} = part.dataset;
      part.style.display = +from <= stage && stage <= +until ? "inline" : "none";
    });
    all("output")[0].textContent = `${current} / ${last}`;
    previous.setAttribute("aria-disabled", current === 0);
    next.setAttribute("aria-disabled", current === last);
  }

  function chooseK(k) {
    const keys = () => all("section").map(section => section.dataset.key), key = keys()[current];
    view.innerHTML = views[k];
    choices.forEach(button => button.setAttribute("aria-pressed", button.value === k));
    // If the loop does not have this turn at the new k, we show its last turn.
    showStep(keys().includes(key) ? keys().indexOf(key) : keys().indexOf("sortedClassCount") - 1);
  }

  previous.onclick = () => showStep(current - 1);
  next.onclick = () => showStep(current + 1);
  choices.forEach(button => { button.onclick = () => chooseK(button.value); });
  (root.closest(".pyknn-file") ? document : root).addEventListener("keydown", event => {
    const steps = {ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: Infinity};
    if (!(event.key in steps) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    showStep(steps[event.key]);
  });
  all("nav")[0].hidden = false;
  root.classList.add("live");
  showStep(0);
});
"""


def stepper_page(
    run: Run, words: Wording, axes: Sequence[int] | None, shape: Sequence[int] | None
) -> Page:
    """Return the page. For each k it holds a view, which is the steps and the picture."""
    views = {}
    data_notes = list(notes_on_data(run, words))  # These notes are the same at every k.
    for k in sorted({run.k, *(k for k in OTHER_KS if k <= run.dataSetSize)}):
        other = copy.copy(run)
        try:
            other._vote(k)
        except ValueError:  # A farther neighbour's distance overflows, so this k has no answer.
            continue
        steps = "\n".join(map(section_html, sections_of(other, words, data_notes)))
        views[k] = f"""<div class="steps" aria-live="polite">{steps}</div>
<div class="picture">{draw_run(other, words, axes, shape)}</div>"""
    code = [*BOOK, "", *BOOK_LINES[run.scale]] if run.scale else BOOK
    body = f"""<nav hidden><span><button>{words.say("stepper.previous")}</button><output></output
><button>{words.say("stepper.next")}</button></span>
<span>k = {buttons("k", {k: k for k in views}, run.k)}</span></nav>
<div class="panes">{code_html(code, "code listing")}
<div class="view">{views.pop(run.k)}</div></div>"""
    return Page("stepper", words, body, STYLE, SCRIPT, views)


def section_html(section: Section) -> str:
    """Return one step. Its data attributes tell the script what goes with the step."""
    parts = [
        f"<h3>{escape(section.heading)}</h3>",
        code_html(section.code, "code") if section.code else "",
        *(f'<pre class="plain">{escape(line)}</pre>' for line in section.plain),
        table_html(section.table) if section.table else "",
        *(f"<pre><b>{escape(value)}</b></pre>" for value in section.values),
        *(f"<p>{escape(note)}</p>" for note in section.notes),
    ]
    return f"""<section data-key="{section.key}" data-stage="{section.stage}"
>{"".join(parts)}</section>"""


def code_html(lines: Sequence[str], classes: str) -> str:
    """Return a block of code in which the script can mark single lines."""
    spans = "".join(f"<span>{escape(line)}</span>" for line in lines)
    return f'<pre class="{classes}">{spans}</pre>'


def table_html(table: Sequence[list[str]]) -> str:
    """Return a table. The style sheet picks a font size from the table's width in characters."""
    headings = "".join(f"<th>{escape(heading)}</th>" for heading in table[0])
    rows = ("".join(f"<td>{escape(cell)}</td>" for cell in cells) for cells in table[1:])
    width = sum(max(map(width_of, column)) + 2 for column in zip(*table))
    return f"""<div class="table"><table style="--characters: {width}">
<tr>{headings}</tr>{"".join(f"<tr>{row}</tr>" for row in rows)}</table></div>"""
