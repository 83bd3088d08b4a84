"""`explain`: one run of the algorithm, and its three views."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ..inputs import column_names
from . import page, scatter, terminal
from .names import Names
from .run import Run
from .trace import Trace
from .wording import words_in


def explain(
    inX: Iterable[float],
    dataSet: Any,
    labels: Iterable[Any],
    k: int,
    *,
    lang: str = "en",
    columns: Iterable[Any] | None = None,
) -> Explanation:
    """Do what `classify0` does and keep every step. Print the result to read the trace.

    `lang` is "en" or "zh". `columns` names the columns; a DataFrame brings its own names.

    >>> steps = explain([0, 0], [[1.0, 1.1], [1.0, 1.0], [0, 0], [0, 0.1]], "AABB", 3)
    >>> steps.sortedDistIndicies, steps.classCount, steps.label
    ([2, 3, 1, 0], {'B': 2, 'A': 1}, 'B')
    """
    return Explanation(inX, dataSet, labels, k, lang, columns)


class Explanation(Run):
    """The values under the book's names, shown as text, as HTML or as a picture."""

    def __init__(self, inX: Any, dataSet: Any, labels: Any, k: int, lang: str, columns: Any):
        words = words_in(lang)
        super().__init__(inX, dataSet, labels, k)
        columns = column_names(dataSet) if columns is None else columns
        # The voters go first: of equal labels such as 1 and 1.0, the answer is the nearest one.
        self._names = Names(words, self.voteIlabels + self.labels, columns, len(self.inX))

    def __repr__(self) -> str:
        return terminal.text_of(Trace(self, self._names).sections())

    def svg(self, axes: Sequence[int] | None = None) -> str:
        """Draw the query and its neighbours. `axes` are the indices of the two columns to draw.

        >>> explain([0, 0, 0], [[1, 2, 3]], ["A"], 1).svg(axes=(2, 0))[:4]
        '<svg'
        """
        return scatter.draw(self, self._names, axes)

    def html(self, axes: Sequence[int] | None = None) -> str:
        """Return the trace and the picture as a page that needs no other file.

        >>> explain([0], [[1]], ["A"], 1).html()[:15]
        '<!DOCTYPE html>'
        """
        return page.whole_page(self._repr_html_(axes), self._names.words["title"])

    def _repr_html_(self, axes: Sequence[int] | None = None) -> str:
        picture = self.svg(axes)
        sections = Trace(self, self._names).sections()
        return page.fragment(sections, picture, self._names.words["lang"])
