"""The three estimators, which have the names and the methods of scikit-learn's.

`fit` puts the rows into a `Dataset`, which learns an encoder and builds an index. `predict` then
takes each query through three steps:

    1. The encoder turns the query into a point (core/encoder.py).
    2. The index finds the k nearest training rows (search/index.py).
    3. The labels of those rows are combined into a prediction (core/voting.py).

Pickles find these classes by the name of this module, so the classes must stay here.
"""

from __future__ import annotations

import math

from . import storage
from .core import inputs, outputs, voting
from .core.columns import spelling
from .dataset import SETTINGS, Dataset
from .search.index import check_radius
from .textbook import as_list, check_k, check_labels, check_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, Literal, Optional, TypeVar, Union

    from .core.inputs import Rows, Values
    from .core.metrics import MetricOption, Row
    from .core.scaling import Scale
    from .search.choose import Algorithm
    from .search.index import Index, Keep, Pairs

    Self = TypeVar("Self", bound="Neighbors")
    Weights = Union[Literal["uniform", "distance"], Callable[[Any], Any], None]
    Features = Union[Literal["auto"], Iterable[object], None]
    Impute = Optional[Literal["median"]]
    Mode = Literal["connectivity", "distance"]
    # Takes the labels, the weights and the distances of the neighbours, and returns a prediction.
    Combine = Callable[[list[Any], list[float], list[float]], Any]


class NotFittedError(ValueError, AttributeError):
    """Raised by a model that has not been fitted, unless scikit-learn's own error is loaded."""


class Neighbors:
    """What the three estimators share: they learn rows, and find the neighbours of queries.

    n_neighbors           k, the number of neighbours
    algorithm             how to search. It changes the speed, and never the answer.
    metric                the name of a distance, or a function of two rows
    p, metric_params      the power of the Minkowski distance, and arguments for a metric function
    scale                 "minmax" or "standard" makes all numeric columns count about equally
    categorical_features  the columns that hold categories, such as "red", or "auto" to find them
    impute                "median" fills in missing numbers; with None they are refused
    leaf_size, n_jobs     ignored. They are accepted so that code for scikit-learn runs.

    Results are NumPy arrays if the model was fitted on arrays or the queries are an array.
    Otherwise they are lists. Which it is shows only at run time, so their type is `Any`.
    """

    n_neighbors: int | None
    algorithm: Algorithm
    metric: MetricOption
    p: float
    scale: Scale
    categorical_features: Features
    impute: Impute
    metric_params: dict[str, Any] | None
    leaf_size: int
    n_jobs: int | None

    _dataset: Dataset | None = None
    _estimator_type: str | None = None  # scikit-learn reads this before version 1.6.
    _is_sklearn_clone = False

    def fit(self: Self, X: Rows, y: Values | None = None) -> Self:
        """Learn the rows of X and their labels y, and forget any earlier rows. Return the model."""
        self.check_params()
        arrays = inputs.is_array(X) or inputs.is_array(y) or self._is_sklearn_clone
        dataset = Dataset(self._settings(), arrays)
        columns, rows = dataset.first_rows(*inputs.table_of(X), inputs.marked_categorical(X))
        dataset.append(columns, rows, self.read_labels(y), check=False)
        dataset.y_is_column = inputs.is_column(y)
        dataset.index()  # Build the index now, so that no query has to wait for it.
        self._dataset = dataset  # This comes last, so a fit that fails leaves the model as it was.
        return self

    def partial_fit(self: Self, X: Rows, y: Values | None = None, classes: object = None) -> Self:
        """Add rows. The model then answers as if it had been fitted on all rows at once.

        scikit-learn's tools pass `classes`. It is ignored, because a new class may come any time.
        """
        if self._dataset is None:
            return self.fit(X, y)
        self.check_params()
        dataset = with_settings(self._dataset, self._settings())
        rows = inputs.rows_of(X, dataset.columns.width, dataset.columns.names)
        dataset.append(*dataset.columns.learn(rows), self.read_labels(y))
        self._dataset = dataset
        return self

    def kneighbors(
        self, X: Rows | None = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """Return (distances, indices) of each query's nearest rows, nearest first.

        Without X, the queries are the training rows, and each is left out of its own answer.
        """
        k = checked_k(self.n_neighbors if n_neighbors is None else n_neighbors, self.dataset_, X)
        found = self.dataset_.query_each(
            X, lambda index, point, keep: index.nearest(point, k, keep, return_distance)
        )
        return self._split(X, found, return_distance, lambda rows: inputs.numpy().array(rows))

    def radius_neighbors(
        self,
        X: Rows | None = None,
        radius: float | None = None,
        return_distance: bool = True,
        sort_results: bool = True,
    ) -> Any:
        """Like `kneighbors`, for all rows up to and including `radius`.

        The rows are always sorted. `sort_results` is accepted because scikit-learn has it.
        """
        reach = check_radius(getattr(self, "radius", None) if radius is None else radius)
        found = self.dataset_.query_each(
            X, lambda index, point, keep: index.within(point, reach, keep, return_distance)
        )
        return self._split(X, found, return_distance, outputs.flat_array)

    def kneighbors_graph(
        self, X: Rows | None = None, n_neighbors: int | None = None, mode: Mode = "connectivity"
    ) -> Any:
        """Return the result of `kneighbors` as a SciPy sparse matrix, with a row for each query."""
        return outputs.graph(self.kneighbors(X, n_neighbors), self.n_samples_fit_, mode)

    def radius_neighbors_graph(
        self,
        X: Rows | None = None,
        radius: float | None = None,
        mode: Mode = "connectivity",
        sort_results: bool = True,
    ) -> Any:
        """Return the result of `radius_neighbors` as a SciPy sparse matrix."""
        return outputs.graph(self.radius_neighbors(X, radius), self.n_samples_fit_, mode)

    @property
    def dataset_(self) -> Dataset:
        """All that `fit` has learnt. This is for pyknn's own modules, and may change."""
        if self._dataset is None:
            error = inputs.sklearn_class("NotFittedError") or NotFittedError
            raise error(f"this {type(self).__name__} is not fitted yet; call fit first")
        return self._dataset

    @property
    def n_features_in_(self) -> int:
        """The number of columns."""
        return self.dataset_.columns.width

    @property
    def n_samples_fit_(self) -> int:
        """The number of training rows."""
        return self.dataset_.count

    @property
    def feature_names_in_(self) -> Any:
        """The names of the columns. This exists only if the training data had names."""
        names = inputs.real_names(self.dataset_.columns.names)
        if names is None:
            raise AttributeError("feature_names_in_ exists only after a fit on named columns")
        return outputs.flat_array(names) if self.dataset_.gives_arrays() else names[:]

    def check_params(self) -> None:
        """Refuse bad values of the parameters that take effect at a query."""
        if self.n_neighbors is not None:  # With None, each query must bring its own k.
            check_k(self.n_neighbors, math.inf)

    def read_labels(self, y: object) -> list[Any] | None:
        """Return y as a checked list, or None if this kind of model has no use for labels."""
        return None

    def _settings(self) -> dict[str, Any]:
        """Return copies of the parameters that take effect at a fit."""
        settings = {name: inputs.plain(getattr(self, name)) for name in SETTINGS}
        features, params = settings["categorical_features"], settings["metric_params"]
        if not (features is None or isinstance(features, str)):
            features = list(map(inputs.plain, as_list(features, "categorical_features")))
        params = params.copy() if isinstance(params, dict) else params
        return {**settings, "categorical_features": features, "metric_params": params}

    def _split(
        self, X: object, found: list[Pairs], with_distances: bool, stack: Callable[[Any], Any]
    ) -> Any:
        """Split the pairs into distances and indices. `stack` joins the arrays of all queries."""
        distances: Any = [[distance for distance, _ in pairs] for pairs in found]
        indices: Any = [[index for _, index in pairs] for pairs in found]
        if self.dataset_.gives_arrays(X):
            distances = stack([inputs.numpy().array(row, dtype=float) for row in distances])
            indices = stack([inputs.numpy().array(row, dtype=int) for row in indices])
        return (distances, indices) if with_distances else indices

    # The rest of this class is what scikit-learn's tools and `pickle` expect of an estimator.

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments by name."""
        code = type(self).__init__.__code__
        names = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
        return {name: getattr(self, name) for name in sorted(names)}

    def set_params(self: Self, **params: object) -> Self:
        """Change the constructor's arguments.

        Those in `SETTINGS` take effect at the next `fit` or `partial_fit`, and the others at once.
        """
        known = self.get_params()
        for name in params:
            if name not in known:
                raise ValueError(f"{name!r} is not a parameter; use one of {', '.join(known)}")
        vars(self).update(params)
        return self

    def _keep_arguments(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's `locals()` as attributes. scikit-learn wants them unchecked."""
        vars(self).update({name: value for name, value in arguments.items() if name != "self"})

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.get_params().items())
        return f"{type(self).__name__}({arguments})"

    def __sklearn_is_fitted__(self) -> bool:
        return self._dataset is not None

    def __sklearn_clone__(self: Self) -> Self:
        """Return an unfitted copy. It always gives arrays, as scikit-learn's tools expect them."""
        from sklearn.base import clone  # Only scikit-learn calls this method and the next two.

        params = self.get_params(deep=False)
        copy = type(self)(**{name: clone(value, safe=False) for name, value in params.items()})
        copy._is_sklearn_clone = True
        return copy

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils

        kind = self._estimator_type
        return utils.Tags(
            estimator_type=kind,
            input_tags=utils.InputTags(sparse=True),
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

    def __setstate__(self, state: dict[str, Any]) -> None:
        dataset = storage.dataset_of(state)
        # A stored model may be older than some of the parameters. Those get their default values.
        # A user's subclass may have its own constructor, so the base classes are asked too.
        for base in reversed(type(self).__mro__):
            vars(self).update(getattr(base.__init__, "__kwdefaults__", None) or {})  # type: ignore[misc]
        vars(self).update(state["params"], _dataset=dataset)


def checked_k(k: object, dataset: Dataset, X: object) -> int:
    """Return k, or refuse it. If X is None, a row cannot be its own neighbour."""
    count = dataset.count - 1 if X is None else dataset.count
    # Every query comes through here, so the usual case is tested first, without a call.
    return k if type(k) is int and 0 < k <= count else check_k(k, count)


def with_settings(dataset: Dataset, settings: dict[str, Any]) -> Dataset:
    """Return the dataset, or a new one with the same rows if `set_params` changed the settings."""
    try:
        changed = {name for name in settings if settings[name] != dataset.settings[name]}
    except ValueError:  # Two arrays in `metric_params` cannot be compared.
        changed = set(settings)
    if not changed:
        return dataset
    keeps_columns = changed.isdisjoint(["scale", "impute", "categorical_features"])
    new = Dataset(settings, dataset.arrays, dataset.inherited if keeps_columns else None)
    new.y_is_column = dataset.y_is_column
    given_rows = dataset.columns.decode(dataset.store.rows[: dataset.count])
    columns, rows = new.first_rows(given_rows, dataset.columns.names, dataset.columns.codes)
    new.append(columns, rows, dataset.labels[: dataset.count] or None)
    return new


class NearestNeighbors(Neighbors):
    """Finds the k nearest rows, or all rows within a radius.

    >>> NearestNeighbors(2).fit([[7], [3], [9]]).kneighbors([[8]])
    ([[1.0, 1.0]], [[0, 2]])
    """

    radius: float | None

    def __init__(
        self,
        n_neighbors: int | None = 5,
        *,
        radius: float | None = 1.0,
        algorithm: Algorithm = "auto",
        metric: MetricOption = "minkowski",
        p: float = 2,
        scale: Scale = None,
        categorical_features: Features = None,
        impute: Impute = None,
        metric_params: dict[str, Any] | None = None,
        leaf_size: int = 30,
        n_jobs: int | None = None,
    ) -> None:
        self._keep_arguments(locals())

    def check_params(self) -> None:
        """Refuse a bad k or a bad radius."""
        super().check_params()
        if self.radius is not None:
            check_radius(self.radius)


class Predictor(Neighbors):
    """What the classifier and the regressor share: each neighbour has a label and a weight.

    weights       "uniform" counts each neighbour once, and "distance" counts it 1 / distance times.
                  A function can turn the distances into weights in any other way.
    include_ties  whether all rows that are exactly as near as the k-th row are neighbours too

    The constructor and `combiner` are those of the regressor. The classifier replaces both.
    """

    weights: Weights
    include_ties: bool

    def __init__(
        self,
        n_neighbors: int | None = 5,
        *,
        weights: Weights = "uniform",
        algorithm: Algorithm = "auto",
        metric: MetricOption = "minkowski",
        p: float = 2,
        scale: Scale = None,
        include_ties: bool = False,
        categorical_features: Features = None,
        impute: Impute = None,
        metric_params: dict[str, Any] | None = None,
        leaf_size: int = 30,
        n_jobs: int | None = None,
    ) -> None:
        self._keep_arguments(locals())

    def check_params(self) -> None:
        """Refuse a bad k, bad weights or a bad `include_ties`."""
        super().check_params()
        self.weigher()
        if self.include_ties not in (True, False):
            raise ValueError(f"include_ties is {self.include_ties!r}; use True or False")

    def read_labels(self, y: object) -> list[Any]:
        """Return y as a checked list."""
        if y is None:
            raise ValueError("fit requires y to be passed, but the target y is None")
        return inputs.checked_labels(inputs.flat_labels(y))

    def combiner(self) -> Combine:
        """Return the function that makes a prediction from the neighbours."""
        return lambda targets, weights, distances: voting.weighted_mean(targets, weights)

    def weigher(self) -> Callable[[list[float]], list[float]] | None:
        """Return the function that turns distances into weights, or None if each weight is 1."""
        weights = self.weights
        if weights is None or weights == "uniform":
            return None
        if weights == "distance":
            return voting.inverse_weights
        if not callable(weights):
            raise ValueError(f"weights is {weights!r}; use 'uniform', 'distance' or a callable")
        numpy, check = inputs.numpy(), inputs.checked_weights
        if self._dataset and self._dataset.gives_arrays():
            # scikit-learn gives the function a matrix with one row of distances for each query.
            return lambda row: check(numpy.ravel(weights(numpy.array([row]))), len(row))
        return lambda row: check(weights(row), len(row))

    def _predict_each(self, X: object, combine: Combine) -> list[Any]:
        """For each query, find its neighbours and return `combine` of them."""
        dataset, weigh, ties = self.dataset_, self.weigher(), self.include_ties
        k, labels = checked_k(self.n_neighbors, dataset, X), dataset.labels

        def answer(index: Index, point: Row, keep: Keep) -> Any:
            # Equal weights need only the right rows, and not their exact distances.
            pairs = index.nearest(point, k, keep, weigh is not None, ties)
            distances = [distance for distance, _ in pairs] if weigh or ties else []
            weights = weigh(distances) if weigh else [1.0] * len(pairs)
            return combine([labels[i] for _, i in pairs], weights, distances)

        if not ties or X is None:
            return dataset.query_each(X, answer)
        # With ties, a query may have thousands of voters. So a repeated query is answered once.
        known: dict[Row, Any] = {}

        def answer_once(index: Index, point: Row, keep: Keep) -> Any:
            if point not in known:
                known[point] = answer(index, point, keep)
            return known[point][:] if type(known[point]) is list else known[point]

        return dataset.query_each(X, answer_once)

    def _scored(
        self, X: Rows, y: Values, weights: object
    ) -> tuple[list[Any], list[Any], list[float]]:
        """Return the true labels, the predictions and the weights of the rows that are scored."""
        guesses = self._predict_each(X, self.combiner())
        count = len(guesses)
        checked = [1.0] * count if weights is None else inputs.checked_weights(weights, count)
        return check_labels(self.read_labels(y), count), guesses, checked


class KNeighborsClassifier(Predictor):
    """Predicts the label that has most votes among the nearest rows.

    If labels tie, `tie_break` picks the label with the "nearest" neighbour, or the "smallest" one.

    >>> model = KNeighborsClassifier(3).fit([[1, 1.1], [1, 1], [0, 0], [0, 0.1]], "AABB")
    >>> model.predict([[0, 0], [1, 2]])
    ['B', 'A']
    """

    _estimator_type = "classifier"
    tie_break: Literal["nearest", "smallest"]

    def __init__(
        self,
        n_neighbors: int | None = 5,
        *,
        weights: Weights = "uniform",
        algorithm: Algorithm = "auto",
        metric: MetricOption = "minkowski",
        p: float = 2,
        scale: Scale = None,
        tie_break: Literal["nearest", "smallest"] = "nearest",
        include_ties: bool = False,
        categorical_features: Features = None,
        impute: Impute = None,
        metric_params: dict[str, Any] | None = None,
        leaf_size: int = 30,
        n_jobs: int | None = None,
    ) -> None:
        self._keep_arguments(locals())

    def predict(self, X: Rows | None) -> Any:
        """Return a label for each row of X."""
        labels = self._predict_each(X, self.combiner())
        if self.dataset_.gives_arrays(X):
            return outputs.flat_array(labels, self.dataset_.label_dtype())
        return labels

    def predict_proba(self, X: Rows | None) -> Any:
        """Return each class's share of the vote, in the order of `classes_`, for each row of X."""
        classes = self.dataset_.ranks()
        rows = self._predict_each(
            X, lambda labels, weights, _: voting.shares(labels, weights, classes)
        )
        return inputs.numpy().array(rows) if self.dataset_.gives_arrays(X) else rows

    def score(self, X: Rows, y: Values, sample_weight: Values | None = None) -> float:
        """Return the accuracy: the share of the rows of X whose label is predicted right."""
        truths, guesses, weights = self._scored(X, y, sample_weight)
        self.check_scorable(truths)
        hits = [1.0 if truth == guess else 0.0 for truth, guess in zip(truths, guesses)]
        return voting.weighted_mean(hits, weights)

    @property
    def classes_(self) -> Any:
        """The different labels, sorted. If they cannot be sorted, in the order of appearance."""
        classes = list(self.dataset_.ranks())
        if self.dataset_.gives_arrays():
            return outputs.flat_array(classes, self.dataset_.label_dtype())
        return classes

    def check_params(self) -> None:
        """Refuse a bad `tie_break` too."""
        super().check_params()
        if self.tie_break not in ("nearest", "smallest"):
            raise ValueError(f"tie_break is {self.tie_break!r}; use 'nearest' or 'smallest'")

    def check_scorable(self, truths: list[Any]) -> None:
        """Refuse labels for which an accuracy would mean nothing.

        There are two such cases. The true labels may differ from the fitted ones only in type or
        in spelling, like 1 and "1.0". Or the labels may be measurements, which seldom repeat.
        """
        classes, count = self.dataset_.ranks().keys(), self.dataset_.count
        # A class that the training rows lack is allowed, even if it is "a" beside their "A".
        unseen = {spelling(label, fold_case=False) for label in set(truths) - classes}
        if unseen and unseen & {spelling(label, fold_case=False) for label in classes}:
            raise ValueError(
                "y and the fitted labels differ in type or in spelling, like 1 and '1.0'; "
                "convert one of them"
            )
        is_fractional = any(isinstance(x, float) and x % 1 for x in map(inputs.plain, classes))
        # In a tiny table, real classes seldom repeat either. So it also takes an unknown label.
        if is_fractional and 2 * len(classes) > count and (count > 20 or set(truths) - classes):
            raise ValueError(
                f"{len(classes)} different labels in {count} rows, some with fractions, are "
                "measurements and not classes; use KNeighborsRegressor"
            )

    def combiner(self) -> Combine:
        """Return the function that counts the votes, with this model's rule for a tied vote."""
        if self.tie_break == "nearest" and not self.include_ties:
            return voting.winner
        self.check_params()  # `set_params` may have given a bad `tie_break` since the fit.
        ranks = self.dataset_.ranks()
        if self.tie_break == "smallest":
            return lambda labels, weights, distances: voting.winner(labels, weights, None, ranks)
        # With `include_ties`, the order of the rows must not decide between equally near labels.
        return lambda labels, weights, distances: voting.winner(labels, weights, distances, ranks)


class KNeighborsRegressor(Predictor):
    """Predicts the mean target of the nearest rows.

    >>> KNeighborsRegressor(2).fit([[1], [2], [9]], [10, 20, 90]).predict([[0]])
    [15.0]
    """

    _estimator_type = "regressor"

    def predict(self, X: Rows | None) -> Any:
        """Return a number for each row of X. If y had the shape (n, 1), the result has it too."""
        means = self._predict_each(X, self.combiner())
        if self.dataset_.y_is_column:
            means = [[mean] for mean in means]
        return inputs.numpy().array(means) if self.dataset_.gives_arrays(X) else means

    def score(self, X: Rows, y: Values, sample_weight: Values | None = None) -> float:
        """Return R², which is 1 for perfect predictions and 0 for always predicting the mean."""
        truths, guesses, weights = self._scored(X, y, sample_weight)
        # Divide by a power of two first, so that no square overflows or underflows.
        exponent = math.frexp(max(map(abs, truths + guesses)))[1]
        truths, guesses = ([math.ldexp(x, -exponent) for x in each] for each in (truths, guesses))
        mean = voting.weighted_mean(truths, weights)
        missed = voting.weighted_mean([(t - g) * (t - g) for t, g in zip(truths, guesses)], weights)
        spread = voting.weighted_mean([(t - mean) * (t - mean) for t in truths], weights)
        return 1 - missed / spread if spread else float(not missed)

    def read_labels(self, y: object) -> list[Any]:
        """Return y as a list of floats. y may be one column, such as [[10], [20]]."""
        if isinstance(y, list) and inputs.is_column(y):
            y = [row[0] if isinstance(row, list) and len(row) == 1 else row for row in y]
        targets = super().read_labels(y)
        for i, target in enumerate(targets):
            try:
                targets[i] = check_number(target)
            except (TypeError, ValueError) as error:
                raise type(error)(f"the target of row {i}: {error}") from None
        return targets
