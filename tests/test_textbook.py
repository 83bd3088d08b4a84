import copy
import math
import random
import re
from array import array
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from strategies import WIDTHS, problems

from pyknn import KNeighborsClassifier, autoNorm, classify0, createDataSet, textbook


def by_model(query, rows, labels, k):
    return KNeighborsClassifier(k).fit(rows, labels).predict([query])[0]


WAYS = {"textbook": textbook.classify0, "front": classify0, "model": by_model}
every_way = pytest.mark.parametrize("classify", WAYS.values(), ids=WAYS)


def test_worked_example():
    group, labels = createDataSet()
    diffs = textbook.subtract(textbook.tile([0, 0], (4, 1)), group)
    assert diffs == [[-1, -1.1], [-1, -1], [0, 0], [0, -0.1]]
    distances = textbook.sqrt(textbook.row_sums(textbook.square(diffs)))
    assert [round(d, 8) for d in distances] == [1.48660687, 1.41421356, 0, 0.1]
    assert textbook.argsort(distances) == [2, 3, 1, 0]
    assert textbook.sort_votes(textbook.count_votes("BBA")) == [("B", 2), ("A", 1)]
    assert [classify0([0, 0], group, labels, k) for k in (3, 4)] == ["B", "B"]


@given(problems())
def test_each_step_has_numpys_bits(problem):
    rows, query = (np.array(x, dtype=float) for x in (problem.rows, problem.queries[0]))
    tiled = np.tile(query, (len(rows), 1))
    squares = (tiled - rows) ** 2
    sums = squares.sum(axis=1)
    assert textbook.tile(query.tolist(), (len(rows), 1)) == tiled.tolist()
    assert textbook.tile(query.tolist(), (2, 3)) == np.tile(query, (2, 3)).tolist()
    assert textbook.subtract(tiled.tolist(), rows.tolist()) == (tiled - rows).tolist()
    assert textbook.square((tiled - rows).tolist()) == squares.tolist()
    assert textbook.row_sums(squares.tolist()) == sums.tolist()
    assert textbook.sqrt(sums.tolist()) == (sums**0.5).tolist()
    assert textbook.argsort(sums.tolist()) == sums.argsort(kind="stable").tolist()


def test_row_sums_have_numpys_bits_at_every_width():
    rng = np.random.default_rng(0)
    for width in [*range(1, 300), 784, 1024, 4099, 8192]:
        rows = rng.random((6, width))
        assert textbook.row_sums(rows.tolist()) == rows.sum(axis=1).tolist(), width


@given(st.lists(st.sampled_from("abcd"), min_size=1))
def test_votes(labels):
    counts = textbook.count_votes(labels)
    assert counts == dict(zip(*np.unique(labels, return_counts=True)))
    expected = sorted(counts.items(), key=textbook.itemgetter(1), reverse=True)
    assert textbook.sort_votes(counts) == expected
    assert textbook.sort_votes(dict(reversed(counts.items())), labels) == expected


@every_way
@given(problems())
def test_the_whole_equals_numpy(classify, problem):
    rows, labels, queries, k = problem
    for query in queries:
        assert classify(query, rows, labels, k) == reference.classify(query, rows, labels, k)


@given(problems())
def test_autonorm_equals_numpy(problem):
    assert list(autoNorm(problem.rows)) == [x.tolist() for x in reference.minmax(problem.rows)]


@given(problems(widths=WIDTHS[:6]))
def test_the_k_nearest_are_a_prefix_of_the_next(problem):
    rows, _, (query, *_), _ = problem
    model = KNeighborsClassifier().fit(rows, range(len(rows)))
    order = model.kneighbors([query], len(rows))[1][0]
    for k in range(1, len(rows) + 1):
        assert model.kneighbors([query], k)[1] == [order[:k]]
        # With one vote each, classify0 names the first; a label shared with the k-th shows that.
        labels = ["pair" if i in order[k - 2 : k] else i for i in range(len(rows))]
        assert classify0(query, rows, labels, k) == ("pair" if k > 1 else labels[order[0]])


@every_way
@given(problems(widths=WIDTHS[:6]), st.permutations([1, "1", None]))
def test_renaming_labels_renames_the_answer_and_changes_no_input(classify, problem, new):
    rows, labels, (query, *_), k = problem
    before, names = copy.deepcopy(problem), dict(zip("abc", new))
    renamed = classify(query, rows, [names[label] for label in labels], k)
    assert renamed == names[classify(query, rows, labels, k)]
    assert problem == before


@every_way
@pytest.mark.parametrize(
    "holder",
    [
        lambda rows: tuple(map(tuple, rows)),
        lambda rows: (bytes(row) for row in rows),
        lambda rows: [array("B", row) for row in rows],
        lambda rows: [[Fraction(x) for x in row] for row in rows],
        lambda rows: [[Decimal(x) for x in row] for row in rows],
        lambda rows: list(np.array(rows, dtype=np.uint8)),
        lambda rows: np.array(rows, dtype=np.uint8),
        lambda rows: np.array(rows, dtype=np.float16),
        lambda rows: np.array(rows, dtype=object),
        lambda rows: np.array(rows).view(np.matrix),
    ],
)
def test_any_holder_of_real_numbers(classify, holder):
    query = np.array([100], dtype=np.uint8)
    assert classify(query, holder([[116], [103]]), iter("ab"), np.int64(1)) == "b"


GOOD = {"query": [0, 0], "rows": [[5, 5], [1, 1]], "labels": "ab", "k": 1}


@every_way
@pytest.mark.filterwarnings("ignore:Casting complex values")
@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"rows": [[5, 5], [math.nan, 0]]}, ValueError, "row 1, column 0: nan"),
        ({"rows": [[5, -math.inf], [1, 0]]}, ValueError, "row 0, column 1: -inf"),
        ({"rows": [[5, 5], [1, "2"]]}, ValueError, "row 1, column 1: '2' is text; convert"),
        ({"rows": [[5, 5], [1, b"2"]]}, ValueError, "row 1, column 1: b'2' is text"),
        ({"rows": [[5, 5], [1, bytearray(b"2")]]}, ValueError, "is text"),
        ({"rows": [[5, 5], [1, "x" * 99]]}, ValueError, ": '" + "x" * 39 + " is text"),
        ({"rows": [[5, 5], [1, [0] * 99]]}, TypeError, ": [" + "0, " * 13 + " is not"),
        ({"labels": ["a", [0] * 99]}, TypeError, ": [" + "0, " * 13 + " cannot"),
        ({"k": "x" * 99}, TypeError, "k is '" + "x" * 39 + ";"),
        ({"labels": ["a", pd.NA]}, TypeError, "row 1: <NA> cannot be a label"),
        ({"rows": [[5, 5], [1, None]]}, TypeError, "row 1, column 1: None is not a real"),
        ({"rows": [[5, 5], [1, np.complex64(1j)]]}, TypeError, "row 1, column 1"),
        ({"rows": [[5, 5], [1, 2**53 + 1]]}, ValueError, "row 1, column 1: a 64-bit float cannot"),
        ({"rows": np.array([[5, 5], [1, -(2**53) - 1]])}, ValueError, "cannot hold"),
        ({"rows": [[2**53 + 1, 0], [4e15, 0]], "query": [4e15, 0]}, ValueError, "cannot hold"),
        ({"rows": [[5, 5], [1, 10**400]]}, ValueError, "row 1, column 1: the number is too large"),
        ({"rows": [[5, 5], [1]]}, ValueError, "row 1 has 1 columns; give it 2"),
        ({"rows": [[5, 5], [1, 2, 3]]}, ValueError, "row 1 has 3 columns; give it 2"),
        ({"rows": np.eye(2, dtype=int).astype("M8[ns]")}, TypeError, "row 0, column 0: np.date"),
        ({"query": np.zeros(2, dtype="m8[ns]")}, TypeError, ", column 0: np.timedelta64"),
        ({"labels": np.ma.array([1, 2], mask=[0, 1])}, ValueError, "row 1: the label is NaN or"),
        ({"labels": np.array(["a", None])}, ValueError, "row 1: the label is NaN or missing"),
        ({"labels": pl.Series(["a", None])}, ValueError, "row 1: the label is NaN or missing"),
        ({"labels": pa.array(["a", None])}, ValueError, "row 1: the label is NaN or missing"),
        ({"labels": pd.Series(["a", None], dtype=object)}, ValueError, "row 1: the label is NaN"),
        ({"rows": []}, ValueError, "has no rows"),
        ({"rows": [[], []]}, ValueError, "row 0 is empty"),
        (
            {"rows": [[5, 5], {1, 2}]},
            TypeError,
            "row 1 must be a list or another sequence, not set",
        ),
        ({"rows": [[5, 5], {0: 1, 1: 2}]}, TypeError, "row 1 must be a list"),
        ({"rows": None}, TypeError, "must be a list or another sequence, not NoneType"),
        ({"query": [0]}, ValueError, "has 1 columns; give it 2"),
        ({"query": [0, math.nan]}, ValueError, ", column 1: nan"),
        ({"labels": "abc"}, ValueError, "3 labels for 2 rows"),
        ({"labels": "a"}, ValueError, "1 labels for 2 rows"),
        ({"labels": ["a", math.nan]}, ValueError, "row 1: the label is NaN"),
        ({"labels": ["a", ["b"]]}, TypeError, "row 1: ['b'] cannot be a label"),
        ({"k": 0}, ValueError, "k is 0"),
        ({"k": 3}, ValueError, "k is 3, but there are only 2 rows"),
        ({"k": 1.0}, ValueError, "k is 1.0; give an integer"),
        ({"k": "1"}, TypeError, "k is '1'"),
        ({"k": True}, TypeError, "k is True"),
        ({"rows": [[0, 3e154], [0, 2e154]]}, ValueError, "column 1: the distance overflows"),
        ({"rows": [[1, 1], [0, 1e-162]]}, ValueError, "row 1, column 1: the distance underflows"),
        ({"rows": [[1, 1], [0, 1e-162]], "query": [0, -1e-162]}, ValueError, "underflows"),
        ({"rows": [[1, 1], [math.nextafter(2**-511, 0), 0]]}, ValueError, "column 0: the distance"),
        ({"rows": [[0, 0], [0, 1e200]], "k": 2}, ValueError, "row 1, column 1: the distance over"),
    ],
)
def test_bad_input_is_refused_by_name(classify, change, error, words):
    with pytest.raises(error, match=re.escape(words)):
        classify(*{**GOOD, **change}.values())


@every_way
@pytest.mark.parametrize(
    "rows",
    [
        [[1e200, 0], [1, 1]],  # Only a returned neighbour's overflow matters.
        [[5, 5], [1e-300, 1]],
        [[5, 5], [2**-511, 0]],
        [[2**60, 0], [2**53, 0]],
        [[5, 5], [-0.0, False]],
        [[2**60 + Fraction(1, 2), 0], [2**52 + Fraction(3, 4), 0]],  # Only integers must be exact.
    ],
)
def test_extremes_that_spoil_nothing(classify, rows):
    assert classify([0, 0], rows, "ab", 1) == "b"


def test_a_query_may_be_a_matrix_of_one_row_as_in_the_book():
    assert classify0(np.zeros((1, 2)), np.array([[5, 5], [1, 1]]), "ab", 1) == "b"


def test_checked_inputs_are_plain_python_values():
    inputs = np.float32([1]), np.int8([[2]]), np.array([3]), np.uint8(1)
    assert repr(textbook.check_inputs(*inputs)) == "([1.0], [[2.0]], [3], 1)"


class Tensor:
    """Like a 0-d tensor of PyTorch, it compares by value and hashes by identity."""

    def __init__(self, value):
        self.item = lambda: value

    def __eq__(self, other):
        return self.item() == other.item()

    __hash__ = object.__hash__


@every_way
def test_tensors_vote_by_their_value(classify):
    assert classify([0], [[0], [1], [2], [3]], list(map(Tensor, [0, 1, 1, 1])), 3) == 1


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_the_textbook_refuses_a_frame(frame):
    with pytest.raises(TypeError, match="the data must be a list"):
        textbook.classify0([0, 9], frame({"a": [0, 9], "b": [9, 0]}), "ab", 1)


def result_of(classify, *arguments):
    try:
        return classify(*arguments)
    except (TypeError, ValueError) as error:
        return type(error), str(error)


FAULTS = [math.nan, math.inf, "1", None, 2**53 + 1, -(2**53) - 1, 10**400, 1e200, [1], 1j]


@given(
    problems(60, WIDTHS[:8], extreme=True), st.lists(st.sampled_from(FAULTS), max_size=2), st.data()
)
def test_the_front_has_the_textbooks_answers_and_errors(problem, faults, data):
    rows, labels, queries, k = problem
    for fault in faults:
        target = data.draw(st.sampled_from([*rows, labels, queries[0]]))
        target[data.draw(st.integers(0, len(target) - 1))] = fault
    for query in queries:
        arguments = query, rows, labels, k
        assert result_of(classify0, *arguments) == result_of(textbook.classify0, *arguments)


def test_the_front_hands_over_only_the_rows_that_may_vote(monkeypatch):
    monkeypatch.setattr(textbook, "classify0", lambda *arguments: arguments)
    rows = [[i % 500] for i in range(1000)]
    assert classify0([0], rows, range(1000), 3) == ([0], [[0], [1], [0], [1]], [0, 1, 500, 501], 3)


def test_a_root_that_misorders_whole_numbers_is_refused(monkeypatch):
    """NumPy's float32 stands in for a board's floats. tests/runtimes/boards.py has real ones."""
    rows = [[4000, 1, 1], [4000, 1, 0]]
    assert textbook.classify0([0, 0, 0], rows, "ab", 1) == "b"
    monkeypatch.setattr(textbook, "sqrt", lambda values: np.sqrt(np.float32(values)).tolist())
    with pytest.raises(ValueError, match="row 0: .* cannot tell its distance"):
        textbook.classify0([0, 0, 0], rows, "ab", 1)
    assert textbook.classify0([0, 0, 0], rows[::-1], "ab", 1) == "a"


def test_autonorm_refuses_a_range_that_overflows():
    with pytest.raises(ValueError, match="column 1: its range overflows"):
        autoNorm([[0, -1e308], [1, 1e308]])


def test_the_root_comes_before_the_order():
    """Two sums that differ can share a root; then the earlier row must win."""
    rng, hits = random.Random(0), 0
    for _ in range(300):
        row = [rng.random() for _ in range(3)]
        rows = [row, row[::-1]]
        sums = textbook.row_sums(textbook.square(rows))
        if sums[0] > sums[1] and math.sqrt(sums[0]) == math.sqrt(sums[1]):
            hits += 1
            assert classify0([0, 0, 0], rows, "ab", 1) == by_model([0, 0, 0], rows, "ab", 1) == "a"
    assert hits


@pytest.mark.parametrize("other", [[[1, 2]], [[1, 2], [3]], [[1, 2]] * 3])
def test_matrices_of_different_shapes_cannot_be_subtracted(other):
    with pytest.raises(ValueError, match="differ in shape"):
        textbook.subtract([[5, 6], [7, 8]], other)


def test_the_votes_are_sorted_by_itemgetter_and_need_no_stable_sort(monkeypatch):
    def unstable(items, **options):
        backwards = list(items)[::-1]
        return sorted(backwards, **options)

    monkeypatch.setattr(textbook, "sorted", unstable, raising=False)
    assert textbook.sort_votes({"a": 1, "b": 1, "c": 2}, "bcac") == [("c", 2), ("b", 1), ("a", 1)]
    monkeypatch.setattr(textbook, "itemgetter", lambda *_: lambda vote: vote[0])
    assert textbook.sort_votes({"a": 2, "b": 1}) == [("b", 1), ("a", 2)]
