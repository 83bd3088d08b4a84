"""The one place where lists, arrays, frames and named rows become floats, and results arrays.

There is one rule for names. If both the data and a row have them, the row is matched by name or
refused. Otherwise its values go by position. NumPy is only ever looked up in `sys.modules`, where
the caller has put it.
"""

from __future__ import annotations

import sys
from itertools import accumulate, chain
from math import hypot
from operator import eq

from ..errors import InputError, InputTypeError, located
from ..textbook import as_list, check_labels, check_number, check_row, kind_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any, Optional, TypeVar

    Names = Optional[list[Any]]
    Values = TypeVar("Values")

PLAIN_ROWS = frozenset((list, tuple))
FLOAT, PLAIN_NUMBERS = frozenset((float,)), frozenset((float, int))
PLAIN_LABELS = frozenset((str, int, float, bool))
EXACT_INTEGERS = 9e15  # A little under 2**53, up to which a float holds every integer.


def read_each(rows: Iterable[Any], read: Callable[[Any], Values]) -> Iterator[Values]:
    """Yield read(row) for each row, naming the row in any error."""
    i = -1
    for i, row in enumerate(rows):
        try:
            values = read(row)
        except (TypeError, ValueError) as error:
            raise located(error, row=i) from None
        yield values
    if i < 0:
        raise InputError("X has no rows; give at least one")


def narrow_rows(rows: Any, width: int) -> list[tuple[float, ...]] | None:
    """A list of short plain rows, checked as a few long ones, which is much quicker. None for
    any other rows, or if there is a fault to name."""
    if not (type(rows) is list and rows and PLAIN_ROWS.issuperset(map(type, rows))):
        return None
    width = width or len(rows[0])
    if not 0 < width < 32 or set(map(len, rows)) != {width}:
        return None
    checked: list[tuple[float, ...]] = []
    try:
        for start in range(0, len(rows), 256):
            joined = list(chain.from_iterable(rows[start : start + 256]))
            checked += zip(*[iter(float_row(joined, len(joined), None))] * width)
    except ValueError:
        return None
    return checked


def float_row(row: Any, width: int, names: Names) -> tuple[float, ...]:
    """One row as checked floats, in the order of `names`. A width of 0 allows any."""
    if type(row) not in PLAIN_ROWS:
        row = plain_row(row, names)
    if len(row) == width > 0:
        kinds = set(map(type, row))
        try:  # The norm is small only if every value is.
            if kinds <= PLAIN_NUMBERS and hypot(*row) < EXACT_INTEGERS:
                return tuple(row if kinds == FLOAT else map(float, row))
        except OverflowError:
            pass
    numbers: list[float] = []
    for value in row:
        try:
            numbers.append(check_number(value))
        except (TypeError, ValueError) as error:
            refusal = located(error, column=len(numbers))
            if isinstance(value, str):
                refusal.options = (("categorical_features", [len(numbers)]),)
            elif is_missing(value):
                refusal.options = (("impute", "median"),)
            raise refusal from None
    if not numbers:
        raise InputError("is empty; give it at least one column")
    if width not in (0, len(numbers)):
        raise InputError(f"has {len(numbers)} columns; give it {width}, like the data")
    return tuple(numbers)


def is_missing(value: Any) -> bool:
    """True for None, NaN, and pandas's NA, which is neither equal nor unequal to itself."""
    try:
        return value is None or bool(value != value)
    except (TypeError, ValueError):
        return not hasattr(value, "__len__")


def plain_row(row: Any, names: Names) -> list[Any]:
    """A row of any kind as a list, in the order of `names`."""
    if isinstance(row, (int, float)) or (getattr(row, "ndim", 1) == 0 and not names_in(row)):
        raise InputError(
            "is one number, not a row. Reshape your data: "
            "[values] is one row, and [[value] for value in values] is one column"
        )
    row = in_order(row, names)
    try:
        return as_list(row, "")
    except TypeError as error:
        raise InputTypeError(str(error).lstrip()) from None


# Names. Exported models carry these three functions, so they must run on MicroPython.


def names_in(row: Any) -> Names:
    """The names of a dict, a pandas Series, a named tuple or a NumPy record; None for others."""
    if hasattr(row, "keys"):
        return list(row.keys())
    fields = getattr(row, "_fields", None) or getattr(getattr(row, "dtype", None), "names", None)
    return list(fields) if fields else None


def in_order(row: Any, names: Names) -> Any:
    """The values of a named row in the order of `names`; any other row as it is."""
    given = names_in(row) if names else None
    if given is None:
        return row
    values = [value for _, value in row.items()] if hasattr(row, "items") else list(row)
    order = column_order(given, names)
    if order is None and isinstance(row, dict) and given != names:
        return row  # A dict has no order to go by, so it will be refused.
    return values if order is None else [values[j] for j in order]


def column_order(given: Names, names: Names) -> list[int] | None:
    """Where each of `names` is in `given`, or None to take the columns as they come."""
    if given is None or names is None or given == names:
        return None
    indices = {name: j for j, name in enumerate(given)}
    if len(given) == len(indices) == len(names) and set(given) == set(names):
        return [indices[name] for name in names]
    if list(range(len(names))) in (given, names):  # pandas numbers the columns that have no name.
        return None
    missing = [name for name in names if name not in indices]
    unknown = [name for name in given if name not in names]
    fault = f"missing: {missing}, unknown: {unknown}" if missing or unknown else "a name repeats"
    raise ValueError(f"the columns differ from those of the data ({fault}); give the same names")


# Tables


def table_of(X: Any, name: str = "X") -> tuple[Iterable[Any], Names]:
    """The rows of training data, and its names: those of its columns, or else of its first row."""
    rows, names = rows_of(X, name=name), column_names(X)
    if names is None and isinstance(rows, list) and rows:
        names = names_in(rows[0])
        if names == [f"_{j}" for j in range(len(names or ()))]:  # A named tuple's stand-ins.
            names = None
    return rows, names


def rows_of(X: Any, width: int = 0, names: Names = None, name: str = "X") -> Iterable[Any]:
    """The rows of any table. Columns that have names are put in the order of `names`."""
    if type(X) is list:
        return X
    if hasattr(X, "toarray"):
        raise TypeError(f"{name} is a sparse matrix; make it dense with .toarray()")
    given = column_names(X)
    rows: Iterable[Any]
    if hasattr(X, "itertuples"):  # pandas
        rows = X.itertuples(index=False, name=None)
    elif hasattr(X, "iter_rows"):  # polars
        rows = X.iter_rows()
    elif hasattr(X, "to_pylist") and given:  # pyarrow
        rows = zip(*[column.to_pylist() for column in X.columns])
    elif not is_array(X):
        rows = as_list(X, name)
    elif given and hasattr(X, "dtype"):  # NumPy's records
        rows = zip(*[as_list(X[field], name) for field in given])
    else:
        rows = array_rows(X if hasattr(X, "tolist") else numpy().asarray(X), width, name)
    order = column_order(given, names)
    return rows if order is None else ([row[j] for j in order] for row in rows)


def column_names(X: Any) -> Names:
    """The names of a frame's columns, or of the fields of an array of records."""
    fields = getattr(getattr(X, "dtype", None), "names", None)
    return list(getattr(X, "column_names", getattr(X, "columns", fields or ()))) or None


def chosen(names: Names) -> Names:
    """None for the 0, 1, 2... that pandas gives to columns which nobody has named."""
    return None if names is None or names == list(range(len(names))) else names


def array_rows(array: Any, width: int, name: str) -> Iterable[Any]:
    """An array's rows, a slice at a time. Its faults are told in scikit-learn's words."""
    if getattr(array, "ndim", 1) != 2:
        return as_list(array, name)
    has = array.shape[1]
    if not has:
        raise ValueError(
            f"X has 0 feature(s) (shape={array.shape}) while a minimum of 1 is required."
        )
    if width not in (0, has):
        raise ValueError(f"X has {has} features, but pyknn is expecting {width} features as input")
    slices = (array[start : start + 256] for start in range(0, len(array), 256))
    return chain.from_iterable(as_list(rows, name) for rows in slices)


def as_lists(query: Any, data: Any) -> tuple[Any, list[Any]]:
    """A query and its data as the textbook takes them: plain rows, with their values unchecked."""
    rows, names = table_of(data, "the data")
    rows = rows if isinstance(rows, list) else list(rows)
    if not PLAIN_ROWS.issuperset(map(type, rows)):
        rows = [as_list(in_order(row, names), f"row {i}") for i, row in enumerate(rows)]
    values = as_list(in_order(query, names), "the query")
    is_one_row = getattr(query, "ndim", 1) == 2 and len(values) == 1  # As the book's img2vector.
    return values[0] if is_one_row else values, rows


# Labels


def flat_labels(y: Any) -> Any:
    """y as one value a row, by position: a pandas index is never consulted."""
    if not is_array(y):
        return list(y) if hasattr(y, "__next__") else y
    y = numpy().asanyarray(y)
    if y.ndim != 2:
        return y
    if y.shape[1] != 1:
        raise ValueError(f"y has {y.shape[1]} columns; fit one model for each")
    category = sklearn_class("DataConversionWarning")
    if category:
        from warnings import warn

        warn("A column-vector y was passed when a 1d array was expected", category, stacklevel=2)
    return numpy().ravel(y)


def checked_labels(y: Any, count: int) -> list[Any]:
    """The textbook's check of flat labels, with a quick way through for text and numbers."""
    labels = as_list(y, "the labels")
    kinds = set(map(type, labels))
    is_plain = kinds <= PLAIN_LABELS and (float not in kinds or all(map(eq, labels, labels)))
    return labels if is_plain and len(labels) == count else check_labels(y, count)


def checked_weights(weights: Any, count: int) -> list[float]:
    checked = check_row(weights, "the weights", count)
    if min(checked) < 0 or not 0 < sum(checked) < float("inf"):
        raise ValueError("the weights must be 0 or more, with a finite sum above 0")
    return checked


# What the caller has brought


def sklearn_class(name: str) -> Any:
    """One of scikit-learn's errors or warnings; None unless the caller has loaded them."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, None)


def is_array(value: Any) -> bool:
    return hasattr(value, "__array__") and "numpy" in sys.modules


def numpy() -> Any:
    return sys.modules.get("numpy")


def plain(value: Any) -> Any:
    """A NumPy number or string, such as a grid search's k, as Python's own."""
    is_scalar = is_array(value) and getattr(value, "ndim", 1) == 0
    return value.item() if is_scalar and kind_of(value) not in "mM" else value


def label_array(labels: list[Any], classes: Iterable[Any]) -> Any:
    """An array whose dtype suits all classes and changes none: 1 and "1" must stay apart."""
    kind, *other_kinds = set(map(type, classes))
    if not other_kinds and (kind in PLAIN_LABELS or issubclass(kind, numpy().generic)):
        all_classes = numpy().array(list(classes))
        if all_classes.tolist() == list(classes):
            return numpy().array(labels, dtype=all_classes.dtype)
    return object_array(labels)


def object_array(items: list[Any]) -> Any:
    array = numpy().empty(len(items), dtype=object)
    for i, item in enumerate(items):
        array[i] = item
    return array


def graph(neighbours: Any, columns: int, mode: str) -> Any:
    """Each query's neighbours as a row of a sparse matrix: their distances, or ones."""
    if mode not in ("connectivity", "distance"):
        raise ValueError(f"mode is {mode!r}; use 'connectivity' or 'distance'")
    if "scipy.sparse" not in sys.modules:
        raise ValueError("a graph is a SciPy matrix; import scipy.sparse first")
    distances, indices = neighbours
    values = [x if mode == "distance" else 1.0 for x in chain.from_iterable(distances)]
    arrays = values, list(chain.from_iterable(indices)), [0, *accumulate(map(len, indices))]
    return sys.modules["scipy.sparse"].csr_matrix(arrays, (len(indices), columns), float)
