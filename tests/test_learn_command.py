"""`pyknn explain`, `pyknn explore`, and the script of the chapter."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from examples import chapter2
from pyknn import cli, explain, explore

SCRIPT = Path(__file__).resolve().parent.parent / "examples" / "chapter2.py"
TABLES = {
    "plain.csv": "0,0,0,10,a\n1,1,0,30,b\n1,1,1,50,b\n",
    "text.csv": "x,colour,y\n1,red,a\n2,red,b\n3,blue,a\n",
    "mixed.csv": "x,colour,z,w,y\n1,red,,7,a\n5,red,1,2,a\n4,blue,2,3,b\n",
    "gap.csv": "x,z,y\n1,1,a\n2,,b\n3,3,a\n4,4,b\n",
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in TABLES.items():
        Path(name).write_text(text)
    return lambda line: (cli.run(["explain", *line.split()]), *capsys.readouterr())


def test_the_command_shows_what_the_function_does(run):
    options = "--scale minmax --shape 2x2 --lang zh --svg a --html b"
    status, out, _ = run(f"plain.csv --point 1,0,0,20 {options}")
    rows = [[0, 0, 0, 10], [1, 1, 0, 30], [1, 1, 1, 50]]
    steps = explain([1, 0, 0, 20], rows, "abb", 3, scale="minmax", shape=(2, 2), lang="zh")
    assert (status, out) == (0, f"{steps}\n") and "特征 0" in out
    assert [Path(name).read_text("utf-8") for name in "ab"] == [steps.svg(), steps.html()]


@pytest.mark.parametrize(
    "line, message",
    [
        ("--svg f --html ./f", "given for two outputs"),
        ("plain.csv --point 1,1,1,1 --html plain.csv", "the training file"),
        ("--point 1,1 --point 2,2 --svg f", "give --point once"),
        ("--shape 32 --svg f", "as 32x32"),
        ("--shape 3x3 --svg f", "make 2 pixels"),
        ("text.csv --point 1,1", "line 2, column 2: the column holds text"),
        ("text.csv --point 1,red", "--ignore 2"),
        ("gap.csv --point 1,1", "line 3, column 2"),
        ("gap.csv --point 1,1", "--drop-missing"),
        ("--point 1,red", "value 2"),
        ("--point 1,", "value 2"),
    ],
)
def test_refusals_write_nothing(run, line, message):
    status, out, err = run(line)
    assert (status, out) == (2, "") and message in err
    assert {path.name: path.read_text() for path in Path().iterdir()} == TABLES


@pytest.mark.parametrize(
    "line", ["text.csv --point 1 --ignore 2", "gap.csv --point 1,1 --drop-missing"]
)
def test_the_advice_works(run, line):
    assert "Answer: 'a'" in run(line)[1]


@pytest.mark.parametrize(
    "line, rows, options",
    [
        ("plain.csv", [[0, 0, 0, 10], [1, 1, 0, 30], [1, 1, 1, 50]], {}),
        (
            "plain.csv --axes 4,1",
            [[10, 0], [30, 1], [50, 1]],
            {"columns": ["column 4", "column 1"]},
        ),
        ("mixed.csv --axes w,x", [[7, 1], [2, 5], [3, 4]], {"columns": ["w", "x"]}),
        (
            "gap.csv --axes z,x --drop-missing --lang zh",
            [[1, 1], [3, 3], [4, 4]],
            {"columns": ["z", "x"], "lang": "zh"},
        ),
    ],
)
@pytest.mark.slow
def test_explore_writes_the_page_of_the_function(run, line, rows, options):
    assert cli.run(["explore", *line.split(), "-o", "page.html"]) == 0
    labels = "abb" if "plain" in line else "aab"
    assert Path("page.html").read_text("utf-8") == explore(rows, labels, **options).html()


@pytest.mark.parametrize(
    "line, message",
    [
        ("plain.csv", "-o"),
        ("plain.csv -o plain.csv", "the training file"),
        ("plain.csv --axes 1,1 -o f", "two different"),
        ("plain.csv --axes 1,5 -o f", "--axes"),
        ("text.csv -o f", "line 2, column 2"),
        ("mixed.csv --axes x,colour -o f", "line 2, column 2"),
        ("mixed.csv --axes x,z -o f", "line 2, column 3"),
        ("text.csv --ignore 2 -o f", "two or more columns"),
    ],
)
def test_a_refused_explore_writes_nothing(run, capsys, line, message):
    assert cli.run(["explore", *line.split()]) == 2 and message in capsys.readouterr().err
    assert {path.name: path.read_text() for path in Path().iterdir()} == TABLES


def chapter(*arguments):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    command = [sys.executable, "-S", SCRIPT, *arguments]
    return subprocess.run(command, env=env, capture_output=True, text=True)


@pytest.mark.parametrize("unpacked", [None, ".", "digits"])
def test_the_chapter_runs_on_small_files(tmp_path, unpacked):
    # The miles are noise, so only a scaled query finds its class. The first row is mislabelled.
    people = [(i * 7919 % 1000 * 50, i % 3 * 10, i % 3, i % 3 + 1 + (i == 0)) for i in range(30)]
    lines = ["\t".join(map(str, person)) + "\n" for person in people]
    (tmp_path / "datingTestSet2.txt").write_text("".join(lines))
    with zipfile.ZipFile(tmp_path / "digits.zip", "w") as archive:
        for i in range(2):
            archive.writestr(f"trainingDigits/0_{i}.txt", "111\n101\n111\n")
            archive.writestr(f"trainingDigits/1_{i}.txt", "010\n010\n010\n")
            archive.writestr(f"testDigits/{i}_0.txt", "110\n010\n010\n")
        if unpacked:
            archive.extractall(tmp_path / unpacked)
    if unpacked:
        (tmp_path / "digits.zip").unlink()
    assert chapter(tmp_path, "--person", "49000", "1", "0").stdout.splitlines() == [
        "datingClassTest: 1 of 3 wrong",
        "classifyPerson: you will probably like this person not at all",
        "handwritingClassTest: 1 of 2 wrong",
    ]


@pytest.mark.parametrize("labels", [("didntLike", "smallDoses", "largeDoses"), (0, 1, 2)])
def test_classify_person_points_to_the_file_with_the_right_labels(tmp_path, labels):
    table = tmp_path / "datingTestSet.txt"
    table.write_text("".join(f"{i}\t{i}\t{i}\t{label}\n" for i, label in enumerate(labels)))
    with pytest.raises(ValueError, match="datingTestSet.txt: .* as in datingTestSet2.txt"):
        chapter2.classifyPerson(table, 0, 0, 0)


def test_the_chapter_names_a_missing_file(tmp_path):
    done = chapter(tmp_path)
    assert done.returncode == 1 and "datingTestSet2.txt" in done.stderr
    assert "Traceback" not in done.stderr
