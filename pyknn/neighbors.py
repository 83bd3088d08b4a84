"""What the three estimators share: rows in, neighbours out, and scikit-learn's protocol."""

from __future__ import annotations

import struct
import sys

from . import inputs
from .space import Space
from .textbook import check_k, check_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, TypeVar

    from .metrics import Row
    from .scaling import Scaling
    from .search import Index, Pairs

    Self = TypeVar("Self", bound="Neighbors")
    Answer = TypeVar("Answer")

PICKLE_FORMAT = 1
SETTINGS = ("metric", "p", "algorithm", "scale")  # These take effect at fit, the rest at a query.


class NotFittedError(ValueError, AttributeError):
    """Stands in for scikit-learn's error of the same name where that is not loaded."""


class Fitted:
    """All that `fit` learns. A model swaps in a whole new one, so a failed fit changes nothing."""

    def __init__(
        self,
        rows: Iterator[Row],
        settings: dict[str, Any],
        names: list[Any] | None,
        arrays: bool,
        scaling: Scaling | None = None,
    ) -> None:
        self.settings = settings
        self.names = names
        self.arrays = arrays  # Whether the caller brought NumPy arrays or a DataFrame.
        self.labels: list[Any] = []
        self.ranks: dict[Any, int] = {}  # Each class's place in `classes_`.
        metric = settings["metric"]
        if callable(metric) and self.gives_arrays():  # scikit-learn hands a metric arrays.
            settings = {
                **settings,
                "metric": lambda *pair: metric(*map(inputs.numpy().array, pair)),
            }
        self.space = Space(rows, **settings, learnt=scaling)

    def gives_arrays(self) -> bool:
        return self.arrays and "numpy" in sys.modules


class Neighbors:
    n_neighbors: int
    _fitted: Fitted

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """Return (distances, indices) of each query's nearest rows, nearest first.

        Without X, the queries are the training rows, each left out of its own answer.
        """
        wanted = self.n_neighbors if n_neighbors is None else n_neighbors
        k = check_k(wanted, len(self._index().rows) - (X is None))
        found = self._ask(X, lambda index, query, skip: index.nearest(query, k, skip))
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
        found = self._ask(X, lambda index, query, skip: index.within(query, reach, skip))
        return self._split(X, found, return_distance, inputs.object_array)

    @property
    def n_features_in_(self) -> int:
        return self._state().space.width

    @property
    def n_samples_fit_(self) -> int:
        return len(self._index().rows)

    @property
    def feature_names_in_(self) -> Any:
        fitted = self._state()
        if fitted.names is None:
            raise AttributeError("feature_names_in_ exists only after a fit on named columns")
        return inputs.object_array(fitted.names) if fitted.gives_arrays() else fitted.names[:]

    # Fitting

    def _fit(self, X: Any, y: Any) -> None:
        self._check_params()
        arrays = inputs.is_array(X) or inputs.is_array(y)
        fitted = Fitted(
            inputs.float_rows(X, "row"), self._settings(), inputs.column_names(X), arrays
        )
        self._keep_labels(fitted, self._read_labels(y, len(fitted.space.view().index.rows)))
        self._fitted = fitted

    def _partial_fit(self, X: Any, y: Any) -> None:
        if not self.__sklearn_is_fitted__():
            return self._fit(X, y)
        self._check_params()
        fitted = self._fitted
        rows = list(inputs.float_rows(X, "row", fitted.space.width, fitted.names))
        labels = self._read_labels(y, len(rows))
        if fitted.settings == self._settings():
            fitted.space.add(rows)
        else:  # `set_params` has changed how rows are searched.
            labels = fitted.labels + labels
            every_row = iter([*fitted.space.given_rows(), *rows])
            fitted = Fitted(every_row, self._settings(), fitted.names, fitted.arrays)
        self._keep_labels(fitted, labels)
        self._fitted = fitted

    def _settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in SETTINGS}

    def _check_params(self) -> None:
        check_k(self.n_neighbors, float("inf"))

    def _read_labels(self, y: Any, count: int) -> list[Any]:
        return []

    def _keep_labels(self, fitted: Fitted, labels: list[Any]) -> None:
        fitted.labels += labels

    # Querying

    def _state(self) -> Fitted:
        try:
            return self._fitted
        except AttributeError:
            error = inputs.sklearn_class("NotFittedError") or NotFittedError
            raise error(f"this {type(self).__name__} is not fitted yet; call fit first") from None

    def _index(self) -> Index:
        return self._state().space.view().index

    def _ask(self, X: Any, answer: Callable[[Index, Row, int], Answer]) -> list[Answer]:
        """Call answer(index, query, row to leave out) for each row of X, or each training row."""
        fitted = self._state()
        view = fitted.space.view()
        index = view.index
        if X is None:
            queries: Iterator[Row] = map(tuple, index.rows)
        else:
            queries = inputs.float_rows(X, "query", fitted.space.width, fitted.names)
        answers = []
        for i, query in enumerate(queries):
            if view.moves_rows and X is not None:
                query = view.place(query, f"query {i}")
            try:
                answers.append(answer(index, query, i if X is None else -1))
            except ValueError as error:
                raise ValueError(f"query {i}: {error}") from error
        return answers

    def _wants_arrays(self, X: Any) -> bool:
        return self._fitted.gives_arrays() if X is None else inputs.is_array(X)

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
        """Change constructor arguments; metric, p, algorithm and scale wait for the next fit."""
        known = self.get_params()
        for name in params:
            if name not in known:
                raise ValueError(f"{name!r} is not a parameter; use one of {', '.join(known)}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.get_params().items())
        return f"{type(self).__name__}({arguments})"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags  # Only scikit-learn calls this method.

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))

    # Pickling: plain data only, so that the search code is free to change

    def __getstate__(self) -> dict[str, Any]:
        params = {name: plain(value) for name, value in vars(self).items() if name != "_fitted"}
        if not self.__sklearn_is_fitted__():
            return {"format": PICKLE_FORMAT, "params": params}
        fitted, space = self._fitted, self._fitted.space
        layout = struct.Struct(f"<{space.width}d")
        return {
            "format": PICKLE_FORMAT,
            "params": params,
            "settings": {name: plain(value) for name, value in fitted.settings.items()},
            "width": space.width,
            "rows": b"".join([layout.pack(*row) for row in space.given_rows()]),
            "labels": fitted.labels,
            "scaling": space.view().scaling,
            "names": fitted.names,
            "arrays": fitted.arrays,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.get("format") != PICKLE_FORMAT:
            raise ValueError(
                f"this model was stored in format {state.get('format')!r}, and this pyknn reads "
                f"format {PICKLE_FORMAT}; upgrade pyknn"
            )
        vars(self).update(state["params"])
        if "rows" in state:
            rows = struct.iter_unpack(f"<{state['width']}d", state["rows"])
            fitted = Fitted(
                rows, state["settings"], state["names"], state["arrays"], state["scaling"]
            )
            self._keep_labels(fitted, state["labels"])
            self._fitted = fitted


def plain(value: Any) -> Any:
    """A NumPy scalar, such as a grid search's k, as a Python one: it opens without NumPy."""
    return value.item() if inputs.is_array(value) and getattr(value, "ndim", 1) == 0 else value


def check_radius(radius: Any) -> float:
    try:
        reach = float("inf") if radius == float("inf") else check_number(radius)
    except (TypeError, ValueError) as error:
        raise type(error)(f"radius is {radius!r}; give a number, 0 or more") from None
    if reach < 0:
        raise ValueError(f"radius is {radius!r}; give a number, 0 or more")
    return reach
