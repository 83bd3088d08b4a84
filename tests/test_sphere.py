"""Distances on the globe."""

import math
from collections import namedtuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import BallTree

from pyknn import NearestNeighbors, Store

KM = 6371.0088
LATITUDES = st.sampled_from([-90, -89.9999, -16.8, 0, 1e-9, 45, 89.99, 90]) | st.integers(-90, 90)
LONGITUDES = st.sampled_from([-180, -179.97, 0, 1e-9, 179.9999, 180, 360]) | st.integers(-180, 180)
PLACES = st.tuples(LATITUDES, LONGITUDES)


@given(st.lists(PLACES, min_size=1, max_size=90), PLACES, st.booleans())
def test_distances_are_those_of_a_ball_tree(rows, query, in_km):
    tree = BallTree(np.radians(rows), metric="haversine")
    expected = tree.query(np.radians([query]), len(rows))[0][0]
    if not in_km:
        rows, query = np.radians(rows).tolist(), np.radians(query).tolist()
    metric, unit = ("great_circle_km", KM) if in_km else ("haversine", 1)
    model = NearestNeighbors(metric=metric, algorithm="brute").fit(rows)
    (distances,), (indices,) = model.kneighbors([query], len(rows))
    # Near the opposite point, their formula keeps only half of the digits.
    allowed = np.where(expected < 3, 1e-14, 1e-7)
    assert (abs(np.divide(distances, unit) - expected) <= allowed).all()
    assert sorted(zip(distances, indices)) == list(zip(distances, indices))
    model.set_params(algorithm="kd_tree").fit(rows)
    for k in {1, (len(rows) + 1) // 2}:
        assert model.kneighbors([query], k) == ([distances[:k]], [indices[:k]])
        inside = [i for distance, i in zip(distances, indices) if distance <= distances[k - 1]]
        assert model.radius_neighbors([query], distances[k - 1], False) == [inside]


def test_one_point_has_many_spellings():
    model = NearestNeighbors(2, metric="great_circle_km").fit([[90, 5], [10, 180], [-90, 0]])
    assert model.kneighbors([[90, -77], [10, -180]], 1) == ([[0], [0]], [[0], [1]])
    assert model.kneighbors([[90, 0]], 3)[0][0][2] == pytest.approx(math.pi * KM, rel=1e-15)


@pytest.mark.parametrize(
    ("options", "row", "words"),
    [
        ({"metric": "haversine"}, [48.8, 2.3], "row 0 has the latitude 48.8, .* in radians"),
        (
            {},
            [151.2, -33.9],
            r"latitude 151.2, which is out of range; give \[latitude, longitude\]",
        ),
        ({}, {"Longitude": 2, "Latitude": 48}, "the first column is 'Longitude'"),
        ({}, [1, 500], "longitude 500"),
        ({}, [1, 2, 3], "row 0 has 3 columns"),
        ({"scale": "minmax"}, [1, 2], "do not scale"),
        ({"categorical_features": [0]}, [1, 2], "no categories"),
    ],
)
def test_refusals(options, row, words):
    with pytest.raises(ValueError, match=words):
        NearestNeighbors(**{"metric": "great_circle_km", **options}).fit([row])


def test_a_query_out_of_range_is_refused():
    store = Store("great_circle_km")
    store.add("a", [0, 0])
    with pytest.raises(ValueError, match="the query has the latitude 91"):
        store.search([91, 0])
    with pytest.raises(ValueError, match="the first column is 'lng'"):
        store.search(namedtuple("Place", "lng lat")(2, 48))


def test_the_cities_agree_with_a_ball_tree(data):
    path = data / "world_cities_15000.csv"
    lines = path.read_text("utf-8").splitlines()[1:]
    cities = np.array([line.split(",")[-2:] for line in lines], dtype=float)
    queries = [
        [north, east] for north in (-90, -60, -16.8, 0, 65, 90) for east in (-180, -179.97, 0, 180)
    ]
    expected = BallTree(np.radians(cities), metric="haversine").query(np.radians(queries), 3)[0]
    found = NearestNeighbors(3, metric="great_circle_km").fit(cities).kneighbors(queries)[0]
    assert found == pytest.approx(expected * KM, rel=1e-11)
