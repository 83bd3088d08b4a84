"""Reading the row that is typed after `--point`."""

from __future__ import annotations

import csv
import re
from typing import Any

from ..errors import InputError, located
from ..tables import Table
from ..tables.cells import DecimalMarks, is_missing, is_number, quote, to_number, to_texts
from ..tables.table import has_fractions
from .terminal import say

CHINESE_COMMA = "\uff0c"


def read_numbers(text: str, width: int) -> list[float]:
    """Return a point that may hold only numbers."""
    return [number_in(cell, place) for place, cell in enumerate(cells_of(text, width))]


def read_point(text: str, table: Table) -> list[Any]:
    """Return a point as a row of the table. The text has the features in the file's order."""
    features = table.roles.features
    cells = cells_of(text, len(features))
    place_of = {j: place for place, j in enumerate(sorted(features))}
    marks = DecimalMarks(";" in text or table.sheet.delimiter == ";")
    row: list[Any] = []
    for i, j in enumerate(features):
        cell = cells[place_of[j]]
        if i in table.categories:
            row += to_texts([cell], table.categories[i], False)
            if row[-1] and row[-1] not in table.categories[i]:
                say(f"--point {text}: no row has {quote(cell)} for {table.columns[i]}")
        elif is_missing(cell):
            row.append(None)
            say(f"--point {text}: {table.columns[i]} is missing")
        else:
            row.append(number_in(cell, place_of[j]))
            was_whole = not has_fractions(table.values[j])
            marks.see([cell], lambda _: {"file": f"--point {text}"}, was_whole)
    if marks.faults():
        raise marks.faults()[0]
    return row


def cells_of(text: str, width: int) -> list[str]:
    """Split a point at its commas, or at its semicolons if it has any.

    A row of numbers may also be written as a Python list, or with Chinese commas.

    >>> cells_of("[1, 2]", 2), cells_of("1,5; red", 2)
    (['1', '2'], ['1,5', 'red'])
    """
    cells = text.strip("[] ").replace(CHINESE_COMMA, ",").split(",")
    if len(cells) != width or not all(is_number(cell.strip()) for cell in cells):
        delimiter = ";" if ";" in re.sub(r'"[^"]*"', "", text) else ","
        one_line = " ".join(text.splitlines())
        cells = next(csv.reader([one_line], delimiter=delimiter, skipinitialspace=True))
    if len(cells) != width:
        hint = ", between ASCII commas" if CHINESE_COMMA in text else ""
        remedy = f"give one for each of {width} features{hint}"
        raise InputError(f"--point has {len(cells)} value(s)", remedy)
    return list(map(str.strip, cells))


def number_in(cell: str, place: int) -> float:
    """Return the cell as a number. An error says which of the point's values it is."""
    try:
        return to_number(cell)
    except ValueError as error:
        raise located(error, file="--point", value=place + 1) from None
