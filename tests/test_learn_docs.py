"""The tutorials, typed as printed. To redraw the pictures: python -m tests.test_learn_docs"""

import doctest
import math
import operator
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from examples import chapter2
from pyknn import textbook

DOCS = Path(__file__).resolve().parent.parent / "docs"
ENGLISH, CHINESE = ((DOCS / name).read_text("utf-8") for name in ("tutorial.md", "tutorial.zh.md"))
BOTH = pytest.mark.parametrize("tutorial", [ENGLISH, CHINESE], ids=["en", "zh"])


def examples_in(tutorial, kind="pycon"):
    """The lines that a reader types at each `>>>`, and the result that is printed under them."""
    blocks = re.findall(rf"^```{kind}\n(>>> .*?)^```$", tutorial, re.M | re.S)
    found = re.findall(r"^(>>> .*\n(?:\.\.\..*\n)*)((?:(?!>>> ).*\n)*)", "".join(blocks), re.M)
    return [(re.sub(r"^.{3} ?", "", typed, flags=re.M), shown) for typed, shown in found]


def type_in(examples, folder):
    """Type the examples into `python -i`, and check what it prints before each next prompt."""
    shutil.copytree(DOCS.parent / "examples", folder / "examples")
    prompts = "import sys; sys.ps1, sys.ps2 = '<prompt>', ''"
    session = subprocess.run(
        [sys.executable, "-S", "-u", "-i", "-c", prompts],
        input="".join(typed for typed, _ in examples),
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(DOCS.parent), "PYTHONUTF8": "1"},
        encoding="utf-8",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert "Error" not in session.stdout, session.stdout
    replies = session.stdout.split("<prompt>")[1:-1]
    assert len(replies) == len(examples) > 0
    for (typed, shown), reply in zip(examples, replies):
        assert doctest.OutputChecker().check_output(shown, reply, doctest.ELLIPSIS), (typed, reply)


@BOTH
@pytest.mark.slow
def test_typed_into_an_interpreter_it_prints_and_draws_what_the_page_shows(tutorial, tmp_path):
    type_in(examples_in(tutorial), tmp_path)
    drawn = {path.name: path.read_text("utf-8") for path in tmp_path.glob("*.svg")}
    assert drawn and set(drawn) == set(re.findall(r"\]\((\S+\.svg)\)", tutorial))
    stale = [name for name in drawn if drawn[name] != (DOCS / name).read_text("utf-8")]
    assert not stale, __doc__


@pytest.mark.parametrize(
    "block, fault",
    [(">>> for x in 1, 2:\n...     y = x\n>>> y\n2\n", "SyntaxError"), (">>> 1 + 1\n3\n", "1 . 1")],
)
def test_typing_finds_a_loop_without_its_empty_line_and_a_wrong_result(block, fault, tmp_path):
    with pytest.raises(AssertionError, match=fault):
        type_in(examples_in(f"```pycon\n{block}```"), tmp_path)


def test_the_chinese_tutorial_runs_the_same_code():
    def neutral(tutorial):
        examples = examples_in(tutorial, "(?:pycon|text)")
        return [re.sub(r', lang="zh"|\.zh|^names = .*', "", typed) for typed, _ in examples]

    assert neutral(CHINESE) == neutral(ENGLISH)


@BOTH
def test_the_dating_figures_for_the_books_files(tutorial, data):
    """The digits take too long here; `.ci/run` runs the whole script."""
    table = data / "book" / "datingTestSet2.txt"
    assert "datingClassTest: {} of {} wrong".format(*chapter2.datingClassTest(table)) in tutorial
    assert f"this person {chapter2.classifyPerson(table, 10000, 10, 0.5)}" in tutorial


@BOTH
def test_the_examples_that_need_the_books_files(tutorial, data, tmp_path):
    shutil.copytree(data / "book", tmp_path / "Ch02")
    imports = [example for example in examples_in(tutorial) if "import " in example[0]]
    type_in(imports + examples_in(tutorial, "text"), tmp_path)
    assert "kind=&quot;stable&quot;" in (tmp_path / "zero.html").read_text("utf-8")


@BOTH
def test_the_top_says_how_to_run_the_command_in_a_clone(tutorial):
    top = tutorial.split("\n## ")[0]
    assert "`python -m pyknn`" in top and "`pip install .`" in top


def idioms_in(tutorial):
    """The rows of the table: the book's code, the plain code, and a function of the textbook."""
    return re.findall(r"^\| `(.+?)` \| `(.+?)` \|(?: `(\w+)`)? \|$", tutorial, re.M)


def test_both_tutorials_have_the_same_idioms():
    assert idioms_in(CHINESE) == idioms_in(ENGLISH) and len(idioms_in(ENGLISH)) == 24


@pytest.mark.parametrize("book, plain, name", idioms_in(ENGLISH))
def test_plain_python_does_what_numpy_does(book, plain, name):
    np = pytest.importorskip("numpy")
    table = [[1.0, 4.0], [9.0, 2.0], [3.0, 3.0]]
    lists = {"m": table, "a": table, "b": table[::-1], "v": [4.0, 1.0, 9.0], "vect": [7.0, 8.0]}
    lists.update(row=[1, 2], minVals=[0, 1], ranges=[8, 2])
    arrays = vars(np) | {name: np.array(value) for name, value in lists.items()}
    arrays["vect"] = np.array([lists["vect"]])  # The book's img2vector gives a matrix of one row.
    for names in lists, arrays:
        names.update(n=3, i=1, j=1, strings=["5", "6.5"], math=math, operator=operator)
    if " = " in book:
        exec(book, arrays)
        exec(plain, lists)
        theirs, ours = [*arrays["m"], *arrays["vect"]], [*lists["m"], lists["vect"]]
    else:
        theirs, ours = eval(book, arrays), eval(plain, lists)
    if book == "zeros((1, 1024))":
        [theirs] = theirs
    if callable(ours):
        theirs, ours = theirs(table), ours(table)
    assert np.array_equal(theirs, ours)
    assert not name or hasattr(textbook, name)


if __name__ == "__main__":
    for page in ENGLISH, CHINESE:
        with tempfile.TemporaryDirectory() as scratch:
            type_in(examples_in(page), Path(scratch))
            for picture in Path(scratch).glob("*.svg"):
                shutil.copy(picture, DOCS)
