"""The values of an exported model: its settings, what it knows about its columns, and its rows.

`standalone.py` says what each value means.
"""

from __future__ import annotations

import math
from typing import Any

from ..core.inputs import plain
from ..core.metrics import METRICS
from ..dataset import Dataset
from ..estimators import KNeighborsClassifier, Neighbors
from ..textbook import check_k
from . import records
from .records import Row
from .scikit import Scaler
from .shrinking import Rounded, filled, single
from .source import Code, definitions, literal

SCALARS = (str, int, float, bool)
BOARD_WHOLE = 2**22  # A board's floats hold every whole number up to this one.


def values_of(model: Neighbors, names: list[Any], scalers: list[Scaler]) -> dict[str, Any]:
    """Return all the values that `standalone.py` declares."""
    dataset, weights = model.dataset_, getattr(model, "weights", None)
    for name, value in ("metric", dataset.settings["metric"]), ("weights", weights):
        if callable(value):
            raise ValueError(f"{name} is a callable and cannot be exported; use a built-in one")
    model.check_params()
    data, ties = data_values(model), bool(getattr(model, "include_ties", False))
    return {
        "KIND": model._estimator_type or "search",
        "K": check_k(model.n_neighbors, dataset.count),
        "WEIGHTED": weights == "distance",
        "TIES": ties,
        "TIE_BREAK": getattr(model, "tie_break", None),
        "CLASSES": list(map(scalar, dataset.ranks())) if data["LABELS"] else [],
        "FITTED": dataset.count,
        "LEARNT": [],
        **column_values(dataset, names, scalers),
        **metric_values(dataset, data["POWER"]),
        **margins(dataset, ties),
        **data,
    }


def column_values(dataset: Dataset, names: list[Any], scalers: list[Scaler]) -> dict[str, Any]:
    """Return the values that turn a user's row into a point."""
    encoder, width = dataset.encoder(), dataset.columns.width
    if names and len(names) != width:
        raise ValueError(f"there are {len(names)} names for {width} columns; give one each")
    if scalers and encoder.positions:
        raise ValueError("categories that have passed through a scaler cannot be exported")
    offsets, spans = scaling_of(dataset)
    divisor = "span * span" if dataset.metric.power == 2 else "span"
    return {
        "WIDTH": width,
        "COLUMNS": list(map(column_name, names)),
        "SCALERS": [list(map(unpacked, scaler)) for scaler in scalers],
        "FILLS": encoder.fills and like_a_row(encoder.fills),
        # The code of a category is its position in the one-hot row, as in the library's points.
        "CODES": {
            j: {category(each): int(encoder.positions[j][code]) for each, code in known.items()}
            for j, known in dataset.columns.codes.items()
        },
        "SOURCES": [*encoder.numeric, *encoder.positions],
        "NUMBERS": len(encoder.numeric),
        "ONE_HOT_WIDTH": encoder.one_hot_width,
        "OFFSETS": like_a_row(offsets),
        "SPANS": spans and unpacked(spans),
        "DIVISORS": Code(f'[{divisor} or float("inf") for span in SPANS]'),
    }


def scaling_of(dataset: Dataset) -> tuple[list[float], list[float]]:
    """Return the offset and the span of each column of a point, or empty lists."""
    offsets, spans = dataset.encoder().scaling or ([], [])
    codes = len(dataset.columns.codes) if spans else 0  # Scaling must leave a code as it is.
    return offsets + [0.0] * codes, spans + [1.0] * codes


def has_fractional_fill(dataset: Dataset) -> bool:
    """Return True if a median such as 1767248897.5 has filled a column of whole numbers.

    That one fraction makes the export store the column as floats, which a board would round.
    """
    fills, rows = dataset.encoder().fills, dataset.store.rows[: dataset.count]
    large = [j for j, fill in enumerate(fills) if abs(fill) > BOARD_WHOLE and fill % 1]
    columns = ([row[j] for row in rows] for j in large)
    return any(
        any(map(math.isnan, column)) and all(math.isnan(x) or x.is_integer() for x in column)
        for column in columns
    )


def metric_values(dataset: Dataset, power: float | None) -> dict[str, Any]:
    """Return the values that come from the metric's record. `power` is the one that search uses."""
    metric = dataset.metric
    # The smallest ordinary float is 2**-1022 on a PC, and 2**-126 on a board.
    underflows = metric.underflow, metric.underflow ** (126 / 1022)
    return {
        "PREPARE": metric.prepare and function_name(metric.prepare),
        "DISTANCE": distance_of(dataset, power),
        "UNDERFLOW": Code(f"{unpacked(underflows)}[1 if IS_BOARD else 0]"),
    }


def margins(dataset: Dataset, ties: bool) -> dict[str, Any]:
    """Return the margins of a total, which is an approximate distance without its root.

    They are those of `Metric.margins`, for the floats of whichever runtime imports the file.
    """
    power = 1 if dataset.metric.power == math.inf else dataset.metric.power
    if not power:
        # A count is exact. The rows come in order, so a later row must be nearer to matter.
        return {"RELATIVE": 1, "ABSOLUTE": 0 if ties else -1}
    # A category adds up to two terms to a sum. A 30-bit float cuts digits off and does not round
    # them, which doubles the error. The term with PRECISION / 2 is for `margin_for`.
    roundings = round((dataset.metric.margins(2 * dataset.columns.width)[0] - 1) * 2**54)
    factor = f"1 + {roundings} / 2.0**PRECISION + 2 / 2.0 ** (PRECISION / 2)"
    # Terms that underflow lose less than this. With a power below 1, the root underflows first.
    on_board, on_pc = -75 * min(power, 1), -990 * min(power, 1)
    return {
        "RELATIVE": Code(f"({factor}) ** {min(max(power, 1), 1e9):g}"),
        "ABSOLUTE": Code(f"2.0 ** ({on_board:g} if IS_BOARD else {on_pc:g})"),
    }


def distance_of(dataset: Dataset, power: float | None) -> Code:
    """Return the source of the reference distance between two points."""
    metric = dataset.metric
    if metric.name in METRICS:
        distance: str = function_name(metric.distance)
    else:  # Only Minkowski's record is made anew, for each p.
        distance = f"lambda a, b, add=add_up: minkowski(a, b, {literal(metric.power)}, add)"
    if power is None or not dataset.columns.codes:
        return Code(distance)
    # `one_hot_distance` leaves out the one-hot columns that are equal, and passes `add`.
    if power == 0:
        distance = "lambda a, b, add: sum([x != y for x, y in zip(a, b)]) / ONE_HOT_WIDTH"
    elif power == math.inf:
        distance = f"lambda a, b, add: {distance}(a + [0.0], b + [0.0])"
    return Code(f"lambda p, q: one_hot_distance({distance}, p, q, NUMBERS, ONE_HOT_WIDTH)")


def function_name(function: Any) -> Code:
    """Return the name of a metric's function, which must be one that can be copied."""
    if function.__name__ not in definitions():
        raise ValueError(f"{function.__name__} cannot be exported; define it in core/metrics.py")
    return Code(function.__name__)


def data_values(model: Neighbors) -> dict[str, Any]:
    """Return the values that hold the rows and their labels."""
    dataset, spans = model.dataset_, scaling_of(model.dataset_)[1]
    points = dataset.index().points[: dataset.count]
    stored, power = rows_to_store(dataset, points)
    is_raw = stored is not points
    if isinstance(model, Rounded):
        stored = [list(map(single, row)) for row in stored]
    labels, by_row = numbered_labels(model)
    # Of equal rows, only the first k can ever be neighbours, unless tied rows vote too.
    copies = dataset.count if getattr(model, "include_ties", False) else model.n_neighbors or 1
    measured, codes = stored if power is None else points, len(dataset.columns.codes)
    values = records.pack(stored, measured, by_row, copies, bool(power), codes)
    if is_raw and spans:  # A constant column never counts.
        values["ORDER"] = tuple(j for j in values["ORDER"] if spans[j])
    # `export` reads LARGEST, to see whether the range of a board's floats is enough.
    largest = [max(map(abs, column)) for column in (*zip(*stored), by_row)]
    return {**values, "RAW": is_raw, "POWER": power, "LABELS": labels, "LARGEST": largest + spans}


def rows_to_store(dataset: Dataset, points: list[Row]) -> tuple[list[Row], float | None]:
    """Return the rows that DATA will hold, and the power by which search may bound them, or None.

    DATA holds the points, which are ready to be measured, or else the raw rows, which are not yet
    scaled or prepared. Raw rows often take fewer bytes, and search can scale their differences.
    """
    metric, encoder, (offsets, spans) = dataset.metric, dataset.encoder(), scaling_of(dataset)
    # The library's points have a column for each category, if the metric needs all the zeros.
    needs_raw = bool(encoder.positions and not encoder.metric.categories)
    if not (spans or needs_raw):
        return points, metric.power
    raw: list[Row] = [
        [row[j] for j in encoder.numeric] + [at[row[j]] for j, at in encoder.positions.items()]
        for row in (filled(dataset, i) for i in range(dataset.count))
    ]
    # A board scales a query with fewer digits than a PC scaled the rows. A norm, which has a power
    # of 1 or more, hardly notices that, unless the values are as large as timestamps. In the other
    # cases the board must scale the rows itself.
    is_norm = (metric.power or 0) >= 1
    needs_raw = needs_raw or not is_norm or max(map(abs, offsets)) > BOARD_WHOLE
    # With moderate spans, a difference overflows or underflows only if its scaled value does too.
    is_moderate = all(1e-9 < span < 1e15 for span in spans if span)
    if is_norm and is_moderate and not metric.prepare:
        is_narrower = records.row_bytes(raw) < records.row_bytes(points)
        return raw if needs_raw or is_narrower else points, metric.power
    return (raw, None) if needs_raw else (points, metric.power)


def numbered_labels(model: Neighbors) -> tuple[list[Any], Row]:
    """Return the different labels, and each row's number among them or else its target."""
    given = model.dataset_.labels[: model.n_samples_fit_] or [0] * model.n_samples_fit_
    if not isinstance(model, KNeighborsClassifier):
        return [], given
    # 1 and 1.0 are one class, but each must come back as it was given. So their text counts.
    numbers: dict[str, int] = {}
    by_row = [numbers.setdefault(literal(scalar(label)), len(numbers)) for label in given]
    return list(map(Code, numbers)), by_row


def unpacked(numbers: Row) -> Code:
    """Return source text for a tuple of numbers. Whole numbers among them become ints."""
    types = records.types_of([numbers])
    packed = literal(records.packed([numbers], types))
    return Code(f"struct.unpack({records.layout(types)!r}, {packed})")


def like_a_row(numbers: list[float]) -> Code:
    """Return source text for numbers that are used with the values of a row.

    A board gets a large number as the nearest int. Its nearest float could be far away.
    """
    on_board = [round(x) if abs(x) > BOARD_WHOLE else x for x in numbers]
    choice = "" if on_board == numbers else f"{unpacked(on_board)} if IS_BOARD else "
    return Code(f"list(map(as_number, {choice}{unpacked(numbers)}))")


def column_name(name: Any) -> Any:
    """Return a name as plain data. A tuple, as in a MultiIndex, stays a tuple."""
    if type(name) is tuple:
        return tuple(map(column_name, name))
    return plain(name) if type(plain(name)) in SCALARS else str(name)


def category(value: Any) -> Any:
    """Return a category as plain data. A board could round a large float, but not an equal int."""
    if isinstance(value, float) and value.is_integer() and abs(value) > BOARD_WHOLE:
        return int(value)
    return None if value is None else scalar(value, "category")


def scalar(value: Any, noun: str = "label") -> Any:
    """Return a label as one of Python's own simple values, or refuse it."""
    if type(plain(value)) not in SCALARS:
        raise TypeError(
            f"the {noun} {value!r:.40} is a {type(value).__name__} and cannot be exported; "
            "use str, int, float or bool"
        )
    return plain(value)
