"""Whatever callers bring (lists, arrays, DataFrames) to rows of floats, and results back.

The rules and their messages are the textbook's; this file adds a quick way through for clean
rows. NumPy is only ever looked up in `sys.modules`, where the caller has put it.
"""

from __future__ import annotations

import sys
from math import hypot

from .textbook import check_row, items_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

PLAIN_ROWS = (list, tuple)
PLAIN_NUMBERS = frozenset((float, int))


def float_rows(
    X: Any, noun: str, width: int = 0, names: list[Any] | None = None
) -> Iterator[tuple[float, ...]]:
    """Yield the checked rows of X. Columns that carry names are put in the order of `names`."""
    i = -1
    for i, row in enumerate(X if type(X) is list else rows_of(X, width, names)):
        if type(row) not in PLAIN_ROWS:
            row = as_plain_row(row, f"{noun} {i}", names)
        if not (len(row) == width > 0 and is_clean(row)):
            row = check_row(row, f"{noun} {i}", width)
            width = len(row)
        yield tuple(map(float, row))
    if i < 0:
        raise ValueError("X has no rows; give at least one")


def is_clean(row: Any) -> bool:
    """True if the row needs no closer look: the norm is below 2**53 only if all values are."""
    try:
        return PLAIN_NUMBERS.issuperset(map(type, row)) and hypot(*row) < 9e15
    except OverflowError:
        return False


def rows_of(X: Any, width: int, names: list[Any] | None) -> Iterable[Any]:
    if hasattr(X, "toarray"):
        raise TypeError("X is a sparse matrix; make it dense with X.toarray()")
    order = column_order(column_names(X), names)
    if is_array(X) and not hasattr(X, "itertuples"):
        X = X if hasattr(X, "tolist") else numpy().asarray(X)
        X = in_slices(check_shape(X, width)) if X.ndim == 2 else X
    rows = items_of(X, "X")
    return rows if order is None else ([row[j] for j in order] for row in rows)


def check_shape(array: Any, width: int) -> Any:
    """These two faults are told in scikit-learn's words, which ported programs may look for."""
    has = array.shape[1]
    if not has:
        raise ValueError(
            f"X has 0 feature(s) (shape={array.shape}) while a minimum of 1 is required."
        )
    if width not in (0, has):
        raise ValueError(f"X has {has} features, but pyknn is expecting {width} features as input")
    return array


def in_slices(array: Any) -> Iterator[list[Any]]:
    """An array's rows as lists, without ever holding a list copy of all of it."""
    for start in range(0, len(array), 256):
        yield from array[start : start + 256].tolist()


def as_plain_row(row: Any, name: str, names: list[Any] | None) -> list[Any]:
    if isinstance(row, (int, float)) or getattr(row, "ndim", None) == 0:
        raise ValueError(
            f"{name} is one number, not a row. Reshape your data: "
            "[values] is one row, and [[value] for value in values] is one column"
        )
    if names and set(getattr(row, "_fields", ())) == set(names):
        row = row._asdict()
    if names and hasattr(row, "keys"):  # A dict, or one row of a DataFrame.
        own = names_among(list(row.keys()))
        if own:
            values = [value for _, value in row.items()]
            return [values[j] for j in column_order(own, names) or range(len(values))]
    return list(items_of(row, name))


def column_names(X: Any) -> list[Any] | None:
    fields = getattr(getattr(X, "dtype", None), "names", None)  # A NumPy array of records.
    return names_among(list(getattr(X, "columns", fields or ())))


def names_among(columns: list[Any]) -> list[Any] | None:
    """None for the 0, 1, 2... that pandas gives to columns which nobody has named."""
    return None if columns == list(range(len(columns))) else columns


def column_order(given: list[Any] | None, names: list[Any] | None) -> list[int] | None:
    """Where each of `names` is in `given`, or None to take the columns as they come."""
    if given is None or names is None or given == names:
        return None
    places = {name: j for j, name in enumerate(given)}
    if len(given) == len(places) == len(names) and places.keys() == set(names):
        return [places[name] for name in names]
    missing = [name for name in names if name not in places]
    unknown = [name for name in given if name not in names]
    fault = f"missing: {missing}, unknown: {unknown}" if missing or unknown else "a name repeats"
    raise ValueError(f"the columns differ from those seen in fit ({fault}); give the same names")


def flat_labels(y: Any) -> Any:
    """y as one value a row, by position: a pandas index is never consulted."""
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    if not is_array(y):
        return y
    y = numpy().asanyarray(y)
    y = only_column(y) if y.ndim == 2 else y
    return list(y) if y.dtype.kind in "mM" else y  # `tolist` would turn dates into integers.


def only_column(y: Any) -> Any:
    if y.shape[1] != 1:
        raise ValueError(f"y has {y.shape[1]} columns; fit one model for each")
    category = sklearn_class("DataConversionWarning")
    if category:
        from warnings import warn

        warn("A column-vector y was passed when a 1d array was expected", category, stacklevel=2)
    return numpy().ravel(y)


def sklearn_class(name: str) -> Any:
    """One of scikit-learn's errors or warnings; None unless the caller has loaded them."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, None)


def is_array(value: Any) -> bool:
    return hasattr(value, "__array__") and "numpy" in sys.modules


def numpy() -> Any:
    return sys.modules["numpy"]


def label_array(labels: list[Any], classes: Iterable[Any]) -> Any:
    """An array whose dtype suits all classes and changes none: 1 and "1" must stay apart."""
    kind, *other_kinds = set(map(type, classes))
    if not other_kinds and (kind in (bool, int, float, str) or issubclass(kind, numpy().generic)):
        all_classes = numpy().array(list(classes))
        if all_classes.tolist() == list(classes):
            return numpy().array(labels, dtype=all_classes.dtype)
    return object_array(labels)


def object_array(items: list[Any]) -> Any:
    array = numpy().empty(len(items), dtype=object)
    for i, item in enumerate(items):
        array[i] = item
    return array
