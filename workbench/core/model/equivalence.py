"""Which arcs of a network have a direction that data can tell."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import combinations

Arc = tuple[int, int]


def reversible_arcs(arcs: Iterable[Arc], fixed: Collection[Arc] = ()) -> set[Arc]:
    """The arcs that some equivalent network reverses: those left undirected in the CPDAG.

    Colliders and the `fixed` arcs keep their direction, and Meek's four rules pass it on.
    """
    arcs = list(arcs)
    parents: dict[int, set[int]] = defaultdict(set)
    near: dict[int, set[int]] = defaultdict(set)
    for parent, child in arcs:
        parents[child].add(parent)
        near[child].add(parent)
        near[parent].add(child)
    free = {(a, b) for a, b in arcs if (a, b) not in fixed and parents[b] - {a} <= near[a]}

    def directed(node: int) -> set[int]:
        return {parent for parent in parents[node] if (parent, node) not in free}

    def compelled(a: int, b: int) -> bool:
        into_a, into_b = directed(a), directed(b)
        if into_a - near[b] or any(a in directed(c) for c in into_b):
            return True
        loose = {c for c in near[a] - {b} if (a, c) in free or (c, a) in free}
        if any(d not in near[c] for c, d in combinations(into_b & loose, 2)):
            return True
        return any((directed(c) & loose) - near[b] for c in into_b & near[a])

    while found := {arc for arc in free if compelled(*arc)}:
        free -= found
    return free
