"""One run of `classify0` that keeps every value, and the facts that the trace reports about it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from .. import textbook
from ..core.scaling import extent_of, learn_scaling, mean_and_deviation

Row = list[float]

ALL_ROWS = 8  # If the data has at most this many rows, the tables of the trace show all of them.
SOME_ROWS = 5  # If the data has more rows, the tables show this many of the nearest rows.
ALL_TURNS = 15  # Up to this k, every turn of the voting loop is shown.


class Run:
    """The steps of `classify0` on checked input. Each value is kept under the book's name.

    Besides the book's variables, a run has these attributes:

    given_query, given_rows  the input before any scaling
    neighbours               the numbers of the k rows that vote, nearest first
    radius                   the distance of the last neighbour
    label                    the answer
    table_rows               the numbers of the rows that the tables show
    turns                    the values of i at which the voting loop is shown
    lead_changes             the values of i at which another label takes the lead
    listed                   {position in sortedDistIndicies: row number}, for the rows that the
                             sorting step and the picture show
    """

    def __init__(self, inX: Row, dataSet: list[Row], labels: list[Any], k: int, scale: str | None):
        """Scale the input if `scale` says so, measure and sort the distances, and vote."""
        self.given_query, self.given_rows, self.scale = inX, dataSet, scale
        if scale:
            self.scaling = scaling_of(dataSet, scale)
            inX, *dataSet = (textbook.rescale(row, *self.scaling) for row in [inX, *dataSet])
        self.inX, self.dataSet, self.labels = inX, dataSet, labels
        self.dataSetSize = len(dataSet)
        self.diffMat = textbook.subtract(textbook.tile(inX, (self.dataSetSize, 1)), dataSet)
        self.sqDiffMat = textbook.square(self.diffMat)
        self.sqDistances = textbook.row_sums(self.sqDiffMat)
        self.distances = textbook.sqrt(self.sqDistances)
        self.sortedDistIndicies = textbook.argsort(self.distances)
        count = ALL_ROWS if self.dataSetSize <= ALL_ROWS else SOME_ROWS
        self.table_rows = sorted(self.sortedDistIndicies[:count])
        self._vote(k)

    def _vote(self, k: int) -> None:
        """Do the steps that depend on k. The page calls this on a copy for each of its buttons."""
        self.k, self.neighbours = k, self.sortedDistIndicies[:k]
        self.voteIlabels = [self.labels[i] for i in self.neighbours]
        self.classCount = textbook.count_votes(self.voteIlabels)
        self.sortedClassCount = textbook.sort_votes(self.classCount, self.voteIlabels)
        for i in self.neighbours:
            textbook.check_distance(self.distances[i], self.inX, self.dataSet[i], i)
        self.label = self.sortedClassCount[0][0]
        self.radius = self.distances[self.neighbours[-1]]
        self.lead_changes = lead_changes(self.voteIlabels)
        # If the loop is long, we show both its ends and the last votes that changed the answer.
        abridged = {*range(SOME_ROWS), *self.lead_changes[-8:], k - 2, k - 1}
        self.turns = sorted(range(k) if k <= ALL_TURNS else abridged)
        # The nearest row that does not vote is shown too, because it may have missed by little.
        nearest_left_out = min(k, self.dataSetSize - 1)
        positions = {*range(len(self.table_rows)), *self.turns, nearest_left_out}
        self.listed = {i: self.sortedDistIndicies[i] for i in sorted(positions)}


def scaling_of(rows: Sequence[Sequence[float]], scale: str | None) -> tuple[Row, Row]:
    """Return what a model with this `scale` subtracts from each column, and what it divides by."""
    return learn_scaling(scale, zip(*rows), extent_of(scale, zip(*rows)))


def lead_changes(votes: list[Any]) -> list[int]:
    """Return the turns at which another label takes the lead. A tie goes to the earlier label.

    >>> lead_changes(["A", "B", "B", "A"])
    [2, 3]
    """
    first_turn = {label: turn for turn, label in reversed(list(enumerate(votes)))}
    counts = dict.fromkeys(votes, 0)
    leaders = [votes[0]]  # leaders[turn] is the label that leads before that turn.
    for label in votes:
        counts[label] += 1
        leaders.append(max(leaders[-1], label, key=lambda one: (counts[one], -first_turn[one])))
    return [turn for turn in range(len(votes)) if leaders[turn + 1] != leaders[turn]]


def row_order_decided(run: Run) -> bool:
    """Return True if taking equally distant rows in another order would change the answer.

    The rows that are nearer than the last neighbour are sure to vote. The rows that are exactly as
    far as the last neighbour compete for the remaining places. For each losing label we try the
    order that is best for that label: its own rows come first, and the winner's rows come last.
    """
    sure = Counter(run.labels[i] for i in run.neighbours if run.distances[i] < run.radius)
    tied = Counter(y for y, distance in zip(run.labels, run.distances) if distance == run.radius)
    places = run.k - sum(sure.values())
    nearest = {run.labels[i]: run.distances[i] for i in reversed(run.sortedDistIndicies)}
    left_for_winner = max(0, places - (sum(tied.values()) - tied[run.label]))
    # More votes win. If the votes are equal, the label with the nearer row wins.
    to_beat = (sure[run.label] + left_for_winner, -nearest[run.label])
    return any(
        (sure[loser] + min(places, tied[loser]), -nearest[loser]) >= to_beat
        for loser in {*sure, *tied} - {run.label}
    )


def relative_variances(rows: list[Row]) -> Row:
    """Return numbers in proportion to what each column adds to the squared distance between rows.

    On average over all pairs of rows, a column adds twice its variance to the squared distance.

    >>> relative_variances([[0, 0, 4], [2, 4, 4]])
    [0.0625, 0.25, 0.0]
    """
    columns = list(zip(*rows[:: len(rows) // 1000 + 1]))  # A sample of the rows is enough.
    largest = max(max(map(abs, column)) for column in columns) or 1.0  # Keeps the squares finite.
    return [mean_and_deviation([x / largest for x in column])[1] ** 2 for column in columns]
