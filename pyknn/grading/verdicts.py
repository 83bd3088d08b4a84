"""Audit the classifier in a student's program, and decide what to say about it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from os.path import basename
from traceback import extract_tb
from typing import get_args

from ..oracle import Failure, Report, audit_classifier
from ..oracle.families import Group
from ..oracle.report import as_source
from .calls import BOOK_CALL, CALL_FILE, FORMS, as_classifier, list_definitions
from .running import Homework
from .wording import Message, describe

# Code that defines, imports or assigns a name. It is a pattern, since the code may not be valid.
DEFINITION = r"(?m)\b(def|class|import\b.*) +{name}\b|^[\w ,(]*\b{name}\b[\w ,)]*[:=]"
# How the query, X and y are written in an example, for each form.
SHOWN = {"arrays": ["array({})"] * 3, "book": ["{}", "array({})", "{}"], "lists": ["{}"] * 3}


def judge(homework: Homework, call: str) -> Iterator[tuple[str, list[Message]]]:
    """Yield the verdict and its messages as they stand before each hard group, and at the end.

    The last pair is complete. The earlier ones keep a pass if a hard case runs out of time.
    """
    form, report = audit_ordinary_cases(homework, call)
    if not report:
        # A failure with a known cause teaches the most, and an exception teaches the least.
        failure = max(report.failures, key=lambda each: (bool(each.cause), not each.error))
        obstacle = find_obstacle(homework, failure.error) if failure.error else []
        yield ("error", obstacle) if obstacle else ("fail", explain(homework, call, form, failure))
        return
    messages: list[Message] = [("right", report.cases), (form, call)]
    for group in get_args(Group)[1:]:  # The first group holds the ordinary cases.
        yield "pass", [*messages, ("unfinished",)]
        if not audit(homework, call, form, group):
            messages.append((group,))
    if call == BOOK_CALL and form == "arrays" and not audit(homework, call, "book", "ordinary"):
        messages.append(("book call",))
    yield "pass", messages


def audit(homework: Homework, call: str, form: str, group: Group) -> Report:
    """Try one group of the oracle's cases. They are so small that even a bubble sort is quick."""
    classify, arrays = as_classifier(call, form, homework.names), form != "lists"
    return audit_classifier(classify, arrays=arrays, group=group, max_rows=40, max_columns=20)


def audit_ordinary_cases(homework: Homework, call: str) -> tuple[str, Report]:
    """Find out whether the code is meant for arrays or for lists. Return that form and its report.

    The likeliest form is tried first. If no form passes, a wrong label says more than an exception.
    """
    forms = list(FORMS) if "numpy" in "".join(homework.code.values()) else list(reversed(FORMS))
    reports = {}
    for form in forms if find_spec("numpy") else ["lists"]:
        report = reports[form] = audit(homework, call, form, "ordinary")
        # To change an array is a mistake, even if the same code happens to copy a list.
        if report or any(failure.kind == "changed" for failure in report.failures):
            return form, report
    return min(reports.items(), key=lambda pair: all(failure.error for failure in pair[1].failures))


def explain(homework: Homework, call: str, form: str, failure: Failure) -> list[Message]:
    """Say why a classifier fails, and show an example."""
    values = [failure.query, failure.data, failure.labels or []]
    shown = [pattern.format(as_source(value)) for pattern, value in zip(SHOWN[form], values)]
    example = ("book example" if call == BOOK_CALL else "example", *shown, failure.k)
    if failure.kind in ("raised", "changed"):
        where = [located(homework, failure.error), ("other call",)] if failure.error else []
        return [(failure.cause_key or failure.kind,), example, *where]
    answer = failure.answer.tolist() if hasattr(failure.answer, "tolist") else failure.answer
    returned = ("returned", f"{answer!r:.80}", " / ".join(map(repr, failure.expected)))
    if failure.cause_key:
        return [(failure.cause_key,), example, returned, ("step", failure.step)]
    with suppress(Exception):  # An example that the student cannot repeat would mislead.
        afresh = as_classifier(call, form, Homework(homework.path).names)
        if afresh(*values, failure.k) in failure.expected:
            return [("state",), example, returned]
    return [(failure.kind,), example, returned]


def located(homework: Homework, error: BaseException) -> Message:
    """Describe an exception at the student's own line, even if a library raised it."""
    frames = extract_tb(error.__traceback__)
    last = ([frame for frame in frames if frame.filename in homework.code] or frames)[-1]
    return "at", basename(last.filename), last.lineno, describe(error)


def find_obstacle(homework: Homework, error: BaseException) -> list[Message]:
    """Say why the classifier could not be tried. Return [] if the error is the student's mistake.

    For example, a NameError is no mistake if a line that grading skipped defines the name.
    """
    # An exception in the call itself, and not in the homework, means that the call does not fit.
    is_in_call = extract_tb(error.__traceback__)[-1].filename == CALL_FILE
    unknown = re.search(r"'(\w+)'", str(error)) if type(error) is NameError else None
    for part, line, code, reason in homework.skipped:
        if isinstance(reason, ModuleNotFoundError) and reason.name == "numpy":
            return [("numpy",)]  # Without arrays, any exception may follow.
        # Any name may come from a star import, or from a file that is not valid as a whole.
        may_define = ("import *" in code and not is_in_call) or not homework.code
        if unknown and (may_define or re.search(DEFINITION.format(name=unknown[1]), code)):
            key = "syntax" if isinstance(reason, SyntaxError) else "needs"
            return [(key, part, line, unknown[1])]
    if not is_in_call:
        return [("import",), located(homework, error)] if isinstance(error, ImportError) else []
    why = ("missing", unknown[1]) if unknown else ("misfit", describe(error))
    own = [code for part, code in homework.code.items() if part.startswith(homework.path.name)]
    return [why, *list_definitions("\n".join(own))]
