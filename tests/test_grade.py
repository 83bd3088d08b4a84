"""`pyknn grade`, on files such as students hand in."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from planted import BOOK

import pyknn
from pyknn import cli
from pyknn.cli import grade
from pyknn.oracle import battery

FORGETFUL = BOOK.replace(", reverse=True", "")
NOISY = """
import matplotlib_that_is_missing.pyplot as plt
print("hello", end="")
rows = open("datingTestSet.txt").read()
age = input("age? ")
"""
PLAIN = """from __future__ import annotations
import math, statistics

def classify0(inX: Unknown, dataSet, labels, k):
    order = sorted(dataSet, key=lambda row: math.dist(row, inX))
    assert type(dataSet) is list
    return statistics.mode(labels[dataSet.index(row)] for row in order[:k])
"""
GUARDED = """import math

def classify0(inX, dataSet, labels, k):
    if not dataSet:
        raise ValueError("no rows")
    order = sorted(range(len(labels)), key=lambda i: math.dist(dataSet[i], inX))
    votes = [labels[i] for i in order[:k]]
    return max(votes, key=votes.count)
"""
ONLY_ARRAYS = BOOK.replace("tile(inX, (dataSet.shape[0], 1))", "inX.reshape(1, -1)")


@pytest.fixture
def judge(tmp_path, monkeypatch):
    """Grade some source in this process, on the plain cases, and undo what that changes."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setitem(sys.modules, "graded", None)
    monkeypatch.setattr("pyknn.oracle.report.CLASSIFIER_STAGES", [battery.PLAIN])

    def judge(source, lang="en"):
        (tmp_path / "kNN.py").write_bytes(source if type(source) is bytes else source.encode())
        found = grade.judge(tmp_path / "kNN.py", lang)
        return "\n".join([found["summary"], *found["details"]])

    return judge


@pytest.mark.parametrize(
    ("source", "start", "detail"),
    [
        (NOISY + BOOK + "exit()", "pass", "Skipped line 4: FileNotFoundError"),
        (PLAIN.replace("labels[dataSet.index(row)]", "None"), "fail: it returns None; is", "None"),
        (PLAIN.replace("labels[dataSet.index(row)]", "7"), "fail: it returns a wrong", "7"),
        (GUARDED + "import numpy", "pass", "given lists, since arrays raise ValueError"),
        (GUARDED + "if __name__ == '__main__': import numpy", "pass", "given lists"),
        (FORGETFUL, "fail", "classify0(array(["),
        (ONLY_ARRAYS, "fail: it raises", "classify0([0, 0], array([[1.0, 1.1], [1.0, 1.0], "),
        (FORGETFUL, "fail: the label with fewest votes", "See sortedClassCount in `pyknn explain`"),
        (BOOK.replace("shape", "size"), "fail: it raises an exception", "(kNN.py, line 6)"),
        (
            BOOK.replace("return", "inX += 1; return"),
            "fail: it changes its arguments",
            "classify0(",
        ),
        (
            BOOK.replace(", k)", ", k, count={})").replace("count = {}", ""),
            "fail: the answer dep",
            "It",
        ),
        (BOOK.replace("items", "iteritems"), "error: it is Python 2", "line 13"),
        (BOOK + "print 'done'", "error: it is Python 2", "line 15"),
        (BOOK + "def", "error: it is not valid Python", "line 15"),
        ("x = '近邻'".encode("gbk"), "error: it is not valid Python", "utf-8"),
        ("\0", "error: it is not valid Python", "null bytes"),
        ("classify = 1 / 0", "error: it defines no function classify0", "ZeroDivisionError"),
        (BOOK.replace("import operator", "import operatr"), "error: classify0 needs", "'operatr'"),
    ],
    ids=lambda value: repr(value[-20:]),
)
def test_each_kind_of_file_gets_a_clear_verdict(judge, source, start, detail):
    text = judge(source)
    assert text.startswith(start) and detail in text, text


def test_a_file_that_needs_numpy_where_there_is_none(judge, monkeypatch):
    monkeypatch.setitem(sys.modules, "numpy", None)
    assert judge(BOOK).startswith("error: classify0 needs a line that failed\nSkipped line 2: Mod")


def test_a_function_imported_from_a_numpy_file_is_given_arrays(judge, tmp_path):
    (tmp_path / "the_book.py").write_text(BOOK)
    text = judge("from the_book import classify0")
    del sys.modules["the_book"]
    assert text.startswith("pass") and "given arrays, since lists raise AttributeError" in text


def test_only_grade_asks_for_the_books_mixed_call(judge):
    names = {}
    exec(ONLY_ARRAYS, names)
    assert pyknn.oracle.audit_classifier(names["classify0"], arrays=True)
    assert "the book's own call" in judge(ONLY_ARRAYS)


def test_json_keeps_chinese_readable_and_controls_escaped(capsys):
    paths = ["张三.py", "\x9b\u202e.py"]
    assert cli.run(["grade", *paths, "--json", "--lang", "zh", "--timeout", "600"]) == 1
    out = capsys.readouterr().out
    assert "无法读取文件" in out and all(map(str.isprintable, out.splitlines()))
    assert [found["file"] for found in json.loads(out)] == paths


def test_a_file_that_is_not_there(tmp_path):
    assert "a folder; name the files in it" in grade.judge(tmp_path, "en")["summary"]
    assert grade.judge(tmp_path / "kNN.py", "zh")["summary"].startswith("无法评测：无法读取文件")


def test_chinese(judge):
    text = judge(FORGETFUL, "zh")
    assert text.startswith("未通过：票数最少的类别胜出了") and "正确的类别应当是" in text


def test_a_crash_or_an_endless_loop_costs_only_its_own_file(tmp_path, capfd):
    (tmp_path / "votes.txt").write_text(", reverse=True")
    sources = {
        "right": NOISY + "open('votes.txt').close()\nimport os; os.write(1, b'[')" + BOOK,
        "crash": "import os; os._exit(3)",
        "wrong": FORGETFUL,
    }
    for name, source in sources.items():
        (tmp_path / name).write_text(source)
    paths = [str(tmp_path / name) for name in [*sources, "absent"]]
    assert cli.run(["grade", *paths, "--json", "--timeout", "600"]) == 1
    right, crash, wrong, absent = results = json.loads(capfd.readouterr().out)
    assert [found["file"] for found in results] == paths
    assert right["verdict"] == "pass" and "EOFError" in right["details"][-1]
    assert crash["summary"] == "error: the process ended early, with status 3"
    assert (wrong["verdict"], wrong["step"]) == ("fail", "sortedClassCount")
    assert absent["summary"].startswith("error: the file cannot be read")
    (tmp_path / "loop\x7f").write_text("while True: print(1)")
    assert cli.run(["grade", str(tmp_path / "loop\x7f"), "--timeout", "0.3"]) == 1
    assert capfd.readouterr().out.endswith("loop\\x7f: timeout: not done after 0.3 s\n")
    assert cli.run(["grade", "x", "--timeout", "nan"]) == 2


def test_from_a_zipped_and_vendored_copy(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(pyknn.__file__).parent, tmp_path / "app/vendor/knn", ignore=ignored)
    (tmp_path / "app/vendor/__init__.py").touch()
    shutil.make_archive(tmp_path / "lib", "zip", tmp_path / "app")
    (tmp_path / "class").mkdir()
    (tmp_path / "class/kNN.py").write_text(PLAIN.replace("mode", "median_low"))
    code = "import sys; sys.path.append('lib.zip'); from vendor.knn.cli import main; main()"
    command = [sys.executable, "-I", "-c", code, "grade", "class/kNN.py", "--timeout", "600"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.startswith("class/kNN.py: fail: it returns a wrong label\n    classify0(")
