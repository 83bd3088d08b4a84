"""One run of `classify0` with every value kept, and its steps as tables cut down to size."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .. import textbook
from ..text import aligned, width_of
from .wording import Wording, listing, wrap

# For each step, the code with the functions of textbook.py, and the same with NumPy.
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
WIDTH, INDENT, GAP = 100, "    ", "..."
NUMBERS_WIDTH = 83  # What a line leaves beside the indent, the row number and the gap.


class Run:
    """The steps of `classify0` on checked input, with each value kept under the book's name."""

    def __init__(self, inX: list[float], dataSet: list[list[float]], labels: list[Any], k: int):
        self.inX, self.dataSet, self.labels, self.k = inX, dataSet, labels, k
        self.dataSetSize = len(dataSet)
        self.diffMat = textbook.subtract(textbook.tile(inX, (self.dataSetSize, 1)), dataSet)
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


def row_order_decided(run: Run) -> bool:
    """True if taking equally distant rows in some other order would change the answer.

    Each rival gets its best order: among equals, its rows come first and the winner's last.
    """
    inside = [run.labels[i] for i in run.neighbours if run.distances[i] < run.radius]
    edge = [label for label, distance in zip(run.labels, run.distances) if distance == run.radius]
    sure, tied = textbook.count_votes(inside), textbook.count_votes(edge)
    places = run.k - len(inside)
    nearest = {run.labels[i]: run.distances[i] for i in reversed(run.sortedDistIndicies)}
    left_over = max(0, places - (len(edge) - tied.get(run.label, 0)))
    to_beat = (sure.get(run.label, 0) + left_over, -nearest[run.label])
    return any(
        (sure.get(rival, 0) + min(places, tied.get(rival, 0)), -nearest[rival]) >= to_beat
        for rival in {*sure, *tied} - {run.label}
    )


def answer(run: Run, words: Wording) -> str:
    """The sentence that ends the trace and heads the picture."""
    count, votes = f"{run.classCount[run.label]:,}", words.count(run.k, "vote")
    return words.say("answer", label=words.labels[run.label], count=count, votes=votes)


class Section(NamedTuple):
    """One part of the trace, ready to be shown as text or as HTML."""

    heading: str = ""
    code: Sequence[str] = ()  # Our line, then what it stands for.
    table: Sequence[list[str]] = ()  # The first row holds the headings.
    numeric: int = 0  # How many of the table's first columns hold numbers, and align right.
    value: str = ""
    notes: Sequence[str] = ()


def as_text(sections: list[Section]) -> str:
    """The trace for a terminal, at most WIDTH columns wide."""
    blocks = []
    for section in sections:
        table = aligned(list(section.table), range(section.numeric))
        notes = [line for note in section.notes for line in wrap(note, WIDTH - len(INDENT))]
        body = [INDENT + line for line in [*section.code, *table, section.value, *notes] if line]
        blocks.append("\n".join(wrap(section.heading, WIDTH) + body))
    return "\n\n".join(blocks)


class Trace:
    """Turns a run into sections. `rows` and `columns` are those that the tables show."""

    def __init__(self, run: Run, words: Wording) -> None:
        self.run, self.words, self.say = run, words, words.say
        self.names = [words.labels[label] for label in run.labels]  # Each row's label, as text.
        count = run.dataSetSize if run.dataSetSize <= ALL_ROWS else SOME_ROWS
        self.rows = sorted(run.sortedDistIndicies[:count])
        self.columns = self.most_informative_columns()

    def sections(self, dominant: tuple[int, float] | None) -> list[Section]:
        """What was given, the steps, and the answer. `dominant` is a (column, share) to warn of."""
        sections, steps = [self.given()], [*self.measuring(), self.ranking(), *self.voting()]
        for turn, (key, step) in enumerate(zip(CODE, steps), 1):
            other = self.say("book") if key == "sortedClassCount" else "NumPy:"
            code = [f"{source} {line}" for source, line in zip(("pyknn:", other), CODE[key])]
            sections.append(step._replace(heading=f"{turn}. {self.say(key)}", code=code))
        notes = self.ties()
        if dominant:
            share = f"{dominant[1]:.1%}".replace("100.0%", ">99.9%")
            notes.append(self.say("dominance", column=self.words.columns[dominant[0]], share=share))
        return [*sections, Section(answer(self.run, self.words), notes=notes)]

    def given(self) -> Section:
        """The query and the data, with a note on whatever the tables leave out."""
        run, count = self.run, self.words.count
        sizes = {"rows": count(run.dataSetSize, "row"), "columns": count(len(run.inX), "column")}
        notes = []
        if len(self.rows) < run.dataSetSize:
            notes.append(self.say("some rows", rows=count(len(self.rows), "row")))
        if len(self.columns) < len(run.inX):
            notes.append(self.say("some columns", columns=count(len(self.columns), "column")))
        headings, *body = self.matrix(run.dataSet).table
        table = [[*headings, self.say("label")], ["inX", *self.cells(run.inX), "?"]]
        table += [[*cells, self.names[i]] for cells, i in zip(body, self.rows)]
        return Section(self.say("given", k=run.k, **sizes), (), table, len(headings), notes=notes)

    def measuring(self) -> list[Section]:
        """The steps from dataSetSize to distances."""
        run = self.run
        return [
            Section(value=f"dataSetSize = {run.dataSetSize}"),
            self.matrix(dict.fromkeys(self.rows, run.inX)),
            self.matrix(run.diffMat, "diffMat"),
            self.matrix(run.sqDiffMat, "sqDiffMat"),
            self.vector(run.sqDistances, "sqDistances"),
            self.vector(run.distances, "distances"),
        ]

    def ranking(self) -> Section:
        """The sort. It shows the first row that does not vote too, which may have been close."""
        run, order = self.run, self.run.sortedDistIndicies
        shown = order if len(order) <= ALL_ROWS else order[: run.k + 1]
        printed = shown if len(shown) <= ALL_ROWS else shown[:SOME_ROWS] + shown[-2:]
        distances = {run.distances[i] for i in printed}
        alike = len(set(map(number, distances))) < len(distances)
        table = [[*map(self.say, ("rank", "row", "distance", "label")), ""]]
        for rank, i in enumerate(shown, 1):
            distance = (repr if alike else number)(run.distances[i])
            mark = self.say("voter") if rank <= run.k else ""
            table.append([str(rank), str(i), distance, self.names[i], mark])
        value = f"sortedDistIndicies = [{listing(map(str, order))}]"
        notes = [self.say("last digits")] if alike else []
        return Section(table=abridged(table), numeric=3, value=value, notes=notes)

    def voting(self) -> list[Section]:
        """The steps from voteIlabels to the answer."""
        run, names = self.run, self.words.labels
        table = [[self.say("vote"), self.say("label"), "classCount.get(label, 0) + 1"]]
        so_far = dict.fromkeys(run.classCount, 0)
        for turn, label in enumerate(run.voteIlabels, 1):
            table.append([str(turn), names[label], f"{so_far[label]} + 1 = {so_far[label] + 1}"])
            so_far[label] += 1
        counts = listing(f"{names[label]}: {n}" for label, n in run.classCount.items())
        pairs = listing(f"({names[label]}, {n})" for label, n in run.sortedClassCount)
        return [
            Section(value=f"voteIlabels = [{listing(self.names[i] for i in run.neighbours)}]"),
            Section(table=abridged(table), numeric=1, value=f"classCount = {{{counts}}}"),
            Section(value=f"sortedClassCount = [{pairs}]"),
            Section(value=names[run.label]),
        ]

    def ties(self) -> list[str]:
        """Notes on a tie in distance and on a tie in votes."""
        run, names, notes = self.run, self.words.labels, []
        last = [i for i, distance in enumerate(run.distances) if distance == run.radius]
        if row_order_decided(run):
            notes.append(self.say("order decided", label=names[run.label]))
        elif last[-1] != run.neighbours[-1]:  # Not all of them vote.
            notes.append(self.say("harmless tie", rows=listing(map(str, last), 24)))
        most = run.classCount[run.label]
        tied = [names[label] for label, count in run.sortedClassCount if count == most]
        if len(tied) > 1:
            votes = self.words.count(most, "vote")
            notes.append(self.say("vote tie", labels=listing(tied), votes=votes, label=tied[0]))
        return notes

    def most_informative_columns(self) -> list[int]:
        """The columns that add most to the distances of the rows shown, as many as fit."""
        run, chosen = self.run, []
        weights = textbook.row_sums([[*c] for c in zip(*(run.sqDiffMat[i] for i in self.rows))])
        shown = [m[i] for m in (run.dataSet, run.diffMat, run.sqDiffMat) for i in self.rows]
        labels = [self.say("label"), *(self.names[i] for i in self.rows)]
        room = NUMBERS_WIDTH - max(map(width_of, labels))
        for j in sorted(range(len(weights)), key=lambda j: -weights[j]):
            cells = [self.words.columns[j], *(number(row[j]) for row in [run.inX, *shown])]
            room -= max(map(width_of, cells)) + 2
            if room < 0:
                break
            chosen.append(j)
        return sorted(chosen)

    def matrix(self, values: Any, name: str = "") -> Section:
        """A table of values[row][column]."""
        names = self.with_gap(self.words.columns[j] for j in self.columns)
        body = [[str(i), *self.cells(values[i])] for i in self.rows]
        return Section(table=[[name or self.say("row"), *names], *body], numeric=len(names) + 1)

    def vector(self, values: list[float], name: str) -> Section:
        """A table of values[row]."""
        body = [[str(i), number(values[i])] for i in self.rows]
        return Section(table=[[self.say("row"), name], *body], numeric=2)

    def cells(self, row: list[float]) -> list[str]:
        return self.with_gap(number(row[j]) for j in self.columns)

    def with_gap(self, cells: Iterable[str]) -> list[str]:
        return [*cells, GAP] if len(self.columns) < len(self.run.inX) else [*cells]


def abridged(table: list[list[str]]) -> list[list[str]]:
    """The table, with a gap in place of its middle if it is long."""
    if len(table) <= 1 + ALL_ROWS:
        return table
    return [*table[: 1 + SOME_ROWS], [GAP] + [""] * (len(table[0]) - 1), *table[-2:]]


def number(value: float) -> str:
    """Nine digits, as NumPy prints 1.41421356; whole numbers in full. Adding 0.0 drops -0."""
    return f"{value + 0.0:.15g}" if value.is_integer() else f"{value:.9g}"
