"""A multinet's parts side by side: each a column of findings in influence order, with arcs beside it."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

from workbench.core.model.layout import Layout, Point, Route
from workbench.core.model.model import Member
from workbench.core.model.strength import part_strengths
from workbench.core.phrases import counted
from workbench.core.report.graph.drawing import ArcKind, ArcSpec, Drawing, NodeKind, NodeSpec
from workbench.core.report.graph.nodes import node_size
from workbench.core.report.graph.shapes import Measure
from workbench.core.report.graph.tables import bits, patients

LEADING = 40  # findings shown in each part, besides those asked for
ROW_GAP, COLUMN_GAP = 7.0, 30.0


def part_key(part: int, name: str) -> str:
    return f"{part}:{name}"


def key_part(key: str) -> int:
    return int(key.partition(":")[0])


def parts_drawing(
    measure: Measure,
    member: Member,
    parts: Sequence[int],
    full: bool = False,
    also: Collection[str] = (),
    before: Member | None = None,
) -> tuple[Drawing, list[Point], Layout]:
    """The drawing, its nodes' sizes and its layout. `full` also draws the arcs that no tree uses."""
    nodes: list[NodeSpec] = []
    arcs: list[ArcSpec] = []
    sizes: list[Point] = []
    centres: list[Point] = []
    routes: list[Route] = []
    left = 0.0
    for part in parts:
        shown = _findings(member, part, also)
        column = [_heading(member, part), *_nodes(member, part, shown)]
        measured = [node_size(spec, measure) for spec in column]
        width = max(size[0] for size in measured)
        middles, top = [], -measured[0][1]
        gap = ROW_GAP if len(shown) > 10 else 4 * ROW_GAP
        for _, height in measured:
            middles.append(top + height / 2)
            top += height + gap
        nodes += column
        sizes += [(width, height) for _, height in measured]
        centres += [(left + width / 2, y) for y in middles]
        edge, reach = left + width, 0.0
        for first, second, arc in _arcs(member, part, parts, shown, full, before):
            bulge = 16 + 3.6 * (middles[second] - middles[first]) ** 0.6
            start, end = middles[first] + 5, middles[second] - 5
            arcs.append(arc)
            routes.append(((edge, start), (edge + bulge, start), (edge + bulge, end), (edge, end)))
            reach = max(reach, 0.75 * bulge)
        left = edge + reach + COLUMN_GAP
    return Drawing(tuple(nodes), tuple(arcs), nodes[0].key), sizes, Layout(tuple(centres), tuple(routes))


def _findings(member: Member, part: int, also: Collection[str]) -> list[int]:
    """The leading findings, and those asked for with their parents."""
    network = member.parts[part]
    asked = {node for node, variable in enumerate(member.variables) if variable.name in also}
    asked |= {parent for node in asked for parent in network.cpts[node].parents}
    order = network.order or range(len(member.variables) - 1)
    return [node for rank, node in enumerate(order) if rank < LEADING or node in asked]


def _heading(member: Member, part: int) -> NodeSpec:
    outcome, arcs = member.variables[-1], len(part_strengths(member, part))
    note = [patients(outcome.counts[part])] if outcome.counts else []
    note.append(counted(arcs, "arc"))
    tip = f"The network of the patients whose {outcome.display_name} is {outcome.labels[part]}"
    key = part_key(part, outcome.name)
    return NodeSpec(key, outcome.name, outcome.labels[part], "outcome", ", ".join(note), tip=tip, wraps=False)


def _nodes(member: Member, part: int, shown: Sequence[int]) -> Iterator[NodeSpec]:
    linked = {node for arc in part_strengths(member, part) for node in arc}
    for node in shown:
        name, text = member.variables[node].name, member.variables[node].display_name
        kind: NodeKind = "blanket" if node in linked else "plain"
        yield NodeSpec(part_key(part, name), name, text, kind, tip=text, wraps=len(text) > 30)


def _arcs(
    member: Member, part: int, parts: Sequence[int], shown: Sequence[int], full: bool, before: Member | None
) -> Iterator[tuple[int, int, ArcSpec]]:
    """Each arc, after its two rows in the column."""
    variables, labels = member.variables, member.variables[-1].labels
    strengths = {other: part_strengths(member, other) for other in parts}
    strongest = max((value for found in strengths.values() for value in found.values()), default=0) or 1
    earlier = None
    if before is not None and len(before.parts) == len(member.parts):
        earlier = {frozenset(before.variables[node].name for node in arc) for arc in before.parts[part].arcs}
    for (first, parent), (second, child) in combinations(enumerate(shown, 1), 2):
        names, strength = (
            (variables[parent].name, variables[child].name),
            strengths[part].get((parent, child)),
        )
        was = earlier is not None and frozenset(names) in earlier
        came = earlier is not None and not was and strength is not None
        kind: ArcKind
        if strength is not None:
            lacking = [p for p in parts if not {(parent, child), (child, parent)} & strengths[p].keys()]
            kind = "different" if lacking else "new" if came else "learned"
            words = f"Strength {bits(strength)} bits."
            words += f"\nNot linked where the outcome is {' or '.join(labels[p] for p in lacking)}." * bool(
                lacking
            )
        elif was or full:
            kind, words = ("gone", "It went in the last relearn.") if was else ("unused", "No tree uses it.")
        else:
            continue
        tip = f"{variables[parent].display_name} → {variables[child].display_name}\n{words}"
        weight = 0.6 * ((strength or 0) / strongest) ** 0.7
        yield (
            first,
            second,
            ArcSpec(part_key(part, names[0]), part_key(part, names[1]), weight, kind, tip=tip, came=came),
        )
