"""The dataset: the rows and labels that a model has learnt, and the means to search them."""

from __future__ import annotations

from functools import partial
from operator import ne

from .core import inputs, outputs, scaling
from .core.columns import Columns, categorical_columns
from .core.encoder import Encoder
from .core.metrics import metric_for
from .core.rows import RowStore
from .errors import InputError, located
from .search.choose import build_index, check_algorithm
from .textbook import check_labels

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Iterable, Iterator
    from typing import Any, TypeVar

    from .core.inputs import Names
    from .core.metrics import Row
    from .core.scaling import Extent
    from .search.index import Index, Keep

    Answer = TypeVar("Answer")

# The estimators' parameters that shape a dataset, with their default values.
SETTINGS = {
    "metric": "minkowski",
    "p": 2,
    "metric_params": None,
    "algorithm": "auto",
    "scale": None,
    "categorical_features": None,
    "impute": None,
}


class Dataset:
    """Rows with their labels. Rows can be added at the end, and are never changed or removed.

    columns    The names and the categories of the columns.
    store      The stored rows. Only the first `count` of them belong to the dataset.
    labels     The label of each row, or an empty list if the rows have no labels.
    inherited  None, or another dataset's encoder. Its scaling and fill values are then used in
               place of ones that are learnt from these rows. `pyknn.shrink` sets this, so that a
               smaller model keeps the scaling of the full model.
    arrays     Whether the caller works with NumPy arrays.

    The encoder and the index are caches. They are worked out from the rows when they are first
    needed, and `append` drops them if new rows make them out of date. Two threads may work them
    out at the same time. Both get equal results, so no lock is needed.

    >>> dataset = Dataset({"scale": "minmax"})
    >>> dataset.append(*dataset.columns.learn([[10], [30], [50]]), labels=["a", "b", "c"])
    >>> dataset.index().nearest(dataset.encoder().encode([40]), k=2)
    [(0.25, 1), (0.25, 2)]
    """

    y_is_column = False  # Whether a regressor's y had the shape (n, 1), which `predict` keeps.

    def __init__(
        self, settings: dict[str, Any], arrays: bool = False, inherited: Encoder | None = None
    ) -> None:
        self.settings, self.arrays, self.inherited = {**SETTINGS, **settings}, arrays, inherited
        self.scale, self.impute = self.settings["scale"], self.settings["impute"]
        metric = self.settings["metric"]
        if callable(metric) and self.gives_arrays():
            metric = on_arrays(metric)
        self.metric = metric_for(metric, self.settings["p"], self.settings["metric_params"])
        check_algorithm(self.settings["algorithm"], self.metric)
        scaling.check_scale(self.scale)
        if self.impute not in (None, "median"):
            raise ValueError(f"impute is {self.impute!r}; use None or 'median'")
        if self.scale and self.metric.has_units:
            raise ValueError(f"{self.metric.name} takes coordinates as they are; do not scale them")
        self.columns, self.store, self.count = Columns(impute=bool(self.impute)), RowStore(), 0
        self.labels: list[Any] = []
        self._extent: Extent | None = None  # The lowest and the highest value of each column.
        self._encoder: Encoder | None = None
        self._indexed: tuple[RowStore, Index] | None = None  # The points, and their index.
        self._ranks: dict[Any, int] | None = None
        self._label_dtype: object = None

    # Adding rows

    def first_rows(
        self, rows: Iterable[Any], names: Names, marked: Container[int] = ()
    ) -> tuple[Columns, Iterable[Row]]:
        """Like `Columns.learn`, for the first rows. They decide which columns are categorical."""
        features, categorical = self.settings["categorical_features"], []
        if features is not None:
            rows = list(inputs.read_each(rows, lambda row: inputs.plain_row(row, names)))
            categorical = categorical_columns(features, rows, names, marked)
        return Columns(names, 0, {j: {} for j in categorical}, bool(self.impute)).learn(rows)

    def append(
        self, columns: Columns, rows: Iterable[Row], labels: list[Any] | None, check: bool = True
    ) -> None:
        """Add stored rows, which were read by `columns`, and their labels.

        A metric may refuse a point, as cosine refuses a row of zeros. With `check`, that happens
        now. Without it, that happens when the index is built.

        `self.count` changes only in the last statement. If a call fails or is interrupted before
        that, its rows lie beyond `self.count`, where they are ignored and later overwritten.
        """
        start, extent, encoder = self.count, self._extent, self._encoder
        self.store.append_at(start, rows)
        count = len(self.store.rows)
        if labels is not None and len(labels) != count - start:
            check_labels(labels, count - start)  # This raises the error that says so.
        self.labels[start:] = labels or []
        if self.scale or self.impute:
            extent = scaling.extent_of(self.scale, self._numbers(columns, start, count), extent)
        # Any new row can move a mean or a median, but only an extreme row moves the extent.
        has_moved = self.scale == "standard" or self.impute or extent != self._extent
        is_outdated = columns is not self.columns or (has_moved and not self.inherited)
        encoder = None if is_outdated else encoder
        if check and self.metric.prepare:
            encoder = encoder or self._learn_encoder(columns, count, extent)
            for _ in self._points(encoder, 0 if is_outdated else start, count):
                pass
        has_new_class = self._ranks and not self._ranks.keys() >= set(labels or ())
        # This is one statement, so that an interrupt cannot leave it half done.
        vars(self).update(
            columns=columns,
            count=count,
            _extent=extent,
            _encoder=encoder,
            _indexed=None if is_outdated else self._indexed,
            _ranks=None if has_new_class else self._ranks,
            _label_dtype=None if has_new_class else self._label_dtype,
        )

    # The caches

    def encoder(self) -> Encoder:
        """Return the encoder for the rows as they are now."""
        if self._encoder is None:
            self._encoder = self._learn_encoder(self.columns, self.count, self._extent)
        return self._encoder

    def index(self) -> Index:
        """Return the index, after adding any rows that it does not have yet."""
        points, index = self._indexed or (RowStore(), None)
        if index is None or index.count < self.count:
            encoder, start = self.encoder(), index.count if index else 0
            if encoder.changes_rows:
                points.append_at(start, self._points(encoder, start, self.count))
            else:
                points = self.store  # The stored rows are the points, so no copy is needed.
            algorithm = self.settings["algorithm"]
            index = build_index(encoder.metric, points, self.count, algorithm, index)
            self._indexed = points, index
        return index

    def ranks(self) -> dict[Any, int]:
        """Return the position of each class in sorted order.

        Classes that cannot be sorted, such as 1 and "a", stay in the order in which they came.
        """
        if self._ranks is None:
            classes = list(dict.fromkeys(self.labels[: self.count]))
            try:
                classes = sorted(classes)
            except TypeError:
                pass
            self._ranks = {label: rank for rank, label in enumerate(classes)}
        return self._ranks

    def label_dtype(self) -> object:
        """Return the NumPy type for an array of labels. It suits all classes."""
        if self._label_dtype is None:
            self._label_dtype = outputs.label_dtype(list(self.ranks()))
        return self._label_dtype

    def _learn_encoder(self, columns: Columns, count: int, extent: Extent | None) -> Encoder:
        """Learn the fill values and the scaling from the first `count` rows."""
        if self.inherited:
            return Encoder(columns, self.metric, self.inherited.scaling, self.inherited.fills)
        if extent is None:
            return Encoder(columns, self.metric)
        fills, numbers = [], self._numbers(columns, 0, count)
        if self.impute:
            known = list(numbers)
            fills = [scaling.median(column) for column in known]
            numbers = ([*old, *[fill] * (count - len(old))] for old, fill in zip(known, fills))
        offsets, spans = scaling.learn_scaling(self.scale, numbers, extent)
        offsets, spans = [offsets[j] for j in columns.numeric], [spans[j] for j in columns.numeric]
        # A column without any values has a span of 0. It must become 0 even if there is no scale.
        changes_numbers = spans and (self.scale or 0 in spans)
        return Encoder(columns, self.metric, (offsets, spans) if changes_numbers else None, fills)

    def _numbers(self, columns: Columns, start: int, stop: int) -> Iterator[Row]:
        """Yield the numbers of each column in a run of rows, without the missing ones."""
        for j, column in enumerate(zip(*self.store.rows[start:stop])):
            if j in columns.codes:
                yield ()
            else:
                yield [x for x in column if x == x] if self.impute else column

    def _points(self, encoder: Encoder, start: int, stop: int) -> Iterator[Row]:
        """Yield the point of each row in a run of rows."""
        for i in range(start, stop):
            try:
                yield encoder.point(self.store.rows[i])
            except ValueError as error:
                raise located(error, row=i) from None

    # Querying

    def query_each(self, X: object, answer: Callable[[Index, Row, Keep], Answer]) -> list[Answer]:
        """Return answer(index, point, keep) for each row of X.

        If X is None, the queries are the dataset's own rows, and `keep` leaves each row out of
        its own answer. Otherwise `keep` is None.
        """
        index, encoder, columns = self.index(), self.encoder(), self.columns
        encode = encoder.encode if encoder.changes_rows else columns.read
        answers: list[Answer] = []
        if X is None:
            queries: Iterable[Any] = index.points[: self.count]
        else:
            queries = inputs.rows_of(X, columns.width, columns.names)
        for query in queries:
            try:
                if X is None:
                    # The query is row number len(answers), and every other row may be returned.
                    answers.append(answer(index, tuple(query), partial(ne, len(answers))))
                else:
                    answers.append(answer(index, encode(query), None))
            except ValueError as error:
                raise self.query_error(error, len(answers)) from error
        if not answers:
            raise InputError("X has no rows", "give at least one")
        return answers

    def query_error(self, error: ValueError, query: int) -> InputError:
        """Return an error that names the query, and that counts columns as the user does."""
        found = located(error, query=query)
        if "row" in found.place and "column" in found.place:  # The index named a point's column.
            found.place["column"] = self.encoder().source_column(found.place["column"])
        return found

    def gives_arrays(self, X: object = None) -> bool:
        """Return True if results, such as those for the queries X, should be NumPy arrays."""
        if self.arrays:
            return inputs.numpy() is not None  # A loaded model may be in a program without NumPy.
        return type(X) is not list and inputs.is_array(X)


def on_arrays(metric: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a user's distance function so that it gets arrays, as it would from scikit-learn."""
    return lambda *pair, **params: metric(*map(inputs.numpy().array, pair), **params)
