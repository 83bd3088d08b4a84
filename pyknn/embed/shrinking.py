"""A smaller classifier, whose rows are prototypes: each stands for many rows of one class.

The prototypes are made in three steps, and nothing in them is random:

    1. k-means splits each class into clusters. The centre of each cluster is a prototype.
    2. Learning vector quantisation (LVQ) moves the prototypes, so that the borders between the
       classes come out better.
    3. A prototype is dropped if more training rows are classified right without it.
"""

from __future__ import annotations

import heapq
import math
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..core.categories import one_hot
from ..core.metrics import METRICS
from ..core.rows import RowStore
from ..dataset import Dataset
from ..estimators import KNeighborsClassifier
from ..search.choose import build_index
from ..storage import state_of
from .records import Row

K_MEANS_ROUNDS = 3
LVQ_RATES = (0.3, 0.25, 0.2, 0.15, 0.1, 0.05)
BORDER = 0.8  # A row is near a border if its two distances are within this ratio.
ROWS_PER_PROTOTYPE = 30  # A sample of this size places a prototype nearly as well as all rows.
SCORED_ROWS = 1000  # How many training rows show whether rounding has cost accuracy.


class Rounded(KNeighborsClassifier):
    """A classifier whose export stores every fraction in four bytes."""


def shrink(model: KNeighborsClassifier, max_rows: int) -> KNeighborsClassifier:
    """Return a new classifier of at most `max_rows` rows, with every class of this one.

    Only the nearest of the new rows votes. A model that is small enough is copied as it is.

    >>> model = KNeighborsClassifier(3).fit([[0], [1], [2], [27], [29]], "aaabb")
    >>> shrink(model, 2).kneighbors([[0]], 2)
    ([[1.0, 28.0]], [[0, 1]])
    """
    check_shrinkable(model, "max_rows", max_rows)
    dataset, params, classes = model.dataset_, model.get_params(), len(model.classes_)
    if max_rows < classes:
        raise ValueError(f"max_rows is {max_rows}; allow one for each of the {classes} classes")
    if max_rows < dataset.count:
        dataset, params["n_neighbors"] = prototypes_of(dataset, int(max_rows)), 1
    small = KNeighborsClassifier()
    small.__setstate__(state_of(params, dataset))
    return small


def in_four_bytes(model: KNeighborsClassifier) -> Rounded:
    """Return a classifier with all of the model's rows, and their fractions rounded."""
    dataset, rounded = model.dataset_, Rounded(**model.get_params())
    rows = [list(map(single, filled(dataset, i))) for i in range(dataset.count)]
    rounded._dataset = like(dataset, rows, dataset.labels[: dataset.count])
    return rounded


def keeps_accuracy(rounded: Rounded, model: KNeighborsClassifier) -> bool:
    """Return True if rounding costs at most one point of accuracy on the training rows."""
    dataset, sample = model.dataset_, spaced(list(range(model.n_samples_fit_)), SCORED_ROWS)
    rows = dataset.columns.decode(dataset.store.rows[i] for i in sample)
    labels = [dataset.labels[i] for i in sample]
    return rounded.score(rows, labels) >= model.score(rows, labels) - 0.01


def check_shrinkable(model: Any, name: str, budget: Any) -> None:
    """Refuse a model that is not a classifier, and a budget that is not an integer."""
    if not isinstance(model, KNeighborsClassifier):
        raise TypeError(f"a {type(model).__name__} cannot be shrunk; only a pyknn classifier can")
    if isinstance(budget, bool) or not hasattr(budget, "__index__"):
        raise TypeError(f"{name} is {budget!r:.40}; give an integer")


def prototypes_of(dataset: Dataset, count: int) -> Dataset:
    """Return a dataset of at most `count` prototypes."""
    measured, classes = measured_rows(dataset), dict[Any, list[int]]()
    for i in range(dataset.count):
        classes.setdefault(dataset.labels[i], []).append(i)
    clusters, weights = [], {}  # A sampled row's weight is how many rows it stands for.
    for members, share in zip(classes.values(), share_out(list(classes.values()), count)):
        sample = spaced(members, share * ROWS_PER_PROTOTYPE)
        weights.update(dict.fromkeys(sample, len(members) / len(sample)))
        clusters += k_means(measured, sample, share)
    labels = [dataset.labels[cluster[0]] for cluster in clusters]
    rows = {i: filled(dataset, i) for i in sorted(weights)}
    # With any other metric, a mean may be far from its rows. Then real rows are the prototypes.
    if dataset.metric.power and not dataset.metric.has_units:
        with suppress(ValueError):  # The metric may refuse a centre, as cosine does all zeros.
            small = like(dataset, centres_of(dataset, rows, clusters, labels), labels)
            return without_harmful(small, rows, dataset.labels, weights)
    small = like(dataset, [rows[most_central(measured, cluster)] for cluster in clusters], labels)
    return without_harmful(small, rows, dataset.labels, weights)


def centres_of(
    dataset: Dataset, rows: dict[int, Row], clusters: list[list[int]], labels: list[Any]
) -> list[Row]:
    """Return each cluster's means and commonest categories, moved by LVQ and then rounded."""
    centres = [list(mean([rows[i] for i in cluster])) for cluster in clusters]
    for centre, cluster in zip(centres, clusters):
        for j in dataset.columns.codes:
            centre[j] = Counter(rows[i][j] for i in cluster).most_common(1)[0][0]
    for rate in LVQ_RATES:
        sharpen(centres, like(dataset, centres, labels), rows, dataset.labels, rate)
    roundings = [rounding_for(set(column)) for column in zip(*rows.values())]
    return [[rounding(x) for rounding, x in zip(roundings, centre)] for centre in centres]


def without_harmful(
    small: Dataset, rows: dict[int, Row], labels: list[Any], weights: dict[int, float]
) -> Dataset:
    """Drop each prototype without which more rows would be right. Each class keeps one."""
    gains, left = [0.0] * small.count, Counter(small.labels)
    for i, row in rows.items():
        pairs = small.index().nearest(small.encoder().point(row), min(2, small.count), None, False)
        first, second = (small.labels[pairs[n][1]] == labels[i] for n in (0, -1))
        gains[pairs[0][1]] += weights[i] * (first - second)
    kept = set(range(small.count))
    for c in sorted(kept, key=gains.__getitem__):
        if gains[c] < 0 and left[small.labels[c]] > 1:
            kept.remove(c)
            left[small.labels[c]] -= 1
    order = sorted(kept)
    return like(small, [small.store.rows[c] for c in order], [small.labels[c] for c in order])


def like(dataset: Dataset, rows: list[Any], labels: list[Any]) -> Dataset:
    """Return a dataset of other rows that has this dataset's encoder.

    A scaling learnt from a few prototypes would stretch the columns in which the classes agree.
    """
    small = Dataset(dataset.settings, dataset.arrays, inherited=dataset.encoder())
    small.append(dataset.columns, [tuple(map(float, row)) for row in rows], labels)
    return small


def measured_rows(dataset: Dataset) -> list[Row]:
    """Return the points, with their categories one-hot."""
    encoder, points = dataset.encoder(), dataset.index().points[: dataset.count]
    if not encoder.metric.categories:
        return points
    return [one_hot(point, len(encoder.numeric), encoder.one_hot_width) for point in points]


def filled(dataset: Dataset, i: int) -> Row:
    """Return stored row i with its missing numbers, which are NaN, filled in."""
    row, fills = dataset.store.rows[i], dataset.encoder().fills
    return [x if x == x else fill for x, fill in zip(row, fills)] if fills else row


def rounding_for(values: set[float]) -> Callable[[float], float]:
    """Return the function that makes a centre short, in a column that has these values.

    Four bytes are not enough if they would merge the column's values, as they merge 1700000000.1
    and 1700000000.2.
    """
    if not any(x % 1 for x in values):
        return round
    return four_bytes if len(set(map(four_bytes, values))) >= 0.99 * len(values) else float


def single(x: float) -> float:
    """Round a fraction to four bytes, and leave a whole number as it is."""
    return four_bytes(x) if x % 1 else x


def four_bytes(x: float) -> float:
    """Round a number to the 24 binary digits that a four-byte float has."""
    fraction, exponent = math.frexp(x)
    return math.ldexp(round(fraction * 2**24), exponent - 24)


def share_out(classes: list[list[int]], count: int) -> list[int]:
    """Return how many prototypes each class gets.

    Each class gets one. The rest are shared in proportion to the square roots of the class sizes.
    """
    shares = [1] * len(classes)
    claims = ((n * n / len(rows), c) for c, rows in enumerate(classes) for n in range(1, len(rows)))
    for _, c in heapq.nsmallest(count - len(classes), claims):
        shares[c] += 1
    return shares


def k_means(rows: list[Any], members: list[int], count: int) -> list[list[int]]:
    """Split the members into at most `count` clusters. Evenly spaced rows are the first centres."""
    centres = spaced(list(dict.fromkeys(tuple(rows[i]) for i in members)), count)
    for _ in range(K_MEANS_ROUNDS):
        store = RowStore()
        store.append_at(0, centres)
        index = build_index(METRICS["euclidean"], store, len(centres), "auto")
        clusters: dict[int, list[int]] = {}
        for i in members:
            clusters.setdefault(index.nearest(tuple(rows[i]), 1, None, False)[0][1], []).append(i)
        centres = [mean([rows[i] for i in cluster]) for cluster in clusters.values()]
    return list(clusters.values())


def sharpen(
    centres: list[list[float]], small: Dataset, rows: dict[int, Row], labels: list[Any], rate: float
) -> None:
    """Do one round of LVQ, which moves the centres in place.

    A row near a border pulls the nearest centre of its own class towards itself, and pushes the
    nearest centre of another class away.
    """
    index, distance = small.index(), small.encoder().metric.distance
    for i, row in rows.items():
        query = small.encoder().point(row)
        pairs = index.nearest(query, min(3, small.count), None, False)
        own = [c for _, c in pairs if small.labels[c] == labels[i]]
        rivals = [c for _, c in pairs if small.labels[c] != labels[i]]
        if own and rivals:
            both = [centres[own[0]], centres[rivals[0]]]
            near, far = sorted(distance(query, small.encoder().point(centre)) for centre in both)
            if near > BORDER * far:
                for centre, step in zip(both, (rate, -rate)):
                    for j in small.encoder().numeric:
                        centre[j] += step * (row[j] - centre[j])


def most_central(rows: list[Any], cluster: list[int]) -> int:
    """Return the member of a cluster that is nearest to the cluster's mean."""
    centre = mean([rows[i] for i in cluster])
    return min(cluster, key=lambda i: METRICS["euclidean"].distance(centre, rows[i]))


def spaced(items: list[Any], count: int) -> list[Any]:
    """Return at most `count` evenly spaced items."""
    count = min(count, len(items))
    return [items[n * len(items) // count] for n in range(count)]


def mean(rows: list[Row]) -> tuple[float, ...]:
    """Return the mean of each column."""
    return tuple(math.fsum(column) / len(rows) for column in zip(*rows))
