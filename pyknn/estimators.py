"""The three estimators, with scikit-learn's names. docs/api.md describes their parameters.

Pickles name these classes by this module, so they must stay here.
"""

from __future__ import annotations

import math

from . import inputs, voting
from .neighbors import Fitted, Neighbors, check_radius
from .textbook import add_up, check_k, check_labels, check_number, check_row

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .metrics import Row
    from .neighbors import Answer, Self
    from .search import Index


class NearestNeighbors(Neighbors):
    """Finds the nearest rows, or all rows within a radius.

    >>> NearestNeighbors(2).fit([[7], [3], [9]]).kneighbors([[8]])
    ([[1.0, 1.0]], [[0, 2]])
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        radius: float = 1.0,
        algorithm: str = "auto",
        metric: Any = "minkowski",
        p: float = 2,
        scale: str | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.radius = radius
        self.algorithm = algorithm
        self.metric = metric
        self.p = p
        self.scale = scale

    def fit(self: Self, X: Any, y: Any = None) -> Self:
        """Learn the rows of X, forgetting any earlier ones."""
        self._fit(X, y)
        return self

    def partial_fit(self: Self, X: Any, y: Any = None) -> Self:
        """Add rows. The answers are then those of a fresh fit on all rows."""
        self._partial_fit(X, y)
        return self

    def _check_params(self) -> None:
        super()._check_params()
        check_radius(self.radius)


class Predictor(Neighbors):
    """What the classifier and the regressor share: each neighbour has a label and a weight."""

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: Any = "uniform",
        algorithm: str = "auto",
        metric: Any = "minkowski",
        p: float = 2,
        scale: str | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.algorithm = algorithm
        self.metric = metric
        self.p = p
        self.scale = scale

    def fit(self: Self, X: Any, y: Any) -> Self:
        """Learn the rows of X and their labels, forgetting any earlier ones."""
        self._fit(X, y)
        return self

    def partial_fit(self: Self, X: Any, y: Any, classes: Any = None) -> Self:
        """Add rows. The answers are then those of a fresh fit on all rows.

        scikit-learn's tools pass `classes`; it is not needed, as new ones may come at any time.
        """
        self._partial_fit(X, y)
        return self

    def _check_params(self) -> None:
        super()._check_params()
        self._weigher(False)

    def _combine(self) -> Callable[[list[Any], list[float]], Any]:
        """The function from the neighbours' labels and weights to a prediction."""
        return voting.weighted_mean

    def _weigher(self, arrays: bool) -> Callable[[list[float]], list[float]] | None:
        """The function from the neighbours' distances to their weights; None if all weigh 1."""
        weights = self.weights
        if weights is None or weights == "uniform":
            return None
        if weights == "distance":
            return voting.inverse_weights
        if not callable(weights):
            raise ValueError(f"weights is {weights!r}; use 'uniform', 'distance' or a callable")
        if arrays:  # scikit-learn hands over a 2-D array, one row a query.
            return lambda ds: check_weights(
                inputs.numpy().ravel(weights(inputs.numpy().array([ds]))), ds
            )
        return lambda distances: check_weights(weights(distances), distances)

    def _poll(self, X: Any, combine: Callable[[list[Any], list[float]], Answer]) -> list[Answer]:
        """For each query, combine(labels, weights) of its neighbours."""
        fitted, k = self._state(), self.n_neighbors
        labels, count = fitted.labels, len(fitted.labels) - (X is None)
        if type(k) is not int or not 0 < k <= count:
            k = check_k(k, count)
        weigh = self._weigher(fitted.gives_arrays())

        def answer(index: Index, query: Row, skip: int) -> Answer:
            if weigh is None:
                return combine(index.nearest_labels(query, k, labels, skip), [1.0] * k)
            pairs = index.nearest(query, k, skip)
            return combine([labels[i] for _, i in pairs], weigh([d for d, _ in pairs]))

        return self._ask(X, answer)

    def _scored(
        self, X: Any, y: Any, sample_weight: Any
    ) -> tuple[list[Any], list[Any], list[float]]:
        """The true labels, the predictions and the rows' weights."""
        guesses = self._poll(X, self._combine())
        weights = (
            [1.0] * len(guesses) if sample_weight is None else check_weights(sample_weight, guesses)
        )
        return self._read_labels(y, len(guesses)), guesses, weights


class KNeighborsClassifier(Predictor):
    """Predicts the label with most votes among the nearest rows.

    >>> model = KNeighborsClassifier(3).fit([[1, 1.1], [1, 1], [0, 0], [0, 0.1]], "AABB")
    >>> model.predict([[0, 0], [1, 2]])
    ['B', 'A']
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: Any = "uniform",
        algorithm: str = "auto",
        metric: Any = "minkowski",
        p: float = 2,
        scale: str | None = None,
        tie_break: str = "nearest",
    ) -> None:
        super().__init__(
            n_neighbors, weights=weights, algorithm=algorithm, metric=metric, p=p, scale=scale
        )
        self.tie_break = tie_break

    def predict(self, X: Any) -> Any:
        """Return a label for each row of X."""
        labels = self._poll(X, self._combine())
        return inputs.label_array(labels, self._fitted.ranks) if self._wants_arrays(X) else labels

    def predict_proba(self, X: Any) -> Any:
        """Return each class's share of the vote, in the order of `classes_`, for each row of X."""
        ranks = self._state().ranks
        rows = self._poll(X, lambda labels, weights: voting.shares(labels, weights, ranks))
        return inputs.numpy().array(rows) if self._wants_arrays(X) else rows

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the share of rows that are predicted right."""
        truths, guesses, weights = self._scored(X, y, sample_weight)
        classes = self._fitted.ranks.keys()
        if classes.isdisjoint(truths) and set(map(str, classes)) & set(map(str, truths)):
            raise ValueError("y and the fitted labels differ in type, like 1 and '1'; convert one")
        return voting.weighted_mean(
            [1.0 if t == g else 0.0 for t, g in zip(truths, guesses)], weights
        )

    @property
    def classes_(self) -> Any:
        """The distinct labels, sorted; in order of first appearance if they cannot be sorted."""
        fitted = self._state()
        classes = list(fitted.ranks)
        return inputs.label_array(classes, classes) if fitted.gives_arrays() else classes

    def _check_params(self) -> None:
        super()._check_params()
        self._by_rank()

    def _by_rank(self) -> bool:
        if self.tie_break not in ("nearest", "smallest"):
            raise ValueError(f"tie_break is {self.tie_break!r}; use 'nearest' or 'smallest'")
        return self.tie_break == "smallest"

    def _combine(self) -> Callable[[list[Any], list[float]], Any]:
        ranks = self._state().ranks if self._by_rank() else None
        return lambda labels, weights: voting.winner(labels, weights, ranks)

    def _read_labels(self, y: Any, count: int) -> list[Any]:
        return check_labels(inputs.flat_labels(y), count)

    def _keep_labels(self, fitted: Fitted, labels: list[Any]) -> None:
        fitted.labels += labels
        if not fitted.ranks.keys() >= set(labels):
            classes = list(dict.fromkeys(fitted.labels))
            try:
                classes = sorted(classes)
            except TypeError:
                pass
            fitted.ranks = {label: rank for rank, label in enumerate(classes)}

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        tags.target_tags.required = True
        return tags


class KNeighborsRegressor(Predictor):
    """Predicts the mean target of the nearest rows.

    >>> KNeighborsRegressor(2).fit([[1], [2], [9]], [10, 20, 90]).predict([[0]])
    [15.0]
    """

    def predict(self, X: Any) -> Any:
        """Return a number for each row of X."""
        means = self._poll(X, self._combine())
        return inputs.numpy().array(means) if self._wants_arrays(X) else means

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return R²: 1 is perfect, and 0 is no better than always predicting the mean."""
        truths, guesses, weights = self._scored(X, y, sample_weight)
        mean = voting.weighted_mean(truths, weights)
        missed = voting.weighted_mean([(t - g) * (t - g) for t, g in zip(truths, guesses)], weights)
        spread = voting.weighted_mean([(t - mean) * (t - mean) for t in truths], weights)
        return 1 - missed / spread if spread else float(not missed)

    def _read_labels(self, y: Any, count: int) -> list[Any]:
        targets = check_labels(inputs.flat_labels(y), count)
        for i, target in enumerate(targets):
            try:
                targets[i] = check_number(target)
            except (TypeError, ValueError) as error:
                raise type(error)(f"the target of row {i}: {error}") from None
        return targets

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        tags.target_tags.required = True
        return tags


def check_weights(weights: Any, weighed: list[Any]) -> list[float]:
    checked = check_row(weights, "the weights", len(weighed))
    if min(checked) < 0 or not 0 < add_up(checked) < math.inf:
        raise ValueError("the weights must be 0 or more, with a finite sum above 0")
    return checked
