"""A model as plain data, for pickles and files alike. It holds no index, so search may change."""

from __future__ import annotations

import sys
from array import array
from math import isfinite, isnan

from .dataset import Dataset
from .inputs import plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

FORMAT = 2
TYPES = "BbHhIifd"  # As `array` and `struct` name them, narrowest first.


def state_of(
    params: dict[str, Any], dataset: Dataset | None, indices: Sequence[int] | None = None
) -> dict[str, Any]:
    """The parameters and a dataset's rows: all of them, or those with these indices."""
    state = {"format": FORMAT, "params": {name: plain(x) for name, x in params.items()}}
    indices = range(dataset.count if dataset else 0) if indices is None else indices
    if not (dataset and indices):
        return state
    values = array("d")
    for i in indices:
        values.fromlist(list(dataset.row(i)))
    values = little_endian(narrowest(values))
    return {
        **state,
        "settings": dataset.settings,
        "names": dataset.names and list(map(plain, dataset.names)),
        "arrays": dataset.arrays,
        "categories": [[j, list(known)] for j, known in dataset.codes.items()],
        "labels": [dataset.labels[i] for i in indices] if dataset.labels else [],
        "inherited": dataset.inherited,
        "width": dataset.width,
        "type": values.typecode,
        "rows": values.tobytes(),
    }


def restore(state: dict[str, Any], lazy: bool) -> tuple[dict[str, Any], Dataset | None]:
    """The parameters and the dataset that `state_of` was given."""
    check_format(state.get("format"))
    if "rows" not in state:
        return state["params"], None
    state = {"type": "d", "categories": [], **state}  # Format 1 had neither.
    values = array(TYPES[TYPES.index(state["type"])])
    values.frombytes(state["rows"])
    width, labels = state["width"], state["labels"]
    if (
        not 0 < width <= len(values)
        or len(values) % width
        or len(labels) not in (0, len(values) // width)
    ):
        raise ValueError("the stored rows do not match their width or their labels")
    if state["names"] is not None and len(state["names"]) != width:
        raise ValueError("the stored rows do not match their names")
    dataset = Dataset(state["settings"], state["names"], state["arrays"], lazy)
    dataset.inherited = state.get("inherited")
    check_finite(little_endian(values), state["rows"], bool(dataset.impute))
    codes = {j: {each: code for code, each in enumerate(known)} for j, known in state["categories"]}
    if dataset.inherited is not None:
        offsets, spans, fills = dataset.inherited
        sizes = {len(offsets), len(spans)} - {0, width - len(codes)}, {len(fills)} - {0, width}
        if any(sizes) or not all(map(isfinite, offsets + spans + fills)):
            raise ValueError("the stored scaling does not match the rows")
    return state["params"], dataset.fill(values, width, codes, list(labels))


def check_format(number: Any) -> None:
    if number not in range(1, FORMAT + 1):
        raise ValueError(
            f"it was stored in format {number!r:.20}, and this pyknn reads formats up to {FORMAT}; "
            "upgrade pyknn"
        )


def check_finite(values: array[Any], raw: bytes, gaps_allowed: bool) -> None:
    # Only a float whose top byte is one of these can be NaN or infinite.
    tops = bytes(raw[values.itemsize - 1 :: values.itemsize]) if values.typecode in "fd" else b""
    if b"\x7f" in tops or b"\xff" in tops:
        if not all(isfinite(x) or (gaps_allowed and isnan(x)) for x in values):
            raise ValueError("a stored value is not finite")


def narrowest(values: array[float]) -> array[Any]:
    """The values in the narrowest type that loses nothing."""
    if all(map(float.is_integer, values)):
        low, high = int(min(values)), int(max(values))
        for code in TYPES[:-2]:
            size = 256 ** array(code).itemsize
            if (
                (0 <= low and high < size)
                if code.isupper()
                else (-size <= 2 * low and 2 * high < size)
            ):
                return array(code, map(int, values))
    singles = array("f", values)
    return singles if array("d", singles).tobytes() == values.tobytes() else values


def little_endian(values: array[Any]) -> array[Any]:
    if sys.byteorder == "big":
        values.byteswap()
    return values
