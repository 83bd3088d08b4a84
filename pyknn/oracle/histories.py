"""Make the test cases for vector stores: random histories of calls, and tests of tags."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random

from .families import Families
from .metrics import Rules
from .stores import History, Step

# A history of size n uses about 2 n items, and a large one crosses both n and 2 n as it grows.
SMALL_SIZES = (1, 1, 2, 2, 3, 5, 10)
LARGE_SIZES = (64, 1024, 256, 32, 128, 512, 16, 50, 2048, 64, 256, 32, 128, 500, 100)
CALLS = 50  # How many random calls a history has.
METHODS = ["add"] * 4 + ["remove"] * 2 + ["search"] * 3 + ["repeat"]
WIDTHS = (1, 2, 2, 3, 3, 4, 9, 33)
MAX_K = 4000  # Some stores refuse a k of over 4,096.
FIRST_IDS = (0, 0, 0, 1, 2**31 - 2, 2**53 - 1)  # Large ids do not fit in an int32 or in a float.
# A value is a random integer, times a scale, plus an offset. Small integers give many ties and
# duplicates. Each spread is (the largest integer, the scale, the offset).
SPREADS = [(2, 1, 0), (99, 1, 0), (2, 1, 0), (9999, 0.001, 0), (99, 2.0**-24, 0)]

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

    `upkeep` lists which of the methods "compact" and "reopen" the store has. If it has any, the
    searches are repeated after those calls.
    """
    (vector,) = map(tuple, Families(rules).in_format([[1]], 1))
    for tags, operator in product(TAG_GROUPS, operators):
        added = [Step("add", id, vector, tag) for id, tag in enumerate(tags)]
        searches = [[Step("search", 0, vector, k=len(tags), where=(operator, x))] for x in tags]
        again = [[Step(method)] for method in upkeep] + searches if upkeep else []
        yield History(1, [added, *searches, *again], rules)


def random_history(
    seed: int, sizes: Sequence[int], rules: Rules, operators: Sequence[str], upkeep: list[str]
) -> History:
    """Return a history of one of these sizes. The seed decides which size."""
    families, size = Families(rules), sizes[seed % len(sizes)]
    random = families.random = Random(f"{seed} {size}")
    # The first histories take only the plainest choices, so most failures are easy to read.
    width = random.choice(WIDTHS[: 2 + seed // 8] if size < 500 else (2, 3))
    high, scale, offset = random.choice([*SPREADS, (9, 1, families.large_offsets[0])][: 1 + seed])
    rows, _, _ = families.problem(2 * size + 4, width, 1, 1, -high, high, [scale], [offset])
    vectors = list(map(tuple, families.in_format(rows, len(rows))))
    first_id, tags = random.choice(FIRST_IDS[: 1 + seed // 2]), random.choice(TAG_GROUPS)
    # Half of the searches have no filter.
    filters = [*product(operators, tags), *[None] * (len(operators) * len(tags) or 1)]

    def step(method: str, n: int, tags: Sequence[str] = tags) -> Step:
        """Return a step about item n, which may get any of these tags."""
        # An item has only three possible vectors, so a replacement often changes only its tag.
        vector = random.choice(vectors[n : n + 3])
        if method == "scan":
            return Step("search", 0, vector, k=min(3 * size + 1, MAX_K))
        if method == "search":
            k = random.choice([1, 1, 2, 3, 5, 10, 40, min(3 * size + 1, 300)])
            return Step(method, 0, vector, k=k, where=random.choice(filters))
        return Step(method, first_id + n, vector, random.choice(tags))

    # One search is repeated again and again, because a store may answer it from an old cache.
    repeated = step("search", 0)
    batches = [
        [repeated] if method == "repeat" else [step(method, n, batch_tags) for n in items]
        for method, items in random_calls(random, size, upkeep)
        # A large batch often has only one tag, as real data does. The other tags are then rare.
        for batch_tags in [tags[:1] if len(items) > 2 and random.random() < 0.7 else tags]
    ]
    return History(width, batches, rules)


def random_calls(random: Random, size: int, upkeep: list[str]) -> Iterator[tuple[str, list[int]]]:
    """Yield each call as (its method, the numbers of the items that it is about).

    There are two special searches: "scan" asks for every item, and "repeat" is always the same.
    """
    items = list(range(2 * size + 2))
    # Many bugs need several calls about the same item, so most calls are about these few items.
    favourites = sorted({0, size - 1, size, *random.choices(items, k=3)})
    if size in LARGE_SIZES:
        # Fill the store to one below its size, then exactly to its size, and then to one above.
        for batch in (items[: size - 1], [size - 1], [size]):
            yield from [("add", batch), ("scan", [0]), *((method, [0]) for method in upkeep)]
        # Then make it grow again, this time while it has a removed item and a replaced item.
        yield from [("remove", [1]), ("add", [2]), ("add", items[size + 1 :]), ("scan", [0])]
    for method in [*random.choices(METHODS + upkeep, k=CALLS), "scan", *upkeep, "scan"]:
        if method not in ("add", "remove"):
            yield method, [random.choice(favourites)]
        elif random.random() < 0.7:
            yield method, random.sample(favourites, random.randint(1, 2))
        else:
            count = random.randint(1, len(items))
            yield method, random.choice([items, items[-count:], random.sample(items, count)])
