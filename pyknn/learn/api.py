"""The public functions: `explain`, `explore`, `plot_regions` and `plot_errors`."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Optional, Protocol

from ..core import inputs
from ..core.scaling import check_scale
from ..errors import InputError, InputTypeError
from ..estimators import KNeighborsClassifier, KNeighborsRegressor
from ..files import replace_file
from ..text import counted
from ..textbook import as_list, check_inputs
from . import checks
from .canvas import MAX_CLASSES, Picture, Point
from .explorer import MAX_EXPLORED_ROWS, explorer_page
from .neighbours import draw_run
from .page import Page
from .plots import Predict, draw_errors, draw_regions
from .run import Row, Run
from .stepper import stepper_page
from .trace import as_text, notes_on_data, sections_of
from .wording import Wording, shorten

Language = Literal["en", "zh"]
Scale = Optional[Literal["minmax", "standard"]]


def explain(
    inX: Iterable[Any],
    dataSet: Any,
    labels: Iterable[Any],
    k: int,
    *,
    lang: Language = "en",
    columns: Iterable[object] | None = None,
    scale: Scale = None,
    shape: Iterable[int] | None = None,
) -> Explanation:
    """Do what `classify0` does and keep every step. Print the result to read the trace.

    lang     "en" for English, or "zh" for Chinese
    columns  a name for each column. A DataFrame brings its own names.
    scale    "minmax" or "standard", to scale the data and the query as a first step
    shape    the pixels down and across, if each row is an image and should be drawn as one

    >>> steps = explain([0, 0], [[1.0, 1.1], [1.0, 1.0], [0, 0], [0, 0.1]], "AABB", 3)
    >>> steps.sortedDistIndicies, steps.classCount, steps.label
    ([2, 3, 1, 0], {'B': 2, 'A': 1}, 'B')
    """
    check_scale(scale)
    dataSet = checks.within_limits(dataSet, "the data", checks.MAX_ROWS)
    query, rows = inputs.as_lists(inX, dataSet)
    checked = check_inputs(query, rows, inputs.flat_labels(labels), k)
    names = checks.names_of(dataSet, columns, len(query))
    sides = None if shape is None else checks.check_shape(shape, len(query))
    return Explanation(checked, scale, lang, names, sides)


class Explanation(Run):
    """The result of `explain`: the book's variables, shown as text, as a page or as a picture.

    `axes` adds a map of two columns to the picture. It holds their indices or their names.
    """

    def __init__(
        self,
        checked: tuple[Row, list[Row], list[Any], int],
        scale: Scale,
        lang: Language,
        names: list[Any] | None,
        shape: list[int] | None,
    ) -> None:
        """Run `classify0` on its checked arguments, and keep the options for showing the run."""
        super().__init__(*checked, scale)
        # Labels such as 1 and 1.0 are equal, but look different. The nearest row's label is shown,
        # because that is the label that `classify0` returns.
        nearest_first = [self.labels[i] for i in self.sortedDistIndicies]
        self._words = Wording(lang, nearest_first, names, len(self.inX))
        self._names, self._shape = names, shape

    def __repr__(self) -> str:
        """Return the trace, so that it appears at the prompt."""
        return as_text(sections_of(self, self._words, notes_on_data(self, self._words)))

    def svg(self, axes: Iterable[int | str] | None = None) -> str:
        """Return a picture of the neighbours, their distances and their votes."""
        return draw_run(self, self._words, self._indices(axes), self._shape)

    def html(self, axes: Iterable[int | str] | None = None) -> str:
        """Return a web page that steps through the trace, and needs no other file."""
        return stepper_page(self, self._words, self._indices(axes), self._shape).html()

    def save(self, path: str | os.PathLike[str], axes: Iterable[int | str] | None = None) -> None:
        """Write the picture (name.svg), the page (name.html) or the trace (name.txt)."""
        suffix = os.path.splitext(os.fsdecode(path))[1].lower()
        if suffix not in (".svg", ".html", ".txt"):
            raise InputError(
                f"{os.fsdecode(path)} names no known kind of file",
                "end the name with .svg, .html or .txt",
            )
        view = self.svg if suffix == ".svg" else self.html
        replace_file(path, f"{self}\n" if suffix == ".txt" else view(axes))

    def _repr_html_(self) -> str:
        """Return the page for a notebook."""
        return stepper_page(self, self._words, None, self._shape)._repr_html_()

    def _indices(self, axes: Iterable[int | str] | None) -> list[int] | None:
        """Return the indices of the columns that `axes` gives."""
        return None if axes is None else checks.check_axes(axes, self._names, len(self.inX))


def explore(
    X: Any,
    y: Iterable[Any],
    *,
    columns: Iterable[object] | None = None,
    axes: Iterable[int | str] | None = None,
    lang: Language = "en",
) -> Page:
    """Make a web page on which a query can be dragged over two features of a table.

    `axes` holds the indices or the names of the two features. Without it, the first two are
    taken. `columns` and `lang` are as in `explain`.

    >>> explore([[1.0, 1.1], [1.0, 1.0], [0, 0], [0, 0.1]], "AABB")
    <a web page: Jupyter shows it, and .save('name.html') writes it>
    """
    data = checks.TwoFeatures(checks.within_limits(X, "X", MAX_EXPLORED_ROWS), y, columns, axes)
    if len(data.points) < 2:
        raise InputError("X has only one row, so no row can be held out", "give two or more")
    return explorer_page(data, Wording(lang, data.labels, data.names, data.width))


class Classifier(Protocol):
    """What `plot_regions` needs from a model."""

    def fit(self, X: Any, y: Any, /) -> object:
        """Learn the rows of X and their labels."""

    def predict(self, X: Any, /) -> Any:
        """Return a label for each row of X."""


def plot_regions(
    model: Classifier,
    X: Any,
    y: Iterable[Any],
    *,
    lang: Language = "en",
    columns: Iterable[object] | None = None,
    axes: Iterable[int | str] | None = None,
) -> Picture:
    """Draw two columns of X over the areas in which a classifier predicts each label.

    If X has more than two columns, `axes` holds the indices or the names of the two to draw.
    A model that was fitted on two columns is drawn as it is, so X may hold test rows. Any other
    model is copied, and the copy is fitted on the two columns. `lang` and `columns` are as in
    `explain`.

    >>> plot_regions(KNeighborsClassifier(1), [[0, 0], [1, 1]], ["A", "B"]).svg()[:4]
    '<svg'
    """
    if isinstance(model, type):
        raise InputTypeError("model is a class", f"make a model first, as in {model.__name__}()")
    if isinstance(model, KNeighborsRegressor) or not hasattr(model, "predict"):
        raise InputTypeError(f"model is a {type(model).__name__}", "give a classifier")
    X = checks.within_limits(X, "X", checks.MAX_ROWS)
    # If X and the model both have names for their columns, then the columns are matched by name.
    own_names, learnt = checks.names_of(X, None, 0), list(getattr(model, "feature_names_in_", ()))
    if axes is None and own_names and len(learnt) == 2:
        axes = checks.check_axes(learnt, own_names, len(own_names))
    data = checks.TwoFeatures(X, y, columns, axes)
    if axes is None and data.width > 2:
        raise InputError(f"X has {data.width} columns, and a picture has 2", ("axes", (0, 1)))
    drawn = own_names and [own_names[j] for j in data.axes]

    def table_of(points: list[Point]) -> Any:
        """Return points in the same kind of table as X, because the model may rely on that."""
        if hasattr(X, "itertuples"):
            return type(X)(points, columns=drawn)
        return inputs.numpy().array(points) if inputs.is_array(X) else points

    def predict(points: list[Point]) -> list[Any]:
        """Return the model's label for each point."""
        labels = as_list(inputs.flat_labels(model.predict(table_of(points))), "the predictions")
        if len(labels) != len(points):
            raise InputError(
                f"predict gave {counted(len(labels), 'label')} for {len(points):,} rows",
                "make it return a label for each row",
            )
        return labels

    if not is_fitted(model, predict, data) or (learnt and drawn and learnt != drawn):
        model = copy.deepcopy(model)
        model.fit(table_of(data.points), y if inputs.is_array(y) else data.labels)
    classes = [*data.labels, *as_list(getattr(model, "classes_", ()), "the classes")]
    words = Wording(
        lang, classes, data.names or (learnt if data.width == len(learnt) else None), data.width
    )
    return Picture(draw_regions(predict, data, words, settings_of(model, words)))


def is_fitted(model: Any, predict: Predict, data: checks.TwoFeatures) -> bool:
    """Return True if the model is ready to predict from two columns."""
    if getattr(model, "n_features_in_", 2) not in (2, data.width):
        raise InputError(f"the model was fitted on {model.n_features_in_} columns", "fit it on 2")
    if hasattr(model, "n_features_in_"):
        return bool(model.n_features_in_ == 2)
    # A student's class does not say whether it is fitted, or on what, so we try one query.
    try:
        return data.width == 2 and predict(data.points[:1])[0] is not None
    except Exception:
        return False


def settings_of(model: Any, words: Wording) -> list[str]:
    """Return the parts of a subtitle: k, and every setting that differs from its default."""
    if not isinstance(model, KNeighborsClassifier):
        return [shorten(type(model).__name__)]
    # A parameter may have been changed since the last fit. We name the value that is in use.
    settings = model.get_params() | model.dataset_.settings
    defaults = KNeighborsClassifier().get_params()
    others = [
        f"{name} = {shorten(getattr(value, '__name__', value))}"
        for name, value in settings.items()
        if name not in ("n_neighbors", "algorithm", "scale") and value != defaults.get(name)
    ]
    return [f"k = {model.n_neighbors}", *others, *words.scaled(settings["scale"])]


def plot_errors(
    errors: Mapping[int, float] | Mapping[Any, Mapping[int, float]], *, lang: Language = "en"
) -> Picture:
    """Draw what `leave_one_out` returns, {k: error}, or several curves, {name: {k: error}}.

    >>> "lowest 2 at k = 3" in plot_errors({1: 4, 3: 2, 5: 3}).svg()
    True
    """
    if not isinstance(errors, Mapping):
        raise InputTypeError(f"errors is a {type(errors).__name__}", "give a dict, {k: error}")
    are_named = errors and all(isinstance(curve, Mapping) for curve in errors.values())
    given: Mapping[Any, Any] = errors if are_named else {None: errors}
    if len(given) > MAX_CLASSES:
        raise InputError(f"there are {len(given):,} curves", f"draw at most {MAX_CLASSES}")
    curves = {name: checks.check_curve(curve) for name, curve in given.items()}
    return Picture(draw_errors(curves, Wording(lang, curves, None, 0)))
