import copy
import math
import random
import re
from array import array
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from strategies import WIDTHS, problems

from pyknn import KNeighborsClassifier, autoNorm, classify0, createDataSet, textbook


def by_model(query, rows, labels, k):
    return KNeighborsClassifier(k).fit(rows, labels).predict([query])[0]


both_ways = pytest.mark.parametrize("classify", [classify0, by_model])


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


@both_ways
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


@both_ways
@given(problems(widths=WIDTHS[:6]), st.permutations([1, "1", None]))
def test_renaming_labels_renames_the_answer_and_changes_no_input(classify, problem, new):
    rows, labels, (query, *_), k = problem
    before, names = copy.deepcopy(problem), dict(zip("abc", new))
    renamed = classify(query, rows, [names[label] for label in labels], k)
    assert renamed == names[classify(query, rows, labels, k)]
    assert problem == before


@both_ways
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
        lambda rows: pd.DataFrame(rows, columns=["x"], dtype=np.uint8),
    ],
)
def test_any_holder_of_real_numbers(classify, holder):
    query = np.array([100], dtype=np.uint8)
    assert classify(query, holder([[116], [103]]), iter("ab"), np.int64(1)) == "b"


GOOD = {"query": [0, 0], "rows": [[5, 5], [1, 1]], "labels": "ab", "k": 1}


@both_ways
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
        ({"rows": [[5, 5], [1, 10**400]]}, ValueError, "row 1, column 1: the number is too large"),
        ({"rows": [[5, 5], [1]]}, ValueError, "row 1 has 1 columns; give it 2"),
        ({"rows": [[5, 5], [1, 2, 3]]}, ValueError, "row 1 has 3 columns; give it 2"),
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


@both_ways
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


def test_a_tied_vote_does_not_lean_on_the_order_of_a_dict(monkeypatch):
    monkeypatch.setattr(textbook, "count_votes", lambda _: {"a": 1, "z": 1})
    assert classify0([0], [[1], [4]], "za", 2) == "z"


def test_steps_give_plain_python_values():
    assert textbook.tile(np.array([1, 2]), (1, 2)) == [[1, 2, 1, 2]]
    assert textbook.check_k(np.uint8(255), 300) + 1 == 256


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
