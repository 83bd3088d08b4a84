"""Choosing k and the scaling, and finding out whether the winner's error can be believed.

`choose` predicts each row from the other rows, with every k and scaling, and keeps the best.
That error can still mislead in three ways, and `evaluate` looks for each of them:

    1. The winner may be ahead of plain guessing only by luck (`is_clearly_lower`).
    2. Nearby rows may be about the same person or minute, and vote for each other (`by_runs`).
    3. One column may hold the answer (`telling_column`).
"""

from __future__ import annotations

import math
import random
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from operator import sub
from zlib import crc32

from .core.scaling import SCALES, check_scale
from .errors import InputError
from .holdout import (
    checked_ks,
    error_of,
    fewest_voters,
    first_copies,
    fitted_copy,
    held_out_predictions,
)
from .report import Report, Score, losses_of, standard_error
from .textbook import as_list

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterable, Sequence
    from typing import Any

    from .core.inputs import Rows, Values
    from .core.metrics import Row
    from .core.scaling import Scale
    from .holdout import Model

    # Takes the rows' predictions, how many rows there are and a name for the step.
    Progress = Callable[[Iterator[Any], int, str], Iterable[Any]]

LARGEST_K = 15
RUNS = 10
SMALL_RISE = 1.1  # An error that grows by less than this factor needs no warning.
SAMPLE_ROWS, SAMPLE_VALUES, FEWEST_ROWS = 1000, 200_000, 100  # The size of a sample.
# How many standard errors make a difference clear. The usual 2 is too few against guessing,
# because the best of many tries is partly lucky.
AGAINST_GUESSING, BETWEEN_ORDERS = 2.5, 3


def without_progress(predictions: Iterator[Any], count: int, step: str) -> Iterator[Any]:
    """Return the predictions as they are, and show nothing."""
    return predictions


def evaluate(
    model: Model,
    X: Rows,
    y: Values,
    *,
    ks: int | Iterable[int] | None = None,
    scales: Iterable[Scale] | Scale = None,
    groups: Values | None = None,
    copies: bool | None = None,
    progress: Progress = without_progress,
) -> Report:
    """Try each k with each scaling, and report the winner and how far to believe its error.

    model     a classifier or a regressor. Only its other parameters are used; it is not changed.
    ks        the values of k to try; by default 1 to 15
    scales    the scalings to try; by default None, "minmax" and "standard"
    groups    for each row, the group that is held out with it, such as its patient's name
    copies    whether a row's duplicates may vote for it; by default only if rows repeat by chance
    progress  a function that wraps each long loop, to show how far it has got

    >>> from .estimators import KNeighborsClassifier
    >>> X, y = [[0], [1], [2], [3], [7], [8], [9]], "aaaabbb"
    >>> report = evaluate(KNeighborsClassifier(), X, y)
    >>> report.k, report.scale, report.error, report.model.predict([[6]])
    (1, None, 0.0, ['b'])
    """
    report, held_out = choose(model, X, y, ks, scales, groups, copies, progress)
    if report.beats_guessing:  # Otherwise there is no good figure to doubt.
        report.error_by_runs = by_runs(report, held_out, progress)
        report.telling_column = telling_column(report)
    return report


def choose(
    model: Model,
    X: Rows,
    y: Values,
    ks: int | Iterable[int] | None,
    scales: Iterable[Scale] | Scale,
    groups: Values | None,
    copies: bool | None,
    progress: Progress,
) -> tuple[Report, Sequence[Hashable]]:
    """Return a report on the best k and scaling, and the group with which each row was held out.

    The fewest errors win. Of equally good models the smaller k wins, and then the earlier scaling.
    """
    # Each scaling reads the rows and the labels again, which an iterator would not allow.
    X = list(X) if isinstance(X, Iterator) else X
    y = list(y) if isinstance(y, Iterator) else y
    to_try = scales_to_try(scales)
    fitted = fitted_copy(model, X, y, to_try[0])
    dataset, truths = fitted.dataset_, fitted.dataset_.labels
    if scales is None and (dataset.metric.has_units or not dataset.encoder().numeric):
        to_try = [None]  # Coordinates must not be scaled, and categories cannot be.
    firsts = first_copies(fitted)
    if copies is None:
        copies = repeats_by_chance(dataset.store.rows, firsts)
    held_out: Sequence[Hashable] = range(len(truths)) if copies else firsts
    if groups is not None:
        # Number the groups. A name such as NaN is not equal to itself, and would hold nothing out.
        numbers: dict[Hashable, int] = {}
        held_out = [numbers.setdefault(name, len(numbers)) for name in as_list(groups, "groups")]
    ks = ks_to_try(ks, held_out, firsts, copies)

    results: dict[Scale, dict[int, float]] = {}
    skipped, least = {}, None
    for scale in to_try:
        try:
            fitted = fitted_copy(model, X, y, scale) if results else fitted
        except ValueError as error:  # Cosine, for example, refuses a row that scales to zeros.
            skipped[scale] = error
            continue
        predictions = held_out_predictions(fitted, ks, held_out, copies)
        by_row = progress(predictions, len(truths), f"scale {scale or 'none'}")
        guesses = dict(zip(ks, zip(*by_row)))
        results[scale] = {k: error_of(fitted, truths, guesses[k]) for k in ks}
        errors, k = min((errors, k) for k, errors in results[scale].items())
        if least is None or (errors, k) < least:
            least, report = (errors, k), Report(fitted, truths, guesses[k], held_out)
            report.k, report.scale, report.model = k, scale, fitted.set_params(n_neighbors=k)

    report.results, report.skipped, report.copies_vote = results, skipped, copies
    report.copied_rows = sum(count for count in Counter(firsts).values() if count > 1)
    report.group_count = None if groups is None else len(set(held_out))
    report.columns = dataset.columns.names or [f"column {j}" for j in range(dataset.columns.width)]
    compare_with_guessing(report, held_out)
    return report, held_out


def choose_on_sample(
    model: Model,
    rows: list[list[Any]],
    labels: list[Any],
    k: int | None,
    scales: list[Scale] | None,
    groups: list[Hashable] | None,
) -> Report:
    """Make the same choice as `evaluate`, but quickly: of a large table, use only a sample."""
    count = len(rows)
    size = max(min(SAMPLE_ROWS, SAMPLE_VALUES // len(rows[0])), FEWEST_ROWS)
    if count > size:
        # Sorting by a checksum shuffles the rows, and gives the same sample for any file order.
        order = sorted(range(count), key=lambda i: crc32(ascii((rows[i], labels[i])).encode()))
        sample = [order[step * count // size] for step in range(size)]
        rows, labels = [rows[i] for i in sample], [labels[i] for i in sample]
        groups = groups and [groups[i] for i in sample]
    report, _ = choose(model, rows, labels, k, scales, groups, None, without_progress)
    return report


def scales_to_try(scales: Iterable[Scale] | Scale) -> list[Any]:
    """Return one scaling or several as a checked list. For None, return all of them."""
    if scales is None:
        return list(SCALES)
    listed = [scales] if isinstance(scales, str) else as_list(scales, "scales")
    if not listed:
        raise InputError("scales is empty", "give at least one, such as [None]")
    for scale in listed:
        check_scale(scale)
    return listed


def ks_to_try(
    ks: int | Iterable[int] | None, groups: Sequence[Hashable], firsts: list[int], copies: bool
) -> list[int]:
    """Return the values of k in order. Each row must have k voters outside its group."""
    if len(groups) != len(firsts):
        cause = f"groups has {len(groups)} items, but X has {len(firsts)} rows"
        raise InputError(cause, "give one group for each row")
    voters = fewest_voters(groups, None if copies else firsts)
    if not voters:
        cause = "no row is left to vote when a row is held out with its group and its copies"
        raise InputError(cause, "add different rows")
    return sorted(
        set(checked_ks(range(1, min(LARGEST_K, voters) + 1) if ks is None else ks, voters))
    )


def repeats_by_chance(rows: list[Row], firsts: list[int]) -> bool:
    """Return whether the columns have so few values that rows would repeat by chance.

    New rows will then often equal a training row too, so it is fair to let duplicates vote. In
    any other table, a duplicate is the same case entered twice, and it gives the answer away.
    `firsts` holds, for each row, the index of the first row that is equal to it.
    """
    count, sizes = len(rows), Counter(firsts).values()
    if len(sizes) == count:
        return True
    columns = list(map(Counter, zip(*rows)))
    chances = (sum(n * n for n in column.values()) / (count * count) for column in columns)
    # How many duplicates a row would have if the columns were independent of each other.
    expected = (count - 1) * math.prod(chances)
    if min(sizes) > 1 and max(map(len, columns)) > 10:
        return expected >= 4  # The whole table is repeated, which itself raises the expectation.
    found = sum(size * (size - 1) for size in sizes) / count
    return expected >= min(1, found / 2)


def compare_with_guessing(report: Report, groups: Sequence[Hashable]) -> None:
    """Add the score of always guessing the commonest label, or the mean, to the report."""
    truths = report.model.dataset_.labels
    if report.confusion:
        ((report.guess, _),) = Counter(truths).most_common(1)
    else:
        report.guess = sum(truth / len(truths) for truth in truths)
    report.guessing = Score(report.model, truths, [report.guess] * len(truths))
    report.baseline = report.guessing.error
    report.beats_guessing = is_clearly_lower(report, report.guessing, groups, AGAINST_GUESSING)


def is_clearly_lower(low: Score, high: Score, groups: Sequence[Hashable], margin: float) -> bool:
    """Return whether one error is below another by over `margin` standard errors.

    Both scores are of the same rows, so we compare them row by row.
    """
    differences = list(map(sub, high.losses, low.losses))
    return high.error - low.error > margin * standard_error(differences, groups)


def by_runs(report: Report, groups: Sequence[Hashable], progress: Progress) -> float | None:
    """Return the winner's error when runs of rows are held out, if that is clearly higher.

    The first run is about the first tenth of every class, in the order of the rows, and so on.
    Holding out a run leaves fewer rows to learn from, and that alone can raise the error. So the
    runs must also do clearly worse than parts of the same sizes that are drawn at random.
    """
    model, truths = report.model, report.model.dataset_.labels
    classes: dict[Any, list[int]] = {}  # One row for each group, because no group may be split.
    for i in dict(zip(groups, range(len(truths)))).values():
        classes.setdefault(truths[i] if report.confusion else None, []).append(i)
    run_of: dict[Hashable, int] = {}
    random_part_of: dict[Hashable, int] = {}
    generator = random.Random(0)
    for rows in classes.values():
        runs, names = cut_into_runs(model, rows), [groups[i] for i in rows]
        run_of.update(zip(names, runs))
        random_part_of.update(zip(names, generator.sample(runs, len(runs))))

    def score(part_of: dict[Hashable, int], step: str) -> Score:
        """Return the winner's score when each part is held out in turn."""
        parts = [part_of[group] for group in groups]
        if report.k > fewest_voters(parts, None if report.copies_vote else first_copies(model)):
            return report  # The table is too small to tell.
        predictions = held_out_predictions(model, [report.k], parts, report.copies_vote)
        return Score(model, truths, [guess for (guess,) in progress(predictions, len(parts), step)])

    in_runs = score(run_of, "runs")
    is_worth_telling = in_runs.error > SMALL_RISE * report.error
    if is_worth_telling and is_clearly_lower(report, in_runs, groups, BETWEEN_ORDERS):
        if is_clearly_lower(score(random_part_of, "random parts"), in_runs, groups, BETWEEN_ORDERS):
            return in_runs.error
    return None


def cut_into_runs(model: Model, rows: list[int]) -> list[int]:
    """Return the number of the run that each of these rows is in.

    A cut through one person's rows would let them vote for each other again. So each cut moves,
    by up to half a run, to the place where a row is farthest from the row before it.
    """
    index, length = model.dataset_.index(), len(rows) / RUNS
    points = [index.points[i] for i in rows]
    jumps = [0.0, *map(index.metric.approximate, points, points[1:])]
    edges = [round((run + 0.5) * length) for run in range(RUNS)]
    windows = map(range, edges, edges[1:])
    cuts = [max(window, key=jumps.__getitem__, default=window.start) for window in windows]
    return [bisect(cuts, place) for place in range(len(rows))]


def telling_column(report: Report) -> int | None:
    """Return the index of a column that alone gives the label, if there is one among several.

    We sort the rows by the column, and guess that each row has the label of the row before it.
    With a telling column, that goes wrong only where one class ends and the next class begins.
    The values of an id or a category have no order. Such a column is telling if rows that have
    equal values nearly always have equal labels.
    """
    model, dataset = report.model, report.model.dataset_
    guessing, classes = sum(report.guessing.losses), len(report.recall)
    if dataset.columns.width == 1 or guessing < 5 * classes:
        return None
    # Shuffle the rows, or else equal values in a table that is sorted by label would seem to tell.
    shuffled = random.Random(0).sample(range(dataset.count), dataset.count)
    for j, column in enumerate(zip(*dataset.store.rows)):
        known = [i for i in shuffled if not math.isnan(column[i])]
        known.sort(key=column.__getitem__)
        pairs = list(zip(known, known[1:]))
        # Each test is (the pairs of rows to compare, how much loss it allows).
        tests = [([(a, b) for a, b in pairs if column[a] == column[b]], guessing / 100)]
        if j not in dataset.columns.codes:
            tests.append((pairs, classes + guessing / 100))
        for compared, allowed in tests:
            if 3 * len(compared) > 2 * dataset.count:
                guesses, truths = ([dataset.labels[i] for i in side] for side in zip(*compared))
                if sum(losses_of(model, truths, guesses)) < allowed:
                    return j
    return None
