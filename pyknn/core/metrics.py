"""The metrics, which measure the distance between two points.

A metric has two parts. Its reference distance is a plain function, which defines the answer: it
gives the same bits as the NumPy formula in its docstring. Its record in METRICS tells the rest of
pyknn which shortcuts are safe. To add a metric, write the function and add the record
`Metric("name", function)`. With no more than that, every search measures every row.
"""

from __future__ import annotations

import math
from operator import sub

from ..textbook import FLOAT, TINY, add_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, Literal, Union

    Row = Sequence[float]
    Distance = Callable[[Row, Row], float]
    Add = Callable[[list[float]], float]
    MetricName = Literal[
        "minkowski",
        "euclidean",
        "sqeuclidean",
        "manhattan",
        "chebyshev",
        "hamming",
        "cosine",
        "haversine",
        "great_circle_km",
        "l1",
        "l2",
        "cityblock",
    ]
    MetricOption = Union[MetricName, Callable[..., Any]]  # What a user may give as `metric`.


# The reference distances. Exported models carry these functions, so they must run on MicroPython.
# The parameter `add` adds up the terms. Only `categories.py` gives another function for it.


def sqeuclidean(a: Row, b: Row, add: Add = add_up) -> float:
    """Return the squared Euclidean distance. NumPy: ((a - b) ** 2).sum()"""
    return add([(x - y) * (x - y) for x, y in zip(a, b)])


def euclidean(a: Row, b: Row, add: Add = add_up) -> float:
    """Return the length of the straight line from a to b. NumPy: sqrt(((a - b) ** 2).sum())"""
    return math.sqrt(sqeuclidean(a, b, add))


def manhattan(a: Row, b: Row, add: Add = add_up) -> float:
    """Return the sum of the differences. NumPy: abs(a - b).sum()"""
    return add([abs(x - y) for x, y in zip(a, b)])


def chebyshev(a: Row, b: Row) -> float:
    """Return the largest difference in any column. NumPy: abs(a - b).max()"""
    return max([abs(x - y) for x, y in zip(a, b)])


def hamming(a: Row, b: Row) -> float:
    """Return the share of the columns that differ. NumPy: (a != b).mean()"""
    return len([x for x, y in zip(a, b) if x != y]) / len(a)


def minkowski(a: Row, b: Row, p: float, add: Add = add_up) -> float:
    """Return the Minkowski distance. NumPy: (abs(a - b) ** p).sum() ** (1 / p)

    The last bit depends on the platform's `pow`.
    """
    try:
        return math.pow(add([math.pow(abs(x - y), p) for x, y in zip(a, b)]), 1 / p)
    except (OverflowError, ValueError):  # MicroPython reports an overflow as a ValueError.
        return float("inf")


def cosine(a: Row, b: Row) -> float:
    """Return 1 - cos(angle) for two rows of length 1. NumPy: ((a - b) ** 2).sum() / 2"""
    return sqeuclidean(a, b) / 2


def unit(row: Row) -> list[float]:
    """Return the row divided by its length. NumPy: row / sqrt((row ** 2).sum())"""
    if not any(row):
        raise ValueError("is all zeros and has no angle; drop it or use another metric")
    squares = add_up([x * x for x in row])
    if math.isinf(squares) or squares < TINY:
        raise ValueError(f"has a length that overflows or underflows {FLOAT}; rescale it")
    length = math.sqrt(squares)
    return [x / length for x in row]


def haversine(a: Row, b: Row) -> float:
    """Return the angle between two points of the unit sphere: 2 * atan2(|a - b|, |a + b|)

    The arctangent is computed by Taylor's series, because the last bits of `math.atan2` differ
    between platforms.
    """
    y, x = euclidean(a, b), euclidean(a, [-value for value in b])
    for _ in range(4):  # Each turn halves the angle, until a short series is enough.
        x += math.sqrt(x * x + y * y)
    tangent, series = y / x, 0.0
    for n in range(17, 0, -2):
        series = 1 / n - tangent * tangent * series
    return 32 * tangent * series


def great_circle_km(a: Row, b: Row) -> float:
    """Return the distance along the surface of the Earth, whose mean radius is 6371.0088 km."""
    return haversine(a, b) * (63710088 / 10000)  # Not every runtime reads decimals exactly.


def from_radians(row: Row) -> list[float]:
    """Return [latitude, longitude] in radians as a point of the unit sphere."""
    return on_sphere(row, math.pi / 2, "radians")


def from_degrees(row: Row) -> list[float]:
    """Return [latitude, longitude] in degrees as a point of the unit sphere."""
    return on_sphere(row, 90.0, "degrees")


def on_sphere(row: Row, right_angle: float, units: str) -> list[float]:
    """Return [latitude, longitude] as the point [x, y, z] of a sphere with radius 1."""
    advice = f"give [latitude, longitude] in {units}"
    if len(row) != 2:
        raise ValueError(f"has {len(row)} columns; {advice}")
    # A longitude may run from -180 or from 0 degrees, so up to four right angles are allowed.
    for name, angle, right_angles in ("latitude", row[0], 1), ("longitude", row[1], 4):
        # The small allowance is for a right angle that was rounded up to a 32-bit float.
        if abs(angle) > right_angles * right_angle * (1 + 1 / 2**24):
            raise ValueError(f"has the {name} {angle}, which is out of range; {advice}")
    z, radius = sine_and_cosine(row[0] / right_angle)
    y, x = sine_and_cosine(row[1] / right_angle)
    return [radius * x, radius * y, z]


def sine_and_cosine(right_angles: float) -> tuple[float, float]:
    """Return the sine and the cosine of an angle that is measured in right angles.

    They are computed by Taylor's series, because the last bits of `math.sin` differ between
    platforms.
    """
    quarter_turns = math.floor(right_angles + 0.5)
    angle = (right_angles - quarter_turns) * (math.pi / 2)
    square, sin, cos = angle * angle, 1.0, 1.0
    for n in (16, 14, 12, 10, 8, 6, 4, 2):
        sin = 1 - sin * square / (n * (n + 1))
        cos = 1 - cos * square / (n * (n - 1))
    sines = sin * angle, cos, -sin * angle, -cos  # After 0, 1, 2 and 3 more quarter turns.
    return sines[quarter_turns % 4], sines[(quarter_turns + 1) % 4]


def range_fault(distance: float, underflow: float, query: Row, row: Row) -> tuple[str, int] | None:
    """Return None, or a fault if the distance was too large or too small for a float.

    A fault is (a message, the column in which the two points differ most).
    """
    if underflow <= distance < float("inf"):
        return None
    differences = [abs(x - y) for x, y in zip(query, row)]
    fault = "underflows" if distance < underflow else "overflows"
    message = f"the distance {fault} {FLOAT}; rescale the data"
    return (message, differences.index(max(differences))) if any(differences) else None


# The records

ROUNDOFF = 2.0**-50  # Eight times the error of one rounding. See `Metric.margins`.
UNPREPARED_ERROR = 1e-3


class Metric:
    """The record of a metric: all that the rest of pyknn knows about it.

    distance        The reference distance, which decides the answer.
    prepare         A function that is applied to every point before it is measured, or None.
    has_units       Whether the values have fixed units, such as degrees, and must not be scaled.
    underflow       A reference distance below this has lost digits, unless the points are equal.

    The other fields allow shortcuts:

    power           A promise that sorting by this metric gives the same order as sorting by
                    sum(abs(a - b) ** power). So 2 is like Euclidean distance, 1 is like
                    Manhattan, infinity is like Chebyshev, and 0 counts the columns that differ.
                    None declares nothing, and then no row is ever skipped.
    approximate     A quicker distance, which is used to make a shortlist. With a power above 0,
                    it equals sum(...) ** (1 / power). By default it is `distance` itself.
    roundoff        How far `approximate` may be off, for each column. With 0, it is exact.
    to_approximate  Converts a reference distance, such as a radius, to an approximate distance.
    on_integers     Converts an approximate distance to the exact reference distance. It is right
                    only if both points hold nothing but small integers.
    unprepared      Like `approximate`, from a query to a row that has not been prepared. It may be
                    off by UNPREPARED_ERROR.
    """

    # `categories.with_categories` sets these two fields on a copy of a record.
    categories = 0  # How many of a point's last columns hold categories.
    by_count: list[float] | None = None  # With power 0, the distance for each count of differences.

    def __init__(
        self,
        name: str,
        distance: Distance,
        *,
        prepare: Callable[[Row], Row] | None = None,
        has_units: bool = False,
        underflow: float = 0.0,
        power: float | None = None,
        approximate: Distance | None = None,
        roundoff: float = 0.0,
        to_approximate: Callable[[float], float] = float,
        on_integers: Callable[[float], float] | None = None,
        unprepared: Distance | None = None,
    ) -> None:
        self.name, self.distance, self.prepare = name, distance, prepare
        self.has_units, self.underflow, self.power = has_units, underflow, power
        self.approximate, self.roundoff = approximate or distance, roundoff
        self.to_approximate, self.on_integers = to_approximate, on_integers
        self.unprepared = unprepared if prepare else approximate

    def margins(self, width: int) -> tuple[float, float]:
        """Return the safety margins (relative, absolute) for points of this width.

        Let two rows have the approximate distances a and b. If b > a * relative + absolute, then
        the second row is also the farther one by the reference distance.

        Proof: either distance function rounds fewer than width + 4 times on the way to its result,
        and never subtracts rounded values. So its result is within a factor of
        1 + (width + 4) * 2**-53 of the true distance. The comparison involves four such results,
        and `relative` allows for eight. Underflow adds less than `underflow` for each column, and
        `absolute` allows for that. Overflow only makes a row seem farther, and a row whose distance
        has overflowed is refused if it would be returned.
        """
        return 1 + (width + 4) * self.roundoff, (width + 4) * self.to_approximate(self.underflow)


def chord_to(query: Row, row: Row) -> float:
    """Return about the Euclidean distance from a query of length 1 to `unit(row)`.

    The law of cosines gives that distance without dividing each value of the row. The square of
    the result is then off by less than 1e-15 * (width + 4) * (1 + length)**2 / length, so very
    long and very short rows are divided after all.
    """
    row = tuple(row)
    length, distance = math.hypot(*row), math.dist(query, row)
    if not (len(row) + 4) * (1 + length) * (1 + length) < 1e8 * length:
        return math.dist(query, unit(row))
    return math.sqrt(abs(distance * distance - (length - 1) * (length - 1)) / length)


def spherical_metric(
    distance: Distance, prepare: Callable[[Row], Row], to_radians: float, radius: float
) -> Metric:
    """Return the record of a distance along the surface of a sphere.

    Its approximate distance is the chord: the straight line through the sphere. A longer chord
    always means a longer way along the surface.
    """

    def chord(query: Row, row: Row) -> float:
        north, east = row[0] * to_radians, row[1] * to_radians
        flat = math.cos(north)
        return math.dist(query, (flat * math.cos(east), flat * math.sin(east), math.sin(north)))

    return Metric(
        distance.__name__,
        distance,
        prepare=prepare,
        has_units=True,
        underflow=radius * 2.0**-510,
        power=2,
        approximate=math.dist,
        # On the far side of the sphere, a rounding error moves the arc more than the chord.
        roundoff=16 * ROUNDOFF,
        to_approximate=lambda arc: 2 * math.sin(min(arc / radius, math.pi) / 2),
        unprepared=chord,
    )


METRICS = {
    metric.name: metric
    for metric in (
        Metric(
            "euclidean",
            euclidean,
            underflow=2.0**-511,
            power=2,
            approximate=math.dist,
            roundoff=ROUNDOFF,
            on_integers=lambda distance: math.sqrt(round(distance * distance)),
        ),
        Metric(
            "sqeuclidean",
            sqeuclidean,
            underflow=2.0**-1022,
            power=2,
            approximate=math.dist,
            roundoff=ROUNDOFF,
            to_approximate=math.sqrt,
        ),
        Metric(
            "manhattan",
            manhattan,
            power=1,
            approximate=lambda a, b: sum(map(abs, map(sub, a, b))),
            roundoff=ROUNDOFF,
            on_integers=float,
        ),
        Metric("chebyshev", chebyshev, power=math.inf),
        Metric("hamming", hamming, power=0),
        Metric(
            "cosine",
            cosine,
            prepare=unit,
            underflow=2.0**-1023,
            power=2,
            approximate=math.dist,
            roundoff=ROUNDOFF,
            to_approximate=lambda distance: math.sqrt(2 * distance),
            unprepared=chord_to,
        ),
        spherical_metric(haversine, from_radians, 1.0, 1.0),
        spherical_metric(great_circle_km, from_degrees, math.pi / 180, 6371.0088),
    )
}
NAMES = ("minkowski", *METRICS)
ALIASES = {"l1": "manhattan", "cityblock": "manhattan", "l2": "euclidean"}
NAMED_POWERS = {1.0: "manhattan", 2.0: "euclidean", math.inf: "chebyshev"}


def metric_for(metric: object, p: object = 2, params: object = None) -> Metric:
    """Return the record for an estimator's parameters `metric`, `p` and `metric_params`."""
    if not (params is None or isinstance(params, dict)):
        raise TypeError(f"metric_params is {params!r}; give a dict or None")
    arguments = dict(params or {})
    if callable(metric):
        return callable_metric(lambda a, b: metric(a, tuple(b), **arguments))
    if not isinstance(metric, str) or metric not in (*NAMES, *ALIASES):
        raise ValueError(f"metric is {metric!r}; use a callable or one of {', '.join(NAMES)}")
    p = arguments.pop("p", p) if metric == "minkowski" else p
    unknown = [name for name, value in arguments.items() if value is not None]
    if unknown:
        raise ValueError(f"the metric {metric!r} has no use for metric_params {unknown}")
    return minkowski_metric(p) if metric == "minkowski" else METRICS[ALIASES.get(metric, metric)]


def minkowski_metric(power: Any) -> Metric:
    """Return the record of the Minkowski distance with this power."""
    if isinstance(power, bool) or not hasattr(power, "__float__"):
        raise TypeError(f"p is {power!r}; give a number above 0")
    if not power > 0:
        raise ValueError(f"p is {power}; give a number above 0")
    p = float(power)
    if p in NAMED_POWERS:
        return METRICS[NAMED_POWERS[p]]
    # Above this distance, abs(x) ** p can overflow. So a larger radius is treated as infinite.
    overflow = 2.0 ** (1023 / max(p, 1))
    return Metric(
        f"minkowski with p={p:g}",
        lambda a, b, add=add_up: minkowski(a, b, p, add),  # type: ignore[misc]
        underflow=2.0 ** (-1022 / p),
        power=p,
        roundoff=ROUNDOFF / min(p, 1) + 2.0**-42,  # `pow` is not exactly rounded, nor is 1 / p.
        to_approximate=lambda distance: distance if distance < overflow else math.inf,
    )


def callable_metric(function: Callable[[Row, Row], Any]) -> Metric:
    """Return the record of a user's own distance function. Each of its results is checked."""

    def distance(a: Row, b: Row) -> float:
        result = function(a, b)
        if not hasattr(result, "__float__") or not 0 <= result < math.inf:
            raise ValueError(f"the metric returned {result!r}; return a finite number, 0 or more")
        return float(result)

    return Metric("callable", distance)
