"""The audit's verdicts on other libraries, with the glue that each needs.

Run `python benchmarks/verdicts.py` where these are installed:
pip install faiss-cpu hnswlib usearch pykdtree scikit-learn scipy
"""

import sys
from importlib.metadata import version
from pathlib import Path

import faiss
import hnswlib
import numpy as np
import usearch.index
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree
from sklearn.neighbors import NearestNeighbors

sys.path.insert(1, str(Path(__file__).resolve().parent.parent))
from pyknn.oracle import audit  # noqa: E402


def faiss_flat(data, queries, k, kind=faiss.IndexFlatL2):
    index = kind(len(data[0]))
    index.add(np.float32(data))
    return index.search(np.float32(queries), k)


def faiss_inner(data, queries, k):
    return faiss_flat(data, queries, k, faiss.IndexFlatIP)


def hnsw(data, queries, k):
    index = hnswlib.Index("l2", len(data[0]))
    index.init_index(len(data))
    index.add_items(np.float32(data), num_threads=1)
    return index.knn_query(np.float32(queries), k)


def usearch_exact(data, queries, k):
    rows, kind = np.float32(data), usearch.index.MetricKind.L2sq
    found = [usearch.index.search(rows, q, k, kind, exact=True) for q in np.float32(queries)]
    return [hits.keys for hits in found], [hits.distances for hits in found]


def pykdtree(data, queries, k):
    return KDTree(np.array(data)).query(np.array(queries), k)


def sklearn_brute(data, queries, k, algorithm="brute"):
    return NearestNeighbors(n_neighbors=k, algorithm=algorithm).fit(data).kneighbors(queries)


def sklearn_tree(data, queries, k):
    return sklearn_brute(data, queries, k, "kd_tree")


def scipy_tree(data, queries, k):
    return cKDTree(data).query(queries, k)


SQUARED = {"metric": "sqeuclidean", "precision": "float32"}
AUDITS = [
    ("faiss-cpu", faiss_flat, SQUARED),
    ("faiss-cpu", faiss_flat, {**SQUARED, "tolerance": 1e-5}),
    ("faiss-cpu", faiss_inner, {"metric": "inner_product", "precision": "float32"}),
    ("hnswlib", hnsw, SQUARED),
    ("hnswlib", hnsw, {**SQUARED, "approximate": True}),
    ("usearch", usearch_exact, SQUARED),
    ("pykdtree", pykdtree, {}),
    ("pykdtree", pykdtree, {"max_columns": 127}),
    ("scikit-learn", sklearn_brute, {}),
    ("scikit-learn", sklearn_brute, {"tolerance": 1e-6}),
    ("scikit-learn", sklearn_tree, {}),
    ("scipy", scipy_tree, {}),
]

if __name__ == "__main__":
    for package, search, options in AUDITS:
        print(f"\n## {package} {version(package)}: {search.__name__} {options}\n")
        print(audit(search, **options), flush=True)
