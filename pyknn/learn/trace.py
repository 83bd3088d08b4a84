"""One run of `classify0` with every value kept, and its steps as tables cut down to size."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from textwrap import dedent
from typing import Any, NamedTuple

from .. import textbook
from ..core.columns import extent_of, learn_scaling, mean_and_deviation
from ..text import aligned, width_of
from .wording import Wording, listing, wrap

Row = list[float]

# The book's function. Its iteritems() is Python 2, and has become items().
BOOK = """def classify0(inX, dataSet, labels, k):
    dataSetSize = dataSet.shape[0]
    diffMat = tile(inX, (dataSetSize, 1)) - dataSet
    sqDiffMat = diffMat**2
    sqDistances = sqDiffMat.sum(axis=1)
    distances = sqDistances**0.5
    sortedDistIndicies = distances.argsort()
    classCount = {}
    for i in range(k):
        voteIlabel = labels[sortedDistIndicies[i]]
        classCount[voteIlabel] = classCount.get(voteIlabel, 0) + 1
    sortedClassCount = sorted(classCount.items(),
        key=operator.itemgetter(1), reverse=True)
    return sortedClassCount[0][0]""".splitlines()
LINES = {  # The lines of each step. Those for scaling stand outside the function, and call it.
    "minmax": [
        "normMat, ranges, minVals = autoNorm(dataSet)",
        "classify0((inX - minVals) / ranges, normMat, labels, k)",
    ],
    "standard": [
        "means, stds = dataSet.mean(0), dataSet.std(0)",
        "classify0((inX - means) / stds, (dataSet - means) / stds, labels, k)",
    ],
    **{line.split()[0]: [line] for line in BOOK},  # Most steps are named by their first word.
    "tile": BOOK[2:3],
    "sortedClassCount": BOOK[11:13],
}
PLAIN = {  # The same steps on lists. Inside the function, these are the lines of textbook.py.
    "minmax": "classify0(rescale(inX, minVals, ranges), normMat, labels, k)",
    "standard": "means = [statistics.mean(column) for column in zip(*dataSet)]\n"
    "stds = [statistics.pstdev(column) for column in zip(*dataSet)]\n"
    "normMat = [rescale(row, means, stds) for row in dataSet]\n"
    "classify0(rescale(inX, means, stds), normMat, labels, k)",
    "dataSetSize": "dataSetSize = len(dataSet)",
    "diffMat": "diffMat = subtract(tile(inX, (dataSetSize, 1)), dataSet)",
    "sqDiffMat": "sqDiffMat = square(diffMat)",
    "sqDistances": "sqDistances = row_sums(sqDiffMat)",
    "distances": "distances = sqrt(sqDistances)",
    "sortedDistIndicies": "sortedDistIndicies = argsort(distances)",
}
# The picture grows in stages. Turn i of the loop is VOTING + i; the count and the answer follow.
DIFFERENCES, DISTANCES, SORTED, VOTING = 1, 2, 3, 4
ALL_ROWS, SOME_ROWS = 8, 5  # A table of up to 8 rows is shown whole, a longer one by 5.
WIDTH, INDENT, GAP = 100, "    ", "..."
NUMBERS_WIDTH = 80  # What a line leaves beside the indent, the row number and the gap.
DOMINANT_SHARE = 0.9  # From this share of the squared distance on, a feature gets a note.


class Run:
    """The steps of `classify0` on checked input, with each value kept under the book's name."""

    def __init__(self, inX: Row, dataSet: list[Row], labels: list[Any], k: int, scale: str | None):
        self.given_query, self.given_rows, self.scale = inX, dataSet, scale
        self.extent = extent_of(scale, zip(*dataSet))
        if scale:
            self.scaling = learn_scaling(scale, zip(*dataSet), self.extent)
            inX, *dataSet = (textbook.rescale(row, *self.scaling) for row in [inX, *dataSet])
        self.inX, self.dataSet, self.labels = inX, dataSet, labels
        self.dataSetSize = len(dataSet)
        self.diffMat = textbook.subtract(textbook.tile(inX, (self.dataSetSize, 1)), dataSet)
        self.sqDiffMat = textbook.square(self.diffMat)
        self.sqDistances = textbook.row_sums(self.sqDiffMat)
        self.distances = textbook.sqrt(self.sqDistances)
        self.sortedDistIndicies = textbook.argsort(self.distances)
        count = ALL_ROWS if self.dataSetSize <= ALL_ROWS else SOME_ROWS
        self.tabled = sorted(self.sortedDistIndicies[:count])  # The rows that tables show.
        self._vote(k)

    def _vote(self, k: int) -> None:
        """The steps that depend on k."""
        self.k, self.neighbours = k, self.sortedDistIndicies[:k]
        self.voteIlabels = [self.labels[i] for i in self.neighbours]
        self.classCount = textbook.count_votes(self.voteIlabels)
        self.sortedClassCount = textbook.sort_votes(self.classCount, self.voteIlabels)
        for i in self.neighbours:
            textbook.check_distance(self.distances[i], self.inX, self.dataSet[i], i)
        self.label = self.sortedClassCount[0][0]
        self.radius = self.distances[self.neighbours[-1]]


def warnings_about(run: Run, words: Wording) -> list[str]:
    """Notes on a query far outside the data, and on a column that drowns out the others."""
    notes, query, (lows, highs) = [], run.given_query, run.extent
    widest = max(high - low for low, high in zip(lows, highs))  # Stands in for a range of 0.
    for j, (x, low, high) in enumerate(zip(query, lows, highs)):
        if max(low - x, x - high) > (high - low or widest) > 0:
            values = {"x": number(x), "low": number(low), "high": number(high)}
            notes.append(words.say("far outside", column=words.columns[j], **values))
            break
    dominant = None if run.scale else dominant_column(run.dataSet)
    if dominant:
        share = f"{dominant[1]:.1%}".replace("100.0%", ">99.9%")
        notes.append(words.say("dominance", column=words.columns[dominant[0]], share=share))
    return notes


def dominant_column(rows: list[Row]) -> tuple[int, float] | None:
    """(column, share) if one column makes up most of the squared distance between rows.

    Averaged over all pairs of rows, a column adds twice its variance to the squared distance.

    >>> dominant_column([[1, 100], [2, 300]])[0], dominant_column([[1, 1], [2, 3]])
    (1, None)
    """
    variances = []
    columns = list(zip(*rows[:: len(rows) // 1000 + 1]))
    largest = max(max(map(abs, column)) for column in columns) or 1.0  # Keeps squares finite.
    for column in columns:
        deviation = mean_and_deviation([x / largest for x in column])[1]
        variances.append(deviation * deviation if min(column) < max(column) else 0.0)
    if sum(map(bool, variances)) < 2:  # With nothing to drown out, scaling changes nothing.
        return None
    share = max(variances) / math.fsum(variances)
    return (variances.index(max(variances)), share) if share >= DOMINANT_SHARE else None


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
    """The sentence that ends the trace and the picture."""
    count, votes = f"{run.classCount[run.label]:,}", words.count(run.k, "vote")
    return words.say("answer", label=words.quoted[run.label], count=count, votes=votes)


class Section(NamedTuple):
    """One step of the trace, ready to be shown as text or as HTML."""

    key: str  # The same step has the same key at every k.
    heading: str
    stage: int = 0  # How much of the picture goes with it.
    code: Sequence[str] = ()  # The book's lines.
    plain: Sequence[str] = ()  # The same without NumPy.
    table: Sequence[list[str]] = ()  # The first row holds the headings.
    numeric: int = 0  # How many of the table's first columns hold numbers, and align right.
    values: Sequence[str] = ()
    notes: Sequence[str] = ()

    def dedented(self) -> list[str]:
        return dedent("\n".join(self.code)).splitlines()


def as_text(sections: list[Section]) -> str:
    """The trace for a terminal, at most WIDTH columns wide."""
    blocks = []
    for section in sections:
        table = aligned(list(section.table), range(section.numeric))
        notes = [line for note in section.notes for line in wrap(note, WIDTH - len(INDENT))]
        lines = [*section.dedented(), *section.plain, *table, *section.values, *notes]
        blocks.append("\n".join(wrap(section.heading, WIDTH) + [INDENT + x for x in lines]))
    return "\n\n".join(blocks)


class Trace:
    """Turns a run into sections. `columns` are those that the tables show."""

    def __init__(self, run: Run, words: Wording) -> None:
        self.run, self.words, self.say = run, words, words.say
        self.columns = self.most_informative_columns()

    def sections(self, warnings: list[str]) -> list[Section]:
        """What was given, the numbered steps, and the answer."""
        steps = [*self.scaling(), *self.measuring(), self.ranking(), *self.voting()]
        steps = [step._replace(heading=f"{n}. {step.heading}") for n, step in enumerate(steps, 1)]
        verdict, notes = answer(self.run, self.words), self.ties() + warnings
        return [self.given(), *steps, Section("answer", verdict, steps[-1].stage, notes=notes)]

    def step(self, key: str, stage: int, notes: Sequence[str] = (), **shown: Any) -> Section:
        """A step under the heading, and with any lesson, that wording.py has for `key`."""
        heading, *lesson = self.say(key).split("\n")
        plain = [self.say("plain", code=line) for line in PLAIN.get(key, "").splitlines()]
        return Section(key, heading, stage, LINES[key], plain, notes=[*lesson, *notes], **shown)

    def label(self, i: int) -> str:
        return self.words.quoted[self.run.labels[i]]

    def given(self) -> Section:
        """The query and the data as typed, with a note on whatever the tables leave out."""
        run, count = self.run, self.words.count
        sizes = {"rows": count(run.dataSetSize, "row"), "columns": count(len(run.inX), "column")}
        notes = [self.say("sizes", **sizes)]
        if len(run.tabled) < run.dataSetSize:
            notes.append(self.say("some rows", n=len(run.tabled)))
        if len(self.columns) < len(run.inX):
            notes.append(self.say("some columns", columns=count(len(self.columns), "column")))
        shown = self.matrix(run.given_rows, inX=run.given_query)
        labels = [self.say("label"), "?", *map(self.label, run.tabled)]
        shown["table"] = [[*cells, label] for cells, label in zip(shown["table"], labels)]
        return Section("given", self.say("given", k=run.k), notes=notes, **shown)

    def scaling(self) -> Iterator[Section]:
        """The step before the function, with one value of the query worked out."""
        run = self.run
        if run.scale:
            names = ("minVals", "ranges") if run.scale == "minmax" else ("means", "stds")
            shown = self.matrix(run.dataSet, "", **dict(zip(names, run.scaling)), inX=run.inX)
            j = max(self.columns, key=lambda j: run.scaling[1][j] > 0)  # The first that varies.
            x, offset, span = (number(row[j]) for row in (run.given_query, *run.scaling))
            worked = f"inX[{j}] = ({x} - {offset}) / {span} = {number(run.inX[j])}"
            notes = [] if all(run.scaling[1]) else [self.say("constant")]
            yield self.step(run.scale, 0, notes, values=[worked], **shown)

    def measuring(self) -> Iterator[Section]:
        """The steps from dataSetSize to distances."""
        run = self.run
        yield self.step("dataSetSize", 0, values=[f"dataSetSize = {run.dataSetSize}"])
        yield self.step("tile", 0, **self.matrix(dict.fromkeys(run.tabled, run.inX), "tile"))
        for key in "diffMat", "sqDiffMat":
            yield self.step(key, DIFFERENCES, **self.matrix(getattr(run, key), key))
        for key, stage in ("sqDistances", DIFFERENCES), ("distances", DISTANCES):
            body = [[str(i), number(getattr(run, key)[i])] for i in run.tabled]
            yield self.step(key, stage, table=[[self.say("row"), key], *body], numeric=2)

    def ranking(self) -> Section:
        """The sort. It shows the first row that does not vote too, which may have been close."""
        run, order = self.run, self.run.sortedDistIndicies
        ranks = abridged(len(order) if len(order) <= ALL_ROWS else min(run.k + 1, len(order)))
        distances = {run.distances[order[rank]] for rank in ranks}
        alike = len(set(map(number, distances))) < len(distances)
        table = [[*map(self.say, ("rank", "row", "distance", "label")), ""]]
        for rank in ranks:
            if rank and rank - 1 not in ranks:
                table.append([GAP, "", "", "", ""])
            i, mark = order[rank], self.say("voter") if rank < run.k else ""
            distance = (repr if alike else number)(run.distances[i])
            table.append([str(rank + 1), str(i), distance, self.label(i), mark])
        listed = listing(map(str, order))
        values = [f"sortedDistIndicies = [{listed}]"]
        shown = [order[rank] for rank in ranks] + [int(i) for i in listed.split(", ") if i != GAP]
        notes = [self.say("last digits")] if alike else []
        if any(run.distances.count(run.distances[i]) > 1 for i in shown):
            notes.append(self.say("stable"))
        return self.step("sortedDistIndicies", SORTED, notes, table=table, numeric=3, values=values)

    def voting(self) -> Iterator[Section]:
        """The steps from the empty classCount to the return."""
        run, names = self.run, self.words.quoted
        yield self.step("classCount", SORTED)
        turns = abridged(run.k)
        for i in turns:
            row, counts = run.neighbours[i], textbook.count_votes(run.voteIlabels[: i + 1])
            count = counts[run.labels[row]]
            so_far = listing(f"{names[label]}: {n}" for label, n in counts.items())
            values = [
                f"voteIlabel = labels[sortedDistIndicies[{i}]] = labels[{row}] = {self.label(row)}",
                f"classCount[{self.label(row)}] = {count - 1} + 1 = {count}",
                f"classCount = {{{so_far}}}",
            ]
            notes = [self.say("get again" if count > 1 else "get first", label=self.label(row))]
            if i and i - 1 not in turns:
                notes.append(self.say("some turns", first=SOME_ROWS, last=i - 1))
            heading = self.say("turn", i=i, row=row, label=self.label(row))
            yield Section(f"turn {i}", heading, VOTING + i, BOOK[8:11], values=values, notes=notes)
        pairs = listing(f"({names[label]}, {n})" for label, n in run.sortedClassCount)
        values = [f"sortedClassCount = [{pairs}]"]
        yield self.step("sortedClassCount", VOTING + run.k, values=values)
        values = [f"sortedClassCount[0][0] = {names[run.label]}"]
        yield self.step("return", VOTING + run.k + 1, values=values)

    def ties(self) -> list[str]:
        """Notes on a tie in distance and on a tie in votes."""
        run, names, notes = self.run, self.words.quoted, []
        last = [i for i, distance in enumerate(run.distances) if distance == run.radius]
        if row_order_decided(run):
            notes.append(self.say("order decided", label=names[run.label]))
        elif last[-1] != run.neighbours[-1]:  # Not all of them vote.
            rows = listing(map(str, last), 24, self.say("comma"))
            notes.append(self.say("harmless tie", rows=rows))
        most = run.classCount[run.label]
        tied = [names[label] for label, count in run.sortedClassCount if count == most]
        if len(tied) > 1:
            votes = self.words.count(most, "vote")
            labels = listing(tied, comma=self.say("comma"))
            notes.append(self.say("vote tie", labels=labels, votes=votes, label=tied[0]))
        return notes

    def most_informative_columns(self) -> list[int]:
        """The columns that add most to the distances of the rows shown, as many as fit."""
        run, chosen = self.run, []
        weights = textbook.row_sums([[*c] for c in zip(*(run.sqDiffMat[i] for i in run.tabled))])
        tables = run.given_rows, run.dataSet, run.diffMat, run.sqDiffMat
        shown = [run.given_query, run.inX, *(table[i] for table in tables for i in run.tabled)]
        shown += run.scaling if run.scale else ()
        room = NUMBERS_WIDTH - max(map(width_of, [self.say("label"), *map(self.label, run.tabled)]))
        for j in sorted(range(len(weights)), key=lambda j: -weights[j]):
            cells = [self.words.columns[j], *(number(row[j]) for row in shown)]
            room -= max(map(width_of, cells)) + 2
            if room < 0:
                break
            chosen.append(j)
        return sorted(chosen)

    def matrix(self, values: Any, name: str = "", **above: Row) -> dict[str, Any]:
        """A table of values[row][column], under any named rows, as the fields of a Section."""
        rows = [*above.items(), *((str(i), values[i]) for i in self.run.tabled)]
        gap = [GAP] if len(self.columns) < len(self.run.inX) else []
        table = [[name or self.say("row"), *(self.words.columns[j] for j in self.columns), *gap]]
        table += [[key, *(number(row[j]) for j in self.columns), *gap] for key, row in rows]
        return {"table": table, "numeric": len(table[0])}


def abridged(count: int) -> list[int]:
    """The positions to show out of so many: all of a few, or else both ends."""
    return [*range(count)] if count <= ALL_ROWS else [*range(SOME_ROWS), count - 2, count - 1]


def number(value: float) -> str:
    """Nine digits, as NumPy prints 1.41421356; whole numbers in full. Adding 0.0 drops -0."""
    return f"{value + 0.0:.15g}" if value.is_integer() else f"{value:.9g}"
