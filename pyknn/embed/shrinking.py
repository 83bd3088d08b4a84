"""A smaller classifier, whose rows are prototypes: each stands for many rows of one class.

k-means within each class places them, and learning vector quantisation (LVQ) then moves them to
where they draw the borders between classes best. Those that do harm are dropped. Nothing
is random.
"""

from __future__ import annotations

import heapq
import math
from collections import Counter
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
ROWS_PER_PROTOTYPE = 30  # A sample of this size places them nearly as well as all rows would.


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


def check_shrinkable(model: Any, name: str, budget: Any) -> None:
    if not isinstance(model, KNeighborsClassifier):
        raise TypeError(f"a {type(model).__name__} cannot be shrunk; only a pyknn classifier can")
    if isinstance(budget, bool) or not hasattr(budget, "__index__"):
        raise TypeError(f"{name} is {budget!r:.40}; give an integer")


def prototypes_of(dataset: Dataset, count: int) -> Dataset:
    measured, classes = measured_rows(dataset), dict[Any, list[int]]()
    for i in range(dataset.count):
        classes.setdefault(dataset.labels[i], []).append(i)
    clusters, weights = [], {}
    for members, share in zip(classes.values(), share_out(list(classes.values()), count)):
        sample = spaced(members, share * ROWS_PER_PROTOTYPE)
        weights.update(dict.fromkeys(sample, len(members) / len(sample)))
        clusters += k_means(measured, sample, share)
    labels = [dataset.labels[cluster[0]] for cluster in clusters]
    rows = {i: filled(dataset, i) for i in sorted(weights)}
    if (
        dataset.metric.power and not dataset.metric.has_units
    ):  # Elsewhere a mean stands for nothing.
        with suppress(ValueError):  # The metric may refuse a centre, as cosine does all zeros.
            small = like(dataset, centres_of(dataset, rows, clusters, labels), labels)
            return without_harmful(small, rows, dataset.labels, weights)
    small = like(dataset, [rows[most_central(measured, cluster)] for cluster in clusters], labels)
    return without_harmful(small, rows, dataset.labels, weights)


def centres_of(
    dataset: Dataset, rows: dict[int, Row], clusters: list[list[int]], labels: list[Any]
) -> list[Row]:
    """Each cluster's means and commonest categories, moved by LVQ and then rounded."""
    centres = [list(mean([rows[i] for i in cluster])) for cluster in clusters]
    for centre, cluster in zip(centres, clusters):
        for j in dataset.columns.codes:
            centre[j] = Counter(rows[i][j] for i in cluster).most_common(1)[0][0]
    for rate in LVQ_RATES:
        sharpen(centres, like(dataset, centres, labels), rows, dataset.labels, rate)
    whole = [not any(x % 1 for x in column) for column in zip(*rows.values())]
    return [list(map(narrowed, centre, whole)) for centre in centres]


def without_harmful(
    small: Dataset, rows: dict[int, Row], labels: list[Any], weights: dict[int, float]
) -> Dataset:
    """Drop each prototype without which more rows would be right, but never a class's last."""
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
    """A dataset of other rows with all that this one has learnt about its columns.

    A scaling learnt from a few prototypes would stretch the columns in which the classes agree.
    """
    small = Dataset(dataset.settings, dataset.arrays, inherited=dataset.encoder())
    small.append(dataset.columns, [tuple(map(float, row)) for row in rows], labels)
    return small


def measured_rows(dataset: Dataset) -> list[Row]:
    """The points, with their categories one-hot."""
    encoder, points = dataset.encoder(), dataset.index().points[: dataset.count]
    if not encoder.metric.categories:
        return points
    return [one_hot(point, len(encoder.numeric), encoder.one_hot_width) for point in points]


def filled(dataset: Dataset, i: int) -> Row:
    return [
        x if x == x else dataset.encoder().fills[j] for j, x in enumerate(dataset.store.rows[i])
    ]


def narrowed(x: float, is_whole: bool) -> float:
    """A centre's value in few bytes: whole if its column is, else with a 32-bit float's digits."""
    fraction, exponent = math.frexp(x)
    return round(x) if is_whole else math.ldexp(round(fraction * 2**24), exponent - 24)


def share_out(classes: list[list[int]], count: int) -> list[int]:
    """One prototype for each class, and the rest in proportion to the root of its size."""
    shares = [1] * len(classes)
    claims = ((n * n / len(rows), c) for c, rows in enumerate(classes) for n in range(1, len(rows)))
    for _, c in heapq.nsmallest(count - len(classes), claims):
        shares[c] += 1
    return shares


def k_means(rows: list[Any], members: list[int], count: int) -> list[list[int]]:
    """At most `count` clusters of the members, grown from evenly spaced ones."""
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
    """One round of LVQ. A row near a border draws its class's prototype, and repels the rival."""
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
    centre = mean([rows[i] for i in cluster])
    return min(cluster, key=lambda i: METRICS["euclidean"].distance(centre, rows[i]))


def spaced(items: list[Any], count: int) -> list[Any]:
    count = min(count, len(items))
    return [items[n * len(items) // count] for n in range(count)]


def mean(rows: list[Row]) -> tuple[float, ...]:
    return tuple(math.fsum(column) / len(rows) for column in zip(*rows))
