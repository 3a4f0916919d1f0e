"""A CPT-tree as a diagram that grows from left to right."""

from collections.abc import Collection

from workbench.core.data.variable import Variable
from workbench.core.model.layout import Layout, Point
from workbench.core.report.graph.drawing import ArcSpec, Drawing, NodeSpec
from workbench.core.report.graph.nodes import node_size
from workbench.core.report.graph.shapes import Measure
from workbench.core.report.graph.tables import TreeRows, patients

ROW_GAP, LEVEL_GAP = 10.0, 44.0


def tree_drawing(
    measure: Measure, rows: TreeRows, node: Variable, unfolded: Collection[int], lit: Collection[int]
) -> tuple[Drawing, list[Point], Layout]:
    """The drawing, its nodes' sizes and its layout. A node's key is its position in the tree."""
    specs: dict[int, NodeSpec] = {}
    sizes: dict[int, Point] = {}
    depths: dict[int, int] = {}
    middles: dict[int, float] = {}

    def place(position: int, depth: int, top: float) -> float:
        """Stack this branch from `top` down, and return where the next may start."""
        specs[position] = _spec(rows, node, position, position in unfolded, position in lit)
        sizes[position], depths[position] = node_size(specs[position], measure), depth
        branches, bottom, height = (
            rows.branches(position) if position in unfolded else (),
            top,
            sizes[position][1],
        )
        for branch in branches:
            bottom = place(branch, depth + 1, bottom)
        middle = (middles[branches[0]] + middles[branches[-1]]) / 2 if branches else top
        middles[position] = max(middle, top + height / 2)
        return max(bottom, middles[position] + height / 2 + ROW_GAP)

    place(0, 0, 0.0)
    widths = [0.0] * (max(depths.values()) + 1)
    for position, depth in depths.items():
        widths[depth] = max(widths[depth], sizes[position][0])
    lefts = [sum(widths[:depth]) + depth * LEVEL_GAP for depth in range(len(widths))]
    arcs, routes = [], []
    for position in list(specs)[1:]:
        split, share = rows.above[position], rows.tree.patients[position] / max(rows.tree.patients[0], 1)
        kind = "lit" if position in lit else "learned"
        arcs.append(ArcSpec(str(split), str(position), float(share), kind, False, specs[position].tip))  # type: ignore[arg-type]
        right, start, end = lefts[depths[position]], middles[split], middles[position]
        bend = right - LEVEL_GAP / 2
        routes.append(((right - LEVEL_GAP, start), (bend, start), (bend, end), (right, end)))
    centres = tuple((lefts[depths[p]] + widths[depths[p]] / 2, middles[p]) for p in specs)
    drawing = Drawing(tuple(specs.values()), tuple(arcs), "0")
    return drawing, [(widths[depths[p]], sizes[p][1]) for p in specs], Layout(centres, tuple(routes))


def _spec(rows: TreeRows, node: Variable, position: int, unfolded: bool, lit: bool) -> NodeSpec:
    key, text, tested = str(position), rows.value(position), rows.tested(position)
    count = patients(rows.tree.patients[position])
    tip = "\n".join([*rows.path(position), count])
    if tested is None:
        shares = tuple(rows.tree.probabilities[position].tolist())
        return NodeSpec(
            key, key, text, note=count, tip=tip, states=node.states, probabilities=shares, lit=lit
        )
    note = f"{count}\nsplit on {tested.display_name}\n{rows.test(position)}"
    badge = "−" if unfolded else f"+{tested.size}"
    return NodeSpec(key, key, text, "blanket", note, badge, tip, lit=lit)
