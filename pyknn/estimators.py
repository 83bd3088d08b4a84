"""The three estimators, and scikit-learn's protocol. docs/api.md describes their parameters.

Pickles name these classes by this module, so they must stay here.
"""

from __future__ import annotations

import math
from itertools import chain

from .core import inputs, storage, voting
from .core.dataset import SETTINGS, Dataset
from .search.index import check_radius
from .textbook import as_list, check_k, check_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from .core.metrics import Row
    from .search.index import Index, Keep, Pairs

    Self = TypeVar("Self", bound="Neighbors")
    Combine = Callable[[list[Any], list[float]], Any]  # (labels, weights) -> a prediction


class NotFittedError(ValueError, AttributeError):
    """Stands in for scikit-learn's error of the same name where that is not loaded."""


class Neighbors:
    """What the three estimators share: rows in, neighbours out."""

    n_neighbors: int
    _estimator_type: str | None = None  # scikit-learn before 1.6 reads this, and later ones tags.
    _dataset: Dataset | None = None

    def fit(self: Self, X: Any, y: Any = None) -> Self:
        """Learn the rows of X and their labels, forgetting any earlier ones."""
        self.check_params()
        rows, names = inputs.table_of(X)
        empty = Dataset(self._settings(), names, inputs.is_array(X) or inputs.is_array(y))
        self._dataset = empty.extended(rows, lambda count: self._read_labels(y, count))
        return self

    def partial_fit(self: Self, X: Any, y: Any = None, classes: Any = None) -> Self:
        """Add rows. The answers are then those of a fresh fit on all rows.

        scikit-learn's tools pass `classes`; it is not needed, as new ones may come at any time.
        """
        dataset = self._dataset
        if dataset is None:
            return self.fit(X, y)
        self.check_params()
        rows = inputs.rows_of(X, dataset.width, dataset.names)
        known: list[Any] = []
        try:
            has_changed = dataset.settings != self._settings()  # By `set_params`.
        except ValueError:  # Two arrays in `metric_params` do not compare.
            has_changed = True
        if has_changed:
            rows, known = chain(dataset.decoded_rows(), rows), dataset.labels[: dataset.count]
            dataset = dataset.emptied(self._settings())
        self._dataset = dataset.extended(
            rows, lambda count: known + self._read_labels(y, count - len(known))
        )
        return self

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """Return (distances, indices) of each query's nearest rows, nearest first.

        Without X, the queries are the training rows, each left out of its own answer.
        """
        dataset = self.dataset_
        wanted = self.n_neighbors if n_neighbors is None else n_neighbors
        k = check_k(wanted, dataset.count - (X is None))
        found = dataset.query_each(
            X, lambda index, query, keep: index.nearest(query, k, keep, return_distance)
        )
        return self._split(X, found, return_distance, lambda rows: inputs.numpy().array(rows))

    def radius_neighbors(
        self,
        X: Any = None,
        radius: float | None = None,
        return_distance: bool = True,
        sort_results: bool = True,
    ) -> Any:
        """Like `kneighbors`, for all rows up to and including `radius`. Always sorted."""
        reach = check_radius(getattr(self, "radius", None) if radius is None else radius)
        found = self.dataset_.query_each(
            X, lambda index, query, keep: index.within(query, reach, keep, return_distance)
        )
        return self._split(X, found, return_distance, inputs.object_array)

    def kneighbors_graph(
        self, X: Any = None, n_neighbors: int | None = None, mode: str = "connectivity"
    ) -> Any:
        """`kneighbors` as a SciPy sparse matrix, with a row for each query."""
        return inputs.graph(self.kneighbors(X, n_neighbors), self.n_samples_fit_, mode)

    def radius_neighbors_graph(
        self,
        X: Any = None,
        radius: float | None = None,
        mode: str = "connectivity",
        sort_results: bool = True,
    ) -> Any:
        """`radius_neighbors` as a SciPy sparse matrix, with a row for each query."""
        return inputs.graph(self.radius_neighbors(X, radius), self.n_samples_fit_, mode)

    @property
    def dataset_(self) -> Dataset:
        """All that `fit` has learnt. It is for pyknn's own modules, and may change."""
        if self._dataset is None:
            error = inputs.sklearn_class("NotFittedError") or NotFittedError
            raise error(f"this {type(self).__name__} is not fitted yet; call fit first")
        return self._dataset

    @property
    def n_features_in_(self) -> int:
        return self.dataset_.width

    @property
    def n_samples_fit_(self) -> int:
        return self.dataset_.count

    @property
    def feature_names_in_(self) -> Any:
        names = inputs.chosen(self.dataset_.names)
        if names is None:
            raise AttributeError("feature_names_in_ exists only after a fit on named columns")
        return inputs.object_array(names) if self.dataset_.gives_arrays() else names[:]

    def check_params(self) -> None:
        """Refuse bad values of the parameters that take effect at a query."""
        check_k(self.n_neighbors, math.inf)

    def _settings(self) -> dict[str, Any]:
        """The parameters that take effect at a fit."""
        settings = {name: inputs.plain(getattr(self, name)) for name in SETTINGS}
        features, params = settings["categorical_features"], settings["metric_params"]
        if not (features is None or isinstance(features, str)):
            features = list(map(inputs.plain, as_list(features, "categorical_features")))
        params = params.copy() if isinstance(params, dict) else params
        return {**settings, "categorical_features": features, "metric_params": params}

    def _read_labels(self, y: Any, count: int) -> list[Any]:
        return []

    def _wants_arrays(self, X: Any) -> bool:
        return self.dataset_.gives_arrays() if X is None else inputs.is_array(X)

    def _split(
        self, X: Any, found: list[Pairs], with_distances: bool, stack: Callable[[Any], Any]
    ) -> Any:
        distances: Any = [[distance for distance, _ in pairs] for pairs in found]
        indices: Any = [[index for _, index in pairs] for pairs in found]
        if self._wants_arrays(X):
            distances = stack([inputs.numpy().array(row, dtype=float) for row in distances])
            indices = stack([inputs.numpy().array(row, dtype=int) for row in indices])
        return (distances, indices) if with_distances else indices

    # scikit-learn's protocol, without inheriting from it

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments by name."""
        code = type(self).__init__.__code__
        names = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
        return {name: getattr(self, name) for name in sorted(names)}

    def set_params(self: Self, **params: Any) -> Self:
        """Change constructor arguments. Those that shape the index wait for the next fit."""
        known = self.get_params()
        for name in params:
            if name not in known:
                raise ValueError(f"{name!r} is not a parameter; use one of {', '.join(known)}")
        vars(self).update(params)
        return self

    def _keep_arguments(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's `locals()` unchecked, as scikit-learn's `clone` requires."""
        vars(self).update({name: value for name, value in arguments.items() if name != "self"})

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.get_params().items())
        return f"{type(self).__name__}({arguments})"

    def __sklearn_is_fitted__(self) -> bool:
        return self._dataset is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils  # Only scikit-learn calls this method and the next.

        kind = self._estimator_type
        return utils.Tags(
            estimator_type=kind,
            target_tags=utils.TargetTags(required=kind is not None),
            classifier_tags=utils.ClassifierTags() if kind == "classifier" else None,
            regressor_tags=utils.RegressorTags() if kind == "regressor" else None,
        )

    def get_metadata_routing(self) -> Any:
        """Tell scikit-learn that `score` takes a `sample_weight`, which a Pipeline passes."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=None)
        return request

    def __getstate__(self) -> dict[str, Any]:
        params = {name: value for name, value in vars(self).items() if name != "_dataset"}
        return storage.state_of(params, self._dataset)

    def __setstate__(self, state: dict[str, Any], lazy: bool = False) -> None:
        params, dataset = storage.restore(state, lazy)
        # A stored model may be older than some parameters.
        for kind in reversed(type(self).__mro__[:-1]):
            vars(self).update(getattr(vars(kind).get("__init__"), "__kwdefaults__", None) or {})
        vars(self).update(params, _dataset=dataset)


class NearestNeighbors(Neighbors):
    """Finds the nearest rows, or all rows within a radius.

    >>> NearestNeighbors(2).fit([[7], [3], [9]]).kneighbors([[8]])
    ([[1.0, 1.0]], [[0, 2]])
    """

    radius: float

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        radius: float = 1.0,
        algorithm: str = "auto",
        metric: Any = "minkowski",
        p: float = 2,
        scale: str | None = None,
        categorical_features: Any = None,
        impute: str | None = None,
        metric_params: dict[str, Any] | None = None,
        leaf_size: int = 30,
        n_jobs: int | None = None,
    ) -> None:
        self._keep_arguments(locals())

    def check_params(self) -> None:
        super().check_params()
        check_radius(self.radius)


class Predictor(Neighbors):
    """What the classifier and the regressor share: each neighbour has a label and a weight."""

    weights: Any
    include_ties: bool

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: Any = "uniform",
        algorithm: str = "auto",
        metric: Any = "minkowski",
        p: float = 2,
        scale: str | None = None,
        include_ties: bool = False,
        categorical_features: Any = None,
        impute: str | None = None,
        metric_params: dict[str, Any] | None = None,
        leaf_size: int = 30,
        n_jobs: int | None = None,
    ) -> None:
        self._keep_arguments(locals())

    def check_params(self) -> None:
        super().check_params()
        self.weigher()
        if self.include_ties not in (True, False):
            raise ValueError(f"include_ties is {self.include_ties!r}; use True or False")

    def combiner(self) -> Combine:
        """The function from the neighbours' labels and weights to a prediction."""
        return voting.weighted_mean

    def weigher(self) -> Callable[[list[float]], list[float]] | None:
        """The function from the neighbours' distances to their weights; None if all weigh 1."""
        weights = self.weights
        if weights is None or weights == "uniform":
            return None
        if weights == "distance":
            return voting.inverse_weights
        if not callable(weights):
            raise ValueError(f"weights is {weights!r}; use 'uniform', 'distance' or a callable")
        numpy, check = inputs.numpy(), inputs.checked_weights
        if self._dataset and self._dataset.gives_arrays():  # As in scikit-learn, a row a query.
            return lambda row: check(numpy.ravel(weights(numpy.array([row]))), len(row))
        return lambda row: check(weights(row), len(row))

    def _predict_each(self, X: Any, combine: Combine) -> list[Any]:
        """For each query, combine(labels, weights) of its neighbours."""
        dataset, k, weigh = self.dataset_, self.n_neighbors, self.weigher()
        if type(k) is not int or not 0 < k < dataset.count:
            k = check_k(k, dataset.count - (X is None))
        labels, ties = dataset.labels, self.include_ties

        def answer(index: Index, query: Row, keep: Keep) -> Any:
            pairs = index.nearest(query, k, keep, weigh is not None, ties)
            weights = weigh([distance for distance, _ in pairs]) if weigh else [1.0] * len(pairs)
            return combine([labels[i] for _, i in pairs], weights)

        if not ties or X is None:
            return dataset.query_each(X, answer)
        known: dict[Row, Any] = {}  # A query may have a mass of voters, and come many times.

        def answer_once(index: Index, query: Row, keep: Keep) -> Any:
            if query not in known:
                known[query] = answer(index, query, keep)
            return known[query][:] if type(known[query]) is list else known[query]

        return dataset.query_each(X, answer_once)

    def _read_labels(self, y: Any, count: int) -> list[Any]:
        if y is None:
            raise ValueError("fit requires y to be passed, but the target y is None")
        return inputs.checked_labels(inputs.flat_labels(y), count)

    def _scored(self, X: Any, y: Any, weights: Any) -> tuple[list[Any], list[Any], list[float]]:
        """The true labels, the predictions and the rows' weights."""
        guesses = self._predict_each(X, self.combiner())
        count = len(guesses)
        weights = [1.0] * count if weights is None else inputs.checked_weights(weights, count)
        return self._read_labels(y, count), guesses, weights


class KNeighborsClassifier(Predictor):
    """Predicts the label with most votes among the nearest rows.

    >>> model = KNeighborsClassifier(3).fit([[1, 1.1], [1, 1], [0, 0], [0, 0.1]], "AABB")
    >>> model.predict([[0, 0], [1, 2]])
    ['B', 'A']
    """

    _estimator_type = "classifier"
    tie_break: str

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
        include_ties: bool = False,
        categorical_features: Any = None,
        impute: str | None = None,
        metric_params: dict[str, Any] | None = None,
        leaf_size: int = 30,
        n_jobs: int | None = None,
    ) -> None:
        self._keep_arguments(locals())

    def predict(self, X: Any) -> Any:
        """Return a label for each row of X."""
        labels = self._predict_each(X, self.combiner())
        if type(X) is list or not self._wants_arrays(X):
            return labels
        return inputs.label_array(labels, self.dataset_.ranks())

    def predict_proba(self, X: Any) -> Any:
        """Return each class's share of the vote, in the order of `classes_`, for each row of X."""
        ranks = self.dataset_.ranks()
        rows = self._predict_each(X, lambda labels, weights: voting.shares(labels, weights, ranks))
        return inputs.numpy().array(rows) if self._wants_arrays(X) else rows

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the share of rows that are predicted right."""
        truths, guesses, weights = self._scored(X, y, sample_weight)
        self.check_scorable(truths)
        return voting.weighted_mean([float(t == g) for t, g in zip(truths, guesses)], weights)

    @property
    def classes_(self) -> Any:
        """The distinct labels, sorted; in order of first appearance if they cannot be sorted."""
        classes = list(self.dataset_.ranks())
        return inputs.label_array(classes, classes) if self.dataset_.gives_arrays() else classes

    def check_params(self) -> None:
        super().check_params()
        if self.tie_break not in ("nearest", "smallest"):
            raise ValueError(f"tie_break is {self.tie_break!r}; use 'nearest' or 'smallest'")

    def check_scorable(self, truths: list[Any]) -> None:
        """Refuse labels on which every prediction would count as wrong, however good it is."""
        classes, count = self.dataset_.ranks().keys(), self.dataset_.count
        if classes.isdisjoint(truths) and set(map(str, classes)) & set(map(str, truths)):
            raise ValueError("y and the fitted labels differ in type, like 1 and '1'; convert one")
        is_fractional = any(isinstance(x, float) and x % 1 for x in map(inputs.plain, classes))
        if is_fractional and 2 * len(classes) > count and (count > 20 or set(truths) - classes):
            raise ValueError(
                f"{len(classes)} different labels in {count} rows, some with fractions, are "
                "measurements and not classes; use KNeighborsRegressor"
            )

    def combiner(self) -> Combine:
        if self.tie_break == "nearest":
            return voting.winner
        self.check_params()
        ranks = self.dataset_.ranks()
        return lambda labels, weights: voting.winner(labels, weights, ranks)


class KNeighborsRegressor(Predictor):
    """Predicts the mean target of the nearest rows.

    >>> KNeighborsRegressor(2).fit([[1], [2], [9]], [10, 20, 90]).predict([[0]])
    [15.0]
    """

    _estimator_type = "regressor"

    def predict(self, X: Any) -> Any:
        """Return a number for each row of X."""
        means = self._predict_each(X, voting.weighted_mean)
        return inputs.numpy().array(means) if self._wants_arrays(X) else means

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return R²: 1 is perfect, and 0 is no better than always predicting the mean."""
        truths, guesses, weights = self._scored(X, y, sample_weight)
        # In units of a power of two, so that no square overflows or underflows.
        power = -math.frexp(max(map(abs, truths + guesses)))[1]
        truths, guesses = ([math.ldexp(x, power) for x in values] for values in (truths, guesses))
        mean = voting.weighted_mean(truths, weights)
        missed = voting.weighted_mean([(t - g) * (t - g) for t, g in zip(truths, guesses)], weights)
        spread = voting.weighted_mean([(t - mean) * (t - mean) for t in truths], weights)
        return 1 - missed / spread if spread else float(not missed)

    def _read_labels(self, y: Any, count: int) -> list[Any]:
        targets = super()._read_labels(y, count)
        for i, target in enumerate(targets):
            try:
                targets[i] = check_number(target)
            except (TypeError, ValueError) as error:
                raise type(error)(f"the target of row {i}: {error}") from None
        return targets
