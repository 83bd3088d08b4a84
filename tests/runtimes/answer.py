"""Prints one runtime's answers to the matrix's cases, with every float in binary.

"portable" uses the textbook and the exported models, and runs on MicroPython too.
"""

import json
import struct
import sys
from binascii import hexlify, unhexlify

SPHERICAL = ("haversine", "great_circle_km")


def bits(values):
    return hexlify(struct.pack(f"<{len(values)}d", *values)).decode()


def load_cases():
    with open("cases.jsonl") as file:
        for case in map(json.loads, file):
            for name in ("rows", "queries"):
                layout = f"<{case['width']}d"
                case[name] = [list(struct.unpack(layout, unhexlify(row))) for row in case[name]]
                if "impute" in case["options"]:
                    case[name] = list(map(with_text_and_gaps, case[name]))
            yield case


def with_text_and_gaps(row):
    """Numbers stand for them on the way here."""
    words = [None, "red", "gr\xfcn", 7, "unseen"]
    return [words[int(row[0])]] + [None if x == 0 else x for x in row[1:]]


def fit(case, algorithm="auto"):
    import pyknn

    kind = getattr(pyknn, case["kind"])
    model = kind(case["k"], algorithm=algorithm, **case["options"])
    model.fit(case["rows"], case["labels"])
    return pyknn.shrink(model, case["shrink"]) if case["shrink"] else model


def store_of(case):
    import pyknn

    store = pyknn.Store(case["options"]["metric"])
    for i, row in enumerate(case["rows"]):
        store.add(f"r\xf6w {i}" if i % 2 else i, row, {"label": case["labels"][i]})
    store.remove(0)
    return store


def portable(case):
    if "impute" not in case["options"]:
        textbook(case)
    for name in case["modules"]:
        model = __import__(name)
        exported(model, case["queries"])
        for query, label in zip(case["queries"][1::2], case["learnt"]):
            model.learn(query, label)
        exported(model, case["queries"])
        print(getattr(model, "CLASSES", None))


def exported(model, queries):
    for query in queries:
        shares = model.predict_proba(query) if hasattr(model, "predict_proba") else []
        show(model.kneighbors(query), model.predict(query), shares)


def textbook(case):
    import textbook as t

    rows = case["rows"]
    print(case["name"], bits(t.autoNorm(rows)[0][-1]))
    for query in case["queries"]:
        distances = t.sqrt(t.row_sums(t.square(t.subtract(t.tile(query, (len(rows), 1)), rows))))
        label = t.classify0(query, rows, case["labels"], case["k"])
        print(bits(distances), t.argsort(distances), label)


def package(case):
    import pyknn

    trees = [] if case["options"]["metric"] == "hamming" else ["kd_tree"]
    grids = [] if case["options"]["metric"] in SPHERICAL else ["packed"]
    for algorithm in ["auto", "brute"] + grids + trees:
        model = fit(case, algorithm)
        for answer in answers(model, case["queries"]):
            show(*answer)
    print(pyknn.export(model))
    loaded = pyknn.load(case["name"] + ".knn")  # The matrix's own Python saved these two files.
    assert answers(loaded, case["queries"]) == answers(model, case["queries"])
    if "impute" in case["options"]:
        return
    query, rows, k = case["queries"][0], case["rows"], case["k"]
    hits = pyknn.load(case["name"] + ".store").search(query, k)
    assert hits == store_of(case).search(query, k)
    print(ascii([(hit.id, bits([hit.distance]), hit.data) for hit in hits]))
    print(pyknn.oracle.Oracle(rows).nearest(query, k))
    print(ascii(str(pyknn.explain(query, rows, case["labels"], k))))


def answers(model, queries):
    shares = model.predict_proba(queries) if hasattr(model, "classes_") else [[]] * len(queries)
    return list(zip(zip(*model.kneighbors(queries)), model.predict(queries), shares))


def show(neighbours, prediction, shares):
    answer = bits([prediction]) if isinstance(prediction, float) else prediction
    print(bits(neighbours[0]), neighbours[1], answer, bits(shares))


if __name__ == "__main__":
    for case in load_cases():
        {"portable": portable, "package": package}[sys.argv[1]](case)
