"""Checks the arguments of the public functions, and turns a user's table into plain rows."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from operator import length_hint
from typing import Any

from ..core import inputs
from ..errors import InputError, InputTypeError
from ..textbook import as_list, check_k, check_labels, check_matrix
from .canvas import MAX_CLASSES
from .wording import shorten

# A trace keeps three tables of Python floats, which is about 100 bytes for each value.
MAX_ROWS, MAX_COLUMNS, MAX_VALUES = 250_000, 100_000, 5_000_000
MAX_PIXELS = 10_000  # Each pixel may need a rectangle of its own, in every image of a page.


def within_limits(table: Any, name: str, max_rows: int) -> Any:
    """Return a table, or a list of its rows. A table that is too large is refused, not copied."""
    if len(getattr(table, "shape", ())) == 2:
        check_size(table.shape[0], table.shape[1], max_rows)
        return table
    rows = []
    for row in table if isinstance(table, Iterator) else inputs.rows_of(table, name=name):
        rows.append(row)
        check_size(max(len(rows), length_hint(table)), length_hint(row), max_rows)
    return rows


def check_size(rows: int, columns: int, max_rows: int) -> None:
    """Refuse a table that is too large to show."""
    if rows > max_rows or columns > MAX_COLUMNS or rows * columns > MAX_VALUES:
        raise InputError(
            f"the data has at least {rows:,} rows of {columns:,} columns, too much to show",
            f"use at most {max_rows:,} rows, {MAX_COLUMNS:,} columns and {MAX_VALUES:,} values",
        )


def names_of(table: Any, columns: Iterable[object] | None, width: int) -> list[Any] | None:
    """Return the names in `columns`, or else the table's own names, or else None."""
    if columns is None:
        return inputs.real_names(inputs.table_of(table)[1])
    if isinstance(columns, str):
        raise InputTypeError("columns is one string", "give a list with a name for each column")
    names = as_list(columns, "columns")
    if len(names) != width:
        raise InputError(f"there are {len(names)} names for {width} columns", "give one for each")
    return names


class TwoFeatures:
    """Two columns of a labelled table, as points to draw. The other columns may hold anything.

    width  the number of columns in the whole table
    names  the names of all those columns, or None
    axes   the indices of the two columns. They are the first two unless the user chose others.
    """

    def __init__(self, X: Any, y: Any, columns: Iterable[object] | None, axes: Any) -> None:
        """Check the table and its labels, and pick out the two columns."""
        _, rows = inputs.as_lists((), X)
        if len(rows) == 0 or len(rows[0]) < 2:
            raise InputError("X has no rows, or only one feature", "give two or more columns")
        self.labels, self.width = check_labels(inputs.flat_labels(y), len(rows)), len(rows[0])
        if len(set(self.labels)) > MAX_CLASSES:
            raise InputError(f"y has more than {MAX_CLASSES} classes", "draw fewer")
        self.names = names_of(X, columns, self.width)
        self.axes = check_axes((0, 1) if axes is None else axes, self.names, self.width)
        # We check only the two columns. The other columns become 0 but keep their places, so that
        # an error names the right column.
        blanked = [[x if j in self.axes else 0.0 for j, x in enumerate(row)] for row in rows]
        self.points = [(row[self.axes[0]], row[self.axes[1]]) for row in check_matrix(blanked)]


def check_axes(axes: Iterable[int | str], names: list[Any] | None, width: int) -> list[int]:
    """Return the indices of the two columns that `axes` gives by index or by name."""
    keys = [
        names.index(key) if isinstance(key, str) and names and key in names else key
        for key in as_list(axes, "axes")
    ]
    pair = integers(keys, "axes", "give the indices or the names of two columns, such as (0, 1)")
    if len(pair) != 2 or pair[0] == pair[1] or not all(0 <= j < width for j in pair):
        raise InputError(f"axes is {axes!r}", f"give two different columns from 0 to {width - 1}")
    return pair


def check_shape(shape: Iterable[int], width: int) -> list[int]:
    """Return the number of pixels down and across an image that has `width` pixels in all."""
    pair = integers(shape, "shape", "give the rows and columns of an image, such as (32, 32)")
    if len(pair) != 2 or min(pair) < 1 or pair[0] * pair[1] != width:
        raise InputError(f"shape is {shape!r}", f"give two sides that make {width:,} pixels")
    if width > MAX_PIXELS:
        raise InputError(f"shape has {width:,} pixels", f"use images of at most {MAX_PIXELS:,}")
    return pair


def integers(given: object, name: str, remedy: str) -> list[int]:
    """Return the items of the argument `name` as integers, or refuse the argument."""
    items = as_list(given, name)
    if any(isinstance(item, bool) or not hasattr(item, "__index__") for item in items):
        raise InputTypeError(f"{name} is {given!r}", remedy)
    return [int(item) for item in items]


def check_curve(curve: Mapping[Any, Any]) -> dict[int, Any]:
    """Check one curve, {k: error}, and return it sorted by k."""
    if not curve:
        raise InputError("errors is empty", "give the error for at least one k")
    for k, error in curve.items():
        if not isinstance(error, Real) or not abs(curve[k]) <= sys.float_info.max:
            kind = InputError if isinstance(error, Real) else InputTypeError
            raise kind(f"the error at k = {k} is {shorten(error)}", "give a finite number")
    return dict(sorted((check_k(k, math.inf), error) for k, error in curve.items()))
