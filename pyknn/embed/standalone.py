"""The code of an exported model, which `export` copies out and follows with its values.

Like the functions that it calls, it must run on MicroPython and in little memory. A branch on one
of the switches is decided while copying, so a file holds only the side that its model takes.
"""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..core.columns import check_unseen, code_of
from ..core.inputs import in_order, is_missing
from ..core.metrics import range_fault
from ..core.voting import inverse_weights, shares, weighted_mean, winner
from ..textbook import as_list, check_labels, check_number, check_row, rescale
from .records import Row

# The switches
CLASSIFIES: bool
REGRESSES: bool
WEIGHTED: bool
RANKED: bool  # A tied vote goes to the smallest label.
NEAREST_WINS: bool
TIES: bool  # Rows as near as the K-th vote too.
POOLED: bool  # And they are only counted, so that a mass of them takes no memory.
NAMED: bool
PIPED: bool  # scikit-learn's scalers come first.
MIXED: bool  # Rows may have categories or gaps.
SCALED: bool
PREPARED: bool
UNSCALED_DATA: bool  # DATA holds the rows before scaling, because those are narrower.
TREE: bool
BY_DIST: bool  # `by_dist` serves the model, on runtimes that have what it needs.
BY_SLICES: bool
BALL: bool  # Search sums squared gaps, or for the other shapes of `Metric.grid`, gaps; or powers.
DIAMOND: bool
CUBE: bool
HASH: bool

# The values. `records.pack` describes those of the data.
K: int
WIDTH: int
COLUMNS: list[Any]
SCALERS: list[list[Row]]
CODES: dict[int, dict[Any, int]]
FILLS: list[float]
LAYOUT: tuple[list[int], list[tuple[int, list[int]]]]
OFFSETS: list[float]
SPANS: list[float]
DIVISORS: list[float]
ONCE_SCALED: str
PREPARE: Callable[[Row], Row]
DISTANCE: Callable[[Row, Row], float]
POWER: float
UNDERFLOW: float
RELATIVE: float
ABSOLUTE: float
LABELS: list[Any]
CLASSES: list[Any]
RANKS: dict[Any, int]
FITTED: int
LEARNT: list[tuple[bytes, Any]]
ORDER: Sequence[int]
ROW: str
RECORD: str
SIZE: int
DATA: bytes
LEAF: int
FORK: str
FORK_SIZE: int
FORKS: bytes


def predict(row: Any) -> Any:
    """Return the prediction for one row."""
    labels, weights, distances = votes(row)
    if REGRESSES:
        return weighted_mean(labels, weights)
    else:
        return winner(
            labels, weights, distances if NEAREST_WINS else None, RANKS if RANKED else None
        )


def predict_proba(row: Any) -> list[float]:
    """Return each class's share of the vote, in the order of CLASSES."""
    labels, weights, _ = votes(row)
    return shares(labels, weights, CLASSES)


def kneighbors(row: Any) -> tuple[list[float], list[int]]:
    """Return (distances, indices) of the K nearest training rows, nearest first."""
    best = nearest(row, K)
    return [found[0] for found in best], [found[1] for found in best]


def learn(row: Any, label: Any = None) -> None:
    """Add a training row, in memory only. What was learnt about the columns stays as it is."""
    values = transform(read(row, "the row"), "the row")
    if not all(map(math.isfinite, values)):
        raise ValueError("the row overflows a 64-bit float once scaled; check its values")
    packed = struct.pack(f"<{len(values)}d", *values)
    if REGRESSES:
        label = check_number(label)
    elif CLASSIFIES:
        if label is None:
            raise ValueError("the row has no label; give one")
        label = check_labels([label], 1)[0]
        if label not in CLASSES:
            try:
                check_unseen(label, CLASSES)
            except ValueError as error:
                raise ValueError("the label " + str(error))  # noqa: B904
            add_class(label)
    LEARNT.append((packed, label))


def add_class(label: Any) -> None:
    """CLASSES are sorted if they can be, and else in the order in which they came."""
    LABELS.append(label)
    try:
        CLASSES[:] = sorted(CLASSES + [label])
    except TypeError:
        CLASSES[:] = [known for i, known in enumerate(LABELS) if LABELS.index(known) == i]
    if RANKED:
        RANKS.update({known: rank for rank, known in enumerate(CLASSES)})


def votes(row: Any) -> tuple[list[Any], list[float], list[float]]:
    best = nearest(row, None)
    labels = [found[2] for found in best]
    weights = inverse_weights([found[0] for found in best]) if WEIGHTED else [1.0] * len(best)
    if POOLED:  # Votes are added one by one, as the model adds them. A label's first has them all.
        totals: dict[Any, float] = {}
        for found, weight in zip(best, weights):
            for _ in range(found[4]):
                totals[found[2]] = totals.get(found[2], 0.0) + weight
        weights = [totals.pop(label, 0.0) for label in labels]
    return labels, weights, [found[0] for found in best]


def coded(row: list[Any], codes: Any, impute: bool) -> tuple[list[Any], list[int]]:
    values, gaps = list(row), []
    for j, value in enumerate(row):
        if j in codes:
            values[j] = code_of(value, codes[j])
        elif impute and is_missing(value):
            values[j] = 0
            gaps.append(j)
    return values, gaps


def expanded(row: Row, fills: Row, layout: Any) -> list[float]:
    numeric, one_hot = layout
    values = [row[j] if row[j] == row[j] else fills[j] for j in numeric]
    for j, order in one_hot:
        values += [1.0 if row[j] == code else 0.0 for code in order]
    return values


def read(row: Any, name: str) -> list[float]:
    """A row as checked floats in the model's order, with gaps filled and categories one-hot."""
    if NAMED:
        row = in_order(row, COLUMNS)
    if MIXED:
        try:
            row, gaps = coded(as_list(row, name), CODES, bool(FILLS))
        except ValueError as error:
            raise ValueError(name + " " + str(error))  # noqa: B904
    values = check_row(row, name, WIDTH)
    if PIPED:
        for scaler in SCALERS:
            values = [(x - a) / b * c + d for x, a, b, c, d in zip(values, *scaler)]
    if MIXED:
        for j in gaps:
            values[j] = FILLS[j]
        values = expanded(values, FILLS, LAYOUT)
    return values


def transform(values: Row, name: str) -> Row:
    """Checked floats as they are measured."""
    if SCALED:
        values = rescale(values, OFFSETS, SPANS)
    if PREPARED:
        try:
            values = PREPARE(values)
        except ValueError as error:
            raise ValueError(name + " " + ONCE_SCALED + str(error))  # noqa: B904
    return values


def nearest(row: Any, most: int | None) -> list[Any]:
    """(distance, index, label, place, votes) of the rows that vote, or the first `most` of them."""
    values = read(row, "the query")
    query = transform(values, "the query")
    best: list[Any] = []
    for place in shortlist(values if UNSCALED_DATA else query, query):
        other, i, label = training_row(place)
        insert(best, (DISTANCE(query, other), i, label, place, 1))
        if TIES:
            while len(best) > K and best[-1][0] > best[K - 1][0]:
                best.pop()
            if POOLED:
                pool(best, query)
        elif len(best) > K:
            best.pop()
    best = best[:most]
    for distance, i, _, place, _ in best:
        if not UNDERFLOW <= distance < float("inf"):
            fault = range_fault(distance, UNDERFLOW, query, training_row(place)[0])
            if fault:
                j = LAYOUT[0][fault[1]] if MIXED else fault[1]
                raise ValueError(f"row {i}, column {j}: {fault[0]}")
    return best


def pool(best: list[Any], query: Row) -> None:
    """Past the first K, all rows are equally near. The first of each label votes for the rest."""
    first: dict[Any, int] = {}
    for at in range(K, len(best)):
        distance, _, label, place, count = best[at]
        to = first.setdefault(label, at)
        if to < at and not range_fault(distance, UNDERFLOW, query, training_row(place)[0]):
            best[to] = best[to][:4] + (best[to][4] + count,)
            del best[at]
            return


def training_row(place: int) -> tuple[Row, int, Any]:
    """(row as measured, index, label) at a byte of DATA, or so far past its end in LEARNT."""
    if place >= len(DATA):
        packed, label = LEARNT[place - len(DATA)]
        return floats(packed), FITTED + place - len(DATA), label
    record = struct.unpack_from(RECORD, DATA, place)
    row = rescale(record, OFFSETS, SPANS) if UNSCALED_DATA else record[:-2]
    return row, record[-2], LABELS[record[-1]] if CLASSIFIES else float(record[-1])


def shortlist(point: Row, query: Row) -> Iterator[int]:
    """Yield the place of every row that the approximate distance cannot rule out.

    `point` is the query in the units of DATA.
    """
    margin = ABSOLUTE
    if UNSCALED_DATA:  # The reference scales before it subtracts, and so rounds larger numbers.
        margin += sum(map(abs, query)) / (1 << 48)
    approximate, point, columns = quickest(point)
    unpack, layout, data, size = struct.unpack_from, ROW, DATA, SIZE  # Locals are quicker.
    found: list[tuple[float, int]] = []  # (approximate distance, place) of the K best so far
    limit = float("inf")
    boxes: list[Any] = [(0, 0, len(data), {}, 0, point[0]) if TREE else (0, len(data))]
    while boxes:
        if TREE:
            fork, start, stop, corner, j, edge = boxes.pop()
            corner = corner.copy()  # The box's nearest point, in the columns where it differs
            corner[j] = edge
            if by_columns(point, corner, limit, corner) > limit:
                continue
            while stop - start > LEAF:
                j, top, bottom, cut, high = unpack(FORK, FORKS, fork * FORK_SIZE)
                if point[j] - top < bottom - point[j]:
                    boxes.append((high, cut * size, stop, corner, j, bottom))
                    fork, stop = fork + 1, cut * size
                else:
                    boxes.append((fork + 1, start, cut * size, corner, j, top))
                    fork, start = high, cut * size
        else:
            start, stop = boxes.pop()
        for place in range(start, stop, size):
            total = approximate(point, unpack(layout, data, place), limit, columns)
            if total <= limit:
                insert(found, (total, place))
                if len(found) > K:
                    total, last = found.pop()
                    limit = widen(found[-1][0], margin)
                    if total <= limit:  # Too close to call
                        yield last
    for _, place in found:
        yield place
    yield from range(len(data), len(data) + len(LEARNT))


def quickest(point: Row) -> tuple[Callable[[Row, Any, float, Any], float], Row, Any]:
    """The quickest approximate distance on this runtime, with its first and last arguments."""
    if BY_DIST:
        if hasattr(math, "dist"):
            return by_dist, tuple(point), None
    # Small integers are quicker, above all on MicroPython, which allocates every float.
    point = [int(x) if abs(x) < 30000 and x == int(x) else x for x in point]
    if BY_SLICES:
        if hasattr(math, "dist"):
            step = 16 + len(point) // 10
            return by_slices, point, [point[j : j + step] for j in range(0, len(point), step)]
    return by_columns, point, ORDER


def by_columns(point: Row, row: Any, limit: float, columns: Any) -> float:
    """The approximate distance over some columns, without its root. It stops past the limit."""
    total: float = 0
    for j in columns:
        if HASH:
            if point[j] == row[j]:
                continue
            total += 1
        elif BALL:
            gap = point[j] - row[j]
            total += gap * gap / DIVISORS[j] if UNSCALED_DATA else gap * gap
        else:
            gap = abs(point[j] - row[j]) / DIVISORS[j] if UNSCALED_DATA else abs(point[j] - row[j])
            if DIAMOND:
                total += gap
            elif CUBE:
                total = gap if gap > total else total
            else:
                try:
                    total += gap**POWER
                except OverflowError:
                    return float("inf")
        if total > limit:
            break
    # MicroPython's search for free memory starts at its last small object, so make one.
    return float(total)


def by_dist(point: Row, row: Row, limit: float, columns: Any) -> float:
    """`by_columns` for all columns, by a built-in that is quicker than stopping early."""
    distance = math.dist(point, row)
    return distance * distance


def by_slices(point: Row, row: Row, limit: float, slices: Any) -> float:
    """`by_columns` for all columns, with built-ins to add up a slice of the point at a time."""
    values = iter(row)
    total: float = 0
    for part in slices:
        if HASH:
            total += sum(map(operator.ne, part, values))
        else:
            total += sum(map(abs, map(operator.sub, part, values)))
        if total > limit:
            break
    return total


def widen(total: float, margin: float) -> float:
    """The limit past which a row is surely farther than one with this approximate distance."""
    if BALL:
        distance = math.sqrt(total) * RELATIVE + margin
        return distance * distance
    elif HASH:  # A count is exact, and the rows come in order, so a later one loses a tie.
        return total if TIES else total - 1
    else:
        return power(power(total, 1 / POWER) * RELATIVE + margin, POWER)


def power(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except OverflowError:
        return float("inf")


def insert(items: list[Any], item: Any) -> None:
    """Keep a list sorted. MicroPython has no `bisect`, and its sort is slow on sorted input."""
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        if item < items[middle]:
            high = middle
        else:
            low = middle + 1
    items.insert(low, item)


def floats(packed: bytes) -> list[float]:
    """Floats travel in binary, because some runtimes alter the last bit of a decimal."""
    return list(struct.unpack(f"<{len(packed) // 8}d", packed))
