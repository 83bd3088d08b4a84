"""One run of `classify0` with every value kept, and what its ties did to the answer."""

from __future__ import annotations

from typing import Any

from .. import textbook
from .limits import within_limits


class Run:
    """The lines of `classify0` once more. The tests compare each value with its namesake there."""

    def __init__(self, inX: Any, dataSet: Any, labels: Any, k: int) -> None:
        self.inX, self.dataSet, self.labels, self.k = textbook.check_inputs(
            inX, within_limits(dataSet, "the data"), labels, k
        )
        self.dataSetSize = len(self.dataSet)
        tiled = textbook.tile(self.inX, (self.dataSetSize, 1))
        self.diffMat = textbook.subtract(tiled, self.dataSet)
        self.sqDiffMat = textbook.square(self.diffMat)
        self.sqDistances = textbook.row_sums(self.sqDiffMat)
        self.distances = textbook.sqrt(self.sqDistances)
        self.sortedDistIndicies = textbook.argsort(self.distances)
        self.neighbours = self.sortedDistIndicies[: self.k]
        self.voteIlabels = [self.labels[i] for i in self.neighbours]
        self.classCount = textbook.count_votes(self.voteIlabels)
        self.sortedClassCount = textbook.sort_votes(self.classCount, self.voteIlabels)
        for i in self.neighbours:
            textbook.check_distance(self.distances[i], self.inX, self.dataSet[i], i)
        self.label = self.sortedClassCount[0][0]
        self.radius = self.distances[self.neighbours[-1]]


def tied_for_last_place(run: Run) -> list[int]:
    """The rows that are exactly as far as the k-th neighbour."""
    return [i for i, distance in enumerate(run.distances) if distance == run.radius]


def row_order_decided(run: Run) -> bool:
    """True if taking equally distant rows in some other order would change the answer.

    Each rival gets its best order: among equals, its rows come first and the winner's last.
    """
    inside = [run.labels[i] for i in run.neighbours if run.distances[i] < run.radius]
    edge = [run.labels[i] for i in tied_for_last_place(run)]
    sure, tied = textbook.count_votes(inside), textbook.count_votes(edge)
    places = run.k - len(inside)
    nearest = {run.labels[i]: run.distances[i] for i in reversed(run.sortedDistIndicies)}
    left_over = max(0, places - (len(edge) - tied.get(run.label, 0)))
    to_beat = (sure.get(run.label, 0) + left_over, -nearest[run.label])
    return any(
        (sure.get(rival, 0) + min(places, tied.get(rival, 0)), -nearest[rival]) >= to_beat
        for rival in {*sure, *tied} - {run.label}
    )
