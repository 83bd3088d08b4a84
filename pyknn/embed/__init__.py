"""A fitted model as one Python file that needs no pyknn."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from itertools import chain

from .. import __version__
from ..core.metrics import Metric
from ..estimators import KNeighborsClassifier, Neighbors, Predictor
from ..textbook import check_k
from . import literals, source

HEADER = '''"""A k-nearest-neighbours model, exported by pyknn {version}.

Call {calls} with a list of {width} numbers.
It runs on CPython, PyPy and MicroPython. The settings and the data follow the code.
"""

import math
import struct
from binascii import a2b_base64'''


def export(model: Neighbors, *, columns: Sequence[str] | None = None) -> str:
    """Return the source of a module that gives the model's answers, one row at a time.

    `columns` names the features of a model that was fitted on plain rows.

    >>> model = KNeighborsClassifier(1).fit([[0, 0], [5, 5]], ["near", "far"])
    >>> module = {}
    >>> exec(export(model), module)
    >>> module["predict"]([4, 5]), module["kneighbors"]([4, 5])
    ('far', ([1.0], [1]))
    """
    check_exportable(model)
    dataset = model.dataset_
    public = ["predict"] * isinstance(model, Predictor) + ["kneighbors"]
    public += ["predict_proba"] * isinstance(model, KNeighborsClassifier)
    calls = " or ".join(f"{name}(row)" for name in public)
    header = HEADER.format(version=__version__, calls=calls, width=dataset.width)
    values = {**search_values(model, columns), **vote_values(model), **data_values(model)}
    assignments = "\n".join(f"{name} = {value}" for name, value in values.items())
    functions = source.functions_for([*public, dataset.metric.name.split()[0], "floats"])
    return "\n\n\n".join([header, *functions, assignments]) + "\n"


def check_exportable(model: Neighbors) -> None:
    if not isinstance(model, Neighbors):
        kind = f"{type(model).__module__}.{type(model).__name__}".removeprefix("builtins.")
        raise TypeError(f"model is a {kind}; give a fitted pyknn estimator")
    used = {"metric": model.dataset_.settings["metric"], "weights": getattr(model, "weights", None)}
    for name, value in used.items():
        if callable(value):
            raise ValueError(f"{name} is a callable and cannot be exported; use a built-in one")
    model.check_params()


def search_values(model: Neighbors, columns: Sequence[str] | None) -> dict[str, str]:
    dataset, metric = model.dataset_, model.dataset_.metric
    offsets, spans = dataset.scaling() or ([], [])
    names = dataset.names if columns is None else list(columns)
    if names and len(names) != dataset.width:
        raise ValueError(f"there are {len(names)} names for {dataset.width} columns; give one each")
    return {
        "K": str(check_k(model.n_neighbors, model.n_samples_fit_)),
        "WIDTH": str(dataset.width),
        "COLUMNS": literals.listed(map(literals.name, names)) if names else "None",
        "METRIC": repr(metric.name),
        "DISTANCE": distance_of(metric),
        "LEAST, STRETCH": literals.floats([metric.underflow, metric.margins(dataset.width)[0]]),
        "OFFSETS": literals.floats(offsets),
        "SPANS": literals.floats(spans),
    }


def distance_of(metric: Metric) -> str:
    if metric.p is None:
        return metric.name
    return f"lambda a, b, p={literals.floats([metric.p])}[0]: minkowski(a, b, p)"


def vote_values(model: Neighbors) -> dict[str, str]:
    values = (
        {"WEIGHTS": repr(str(model.weights or "uniform"))} if isinstance(model, Predictor) else {}
    )
    if isinstance(model, KNeighborsClassifier):
        ranks = "{label: rank for rank, label in enumerate(CLASSES)}"
        values["CLASSES"] = literals.listed(map(literals.label, model.dataset_.ranks()))
        values["RANKS"] = ranks if model.tie_break == "smallest" else "None"
    return values


def data_values(model: Neighbors) -> dict[str, str]:
    dataset, labels = model.dataset_, "None"
    given = dataset.labels[: dataset.count]
    last: list[Sequence[float]] = [given] if given else []
    if isinstance(model, KNeighborsClassifier):
        # Labels are numbered by their spelling: 1 and 1.0 are one class, yet come back as given.
        numbers: dict[str, float] = {}
        spelt = map(literals.label, given)
        last = [[numbers.setdefault(label, float(len(numbers))) for label in spelt]]
        labels = literals.listed(numbers)
    flat, width = array("d", chain.from_iterable(dataset.rows())), dataset.width
    layout, data = literals.table(chain((flat[j::width] for j in range(width)), last))
    return {"LABELS": labels, "LAYOUT": layout, "DATA": data}
