"""The pictures are read back as a reader would: positions come from the ticks."""

import math
import pickle
import random
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyknn
from pyknn import KNeighborsClassifier, createDataSet, explain, plot_regions
from pyknn.learn import canvas, plot_errors
from pyknn.learn.canvas import MAX_CLASSES

GROUP, LABELS = createDataSet()


def parse(picture):
    """The picture as it looks by itself, without the groups that the page shows by stages."""
    root = ElementTree.fromstring(re.sub(' xmlns="[^"]*"', "", picture))
    for node in [*root.iter()]:
        shown = [child for child in node if child.get("display") != "none"]
        staged = {g for g in shown if g.tag == "g" and [*g.attrib] == ["data-from"]}
        node[:] = [part for child in shown for part in (child if child in staged else [child])]
    return root


def texts(picture):
    return [node.text for node in parse(picture).iter("text")]


def numbers(text):
    return list(map(float, re.findall(r"-?[\d.]+", text)))


class Plot:
    """The panel of a picture."""

    def __init__(self, picture):
        [self.node] = parse(picture).findall("g[@data-part='panel']")
        self.inside = self.node.find("svg")
        self.width, self.height = (float(self.inside.get(name)) for name in ("width", "height"))
        written = [
            (float(t.text), float(t.get("x")), float(t.get("y")))
            for t in self.node.findall("text")
            if re.fullmatch(r"[-+e\d.]+", t.text) and t.text != "e"
        ]
        xs = [(n, x) for n, x, y in written if y > self.height + 10]
        self.ticks = xs, [(n, y - 4) for n, x, y in written if x < 0]

    def scale(self, axis):
        (low, start), *_, (high, end) = self.ticks[axis]
        return (end - start) / (high - low)

    def pixel(self, point):
        firsts = [ticks[0] for ticks in self.ticks]
        return [at + (point[j] - value) * self.scale(j) for j, (value, at) in enumerate(firsts)]

    def marks(self):
        paths = self.inside.findall("g[@data-part='rows']/path")
        return [(p.get("fill"), numbers(p.get("d"))[:2]) for p in paths]

    def circles(self):
        return [[float(c.get(n)) for n in ("cx", "cy", "r")] for c in self.inside.findall("circle")]

    def areas(self):
        """The colour of each cell of the regions. A cell is three pixels wide."""
        cells = {}
        for path in self.inside.findall("path[@transform='scale(3)']"):
            for cell in cells_of(path):
                assert cell not in cells
                cells[cell] = path.get("fill")
        assert 9 * len(cells) == self.width * self.height
        return cells


def cells_of(path):
    runs = [map(int, run) for run in re.findall(r"M(\d+) (\d+)H(\d+)", path.get("d"))]
    return [(x, y) for left, y, right in runs for x in range(left, right)]


def colours(picture):
    return set(Plot(picture).areas().values())


def chart(picture):
    """Each line of the chart from the top: its texts, its length, and the colour of its vote."""
    lines = []
    for group in parse(picture).findall("g[@data-row]"):
        x1, x2, y = (float(group.find("line").get(name)) for name in ("x1", "x2", "y1"))
        vote = group.find("rect")
        said = [node.text for node in group.iter("text")]
        lines.append((y, said, x2 - x1, None if vote is None else vote.get("stroke")))
    assert all(below[0] - above[0] >= 30 for above, below in zip(lines, lines[1:]))
    return [line[1:] for line in lines]


def scattered(count, classes, width=2):
    rng = random.Random(count)
    rows = [[rng.random() for _ in range(width)] for _ in range(count)]
    return rows, [rng.randrange(classes) for _ in rows]


# The neighbours


def test_the_worked_example():
    picture = explain([0, 0], GROUP, LABELS, 3).svg()
    plot = Plot(picture)
    assert plot.scale(0) == pytest.approx(-plot.scale(1), abs=0.2)
    for (colour, pixel), row in zip(plot.marks(), [0, 1, 3, 2]):
        assert colour == canvas.COLOURS["AB".index(LABELS[row])]
        assert pixel == pytest.approx(plot.pixel(GROUP[row]), abs=0.2)
    circle = [*plot.pixel([0, 0]), math.sqrt(2) * plot.scale(0)]
    assert plot.circles() == [pytest.approx(circle, abs=0.2)]
    blue, orange = canvas.COLOURS[:2]
    assert [(said, vote) for said, _, vote in chart(picture)] == [
        (["row 2: B", "0", "+1"], orange),
        (["row 3: B", "0.1", "+1"], orange),
        (["row 1: A", "1.414", "+1"], blue),
        (["row 0: A", "1.487"], None),
    ]
    assert {"A: 1 vote", "B: 2 votes", "query", "feature 0", "feature 1"} <= set(texts(picture))


def check_chart(steps, classes):
    """Every voter has its own line and its own vote, and the lengths are the true distances."""
    lines = chart(steps.svg())
    assert len(lines) >= min(steps.k + 1, steps.dataSetSize)
    rows = steps.sortedDistIndicies[: len(lines)]
    unit = lines[-1][1] / (steps.distances[rows[-1]] or 1)
    for place, (i, (said, length, vote)) in enumerate(zip(rows, lines)):
        assert said[0] == f"row {i}: {steps.labels[i]}"
        assert length == pytest.approx(steps.distances[i] * unit, abs=0.2)
        assert vote == (canvas.COLOURS[classes.index(steps.labels[i])] if place < steps.k else None)


def test_on_iris_every_voter_and_its_vote_can_be_seen():
    rows, labels = pyknn.file2matrix(Path(__file__).parent.parent / "examples" / "iris.csv")
    steps = explain([6, 3, 4.9, 1.7], rows, labels, 5, scale="minmax")
    check_chart(steps, sorted(set(labels)))
    assert steps.classCount == {"virginica": 4, "versicolor": 1}
    assert 'data-part="panel"' not in steps.svg()  # A map of two features would mislead.


@settings(max_examples=60)
@given(st.integers(1, 6), st.integers(1, 15), st.data())
def test_the_chart_agrees_with_the_count_however_many_rows_coincide(width, k, data):
    row = st.lists(st.sampled_from([0, 0, 1, 3]), min_size=width, max_size=width)
    rows = data.draw(st.lists(row, min_size=max(k, 3), max_size=20))
    check_chart(explain(data.draw(row), rows, [i % 3 for i in range(len(rows))], k), [0, 1, 2])


def test_in_a_crowd_the_map_shows_the_nearest_rows_and_the_circle_holds_just_the_neighbours():
    picture = explain([0.5, 0.5], *scattered(1000, 3), 7).svg()
    plot = Plot(picture)
    [(*centre, radius)] = plot.circles()
    assert len(plot.marks()) == 50 and "The map shows the 50 nearest rows." in texts(picture)
    away = [math.dist(centre, at) for _, at in plot.marks()]  # The nearest are drawn last.
    assert max(away[-7:]) == pytest.approx(radius, abs=0.2) and min(away[:-7]) > radius - 0.2


LARGEST = sys.float_info.max
EXTREMES = [0, 0, 1, 1, 0.1, 5e-324, 1e-150, 1e15, 1e15 + 1, 1e150, 1e299, -1e299]


@settings(max_examples=60)
@given(st.integers(1, 3), st.lists(st.sampled_from(EXTREMES), min_size=1, max_size=3), st.data())
def test_everything_stays_in_its_panel_and_every_turn_has_a_vote(width, values, data):
    row = st.lists(st.sampled_from(values), min_size=width, max_size=width)
    rows = data.draw(st.lists(row, min_size=1, max_size=20))
    k = data.draw(st.integers(1, len(rows)))
    try:
        steps = explain(rows[0], rows, [i % 3 for i in range(len(rows))], k)
    except ValueError:  # The distances overflow or underflow, but the nearest is zero.
        steps = explain(rows[0], rows, [i % 3 for i in range(len(rows))], 1)
    picture = steps.svg((0, 2) if width == 3 else None)
    plot = Plot(picture)
    assert sum(vote is not None for _, _, vote in chart(picture)) == str(steps).count("Turn i")
    assert not re.search(r'"[^"<]*\b(nan|inf)\b', re.sub(">[^<]*", ">", picture))
    assert all(0 < x < plot.width and 0 < y < plot.height for _, (x, y) in plot.marks())
    assert all(0 <= length < plot.width + 100 for _, length, _ in chart(picture))
    assert len(plot.marks()) == len(rows)


def test_values_too_large_to_draw_are_refused_but_still_traced():
    rows = [[LARGEST, 0], [LARGEST, 1], [-LARGEST, 0]]
    steps = explain(rows[0], rows, "AAB", 2)
    assert "Answer: 'A'" in str(steps)
    for draw in steps.svg, lambda: plot_regions(KNeighborsClassifier(1), rows, "AAB"):
        with pytest.raises(ValueError, match="cannot be drawn; rescale"):
            draw()


def test_axes_add_a_map_without_a_circle_and_leave_the_chart_as_it_is():
    rows = [[9, 0, 0, 0], [-9, 0, 1, 0], [9, 5, 0, 3], [-9, 5, 1, 3]]
    steps = explain([0, 0, 0, 0], rows, "AABB", 1, columns=[*"abcd"])
    picture = steps.svg((2, 0))
    assert [t for t in texts(picture) if t in "abcd"] == ["c", "a"]
    assert picture == steps.svg(("c", "a")) and picture in steps.html((2, 0))
    assert "only 2 of the 4 features" in picture and not Plot(picture).circles()
    assert [said for said, _, _ in chart(picture)] == [said for said, _, _ in chart(steps.svg())]


@pytest.mark.parametrize("axes", [(0, 0), (0, 2), (-1, 0), (0,), (0, 1, 1), ()])
def test_axes_out_of_range(axes):
    with pytest.raises(ValueError, match="two different columns from 0 to 1"):
        explain([0, 0], GROUP, LABELS, 3).svg(axes)


@pytest.mark.parametrize("axes", [("a", "b"), (0.0, 1), (False, True), 1])
def test_axes_of_the_wrong_type(axes):
    with pytest.raises(TypeError, match="^axes"):
        explain([0, 0], GROUP, LABELS, 3).html(axes)


def test_the_picture_says_what_it_leaves_out():
    picture = explain([0.5, 0.5], *scattered(2500, 300), 1200).svg()
    votes = sum(vote is not None for _, _, vote in chart(picture))
    assert 7 <= votes <= 15 and len(Plot(picture).marks()) == 2000
    said = {f"Only {votes} of the 1,200 votes are listed.", "The map shows the 2,000 nearest rows."}
    assert said <= set(texts(picture))


def test_long_ticks_are_spaced_out():
    plot = Plot(explain([1.7e9, 0], [[1.7e9 + 0.01, 0.01]], "A", 1).svg())
    (low, start), (high, end), *_ = plot.ticks[0]
    assert low < high and end - start > 7 * len("1700000000.005")


def test_no_two_classes_look_the_same():
    rows = [[i, i] for i in range(MAX_CLASSES)]
    marks = Plot(explain([0, 0], rows, range(MAX_CLASSES), 1).svg()).inside.findall("g/path")
    assert len({(p.get("fill"), p.get("d").split("m")[1]) for p in marks}) == MAX_CLASSES


def test_the_legend_lists_numbers_by_value_and_then_text():
    shown = texts(plot_regions(KNeighborsClassifier(1), GROUP, ["b", 10, "a", 9]).svg())
    assert shown[shown.index("9") :][:4] == ["9", "10", "a", "b"]


def test_the_legend_wraps_inside_an_opaque_card():
    rows, labels = scattered(60, 12)
    card = parse(explain([0, 0], rows, [f"{n}很长" * 9 for n in labels], 3, lang="zh").svg())
    assert card.find("rect").get("fill") == canvas.PAPER
    entries = [g for g in card.findall("g") if g.get("transform") and not g.get("data-part")]
    assert len(entries) > 12
    for entry in entries:
        x, y = numbers(entry.get("transform"))
        assert x + 14 + 6 * pyknn.text.width_of(entry[-1].text) < int(card.get("width"))
        assert y + 10 < int(card.get("height"))


# Wide rows

WIDE = [[0, 0, 0, 0, 0, 4], [0, 0, 0, 0, 1, 0], [2, 0, 0, 0, 0, 0], [9] * 6]


def images_in(picture, down, across):
    """The shade of each pixel of each image."""
    images = []
    for image in parse(picture).findall("g/g[@shape-rendering]"):
        images.append([0] * (down * across))
        for path in image:
            for x, y in cells_of(path):
                images[-1][y * across + x] = float(path.get("opacity"))
    return images


@pytest.mark.parametrize("scale", [None, "standard"])
@pytest.mark.parametrize("shape", [(2, 3), (6, 1)])
def test_images_show_the_query_and_then_its_neighbours_as_given(shape, scale):
    steps = explain([0, 0, 0, 0, 1, 1], WIDE, "ABAB", 3, shape=shape, scale=scale)
    rows = [[0, 0, 0, 0, 1, 1], *(WIDE[i] for i in steps.sortedDistIndicies)]
    assert images_in(steps.svg(), *shape) == [
        pytest.approx([x / 9 for x in row], abs=0.04) for row in rows
    ]
    captions = [g.findtext("text") for g in parse(steps.svg()).findall("g") if g.findall("g")]
    assert captions == ["query", *(f"row {i}" for i in steps.sortedDistIndicies)]
    check_chart(steps, ["A", "B"])


def test_blank_images_of_many_classes_are_drawn():
    picture = explain([0] * 6, [[0] * 6] * 60, range(60), 60, shape=(2, 3)).svg()
    assert images_in(picture, 2, 3) == [[0] * 6] * 8 and len(chart(picture)) == 7


@pytest.mark.parametrize(
    "shape, width, error, message",
    [
        ((2, 2), 6, ValueError, "make 6 pixels"),
        ((-2, -3), 6, ValueError, "make 6 pixels"),
        ((1, 2, 3), 6, ValueError, "two sides"),
        ("2x3", 6, TypeError, r"such as \(32, 32\)"),
        ((101, 100), 10_100, ValueError, "at most 10,000"),
    ],
)
def test_a_wrong_shape_is_refused(shape, width, error, message):
    with pytest.raises(error, match=message):
        explain([0] * width, [[0] * width], "A", 1, shape=shape)


# The regions


@pytest.mark.parametrize(
    "options", [{}, {"scale": "minmax"}, {"metric": "manhattan", "scale": "standard"}]
)
def test_the_shading_is_what_the_model_predicts(options):
    rows, labels = scattered(30, 3)
    rows = [[x * 4, y] for x, y in rows]
    model = KNeighborsClassifier(3, **options)
    plot = Plot(plot_regions(model, rows, labels).svg())
    areas, origin = plot.areas(), plot.pixel([0, 0])
    cells = random.Random(0).sample(sorted(areas), 1000)
    centres = [[(3 * cell[j] + 1.5 - origin[j]) / plot.scale(j) for j in (0, 1)] for cell in cells]
    guesses = model.fit(rows, labels).predict(centres)
    right = [areas[cell] == canvas.COLOURS[guess] for cell, guess in zip(cells, guesses)]
    assert sum(right) >= 995  # The ticks are rounded, which can move a centre over a border.
    for (colour, pixel), row, label in zip(plot.marks(), rows, labels):
        assert colour == canvas.COLOURS[label] and pixel == pytest.approx(plot.pixel(row), abs=0.3)


@pytest.mark.parametrize("k, classes", [(1, 3), (5, 10)])
def test_a_thousand_rows_of_noise_stay_small(k, classes):
    picture = plot_regions(KNeighborsClassifier(k), *scattered(1000, classes)).svg()
    assert len(picture.encode()) < 300_000 and len(Plot(picture).marks()) == 1000


def test_an_unfitted_model_stays_unfitted():
    model = KNeighborsClassifier(3)
    picture = plot_regions(model, iter(GROUP), iter(LABELS))
    assert vars(model) == vars(KNeighborsClassifier(3))
    assert picture._repr_svg_() == picture.svg() and ".save(" in repr(picture)
    assert picture.svg() == plot_regions(model.fit(GROUP, LABELS), GROUP, LABELS).svg()


def test_a_fitted_model_is_drawn_as_it_is():
    model = KNeighborsClassifier(1, scale="minmax").fit(GROUP, LABELS).set_params(scale=None)
    before = pickle.dumps(model)
    picture = plot_regions(model, [[0, 0], [1, 1]], ["C", "C"]).svg()
    assert pickle.dumps(model) == before
    assert colours(picture) == set(canvas.COLOURS[:2])
    assert {"A", "B", "C", "k = 1 · minmax scaled · 2 rows"} <= set(texts(picture))


@pytest.mark.parametrize("scale, said", [("minmax", "已归一化"), ("standard", "已标准化")])
def test_chinese_subtitles_name_the_scaling_in_chinese(scale, said):
    regions = plot_regions(KNeighborsClassifier(1, scale=scale), GROUP, LABELS, lang="zh")
    for picture in regions, explain([0, 0], GROUP, LABELS, 1, lang="zh", scale=scale):
        assert said in picture.svg() and scale not in picture.svg()


def test_arrays_and_frames():
    np, pd = pytest.importorskip("numpy"), pytest.importorskip("pandas")
    model, frame = KNeighborsClassifier(3), pd.DataFrame(GROUP, columns=["x", "y"])
    plain = plot_regions(model, GROUP, LABELS, columns=["x", "y"]).svg()
    assert plot_regions(model, np.array(GROUP), np.array(LABELS), columns=[*"xy"]).svg() == plain
    assert plot_regions(model, frame, pd.Series(LABELS, index=[3, 2, 1, 0])).svg() == plain
    assert plot_regions(model.fit(frame, LABELS), frame[["y", "x"]], LABELS).svg() == plain


class Homework:
    """As students write it: `fit` returns nothing, and there is no `classes_`."""

    def fit(self, X, y):
        self.X, self.y = X, y

    def predict(self, X):
        def nearest(query):
            return min(range(len(self.X)), key=lambda i: math.dist(query, self.X[i]))

        return [self.y[nearest(query)] for query in X]


def areas_of(*arguments, **options):
    return Plot(plot_regions(*arguments, **options).svg()).areas()


def test_a_students_class_is_drawn_whether_it_is_fitted_or_not():
    model, wide = Homework(), [[7, x, y] for x, y in GROUP]
    expected = areas_of(KNeighborsClassifier(1), GROUP, LABELS)
    assert areas_of(model, GROUP, LABELS) == expected and not vars(model)
    model.fit(GROUP, LABELS)
    assert areas_of(model, GROUP, "BBAA") == expected  # These are test rows, and teach it nothing.
    model.fit(wide, LABELS)
    assert areas_of(model, wide, LABELS, axes=(1, 2)) == expected and model.X is wide


def test_a_students_class_that_needs_arrays_gets_them():
    np = pytest.importorskip("numpy")

    class WithNumPy(Homework):
        def predict(self, X):
            return self.y[((X[:, None] - self.X) ** 2).sum(axis=2).argmin(axis=1)]

    picture = plot_regions(WithNumPy(), np.array(GROUP), np.array(LABELS)).svg()
    assert len(colours(picture)) == 2


def test_axes_pick_two_columns_and_a_wider_model_is_fitted_again():
    wide = [[y, 5 * y, x] for x, y in GROUP]
    expected = areas_of(KNeighborsClassifier(1), GROUP, LABELS)
    model = KNeighborsClassifier(1).fit(wide, LABELS)
    picture = plot_regions(model, wide, LABELS, axes=("x", "y"), columns=[*"yzx"]).svg()
    assert Plot(picture).areas() == expected and model.n_features_in_ == 3
    assert {"x", "y", "The model uses only these 2 of the 3 features."} <= set(texts(picture))
    with_text = [[y, "text", x] for x, y in GROUP]
    fitted = KNeighborsClassifier(1).fit(GROUP, LABELS)
    assert areas_of(fitted, with_text, "BBAA", axes=(2, 0)) == expected
    with pytest.raises(ValueError, match="row 0, column 1: 'text' is text"):
        plot_regions(fitted, with_text, LABELS, axes=(2, 1))


def test_named_columns_are_never_drawn_under_each_others_names():
    rows = [{"z": 0, "y": y, "x": x} for x, y in [(0, 3), (1, 0), (4, 1)]]
    model = KNeighborsClassifier(1).fit([{"x": r["x"], "y": r["y"]} for r in rows], "ABC")
    for axes, (a, b) in (None, "xy"), (("y", "x"), "yx"):
        expected = areas_of(KNeighborsClassifier(1), [[r[a], r[b]] for r in rows], "ABC")
        assert areas_of(model, rows, "ABC", axes=axes) == expected


def test_a_model_that_predicts_measurements_is_refused():
    class Mean(Homework):
        def predict(self, X):
            return [sum(self.y) / len(self.y)] * len(X)

    with pytest.raises(ValueError, match="predicted 1.5, which is not a label in y"):
        plot_regions(Mean(), GROUP, range(4))


def test_a_model_that_predicts_one_label_for_all_rows_together_is_refused():
    class OneQuery(Homework):
        def predict(self, X):
            return self.y[0]

    with pytest.raises(ValueError, match="predict gave 1 label for 14,628 rows"):
        plot_regions(OneQuery(), GROUP, LABELS)


def test_a_metric_that_needs_arrays_gets_them():
    np = pytest.importorskip("numpy")

    def taxi(a, b):
        return abs(a - b).sum()

    picture = plot_regions(KNeighborsClassifier(1, metric=taxi), np.eye(2), "AB").svg()
    assert "k = 1 · metric = taxi · 2 rows" in texts(picture)


@pytest.mark.filterwarnings("error")
def test_a_scikit_learn_classifier():
    pd, neighbors = pytest.importorskip("pandas"), pytest.importorskip("sklearn.neighbors")
    model, frame = neighbors.KNeighborsClassifier(1), pd.DataFrame(GROUP, columns=["x", "y"])
    picture = plot_regions(model, frame, LABELS).svg()
    assert len(colours(picture)) == 2 and not hasattr(model, "classes_")
    assert "KNeighborsClassifier · 4 rows" in texts(picture)


@pytest.mark.parametrize(
    "rows, options",
    [
        ([[3, 3]], {}),
        ([[0, 5], [1, 5]], {"scale": "minmax"}),
        ([[-1, -1], [1, 1]], {"metric": "cosine"}),
    ],
)
def test_awkward_data_still_draws(rows, options):
    picture = plot_regions(KNeighborsClassifier(1, **options), rows, range(len(rows))).svg()
    assert len(colours(picture)) == len(Plot(picture).marks()) == len(rows)


def test_regions_keep_users_text_as_text():
    labels, columns = [1, "1", "<b>&", "\x1b\x00"], ["</svg>", "宽\n"]
    picture = plot_regions(KNeighborsClassifier(1), GROUP, labels, lang="zh", columns=columns)
    shown = {"1", "'1'", "'<b>&'", "'\\x1b\\x00'", "</svg>", "宽\\n", "决策区域"}
    assert shown <= set(texts(picture.svg()))


def test_regions_of_many_rows_show_a_sample():
    picture = plot_regions(KNeighborsClassifier(1), *scattered(2001, 1)).svg()
    assert len(Plot(picture).marks()) == 2000 and "a sample of 2,000 rows" in picture


@pytest.mark.parametrize(
    "model, rows, labels, error, message",
    [
        (pyknn.KNeighborsRegressor(1), GROUP, range(4), TypeError, "give a classifier"),
        (KNeighborsClassifier, GROUP, LABELS, TypeError, "model is a class"),
        (KNeighborsClassifier(1).fit([[1]], "A"), GROUP, LABELS, ValueError, "fitted on 1 col"),
        (KNeighborsClassifier(1), [[1, 2, 3]], "A", ValueError, "X has 3 columns.*axes="),
        (KNeighborsClassifier(1), [[1, math.nan]], "A", ValueError, "row 0, column 1"),
        (KNeighborsClassifier(1), [], [], ValueError, "no rows"),
        (KNeighborsClassifier(1), GROUP, "AB", ValueError, "2 labels for 4 rows"),
        (KNeighborsClassifier(5), GROUP, LABELS, ValueError, "only 4 rows"),
        (KNeighborsClassifier(1), [[0, 0]] * 51, range(51), ValueError, "than 50 classes"),
        (KNeighborsClassifier(1), [[0, 0]] * 250_001, None, ValueError, "too much to show"),
    ],
)
def test_regions_refuse(model, rows, labels, error, message):
    with pytest.raises(error, match=message):
        plot_regions(model, rows, labels)


# Error against k


def test_errors_stand_at_their_ticks_and_the_lowest_are_ringed():
    errors = {5: 1, 1: 2, 3: 1, 2: 3}
    picture = plot_errors(errors).svg()
    plot = Plot(picture)
    for (_, pixel), point in zip(plot.marks(), sorted(errors.items())):
        assert pixel == pytest.approx(plot.pixel(point), abs=0.2)
    assert plot.circles() == [pytest.approx([*plot.pixel((k, 1)), 8], abs=0.2) for k in (3, 5)]
    assert [[value for value, _ in axis] for axis in plot.ticks] == [[1, 2, 3, 4, 5], [0, 1, 2, 3]]
    assert {"errors", "lowest 1 at k = 3, 5"} <= set(texts(picture))


@pytest.mark.parametrize("error, noun", [(2, "错误数"), (0.5, "误差")])
def test_the_chinese_title_tells_counts_from_other_errors(error, noun):
    assert f"{noun}随 k 的变化" in texts(plot_errors({1: error}, lang="zh").svg())


def test_several_curves_are_named():
    picture = plot_errors({"<a>": {1: 0.5, 3: 0.25}, "b": {1: 0.0, 3: 0.0}}, lang="zh").svg()
    assert [c for c, _ in Plot(picture).marks()] == [canvas.COLOURS[i] for i in (0, 0, 1, 1)]
    said = {"误差", "<a>：k = 3 时最低，为 0.25", "b：k = 1、3 时最低，为 0"}
    assert said <= set(texts(picture))


@pytest.mark.parametrize(
    "errors, error, message",
    [
        ([1, 2], TypeError, "give a dict"),
        ({}, ValueError, "empty"),
        ({"a": {}}, ValueError, "empty"),
        ({0: 1}, ValueError, "k is 0"),
        ({"a": 1}, TypeError, "k is 'a'"),
        ({1: math.inf}, ValueError, "at k = 1 is inf"),
        ({1: 2, 3: {1: 2}}, TypeError, "at k = 3"),
        (dict.fromkeys(range(51), {1: 1}), ValueError, "51 curves"),
    ],
)
def test_errors_refuse(errors, error, message):
    with pytest.raises(error, match=message):
        plot_errors(errors)


def test_a_picture_is_saved_as_utf8(tmp_path):
    picture = plot_errors({1: 0}, lang="zh")
    picture.save(tmp_path / "a.svg")
    assert (tmp_path / "a.svg").read_bytes() == picture.svg().encode()
