"""Saving a store or an estimator in a file that holds only data, and loading it again.

The file has three parts: a line with the format number, a line of JSON, and the rows as raw bytes.
It is wrapped in gzip without compression, because gzip checks the length and a checksum.
"""

from __future__ import annotations

import json
import os
import zlib

from . import storage
from .core.inputs import plain
from .estimators import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors, Predictor
from .store import Store, json_copy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, BinaryIO

    from .estimators import Neighbors

KINDS: dict[str, Any] = {
    kind.__name__: kind
    for kind in (Store, KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors)
}
GZIP = 31  # The value of zlib's `wbits` that selects the gzip container.
MAGIC = b"pyknn "
SCALARS = (str, int, float, bool, type(None))


def save(model: Store | Neighbors, path: str | os.PathLike[str]) -> None:
    """Write a store or a fitted estimator. Any file at `path` is replaced whole or not at all."""
    from .files import replace_file  # `load` does not need this module, and starts sooner without.

    kind = type(model).__name__
    if KINDS.get(kind) is not type(model):
        raise TypeError(
            f"a {kind} cannot be saved; give one of {', '.join(KINDS)} from pyknn, or use pickle"
        )
    state = {"kind": kind, **model.__getstate__()}
    if not isinstance(model, Store):
        model.check_params()
        state["params"] = model.get_params()
        state["labels"] = checked_scalars(
            "the label", model.dataset_.labels[: model.n_samples_fit_]
        )
    check_columns(state)
    for key in state.keys() & {"params", "settings"}:
        state[key] = {name: checked_parameter(name, value) for name, value in state[key].items()}
    number, rows = state.pop("format"), state.pop("rows", b"")
    # Text is written without JSON's \u escapes. With them, two separate surrogate characters would
    # be read back as one character, and two different ids could become the same.
    header = json.dumps(state, ensure_ascii=False, separators=(",", ":"))
    lines = b"%s%d\n%s\n" % (MAGIC, number, header.encode(errors="surrogatepass"))
    packer = zlib.compressobj(0, wbits=GZIP)
    replace_file(path, b"".join([packer.compress(lines), packer.compress(rows), packer.flush()]))


def checked_scalars(name: str, values: Iterable[object]) -> list[Any]:
    """Return the values in a list, or refuse a value that JSON would not give back unchanged."""
    checked = list(map(plain, values))
    for value in checked:
        if type(value) not in SCALARS:
            what = "a callable" if callable(value) else f"{value!r:.40}, a {type(value).__name__},"
            remedy = "a built-in one" if callable(value) else "text or a number"
            raise ValueError(f"{name} is {what} and cannot be saved; use {remedy}")
    return checked


def check_columns(state: dict[str, Any]) -> None:
    """Refuse column names and categories that a file cannot hold."""
    checked_scalars("the column name", state.get("names") or [])
    checked_scalars(
        "the category", [each for _, known in state.get("categories", []) for each in known]
    )


def checked_parameter(name: str, value: Any) -> object:
    """Return the value of a constructor's argument as JSON can hold it."""
    if isinstance(value, dict):
        return dict(zip(value, checked_scalars(name, value.values())))
    is_list = name == "categorical_features" and not isinstance(value, (str, type(None)))
    return checked_scalars(name, value) if is_list else checked_scalars(name, [value])[0]


def load(path: str | os.PathLike[str]) -> Any:
    """Return the store or the estimator that `save` wrote. No code in the file is run."""
    with open(path, "rb") as file:
        try:
            return from_state(read_state(file))
        except ValueError as error:
            cause = str(error)
        except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError) as error:
            cause = f"it is damaged ({type(error).__name__}: {error!s:.80})"
    raise ValueError(f"{os.fsdecode(path)} cannot be loaded: {cause}")


def read_state(file: BinaryIO) -> dict[str, Any]:
    """Return the state that a file holds. Another kind of file is refused after a few bytes."""
    raw = file.read(256)
    try:
        if zlib.decompressobj(GZIP).decompress(raw, len(MAGIC)) != MAGIC:
            raise zlib.error
    except zlib.error:
        raise ValueError("it is not a file from pyknn.save, or its start is damaged") from None
    raw, unpacker = raw + file.read(), zlib.decompressobj(GZIP)
    try:
        # Nothing was compressed, so the content cannot be longer than the file. With this limit,
        # a small file that someone did compress cannot fill the memory.
        content = unpacker.decompress(raw, len(raw))
    except zlib.error:
        raise ValueError("it is damaged; restore it from a copy") from None
    if not unpacker.eof or unpacker.unused_data:
        raise ValueError("it is cut short, added to or recompressed; restore it from a copy")
    first_end = content.index(b"\n")
    number = int(content[len(MAGIC) : first_end][:20])
    storage.check_format(number)
    second_end = content.index(b"\n", first_end + 1)
    state = {**json.loads(content[first_end:second_end]), "format": number}
    rows = memoryview(content)[second_end + 1 :]  # A view saves copying most of the file.
    return {**state, "rows": rows} if "width" in state else state


def from_state(state: dict[str, Any]) -> Any:
    """Return the model for a file's state. Refuse now whatever would make a later query fail."""
    model = KINDS[state["kind"]](**state["params"])
    check_columns(state)
    model.__setstate__(state)
    if isinstance(model, Store):
        if not {str, int}.issuperset(map(type, model)):
            raise ValueError("an id is neither text nor an integer")
        # The copy is made only as a check. The list around the data does not count as nesting.
        json_copy([data for _, data in state.get("labels", [])], depth=-1)
        return model
    model.check_params()
    labels = checked_scalars("a label", model.dataset_.labels)
    if len(labels) != (model.n_samples_fit_ if isinstance(model, Predictor) else 0):
        raise ValueError("the stored rows do not each have a label")
    model.read_labels(labels)
    return model
