"""An adapter that lets `audit_store` test faiss. It needs: pip install faiss-cpu"""

import faiss
import numpy as np

from pyknn.oracle import audit_store


class Adapter:
    def __init__(self, width):
        self.index = faiss.index_factory(width, "IDMap2,Flat")
        self.tags = {}

    def add(self, items):
        ids, vectors, tags = zip(*items)
        self.remove([id for id in ids if id in self.tags])  # faiss would keep both vectors.
        self.index.add_with_ids(np.float32(vectors), np.int64(ids))
        self.tags.update(zip(ids, tags))

    def remove(self, ids):
        self.index.remove_ids(np.int64(ids))
        for id in ids:
            del self.tags[id]

    def search(self, query, k, where):
        options = None
        if where:
            operator, tag = where
            allowed = [id for id in self.tags if (self.tags[id] == tag) == (operator == "==")]
            options = faiss.SearchParameters(sel=faiss.IDSelectorBatch(np.int64(allowed)))
        distances, ids = self.index.search(np.float32([query]), k, params=options)
        return ids[0], distances[0]  # The oracle understands the -1 that pads a short answer.

    def reopen(self):
        self.index = faiss.deserialize_index(faiss.serialize_index(self.index))


if __name__ == "__main__":
    print(audit_store(Adapter, metric="sqeuclidean", precision="float32"))
