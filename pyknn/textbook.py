"""k-nearest neighbours, one step at a time, over plain lists.

This is `classify0` from chapter 2 of Machine Learning in Action (Peter Harrington), under
the book's variable names. Part 1 is the algorithm and part 2 its steps; part 3 can wait.
The file needs only `math`, so it works when copied out alone, on MicroPython too.
"""

import math

TYPE_CHECKING = False  # MicroPython has no `typing`; only a type checker reads this block.
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    Row = list[float]
    Matrix = list[Row]


# Part 1: the algorithm


def classify0(inX: "Iterable[float]", dataSet: "Any", labels: "Iterable[Any]", k: int) -> "Any":
    """Return the commonest label among the k rows of dataSet that are nearest to inX.

    >>> group, labels = createDataSet()
    >>> classify0([0, 0], group, labels, 3)
    'B'
    """
    inX, dataSet, labels, k = check_inputs(inX, dataSet, labels, k)

    dataSetSize = len(dataSet)
    diffMat = subtract(tile(inX, (dataSetSize, 1)), dataSet)
    sqDiffMat = square(diffMat)
    sqDistances = row_sums(sqDiffMat)
    distances = sqrt(sqDistances)
    sortedDistIndicies = argsort(distances)
    voteIlabels = [labels[i] for i in sortedDistIndicies[:k]]
    classCount = count_votes(voteIlabels)
    sortedClassCount = sort_votes(classCount, voteIlabels)

    for i in sortedDistIndicies[:k]:
        check_distance(distances[i], inX, dataSet[i], i)
    return sortedClassCount[0][0]


def createDataSet() -> "tuple[Matrix, list[str]]":
    """Return the book's four points and their labels.

    >>> createDataSet()
    ([[1.0, 1.1], [1.0, 1.0], [0.0, 0.0], [0.0, 0.1]], ['A', 'A', 'B', 'B'])
    """
    return [[1.0, 1.1], [1.0, 1.0], [0.0, 0.0], [0.0, 0.1]], ["A", "A", "B", "B"]


def autoNorm(dataSet: "Any") -> "tuple[Matrix, Row, Row]":
    """Bring every column into 0..1, so that no column outweighs the rest by its units.

    NumPy: (dataSet - dataSet.min(0)) / (dataSet.max(0) - dataSet.min(0))

    >>> autoNorm([[0, 7], [5, 7], [20, 7]])
    ([[0.0, 0.0], [0.25, 0.0], [1.0, 0.0]], [20.0, 0.0], [0.0, 7.0])
    """
    dataSet = check_matrix(dataSet)
    minVals = [min(column) for column in zip(*dataSet)]
    maxVals = [max(column) for column in zip(*dataSet)]
    ranges = check_ranges(subtract([maxVals], [minVals])[0])
    normDataSet = [rescale(row, minVals, ranges) for row in dataSet]
    return normDataSet, ranges, minVals


# Part 2: the steps


def tile(row: "Sequence[float]", reps: "tuple[int, int]") -> "Matrix":
    """Repeat a row reps[0] times downwards and reps[1] times across. NumPy: tile(row, reps)

    >>> tile([1, 2], (3, 1))
    [[1, 2], [1, 2], [1, 2]]
    """
    down, across = reps
    return [list(row) * across for _ in range(down)]


def subtract(a: "Matrix", b: "Matrix") -> "Matrix":
    """Subtract cell by cell. NumPy: a - b

    >>> subtract([[5, 5], [5, 5]], [[1, 2], [3, 4]])
    [[4, 3], [2, 1]]
    """
    return [[x - y for x, y in zip(row_a, row_b)] for row_a, row_b in zip(a, b)]


def square(matrix: "Matrix") -> "Matrix":
    """Multiply each cell by itself. NumPy: matrix ** 2

    >>> square([[-3, 4]])
    [[9, 16]]
    """
    return [[x * x for x in row] for row in matrix]


def row_sums(matrix: "Matrix") -> "Row":
    """Add up each row. NumPy: matrix.sum(axis=1)

    >>> row_sums([[9, 16], [1, 2]])
    [25.0, 3.0]
    """
    return [add_up(row) for row in matrix]


def sqrt(values: "Row") -> "Row":
    """Take the square root of each value. NumPy: values ** 0.5

    >>> sqrt([25, 4])
    [5.0, 2.0]
    """
    return [math.sqrt(value) for value in values]


def argsort(values: "Row") -> "list[int]":
    """List the positions of the values, smallest first. NumPy: values.argsort(kind="stable")

    >>> argsort([0.7, 0.2, 0.7, 0.1])
    [3, 1, 0, 2]
    """
    # Pairs sort by value and then by position, so of two equal values the earlier wins.
    pairs = sorted((value, position) for position, value in enumerate(values))
    return [position for _, position in pairs]


def itemgetter(i: int) -> "Callable[[Any], Any]":
    """Make a function that picks out item i. The book: operator.itemgetter(i)

    >>> itemgetter(1)(("B", 2))
    2
    """
    return lambda items: items[i]


def count_votes(labels: "Iterable[Any]") -> "dict[Any, int]":
    """Count how often each label occurs. NumPy: unique(labels, return_counts=True)

    >>> count_votes(["B", "B", "A"])
    {'B': 2, 'A': 1}
    """
    counts: "dict[Any, int]" = {}
    for label in labels:
        counts[label] = counts.get(label, 0) + 1
    return counts


def sort_votes(counts: "dict[Any, int]", labels: "Sequence[Any]" = ()) -> "list[tuple[Any, int]]":
    """List (label, count), most votes first. The book: sorted(key=itemgetter(1), reverse=True)

    A tie goes to the label that voted first. MicroPython's dicts forget which that was, so
    `labels` gives the order of voting; without it the order of `counts` stands in.

    >>> sort_votes({"C": 1, "A": 1, "B": 2})
    [('B', 2), ('C', 1), ('A', 1)]
    """
    first_vote: "dict[Any, int]" = {}
    for turn, label in enumerate(labels or counts):
        first_vote.setdefault(label, turn)
    label_of, count_of = itemgetter(0), itemgetter(1)
    return sorted(counts.items(), key=lambda pair: (-count_of(pair), first_vote[label_of(pair)]))


def rescale(row: "Iterable[float]", minVals: "Row", ranges: "Row") -> "Row":
    """Scale one row; a constant column becomes 0. NumPy: (row - minVals) / ranges

    >>> rescale([15, 9], minVals=[0, 7], ranges=[20, 0])
    [0.75, 0.0]
    """
    return [(x - low) / span if span else 0.0 for x, low, span in zip(row, minVals, ranges)]


# Part 3: the fine print, which keeps the last bit right and refuses bad input


def add_up(terms: "Row") -> float:
    """Add numbers in NumPy's order: long rows in halves, short ones in eight running sums.

    Floats round after every addition, so the order of adding changes the last bit of a sum,
    and that bit decides between rows that are almost equally near. The built-in `sum` has
    another order, which even differs between Python versions.
    """
    count = len(terms)
    if count > 128:
        half = count // 16 * 8
        return add_up(terms[:half]) + add_up(terms[half:])
    total = 0.0
    whole = count // 8 * 8
    if whole:
        sums = terms[:8]
        for i in range(8, whole):
            sums[i % 8] += terms[i]
        a, b, c, d, e, f, g, h = sums
        total += ((a + b) + (c + d)) + ((e + f) + (g + h))
    for term in terms[whole:]:
        total += term
    return total


def check_inputs(
    inX: "Any", dataSet: "Any", labels: "Any", k: "Any"
) -> "tuple[Row, Matrix, list[Any], int]":
    """Return clean copies of classify0's arguments, or raise an error that names the fault."""
    rows = check_matrix(dataSet)
    names = list(getattr(dataSet, "columns", ()))
    if hasattr(inX, "keys") and len(inX) == len(set(names)) and set(inX.keys()) == set(names):
        inX = [inX[name] for name in names]  # Where both have names, those count.
    query = check_row(inX, "the query", len(rows[0]))
    return query, rows, check_labels(labels, len(rows)), check_k(k, len(rows))


def check_matrix(dataSet: "Any") -> "Matrix":
    rows: "Matrix" = []
    for i, row in enumerate(items_of(dataSet, "the data")):
        rows.append(check_row(row, f"row {i}", len(rows[0]) if rows else 0))
    if not rows:
        raise ValueError("the data has no rows; give at least one")
    return rows


def check_row(row: "Any", name: str, width: int) -> "Row":
    """Return a row as Python floats. A width of 0 allows any length."""
    numbers: "Row" = []
    for value in items_of(row, name):
        try:
            numbers.append(check_number(value))
        except (TypeError, ValueError) as error:
            raise type(error)(f"{name}, column {len(numbers)}: {error}")
    if not numbers:
        raise ValueError(f"{name} is empty; give it at least one column")
    if width and len(numbers) != width:
        raise ValueError(f"{name} has {len(numbers)} columns; give it {width}, like the data")
    return numbers


def check_number(value: "Any") -> float:
    if isinstance(value, (str, bytes, bytearray)):
        raise ValueError(f"{repr(value)[:40]} is text; convert it to a number or drop the column")
    try:
        if "complex" in type(value).__name__:  # NumPy's would give float() their real part.
            raise TypeError
        number = float(value)
    except OverflowError:
        raise ValueError("the number is too large for a 64-bit float; rescale the column")
    except TypeError:
        raise TypeError(f"{repr(value)[:40]} is not a real number; give flat rows of numbers")
    if not math.isfinite(number):
        raise ValueError(f"{number}: NaN and infinity have no distance; fill it or drop the row")
    if abs(number) >= 2.0**53 and int(value) != int(number):
        raise ValueError(f"a 64-bit float cannot hold {value} exactly; subtract an offset first")
    return number


def check_labels(labels: "Any", count: int) -> "list[Any]":
    checked = list(items_of(labels, "the labels"))
    if len(checked) != count:
        raise ValueError(f"there are {len(checked)} labels for {count} rows; give one for each")
    for i, label in enumerate(checked):
        try:
            hash(label)
            missing = bool(label != label)  # Only NaN differs from itself.
        except TypeError:
            raise TypeError(f"row {i}: {repr(label)[:40]} cannot be a label; use text or a number")
        if missing:
            raise ValueError(f"row {i}: the label is NaN; fill it or drop the row")
    return checked


def check_k(k: "Any", count: float) -> int:
    if isinstance(k, bool) or not (isinstance(k, (int, float)) or hasattr(k, "__index__")):
        raise TypeError(f"k is {repr(k)[:40]}; give an integer")
    if isinstance(k, float) or k < 1:
        raise ValueError(f"k is {k}; give an integer of 1 or more")
    if k > count:
        raise ValueError(f"k is {k}, but there are only {count} rows to choose from; lower k")
    return int(k)


def check_ranges(ranges: "Row") -> "Row":
    for j, span in enumerate(ranges):
        if math.isinf(span):
            raise ValueError(f"column {j}: its range overflows a 64-bit float; divide it first")
    return ranges


def check_distance(
    distance: float, query: "Any", row: "Any", i: int, least: float = math.ldexp(1.0, -511)
) -> None:
    """Refuse a neighbour whose squared distance overflowed, or fell below 2**-1022."""
    if math.isinf(distance) or distance < least:
        gaps = [abs(x - y) for x, y in zip(query, row)]
        if max(gaps) > 0:
            fault = "overflows" if math.isinf(distance) else "underflows"
            place = f"row {i}, column {gaps.index(max(gaps))}"
            raise ValueError(f"{place}: the distance {fault} a 64-bit float; rescale the data")


def items_of(items: "Any", name: str) -> "Any":
    """Walk through a table's rows or a row's values, whatever holds them."""
    if hasattr(items, "itertuples"):  # Looping over a DataFrame would give its column names.
        items = items.itertuples(index=False, name=None)
    elif hasattr(items, "tolist"):
        items = items.tolist()
    if not isinstance(items, (dict, set)):  # These have no order to match columns by.
        try:
            return iter(items)
        except TypeError:
            pass
    raise TypeError(f"{name} must be a list or another sequence, not {type(items).__name__}")
