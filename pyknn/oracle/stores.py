"""A test case for a vector store: a history of calls, and how to run, simplify and print it.

While the calls run, a plain dict records what the store should hold. The oracle judges each search
against that dict.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import groupby
from operator import eq, ge, gt, le, lt, ne
from typing import Any, NamedTuple

from .judge import Verdict
from .metrics import Rules
from .outcomes import Outcome, Part, Subject, holds_indices, kind_of_search, oracle_for, raised
from .report import as_source, join_runs, literal

OPERATORS = {"==": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}


class Step(NamedTuple):
    """One call to a store, or one of the items that a call adds or removes.

    "add" uses the id, the vector and the tag. "remove" uses the id. "search" uses the vector, k and
    where. "reopen" and "compact" use nothing else.
    """

    method: str
    id: int = 0
    vector: tuple[float, ...] = ()
    tag: str = ""
    k: int = 0
    where: tuple[str, str] | None = None


@dataclass(frozen=True)
class History:
    """The calls that one new store gets. Each call is a batch of one or more steps."""

    width: int
    batches: list[list[Step]]
    rules: Rules

    def calls(self, held: dict[int, Step]) -> Iterator[tuple[int, Step, tuple[Any, ...]]]:
        """Yield the position, first step and arguments of each call. Keep `held` up to date."""
        for position, batch in enumerate(self.batches):
            first = batch[0]
            if first.method == "add":
                held.update((step.id, step) for step in batch)
                yield position, first, ([(s.id, list(s.vector), s.tag) for s in batch],)
            elif first.method != "remove":
                yield position, first, (list(first.vector), first.k, first.where) if first.k else ()
            # A store is only ever asked to remove ids that it holds.
            elif ids := [held.pop(step.id).id for step in batch if step.id in held]:
                yield position, first, (ids,)

    def run(self, subject: Subject) -> Outcome:
        """Make a new store, put the calls to it, and stop at the first fault."""
        held: dict[int, Step] = {}
        recalls: list[tuple[str, float]] = []
        last, position, step = Outcome(Verdict()), -1, Step("__init__")
        try:
            with ExitStack() as stack:
                store = subject(self.width)
                stack.callback(getattr(store, "close", lambda: None))
                for position, step, arguments in self.calls(held):
                    result = getattr(store, step.method)(*arguments)
                    if step.method == "search":
                        last = self._judge(step, held, result)._replace(position=position)
                        recalls.extend(last.recalls)
                        if not last.verdict:
                            break
        except (Exception, SystemExit) as error:
            return raised(error, position, *step.where[:1] if step.where else ())
        return last._replace(recalls=recalls)

    def _judge(self, search: Step, held: dict[int, Step], result: Any) -> Outcome:
        """Judge the result of one search, given the items that the store should hold."""
        rules, where = self.rules, search.where
        among = [id for id in held if not where or OPERATORS[where[0]](held[id].tag, where[1])]
        oracle = oracle_for([item.vector for item in held.values()], rules, ids=list(held))
        is_pair = isinstance(result, tuple) and len(result) == 2 and not holds_indices(result)
        ids, distances = result if is_pair else (result, None)
        try:
            verdict = oracle.check(
                search.vector, search.k, ids, distances, among=among, approximate=rules.approximate
            )
        except (TypeError, ValueError) as error:  # The result is not a list of ids.
            verdict = Verdict(f"{error!s:.200}", "shape")
        # Each operator of a filter has its own code, and so may have its own bug.
        kind = ("search", where[0]) if where else ("search",)
        recall = (kind_of_search(search.k, len(among), where[0] if where else ""), verdict.recall)
        return Outcome(verdict, kind, [ids], 0, is_pair, [recall] if among else [])

    def sizes(self) -> dict[str, int]:
        """Return how large the history is."""
        held: dict[int, Step] = {}
        counts = [len(held) for _ in self.calls(held)]
        return {"rows": max(counts, default=0), "columns": self.width, "calls": len(counts)}

    def script(self) -> list[str]:
        """Return the lines of Python that repeat the calls, for an adapter named Adapter."""
        lines = [f"store = Adapter({self.width})"]
        for _, step, arguments in self.calls({}):
            write = items_source if step.method == "add" else literal
            texts = [as_source(x, write(x)) if isinstance(x, list) else repr(x) for x in arguments]
            lines.append(f"store.{step.method}({', '.join(texts)})")
        # Two different tags may look the same, so write each character beyond ASCII as an escape.
        return [line.encode("ascii", "backslashreplace").decode() for line in lines]

    # What the minimiser may change

    def cost(self) -> int:
        """Estimate the work of one run. Making the store is worth about 100 steps."""
        return 20 * (sum(map(len, self.batches)) + 100)

    def shortcuts(self, position: int) -> list[History]:
        """Return the history up to the failing call, without its tags or its earlier searches."""
        batches = self.batches[: position + 1]
        changes = [batch for batch in batches[:-1] if batch[0].method != "search"] + batches[-1:]
        untagged = [[step._replace(tag="", where=None) for step in batch] for batch in changes]
        return [replace(self, batches=each) for each in (untagged, changes, batches)]

    def parts(self) -> list[Part[History]]:
        """Return the lists from which the minimiser may drop items: the calls, the steps and k."""
        steps = self._steps()
        return [
            (self.batches, lambda kept: replace(self, batches=kept)),
            (steps, self._with_steps),
            (
                list(range(max((step.k for _, step in steps), default=0))),
                lambda kept: self._with_steps(
                    [(call, step._replace(k=min(step.k, len(kept)))) for call, step in steps]
                ),
            ),
        ]

    def values(self) -> list[Part[History]]:
        """Return the vector and the tag of each step, which the minimiser may make equal."""
        steps = self._steps()

        def with_values(values: list[Any]) -> History:
            """Return the history with these values. A step that needs a vector keeps one."""
            return self._with_steps(
                [
                    (call, step._replace(vector=vector or step.vector, tag=tag))
                    for (call, step), (vector, tag) in zip(steps, values)
                ]
            )

        return [([(step.vector, step.tag) for _, step in steps], with_values)]

    def _steps(self) -> list[tuple[int, Step]]:
        """Return every step, with the position of its call."""
        return [(call, step) for call, batch in enumerate(self.batches) for step in batch]

    def _with_steps(self, steps: list[Any]) -> History:
        """Return the history that has these steps, which are given as by `_steps`."""
        calls = groupby(steps, lambda pair: pair[0])
        return replace(self, batches=[[step for _, step in pairs] for _, pairs in calls])


def items_source(items: list[tuple[int, list[float], str]]) -> str:
    """Return the source of items to add. Many equal items with consecutive ids become a loop.

    >>> items_source([(id, [0.5], "a") for id in range(64)] + [(99, [2.0], "b")])
    "[(id, [0.5], 'a') for id in range(0, 64)] + [(99, [2.0], 'b')]"
    """
    runs = []
    # While the ids are consecutive, an id minus its position stays the same.
    for _, group in groupby(enumerate(items), lambda pair: (pair[1][0] - pair[0], pair[1][1:])):
        run = (first, vector, tag), *_ = [item for _, item in group]
        loop = f"[(id, {vector}, {tag!r}) for id in range({first}, {first + len(run)})]"
        runs.append((list(map(repr, run)), loop))
    return join_runs(runs)
