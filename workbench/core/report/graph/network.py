"""The drawing of a model's network, and its key."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from workbench.core.data.variable import Variable
from workbench.core.model.graph import WHOLE_UP_TO, Graph, Link
from workbench.core.model.model import Model
from workbench.core.phrases import counted
from workbench.core.report.graph.drawing import ArcKind, ArcSpec, Drawing, Entry, NodeKind, NodeSpec
from workbench.core.report.graph.tables import bits

Pair = tuple[str, str]
CROWDED = 150  # arcs, past which all are drawn thinner
MOST_ARCS = 800  # more would only blacken the picture
CLEAR_DIRECTION = 2 / 3  # of the resamples, for an arc to be drawn with a head
DENSE = 3.2  # arcs to a node, past which layers are a tangle and a ring reads better
_KINDS = "is never entered: it holds how the findings go together."


@dataclass(frozen=True)
class Marks:
    """What to point out on a graph."""

    required: Collection[Pair] = ()
    came: Collection[Pair] = ()
    went: Collection[Pair] = ()
    badges: Mapping[str, str] = field(default_factory=dict)


def changes(before: Graph, after: Graph) -> tuple[set[Pair], set[Pair]]:
    """The arcs that came, and those that went."""
    old, new = ({link.pair for link in graph.links} for graph in (before, after))
    return new - old, old - new


def hidden_remark(model: Model) -> str:
    """What a risk score's hidden node is for, or "" if the model has none."""
    hidden = [finding.display_name for finding in model.findings if finding.auxiliary]
    return f"“{hidden[0]}” {_KINDS}" if model.score and hidden else ""


def describe(variable: Variable) -> str:
    kind = "interval" if variable.is_number else "value"
    parts = [counted(len(variable.labels), kind), variable.unit, "has gaps" * variable.has_gaps]
    return ", ".join(filter(None, [variable.name if variable.title else "", *parts]))


def link_title(graph: Graph, pair: Pair) -> str:
    return (" → " if graph.directed else " – ").join(graph.variables[name].display_name for name in pair)


def link_strength(graph: Graph, link: Link) -> str:
    if link.direction is not None:
        return f"Linked in {link.share:.0%} of the resamples, and this way in {link.direction:.0%} of those."
    if link.share is not None:
        return f"Linked in {link.share:.0%} of the members."
    if not graph.directed:
        return f"Symmetrical uncertainty {bits(link.strength)}."
    return (
        f"Strength {bits(link.strength)} bits: what the first tells of the second, beyond its other parents."
    )


def network_drawing(graph: Graph, names: Collection[str], marks: Marks) -> Drawing:
    shown, blanket = set(names), set(graph.blanket)
    nodes = []
    # In the table's order, so that the same graph always gets the same layout.
    for name in sorted((name for name in graph.variables if name in shown), key=graph.outcome.__ne__):
        variable = graph.variables[name]
        kind: NodeKind = "outcome" if name == graph.outcome else "blanket" if name in blanket else "plain"
        hidden = sum(other not in shown for other in graph.neighbours[name])
        badge = " ".join(filter(None, [marks.badges.get(name), f"+{hidden:,}" if hidden else ""]))
        tip = f"{variable.display_name}\n{describe(variable)}"
        tip += f"\n{hidden:,} more linked to it" if hidden else ""
        nodes.append(NodeSpec(name, name, variable.display_name, kind, badge=badge, tip=tip))
    links = _leading(graph.among(shown))
    strongest = max((link.strength for link in graph.links), default=0) or 1
    arcs = []
    for link in links:
        weight = (link.strength / strongest) ** 0.5 if link.share is None else link.share**2
        weight *= min(1.0, CROWDED / len(links))
        mark: ArcKind = (
            "required" if link.pair in marks.required else "new" if link.pair in marks.came else "learned"
        )
        if mark == "learned" and link.share is not None and graph.outcome in link.pair:
            mark = "own"  # a consensus has so many of these that they would drown the rest
        tip = f"{link_title(graph, link.pair)}\n{link_strength(graph, link)}"
        pointed = graph.directed and (link.direction is None or link.direction >= CLEAR_DIRECTION)
        arcs.append(ArcSpec(*link.pair, weight, mark, pointed, tip))
    present = {link.pair for link in links}
    for parent, child in sorted(marks.went)[:MOST_ARCS]:
        if {parent, child} <= shown and (child, parent) not in present:
            tip = f"{link_title(graph, (parent, child))}\nIt went in the last relearn."
            arcs.append(ArcSpec(parent, child, 0.05, "gone", graph.directed, tip))
    return Drawing(tuple(nodes), tuple(arcs), graph.outcome)


def network_key(graph: Graph, drawing: Drawing, marks: Marks) -> list[Entry]:
    entries = [
        ("outcome", "Outcome"),
        ("blanket", "Markov blanket" if graph.directed else "Paired with it"),
        ("learned", "Wider: more members" if graph.is_consensus else "Wider: stronger"),
    ]
    entries += [("own", "With the outcome")] * graph.is_consensus
    entries += [("required", "Required")] * any(arc.kind == "required" for arc in drawing.arcs)
    entries += [("new", f"Came ({len(marks.came):,})")] if marks.came else []
    return entries + ([("gone", f"Went ({len(marks.went):,})")] if marks.went else [])


def is_tangled(graph: Graph, drawing: Drawing) -> bool:
    """Whether a ring reads better: the graph is dense, or a consensus whose outcome is linked to most."""
    arcs = drawing.numbered_arcs()
    fanned = graph.is_consensus and sum(0 in arc for arc in arcs) > 14
    return len(drawing.nodes) <= WHOLE_UP_TO and (fanned or len(arcs) > DENSE * len(drawing.nodes))


def _leading(links: list[Link]) -> list[Link]:
    """The strongest links, and beyond those the first of each node, so that none seems to stand alone."""
    kept, reached = [], set[str]()
    for rank, link in enumerate(links):
        if rank < MOST_ARCS or not reached.issuperset(link.pair):
            kept.append(link)
            reached.update(link.pair)
    return kept
