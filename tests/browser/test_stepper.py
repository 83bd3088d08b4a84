"""Chromium drives the page of `explain`. A plain `pytest` leaves this out; `.ci/run` runs it.

It needs `pip install playwright`, and chromium on PATH or a browser's path in PYKNN_CHROMIUM.
"""

import os
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from pyknn import createDataSet, explain

GROUP, LABELS = createDataSet()
BOOK = explain([0, 0], GROUP, LABELS, 3)
WIDE = [[0, 0, 0, 0, 0, 1], [0, 0, 0, 0, 1, 1], [1, 0, 1, 0, 1, 1], [1] * 6]
QUIET = "gpu quic background-networking component-update sync".split()


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("PYKNN_CHROMIUM") or shutil.which("chromium")
    assert path, "install chromium, or set PYKNN_CHROMIUM"
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{name}" for name in QUIET)]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def visit(browser, tmp_path):
    """Open HTML from a file. The page must raise no error, and ask for no other file."""
    file, events = tmp_path / "page.html", []

    def open_page(html, width=1366, **options):
        file.write_text(html, "utf-8")
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.set_default_timeout(10_000)
        page.on("pageerror", events.append)
        page.on("request", lambda request: events.append(request.url))
        page.goto(file.as_uri())
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert set(events) == {file.as_uri()}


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
    listing, section = (page.locator(s).bounding_box() for s in (".listing", "section:visible"))
    assert listing["y"] == section["y"] and listing["x"] + listing["width"] < section["x"]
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
        votes = page.locator("line[stroke-width='2']").evaluate_all(
            "lines => lines.filter(x => getComputedStyle(x.parentNode).display != 'none').length"
        )
        words = [w for w in drawn(page) if re.match("row 0|3$|B: |Answer", w)]
        seen.append((votes, " ".join(words)))
        press(page, "ArrowRight")
    assert seen == [
        *[(0, "row 0, 1")] * 7,
        *[(votes, "3") for votes in (0, 0, 1, 2, 3)],
        (3, "3 B: 2 votes"),
        *[(3, "3 B: 2 votes Answer: 'B', with 2 of 3 votes")] * 2,
    ]


@pytest.mark.parametrize("shape, distance", [(None, "1.414"), ((2, 3), "distance 1.414")])
def test_bars_and_images_follow_them_too(visit, shape, distance):
    page = visit(explain([0] * 6, WIDE, "ABBA", 3, shape=shape).html())
    press(page, "ArrowRight", 5)
    assert distance not in drawn(page)
    press(page, "ArrowRight")
    assert distance in drawn(page)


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
    assert not page.locator("button:visible").count() and page.locator("svg").is_visible()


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
