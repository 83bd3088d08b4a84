"""The metrics: their reference distances, and one record for each that says how to search it.

A reference distance gives the bits that NumPy gives for the formula in its docstring. Exported
models carry those functions, so they must run on MicroPython.
"""

from __future__ import annotations

import math
from operator import sub

from ..textbook import add_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    Row = Sequence[float]
    Distance = Callable[[Row, Row], float]


def sqeuclidean(a: Row, b: Row) -> float:
    """((a - b) ** 2).sum()"""
    return add_up([(x - y) * (x - y) for x, y in zip(a, b)])


def euclidean(a: Row, b: Row) -> float:
    """sqrt(((a - b) ** 2).sum())"""
    return math.sqrt(sqeuclidean(a, b))


def manhattan(a: Row, b: Row) -> float:
    """abs(a - b).sum()"""
    return add_up([abs(x - y) for x, y in zip(a, b)])


def chebyshev(a: Row, b: Row) -> float:
    """abs(a - b).max()"""
    return max([abs(x - y) for x, y in zip(a, b)])


def hamming(a: Row, b: Row) -> float:
    """(a != b).mean()"""
    return len([x for x, y in zip(a, b) if x != y]) / len(a)


def minkowski(a: Row, b: Row, p: float) -> float:
    """(abs(a - b) ** p).sum() ** (1 / p), to within the platform's `pow`"""
    try:
        return math.pow(add_up([math.pow(abs(x - y), p) for x, y in zip(a, b)]), 1 / p)
    except OverflowError:
        return float("inf")


def cosine(a: Row, b: Row) -> float:
    """((a - b) ** 2).sum() / 2 for unit rows: 1 - cos(angle), but never negative"""
    return sqeuclidean(a, b) / 2


def unit(row: Row) -> list[float]:
    """row / sqrt((row ** 2).sum())"""
    if not any(row):
        raise ValueError("is all zeros and has no angle; drop it or use another metric")
    squares = add_up([x * x for x in row])
    if math.isinf(squares) or squares < math.ldexp(1.0, -1022):
        raise ValueError("has a length that overflows or underflows a 64-bit float; rescale it")
    length = math.sqrt(squares)
    return [x / length for x in row]


def haversine(a: Row, b: Row) -> float:
    """The angle between two points of the unit sphere: 2 * atan2(|a - b|, |a + b|)"""
    y, x = euclidean(a, b), euclidean(a, [-value for value in b])
    for _ in range(4):  # Each turn halves the angle, until a short series is enough.
        x += math.sqrt(x * x + y * y)
    tangent, series = y / x, 0.0
    for n in range(17, 0, -2):
        series = 1 / n - tangent * tangent * series
    return 32 * tangent * series


def great_circle_km(a: Row, b: Row) -> float:
    """On a sphere with the Earth's mean radius, 6371.0088 km."""
    return haversine(a, b) * (63710088 / 10000)  # Not every runtime reads decimals exactly.


def from_radians(row: Row) -> list[float]:
    return on_sphere(row, math.pi / 2, "radians")


def from_degrees(row: Row) -> list[float]:
    return on_sphere(row, 90.0, "degrees")


def on_sphere(row: Row, right_angle: float, units: str) -> list[float]:
    """[latitude, longitude] as a point of the unit sphere."""
    advice = "; give [latitude, longitude] in " + units
    if len(row) != 2:
        raise ValueError("has " + str(len(row)) + " columns" + advice)
    # A float32 rounds a right angle up. Longitudes may run from -180 or from 0.
    for name, angle, most in ("latitude", row[0], 1), ("longitude", row[1], 4):
        if abs(angle) > most * right_angle * (1 + 1 / 2**24):
            raise ValueError(
                "has the " + name + " " + str(angle) + ", which is out of range" + advice
            )
    (z, radius), (y, x) = (
        sine_and_cosine(row[0] / right_angle),
        sine_and_cosine(row[1] / right_angle),
    )
    return [radius * x, radius * y, z]


def sine_and_cosine(right_angles: float) -> tuple[float, float]:
    """By Taylor's series, because the last bits of `math.sin` differ between platforms."""
    turns = math.floor(right_angles + 0.5)
    angle = (right_angles - turns) * (math.pi / 2)
    square, sin, cos = angle * angle, 1.0, 1.0
    for n in (16, 14, 12, 10, 8, 6, 4, 2):
        sin = 1 - sin * square / (n * (n + 1))
        cos = 1 - cos * square / (n * (n - 1))
    cycle = sin * angle, cos, -sin * angle, -cos
    return cycle[turns % 4], cycle[(turns + 1) % 4]


def range_fault(distance: float, underflow: float, query: Row, row: Row) -> tuple[str, int] | None:
    """(cause, the column with the widest gap) if the distance has overflowed or underflowed."""
    if underflow <= distance < float("inf"):
        return None
    gaps = [abs(x - y) for x, y in zip(query, row)]
    fault = "underflows" if distance < underflow else "overflows"
    cause = "the distance " + fault + " a 64-bit float; rescale the data"
    return (cause, gaps.index(max(gaps))) if any(gaps) else None


class Metric:
    """All that the rest of pyknn knows about a metric.

    distance         the reference distance, which decides
    approximate      a quicker one that only shortlists; by default the same
    to_approximate   the approximate distance that stands for a reference distance
    on_integers      from approximate to reference distance, if both rows hold only integers
    prepare          what is done to every row and query before it is measured
    unprepared       `approximate`, to within UNPREPARED_ERROR, from a row that is not prepared
    has_units        whether rows must come in its own units, so that scaling is refused
    underflow        a reference distance below this has lost digits, unless the rows are equal
    roundoff         the relative margin for each column; 0 if `approximate` is what decides
    tree             whether a k-d tree serves it: no gap in one column exceeds the distance
    grid             the kind of grid on which "packed" serves it, if any
    """

    def __init__(
        self,
        name: str,
        distance: Distance,
        *,
        approximate: Distance | None = None,
        to_approximate: Callable[[float], float] = float,
        on_integers: Callable[[float], float] | None = None,
        prepare: Callable[[Row], Row] | None = None,
        unprepared: Distance | None = None,
        has_units: bool = False,
        underflow: float = 0.0,
        roundoff: float = 2.0**-50,
        tree: bool = True,
        grid: str = "",
        p: float | None = None,
    ) -> None:
        self.name, self.p = name, p
        self.distance, self.approximate = distance, approximate or distance
        self.to_approximate, self.on_integers = to_approximate, on_integers
        self.prepare, self.underflow, self.roundoff = prepare, underflow, roundoff
        self.unprepared, self.has_units = unprepared or self.approximate, has_units
        self.tree, self.grid = tree, grid

    def margins(self, width: int) -> tuple[float, float]:
        """(relative, absolute), such that a row is farther than another by the reference distance
        if its approximate distance exceeds the other's times `relative`, plus `absolute`.

        Proof: over d columns either function rounds fewer than d + 4 times on the way to its
        result, and never subtracts rounded values, so it is within a factor 1 + (d + 4) * 2**-53
        of the truth. The comparison holds four such errors, and `relative` allows for eight.
        Underflow adds less than d times its limit, which `absolute` covers. An overflow only moves
        a row further back, and is refused if the row is returned.
        """
        return 1 + (width + 4) * self.roundoff, (width + 4) * self.to_approximate(self.underflow)


def chord_to(query: Row, row: Row) -> float:
    """The distance from a unit query to unit(row), by the law of cosines where that is safe:
    the square is then off by less than 1e-15 * (width + 4) * (1 + length)**2 / length."""
    row = tuple(row)
    length, gap = math.hypot(*row), math.dist(query, row)
    if not (len(row) + 4) * (1 + length) * (1 + length) < 1e8 * length:
        return math.dist(query, unit(row))
    return math.sqrt(abs(gap * gap - (length - 1) * (length - 1)) / length)


def spherical_metric(
    distance: Distance, prepare: Callable[[Row], Row], to_radians: float, radius: float
) -> Metric:
    """Search goes by the chord, which grows with the arc. Far round the sphere a small error in a
    point's length moves the arc more than the chord, so the margin is wider than usual."""

    def chord(query: Row, row: Row) -> float:
        north, east = row[0] * to_radians, row[1] * to_radians
        flat = math.cos(north)
        return math.dist(query, (flat * math.cos(east), flat * math.sin(east), math.sin(north)))

    return Metric(
        distance.__name__,
        distance,
        approximate=math.dist,
        to_approximate=lambda arc: 2 * math.sin(min(arc / radius, math.pi) / 2),
        prepare=prepare,
        unprepared=chord,
        has_units=True,
        underflow=radius * 2.0**-510,
        roundoff=2.0**-46,
    )


UNPREPARED_ERROR = 1e-3
METRICS = {
    metric.name: metric
    for metric in (
        Metric(
            "euclidean",
            euclidean,
            approximate=math.dist,
            on_integers=lambda distance: math.sqrt(round(distance * distance)),
            underflow=2.0**-511,
            grid="ball",
        ),
        Metric(
            "sqeuclidean",
            sqeuclidean,
            approximate=math.dist,
            to_approximate=math.sqrt,
            underflow=2.0**-1022,
            grid="ball",
        ),
        Metric(
            "manhattan",
            manhattan,
            approximate=lambda a, b: sum(map(abs, map(sub, a, b))),
            on_integers=float,
            grid="diamond",
        ),
        Metric("chebyshev", chebyshev, roundoff=0, grid="cube"),
        Metric("hamming", hamming, roundoff=0, tree=False, grid="hash"),
        Metric(
            "cosine",
            cosine,
            approximate=math.dist,
            to_approximate=lambda distance: math.sqrt(2 * distance),
            prepare=unit,
            unprepared=chord_to,
            underflow=2.0**-1023,
            grid="ball",
        ),
        spherical_metric(haversine, from_radians, 1.0, 1.0),
        spherical_metric(great_circle_km, from_degrees, math.pi / 180, 6371.0088),
    )
}
NAMES = ("minkowski", *METRICS)
ALIASES = {"l1": "manhattan", "cityblock": "manhattan", "l2": "euclidean"}
NAMED_POWERS = {1.0: "manhattan", 2.0: "euclidean", math.inf: "chebyshev"}


def metric_for(metric: Any, p: Any = 2, params: Any = None) -> Metric:
    """The record for an estimator's `metric`, `p` and `metric_params`."""
    if not (params is None or isinstance(params, dict)):
        raise TypeError(f"metric_params is {params!r}; give a dict or None")
    params = dict(params or {})
    if callable(metric):
        return callable_metric(lambda a, b: metric(a, tuple(b), **params))
    if metric not in (*NAMES, *ALIASES):
        raise ValueError(f"metric is {metric!r}; use a callable or one of {', '.join(NAMES)}")
    p = params.pop("p", p) if metric == "minkowski" else p
    unknown = [name for name, value in params.items() if value is not None]
    if unknown:
        raise ValueError(f"the metric {metric!r} has no use for metric_params {unknown}")
    return minkowski_metric(p) if metric == "minkowski" else METRICS[ALIASES.get(metric, metric)]


def minkowski_metric(power: Any) -> Metric:
    if isinstance(power, bool) or not hasattr(power, "__float__"):
        raise TypeError(f"p is {power!r}; give a number above 0")
    if not power > 0:
        raise ValueError(f"p is {power}; give a number above 0")
    p = float(power)
    if p in NAMED_POWERS:
        return METRICS[NAMED_POWERS[p]]
    overflow = 2.0 ** (1023 / max(p, 1))  # A row within a larger radius may measure as infinity.
    return Metric(
        f"minkowski with p={p:g}",
        lambda a, b: minkowski(a, b, p),
        to_approximate=lambda distance: distance if distance < overflow else math.inf,
        underflow=2.0 ** (-1022 / p),
        roundoff=2.0**-50 / min(p, 1) + 2.0**-42,  # `pow` is not exactly rounded, nor is 1 / p.
        p=p,
    )


def callable_metric(function: Callable[[Row, Row], Any]) -> Metric:
    def distance(a: Row, b: Row) -> float:
        result = function(a, b)
        if not hasattr(result, "__float__") or not 0 <= result < math.inf:
            raise ValueError(f"the metric returned {result!r}; return a finite number, 0 or more")
        return float(result)

    return Metric("callable", distance, roundoff=0, tree=False)
