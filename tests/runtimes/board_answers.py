"""Prints a runtime's answers to the cases of boards.py, as one line of JSON for each case.

A case is a module. It holds an exported model, followed by LESSONS, QUERIES and TEXTBOOK.
"""

import json
import struct
import sys

import textbook


def exact(number):
    """A board prints too few digits of a float, so send its bytes."""
    return list(struct.pack("<d", number))


def from_export(model, query):
    distances, indices = model.kneighbors(query)
    label = model.predict(query)
    return {
        "indices": indices,
        "distances": [exact(distance) for distance in distances],
        "voters": sum([neighbour[-1] for neighbour in model.nearest(query, None)]),
        "label": exact(label) if isinstance(label, float) else label,
    }


def from_textbook(model, query):
    return {"label": textbook.classify0(query, *model.TEXTBOOK)}


def attempt(ask, model, query):
    try:
        return ask(model, query)
    except ValueError as error:
        return {"refused": str(error)}


for name in sys.argv[1:]:
    model = __import__(name)
    for row, label in model.LESSONS:
        model.learn(row, label)
    asks = [from_export, from_textbook] if model.TEXTBOOK else [from_export]
    print(json.dumps([[attempt(ask, model, query) for ask in asks] for query in model.QUERIES]))
    del sys.modules[name]
