"""An adapter that lets `audit_store` test hnswlib. It needs: pip install hnswlib"""

from tempfile import TemporaryDirectory

import hnswlib

from pyknn.oracle import audit_store

CAPACITY = 5000  # This is more than any history of the audit adds.


class Adapter:
    replace_deleted = True  # Whether a new item may take the place of a deleted one.

    def __init__(self, width):
        self.index = hnswlib.Index("l2", width)
        self.index.init_index(CAPACITY, allow_replace_deleted=self.replace_deleted)
        self.index.set_num_threads(1)  # With one thread, every run gives the same result.
        self.tags = {}

    def add(self, items):
        for id, vector, tag in items:
            is_new = id not in self.tags  # An id that is held is updated in its own place.
            self.index.add_items([vector], [id], replace_deleted=self.replace_deleted and is_new)
            self.tags[id] = tag

    def remove(self, ids):
        for id in ids:
            self.index.mark_deleted(id)
            del self.tags[id]

    def search(self, query, k, where):
        allowed = set(self.tags)
        if where:
            operator, tag = where
            allowed = {id for id in allowed if (self.tags[id] == tag) == (operator == "==")}
        k = min(k, len(allowed))
        while k:
            try:
                keep = allowed.__contains__ if where else None
                ids, distances = self.index.knn_query([query], k, filter=keep)
                return ids[0], distances[0]
            except RuntimeError:  # hnswlib refuses to answer if it finds fewer than k items.
                k //= 2
        return []

    def reopen(self):
        with TemporaryDirectory() as folder:
            self.index.save_index(f"{folder}/index")
            self.index = hnswlib.Index("l2", self.index.dim)
            self.index.load_index(f"{folder}/index", CAPACITY, self.replace_deleted)
        self.index.set_num_threads(1)


if __name__ == "__main__":
    print(audit_store(Adapter, metric="sqeuclidean", precision="float32", approximate=True))
