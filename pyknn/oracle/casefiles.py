"""Test cases and answers as JSON Lines, for a kNN in another language.

docs/formats.md describes both files.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import InputError
from ..files import name_of, read_lines
from ..textbook import check_k
from .cases import Case, read_table
from .families import STAGES, Families
from .judge import Verdict
from .metrics import Rules

if TYPE_CHECKING:
    from ..files import Path

FORMAT = 1
MAX_LINE = 200_000_000  # The most characters in a line. One line holds a whole data set.
CASE_KEYS = ("format", "id", "k", "data", "queries")
CASE_DEFAULTS: dict[str, Any] = {"metric": "euclidean", "precision": "float64", "ordered": True}

Record = dict[str, Any]  # The JSON object on one line.


class Result(NamedTuple):
    """The judgement of the answer to one case."""

    line: int  # The answer's line in its file.
    id: str | int
    size: int  # How many values the case's data has.
    verdicts: list[Verdict]  # One for each query, or only one if the answer is an error.


def case_lines(families: Families) -> Iterator[str]:
    """Yield each test case as a line of JSON."""
    for family in chain(*STAGES):
        for number, case in enumerate(families.family(family), 1):
            record = {
                "format": FORMAT,
                "id": f"{family}-{number}",
                "metric": case.rules.metric,
                "precision": case.rules.precision,
                "k": case.k,
                "data": case.data,
                "queries": case.queries,
            }
            yield json.dumps(record, separators=(",", ":"))


def check_files(cases: Path, answers: Path, encoding: str = "utf-8") -> list[Result]:
    """Judge the answer to each case. A file that is not valid raises an error that names a line."""
    waiting = {record["id"]: (line, record) for line, record in records(answers, encoding)}
    results = []
    for case_line, record in records(cases, encoding):
        with at(cases, case_line):
            case = read_case(record)
            if record["id"] not in waiting:
                raise ValueError(f"{name_of(answers)} has no answer with the id {record['id']!r}")
        line, answer = waiting.pop(record["id"])
        with at(answers, line):
            verdicts = read_answer(answer, case)
        with at(cases, case_line):  # The oracle reads the case's numbers only now.
            results.append(Result(line, record["id"], case.sizes()["values"], list(verdicts)))
    if not results:
        raise ValueError(f"{name_of(cases)} has no cases; write them with `pyknn cases`")
    for id, (line, _) in waiting.items():
        raise InputError(
            f"{name_of(cases)} has no case with the id {id!r}", file=name_of(answers), line=line
        )
    return results


@contextmanager
def at(path: Path, line: int) -> Iterator[None]:
    """Add the file and the line to any error about the input."""
    try:
        yield
    except json.JSONDecodeError as error:
        raise InputError(
            error.msg,
            "write one whole JSON object on each line",
            file=name_of(path),
            line=line,
            character=error.pos + 1,
        ) from None
    except (RecursionError, TypeError, ValueError) as error:
        raise InputError(str(error), file=name_of(path), line=line) from None


def records(path: Path, encoding: str) -> Iterator[tuple[int, Record]]:
    """Yield the number and the object of each line that is not blank. The ids must all differ."""
    line_of: dict[str | int, int] = {}
    for line, text in enumerate(read_lines(path, encoding, MAX_LINE), 1):
        if text.strip():
            with at(path, line):
                record = json.loads(text)
                if not isinstance(record, dict) or type(record.get("id")) not in (str, int):
                    raise ValueError('give a JSON object whose "id" is text or an integer')
                if line_of.setdefault(record["id"], line) != line:
                    raise ValueError(
                        f"line {line_of[record['id']]} has the same id; give each once"
                    )
            yield line, record


def read_case(record: Record) -> Case:
    """Return the test case on one line of a case file."""
    if record.get("format", FORMAT) != FORMAT:
        raise ValueError(
            f"the format is {record['format']!r:.40}, and this pyknn reads {FORMAT}; upgrade pyknn"
        )
    check_keys(record, CASE_KEYS, CASE_DEFAULTS)
    case = {**CASE_DEFAULTS, **record}
    if not isinstance(case["ordered"], bool):
        raise ValueError('"ordered" must be true or false')
    rules = Rules(case["metric"], case["precision"], ordered=case["ordered"]).checked()
    return Case(case["data"], case["queries"], check_k(case["k"], len(case["data"])), rules)


def read_answer(record: Record, case: Case) -> Iterable[Verdict]:
    """Check the form of an answer now. Its queries are judged when the result is iterated."""
    if "error" in record:
        return [Verdict(f"the program reports an error: {record['error']!s:.200}", "raised")]
    check_keys(record, ["indices"], ["distances", *CASE_KEYS, *CASE_DEFAULTS])
    return case.verdicts(
        read_table(record["indices"], len(case.queries)),
        read_table(record["distances"], len(case.queries)) if "distances" in record else None,
    )


def check_keys(record: Record, required: Collection[str], optional: Collection[str]) -> None:
    """Refuse a key that is missing, that is not known, or that should hold a table and does not.

    A misspelt key is refused because its value would otherwise not be checked.
    """
    for key in [*required, *record]:
        if key not in record:
            raise ValueError(f'"{key}" is missing; each line needs {", ".join(required)}')
        if key not in (*required, *optional):
            raise ValueError(f"{key!r:.40} is not a known key; correct it or leave it out")
        if key in ("data", "queries", "indices", "distances"):
            check_table(key, record[key])


def check_table(key: str, rows: object) -> None:
    """Refuse a value that is not a list of lists of numbers."""
    kinds, what = ({int}, "integers") if key == "indices" else ({int, float}, "numbers")
    if not (isinstance(rows, list) and rows):
        raise ValueError(f'"{key}" must be a list of one or more lists of {what}')
    for i, row in enumerate(rows):
        if not (isinstance(row, list) and set(map(type, row)) <= kinds):
            raise ValueError(f'"{key}", item {i}: give a list of {what}, not {row!r:.40}')
