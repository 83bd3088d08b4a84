"""The owner of a model's rows, labels and index."""

from __future__ import annotations

from array import array
from itertools import chain

from ..errors import InputError, located
from ..search.index import Index
from ..textbook import rescale
from . import columns, inputs
from .metrics import metric_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any, TypeVar

    from ..search.index import Keep
    from .columns import Extent, Scaling
    from .inputs import Names
    from .metrics import Row

    Answer = TypeVar("Answer")

SETTINGS = ("metric", "p", "metric_params", "algorithm", "scale")


class Dataset:
    """Rows with their labels, ready to be searched. A dataset never changes what it holds.

    `extended` returns a new one, which its owner takes in one assignment, so a call that fails or
    is interrupted changes nothing. To keep that quick, the two share their lists: each reads only
    its first `count` rows, and `extended` begins by dropping any others.
    """

    def __init__(self, settings: dict[str, Any], names: Names = None, arrays: bool = False) -> None:
        """An empty dataset. `arrays` says whether the caller brought NumPy arrays or a frame."""
        self.settings, self.names, self.arrays = settings, names, arrays
        self.scale, metric = settings["scale"], settings["metric"]
        if callable(metric) and self.gives_arrays():
            metric = on_arrays(metric)
        self.metric = metric_for(metric, settings["p"], settings["metric_params"])
        self.transforms = self.scale is not None or self.metric.prepare is not None
        self.count = self.width = 0
        self.labels: list[Any] = []
        self._given = array("d")  # The rows end to end, if the index holds transformed copies.
        self._extent: Extent | None = None
        # These three are worked out when first needed. Threads may do so at the same time; they
        # get equal results, so there is no lock.
        self._index: Index | None = Index(self.metric, settings["algorithm"])
        self._scaling: Scaling | None = None
        self._ranks: dict[Any, int] | None = None

    def extended(self, rows: Iterable[Row], labels_for: Callable[[int], list[Any]]) -> Dataset:
        """This dataset with more checked rows. `labels_for(count)` gives their labels."""
        new = object.__new__(Dataset)
        vars(new).update(vars(self))
        if self.transforms:
            new._add_given(iter(rows))
        else:
            new._index = self.index().extended(rows)
            new.count, new.width = new._index.count, new._index.width
        labels = labels_for(new.count - self.count)
        new.labels[self.count :] = labels
        if self._ranks and not self._ranks.keys() >= set(labels):
            new._ranks = None
        return new

    def _add_given(self, rows: Iterator[Row]) -> None:
        first, before, extent = next(rows), self.count, self._extent
        self.width = len(first)
        del self._given[before * self.width :]
        self._given.extend(chain.from_iterable(chain([first], rows)))
        self.count = len(self._given) // self.width
        if self.scale is not None:
            self._extent = columns.extent_of(self.scale, self._columns(before), extent)
        if self._index and self._extent == extent and self.scale != "standard":
            self._index = self._index.extended(self._transformed(before))
            return
        self._index = self._scaling = None  # The scaling has moved.
        if self.metric.prepare or not before:  # It may refuse a row, which must happen now.
            self.index()

    def index(self) -> Index:
        if self._index is None:
            empty = Index(self.metric, self.settings["algorithm"])
            self._index = empty.extended(self._transformed(0))
        return self._index

    def scaling(self) -> Scaling | None:
        if self._extent and not self._scaling:
            self._scaling = columns.learn_scaling(self.scale, self._columns(0), self._extent)
        return self._scaling

    def ranks(self) -> dict[Any, int]:
        """Each class's index: in sorted order if they can be sorted, else as they first came."""
        if self._ranks is None:
            classes = list(dict.fromkeys(self.labels[: self.count]))
            try:
                classes = sorted(classes)
            except TypeError:
                pass
            self._ranks = {label: rank for rank, label in enumerate(classes)}
        return self._ranks

    def rows(self, start: int = 0) -> Iterable[Row]:
        """The rows as they were given."""
        if not self.transforms:
            return self.index().rows[start : self.count]
        given, width = self._given, self.width
        return (given[i * width : (i + 1) * width] for i in range(start, self.count))

    def gives_arrays(self) -> bool:
        return self.arrays and inputs.numpy() is not None

    def transform(self, row: Row) -> tuple[float, ...]:
        """A row or a query as the index holds it: scaled, then prepared for the metric."""
        scaling, prepare = self._scaling or self.scaling(), self.metric.prepare
        row = rescale(row, *scaling) if scaling else row
        try:
            return tuple(prepare(row) if prepare else row)
        except ValueError as error:
            raise InputError(str(error).replace(";", " once scaled;" if scaling else ";")) from None

    def query_each(self, X: Any, answer: Callable[[Index, Row, Keep], Answer]) -> list[Answer]:
        """answer(index, query, keep) for each row of X. Without X the queries are the dataset's
        own rows, and `keep` leaves each out of its answer."""
        index = self._index or self.index()
        answers: list[Answer] = []
        rows = index.rows[: self.count] if X is None else inputs.rows_of(X, self.width, self.names)
        for row in rows:
            i = len(answers)
            try:
                if X is None:
                    answers.append(answer(index, tuple(row), i.__ne__))
                else:
                    query = inputs.float_row(row, self.width, self.names)
                    query = self.transform(query) if self.transforms else query
                    answers.append(answer(index, query, None))
            except ValueError as error:
                raise located(error, query=i) from error
        if not answers:
            raise InputError("X has no rows; give at least one")
        return answers

    def _transformed(self, start: int) -> Iterator[Row]:
        for i, row in enumerate(self.rows(start), start):
            try:
                yield self.transform(row)
            except ValueError as error:
                raise located(error, row=i) from None

    def _columns(self, start: int) -> Iterator[Row]:
        width = self.width
        return (self._given[start * width + j : self.count * width : width] for j in range(width))


def on_arrays(metric: Callable[..., Any]) -> Callable[..., Any]:
    """scikit-learn hands a callable metric arrays."""
    return lambda *pair, **params: metric(*map(inputs.numpy().array, pair), **params)
