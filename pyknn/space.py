"""The training rows as search sees them: scaled, made unit length for cosine, and indexed."""

from __future__ import annotations

from array import array
from itertools import chain

from . import scaling
from .metrics import unit
from .search import Index, Measure
from .textbook import rescale

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

    from .metrics import Row
    from .scaling import Extent, Scaling


class View:
    """One scaling of the rows, with the index over them."""

    def __init__(self, space: Space, rows: Iterable[Row], learnt: Scaling | None) -> None:
        self.scaling = learnt
        self.to_unit = space.measure.name == "cosine"
        self.moves_rows = bool(learnt) or self.to_unit
        self.index = Index(self.place_all(rows, 0), space.measure, space.algorithm)

    def place(self, row: Row, name: str) -> Row:
        """Where a row or a query stands among the indexed rows."""
        if self.scaling:
            row = rescale(row, *self.scaling)
            name += ", once scaled,"
        return tuple(unit(row, name) if self.to_unit else row)

    def place_all(self, rows: Iterable[Row], first: int) -> Iterable[Row]:
        if not self.moves_rows:
            return rows
        return (self.place(row, f"row {i}") for i, row in enumerate(rows, first))


class Space:
    def __init__(
        self,
        rows: Iterator[Row],
        metric: Any,
        p: Any,
        algorithm: str,
        scale: str | None,
        learnt: Scaling | None = None,
    ) -> None:
        """`learnt` is a scaling to use as it is, from a stored model."""
        scaling.check_scale(scale)
        first = next(rows)
        rows = chain([first], rows)
        self.width = len(first)
        self.measure = Measure(metric, p, self.width)
        self.algorithm = algorithm
        self.scale = scale
        # The rows as given, end to end; kept only if the index holds moved copies.
        self._given: array[float] | None = None
        self._extent: Extent | None = None
        if scale or self.measure.name == "cosine":
            self._given = array("d", chain.from_iterable(rows))
            self._extent = self._extent_with(self._given)
            self._view: View | None = self._new_view(self._given, self._extent, learnt)
        else:
            self._view = View(self, rows, None)

    def view(self) -> View:
        """Threads may rebuild at the same time; they build equal views, so no lock is needed."""
        view = self._view
        if view is None:
            view = self._view = self._new_view(self._given or array("d"), self._extent)
        return view

    def given_rows(self) -> Iterable[Row]:
        return self.view().index.rows if self._given is None else self._rows_in(self._given)

    def add(self, rows: Sequence[Row]) -> None:
        """Add checked rows. Whatever can fail does so before anything has changed."""
        if self._given is None:
            self.view().index.extend(rows)
            return
        values = array("d", chain.from_iterable(rows))
        extent, view = self._extent_with(values), self._view
        if view and extent == self._extent and self.scale != "standard":
            view.index.extend(view.place_all(rows, len(view.index.rows)))
        elif self.measure.name == "cosine":  # A new scaling may leave some row without an angle.
            self._view = self._new_view(self._given + values, extent)
        else:
            self._view = None  # The scaling has moved: rebuild at the next query.
        self._given += values
        self._extent = extent

    def _extent_with(self, values: array[float]) -> Extent | None:
        if not self.scale:
            return None
        return scaling.extent_of(self.scale, self._columns_in(values), self._extent)

    def _new_view(
        self, values: array[float], extent: Extent | None, learnt: Scaling | None = None
    ) -> View:
        if self.scale and extent and not learnt:
            learnt = scaling.learn(self.scale, self._columns_in(values), extent)
        return View(self, self._rows_in(values), learnt)

    def _rows_in(self, values: array[float]) -> Iterator[Row]:
        return (values[i : i + self.width] for i in range(0, len(values), self.width))

    def _columns_in(self, values: array[float]) -> Iterator[Row]:
        return (values[j :: self.width] for j in range(self.width))
