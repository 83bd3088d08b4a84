"""What `explore` puts in its page. tests/browser checks that the script shows just that."""

import base64
import json
import random
import re
import struct

import pytest

from pyknn import KNeighborsClassifier, createDataSet, explore, leave_one_out

GROUP, LABELS = createDataSet()


def data_of(page):
    return json.loads(re.search('application/json">(.*?)</script>', page.html(), re.S)[1])


def coarse_table(count):
    """Few values in unequal units, so there are many duplicates and ties, and scaling matters."""
    rng = random.Random(count)
    rows = [[rng.randrange(5) * 100, rng.randrange(4) / 2] for _ in range(count)]
    return rows, [rng.choice(["b", 1, "1"]) for _ in rows]


ROWS, CLASSES = coarse_table(40)
DATA = data_of(explore(ROWS, CLASSES))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("scale", [None, "minmax", "standard"])
@pytest.mark.slow
def test_every_answer_neighbour_and_error_is_the_models(scale, metric):
    grid = [[x, y] for y in DATA["ys"] for x in DATA["xs"]]
    setting = DATA["settings"][f"{scale} {metric}"]
    assert DATA["ks"] == [1, 3, 5, 9, 15] and len(grid) > 1500
    for k in DATA["ks"]:
        model = KNeighborsClassifier(k, scale=scale, metric=metric).fit(ROWS, CLASSES)
        shown = [DATA["names"][ord(letter) - ord("A")] for letter in setting["answers"][str(k)]]
        assert shown == list(map(repr, model.predict(grid)))
        errors = 1 - model.score(ROWS, CLASSES), leave_one_out(model, ROWS, CLASSES, [k])[k] / 40
        assert setting["errors"][str(k)] == [f"{error:.1%}" for error in errors]
    neighbours = struct.iter_unpack("<15H", base64.b64decode(setting["neighbours"]))
    assert list(map(list, neighbours)) == model.kneighbors(grid, return_distance=False)


@pytest.mark.slow
def test_a_thousand_rows_on_the_finest_grid_stay_under_a_megabyte():
    rng = random.Random(0)
    rows = [[0, 0], [52.1, 38.2], *([rng.uniform(0, 52), rng.uniform(0, 38)] for _ in range(998))]
    page = explore(rows, [i % 50 for i in range(1000)], lang="zh")
    assert (len(data_of(page)["xs"]), len(data_of(page)["ys"])) >= (59, 43)
    assert len(page.html().encode()) < 1_000_000


@pytest.mark.parametrize(
    "rows",
    [
        GROUP,
        [[3, 3], [3, 3]],
        [[1.7e9, -1e-7], [1.7e9 + 0.01, 1e-7]],
        [[1e15, 1e100], [1e15 + 1, -1e100]],
    ],
)
def test_the_grid_is_even_and_covers_the_rows(rows):
    data = data_of(explore(rows, range(len(rows))))
    assert data["ks"] == ([1, 3] if rows is GROUP else [1])
    for values, column in zip((data["xs"], data["ys"]), zip(*rows)):
        assert values[0] < min(column) and max(column) < values[-1]
        steps = [b - a for a, b in zip(values, values[1:])]
        assert 30 < len(steps) <= 60 and min(steps) == pytest.approx(max(steps), rel=0.01)


def test_axes_go_by_index_or_name_and_other_columns_may_hold_anything():
    pd = pytest.importorskip("pandas")
    rows = [[y, None, "text", x] for x, y in GROUP]
    frame = pd.DataFrame(rows, columns=[*"yabx"])
    page = explore(iter(rows), iter(LABELS), columns=[*"yabx"], axes=(3, 0)).html()
    assert explore(frame, pd.Series(LABELS), axes=["x", "y"]).html() == page
    assert explore(frame[[*"xyab"]], LABELS).html() == page
    narrow = explore(GROUP, LABELS, columns=["x", "y"]).html()
    assert page.replace("The model uses only these 2 of the 4 features.", "") == narrow != page


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_users_text_stays_text_and_the_page_needs_no_other_file(lang, tmp_path):
    hostile = '</script><img src="x"><!--\x1b'
    page = explore(GROUP, ["A", "A", hostile, hostile], columns=[hostile, "y"], lang=lang)
    tame = explore(GROUP, LABELS, lang=lang).html()
    assert re.findall(r"<[/!\w]+", page.html()) == re.findall(r"<[/!\w]+", tame)
    assert repr(hostile) in data_of(page)["names"] and "\x1b" not in page.html()
    assert not re.search(r"\b(src|href|id)=|url\(", tame)
    page.save(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_bytes() == page.html().encode()
    assert page._repr_html_() in page.html() and "<html" not in page._repr_html_()


@pytest.mark.parametrize(
    "rows, labels, options, message",
    [
        ([], [], {}, "no rows"),
        ([[1], [2]], "AB", {}, "two or more columns"),
        ([[1, 2]], "A", {}, "only one row"),
        (GROUP, "AB", {}, "2 labels for 4 rows"),
        ([[1, 2], [1]], "AB", {}, "row 1 has 1 columns"),
        ([[1, 2, 3], [1, 2, float("nan")]], "AB", {"axes": (2, 0)}, "row 1, column 2"),
        (GROUP, LABELS, {"axes": (0, 2)}, "from 0 to 1"),
        (GROUP, LABELS, {"axes": ("x", "w"), "columns": ["x", "y"]}, "names of two columns"),
        (GROUP, LABELS, {"lang": "fr"}, "'en' or 'zh'"),
        ([[0, 0]] * 51, range(51), {}, "than 50 classes"),
        ([[0, 0]] * 10_001, None, {}, "at most 10,000 rows"),
    ],
)
def test_refusals(rows, labels, options, message):
    with pytest.raises(ValueError, match=message):
        explore(rows, labels, **options)
