"""Make the test cases for vector stores: random histories of calls, and tests of tags."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random

from .families import Families, around
from .metrics import Rules
from .stores import History, Step

SMALL_SIZES = (1, 2, 3, 4, 6, 10, 20)
LARGE_SIZES = (64, 1024, 256, 32, 128, 512, 16, 100, 2048, 64, 256, 32, 128, 1000, 4096)
CALLS = 36  # How many random calls a history has.
MAX_K = 4000  # Some stores refuse a k of over 4,096.
FIRST_IDS = (0, 0, 0, 1, 2**31 - 2, 2**53 - 1)  # Large ids do not fit in an int32 or in a float.
# A value is a random integer times a scale. These are pairs of (the largest integer, the scale).
# Small integers give many ties and duplicates.
SPREADS = ((2, 1), (2, 1), (99, 1), (9999, 0.001), (99, 2.0**-24))

TEXT = "the-quick-brown-fox-jumps"
# The tags in one group are easy to confuse with each other.
TAG_GROUPS = [
    *([TEXT[:n], TEXT[: n + 1], TEXT[:n] + "!", TEXT[: n + 3]] for n in range(21)),
    ["a", "A", "b", "B", "a ", " a", " ", ""],
    ["1", "01", "1.0", "9", "10", "-1", "0", "None", "null"],
    ["it's", "it''s", "its", '"a"', "a", "a\\", "a\\\\"],
    ["a%", "a_", "a*", "a.", "ab", "a,b", "a b", "a\tb", "a\nb"],
    ["e", "\xe9", "e\u0301", "\xc9", "?", "ss", "\xdf", "z"],
    ["猫", "犬", "猫" * 4, "猫" * 4 + "犬", "кот", "\uff21", "\U0001f600", "\U0001f601"],
    [start * "x" + end for start, end in product((40, 300), ("", "a", "b"))],
]


def tag_histories(rules: Rules, operators: Sequence[str], upkeep: list[str]) -> Iterator[History]:
    """Yield a history for each group of tags and each operator, which filters by every tag.

    `upkeep` lists which of the methods "reopen" and "compact" the store has.
    """
    for tags, operator in product(TAG_GROUPS, operators):
        vector = tuple(Families(rules).in_format([[1, 2]], 1)[0])
        added = [Step(1, "add", id, vector, tag) for id, tag in enumerate(tags)]
        later = [Step(0, "search", 0, vector, "", len(tags), (operator, tag)) for tag in tags]
        if upkeep:
            later += [Step(0, method) for method in upkeep] + later
        yield History(2, added + [s._replace(call=n) for n, s in enumerate(later, 2)], rules)


def random_history(
    seed: int, sizes: Sequence[int], rules: Rules, operators: Sequence[str], upkeep: list[str]
) -> History:
    """Return a history for a store of about one of these sizes. The seed decides which one."""
    families, size = Families(rules), sizes[seed % len(sizes)]
    random = families.random = Random(f"{seed} {size}")
    vectors, first_id = random_vectors(families, size), random.choice(FIRST_IDS)
    tags, steps, search = random.choice(TAG_GROUPS), [], None
    for call, (method, numbers) in enumerate(random_calls(random, size, upkeep), 1):
        if method == "scan":
            steps.append(Step(call, "search", 0, random.choice(vectors), k=min(size + 2, MAX_K)))
        elif method == "search":
            # Sometimes the last search is repeated, since a store may answer it from an old cache.
            if not search or random.random() < 0.7:
                query = search.vector if search and random.random() < 0.3 else vectors[numbers[0]]
                k = random.choice([1, 1, 2, 3, 5, 10, 40, min(size + 2, MAX_K)])
                is_filtered = operators and random.random() < 0.5
                where = (random.choice(operators), random.choice(tags)) if is_filtered else None
                search = Step(call, method, 0, query, k=k, where=where)
            steps.append(search._replace(call=call))
        elif method == "add":
            # An id has only three possible vectors, so a replacement often changes only the tag.
            steps += [
                Step(call, method, first_id + n, random.choice(vectors[n : n + 3]), tag)
                for n, tag in zip(numbers, random.choices(tags, k=len(numbers)))
            ]
        else:
            steps += [Step(call, method, first_id + n) for n in numbers]
    return History(len(vectors[0]), steps, rules)


def random_vectors(families: Families, size: int) -> list[tuple[float, ...]]:
    """Return the vectors for one history, in which a few columns may have a large offset."""
    random = families.random
    width = random.choice((1, 2, 2, 3, 3, 4, 9, 33) if size < 500 else (2, 3))
    largest, scale = random.choice(SPREADS)
    offset = random.choice((0, 0, families.large_offsets[0])) if scale == 1 else 0
    grid = families.grid(size + size // 4 + 5, width, -largest, largest)
    rows = [[x * scale + offset for x in row] for row in grid]
    return list(map(tuple, families.in_format(rows, len(rows))))


def random_calls(random: Random, size: int, upkeep: list[str]) -> Iterator[tuple[str, list[int]]]:
    """Yield each call as (its method, the numbers of the items it is about).

    The method "scan" stands for a search that returns every item.
    """
    numbers = list(range(size + size // 4 + 2))
    # Many bugs need several calls about the same item, so most calls are about these few items.
    favourites = sorted({0, size - 1, size, *random.choices(numbers, k=3)})
    if size not in SMALL_SIZES:  # Fill the store to just below, exactly at, and just over its size.
        for start, end in zip([0, size - 1, size], around([size])):
            yield "add", numbers[start:end]
            yield random.choice([*upkeep, "search"]), [start]
            yield "scan", []
    for method in random.choices(["add", "add", "remove", "search"] * 3 + upkeep * 2, k=CALLS):
        start, count = random.choice(numbers), random.randint(1, len(numbers))
        few = [random.sample(favourites, random.randint(1, 2)) for _ in range(6)]
        yield method, random.choice([*few, numbers[start:], numbers, random.sample(numbers, count)])
        if random.random() < 0.3:
            yield "search", few[0]
    for method in ["scan", *upkeep, "scan"]:
        yield method, [0]
