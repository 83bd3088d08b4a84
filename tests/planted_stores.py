"""Vector stores for `audit_store`: some that are right, and some with one bug each."""

import json
import math
import operator
import pickle
import struct
import unicodedata

import pytest

import pyknn
from pyknn.oracle import audit_store

OPERATORS = dict(zip("== != < <= > >=".split(), "eq ne lt le gt ge".split()))


def allows(where, tag):
    return where is None or getattr(operator, OPERATORS[where[0]])(tag, where[1])


class Plain:
    """A dict. Its searches return no distances, which makes a bug harder to see."""

    def __init__(self, width):
        self.items = {}

    def add(self, items):
        self.items.update((id, (vector, tag)) for id, vector, tag in items)

    def remove(self, ids):
        for id in ids:
            del self.items[id]

    def allowed(self, where):
        return [id for id, (_, tag) in self.items.items() if allows(where, tag)]

    def search(self, query, k, where):
        return sorted(self.allowed(where), key=lambda id: math.dist(self.items[id][0], query))[:k]


class Ours:
    metric = "euclidean"

    def __init__(self, width):
        self.store = pyknn.Store(self.metric)

    def add(self, items):
        for item in items:
            self.store.add(*item)

    def remove(self, ids):
        for id in ids:
            self.store.remove(id)

    def search(self, query, k, where):
        hits = self.store.search(query, k, where=where and (lambda tag: allows(where, tag)))
        return [hit.id for hit in hits], [hit.distance for hit in hits]

    def reopen(self):
        self.store = pickle.loads(pickle.dumps(self.store))


def adding(change):
    """A store that keeps change(the old item or None, the new item) for each id."""

    class Store(Plain):
        def add(self, items):
            for id, vector, tag in items:
                self.items[id] = change(self.items.get(id), (vector, tag))

    return Store


def comparing(key):
    """A store whose filters compare key(tag)."""

    class Store(Plain):
        def allowed(self, where):
            where = where and (where[0], key(where[1]))
            return [id for id, (_, tag) in self.items.items() if allows(where, key(tag))]

    return Store


def reopening(change):
    """A store that holds change(a list of its items) after it is reopened."""

    class Store(Plain):
        def reopen(self):
            items = [(id, vector, tag) for id, (vector, tag) in self.items.items()]
            self.items = {}
            self.add(change(items))

    return Store


class Tombstones(Plain):
    """An id that was removed stays hidden when it is added again."""

    def __init__(self, width):
        self.items, self.dead = {}, set()

    def remove(self, ids):
        self.dead.update(ids)

    def allowed(self, where):
        return [id for id in super().allowed(where) if id not in self.dead]


class Resurrects(Tombstones):
    def add(self, items):
        super().add(items)
        self.dead -= {id for id, _, _ in items}

    def compact(self):
        self.dead = set()


class FiltersLate(Plain):
    def search(self, query, k, where):
        shortlist = super().search(query, 4 * k + 10, None)
        return [id for id in shortlist if allows(where, self.items[id][1])][:k]


class Caches(Plain):
    """Its cache is cleared by add, but not by remove."""

    cache = None

    def add(self, items):
        super().add(items)
        self.cache = {}

    def search(self, query, k, where):
        return (self.cache if self.items else {}).setdefault(
            repr((query, k, where)), super().search(query, k, where)
        )


class LosesABlockEdge(Plain):
    def allowed(self, where):
        edge = list(self.items)[1024:1025]
        return [id for id in super().allowed(where) if id not in edge]


class ForgetsRemovalsWhenItGrows(Resurrects):
    def add(self, items):
        before = len(self.items)
        super().add(items)
        if before <= 512 < len(self.items):
            self.dead = set()

    def compact(self):
        pass


class MissesRareTags(Plain):
    def search(self, query, k, where):
        shortlist = super().search(query, max(500, 20 * k), None)
        return [id for id in shortlist if allows(where, self.items[id][1])][:k]


class NarrowIds(Plain):
    def search(self, query, k, where):
        return [id % 2**32 for id in super().search(query, k, where)]


class FailsWhenEmpty(Plain):
    def search(self, query, k, where):
        return super().search(query, k // bool(self.items), where)


def float32(vector):
    return list(struct.unpack(f"{len(vector)}f", struct.pack(f"{len(vector)}f", *vector)))


# Each store, and the most calls that its failure may take.
BROKEN = {
    "keeps the old tag": (adding(lambda old, new: (new[0], (old or new)[1])), 3),
    "keeps the old vector": (adding(lambda old, new: ((old or new)[0], new[1])), 4),
    "skips an equal vector": (adding(lambda old, new: old if old and old[0] == new[0] else new), 3),
    "ignores case": (comparing(str.lower), 2),
    "strips spaces": (comparing(str.strip), 2),
    "normalises": (comparing(lambda tag: unicodedata.normalize("NFC", tag)), 2),
    "compares 16 bytes": (comparing(lambda tag: tag.encode()[:16]), 2),
    "compares 255 bytes": (comparing(lambda tag: tag.encode()[:255]), 2),
    "compares UTF-16": (comparing(lambda tag: tag.encode("utf-16-be")), 2),
    "saves float32": (reopening(lambda items: [(i, float32(v), t) for i, v, t in items]), 4),
    "saves escapes": (
        reopening(lambda items: [(*x[:2], json.dumps(x[2])[1:-1]) for x in items]),
        3,
    ),
    "loses a full block": (
        reopening(lambda items: items[: len(items) - 64 * (len(items) == 64)]),
        4,
    ),
    "tombstones": (Tombstones, 4),
    "resurrects": (Resurrects, 4),
    "filters late": (FiltersLate, 4),
    "caches": (Caches, 5),
    "loses a block edge": (LosesABlockEdge, 4),
    "forgets removals when it grows": (ForgetsRemovalsWhenItGrows, 6),
    "misses rare tags": (MissesRareTags, 6),
    "narrow ids": (NarrowIds, 2),
    "fails when empty": (FailsWhenEmpty, 1),
}


def check_caught(store, most_calls, **options):
    """Audit a broken store, and check that each failure's script repeats its calls and result."""
    report = audit_store(store, **options)
    assert not report and min(len(failure.calls) for failure in report.failures) <= most_calls
    for failure in report.failures:
        *earlier, last = [line for line in str(failure).splitlines() if not line.startswith("#")]
        assert len(earlier) == len(failure.calls) <= 8
        names = {"Adapter": store}
        exec("\n".join(earlier), names)
        if failure.error:
            with pytest.raises(type(failure.error)):
                eval(last, names)
        else:
            assert eval(last, names) == failure.answer
    return report
