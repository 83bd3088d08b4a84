"""The usual mistakes in a kNN, and the search for the one that explains a failure.

Each mistake is the textbook's algorithm with one step changed. A mistake is named as the cause
only if it gives the same answers as the code under test, on many sample cases and on the failing
case, and no other mistake does. Different code can give the same answers, so each cause is worded
by its effect.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from ..textbook import argsort, count_votes, row_sums, square, subtract, tile
from .cases import Case, Matrix, check_label
from .exact import aligned
from .metrics import METRICS, dot
from .outcomes import Outcome, Subject, holds_indices

# How many wrong answers a mistake must reproduce, so that the agreement is no accident.
PROOFS_NEEDED = 3


class Cause(NamedTuple):
    """A cause of failure in two languages. `step` is the textbook's variable that goes wrong."""

    step: str
    english: str
    chinese: str


CAUSES = {
    "added": Cause(
        "diffMat",
        "the query is added to the rows, not subtracted",
        "待分类点与各行做了加法，应当相减",
    ),
    "last_column": Cause("diffMat", "the last column is left out", "漏掉了最后一列"),
    "not_squared": Cause(
        "sqDiffMat",
        "the differences are not squared, so plus and minus cancel",
        "差值没有平方，正负相互抵消了",
    ),
    "squared_late": Cause(
        "sqDiffMat",
        "the differences are added up before they are squared",
        "顺序反了：应当先平方，再求和",
    ),
    "manhattan": Cause(
        "sqDiffMat",
        "it ranks by the manhattan metric, with no squaring",
        "排序用的是曼哈顿距离（差值只取了绝对值，没有平方）",
    ),
    "euclidean": Cause("distances", "it ranks by the euclidean metric", "排序用的是欧氏距离"),
    "chebyshev": Cause(
        "distances",
        "it ranks by the chebyshev metric",
        "排序用的是切比雪夫距离（只取了最大的差值）",
    ),
    "cosine": Cause("distances", "it ranks by the cosine metric", "排序用的是余弦距离"),
    "inner_product": Cause("distances", "it ranks by the inner product", "排序用的是内积"),
    "wrong_axis": Cause(
        "sqDistances",
        "the squares are added down each column (axis=0), not across each row (axis=1)",
        "平方是按列相加的（axis=0），应当按行相加（axis=1）",
    ),
    "dot_product_form": Cause(
        "sqDistances",
        "the dot-product form a.a - 2 a.b + b.b loses small differences to cancellation",
        "距离用了点积展开式 a.a - 2 a.b + b.b，大数相减时丢失了细小的差别",
    ),
    "farthest_first": Cause(
        "sortedDistIndicies",
        "the rows are taken farthest first",
        "排序方向反了：应当按距离从近到远",
    ),
    "argsort_as_ranks": Cause(
        "sortedDistIndicies",
        "the result of argsort is read as each row's rank, but it lists row numbers",
        "把 argsort 的结果当成了各行的名次，其实它是从近到远的行号",
    ),
    "found_by_distance": Cause(
        "sortedDistIndicies",
        "rows are looked up by their distance, as by .index(), so when distances are equal "
        "the same row is taken again",
        "用距离反查行号（例如 .index()），距离相等时会重复取到同一行",
    ),
    "equal_distances_merged": Cause(
        "sortedDistIndicies",
        "only one row is kept for each distance, as when distances are the keys of a dict",
        "距离相等的行只留下了一个，例如把距离当成了字典的键",
    ),
    "first_rows": Cause(
        "voteIlabel",
        "the first k rows of the data are taken, whatever their distance",
        "取的是数据的前 k 行，而不是距离最近的 k 行",
    ),
    "one_too_many": Cause(
        "voteIlabel", "k is off by one: k + 1 rows are taken", "多取了一个近邻（k + 1 个）"
    ),
    "one_too_few": Cause(
        "voteIlabel", "k is off by one: k - 1 rows are taken", "少取了一个近邻（k - 1 个）"
    ),
    "nearest_skipped": Cause("voteIlabel", "the nearest row is skipped", "漏掉了最近的那个点"),
    "all_rows": Cause(
        "voteIlabel", "all rows are taken, whatever k is", "没有用到 k，所有的点都参加了投票"
    ),
    "first_vote_only": Cause(
        "classCount",
        "the nearest row alone decides, as when the votes are not added up",
        "结果只由最近的一个点决定，例如票数没有累加",
    ),
    "last_vote_only": Cause(
        "classCount",
        "the k-th row alone decides, as when only the last vote is kept",
        "结果只由第 k 个近邻决定，例如只留下了最后一票",
    ),
    "fewest_votes": Cause(
        "sortedClassCount",
        "the label with fewest votes wins, as when reverse=True is missing",
        "票数最少的类别胜出了，例如排序时漏了 reverse=True",
    ),
    "sorted_by_label": Cause(
        "sortedClassCount",
        "the votes are sorted by label, as by itemgetter(0), not by count, as by itemgetter(1)",
        "投票结果按类别标签排了序（相当于 itemgetter(0)），应当按票数排序（itemgetter(1)）",
    ),
    "returns_count": Cause(
        "sortedClassCount",
        "it returns the number of votes, not the label",
        "返回的是票数，而不是类别标签",
    ),
    "returns_pair": Cause(
        "sortedClassCount",
        "it returns the pair (label, votes), not the label",
        "返回的是 (标签, 票数) 这一对，而不是类别标签",
    ),
}


class Mistake(NamedTuple):
    """The four steps of a kNN. A mistake replaces one step, and the other steps stay right.

    cause    the key in CAUSES
    measure  (query, rows) -> the distance of each row
    sort     distances -> the row indices, nearest first
    choose   (sorted row indices, k) -> the rows that vote
    score    the voters' labels -> a score for each possible answer. The highest score wins.
    """

    cause: str
    measure: Callable[[list[float], Matrix], list[Any]] | None = None
    sort: Callable[[list[Any]], list[int]] | None = None
    choose: Callable[[list[int], int], list[int]] = lambda order, k: order[:k]
    score: Callable[[list[Any]], dict[Hashable, int]] = count_votes


def differences(query: list[float], rows: Matrix) -> Matrix:
    """Return the query minus each row. The textbook calls this diffMat."""
    return subtract(tile(query, (len(rows), 1)), rows)


def by_metric(name: str, query: list[float], rows: Matrix) -> list[Any]:
    """Return a number for each row that sorts as its exact distance in the named metric does."""
    return [METRICS[name].key(*aligned(query, row)) for row in rows]


def unsquared(sign: int, takes_root: bool, query: list[float], rows: Matrix) -> list[float]:
    """Add up the differences without squaring them.

    The root of a negative sum is NaN, which sorts last, or an error. Infinity stands for both.
    """
    sums = [sign * total for total in row_sums(differences(query, rows))]
    return [math.inf if takes_root and total < 0 else total for total in sums]


MISTAKES = [
    Mistake("added", lambda q, rows: row_sums(square(differences([-x for x in q], rows)))),
    Mistake("last_column", lambda q, rows: by_metric("euclidean", q[:-1], rows)),
    *(
        Mistake("not_squared", partial(unsquared, sign, takes_root))
        for sign in (1, -1)
        for takes_root in (True, False)
    ),
    Mistake("squared_late", lambda q, rows: [x * x for x in row_sums(differences(q, rows))]),
    *(Mistake(name, partial(by_metric, name)) for name in METRICS if name in CAUSES),
    Mistake("wrong_axis", lambda q, rows: list(map(sum, zip(*square(differences(q, rows)))))),
    # The rounding depends on which two terms are added first. Libraries treat a negative sum in
    # different ways; here math.sqrt raises an error, so that such a case proves nothing.
    Mistake(
        "dot_product_form",
        lambda q, rows: [math.sqrt(dot(x, x) - 2 * dot(x, q) + dot(q, q)) for x in rows],
    ),
    Mistake(
        "dot_product_form",
        lambda q, rows: [math.sqrt(dot(x, x) + dot(q, q) - 2 * dot(x, q)) for x in rows],
    ),
    Mistake("found_by_distance", sort=lambda d: [d.index(x) for x in sorted(d)]),
    Mistake("equal_distances_merged", sort=lambda d: [d.index(x) for x in sorted(set(d))]),
    Mistake(
        "equal_distances_merged",
        sort=lambda d: [i for _, i in sorted({x: i for i, x in enumerate(d)}.items())],
    ),
    Mistake("farthest_first", choose=lambda order, k: order[::-1][:k]),
    Mistake("argsort_as_ranks", choose=lambda order, k: argsort(list(order))[:k]),
    Mistake("first_rows", choose=lambda order, k: list(range(k))),
    Mistake("one_too_many", choose=lambda order, k: [order[i] for i in range(k + 1)]),
    Mistake("one_too_few", choose=lambda order, k: order[: k - 1]),
    Mistake("nearest_skipped", choose=lambda order, k: [order[i + 1] for i in range(k)]),
    Mistake("nearest_skipped", choose=lambda order, k: order[1:k]),
    Mistake("all_rows", choose=lambda order, k: order),
    Mistake("first_vote_only", score=lambda labels: {labels[0]: 1}),
    Mistake("last_vote_only", score=lambda labels: {labels[-1]: 1}),
    Mistake("fewest_votes", score=lambda labels: {x: -labels.count(x) for x in labels}),
    Mistake("sorted_by_label", score=lambda labels: {max(labels): 1}),
    Mistake("sorted_by_label", score=lambda labels: {min(labels): 1}),
    Mistake("returns_count", score=lambda labels: {max(count_votes(labels).values()): 1}),
    Mistake(
        "returns_pair", score=lambda labels: {(x, n): n for x, n in count_votes(labels).items()}
    ),
]


def find_cause(
    subject: Subject, case: Case, outcome: Outcome, samples: Iterable[Iterable[Case]]
) -> str:
    """Return the key of the one cause that explains a failing case, or "" if there is none.

    `samples` holds several families of cases. A later family is used only if the earlier ones
    prove nothing, because some mistakes show only on ties or on large values.
    """
    if outcome.verdict.fault in ("changed", "distance", "shape") or len(case.queries) > 1:
        return ""
    proofs = dict.fromkeys(MISTAKES, 0)  # For each mistake still possible, the faults it repeats.
    for family in samples:
        for sample in (replace(c, queries=[query]) for c in family for query in c.queries):
            if not proofs:
                return ""
            result = sample.run(subject)
            for mistake in list(proofs):
                agrees = reproduces(mistake, sample, result)
                if agrees is False:
                    del proofs[mistake]
                elif agrees and result.verdict.fault not in ("", "distance"):
                    proofs[mistake] += 1
        causes = {
            mistake.cause
            for mistake, count in proofs.items()
            if count >= PROOFS_NEEDED and reproduces(mistake, case, outcome) is not False
        }
        if len(causes) == 1:
            return causes.pop()
    return ""


def reproduces(mistake: Mistake, case: Case, outcome: Outcome) -> bool | None:
    """Say whether the mistake gives the outcome's answer, or None if a tie or an error hides it."""
    measure = mistake.measure or partial(by_metric, case.rules.metric)
    try:
        distances = measure(case.queries[0], case.data)
        # Sort twice, with equal distances in opposite orders, to see whether a tie matters.
        rows = range(len(distances))
        orders = [sorted(start, key=distances.__getitem__) for start in (rows, rows[::-1])]
        chosen, chosen_otherwise = (
            mistake.choose(mistake.sort(distances) if mistake.sort else order, case.k)
            for order in orders
        )
        scores = mistake.score([case.labels[i] for i in chosen] if case.labels else chosen)
        best = max(scores.values())
    except (IndexError, ValueError, ZeroDivisionError):
        return None
    if chosen != chosen_otherwise or len(distances) < case.k:
        return None
    if not outcome.answers:
        return None if math.inf in distances else False
    (answer,) = outcome.answers
    if case.labels:
        return bool(check_label(answer, {label for label in scores if scores[label] == best}))
    return holds_indices(answer) and (
        answer == chosen if case.rules.ordered else sorted(answer) == sorted(chosen)
    )
