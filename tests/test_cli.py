import json
import os
import random
import signal
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

import pytest

from pyknn import KNeighborsClassifier, cli, evaluate, files, read_table
from pyknn.cli import shared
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
    best = json.loads(pyknn("evaluate t --regress -k 1 --json --no-include-ties").out)["best"]
    assert best == {"k": 1, "scale": None, "errors": pytest.approx((100 + 100 + 6400) / 3)}
    assert (
        "Test file: mean squared error 16.667 over 3" in pyknn("evaluate t --regress --test t").out
    )


def test_evaluate_names_the_best(pyknn):
    report = json.loads(pyknn("evaluate iris --json").out)
    assert report["rows"] == 150 and len(report["results"]) == 45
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
    printed = pyknn("evaluate t -k 1 --scale none", t=table).out
    assert "39 errors in 120" in printed and "among 40 classes" in printed
    assert ["c1", "c0", "1"] in map(str.split, printed.splitlines())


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
        ("evaluate iris -k 1-999999999999 --copies", "only 149 rows can vote"),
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
        ("1,x,a\n3,4,b\n", "give --header or --no-header"),
        (
            "".join(f"1,{i}\n" for i in range(21)),
            "even if it is this one, or give --label 1 or --regress",
        ),
        ("1,\0", "give --encoding cp1252 or --encoding gbk or --encoding utf-16"),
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


def test_standard_input_and_piped_output_are_utf_8():
    env = {**os.environ, "PYTHONIOENCODING": "ascii"}
    command = [*COMMAND, "classify", "-", "-k", "1"]
    options = {"input": "1,猫\r\n".encode(), "capture_output": True, "cwd": ROOT, "env": env}
    assert subprocess.run([*command, "--point", "1"], **options).stdout == "猫\n".encode()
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


def test_what_the_training_file_lacks_is_named(pyknn):
    table = "c,x,y\nred,1,a\nblue,2,b\nred,3,a\n"
    said = pyknn("evaluate t --test u", t=table, u="c,x,y\npink,?,A\nred,1,\n").err
    assert "labels that t does not have: 'A'" in said and "c that t does not have: 'pink'" in said
    assert "dropped 1 row with no label: line 3" in said
    said = pyknn("classify t --point pink,").err
    assert "no row has 'pink' for c" in said and "x is missing" in said


def test_a_scaling_that_cosine_cannot_take_is_passed_over(pyknn):
    printed = pyknn("evaluate t --metric cosine", t="1,1,a\n2,3,a\n5,4,b\n6,7,b\n")
    assert "--scale standard, chosen" in pyknn("classify t --point 1,2 --metric cosine").err
    assert "minmax is not tried: t, line 1 once scaled is all zeros and has no angle" in printed.err
    assert "k  none  standard\n" in printed.out
    pyknn("evaluate t --metric cosine --scale minmax", status=2)


@posix_only("preexec_fn")
def test_a_closed_standard_input():
    command = [*COMMAND, "classify", "-", "--point", "1"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, preexec_fn=lambda: os.close(0))
    assert done.returncode == 2 and done.stderr.count(b"\n") == 1


@posix_only("preexec_fn")
@pytest.mark.parametrize(("closed", "status", "out"), [(1, 2, b""), (2, 0, b"setosa\n")])
def test_a_closed_output(closed, status, out):
    command = [*COMMAND, "classify", IRIS, "--point", "5,3,1,0"]
    done = subprocess.run(
        command, cwd=ROOT, capture_output=True, preexec_fn=lambda: os.close(closed)
    )
    assert (done.returncode, done.stdout) == (status, out)
    assert b"Traceback" not in done.stderr and b"Exception" not in done.stderr


def test_an_input_is_not_overwritten_through_standard_input(tmp_path):
    path = tmp_path / "t.csv"
    path.write_bytes(IRIS.read_bytes())
    with path.open() as file:
        command = [*COMMAND, "export", "-", "-o", path]
        done = subprocess.run(command, cwd=ROOT, stdin=file, capture_output=True)
    assert b"is the training file" in done.stderr and path.read_bytes() == IRIS.read_bytes()


def test_one_file_cannot_take_two_outputs(tmp_path):
    args = Namespace(train=None)
    shared.check_outputs(args, os.devnull, None, str(tmp_path / "a"), str(tmp_path / "b"))
    with pytest.raises(ValueError, match="given for two outputs"):
        shared.check_outputs(args, str(tmp_path / "a"), f"{tmp_path}/./a")


def csv(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]).lstrip("\n")


def noise(count, seed=1):
    generator = random.Random(seed)
    return [round(generator.uniform(1, 9), 5) for _ in range(count)]


def error_rate(pyknn, options="", **files):
    report = json.loads(pyknn(f"evaluate t --json {options}", **files).out)
    return report["best"]["errors"] / report["rows"]


SORTED = [[i, x, "ab"[i >= 30]] for i, x in enumerate(noise(60))]


@pytest.mark.parametrize("name", ["id", "PassengerId", "User ID", "row_id", "", "Unnamed: 0"])
def test_a_plain_id_is_left_out(pyknn, name):
    assert error_rate(pyknn, t=csv(f"{name},x,y", SORTED)) > 0.3
    assert "as an id; to use it, give --keep 1" in pyknn("classify t --point 5").err
    assert error_rate(pyknn, "--keep 1") < 0.1


@pytest.mark.parametrize("header", ["grid,x,y", "paid,x,y", ""])
@pytest.mark.parametrize("order", [SORTED, SORTED[::-1], SORTED[::2] + SORTED[1::2]])
def test_a_counter_is_refused_even_with_a_gap(pyknn, header, order):
    table = csv(header, [[i, "?" if i == 5 else x, y] for i, x, y in order])
    said = pyknn("evaluate t --drop-missing --scale minmax", 2, t=table).err
    assert said.endswith(
        "may be an id; give --ignore 1 or --keep 1\n"
        "--ignore is the cautious choice. For real features, use --keep 1.\n"
        "To go on, add: --ignore 1\n"
    )
    assert error_rate(pyknn, "--ignore -3,-3") > 0.3 > 0.1 > error_rate(pyknn, "--keep -3")


def test_an_id_is_no_feature_even_if_it_repeats_but_a_measurement_is(pyknn):
    table = csv("shop_id,index,y", [[i % 3, x, y] for i, x, y in SORTED])
    assert pyknn("evaluate t", t=table).out.startswith("Predicting y from index\n")


def test_free_text_and_empty_columns_are_left_out(pyknn):
    rows = [[f"Mr {i}", i if i % 3 else f"A/{i}", "", x, y] for i, x, y in SORTED]
    printed = pyknn("evaluate t --drop-missing", t=csv("name,ticket,notes,x,y", rows))
    assert printed.out.startswith("Predicting y from x\nAlways guessing a: 30 errors in 60 (50.0%)")
    assert printed.err.count("as free text") == 2 and "notes as empty" in printed.err
    assert "no feature column is left" in pyknn("evaluate t --ignore x", 2).err


@pytest.mark.parametrize(
    ("copy", "options"),
    [(lambda i: 7 * (i % 2), ""), (lambda i: "pq"[i % 2], ""), (lambda i: i % 2, "--regress")],
)
def test_the_label_under_another_name_is_refused(pyknn, copy, options):
    table = csv("code,x,y", [[copy(i), x, i % 2] for i, x, _ in SORTED])
    said = pyknn(f"evaluate t {options}", 2, t=table).err
    assert "code gives the label away" in said and "--ignore 1 or --keep 1" in said
    assert error_rate(pyknn, f"{options} --keep code") == 0


@pytest.mark.parametrize(
    ("header", "last", "advice"),
    [
        ("shop,x,price", lambda i: 100.5 + 10 * (i % 12), "--regress"),
        ("shop,x,price", lambda i: 100 + 10 * (i % 12), "--regress"),
        ("shop,x,rings", lambda i: min(i, 12), "--regress"),
        ("class,x,ratio", lambda i: i % 7 / 100, "--label class"),
        ("", lambda i: i % 7 / 100, "--label 1"),
        ("shop,x,name", lambda i: f"Mr {i}", "--label shop"),
    ],
)
def test_a_default_label_of_measurements_is_refused(pyknn, header, last, advice):
    table = csv(header, [[y, x, last(i * 7 % 60)] for i, x, y in SORTED])
    said = pyknn("evaluate t", 2, t=table).err
    assert "do not look like classes" in said and advice in said and "To go on" not in said
    assert ("--regress" in said) == ("name" not in header)
    pyknn(f"evaluate t -k 1 {advice}")
    assert ("look like measurements" in pyknn("evaluate t -k 1 --label 3").err) == (
        "." in f"{last(1)}"
    )


@pytest.mark.parametrize("rows", [SORTED[:1] + SORTED, SORTED + SORTED[40:], SORTED * 3])
def test_repeated_rows_do_not_hide_an_id(pyknn, rows):
    assert "may be an id" in pyknn("evaluate t", 2, t=csv("", rows)).err
    named = csv("Id,name,x,y", [[i, f"Mr {i}", x, y] for i, x, y in rows])
    said = pyknn("evaluate t -k 1", t=named).err
    assert "left out Id as an id" in said and "left out name as free text" in said


def test_a_category_whose_rows_are_bound_to_repeat_is_not_free_text(pyknn):
    assert error_rate(pyknn, t=csv("town,y", [[f"t{i}", "ab"[i % 2]] for i in range(30)] * 9)) == 0


def shuffled(numbers):
    return random.Random(1).sample(numbers, len(numbers))


SPARSE = [1000 + i**3 for i in range(60)]


@pytest.mark.parametrize(
    ("name", "numbers", "is_refused"),
    [
        ("n", SPARSE, True),
        ("n", shuffled(range(0, 180, 3)), True),
        *[(name, shuffled(SPARSE), True) for name in ("RowNumber", "customer_no", "CUSTID")],
        *[(name, shuffled(SPARSE), False) for name in ("miles", "PAID", "casino", "uric_acid")],
        ("n", SPARSE[:1] + SPARSE[:-1], False),
    ],
)
def test_ids_with_gaps_are_refused_but_amounts_are_not(pyknn, name, numbers, is_refused):
    table = csv(f"{name},x,y", [[n, x, y] for n, (_, x, y) in zip(numbers, SORTED)])
    said = pyknn("evaluate t -k 1", 2 * is_refused, t=table).err
    assert ("may be an id; give --ignore 1 or --keep 1" in said) == is_refused


def test_whole_numbers_that_often_occur_once_are_not_classes(pyknn):
    targets = [*range(100, 120), *list(range(120, 140)) * 3]
    table = csv("x,target", zip(noise(80), map(float, targets)))
    assert pyknn("evaluate t", 2, t=table).err.endswith("or --regress\n")
    pyknn("evaluate t -k 1", t=csv("x,target", zip(noise(80), list(range(40)) * 2)))


def test_evaluate_says_when_guessing_is_as_good(pyknn):
    table = csv("x,y", [[i + 0.5, i % 2] for i in range(10)])
    assert "no better than always guessing 0." in pyknn("evaluate t -k 1", t=table).out
    assert "no better than always guessing the mean" in pyknn("evaluate t -k 1 --regress").out
    assert "no better" not in pyknn("evaluate iris -k 1").out


def test_codes_with_leading_zeros_are_categories(pyknn):
    table = csv("zip,y", [["02134", "a"], ["10001", "b"], ["94110", "c"]] * 2)
    printed = pyknn("classify t q -k 1", t=table, q="zip\n94110\n02134\n")
    assert printed.out == "c\na\n" and "categories (how many): zip (3)" in printed.err


def test_a_column_of_prices_is_to_be_saved_again_and_not_ignored(pyknn):
    rows = [[f'"$1,{300 + i}.70"', f"{i % 4}0%", y] for i, _, y in SORTED]
    said = pyknn("evaluate t", 2, t=csv("price,discount,y", rows)).err
    assert "column 1: the whole column is written like '$1,300.70'; save it as plain" in said
    assert "column 2: the whole column is written like '00%'" in said and "--ignore" not in said
    table = csv("price,y", [[f"${x}" if i < 2 else x, y] for i, x, y in SORTED])
    assert "2 cells are written like" in pyknn("evaluate t", 2, t=table).err


def test_the_column_that_the_queries_lack_is_advised_as_the_label(pyknn):
    table = "lived,age,fare,port\n0,30,7,S\n1,4,50,C\n"
    said = pyknn("classify t q -k 1", 2, t=table, q="age,fare,port\n5,40,C\n").err
    assert said.endswith("or give --label lived\n")
    assert pyknn("classify t q -k 1 --label lived").out == "1\n"
    for queries in ("age,fare\n5,40\n", "age,port\n5,C\n"):
        assert "--label" not in pyknn("classify t q -k 1", 2, q=queries).err


def test_a_point_may_be_a_list_or_have_chinese_commas(pyknn):
    for point in ("[1,50]", "1\uff0c50"):
        assert pyknn(f"classify t -k 1 --point {point}", t="1,50,a\n50,1,b\n").out == "a\n"
    assert "ASCII commas" in pyknn("classify t -k 1 --point 1\uff0c?", 2).err


def test_a_missing_folder_does_not_become_a_file(tmp_path):
    with pytest.raises(OSError, match="newdir"):
        files.replace_file(f"{tmp_path}/newdir/", "text")
    assert not list(tmp_path.iterdir())


def test_one_refusal_lists_every_fault_and_offers_only_a_safe_line_to_paste(pyknn):
    rows = [[i, i % 2, "pq"[i % 2], "0.4o" if i == 9 else x, x, x * 2] for i, x, _ in SORTED]
    typo, label, counter = pyknn(
        "evaluate t", 2, t=csv("n,class,code,w,h,d", rows)
    ).err.splitlines()
    assert typo.startswith("pyknn: t, line 11, column 4: '0.4o'") and "may be an id" in counter
    assert label.endswith("give --label class or --label code or --regress")
    *_, choice, advice = pyknn("evaluate t --label class --ignore w", 2).err.splitlines()
    assert choice.endswith("use --keep 1,3.") and advice == "To go on, add: --ignore 1,3"
    printed = pyknn("evaluate t --label class --ignore w --ignore 1,3").out
    assert printed.startswith("Predicting class from h, d")


@pytest.mark.parametrize(
    ("name", "count", "value"),
    [("序号", 14, lambda i: i + 1), ("t", 60, lambda i: i / 50), ("t", 600, lambda i: i // 5)],
)
def test_a_straight_line_is_a_counter_or_a_clock_in_any_language(pyknn, name, count, value):
    rows = [[value(i), x, "ab"[2 * i // count]] for i, x in enumerate(noise(count))]
    for table in (rows, rows * 2):
        assert f"{name} numbers the rows" in pyknn("evaluate t", 2, t=csv(f"{name},x,y", table)).err


def test_honest_tables_are_not_refused(pyknn):
    heights = [150 + i + i * i // 25 for i in range(21)]
    rows = [[h, x, "ab"[h > 165]] for h, x in zip(heights, noise(21))]
    pyknn("evaluate t", t=csv("height,x,y", rows))
    fruit = [["red", "apple"], ["green", "apple"], ["yellow", "banana"]] * 10
    pyknn("evaluate t", t=csv("x,colour,y", [[x, *row] for x, row in zip(noise(30), fruit)]))


def test_a_date_is_left_out_even_if_it_recurs(pyknn):
    arff = "@relation r\n@attribute d date\n@attribute x real\n@attribute y {a,b}\n@data\n"
    rows = "2021-05-01,1,a\n2021-05-01,2,a\n2021-06-01,3,b\n"
    for top in (arff, "d,x,y\n"):
        assert "left out d as a date" in pyknn("evaluate t", t=top + rows).err


@pytest.mark.parametrize("width", [1, 2])
def test_a_rows_copies_are_left_out_with_it(pyknn, width):
    rows = [[*[x, z][:width], y] for (_, x, y), z in zip(SORTED, noise(60, 2))]
    once = error_rate(pyknn, "-k 1", t=csv("", rows))
    assert error_rate(pyknn, "-k 1", t=csv("", rows * 2)) == once > 0.3
    assert error_rate(pyknn, "-k 1 --copies") == 0
    assert "120 rows have exact copies. A row's copies are left out" in pyknn("evaluate t -k 1").out
    assert "only 118 rows can vote" in pyknn("evaluate t -k 119", 2).err


@pytest.mark.parametrize("times", [2, 10, 2000])
def test_copies_that_are_to_be_expected_stay_in(pyknn, times):
    printed = pyknn("evaluate t", t="0,0,no\n0,1,yes\n1,0,yes\n1,1,no\n" * times).out
    assert "copies stay in" in printed and "-k 1 --scale none: 0 errors" in printed


def test_sorting_a_file_cannot_spoil_a_tied_vote(pyknn):
    table = "0,rare\n1,rare\n" * 16 + "0,common\n1,common\n" * 48
    assert error_rate(pyknn, t=table) == 0.25 and error_rate(pyknn, "--no-include-ties") == 0.75
    label, *voters = pyknn("classify t --point 0 --neighbors").out.split("\t")
    assert (label, len(voters)) == ("common", 64)
    assert pyknn("classify t --point 0 --no-include-ties").out == "rare\n"


@pytest.mark.parametrize("options", ["", "--regress"])
def test_a_large_table_chooses_on_a_sample_in_any_order(pyknn, monkeypatch, options):
    monkeypatch.setattr("pyknn.evaluation.SAMPLE_ROWS", 150)
    rows = [
        [1000 * a, 1000 * b, x, int(x > 5)] for a, b, x in zip(*[noise(200, s) for s in (1, 2, 3)])
    ]
    queries = csv("", [[5000, 5000, 1], [5000, 5000, 9]])
    printed = pyknn(f"classify t q {options}", t=csv("", rows), q=queries)
    assert list(map(float, printed.out.split())) == [0, 1]
    assert "chosen as evaluate would, on 150 rows" in printed.err
    assert pyknn(f"classify t q {options}", t=csv("", rows[::-1])).err == printed.err
    assert len(set(pyknn(f"classify t q --scale none {options}").out.split())) == 1


@pytest.mark.parametrize("given", ["", "-k 2", "--scale standard", "--group sepal_width"])
def test_classify_and_export_choose_as_evaluate_does(pyknn, given):
    best = json.loads(pyknn(f"evaluate iris --json {given}").out)["best"]
    flags = f"-k {best['k']} --scale {best['scale'] or 'none'}"
    assert f"using {flags}, chosen" in pyknn(f"classify iris iris {given}").err
    printed = pyknn(f"export iris {given} {flags}")
    assert printed.out == pyknn(f"export iris {given}").out and "chosen" not in printed.err


def test_classify_says_when_guessing_is_as_good(pyknn):
    said = pyknn("classify t --point 5", t=csv("x,y", [row[1:] for row in SORTED])).err
    assert "not clearly better than guessing" in said
    assert "guessing" not in pyknn("classify iris --point 5,3,1,0").err


def test_shrinking_is_measured_on_groups_that_are_held_out(pyknn):
    people = zip(range(100), noise(100), random.Random(3).choices("ab", k=100))
    table = csv("id,x,y", [[i, x + n / 1e6, y] for i, x, y in people for n in range(5)])
    said = pyknn("export t -k 1 --max-bytes 100", t=table).err
    assert float(said.split("held-out rows: ")[1].partition("%")[0]) < 80


def test_shrinking_is_measured_without_a_rows_duplicates(pyknn):
    cases = list(zip(noise(100), noise(200)[100:], random.Random(3).choices("ab", k=100)))
    said = pyknn("export t -k 1 --max-bytes 100", t=csv("x,z,y", cases + cases[:87] * 2)).err
    assert float(said.split("held-out rows: ")[1].partition("%")[0]) < 80


def visits(people, name="id"):
    """A shuffled table with five nearly equal rows for each person, and random labels."""
    xs, labels = noise(100), random.Random(3).choices("ab", k=100)
    rows = [[i, xs[i] + n / 1e6, labels[i]] for i in people for n in range(5)]
    return csv(f"{name},x,y", random.Random(1).sample(rows, len(rows)))


def test_a_number_that_names_a_person_is_reported(pyknn):
    out = pyknn("evaluate t", t=visits(range(80), "patient")).out
    assert "patient alone gives the label" in out and "give it as the group" in out


def test_a_test_file_has_groups_too(pyknn):
    files = {"t": visits(range(60)), "u": visits(range(50, 100))}
    assert "Test rows of a training group: 50." in pyknn("evaluate t --test u", **files).out
    test = json.loads(pyknn("evaluate t --test u --json").out)["test"]
    share = test["errors"] / test["rows"]
    assert test["in_training_groups"] == 50
    assert test["standard_error"] > 1.5 * (share * (1 - share) / test["rows"]) ** 0.5


def test_a_row_of_totals_among_the_queries_is_refused(pyknn):
    queries = csv("x,z", [[i, 2 * i] for i in range(1, 16)] + [[120, 240]])
    assert "totals" in pyknn("classify t q", 2, t="x,z,y\n1,2,a\n9,7,b\n", q=queries).err


def test_one_row_is_too_few_to_choose(pyknn):
    printed = pyknn("classify t --point 2", t="1,a\n")
    assert printed.out == "a\n" and "using -k 1 --scale none, as these rows" in printed.err
    assert "no row is left to vote" in pyknn("evaluate t", 2).err


def test_rows_are_held_out_by_an_id_that_repeats_or_by_a_named_group(pyknn):
    people = list(zip(range(40), noise(40), noise(40, 2), random.Random(3).choices("ab", k=40)))
    rows = [[i, x + shift / 1000, z, y] for shift in range(3) for i, x, z, y in people]
    report = json.loads(pyknn("evaluate t --json", t=csv("id,x,z,y", shuffled(rows))).out)
    assert (report["groups"], report["beats_guessing"], report["columns"]) == (40, False, [*"xz"])
    assert report["standard_error"] > 0.06 and report["error_by_runs"] is None
    table = csv("person,x,z,y", shuffled(rows))
    assert json.loads(pyknn("evaluate t --json --group person", t=table).out) == report
    assert error_rate(pyknn, "--ignore person") == 0


def test_test_rows_that_are_training_rows_are_counted(pyknn):
    table = "5.1,3.5,1.4,0.2,setosa\n5.11,3,1,0.3,setosa\n"
    assert "training rows too: 1." in pyknn("evaluate iris -k 1 --test t", t=table).out
    assert json.loads(pyknn("evaluate iris -k 1 --test t --json").out)["test"]["training_rows"] == 1
    assert "training rows" not in pyknn("evaluate iris -k 1 --test t", t=table[23:]).out


def test_the_command_prints_the_librarys_report(pyknn):
    table = read_table(IRIS)
    report = evaluate(KNeighborsClassifier(include_ties=True), table.rows, table.labels)
    report.label, report.columns = "species", table.columns
    assert pyknn("evaluate iris").out == f"{report}\n"


def test_one_line_for_each_query_row(pyknn):
    table = "c,x,z,y\nred,1,1,a\nred,2,?,a\nblue,8,8,b\nblue,9,9,b\nblue,9,7,b\n"
    queries = "c,x,z\nred,1,1\n,,\nblue,,8\nred,1,1\n"
    for options in ("", "--drop-missing"):
        assert pyknn(f"classify t q -k 1 {options}", t=table, q=queries).out == "a\nb\nb\na\n"
    assert [found["line"] for found in json.loads(pyknn("classify t q --json").out)] == [2, 3, 4, 5]
    assert pyknn("classify t -k 1 --point red,1,? --point blue;8,5;8").out == "a\nb\n"
    assert pyknn("classify iris --point 5,?,1.4,0.2").out == "setosa\n"


def test_a_point_with_an_unclear_mark_is_refused(pyknn):
    assert "thousands" in pyknn("classify t -k 1 --point 1.250", 2, t="950;a\n1200;b\n").err


def test_explain_refuses_text_and_gaps(pyknn):
    said = pyknn("explain t --point 1", 2, t="c,x,y\nred,1,a\nred,?,a\nblue,3,b\nred,4,b\n").err
    assert "give --ignore 1\n" in said and said.endswith("give --drop-missing\n")
    pyknn("explain t --point 1 --drop-missing --ignore 1")


def test_json_stays_valid_when_the_error_overflows(pyknn):
    printed = pyknn("evaluate t --regress --json", t="1,1e200\n2,-1e200\n3,1e200\n").out
    assert json.loads(printed, parse_constant=pytest.fail)["best"]["errors"] is None


@pytest.mark.parametrize("step", [1, -1])
def test_latitude_and_longitude_are_measured_on_the_globe(pyknn, step):
    rows = [["Lat", "longitude"], [-16, 179.5], [-16, -175], [60, 0]]
    table = csv("", [[*row[::step], y] for row, y in zip(rows, ["name", "west", "east", "north"])])
    point = ",".join(["-16", "-179.5"][::step])
    printed = pyknn(f"classify t -k 1 --point {point} --neighbors", t=table)
    assert printed.out == "west\tline 2: west at 106.9\n" and "great_circle_km" in printed.err
    assert pyknn("classify t q -k 1", q=point).out == "west\n"
    assert pyknn("classify t q -k 1 --metric euclidean").out == "east\n"
    assert "minmax" not in pyknn("evaluate t").out
    assert "the value is missing" in pyknn("classify t q -k 1", 2, q="?,5").err
    assert "--impute" not in pyknn("classify t -k 1 --point ?,5", 2).err
    assert "give --drop-missing" in pyknn("evaluate t", 2, t=table + "\n?,5,lost").err


def test_evaluate_draws_the_errors(pyknn):
    pyknn("evaluate iris -k 1-3 --svg errors.svg")
    assert "minmax" in Path("errors.svg").read_text("utf-8")
    assert "is the test file" in pyknn("evaluate iris --test t --svg t", 2, t="1").err
