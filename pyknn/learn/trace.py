"""Describes each step of a run in sentences and tables that are small enough to read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from .. import textbook
from ..text import aligned, width_of
from .messages import MESSAGES
from .run import Row, Run, relative_variances, row_order_decided
from .wording import ANSWER_WIDTH, Wording, as_code, as_many_as_fit, how_many_fit, shorten, wrap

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
# The book's lines for each step. The lines for scaling stand outside the function, and call it.
BOOK_LINES = {
    "minmax": [
        "normMat, ranges, minVals = autoNorm(dataSet)",
        "classify0((inX - minVals) / ranges, normMat, labels, k)",
    ],
    "standard": [
        "means, stds = dataSet.mean(0), dataSet.std(0)",
        "classify0((inX - means) / stds, (dataSet - means) / stds, labels, k)",
    ],
    # Most steps have one line, and the key is its first word. [4:] removes the function's indent.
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
NUMBERS_WIDTH = 80  # The room in a table's line after the indent, the row number and a final "...".
DOMINANT_SHARE = 0.9  # A feature with this share of the squared distance gets a note.


class Section(NamedTuple):
    """One step of the trace, ready to be shown as text or as HTML."""

    key: str  # A step has the same key at every k.
    heading: str
    stage: int = START  # How much of the picture goes with the step.
    code: Sequence[str] = ()  # The book's lines.
    plain: Sequence[str] = ()  # The same lines without NumPy.
    table: Sequence[list[str]] = ()  # The first row holds the headings.
    values: Sequence[str] = ()  # Lines such as "dataSetSize = 4".
    notes: Sequence[str] = ()


def as_text(sections: list[Section]) -> str:
    """Return the trace for a terminal. No line is wider than LINE_WIDTH."""
    blocks = []
    for section in sections:
        table = aligned(list(section.table), right=range(LINE_WIDTH))
        notes = [line for note in section.notes for line in wrap(note, LINE_WIDTH - len(INDENT))]
        lines = [*section.code, *section.plain, *table, *section.values, *notes]
        blocks.append("\n".join(wrap(section.heading, LINE_WIDTH) + [INDENT + x for x in lines]))
    return "\n\n".join(blocks)


def sections_of(run: Run, words: Wording, data_notes: Iterable[str]) -> list[Section]:
    """Return the whole trace: the input, the numbered steps, and the answer with its notes."""
    columns = columns_that_fit(run, words)
    steps = [
        *([scaling_step(run, words, columns)] if run.scale else []),
        *measuring_steps(run, words, columns),
        sorting_step(run, words),
        *voting_steps(run, words),
    ]
    notes = [*notes_on_ties(run, words), *data_notes]
    return [
        input_section(run, words, columns),
        *(step._replace(heading=f"{n}. {step.heading}") for n, step in enumerate(steps, 1)),
        Section("answer", answer_sentence(run, words), steps[-1].stage, notes=notes),
    ]


def step(words: Wording, key: str, stage: int, notes: Sequence[str] = (), **fields: Any) -> Section:
    """Return a step with the heading, the lines of code and the lesson that belong to `key`."""
    lesson = [words.say(f"lesson.{key}")] if f"lesson.{key}" in MESSAGES else []
    return Section(
        key,
        words.say(f"step.{key}"),
        stage,
        code=BOOK_LINES[key],
        plain=[words.say("without_numpy", code=line) for line in PLAIN_LINES.get(key, ())],
        notes=[*lesson, *notes],
        **fields,
    )


def input_section(run: Run, words: Wording, columns: list[int]) -> Section:
    """Show the query and the data as they were given, and say what the tables leave out."""
    sizes = words.count(run.dataSetSize, "rows"), words.count(len(run.inX), "features")
    notes = [words.say("note.sizes", rows=sizes[0], features=sizes[1])]
    if len(run.table_rows) < run.dataSetSize:
        notes.append(words.say("note.some_rows", n=len(run.table_rows)))
    if len(columns) < len(run.inX):
        notes.append(words.say("note.some_features", count=words.count(len(columns), "features")))
    numbers = matrix_table(run, words, columns, "", run.given_rows, inX=run.given_query)
    table = [[*cells, label] for cells, label in zip(numbers, label_column(run, words))]
    return Section("given", words.say("step.given", k=run.k), table=table, notes=notes)


def scaling_step(run: Run, words: Wording, columns: list[int]) -> Section:
    """Show the scaled values, and work out one value of the query as an example."""
    offsets, spans = run.scaling
    names = ("minVals", "ranges") if run.scale == "minmax" else ("means", "stds")
    above = {names[0]: offsets, names[1]: spans, "inX": run.inX}
    j = max(columns, key=lambda j: spans[j] > 0)  # The example uses the first column that varies.
    x, offset, span = (number(row[j]) for row in (run.given_query, offsets, spans))
    return step(
        words,
        str(run.scale),
        START,
        table=matrix_table(run, words, columns, "", run.dataSet, **above),
        values=[f"inX[{j}] = ({x} - {offset}) / {span} = {number(run.inX[j])}"],
        notes=[] if all(spans) else [words.say("note.constant")],
    )


def measuring_steps(run: Run, words: Wording, columns: list[int]) -> Iterator[Section]:
    """Yield the steps from dataSetSize to distances."""
    yield step(words, "dataSetSize", START, values=[f"dataSetSize = {run.dataSetSize}"])
    for key, stage, matrix in (
        ("tile", START, [run.inX] * run.dataSetSize),
        ("diffMat", DIFFERENCES, run.diffMat),
        ("sqDiffMat", DIFFERENCES, run.sqDiffMat),
    ):
        yield step(words, key, stage, table=matrix_table(run, words, columns, key, matrix))
    for key, stage, vector in (
        ("sqDistances", DIFFERENCES, run.sqDistances),
        ("distances", DISTANCES, run.distances),
    ):
        body = [[str(i), number(vector[i])] for i in run.table_rows]
        yield step(words, key, stage, table=[[words.say("table.row"), key], *body])


def sorting_step(run: Run, words: Wording) -> Section:
    """Show the rows nearest first, and mark the rows that vote."""
    distances = {run.distances[i] for i in run.listed.values()}
    # If different distances would look equal, they are written with all their digits.
    look_alike = len(set(map(number, distances))) < len(distances)
    headings = [words.say(f"table.{key}") for key in ("rank", "row", "distance", "label")]
    body = [
        [
            str(position + 1),
            str(i),
            repr(run.distances[i]) if look_alike else number(run.distances[i]),
            words.quoted[run.labels[i]],
            words.say("table.voter") if position < run.k else "",
        ]
        for position, i in run.listed.items()
    ]
    notes = [words.say("note.last_digits")] if look_alike else []
    if any(run.distances.count(distance) > 1 for distance in distances):
        notes.append(words.say("note.stable_sort"))
    first = ", ".join(map(str, run.sortedDistIndicies[: len(run.table_rows)]))
    more = ", ..." if len(run.table_rows) < run.dataSetSize else ""
    return step(
        words,
        "sortedDistIndicies",
        SORTED,
        table=[[*headings, ""], *body],
        values=[f"sortedDistIndicies = [{first}{more}]"],
        notes=notes,
    )


def voting_steps(run: Run, words: Wording) -> list[Section]:
    """Return the steps from the empty classCount to the return."""
    pairs = ", ".join(as_many_as_fit(f"({words.quoted[y]}, {n})" for y, n in run.sortedClassCount))
    answer = words.quoted[run.label]
    return [
        step(words, "classCount", SORTED),
        *(turn_step(run, words, i) for i in run.turns),
        step(words, "sortedClassCount", VOTING + run.k, values=[f"sortedClassCount = [{pairs}]"]),
        step(words, "return", VOTING + run.k + 1, values=[f"sortedClassCount[0][0] = {answer}"]),
    ]


def turn_step(run: Run, words: Wording, i: int) -> Section:
    """Show turn i of the voting loop."""
    row, counts = run.neighbours[i], textbook.count_votes(run.voteIlabels[: i + 1])
    label, count = words.quoted[run.labels[row]], counts[run.labels[row]]
    so_far = as_many_as_fit(f"{words.quoted[key]}: {n}" for key, n in counts.items())
    notes = [words.say("note.later_vote" if count > 1 else "note.first_vote", label=label)]
    if i in run.lead_changes:
        notes.append(words.say("note.takes_lead", label=label))
    if i > 0 and i - 1 not in run.turns:
        notes.append(words.say("note.skipped_turns", before=run.turns[run.turns.index(i) - 1], i=i))
    return Section(
        f"turn {i}",
        words.say("step.turn", i=i, row=row, label=label),
        VOTING + i,
        code=BOOK_LINES["for"],
        values=[
            f"voteIlabel = labels[sortedDistIndicies[{i}]] = labels[{row}] = {label}",
            f"classCount[{label}] = {count - 1} + 1 = {count}",
            f"classCount = {{{', '.join(so_far)}}}",
        ],
        notes=notes,
    )


def answer_sentence(run: Run, words: Wording) -> str:
    """Return the sentence that ends the trace and the picture. It has the whole label."""
    return words.say(
        "step.answer",
        label=shorten(as_code(run.label), ANSWER_WIDTH),
        count=run.classCount[run.label],
        votes=words.count(run.k, "votes"),
    )


def notes_on_ties(run: Run, words: Wording) -> Iterator[str]:
    """Yield a note if a tie in distance decided the answer, and a note if a tie in votes did."""
    if row_order_decided(run):
        yield words.say("note.row_order_decided", label=words.quoted[run.label])
    most = run.classCount[run.label]
    tied = [words.quoted[label] for label, count in run.sortedClassCount if count == most]
    if len(tied) > 1:
        yield words.say(
            "note.vote_tie",
            labels=words.say("comma").join(as_many_as_fit(tied)),
            votes=words.count(most, "votes"),
            label=tied[0],
        )


def notes_on_data(run: Run, words: Wording) -> Iterator[str]:
    """Yield a note if the query is far outside the data, and a note if one feature dominates."""
    ends = [(min(column), max(column)) for column in zip(*run.given_rows)]
    # The query is far outside if it lies beyond a feature's values by more than their range. A
    # constant feature has a range of 0, so the widest range is used for that feature.
    widest = max(high - low for low, high in ends)
    for name, x, (low, high) in zip(words.columns, run.given_query, ends):
        if max(low - x, x - high) > (high - low or widest) > 0:
            yield words.say(
                "note.far_outside", feature=name, x=number(x), low=number(low), high=number(high)
            )
            break
    variances = [0.0] if run.scale else relative_variances(run.dataSet)
    share = max(variances) / (textbook.add_up(list(variances)) or 1)
    # If only one feature varies, there is no other feature that it could dominate.
    if share >= DOMINANT_SHARE and sum(low < high for low, high in ends) > 1:
        yield words.say(
            "note.dominant_feature",
            feature=words.columns[variances.index(max(variances))],
            share=f"{share:.1%}" if share < 0.9995 else ">99.9%",
        )


def columns_that_fit(run: Run, words: Wording) -> list[int]:
    """Choose the columns for the tables: those that add most to the distances, as many as fit."""
    totals = [
        textbook.add_up(list(column)) for column in zip(*(run.sqDiffMat[i] for i in run.table_rows))
    ]
    largest_first = sorted(range(len(totals)), key=lambda j: -totals[j])[:NUMBERS_WIDTH]
    matrices = run.given_rows, run.dataSet, run.diffMat, run.sqDiffMat
    shown = [
        run.given_query,
        run.inX,
        *(run.scaling if run.scale else ()),
        *(matrix[i] for matrix in matrices for i in run.table_rows),
    ]
    widths = [
        max(width_of(words.columns[j]), *(len(number(row[j])) for row in shown))
        for j in largest_first
    ]
    room = NUMBERS_WIDTH - max(map(width_of, label_column(run, words)))
    return sorted(largest_first[: how_many_fit(widths, room)])


def label_column(run: Run, words: Wording) -> list[str]:
    """Return the last column of the first table: a heading, "?" for the query, and the labels."""
    return [words.say("table.label"), "?", *(words.quoted[run.labels[i]] for i in run.table_rows)]


def matrix_table(
    run: Run, words: Wording, columns: list[int], name: str, matrix: Sequence[Row], **above: Row
) -> list[list[str]]:
    """Return a table of some rows and columns of a matrix. The named rows in `above` come first."""
    rows = {**above, **{str(i): matrix[i] for i in run.table_rows}}
    more = ["..."] if len(columns) < len(run.inX) else []
    return [
        [name or words.say("table.row"), *(words.columns[j] for j in columns), *more],
        *([key, *(number(row[j]) for j in columns), *more] for key, row in rows.items()),
    ]


def number(value: float) -> str:
    """Write a number with nine digits, as NumPy does, or in full if it is a whole number.

    >>> number(2**0.5), number(1234567890.0), number(-0.0)
    ('1.41421356', '1234567890', '0')
    """
    # Adding 0.0 turns -0.0 into 0.0.
    return f"{value + 0.0:.15g}" if value.is_integer() else f"{value:.9g}"
