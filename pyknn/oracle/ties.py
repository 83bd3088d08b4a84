"""Every way to choose k rows, and to vote, when some rows are tied.

Two rows are tied if their intervals of allowed distances overlap. A set of k rows is valid if no
row outside the set is nearer than a row inside it, unless those two rows are tied.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from fractions import Fraction
from itertools import accumulate, chain, islice
from typing import Union

from .exact import as_integers
from .ranking import Distance

Interval = tuple[Union[int, Fraction], Union[int, Fraction]]  # (the least value, the most value)
Vote = tuple[Hashable, Interval]  # (a label, its weight)
Choice = tuple[list[int], list[int]]  # (the certain rows, the optional rows)

MAX_SUMS = 500_000  # The most sums to keep while looking for tied rows that have a given mean.


def choices(distances: dict[int, Distance], k: int) -> Iterator[Choice]:
    """Yield pairs of (certain rows, optional rows) that together describe all valid sets.

    A valid set is the certain rows of some pair, filled up to k with any of its optional rows.
    There may be several pairs, because A can be tied with B, and B with C, while A is nearer than
    C. Sort the rows by their upper bounds, and look at the first row that a valid set omits. All
    earlier rows are in the set. A later row may be in the set only if it is tied with that row.
    """
    order = sorted(distances, key=lambda i: (distances[i].high, i))
    lows, covered = sorted(distance.low for distance in distances.values()), k - 1
    for first_omitted in range(k):
        reach = distances[order[first_omitted]].high
        # A pair gives new sets only if it covers more rows than the previous pair did.
        if covered < len(order) and lows[covered] <= reach:
            optional = [i for i in order[first_omitted:] if distances[i].low <= reach]
            covered = first_omitted + len(optional)
            yield order[:first_omitted], optional


def inverse_weights(distances: dict[int, Distance], roundoff: Fraction) -> dict[int, Interval]:
    """Return the least and the most that each row can weigh, if a vote counts 1 / distance."""
    spans = {i: (d.value - d.error, d.value + d.error) for i, d in distances.items()}
    if any(far == 0 for _, far in spans.values()):  # Rows at distance zero share the whole vote.
        return {i: (int(far == 0), int(near <= 0)) for i, (near, far) in spans.items()}
    # A distance that may be computed as zero has a weight that is larger than any other.
    huge = 2**200 / min(x for x in chain(*spans.values()) if x > 0)
    return {
        i: ((1 - roundoff) / far, (1 + roundoff) / near if near > 0 else huge)
        for i, (near, far) in spans.items()
    }


def possible_winners(certain: list[Vote], optional: list[Vote], k: int) -> Iterator[Hashable]:
    """Yield each label that can win, alone or in a tie, when k of these votes are counted.

    A label has its best chance if it takes as many of the free places as it can, with its heaviest
    votes. The places that are left must then be filled with the lightest votes of other labels,
    without giving any of those labels a larger total.
    """
    least: dict[Hashable, Fraction | int] = defaultdict(int)
    most: dict[Hashable, Fraction | int] = defaultdict(int)
    spare: dict[Hashable, list[Interval]] = defaultdict(list)
    for label, (low, high) in certain:
        least[label] += low
        most[label] += high
    for label, weight in optional:
        spare[label].append(weight)
    free, to_beat = k - len(certain), max(least.values(), default=0)
    for label in {*most, *spare}:
        own = sorted((high for _, high in spare.get(label, ())), reverse=True)[:free]
        total = most[label] + sum(own)
        harmless_votes = (
            other
            for other, weights in spare.items()
            if other != label
            for added in accumulate(sorted(low for low, _ in weights))
            if least[other] + added <= total
        )
        # Stop counting as soon as there are enough votes, since there may be very many labels.
        if total >= to_beat and len(own) + len(list(islice(harmless_votes, free))) >= free:
            yield label


def can_balance(certain: list[Interval], optional: list[Interval], k: int) -> bool:
    """Say whether k of these terms, among them all the certain terms, can add up to zero."""
    first = (certain + optional)[:k]  # Most code takes the first k rows, so try those first.
    if sum(low for low, _ in first) <= 0 <= sum(high for _, high in first):
        return True
    ends, _ = as_integers(list(chain(*certain, *sorted(optional))))
    lows, highs, start = ends[::2], ends[1::2], len(certain)
    # n terms from term i on add at least totals[i + n] - totals[i], and at most largest[n].
    totals = [0, *accumulate(lows)]
    largest = [0, *accumulate(sorted(highs[start:], reverse=True))]
    # A state is (the next term, how many terms are still needed, the least sum, the most sum).
    stack, seen = [(start, k - start, totals[start], sum(highs[:start]))], set()
    while stack:  # Take or skip each term in turn, as long as the sum can still reach zero.
        state = i, needed, low, high = stack.pop()
        if state in seen or i + needed > len(lows):
            continue
        seen.add(state)
        if len(seen) > MAX_SUMS:
            raise ValueError(
                f"there are too many ways to choose {k - start} of {len(optional)} tied rows; "
                "check the rows instead"
            )
        if low + totals[i + needed] - totals[i] <= 0 <= high + largest[needed]:
            if not needed:
                return True
            stack += (i + 1, needed, low, high), (i + 1, needed - 1, low + lows[i], high + highs[i])
    return False
