"""The page of `explore`, in a browser."""

import math
import random
import re
from collections import Counter
from itertools import combinations

import pytest

from pyknn import KNeighborsClassifier, createDataSet, explore, leave_one_out
from pyknn.learn.canvas import COLOURS

RANDOM = random.Random(0)
# Over 256 rows, so that a row number needs both of its bytes. Many rows are duplicates.
ROWS = [[RANDOM.randrange(30) * 100, RANDOM.randrange(12) / 2] for _ in range(300)]
CLASSES = ["</b>", "a", "b"]
LABELS = [RANDOM.choice(CLASSES) for _ in ROWS]
PAGE = explore(ROWS, LABELS)
BOOK = explore(*createDataSet())


def part(page, name):
    return page.locator(f"[data-part={name}]")


def query(page):
    return [float(part(page, name).text_content()) for name in "xy"]


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def choose(page, k, scale, metric):
    for name, value in ("k", k), ("scale", scale), ("metric", metric):
        page.click(f"[name={name}][value='{value}']")
    return KNeighborsClassifier(k, scale=scale, metric=metric).fit(ROWS, LABELS)


# Walks the whole grid with the arrow keys, and reads the page at each point.
WALK = """() => {
  const part = name => document.querySelector(`[data-part=${name}]`), seen = [];
  const place = () => [+part("x").textContent, +part("y").textContent];
  function move(key) {
    const before = String(place());
    document.dispatchEvent(new KeyboardEvent("keydown", {key}));
    return String(place()) !== before;
  }
  while (move("ArrowDown"));
  do {
    while (move("ArrowLeft"));
    do {
      const votes = [...document.querySelectorAll(".votes b")].map(count => +count.textContent);
      const neighbours = part("neighbours").textContent.trim().split(" ").map(Number);
      seen.push([place(), part("answer").textContent, neighbours, votes, !part("tie").hidden]);
    } while (move("ArrowRight"));
  } while (move("ArrowUp"));
  return seen;
}"""


@pytest.mark.parametrize("setting", [(5, None, "euclidean"), (9, "standard", "manhattan")])
def test_at_every_grid_point_the_page_shows_what_the_model_gives(visit, setting):
    page = visit(PAGE.html())
    model = choose(page, *setting)
    queries, answers, neighbours, votes, ties = map(list, zip(*page.evaluate(WALK)))
    assert len(set(map(tuple, queries))) > 1500
    assert answers == list(map(repr, model.predict(queries)))
    assert neighbours == model.kneighbors(queries, return_distance=False)
    counts = [Counter(LABELS[i] for i in rows) for rows in neighbours]
    assert votes == [[count[label] for label in CLASSES] for count in counts]
    assert ties == [each.count(max(each)) > 1 for each in votes] and any(ties)


COLOURS_UNDER_THE_QUERY = """() => {
  const {e, f} = document.querySelector("[data-part=query]").transform.baseVal[0].matrix;
  const areas = [...document.querySelectorAll("[data-part=regions] path")];
  return areas.filter(a => a.isPointInFill(new DOMPoint(e, f))).map(a => a.getAttribute("fill"));
}"""


@pytest.mark.parametrize(
    "setting", [(1, "minmax", "euclidean"), (15, "minmax", "manhattan"), (3, None, "manhattan")]
)
def test_the_buttons_change_the_regions_and_the_errors(visit, setting):
    page, k = visit(PAGE.html()), setting[0]
    model = choose(page, *setting)
    errors = 1 - model.score(ROWS, LABELS), leave_one_out(model, ROWS, LABELS, [k])[k] / 300
    shown = page.locator("tr[aria-current=true] td").all_text_contents()
    assert shown == [str(k), *(f"{error:.1%}" for error in errors)]
    for key in ["ArrowUp", "ArrowLeft"] * 10:
        page.keyboard.press(key)
        [answer] = model.predict([query(page)])
        assert page.evaluate(COLOURS_UNDER_THE_QUERY) == [COLOURS[CLASSES.index(answer)]]


@pytest.mark.parametrize("scale", [None, "standard"])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_the_outline_has_the_size_of_the_last_neighbours_distance(visit, scale, metric):
    page = visit(PAGE.html())
    model, (x, y) = choose(page, 15, scale, metric), query(page)
    paths = page.evaluate(
        """[...document.querySelectorAll("[data-part=rows] path")].map(p => p.getAttribute("d"))"""
    )
    pixels = [list(map(float, re.findall(r"[\d.]+", path)[:2])) for path in paths]
    box = part(page, "outline").evaluate("path => [path.getBBox().width, path.getBBox().height]")
    [distances], [neighbours] = model.kneighbors([[x, y]])
    for j in 0, 1:
        column, drawn = [row[j] for row in ROWS], [pixel[j] for pixel in pixels]
        mean = sum(column) / 300
        unit = math.dist(column, [mean] * 300) / math.sqrt(300) if scale else 1
        per_unit = unit * (max(drawn) - min(drawn)) / (max(column) - min(column))
        assert box[j] == pytest.approx(2 * distances[-1] * per_unit, rel=0.02)
    voters = part(page, "voters").locator("path").all()
    assert [voter.get_attribute("d") for voter in voters] == [paths[i] for i in neighbours]


def test_voters_at_one_place_do_not_hide_each_other(visit):
    rows = [[0, 0], [2, 2], *[[1, 1]] * 15]
    page = visit(explore(rows, ["a", "b", *"abc" * 5]).html())
    for k in 3, 15:
        page.click(f"[name=k][value='{k}']")
        places = list(map(centre, part(page, "voters").locator("path").all()))
        width = part(page, "voters").locator("path").first.bounding_box()["width"]
        assert len(places) == k
        assert min(math.dist(*pair) for pair in combinations(places, 2)) > 0.8 * width


def test_the_mouse_drags_the_query_and_it_stays_in_the_plot(visit):
    page = visit(BOOK.html())
    marks = part(page, "rows").locator("path")
    page.mouse.move(*centre(part(page, "query")))
    page.mouse.down()
    for row, point, answer in (1, [1, 1], "'A'"), (2, [0, 0], "'B'"):
        page.mouse.move(*centre(marks.nth(row)))
        assert query(page) == pytest.approx(point, abs=0.02)
        assert part(page, "answer").text_content() == answer
        assert math.dist(centre(part(page, "query")), centre(marks.nth(row))) < 12
    page.mouse.move(1360, 2)
    corner = query(page)
    assert corner == pytest.approx([1.07, 1.18], abs=0.03)
    page.mouse.up()
    page.mouse.move(300, 300)
    assert query(page) == corner


def test_a_finger_drags_the_query_on_a_phone(visit):
    page = visit(BOOK.html(), 390, 720, has_touch=True, is_mobile=True)
    touch, marks = page.context.new_cdp_session(page), part(page, "rows").locator("path")
    for kind, row in ("touchStart", 2), ("touchMove", 3), ("touchMove", 0):
        x, y = centre(marks.nth(row))
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function("document.querySelector('[data-part=y]').textContent > 1")
    assert query(page) == pytest.approx([1, 1.1], abs=0.03)


@pytest.mark.parametrize("width, height", [(390, 720), (1280, 720), (1920, 1080)])
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_plot_the_answer_and_the_buttons_are_all_in_view(visit, lang, width, height):
    page = visit(explore(ROWS[:20], LABELS[:20], lang=lang).html(), width, height)
    for selector in ".plot", "h3", ".votes", ".settings", "tr[aria-current=true]":
        box = page.locator(selector).bounding_box()
        assert box["x"] + box["width"] <= width and box["y"] + box["height"] <= height, selector
    assert page.locator(".plot").bounding_box()["width"] > 0.6 * width


def test_without_scripts_it_shows_the_rows_and_says_what_is_missing(visit):
    page = visit(BOOK.html(), java_script_enabled=False)
    assert "needs JavaScript" in page.inner_text("body") and part(page, "rows").is_visible()
    assert not page.locator("button:visible").count()


def test_two_in_one_notebook_keep_apart(visit):
    page = visit("<!DOCTYPE html><meta charset=utf-8>")
    for _ in range(2):  # A notebook adds each output later, and then runs its scripts.
        page.evaluate(
            "html => document.body.append(document.createRange().createContextualFragment(html))",
            BOOK._repr_html_(),
        )
    first, second = page.locator(".pyknn").all()
    second.locator(".plot").click()
    before = query(first), query(second)
    page.keyboard.press("ArrowRight")
    assert query(first) == before[0] and query(second)[0] > before[1][0]
