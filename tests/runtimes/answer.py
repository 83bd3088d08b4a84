"""Prints one runtime's answers to the matrix's cases, with every float in binary.

"portable" uses the textbook and the exported models, and runs on MicroPython too.
"""

import json
import struct
import sys
from binascii import hexlify, unhexlify


def bits(values):
    return hexlify(struct.pack(f"<{len(values)}d", *values)).decode()


def load_cases():
    with open("cases.jsonl") as file:
        for case in map(json.loads, file):
            for name in ("rows", "queries"):
                layout = f"<{case['width']}d"
                case[name] = [list(struct.unpack(layout, unhexlify(row))) for row in case[name]]
            yield case


def fit(case, algorithm="auto"):
    import pyknn

    kind = getattr(pyknn, case["kind"])
    return kind(case["k"], algorithm=algorithm, **case["options"]).fit(case["rows"], case["labels"])


def portable(case):
    import textbook as t

    model, rows = __import__(case["name"]), case["rows"]
    print(case["name"], bits(t.autoNorm(rows)[0][-1]))
    for query in case["queries"]:
        distances = t.sqrt(t.row_sums(t.square(t.subtract(t.tile(query, (len(rows), 1)), rows))))
        label = t.classify0(query, rows, case["labels"], case["k"])
        print(bits(distances), t.argsort(distances), label)
        shares = model.predict_proba(query) if hasattr(model, "predict_proba") else []
        show(model.kneighbors(query), model.predict(query), shares)


def package(case):
    import pyknn

    trees = [] if case["options"]["metric"] == "hamming" else ["kd_tree"]
    for algorithm in ["auto", "brute", "packed"] + trees:
        model, queries = fit(case, algorithm), case["queries"]
        shares = model.predict_proba(queries) if hasattr(model, "classes_") else [[]] * len(queries)
        for answer in zip(zip(*model.kneighbors(queries)), model.predict(queries), shares):
            show(*answer)
    query, rows, k = case["queries"][0], case["rows"], case["k"]
    print(pyknn.oracle.Oracle(rows).nearest(query, k))
    print(ascii(str(pyknn.explain(query, rows, case["labels"], k))))
    print(pyknn.export(model))


def show(neighbours, prediction, shares):
    answer = bits([prediction]) if isinstance(prediction, float) else prediction
    print(bits(neighbours[0]), neighbours[1], answer, bits(shares))


if __name__ == "__main__":
    for case in load_cases():
        {"portable": portable, "package": package}[sys.argv[1]](case)
