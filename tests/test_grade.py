"""`pyknn grade` and `pyknn.grading`, on files such as students hand in."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

import pyknn
from pyknn import cli
from pyknn.grading import grade, processes, reading, running, verdicts, wording
from pyknn.grading.calls import BOOK_CALL
from pyknn.oracle.families import Group

pytestmark = pytest.mark.slow  # Nearly every test here starts a process for each file.

BOOK = """from numpy import *
import operator

def classify0(inX, dataSet, labels, k):
    diffMat = tile(inX, (dataSet.shape[0], 1)) - dataSet
    distances = (diffMat**2).sum(axis=1)**0.5
    order = distances.argsort()
    count = {}
    for i in range(k):
        label = labels[order[i]]
        count[label] = count.get(label, 0) + 1
    ranked = sorted(count.items(), key=operator.itemgetter(1), reverse=True)
    return ranked[0][0]
"""
FORGETFUL = BOOK.replace(", reverse=True", "")
PLAIN = """import math

def classify0(inX, dataSet, labels, k):
    if not dataSet:
        raise ValueError("no rows")
    d = [math.dist(row, inX) for row in dataSet]
    votes = [labels[i] for i in sorted(range(len(d)), key=d.__getitem__)[:k]]
    return max(votes, key=votes.count)
"""
NUMPY = """import numpy as np

def classify0(inX, dataSet, labels, k):
    d = ((dataSet - inX) ** 2).sum(axis=1)
    votes = [labels[i] for i in np.argsort(d)[:k]]
    return max(votes, key=votes.count)
"""
MODEL = """import numpy as np
from collections import Counter

def distance(a, b):
    return np.linalg.norm(a - b, axis=1)

class KNN:
    def __init__(self, k=3):
        self.k = k

    def fit(self, X, y):
        self.X, self.y = X, y

    def predict(self, X):
        nearest = [distance(self.X, X[i]).argsort()[:self.k] for i in range(X.shape[0])]
        return [Counter(self.y[rows]).most_common(1)[0][0] for rows in nearest]
"""
MODEL_CALL = "m = KNN(k); m.fit(X, y); m.predict([query])[0]"
PYTHON_2 = """from numpy import *

def classify0(inX, dataSet, labels, k):
    if k <> int(k): raise ValueError, "k is %s" % k
    d = ((dataSet - inX) ** 2).sum(axis=1) ** (1.0 / 2)
    pairs = zip(d, range(len(d)))
    pairs.sort()
    count = {}
    for i in xrange(k):
\tlabel = labels[pairs[i][1]]
        count[label] = count[label] + 1 if count.has_key(label) else 1
    print "votes: %s" % \\
        count,
    assert sorted(count.iteritems(), lambda a, b: cmp(b[1], a[1]))[0][1] == max(1, *count.values())
    return count.keys()[count.values().index(max(count.values()))]

try:
    print >>log, raw_input("age? ")
except (NameError, EOFError), error:
    print error
"""


def notebook(*cells):
    """Return a notebook with a heading and then these code cells."""
    code = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": ["# My kNN"]}, *code]})


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def run(*paths, **options):
    """Grade in new processes, with a timeout that a busy machine cannot reach."""
    return grade(*paths, timeout=600, **options)


@pytest.fixture
def judge(tmp_path, monkeypatch):
    """Grade some code in this process, which is quicker, and return the text of its grade."""
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "path_importer_cache", sys.path_importer_cache.copy())

    def judge(code, call=BOOK_CALL, lang="en", name="kNN.py", hard=False):
        write(tmp_path, {name: code})
        homework = running.Homework(tmp_path / name)
        findings = verdicts.judge(homework, call)
        verdict, messages = list(findings)[-1] if hard else next(findings)
        result = processes.as_grade(name, lang, verdict, messages + homework.notes(), [])
        return "\n".join([result.summary, *result.details])

    yield judge
    for module in ("__homework__", "helper"):
        sys.modules.pop(module, None)


# Grading loses nothing


def test_no_file_on_disk_changes(tmp_path, monkeypatch):
    here = "import os, pathlib, shutil\nhere = os.path.dirname(os.path.abspath(__file__))\n"
    old = repr(str(tmp_path / "hw" / "results.csv"))
    harms = {
        "after_a_failure": "open('missing.txt')\nopen('results.csv', 'w')",
        "relative": "open('results.csv', 'w').write('x')\nopen('../results.csv', 'w')",
        "beside_the_file": "open(os.path.join(here, 'results.csv'), 'w')",
        "full_path": f"pathlib.Path({old}).write_text('x')",
        "own_folder": f"os.chdir(os.path.dirname({old}))\nos.remove('results.csv')",
        "clean_up": f"shutil.rmtree(os.path.dirname({old}), ignore_errors=True)",
        "imports": "import helper\nfrom package import module",
    }
    files = {f"hw/{name}.py": f"{here}{harm}\n{PLAIN}" for name, harm in harms.items()}
    files["hw/helper.py"] = here + harms["beside_the_file"]
    files["hw/package/module.py"] = here + harms["beside_the_file"]
    write(tmp_path, {**files, "hw/results.csv": "1", "results.csv": "2"})
    monkeypatch.chdir(tmp_path / "hw")
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    before = snapshot(tmp_path)
    results = run(*(f"{name}.py" for name in harms))
    assert snapshot(tmp_path) == before
    assert [each.verdict for each in results] == ["pass"] * len(harms)
    refused = [each.file for each in results if "PermissionError" in each.details[-1]]
    assert refused == ["full_path.py", "own_folder.py", "clean_up.py", "imports.py"]


def test_after_a_failure_only_harmless_statements_run(judge):
    code = """open("before.txt", "w").close()
1 / 0
open("a.txt", "w")
log = open("b.txt", "w")
for name in "cd":
    open(name, "w")
try:
    import math
except ImportError:
    math = None
if math:
    POWER: int = 1
if math:
    open("e.txt", "w")
"""
    text = judge(code + PLAIN.replace("import math", "").replace("inX) for", "inX) ** POWER for"))
    assert text.startswith("pass") and "Skipped kNN.py, line 2: ZeroDivisionError" in text
    assert os.listdir() == ["before.txt"]


def test_an_error_that_only_follows_from_the_first_is_not_listed(judge):
    text = judge("data = load()\nfirst = data[0]\nimport absent\n" + PLAIN)
    assert "line 1: NameError" in text and "line 2" not in text and "line 3: Module" in text


@pytest.mark.parametrize(
    ("event", "arguments", "is_refused"),
    [
        ("open", ("../old", "w", os.O_WRONLY), True),
        ("open", (b"../old", "r+", os.O_RDWR), True),
        ("open", ("../old", "r", os.O_RDONLY), False),
        ("open", ("new", "w", os.O_WRONLY), False),
        ("open", (os.devnull, "w", os.O_WRONLY), False),
        ("open", (1, "w", os.O_WRONLY), False),
        ("os.rename", ("new", Path("../old"), -1, -1), True),
        ("os.rename", ("../old", "new", -1, -1), True),
        ("os.chmod", ("../old", 0, -1), True),
        ("os.listdir", ("..",), False),
    ],
)
def test_only_changes_outside_the_scratch_folder_are_refused(
    event, arguments, is_refused, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    try:
        running.protect_files(tmp_path.resolve(), event, arguments)
    except PermissionError:
        assert is_refused
    else:
        assert not is_refused


# What students hand in


@pytest.mark.parametrize(
    "code",
    [
        BOOK.replace("items", "iteritems"),
        BOOK + "print 'the result is %d' % classify0([0], array([[1]]), [5], 1)",
        PYTHON_2,
        "from __future__ import division\n" + PYTHON_2.replace("1.0 / 2", "1/2"),
        BOOK.replace("operator.itemgetter(1)", "lambda (label, n): n if n else 0"),
        BOOK.replace("items()", "iteritems()").replace(
            "return", "ranked.reverse(); ranked.sort(lambda a, b: cmp(b[1], a[1])); return"
        ),
    ],
    ids=["iteritems", "print", "many old ways", "true division", "lambda", "sort"],
)
def test_python_2_is_graded(judge, code):
    text = judge(code)
    assert text.startswith("pass") and "It was read as Python 2." in text, text


def test_python_2_keeps_its_meaning_and_its_line_numbers(judge):
    assert judge(PYTHON_2.replace("1.0 / 2", "1/2")).startswith("fail: the first k rows")
    assert "kNN.py, line 15: AttributeError" in judge(PYTHON_2.replace(".index", ".find"))


def test_a_comment_about_python_2_does_not_make_a_file_python_2(judge):
    text = judge("'''print x, d.iteritems()'''  # xrange(3)\n" + BOOK.replace("0.5", "(1/2)"))
    assert text.startswith("pass") and "Python 2" not in text


@pytest.mark.parametrize(
    "code",
    [
        PLAIN.replace(" ", "\u00a0"),
        "\ufeff" + PLAIN.replace("    ", "\u3000").replace("\n", "\u200b\r\n"),
        ("# 作业\nname = '近邻'\n" + PLAIN).encode("gbk"),
        ("# coding: gbk\n" + PLAIN.replace("votes", "票数")).encode("gbk"),
        PLAIN.replace("(inX,", "(inX: Unknown,"),
        "import absent.pyplot as plt\nage = input()\n" + PLAIN + "exit()",
        PLAIN + "if __name__ == '__main__':\n    del classify0",
        PLAIN + "import numpy",
    ],
    ids=["no-break", "full-width", "gbk", "coding", "type hint", "script", "main", "lists"],
)
def test_files_as_people_save_them(judge, code):
    text = judge(code)
    assert text.startswith("pass") and "checked, with lists: classify0(query, X, y, k)" in text


def test_a_notebook_is_run_cell_by_cell(judge):
    cells = ["%matplotlib inline\n! pip install x", "what is this?", FORGETFUL, "%%time\n" + BOOK]
    text = judge(notebook(*cells), name="a.ipynb")
    assert text.startswith("pass") and "Skipped a.ipynb, cell 3, line 1: SyntaxError" in text
    text = judge(notebook(*cells, BOOK.replace("order[i]", "ordre[i]")), name="a.ipynb")
    assert text.startswith("fail") and "a.ipynb, cell 6, line 10: NameError" in text
    text = judge(notebook("x = 1", BOOK.replace("k):", "k)")), name="a.ipynb")
    assert text.startswith("error: it is not valid Python, in a.ipynb, cell 3, line 4")


def test_an_imported_file_is_read_and_run_by_the_same_rules(judge, tmp_path):
    write(tmp_path, {"helper.py": "print open('missing.txt')\n" + BOOK})
    text = judge("from helper import classify0")
    assert text.startswith("pass") and "Skipped helper.py, line 1: FileNotFoundError" in text


def test_a_file_lists_only_its_own_definitions(judge, tmp_path):
    write(tmp_path, {"helper.py": BOOK})
    text = judge("import helper\ndef main(): pass")
    assert "def main()" in text and "def classify0" not in text


def test_folders_and_patterns(tmp_path, monkeypatch):
    homework = ["hw/a[1].py", "hw/ann/knn.ipynb", "hw/bo.py"]
    clutter = [".ipynb_checkpoints/knn.ipynb", "__MACOSX/b.py", "venv/bin/x.py", "data.txt"]
    write(tmp_path, dict.fromkeys([*homework, *(f"hw/ann/{name}" for name in clutter)], ""))
    monkeypatch.chdir(tmp_path)

    def found(name):
        return [Path(file).as_posix() for file in reading.find_files(name)]

    assert found("hw") == found("hw/*") == homework
    assert found("hw/*.py") == ["hw/a[1].py", "hw/bo.py"]
    assert found("hw/a[1].py") == ["hw/a[1].py"] and found("hw/*.c") == ["hw/*.c"]


def test_each_student_imports_from_their_own_folder(tmp_path, monkeypatch):
    main = "from helper import classify0 as vote\nclassify0 = vote"
    files = {"hw/ann/main.py": "import helper\n" + PLAIN, "hw/ann/helper.py": "", "hw/cy.py": ""}
    wrong = {"hw/bo/main.py": main, "hw/bo/helper.py": PLAIN.replace("max(", "min(")}
    write(tmp_path, {**files, **wrong, "helper.py": PLAIN})
    monkeypatch.syspath_prepend(tmp_path)
    results = {Path(g.file).relative_to(tmp_path).as_posix(): g for g in run(tmp_path / "hw")}
    assert {name: each.verdict for name, each in results.items()} == {
        "hw/ann/main.py": "pass",
        "hw/bo/helper.py": "fail",
        "hw/bo/main.py": "fail",
        "hw/cy.py": "error",
    }


def test_files_that_cannot_be_read(tmp_path):
    files = {"a.ipynb": "x = 1", "b.ipynb": "[]"}
    write(tmp_path, {**files, "folder/report.pdf": ""})
    *unreadable, folder = run(*(tmp_path / name for name in [*files, "absent.py", "folder"]))
    assert all(each.summary.startswith("error: the file cannot be read: ") for each in unreadable)
    assert folder.summary == "error: the folder has no .py or .ipynb file"


# Any function or class


def test_a_class_is_listed_and_then_graded_by_the_suggested_call(judge):
    assert judge(MODEL).splitlines() == [
        "error: it does not define classify0",
        "It defines:",
        "    def distance(a, b)",
        "    class KNN",
        "        def __init__(self, k=3)",
        "        def fit(self, X, y)",
        "        def predict(self, X)",
        f'Adapt this option: --call "{MODEL_CALL}"',
    ]
    text = judge(MODEL, MODEL_CALL)
    assert text.startswith("pass") and f"checked, with NumPy arrays: {MODEL_CALL}" in text
    text = judge(MODEL.replace("most_common(1)[0]", "most_common()[-1]"), MODEL_CALL)
    assert text.startswith("fail: the label with fewest votes") and "\nquery = array([" in text


def test_the_suggested_call_works_for_rows_that_end_with_their_label(judge):
    source = """import math
def predict(train, test_row, num_neighbors):
    rows = sorted(train, key=lambda row: math.dist(row[:-1], test_row[:-1]))[:num_neighbors]
    votes = [row[-1] for row in rows]
    return max(votes, key=votes.count)
"""
    assert judge(source, judge(source).split('--call "')[1].rstrip('"')).startswith("pass")


def test_jupyters_question_mark_is_no_syntax_error():
    assert reading.cleaned("np.argsort?\nx = 1") == "pass\nx = 1"


def test_several_files_get_a_total(tmp_path, capsys):
    for name, source in {"a.py": PLAIN, "b.py": "x = 1", "c.py": "y = 2"}.items():
        (tmp_path / name).write_text(source)
    assert cli.run(["grade", str(tmp_path)]) == 1
    assert capsys.readouterr().err == "pass: 1, error: 2\n"


def test_a_call_is_guessed_from_the_names_of_the_parameters(judge):
    head = "def knn(X_train, y_train, test_row, n_neighbors):\n    return classify(test_row, "
    code = PLAIN.replace("classify0", "classify") + head + "X_train, y_train, n_neighbors)"
    assert judge(code + "\ndef main(): pass").endswith('--call "knn(X, y, query, k)"')
    assert judge(code, "knn(X, y, query, k)").startswith("pass")


def test_a_call_that_does_not_fit_is_not_the_students_mistake(judge):
    text = judge(MODEL, MODEL_CALL.replace("fit", "train"))
    assert text.startswith("error: the call does not fit this file: AttributeError")
    assert "def fit(self, X, y)" in text


def test_an_exception_may_come_from_another_order_of_parameters(judge):
    code = BOOK.replace("(inX, dataSet, labels, k)", "(dataSet, labels, inX, k)")
    assert judge(code).endswith("say how with --call.")
    assert judge(code, "classify0(X, y, query, k)").startswith("pass")


def test_the_call_sets_global_variables_only_if_it_says_so(judge):
    code = "k = 1\n" + PLAIN.replace(", k)", ", K)")
    assert judge(code).startswith("fail: the nearest row alone decides")
    assert judge(code, f"globals().update(k=k); {BOOK_CALL}").startswith("pass")


@pytest.mark.parametrize("call", ["", "knn", "f(X, y, query, 3)", "a = f(X, y, query, k)", "f(X"])
def test_a_bad_call_is_refused_before_anything_runs(call):
    with pytest.raises(ValueError, match="the call must be Python code that uses X, y, query"):
        grade("absent.py", call=call)


def test_an_unknown_language_is_refused():
    with pytest.raises(ValueError, match="no language 'fr'; give lang='en' or lang='zh'"):
        grade("absent.py", lang="fr")


# Verdicts


@pytest.mark.parametrize(
    ("old", "new", "notes"),
    [
        ("", "", []),
        (
            "max(votes, key=votes.count)",
            "np.bincount(votes).argmax()",
            ["text_labels", "integer_labels"],
        ),
        (
            "((dataSet - inX) ** 2).sum(axis=1)",
            "(dataSet**2).sum(axis=1) - 2 * dataSet @ inX + np.dot(inX, inX)",
            ["large_offsets"],
        ),
        ("argsort(d)", "argpartition(d, k)", ["k_equals_n"]),
        ("- inX", "- inX.reshape(1, -1)", ["book call"]),
    ],
)
@pytest.mark.filterwarnings("ignore:Non-integer input passed to bincount")
def test_a_hard_case_is_only_a_note_on_a_pass(judge, old, new, notes):
    summary, checked, *details = judge(NUMPY.replace(old, new), hard=True).splitlines()
    assert summary.startswith("pass: ") and checked.startswith("Only this call was checked")
    assert details == [wording.words("en", key) for key in notes]


def test_a_lookup_by_distance_gets_three_rows_and_its_cause(judge):
    old = "[labels[i] for i in sorted(range(len(d)), key=d.__getitem__)[:k]]"
    code = PLAIN.replace(old, "[labels[d.index(x)] for x in sorted(d)[:k]]")
    summary, example, returned, _ = judge(code).splitlines()
    assert summary.startswith("fail: rows are looked up by their distance")
    names = {}
    exec(code, names)
    assert returned.startswith(f"It returned {eval(example, names)}, but")
    assert eval(example, {"classify0": lambda query, X, y, k: len(X)}) == 3


@pytest.mark.parametrize(
    ("code", "start", "detail"),
    [
        (FORGETFUL, "fail: the label with fewest votes", "See sortedClassCount in `pyknn explain`"),
        (PLAIN.replace("return ", ""), "fail: it returns None; is", "It returned None, but"),
        (PLAIN.replace("return ", "return 77 + "), "fail: it returns a wrong label", "returned 7"),
        (BOOK.replace("return", "dataSet += 1; return"), "fail: it changes its arg", "classify0("),
        (
            NUMPY.replace(
                "d = ((dataSet - inX)", "d = np.asarray(dataSet, float); d -= inX; d = (d"
            ),
            "fail: it changes its arguments",
            "classify0(array([",
        ),
        (
            BOOK.replace(", k)", ", k, count={})").replace("count = {}", ""),
            "fail: the answer depends on earlier calls",
            "It returned",
        ),
        (NUMPY.replace("np.argsort(d)", "np.argsort(d, 5)"), "fail: it raises", "kNN.py, line 5: "),
        ("import absent\n" + PLAIN.replace("(d)", "(e)"), "fail: it raises", "line 8: NameError"),
        (BOOK + "def", "error: it is not valid Python, in kNN.py, line 14", "SyntaxError"),
        ("def knn(:", "error: it is not valid Python, in kNN.py, line 1", "SyntaxError"),
        ("\0\1", "error: it is not valid Python", "SyntaxError"),
        ("x = 1 / 0", "error: it does not define classify0", "ZeroDivisionError"),
        (BOOK.replace("t operator", "t operatr as operator"), "error: it needs the name op", ""),
        (BOOK.replace("numpy", "absent"), "error: it needs the name tile from", "'absent'"),
        (
            "1 / 0\nn = int(2)\n" + PLAIN.replace("[:k]", "[:k + 2 - n]"),
            "error: it needs the name n from kNN.py, line 2, which did not run; "
            "if an earlier line failed, move this line above it",
            "line 1: ZeroDivisionError",
        ),
        (PLAIN.replace("d = [", "import absent; d = ["), "error: it needs a module", "line 6: Mod"),
    ],
    ids=lambda value: value[:30] if value.startswith(("fail", "error")) else "",
)
def test_each_fault_gets_a_clear_verdict(judge, code, start, detail):
    text = judge(code)
    assert text.startswith(start) and detail in text, text


def test_without_numpy(judge, monkeypatch):
    monkeypatch.setitem(sys.modules, "numpy", None)
    for code in (BOOK, NUMPY):
        assert judge(code).startswith("error: it needs NumPy, which is not installed; install Num")
    assert judge("import numpy\n" + PLAIN).startswith("pass")


def test_chinese(judge):
    text = judge(FORGETFUL, lang="zh")
    assert text.startswith("未通过：票数最少的类别胜出了") and "正确的类别应当是" in text
    assert set(get_args(Group)) - set(wording.WORDS) == {"ordinary"}
    for english, chinese in wording.WORDS.values():
        assert english.count("{") == chinese.count("{"), english


# The command


def test_a_crash_costs_only_its_own_file(tmp_path, capfd):
    files = {
        "a.py": "import os; os.write(1, b'['); input()\n" + PLAIN,
        "b.py": "import os; os._exit(3)",
        "c.py": PLAIN.replace("max(", "min("),
        "d.py": "import os\n" + PLAIN.replace("return", "k < len(d) or os._exit(4); return"),
    }
    write(tmp_path, files)
    assert cli.run(["grade", str(tmp_path), "--json", "--timeout", "600"]) == 1
    right, crash, wrong, late = results = json.loads(capfd.readouterr().out)
    assert [each["file"] for each in results] == [str(tmp_path / name) for name in files]
    assert right["verdict"] == "pass" and "EOFError" in right["details"][-1]
    assert crash["summary"] == "error: the process ended early, with status 3"
    assert (wrong["verdict"], wrong["step"]) == ("fail", "sortedClassCount")
    assert wrong["summary"] == f"fail: {wrong['cause']}"
    assert late["verdict"] == "pass" and "did not finish the harder cases" in late["details"][-1]


def test_an_endless_loop_is_stopped(tmp_path, capsys):
    write(tmp_path, {"loop\x7f": "while True: pass"})
    assert cli.run(["grade", str(tmp_path / "loop\x7f"), "--timeout", "0.3"]) == 1
    assert capsys.readouterr().out.endswith("loop\\x7f: timeout: not done after 0.3 s\n")
    assert cli.run(["grade", "x", "--timeout", "nan"]) == 2


def test_json_keeps_chinese_readable_and_controls_escaped(capsys):
    paths = ["张三.py", "\x9b\u202e.py"]
    assert cli.run(["grade", *paths, "--json", "--lang", "zh"]) == 1
    out = capsys.readouterr().out
    assert "无法读取文件" in out and all(map(str.isprintable, out.splitlines()))
    assert [each["file"] for each in json.loads(out)] == paths


def test_from_a_zipped_and_vendored_copy(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(pyknn.__file__).parent, tmp_path / "app/vendor/knn", ignore=ignored)
    write(tmp_path, {"app/vendor/__init__.py": "", "class/kNN.py": PLAIN})
    shutil.make_archive(tmp_path / "lib", "zip", tmp_path / "app")
    code = "import sys; sys.path.append('lib.zip'); from vendor.knn.cli import main; main()"
    command = [sys.executable, "-I", "-c", code, "grade", "class", "--timeout", "600"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "kNN.py: pass: " in done.stdout


def test_a_vendored_copy_can_drop_the_grading_folder(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__", "grading")
    shutil.copytree(Path(pyknn.__file__).parent, tmp_path / "knn", ignore=ignored)
    code = "from knn import *; from knn.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "--help"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
