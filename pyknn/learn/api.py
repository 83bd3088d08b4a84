"""`explain` and the plots: the only code here that reads the caller's data and models."""

from __future__ import annotations

import copy
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from numbers import Real
from operator import length_hint
from typing import Any

from ..core import inputs
from ..core.columns import check_scale
from ..estimators import KNeighborsClassifier
from ..files import replace_file
from ..textbook import as_list, check_inputs, check_k, check_labels, check_number
from . import page
from .canvas import Picture, Point
from .neighbours import NeighbourPlot
from .pictures import MAX_CLASSES, draw_errors, draw_regions
from .trace import BOOK, LINES, Run, Trace, as_text, warnings_about
from .wording import Wording, shorten

# A trace keeps three tables of Python floats, which is about 100 bytes for each value.
MAX_ROWS, MAX_COLUMNS, MAX_VALUES = 250_000, 100_000, 5_000_000
MAX_PIXELS = 10_000  # At worst each one is a rectangle, in every image of a page.
OTHER_KS = 1, 2, 3, 4, 5, 7, 9  # The page offers these beside the k that was given.


def explain(
    inX: Any,
    dataSet: Any,
    labels: Any,
    k: int,
    *,
    lang: str = "en",
    columns: Any = None,
    scale: str | None = None,
    shape: Any = None,
) -> Explanation:
    """Do what `classify0` does and keep every step. Print the result to read the trace.

    `lang` is "en" or "zh". `columns` names the columns; a DataFrame brings its own names.
    `scale`, "minmax" or "standard", scales the data and the query as a first step.
    `shape`, (rows, columns) of pixels, says that each row is an image, to be drawn as one.

    >>> steps = explain([0, 0], [[1.0, 1.1], [1.0, 1.0], [0, 0], [0, 0.1]], "AABB", 3)
    >>> steps.sortedDistIndicies, steps.classCount, steps.label
    ([2, 3, 1, 0], {'B': 2, 'A': 1}, 'B')
    """
    check_scale(scale)
    dataSet = within_limits(dataSet, "the data")
    query, rows = inputs.as_lists(inX, dataSet)
    checked = check_inputs(query, rows, inputs.flat_labels(labels), k)
    names = check_columns(columns, len(query)) or inputs.chosen(inputs.table_of(dataSet)[1])
    return Explanation(checked, scale, lang, names, check_shape(shape, len(query)))


class Explanation(Run):
    """The values under the book's names, shown as text, as a page or as a picture."""

    def __init__(self, checked: Any, scale: str | None, lang: str, columns: Any, shape: Any):
        inX, dataSet, labels, k = checked
        super().__init__(inX, dataSet, labels, k, scale)
        # Of equal labels such as 1 and 1.0, the answer is the nearest one, so that is the name.
        nearest_first = [labels[i] for i in self.sortedDistIndicies]
        self._words, self._shape = Wording(lang, nearest_first, columns, len(inX)), shape

    def __repr__(self) -> str:
        return as_text(Trace(self, self._words).sections(warnings_about(self, self._words)))

    def svg(self, axes: Sequence[int] | None = None) -> str:
        """Draw the query and its neighbours. `axes` are the indices of two columns to draw."""
        return NeighbourPlot(self, self._words).draw(check_axes(axes, len(self.inX)), self._shape)

    def html(self, axes: Sequence[int] | None = None) -> str:
        """Return a page that steps through the trace, and needs no other file."""
        return page.whole_page(self._repr_html_(axes), self._words)

    def save(self, path: Any, axes: Sequence[int] | None = None) -> None:
        """Write the picture to a .svg file, the page to .html, or the trace to .txt."""
        suffix = os.path.splitext(os.fsdecode(path))[1].lower()
        if suffix not in (".svg", ".html", ".txt"):
            raise ValueError(f"{os.fsdecode(path)}: end the name with .svg, .html or .txt")
        view = self.svg if suffix == ".svg" else self.html
        replace_file(path, f"{self}\n" if suffix == ".txt" else view(axes))

    def _repr_html_(self, axes: Sequence[int] | None = None) -> str:
        views, warnings = {}, warnings_about(self, self._words)
        for k in sorted({self.k, *(k for k in OTHER_KS if k <= self.dataSetSize)}):
            run = copy.copy(self)
            try:
                run._vote(k)
            except ValueError:  # A farther neighbour's distance overflows, so this k has no answer.
                continue
            views[k] = page.view(Trace(run, self._words).sections(warnings), run.svg(axes))
        code = [*BOOK, "", *LINES[self.scale]] if self.scale else BOOK
        return page.fragment(code, views, self.k, self._words)


def plot_regions(model: Any, X: Any, y: Any, *, lang: str = "en", columns: Any = None) -> Picture:
    """Draw the rows of X over the areas in which a classifier predicts each label.

    A fitted model is drawn as it is, so X may be test rows. An unfitted model is copied and
    fitted on X and y. `lang` and `columns` are as in `explain`.

    >>> plot_regions(KNeighborsClassifier(1), [[0, 0], [1, 1]], ["A", "B"]).svg()[:4]
    '<svg'
    """
    check_classifier(model)
    learnt = getattr(model, "feature_names_in_", None)
    X = within_limits(X, "X")
    names = inputs.chosen(inputs.table_of(X)[1]) if learnt is None else list(learnt)
    points = []
    for row in inputs.read_each(
        inputs.rows_of(X, 0, names), lambda r: inputs.float_row(r, 0, names)
    ):
        if len(row) != 2:
            raise ValueError(f"X has {len(row)} columns, and a picture has room for 2; pick two")
        points.append((row[0], row[1]))
    labels = check_labels(inputs.flat_labels(y), len(points))
    if not hasattr(model, "classes_"):
        # Arrays stay arrays, since a metric or a weight function may rely on getting them.
        given = X if inputs.is_array(X) else points, y if inputs.is_array(y) else labels
        model = copy.deepcopy(model).fit(*given)

    def predict(queries: list[Point]) -> list[Any]:
        table = type(X)(queries, columns=names) if hasattr(X, "itertuples") else queries
        return as_list(model.predict(table), "the predictions")

    classes = [*labels, *as_list(model.classes_, "the classes")]
    words = Wording(lang, classes, check_columns(columns, 2) or names, 2)
    return Picture(draw_regions(predict, points, labels, words, settings_of(model, words)))


def plot_errors(errors: Any, *, lang: str = "en") -> Picture:
    """Draw what `leave_one_out` returns, {k: error}; or several curves, {name: {k: error}}.

    >>> "lowest 2 at k = 3" in plot_errors({1: 4, 3: 2, 5: 3}).svg()
    True
    """
    if not isinstance(errors, Mapping):
        raise TypeError(f"errors is a {type(errors).__name__}; give a dict, {{k: error}}")
    named = errors and all(isinstance(curve, Mapping) for curve in errors.values())
    given = errors if named else {None: errors}
    if len(given) > MAX_CLASSES:
        raise ValueError(f"there are {len(given):,} curves; draw at most {MAX_CLASSES}")
    curves = {name: check_curve(curve) for name, curve in given.items()}
    return Picture(draw_errors(curves, Wording(lang, list(curves), None, 0)))


def check_curve(curve: Mapping[Any, Any]) -> dict[int, Any]:
    """The errors in order of k."""
    if not curve:
        raise ValueError("errors is empty; give the error for at least one k")
    for k, error in curve.items():
        try:
            check_number(error)
        except (TypeError, ValueError):
            fault = ValueError if isinstance(error, Real) else TypeError
            raise fault(f"the error at k = {k} is {shorten(error)}; give a finite number") from None
    return dict(sorted((check_k(k, math.inf), error) for k, error in curve.items()))


def settings_of(model: Any, words: Wording) -> list[str]:
    """For a subtitle: k, and whatever else differs from the default."""
    if not isinstance(model, KNeighborsClassifier):
        return [type(model).__name__]
    settings = model.get_params() | model.dataset_.settings  # Some wait for the next fit.
    defaults = KNeighborsClassifier().get_params()
    others = [
        f"{name} = {shorten(getattr(value, '__name__', value))}"
        for name, value in settings.items()
        if name not in ("n_neighbors", "algorithm", "scale") and value != defaults.get(name)
    ]
    return [f"k = {model.n_neighbors}", *others, *words.scaled(settings["scale"])]


def check_classifier(model: Any) -> None:
    if isinstance(model, type):
        raise TypeError(f"model is a class; make one first, as in {model.__name__}()")
    if not (hasattr(model, "classes_") or hasattr(model, "predict_proba")):
        raise TypeError(f"model is a {type(model).__name__}; give a classifier")
    if getattr(model, "n_features_in_", 2) != 2:
        raise ValueError(f"the model was fitted on {model.n_features_in_} columns; fit it on 2")


def check_columns(columns: Any, width: int) -> list[Any] | None:
    if columns is None:
        return None
    if isinstance(columns, str):
        raise TypeError("columns is one string; give a list with a name for each column")
    names = as_list(columns, "columns")
    if len(names) != width:
        raise ValueError(f"there are {len(names)} names for {width} columns; give one for each")
    return names


def check_axes(axes: Any, width: int) -> list[int] | None:
    if axes is None:
        return None
    pair = integers(axes, "axes", "the indices of two columns, such as (0, 1)")
    if len(pair) != 2 or pair[0] == pair[1] or not all(0 <= j < width for j in pair):
        raise ValueError(f"axes is {axes!r}; give two different columns from 0 to {width - 1}")
    return pair


def check_shape(shape: Any, width: int) -> list[int] | None:
    if shape is None:
        return None
    pair = integers(shape, "shape", "the rows and columns of an image, such as (32, 32)")
    if len(pair) != 2 or min(pair) < 1 or pair[0] * pair[1] != width:
        raise ValueError(
            f"shape is {shape!r}; give two sides that make {width:,} pixels, as a row has"
        )
    if width > MAX_PIXELS:
        raise ValueError(f"shape has {width:,} pixels; an image may have at most {MAX_PIXELS:,}")
    return pair


def integers(given: Any, name: str, wanted: str) -> list[int]:
    items = as_list(given, name)
    if any(isinstance(n, bool) or not hasattr(n, "__index__") for n in items):
        raise TypeError(f"{name} is {given!r}; give {wanted}")
    return [int(n) for n in items]


def within_limits(table: Any, name: str) -> Any:
    """Return the table or its rows. Too large a table is refused before it is copied."""
    if len(getattr(table, "shape", ())) == 2:
        check_size(*table.shape)
        return table
    rows = []
    for row in table if isinstance(table, Iterator) else inputs.rows_of(table, name=name):
        rows.append(row)
        check_size(max(len(rows), length_hint(table)), length_hint(row))
    return rows


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_VALUES:
        raise ValueError(
            f"the data has at least {rows:,} rows of {columns:,} columns, too much to show; use "
            f"at most {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_VALUES:,} values"
        )
