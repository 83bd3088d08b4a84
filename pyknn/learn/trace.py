"""What the trace shows, cut down to size. terminal.py and page.py decide how it looks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ..dominance import dominant_column
from ..text import width_of
from ..textbook import add_up, count_votes, tile
from .names import Names, listing
from .run import Run, row_order_decided, tied_for_last_place

# For each step, our code as it stands in `classify0`, and the same with NumPy.
CODE: dict[str, tuple[str, ...]] = {
    "dataSetSize": ("dataSetSize = len(dataSet)", "dataSet.shape[0]"),
    "tile": ("tile(inX, (dataSetSize, 1))", "np.tile(inX, (dataSetSize, 1))"),
    "diffMat": (
        "diffMat = subtract(tile(inX, (dataSetSize, 1)), dataSet)",
        "np.tile(inX, (dataSetSize, 1)) - dataSet",
    ),
    "sqDiffMat": ("sqDiffMat = square(diffMat)", "diffMat ** 2"),
    "sqDistances": ("sqDistances = row_sums(sqDiffMat)", "sqDiffMat.sum(axis=1)"),
    "distances": ("distances = sqrt(sqDistances)", "sqDistances ** 0.5"),
    "sortedDistIndicies": (
        "sortedDistIndicies = argsort(distances)",
        'distances.argsort(kind="stable")',
    ),
    "voteIlabels": (
        "voteIlabels = [labels[i] for i in sortedDistIndicies[:k]]",
        "np.array(labels)[sortedDistIndicies[:k]]",
    ),
    "classCount": (
        "classCount = count_votes(voteIlabels)",
        "np.unique(voteIlabels, return_counts=True)",
    ),
    "sortedClassCount": (
        "sortedClassCount = sort_votes(classCount, voteIlabels)",
        "sorted(classCount.items(), key=operator.itemgetter(1), reverse=True)",
    ),
    "return": ("return sortedClassCount[0][0]",),
}
ALL_ROWS, SOME_ROWS = 8, 5  # A table of up to 8 rows is shown whole, a longer one by 5.
NUMBERS_WIDTH = 83  # What a line of 100 leaves beside the indent, the row number and "...".
LIST_WIDTH = 70
GAP = "..."


class Table(NamedTuple):
    align: str  # For each column, "<" or ">".
    rows: list[list[str]]  # The first holds the headings.


class Section(NamedTuple):
    heading: str
    code: Sequence[str] = ()  # Our line, then what it stands for.
    value: str = ""
    table: Table | None = None
    notes: Sequence[str] = ()


class Trace:
    def __init__(self, run: Run, names: Names) -> None:
        self.run, self.names, self.say = run, names, names.say
        count = run.dataSetSize if run.dataSetSize <= ALL_ROWS else SOME_ROWS
        self.rows = sorted(run.sortedDistIndicies[:count])
        self.columns = self.telling_columns()

    def sections(self) -> list[Section]:
        """What was given, the steps, and the answer."""
        steps = self.measuring() | self.ranking() | self.voting()
        numbered = [
            Section(f"{turn}. {self.say(key)}", self.code(key), **steps[key])
            for turn, key in enumerate(CODE, 1)
        ]
        return [self.given(), *numbered, Section(answer(self.run, self.names), notes=self.notes())]

    def code(self, key: str) -> list[str]:
        # The book sorts the votes without NumPy.
        other = self.say("book") if key == "sortedClassCount" else "NumPy:"
        return [f"{source} {line}" for source, line in zip(("pyknn:", other), CODE[key])]

    def given(self) -> Section:
        run, count = self.run, self.names.count
        sizes = {"rows": count(run.dataSetSize, "row"), "columns": count(len(run.inX), "column")}
        notes = []
        if len(self.rows) < run.dataSetSize:
            notes.append(self.say("some rows", rows=count(len(self.rows), "row")))
        if len(self.columns) < len(run.inX):
            notes.append(self.say("some columns", columns=count(len(self.columns), "column")))
        align, (headings, *body) = self.matrix(run.dataSet)
        for cells, i in zip(body, self.rows):
            cells.append(self.label_of(i))
        rows = [[*headings, self.say("label")], ["inX", *self.cells(run.inX), "?"], *body]
        heading = self.say("given", k=run.k, **sizes)
        return Section(heading, table=Table(align + "<", rows), notes=notes)

    def measuring(self) -> dict[str, dict[str, Any]]:
        run = self.run
        copies = dict(zip(self.rows, tile(run.inX, (len(self.rows), 1))))
        return {
            "dataSetSize": {"value": f"dataSetSize = {run.dataSetSize}"},
            "tile": {"table": self.matrix(copies)},
            "diffMat": {"table": self.matrix(run.diffMat, "diffMat")},
            "sqDiffMat": {"table": self.matrix(run.sqDiffMat, "sqDiffMat")},
            "sqDistances": {"table": self.vector(run.sqDistances, "sqDistances")},
            "distances": {"table": self.vector(run.distances, "distances")},
        }

    def ranking(self) -> dict[str, dict[str, Any]]:
        run, order = self.run, self.run.sortedDistIndicies
        # The first row that does not vote is shown too: it may have missed by a hair.
        ranks = abridged(len(order) if len(order) <= ALL_ROWS else min(run.k + 1, len(order)))
        distances = {run.distances[order[rank]] for rank in ranks if rank is not None}
        blurred = len(set(map(number, distances))) < len(distances)
        rows = [[*map(self.say, ("rank", "row", "distance", "label")), ""]]
        rows += [[GAP] if rank is None else self.ranked(rank, blurred) for rank in ranks]
        step = {
            "value": f"sortedDistIndicies = [{listing(map(str, order), LIST_WIDTH)}]",
            "table": Table(">>><<", rows),
            "notes": [self.say("last digits")] if blurred else [],
        }
        return {"sortedDistIndicies": step}

    def ranked(self, rank: int, in_full: bool) -> list[str]:
        i = self.run.sortedDistIndicies[rank]
        distance = (repr if in_full else number)(self.run.distances[i])
        mark = self.say("voter") if rank < self.run.k else ""
        return [str(rank + 1), str(i), distance, self.label_of(i), mark]

    def voting(self) -> dict[str, dict[str, Any]]:
        run, names = self.run, self.names.labels
        voters = listing((names[label] for label in run.voteIlabels), LIST_WIDTH)
        counts = listing((f"{names[c]}: {n}" for c, n in run.classCount.items()), LIST_WIDTH)
        pairs = listing((f"({names[c]}, {n})" for c, n in run.sortedClassCount), LIST_WIDTH)
        votes = [[self.say("vote"), self.say("label"), "classCount.get(label, 0) + 1"]]
        votes += [[GAP] if turn is None else self.vote(turn) for turn in abridged(run.k)]
        return {
            "voteIlabels": {"value": f"voteIlabels = [{voters}]"},
            "classCount": {"table": Table("><<", votes), "value": f"classCount = {{{counts}}}"},
            "sortedClassCount": {"value": f"sortedClassCount = [{pairs}]"},
            "return": {"value": names[run.label]},
        }

    def vote(self, turn: int) -> list[str]:
        label = self.run.voteIlabels[turn]
        count = count_votes(self.run.voteIlabels[: turn + 1])[label]
        return [str(turn + 1), self.names.labels[label], f"{count - 1} + 1 = {count}"]

    def notes(self) -> list[str]:
        notes = [self.distance_tie(), self.vote_tie(), self.dominance()]
        return [note for note in notes if note]

    def distance_tie(self) -> str:
        if row_order_decided(self.run):
            return self.say("order decided", label=self.names.labels[self.run.label])
        tied = tied_for_last_place(self.run)
        if tied[-1] == self.run.neighbours[-1]:  # All of them got in.
            return ""
        return self.say("harmless tie", rows=listing(map(str, tied), 24))

    def vote_tie(self) -> str:
        most = self.run.sortedClassCount[0][1]
        tied = [self.names.labels[c] for c, count in self.run.sortedClassCount if count == most]
        if len(tied) == 1:
            return ""
        votes = self.names.count(most, "vote")
        return self.say("vote tie", labels=listing(tied, LIST_WIDTH), votes=votes, label=tied[0])

    def dominance(self) -> str:
        found = dominant_column(self.run.dataSet)
        if not found:
            return ""
        share = f"{found[1]:.1%}".replace("100.0%", ">99.9%")
        return self.say("dominance", column=self.names.columns[found[0]], share=share)

    # Tables of numbers

    def telling_columns(self) -> list[int]:
        """The columns that add most to the distances of the rows shown, as many as fit."""
        squares = [self.run.sqDiffMat[i] for i in self.rows]
        weights = [add_up(list(column)) for column in zip(*squares)]
        labels = [self.say("label"), *map(self.label_of, self.rows)]
        room, chosen = NUMBERS_WIDTH - max(map(width_of, labels)), []
        for j in sorted(range(len(weights)), key=lambda j: -weights[j]):
            room -= self.column_width(j) + 2
            if room < 0:
                break
            chosen.append(j)
        return sorted(chosen)

    def column_width(self, j: int) -> int:
        run = self.run
        values = [m[i][j] for m in (run.dataSet, run.diffMat, run.sqDiffMat) for i in self.rows]
        return max(map(width_of, [self.names.columns[j], *map(number, [run.inX[j], *values])]))

    def matrix(self, values: Any, name: str = "") -> Table:
        headings = self.with_gap(self.names.columns[j] for j in self.columns)
        rows = [[str(i), *self.cells(values[i])] for i in self.rows]
        return Table(">" * (len(headings) + 1), [[name or self.say("row"), *headings], *rows])

    def vector(self, values: list[float], name: str) -> Table:
        rows = [[str(i), number(values[i])] for i in self.rows]
        return Table(">>", [[self.say("row"), name], *rows])

    def cells(self, row: list[float]) -> list[str]:
        return self.with_gap(number(row[j]) for j in self.columns)

    def with_gap(self, cells: Iterable[str]) -> list[str]:
        return [*cells, GAP] if len(self.columns) < len(self.run.inX) else [*cells]

    def label_of(self, i: int) -> str:
        name: str = self.names.labels[self.run.labels[i]]
        return name


def answer(run: Run, names: Names) -> str:
    label, count = run.sortedClassCount[0]
    votes = names.count(run.k, "vote")
    return names.say("answer", label=names.labels[label], count=f"{count:,}", votes=votes)


def abridged(count: int) -> list[int | None]:
    """0 to count - 1, with None in place of the middle of a long run."""
    if count <= ALL_ROWS:
        return [*range(count)]
    return [*range(SOME_ROWS), None, count - 2, count - 1]


def number(value: float) -> str:
    """Nine digits, as NumPy prints 1.41421356; whole numbers in full. Adding 0.0 drops -0."""
    return f"{value + 0.0:.15g}" if value.is_integer() else f"{value:.9g}"
