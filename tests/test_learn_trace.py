import itertools
import json
import math
import operator
import pickle
import random
import re
import statistics
import string
import subprocess
import sys
import zipfile
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyknn import KNeighborsClassifier, classify0, createDataSet, explain, textbook
from pyknn.learn import checks, trace
from pyknn.learn.messages import MESSAGES
from pyknn.learn.wording import distinct_names, wrap
from pyknn.text import width_of

GROUP, LABELS = createDataSet()
SOURCE = Path(textbook.__file__).read_text("utf-8")
NAN, INF = float("nan"), float("inf")
FEW_VALUES = st.sampled_from([0, 1, -1, 2, 0.1, 0.3])


@st.composite
def problems(draw, most_rows=12, values=FEW_VALUES):
    width = draw(st.sampled_from([1, 2, 3, 9]))
    row = st.lists(values, min_size=width, max_size=width)
    rows = draw(st.lists(row, min_size=1, max_size=most_rows))
    labels = [draw(st.sampled_from(["A", "B", 1, "1"])) for _ in rows]
    return draw(row), rows, labels, draw(st.integers(1, len(rows)))


def flat(text):
    return " ".join(str(text).split())


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.texts.append(data)


# The trace and classify0


@given(problems())
def test_the_answer_and_the_ranking_are_right(problem):
    steps, (query, rows, labels, k) = explain(*problem), problem
    assert repr(steps.label) == repr(classify0(*problem))
    assert steps.distances == pytest.approx([math.dist(query, row) for row in rows])
    assert steps.sortedDistIndicies == sorted(range(len(rows)), key=steps.distances.__getitem__)
    assert steps.classCount == Counter(labels[i] for i in steps.sortedDistIndicies[:k])


@given(problems())
def test_the_plain_lines_are_the_textbooks_and_give_the_values_kept(problem):
    steps = explain(*problem)
    names = vars(textbook) | dict(zip(["inX", "dataSet", "labels", "k"], problem))
    lines = re.findall(r"# without NumPy: (.*)", str(steps))
    assert len(lines) == 6 and all(f"    {line}\n" in SOURCE for line in lines)
    exec("\n".join(lines), names)
    for name in (line.split()[0] for line in lines):
        assert names[name] == getattr(steps, name), name


@pytest.mark.parametrize("scale", ["minmax", "standard"])
def test_the_plain_lines_of_scaling_run_on_lists(scale):
    problem = {"inX": [150, 3], "dataSet": [[100, 7], [300, 1], [0, 2]], "labels": "ABC", "k": 1}
    steps = explain(**problem, scale=scale)
    scaling = str(steps).split("\n\n")[1]
    names = vars(textbook) | problem | {"statistics": statistics, "classify0": lambda *given: given}
    *before, call = re.findall(r"# without NumPy: (.*)", scaling)
    exec("\n".join(re.findall(r"normMat, .*autoNorm.*", scaling) + before), names)
    query, rows, _, _ = eval(call, names)
    assert [query, *rows] == [pytest.approx(row) for row in [steps.inX, *steps.dataSet]]
    assert str(steps).count("pyknn.textbook") == 1


@pytest.mark.parametrize("scale", [None, "minmax", "standard"])
def test_the_books_lines_run_in_numpy_and_give_the_values_kept(scale):
    np, rng = pytest.importorskip("numpy"), random.Random(0)
    query, *rows = [[rng.random(), rng.random() * 50] for _ in range(21)]
    steps, seen = explain(query, rows, "ABCD" * 5, 7, scale=scale), {}
    names = {"tile": np.tile, "operator": operator, "seen": seen, "labels": "ABCD" * 5, "k": 7}
    names.update(inX=np.array(query), dataSet=np.array(rows))
    names["autoNorm"] = lambda rows: map(np.array, textbook.autoNorm(rows))
    *body, last = trace.BOOK
    exec("\n".join([*body, "    seen.update(locals())", last]), names)
    *before, call = trace.BOOK_LINES[scale] if scale else ["classify0(inX, dataSet, labels, k)"]
    exec("\n".join(before), names)
    assert eval(call, names) == steps.label
    for name in "diffMat sqDiffMat sqDistances distances sortedDistIndicies dataSetSize".split():
        assert np.allclose(seen[name], getattr(steps, name), rtol=1e-12), name
    assert seen["classCount"] == steps.classCount
    assert seen["sortedClassCount"] == steps.sortedClassCount


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_worked_example_shows_every_line_and_every_value(lang):
    steps = explain([0, 0], GROUP, LABELS, 3, lang=lang)
    assert str(steps) == repr(steps)
    for view in flat(steps), flat(" ".join(Page(steps._repr_html_()).texts)):
        for values in [
            *map(flat, trace.BOOK[1:]),
            "inX 0 0 ? 0 1 1.1 'A' 1 1 1 'A' 2 0 0 'B' 3 0 0.1 'B'",
            "dataSetSize = 4",
            "0 0 0 1 0 0 2 0 0 3 0 0",
            "0 -1 -1.1 1 -1 -1 2 0 0 3 0 -0.1",
            "0 1 1.21 1 1 1 2 0 0 3 0 0.01",
            "sqDistances 0 2.21 1 2 2 0 3 0.01",
            "distances 0 1.48660687 1 1.41421356 2 0 3 0.1",
            "3 1 1.41421356 'A' <-",
            "4 0 1.48660687 'A' sortedDistIndicies = [2, 3, 1, 0]",
            "[0]] = labels[2] = 'B' classCount['B'] = 0 + 1 = 1 classCount = {'B': 1}",
            "[1]] = labels[3] = 'B' classCount['B'] = 1 + 1 = 2 classCount = {'B': 2}",
            "[2]] = labels[1] = 'A' classCount['A'] = 0 + 1 = 1 classCount = {'B': 2, 'A': 1}",
            "sortedClassCount = [('B', 2), ('A', 1)]",
            "sortedClassCount[0][0] = 'B'",
            *["axis=0", ".get('A', 0)", "iteritems()"],
        ]:
            assert values in view


@pytest.mark.parametrize("k", [9, 15])
def test_a_short_loop_shows_every_turn(k):
    text = flat(explain([0], [[x] for x in range(20)], "AAABBBBAB" + "B" * 11, k))
    assert re.findall(r"Turn i = (\d+)", text) == list(map(str, range(k)))
    assert text.count("takes the lead") == 3 and "not shown" not in text


@given(st.lists(st.sampled_from("ABC"), min_size=16, max_size=40))
@pytest.mark.slow
def test_a_long_loop_shows_the_votes_that_last_changed_the_answer(votes):
    rows = [[x] for x in range(len(votes))]
    answers = [classify0([0], rows, votes, k) for k in range(1, len(votes) + 1)]
    changes = [i for i in range(1, len(votes)) if answers[i] != answers[i - 1]]
    steps = explain([0], rows, votes, len(votes))
    turns = re.findall(r"Turn i = (\d+):(.*?)\n\n", str(steps), re.S)
    noted = {int(i) for i, text in turns if "takes the lead" in text}
    assert set(changes[-8:]) <= noted <= set(changes) and len(turns) <= 15


def test_a_long_loop_shows_both_ends_and_counts_the_rest():
    text = flat(explain([0], [[x] for x in range(30)], "AAB" * 10, 20))
    assert re.findall(r"Turn i = (\d+)", text) == ["0", "1", "2", "3", "4", "18", "19"]
    assert (
        "turns between i = 4 and i = 18 are counted" in text
        and "classCount['A'] = 13 + 1 = 14" in text
    )


@given(problems(), st.sampled_from(["minmax", "standard"]))
def test_scaling_gives_the_estimators_distances(problem, scale):
    query, rows, labels, k = problem
    steps = explain(*problem, scale=scale)
    model = KNeighborsClassifier(k, scale=scale).fit(rows, list(map(repr, labels)))
    distances, indices = model.kneighbors([query])
    assert list(indices[0]) == steps.neighbours
    assert list(distances[0]) == [steps.distances[i] for i in steps.neighbours]


def test_scaling_is_a_step_from_the_values_as_given():
    text = flat(explain([150, 7], [[100, 7], [300, 7]], "AB", 1, scale="minmax"))
    given, scaling = text.split(" 2. Count")[0].split(" 1. Scale")
    assert "inX 150 7 ? 0 100 7 'A' 1 300 7 'B'" in given
    assert "minVals 100 7 ranges 200 0 inX 0.25 0 0 0 0 1 1 0" in scaling
    assert "inX[0] = (150 - 100) / 200 = 0.25" in scaling and "constant feature" in scaling


@pytest.mark.parametrize(
    "query, rows, far",
    [
        ([40920, 0.5], [[0, 0], [1, 1]], "feature 0 is 40920, but the rows have 0 to 1"),
        ([5, 0.5], [[4, 5], [8, 7]], "feature 1 is 0.5, but the rows have 5 to 7"),
        ([2, -1], [[0, 0], [1, 1]], None),
        ([1, 1], [[0, 0], [1, 0]], None),  # A pixel that no row has set.
        ([1, 9], [[0, 0], [1, 0]], "feature 1 is 9"),
        ([5, 5], [[0, 0]], None),
    ],
)
@pytest.mark.parametrize("scale", [None, "minmax"])
def test_a_query_far_outside_the_data_is_named(query, rows, far, scale):
    text = flat(explain(query, rows, "A" * len(rows), 1, scale=scale))
    assert f"far outside the data: its {far}" in text if far else "far outside" not in text


def test_each_view_is_saved_by_its_suffix(tmp_path):
    steps = explain([0, 0], GROUP, LABELS, 3, lang="zh")
    views = {"a.SVG": steps.svg((1, 0)), "a.html": steps.html((1, 0)), "a.txt": f"{steps}\n"}
    for name, text in views.items():
        steps.save(tmp_path / name, (1, 0))
        assert (tmp_path / name).read_bytes() == text.encode()
    with pytest.raises(ValueError, match="a.png.*end the name with .svg"):
        steps.save(tmp_path / "a.png")
    assert len([*tmp_path.iterdir()]) == 3


@pytest.mark.parametrize(
    "arguments",
    [
        ([0, NAN], GROUP, LABELS, 3),
        ([0], GROUP, LABELS, 3),
        ([0], [], [], 1),
        ([0], 5, ["A"], 1),
        ([0], [1, 2], "AB", 1),
        ([0], {(1,): 2}, "A", 1),
        ([0, 0], [[1, 2], [1]], "AB", 1),
        ([0], [["1"]], "A", 1),
        ([0], [[INF]], "A", 1),
        ([0], [[2**53 + 1]], "A", 1),
        ([0], [[1e200]], "A", 1),
        ([0], [[1e-200]], "A", 1),
        ([0], [[1]], [NAN], 1),
        ([0], [[1]], [[]], 1),
        ([0, 0], GROUP, "AB", 1),
        *[([0, 0], GROUP, LABELS, k) for k in (0, 5, 2.0, "3", True)],
    ],
)
def test_bad_input_is_refused_as_classify0_refuses_it(arguments):
    with pytest.raises((TypeError, ValueError)) as expected:
        classify0(*arguments)
    with pytest.raises(expected.type, match=f"^{re.escape(str(expected.value))}$"):
        explain(*arguments)


@pytest.mark.parametrize(
    "options, error, message",
    [
        ({"lang": "fr"}, ValueError, "use 'en' or 'zh'"),
        ({"scale": "log"}, ValueError, "use None, 'minmax' or 'standard'"),
        ({"scale": ""}, ValueError, "scale is ''"),
        ({"lang": None}, TypeError, "lang is None"),
        ({"columns": ["x"]}, ValueError, "1 names for 2 columns"),
        ({"columns": "xy"}, TypeError, "one string"),
        ({"columns": 2}, TypeError, "columns must be a list"),
    ],
)
def test_bad_options(options, error, message):
    with pytest.raises(error, match=message):
        explain([0, 0], GROUP, LABELS, 3, **options)


def test_iterators_arrays_and_frames():
    np, pd = pytest.importorskip("numpy"), pytest.importorskip("pandas")
    plain = str(explain([0, 0], GROUP, LABELS, 3, columns=["x", "y"]))
    assert str(explain(iter([0, 0]), iter(GROUP), iter(LABELS), 3, columns=iter("xy"))) == plain
    assert str(explain(np.zeros(2), np.array(GROUP), np.array(LABELS), 3, columns=[*"xy"])) == plain
    frame = pd.DataFrame(GROUP, columns=["x", "y"], index=[9, 8, 7, 6])
    assert str(explain([0, 0], frame, pd.Series(LABELS, index=frame.index), 3)) == plain


def test_an_explanation_can_be_pickled():
    steps = explain([0, 0], GROUP, LABELS, 3)
    assert pickle.loads(pickle.dumps(steps)).html() == steps.html()


def test_it_works_from_a_zip(tmp_path):
    root = Path(__file__).parent.parent
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for path in (root / "pyknn").rglob("*.py"):
            archive.write(path, path.relative_to(root))
    script = (
        "import sys; sys.path.insert(0, 'all.zip'); import pyknn; "
        "print(len(pyknn.explain([0, 0], *pyknn.createDataSet(), 3).html()))"
    )
    printed = subprocess.check_output([sys.executable, "-I", "-S", "-c", script], cwd=tmp_path)
    assert int(printed) == len(explain([0, 0], GROUP, LABELS, 3).html())


# Notes


@given(problems(most_rows=6, values=st.sampled_from([0, 1, -1])))
def test_a_distance_tie_is_named_exactly_when_row_order_matters(problem):
    steps = explain(*problem)
    pairs = list(zip(steps.distances, steps.labels))
    answers = set()
    for order in itertools.permutations(pairs):
        voters = [label for _, label in sorted(order, key=lambda pair: pair[0])[: steps.k]]
        answers.add(max(voters, key=voters.count))
    assert ("A tie in distance decided" in str(steps)) == (len(answers) > 1)


@pytest.mark.parametrize(
    "rows, labels, k, expected",
    [
        ([[1], [2], [3]], "AAB", 3, []),
        ([[1], [-1], [3]], "AAB", 2, []),
        ([[1], [-1]], "AB", 1, ["may take, 'A' would lose"]),
        ([[0], [1], [2], [-2]], "AABC", 3, []),  # A tie for the last place changes nothing here.
        ([[2], [1], [3]], "ABC", 2, ["'B', 'A' have 1 vote each. 'B' wins"]),
        ([[1], [-1]], "AB", 2, ["'A' would lose", "'A' wins"]),
        ([[1, 10], [2, 50]], "AB", 1, ["feature 1 makes up 99.9%"]),
        ([[1e9, 1], [2, 2]], "AB", 1, ["feature 0 makes up >99.9%"]),
    ],
)
def test_notes(rows, labels, k, expected):
    notes = (
        explain([0] * len(rows[0]), rows, labels, k)
        .html()
        .split('data-key="answer"')[1]
        .split("</section>")[0]
    )
    found = [flat(*Page(note).texts) for note in re.findall("<p>.*?</p>", notes)]
    assert len(found) == len(expected)
    assert all(words in note for words, note in zip(expected, found))


@pytest.mark.parametrize(
    "values, k, noted",
    [
        ([1, 2, 3], 3, False),
        ([1, -1, 3], 3, True),  # Both vote, so only their order is in doubt.
        ([0, 1, 2, -2], 3, True),  # They tie for the last place.
        ([*range(99), -4], 1, True),  # The last row of the list ties with one left out.
        ([*range(99), -50], 50, True),  # The last row of the table ties with one left out.
        ([*range(99), -50], 3, False),
    ],
)
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_sort_says_that_it_is_stable_when_rows_shown_tie(values, k, noted, lang):
    steps = explain([0], [[x] for x in values], "A" * len(values), k, lang=lang)
    [sort] = [step for step in str(steps).split("\n\n") if step.startswith("7.")]
    assert ('argsort(kind="stable")' in sort) == noted


def test_distances_that_print_alike_are_shown_in_full():
    text = flat(explain([0.3], [[0.4], [0.2]], "AB", 1))
    assert "1 1 0.09999999999999998 'B' <- votes 2 0 0.10000000000000003 'A'" in text
    assert "last digits" in text and "A tie" not in text


def test_distances_that_are_left_out_do_not_lengthen_the_rest():
    rows = [[x] for x in (1, 2, 3, 4, 5, 6, 6 + 1e-12, *range(7, 20))]
    assert "last digits" not in flat(explain([0], rows, "A" * 20, 19))


# Size


@pytest.mark.parametrize("lang, k", [("en", 3), ("zh", 7), ("en", 15), ("en", 1000), ("zh", 2000)])
def test_a_large_table_is_cut_to_what_matters(lang, k):
    rng = random.Random(0)
    rows = [[rng.random() * (1e4 if j == 33 else 1) for j in range(40)] for _ in range(2000)]
    labels = [f"类别 {i % 500} " * 9 for i in range(2000)]
    steps = explain([0.5] * 40, rows, labels, k, lang=lang, columns=[f"c{j}" for j in range(40)])
    text = str(steps)
    assert len(text.splitlines()) < 130 + 11 * min(k, 15)
    assert max(map(width_of, text.splitlines())) <= 100
    assert re.search(r"diffMat .* c33 .*\.\.\.", text)
    for rank in (1, k, min(k + 1, 2000)):
        assert f" {rank} {steps.sortedDistIndicies[rank - 1]} " in flat(text)


WILD_TEXT = st.text(st.sampled_from("aW 近，<&\n\x1b\u0301\u202e\ud800"), max_size=40)
WILD_NUMBERS = st.sampled_from([0, -1.2345678912e-100, 123456789012345, 1 / 3, 1e150])


@given(problems(values=WILD_NUMBERS), st.sampled_from(["en", "zh"]), st.data())
@pytest.mark.slow
def test_lines_fit_and_hold_no_control_characters(problem, lang, data):
    query, rows, _, k = problem
    labels, columns = ([data.draw(WILD_TEXT) for _ in items] for items in (rows, query))
    steps = explain(query, rows, labels, k, lang=lang, columns=columns)
    assert max(map(width_of, str(steps).split("\n"))) <= 100
    assert not re.search("[\x1b\u202e\ud800]", str(steps) + steps.html())


def test_chinese_tables_line_up():
    steps = explain(
        [0, 0], GROUP, ["甲", "甲", "乙类", "乙类"], 3, lang="zh", columns=["长度", "w"]
    )
    assert str(steps).splitlines()[1:5] == [
        "    行号  长度    w    标签",
        "     inX     0    0       ?",
        "       0     1  1.1    '甲'",
        "       1     1    1    '甲'",
    ]


def test_chinese_wraps_without_spaces_but_keeps_its_punctuation():
    assert wrap("一二三，四 five six", 6) == ["一二", "三，四", "five", "six"]


def test_no_chinese_line_starts_with_closing_or_ends_with_opening_punctuation():
    texts = [text for _, chinese in MESSAGES.values() for text in chinese.splitlines()]
    for text, width in itertools.product(texts, range(8, 24)):
        lines = wrap(text, width)
        assert "".join(lines).replace(" ", "") == text.replace(" ", "")
        assert not any(line[0] in "，。：；、？！）”" for line in lines[1:]), lines
        assert not any(line[-1] in "（“" for line in lines), lines


def test_chinese_puts_a_features_name_in_quotes_without_spaces():
    steps = explain([9e9, 0], [[0, 0], [900, 1]], "AB", 1, lang="zh", columns=["里程", "时间"])
    assert "：“里程”的值" in str(steps) and "：“里程”占样本间距离平方的 >99.9%" in str(steps)


@pytest.mark.parametrize(
    "rows", [[[0]] * 250_001, [range(100_001)], [[0] * 1000] * 5001, [range(10**12)]]
)
def test_too_much_data_is_refused_before_anything_else_is_read(rows):
    with pytest.raises(ValueError, match="too much to show.*5,000,000 values"):
        explain(None, rows, None, None)


def test_endless_rows_and_vast_arrays_are_refused(monkeypatch):
    np = pytest.importorskip("numpy")
    monkeypatch.setattr(checks, "MAX_ROWS", 10)
    assert explain([0], [[0]] * 10, "A" * 10, 1).label == "A"
    for rows in itertools.repeat([0]), np.broadcast_to(0.0, (10**6, 10**6)):
        with pytest.raises(ValueError, match="too much to show"):
            explain([0], rows, "A", 1)


def test_data_as_large_as_the_books_digits_is_explained():
    rows = [[0.0] * 1024] * 1933 + [[1.0] * 1024]
    assert explain(rows[-1], rows, "0" * 1933 + "1", 1).label == "1"


# Words


def test_both_languages_fill_in_the_same_blanks():
    for key, texts in MESSAGES.items():
        en, zh = ({name for _, name, _, _ in string.Formatter().parse(t) if name} for t in texts)
        assert en == zh, key
        assert key == "html_lang" or not texts[1].isascii(), key


@pytest.mark.parametrize(
    "label",
    ["</script><b>", "<!--<script>", '"><img src=x>', "]]>&amp;{k}", "\x1b[2J\n\x00", "\u202eab"],
)
def test_users_text_stays_text(label):
    steps = explain([0, 0], GROUP, ["A", "A", label, label], 3, columns=[label, "y"])
    tame = Page(explain([0, 0], GROUP, LABELS, 3).html())
    page = Page(steps.html())
    assert (page.tags, page.attributes) == (tame.tags, tame.attributes)
    for view in str(steps), "".join(page.texts), "".join(Page(steps.svg()).texts):
        assert f"Answer: {label!r}, with" in view


def other_views(steps):
    return json.loads(re.search('application/json">(.*?)</script>', steps.html(), re.S)[1])


def test_each_other_k_on_the_page_is_what_explain_gives_for_it():
    problem = [0], [[x % 7] for x in range(20)], "ABBC" * 5
    steps = explain(*problem, 6, scale="minmax")
    before, views = str(steps), other_views(steps)
    assert [*views] == [*"1234579"] and str(steps) == before
    for k, view in views.items():
        assert f'<div class="view">{view}</div>' in explain(*problem, int(k), scale="minmax").html()


def test_the_page_offers_no_k_that_has_no_answer():
    assert [*other_views(explain([0], [[1], [2], [1e200]], "ABC", 1))] == ["2"]


def test_the_chinese_holds_no_english_but_code():
    steps = explain([0], [[1], [-1], [1]], "甲乙丙", 2, lang="zh", scale="minmax")
    code = " ".join(
        [*trace.BOOK, *sum(trace.PLAIN_LINES.values(), []), *trace.BOOK_LINES["minmax"]]
    )
    names = {"NumPy", "Python", "pyknn", "textbook", "iteritems", "kind", "stable"}
    names.update(re.findall("[A-Za-z]+", code))
    text = " ".join([str(steps), *Page(steps.svg()).texts])
    assert set(re.findall("[A-Za-z]+", text)) <= names and "'甲'、'乙' 各得" in text


def test_the_page_needs_no_other_file():
    steps = explain([0, 0], GROUP, LABELS, 3, lang="zh")
    page = Page(steps.html())
    assert not {"src", "href", "id"} & page.attributes
    assert steps._repr_html_() in steps.html() and steps.svg() in steps._repr_html_()
    assert 'charset="utf-8"' in steps.html() and "url(" not in steps.html()


@pytest.mark.parametrize(
    "values, expected",
    [
        ([1, "1", "A"], ["1", "'1'", "'A'"]),
        (["", "A"], ["''", "'A'"]),
        (["\n", "\\n"], ["'\\n'", "'\\\\n'"]),
        (["x", "x"], ["x #0", "x #1"]),
        (["a" * 30 + end for end in "12"], ["a" * 11 + "..." + "a" * 9 + end for end in "12"]),
    ],
)
def test_names_are_told_apart(values, expected):
    assert distinct_names(values) == expected


@pytest.mark.parametrize("start", ["Clients who have a ", "x" * 150, "客户" * 20])
def test_the_answer_has_the_whole_label_and_short_names_keep_the_difference(start):
    labels = [f"{start}{level} chance of ordering again" for level in ("small", "large")]
    steps = explain([0], [[1], [2], [3]], [labels[0], labels[1], labels[1]], 3)
    for view in str(steps), "".join(Page(steps.svg()).texts), "".join(Page(steps.html()).texts):
        assert "".join(f"Answer: {labels[1]!r}, with 2".split()) in "".join(view.split())
        assert "...small" in view and "...large" in view
    assert max(map(width_of, str(steps).splitlines())) <= 100


def test_1_and_the_text_1_are_two_labels_in_every_view():
    steps = explain([0], [[0], [1], [2]], ["1", 1, 1], 3)
    assert "classCount = {'1': 1, 1: 2}" in str(steps)
    assert {"'1': 1 vote", "1: 2 votes"} <= set(Page(steps.html()).texts)


def test_of_equal_labels_the_nearest_is_named():
    assert "Answer: 1.0," in str(explain([0], [[5], [1]], [1, 1.0], 2))
