"""The outlines of the areas in which a function gives the same answer.

The function is asked at the nodes of a grid. Between two nodes that disagree, halving finds
the border far more finely than the grid could. Joining those crossings gives the outlines.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from .svg import Point

Node = tuple[int, int]
Edge = tuple[Node, Node]
Ask = Callable[[list[Point]], list[int]]

DIRECTIONS = ((1, 0), (0, 1), (-1, 0), (0, -1))
# Halve less often where borders are everywhere: it takes longer there and shows less.
HALVINGS, FEWER_HALVINGS, MANY_EDGES = 5, 2, 2500


def outlines(ask: Ask, across: int, down: int) -> dict[int, list[list[Point]]]:
    """For each answer, the closed loops around it, on a grid of `across` by `down` cells."""
    nodes = [(x, y) for y in range(down + 1) for x in range(across + 1)]
    answers = dict(zip(nodes, ask(list(nodes))))
    edges = [(a, b) for a in nodes for b in beside(a) if answers.get(b) != answers[a]]
    crossings = find_crossings(ask, answers, [(a, b) for a, b in edges if a < b and b in answers])
    loops: dict[int, list[list[Point]]] = {}
    walked: set[Edge] = set()
    for edge in edges:
        if edge not in walked:
            loops.setdefault(answers[edge[0]], []).append([*walk(edge, answers, crossings, walked)])
    return loops


def beside(node: Node) -> list[Node]:
    return [(node[0] + dx, node[1] + dy) for dx, dy in DIRECTIONS]


def find_crossings(ask: Ask, answers: dict[Node, int], edges: list[Edge]) -> dict[Edge, Point]:
    """Where the answer changes along each edge, under both of its directions."""
    if not edges:
        return {}
    brackets: list[tuple[Point, Point]] = list(edges)
    for _ in range(HALVINGS if len(edges) < MANY_EDGES else FEWER_HALVINGS):
        middles = [mean([a, b]) for a, b in brackets]
        brackets = [
            (middle, b) if answer == answers[edge[0]] else (a, middle)
            for edge, (a, b), middle, answer in zip(edges, brackets, middles, ask(middles))
        ]
    found = [mean([a, b]) for a, b in brackets]
    return dict(zip(edges + [(b, a) for a, b in edges], found + found))


def walk(
    edge: Edge, answers: dict[Node, int], crossings: dict[Edge, Point], walked: set[Edge]
) -> Iterator[Point]:
    """Go round an area, cell by cell. Each edge leads from a node inside it to one outside."""
    while edge not in walked:
        walked.add(edge)
        inner, outer = edge
        yield crossings.get(edge, inner)  # At the rim of the grid there is nothing to cross.
        dx, dy = inner[1] - outer[1], outer[0] - inner[0]
        ahead, diagonal = (inner[0] + dx, inner[1] + dy), (outer[0] + dx, outer[1] + dy)
        sides = [edge, (inner, ahead), (ahead, diagonal), (outer, diagonal)]
        meeting = [crossings[side] for side in sides if side in crossings]
        if len(meeting) not in (0, 2):  # Borders meet here, or one of them meets the rim.
            yield mean(meeting)
        if answers.get(ahead) != answers[inner]:
            edge = inner, ahead
        elif answers.get(diagonal) != answers[inner]:
            edge = ahead, diagonal
        else:
            edge = diagonal, outer


def mean(points: list[Point]) -> Point:
    xs, ys = zip(*points)
    return sum(xs) / len(xs), sum(ys) / len(ys)
