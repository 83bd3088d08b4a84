"""Exporting a fitted model as one Python file that needs no pyknn.

Read the modules in this order:

    standalone  the code of an exported model, as a template
    records     packs the rows into bytes
    scikit      takes scikit-learn's models apart
    shrinking   makes a smaller classifier
    values      works out the values that the template needs
    source      copies the code that a model uses, and writes its values as text
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .. import __version__
from ..estimators import Neighbors
from . import source
from .scikit import Scaler, unwrap
from .shrinking import check_shrinkable, in_four_bytes, keeps_accuracy, shrink
from .values import data_values, has_fractional_fill, scaling_of, values_of

__all__ = ["export", "shrink"]

HEADER = '''"""A k-nearest-neighbours {KIND} of {FITTED:,} rows, exported by pyknn {version}.

Import this file and call one of these functions. A row is a list of {WIDTH} values{by_name}.

{calls}

The file needs only Python's own modules, and runs on CPython, PyPy and MicroPython.
On a board, compile it with mpy-cross first. The model's settings and data follow the code.
"""

import math
import struct'''
CALLS = {
    "predict": "predict(row)        returns the prediction for the row",
    "predict_proba": "predict_proba(row)  returns each class's share of the vote",
    "kneighbors": "kneighbors(row)     returns the distances and the indices of the nearest rows",
    "learn": "learn(row, label)   adds a training row, until the program ends",
}
IMPORT_OPERATOR = '\n\nif hasattr(math, "dist"):  # MicroPython has neither.\n    import operator'
REFUSE_BOARDS = """if IS_BOARD:
    raise ValueError("the data overflows or underflows " + FLOAT + "; rescale it")"""
REFUSE_FILL = """if IS_BOARD:
    raise ValueError(FLOAT + " cannot hold the median of a column; drop the incomplete rows")"""


def export(
    model: Any, *, columns: Sequence[str] | None = None, max_bytes: int | None = None
) -> str:
    """Return the source of a module that gives the model's answers, one row at a time.

    `columns` names the features of a model that was fitted on plain rows. With `max_bytes`, a
    classifier whose data is larger is made smaller until it fits, which can change its answers.

    >>> from pyknn import KNeighborsClassifier
    >>> model = KNeighborsClassifier(1).fit([[0, 0], [5, 5]], ["near", "far"])
    >>> module = {}
    >>> exec(export(model), module)
    >>> module["predict"]([4, 5]), module["kneighbors"]([4, 5])
    ('far', ([1.0], [1]))
    """
    model, scalers, names = unwrap(model)
    names = (names or model.dataset_.columns.names or []) if columns is None else list(columns)
    if max_bytes is not None:
        model = shrink_to_fit(model, max_bytes, scalers)
    values = values_of(model, names, scalers)
    public = [name for name in CALLS if name == "learn" or hasattr(model, name)]
    functions, constants, settings = source.gather(public, values)
    sizes = [*values["LARGEST"], *(abs(x) for step in scalers for part in step for x in part)]
    if not all(1e-37 < size < 1e38 for size in sizes if size):  # The range of a board's floats.
        constants.append(REFUSE_BOARDS)
    if has_fractional_fill(model.dataset_):
        constants.append(REFUSE_FILL)
    calls = "\n".join("    " + CALLS[name] for name in public)
    by_name = ",\nor a dict with the names in COLUMNS" if names else ""
    header = HEADER.format(version=__version__, calls=calls, by_name=by_name, **values)
    if any("operator." in text for text in functions):
        header += IMPORT_OPERATOR
    return "\n\n\n".join([header, *functions, "\n".join(constants), "\n".join(settings)]) + "\n"


def shrink_to_fit(model: Any, max_bytes: int, scalers: Sequence[Scaler] = ()) -> Any:
    """Return the model itself if its data fits, and else a smaller model whose data does.

    Storing the fractions in four bytes may be enough. If not, the model loses rows, and the number
    of rows is adjusted a few times so that the data nearly fills the budget.
    """
    check_shrinkable(model, "max_bytes", max_bytes)
    fewest, count = len(model.classes_), model.n_samples_fit_
    small, size, tries = model, data_bytes(model, scalers), 0
    if size / 2 <= max_bytes < size:  # Four bytes in place of eight save half at most.
        rounded = in_four_bytes(model)
        if data_bytes(rounded, scalers) <= max_bytes and keeps_accuracy(rounded, model):
            return rounded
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
    """Return the size of a model's exported data: its records, its tree and its scaling."""
    values = data_values(model)
    scaling = [*scaling_of(model.dataset_), *(part for step in scalers for part in step)]
    return len(values["DATA"]) + len(values["FORKS"]) + 8 * sum(map(len, scaling))
