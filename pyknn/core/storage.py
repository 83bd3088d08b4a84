"""A model as plain data. It holds no index, so the search code is free to change."""

from __future__ import annotations

import struct

from .dataset import Dataset
from .inputs import plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1


def state_of(params: dict[str, Any], dataset: Dataset | None) -> dict[str, Any]:
    state = {"format": FORMAT, "params": {name: plain(value) for name, value in params.items()}}
    if dataset is None:
        return state
    layout = struct.Struct(f"<{dataset.width}d")
    return {
        **state,
        "settings": {name: plain(value) for name, value in dataset.settings.items()},
        "width": dataset.width,
        "rows": b"".join([layout.pack(*row) for row in dataset.rows()]),
        "labels": dataset.labels[: dataset.count],
        "scaling": dataset.scaling(),
        "names": dataset.names,
        "arrays": dataset.arrays,
    }


def restore(state: dict[str, Any]) -> tuple[dict[str, Any], Dataset | None]:
    """The parameters and the dataset that `state_of` was given."""
    if state.get("format") != FORMAT:
        raise ValueError(
            f"this model was stored in format {state.get('format')!r}, and this pyknn reads "
            f"format {FORMAT}; upgrade pyknn"
        )
    if "rows" not in state:
        return state["params"], None
    empty = Dataset({"metric_params": None, **state["settings"]}, state["names"], state["arrays"])
    rows = struct.iter_unpack(f"<{state['width']}d", state["rows"])
    return state["params"], empty.extended(rows, lambda _: state["labels"])
