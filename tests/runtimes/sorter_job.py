"""Runs the maker's whole job with examples/sorter.py, on any runtime, in the current folder."""

import gc
import sys
from array import array

sys.path.insert(0, "")
PLUMS = [[1200, 600, 1900], [1250, 640, 2000], [1150, 580, 1800]]


def restart():
    # A real restart frees everything. Here one stale pointer on the C stack would keep a whole old
    # module alive, because MicroPython's collector is conservative. So empty the modules too.
    for name in ("sorter", "sweets_model"):
        module = sys.modules.pop(name, None)
        for key in dir(module) if module else ():
            if not key.startswith("__"):
                setattr(module, key, None)
    gc.collect()
    sorter = __import__("sorter")
    sorter.remember()
    return sorter


def lessons_after_restart():
    return [(list(row), label) for row, label in restart().sweets_model.LEARNT]


def main():
    sorter = restart()
    assert sorter.name_of([2950, 2650, 880]) == "lemon" and sorter.name_of(PLUMS[0]) != "plüm"
    for reading in PLUMS:
        sorter.teach(array("H", reading), "plüm")  # A sensor often fills an array.
    try:
        sorter.teach([1, 2], "refused")
    except ValueError:
        pass
    sorter = None
    assert restart().name_of([1210, 610, 1950]) == "plüm"
    lessons = [(reading, "plüm") for reading in PLUMS]
    assert lessons_after_restart() == lessons

    with open("lessons.log", "rb") as file:
        log = file.read()
    for length in range(len(log) + 1):  # The power may fail after any byte.
        with open("lessons.log", "wb") as file:
            file.write(log[:length])
        restart().teach([500, 500, 500], 12)
        kept = lessons[: log[:length].count(b";")]
        assert lessons_after_restart() == kept + [([500, 500, 500], 12)], length
    print("done")


main()
