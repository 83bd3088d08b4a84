"""The benchmark's data: each set is (rows, labels, queries) as plain lists."""

import csv
import os
import zipfile
from pathlib import Path

import numpy as np
from sklearn import datasets as bundled

DATA = Path(os.environ["PYKNN_DATA"]).resolve() if os.environ.get("PYKNN_DATA") else None
QUERIES = 100


def hold_out(X, y=None):
    """Shuffle the rows and keep some back as queries. Unlabelled sets get ten labels."""
    rng = np.random.default_rng(0)
    X = np.asarray(X, dtype=float)
    y = rng.integers(10, size=len(X)) if y is None else np.asarray(y)
    order = rng.permutation(len(X))
    train, test = order[QUERIES:], order[:QUERIES]
    return X[train].tolist(), y[train].tolist(), X[test].tolist()


def minmax(X):
    X = np.asarray(X, dtype=float)
    return (X - X.min(0)) / (X.max(0) - X.min(0))


def table(name, delimiter, features, label, skip=0, scaled=False):
    cells = np.loadtxt(DATA / name, dtype=str, delimiter=delimiter, skiprows=skip)
    X = cells[:, features].astype(float)
    return hold_out(minmax(X) if scaled else X, None if label is None else cells[:, label])


def cities():
    with open(DATA / "world_cities_15000.csv", encoding="utf-8", newline="") as file:
        records = list(csv.reader(file))[1:]
    return hold_out([record[2:] for record in records], [record[0] for record in records])


def fasttext():
    lines = (DATA / "pang_lee_polarity_fasttext.vec").read_bytes().splitlines()[1:]
    return hold_out([[float(cell) for cell in line.split()[1:]] for line in lines])


def book_digits():
    def read(archive, folder):
        names = sorted(n for n in archive.namelist() if n.startswith(folder) and n[-1] != "/")
        rows = [[float(c) for c in "".join(archive.read(n).decode().split())] for n in names]
        return rows, [Path(name).name[0] for name in names]

    with zipfile.ZipFile(DATA / "book" / "digits.zip") as archive:
        return (*read(archive, "trainingDigits"), read(archive, "testDigits")[0][::9][:QUERIES])


BUT_LAST = slice(None, -1)
REAL = {
    "dating": lambda: table("book/datingTestSet.txt", "\t", BUT_LAST, -1, scaled=True),
    "cities": cities,
    "shuttle": lambda: table("shuttle.trn", ",", BUT_LAST, -1),
    "wine quality": lambda: table("winequality-white.csv", ";", BUT_LAST, -1, 1, scaled=True),
    "letter": lambda: table("letter-recognition.data", ",", slice(1, None), 0),
    "optdigits": lambda: table("optdigits.tra", ",", BUT_LAST, -1),
    "fastText": fasttext,
    "SIFT": lambda: table("sift-dataset-5k.tsv", "\t", BUT_LAST, None),
    "MNIST": lambda: table("mnist_5k.csv.gz", ",", BUT_LAST, -1),
    "book digits": book_digits,
}


def noise(kind, *shape):
    return getattr(np.random.default_rng(1), kind)(size=shape)


def patches():
    photo = bundled.load_sample_image("china.jpg").mean(axis=2).round()
    windows = np.lib.stride_tricks.sliding_window_view(photo, (8, 8))[::5, ::5]
    return hold_out(windows.reshape(-1, 64))


BUNDLED = {
    "breast cancer": lambda: hold_out(*bundled.load_breast_cancer(return_X_y=True)),
    "8x8 digits": lambda: hold_out(*bundled.load_digits(return_X_y=True)),
    "patches": patches,
    "pixels": lambda: hold_out(bundled.load_sample_image("flower.jpg").reshape(-1, 3)[::5]),
    "blobs": lambda: hold_out(*bundled.make_blobs(5100, 32, centers=10, random_state=0)),
    "uniform 5": lambda: hold_out(noise("random", 10100, 5)),
    "normal 8": lambda: hold_out(noise("normal", 10100, 8)),
    "normal 16": lambda: hold_out(noise("normal", 10100, 16)),
    "uniform 50": lambda: hold_out(noise("random", 5100, 50)),
    "normal 300": lambda: hold_out(noise("normal", 3100, 300)),
}


def with_outliers(width):
    X = noise("normal", 5100, width)
    X[::100] *= 1e6
    return hold_out(X)


def far_queries(width):
    rows, labels, queries = hold_out(noise("normal", 5100, width))
    return rows, labels, (np.array(queries) * 1000).tolist()


def ten_rows(width):
    return hold_out(noise("normal", 110, width))


# name: (function of the width, k)
AWKWARD = {
    "heavy tails": (lambda w: hold_out(noise("standard_cauchy", 5100, w)), 3),
    "outliers": (with_outliers, 3),
    "mixed scales": (lambda w: hold_out(noise("normal", 5100, w) * np.logspace(-3, 6, w)), 3),
    "duplicates": (lambda w: hold_out(np.tile(noise("normal", 5, w), (1020, 1))), 3),
    "far queries": (far_queries, 3),
    "k=100": (lambda w: hold_out(noise("normal", 5100, w)), 100),
    "ten rows": (ten_rows, 3),
}


def groups():
    return [REAL, BUNDLED] if DATA else [BUNDLED]


def main_sets():
    return groups()[0]
