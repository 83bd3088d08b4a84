import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics, model_selection, neighbors

from pyknn import KNeighborsClassifier, KNeighborsRegressor, evaluate, leave_one_out


def blobs(count=90, apart=1.5, seed=0):
    """Shuffled rows of three classes. The last column is noise with a large spread."""
    rng = random.Random(seed)
    y = [rng.randrange(3) for _ in range(count)]
    return [[rng.gauss(apart * c, 1), rng.gauss(apart * c, 1), rng.gauss(0, 50)] for c in y], y


def subjects(count=30, each=6, seed=0):
    """Several rows for each subject, in order, with labels that are pure noise."""
    rng = random.Random(seed)
    people = [([rng.gauss(0, 1) for _ in range(4)], rng.choice("ab")) for _ in range(count)]
    X = [[rng.gauss(x, 0.1) for x in centre] for centre, _ in people for _ in range(each)]
    groups = [i // each for i in range(len(X))]
    return X, [people[group][1] for group in groups], groups


def test_the_winner_is_the_best_of_leave_one_out():
    X, y = blobs()
    model = KNeighborsClassifier(2, metric="manhattan")
    report = evaluate(model, iter(X), iter(y))
    assert list(report.results) == [None, "minmax", "standard"]
    for scale, errors in report.results.items():
        other = KNeighborsClassifier(metric="manhattan", scale=scale)
        assert errors == leave_one_out(other, X, y, range(1, 16))
    least = min((n, k) for errors in report.results.values() for k, n in errors.items())
    assert (report.errors, report.k) == least and report.scale and report.error == least[0] / 90
    winner = KNeighborsClassifier(report.k, metric="manhattan", scale=report.scale).fit(X, y)
    assert report.model.get_params() == winner.get_params()
    assert report.model.predict(X) == winner.predict(X)
    assert (model.n_neighbors, model.scale, hasattr(model, "classes_")) == (2, None, False)
    assert report.beats_guessing and report.error_by_runs is report.telling_column is None


def test_groups_and_the_figures_agree_with_scikit_learn():
    X, y, groups = subjects()
    report = evaluate(
        KNeighborsClassifier(), np.array(X), np.array(y), ks=7, scales=[None], groups=groups
    )
    folds = model_selection.LeaveOneGroupOut()
    theirs = model_selection.cross_val_predict(
        neighbors.KNeighborsClassifier(7), X, y, groups=groups, cv=folds
    )
    assert report.confusion == Counter(zip(y, theirs))
    precision, recall, _, _ = metrics.precision_recall_fscore_support(y, theirs)
    assert report.precision == dict(zip("ab", precision))
    assert report.recall == dict(zip("ab", recall))
    assert report.baseline == min(Counter(y).values()) / 180
    by_subject = (theirs != y).reshape(30, 6).mean(axis=1)
    assert report.standard_error == pytest.approx(by_subject.std(ddof=1) / 30**0.5)
    assert not report.beats_guessing and "not clearly better" in str(report)


def test_a_regressor_gets_mean_squared_errors():
    X, _ = blobs()
    y = np.array([a + b for a, b, _ in X])
    report = evaluate(KNeighborsRegressor(), X, y)
    squares = (report.model.predict(None) - y) ** 2
    assert report.error == pytest.approx(squares.mean())
    assert report.standard_error == pytest.approx(squares.std(ddof=1) / 90**0.5)
    assert report.baseline == pytest.approx(y.var()) and not report.confusion


def test_the_result_line_has_the_figure_by_runs():
    X, y, _ = subjects()
    report = evaluate(KNeighborsClassifier(), X, y)
    assert report.error < 0.02 and report.error_by_runs > 0.15
    (line,) = [line for line in str(report).splitlines() if line.startswith("Best")]
    assert line.endswith(f"but {report.error_by_runs:.1%} by runs")


def test_a_column_that_gives_the_label_is_named():
    frame = pd.DataFrame(blobs()[0], columns=["a", "change", "c"])
    assert "change alone gives" in str(evaluate(KNeighborsClassifier(), frame, frame.change > 1))
    assert evaluate(KNeighborsRegressor(), frame, frame.c * 2 + 1).telling_column == 2
