import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from pyknn import KNeighborsClassifier, cli, files
from pyknn.errors import InputError

ROOT = Path(__file__).parent.parent
IRIS = ROOT / "examples" / "iris.csv"
COMMAND = [sys.executable, "-S", "-m", "pyknn"]


def posix_only(need):
    return pytest.mark.skipif(os.name == "nt", reason=f"Windows has no {need}")


@pytest.fixture
def pyknn(tmp_path, monkeypatch, capsys):
    """Run a command in a scratch folder, after saving the keyword arguments there as files."""
    monkeypatch.chdir(tmp_path)
    Path("iris").write_bytes(IRIS.read_bytes())

    def run(command, status=0, **texts):
        for name, text in texts.items():
            Path(name).write_text(text, encoding="utf-8")
        monkeypatch.setattr(sys, "argv", ["pyknn", *command.split()])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed

    return run


def test_classify(pyknn):
    printed = pyknn(
        "classify t -k 1 q", t="w,h,kind\n1,50,tall\n50,1,wide\n", q="H,W\n49,2\n2,49\n"
    )
    assert printed.out == "tall\nwide\n"
    assert printed.err.startswith("t: 2 rows, 2 feature columns (w, h), label column 3 (kind)")
    assert "q: 2 rows" in printed.err
    assert pyknn("classify t -k 1 --point -1,40 --point 40,5;1").out == "tall\nwide\n"


def test_neighbors_and_json(pyknn):
    printed = pyknn(
        "classify t -k 2 --point 0,0 --neighbors --metric manhattan", t="3,4,a\n\n1,1,b"
    )
    assert printed.out == "b\tline 3: b at 2\tline 1: a at 7\n"
    assert json.loads(pyknn("classify t q -k 1 --neighbors --json", q="\n3,5").out) == [
        {
            "label": "a",
            "line": 2,
            "neighbors": [{"index": 0, "line": 1, "label": "a", "distance": 1}],
        }
    ]


def test_regression(pyknn):
    table = "2,10\n2,20\n5,90\n"
    assert pyknn("classify t --point 2 --regress --weights distance", t=table).out == "15.0\n"
    best = json.loads(pyknn("evaluate t --regress -k 1 --json").out)["best"]
    assert best == {"k": 1, "scale": None, "errors": pytest.approx((100 + 100 + 6400) / 3)}
    assert (
        "Test file: mean squared error 33.333 over 3" in pyknn("evaluate t --regress --test t").out
    )


def test_evaluate_names_the_best(pyknn):
    report = json.loads(pyknn("evaluate iris --json").out)
    assert report["rows"] == 150 and len(report["results"]) == 30
    assert report["best"]["errors"] == min(result["errors"] for result in report["results"])
    wrong = sum(c["count"] for c in report["confusion"] if c["actual"] != c["predicted"])
    assert wrong == report["best"]["errors"]
    tried = json.loads(pyknn("evaluate iris --json -k 5,1-2 --scale standard").out)["results"]
    assert [(r["k"], r["scale"]) for r in tried] == [(k, "standard") for k in (1, 2, 5)]


def test_the_test_file_has_no_say_in_the_choice(pyknn):
    alone = json.loads(pyknn("evaluate iris --json").out)
    report = json.loads(
        pyknn("evaluate iris --json --test t", t="5,3,1,0,rose\n5,3,1,0,setosa").out
    )
    test = report.pop("test")
    assert report == alone and (test["rows"], test["errors"]) == (2, 1)


def test_many_classes_get_a_list_of_mistakes(pyknn):
    table = "".join(f"{i},c{i // 3}\n" for i in range(120))
    printed = pyknn("evaluate t -k 1", t=table).out
    assert "39 errors in 120" in printed and "among 40 classes" in printed
    assert ["c1", "c0", "1"] in map(str.split, printed.splitlines())


def test_a_dominant_column_is_named(pyknn):
    table = "id,x,y\n1000,1,a\n2000,2,a\n3000,3,b\n"
    assert "id dominates the distance" in pyknn("classify t --point 1,1", t=table).err
    assert "dominates" not in pyknn("classify t --point 1,1 --scale minmax").err
    assert "dominates" not in pyknn("classify t --point 1 --ignore id").err


def test_labels_stay_text_on_a_terminal(pyknn):
    table = "x\x1b[2J,y\n1,\x1b[31mred\n2,\x1b[31mred\n3,\u202e猫\n"
    for command in ("classify t --point 1 --neighbors", "evaluate t", "explain t --point 1"):
        printed = pyknn(command, t=table)
        assert "\\x1b[31mred" in printed.out
        assert not {"\x1b", "\u202e"} & set(printed.out + printed.err)


def test_progress_shows_only_on_a_terminal(pyknn, monkeypatch):
    monkeypatch.setattr("pyknn.cli.terminal.PROGRESS_SECONDS", 0)
    assert "\r" not in pyknn("evaluate iris -k 1").err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "scale minmax: 150 of 150 rows" in pyknn("evaluate iris -k 1").err


def test_explain(pyknn):
    assert "sortedDistIndicies" in pyknn("explain").out
    command = "explain iris --point 6,3,5,2 --scale minmax --axes 1,petal_width --svg a --html b"
    assert "virginica" in pyknn(command).out
    assert "sepal_length" in Path("a").read_text("utf-8") and "<svg" in Path("b").read_text("utf-8")


def test_export(pyknn):
    pyknn("export iris -o model.py --scale minmax")
    assert pyknn("export iris --scale minmax").out == Path("model.py").read_text()
    module = {}
    exec(Path("model.py").read_text(), module)
    assert module["predict"]([6, 3, 5, 2]) == "virginica" and module["COLUMNS"][0] == "sepal_length"


@pytest.mark.parametrize("fault", [KeyboardInterrupt, MemoryError, OSError(28, "No space left")])
def test_an_output_file_is_replaced_whole_or_not_at_all(pyknn, monkeypatch, fault):
    def fail(*_):
        raise fault

    monkeypatch.setattr(os, "replace", fail)
    pyknn("export iris -o model", 130 if fault is KeyboardInterrupt else 2, model="old")
    assert Path("model").read_text() == "old" and sorted(os.listdir()) == ["iris", "model"]


@posix_only("mkfifo")
def test_replacing_keeps_links_modes_and_devices(tmp_path):
    (tmp_path / "private").touch(mode=0o600)
    (tmp_path / "link").symlink_to("private")
    files.replace_file(str(tmp_path / "link"), "new")
    assert (tmp_path / "private").read_text() == "new"
    assert (tmp_path / "private").stat().st_mode & 0o777 == 0o600
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    files.replace_file(str(tmp_path / "pipe"), "new")
    assert os.read(reader, 9) == b"new"
    os.close(reader)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "required: COMMAND"),
        ("classify iris --nope", "unrecognized arguments: --nope"),
        ("classify iris", "either a QUERIES file or --point"),
        ("classify nowhere --point 1", "nowhere: No such file"),
        ("classify iris --point 1,2", "--point has 2 value(s)"),
        ("classify iris --point 1,2,x,4", "--point, value 3: 'x'"),
        ("classify iris --point 1,2,3,4 -k 151", "only 150 rows"),
        ("classify iris --point 1,2,3,4 -p 3 --metric cosine", "-p does not apply"),
        ("classify iris --point 0,0,0,0 --metric cosine", "--point 0,0,0,0 is all zeros"),
        ("classify t --label 1 --point 1,1 --metric cosine", "t, line 3 is all zeros"),
        ("classify t t --label 1", "t, line 1: t, line 4, column 3: the distance overflows"),
        ("evaluate iris -k 5-1", "such as 3, 1-15"),
        ("evaluate iris -k 1-999999999999", "leaves 149"),
        ("explain iris", "--point"),
        ("explain iris --point 1,2,3,4 --axes 1,species", "two different feature columns"),
        ("export iris -o ./iris", "is the training file"),
        ("export iris -o no/such/folder", "no/such/folder: No such file"),
    ],
)
def test_bad_input_gets_one_line(pyknn, command, message):
    printed = pyknn(command, 2, t="a,1,1\n\nb,0,0\nc,1,1e200\n")
    assert printed.out == "" and printed.err.count("pyknn: ") == 1
    assert message in printed.err.splitlines()[-1]


@pytest.mark.parametrize(
    ("table", "advice"),
    [
        ("1,2,a\n3,?,b\n", "fill it, or give --drop-missing"),
        ("M,2,a\nF,4,b\n", "give --ignore 1 or --label 1"),
        ("1,x,a\n3,4,b\n", "give --header or --no-header"),
        ("".join(f"1,{i}\n" for i in range(21)), "give --label or --regress"),
        ("1,\0", "give --encoding cp1252 or --encoding utf-16"),
    ],
)
def test_advice_is_spelt_as_flags(pyknn, table, advice):
    assert pyknn("evaluate t", 2, t=table).err.endswith(advice + "\n")


@pytest.mark.parametrize(
    ("queries", "place", "where"),
    [
        ("q", {}, ""),
        ("q", {"column": 0}, "t, column 2: "),
        ("q", {"row": 1}, "t, line 4: "),
        ("q", {"query": 0, "column": 0}, "q, line 3, column 1: "),
        ("q", {"query": 0, "row": 1, "column": 0}, "q, line 3: t, line 4, column 2: "),
        ("--point 1 --point 7", {"query": 0, "column": 0}, "--point 7, value 1: "),
    ],
)
def test_a_models_place_becomes_a_place_in_the_files(pyknn, monkeypatch, queries, place, where):
    def predict(_, rows):
        if rows == [[7]]:
            raise InputError("label 'row 0' is odd", ("scale", "minmax"), **place)
        return ["a"]

    monkeypatch.setattr(KNeighborsClassifier, "predict", predict)
    command = f"classify t {queries} -k 1 --label y"
    printed = pyknn(command, 2, t="y,x\na,1\n\nb,2\n", q="x\n1\n7\n")
    assert printed.err.endswith(f"pyknn: {where}label 'row 0' is odd; give --scale minmax\n")


def test_only_the_command_that_runs_is_loaded():
    code = "import sys, pyknn.cli as c; c.run(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", code, "classify", IRIS, "--point", "5,3,1,0"]
    loaded = set(subprocess.check_output(command, cwd=ROOT, text=True).split())
    others = "cli.evaluate cli.explain cli.export cli.check learn oracle embed".split()
    assert {"setosa", "pyknn.cli.classify"} <= loaded
    assert not loaded & {f"pyknn.{name}" for name in others}


def test_standard_input_and_a_terminal_without_unicode():
    env = {**os.environ, "PYTHONIOENCODING": "ascii"}
    command = [*COMMAND, "classify", "-", "-k", "1"]
    options = {"input": "1,猫\r\n".encode(), "capture_output": True, "cwd": ROOT, "env": env}
    assert subprocess.run([*command, "--point", "1"], **options).stdout == b"\\u732b\n"
    assert b"only one table" in subprocess.run([*command, "-"], **options).stderr


@posix_only("EPIPE for a closed pipe")
def test_a_closed_pipe_leaves_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*COMMAND, "evaluate", IRIS], stdout=writer, stderr=subprocess.PIPE, cwd=ROOT
    )
    os.close(writer)
    assert done.returncode == 141 and len(done.stderr.splitlines()) == 1


@posix_only("preexec_fn")
def test_ctrl_c_leaves_no_traceback():
    with subprocess.Popen(
        [*COMMAND, "classify", IRIS, "-"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=ROOT,
        # Background jobs are started with the signal ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert b"150 rows" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (130, b"")


def test_what_would_mislead_is_named(pyknn):
    with_ids = "".join(f"{i},{i % 3},{'ab'[i > 15]}\n" for i in range(30))
    assert (
        "column 1 counts the rows, so it may be an id; give --ignore 1"
        in pyknn("evaluate t --scale minmax", t=with_ids).err
    )
    assert "counts the rows" not in pyknn("evaluate t --ignore -3,-3").err
    assert "labels that t does not have: 'A'" in pyknn("evaluate t --test u", u="1,1,A\n").err


def test_a_scaling_that_cosine_cannot_take_is_passed_over(pyknn):
    printed = pyknn("evaluate t --metric cosine", t="1,1,a\n2,3,a\n5,4,b\n6,7,b\n")
    assert "minmax is not tried: t, line 1 is all zeros and has no angle once scaled" in printed.err
    assert "--scale none" in printed.out
    pyknn("evaluate t --metric cosine --scale minmax", status=2)


@posix_only("preexec_fn")
def test_a_closed_standard_input():
    command = [*COMMAND, "classify", "-", "--point", "1"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, preexec_fn=lambda: os.close(0))
    assert done.returncode == 2 and done.stderr.count(b"\n") == 1
