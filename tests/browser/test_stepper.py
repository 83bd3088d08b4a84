"""The page of `explain`, in a browser."""

import re
from pathlib import Path

import pytest

from pyknn import createDataSet, explain, file2matrix

IRIS = file2matrix(Path(__file__).parents[2] / "examples" / "iris.csv")
NAMES = ["sepal length", "sepal width", "petal length", "petal width"]
GROUP, LABELS = createDataSet()
BOOK = explain([0, 0], GROUP, LABELS, 3)
WIDE = [[0, 0, 0, 0, 0, 1], [0, 0, 0, 0, 1, 1], [1, 0, 1, 0, 1, 1], [1] * 6]


def step(page):
    """The one step in view. Playwright refuses if there are several."""
    return " ".join(page.locator("section:visible").inner_text().split())


def marked(page):
    return [line.strip() for line in page.locator("[aria-current=true]").all_inner_texts()]


def drawn(page):
    return page.locator("svg text:visible").all_text_contents()


def press(page, key, times=1):
    for _ in range(times):
        page.keyboard.press(key)


def click(page, name):
    page.get_by_role("button", name=name).click()


def test_the_mouse_walks_through_the_function_line_by_line(visit):
    page = visit(BOOK.html())
    assert step(page).startswith("Which label") and not marked(page)
    assert "Answer" not in page.inner_text("body")
    for line, value in [
        ("dataSetSize = dataSet.shape[0]", "dataSetSize = 4"),
        ("diffMat = tile(", "tile feature 0"),
        ("diffMat = tile(", "0 -1 -1.1"),
        ("sqDiffMat = diffMat**2", "0 1 1.21"),
        ("sqDistances = ", "0 2.21"),
        ("distances = ", "0 1.48660687"),
        ("sortedDistIndicies = ", "[2, 3, 1, 0]"),
        ("classCount = {}", "no votes"),
        ("for i in", "{'B': 1}"),
        ("for i in", "{'B': 2}"),
        ("for i in", "{'B': 2, 'A': 1}"),
        ("sortedClassCount = ", "[('B', 2), ('A', 1)]"),
        ("return ", "= 'B'"),
    ]:
        click(page, "Next")
        assert marked(page)[0].startswith(line) and value in step(page)
    click(page, "Previous")
    assert step(page).startswith("12. ") and page.inner_text("output") == "12 / 14"


def test_the_keys_step_and_stop_at_both_ends(visit):
    page = visit(BOOK.html())
    for key, start in [
        ("ArrowLeft", "Which"),
        ("ArrowRight", "1. "),
        ("Control+ArrowRight", "1. "),
        ("End", "Answer: 'B'"),
        ("ArrowRight", "Answer: 'B'"),
        ("ArrowLeft", "13. "),
        ("Home", "Which"),
    ]:
        press(page, key)
        assert step(page).startswith(start), key


def test_the_picture_follows_the_steps(visit):
    page, seen = visit(BOOK.html()), []
    for _ in range(15):
        said = drawn(page)
        order = "".join(words[4] for words in said if re.match(r"row \d:", words))
        late = [words for words in said if re.match("1.414|B: |Answer", words)]
        seen.append((order, said.count("+1"), " ".join(late)))
        press(page, "ArrowRight")
    assert seen == [
        *[("0123", 0, "")] * 6,
        ("0123", 0, "1.414"),
        *[("2310", votes, "1.414") for votes in (0, 0, 1, 2, 3)],
        ("2310", 3, "1.414 B: 2 votes"),
        *[("2310", 3, "1.414 B: 2 votes Answer: 'B', with 2 of 3 votes")] * 2,
    ]


def test_images_show_their_differences_only_while_those_are_worked_out(visit):
    page, seen = visit(explain([0] * 6, WIDE, "ABBA", 3, shape=(2, 3)).html()), []
    for _ in range(8):
        seen.append(any(words.startswith("Orange") for words in drawn(page)))
        press(page, "ArrowRight")
    assert seen == [False] * 3 + [True] * 4 + [False]


def test_the_button_for_9_shows_all_nine_votes(visit):
    page = visit(explain([0], [[x] for x in range(12)], "AAABBBBBAAAA", 3).html())
    click(page, "9")
    press(page, "ArrowRight", 8)
    for i in range(9):
        press(page, "ArrowRight")
        assert f"Turn i = {i}" in step(page) and drawn(page).count("+1") == i + 1
        assert ("takes the lead" in step(page)) == (i == 6)


def test_another_k_keeps_the_step_and_changes_the_answer(visit):
    page = visit(explain([0], [[1], [2], [3]], ["A", "</script>", "</script>"], 3).html())
    press(page, "ArrowRight", 11)
    assert "Turn i = 2" in step(page)
    click(page, "1")
    assert "Turn i = 0" in step(page) and page.inner_text("[aria-pressed=true]") == "1"
    press(page, "End")
    assert step(page) == "Answer: 'A', with 1 of 1 vote" == drawn(page)[-1]
    click(page, "3")
    assert step(page) == "Answer: '</script>', with 2 of 3 votes" == drawn(page)[-1]


def test_scaling_is_the_first_step(visit):
    page = visit(explain([0, 0], GROUP, LABELS, 3, scale="minmax", lang="zh").html())
    click(page, "下一步")
    assert "autoNorm" in marked(page)[0] and step(page).startswith("1. 归一化")


def test_without_scripts_it_reads_from_top_to_bottom(visit):
    page = visit(BOOK.html(), java_script_enabled=False)
    headings = [line for line in str(BOOK).splitlines() if line[:1].strip()]
    assert page.locator("h3:visible").all_inner_texts() == headings
    assert not page.locator("button:visible").count() and page.locator("svg[role]").is_visible()


def test_two_in_one_notebook_keep_apart(visit):
    page = visit("<!DOCTYPE html><meta charset=utf-8><input>")
    for _ in range(2):  # A notebook adds each output later, and then runs its scripts.
        page.evaluate(
            "html => document.body.append(document.createRange().createContextualFragment(html))",
            BOOK._repr_html_(),
        )
    first, second = page.locator(".pyknn").all()
    click(first, "Next")
    click(second, "4")
    press(page, "ArrowRight", 2)
    page.locator("input").press("End")
    assert [one.locator("output").inner_text() for one in (first, second)] == ["1 / 14", "2 / 15"]


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_no_step_is_wider_than_a_phone(visit, lang):
    steps = explain([1 / 3] * 6, WIDE, ["long" * 9] * 4, 3, lang=lang, scale="standard")
    page = visit(steps.html(), width=360)
    for _ in range(16):
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        press(page, "ArrowRight")


MEASURE = """() => {
  const box = selector => document.querySelector(selector).getBoundingClientRect().toJSON();
  const picture = document.querySelector("svg[role]"), steps = document.querySelector(".steps");
  const table = steps.querySelector("section:not([hidden]) .table") || steps;
  const sizes = [...document.querySelectorAll(".listing, section:not([hidden]) :is(td, pre, p)")]
    .map(part => parseFloat(getComputedStyle(part).fontSize));
  const texts = [...picture.querySelectorAll("text")].map(text => text.getBoundingClientRect());
  return {
    card: box("svg[role] > rect"), listing: box(".listing"), steps: box(".steps"),
    smallest: Math.min(...sizes, 13 * picture.getScreenCTM().a),
    hidden: [table.scrollWidth - table.clientWidth, steps.scrollHeight - steps.clientHeight],
    rightmost: Math.max(...texts.map(text => text.right)),
  };
}"""
PAGES = {
    "book": lambda lang: explain([0, 0], GROUP, LABELS, 3, lang=lang),
    "iris": lambda lang: explain(
        [6, 3, 4.9, 1.7], *IRIS, 5, scale="minmax", columns=NAMES, lang=lang
    ),
}


def measures(page):
    """The layout at each step."""
    for _ in range(page.locator("section").count()):
        yield page.evaluate(MEASURE)
        press(page, "ArrowRight")


@pytest.mark.parametrize("width, height", [(1024, 768), (1280, 720), (1920, 1080)])
@pytest.mark.parametrize("name, lang", [("book", "zh"), ("iris", "en")])
def test_code_value_and_picture_fit_and_fill_a_screen(visit, name, lang, width, height):
    for layout in measures(visit(PAGES[name](lang).html(), width, height)):
        listing, steps, card = layout["listing"], layout["steps"], layout["card"]
        assert layout["hidden"] == [0, 0] and layout["smallest"] >= max(12, height / 60)
        assert listing["bottom"] <= steps["top"] and steps["right"] <= card["left"]
        assert steps["bottom"] <= height and card["bottom"] <= height
        assert 0.9 * width < card["right"] <= width and layout["rightmost"] <= card["right"]


@pytest.mark.parametrize("name, lang", [("book", "en"), ("iris", "zh")])
def test_on_a_phone_the_picture_is_in_view_and_stays_still(visit, name, lang):
    first, *later = measures(visit(PAGES[name](lang).html(), 390, 720))
    assert 0 < first["card"]["top"] and first["card"]["bottom"] < first["steps"]["top"] < 540
    assert all(layout["card"] == first["card"] and layout["smallest"] >= 11 for layout in later)
    assert first["hidden"][0] == 0  # The whole table of the data is in view.
