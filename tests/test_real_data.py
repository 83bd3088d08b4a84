"""Known figures on public data sets; skipped unless PYKNN_DATA names their folder."""

import json
import re
import zipfile

import numpy as np
import pytest
import reference

from pyknn import (
    KNeighborsClassifier,
    autoNorm,
    classify0,
    cli,
    evaluate,
    file2matrix,
    img2vector,
    leave_one_out,
    read_table,
)

TABLES = {
    "abalone.data": (4177, 7, {"label": 1, "ignore": 9}),
    "book/datingTestSet.txt": (1000, 3, {}),
    "book/datingTestSet2.txt": (1000, 3, {}),
    "breast-cancer-wisconsin.data": (683, 9, {"ignore": 1, "drop_missing": True}),
    "ionosphere.data": (351, 34, {}),
    "iris.data": (150, 4, {}),
    "letter-recognition.data": (20000, 16, {"label": 1}),
    "mnist_5k.csv.gz": (5000, 784, {}),
    "optdigits.tra": (3823, 64, {}),
    "penguins.csv": (
        342,
        5,
        {"label": "species", "ignore": ["island", "sex"], "drop_missing": True},
    ),
    "seeds_dataset.txt": (210, 7, {}),
    "shuttle.trn": (43500, 9, {}),
    "sift-dataset-5k.tsv": (5000, 128, {"label": 129}),
    "wdbc.data": (569, 30, {"label": 2, "ignore": 1}),
    "wine.data": (178, 13, {"label": 1}),
    "winequality-white.csv": (4898, 11, {}),
    "world_cities_15000.csv": (33697, 2, {"label": "country", "ignore": "name"}),
}


@pytest.mark.parametrize("name", TABLES)
def test_every_table_loads_and_searches_like_numpy(data, name):
    count, width, options = TABLES[name]
    table = read_table(data / name, **options)
    assert (len(table.rows), len(table.labels), len(table.columns)) == (count, count, width)
    model, rows = (
        KNeighborsClassifier(3).fit(table.rows[10:], table.labels[10:]),
        np.array(table.rows),
    )
    for query in table.rows[:10]:
        distances, indices = reference.neighbours(rows[10:], query, 3)
        assert model.kneighbors([query]) == ([distances], [indices])


def test_refusals_name_the_cause(data):
    with pytest.raises(ValueError, match="label="):
        read_table(data / "wine.data")
    with pytest.raises(ValueError, match=r"\.vec, line 1, "):
        read_table(data / "pang_lee_polarity_fasttext.vec", label=1)


@pytest.mark.parametrize(("held_out", "errors"), [(100, 5), (500, 33)])
def test_dating(data, held_out, errors):
    rows, labels = file2matrix(data / "book" / "datingTestSet.txt")
    rows = autoNorm(rows)[0]
    training = rows[held_out:], labels[held_out:]
    guesses = [classify0(row, *training, 3) for row in rows[:held_out]]
    assert sum(guess != label for guess, label in zip(guesses, labels)) == errors
    assert KNeighborsClassifier(3).fit(*training).predict(rows[:held_out]) == guesses


def test_dating_leave_one_out(data, capsys):
    path = data / "book" / "datingTestSet.txt"
    assert leave_one_out(KNeighborsClassifier(), *file2matrix(path), [3]) == {3: 206}
    assert cli.run(["evaluate", str(path), "-k", "3", "--scale", "minmax", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["best"] == {"k": 3, "scale": "minmax", "errors": 51}


def test_how_often_the_tie_rule_matters(data):
    rows, labels = file2matrix(data / "winequality-white.csv")
    models = [KNeighborsClassifier(5, tie_break=rule) for rule in ("nearest", "smallest")]
    guesses = [model.fit(rows[1000:], labels[1000:]).predict(rows[:1000]) for model in models]
    assert sum(a != b for a, b in zip(*guesses)) == 107


def test_digits(data, tmp_path):
    def read(folder):
        paths = sorted((tmp_path / folder).iterdir())
        return [img2vector(path) for path in paths], [path.name[0] for path in paths]

    with zipfile.ZipFile(data / "book" / "digits.zip") as archive:
        archive.extractall(tmp_path)
    rows, labels = read("testDigits")
    guesses = KNeighborsClassifier(3).fit(*read("trainingDigits")).predict(rows)
    assert (sum(guess != label for guess, label in zip(guesses, labels)), len(rows)) == (12, 946)


def output_of(capsys, *words):
    assert cli.run(list(map(str, words))) == 0
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("command", "low", "high"),
    [
        ("tutorials/titanic_train.csv --label Survived", 0.174, 0.214),
        ("tutorials/car.data", 0.034, 0.074),
        ("penguins.csv --label species", 0, 0.023),
        ("tutorials/Social_Network_Ads.csv", 0.07, 0.11),
        ("tutorials/breast_cancer_kaggle.csv --label diagnosis", 0.02, 0.04),
        ("tutorials/diabetes.arff", 0.24, 0.32),
        ("tutorials/fruit_data_with_colors.txt --label 2 --ignore 3,5", 0.02, 0.1),
        ("tutorials/glass.data", 0.27, 0.3),
        ("tutorials/exercise.csv", 0.45, 0.6),
        ("tutorials/loan_train.csv", 0.18, 0.2),
        ("winequality-white.csv -k 15 --scale minmax", 0.45, 0.49),
    ],
)
def test_a_believable_figure_by_the_second_try(data, capsys, command, low, high):
    name, *options = command.split()
    if cli.run(["evaluate", str(data / name), "--json", *options]):
        advice = capsys.readouterr().err.partition("To go on, add: ")[2].split()
        assert cli.run(["evaluate", str(data / name), "--json", *options, *advice]) == 0
    report = json.loads(capsys.readouterr().out)
    assert low <= report["best"]["errors"] / report["rows"] <= high


def test_abalone(data, capsys):
    assert cli.run(["evaluate", str(data / "abalone.data")]) == 2
    options = ["--regress", "-k", 15, "--scale", "none", "--json"]
    report = json.loads(output_of(capsys, "evaluate", data / "abalone.data", *options))
    assert report["best"]["errors"] == pytest.approx(4.8, rel=0.1)


def test_runs_find_the_people_in_parkinsons(data):
    table = read_table(data / "tutorials" / "parkinsons.data", label="status")
    rows, people = [row[1:] for row in table.rows], [row[0][:-2] for row in table.rows]
    report = evaluate(KNeighborsClassifier(), rows, table.labels)
    by_person = evaluate(report.model, rows, table.labels, ks=1, scales="minmax", groups=people)
    assert (report.k, report.scale, report.errors, by_person.group_count) == (1, "minmax", 7, 32)
    assert report.error_by_runs == pytest.approx(by_person.error, abs=0.02)


def test_wdbc_is_scaled(data, capsys):
    assert cli.run(["export", str(data / "wdbc.data"), "--label", "2", "--ignore", "1"]) == 0
    assert re.search("using -k .* --scale (minmax|standard)", capsys.readouterr().err)


def test_the_date_line_and_namibia(data, capsys):
    path, options = data / "world_cities_15000.csv", ["-k", 1, "--point=-16.8,-179.97"]
    found = output_of(capsys, "classify", path, "--label", "name", "--ignore", "country", *options)
    assert found == "Labasa\n"
    assert output_of(capsys, "classify", path, "--label", "country", "--point=-22.6,17.1") == "NA\n"


def test_titanic_by_classify_and_by_export(data, capsys):
    train, test = (data / "tutorials" / f"titanic_{part}.csv" for part in ("train", "test"))
    labels = output_of(capsys, "classify", train, test, "--label", "Survived").split()
    module = {}
    exec(output_of(capsys, "export", train, "--label", "Survived"), module)
    rows = read_table(test, label=None, ignore=["PassengerId", "Name", "Ticket", "Cabin"]).rows
    assert len(labels) == 418 and any(None in row for row in rows)
    assert list(map(module["predict"], rows)) == labels
