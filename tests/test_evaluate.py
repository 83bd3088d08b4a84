import random
from collections import Counter

import believable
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
    precision, recall, _, _ = metrics.precision_recall_fscore_support(y, theirs, average=None)
    assert report.precision == dict(zip("ab", precision))
    assert report.recall == dict(zip("ab", recall))
    assert report.baseline == min(Counter(y).values()) / 180
    by_subject = (theirs != y).reshape(30, 6).mean(axis=1)
    assert report.standard_error == pytest.approx(by_subject.std(ddof=1) / 30**0.5)
    assert not report.beats_guessing and "not clearly better" in str(report)


@pytest.mark.filterwarnings("ignore:A column-vector y")
def test_a_regressor_gets_mean_squared_errors():
    X, _ = blobs()
    y = np.array([[a + b] for a, b, _ in X])
    report = evaluate(KNeighborsRegressor(), X, y)
    assert report.scale and report.model.predict(X).shape == (90, 1)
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


def test_a_category_that_gives_the_label_is_named_and_needs_no_scaling():
    rng = random.Random(0)
    X = [[rng.choice("pq"), f"town {rng.randrange(20)}"] for _ in range(150)]
    y = [town[-1] < "5" for _, town in X]
    report = evaluate(KNeighborsClassifier(categorical_features="auto"), X, y)
    assert report.telling_column == 1 and list(report.results) == [None]


def test_equal_values_in_a_table_sorted_by_label_tell_nothing():
    rows = sorted(zip(*blobs()), key=lambda row: row[1])
    X, y = [[1, *row] for row, _ in rows], [label for _, label in rows]
    report = evaluate(KNeighborsClassifier(), X, y)
    assert report.beats_guessing and report.telling_column is report.error_by_runs is None


def test_runs_end_where_the_subject_changes():
    X, y, groups = subjects(40, 7)
    by_subject = evaluate(KNeighborsClassifier(), X, y, ks=1, scales=[None], groups=groups)
    report = evaluate(KNeighborsClassifier(), X, y, ks=1, scales=[None])
    assert report.error_by_runs == pytest.approx(by_subject.error, abs=0.08)


def test_having_fewer_rows_to_learn_from_is_not_taken_for_order():
    X = [[x] for x in random.Random(0).sample(range(2000), 2000)]
    report = evaluate(KNeighborsRegressor(), X, [x for (x,) in X], ks=2, scales=[None])
    assert report.error < 0.01 and report.error_by_runs is None


def test_a_copy_in_another_group_has_no_vote():
    X, y, groups = subjects()
    X, y = X + X[::6], y + y[::6]
    groups += range(100, 130)
    model, options = KNeighborsClassifier(), {"ks": 1, "scales": [None], "groups": groups}
    report, points = evaluate(model, X, y, **options), np.array(X)
    distances = metrics.pairwise_distances(points, metric="cityblock")
    hidden = (distances == 0) | np.equal.outer(groups, groups)
    nearest = np.where(hidden, np.inf, metrics.pairwise_distances(points)).argmin(axis=1)
    assert report.losses == [y[i] != label for i, label in zip(nearest, y)]
    assert (report.copied_rows, report.copies_vote) == (60, False)


@pytest.mark.parametrize("missing", [np.nan, pd.NA])
def test_a_row_whose_group_is_missing_does_not_vote_for_itself(missing):
    X, y = [[0], [1], [2], [3]], "abab"
    report = evaluate(KNeighborsClassifier(), X, y, ks=1, groups=[missing, 1, 2, 3])
    assert report.errors == 4


def test_small_and_awkward_tables_get_a_report():
    rng = random.Random(0)
    for _ in range(150):
        count = rng.randint(2, 14)
        X = [[rng.randrange(3), rng.choice([None, 0, 1.5])] for _ in range(count)]
        y, groups = ([rng.randrange(4) for _ in X] for _ in "yg")
        kind = rng.choice([KNeighborsClassifier, KNeighborsRegressor])
        model = kind(impute="median", include_ties=rng.random() < 0.5)
        options = {"groups": rng.choice([None, groups]), "copies": rng.choice([None, True, False])}
        try:
            report = evaluate(model, X, y, **options)
        except ValueError as error:
            assert "no row is left to vote" in str(error) and count < 6
        else:
            assert f"Best: -k {report.k} " in str(report) and report.standard_error >= 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": "ab"}, "groups has 2 items, but X has 4 rows"),
        ({"groups": "aaaa"}, "no row is left to vote"),
        ({"groups": "aaab", "ks": 2}, "k is 2, but only 1 row"),
        ({"ks": []}, "ks is empty"),
        ({"ks": [0]}, "k is 0"),
        ({"scales": []}, "scales is empty"),
        ({"scales": [None, "zscore"]}, "scale is 'zscore'"),
        ({"scales": "minimax"}, "scale is 'minimax'"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        evaluate(KNeighborsClassifier(), [[0], [1], [2], [3]], "aabb", **options)


@pytest.mark.slow
def test_noise_gets_a_caveat_and_a_real_signal_gets_none():
    """So few tables can stray from a rate of 5%. believable.py holds 200 of each kind to it."""
    noise, signal = believable.misleading(range(28))
    assert sum(noise.values()) <= 2 and sum(signal.values()) <= 1
