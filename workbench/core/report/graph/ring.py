"""Nodes in a ring with links as chords, for a dense graph that should hold still as its links change."""

import math
from collections.abc import Sequence

from workbench.core.model.layout import Layout, Point

GAP = 5.0


def ring_layout(sizes: Sequence[Point], links: Sequence[tuple[int, int]]) -> Layout:
    """The first node stands at the top, and the others go down the left side and then the right."""
    count = math.ceil((len(sizes) - 1) / 2)
    sides = {-1: range(1, count + 1), 1: range(count + 1, len(sizes))}
    height = max(sum(sizes[node][1] + GAP for node in side) for side in sides.values())
    height = max(height, min(count * 56.0, 440.0))
    radius = max(height * 0.34, sizes[0][0] * 0.9)
    centres = [(0.0, -height / 2 - sizes[0][1] / 2 - GAP)]
    ports = [(0.0, -height / 2 - GAP)]
    for sign, side in sides.items():
        spare, top = (height - sum(sizes[node][1] for node in side)) / max(len(side), 1), -height / 2
        for node in side:
            y = top + (sizes[node][1] + spare) / 2
            x = sign * radius * (0.4 + 0.6 * math.sqrt(1 - (2 * y / height) ** 2))
            ports.append((x, y))
            centres.append((x + sign * sizes[node][0] / 2, y))
            top += sizes[node][1] + spare
    routes = []
    for a, b in links:
        # Each end meets its box squarely, so that an arrow's head shows.
        reach = 22 + 0.22 * min(math.dist(ports[a], ports[b]), 2 * radius)
        (ax, ay), (bx, by) = ports[a], ports[b]
        first = (ax - math.copysign(reach, ax), ay) if a else (ax + bx * 0.15, ay + (by - ay) * 0.6)
        second = (bx - math.copysign(reach, bx), by) if b else (bx + ax * 0.15, by + (ay - by) * 0.6)
        routes.append((ports[a], first, second, ports[b]))
    return Layout(tuple(centres), tuple(routes))
