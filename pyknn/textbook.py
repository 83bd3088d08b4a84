"""k-nearest neighbours, one step at a time, over plain lists.

The idea: things that are alike tend to have the same label. So to label a new point, find the k
known points that are nearest to it, and let them vote. The distance between points a and b is the
length of the straight line that joins them, called the Euclidean distance:

    sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + ...)

This is chapter 2 of Machine Learning in Action (Peter Harrington), under the book's names. The
file needs only `math`, so it works when copied out alone, on MicroPython too.
"""

import math

TYPE_CHECKING = False  # Only a type checker reads this block.
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Row = list[float]
    Matrix = list[Row]
    Check = Callable[[Any], float]


def classify0(inX: "Any", dataSet: "Any", labels: "Any", k: int) -> "Any":
    """Return the commonest label among the k rows of dataSet that are nearest to inX.

    inX      the point to label: a list of numbers
    dataSet  the known points, one in each row, with as many columns as inX
    labels   the label of each row of dataSet
    k        how many rows get a vote

    >>> group, labels = createDataSet()
    >>> classify0([0, 0], group, labels, 3)
    'B'
    """
    inX, dataSet, labels, k = check_inputs(inX, dataSet, labels, k)

    # 1. Measure the distance from inX to every row.
    dataSetSize = len(dataSet)
    diffMat = subtract(tile(inX, (dataSetSize, 1)), dataSet)
    sqDiffMat = square(diffMat)
    sqDistances = row_sums(sqDiffMat)
    distances = sqrt(sqDistances)

    # 2. Sort the row numbers, nearest first.
    sortedDistIndicies = argsort(distances)

    # 3. Take the k nearest rows. Each gives its label one vote.
    classCount: "dict[Any, int]" = {}
    for i in range(k):
        voteIlabel = labels[sortedDistIndicies[i]]
        classCount[voteIlabel] = classCount.get(voteIlabel, 0) + 1

    # 4. The vote: the label with most votes wins. In a tie, the label with the nearest row wins.
    neighbours = sortedDistIndicies[:k]
    sortedClassCount = sort_votes(classCount, [labels[row] for row in neighbours])
    for row in neighbours:
        check_distance(distances[row], inX, dataSet[row], row)
    check_order(neighbours, sqDistances)
    return sortedClassCount[0][0]


def createDataSet() -> "tuple[Matrix, list[str]]":
    """Return the book's four points and their labels."""
    return [[1.0, 1.1], [1.0, 1.0], [0.0, 0.0], [0.0, 0.1]], ["A", "A", "B", "B"]


def autoNorm(dataSet: "Any") -> "tuple[Matrix, Row, Row]":
    """Bring every column into 0..1, so that a column of large numbers cannot outweigh the others.

    Return the scaled rows, the range of each column, and the minimum of each column.

    >>> autoNorm([[0, 7], [5, 7], [20, 7]])
    ([[0.0, 0.0], [0.25, 0.0], [1.0, 0.0]], [20.0, 0.0], [0.0, 7.0])
    """
    dataSet = check_matrix(dataSet)
    columns = range(len(dataSet[0]))
    minVals = [min(row[j] for row in dataSet) for j in columns]
    maxVals = [max(row[j] for row in dataSet) for j in columns]
    ranges = [high - low for high, low in zip(maxVals, minVals)]
    for j, span in enumerate(ranges):
        if math.isinf(span):
            raise ValueError(f"column {j}: its range overflows {FLOAT}; divide it first")
    normDataSet = [rescale(row, minVals, ranges) for row in dataSet]
    return normDataSet, ranges, minVals


# The steps. A matrix is a list of rows.


def tile(row: "Row", reps: "tuple[int, int]") -> "Matrix":
    """Repeat a row reps[0] times downwards and reps[1] times across. NumPy: tile(row, reps)"""
    down, across = reps
    return [list(row) * across for _ in range(down)]


def subtract(a: "Matrix", b: "Matrix") -> "Matrix":
    """Subtract cell by cell. NumPy: a - b"""
    if [len(row) for row in a] != [len(row) for row in b]:
        raise ValueError("the two matrices differ in shape; use tile to repeat a row first")
    return [[x - y for x, y in zip(row_a, row_b)] for row_a, row_b in zip(a, b)]


def square(matrix: "Matrix") -> "Matrix":
    """Multiply each cell by itself. NumPy: matrix ** 2"""
    return [[x * x for x in row] for row in matrix]


def row_sums(matrix: "Matrix") -> "Row":
    """Add up each row. NumPy: matrix.sum(axis=1)"""
    return [add_up(row) for row in matrix]


def sqrt(values: "Row") -> "Row":
    """Take the square root of each value. NumPy: values ** 0.5"""
    return [math.sqrt(value) for value in values]


def argsort(values: "Row") -> "list[int]":
    """List the positions of the values, smallest first. NumPy: values.argsort(kind="stable")

    >>> argsort([0.7, 0.2, 0.7, 0.1])
    [3, 1, 0, 2]
    """
    # If two values are equal, their positions decide, so the earlier value comes first.
    return sorted(range(len(values)), key=lambda i: (values[i], i))


def itemgetter(i: int, *more: int) -> "Callable[[Any], Any]":
    """Make a function that picks out item i, or several items. The book: operator.itemgetter(i)

    >>> itemgetter(1)(["A", 2, 0]), itemgetter(1, 2)(["A", 2, 0])
    (2, (2, 0))
    """
    return lambda items: tuple(items[j] for j in (i,) + more) if more else items[i]


def count_votes(labels: "Any") -> "dict[Any, int]":
    """Count how often each label occurs. This is step 3 of classify0, as a function."""
    counts: "dict[Any, int]" = {}
    for label in labels:
        counts[label] = counts.get(label, 0) + 1
    return counts


def sort_votes(counts: "dict[Any, int]", labels: "Any" = ()) -> "list[tuple[Any, int]]":
    """List (label, count), most votes first. The book: sorted(key=itemgetter(1), reverse=True)

    `labels` are the votes in the order in which they were cast. If two labels have the same count,
    the label that got its first vote earlier wins. The book leaves that to the order of the dict,
    but MicroPython's dicts have no order. So a third item, the priority, is sorted on too.

    >>> sort_votes({"A": 1, "B": 2, "C": 1}, ["C", "B", "A", "B"])
    [('B', 2), ('C', 1), ('A', 1)]
    """
    priority: "dict[Any, int]" = {}
    for turn, label in enumerate(labels or counts):
        priority.setdefault(label, -turn)
    votes = [(label, count, priority[label]) for label, count in counts.items()]
    sortedVotes = sorted(votes, key=itemgetter(1, 2), reverse=True)
    return [(label, count) for label, count, _ in sortedVotes]


def rescale(row: "Any", minVals: "Row", ranges: "Row") -> "Row":
    """Scale one row; a constant column becomes 0. NumPy: (row - minVals) / ranges"""
    return [(x - low) / span if span else 0.0 for x, low, span in zip(row, minVals, ranges)]


# The lesson ends here. The rest keeps the last digit right, and refuses bad input.

# How many binary digits a float has here: 53 on a PC, and 24 or 22 on most boards.
PRECISION = next(digits for digits in range(99) if 2.0**digits + 1 == 2.0**digits)
IS_BOARD = PRECISION < 53
FLOAT = f"a {PRECISION + 8 if IS_BOARD else 64}-bit float"
# A float that is smaller than this has lost some of its digits. That is called underflow.
TINY = math.ldexp(1.0, -126 if IS_BOARD else -1022)


def add_up(terms: "Row") -> float:
    """Like `sum`, but in NumPy's order. Floats round at each addition, so the order matters."""
    count = len(terms)
    if count > 128:
        half = count // 16 * 8
        return add_up(terms[:half]) + add_up(terms[half:])
    total, whole = 0.0, count // 8 * 8
    if whole:
        a, b, c, d, e, f, g, h = terms[:8]  # There are eight sums. Each takes every eighth term.
        for i in range(8, whole, 8):
            a, b, c, d = a + terms[i], b + terms[i + 1], c + terms[i + 2], d + terms[i + 3]
            e, f, g, h = e + terms[i + 4], f + terms[i + 5], g + terms[i + 6], h + terms[i + 7]
        total += ((a + b) + (c + d)) + ((e + f) + (g + h))
    for term in terms[whole:]:
        total += term
    return total


def check_inputs(inX: "Any", dataSet: "Any", labels: "Any", k: "Any") -> "Any":
    """Return clean copies of classify0's arguments, or raise an error that names the fault."""
    rows = check_matrix(dataSet)
    query = check_row(inX, "the query", len(rows[0]))
    return query, rows, check_labels(labels, len(rows)), check_k(k, len(rows))


def check_matrix(dataSet: "Any") -> "Matrix":
    """Return the rows as lists of floats. All rows must be as long as the first row."""
    rows: "Matrix" = []
    for i, row in enumerate(as_list(dataSet, "the data")):
        rows.append(check_row(row, f"row {i}", len(rows[0]) if rows else 0))
    if not rows:
        raise ValueError("the data has no rows; give at least one")
    return rows


def check_number(value: "Any") -> float:
    """Return a value as a float, or refuse it if a float cannot stand for it."""
    if type(value) is float and math.isfinite(value):
        return value
    if isinstance(value, (str, bytes, bytearray)):
        raise ValueError(f"{repr(value)[:40]} is text; convert it to a number or drop the column")
    try:
        number = float(None if kind_of(value) in "cmM" else value)  # type: ignore[arg-type]
    except OverflowError:
        raise ValueError(f"the number is too large for {FLOAT}; rescale the column")
    except (TypeError, ValueError):
        raise TypeError(f"{repr(value)[:40]} is not a real number; give flat rows of numbers")
    if not math.isfinite(number):
        raise ValueError(f"{number}: NaN and infinity have no distance; fill it or drop the row")
    if abs(number) >= 2.0**PRECISION and int(value) != int(number):
        raise ValueError(f"{FLOAT} cannot hold {value} exactly; subtract an offset first")
    return number


def check_row(row: "Any", name: str, width: int, check: "Check" = check_number) -> "Row":
    """Return a row as numbers that have passed `check`. A width of 0 allows any length."""
    numbers: "Row" = []
    for value in as_list(row, name):
        try:
            numbers.append(check(value))
        except (TypeError, ValueError) as error:
            raise type(error)(f"{name}, column {len(numbers)}: {error}")
    if not numbers:
        raise ValueError(f"{name} is empty; give it at least one column")
    if width and len(numbers) != width:
        raise ValueError(f"{name} has {len(numbers)} columns; give it {width}, like the data")
    return numbers


def check_labels(labels: "Any", count: int) -> "list[Any]":
    """Return the labels in a new list. There must be one for each of `count` rows."""
    checked = as_list(labels, "the labels")
    if len(checked) != count:
        raise ValueError(f"there are {len(checked)} labels for {count} rows; give one for each")
    for i, label in enumerate(checked):
        # Two equal PyTorch tensors would count as two classes, so take the value out of a tensor.
        if hasattr(label, "item") and kind_of(label) == "?":
            label = checked[i] = label.item()
        try:
            hash(label)
            is_nan = bool(label != label)
        except TypeError:
            raise TypeError(f"row {i}: {repr(label)[:40]} cannot be a label; use text or a number")
        if is_nan or (label is None and hasattr(labels, "__array__")):
            raise ValueError(f"row {i}: the label is NaN or missing; fill it or drop the row")
    return checked


def check_k(k: "Any", count: float) -> int:
    """Return k as an int. It must be a whole number from 1 to `count`."""
    if isinstance(k, bool) or not (isinstance(k, (int, float)) or hasattr(k, "__index__")):
        raise TypeError(f"k is {repr(k)[:40]}; give an integer")
    if isinstance(k, float) or k < 1:
        raise ValueError(f"k is {k}; give an integer of 1 or more")
    if k > count:
        raise ValueError(f"k is {k}, but there are only {count} rows to choose from; lower k")
    return int(k)


def check_distance(distance: float, query: "Row", row: "Row", i: int) -> None:
    """Refuse a neighbour whose squared distance was too large or too small for a float."""
    if row != query and (math.isinf(distance) or distance < math.sqrt(TINY)):
        j = argsort([-abs(x - y) for x, y in zip(query, row)])[0]
        cause = "overflows" if math.isinf(distance) else "underflows"
        raise ValueError(f"row {i}, column {j}: the distance {cause} {FLOAT}; rescale the data")


def check_order(neighbours: "list[int]", sqDistances: "Row") -> None:
    """Refuse neighbours that a board's square root has put in the wrong order.

    On a board, 9,000,002 and 9,000,003 have the same square root, so the farther row may come
    first. A PC tells such numbers apart, and never raises this error.
    """
    for row, smallest in zip(neighbours, sorted(sqDistances)):
        if sqDistances[row] <= 2**24 and sqDistances[row] - smallest >= 1:
            cause = f"{FLOAT} cannot tell its distance from the distance of a nearer row"
            raise ValueError(f"row {row}: {cause}; use a model from pyknn.export")


def as_list(items: "Any", name: str) -> "list[Any]":
    """Return the items in a new list. Sets, dicts and DataFrames do not give them in order."""
    if hasattr(items, "tolist") and kind_of(items) not in "mM":
        items = items.tolist()
    if not (isinstance(items, set) or hasattr(items, "keys") or hasattr(items, "columns")):
        try:
            return list(items)
        except TypeError:
            pass
    kind = str(type(items)).split("'")[1].split(".")[-1]  # RestrictedPython forbids `__name__`.
    raise TypeError(f"{name} must be a list or another sequence, not {kind}")


def kind_of(value: "Any") -> "Any":
    """Return NumPy's letter for the type of a value, or "?" if the value is not from NumPy.

    NumPy would silently turn complex numbers (c) and times (m and M) into plain numbers.
    """
    return getattr(getattr(value, "dtype", None), "kind", "?")
