import json
import math
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from planted import BUGS, by
from scipy.spatial import cKDTree
from sklearn.neighbors import NearestNeighbors

import pyknn
from pyknn import cli
from pyknn.errors import InputError
from pyknn.oracle import Oracle, audit
from pyknn.oracle.cases import check_files

METRICS = ["euclidean", "manhattan", "chebyshev", "cosine"]
FIXTURES = Path(__file__).parent / "fixtures"
untraced = pytest.mark.usefixtures("no_tracing")


@pytest.fixture
def no_tracing():
    """Coverage triples a whole audit's time, and `no_cover` does not stop it in xdist's workers."""
    tracer = sys.gettrace()
    sys.settrace(None)
    yield
    sys.settrace(tracer)


def estimator(kind, **options):
    return lambda data, queries, k: kind(n_neighbors=k, **options).fit(data).kneighbors(queries)[1]


def plain(metric, dtype, tie_order):
    """The usual formulas in one format. tie_order(n) gives each row's turn among its equals."""

    def search(data, queries, k):
        X = np.array(data, dtype)
        for q in np.array(queries, dtype):
            if metric == "cosine":
                distances = 1 - X @ q / np.sqrt((X * X).sum(1) * (q @ q))
            else:
                power = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf}[metric]
                distances = np.linalg.norm(X - q, power, axis=1)
            assert distances.dtype == dtype
            yield np.lexsort((tie_order(len(X)), distances))[:k]

    return search


@pytest.mark.parametrize("name", BUGS)
def test_planted_bugs_are_caught_and_shrunk(name):
    search = BUGS[name]
    report = audit(search)
    assert not report and all(failure.cause == "" for failure in report.failures), str(report)
    for failure in report.failures:
        pasted = {}
        exec(str(failure), pasted)
        case = pasted["data"], pasted["queries"], pasted["k"]
        assert case == (failure.data, failure.queries, failure.k) and len(str(failure)) < 600
        if failure.answers:
            oracle, answers = Oracle(failure.data), search(*case)
            assert not all(oracle.check(q, failure.k, a) for q, a in zip(failure.queries, answers))


def test_scikit_learn_brute_is_flagged_in_a_few_rows():
    report = audit(estimator(NearestNeighbors, algorithm="brute"))
    assert not report and report.failures[0].queries == [[1_700_000_008]]
    assert all(len(failure.data) <= 5 for failure in report.failures)
    assert report.failures[0].reason in repr(report) and len(repr(report)) < 240


def test_each_kind_of_fault_is_reported_once():
    def search(data, queries, k):
        if len(queries) > 1000:
            raise MemoryError
        return BUGS["float32"](data, queries, k)  # Several families catch this.

    misranked, raised = audit(search).failures
    assert "is nearer than" in misranked.reason and "MemoryError" in raised.reason


RIGHT = {
    "cKDTree": lambda data, queries, k: cKDTree(data).query(queries, k)[1],
    "kd_tree": estimator(NearestNeighbors, algorithm="kd_tree"),
    "ball_tree": estimator(NearestNeighbors, algorithm="ball_tree"),
    "ball_tree, tiny leaves": estimator(NearestNeighbors, algorithm="ball_tree", leaf_size=1),
    "the book": lambda data, queries, k: [
        reference.distances(data, q).argsort()[:k] for q in queries
    ],
    "packed": estimator(pyknn.NearestNeighbors, algorithm="packed"),
}


@pytest.mark.parametrize("name", RIGHT)
@untraced
def test_right_searches_raise_no_alarm(name):
    report = audit(RIGHT[name])
    assert report and report.cases > 200 and "passed" in repr(report), str(report)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # The too narrow formats overflow.
@pytest.mark.parametrize("metric", METRICS)
@untraced
def test_each_metric_and_precision(metric):
    shuffle = np.random.default_rng(0).permutation
    assert audit(estimator(pyknn.NearestNeighbors, metric=metric), metric=metric)
    assert audit(plain(metric, "f8", lambda n: -np.arange(n)), metric=metric)
    assert audit(plain(metric, "f4", shuffle), metric=metric, precision="float32")
    assert not audit(plain(metric, "f4", shuffle), metric=metric)
    assert not audit(plain(metric, "f2", shuffle), metric=metric, precision="float32")
    assert not audit(plain(metric, "f8", shuffle), metric=metric, precision="exact")


@untraced
def test_exact_arithmetic_passes_at_exact_precision():
    def search(data, queries, k):
        def angle(row, query):
            dot = sum(x * y for x, y in zip(row, query))
            return Fraction(-dot * abs(dot), sum(x * x for x in row))

        return [sorted(range(len(data)), key=lambda i: angle(data[i], q))[:k] for q in queries]

    assert audit(search, metric="cosine", precision="exact")


def test_order_may_be_waived_and_inputs_may_be_changed():
    def search(data, queries, k):
        answers = [set(found) for found in by()(data, queries, k)]
        data.clear()
        queries[0][0] = math.nan
        return answers

    assert audit(search, ordered=False) and not audit(search)


def test_an_exception_is_a_failure_and_stays_text():
    def search(data, queries, k):
        raise KeyError("\x1b[2J") if len(data) < 2 else SystemExit("one\ntwo")

    report = audit(search)
    assert "it raised KeyError" in str(report) and "\x1b" not in str(report) + repr(report)
    assert "# Wrong: it raised SystemExit: one\\ntwo" in str(audit(lambda *_: search([1, 2], 0, 0)))
    with pytest.raises(TypeError, match="must be a function"):
        audit(NearestNeighbors())


# Case files

CASE = {"format": 1, "id": "a", "k": 1, "data": [[0], [5]], "queries": [[1], [4]]}
ANSWER = {"id": "a", "indices": [[0], [1]]}


def save(path, records):
    lines = [r if isinstance(r, str) else json.dumps(r) for r in records]
    path.write_text("".join(line + "\n" for line in lines), "utf-8", "surrogatepass")
    return str(path)


@pytest.mark.parametrize(("precision", "dtype"), [("float64", "f8"), ("float32", "f4")])
def test_the_commands_round_trip(precision, dtype, tmp_path, capsys):
    assert cli.run(["cases", "--metric", "manhattan", "--precision", precision]) == 0
    lines = capsys.readouterr().out.splitlines()
    cases, seen, search = list(map(json.loads, lines)), [], plain("manhattan", dtype, np.arange)
    audit(lambda *case: seen.append(case) or search(*case), metric="manhattan", precision=precision)
    assert seen == [(case["data"], case["queries"], case["k"]) for case in cases]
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


def test_format_1_still_opens():
    count, faults = check_files(
        FIXTURES / "format1.cases.jsonl", FIXTURES / "format1.answers.jsonl"
    )
    assert count == 4 and len(faults) == 1
    assert faults[0].endswith("row 1, at 0.0, is left out, but is nearer than row 0, at 1.0")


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
        ([CASE], [{**ANSWER, "indices": [[0]]}], 'a, line 1: "indices" has 1 lists for 2 queries'),
        ([CASE], [{**ANSWER, "indices": [0, 1]}], 'a, line 1: "indices", item 0'),
        ([CASE], [{**ANSWER, "indices": [[0], [True]]}], 'a, line 1: "indices", item 1'),
        ([CASE], [{**ANSWER, "distances": [[1]]}], 'a, line 1: "distances" has 1 lists'),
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
        count, faults = check_files(save(folder / "c", [case]), save(folder / "a", [answer]))
    except ValueError as error:
        assert type(error) in (ValueError, InputError) and str(error).startswith(str(folder))
    else:
        assert count == 1 >= len(faults)
