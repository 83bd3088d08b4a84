"""The parts that both web pages share: the file around a page, its data, and its buttons.

Python works out every value beforehand, and a page's script only chooses what to show. A page
loads no other file. It uses no ids, so one notebook can hold several pages, and it takes its text
colour from its surroundings.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import Any

from ..files import replace_file
from .wording import Wording

STYLE = """
.pyknn { font: 14px/1.4 system-ui, sans-serif; overflow-wrap: anywhere; outline: none }
.pyknn [hidden] { display: none !important }
.pyknn svg { display: block }
.pyknn h3 { margin: 0 0 .5em; font-size: 1.1em; font-weight: 600 }
.pyknn table { margin: 0 0 .6em; border-collapse: collapse; color: inherit; font-size: inherit }
.pyknn :is(th, td) { padding: 0 .5em; text-align: right }
.pyknn th { border-bottom: 1px solid #8888 }
.pyknn button { min-width: 2.3em; padding: .35em .6em; font: inherit; color: inherit;
  cursor: pointer; background: none; border: 1px solid #888; border-radius: .4em }
.pyknn button[aria-disabled=true] { opacity: .4; cursor: default }
.pyknn :is([aria-pressed=true], [aria-current=true]) { background: #e69f0055 }
"""
# In a file of its own, a page fills the window, and its text grows with the window.
FILE_STYLE = """
body { display: flex; flex-direction: column; box-sizing: border-box; height: 100vh; height: 100dvh;
  margin: 0; padding: .6em .8em; font: max(14px, min(1.3vw, 2vh))/1.4 system-ui, sans-serif }
h1 { margin: 0 0 .4em; font-size: 1.2em }
.pyknn-file .pyknn { flex: 1; min-height: 0; font: inherit }
"""


class Page:
    """A web page. Jupyter shows it by itself."""

    def __init__(
        self, kind: str, words: Wording, body: str, style: str, script: str, data: object
    ) -> None:
        """Put together HTML that can stand inside any other page.

        `kind` is "stepper" or "explorer". `data` is what the script reads; it is stored as JSON.
        """
        self._title, self._lang = words.say(f"{kind}.title"), words.say("html_lang")
        # Every "<" is escaped, or else a label such as "</script>" could end the data.
        text = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
        # Without the two `_ignore` classes, Jupyter would show a label such as $x$ as a formula.
        # Without the last attribute, Jupyter would take the arrow keys for itself.
        self._fragment = f"""<div class="pyknn {kind} tex2jax_ignore mathjax_ignore"
 lang="{self._lang}" tabindex="0" data-lm-suppress-shortcuts="true"><style>{STYLE}{style}</style>
{body}
<script type="application/json">{text}</script><script>{script}</script></div>"""

    def html(self) -> str:
        """Return the text of an HTML file that needs no other file."""
        return f"""<!DOCTYPE html>
<html lang="{self._lang}"><head><meta charset="utf-8"><title>{self._title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark"><style>{FILE_STYLE}</style>
</head><body class="pyknn-file"><h1>{self._title}</h1>
{self._fragment}
</body></html>
"""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an HTML file."""
        replace_file(path, self.html())

    def _repr_html_(self) -> str:
        """Return the page for a notebook."""
        return self._fragment

    def __repr__(self) -> str:
        """Tell a user at the prompt how to see the page."""
        return "<a web page: Jupyter shows it, and .save('name.html') writes it>"


def buttons(name: str, choices: Mapping[Any, object], chosen: object) -> str:
    """Return a button for each {value: text} in `choices`. The `chosen` value is pressed."""
    return " ".join(
        f'<button name="{name}" value="{value}" aria-pressed="{json.dumps(value == chosen)}">'
        f"{words}</button>"
        for value, words in choices.items()
    )
