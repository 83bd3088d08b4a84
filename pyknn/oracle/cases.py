"""Cases and answers as JSON Lines, for a kNN in another language. docs/oracle.md has the format."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

from ..files import name_of, read_lines
from ..textbook import check_k
from .battery import STAGES, Battery, Case
from .exact import Rules

FORMAT = 1
MAX_LINE = 200_000_000  # characters; a line holds a whole data set
CASE_KEYS = ("format", "id", "k", "data", "queries")
CASE_DEFAULTS = {"metric": "euclidean", "precision": "float64", "ordered": True}

Record = dict[str, Any]
ById = dict[Any, tuple[str, Record]]  # id: (its location, the record)


def battery_lines(battery: Battery) -> Iterator[str]:
    """Yield each case of the battery as a line of JSON."""
    metric, precision, _ = battery.rules
    for family in chain(*STAGES):
        for number, case in enumerate(battery.family(family), 1):
            head = {"format": FORMAT, "id": f"{family}-{number}"}
            rest = {"metric": metric, "precision": precision, "k": case.k}
            record = {**head, **rest, "data": case.data, "queries": case.queries}
            yield json.dumps(record, separators=(",", ":"))


def check_files(cases: Any, answers: Any, encoding: str = "utf-8") -> tuple[int, int, list[str]]:
    """Count the cases and the wrong answers, and give the smallest case of each kind of fault."""
    waiting: ById = {
        record["id"]: (location, record) for location, record in records(answers, encoding)
    }
    count = 0
    by_fault: dict[str, list[tuple[int, str]]] = {}  # (the size of the case, what is wrong)
    for case_location, record in records(cases, encoding):
        with at(case_location):
            case = read_case(record)
            if record["id"] not in waiting:
                raise ValueError(f"{name_of(answers)} has no answer with the id {record['id']!r}")
        location, answer = waiting.pop(record["id"])
        with at(location):
            indices, distances = read_answer(answer, len(case.queries))
        with at(case_location):
            wrong = list(case.faults(indices, distances))
        count += 1
        if wrong:
            # Bad order is told last, so that a worse fault is not hidden in its group.
            query, verdict = min(wrong, key=lambda fault: fault[1].fault == "order")
            more = f" (and {len(wrong) - 1} more)" if len(wrong) > 1 else ""
            line = f"{location}: {record['id']}, query {query}{more}: {verdict}"
            size = len(case.data) * len(case.data[0])
            by_fault.setdefault(verdict.fault, []).append((size, line))
    if not count:
        raise ValueError(f"{name_of(cases)} has no cases; write them with `pyknn cases`")
    for location, answer in waiting.values():
        raise ValueError(f"{location}: {name_of(cases)} has no case with the id {answer['id']!r}")
    lines = []
    for group in sorted(by_fault.values(), key=min):
        lines.append(min(group, key=lambda entry: entry[0])[1])
        if len(group) > 1:
            lines.append(f"  {len(group)} answers have this kind of fault")
    return count, sum(map(len, by_fault.values())), lines


@contextmanager
def at(location: str) -> Iterator[None]:
    """Put the file and line in front of any error about the input."""
    try:
        yield
    except json.JSONDecodeError as error:
        fault = f"{error.msg}; write one whole JSON object on each line"
        raise ValueError(f"{location}, character {error.pos + 1}: {fault}") from None
    except (RecursionError, TypeError, ValueError) as error:
        raise ValueError(f"{location}: {error}") from None


def records(path: Any, encoding: str) -> Iterator[tuple[str, Record]]:
    """Yield (location, object) for each line that is not blank. Each has an id of its own."""
    lines: dict[Any, int] = {}
    for number, line in enumerate(read_lines(path, encoding, MAX_LINE), 1):
        if line.strip():
            location = f"{name_of(path)}, line {number}"
            with at(location):
                record = json.loads(line)
                if not isinstance(record, dict) or type(record.get("id")) not in (str, int):
                    raise ValueError('give a JSON object whose "id" is text or an integer')
                if lines.setdefault(record["id"], number) != number:
                    raise ValueError(f"line {lines[record['id']]} has the same id; give each once")
            yield location, record


def read_case(record: Record) -> Case:
    if record.get("format", FORMAT) != FORMAT:
        stored = f"{record['format']!r:.40}"
        raise ValueError(f"the format is {stored}, and this pyknn reads {FORMAT}; upgrade pyknn")
    check_keys(record, CASE_KEYS, tuple(CASE_DEFAULTS))
    metric, precision, ordered = (record.get(*default) for default in CASE_DEFAULTS.items())
    if not isinstance(ordered, bool):
        raise ValueError('"ordered" must be true or false')
    data, queries = read_matrix(record, "data"), read_matrix(record, "queries")
    return Case(data, queries, check_k(record["k"], len(data)), Rules(metric, precision), ordered)


def read_answer(record: Record, queries: int) -> tuple[Any, Any]:
    """The indices, and the distances or None, for so many queries."""
    check_keys(record, ("id", "indices"), ("distances", *CASE_KEYS, *CASE_DEFAULTS))
    indices = read_matrix(record, "indices", (int,))
    distances = read_matrix(record, "distances") if "distances" in record else None
    for key in ("indices", "distances"):
        if key in record and len(record[key]) != queries:
            raise ValueError(f'"{key}" has {len(record[key])} lists for {queries} queries')
    return indices, distances


def check_keys(record: Record, required: tuple[str, ...], optional: tuple[str, ...]) -> None:
    """A misspelt key is refused, since what it holds would go unchecked."""
    for key in required:
        if key not in record:
            raise ValueError(f'"{key}" is missing; each line needs {", ".join(required)}')
    for key in record:
        if key not in required + optional:
            raise ValueError(f"{key!r:.40} is not a known key; correct it or leave it out")


def read_matrix(
    record: Record, key: str, kinds: tuple[type, ...] = (int, float)
) -> list[list[Any]]:
    rows, what = record[key], "numbers" if float in kinds else "integers"
    if not (isinstance(rows, list) and rows):
        raise ValueError(f'"{key}" must be a list of one or more lists of {what}')
    for i, row in enumerate(rows):
        if not (isinstance(row, list) and set(map(type, row)).issubset(kinds)):
            raise ValueError(f'"{key}", item {i}: give a list of {what}, not {row!r:.40}')
    return rows
