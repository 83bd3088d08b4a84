"""A sweet sorter's program, for a board with a colour sensor. It runs on a PC too.

It names a sweet from the sensor's reading, can be taught a new kind of sweet, and remembers its
lessons after a restart. First make the model that it imports:

    pyknn export examples/sweets.csv -k 3 --scale minmax -o sweets_model.py

docs/devices.md walks through the whole job.
"""

import gc
import json

import sweets_model

LOG = "lessons.log"


def name_of(reading):
    """Return the kind of sweet for a reading, which is [red, green, blue]."""
    return sweets_model.predict(reading)


def learn(reading, label):
    """Add a reading to the model, until the next restart."""
    # MicroPython never moves an object. Without this call, the lessons would lie scattered all over
    # the heap, and leave no room for anything large.
    gc.collect()
    sweets_model.learn(reading, label)


def teach(reading, label):
    """Learn a reading, and add it to the log."""
    # JSON has no arrays and no NaN, so use a list, and None for a missing value.
    reading = [None if value != value else value for value in reading]
    learn(reading, label)  # This comes first, so that a refused reading is not logged.
    with open(LOG, "ab") as log:
        # The line break comes first. So if a power cut ends a line early, the next line is whole.
        log.write(("\n" + json.dumps([reading, label]) + ";").encode())


def remember():
    """Learn every whole lesson in the log again. Call this once, after a restart."""
    open(LOG, "ab").close()  # On the first start, this makes an empty log.
    with open(LOG, "rb") as log:
        for line in log:
            try:
                # Only a whole line ends in ";". MicroPython's `json` would accept a part of a line.
                if line.rstrip().endswith(b"];"):
                    learn(*json.loads(line.rstrip()[:-1]))
            except ValueError:
                pass  # A damaged line costs one lesson, and the other lessons still count.
