"""Describes each step of a run in sentences and tables, cut down to a size that can be read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from .. import textbook
from ..text import aligned, width_of
from .messages import MESSAGES
from .run import Row, Run, relative_variances, row_order_decided
from .wording import Wording, as_many_as_fit, wrap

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
# The lines of each step. The lines for scaling stand outside the function, and call it.
BOOK_LINES = {
    "minmax": [
        "normMat, ranges, minVals = autoNorm(dataSet)",
        "classify0((inX - minVals) / ranges, normMat, labels, k)",
    ],
    "standard": [
        "means, stds = dataSet.mean(0), dataSet.std(0)",
        "classify0((inX - means) / stds, (dataSet - means) / stds, labels, k)",
    ],
    # Most steps are named by their first word. The lines lose the indent of the function's body.
    **{line.split()[0]: [line[4:]] for line in BOOK[1:]},
    "tile": [BOOK[2][4:]],
    "for": [line[4:] for line in BOOK[8:11]],
    "sortedClassCount": [line[4:] for line in BOOK[11:13]],
}
# The same steps without NumPy. Inside the function, these are the lines of textbook.py.
PLAIN_LINES = {
    "minmax": ["classify0(rescale(inX, minVals, ranges), normMat, labels, k)"],
    "standard": [
        "means = [statistics.mean(column) for column in zip(*dataSet)]",
        "stds = [statistics.pstdev(column) for column in zip(*dataSet)]",
        "normMat = [rescale(row, means, stds) for row in dataSet]",
        "classify0(rescale(inX, means, stds), normMat, labels, k)",
    ],
    "dataSetSize": ["dataSetSize = len(dataSet)"],
    "diffMat": ["diffMat = subtract(tile(inX, (dataSetSize, 1)), dataSet)"],
    "sqDiffMat": ["sqDiffMat = square(diffMat)"],
    "sqDistances": ["sqDistances = row_sums(sqDiffMat)"],
    "distances": ["distances = sqrt(sqDistances)"],
    "sortedDistIndicies": ["sortedDistIndicies = argsort(distances)"],
}
# The picture grows in stages. Turn i of the loop is stage VOTING + i. After the last turn come
# one stage for the count of the votes and one for the answer.
START, DIFFERENCES, DISTANCES, SORTED, VOTING = range(5)
LINE_WIDTH, INDENT = 100, "    "
NUMBERS_WIDTH = 80  # What is left of a line after the indent, the row number and a final "...".
DOMINANT_SHARE = 0.9  # A feature with this share of the squared distance gets a note.


class Section(NamedTuple):
    """One step of the trace, ready to be shown as text or as HTML."""

    key: str  # A step has the same key at every k.
    heading: str
    stage: int = START  # How much of the picture goes with the step.
    code: Sequence[str] = ()  # The book's lines.
    plain: Sequence[str] = ()  # The same lines without NumPy.
    table: Sequence[list[str]] = ()  # The first row holds the headings.
    numeric: int = 0  # How many columns at the start of the table hold numbers, and align right.
    values: Sequence[str] = ()
    notes: Sequence[str] = ()


def as_text(sections: list[Section]) -> str:
    """Return the trace for a terminal. No line is wider than LINE_WIDTH."""
    blocks = []
    for section in sections:
        table = aligned(list(section.table), range(section.numeric))
        notes = [line for note in section.notes for line in wrap(note, LINE_WIDTH - len(INDENT))]
        lines = [*section.code, *section.plain, *table, *section.values, *notes]
        blocks.append("\n".join(wrap(section.heading, LINE_WIDTH) + [INDENT + x for x in lines]))
    return "\n\n".join(blocks)


def answer_sentence(run: Run, words: Wording) -> str:
    """Return the sentence that ends the trace and the picture."""
    label, votes = words.whole(run.label), words.count(run.k, "votes")
    return words.say("step.answer", label=label, count=run.classCount[run.label], votes=votes)


def notes_on_data(run: Run, words: Wording) -> Iterator[str]:
    """Yield a note if the query is far outside the data, and a note if one feature dominates."""
    ends = [(min(column), max(column)) for column in zip(*run.given_rows)]
    widest = max(high - low for low, high in ends)  # It stands in for a range of 0.
    for name, x, (low, high) in zip(words.columns, run.given_query, ends):
        if max(low - x, x - high) > (high - low or widest) > 0:
            yield words.say(
                "note.far_outside", feature=name, x=number(x), low=number(low), high=number(high)
            )
            break
    variances = [0.0] if run.scale else relative_variances(run.dataSet)
    share = max(variances) / (sum(variances) or 1)
    # If only one feature varies, there is nothing for it to drown out.
    if share >= DOMINANT_SHARE and sum(low < high for low, high in ends) > 1:
        yield words.say(
            "note.dominant_feature",
            feature=words.columns[variances.index(max(variances))],
            share=f"{share:.1%}" if share < 0.9995 else ">99.9%",
        )


class Trace:
    """Turns a run into sections. `columns` holds the numbers of the columns that tables show."""

    def __init__(self, run: Run, words: Wording) -> None:
        """Prepare to describe `run` in the language of `words`."""
        self.run, self.words, self.say = run, words, words.say
        self.columns = self.columns_that_fit()

    def sections(self, data_notes: Iterable[str]) -> list[Section]:
        """Return the input, the numbered steps, and the answer with its notes."""
        steps = [*self.scaling(), *self.measuring(), self.sorting(), *self.voting()]
        steps = [step._replace(heading=f"{n}. {step.heading}") for n, step in enumerate(steps, 1)]
        answer, notes = answer_sentence(self.run, self.words), [*self.ties(), *data_notes]
        return [self.given(), *steps, Section("answer", answer, steps[-1].stage, notes=notes)]

    def step(self, key: str, stage: int, notes: Sequence[str] = (), **fields: Any) -> Section:
        """Return a step with the heading, the lines of code and the lesson that belong to `key`."""
        lesson = [self.say(f"lesson.{key}")] if f"lesson.{key}" in MESSAGES else []
        plain = [self.say("without_numpy", code=line) for line in PLAIN_LINES.get(key, ())]
        heading, code = self.say(f"step.{key}"), BOOK_LINES[key]
        return Section(key, heading, stage, code, plain, notes=[*lesson, *notes], **fields)

    def label_of(self, row: int) -> str:
        """Return the label of a row, as it is written in code."""
        return self.words.quoted[self.run.labels[row]]

    def given(self) -> Section:
        """Show the query and the data as they were given, and say what the tables leave out."""
        run, count = self.run, self.words.count
        rows, features = count(run.dataSetSize, "rows"), count(len(run.inX), "features")
        notes = [self.say("note.sizes", rows=rows, features=features)]
        if len(run.table_rows) < run.dataSetSize:
            notes.append(self.say("note.some_rows", n=len(run.table_rows)))
        if len(self.columns) < len(run.inX):
            features = count(len(self.columns), "features")
            notes.append(self.say("note.some_features", features=features))
        fields = self.matrix(run.given_rows, inX=run.given_query)
        labels = [self.say("table.label"), "?", *map(self.label_of, run.table_rows)]
        fields["table"] = [[*cells, label] for cells, label in zip(fields["table"], labels)]
        return Section("given", self.say("step.given", k=run.k), notes=notes, **fields)

    def scaling(self) -> Iterator[Section]:
        """Yield the scaling step, if there is one, with one value of the query worked out."""
        run = self.run
        if run.scale:
            offsets, spans = run.scaling
            names = ("minVals", "ranges") if run.scale == "minmax" else ("means", "stds")
            fields = self.matrix(run.dataSet, "", **dict(zip(names, run.scaling)), inX=run.inX)
            j = max(self.columns, key=lambda j: spans[j] > 0)  # The first column that varies.
            x, offset, span = (number(row[j]) for row in (run.given_query, offsets, spans))
            example = f"inX[{j}] = ({x} - {offset}) / {span} = {number(run.inX[j])}"
            notes = [] if all(spans) else [self.say("note.constant")]
            yield self.step(run.scale, START, notes, values=[example], **fields)

    def measuring(self) -> Iterator[Section]:
        """Yield the steps from dataSetSize to distances."""
        run = self.run
        yield self.step("dataSetSize", START, values=[f"dataSetSize = {run.dataSetSize}"])
        yield self.step("tile", START, **self.matrix([run.inX] * run.dataSetSize, "tile"))
        for key in "diffMat", "sqDiffMat":
            yield self.step(key, DIFFERENCES, **self.matrix(getattr(run, key), key))
        for key, stage in ("sqDistances", DIFFERENCES), ("distances", DISTANCES):
            body = [[str(i), number(getattr(run, key)[i])] for i in run.table_rows]
            yield self.step(key, stage, table=[[self.say("table.row"), key], *body], numeric=2)

    def sorting(self) -> Section:
        """Show the rows nearest first, and mark the rows that vote."""
        run, order = self.run, self.run.sortedDistIndicies
        distances = {run.distances[order[position]] for position in run.positions}
        look_alike = len(set(map(number, distances))) < len(distances)
        table = [[*(self.say(f"table.{key}") for key in ("rank", "row", "distance", "label")), ""]]
        for position in run.positions:
            if position and position - 1 not in run.positions:
                table.append(["...", "", "", "", ""])
            i, mark = order[position], self.say("table.voter") if position < run.k else ""
            distance = repr(run.distances[i]) if look_alike else number(run.distances[i])
            table.append([str(position + 1), str(i), distance, self.label_of(i), mark])
        listed = as_many_as_fit(map(str, order))
        values = [f"sortedDistIndicies = [{', '.join(listed)}]"]
        # A tie in that list needs the note too. Its last item may be "...".
        distances.update(run.distances[i] for i in order[: len(listed) - 1])
        notes = [self.say("note.last_digits")] if look_alike else []
        if any(run.distances.count(distance) > 1 for distance in distances):
            notes.append(self.say("note.stable_sort"))
        return self.step("sortedDistIndicies", SORTED, notes, table=table, numeric=3, values=values)

    def voting(self) -> Iterator[Section]:
        """Yield the steps from the empty classCount to the return."""
        run, names = self.run, self.words.quoted
        yield self.step("classCount", SORTED)
        yield from map(self.turn, run.turns, [-1, *run.turns])
        pairs = as_many_as_fit(f"({names[label]}, {n})" for label, n in run.sortedClassCount)
        values = [f"sortedClassCount = [{', '.join(pairs)}]"]
        yield self.step("sortedClassCount", VOTING + run.k, values=values)
        values = [f"sortedClassCount[0][0] = {names[run.label]}"]
        yield self.step("return", VOTING + run.k + 1, values=values)

    def turn(self, i: int, before: int) -> Section:
        """Show turn i of the voting loop. `before` is the last turn that was shown."""
        run, row = self.run, self.run.neighbours[i]
        counts = textbook.count_votes(run.voteIlabels[: i + 1])
        label, count = self.label_of(row), counts[run.labels[row]]
        so_far = as_many_as_fit(f"{self.words.quoted[key]}: {n}" for key, n in counts.items())
        values = [
            f"voteIlabel = labels[sortedDistIndicies[{i}]] = labels[{row}] = {label}",
            f"classCount[{label}] = {count - 1} + 1 = {count}",
            f"classCount = {{{', '.join(so_far)}}}",
        ]
        notes = [self.say("note.later_vote" if count > 1 else "note.first_vote", label=label)]
        if i in run.lead_changes:
            notes.append(self.say("note.takes_lead", label=label))
        if before < i - 1:
            notes.append(self.say("note.skipped_turns", before=before, i=i))
        heading, code = self.say("step.turn", i=i, row=row, label=label), BOOK_LINES["for"]
        return Section(f"turn {i}", heading, VOTING + i, code, values=values, notes=notes)

    def ties(self) -> Iterator[str]:
        """Yield a note on a tie in distance, and a note on a tie in votes."""
        run, names, comma = self.run, self.words.quoted, self.say("comma")
        edge = [i for i, distance in enumerate(run.distances) if distance == run.radius]
        if row_order_decided(run):
            yield self.say("note.row_order_decided", label=names[run.label])
        elif edge[-1] != run.neighbours[-1]:  # Some rows are as near as the last, and do not vote.
            yield self.say("note.harmless_tie", rows=comma.join(as_many_as_fit(map(str, edge), 24)))
        most = run.classCount[run.label]
        tied = [names[label] for label, count in run.sortedClassCount if count == most]
        if len(tied) > 1:
            labels, votes = comma.join(as_many_as_fit(tied)), self.words.count(most, "votes")
            yield self.say("note.vote_tie", labels=labels, votes=votes, label=tied[0])

    def columns_that_fit(self) -> list[int]:
        """Choose as many columns as fit a line, from those that add most to the distances."""
        run = self.run
        weights = [sum(column) for column in zip(*(run.sqDiffMat[i] for i in run.table_rows))]
        tables = run.given_rows, run.dataSet, run.diffMat, run.sqDiffMat
        rows = [run.given_query, run.inX, *(table[i] for table in tables for i in run.table_rows)]
        rows += run.scaling if run.scale else ()
        labels = [self.say("table.label"), *map(self.label_of, run.table_rows)]
        room = NUMBERS_WIDTH - max(map(width_of, labels))
        # Even a column of single digits takes three characters.
        best_first = sorted(range(len(weights)), key=lambda j: -weights[j])[: room // 3]
        cells = ([self.words.columns[j], *(number(row[j]) for row in rows)] for j in best_first)
        used = accumulate(max(map(width_of, column)) + 2 for column in cells)
        return sorted(j for j, width in zip(best_first, used) if width <= room)

    def matrix(self, values: Sequence[Row], name: str = "", **above: Row) -> dict[str, Any]:
        """Return the fields of a Section that shows a matrix, under any named rows in `above`."""
        rows = [*above.items(), *((str(i), values[i]) for i in self.run.table_rows)]
        more = ["..."] if len(self.columns) < len(self.run.inX) else []
        headings = [name or self.say("table.row"), *(self.words.columns[j] for j in self.columns)]
        body = [[key, *(number(row[j]) for j in self.columns), *more] for key, row in rows]
        return {"table": [headings + more, *body], "numeric": len(headings + more)}


def number(value: float) -> str:
    """Write a number with nine digits, as NumPy does, or in full if it is a whole number.

    >>> number(2**0.5), number(1234567890.0), number(-0.0)
    ('1.41421356', '1234567890', '0')
    """
    return f"{value + 0.0:.15g}" if value.is_integer() else f"{value:.9g}"
