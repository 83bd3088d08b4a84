"""The owner of a model's rows, labels and index."""

from __future__ import annotations

from array import array
from collections import deque
from math import isnan, nan

from ..errors import InputError, located
from ..search.index import Index, Unindexed
from ..textbook import rescale
from . import columns, inputs
from .metrics import metric_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any, TypeVar

    from ..search.index import Keep
    from .columns import Codes, Extent, Layout, Scaling
    from .inputs import Names
    from .metrics import Row

    Answer = TypeVar("Answer")

# The parameters that shape a dataset, and their defaults.
SETTINGS = {
    "metric": "minkowski",
    "p": 2,
    "metric_params": None,
    "algorithm": "auto",
    "scale": None,
    "categorical_features": None,
    "impute": None,
}
SCANS = 4  # Building an index costs about as much as so many queries without one.


class Dataset:
    """Rows with their labels, ready to be searched. A dataset never changes what it holds.

    `extended` returns a new one, which its owner takes in one assignment, so a call that fails or
    is interrupted changes nothing. To keep that quick, the two share their lists: each reads only
    its first `count` rows, and `extended` begins by dropping any others.
    """

    def __init__(
        self,
        settings: dict[str, Any],
        names: Names = None,
        arrays: bool = False,
        lazy: bool = False,
    ) -> None:
        """An empty dataset. `arrays` says whether the caller brought NumPy arrays or a frame.
        A `lazy` one puts off indexing its rows until that pays."""
        self.settings = settings = {**SETTINGS, **settings}
        self.names, self.arrays, self.lazy = names, arrays, lazy
        self.scale, self.impute, metric = settings["scale"], settings["impute"], settings["metric"]
        if callable(metric) and self.gives_arrays():
            metric = on_arrays(metric)
        self.metric = metric_for(metric, settings["p"], settings["metric_params"])
        self.is_mixed = self.impute is not None or settings["categorical_features"] is not None
        self.transforms = bool(self.is_mixed or self.scale or self.metric.prepare)
        self._check_settings()
        self.count = self.width = 0
        self.labels: list[Any] = []
        self.codes: Codes = {}
        self.layout: Layout = ([], [])
        # (offsets, spans, fills) that were learnt from other rows, such as those before shrinking.
        self.inherited: list[list[float]] | None = None
        self._given: array[Any] = array("d")  # The rows end to end, unless the index has them.
        self._extent: Extent | None = None
        self._has_gaps = False
        self._index = Index(self.metric, settings["algorithm"])  # It may lack the last rows.
        self._scans = 0
        # These are worked out when first needed, as is the rest of the index. Threads may do so
        # at the same time; they get equal results, so there is no lock.
        self._scaling: Scaling | None = None
        self._fills: list[float] | None = None
        self._ranks: dict[Any, int] | None = None

    def _check_settings(self) -> None:
        columns.check_scale(self.scale)
        if self.impute not in (None, "median"):
            raise ValueError(f"impute is {self.impute!r}; use None or 'median'")
        if self.scale and self.metric.has_units:
            raise ValueError(f"{self.metric.name} takes coordinates as they are; do not scale them")
        self._check_order(self.names)

    def _check_order(self, names: Names) -> None:
        """Most swapped coordinates are in range, so only their names can give them away."""
        if self.metric.has_units and names and str(names[0]).lower().startswith(("lon", "lng")):
            raise ValueError(f"the first column is {names[0]!r}; give [latitude, longitude]")

    # Growing

    def extended(self, rows: Iterable[Any], labels_for: Callable[[int], list[Any]]) -> Dataset:
        """This dataset with more rows, of any kind. `labels_for(count)` gives their labels."""
        new = object.__new__(Dataset)
        vars(new).update(vars(self))
        floats = new._read_all(rows)
        if self.transforms or self.lazy:
            new._keep_given(floats, self)
        else:
            new._index = self._index.extended(floats)
            new.count = new._index.count
        labels = labels_for(new.count - self.count)
        new.labels[self.count :] = labels
        if self._ranks and not self._ranks.keys() >= set(labels):
            new._ranks = None
        return new

    def emptied(self, settings: dict[str, Any]) -> Dataset:
        """An empty dataset for these columns under new settings."""
        new = Dataset(settings, self.names, self.arrays)
        names = "scale", "impute", "categorical_features"
        if all(settings[name] == self.settings[name] for name in names):
            new.inherited = self.inherited
        return new

    def fill(self, values: array[Any], width: int, codes: Codes, labels: list[Any]) -> Dataset:
        """Put stored rows, end to end as `row` gives them, into this empty dataset."""
        self._given, self.width, self.codes, self.labels = values, width, codes, labels
        self._learn(0, {})
        if not self.lazy:
            self.index()
            self._given = self._given if self.transforms else array("d")
        return self

    def _read_all(self, rows: Iterable[Any]) -> Iterable[Row]:
        """The rows as floats, learning the width and the categories on the way."""
        features = self.settings["categorical_features"]
        if features is not None and not self.count:
            rows = list(inputs.read_each(rows, lambda row: inputs.plain_row(row, self.names)))
            self.codes = {j: {} for j in columns.categorical_columns(features, rows, self.names)}
            if self.codes and self.metric.has_units:
                raise ValueError(f"{self.metric.name} takes coordinates, and no categories")
        self.codes = {j: dict(known) for j, known in self.codes.items()}

        def read(row: Any) -> Row:
            if self.codes:
                row = inputs.plain_row(row, self.names)
                columns.learn_categories(row, self.codes)
            values = self.read(row)
            self.width = len(values)
            return values

        quick = None if self.is_mixed else inputs.narrow_rows(rows, self.width)
        self.width = len(quick[0]) if quick else self.width
        return quick or inputs.read_each(rows, read)

    def _keep_given(self, rows: Iterable[Row], old: Dataset) -> None:
        """Keep new rows as they are given. Index them now, unless that can wait for a query."""
        if self._given.typecode != "d":
            self._given = array("d", self._given)
        del self._given[old.count * old.width :]
        for row in rows:
            self._given.fromlist(list(row))
        self._learn(old.count, old.codes)
        if not self.lazy and (self._index.count or self.metric.prepare or not old.count):
            self.index()
        elif self.metric.prepare:  # It may refuse a row, which must happen now.
            deque(self._transformed(0 if self.is_mixed or self.scale else old.count), 0)

    def _learn(self, start: int, codes_before: Codes) -> None:
        """Take in the rows of `_given` from `start` on, and forget what they make out of date."""
        self.count, self._fills, before = len(self._given) // self.width, None, self._extent
        has_moved = self.scale == "standard" or self.codes != codes_before
        if has_moved or not start:
            self.layout = columns.layout_of(self.width, self.codes)
        if self.scale or self.impute:
            self._extent = columns.extent_of(self.scale, self._known_values(start), before)
            if self.impute and any(map(isnan, self._given[start * self.width :])):
                self._has_gaps = True
            has_moved |= self._has_gaps or bool(self.scale and self._extent != before)
        if has_moved:
            self._scaling, self._index = None, Index(self.metric, self.settings["algorithm"])

    def _known_values(self, start: int) -> Iterator[Row]:
        """Each column's numbers from row `start` on. A categorical column has none."""
        for j in range(self.width):
            column = self._column(j, start) if j not in self.codes else []
            yield [x for x in column if x == x] if self.impute else column

    def _column(self, j: int, start: int = 0) -> Row:
        width = self.width
        return array("d", self._given[start * width + j : self.count * width : width])

    # What it holds

    def row(self, i: int) -> Row:
        """A row as floats, with a code for a category and NaN for a missing number."""
        if not (self.transforms or self.lazy or self._given):
            return self._index.rows[i]
        values = self._given[i * self.width : (i + 1) * self.width]
        return values if values.typecode in "fd" else array("d", values)

    def rows(self) -> Iterator[Row]:
        return map(self.row, range(self.count))

    def decoded_rows(self) -> Iterator[list[Any]]:
        """The rows with their categories as they were given."""
        named = {j: list(known) for j, known in self.codes.items()}
        for row in self.rows():
            yield [named[j][int(x)] if j in named else x for j, x in enumerate(row)]

    def index(self) -> Index:
        """The index, with any rows that it lacked."""
        index = self._index
        if index.count < self.count:
            index = self._index = index.extended(self._transformed(index.count))
        return index

    def fills(self) -> list[float]:
        """For each column, the number that stands in for a missing one."""
        if self.inherited:
            return self.inherited[2]
        if self._fills is None:
            self._fills = [columns.median(self._column(j)) for j in range(self.width)]
        return self._fills

    def scaling(self) -> Scaling | None:
        """The offsets and spans of the numeric columns."""
        if self.inherited:
            offsets, spans, _ = self.inherited
            return (offsets, spans) if spans else None
        if self._extent and not self._scaling and (self.scale or self._has_gaps):
            numeric, (lows, highs) = self.layout[0], self._extent
            extent = [lows[j] for j in numeric], [highs[j] for j in numeric]
            self._scaling = columns.learn_scaling(self.scale, map(self._filled, numeric), extent)
        return self._scaling

    def _filled(self, j: int) -> Row:
        """A column with its gaps filled, if the scaling needs more of it than its extent."""
        column = self._column(j) if self.scale == "standard" else []
        return [x if x == x else self.fills()[j] for x in column] if self._has_gaps else column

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

    def gives_arrays(self) -> bool:
        return self.arrays and inputs.numpy() is not None

    # Querying

    def read(self, row: Any) -> tuple[float, ...]:
        """Any row as checked floats, like those of `row`."""
        if self.metric.has_units and not self.names and type(row) is not list:
            self._check_order(inputs.names_in(row))
        if not self.is_mixed:
            return inputs.float_row(row, self.width, self.names)
        values, gaps = columns.coded(inputs.plain_row(row, self.names), self.codes, self.impute)
        numbers = list(inputs.float_row(values, self.width, None))
        for j in gaps:
            numbers[j] = nan
        return tuple(numbers)

    def transform(self, row: Row) -> tuple[float, ...]:
        """A row as the index holds it: filled, scaled, one-hot, and prepared for the metric."""
        scaling, prepare = self._scaling or self.scaling(), self.metric.prepare
        if self.is_mixed:
            fills = self.fills() if any(map(isnan, row)) else []
            row = columns.expanded(row, fills, scaling, self.layout)
        elif scaling:
            row = rescale(row, *scaling)
        try:
            return tuple(prepare(row) if prepare else row)
        except ValueError as error:
            cause = str(error).replace(";", " once scaled;" if self.scale else ";")
            raise InputError(cause) from None

    def query_each(self, X: Any, answer: Callable[[Index, Row, Keep], Answer]) -> list[Answer]:
        """answer(index, query, keep) for each row of X. Without X the queries are the dataset's
        own rows, and `keep` leaves each out of its answer."""
        answers: list[Answer] = []
        width, names = self.width, self.names
        rows = self.index().rows[: self.count] if X is None else inputs.rows_of(X, width, names)
        for row in rows:
            index = self._index if self._index.count == self.count else self.searcher()
            try:
                if X is None:
                    answers.append(answer(index, tuple(row), len(answers).__ne__))
                elif self.transforms:
                    answers.append(answer(index, self.transform(self.read(row)), None))
                else:
                    answers.append(answer(index, inputs.float_row(row, width, names), None))
            except ValueError as error:
                raise self.located(error, len(answers)) from error
        if not answers:
            raise InputError("X has no rows; give at least one")
        return answers

    def located(self, error: ValueError, query: int) -> InputError:
        """An error of search as one about this query, in the caller's columns."""
        found = located(error, query=query)
        if {"row", "column"} <= found.place.keys() and self.codes:
            found.place["column"] = self.layout[0][found.place["column"]]
        return found

    def searcher(self) -> Index:
        """The index, or a scan while there is none and too few queries have come to pay for it."""
        self._scans += 1
        if self._index.count or self._scans > SCANS or self.is_mixed or self.scale:
            return self.index()
        return Unindexed(self.metric, self.count, self.row, self.transform)

    def _transformed(self, start: int) -> Iterator[Row]:
        for i in range(start, self.count):
            try:
                yield self.transform(self.row(i))
            except ValueError as error:
                raise located(error, row=i) from None


def on_arrays(metric: Callable[..., Any]) -> Callable[..., Any]:
    """scikit-learn hands a callable metric arrays."""
    return lambda *pair, **params: metric(*map(inputs.numpy().array, pair), **params)
