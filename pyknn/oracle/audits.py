"""The audits, which run many test cases and report each kind of fault with a small example."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from statistics import fmean
from typing import get_args

from .cases import Case
from .families import CLASSIFIER_STAGES, SAMPLES, STAGES, Families, Group, check_count
from .histories import LARGE_SIZES, SMALL_SIZES, random_history, tag_histories
from .metrics import Rules
from .minimiser import AnyCase, Minimiser
from .mistakes import CAUSES, Cause, find_cause
from .outcomes import Outcome, Subject
from .report import Failure, Report
from .stores import OPERATORS, History

MIN_RECALL = 0.25  # An approximate search that finds less than this share does not pass.


def audit(
    search: Subject,
    *,
    metric: str = "euclidean",
    precision: str = "float64",
    ordered: bool = True,
    max_rows: int | None = None,
    max_columns: int | None = None,
    tolerance: float | None = None,
    approximate: bool = False,
) -> Report:
    """Test search(data, queries, k), which returns a list of row indices for each query.

    The search may also return the distances, in a tuple with the indices. No test case is larger
    than `max_rows` and `max_columns`. With approximate=True the search may miss some neighbours.

    >>> report = audit(lambda data, queries, k: [range(k) for _ in queries])
    >>> bool(report), len(report.failures[0].data)
    (False, 2)
    """
    rules = Rules(metric, precision, tolerance, ordered, approximate)
    families = Families(rules, max_rows, max_columns)
    stages = [*(map(families.family, names) for names in STAGES), [families.refusable()]]
    explain = partial(case_failure, search, families.family)
    return run(search, stages, explain, rules, "rows, their order" if ordered else "rows")


def audit_classifier(
    classify0: Subject,
    *,
    arrays: bool = False,
    group: Group | None = None,
    max_rows: int | None = None,
    max_columns: int | None = None,
) -> Report:
    """Test classify0(inX, dataSet, labels, k), which returns the label that wins the vote.

    With arrays=True, inX and dataSet are NumPy arrays. `group` runs only one group of test cases.

    >>> audit_classifier(lambda inX, dataSet, labels, k: labels[0]).failures[0].k
    1
    """
    if group not in (None, *get_args(Group)):
        raise ValueError(f"group is {group!r:.40}; use one of {', '.join(get_args(Group))}")
    families = Families(Rules(), max_rows, max_columns)

    def family(name: str, wanted: Group | None = group) -> Iterable[Case]:
        """Return the cases of one family that are in the wanted group."""
        return (
            replace(case, arrays=arrays)
            for its_group, case in families.labelled(name)
            if wanted in (None, its_group)
        )

    explain = partial(case_failure, classify0, partial(family, wanted="ordinary"))
    stages = [map(family, names) for names in CLASSIFIER_STAGES]
    return run(classify0, stages, explain, Rules(), "labels")


def audit_store(
    adapter: Subject,
    *,
    metric: str = "euclidean",
    precision: str = "float64",
    tolerance: float | None = None,
    approximate: bool = False,
    operators: Sequence[str] = ("==", "!="),
    histories: int = 100,
) -> Report:
    """Test a vector store with random histories of adding, replacing, removing and searching.

    `adapter` is a class that you write around the store. It has these methods:

    __init__(width)          makes a new, empty store for vectors of this many columns.
    add(items)               takes a list of (id, vector, tag), and replaces an id that is held.
    remove(ids)              takes a list of ids that the store holds.
    search(query, k, where)  returns a list of ids, or (ids, distances), nearest first.
    reopen(), compact() and close() are called if the class has them.

    An id is an integer and a tag is text. `where` is None, or (operator, tag) with one of the
    `operators`. For example, ("<", "b") allows only the items whose tag is less than "b".
    """
    if isinstance(operators, str) or not set(operators) <= set(OPERATORS):
        raise ValueError(f"operators is {operators!r:.40}; give a list from {' '.join(OPERATORS)}")
    rules = Rules(metric, precision, tolerance, approximate=approximate).checked()
    upkeep = [method for method in ("compact", "reopen") if hasattr(adapter, method)]
    history = partial(random_history, rules=rules, operators=sorted(operators), upkeep=upkeep)
    large = check_count(histories, "histories") * len(LARGE_SIZES) // 100
    small = chain(
        tag_histories(rules, operators, upkeep),
        (history(seed, SMALL_SIZES) for seed in range(histories - large)),
    )
    stages: list[list[Iterable[History]]] = [
        [[each] for each in small],  # Each is its own family, so that one bug hides no other.
        [(history(seed, LARGE_SIZES) for seed in range(large))],
    ]
    checked = ["add", "remove", *upkeep, *(f"filters with {each}" for each in operators)]
    return run(adapter, stages, store_failure, rules, ", ".join([*checked, "rows, their order"]))


def run(
    subject: Subject,
    stages: Iterable[Iterable[Iterable[AnyCase]]],
    explain: Callable[[AnyCase, Outcome], Failure],
    rules: Rules,
    checked: str,
) -> Report:
    """Run the stages until one fails. A stage holds families, and a family holds test cases."""
    if not callable(subject):
        raise TypeError(f"{subject!r:.40} must be a function, or for audit_store a class")
    outcomes, largest = [], Counter[str]()
    failed: dict[tuple[str, ...], Minimiser[AnyCase]] = {}  # The first failure of each kind.
    for stage in stages:
        for family in stage:
            for case in family:
                outcomes.append(outcome := case.run(subject))
                largest |= Counter(case.sizes())
                if not outcome.verdict:
                    failed.setdefault(outcome.kind, Minimiser(subject, case, outcome))
                    break  # The other cases of the family would mostly show the same fault.
        if failed:
            break
    # Two failures may turn out to be of the same kind when they have been minimised.
    smallest = {last.kind: (case, last) for case, last in map(Minimiser.run, failed.values())}
    recalls = [pair for outcome in outcomes for pair in outcome.recalls if rules.approximate]
    distances = ", their distances" if any(each.has_distances for each in outcomes) else ""
    tolerance = f", with a tolerance of {rules.tolerance}" if rules.tolerance else ""
    return Report(
        len(outcomes),
        [explain(case, outcome) for case, outcome in smallest.values()] or low_recalls(recalls),
        f"Checked: {checked}{distances}; by {rules.metric} at {rules.precision}{tolerance}.\n"
        f"Up to {', '.join(f'{count:,} {noun}' for noun, count in largest.items())}.",
        fmean(recall for _, recall in recalls) if recalls else None,
    )


def low_recalls(recalls: list[tuple[str, float]]) -> list[Failure]:
    """Return a failure for each kind of search that finds almost none of the true neighbours."""
    means = {kind: fmean(x for its, x in recalls if its == kind) for kind in dict(recalls)}
    return [
        Failure(
            "recall",
            f"{kind} have a recall of only {mean:.1%}; "
            "audit without approximate=True to see an example of a miss",
        )
        for kind, mean in means.items()
        if mean < MIN_RECALL
    ]


def case_failure(
    subject: Subject, family: Callable[[str], Iterable[Case]], case: Case, outcome: Outcome
) -> Failure:
    """Describe the failure of a search or a classifier. `family` makes samples to find a cause."""
    reason, query = outcome.verdict.reason, case.queries[outcome.position]
    if outcome.answers and len(case.queries) > 1:
        reason = f"query {outcome.position}, in a batch of {len(case.queries):,}: {reason}"
    cause_key = find_cause(subject, case, outcome, map(family, SAMPLES))
    cause = CAUSES.get(cause_key, Cause("", "", ""))
    return Failure(
        outcome.verdict.fault,
        reason,
        case.script(),
        list(outcome.answers),
        outcome.error,
        data=case.data,
        queries=case.queries,
        k=case.k,
        labels=case.labels,
        arrays=("data", "queries") if case.arrays else (),
        query=query,
        answer=outcome.answers[outcome.position] if outcome.answers else None,
        expected=sorted(case.oracle.admissible_labels(query, case.k)) if case.labels else [],
        cause_key=cause_key,
        cause=cause.english,
        step=cause.step,
    )


def store_failure(history: History, outcome: Outcome) -> Failure:
    """Describe the failure of a store."""
    return Failure(
        outcome.verdict.fault,
        outcome.verdict.reason,
        history.script(),
        list(outcome.answers),
        outcome.error,
        [(step.method, arguments) for _, step, arguments in history.calls({})],
        answer=outcome.answers[0] if outcome.answers else None,
    )
