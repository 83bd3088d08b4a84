"""Writes the matrix's files that need scikit-learn: exported pipelines, and its digits."""

import json
from pathlib import Path

import answer
from sklearn import neighbors
from sklearn.datasets import load_digits
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import pyknn

for case in answer.load_cases():
    for name in case["modules"][1:]:
        scaler = MinMaxScaler if case["k"] < 4 else StandardScaler
        pipeline = make_pipeline(scaler(), getattr(neighbors, case["kind"])(case["k"]))
        Path(name + ".py").write_text(pyknn.export(pipeline.fit(case["rows"], case["labels"])))
Path("digits.json").write_text(json.dumps([part.tolist() for part in load_digits(return_X_y=True)]))
