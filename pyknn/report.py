"""The results of `evaluate`, and how they are written as text. `evaluation` works them out."""

from __future__ import annotations

import math
from collections import Counter

from .estimators import KNeighborsClassifier
from .holdout import error_of
from .text import aligned, counted, printable, some

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Sequence
    from typing import Any

    from .core.scaling import Scale
    from .estimators import Predictor
    from .holdout import Model

MATRIX_CLASSES = 30  # With more classes, a list of mistakes is easier to read than the matrix.

ORDER_MATTERS = """\
The order of the rows matters: the error is higher when a run of nearby rows is held out together.
If nearby rows share a person, a place or a time, believe the figure by runs. The true error may
be higher still, so name the groups if you can. If the rows are only sorted, believe the first."""


class Score:
    """How well some guesses match the true labels.

    losses          for each row, 1 for a wrong class and 0 for the right one, or a squared error
    errors          a classifier's count of wrong rows, or a regressor's mean squared error
    error           a classifier's share of wrong rows, or a regressor's mean squared error
    standard_error  about how much `error` would differ on another sample of as many rows
    confusion       how many rows have each pair (actual, predicted); empty for a regressor
    precision       for each predicted class, the share of those predictions that are right
    recall          for each actual class, the share of its rows that are predicted right
    """

    def __init__(
        self,
        model: Predictor,
        truths: list[Any],
        guesses: Sequence[Any],
        groups: Sequence[Hashable] = (),
    ) -> None:
        self.rows, self.errors = len(truths), error_of(model, truths, guesses)
        self.losses = losses_of(model, truths, guesses)
        self.standard_error = standard_error(self.losses, groups)
        if isinstance(model, KNeighborsClassifier):
            self.error, self.confusion = self.errors / self.rows, Counter(zip(truths, guesses))
            self.precision = {y: self.confusion[y, y] / n for y, n in Counter(guesses).items()}
            self.recall = {y: self.confusion[y, y] / n for y, n in Counter(truths).items()}
        else:
            self.error, self.confusion = self.errors, Counter()
            self.precision, self.recall = {}, {}

    def figure(self, error: float) -> str:
        """Return an error as a percentage, or for a regressor as a plain number."""
        return f"{error:.1%}" if self.confusion else f"{error:.5g}"

    def amount(self) -> str:
        """Return the error in words, such as "3 errors in 150 (2.0%)"."""
        if self.confusion:
            return f"{counted(self.errors, 'error')} in {self.rows:,} ({self.figure(self.error)})"
        return f"mean squared error {self.figure(self.error)} over {self.rows:,} rows"

    def summary(self) -> str:
        """Return the error and its standard error in words."""
        return f"{self.amount()}, standard error {self.figure(self.standard_error)}"

    def matrix(self) -> list[str]:
        """Return the lines of the confusion matrix, with each class's precision and recall."""
        classes = sorted({**self.recall, **self.precision}, key=natural_order)
        if len(classes) > MATRIX_CLASSES:
            mistakes = [[*pair, n] for pair, n in self.confusion.most_common() if len({*pair}) > 1]
            title = f"The commonest mistakes among {len(classes):,} classes:"
            return ["", title, *table_lines([["actual", "predicted", "rows"], *mistakes[:20]], 2)]
        rows = [["actual \\ predicted", *classes, "precision", "recall"]]
        for y in classes:
            shares = [f"{of[y]:.1%}" if y in of else "-" for of in (self.precision, self.recall)]
            rows.append([y, *[self.confusion[y, guess] for guess in classes], *shares])
        return ["", *table_lines(rows, 1)] if classes else []


class Report(Score):
    """What `evaluate` found. It is the `Score` of the winner, and `print` shows all of it."""

    k: int  # The winning k.
    scale: Scale  # The winning scaling.
    model: Model  # A model with that k and that scaling, fitted on all rows.
    results: dict[Scale, dict[int, float]]  # The `errors` of each scaling, at each k.
    skipped: dict[Scale, ValueError]  # The scalings that could not be tried, with the reason.
    guess: Any  # The commonest label, or the mean of a regressor's targets.
    guessing: Score  # The score of always predicting `guess`.
    baseline: float  # The `error` of that score.
    beats_guessing: bool  # Whether the winner is clearly better than the baseline.
    error_by_runs: float | None = None  # This is None unless the order of the rows matters.
    telling_column: int | None = None  # The index of a column that alone gives the label.
    group_count: int | None  # How many groups were given.
    copied_rows: int  # How many rows have a duplicate.
    copies_vote: bool  # Whether a row's duplicates were allowed to vote for it.
    columns: list[Any]  # The names by which the text calls the features.
    label = "the label"  # The name by which the text calls the label.

    def __str__(self) -> str:
        always = self.guess if self.confusion else f"the mean, {self.figure(self.guess)}"
        lines = [f"Predicting {self.label} from {some(self.columns, 20)}"]
        lines.append(f"Always guessing {always}: {self.guessing.amount()}")
        if self.group_count:
            lines.append(f"The rows are in {self.group_count:,} groups. Each is held out whole.")
        if self.copied_rows:
            fate = "stay in, and vote for it" if self.copies_vote else "are left out with it"
            lines.append(f"{self.copied_rows:,} rows have exact copies. A row's copies {fate}.")
        best = f"Best: -k {self.k} --scale {self.scale or 'none'}: {self.summary()}"
        lines += ["", *self._grid(), "", best]
        if self.error_by_runs is not None:
            lines[-1] += f", but {self.figure(self.error_by_runs)} by runs"
            lines += ORDER_MATTERS.splitlines()
        if not self.beats_guessing:
            how = "not clearly" if self.error < self.baseline else "no"
            lines.append(f"The best is {how} better than always guessing {always}.")
        if self.telling_column is not None:
            lines.append(
                f"{self.columns[self.telling_column]} alone gives the label. "
                "Leave it out, unless you will know it before you know the label."
            )
            lines.append("If it names a person or a place, give it as the group instead.")
        return "\n".join(map(printable, lines + self.matrix()))

    def __repr__(self) -> str:
        return str(self)  # A notebook then shows the whole report, with its warnings.

    def _grid(self) -> list[str]:
        """Return the lines of a table that has the errors for each k and each scaling."""
        method = "Leave-one-group-out" if self.group_count else "Leave-one-out"
        measure, form = ("errors", ",") if self.confusion else ("mean squared error", ".5g")
        rows: list[list[Any]] = [["k", *[scale or "none" for scale in self.results]]]
        for k in self.results[self.scale]:
            rows.append([k, *[format(errors[k], form) for errors in self.results.values()]])
        return [f"{method} {measure}, by k and scale:", *table_lines(rows, 0)]


def losses_of(model: Predictor, truths: Sequence[Any], guesses: Sequence[Any]) -> list[float]:
    """Return how wrong each guess is: 0 or 1 for a classifier, a squared error for a regressor."""
    if isinstance(model, KNeighborsClassifier):
        return [float(truth != guess) for truth, guess in zip(truths, guesses)]
    return [(truth - guess) * (truth - guess) for truth, guess in zip(truths, guesses)]


def standard_error(values: list[float], groups: Sequence[Hashable]) -> float:
    """Return the standard error of the mean of the values. `groups` may be empty.

    The rows of one group tend to be right or wrong together, so they tell us less than separate
    rows would. We work it out from the rows and from the groups' totals, and take the larger.

    >>> round(standard_error([0, 0, 1, 1], ""), 2), round(standard_error([0, 0, 1, 1], "aabb"), 2)
    (0.29, 0.5)
    """
    mean = sum(values) / len(values)
    by_row = [value - mean for value in values]
    by_group: dict[Hashable, float] = {}
    for group, deviation in zip(groups, by_row):
        by_group[group] = by_group.get(group, 0.0) + deviation
    return max(
        math.hypot(*deviations) * math.sqrt(len(deviations) / max(len(deviations) - 1, 1))
        for deviations in (by_row, list(by_group.values()))
    ) / len(values)


def table_lines(rows: list[list[Any]], text_columns: int) -> list[str]:
    """Line up a table. The first `text_columns` are aligned left, and the others right."""
    return aligned([list(map(printable, row)) for row in rows], range(text_columns, len(rows[0])))


def natural_order(label: object) -> tuple[int, str]:
    """Return a sort key that puts the label 2 before the label 10."""
    return len(str(label)) if str(label).isdecimal() else 0, str(label)
