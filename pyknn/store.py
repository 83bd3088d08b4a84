"""Vectors under ids, with any data: add, replace, remove, filter and search."""

from __future__ import annotations

import math
from collections import namedtuple

from .core import storage
from .core.dataset import Dataset
from .core.inputs import plain
from .errors import InputError, located
from .search.choose import scattered
from .search.index import check_radius
from .textbook import check_k

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from .search.index import Index, Keep

Hit = namedtuple("Hit", "id distance data")
Item = namedtuple("Item", "vector data")

MAX_DEPTH = 100  # Of lists and dicts in an item's data.
SAMPLE = 64  # A filter that lets at most two of so many items through is a selective one.


class Store:
    """Exact search among vectors that come and go. Equal distances go in order of adding.

    >>> store = Store("euclidean")
    >>> store.add("a", [0, 3], {"colour": "red"})
    >>> store.add("b", [4, 0], {"colour": "blue"})
    >>> store.search([0, 0], where=lambda data: data["colour"] == "blue")
    [Hit(id='b', distance=4.0, data={'colour': 'blue'})]
    """

    def __init__(self, metric: Any = "cosine") -> None:
        # The dataset only grows, and labels each row (id, data). A row counts while the dict maps
        # its id to it, so one assignment adds, replaces or removes an item.
        self._state: tuple[Dataset, dict[Any, int]] = Dataset({"metric": metric}, lazy=True), {}

    @property
    def metric(self) -> Any:
        return self._state[0].settings["metric"]

    def add(self, id: str | int, vector: Any, data: Any = None) -> None:
        """Keep a copy of the vector and of `data`, any JSON value, in place of what the id held."""
        id = plain(id)
        if type(id) not in (str, int):
            raise TypeError(f"the id is {id!r:.40}; use text or an integer")
        self._tidy()
        dataset, index_of = self._state
        try:
            label = id, json_copy(data)
            dataset = dataset.extended([check_vector(vector)], lambda _: [label])
        except (TypeError, ValueError) as error:
            raise about(error, f"id {id!r:.40}") from None
        self._state = dataset, index_of
        index_of[id] = dataset.count - 1

    def remove(self, id: str | int) -> None:
        """Forget the id and what it held. An unknown id raises KeyError."""
        self._tidy()
        del self._state[1][id]

    def search(
        self,
        vector: Any,
        k: int = 5,
        *,
        where: Callable[[Any], Any] | None = None,
        radius: float | None = None,
    ) -> list[Hit]:
        """Return up to k hits, nearest first, within `radius` and for which where(data) holds."""
        (dataset, index_of), k = self._state, check_k(k, math.inf)
        reach = None if radius is None else check_radius(radius)
        if not (where is None or callable(where)):
            raise TypeError(f"where is {where!r:.40}; give a function from data to True or False")
        if not index_of:
            return []
        try:
            query = dataset.transform(dataset.read(check_vector(vector)))
        except (TypeError, ValueError) as error:
            raise about(error, "the query") from None
        index, keep = filtered(dataset, index_of, where)
        labels = dataset.labels
        try:
            pairs = (
                index.nearest(query, k, keep)
                if reach is None
                else index.within(query, reach, keep, k=k)
            )
        except InputError as error:
            if "row" not in error.place:
                raise
            raise about(error, f"id {labels[error.place['row']][0]!r:.40}") from None
        return [Hit(labels[i][0], distance, json_copy(labels[i][1])) for distance, i in pairs]

    def __getitem__(self, id: str | int) -> Item:
        dataset, index_of = self._state
        return Item(list(dataset.row(index_of[id])), json_copy(dataset.labels[index_of[id]][1]))

    def __contains__(self, id: object) -> bool:
        return id in self._state[1]

    def __len__(self) -> int:
        return len(self._state[1])

    def __iter__(self) -> Iterator[Any]:
        """The ids, in order of adding."""
        index_of = self._state[1]
        return iter(sorted(index_of, key=index_of.__getitem__))

    def __repr__(self) -> str:
        return f"<Store of {len(self):,} items, metric={self.metric!r}>"

    def __getstate__(self) -> dict[str, Any]:
        dataset, index_of = self._state
        return storage.state_of({"metric": self.metric}, dataset, sorted(index_of.values()))

    def __setstate__(self, state: dict[str, Any], lazy: bool = True) -> None:
        params, dataset = storage.restore(state, lazy)
        dataset = dataset or Dataset(params, lazy=True)
        index_of = {id: i for i, (id, _) in enumerate(dataset.labels)}
        if len(index_of) != dataset.count:
            raise ValueError("the stored rows do not each have an id of their own")
        self._state = dataset, index_of

    def _tidy(self) -> None:
        """Give back the space of removed rows once they outnumber the others."""
        dataset, index_of = self._state
        if dataset.count > 2 * len(index_of):
            self.__setstate__(self.__getstate__())


def filtered(
    dataset: Dataset, index_of: dict[Any, int], where: Callable[[Any], Any] | None
) -> tuple[Index, Keep]:
    """What to search, and which of its rows to keep."""
    labels = dataset.labels

    def is_present(i: int) -> bool:
        return index_of.get(labels[i][0]) == i

    if where is None:
        return dataset.searcher(), is_present if len(index_of) < dataset.count else None

    def matches(i: int) -> Any:
        return is_present(i) and where(labels[i][1])

    sample = scattered(range(dataset.count), SAMPLE) if dataset.count > SAMPLE else []
    if len(list(filter(matches, sample))) > 2:
        return dataset.searcher(), matches
    return dataset.searcher().only([i for i in index_of.values() if where(labels[i][1])]), None


def check_vector(vector: Any) -> Any:
    if isinstance(vector, (str, bytes, bytearray)):  # Each byte would pass for a column.
        raise TypeError(
            f"must be a list of numbers, not {type(vector).__name__}; "
            "embed a text first, and unpack raw floats with array.array"
        )
    return vector


def json_copy(value: Any, depth: int = 0) -> Any:
    """A copy that shares nothing with the value. A tuple becomes a list, as it does in JSON."""
    if value is None or type(value) in (str, int, bool):
        return value
    if depth > MAX_DEPTH:
        raise ValueError(f"the data is nested over {MAX_DEPTH} deep, or holds itself")
    if isinstance(value, (list, tuple)):
        return [json_copy(item, depth + 1) for item in value]
    if isinstance(value, dict) and all(type(plain(key)) is str for key in value):
        return {plain(key): json_copy(item, depth + 1) for key, item in value.items()}
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    if plain(value) is not value:
        return json_copy(plain(value), depth + 1)
    raise TypeError(
        f"{value!r:.40} is not a JSON value; use None, text, finite numbers, lists, "
        "and dicts with text as keys"
    )


def about(error: Exception, subject: str) -> InputError:
    """The error with `subject` in place of a row's number, and without an estimator's options."""
    found = located(error)
    found.place.pop("row", None)
    found.place, found.options = {"file": subject, **found.place}, ()
    return found
