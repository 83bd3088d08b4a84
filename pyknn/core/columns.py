"""What is learnt about the columns: their categories, fill values and scaling.

A dataset keeps each row as floats, with a code for a category and NaN for a missing number.
Exported models carry `coded`, `expanded` and what they call, so those must run on MicroPython.
"""

from __future__ import annotations

import math
from itertools import zip_longest

from ..errors import InputError, InputTypeError
from ..textbook import rescale
from .inputs import is_missing, plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from .inputs import Names

    Column = Sequence[float]
    Scaling = tuple[list[float], list[float]]  # (offsets, spans); a span of 0 marks a constant
    Extent = tuple[list[float], list[float]]  # (lowest, highest) value of each column
    Codes = dict[int, dict[Any, int]]  # For a categorical column, the code of each category.
    Layout = tuple[list[int], list[tuple[int, list[int]]]]  # See `layout_of`.

SCALES = (None, "minmax", "standard")
MAX_CATEGORIES = 1000  # Each is a column of every row.


def check_scale(scale: str | None) -> None:
    if scale not in SCALES:
        raise ValueError(f"scale is {scale!r}; use None, 'minmax' or 'standard'")


def coded(row: list[Any], codes: Codes, impute: bool) -> tuple[list[Any], list[int]]:
    """The row with its categories as codes, -1 for an unseen one, and with 0 for any number that
    is to be filled in; and the columns of those."""
    values, gaps = list(row), []
    for j, value in enumerate(row):
        if j in codes:
            values[j] = codes[j].get(None if is_missing(value) else value, -1)
            if values[j] < 0:
                check_unseen(value, codes[j])
        elif impute and is_missing(value):
            values[j] = 0
            gaps.append(j)
    return values, gaps


def check_unseen(category: Any, known: Iterable[Any]) -> None:
    """Refuse 2.0 where the data has "2", or True where it has "True": it would match nothing."""

    def spelt(value: Any) -> str:
        return str(int(value) if isinstance(value, float) and value % 1 == 0 else value)

    for other in known:
        if other is not None and category is not None and spelt(other) == spelt(category):
            raise ValueError(f"has {repr(category)} where the data has {repr(other)}; convert it")


def expanded(row: Column, fills: Column, scaling: Scaling | None, layout: Layout) -> list[float]:
    """A row as it is measured: its numbers, filled and scaled, and then its one-hot columns."""
    numeric, one_hot = layout
    values = [row[j] if row[j] == row[j] else fills[j] for j in numeric]
    if scaling:
        values = rescale(values, scaling[0], scaling[1])
    for j, order in one_hot:
        values += [1.0 if row[j] == code else 0.0 for code in order]
    return values


def layout_of(width: int, codes: Codes) -> Layout:
    """(the numeric columns, (column, its codes in order) for each categorical one).

    Categories are sorted, so the order of the rows cannot change the last bit of a distance.
    """

    def key(category: Any) -> tuple[bool, Any]:
        is_number = isinstance(category, (int, float))
        return not is_number, category if is_number else repr(category)

    one_hot = [(j, [codes[j][each] for each in sorted(codes[j], key=key)]) for j in sorted(codes)]
    return [j for j in range(width) if j not in codes], one_hot


def categorical_columns(features: Any, rows: list[list[Any]], names: Names) -> list[int]:
    """The columns that `categorical_features` stands for."""
    width = len(rows[0])
    if isinstance(features, str) and features == "auto":
        return [j for j, column in enumerate(zip_longest(*rows)) if is_text(column, j)]
    if isinstance(features, str):
        raise ValueError(f"categorical_features is {features!r}; give 'auto' or a list of columns")
    found = []
    for key in features:
        if type(key) is int and -width <= key < width:
            found.append(key % width)
        elif type(key) is not bool and names and key in names:
            found.append(names.index(key))
        else:
            hint = f"{'a name or ' if names else ''}an index below {width}"
            raise ValueError(f"categorical_features: {key!r} is not a column; give {hint}")
    return found


def is_text(column: Sequence[Any], j: int) -> bool:
    """True if a tenth of the values are text. Fewer are strays among numbers, to be refused."""
    values = [value for value in column if not is_missing(value)]
    if not 10 * sum(isinstance(value, str) for value in values) >= len(values) > 0:
        return False
    # Measurements that were read as text, perhaps with a mark for gaps, would lose their order.
    distinct = set(map(str, values))
    numbers = [text for text in distinct if text.lstrip(" -").replace(".", "", 1).isdecimal()]
    is_measured = len(numbers) > 20 or any(float(text.lstrip(" -")) % 1 for text in numbers)
    if is_measured and len(distinct) - len(numbers) <= max(1, len(numbers) // 10):
        cause = "it holds text that reads as numbers; convert it, with None for the gaps"
        raise InputError(cause, ("categorical_features", [j]), column=j)
    return True


def learn_categories(row: list[Any], codes: Codes) -> None:
    """Give a code to each category of the row that has none."""
    for j, known in codes.items():
        if j < len(row):
            try:
                known.setdefault(None if is_missing(row[j]) else plain(row[j]), len(known))
            except TypeError:
                cause = f"{row[j]!r:.40} cannot be a category; use text or a number"
                raise InputTypeError(cause, column=j) from None
            if len(known) > MAX_CATEGORIES:
                cause = f"there are over {MAX_CATEGORIES:,} categories; drop the column"
                raise InputError(cause, column=j)


def median(column: Column) -> float:
    """The median of the values that are not missing; 0 if all are."""
    values = sorted([x for x in column if x == x]) or [0.0]
    low, high = values[(len(values) - 1) // 2], values[len(values) // 2]
    return (low + high) / 2 if math.isfinite(low + high) else low / 2 + high / 2


def extent_of(scale: Any, columns: Iterable[Column], before: Extent | None = None) -> Extent:
    """The columns' extent, joined with an earlier one. Refuses what `scale` could not serve."""
    ends = [(min(column, default=math.inf), max(column, default=-math.inf)) for column in columns]
    lows, highs = [low for low, _ in ends], [high for _, high in ends]
    if before:
        lows, highs = list(map(min, before[0], lows)), list(map(max, before[1], highs))
    for j, (low, high) in enumerate(zip(lows, highs)):
        if scale and high - low == math.inf:
            raise InputError("its range overflows a 64-bit float; divide it first", column=j)
        if scale == "standard" and low < high and not 1e-140 < high - low < 1e140:
            raise InputError("its variance overflows or underflows; rescale it first", column=j)
    return lows, highs


def learn_scaling(scale: Any, columns: Iterable[Column], extent: Extent) -> Scaling:
    """Even without a `scale`, a column that has no values gets a span of 0, and so never counts."""
    pairs = []
    for column, low, high in zip(columns, *extent):
        if low > high or not scale:
            pairs.append((0.0, float(low <= high)))
        elif scale == "standard" and low < high:
            pairs.append(mean_and_deviation(column))
        else:
            pairs.append((low, high - low))
    return [offset for offset, _ in pairs], [span for _, span in pairs]


def mean_and_deviation(column: Column) -> tuple[float, float]:
    # `fsum` rounds once, so neither the order of the rows nor the runtime changes a bit.
    mean = math.fsum(column) / len(column)
    return mean, math.sqrt(math.fsum([(x - mean) * (x - mean) for x in column]) / len(column))
