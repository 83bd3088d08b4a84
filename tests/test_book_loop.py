"""`pyknn.classify0` in the book's loop: it answers from an index, and notices every change."""

import math
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import problems
from test_textbook import FAULTS, result_of

from pyknn import book, classify0, textbook

LOOP = book.CALLS_BEFORE_COPY + book.CALLS_BEFORE_INDEX
HOLDERS = {
    "lists": lambda rows, labels: (rows, labels),
    "tuples": lambda rows, labels: (tuple(map(tuple, rows)), "".join(labels)),
    "arrays": lambda rows, labels: (np.array(rows), np.array(labels)),
    "NumPy's numbers": lambda rows, labels: (list(map(list, np.array(rows))), labels),
}


def table(count=100, shift=0):
    return [[i % 10 + 0.5, i // 10 + shift] for i in range(count)], [
        "abc"[i % 3] for i in range(count)
    ]


def warm_up(rows, labels):
    book.kept, book.streak = None, (None, 0)
    for _ in range(LOOP):
        result_of(classify0, rows[0], rows[:], labels[:], 1)


def scans(call):
    with mock.patch.object(book, "possible_voters", wraps=book.possible_voters) as spy:
        call()
    return spy.call_count


def assert_like_the_textbook(*arguments):
    expected = result_of(textbook.classify0, *arguments)
    assert repr(result_of(classify0, *arguments)) == repr(expected)


@pytest.mark.parametrize("holder", HOLDERS.values(), ids=HOLDERS)
def test_a_loop_stops_measuring_every_row(holder):
    rows, labels = holder(*table())
    warm_up(rows, labels)
    assert scans(lambda: assert_like_the_textbook([3, 4.5], rows[:], labels[:], 4)) == 0


@settings(max_examples=settings.default.max_examples // 2)
@given(problems(90, [1, 2, 9, 33], extreme=True), st.sampled_from(list(HOLDERS)))
def test_an_index_gives_the_textbooks_answers_and_errors(problem, holder):
    rows, labels = HOLDERS[holder](problem.rows, problem.labels)
    warm_up(rows, labels)
    bad_queries = [[math.nan] * len(rows[0]), [0] * 99, None, {"x": 1}]
    for query in problem.queries + bad_queries:
        assert_like_the_textbook(query, rows, labels, problem.k)
    for k in (0, 1.0, True, len(rows) + 1):
        assert_like_the_textbook(problem.queries[0], rows, labels, k)


@pytest.mark.parametrize("value", [*FAULTS, 3.01, np.zeros(2)], ids=lambda x: repr(x)[:20])
@pytest.mark.parametrize("where", ["value", "row", "label", "first row"])
def test_a_change_in_place_is_noticed(where, value):
    rows, labels = table()
    warm_up(rows, labels)
    target, at = {"value": (rows[47], 0), "row": (rows, 47), "label": (labels, 42)}.get(
        where, (rows, 0)
    )
    target[at] = value
    assert_like_the_textbook([3, 4], rows, labels, 1)


@pytest.mark.parametrize("change", [list.pop, list.reverse, list.clear, lambda x: x.append(x[0])])
@pytest.mark.parametrize("which", [0, 1])
def test_a_change_of_length_or_order_is_noticed(change, which):
    rows, labels = both = table(101)
    warm_up(rows, labels)
    change(both[which])
    assert_like_the_textbook([3, 3], rows, labels, 1)


def test_a_change_in_an_array_is_noticed():
    rows, labels = map(np.array, table())
    warm_up(rows, labels)
    assert_like_the_textbook([3, 4], np.ma.masked_equal(rows, 4), labels, 1)
    assert_like_the_textbook([3, 4], rows.astype(complex), labels, 1)
    assert_like_the_textbook([3, 4], rows[:, :1], labels, 1)
    labels[42] = "z"
    assert classify0([3, 4], rows, labels, 1) == "z"
    warm_up(rows, labels)
    rows[47] = 3, 4
    assert classify0([3, 4], rows, labels, 1) == labels[47]


def test_a_value_that_can_change_by_itself_is_measured_anew():
    rows, labels = table()
    rows[47][0] = cell = np.array(7.5)
    warm_up(rows, labels)
    cell[...] = 3
    assert classify0([3, 4], rows, labels, 1) == labels[47]


def test_a_label_comes_back_as_it_is_now():
    rows, labels = table()[0], [1] * 100
    warm_up(rows, labels)
    labels[42] = True
    assert classify0([3, 4], rows, labels, 1) is True


def test_callers_who_alternate_keep_one_index_and_get_their_own_answers():
    first, second = table(), table(shift=1)
    warm_up(*first)

    def alternate():
        for _ in range(2 * LOOP):
            assert_like_the_textbook([3, 4], *first, 1)
            assert_like_the_textbook([3, 4], *second, 1)

    assert scans(alternate) == 2 * LOOP


def test_threads_with_their_own_tables():
    def work(shift):
        rows, labels = table(shift=shift)
        queries = [[i % 9, i % 7] for i in range(4 * LOOP)]
        expected = [textbook.classify0(query, rows, labels, 3) for query in queries]
        return [classify0(query, rows, labels, 3) for query in queries] == expected

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert all(pool.map(work, [0, 0, 0, 1, 1, 2, 0, 1]))
    finally:
        sys.setswitchinterval(interval)


def test_a_single_call_keeps_nothing():
    rows, labels = table(5000)
    classify0([0], [[0]], "a", 1)
    tracemalloc.start()
    classify0([3, 4], rows, labels, 3)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 20_000
