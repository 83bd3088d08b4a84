"""The code of an exported model. `export` copies what a model needs, and adds the model's values.

This module is a template, and pyknn never calls it. Like the functions that it imports, it must run
on MicroPython and in little memory. An `if` that asks only about the model's values, such as
`if COLUMNS:`, is decided while the code is copied. So a file holds only the branch that its model
takes.

A query goes through these steps:

    1. `read` checks the row, and `transform` turns it into a point.
    2. `shortlist` rules out most training rows with a quick, approximate distance.
    3. `nearest` measures the other rows with the reference distance, which decides.
    4. `votes` gives each neighbour a weight, and `predict` combines the votes.
"""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..core.categories import one_hot
from ..core.columns import UNKNOWN, code_of
from ..core.inputs import in_order, is_missing
from ..core.metrics import range_fault
from ..core.voting import inverse_weights, shares, tally, weighted_mean, winner
from ..textbook import FLOAT, IS_BOARD, PRECISION, as_list, check_number, check_row, rescale
from .records import Row

# The model's values, which `values.py` works out. Each comment goes into the file with its value.
KIND: str  # "classifier", "regressor" or "search".
K: int  # How many neighbours vote.
WEIGHTED: bool  # Whether a vote counts 1 / distance.
TIES: bool  # Whether the rows that are exactly as near as the K-th row vote too.
TIE_BREAK: str  # Which label wins a tied vote: the "nearest" or the "smallest".
CLASSES: list[Any]  # The different labels, in the order of predict_proba's result.
LABELS: list[Any]  # The label that each label number in DATA stands for.
WIDTH: int  # How many values a row has.
COLUMNS: list[Any]  # The name of each column.
SCALERS: list[list[Row]]  # For each scaler of the pipeline, the numbers a, b, c and d of `read`.
FILLS: Row  # For each column, the number that replaces a missing value.
CODES: dict[int, dict[Any, int]]  # For each categorical column, the code of each category.
SOURCES: list[int]  # For each column of a point, the column of the row that it comes from.
NUMBERS: int  # A point starts with this many numbers. Its other values are codes.
OFFSETS: list[float]  # Scaling first subtracts these numbers from the columns.
SPANS: list[float]  # Scaling then divides the columns by these numbers.
DIVISORS: Row  # What scaling does to each column's term of the approximate distance.
ONE_HOT_WIDTH: int  # How many values a point would have with one column for each category.
PREPARE: Callable[[Row], Row] | None  # The last step in making a point.
DISTANCE: Callable[[Row, Row], float]  # The reference distance, which decides the answer.
POWER: Any  # The approximate distance adds up the differences, each raised to this power.
UNDERFLOW: float  # A distance below this has lost digits, unless the two points are equal.
RELATIVE: float  # Rounding can put an approximate distance off by this factor.
ABSOLUTE: float  # Underflow can put an approximate distance off by this amount.
FITTED: int  # How many training rows the model had when it was exported.
LEARNT: list[tuple[Row, Any]]  # The (row, label) pairs that `learn` has added.
RAW: bool  # Whether DATA and LEARNT hold the rows as they are before `transform`.
ORDER: Sequence[Any]  # The columns, most varied first, so that a sum passes its limit early.
ROW: str  # The `struct` format of a row.
RECORD: str  # The `struct` format of a record: a row, its index, and its label number or target.
LEAF: int  # A branch of the k-d tree is not split if it has at most this many rows.
FORK: str  # The `struct` format of one split of the k-d tree.
FORKS: bytes  # The splits of the k-d tree.
DATA: bytes  # One record for each training row.


def predict(row: Any) -> Any:
    """Return the prediction for one row."""
    labels, weights, neighbours = votes(row)
    if KIND == "regressor":
        return weighted_mean(labels, weights)
    elif TIE_BREAK == "nearest" and not TIES:
        # In a tied vote, `max` takes the first label, which is the nearest.
        return max(labels, key=tally(labels, weights).get)  # type: ignore[arg-type]
    else:
        distances = [each[:2] for each in neighbours] if TIE_BREAK == "nearest" else None
        return winner(labels, weights, distances, {x: CLASSES.index(x) for x in set(labels)})


def predict_proba(row: Any) -> list[float]:
    """Return each class's share of the vote, in the order of CLASSES."""
    labels, weights, _ = votes(row)
    return shares(labels, weights, CLASSES)


def kneighbors(row: Any) -> tuple[list[float], list[int]]:
    """Return (distances, indices) of the K nearest training rows, nearest first."""
    neighbours = nearest(row, K)
    return [each[0] for each in neighbours], [each[2] for each in neighbours]


def learn(row: Any, label: Any = None) -> None:
    """Add a training row, in memory only. What the model knows about its columns stays the same."""
    values = read(row, "the row")
    if RAW or SPANS or SCALERS:
        if not all(map(math.isfinite, transform(values, "the row") if RAW else values)):
            raise ValueError(f"the row overflows {FLOAT} once scaled; check its values")
    if KIND == "regressor":
        label = float(as_number(label))
    elif KIND == "classifier":
        label = add_class(label.item() if hasattr(label, "item") else label)
    LEARNT.append((with_integers(values), label))


def add_class(label: Any) -> Any:
    """Add a label to CLASSES if it is new, and return the label."""
    if not isinstance(label, (str, int, float, bool)) or label != label:
        raise ValueError(f"{repr(label)[:40]} cannot be a label; give text or a number")
    if label not in CLASSES:
        if str(label) in [str(known) for known in CLASSES]:
            raise ValueError(f"the label {repr(label)} has another type in the data; convert it")
        LABELS.append(label)
        try:
            CLASSES[:] = sorted(CLASSES + [label])
        except TypeError:  # Labels such as 1 and "a" stay in the order in which they came.
            CLASSES[:] = [known for i, known in enumerate(LABELS) if LABELS.index(known) == i]
    return label


def read(row: Any, name: str) -> Row:
    """Return a row as checked numbers, in the form that DATA has. Errors call the row `name`."""
    if COLUMNS:
        row = in_order(row, COLUMNS)
    if CODES or FILLS:
        given = as_list(row, name)
        row = [coded(value, j, name) for j, value in enumerate(given)]
    values = check_row(row, name, WIDTH, as_number if IS_BOARD else check_number)
    if SCALERS:
        for scaler in SCALERS:
            values = [(x - a) / b * c + d for x, a, b, c, d in zip(values, *scaler)]
    if FILLS:
        is_known = [j in CODES or not is_missing(value) for j, value in enumerate(given)]
        values = [x if known else fill for x, known, fill in zip(values, is_known, FILLS)]
    if CODES:
        values = [values[j] for j in SOURCES]
    return transform(values, name) if (SPANS or PREPARE) and not RAW else values


def coded(value: Any, j: int, name: str) -> Any:
    """Return a value of column j, with a code in place of a category."""
    if j not in CODES:
        return 0 if FILLS and is_missing(value) else value  # `read` fills in the 0 later.
    try:
        return code_of(value, CODES[j])
    except ValueError as error:
        raise ValueError(f"{name}, column {j} {error}")  # noqa: B904


def as_number(value: Any) -> float:
    """Return a value as a checked float. On a board, return a whole number as an int.

    A board's floats cannot tell 1767225600 from 1767225650, but its ints are exact at any size.
    """
    number = value if IS_BOARD and type(value) is int else check_number(value)
    return int(number) if IS_BOARD and number % 1 == 0 else number


def with_integers(values: Row) -> Row:
    """Turn small whole numbers into ints, which are quicker than floats and take less memory."""
    return tuple([int(x) if -30000 < x < 30000 and x == int(x) else x for x in values])


def transform(values: Any, name: str) -> Any:
    """Turn checked numbers into the point that is measured."""
    if SPANS:
        values = rescale(values, OFFSETS, SPANS)
    if CODES and POWER is None:
        values = one_hot(values, NUMBERS, ONE_HOT_WIDTH)
    if PREPARE:
        try:
            values = PREPARE(list(map(float, values)) if RAW else values)
        except ValueError as error:
            raise ValueError(name + (" once scaled " if SPANS else " ") + str(error))  # noqa: B904
    return values


def votes(row: Any) -> tuple[list[Any], list[float], list[Any]]:
    """Return the labels of the neighbours, their weights, and the neighbours themselves."""
    neighbours = nearest(row, None)
    labels = [each[3] for each in neighbours]
    weights = inverse_weights([each[0] for each in neighbours]) if WEIGHTED else [1.0] * len(labels)
    if TIES and KIND == "classifier":
        # A neighbour may stand for many rows. Their votes are added one by one, so that the last
        # bit is the model's. The first neighbour with each label carries that label's total.
        totals: dict[Any, float] = {}
        for (_, _, _, label, _, count), weight in zip(neighbours, weights):
            for _ in range(count):
                totals[label] = totals.get(label, 0.0) + weight
        weights = [totals.pop(label, 0.0) for label in labels]
    return labels, weights, neighbours


def nearest(row: Any, most: int | None) -> list[Any]:
    """Return the neighbours that vote, nearest first, or only the first `most` of them.

    A neighbour is (distance, total, index, label, fault, how many rows it stands for).
    """
    query = read(row, "the query")
    candidates = shortlist(query)
    if RAW:
        query = transform(query, "the query")
    best: list[Any] = []
    for total, place in candidates:
        point, i, label = training_row(place)
        distance = float(DISTANCE(query, point))
        # On a board, two large totals can have the same square root. Then the totals decide.
        total = total if IS_BOARD and total > 10000 else 0
        insert(best, (distance, total, i, label, range_fault(distance, UNDERFLOW, query, point), 1))
        while len(best) > K and best[-1][:2] > best[K - 1][:2] if TIES else len(best) > K:
            best.pop()
        if TIES and KIND == "classifier":
            merge_ties(best)
    for _, _, i, _, fault, _ in best[:most]:
        if fault:
            j = SOURCES[min(fault[1], WIDTH - 1)] if CODES else fault[1]
            raise ValueError(f"row {i}, column {j}: {fault[0]}")
    return best[:most]


def merge_ties(best: list[Any]) -> None:
    """Merge two tied neighbours that have the same label, so that many ties take little memory.

    Only neighbours after the first K are merged. They are all equally near.
    """
    first_with_label: dict[Any, int] = {}
    for at in range(K, len(best)):
        _, _, _, label, fault, count = best[at]
        first = first_with_label.setdefault(label, at)
        _, _, _, _, first_fault, first_count = best[first]
        # A fault must not be lost, but one row with a fault is enough to refuse the query.
        if first < at and (first_fault or not fault):
            best[first] = best[first][:-1] + (first_count + count,)
            del best[at]
            return


def training_row(place: int) -> tuple[Row, int, Any]:
    """Return (point, index, label). A place is a byte of DATA, or past its end a learnt row."""
    if place >= len(DATA):
        row, label = LEARNT[place - len(DATA)]
        return transform(row, "a row") if RAW else row, FITTED + place - len(DATA), label
    record = struct.unpack_from(RECORD, DATA, place)
    label = LABELS[record[-1]] if LABELS else float(record[-1])
    return transform(record[:-2], "a row") if RAW else record[:-2], record[-2], label


def shortlist(query: Row) -> Iterator[tuple[float, int]]:
    """Yield (total, place) for each row that may be a neighbour.

    The total is the row's approximate distance. A row whose total is over the limit is surely
    farther than K other rows.
    """
    layout, data, end = ROW, DATA, len(DATA)  # Local names are quicker than global names.
    # The places of the exported rows, and the places of the learnt rows.
    runs = range(0, end, struct.calcsize(RECORD)), range(end, end + len(LEARNT))
    if POWER is None:
        # This metric allows no shortcut, so the reference distance measures every row.
        yield from ((0, place) for places in runs for place in places)
    else:
        dist = getattr(math, "dist", None)  # It is quick, but MicroPython lacks it.
        if POWER == 2 and not (RAW or CODES):
            point = tuple(query) if dist else with_integers(query)
        else:
            point, measure, columns = with_integers(query), by_columns, ORDER
        if POWER in (0, 1) and not (RAW or CODES):
            if dist:  # Then the runtime has the module `operator` too.
                step = 16 + WIDTH // 10
                measure, columns = by_slices, [point[j : j + step] for j in range(0, WIDTH, step)]
        found: list[tuple[float, int]] = []  # The K smallest totals so far, with their places.
        limit, margin = float("inf"), margin_for(query) if RAW else ABSOLUTE
        for places in leaves(point, lambda: limit, runs[1]) if FORKS else runs:  # noqa: B023
            unpack: Any = learnt_row if places is runs[1] else struct.unpack_from
            for place in places:
                row = unpack(layout, data, place)
                if POWER == 2 and not (RAW or CODES):
                    if dist:
                        total = dist(point, row)
                        total *= total
                    else:
                        total = by_columns(point, row, limit, ORDER)
                else:
                    total = measure(point, row, limit, columns)
                if total <= limit:
                    insert(found, (total, place))
                    if len(found) > K:
                        last = found.pop()
                        limit = (found[-1][0] + margin) * RELATIVE
                        if last[0] <= limit:  # Only the reference distance can rule this row out.
                            yield last
        yield from found


def learnt_row(layout: str, data: bytes, place: int) -> Row:
    """Like `struct.unpack_from`, for a place past the end of the data."""
    return LEARNT[place - len(data)][0]


def margin_for(query: Row) -> float:
    """Return how far a total can be off, because the reference distance scales and then subtracts.

    Scaling moves the two points by less than `error`. With s = 2 ** (PRECISION / 2), a distance
    plus that error is at most distance * (1 + 1 / s), which RELATIVE covers, or else error * 2 * s.
    """
    error = 4 * sum(map(abs, rescale(query[:NUMBERS], OFFSETS, SPANS))) / 2.0**PRECISION
    distance: float = error * 2 * 2.0 ** (PRECISION / 2)
    if POWER in (1, 2, math.inf):
        return ABSOLUTE + (distance * distance if POWER == 2 else distance)
    else:
        return ABSOLUTE + math.pow(distance, POWER) if distance < 1 else float("inf")


def leaves(point: Row, limit: Callable[[], float], learnt: range) -> Iterator[range]:
    """Yield the places in each leaf of the k-d tree that is within `limit()`, and then `learnt`.

    Each fork splits a run of records by one column. The search takes the side of the point first,
    and saves the other side for later. `corner` is the nearest that a row on that side could be.
    It holds only the columns in which it differs from the point.
    """
    unpack, size, fork_size = struct.unpack_from, struct.calcsize(RECORD), struct.calcsize(FORK)
    saved: list[Any] = [(0, 0, len(DATA) // size, {}, 0, point[0])]
    reach = limit()
    while saved:
        fork, start, stop, corner, j, edge = saved.pop()
        if POWER == 2 and not (RAW or CODES):
            # This one column often rules the side out, which saves making its corner.
            gap = point[j] - edge
            if gap * gap > reach:
                continue
        corner = corner.copy()
        corner[j] = edge
        if by_columns(point, corner, reach, corner) > reach:
            continue
        while stop - start > LEAF:
            j, top, bottom, cut, high = unpack(FORK, FORKS, fork * fork_size)
            if point[j] - top < bottom - point[j]:
                saved.append((high, cut, stop, corner, j, bottom))
                fork, stop = fork + 1, cut
            else:
                saved.append((fork + 1, start, cut, corner, j, top))
                fork, start = high, cut
        yield range(start * size, stop * size, size)
        reach = limit()
    yield learnt


def by_columns(point: Row, row: Any, limit: float, columns: Any) -> float:
    """Return the approximate distance over some columns, or stop once it is over the limit."""
    total: float = 0
    for j in columns:
        if CODES:
            if j >= NUMBERS:
                if point[j] != row[j]:
                    # Two categories differ in two one-hot columns, or in one if either is unknown.
                    count = 1 if point[j] == UNKNOWN or row[j] == UNKNOWN else 2
                    total = max(total, 1) if POWER == math.inf else total + count
                    if total > limit:
                        break
                continue
        if POWER == 0:
            if point[j] == row[j]:
                continue
            total += 1
        elif POWER == 2:
            gap = point[j] - row[j]
            total += gap * gap / DIVISORS[j] if RAW else gap * gap
        else:
            gap = (point[j] - row[j]) / DIVISORS[j] if RAW else point[j] - row[j]
            if gap < 0:  # This is quicker than calling `abs`.
                gap = -gap
            if POWER == 1:
                total += gap
            elif POWER == math.inf:
                if gap <= total:
                    continue
                total = gap
            else:
                try:
                    total += gap**POWER
                except OverflowError:
                    return float("inf")
        if total > limit:
            break
    # Making a float is quicker here than not making one: MicroPython's search for free memory
    # starts at the last small object that it made.
    return total + 0.0


def by_slices(point: Row, row: Row, limit: float, columns: Any) -> float:
    """Like `by_columns` for all columns. Here `columns` is the point, cut into slices."""
    values = iter(row)
    total: float = 0
    for part in columns:
        if POWER == 0:
            total += sum(map(operator.ne, part, values))
        else:
            total += sum(map(abs, map(operator.sub, part, values)))
        if total > limit:
            break
    return total


def insert(items: list[Any], item: Any) -> None:
    """Add an item to a sorted list."""
    if K < 10 and not TIES:
        items.append(item)
        items.sort()
    else:
        # MicroPython has no `bisect`, and its sort is very slow on a long list that is sorted.
        low, high = 0, len(items)
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if item < items[middle] else (middle + 1, high)
        items.insert(low, item)
