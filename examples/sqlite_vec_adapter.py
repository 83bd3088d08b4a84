"""An adapter that lets `audit_store` test sqlite-vec. It needs: pip install sqlite-vec apsw"""

from tempfile import TemporaryDirectory

import apsw  # Unlike the sqlite3 module of some Python builds, apsw can always load extensions.
import sqlite_vec
from sqlite_vec import serialize_float32

from pyknn.oracle import audit_store


class Adapter:
    def __init__(self, width):
        self.folder = TemporaryDirectory()
        self.connect()
        self.db.execute(f"create virtual table items using vec0(vector float[{width}], tag text)")

    def connect(self):
        self.db = apsw.Connection(f"{self.folder.name}/items.db")
        self.db.enable_load_extension(True)
        self.db.load_extension(sqlite_vec.loadable_path())
        self.db.execute("pragma synchronous = off")

    def add(self, items):
        rows = [(id, serialize_float32(vector), tag) for id, vector, tag in items]
        self.remove([id for id, _, _ in items])
        with self.db:
            self.db.executemany("insert into items(rowid, vector, tag) values (?, ?, ?)", rows)

    def remove(self, ids):
        with self.db:
            self.db.executemany("delete from items where rowid = ?", [(id,) for id in ids])

    def search(self, query, k, where):
        sql = "select rowid, distance from items where vector match ? and k = ?"
        values = [serialize_float32(query), k]
        if where:
            operator, tag = where
            sql, values = f"{sql} and tag {operator} ?", [*values, tag]
        hits = self.db.execute(f"{sql} order by distance", values).fetchall()
        return [id for id, _ in hits], [distance for _, distance in hits]

    def reopen(self):
        self.db.close()
        self.connect()

    def close(self):
        self.db.close()
        self.folder.cleanup()


if __name__ == "__main__":
    print(audit_store(Adapter, precision="float32", operators=["==", "!=", "<", "<=", ">", ">="]))
