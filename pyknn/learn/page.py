"""The trace as HTML. It takes its text colour from the page, so it suits light and dark ones."""

from __future__ import annotations

from html import escape

from .trace import Section

STYLE = """
.pyknn { max-width: 58rem; font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
.pyknn svg { display: block; max-width: 100%; height: auto; margin: 0 0 1.2em }
.pyknn section { padding: .9em 0; border-top: 1px solid #8884 }
.pyknn h3 { margin: 0 0 .5em; font-size: 1em; font-weight: 600 }
.pyknn pre, .pyknn table { font: 13px/1.6 ui-monospace, Menlo, Consolas, monospace }
.pyknn pre { margin: .5em 0; white-space: pre-wrap; color: inherit; background: none }
.pyknn pre.code { padding: .5em .8em; border-radius: 6px; background: #8882 }
.pyknn pre span + span { opacity: .7 }
.pyknn .scroll { overflow-x: auto }
.pyknn table { margin: .3em 0; border-collapse: collapse; color: inherit }
.pyknn th, .pyknn td { padding: .1em .8em; text-align: right; white-space: pre }
.pyknn th { border-bottom: 1px solid #8888 }
.pyknn table .left { text-align: left }
.pyknn p { margin: .5em 0; padding: .3em .8em; border-left: 3px solid #e69f00 }
"""


def whole_page(body: str, title: str) -> str:
    return (
        '<!DOCTYPE html>\n<html><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta name="color-scheme" content="light dark">\n<title>{title}</title>\n'
        "<style>body { max-width: 58rem; margin: 2rem auto; padding: 0 1rem }\n"
        "h1 { font: 600 1.6rem system-ui, sans-serif }</style>\n"
        f"</head><body>\n<h1>{title}</h1>\n{body}\n</body></html>\n"
    )


def fragment(picture: str, sections: list[Section], lang: str) -> str:
    """The picture and the trace as HTML that can stand inside any page, such as a notebook."""
    # Without the last two classes, Jupyter would set a label such as $x$ as a formula.
    start = f'<div class="pyknn tex2jax_ignore mathjax_ignore" lang="{lang}">'
    parts = [start, f"<style>{STYLE}</style>", picture, *map(html_of, sections), "</div>"]
    return "\n".join(parts)


def html_of(section: Section) -> str:
    code = "\n".join(f"<span>{escape(line)}</span>" for line in section.code)
    parts = [
        f"<h3>{escape(section.heading)}</h3>",
        code and f'<pre class="code">{code}</pre>',
        table_of(section) if section.table else "",
        section.value and f"<pre><b>{escape(section.value)}</b></pre>",
        *(f"<p>{escape(note)}</p>" for note in section.notes),
    ]
    return f"<section>{''.join(parts)}</section>"


def table_of(section: Section) -> str:
    rows = []
    for i, cells in enumerate(section.table):
        tag = "td" if i else "th"
        starts = [tag if j < section.numeric else f'{tag} class="left"' for j in range(len(cells))]
        rows.append("".join(f"<{s}>{escape(cell)}</{tag}>" for s, cell in zip(starts, cells)))
    return f'<div class="scroll"><table><tr>{"</tr><tr>".join(rows)}</tr></table></div>'
