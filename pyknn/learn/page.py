"""The trace as a page to step through. Without its script, it reads from top to bottom.

Every value for every k is worked out in Python; the script only chooses what to show. The page
has no ids, so a notebook can hold several, and it takes its text colour from its surroundings.
"""

from __future__ import annotations

import json
from html import escape

from .trace import Section
from .wording import Wording

STYLE = """
.pyknn { font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; outline: none }
.pyknn svg { display: block; max-width: 100%; height: auto }
.pyknn section { padding: .8em 0; border-top: 1px solid #8884 }
.pyknn h3 { margin: 0 0 .5em; font-size: 1em; font-weight: 600 }
.pyknn .panes :is(pre, table) { font: 12.5px/1.6 ui-monospace, Menlo, Consolas, monospace }
.pyknn pre { margin: 0 0 .6em; white-space: pre-wrap; color: inherit; background: none }
.pyknn .panes :is(pre, h3) { word-break: normal; line-height: 1.5 }
.pyknn pre.code { padding: .5em 0; border-radius: 6px; background: #8882 }
.pyknn .code span { display: block; min-height: 1em; padding: 0 .6em 0 7em; text-indent: -6.4em }
.pyknn [aria-current=true] { background: #e69f0055; box-shadow: inset 3px 0 #e69f00 }
.pyknn .plain { opacity: .7 }
.pyknn .scroll { overflow-x: auto }
.pyknn table { margin: 0 0 .6em; border-collapse: collapse; color: inherit }
.pyknn th, .pyknn td { padding: .1em .5em; text-align: right; white-space: pre }
.pyknn th { border-bottom: 1px solid #8888 }
.pyknn table .left { text-align: left }
.pyknn p { margin: .5em 0; padding: .1em .8em; border-left: 3px solid #8886 }
.pyknn.live nav { display: flex; flex-wrap: wrap; gap: .5em 2em; margin-bottom: .8em }
.pyknn button { padding: .35em .7em; font: inherit; color: inherit; cursor: pointer;
  background: none; border: 1px solid #888; border-radius: 6px }
.pyknn button[aria-pressed=true] { background: #e69f0055; font-weight: 700 }
.pyknn button[aria-disabled=true] { opacity: .4; cursor: default }
.pyknn output { display: inline-block; width: 4.5em; text-align: center }
.pyknn.live .panes { display: flex; flex-wrap: wrap; align-items: flex-start; gap: .5em 1.5em }
.pyknn.live .view { display: contents }
.pyknn.live .listing, .pyknn.live .steps { flex: 1 1 23em; min-width: 0 }
.pyknn.live .listing { flex: 0 1 41em }
.pyknn.live .picture { flex: 1 1 22em; min-width: 0 }
.pyknn.live section { padding: 0; border: 0 }
.pyknn.live section .code { display: none }
@media (max-width: 30em) { .pyknn .panes :is(pre, table) { font-size: 11px; line-height: 1.45 } }
"""
# Notebooks run a script in ways that hide where it stands, so it starts every stepper not yet live.
SCRIPT = """
document.querySelectorAll(".pyknn:not(.live)").forEach(root => {
  const all = selector => [...root.querySelectorAll(selector)];
  const [view] = all(".view"), [previous, next, ...choices] = all("nav button");
  const views = JSON.parse(all("script")[0].textContent);
  views[all("[aria-pressed=true]")[0].value] = view.innerHTML;
  let at = 0;

  function show(wanted) {
    const sections = all("section"), last = sections.length - 1;
    at = Math.max(0, Math.min(wanted, last));
    sections.forEach((section, i) => { section.hidden = i !== at; });
    const stage = +sections[at].dataset.stage, lines = JSON.parse(sections[at].dataset.lines);
    all(".listing span").forEach(line =>
      line.setAttribute("aria-current", lines.includes(line.textContent)));
    all("[data-from]").forEach(part => {
      const {from, until = Infinity} = part.dataset;
      part.style.display = from <= stage && stage <= until ? "inline" : "none";
    });
    all("output")[0].textContent = `${at} / ${last}`;
    previous.setAttribute("aria-disabled", at === 0);
    next.setAttribute("aria-disabled", at === last);
  }

  function choose(k) {
    const keys = () => all("section").map(section => section.dataset.key), key = keys()[at];
    view.innerHTML = views[k];
    choices.forEach(button => button.setAttribute("aria-pressed", button.value === k));
    // A turn of the loop that this k does not have gives way to its last turn.
    show(keys().includes(key) ? keys().indexOf(key) : keys().indexOf("sortedClassCount") - 1);
  }

  previous.onclick = () => show(at - 1);
  next.onclick = () => show(at + 1);
  choices.forEach(button => { button.onclick = () => choose(button.value); });
  (root.closest(".pyknn-page") ? document : root).addEventListener("keydown", event => {
    const wanted = {ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: Infinity}[event.key];
    if (wanted === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    show(wanted);
  });
  all("nav")[0].hidden = false;
  root.classList.add("live");
  show(0);
});
"""


def whole_page(body: str, words: Wording) -> str:
    return f"""<!DOCTYPE html>
<html lang="{words.say("lang")}"><head><meta charset="utf-8"><title>{words.say("title")}</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<style>body {{ max-width: 88rem; margin: 1rem auto; padding: 0 1rem }}
h1 {{ font: 600 1.1rem system-ui, sans-serif }}
.pyknn nav {{ position: sticky; top: 0; z-index: 1; padding: .4em 0; background: Canvas }}</style>
</head><body class="pyknn-page"><h1>{words.say("title")}</h1>
{body}
</body></html>
"""


def fragment(code: list[str], views: dict[int, str], k: int, words: Wording) -> str:
    """The stepper as HTML that can stand inside any page. `views` has a `view` for each k."""
    choices = " ".join(
        f'<button value="{n}" aria-pressed="{json.dumps(n == k)}">{n}</button>' for n in views
    )
    others = json.dumps({n: views[n] for n in views if n != k}, ensure_ascii=False)
    others = others.replace("<", "\\u003c")  # Or "</script" or "<!--" could end the element.
    # Without the `_ignore` classes, Jupyter would set a label such as $x$ as a formula; and
    # without the last attribute, it would take the arrow keys for itself.
    return f"""<div class="pyknn tex2jax_ignore mathjax_ignore" lang="{words.say("lang")}"
 tabindex="0" data-lm-suppress-shortcuts="true"><style>{STYLE}</style>
<nav hidden><span><button>{words.say("previous")}</button><output></output><button
>{words.say("next")}</button></span><span>k = {choices}</span></nav>
<div class="panes">{code_of(code, "code listing")}<div class="view">{views[k]}</div></div>
<script type="application/json">{others}</script><script>{SCRIPT}</script></div>"""


def view(sections: list[Section], picture: str) -> str:
    """All that depends on k: the steps and the picture."""
    steps = "\n".join(map(html_of, sections))
    return (
        f'<div class="steps" aria-live="polite">{steps}</div><div class="picture">{picture}</div>'
    )


def html_of(section: Section) -> str:
    parts = [
        f"<h3>{escape(section.heading)}</h3>",
        code_of(section.dedented(), "code") if section.code else "",
        *(f'<pre class="plain">{escape(line)}</pre>' for line in section.plain),
        table_of(section) if section.table else "",
        *(f"<pre><b>{escape(value)}</b></pre>" for value in section.values),
        *(f"<p>{escape(note)}</p>" for note in section.notes),
    ]
    lines = escape(json.dumps(section.code))
    data = f'data-key="{section.key}" data-stage="{section.stage}" data-lines="{lines}"'
    return f"<section {data}>{''.join(parts)}</section>"


def code_of(lines: list[str], classes: str) -> str:
    spans = "".join(f"<span>{escape(line)}</span>" for line in lines)
    return f'<pre class="{classes}">{spans}</pre>'


def table_of(section: Section) -> str:
    rows = []
    for i, cells in enumerate(section.table):
        tag = "td" if i else "th"
        starts = [tag if j < section.numeric else f'{tag} class="left"' for j in range(len(cells))]
        rows.append("".join(f"<{s}>{escape(cell)}</{tag}>" for s, cell in zip(starts, cells)))
    return f'<div class="scroll"><table><tr>{"</tr><tr>".join(rows)}</tr></table></div>'
