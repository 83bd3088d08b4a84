"""The encoder, which turns a user's row into the point that is measured."""

from __future__ import annotations

from ..errors import located
from ..textbook import rescale
from .categories import with_categories
from .columns import UNKNOWN
from .inputs import names_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .columns import Columns
    from .inputs import Names
    from .metrics import Metric, Row
    from .scaling import Scaling


class Encoder:
    """All that a model has learnt about its columns. An encoder never changes.

    columns  the names and the categories
    scaling  the offset and the span of each numeric column, or None to leave the numbers alone
    fills    for each column, the number that replaces a missing value; empty if none may be missing

    A point holds the numeric columns first, and the categorical columns after them.
    `encoder.metric` measures the distance between two such points.

    >>> from .columns import Columns
    >>> from .metrics import METRICS
    >>> columns = Columns(["says", "kg"], 2, codes={0: {"woof": 0, "meow": 1}}, impute=True)
    >>> encoder = Encoder(columns, METRICS["euclidean"], scaling=([4.0], [26.0]), fills=[0.0, 17.0])
    >>> encoder.encode({"says": "meow", "kg": None})
    (0.5, 1.0)
    """

    def __init__(
        self,
        columns: Columns,
        metric: Metric,
        scaling: Scaling | None = None,
        fills: Sequence[float] = (),
    ) -> None:
        self.columns, self.scaling, self.fills = columns, scaling, list(fills)
        self.numeric = columns.numeric
        # For each categorical column, this maps a category's code to its one-hot column. The
        # categories are sorted, so that rounding does not depend on the order of the training rows.
        self.positions: dict[int, dict[float, float]] = {}
        self.one_hot_width = len(self.numeric)
        for j, known in sorted(columns.codes.items()):
            in_order = enumerate(sorted(known, key=sort_key), self.one_hot_width)
            self.positions[j] = {known[category]: float(at) for at, category in in_order}
            self.positions[j][UNKNOWN] = float(UNKNOWN)
            self.one_hot_width += len(known)
        if metric.has_units:
            check_coordinates(metric, columns.names, bool(columns.codes))
        if columns.codes:
            numbers, categories = len(self.numeric), len(columns.codes)
            metric = with_categories(metric, numbers, categories, self.one_hot_width)
        self.metric = metric
        # In the plainest case, a stored row is already a point.
        self.changes_rows = bool(columns.codes or fills or scaling or metric.prepare)

    def encode(self, row: object) -> tuple[float, ...]:
        """Return the point for a user's row."""
        stored = self.columns.read(row)
        if self.metric.has_units and not self.columns.names and type(row) is not list:
            check_coordinates(self.metric, names_in(row), False)
        return self.point(stored)

    def point(self, stored: Row) -> tuple[float, ...]:
        """Return the point for a stored row."""
        values = stored
        if self.fills or self.positions:  # NaN, the missing value, is not equal to itself.
            values = [stored[j] if stored[j] == stored[j] else self.fills[j] for j in self.numeric]
        if self.scaling:
            values = rescale(values, *self.scaling)
        if self.positions:
            values = [*values, *[of_code[stored[j]] for j, of_code in self.positions.items()]]
        if self.metric.prepare is None:
            return tuple(values)
        try:
            return tuple(self.metric.prepare(values))
        except ValueError as error:
            cause = f"once scaled {error}" if self.scaling else str(error)
            raise located(ValueError(cause), predicate=True) from None

    def source_column(self, j: int) -> int:
        """Return the column of the user's row that column j of a point comes from."""
        order = [*self.numeric, *self.positions]
        return order[min(j, len(order) - 1)]


def sort_key(category: object) -> tuple[float, str]:
    """Sort numbers by their value, and all other categories after them by their `repr`."""
    return (category, "") if isinstance(category, (int, float)) else (float("inf"), repr(category))


def check_coordinates(metric: Metric, names: Names, has_categories: bool) -> None:
    """Refuse columns that cannot be a latitude and a longitude."""
    if has_categories:
        raise ValueError(f"{metric.name} takes coordinates, and no categories")
    # Most swapped coordinates are still in range, so only the names can reveal the mistake.
    if names and str(names[0]).lower().startswith(("lon", "lng")):
        raise ValueError(f"the first column is {names[0]!r}; give [latitude, longitude]")
