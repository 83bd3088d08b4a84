"""A fitted model as one Python file that needs no pyknn."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterable, Sequence
from typing import Any

from .. import __version__
from ..core.inputs import plain
from ..dataset import Dataset
from ..estimators import KNeighborsClassifier, KNeighborsRegressor, Neighbors, Predictor
from ..textbook import check_k
from . import records, source
from .records import Row
from .scikit import Scaler, unwrap
from .shrinking import check_shrinkable, measured_rows, shrink
from .standalone import expanded

__all__ = ["export", "shrink"]

HEADER = '''"""A k-nearest-neighbours model, exported by pyknn {version}.

Call {calls} with a list of {width} values.
It runs on CPython, PyPy and MicroPython. The settings and the data follow the code.
"""

import math
import struct'''
FOR_SLICES = '\n\nif hasattr(math, "dist"):  # MicroPython has neither.\n    import operator'
LINE_BYTES = 256


def export(
    model: Any, *, columns: Sequence[str] | None = None, max_bytes: int | None = None
) -> str:
    """Return the source of a module that gives the model's answers, one row at a time.

    `columns` names the features of a model that was fitted on plain rows. With `max_bytes`, a
    classifier whose data is larger is shrunk until it fits, which changes its answers.

    >>> model = KNeighborsClassifier(1).fit([[0, 0], [5, 5]], ["near", "far"])
    >>> module = {}
    >>> exec(export(model), module)
    >>> module["predict"]([4, 5]), module["kneighbors"]([4, 5])
    ('far', ([1.0], [1]))
    """
    model, scalers, names = unwrap(model)
    names = (names or model.dataset_.columns.names) if columns is None else list(columns)
    if max_bytes is not None:
        model = shrink_to_fit(model, max_bytes, scalers)
    values = values_of(model, names, scalers)
    public = ["predict"] * isinstance(model, Predictor) + ["kneighbors"]
    public += ["predict_proba"] * values["CLASSIFIES"]
    calls = " or ".join(f"{name}(row)" for name in public)
    header = HEADER.format(version=__version__, calls=calls, width=values["WIDTH"])
    code = source.gather([*public, "learn"], values)
    return "\n\n\n".join([header + FOR_SLICES * values["BY_SLICES"], *code]) + "\n"


def shrink_to_fit(model: Any, max_bytes: int, scalers: Sequence[Scaler] = ()) -> Any:
    """The model itself if its data fits, and else a shrunk one that nearly fills the budget."""
    check_shrinkable(model, "max_bytes", max_bytes)
    fewest, count = len(model.classes_), model.n_samples_fit_
    small, size, tries = model, data_bytes(model, scalers), 0
    while size > max_bytes or (0 < tries < 3 and size < 0.95 * max_bytes):
        if count == fewest and size > max_bytes:
            raise ValueError(
                f"{max_bytes:,} bytes are too few: one row for each of the {fewest} classes "
                f"takes {size:,}; allow that many"
            )
        count = max(fewest, min(count * max_bytes * 99 // (size * 100), model.n_samples_fit_ - 1))
        small, tries = shrink(model, count), tries + 1
        size = data_bytes(small, scalers)
    return small


def data_bytes(model: Neighbors, scalers: Sequence[Scaler] = ()) -> int:
    """The size of a model's exported rows, labels' numbers, tree and scaling."""
    values = data_values(model)
    scaling = [*scaling_of(model.dataset_), *(part for step in scalers for part in step)]
    return len(values["DATA"]) + len(values["FORKS"]) + 8 * sum(map(len, scaling))


def values_of(model: Neighbors, names: Any, scalers: list[Scaler]) -> dict[str, Any]:
    """All that `standalone` declares: the switches as bools, and the values as source text."""
    used = {"metric": model.dataset_.settings["metric"], "weights": getattr(model, "weights", None)}
    for name, value in used.items():
        if callable(value):
            raise ValueError(f"{name} is a callable and cannot be exported; use a built-in one")
    model.check_params()
    data = data_values(model)
    return {
        **column_values(model, names, scalers),
        **metric_values(model, data["UNSCALED_DATA"]),
        **vote_values(model),
        **{name: x if type(x) is bool else literal(x) for name, x in data.items()},
    }


def column_values(model: Neighbors, names: Any, scalers: list[Scaler]) -> dict[str, Any]:
    dataset = model.dataset_
    if names and len(names) != dataset.columns.width:
        raise ValueError(
            f"there are {len(names)} names for {dataset.columns.width} columns; give one each"
        )
    if scalers and dataset.columns.codes:
        raise ValueError("categories that have passed through a scaler cannot be exported")
    offsets, spans = scaling_of(dataset)
    codes = (f"({j}, {category_codes(known)})" for j, known in dataset.columns.codes.items())
    return {
        "NAMED": bool(names),
        "PIPED": bool(scalers),
        "MIXED": bool(dataset.columns.codes or dataset.impute),
        "SCALED": bool(spans),
        "WIDTH": str(dataset.columns.width),
        "COLUMNS": listed(map(column_name, names or ())),
        "SCALERS": listed(listed(map(floats, scaler)) for scaler in scalers),
        "CODES": f"dict({listed(codes)})",
        "FILLS": floats(dataset.encoder().fills),
        "LAYOUT": literal(layout_of(dataset)),
        "OFFSETS": floats(offsets),
        "SPANS": floats(spans),
        "ONCE_SCALED": literal("once scaled " if dataset.encoder().scaling else ""),
    }


def layout_of(dataset: Dataset) -> tuple[list[int], list[tuple[int, list[int]]]]:
    encoder = dataset.encoder()
    return encoder.numeric, [(j, list(map(int, at))[:-1]) for j, at in encoder.positions.items()]


def scaling_of(dataset: Dataset) -> tuple[list[float], list[float]]:
    """(offsets, spans) of the measured columns, one-hot ones too; or none if they do nothing."""
    offsets, spans = dataset.encoder().scaling or ([], [])
    if not dataset.scale and all(spans):
        return [], []
    one_hot = sum(map(len, dataset.columns.codes.values()))
    return offsets + [0.0] * one_hot, spans + [1.0] * one_hot


def metric_values(model: Neighbors, unscaled: bool) -> dict[str, Any]:
    metric = model.dataset_.metric
    relative, absolute = metric.margins(model.dataset_.encoder().one_hot_width + 1)
    with_power = "lambda a, b: minkowski(a, b, POWER)"
    shape = {2: "ball", 1: "diamond", math.inf: "cube", 0: "hash"}.get(metric.power or 0)
    is_general = shape is None
    divisor = "span * span" if shape == "ball" else "span"
    return {
        **{name.upper(): name == shape for name in ("ball", "diamond", "cube", "hash")},
        "BY_DIST": shape == "ball" and not unscaled,
        "BY_SLICES": shape in ("diamond", "hash") and not unscaled,
        "DIVISORS": f'[{divisor} or float("inf") for span in SPANS]',
        "PREPARED": metric.prepare is not None,
        "PREPARE": getattr(metric.prepare, "__name__", "None"),
        "DISTANCE": with_power if is_general else metric.distance.__name__,
        "POWER": literal(metric.power if is_general else 1),
        "UNDERFLOW": literal(metric.underflow),
        # A little more than the metric asks, for the roundings of scaling and of `widen`.
        "RELATIVE": literal(relative + 2.0**-46),
        "ABSOLUTE": literal(absolute + 2.0 ** (-300 if unscaled else -1060)),
    }


def vote_values(model: Neighbors) -> dict[str, Any]:
    classifies = isinstance(model, KNeighborsClassifier)
    ties = bool(getattr(model, "include_ties", False))
    return {
        "CLASSIFIES": classifies,
        "REGRESSES": isinstance(model, KNeighborsRegressor),
        "WEIGHTED": getattr(model, "weights", None) == "distance",
        "RANKED": classifies and (ties or getattr(model, "tie_break", None) == "smallest"),
        "NEAREST_WINS": getattr(model, "tie_break", None) == "nearest",
        "TIES": ties,
        "POOLED": ties and classifies,  # A mean depends on the order of its terms.
        "K": str(check_k(model.n_neighbors, model.n_samples_fit_)),
        "LABELS": listed(numbered_labels(model)[0]),
        "CLASSES": listed(map(scalar, model.dataset_.ranks() if classifies else ())),
        "RANKS": "{label: rank for rank, label in enumerate(CLASSES)}",
        "FITTED": str(model.n_samples_fit_),
        "LEARNT": "[]",
    }


def numbered_labels(model: Neighbors) -> tuple[list[str], Row]:
    """(the distinct labels as source text, each row's number among them or else its target)"""
    count = model.n_samples_fit_
    given = model.dataset_.labels[:count] or [0] * count
    if not isinstance(model, KNeighborsClassifier):
        return [], given
    numbers: dict[str, int] = {}  # By spelling: 1 and 1.0 are one class, yet come back as given.
    by_row = [numbers.setdefault(text, len(numbers)) for text in map(scalar, given)]
    return list(numbers), by_row


def data_values(model: Neighbors) -> dict[str, Any]:
    dataset, spans = model.dataset_, scaling_of(model.dataset_)[1]
    measured: list[Row] = measured_rows(dataset)
    stored = min(measured, unscaled_rows(dataset) or measured, key=records.row_bytes)
    copies = dataset.count if getattr(model, "include_ties", False) else model.n_neighbors or 1
    values = records.pack(
        stored, measured, numbered_labels(model)[1], copies, bool(dataset.metric.power)
    )
    if stored is not measured:  # A constant column never counts.
        values["ORDER"] = tuple(j for j in values["ORDER"] if spans[j])
    return {"UNSCALED_DATA": stored is not measured, **values}


def unscaled_rows(dataset: Dataset) -> list[Row]:
    """The rows before scaling, if search can scale their gaps instead: the metric must be a norm,
    and the numbers so moderate that no gap overflows or underflows where its scaled one would not.
    """
    metric, (offsets, spans) = dataset.metric, scaling_of(dataset)
    if not (spans and metric.power) or metric.prepare or metric.power < 1:
        return []
    if not all(1e-50 < abs(x) < 1e50 for x in offsets + spans if x):
        return []
    fills = dataset.encoder().fills
    return [expanded(row, fills, layout_of(dataset)) for row in dataset.store.rows[: dataset.count]]


# Values as source text. Whatever they hold, they stay data.


def literal(value: Any) -> str:
    if type(value) is float:
        return floats([value]) + "[0]"
    if type(value) is bytes and len(value) > LINE_BYTES:
        starts = range(0, len(value), LINE_BYTES)
        return "(\n" + "".join(f"    {value[at : at + LINE_BYTES]!r}\n" for at in starts) + ")"
    return ascii(value)


def floats(values: Row) -> str:
    return f"floats({literal(struct.pack(f'<{len(values)}d', *values))})"


def listed(items: Iterable[str]) -> str:
    return "[\n" + "".join(f"    {item},\n" for item in items) + "]"


def column_name(value: Any) -> str:
    """Names of an odd type become text."""
    return literal(plain(value) if type(plain(value)) in (str, int, float, bool) else str(value))


def category_codes(known: dict[Any, int]) -> str:
    keys = ("None" if key is None else scalar(key, "category") for key in known)
    return "{" + ", ".join(f"{key}: {code}" for key, code in zip(keys, known.values())) + "}"


def scalar(value: Any, noun: str = "label") -> str:
    value = plain(value)
    if type(value) not in (str, int, float, bool):
        raise TypeError(
            f"the {noun} {value!r:.40} is a {type(value).__name__} and cannot be exported; "
            "use str, int, float or bool"
        )
    return literal(value)
