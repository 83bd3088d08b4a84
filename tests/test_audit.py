"""The audits of searches and classifiers, and case files. sweep_audits.py has the slow audits."""

import json
import math
import random
from collections import Counter
from fractions import Fraction
from itertools import chain
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import BOOK, BUGS, CAUSES, SLIPS, by, squares
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from threadpoolctl import threadpool_limits

import pyknn
from pyknn import cli
from pyknn.errors import InputError
from pyknn.oracle import Oracle, audit, audit_classifier, families, metrics
from pyknn.oracle.casefiles import check_files
from pyknn.oracle.families import STAGES, Families
from pyknn.oracle.metrics import Rules
from pyknn.oracle.mistakes import CAUSES as WORDING

METRICS = "euclidean manhattan chebyshev cosine sqeuclidean hamming inner_product".split()
SMALL, TINY = {"max_rows": 70, "max_columns": 40}, {"max_rows": 9, "max_columns": 8}  # For speed.
FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def only(monkeypatch):
    """only(names) makes each family a stage, so that an audit ends at its first failure."""

    def only(names, stages="STAGES"):
        names = list(names)
        assert set(names) <= set(chain(*getattr(families, stages)))
        monkeypatch.setattr(f"pyknn.oracle.audits.{stages}", [[name] for name in names])

    return only


def estimator(kind, **options):
    return lambda data, queries, k: kind(n_neighbors=k, **options).fit(data).kneighbors(queries)[1]


def plain(metric, dtype, tie_order):
    """The usual formulas in one format. tie_order(n) gives each row's turn among its equals."""

    def search(data, queries, k):
        X = np.array(data, dtype)
        for q in np.array(queries, dtype):
            if metric == "cosine":
                distances = 1 - X @ q / np.sqrt((X * X).sum(1) * (q @ q))
            elif metric == "inner_product":
                distances = -(X @ q)
            elif metric in ("sqeuclidean", "hamming"):
                distances = ((X - q) ** 2 if metric != "hamming" else X != q).sum(1, dtype)
            else:
                power = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf}[metric]
                distances = np.linalg.norm(X - q, power, axis=1)
            assert distances.dtype == dtype
            yield np.lexsort((tie_order(len(X)), distances))[:k]

    return search


def check_found(name):
    """Check that a planted bug is caught, gets no wrong cause, and has a script that shows it."""
    search = BUGS[name]
    report = audit(search)
    causes = [failure.cause for failure in report.failures if failure.cause]
    assert not report and bool(causes) == (name in CAUSES), str(report)
    assert all(CAUSES[name] in cause for cause in causes), str(report)
    for failure in report.failures:
        pasted = {}
        exec(str(failure), pasted)
        case = pasted["data"], pasted["queries"], pasted["k"]
        assert case == (failure.data, failure.queries, failure.k) and len(str(failure)) < 600
        if failure.answers and name != "squared distances":
            oracle, answers = Oracle(failure.data), search(*case)
            assert not all(oracle.check(q, failure.k, a) for q, a in zip(failure.queries, answers))


@pytest.mark.parametrize("name", ["axis=0", "k + 1", "from 1", "one answer", "tail of 64"])
@pytest.mark.slow
def test_some_planted_bugs_are_caught_and_minimised(name, only):
    only(["basics", "rows"])
    check_found(name)


def test_a_fault_of_a_batch_keeps_the_batch(only):
    only(["batches"])
    (failure,) = audit(lambda X, Q, k: by()(X, Q, k)[:32] + [[0]] * (len(Q) - 32)).failures
    assert "query 32, in a batch of 33: " in failure.reason and "] * 33\n" in str(failure)


@pytest.mark.parametrize("metric", ["cosine", "euclidean", "inner_product"])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # A row of zeros has no cosine.
def test_a_tolerance_passes_a_right_search_and_no_plain_fault(metric, only):
    only(["basics", "offsets"])
    options = {"metric": metric, "tolerance": 0.001, **TINY}
    assert "tolerance of 0.001" in str(audit(plain(metric, "f4", np.arange), **options))
    assert not audit(BUGS["first row"], **options)


def test_a_short_row_beside_a_long_one_shows_scikit_learns_float32_cosine(only):
    only(["scales"])

    def search(data, queries, k):
        similar = cosine_similarity(np.float32(queries), np.float32(data))
        return (-similar).argsort()[:, :k]

    oracle = Oracle([[3e-7, 0], [1, 1]], metric="cosine", precision="float32")
    assert not oracle.check([1, 0], 1, search([[3e-7, 0], [1, 1]], [[1, 0]], 1)[0])
    assert not audit(search, metric="cosine", precision="float32", **SMALL)


def test_limits_are_kept_and_a_pass_says_what_it_covered(only):
    only(["columns", "embeddings"])
    report = audit(BUGS["127 columns"], max_rows=20, max_columns=127)
    assert report and "rows, their order; by euclidean at float64" in str(report)
    assert "Up to 20 rows, 127 columns, 2,540 values, 12 queries" in repr(report)
    assert not audit(BUGS["127 columns"], max_rows=20, max_columns=128)
    with pytest.raises(ValueError, match="limit on rows is 0"):
        audit(by(), max_rows=0)


def test_distances_are_checked_in_either_place(only):
    only(["basics", "signs"])

    def pair(data, queries, k):
        return cKDTree(data).query(queries, k)

    assert "their distances" in str(audit(lambda *case: pair(*case)[::-1], **TINY))
    assert audit(lambda *case: tuple(by()(*case)), **TINY)  # Two answers are no such pair.
    assert "which is its square" in str(audit(BUGS["squared distances"]))
    assert audit(BUGS["squared distances"], metric="sqeuclidean", precision="float32", **TINY)


def test_a_cause_is_found_for_another_metric_and_without_order():
    report = audit(by(lambda X, q: X @ q), metric="inner_product", ordered=False)
    assert "# Cause: the rows are taken farthest first." in str(report)
    assert "explain" not in str(report)


def test_scikit_learn_brute_is_flagged_in_a_few_rows(only):
    only(["offsets"])
    with threadpool_limits(1):  # Its threads spin on a busy machine.
        report = audit(estimator(NearestNeighbors, algorithm="brute"))
    assert not report and report.failures[0].queries == [[1_700_000_008]]
    assert all(len(failure.data) <= 5 for failure in report.failures)
    assert report.failures[0].cause_key == "dot_product_form"
    assert report.failures[0].reason in repr(report) and len(repr(report)) < 240


def test_exact_arithmetic_passes_at_exact_precision(only):
    only(["basics", "offsets", "scales", "near_ties"])

    def search(data, queries, k):
        def angle(row, query):
            dot = sum(x * y for x, y in zip(row, query))
            return Fraction(-dot * abs(dot), sum(x * x for x in row))

        return [sorted(range(len(data)), key=lambda i: angle(data[i], q))[:k] for q in queries]

    assert audit(search, metric="cosine", precision="exact", **TINY)


@pytest.mark.parametrize(
    ("rules", "is_held"),
    [
        (Rules("cosine", "float32", 0.01), lambda x: abs(x) <= 1 and float(np.float32(x)) == x),
        (Rules("euclidean", "float64", 0.01), lambda x: abs(x) <= 1),
        (Rules("hamming", "exact"), lambda x: type(x) is int and x in (0, 1, 2)),
    ],
)
def test_every_case_keeps_to_the_format_and_the_limits(rules, is_held):
    cases = Families(rules, max_rows=3, max_columns=2)
    for case in chain(*map(cases.family, chain(*STAGES))):
        rows = case.data + case.queries
        assert 1 <= case.k <= len(case.data) <= 3 and {*map(len, rows)} in ({1}, {2})
        assert all(map(is_held, set(chain(*rows))))
        assert rules.metric != "cosine" or all(map(any, rows))


def test_a_close_vote_has_one_winner_and_does_not_depend_on_earlier_cases():
    fresh, used = Families(Rules()), Families(Rules())
    list(used.labelled("ties"))
    cases = list(fresh.labelled("close_votes"))
    assert cases == list(used.labelled("close_votes"))
    for _, case in cases:
        data, (query,), k, labels = case.data, case.queries, case.k, case.labels
        order = sorted(range(len(data)), key=lambda i: math.dist(data[i], query))
        (_, most), (_, second), *_ = Counter(labels[i] for i in order[:k]).most_common()
        assert most == second + 1


def test_a_k_beyond_the_rows_may_be_refused_or_padded_but_not_faked(only):
    only([])

    def beyond(extra):
        return lambda X, Q, k: [[*ids, *extra(k - len(X))] for ids in by()(X, Q, k)]

    assert audit(beyond(lambda n: [])) and audit(beyond(lambda n: [-1] * n))
    assert audit(lambda X, Q, k: 1 / 0)
    (failure,) = audit(beyond(lambda n: [0] * n)).failures
    assert (failure.reason, len(failure.data), failure.k) == ("row 0 is repeated", 1, 2)


def test_a_row_of_zeros_may_be_refused_or_ranked_late_by_cosine(only):
    only([])

    def zeros_at(distance):
        return by(lambda X, q: np.nan_to_num(cdist([q], X, "cosine")[0], nan=distance()))

    for distance in (lambda: 1, lambda: np.inf, lambda: 1 / 0):
        assert audit(zeros_at(distance), metric="cosine")
    (failure,) = audit(zeros_at(lambda: 0), metric="cosine").failures
    assert failure.kind == "zeros" and len(failure.data) == 2


@pytest.mark.parametrize("precision", ["float32", "float64"])
@pytest.mark.slow
def test_a_shortlist_in_a_lower_precision_is_caught(precision, only):
    only(["near_ties"])

    def distances(X, q):
        shortlist = squares(np.float16(X), np.float16(q)).argsort(kind="stable")[:14]
        return np.where(np.isin(np.arange(len(X)), shortlist), squares(X, q), np.inf)

    def search(data, queries, k):
        return by(distances if k == 1 else squares)(data, queries, k)

    (failure,) = audit(search, precision=precision).failures
    assert len(failure.data) == 15 and "is left out" in failure.reason


def test_a_new_metric_takes_one_record(monkeypatch, only):
    only(["basics", "ties"])

    def canberra(a, b):
        return sum(abs(x - y) / (abs(x) + abs(y)) for x, y in zip(a, b) if x or y)

    def key(a, b, over):
        return Fraction(canberra(map(Fraction, a), b))

    record = metrics.Metric(key, roundings=lambda d: d + 2, scan=canberra)
    monkeypatch.setitem(metrics.METRICS, "canberra", record)
    assert audit(by(lambda X, q: cdist([q], X, "canberra")[0]), metric="canberra", **TINY)
    assert not audit(by(), metric="canberra", **TINY)


def test_order_may_be_waived(only):
    only(["basics"])
    assert audit(BUGS["unsorted"], ordered=False, **TINY) and not audit(BUGS["unsorted"])


def test_changing_the_input_is_a_fault():
    def search(data, queries, k):
        queries[0] = np.array(queries[0] * 2)

    assert "it changed the queries" in str(audit(search))
    assert "it changed the data" in str(audit(BUGS["changes its input"]))


def test_an_exception_is_a_failure_and_stays_text():
    def search(data, queries, k):
        raise KeyError("\x1b[2J") if len(data) < 2 else SystemExit("one\ntwo")

    report = audit(search)
    assert "it raised KeyError" in str(report) and "\x1b" not in str(report) + repr(report)
    assert "# Wrong: it raised SystemExit: one\\ntwo" in str(audit(lambda *_: search([1, 2], 0, 0)))
    with pytest.raises(TypeError, match="must be a function"):
        audit(NearestNeighbors())
    with pytest.raises(TypeError, match="must be a function"):
        audit_classifier("classify0")


# Classifiers


def defined(source):
    names = {"math": math}
    exec(source, names)
    return names["classify0"]


def check_slip(old, new, cause, step):
    """Check that an edit of the book's code is caught, and gets the right cause or none."""
    assert BOOK.count(old) == 1
    report = audit_classifier(defined(BOOK.replace(old, new)), arrays=True)
    named = [failure for failure in report.failures if failure.cause]
    assert not report and bool(named) == bool(cause), str(report)
    assert all(cause in f.cause and f.step == step and len(f.data) <= 6 for f in named), str(report)


@pytest.mark.parametrize("number", [0, 4, 8, 12, 18, 38])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # Roots of negative sums.
def test_some_faulty_classifiers_are_caught(number, only):
    only(["basics", "samples"], "CLASSIFIER_STAGES")
    check_slip(*SLIPS[number])


def test_a_classifiers_failure_can_be_pasted():
    classify0 = defined(BOOK.replace(", reverse=True", ""))
    report, names = audit_classifier(classify0, arrays=True), {}
    exec(str(report), names)
    data, labels, (query,), k = map(names.get, ["data", "labels", "queries", "k"])
    assert len(data) == k == 3 and labels.count(classify0(query, data, labels, k)) == 1
    assert f"array({data.tolist()}); labels = {labels}" in repr(report)


def test_a_failure_holds_the_exception():
    (failure,) = audit_classifier(lambda *_: 1 / 0, group="ordinary").failures
    assert failure.kind == "raised" and isinstance(failure.error, ZeroDivisionError)
    assert failure.error.__traceback__ and failure.expected == failure.labels
    with pytest.raises(ValueError, match="group is 'hard'"):
        audit_classifier(pyknn.classify0, group="hard")


def test_scikit_learns_tree_classifier_takes_every_label():
    def classify0(inX, dataSet, labels, k):
        return KNeighborsClassifier(k, algorithm="kd_tree").fit(dataSet, labels).predict([inX])[0]

    for group in ("text_labels", "integer_labels"):
        assert audit_classifier(classify0, group=group, **TINY)


def test_a_missing_return_is_named():
    for report in audit(lambda *_: None), audit_classifier(lambda *_: None):
        assert report.failures[0].reason == "it returns None; is `return` missing?"


def test_each_step_is_in_the_trace():
    trace = str(pyknn.explain([0, 0], *pyknn.createDataSet(), 3))
    assert [cause.step for cause in WORDING.values() if cause.step not in trace] == []


@pytest.mark.slow
def test_an_exported_model_passes(only):
    only(["ties", "near_ties", "signs"], "CLASSIFIER_STAGES")
    modules = {}

    def exported(inX, dataSet, labels, k):
        names = modules.setdefault(repr((dataSet, labels, k)), {})
        if not names:
            exec(pyknn.export(pyknn.KNeighborsClassifier(k).fit(dataSet, labels)), names)
        return names["predict"](inX)

    assert audit_classifier(exported)


def test_a_store_passes_with_removed_and_filtered_rows_in_the_way(only):
    only(["matches", "duplicates", "ties", "offsets", "near_ties", "shapes", "embeddings"])

    def search(data, queries, k):
        store = pyknn.Store(metric="euclidean")
        for i, query in enumerate(queries[:3]):
            store.add(f"removed {i}", query, True)
            store.add(f"filtered {i}", query, False)
        for i, row in enumerate(data):
            store.add(i, row, True)
        for i in range(len(queries[:3])):
            store.remove(f"removed {i}")
        return [[hit.id for hit in store.search(query, k, where=bool)] for query in queries]

    assert audit(search, **SMALL)


@pytest.mark.parametrize("metric", ["cosine", "manhattan"])
def test_a_changing_store_agrees_with_the_oracle(metric):
    draw, store, held = random.Random(0), pyknn.Store(metric=metric), {}
    for turn in range(400):
        id, row = f"#{draw.randrange(120)}", draw.choices(range(1, 5), k=3)
        store.add(id, row, id)
        held[id] = row
        if turn % 3 == 2:
            store.remove(gone := draw.choice(list(held)))
            del held[gone]
        if turn % 20 == 0:
            oracle = Oracle(list(held.values()), metric=metric, ids=held)
            among = {id for id in held if draw.random() < 0.3}
            hits = store.search(row, 6, where=among.__contains__)
            assert oracle.check(
                row, 6, [h.id for h in hits], [h.distance for h in hits], among=among
            )
            radius = store.search(row, 9)[-1].distance
            hits = store.search(row, len(held), radius=radius, where=among.__contains__)
            assert oracle.check_radius(row, radius, [hit.id for hit in hits], among=among)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("metric", METRICS[:-1])
def test_the_estimators_vote_and_average_as_the_oracle_allows(metric, weights):
    draw, options = np.random.default_rng(0), {"metric": metric, "weights": weights}
    X, y = draw.integers(1, 5, (60, 3)).tolist(), draw.integers(0, 4, 60).tolist()
    queries, oracle = draw.integers(1, 7, (12, 3)).tolist(), Oracle(X, y, metric=metric)
    labels = pyknn.KNeighborsClassifier(4, **options).fit(X, y).predict(queries)
    values = pyknn.KNeighborsRegressor(4, **options).fit(X, y).predict(queries)
    for query, label, value in zip(queries, labels, values):
        assert label in oracle.admissible_labels(query, 4, weights)
        assert oracle.check_value(query, 4, value, weights)
        assert not oracle.check_value(query, 4, 3.01, weights)


# Case files

CASE = {"format": 1, "id": "a", "k": 1, "data": [[0], [5]], "queries": [[1], [4]]}
ANSWER = {"id": "a", "indices": [[0], [1]]}


def save(path, records):
    lines = [r if isinstance(r, str) else json.dumps(r) for r in records]
    path.write_text("".join(line + "\n" for line in lines), "utf-8", "surrogatepass")
    return str(path)


@pytest.mark.parametrize(("metric", "bits"), [("hamming", 64), ("inner_product", 32)])
def test_the_commands_round_trip(metric, bits, tmp_path, capsys, monkeypatch):
    for module in ("audits", "casefiles"):
        monkeypatch.setattr(f"pyknn.oracle.{module}.STAGES", [["basics"], ["embeddings"]])
    dtype = precision = f"float{bits}"
    limits = ["--max-rows", "9", "--max-columns", "8"]
    assert cli.run(["cases", "--metric", metric, "--precision", precision, *limits]) == 0
    lines = capsys.readouterr().out.splitlines()
    cases, seen, search = list(map(json.loads, lines)), [], plain(metric, dtype, np.arange)
    audit(
        lambda *case: seen.append(case) or search(*case), metric=metric, precision=precision, **TINY
    )
    assert seen[: len(cases)] == [(case["data"], case["queries"], case["k"]) for case in cases]
    answers = [
        {"id": case["id"], "indices": [found.tolist() for found in search(*problem)]}
        for case, problem in zip(cases, seen)
    ]
    command = ["check", save(tmp_path / "c", lines), save(tmp_path / "a", answers[::-1])]
    assert cli.run(command) == 0
    assert capsys.readouterr().out == f"all {len(cases)} answers are right\n"
    answers[1]["indices"][2] = answers[1]["indices"][3] = [7]
    save(tmp_path / "a", answers)
    assert cli.run(command) == 1
    assert "line 2: basics-2, query 2 (and 1 more): row 7 is out" in capsys.readouterr().out
    save(tmp_path / "a", answers[:-1])
    assert cli.run(command) == 2
    printed = capsys.readouterr()
    assert not printed.out and f"line {len(cases)}: " in printed.err


def test_wrong_answers_are_grouped_with_the_smallest_first(tmp_path, capsys):
    cases = [{**CASE, "id": n, "k": 2, "data": [[0], [1]] + [[9]] * n} for n in range(30, -1, -1)]
    answers = [{"id": n, "indices": [[0, 1], [0, 2 if n == 7 else 1]]} for n in range(31)]
    assert cli.run(["check", save(tmp_path / "c", cases), save(tmp_path / "a", answers)]) == 1
    unsorted, how_many, omitted, total = capsys.readouterr().out.splitlines()
    assert "line 1: 0, query 0 (and 1 more): row 1, at 0.0, is out of order" in unsorted
    assert how_many == "  30 answers have this kind of fault"
    assert "is left out" in omitted and total == "31 of 31 answers are wrong"


def test_format_1_still_opens():
    results = check_files(FIXTURES / "format1.cases.jsonl", FIXTURES / "format1.answers.jsonl")
    (reason,) = [verdict.reason for result in results for verdict in result.verdicts if not verdict]
    assert len(results) == 4
    assert reason == "row 1, at 0.0, is left out, but is nearer than row 0, at 1.0"


def test_an_error_in_place_of_an_answer_is_a_failed_case(tmp_path, capsys):
    answers = [{"id": "a", "error": "out of\nmemory"}, {**ANSWER, "id": "b"}]
    cases = [CASE, {**CASE, "id": "b"}]
    assert cli.run(["check", save(tmp_path / "c", cases), save(tmp_path / "a", answers)]) == 1
    fault, total = capsys.readouterr().out.splitlines()
    assert fault.endswith("reports an error: out of\\nmemory") and total.startswith("1 of 2")


def test_files_as_a_windows_shell_saves_them(tmp_path):
    for name, record in [("c", CASE), ("a", {**CASE, **ANSWER})]:
        (tmp_path / name).write_bytes(f"{json.dumps(record)}\r\n\r\n".encode("utf-16"))
    command = ["check", str(tmp_path / "c"), str(tmp_path / "a")]
    assert cli.run(command) == 2 and cli.run([*command, "--encoding", "utf-16"]) == 0


@pytest.mark.parametrize(
    ("cases", "answers", "message"),
    [
        ([], [], "c has no cases"),
        ([CASE], [], "c, line 1: .*a has no answer with the id 'a'"),
        ([CASE], [ANSWER, ANSWER], "a, line 2: line 1 has the same id"),
        ([CASE], [ANSWER, {"id": 7}], "a, line 2: .*c has no case with the id 7"),
        ([CASE], ["", '{"id": "a", "indices": [[0], [1'], "a, line 2, character 33"),
        ([CASE], ["[" * 100_000], "a, line 1: "),
        ([CASE], [[[0], [1]]], 'a, line 1: give a JSON object whose "id"'),
        ([CASE], [{"id": "a"}], 'a, line 1: "indices" is missing'),
        ([CASE], [{**ANSWER, "indices": [[0]]}], "a, line 1: there are 1 answers for 2 queries"),
        ([CASE], [{**ANSWER, "indices": [0, 1]}], 'a, line 1: "indices", item 0'),
        ([CASE], [{**ANSWER, "indices": [[0], [True]]}], 'a, line 1: "indices", item 1'),
        ([CASE], [{**ANSWER, "distances": [[1]]}], "a, line 1: there are 1 answers for 2"),
        ([CASE], [{**ANSWER, "distance": [[9], [9]]}], "a, line 1: 'distance' is not a known key"),
        ([{**CASE, "format": 2}], [ANSWER], "c, line 1: the format is 2.*upgrade pyknn"),
        ([{**CASE, "queries": []}], [ANSWER], 'c, line 1: "queries" must be a list'),
        ([{**CASE, "k": 3}], [ANSWER], "c, line 1: k is 3"),
        ([{**CASE, "ordered": "no"}], [ANSWER], 'c, line 1: "ordered" must be true or false'),
        ([{**CASE, "data": [[0], [math.nan]]}], [ANSWER], "c, line 1: row 1, column 0: nan"),
    ],
)
def test_malformed_files_name_the_line(cases, answers, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        check_files(save(tmp_path / "c", cases), save(tmp_path / "a", answers))


values = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 3) | st.floats() | st.sampled_from([*METRICS, "a"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=1), inner),
    max_leaves=6,
)


def damaged(record, *more_keys):
    changes = st.dictionaries(st.sampled_from([*record, *more_keys]), values, max_size=1)
    return changes.map(lambda change: {**record, **change}) | st.text()


@given(damaged(CASE, "metric", "precision", "ordered"), damaged(ANSWER, "distances"))
def test_any_text_is_judged_or_refused(tmp_path_factory, case, answer):
    folder = tmp_path_factory.getbasetemp()
    try:
        results = check_files(save(folder / "c", [case]), save(folder / "a", [answer]))
    except ValueError as error:
        assert type(error) in (ValueError, InputError) and str(error).startswith(str(folder))
    else:
        assert len(results) == 1
