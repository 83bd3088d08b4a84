"""How far rounding can move a distance that is worked out in the straightforward way.

Each operation is off by a factor of at most 1 + u, where u is the format's unit roundoff, so n of
them are off by at most n * u / (1 - n * u). Over d columns, added in any order, n is:

    Chebyshev  1, the subtraction.
    Manhattan  d: the subtraction and d - 1 additions.
    Euclidean  (d + 4) / 2. Squaring doubles the subtraction's 1 and adds 1, the sum adds d - 1,
               and the root halves all that and adds 1.
    cosine     1 - a.b / (|a| |b|) cancels, so its error does not shrink with the distance: d for
               the dot product, d + 4 for dividing by the lengths, and 2 for the subtraction. Half
               the squared distance between unit rows is off by 2 * d + 8 at a distance of 1, and
               twice that at 2. An absolute 2 * d + 8 plus a relative d + 4 covers both.

Nothing is allowed for overflow, underflow or |a|**2 - 2 a.b + |b|**2: those are faults to find.
"""

from __future__ import annotations

from fractions import Fraction

from .exact import METRICS, distance_of

UNIT_ROUNDOFF = {"exact": Fraction(0), "float64": Fraction(1, 2**53), "float32": Fraction(1, 2**24)}


class Tolerance:
    def __init__(self, metric: str, precision: str, width: int) -> None:
        check_choices(metric, precision)
        roundings = {
            "chebyshev": Fraction(1),
            "manhattan": Fraction(width),
            "euclidean": Fraction(width + 4, 2),
            "cosine": Fraction(width + 4),
        }[metric]
        first_order = roundings * UNIT_ROUNDOFF[precision]
        self.metric = metric
        self.relative = first_order / (1 - first_order)
        self.absolute = 2 * self.relative if metric == "cosine" else Fraction(0)
        self._power = 2 if metric == "euclidean" else 1
        self._least = (1 - self.relative) ** self._power
        self._most = (1 + self.relative) ** self._power

    def bounds(self, key: Fraction) -> tuple[Fraction, Fraction]:
        """The least and the most that a row's computed distance (squared, if Euclidean) can be."""
        if not self.absolute:
            return key * self._least, key * self._most
        distance = Fraction(distance_of(self.metric, key))
        return distance * self._least - self.absolute, distance * self._most + self.absolute

    def separates(self, near: Fraction, far: Fraction) -> bool:
        """True if no rounding can make the key `far` seem as near as the key `near`."""
        return near < far and self.bounds(near)[1] < self.bounds(far)[0]

    def allows(self, key: Fraction, distance: Fraction) -> bool:
        """True if rounding can explain that a row with this key was reported at `distance`."""
        low, high = self.bounds(key)
        return low <= distance * abs(distance) ** (self._power - 1) <= high


def check_choices(metric: object, precision: object) -> None:
    if metric not in METRICS:
        raise ValueError(f"metric is {metric!r:.40}; use one of {', '.join(METRICS)}")
    if precision not in tuple(UNIT_ROUNDOFF):
        raise ValueError(f"precision is {precision!r:.40}; use one of {', '.join(UNIT_ROUNDOFF)}")
