"""The usual mistakes, each as the textbook's steps with one of them changed.

A mistake is named as a cause only if it alone gives the function's answers on all the samples and
on the counterexample. Different code can give the same answers, so each is worded by its effect.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from ..textbook import argsort, count_votes, row_sums, square, subtract, tile
from .battery import Case, Matrix, check_label
from .exact import METRICS, aligned, as_integers
from .judge import is_index
from .trial import Outcome, Trial

PROOFS = 3  # How many wrong answers a mistake must reproduce, so that it is no accident.


class Mistake(NamedTuple):
    """`step` is the book's variable that goes wrong. One of the last three fields makes it so."""

    step: str
    english: str
    chinese: str
    measure: Callable[[list[Any], Matrix], list[Any]] | None = None  # (query, rows) -> distances
    choose: Callable[[list[int], int], list[int]] = lambda order, k: order[:k]
    score: Callable[[list[Any]], dict[Any, Any]] = count_votes  # The highest score wins.


def gaps(query: list[Any], rows: Matrix) -> Matrix:
    return subtract(tile(query, (len(rows), 1)), rows)


def by_metric(name: str, query: list[Any], rows: Matrix) -> list[Any]:
    return [METRICS[name].key(*aligned(as_integers(query), as_integers(row))) for row in rows]


def unsquared(sign: int, has_root: bool, query: list[Any], rows: Matrix) -> list[float]:
    """The root of a negative sum is NaN, which sorts last, or else an error."""
    sums = [sign * total for total in row_sums(gaps(query, rows))]
    return [math.inf if has_root and total < 0 else total for total in sums]


OTHER_METRICS = {
    "euclidean": "欧氏距离",
    "manhattan": "曼哈顿距离（差值只取了绝对值，没有平方）",
    "chebyshev": "切比雪夫距离（只取了最大的差值）",
    "cosine": "余弦距离",
    "inner_product": "内积",
}
MISTAKES = [
    Mistake(
        "diffMat",
        "the query is added to the rows, not subtracted",
        "待分类点与各行做了加法，应当相减",
        lambda query, rows: row_sums(square(gaps([-x for x in query], rows))),
    ),
    Mistake(
        "diffMat",
        "the last column is left out",
        "漏掉了最后一列",
        lambda query, rows: row_sums(square(gaps(query[:-1], rows))),
    ),
    *(
        Mistake(
            "sqDiffMat",
            "the differences are not squared, so plus and minus cancel",
            "差值没有平方，正负相互抵消了",
            partial(unsquared, sign, has_root),
        )
        for sign in (1, -1)
        for has_root in (True, False)
    ),
    Mistake(
        "sqDiffMat",
        "the differences are added up before they are squared",
        "顺序反了：应当先平方，再求和",
        lambda query, rows: list(map(abs, row_sums(gaps(query, rows)))),
    ),
    *(
        Mistake(
            "sqDiffMat" if name == "manhattan" else "distances",
            f"it ranks by the {name} metric" + ", with no squaring" * (name == "manhattan"),
            f"排序用的是{chinese}",
            partial(by_metric, name),
        )
        for name, chinese in OTHER_METRICS.items()
    ),
    Mistake(
        "sqDistances",
        "the squares are added down each column (axis=0), not across each row (axis=1)",
        "平方是按列相加的（axis=0），应当按行相加（axis=1）",
        lambda query, rows: row_sums(list(map(list, zip(*square(gaps(query, rows)))))),
    ),
    Mistake(
        "sortedDistIndicies",
        "the rows are taken farthest first",
        "排序方向反了：应当按距离从近到远",
        choose=lambda order, k: order[::-1][:k],
    ),
    Mistake(
        "sortedDistIndicies",
        "the result of argsort is read as each row's rank, but it lists row numbers",
        "把 argsort 的结果当成了各行的名次，其实它是从近到远的行号",
        choose=lambda order, k: argsort(list(order))[:k],
    ),
    Mistake(
        "voteIlabel",
        "the first k rows of the data are taken, whatever their distance",
        "取的是数据的前 k 行，而不是距离最近的 k 行",
        choose=lambda order, k: list(range(k)),
    ),
    Mistake(
        "voteIlabel",
        "k is off by one: k + 1 rows are taken",
        "多取了一个近邻（k + 1 个）",
        choose=lambda order, k: [order[i] for i in range(k + 1)],
    ),
    Mistake(
        "voteIlabel",
        "k is off by one: k - 1 rows are taken",
        "少取了一个近邻（k - 1 个）",
        choose=lambda order, k: order[: k - 1],
    ),
    *(
        Mistake("voteIlabel", "the nearest row is skipped", "漏掉了最近的那个点", choose=choose)
        for choose in (
            lambda order, k: [order[i + 1] for i in range(k)],
            lambda order, k: order[1:k],
        )
    ),
    Mistake(
        "voteIlabel",
        "all rows are taken, whatever k is",
        "没有用到 k，所有的点都参加了投票",
        choose=lambda order, k: order,
    ),
    Mistake(
        "classCount",
        "the nearest row alone decides, as when the votes are not added up",
        "结果只由最近的一个点决定，例如票数没有累加",
        score=lambda labels: {labels[0]: 1},
    ),
    Mistake(
        "classCount",
        "the k-th row alone decides, as when only the last vote is kept",
        "结果只由第 k 个近邻决定，例如只留下了最后一票",
        score=lambda labels: {labels[-1]: 1},
    ),
    Mistake(
        "sortedClassCount",
        "the label with fewest votes wins, as when reverse=True is missing",
        "票数最少的类别胜出了，例如排序时漏了 reverse=True",
        score=lambda labels: {label: -count for label, count in count_votes(labels).items()},
    ),
    *(
        Mistake(
            "sortedClassCount",
            "the votes are sorted by label, as by itemgetter(0), not by count, as by itemgetter(1)",
            "投票结果按类别标签排了序（相当于 itemgetter(0)），应当按票数排序（itemgetter(1)）",
            score=score,
        )
        for score in (lambda labels: {max(labels): 1}, lambda labels: {min(labels): 1})
    ),
    Mistake(
        "sortedClassCount",
        "it returns the number of votes, not the label",
        "返回的是票数，而不是类别标签",
        score=lambda labels: {max(count_votes(labels).values()): 1},
    ),
    Mistake(
        "sortedClassCount",
        "it returns the pair (label, votes), not the label",
        "返回的是 (标签, 票数) 这一对，而不是类别标签",
        score=lambda labels: {pair: pair[1] for pair in count_votes(labels).items()},
    ),
]


def find_mistake(trial: Trial, failed: Outcome, samples: Iterable[Case]) -> Mistake | None:
    """The one known mistake that accounts for this failure, if there is one."""
    if failed.verdict.fault in ("changed", "distance", "shape") or len(failed.case.queries) > 1:
        return None
    proofs = dict.fromkeys(MISTAKES, 0)
    for case in (each._replace(queries=[query]) for each in samples for query in each.queries):
        outcome = trial(case)
        for mistake in list(proofs):
            agrees = reproduces(mistake, outcome)
            proofs[mistake] += bool(agrees and not outcome.verdict)
            if agrees is False:
                del proofs[mistake]
        if not proofs:
            return None
    shown = [m for m in proofs if proofs[m] >= PROOFS and reproduces(m, failed) is not False]
    return shown[0] if len({mistake.english for mistake in shown}) == 1 else None


def reproduces(mistake: Mistake, outcome: Outcome) -> bool | None:
    """Whether the mistake gives this answer; None if a tie or an error leaves that open."""
    case = outcome.case
    measure = mistake.measure or partial(by_metric, case.rules.metric)
    try:
        distances = measure(case.queries[0], case.data)
        rows = range(len(distances))
        orders = [sorted(turns, key=distances.__getitem__) for turns in (rows, rows[::-1])]
        chosen, by_other_ties = (mistake.choose(order, case.k) for order in orders)
        scores = mistake.score([case.labels[i] for i in chosen]) if case.labels else {None: 0}
        best = max(scores.values())
    except (IndexError, ValueError, ZeroDivisionError):
        return None
    if chosen != by_other_ties or len(distances) < case.k:
        return None
    if not outcome.answers:
        return None if math.inf in distances else False
    (answer,) = outcome.answers
    if case.labels:
        return bool(check_label(answer, {label for label in scores if scores[label] == best}))
    return all(map(is_index, answer)) and (answer if case.ordered else sorted(answer)) == (
        chosen if case.ordered else sorted(chosen)
    )
