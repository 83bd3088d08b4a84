"""Reading what users give: rows, whole tables, labels and weights.

There is one rule for column names. If both the data and a row have names, then the row's values
are matched by name, or the row is refused. Otherwise the values are taken by position, except that
a dict is refused, because its order means nothing.

pyknn never imports NumPy. It looks NumPy up in `sys.modules`, where the caller has put it.
"""

from __future__ import annotations

import sys
from itertools import chain
from math import hypot, inf
from operator import eq

from ..errors import InputError, InputTypeError, located
from ..textbook import as_list, check_labels, check_number, check_row, kind_of
from .rows import WIDE

TYPE_CHECKING = False  # Importing `typing` would take longer than a small model's first answer.
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any, Optional, Protocol, TypeVar, Union

    class Array(Protocol):
        """Anything that NumPy can turn into an array, such as a frame."""

        def __array__(self) -> Any: ...

    class Sparse(Protocol):
        """One of SciPy's sparse matrices."""

        def toarray(self) -> Any: ...

    Values = Union[Iterable[Any], Array]  # One row, or a label for each row.
    Rows = Union[Iterable[Values], Array, Sparse]
    Names = Optional[list[Any]]
    Result = TypeVar("Result")

PLAIN_ROWS = frozenset((list, tuple))
ONLY_FLOAT, PLAIN_NUMBERS = frozenset((float,)), frozenset((float, int))
PLAIN_LABELS = frozenset((str, int, float, bool))
EXACT_INTEGERS = 9e15  # A float holds every integer up to 2**53, which is a little more than this.
CHUNK_ROWS = 256  # Large tables are converted in chunks of this many rows.
MAX_SPARSE_VALUES = 50_000_000  # The most values, zeros included, in sparse training data.


# One row


def float_row(row: Any, width: int, names: Names) -> tuple[float, ...]:
    """Return one row as checked floats, in the order of `names`. A width of 0 allows any width.

    >>> float_row({"y": 2, "x": 1}, 2, ["x", "y"])
    (1.0, 2.0)
    """
    if type(row) not in PLAIN_ROWS:
        row = plain_row(row, names)
    if len(row) == width > 0:
        # This is a shortcut for the loop below. `hypot(*row)` is below the bound only if no
        # value is NaN, infinite or huge.
        are_floats = ONLY_FLOAT.issuperset(map(type, row))
        try:
            if are_floats or PLAIN_NUMBERS.issuperset(map(type, row)):
                if hypot(*row) < EXACT_INTEGERS:
                    return tuple(row if are_floats else map(float, row))
        except OverflowError:
            pass
    numbers: list[float] = []
    for j, value in enumerate(row):
        try:
            numbers.append(check_number(value))
        except (TypeError, ValueError) as error:
            raise number_error(value, j, error) from None
    if not numbers:
        raise InputError("is empty", "give it at least one column", predicate=True)
    if width not in (0, len(numbers)):
        remedy = f"give it {width}, like the data"
        raise InputError(f"has {len(numbers)} columns", remedy, predicate=True)
    return tuple(numbers)


def number_error(value: object, j: int, error: Exception) -> InputError:
    """Return the error for a bad value in column j, with any option that would allow the value."""
    if isinstance(value, str):
        remedies = "convert it to a number or drop the column", ("categorical_features", [j])
        return InputError(f"{value!r:.40} is text", *remedies, column=j)
    if is_missing(value):
        kind = InputTypeError if isinstance(error, TypeError) else InputError
        cause = f"{plain(value)!r} is not a real number (NaN and None are missing values)"
        return kind(cause, "fill it or drop the row", ("impute", "median"), column=j)
    return located(error, column=j)


def plain_row(row: Any, names: Names) -> list[Any]:
    """Return a row of any kind as a new list, in the order of `names`. Values are not checked."""
    if isinstance(row, (int, float)) or (getattr(row, "ndim", 1) == 0 and not names_in(row)):
        raise InputError(
            "is one number, not a row. Reshape your data: "
            "[values] is one row, and [[value] for value in values] is one column",
            predicate=True,
        )
    row = in_order(row, names)
    try:
        return as_list(row, "the row")
    except TypeError:
        cause = f"must be a list or another sequence, not {type(row).__name__}"
        raise InputTypeError(cause, predicate=True) from None


# Exported models carry the next four functions, so these must run on MicroPython.


def is_missing(value: Any) -> bool:
    """Return True for None, for NaN, and for pandas's NA."""
    try:
        return value is None or bool(value != value)
    except (TypeError, ValueError):  # Comparing NA or an array gives neither True nor False.
        return not hasattr(value, "__len__")


def names_in(row: Any) -> Names:
    """Return the names of a dict, a pandas Series, a named tuple or a NumPy record, else None."""
    if hasattr(row, "keys"):
        return list(row.keys())
    fields = getattr(row, "_fields", None) or getattr(getattr(row, "dtype", None), "names", None)
    return list(fields) if fields else None


def in_order(row: Any, names: Names) -> Any:
    """Return the values of a named row in the order of `names`. Return any other row as it is."""
    given = names_in(row) if names else None
    if given is None:
        return row
    values = [value for _, value in row.items()] if hasattr(row, "items") else list(row)
    order = column_order(given, names)
    if order is None and isinstance(row, dict) and given != names:
        return row  # A dict is never taken by position, so the caller will refuse it.
    return values if order is None else [values[j] for j in order]


def column_order(given: Names, names: Names) -> list[int] | None:
    """Return where each of `names` is in `given`, or None to take the columns as they come."""
    if given is None or names is None or given == names:
        return None
    position, wanted = {name: j for j, name in enumerate(given)}, set(names)
    if len(given) == len(position) == len(names) and set(given) == wanted:
        return [position[name] for name in names]
    if list(range(len(names))) in (given, names):  # pandas numbers the columns that have no name.
        return None
    missing = repr([name for name in names if name not in position])
    unknown = repr([name for name in given if name not in wanted])
    fault = ", ".join(
        kind + (text if len(text) < 100 else text[:100] + "...")
        for kind, text in (("missing: ", missing), ("unknown: ", unknown))
    )
    fault = "a name repeats" if missing == unknown else fault
    raise ValueError(f"the columns differ from those of the data ({fault}); give the same names")


# A whole table


def table_of(X: Any, name: str = "X") -> tuple[Iterable[Any], Names]:
    """Return (the rows, the column names) of training data.

    The names are those of a frame's columns, or else those of the first row.
    """
    if is_sparse(X) and X.shape[0] * X.shape[-1] > MAX_SPARSE_VALUES:
        raise InputError(
            f"{name} is a sparse matrix of shape {X.shape}, and pyknn keeps at most "
            f"{MAX_SPARSE_VALUES:,} values of one, zeros included",
            "use fewer columns, for example with max_features or TruncatedSVD",
        )
    rows, names = rows_of(X, name=name), column_names(X)
    if names is None and isinstance(rows, list) and rows:
        names = names_in(rows[0])
        if names == [f"_{j}" for j in range(len(names or ()))]:  # A named tuple made these up.
            names = None
    return rows, names


def rows_of(X: Any, width: int = 0, names: Names = None, name: str = "X") -> Iterable[Any]:
    """Return the rows of any table. Columns that have names are put in the order of `names`.

    `width` is the expected number of columns, if it is known. Errors call the table `name`.
    """
    if type(X) is list:
        return X
    given = column_names(X)
    rows: Iterable[Any]
    if hasattr(X, "itertuples"):  # pandas
        rows = X.itertuples(index=False, name=None)
    elif hasattr(X, "iter_rows"):  # polars
        rows = X.iter_rows()
    elif hasattr(X, "to_pylist") and given:  # pyarrow
        rows = zip(*[column.to_pylist() for column in X.columns])
    elif is_sparse(X):
        rows = array_rows(X.tocsr(), width, name)
    elif not is_array(X):
        rows = as_list(X, name)
    elif given and hasattr(X, "dtype"):  # NumPy's records
        rows = zip(*[as_list(X[field], name) for field in given])
    else:
        rows = array_rows(X if hasattr(X, "tolist") else numpy().asarray(X), width, name)
    order = column_order(given, names)
    return rows if order is None else ([row[j] for j in order] for row in rows)


def array_rows(array: Any, width: int, name: str) -> Iterable[Any]:
    """Return the rows of an array or a sparse matrix. The errors use scikit-learn's words."""
    if getattr(array, "ndim", 1) != 2:
        return as_list(array, name)
    count, found = array.shape
    if not found:
        raise ValueError(
            f"X has 0 feature(s) (shape={array.shape}) while a minimum of 1 is required."
        )
    if width not in (0, found):
        raise ValueError(
            f"X has {found} features, but pyknn is expecting {width} features as input"
        )
    chunks = (array[start : start + CHUNK_ROWS] for start in range(0, count, CHUNK_ROWS))
    dense_chunks = (chunk.toarray() if is_sparse(chunk) else chunk for chunk in chunks)
    return chain.from_iterable(as_list(chunk, name) for chunk in dense_chunks)


def column_names(X: Any) -> Names:
    """Return the names of a frame's columns, or of the fields in an array of records."""
    fields = getattr(getattr(X, "dtype", None), "names", None)
    return list(getattr(X, "column_names", getattr(X, "columns", fields or ()))) or None


def real_names(names: Names) -> Names:
    """Return the names, or None if they are only the numbers 0, 1, 2... that pandas makes up."""
    return None if names is None or names == list(range(len(names))) else names


def marked_categorical(X: Any) -> list[int]:
    """Return the columns that have a categorical type in a pandas or pyarrow frame."""
    types = getattr(X, "dtypes", ()) if hasattr(X, "itertuples") else ()
    types = X.schema.types if hasattr(X, "to_pylist") else types
    return [j for j, kind in enumerate(types) if str(kind).startswith(("category", "dictionary"))]


def read_each(rows: Iterable[Any], read: Callable[[Any], Result]) -> Iterator[Result]:
    """Yield read(row) for each row. An error names the row, and a table without rows is refused."""
    i = -1
    for i, row in enumerate(rows):
        try:
            values = read(row)
        except (TypeError, ValueError) as error:
            raise located(error, row=i) from None
        yield values
    if i < 0:
        raise InputError("X has no rows", "give at least one")


def narrow_rows(rows: object, width: int) -> list[tuple[float, ...]] | None:
    """Return `float_row` of each row, by a shortcut for a list of narrow rows.

    The shortcut joins many rows and checks them as one long row, which saves many calls. It returns
    None for other tables, and also if a row is faulty, because it cannot say which row that is.
    """
    if not (type(rows) is list and PLAIN_ROWS.issuperset(map(type, rows))):
        return None
    if not 0 < width < WIDE or set(map(len, rows)) != {width}:
        return None
    checked: list[tuple[float, ...]] = []
    try:
        for start in range(0, len(rows), CHUNK_ROWS):
            joined = list(chain.from_iterable(rows[start : start + CHUNK_ROWS]))
            values = iter(float_row(joined, len(joined), None))
            checked += zip(*[values] * width)  # Each tuple takes the next `width` values.
    except ValueError:
        return None
    return checked


def as_lists(query: Any, data: Any) -> tuple[Any, list[Any]]:
    """Return a query and its data as the textbook takes them. The values are not checked."""
    rows, names = table_of(data, "the data")
    rows = rows if isinstance(rows, list) else list(rows)
    if not PLAIN_ROWS.issuperset(map(type, rows)):
        rows = [as_list(in_order(row, names), f"row {i}") for i, row in enumerate(rows)]
    return query_values(query, names), rows


def query_values(query: Any, names: Names) -> Any:
    """Return a query as a list. It may be a matrix of one row, as the book's img2vector makes."""
    values = as_list(in_order(query, names), "the query")
    return values[0] if getattr(query, "ndim", 1) == 2 and len(values) == 1 else values


# Labels and weights


def flat_labels(y: Any) -> Any:
    """Return y with one label for each row. Labels go by position, never by a pandas index."""
    if not is_array(y):
        return list(y) if hasattr(y, "__next__") else y
    arrow = y.column(0) if getattr(y, "num_columns", 0) == 1 else y
    if hasattr(arrow, "to_pylist") and getattr(arrow, "null_count", 0) > 0:
        return numpy().array(arrow.to_pylist(), dtype=object)  # NumPy may make a null a class.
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


def is_column(y: Any) -> bool:
    """Return True if y has two dimensions, as [[10], [20]] has."""
    if isinstance(y, list):
        return bool(y) and isinstance(y[0], list)
    return len(getattr(y, "shape", ())) == 2


def checked_labels(y: Any, count: int | None = None) -> list[Any]:
    """Like `textbook.check_labels`, with a shortcut for labels that are text or numbers.

    Without a `count`, any number of labels is allowed.
    """
    labels = as_list(y, "the labels")
    kinds, count = set(map(type, labels)), len(labels) if count is None else count
    is_plain = kinds <= PLAIN_LABELS and (float not in kinds or all(map(eq, labels, labels)))
    return labels if is_plain and len(labels) == count else check_labels(y, count)


def checked_weights(weights: object, count: int) -> list[float]:
    """Return `count` weights as floats, or refuse them."""
    checked = check_row(weights, "the weights", count)
    if min(checked) < 0 or not 0 < sum(checked) < inf:
        raise ValueError("the weights must be 0 or more, with a finite sum above 0")
    return checked


# The libraries that the caller has loaded


def numpy() -> Any:
    """Return the NumPy module, or None if the caller has not loaded it."""
    return sys.modules.get("numpy")


def sklearn_class(name: str) -> Any:
    """Return one of scikit-learn's errors or warnings, or None if the caller has not loaded it."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, None)


def is_array(value: object) -> bool:
    """Return True for a NumPy array, and for a frame or a sparse matrix that can become one."""
    return (hasattr(value, "__array__") or is_sparse(value)) and "numpy" in sys.modules


def is_sparse(value: object) -> bool:
    """Return True for one of SciPy's sparse matrices."""
    return hasattr(value, "tocsr")


def plain(value: Any) -> Any:
    """Return a NumPy number or string as Python's own, and any other value as it is."""
    is_scalar = getattr(value, "ndim", 1) == 0 and is_array(value)
    return value.item() if is_scalar and kind_of(value) not in "mM" else value
