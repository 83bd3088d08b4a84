"""The adapters in examples/, and the verdicts that docs/oracle.md gives for their stores.

These tests are skipped unless the stores are installed: pip install -r requirements-stores.txt
"""

import runpy
from pathlib import Path

import pytest

from pyknn.oracle import audit_store

for package in ("apsw", "faiss", "hnswlib", "sqlite_vec"):
    pytest.importorskip(package, reason="needs the stores in requirements-stores.txt")

SQUARED = {"metric": "sqeuclidean", "precision": "float32"}


def example(name):
    return Path(__file__).parent.parent / "examples" / f"{name}_adapter.py"


def adapter(name):
    return runpy.run_path(str(example(name)))["Adapter"]


def test_sqlite_vec_passes_with_equality_filters():
    assert audit_store(adapter("sqlite_vec"), precision="float32")


def test_sqlite_vec_gets_range_filters_wrong():
    report = audit_store(adapter("sqlite_vec"), precision="float32", operators=["<", ">="])
    found = {}
    for failure in report.failures:
        (_, ([(_, _, tag)],)), (_, (_, _, (operator, bound))) = failure.calls
        found[operator, failure.kind] = tag, bound, failure
    tag, bound, omitted = found["<", "count"]
    assert len(tag) > 12 and bound.startswith(tag) and omitted.answer == []
    tag, _, raised = found[">=", "raised"]
    assert len(tag) == 12 and "Could not filter metadata fields" in raised.reason
    assert (">=", "filter") in found


def test_sqlite_vecs_omission_also_hits_timestamps():
    store = adapter("sqlite_vec")(1)
    store.add([(1, [0.0], "2024-01-01T12:00:00")])
    assert store.search([0.0], 1, ("<", "2024-01-01T12:00:00Z")) == ([], [])
    assert store.search([0.0], 1, ("<", "2025")) == ([1], [0.0])
    store.close()


def test_hnswlib_returns_an_id_that_it_cannot_delete():
    Adapter = adapter("hnswlib")
    report = audit_store(Adapter, approximate=True, **SQUARED)
    failure = next(each for each in report.failures if "Label not found" in each.reason)
    *earlier, (method, ([id],)) = failure.calls
    assert method == "remove" and len(failure.calls) <= 7
    store = Adapter(width := len(earlier[0][1][0][0][1]))
    for name, arguments in earlier:
        getattr(store, name)(*arguments)
    assert id in store.search([0.0] * width, 9, None)[0]


def test_hnswlib_passes_if_it_does_not_replace_deleted_items():
    Adapter = type("Adapter", (adapter("hnswlib"),), {"replace_deleted": False})
    report = audit_store(Adapter, approximate=True, **SQUARED)
    assert report and 0.8 < report.recall <= 1


def test_faiss_passes(capsys):
    runpy.run_path(str(example("faiss")), run_name="__main__")
    assert capsys.readouterr().out.startswith("The audit passed")
