"""Turning scikit-learn's fitted models into pyknn's, without importing scikit-learn."""

from __future__ import annotations

from typing import Any

from ..estimators import KNeighborsClassifier, KNeighborsRegressor, Neighbors
from .records import Row

# A scaler turns x into (x - a) / b * c + d. It is a list of a, b, c and d for every column.
Scaler = list[Row]


def unwrap(model: Any) -> tuple[Neighbors, list[Scaler], list[Any] | None]:
    """Return a pyknn estimator, the scalers that come before it, and their column names."""
    *scalers, last = steps_of(model) or [None]
    names = getattr([*scalers, last][0], "feature_names_in_", None)
    before = list(map(scaler_of, scalers))
    if isinstance(last, Neighbors):
        return last, before, list(names) if before and names is not None else None
    return estimator_of(last), before, None if names is None else list(names)


def steps_of(model: Any) -> list[Any]:
    """Return the steps of a model as one flat list. A pipeline may hold other pipelines."""
    if kind_of(model) == "Pipeline":
        return [inner for _, step in model.steps for inner in steps_of(step)]
    return [] if model in (None, "passthrough") else [model]


def kind_of(step: Any) -> str:
    """Return the name of one of scikit-learn's own classes, or else an empty string.

    A user's subclass does not count, because it may give other answers.
    """
    is_theirs = type(step).__module__.startswith("sklearn.")
    return type(step).__name__ if is_theirs else ""


def check_step(step: Any, kinds: tuple[str, str]) -> None:
    """Refuse a step that is not a fitted one of these kinds."""
    if kind_of(step) not in kinds:
        raise TypeError(
            f"a {type(step).__name__} cannot be exported; give a pyknn estimator, scikit-learn's "
            "KNeighborsClassifier or KNeighborsRegressor, or a whole Pipeline in which only "
            "StandardScaler or MinMaxScaler comes before one of them"
        )
    if not hasattr(step, "n_features_in_"):
        raise ValueError(f"this {kind_of(step)} is not fitted yet; call fit first")


def scaler_of(step: Any) -> Scaler:
    """Return a scaler that rounds as this step does, so that a training row is at distance 0."""
    check_step(step, ("StandardScaler", "MinMaxScaler"))
    zeros, ones = [0.0] * step.n_features_in_, [1.0] * step.n_features_in_
    if kind_of(step) == "StandardScaler":
        means = step.mean_.tolist() if step.with_mean else zeros
        return [means, step.scale_.tolist() if step.with_std else ones, ones, zeros]
    if step.clip:
        raise ValueError("a MinMaxScaler with clip=True cannot be exported; fit it without")
    return [zeros, ones, step.scale_.tolist(), step.min_.tolist()]


def estimator_of(model: Any) -> Neighbors:
    """Return a pyknn estimator with the same rows. scikit-learn keeps them in private names."""
    check_step(model, ("KNeighborsClassifier", "KNeighborsRegressor"))
    if model._y.ndim != 1:
        raise ValueError("a model of several outputs cannot be exported; fit one on each flat y")
    options = {"n_neighbors": model.n_neighbors, "weights": model.weights}
    options.update(metric=model.effective_metric_, metric_params=model.effective_metric_params_)
    if kind_of(model) == "KNeighborsRegressor":
        return KNeighborsRegressor(**options).fit(model._fit_X, model._y)
    classifier = KNeighborsClassifier(tie_break="smallest", **options)
    return classifier.fit(model._fit_X, model.classes_[model._y])
