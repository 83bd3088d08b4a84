"""The store, which keeps vectors under ids and finds the nearest ones."""

from __future__ import annotations

import math
from collections import namedtuple

from . import storage
from .core.columns import Columns
from .core.inputs import names_in, plain, real_names
from .core.metrics import UNPREPARED_ERROR
from .dataset import Dataset
from .errors import InputError, InputTypeError, located
from .search.choose import scattered
from .search.index import Index, check_radius, one_leaf
from .textbook import check_k

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any, NamedTuple, Optional, Union

    from .core.inputs import Values
    from .core.metrics import MetricOption, Row
    from .search.index import Keep

    Id = Union[str, int]
    Where = Optional[Callable[[Any], object]]

    class Hit(NamedTuple):
        """One result of `Store.search`."""

        id: Id
        distance: float
        data: Any

    class Item(NamedTuple):
        """What a store holds under one id."""

        vector: list[float]
        data: Any
else:  # These are the same two classes, made without loading `typing`.
    Hit, Item = namedtuple("Hit", "id distance data"), namedtuple("Item", "vector data")

MAX_DEPTH = 100  # How deeply the lists and dicts in an item's data may be nested.
SCANS = 4  # How many searches do without an index. After that, more searches are likely to come.
SAMPLE = 64  # How many items to sample when estimating what share of the store a filter matches.


class Store:
    """Vectors that can be added, replaced, removed and searched exactly.

    Each vector has an id, and may have data. Equally near vectors come in the order of adding.

    >>> store = Store("euclidean")
    >>> store.add("a", [0, 3], {"colour": "red"})
    >>> store.add("b", [4, 0], {"colour": "blue"})
    >>> store.search([0, 0], where=lambda data: data["colour"] == "blue")
    [Hit(id='b', distance=4.0, data={'colour': 'blue'})]
    """

    def __init__(self, metric: MetricOption = "cosine") -> None:
        # The dataset only grows, and the label of each of its rows is (id, data). The dict maps
        # each id to its current row. Any other row has been removed or replaced, and is skipped.
        self._state: tuple[Dataset, dict[Id, int]] = Dataset({"metric": metric}), {}
        self._searches = 0

    @property
    def metric(self) -> MetricOption:
        """The metric that the store was made with."""
        return self._state[0].settings["metric"]  # type: ignore[no-any-return]

    def add(self, id: Id, vector: Values, data: object = None) -> None:
        """Keep a copy of the vector and of `data`, any JSON value, in place of what the id held."""
        id = plain(id)
        if type(id) not in (str, int):
            raise TypeError(f"the id is {id!r:.40}; use text or an integer")
        self._free_removed_rows()
        dataset, row_of = self._state
        try:
            columns, names = dataset.columns, real_names(names_in(check_vector(vector)))
            if names and not columns.names:  # The first named vector gives the columns its names.
                columns = Columns(names, columns.width)
            dataset.append(*columns.learn([vector]), [(id, json_copy(data))])
        except (TypeError, ValueError) as error:
            raise store_error(error, f"id {id!r:.40}") from None
        row_of[id] = dataset.count - 1

    def remove(self, id: Id) -> None:
        """Forget the id and what it held. An unknown id raises KeyError."""
        self._free_removed_rows()
        _, row_of = self._state
        del row_of[id]

    def search(
        self, vector: Values, k: int = 5, *, where: Where = None, radius: float | None = None
    ) -> list[Hit]:
        """Return up to k hits, nearest first.

        With `where`, only items for which where(data) is true are returned. With `radius`, only
        items up to and including that distance are returned.
        """
        dataset, row_of = self._state
        k = check_k(k, math.inf)
        reach = None if radius is None else check_radius(radius)
        if not (where is None or callable(where)):
            raise TypeError(f"where is {where!r:.40}; give a function from data to True or False")
        if not row_of:
            return []
        try:
            query = dataset.encoder().encode(check_vector(vector))
        except (TypeError, ValueError) as error:
            raise store_error(error, "the query") from None
        index, rows, keep = self._plan(query, k, where)
        try:
            if reach is None:
                pairs = index.nearest(query, k, keep)
            else:
                pairs = index.within(query, reach, keep, k=k)
        except InputError as error:
            if "row" not in error.place:
                raise
            id, _ = dataset.labels[rows[error.place["row"]]]
            raise store_error(error, f"id {id!r:.40}") from None
        items = [(distance, dataset.labels[rows[i]]) for distance, i in pairs]
        return [Hit(id, distance, json_copy(data)) for distance, (id, data) in items]

    def _plan(self, query: Row, k: int, where: Where) -> tuple[Index, Sequence[int], Keep]:
        """Return (an index to search, the dataset's row for each of its rows, which to keep).

        Usually that is the dataset's own index. But the first few searches do without it, so that
        a program that loads a store and asks one question does not wait for an index. And if the
        filter matches only a few items, it is quicker to measure just those.
        """
        dataset, row_of = self._state
        labels = dataset.labels
        self._searches += 1

        def is_allowed(i: int) -> object:
            id, data = labels[i]
            return row_of.get(id) == i and (where is None or where(data))

        sample = scattered(range(dataset.count), SAMPLE) if where and dataset.count > SAMPLE else []
        matches_many = where is None or len([i for i in sample if is_allowed(i)]) > 2
        if self._searches > SCANS and matches_many:
            allows_all = where is None and len(row_of) == dataset.count
            return dataset.index(), range(dataset.count), None if allows_all else is_allowed
        rows = sorted([i for i in row_of.values() if where is None or where(labels[i][1])])
        if self._searches > SCANS:
            all_points = dataset.index().points
            points = [all_points[i] for i in rows]
        else:
            rows = roughly_nearest(dataset, rows, query, k)
            points = [dataset.encoder().point(dataset.store.rows[i]) for i in rows]
        segments = [one_leaf(points, range(len(points)))] if points else []
        return Index(dataset.metric, points or [query], len(points), segments), rows, None

    def __getitem__(self, id: Id) -> Item:
        dataset, row_of = self._state
        _, data = dataset.labels[row_of[id]]
        return Item(list(dataset.store.rows[row_of[id]]), json_copy(data))

    def __contains__(self, id: object) -> bool:
        return id in self._state[1]

    def __len__(self) -> int:
        return len(self._state[1])

    def __iter__(self) -> Iterator[Id]:
        """Yield the ids in the order of adding."""
        _, row_of = self._state
        return iter(sorted(row_of, key=row_of.__getitem__))

    def __repr__(self) -> str:
        return f"<Store of {len(self):,} items, metric={self.metric!r}>"

    def __getstate__(self) -> dict[str, Any]:
        dataset, row_of = self._state
        return storage.state_of({"metric": self.metric}, dataset, sorted(row_of.values()))

    def __setstate__(self, state: dict[str, Any]) -> None:
        dataset = storage.dataset_of(state) or Dataset(state["params"])
        row_of = {id: i for i, (id, _) in enumerate(dataset.labels)}
        if len(row_of) != dataset.count:
            raise ValueError("the stored rows do not each have an id of their own")
        self._searches, self._state = 0, (dataset, row_of)

    def _free_removed_rows(self) -> None:
        """Start again from the current items, once the removed rows outnumber them."""
        dataset, row_of = self._state
        if dataset.count > 2 * len(row_of):
            self.__setstate__(self.__getstate__())


def roughly_nearest(dataset: Dataset, rows: list[int], query: Row, k: int) -> list[int]:
    """Return those of the rows that may be among the k nearest, without preparing any row."""
    metric, stored = dataset.metric, dataset.store.rows
    if len(rows) <= k or metric.unprepared is None:  # Without a quicker distance, measure all.
        return rows
    distances = [metric.unprepared(query, stored[i]) for i in rows]
    relative, absolute = metric.margins(len(query))
    error = UNPREPARED_ERROR if metric.prepare else 0
    reach = (sorted(distances)[k - 1] + error) * relative + absolute + error
    return [i for i, distance in zip(rows, distances) if distance <= reach]


def check_vector(vector: object) -> object:
    """Refuse text or bytes as a vector, because each byte would pass for a column."""
    if isinstance(vector, (str, bytes, bytearray)):
        raise InputTypeError(
            f"must be a list of numbers, not {type(vector).__name__}",
            "embed a text first, and unpack raw floats with array.array",
            predicate=True,
        )
    return vector


def json_copy(value: object, depth: int = 0) -> Any:
    """Return a copy that shares nothing with the value. A tuple becomes a list, as in JSON."""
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


def store_error(error: Exception, subject: str) -> InputError:
    """Return the error as a store's user should see it.

    It names `subject` in place of a row's number, and offers none of the estimators' options.
    """
    found = located(error, subject)
    found.place.pop("row", None)
    found.remedies = tuple(remedy for remedy in found.remedies if isinstance(remedy, str))
    return found
