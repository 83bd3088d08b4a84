"""Choosing k: predict each training row from all the others."""

from __future__ import annotations

import math

from .errors import located
from .estimators import KNeighborsClassifier, Predictor
from .textbook import check_k

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any


def leave_one_out(model: Predictor, X: Any, y: Any, ks: Any) -> dict[int, float]:
    """Return the error for each k: a classifier's count of wrong rows, a regressor's mean
    squared error. The model lends its parameters and is not changed.

    >>> X, y = [[0], [1], [2], [7], [8]], "aaabb"
    >>> leave_one_out(KNeighborsClassifier(), X, y, [1, 3])
    {1: 0, 3: 2}
    """
    if not isinstance(model, Predictor):
        raise TypeError(f"model is a {type(model).__name__}; give a pyknn classifier or regressor")
    fitted = type(model)(**model.get_params()).fit(X, y)
    truths = fitted.dataset_.labels
    is_one = not hasattr(ks, "__iter__") or getattr(ks, "ndim", 1) == 0
    ks = [check_k(k, len(truths) - 1) for k in ([ks] if is_one else ks)]
    if not ks:
        raise ValueError("ks is empty; give at least one k")
    if isinstance(fitted, KNeighborsClassifier):
        fitted.check_scorable(truths)
    by_k = zip(*held_out_predictions(fitted, ks))
    return {k: error_of(fitted, truths, guesses) for k, guesses in zip(ks, by_k)}


def held_out_predictions(model: Predictor, ks: list[int]) -> Iterator[list[Any]]:
    """For each row of a fitted model, its prediction at every k without its own vote.

    One search serves them all, because the k nearest are the first k of any more.
    """
    dataset, combine, weigh, most = model.dataset_, model.combiner(), model.weigher(), max(ks)
    index = dataset.index()
    for i in range(dataset.count):
        try:
            pairs = index.nearest(tuple(index.rows[i]), most, i.__ne__, weigh is not None)
            distances, labels = [d for d, _ in pairs], [dataset.labels[j] for _, j in pairs]
            yield [combine(labels[:k], weigh(distances[:k]) if weigh else [1.0] * k) for k in ks]
        except ValueError as error:
            raise located(error, query=i) from error


def error_of(model: Predictor, truths: list[Any], guesses: Iterable[Any]) -> float:
    """A classifier's count of wrong guesses, or a regressor's mean squared error."""
    if isinstance(model, KNeighborsClassifier):
        return sum(1 for truth, guess in zip(truths, guesses) if truth != guess)
    return math.fsum((t - g) * (t - g) / len(truths) for t, g in zip(truths, guesses))
