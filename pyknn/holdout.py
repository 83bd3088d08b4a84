"""Predicting each training row from the other rows, to find out how well a model does.

If a row could vote for itself, the model would look better than it is. So the row is held out, and
the other rows of its group are held out with it. A group may be just the one row, which is called
leave-one-out. It may also be the row's duplicates, or all rows about the same person.
"""

from __future__ import annotations

import math
from array import array
from bisect import bisect, bisect_left
from collections import Counter
from itertools import accumulate
from operator import mul

from .errors import InputError
from .estimators import KNeighborsClassifier, Predictor
from .text import counted
from .textbook import check_k

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
    from typing import Any, Union

    from .core.inputs import Rows, Values
    from .core.scaling import Scale
    from .estimators import KNeighborsRegressor
    from .search.index import Keep, Pairs

    Model = Union[KNeighborsClassifier, KNeighborsRegressor]
    Voter = tuple[float, Any, float]  # (its distance, its label, its number of votes)

FEW_TIES = 32  # If more rows than this tie for the last place, their votes are counted together.


def leave_one_out(model: Model, X: Rows, y: Values, ks: int | Iterable[int]) -> dict[int, float]:
    """Return the error for each k, when each row is predicted from all other rows.

    The error is a classifier's count of wrong rows, or a regressor's mean squared error. Only the
    model's parameters are used, and the model is not changed.

    >>> X, y = [[0], [1], [2], [7], [8]], "aaabb"
    >>> leave_one_out(KNeighborsClassifier(), X, y, [1, 3])
    {1: 0, 3: 2}
    """
    fitted = fitted_copy(model, X, y, getattr(model, "scale", None))
    truths = fitted.dataset_.labels
    checked = checked_ks(ks, len(truths) - 1)
    by_k = zip(*held_out_predictions(fitted, checked))
    return {k: error_of(fitted, truths, guesses) for k, guesses in zip(checked, by_k)}


def fitted_copy(model: Model, X: Rows, y: Values, scale: Scale) -> Model:
    """Return a new model that has the same parameters and this scaling, fitted on the rows."""
    if not isinstance(model, Predictor):
        raise TypeError(f"model is a {type(model).__name__}; give a pyknn classifier or regressor")
    fitted = type(model)(**model.get_params()).set_params(scale=scale).fit(X, y)
    if isinstance(fitted, KNeighborsClassifier):
        fitted.check_scorable(fitted.dataset_.labels)
    return fitted


def checked_ks(ks: Any, voters: int) -> list[int]:
    """Return one k or several as a list. Refuse a k that is larger than the number of `voters`."""
    given = ks if hasattr(ks, "__iter__") and getattr(ks, "ndim", 1) > 0 else [ks]
    checked = []
    for k in given:
        checked.append(check_k(k, math.inf))
        if k > voters:
            cause = f"k is {k}, but only {counted(voters, 'row')} can vote for a held-out row"
            raise InputError(cause, "lower k")
    if not checked:
        raise InputError("ks is empty", "give at least one k")
    return checked


def fewest_voters(groups: Sequence[Hashable], firsts: list[int] | None) -> int:
    """Return how many rows are left to vote, in the worst case, when a row's group is held out.

    With `firsts`, which `first_copies` returns, the row's duplicates are held out too.
    """
    sizes = Counter(groups)
    if firsts is None:
        return len(groups) - max(sizes.values())
    equal, in_both = Counter(firsts), Counter(zip(groups, firsts))
    held_out = (sizes[group] + equal[first] - count for (group, first), count in in_both.items())
    return len(groups) - max(held_out)


def first_copies(model: Predictor) -> list[int]:
    """Return, for each training row, the index of the first row that is equal to it."""
    firsts: dict[bytes, int] = {}  # As bytes, two missing values are equal. As floats they are not.
    rows = model.dataset_.store.rows[: model.dataset_.count]
    return [firsts.setdefault(array("d", row).tobytes(), i) for i, row in enumerate(rows)]


def error_of(model: Predictor, truths: list[Any], guesses: Iterable[Any]) -> float:
    """Return a classifier's count of wrong guesses, or a regressor's mean squared error."""
    pairs = zip(truths, guesses)
    if isinstance(model, KNeighborsClassifier):
        return sum(1 for truth, guess in pairs if truth != guess)
    return math.fsum((truth - guess) * (truth - guess) / len(truths) for truth, guess in pairs)


def held_out_predictions(
    model: Predictor, ks: list[int], groups: Sequence[Hashable] | None = None, copies: bool = True
) -> Iterator[list[Any]]:
    """For each row of a fitted model, yield its prediction at each k, made without its group.

    `groups` names the group of each row. Without it, each row is a group of its own. If `copies`
    is False, a row's duplicates in other groups are held out too. One search serves every k,
    because the k nearest rows are the first k of any longer list.
    """
    dataset, predict = model.dataset_, predictor(model, ks)
    points, firsts = dataset.index().points, first_copies(model)
    groups = range(dataset.count) if groups is None else groups
    check_k(max(ks), fewest_voters(groups, None if copies else firsts))
    # Equal rows ask the same question, so all their groups are answered at the first of them.
    groups_at: dict[int, set[Hashable]] = {}
    for first, group in zip(firsts, groups):
        groups_at.setdefault(first, set()).add(group)
    answers: dict[int, dict[Hashable, list[Any]]] = {}
    for i, (first, group) in enumerate(zip(firsts, groups)):
        if first == i:
            groups_are_enough = copies or len(groups_at[i]) == 1
            may_vote = None if groups_are_enough else lambda other, i=i: firsts[other] != i
            try:
                point = tuple(points[i])
                found = voters_by_group(model, point, max(ks), groups, groups_at[i], may_vote)
                answers[i] = {each: predict(voters) for each, voters in found}
            except ValueError as error:
                raise dataset.query_error(error, i) from error
        yield answers[first][group]


def voters_by_group(
    model: Predictor,
    point: tuple[float, ...],
    k: int,
    groups: Sequence[Hashable],
    held_out: set[Hashable],
    may_vote: Keep,
) -> Iterator[tuple[Hashable, list[Voter]]]:
    """For each group in `held_out`, yield (the group, the point's voters outside that group).

    With several groups, we search once among all rows and take each group out of the result. Only
    if too few voters are left does a group need a search of its own. `may_vote` is None, or it
    says from a row's index whether that row may vote at all.
    """
    index, labels = model.dataset_.index(), model.dataset_.labels

    def search(count: int, keep: Keep) -> Pairs:
        """Return the nearest rows that `keep` allows."""
        return index.nearest(point, count, keep, model.weigher() is not None, model.include_ties)

    def is_outside(i: int) -> object:
        """Return whether row i may vote while the loop below holds out `group`."""
        return groups[i] != group and (may_vote is None or may_vote(i))

    try:
        shared = search(k + 1, may_vote) if len(held_out) > 1 else []
    except ValueError:  # A distance is out of range, but that row may have no vote.
        shared = []
    # The last place may be shared by thousands of rows. A callable must see each of their weights.
    last_place = bisect(shared, (shared[-1][0], -1)) if shared else 0
    tied = None
    if model.include_ties and len(shared) - last_place > FEW_TIES and not callable(model.weights):
        shared, tied = shared[:last_place], Tie(model, shared[last_place:], groups, held_out)
    for group in held_out:
        voters: list[Voter] = [(d, labels[i], 1.0) for d, i in shared if groups[i] != group]
        voters += tied.without(group) if tied else []
        if sum([votes for _, _, votes in voters]) < k:
            pairs = search(k, is_outside)
            voters = [(distance, labels[i], 1.0) for distance, i in pairs]
        yield group, voters


class Tie:
    """Many rows at the same distance, whose votes are added up only once.

    To hold a group out, we subtract the group's votes from the total. Adding up all the other
    votes again for each group would take quadratic time.
    """

    def __init__(
        self, model: Predictor, pairs: Pairs, groups: Sequence[Hashable], held_out: set[Hashable]
    ) -> None:
        """Add up the votes of the tied `pairs`, and note those of each group in `held_out`."""
        all_labels = model.dataset_.labels
        labels = [all_labels[i] for _, i in pairs]
        self.distance, self.count = pairs[0][0], len(pairs)
        self.labels_of: dict[Hashable, list[Any]] = {group: [] for group in held_out}
        for i in [i for _, i in pairs if groups[i] in held_out]:
            self.labels_of[groups[i]].append(all_labels[i])
        self.votes = Counter(labels) if isinstance(model, KNeighborsClassifier) else None
        # A regressor's total is kept as several floats whose exact sum it is. With one rounded
        # float, a huge target would leave a trace in the mean after it was subtracted.
        self.total: list[float] = []
        while self.votes is None and (rest := exact_sum(labels, self.total)):
            self.total.append(rest)

    def without(self, group: Hashable) -> list[Voter]:
        """Return the tied rows outside the group: one voter for each label, or for their mean."""
        own = self.labels_of[group]
        if self.votes is not None:
            votes = dict(self.votes)
            for label in own:
                votes[label] -= 1
            return [(self.distance, label, count) for label, count in votes.items() if count]
        count = self.count - len(own)
        return [(self.distance, exact_sum(self.total, own) / count, count)] if count else []


def exact_sum(added: list[float], subtracted: list[float]) -> float:
    """Return sum(added) - sum(subtracted), rounded only once."""
    try:
        return math.fsum(added + [-x for x in subtracted])
    except OverflowError:
        raise ValueError("the mean of the targets overflows a 64-bit float; rescale them") from None


def predictor(model: Predictor, ks: list[int]) -> Callable[[list[Voter]], list[Any]]:
    """Return a function that takes the voters, nearest first, and predicts at each k."""
    combine, weigh = model.combiner(), model.weigher()
    # More votes for the winning class cannot change the winner, so they need no new count.
    winner_stays = isinstance(model, KNeighborsClassifier) and not callable(model.weights)

    def predict(voters: list[Voter]) -> list[Any]:
        """Return the prediction at each k."""
        distances, labels, votes = map(list, zip(*voters))
        ends = ks  # For each k, how many of the voters take part.
        if model.include_ties:  # Then all voters at the same distance take part, or none does.
            totals = list(accumulate(votes))
            ends = [bisect(distances, distances[bisect_left(totals, k)]) for k in ks]
        by_end, start, answer = {}, 0, None
        for end in sorted(set(ends)):
            if not (start and winner_stays and labels[start:end].count(answer) == end - start):
                weights = list(map(mul, weigh(distances[:end]), votes)) if weigh else votes[:end]
                answer = combine(labels[:end], weights, distances)
            by_end[end], start = answer, end
        return [by_end[end] for end in ends]

    return predict
