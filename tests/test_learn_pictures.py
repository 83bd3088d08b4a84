"""The pictures are read back as a reader would: positions come from the ticks."""

import itertools
import math
import pickle
import random
import re
import sys
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pyknn
from pyknn import KNeighborsClassifier, createDataSet, explain, plot_regions
from pyknn.learn import canvas, plot_errors
from pyknn.learn.pictures import MAX_CLASSES, outlines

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
    """One panel of a picture; by default the last, which holds the ranks."""

    def __init__(self, picture, which=-1):
        self.panels = [g for g in parse(picture).findall("g") if g.find("rect") is not None]
        self.node = self.panels[which]
        self.width, self.height = (
            float(self.node.findall("rect")[-1].get(name)) for name in ("width", "height")
        )
        self.numbers = [
            (t.text, float(t.get("x")), float(t.get("y")))
            for t in self.node.findall("text")
            if re.fullmatch(r"[-+e\d.,]+", t.text)
        ]
        xs = [(float(n), x) for n, x, y in self.numbers if y > self.height + 10]
        ys = [(float(n), y - 4) for n, x, y in self.numbers if x < 0]
        self.ticks = xs, ys

    def scale(self, axis):
        (low, start), *_, (high, end) = self.ticks[axis]
        return (end - start) / (high - low)

    def pixel(self, point):
        firsts = [ticks[0] for ticks in self.ticks]
        return [at + (point[j] - value) * self.scale(j) for j, (value, at) in enumerate(firsts)]

    def marks(self):
        return [(p.get("fill"), numbers(p.get("d"))[:2]) for p in self.node.findall("g/path")]

    def circles(self):
        return [[float(c.get(n)) for n in ("cx", "cy", "r")] for c in self.node.findall("circle")]

    def ranks(self):
        """Where each rank is written: these are the numbers inside the frame."""
        within = [(n, x, y) for n, x, y in self.numbers if x > 0 and 0 < y < self.height]
        return {int(rank): (x, y) for n, x, y in within for rank in n.split(",")}

    def areas(self):
        return {path.get("fill"): loops_of(path.get("d")) for path in self.node.findall("path")}


def loops_of(path):
    return [[*zip(n[::2], n[1::2])] for n in map(numbers, path.split("z")[:-1])]


def sides(loops):
    return [pair for loop in loops for pair in zip(loop, loop[1:] + loop[:1])]


def inside(point, loops):
    x, y = point
    level = [(a, b, c, d) for (a, b), (c, d) in sides(loops) if (b > y) != (d > y)]
    return sum(x < a + (y - b) * (c - a) / (d - b) for a, b, c, d in level) % 2 == 1


def scattered(count, classes, width=2):
    rng = random.Random(count)
    rows = [[rng.random() for _ in range(width)] for _ in range(count)]
    return rows, [rng.randrange(classes) for _ in rows]


# The neighbours


def test_the_worked_example():
    picture = explain([0, 0], GROUP, LABELS, 3).svg()
    plot = Plot(picture)
    assert len(plot.panels) == 1 and plot.scale(0) == pytest.approx(-plot.scale(1), abs=0.1)
    for (colour, pixel), row in zip(plot.marks(), [0, 1, 3, 2]):
        assert colour == canvas.COLOURS["AB".index(LABELS[row])]
        assert pixel == pytest.approx(plot.pixel(GROUP[row]), abs=0.2)
    assert sorted(plot.ranks()) == [1, 2, 3]
    assert all(math.dist(a, b) > 12 for a in plot.ranks().values() for _, b in plot.marks())
    circle = [*plot.pixel([0, 0]), math.sqrt(2) * plot.scale(0)]
    assert plot.circles() == [pytest.approx(circle, abs=0.2)]
    assert {"A: 1 vote", "B: 2 votes", "query", "feature 0", "feature 1"} <= set(texts(picture))


def test_a_crowd_gets_a_close_up_in_which_the_circle_holds_just_the_neighbours():
    rows, labels = scattered(1000, 3)
    steps = explain([0.5, 0.5], rows, labels, 7)
    overview, close_up = Plot(steps.svg(), 0), Plot(steps.svg(), 1)
    assert len(overview.marks()) == 1000
    [(*centre, radius)] = close_up.circles()
    assert sum(math.dist(centre, at) < radius + 0.2 for _, at in close_up.marks()) == 7
    for rank, i in enumerate(steps.neighbours, 1):
        assert math.dist(close_up.ranks()[rank], close_up.pixel(rows[i])) < 32


def test_neighbours_at_one_location_share_a_list_of_ranks():
    assert {"1,2,3", "4"} <= set(texts(explain([0.5], [[0.6]] * 3 + [[0.7]], "AABB", 4).svg()))


LARGEST = sys.float_info.max
EXTREMES = [0, 0, 1, 1, 0.1, 5e-324, 1e-150, 1e15, 1e15 + 1, 1e150, 1e299, -1e299]


@settings(max_examples=60)
@given(st.integers(1, 3), st.lists(st.sampled_from(EXTREMES), min_size=1, max_size=3), st.data())
def test_everything_stays_in_its_panel_and_every_rank_is_written(width, values, data):
    row = st.lists(st.sampled_from(values), min_size=width, max_size=width)
    rows = data.draw(st.lists(row, min_size=1, max_size=20))
    k = data.draw(st.integers(1, len(rows)))
    try:
        steps = explain(rows[0], rows, [i % 3 for i in range(len(rows))], k)
    except ValueError:  # The distances overflow or underflow, but the nearest is zero.
        steps = explain(rows[0], rows, [i % 3 for i in range(len(rows))], 1)
    picture = steps.svg()
    plot = Plot(picture)
    assert sorted(plot.ranks()) == list(range(1, min(steps.k, 15) + 1))
    assert not re.search(r"\b(nan|inf)\b", picture)
    assert all(0 < n < plot.width for _, at in plot.marks() for n in at)
    assert len(Plot(picture, 0).marks()) == len(rows)


def test_values_too_large_to_draw_are_refused_but_still_traced():
    rows = [[LARGEST, 0], [LARGEST, 1], [-LARGEST, 0]]
    steps = explain(rows[0], rows, "AAB", 2)
    assert "Answer: 'A'" in str(steps)
    for draw in steps.svg, lambda: plot_regions(KNeighborsClassifier(1), rows, "AAB"):
        with pytest.raises(ValueError, match="cannot be drawn; rescale"):
            draw()


def test_more_columns_are_named_and_lose_the_circle():
    rows = [[9, 0, 0, 0], [-9, 0, 1, 0], [9, 5, 0, 3], [-9, 5, 1, 3]]
    steps = explain([0, 0, 0, 0], rows, "AABB", 1, columns=[*"abcd"])
    assert [t for t in texts(steps.svg()) if t in "abcd"] == ["b", "d"]
    assert [t for t in texts(steps.svg((2, 0))) if t in "abcd"] == ["c", "a"]
    assert steps.svg((2, 0)) in steps.html((2, 0))
    assert "Only 2 of the 4 features" in steps.svg() and not Plot(steps.svg()).circles()
    one_class = explain([0, 0, 0, 0], rows, "AAAA", 1, columns=[*"abcd"])
    assert [t for t in texts(one_class.svg()) if t in "abcd"] == ["a", "b"]


@pytest.mark.parametrize("axes", [(0, 0), (0, 2), (-1, 0), (0,), (0, 1, 1), ()])
def test_axes_out_of_range(axes):
    with pytest.raises(ValueError, match="two different columns from 0 to 1"):
        explain([0, 0], GROUP, LABELS, 3).svg(axes)


@pytest.mark.parametrize("axes", [("a", "b"), (0.0, 1), (False, True), 1])
def test_axes_of_the_wrong_type(axes):
    with pytest.raises(TypeError, match="^axes"):
        explain([0, 0], GROUP, LABELS, 3).html(axes)


def test_the_picture_says_what_it_leaves_out():
    rows, labels = scattered(2500, 300)
    picture = explain([500, 0.5], [[x * 1000, y] for x, y in rows], labels, 16).svg()
    said = " ".join(texts(picture))
    for words in "other classes", "nearest 15 are numbered", "a sample", "feature 1 barely shows":
        assert words in said
    assert len(Plot(picture, 0).marks()) == 2000


def test_long_ticks_are_spaced_out():
    plot = Plot(explain([1.7e9, 0], [[1.7e9 + 0.01, 0.01]], "A", 1).svg())
    (low, start), (high, end), *_ = plot.ticks[0]
    assert low < high and end - start > 7 * len("1700000000.005")


def test_no_two_classes_look_the_same():
    rows = [[i, i] for i in range(MAX_CLASSES)]
    marks = Plot(explain([0, 0], rows, range(MAX_CLASSES), 1).svg()).node.findall("g/path")
    assert len({(p.get("fill"), p.get("d").split("m")[1]) for p in marks}) == MAX_CLASSES


def test_the_legend_lists_numbers_by_value_and_then_text():
    shown = texts(explain([0], [[0], [1], [2], [3]], ["b", 10, "a", 9], 1).svg())
    assert shown[shown.index("9") :][:4] == ["9", "10", "a", "b"]


def test_the_legend_wraps_inside_an_opaque_card():
    rows, labels = scattered(60, 12)
    card = parse(explain([0, 0], rows, [f"{n}很长" * 9 for n in labels], 3, lang="zh").svg())
    assert card.find("rect").get("fill") == canvas.PAPER
    entries = [g for g in card.findall("g") if g.find("rect") is None]
    assert len(entries) > 15
    for entry in entries:
        x, y = numbers(entry.get("transform"))
        assert x + 15 + 6 * pyknn.text.width_of(entry[-1].text) < int(card.get("width"))
        assert y + 10 < int(card.get("height"))


# Wide rows

WIDE = [[0, 0, 0, 0, 0, 4], [0, 0, 0, 0, 1, 0], [2, 0, 0, 0, 0, 0], [9] * 6]


def test_wide_rows_get_bars_as_long_as_their_distances_and_no_scatter():
    steps = explain([0] * 6, WIDE, "ABAB", 3)
    plot = Plot(steps.svg())
    bars = [r for r in plot.node.findall("rect") if r.get("fill") in canvas.COLOURS]
    assert [float(r.get("width")) / plot.scale(0) for r in bars] == pytest.approx([1, 2, 4], 0.01)
    assert [r.get("fill") for r in bars] == [canvas.COLOURS[i] for i in (1, 0, 0)]
    assert {"row 1, label B", "row 0, label A", "A: 2 votes"} <= set(texts(steps.svg()))
    assert not plot.marks() and len(Plot(steps.svg((0, 5)), 0).marks()) == 4


def images_in(picture, down, across):
    """The shade of each pixel of each image."""
    images = []
    for image in parse(picture).findall("g/g[@shape-rendering]"):
        images.append([0] * (down * across))
        for path in image:
            for left, y, right in re.findall(r"M(\d+) (\d+)H(\d+)", path.get("d")):
                for x in range(int(left), int(right)):
                    images[-1][int(y) * across + x] = float(path.get("opacity"))
    return images


@pytest.mark.parametrize("scale", [None, "standard"])
@pytest.mark.parametrize("shape", [(2, 3), (6, 1)])
def test_images_show_the_query_and_then_its_neighbours_as_given(shape, scale):
    steps = explain([0, 0, 0, 0, 1, 1], WIDE, "ABAB", 3, shape=shape, scale=scale)
    rows = [[0, 0, 0, 0, 1, 1], *(WIDE[i] for i in steps.neighbours)]
    assert images_in(steps.svg(), *shape) == [
        pytest.approx([x / 4 for x in row], abs=0.04) for row in rows
    ]
    captions = [[t.text for t in g.findall("text")] for g in parse(steps.svg()).findall("g")]
    assert captions[:2] == [
        ["query"],
        ["B", "row 1", f"distance {steps.distances[1]:.4g}", "rank 1"],
    ]


@pytest.mark.parametrize("shape", [None, (2, 3)])
def test_many_blank_neighbours_are_cut_to_fifteen(shape):
    said = texts(explain([0] * 6, [[0] * 6] * 60, range(60), 60, shape=shape).svg())
    assert sum(words.startswith("row ") for words in said) == 15
    assert "Only the nearest 15 are numbered." in said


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


@given(st.lists(st.integers(0, 2), min_size=20, max_size=20))
def test_outlines_share_out_the_grid_with_no_gap_or_overlap(cells):
    def ask(points):
        return [cells[round(y) * 5 + round(x)] for x, y in points]

    found = outlines(ask, 4, 3)
    area = sum(a * d - b * c for loops in found.values() for (a, b), (c, d) in sides(loops)) / 2
    assert area == pytest.approx(4 * 3)
    for node in itertools.product((1, 2, 3), (1, 2)):
        assert [answer for answer in found if inside(node, found[answer])] == ask([node])


@pytest.mark.parametrize(
    "options", [{}, {"scale": "minmax"}, {"metric": "manhattan", "scale": "standard"}]
)
def test_the_shading_is_what_the_model_predicts(options):
    rows, labels = scattered(30, 3)
    rows = [[x * 4, y] for x, y in rows]
    model = KNeighborsClassifier(3, **options)
    plot = Plot(plot_regions(model, rows, labels).svg())
    areas, probes = plot.areas(), [[x * 4, y] for x, y in scattered(200, 1)[0]]
    probes = [p for p in probes if all(min(c) < x < max(c) for x, c in zip(p, zip(*rows)))]
    guesses = model.fit(rows, labels).predict(probes)
    right = [inside(plot.pixel(p), areas[canvas.COLOURS[g]]) for p, g in zip(probes, guesses)]
    assert sum(right) >= 0.98 * len(probes) > 100  # A probe may lie within a pixel of a border.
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
    assert set(Plot(picture).areas()) == set(canvas.COLOURS[:2])
    assert {"A", "B", "C", "k = 1 · scaled (minmax) · 2 rows"} <= set(texts(picture))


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
    assert len(Plot(picture).areas()) == 2 and not hasattr(model, "classes_")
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
    assert len(Plot(picture).areas()) == len(Plot(picture).marks()) == len(rows)


def test_regions_keep_users_text_as_text():
    labels, columns = [1, "1", "<b>&", "\x1b\x00"], ["</svg>", "宽\n"]
    picture = plot_regions(KNeighborsClassifier(1), GROUP, labels, lang="zh", columns=columns)
    shown = {"1", "'1'", "'<b>&'", "'\\x1b\\x00'", "</svg>", "宽\\n", "决策区域"}
    assert shown <= set(texts(picture.svg()))


def test_regions_of_many_rows_show_a_sample():
    picture = plot_regions(KNeighborsClassifier(1), *scattered(2001, 1)).svg()
    assert len(Plot(picture).marks()) == 2000 and "a sample is drawn" in picture


@pytest.mark.parametrize(
    "model, rows, labels, error, message",
    [
        (pyknn.KNeighborsRegressor(1), GROUP, range(4), TypeError, "give a classifier"),
        (KNeighborsClassifier, GROUP, LABELS, TypeError, "model is a class"),
        (KNeighborsClassifier(1).fit([[1]], "A"), GROUP, LABELS, ValueError, "fitted on 1 col"),
        (KNeighborsClassifier(1), [[1, 2, 3]], "A", ValueError, "X has 3 columns"),
        (KNeighborsClassifier(1), [[1, math.nan]], "A", ValueError, "row 0, column 1"),
        (KNeighborsClassifier(1), [], [], ValueError, "no rows"),
        (KNeighborsClassifier(1), GROUP, "AB", ValueError, "2 labels for 4 rows"),
        (KNeighborsClassifier(5), GROUP, LABELS, ValueError, "only 4 rows"),
        (KNeighborsClassifier(1), [[0, 0]] * 51, range(51), ValueError, "51 classes"),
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
