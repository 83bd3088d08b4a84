import sys

import numpy as np
import pytest
import sklearn
from scipy import sparse
from sklearn import neighbors as theirs
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.utils import estimator_checks

import pyknn

X, y = load_breast_cancer(return_X_y=True)  # Real measurements, with no tied distances.
TRAIN, TEST = slice(40, None), slice(40)
METRICS = [{"metric": name} for name in ("euclidean", "manhattan", "chebyshev", "cosine")]


def tie_free(options, k):
    """The test rows whose k + 1 nearest distances all differ clearly."""
    distances = (
        theirs.NearestNeighbors(n_neighbors=k + 1, **options).fit(X[TRAIN]).kneighbors(X[TEST])[0]
    )
    keep = (np.diff(distances) > 1e-7 * distances[:, 1:]).all(axis=1)
    assert keep.sum() >= 20
    return X[TEST][keep]


@pytest.mark.parametrize("weights", ["uniform", "distance", lambda d: 1 / (1 + d)])
@pytest.mark.parametrize("options", [*METRICS, {"p": 1}, {"p": 3}], ids=str)
def test_agrees_with_scikit_learn(options, weights):
    queries = tie_free(options, 4)
    shared = {"n_neighbors": 4, "weights": weights, **options}
    ours = pyknn.KNeighborsClassifier(**shared, tie_break="smallest").fit(X[TRAIN], y[TRAIN])
    other = theirs.KNeighborsClassifier(**shared).fit(X[TRAIN], y[TRAIN])
    (distances, indices), expected = ours.kneighbors(queries), other.kneighbors(queries)
    assert indices.tolist() == expected[1].tolist()
    assert distances == pytest.approx(expected[0], rel=1e-8)
    assert ours.predict(queries).tolist() == other.predict(queries).tolist()
    assert ours.predict_proba(queries) == pytest.approx(other.predict_proba(queries))
    target, truth = X[TRAIN, 4], queries[:, 4]
    ours, other = (m.KNeighborsRegressor(**shared).fit(X[TRAIN], target) for m in (pyknn, theirs))
    assert ours.predict(queries) == pytest.approx(other.predict(queries))
    scores = [m.score(queries, truth, sample_weight=queries[:, 0]) for m in (ours, other)]
    assert scores[0] == pytest.approx(scores[1])


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_hamming_agrees_where_ties_cannot_matter(weights):
    """Hamming distances always tie on real data, so let every row vote."""
    rows, shared = X[:60].round(), {"n_neighbors": 50, "metric": "hamming", "weights": weights}
    ours, other = (
        m.KNeighborsClassifier(**shared).fit(rows[10:], y[10:60]) for m in (pyknn, theirs)
    )
    assert ours.kneighbors(rows)[0].tolist() == other.kneighbors(rows)[0].tolist()
    assert ours.predict_proba(rows) == pytest.approx(other.predict_proba(rows))


@pytest.mark.parametrize(
    ("scale", "scaler"), [("minmax", MinMaxScaler), ("standard", StandardScaler)]
)
def test_scale_does_what_a_scaler_does(scale, scaler):
    ours = pyknn.NearestNeighbors(scale=scale).fit(X[TRAIN])
    fitted = scaler().fit(X[TRAIN])
    other = theirs.NearestNeighbors().fit(fitted.transform(X[TRAIN]))
    assert ours.kneighbors(X[TEST])[0] == pytest.approx(
        other.kneighbors(fitted.transform(X[TEST]))[0]
    )


def test_radius_neighbors():
    ours, other = (m.NearestNeighbors(radius=40).fit(X[TRAIN]) for m in (pyknn, theirs))
    found, expected = (m.radius_neighbors(X[TEST], sort_results=True)[1] for m in (ours, other))
    assert [row.tolist() for row in found] == [row.tolist() for row in expected]


@pytest.mark.parametrize(
    "use",
    [
        lambda model: clone(model).fit(X, y).score(X[TEST], y[TEST]),
        lambda model: cross_val_score(model, X, y, scoring="roc_auc", cv=2),
        lambda model: cross_val_predict(model, X, y, method="predict_proba", cv=2),
        lambda model: (
            GridSearchCV(
                make_pipeline(StandardScaler(), model),
                {"kneighborsclassifier__n_neighbors": np.array([1, 7])},
                cv=2,
            )
            .fit(X, y)
            .cv_results_["mean_test_score"]
        ),
    ],
    ids=["clone", "roc_auc", "cross_val_predict", "grid search over a pipeline"],
)
def test_scikit_learns_tools(use):
    assert use(pyknn.KNeighborsClassifier()) == pytest.approx(use(theirs.KNeighborsClassifier()))


@pytest.mark.parametrize("routing", [False, True])
def test_a_pipeline_is_scored_on_stratified_folds(routing):
    pipeline = make_pipeline("passthrough", pyknn.KNeighborsClassifier(tie_break="smallest"))
    with sklearn.config_context(enable_metadata_routing=routing):
        scores = cross_val_score(pipeline, *load_iris(return_X_y=True), cv=3, error_score="raise")
    assert scores.mean() > 0.96


@pytest.mark.parametrize(
    "kind", ["KNeighborsClassifier", "KNeighborsRegressor", "NearestNeighbors"]
)
@pytest.mark.filterwarnings("ignore:Parameter p is found")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"algorithm": "ball_tree", "leaf_size": 3, "n_jobs": -1, "metric_params": {}},
        {"metric_params": {"p": 3}},
        {"metric": lambda a, b, unit: abs(a - b).sum() / unit, "metric_params": {"unit": 7}},
    ],
)
def test_their_parameters_are_ours(kind, options):
    other = getattr(theirs, kind)(**options).fit(X[:50], y[:50])
    ours = getattr(pyknn, kind)(**other.get_params()).fit(X[:50], y[:50])
    assert ours.kneighbors(X[50:55])[0] == pytest.approx(other.kneighbors(X[50:55])[0])


@pytest.mark.parametrize("mode", ["connectivity", "distance"])
@pytest.mark.parametrize("graph", ["kneighbors_graph", "radius_neighbors_graph"])
def test_graphs(graph, mode, monkeypatch):
    models = [m.NearestNeighbors(radius=60).fit(X[:50]) for m in (pyknn, theirs)]
    ours, other = (getattr(model, graph)(mode=mode).toarray() for model in models)
    assert ours == pytest.approx(other) and ours.any()
    with pytest.raises(ValueError, match="mode is 'other'"):
        getattr(models[0], graph)(mode="other")
    monkeypatch.delitem(sys.modules, "scipy.sparse")
    with pytest.raises(ValueError, match="import scipy.sparse first"):
        getattr(models[0], graph)()


EXPECTED_FAILURES = {
    "check_classifiers_regression_target": "any hashable is a label, so 0.5 is one too",
    "check_supervised_y_no_nan": "any hashable but NaN is a label, so infinity is one too",
    "check_complex_data": "our error names the row and column in place of their words",
    "check_dtype_object": "our TypeError names the row and column in place of float()'s words",
}


@pytest.mark.skipif(sklearn.__version__.startswith("1.5"), reason="on_fail came in 1.6")
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "model",
    [
        pyknn.KNeighborsClassifier(tie_break="smallest"),
        pyknn.KNeighborsRegressor(),
        pyknn.NearestNeighbors(),
    ],
    ids=lambda model: type(model).__name__,
)
def test_check_estimator(model):
    results = estimator_checks.check_estimator(model, on_fail=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert failed.keys() <= EXPECTED_FAILURES.keys(), failed
    if isinstance(model, pyknn.KNeighborsClassifier):
        assert failed.keys() == EXPECTED_FAILURES.keys()
        assert sum(result["status"] == "passed" for result in results) >= 50


@pytest.mark.parametrize("kind", ["KNeighborsClassifier", "KNeighborsRegressor"])
def test_a_model_that_was_fitted_on_arrays_gives_arrays_for_lists(kind):
    model = getattr(pyknn, kind)(1).fit(np.array([[0], [7]]), np.array([0, 1]))
    assert (model.predict([[6]]) == 1).all() and not model.predict([[0]])
    assert model.kneighbors([[6]])[1].shape == model.radius_neighbors([[6]], 1)[1][0][None].shape


def test_a_search_on_lists_chooses_as_scikit_learn_does():
    searches = [
        GridSearchCV(m.KNeighborsClassifier(), {"n_neighbors": [1, 9]}, scoring="roc_auc", cv=2)
        for m in (pyknn, theirs)
    ]
    ours, other = (search.fit(X[:200].tolist(), y[:200].tolist()) for search in searches)
    assert ours.best_params_ == other.best_params_ == {"n_neighbors": 9}
    assert ours.best_score_ == pytest.approx(other.best_score_)


@pytest.mark.filterwarnings("ignore:A column-vector y")
def test_a_column_of_targets_gives_a_column_of_predictions():
    ours, other = (m.KNeighborsRegressor().fit(X[TRAIN], X[TRAIN, :1]) for m in (pyknn, theirs))
    assert ours.predict(X[TEST]).shape == (40, 1)
    assert ours.predict(X[TEST]) == pytest.approx(other.predict(X[TEST]))
    assert ours.score(X[TEST], X[TEST, :1]) == pytest.approx(other.score(X[TEST], X[TEST, :1]))


@pytest.mark.parametrize(
    ("step", "rows"),
    [
        (TfidfVectorizer(), ["red apple", "green apple pie", "blue sea", "deep blue sea"]),
        (OneHotEncoder(), [["a", "x"], ["a", "y"], ["b", "z"], ["c", "z"]]),
    ],
)
def test_a_step_that_gives_a_sparse_matrix(step, rows):
    pipeline = make_pipeline(step, pyknn.KNeighborsClassifier(2)).fit(rows, list("aabb"))
    assert pipeline.predict_proba(rows).tolist() == [[1, 0], [1, 0], [0, 1], [0, 1]]


def test_a_sparse_matrix_that_would_not_fit_is_refused_at_once():
    with pytest.raises(ValueError, match="at most 50,000,000 values.*TruncatedSVD"):
        pyknn.NearestNeighbors().fit(sparse.coo_matrix((10**5, 10**6)))


def test_k_and_the_radius_may_wait_for_the_query():
    model = pyknn.NearestNeighbors(n_neighbors=None, radius=None).fit([[0], [5]])
    assert model.kneighbors([[4]], 1) == model.radius_neighbors([[4]], 2) == ([[1]], [[1]])
    with pytest.raises(TypeError, match="k is None"):
        model.kneighbors([[4]])
