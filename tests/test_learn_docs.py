"""The tutorial's pictures and figures. To redraw the pictures: python -m tests.test_learn_docs"""

import contextlib
import doctest
import io
import math
import operator
import os
import re
import shutil
import tempfile
import zipfile
from pathlib import Path

import pytest

from pyknn import textbook

DOCS = Path(__file__).resolve().parent.parent / "docs"
TUTORIAL = (DOCS / "tutorial.md").read_text("utf-8")


def follow_tutorial(folder):
    """Run its Python examples in the folder, and return the names that they define."""
    shutil.copytree(DOCS.parent / "examples", folder / "examples")
    names, before = {}, os.getcwd()
    os.chdir(folder)
    try:
        for block in re.findall(r"^```pycon\n(.*?)^```$", TUTORIAL, re.M | re.S):
            for example in doctest.DocTestParser().get_examples(block):
                with contextlib.redirect_stdout(io.StringIO()):
                    exec(example.source, names)
    finally:
        os.chdir(before)
    return names


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    return folder, follow_tutorial(folder)


def test_the_pictures_are_what_the_code_draws(followed):
    drawn = {path.name: path.read_text("utf-8") for path in followed[0].glob("*.svg")}
    assert set(drawn) == set(re.findall(r"\]\((\S+\.svg)\)", TUTORIAL)) >= {"worked-example.svg"}
    stale = [name for name in drawn if drawn[name] != (DOCS / name).read_text("utf-8")]
    assert not stale, __doc__


def test_the_figures_for_the_books_files(followed, data, tmp_path, monkeypatch):
    shutil.copy(data / "book" / "datingTestSet.txt", tmp_path)
    with zipfile.ZipFile(data / "book" / "digits.zip") as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    figures = re.findall(r"^\| `(.*)` \| (\d+) of \d+ \|$", TUTORIAL, re.M)
    assert [eval(call, followed[1]) for call, _ in figures] == [int(n) for _, n in figures]
    assert len(figures) == 2


def test_plain_python_does_what_numpy_does():
    np = pytest.importorskip("numpy")
    table = [[1.0, 4.0], [9.0, 2.0], [3.0, 3.0]]
    lists = {"m": table, "a": table, "b": table[::-1], "v": [4.0, 1.0, 9.0], "row": [1, 2]}
    shared = {"n": 3, "j": 1, "math": math, "operator": operator, "tile": np.tile}
    arrays = {name: np.array(value) for name, value in lists.items()}
    lines = re.findall(r"^\| `(.+?)` \| `(.+?)` \|(?:.*`(\w+)`)? \|$", TUTORIAL, re.M)
    assert len(lines) == 10
    for book, plain, name in lines:
        theirs, ours = eval(book, shared | arrays), eval(plain, shared | lists)
        if callable(ours):
            theirs, ours = theirs(table), ours(table)
        assert np.array_equal(theirs, ours), book
        assert not name or hasattr(textbook, name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        follow_tutorial(Path(scratch))
        for picture in Path(scratch).glob("*.svg"):
            shutil.copy(picture, DOCS)
