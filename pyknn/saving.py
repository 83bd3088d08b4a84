"""Stores and estimators as files that hold only data. docs/store.md describes the format."""

from __future__ import annotations

import json
import os
import zlib

from .core import storage
from .core.inputs import plain
from .estimators import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors
from .store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

KINDS: dict[str, Any] = {
    kind.__name__: kind
    for kind in (Store, KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors)
}
GZIP = 31  # zlib's name for that container, which checks the length and a CRC-32.
MAGIC = b"pyknn "
SCALARS = (str, int, float, bool, type(None))


def save(model: Any, path: Any) -> None:
    """Write a store or a fitted estimator. Any file at `path` is replaced whole or not at all."""
    from .files import replace_file

    kind = type(model).__name__
    if KINDS.get(kind) is not type(model):
        raise TypeError(f"a {kind} cannot be saved; give one of {', '.join(KINDS)} from pyknn")
    state = {"kind": kind, **model.__getstate__()}
    if type(model) is not Store:
        model.check_params()
        state["params"] = model.get_params()
        state["labels"] = scalars("the label", model.dataset_.labels[: model.n_samples_fit_])
        scalars("the column name", state["names"] or [])
        scalars("the category", [each for _, known in state["categories"] for each in known])
    for key in state.keys() & {"params", "settings"}:
        state[key] = {name: parameter(name, value) for name, value in state[key].items()}
    number, rows = state.pop("format"), state.pop("rows", b"")
    head = b"%s%d\n%s\n" % (MAGIC, number, json.dumps(state, separators=(",", ":")).encode())
    packer = zlib.compressobj(0, wbits=GZIP)  # Stored as it is, since inflating would slow `load`.
    replace_file(path, b"".join([packer.compress(head), packer.compress(rows), packer.flush()]))


def scalars(name: str, values: Any) -> list[Any]:
    """The values as JSON keeps them, type and all."""
    checked = list(map(plain, values))
    for value in checked:
        if type(value) not in SCALARS:
            what = "a callable" if callable(value) else f"{value!r:.40}, a {type(value).__name__},"
            remedy = "a built-in one" if callable(value) else "text or a number"
            raise ValueError(f"{name} is {what} and cannot be saved; use {remedy}")
    return checked


def parameter(name: str, value: Any) -> Any:
    if isinstance(value, dict):
        return dict(zip(value, scalars(name, value.values())))
    is_list = name == "categorical_features" and not isinstance(value, (str, type(None)))
    return scalars(name, value) if is_list else scalars(name, [value])[0]


def load(path: Any) -> Any:
    """Return the store or the estimator that `save` wrote. No code in the file is run."""
    with open(path, "rb") as file:
        try:
            return from_state(read_state(file))
        except ValueError as error:
            cause = str(error)
        except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError) as error:
            cause = f"it is damaged ({type(error).__name__}: {error!s:.80})"
    raise ValueError(f"{os.fsdecode(path)} cannot be loaded: {cause}")


def read_state(file: Any) -> dict[str, Any]:
    raw = file.read(256)
    try:
        if zlib.decompressobj(GZIP).decompress(raw, len(MAGIC)) != MAGIC:
            raise zlib.error
    except zlib.error:
        raise ValueError("it is not a file from pyknn.save, or its start is damaged") from None
    raw, unpacker = raw + file.read(), zlib.decompressobj(GZIP)
    try:
        content = unpacker.decompress(raw, len(raw))  # So a small file cannot fill the memory.
    except zlib.error:
        raise ValueError("it is damaged; restore it from a copy") from None
    if not unpacker.eof or unpacker.unused_data:
        raise ValueError("it is cut short, added to or recompressed; restore it from a copy")
    first = content.index(b"\n")
    number = int(content[len(MAGIC) : first][:20])
    storage.check_format(number)
    second = content.index(b"\n", first + 1)
    state = {**json.loads(content[first:second]), "format": number}
    return {**state, "rows": content[second + 1 :]} if "width" in state else state


def from_state(state: dict[str, Any]) -> Any:
    model = KINDS[state["kind"]](**state["params"])
    model.__setstate__(state, lazy=True)
    if type(model) is Store:
        if not {str, int}.issuperset(map(type, model)):
            raise ValueError("an id is neither text nor an integer")
        return model
    model.check_params()
    dataset = model.dataset_
    if len(scalars("a label", dataset.labels)) != dataset.count * hasattr(model, "predict"):
        raise ValueError("the stored rows do not each have a label")
    return model
