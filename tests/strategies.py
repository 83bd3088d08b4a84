"""Data that is rich in ties, duplicates, offsets and extreme scales."""

import random
from typing import NamedTuple

from hypothesis import strategies as st

from pyknn.core.metrics import METRICS as RECORDS

WIDTHS = [1, 2, 3, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 127, 128, 129, 137, 257, 300]
# Every metric that takes any row, so that a new record is tested with no edit here.
METRICS = [name for name, record in RECORDS.items() if not record.has_units]
NORMS = [name for name in METRICS if not RECORDS[name].prepare]  # These refuse no row.
VALUES = {
    "bits": lambda rng: rng.randrange(2),
    "small integers": lambda rng: rng.randint(-2, 2),
    "one decimal": lambda rng: rng.randint(-9, 9) / 10,
    "sparse bytes": lambda rng: rng.randrange(256) * (rng.random() < 0.3),
    "last bits": lambda rng: 1 + rng.randrange(4) * 2.0**-52,
    "continuous": lambda rng: rng.random(),
    "heavy tails": lambda rng: rng.randint(-9, 9) / 10 * 10.0 ** rng.choice([0] * 9 + [3, 9]),
}
ORDINARY = [(1, 0), (1, 0), (1, 1.7e9), (1e-7, 0), (1e12, 0)]
EXTREME = [(scale, 0) for scale in (1e-320, 1e-162, 1e-154, 1e-149, 1e-141, 1e141, 1e153, 1e296)]


class Problem(NamedTuple):
    rows: list
    labels: list
    queries: list
    k: int


@st.composite
def problems(draw, most_rows=20, widths=WIDTHS, extreme=False):
    rng = random.Random(draw(st.integers(0, 2**32)))
    value, width = VALUES[draw(st.sampled_from(list(VALUES)))], draw(st.sampled_from(widths))
    count = draw(st.integers(1, most_rows))
    frames = st.sampled_from(ORDINARY + EXTREME * extreme)
    frames = draw(st.lists(frames, min_size=1, max_size=2))

    def new_row():
        pairs = (frames[j % len(frames)] for j in range(width))
        return [value(rng) * scale + offset for scale, offset in pairs]

    def near(row):
        """A copy, a shuffle (at the same distance from 0 but for rounding), or a small change."""
        j = rng.randrange(width)
        changed = [*row[:j], new_row()[j], *row[j + 1 :]]
        return rng.choice([row[:], rng.sample(row, width), changed])

    rows = [new_row()]
    while len(rows) < count:
        rows.append(near(rng.choice(rows)) if rng.random() < 0.4 else new_row())
    far = [x * rng.choice([-3, 100]) for x in new_row()]
    queries = [new_row(), near(rng.choice(rows)), rng.choice(rows)[:], far, [frames[0][0]] * width]
    k = min(count, draw(st.sampled_from([1, 2, 3, 4, 6, 20, most_rows])))
    return Problem(rows, [rng.choice("abc") for _ in rows], queries, k)
