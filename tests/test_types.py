"""A user's type checker accepts right code, and catches a misspelt option or name."""

import re
from pathlib import Path

import pytest
from mypy import api

PROGRAM = """
import pyknn

model = pyknn.KNeighborsClassifier(3, weights="distance", metric="cosine", scale="minmax")
model.fit([[1, 2.5], [3, 4]], ["a", "b"]).partial_fit([{"x": 1, "y": 2}], "c").predict([(1, 2)])
print(model.metric, model.p + 1, model.n_neighbors, model.tie_break, model.score([[1, 2]], "a") + 1)
pyknn.KNeighborsRegressor(metric=lambda a, b: 0.0, categorical_features=[0], impute="median")
pyknn.NearestNeighbors(None, radius=None, algorithm="kd_tree").fit(pyknn.createDataSet()[0])
store = pyknn.Store("great_circle_km")
store.add("a", [1, 2], {"any": "data"})
distance: float = store.search([1, 2], where=lambda data: data["any"])[0].distance
pyknn.save(store, "file")
pyknn.classify0([0, 0], *pyknn.createDataSet(), 3)

pyknn.KNeighborsClassifier(weights="distnace")  # wrong
pyknn.KNeighborsClassifier(metric="cosin")  # wrong
pyknn.KNeighborsRegressor(scale="min-max")  # wrong
pyknn.NearestNeighbors(algorithm="kdtree")  # wrong
pyknn.KNeighborsClasifier()  # wrong
model.metirc  # wrong
model.fit([1, 2], "ab")  # wrong
store.search([1, 2])[0].distnace  # wrong
pyknn.Store("cosin")  # wrong
pyknn.save([], "file")  # wrong
"""


@pytest.mark.slow
def test_mypy_flags_exactly_the_wrong_lines(monkeypatch):
    monkeypatch.chdir(Path(__file__).parent.parent)
    report = api.run(["--strict", "--config-file=", "--follow-imports=silent", "-c", PROGRAM])[0]
    flagged = {int(number) for number in re.findall(r"^<string>:(\d+): error", report, re.M)}
    lines = enumerate(PROGRAM.splitlines(), 1)
    assert flagged == {number for number, line in lines if line.endswith("# wrong")}, report
