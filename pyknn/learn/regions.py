"""`plot_regions`: which label a classifier gives to each point of the plane."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import Any

from .. import inputs
from ..estimators import KNeighborsClassifier
from ..text import printable
from ..textbook import check_labels, items_of
from . import svg
from .canvas import Card, Panel, marker_size, spans_around, thinned
from .contours import outlines
from .limits import MAX_CLASSES, MAX_POINTS, within_limits
from .names import Names, shorten
from .svg import Point
from .wording import words_in

# Prime counts of cells keep the nodes off round values, such as the origin, which has no cosine.
ACROSS, DOWN, CELL = 103, 79, 5
SHADE = {"fill_opacity": 0.2, "stroke": svg.MUTED, "stroke_opacity": 0.4, "stroke_width": 0.7}


class Picture:
    """A drawing that shows itself in Jupyter."""

    def __init__(self, markup: str) -> None:
        self._markup = markup

    def svg(self) -> str:
        """Return the text of an SVG file.

        >>> Picture("<svg/>").svg()
        '<svg/>'
        """
        return self._markup

    _repr_svg_ = svg

    def __repr__(self) -> str:
        return "<a picture: Jupyter shows it, and .svg() is the text to save as a file>"


def plot_regions(
    model: Any, X: Any, y: Any, *, lang: str = "en", columns: Iterable[Any] | None = None
) -> Picture:
    """Draw the rows of X over the areas in which a classifier predicts each label.

    A fitted model is drawn as it is, so X may be test rows. Of an unfitted one, a copy is
    fitted on X and y. `lang` and `columns` are as in `explain`.

    >>> picture = plot_regions(KNeighborsClassifier(1), [[0, 0], [1, 1]], ["A", "B"])
    >>> picture.svg()[:4]
    '<svg'
    """
    words = words_in(lang)
    check_classifier(model)
    own_names = column_names_of(model, X)
    points = read_points(X, own_names)
    labels = check_labels(inputs.flat_labels(y), len(points))
    if not hasattr(model, "classes_"):
        # Arrays stay arrays, since a metric or a weight function may rely on getting them.
        given = X if inputs.is_array(X) else points, y if inputs.is_array(y) else labels
        model = copy.deepcopy(model).fit(*given)
    styles = styles_of(model, labels)
    names = Names(words, list(styles), own_names if columns is None else columns, 2)
    panel = Panel(spans_around(points, equal=False), (ACROSS * CELL, DOWN * CELL), names.columns)

    def ask(nodes: list[Point]) -> list[int]:
        queries = [panel.point((x * CELL, y * CELL)) for x, y in nodes]
        table = type(X)(queries, columns=own_names) if hasattr(X, "itertuples") else queries
        return [styles[label] for label in items_of(model.predict(table), "the predictions")]

    panel.parts += [area(style, loops) for style, loops in outlines(ask, ACROSS, DOWN).items()]
    marks = [(styles[labels[i]], points[i]) for i in thinned(range(len(points)))]
    panel.scatter(marks, marker_size(len(marks)))
    return Picture(framed(panel, names, settings_of(model), len(points)))


def check_classifier(model: Any) -> None:
    if isinstance(model, type):
        raise TypeError(f"model is a class; make one first, as in {model.__name__}()")
    if not (hasattr(model, "classes_") or hasattr(model, "predict_proba")):
        raise TypeError(f"model is a {type(model).__name__}; give a classifier")
    if getattr(model, "n_features_in_", 2) != 2:
        raise ValueError(f"the model was fitted on {model.n_features_in_} columns; fit it on 2")


def column_names_of(model: Any, X: Any) -> list[Any] | None:
    learnt = getattr(model, "feature_names_in_", None)
    return inputs.column_names(X) if learnt is None else list(learnt)


def read_points(X: Any, names: list[Any] | None) -> list[Point]:
    points = []
    for row in inputs.float_rows(within_limits(X, "X"), "row", names=names):
        if len(row) != 2:
            raise ValueError(f"X has {len(row)} columns, and a picture has room for 2; pick two")
        points.append((row[0], row[1]))
    return points


def styles_of(model: Any, labels: list[Any]) -> dict[Any, int]:
    styles = svg.styles_for([*labels, *items_of(model.classes_, "the classes")])
    if len(styles) > MAX_CLASSES:
        raise ValueError(f"there are {len(styles):,} classes; draw at most {MAX_CLASSES}")
    return styles


def area(style: int, loops: list[list[Point]]) -> str:
    paths = [f"M0 0m{svg.moves([(x * CELL, y * CELL) for x, y in loop])}z" for loop in loops]
    return svg.element("path", d="".join(paths), fill=svg.colour_of(style), **SHADE)


def settings_of(model: Any) -> list[str]:
    """k, and whatever else differs from the default."""
    if not isinstance(model, KNeighborsClassifier):
        return [type(model).__name__]
    settings = model.get_params() | model._state().settings  # Some wait for the next fit.
    defaults = KNeighborsClassifier().get_params()
    return [f"k = {model.n_neighbors}"] + [
        f"{name} = {shorten(printable(getattr(value, '__name__', value)))}"
        for name, value in settings.items()
        if name not in ("n_neighbors", "algorithm") and value != defaults.get(name)
    ]


def framed(panel: Panel, names: Names, settings: list[str], count: int) -> str:
    card = Card(names.say("regions"), " · ".join([*settings, names.count(count, "row")]), [panel])
    card.legend((swatch(style), name) for style, name in enumerate(names.labels.values()))
    notes = [names.say("sample", n=MAX_POINTS)] if count > MAX_POINTS else []
    return card.finish([names.say("shading"), *notes], names.words["lang"])


def swatch(style: int) -> str:
    shade = svg.element("path", d="M-9-9h18v18h-18z", fill=svg.colour_of(style), **SHADE)
    return shade + svg.markers([(style, (0, 0))], 4.5)
