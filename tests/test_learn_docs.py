"""The tutorials' pictures and tables. To redraw the pictures: python -m tests.test_learn_docs"""

import contextlib
import doctest
import io
import math
import operator
import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest

import pyknn
from examples import chapter2
from pyknn import textbook

DOCS = Path(__file__).resolve().parent.parent / "docs"
ENGLISH, CHINESE = ((DOCS / name).read_text("utf-8") for name in ("tutorial.md", "tutorial.zh.md"))
BOTH = pytest.mark.parametrize("tutorial", [ENGLISH, CHINESE], ids=["en", "zh"])


def sources(tutorial):
    blocks = re.findall(r"^```pycon\n(.*?)^```$", tutorial, re.M | re.S)
    return [one.source for block in blocks for one in doctest.DocTestParser().get_examples(block)]


def follow(tutorial, folder):
    """Run its Python examples in the folder."""
    shutil.copytree(DOCS.parent / "examples", folder / "examples")
    before = os.getcwd()
    os.chdir(folder)
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            exec("".join(sources(tutorial)), {})
    finally:
        os.chdir(before)


@BOTH
def test_the_pictures_are_what_the_code_draws(tutorial, tmp_path):
    follow(tutorial, tmp_path)
    drawn = {path.name: path.read_text("utf-8") for path in tmp_path.glob("*.svg")}
    assert drawn and set(drawn) == set(re.findall(r"\]\((\S+\.svg)\)", tutorial))
    stale = [name for name in drawn if drawn[name] != (DOCS / name).read_text("utf-8")]
    assert not stale, __doc__


def test_the_chinese_tutorial_runs_the_same_code():
    def neutral(tutorial):
        return [re.sub(r', lang="zh"|\.zh|^names = .*', "", code) for code in sources(tutorial)]

    assert neutral(CHINESE) == neutral(ENGLISH)


@BOTH
def test_the_dating_figures_for_the_books_files(tutorial, data):
    """The digits take too long here; `.ci/run` runs the whole script."""
    table = data / "book" / "datingTestSet2.txt"
    assert "datingClassTest: {} of {} wrong".format(*chapter2.datingClassTest(table)) in tutorial
    assert f"this person {chapter2.classifyPerson(table, 10000, 10, 0.5)}" in tutorial


@BOTH
def test_the_examples_that_need_the_books_files(tutorial, data, tmp_path, monkeypatch):
    shutil.copytree(data / "book", tmp_path / "Ch02")
    monkeypatch.chdir(tmp_path)
    [block] = re.findall(r"^```text\n(>>> .*?)^```$", tutorial, re.M | re.S)
    names = {"kNN": pyknn, "readDigits": chapter2.readDigits}
    test = doctest.DocTestParser().get_doctest(block, names, "example", None, 0)
    assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed
    assert "kind=&quot;stable&quot;" in Path("zero.html").read_text("utf-8")


@BOTH
def test_the_top_says_how_to_run_the_command_in_a_clone(tutorial):
    top = tutorial.split("\n## ")[0]
    assert "`python -m pyknn`" in top and "`pip install .`" in top


@BOTH
def test_plain_python_does_what_numpy_does(tutorial):
    np = pytest.importorskip("numpy")
    table = [[1.0, 4.0], [9.0, 2.0], [3.0, 3.0]]
    lists = {"m": table, "a": table, "b": table[::-1], "v": [4.0, 1.0, 9.0]}
    lists.update(row=[1, 2], minVals=[0, 1], ranges=[8, 2])
    shared = {"n": 3, "i": 1, "j": 1, "math": math, "operator": operator}
    arrays = {name: np.array(value) for name, value in lists.items()}
    lines = re.findall(r"^\| `(.+?)` \| `(.+?)` \|(?: `(\w+)`)? \|$", tutorial, re.M)
    assert len(lines) == 20
    for book, plain, name in lines:
        theirs, ours = eval(book, vars(np) | shared | arrays), eval(plain, shared | lists)
        if callable(ours):
            theirs, ours = theirs(table), ours(table)
        assert np.array_equal(theirs, ours), book
        assert not name or hasattr(textbook, name)


if __name__ == "__main__":
    for page in ENGLISH, CHINESE:
        with tempfile.TemporaryDirectory() as scratch:
            follow(page, Path(scratch))
            for picture in Path(scratch).glob("*.svg"):
                shutil.copy(picture, DOCS)
