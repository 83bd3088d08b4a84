"""A test case for a vector store: a history of calls, and how to run, simplify and print it.

While the calls run, a plain dict records what the store should hold. The oracle judges each search
against that dict.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain, groupby
from operator import eq, ge, gt, le, lt, ne
from typing import Any, NamedTuple

from .judge import Verdict, as_list
from .metrics import METRICS, Rules
from .outcomes import Outcome, Part, Subject, holds_indices, kind_of_search, oracle_for, raised
from .report import as_source, join_runs, literal

OPERATORS = {"==": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}


class Step(NamedTuple):
    """One step of a history. Steps with the same `call` number are sent as one batch.

    "add" uses the id, the vector and the tag. "remove" uses the id. "search" uses the vector, k and
    where. "reopen" and "compact" use nothing else.
    """

    call: int
    method: str
    id: int = 0
    vector: tuple[float, ...] = ()
    tag: str = ""
    k: int = 0
    where: tuple[str, str] | None = None


@dataclass(frozen=True)
class History:
    """The steps that one new store goes through."""

    width: int
    steps: list[Step]
    rules: Rules

    def calls(self, held: dict[int, Step]) -> Iterator[tuple[Step, tuple[Any, ...]]]:
        """Yield the first step and the arguments of each call, and keep `held` up to date."""
        for _, group in groupby(self.steps, lambda step: step.call):
            batch = first, *_ = list(group)
            if first.method == "add":
                held.update((step.id, step) for step in batch)
                yield first, ([(step.id, list(step.vector), step.tag) for step in batch],)
            elif first.method != "remove":
                yield first, (list(first.vector), first.k, first.where) if first.k else ()
            # The minimiser may have dropped the step that added an id. Such an id is not removed.
            elif ids := [held.pop(step.id).id for step in batch if step.id in held]:
                yield first, (ids,)

    def run(self, subject: Subject) -> Outcome:
        """Make a new store, put the calls to it, and stop at the first fault."""
        held: dict[int, Step] = {}
        searches, step = [], Step(0, "__init__")
        try:
            with ExitStack() as stack:
                store = subject(self.width)
                stack.callback(getattr(store, "close", lambda: None))
                for step, arguments in self.calls(held):
                    result = getattr(store, step.method)(*arguments)
                    if step.method == "search":
                        searches.append(self._judge(step, held, result))
                        if not searches[-1].verdict:
                            return searches[-1]
        except (Exception, SystemExit) as error:
            return raised(error, step.call, *step.where[:1] if step.where else ())
        return Outcome(
            Verdict(),
            has_distances=any(search.has_distances for search in searches),
            recalls=[recall for search in searches for recall in search.recalls],
        )

    def _judge(self, search: Step, held: dict[int, Step], result: Any) -> Outcome:
        """Judge the result of one search, given the items that the store should hold."""
        rules, where = self.rules, search.where
        among = [id for id in held if not where or OPERATORS[where[0]](held[id].tag, where[1])]
        oracle = oracle_for([item.vector for item in held.values()], rules, ids=list(held))
        is_pair = isinstance(result, tuple) and len(result) == 2 and not holds_indices(result)
        ids, distances = result if is_pair else (result, None)
        try:
            ids = as_list(ids, "the result")
            verdict = oracle.check(
                search.vector, search.k, ids, distances, among=among, approximate=rules.approximate
            )
        except (TypeError, ValueError) as error:
            verdict = Verdict(f"{error!s:.200}", "shape")
        # Each operator of a filter has its own code, and so may have its own bug.
        kind = ("search", where[0]) if where else ("search",)
        recalls = [(kind_of_search(search.k, len(among), bool(where)), verdict.recall)]
        return Outcome(verdict, kind, [ids], search.call, is_pair, recalls if among else [])

    def sizes(self) -> dict[str, int]:
        """Return how large the history is."""
        held: dict[int, Step] = {}
        counts = [len(held) for _ in self.calls(held)]
        return {"rows": max(counts, default=0), "columns": self.width, "calls": len(counts)}

    def script(self) -> list[str]:
        """Return the lines of Python that repeat the calls, for an adapter named Adapter."""
        lines = [f"store = Adapter({self.width})"]
        for step, arguments in self.calls({}):
            write = items_source if step.method == "add" else literal
            texts = [as_source(x, write(x)) if isinstance(x, list) else repr(x) for x in arguments]
            lines.append(f"store.{step.method}({', '.join(texts)})")
        return lines

    # What the minimiser may change

    def cost(self) -> int:
        """Estimate the work of one run. Making the store is worth about 100 steps."""
        return 20 * (len(self.steps) + 100)

    def shortcuts(self, position: int) -> list[History]:
        """Return the history up to the failing call, without its tags or its earlier searches."""
        steps = [step for step in self.steps if step.call <= position]
        changes = [step for step in steps if step.method != "search" or step.call == position]
        untagged = [step._replace(tag="", where=None) for step in changes]
        return [replace(self, steps=each) for each in (untagged, changes, steps)]

    def parts(self) -> list[Part[History]]:
        """Return the lists from which the minimiser may drop items."""
        calls = [list(batch) for _, batch in groupby(self.steps, lambda step: step.call)]
        ids = list(dict.fromkeys(step.id for step in self.steps if step.method == "add"))
        return [
            (calls, lambda kept: replace(self, steps=list(chain(*kept)))),
            (ids, lambda kept: self._with_ids(set(kept))),
            (self.steps, lambda kept: replace(self, steps=kept)),
            (list(range(self.width)), self._with_columns),
            (
                list(range(max((step.k for step in self.steps), default=0))),
                lambda kept: self._with(lambda step: step._replace(k=min(step.k, len(kept)))),
            ),
        ]

    def values(self) -> list[Part[History]]:
        """Return the list of added items, to which the minimiser may give equal values."""
        added = [step for step in self.steps if step.method == "add"]

        def with_values(values: list[tuple[tuple[float, ...], str]]) -> History:
            new = {s: s._replace(vector=vector, tag=tag) for s, (vector, tag) in zip(added, values)}
            return self._with(lambda step: new.get(step, step))

        return [([(step.vector, step.tag) for step in added], with_values)]

    def _with(self, change: Callable[[Step], Step]) -> History:
        """Return the history with a change to every step."""
        return replace(self, steps=list(map(change, self.steps)))

    def _with_ids(self, ids: set[int]) -> History:
        """Return the history in which only these ids are ever added."""
        return replace(self, steps=[s for s in self.steps if s.method != "add" or s.id in ids])

    def _with_columns(self, columns: list[int]) -> History:
        """Return the history with only these columns, unless a vector would lose its angle."""
        cut = {s.vector: tuple(s.vector[j] for j in columns) for s in self.steps if s.vector}
        if METRICS[self.rules.metric].sees == "direction" and not all(map(any, cut.values())):
            return self
        narrow = self._with(lambda step: step._replace(vector=cut.get(step.vector, ())))
        return replace(narrow, width=len(columns))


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
