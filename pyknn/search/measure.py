"""A metric as search needs it: the deciding distance, a quick stand-in, and their margin."""

from __future__ import annotations

import math
from operator import sub

from .. import metrics

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..metrics import Row

    Distance = Callable[[Row, Row], float]

METRICS = ("minkowski", "euclidean", "manhattan", "chebyshev", "hamming", "cosine")
ALIASES = {"l1": "manhattan", "cityblock": "manhattan", "l2": "euclidean"}
NAMED_POWERS = {1.0: "manhattan", 2.0: "euclidean", math.inf: "chebyshev"}


class Measure:
    """`distance` decides. `rough` is quicker and only shortlists.

    If rough(a) > rough(b) * stretch + slack, then distance(a) > distance(b). Proof: over d
    columns either function rounds fewer than d + 4 times on the way to its result, and never
    subtracts rounded values, so it is within a factor 1 + (d + 4) * 2**-53 of the truth. The
    comparison holds four such errors, and `stretch` allows for eight. Underflow adds less than
    d times the smallest trustworthy distance, which `slack` covers. An overflowed distance
    only moves a row further back, and is refused if the row is returned.
    """

    def __init__(self, metric: Any, p: Any, width: int) -> None:
        self.p = check_p(p) if metric == "minkowski" else 2.0
        self.name = name_of(metric, self.p)
        self.distance: Distance = self._deciding_function(metric)
        self.rough: Distance = STAND_INS.get(self.name, self.distance)
        # Below `least`, the sum inside the distance has fallen under 2**-1022 and lost digits.
        self.least = {
            "euclidean": 2.0**-511,
            "cosine": 2.0**-1023,
            "minkowski": 2.0 ** (-1022 / self.p),
        }.get(self.name, 0.0)
        self.is_exact = self.name in ("chebyshev", "hamming", "callable")
        self.keeps_all_ties = False  # If False, search may leave out a tied row that cannot win.
        self.stretch = 1.0 if self.is_exact else 1 + (width + 4) * 2.0**-50 / min(self.p, 1)
        self.slack = (width + 4) * self.to_rough(self.least)
        if self.name == "minkowski":  # `pow` is not exactly rounded, and 1 / p is rounded too.
            self.stretch += 2.0**-40

    def _deciding_function(self, metric: Any) -> Distance:
        if self.name == "callable":
            return lambda a, b: check_result(metric(a, tuple(b)))
        if self.name == "minkowski":
            return lambda a, b: metrics.minkowski(a, b, self.p)
        function: Distance = getattr(metrics, self.name)
        return function

    def widen(self, factor: float, slack: float) -> None:
        """Make shortlists hold every row within this further margin too, tied ones included."""
        self.stretch *= factor
        self.slack += slack
        self.is_exact, self.keeps_all_ties = False, True

    def to_rough(self, distance: float) -> float:
        """Express a distance on the scale of `rough`; only cosine has another."""
        return math.sqrt(2 * distance) if self.name == "cosine" else distance


def rough_manhattan(a: Row, b: Row) -> float:
    total: float = sum(map(abs, map(sub, a, b)))
    return total


STAND_INS: dict[str, Distance] = {
    "euclidean": math.dist,
    "cosine": math.dist,
    "manhattan": rough_manhattan,
}


def name_of(metric: Any, p: float) -> str:
    if callable(metric):
        return "callable"
    if metric not in (*METRICS, *ALIASES):
        raise ValueError(f"metric is {metric!r}; use a callable or one of {', '.join(METRICS)}")
    return (
        NAMED_POWERS.get(p, "minkowski") if metric == "minkowski" else ALIASES.get(metric, metric)
    )


def check_p(p: Any) -> float:
    if isinstance(p, bool) or not hasattr(p, "__float__"):
        raise TypeError(f"p is {p!r}; give a number above 0")
    if not p > 0:
        raise ValueError(f"p is {p}; give a number above 0")
    return float(p)


def check_result(distance: Any) -> float:
    if not hasattr(distance, "__float__") or not 0 <= distance < math.inf:
        raise ValueError(f"the metric returned {distance!r}; return a finite number, 0 or more")
    return float(distance)
