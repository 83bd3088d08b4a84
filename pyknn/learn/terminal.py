"""The trace as text, at most 100 columns wide."""

from __future__ import annotations

from itertools import zip_longest

from ..text import pad, width_of
from .names import wrap
from .trace import Section, Table

WIDTH = 100
INDENT = "    "


def text_of(sections: list[Section]) -> str:
    return "\n\n".join("\n".join(lines_of(section)) for section in sections)


def lines_of(section: Section) -> list[str]:
    body = [
        *section.code,
        *(aligned(section.table) if section.table else []),
        section.value,
        *(line for note in section.notes for line in wrap(note, WIDTH - len(INDENT))),
    ]
    return wrap(section.heading, WIDTH) + [INDENT + line for line in body if line]


def aligned(table: Table) -> list[str]:
    widths = [max(map(width_of, column)) for column in zip_longest(*table.rows, fillvalue="")]
    to_right = [side == ">" for side in table.align]
    return ["  ".join(map(pad, row, widths, to_right)).rstrip() for row in table.rows]
