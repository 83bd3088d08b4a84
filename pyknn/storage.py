"""A model's state as plain data, which is what pickles and saved files hold.

The state has the rows but no index. So the search can change in a later release, and old files
still open.
"""

from __future__ import annotations

import sys
from array import array
from math import isfinite, isnan

from .core.columns import Columns
from .core.encoder import Encoder
from .core.inputs import plain
from .core.rows import float_array
from .dataset import Dataset

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .core.metrics import Row

FORMAT = 2
INTEGER_TYPES, FLOAT_TYPES = "BbHhIi", "fd"  # As `array` and `struct` name them, narrowest first.


def state_of(
    params: dict[str, Any], dataset: Dataset | None, indices: Sequence[int] | None = None
) -> dict[str, Any]:
    """Return a model's parameters and its dataset as plain data.

    With `indices`, only the rows that have these indices are included.
    """
    state = {"format": FORMAT, "params": {name: plain(x) for name, x in params.items()}}
    indices = range(dataset.count if dataset else 0) if indices is None else indices
    if not (dataset and indices):
        return state
    values = little_endian(narrowest(end_to_end([dataset.store.rows[i] for i in indices])))
    columns, inherited = dataset.columns, dataset.inherited
    return {
        **state,
        "settings": dataset.settings,
        "names": columns.names and list(map(plain, columns.names)),
        "arrays": dataset.arrays,
        "y_is_column": dataset.y_is_column,
        "categories": [[j, list(known)] for j, known in columns.codes.items()],
        "labels": [dataset.labels[i] for i in indices] if dataset.labels else [],
        "inherited": inherited and [*(inherited.scaling or ([], [])), inherited.fills],
        "width": columns.width,
        "type": values.typecode,
        "rows": values.tobytes(),
    }


def dataset_of(state: dict[str, Any]) -> Dataset | None:
    """Return the dataset that `state_of` was given, or refuse a state that makes no sense."""
    check_format(state.get("format"))
    if "rows" not in state:
        return None
    state = {"type": "d", "categories": [], "inherited": None, **state}  # Format 1 lacks these.
    dataset = Dataset(state["settings"], state["arrays"])
    dataset.y_is_column = bool(state.get("y_is_column"))
    width, names, labels = state["width"], state["names"], state["labels"]
    values = stored_values(state["type"], state["rows"], bool(dataset.impute))
    if not 0 < width <= len(values) or len(values) % width:
        raise ValueError("the stored rows do not match their width")
    if type(labels) is not list or len(labels) not in (0, len(values) // width):
        raise ValueError("the stored rows do not match their labels")
    if names is not None and (type(names) is not list or len(names) != width):
        raise ValueError("the stored rows do not match their names")
    codes = {j: {each: code for code, each in enumerate(known)} for j, known in state["categories"]}
    for j, known in state["categories"]:
        is_column = type(j) is int and 0 <= j < width and type(known) is list
        if not (is_column and set(values[j::width]) <= set(codes[j].values())):
            raise ValueError("the stored rows do not match their categories")
    columns = Columns(names, width, codes, bool(dataset.impute))
    if state["inherited"] is not None:
        dataset.inherited = inherited_encoder(dataset, columns, *state["inherited"])
    rows = (values[start : start + width] for start in range(0, len(values), width))
    dataset.append(columns, rows, labels or None, check=False)
    return dataset


def stored_values(code: str, raw: bytes, may_be_missing: bool) -> array[float]:
    """Return the floats that these bytes hold, and refuse any that are not finite."""
    if code not in [*INTEGER_TYPES, *FLOAT_TYPES]:
        raise ValueError(f"{code!r:.20} is not a type of number")
    values: array[Any] = array(code)
    values.frombytes(raw)
    little_endian(values)
    if code in INTEGER_TYPES:
        return array("d", values)
    # Only a float whose top byte is 0x7f or 0xff can be NaN or infinite, and most files have none.
    tops = bytes(raw[values.itemsize - 1 :: values.itemsize])
    if b"\x7f" in tops or b"\xff" in tops:
        if not all(isfinite(x) or (may_be_missing and isnan(x)) for x in values):
            raise ValueError("a stored value is not finite")
    return values


def inherited_encoder(
    dataset: Dataset, columns: Columns, offsets: list[float], spans: list[float], fills: list[float]
) -> Encoder:
    """Return the encoder that a shrunk model got from the original model."""
    numbers = len(columns.numeric) if spans else 0
    sizes = numbers, numbers, columns.width if columns.impute else 0
    values = offsets + spans + fills
    if (len(offsets), len(spans), len(fills)) != sizes or not all(map(isfinite, values)):
        raise ValueError("the stored scaling does not match the rows")
    return Encoder(columns, dataset.metric, (offsets, spans) if spans else None, fills)


def check_format(number: object) -> None:
    """Refuse a format that this release does not know. A later release must have written it."""
    if number not in range(1, FORMAT + 1):
        raise ValueError(
            f"it was stored in format {number!r:.20}, and this pyknn reads formats up to {FORMAT}; "
            "upgrade pyknn"
        )


def end_to_end(rows: list[Row]) -> array[float]:
    """Return the values of all rows in one array. Rows that are arrays are copied as bytes."""
    arrays = [row if isinstance(row, array) else float_array(row) for row in rows]
    code = "f" if all(row.typecode == "f" for row in arrays) else "d"
    return array(
        code, b"".join([row if row.typecode == code else array(code, row) for row in arrays])
    )


def narrowest(values: array[float]) -> array[Any]:
    """Return the values in the narrowest type that changes none of them.

    >>> narrowest(array("d", [0, 255])), narrowest(array("d", [-1, 255]))
    (array('B', [0, 255]), array('h', [-1, 255]))
    """
    if all(map(float.is_integer, values)):
        low, high = min(values), max(values)
        for code in INTEGER_TYPES:
            count = 256 ** array(code).itemsize  # How many different integers the type holds.
            least = 0 if code.isupper() else -count // 2
            if least <= low and high < least + count:
                return array(code, map(int, values))
    return float_array(values)


def little_endian(values: array[Any]) -> array[Any]:
    """Convert an array in place between this machine's byte order and that of the files."""
    if sys.byteorder == "big":
        values.byteswap()
    return values
