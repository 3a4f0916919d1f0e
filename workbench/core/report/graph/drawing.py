"""What a drawing of a graph holds: its nodes and arcs, before they are laid out."""

from dataclasses import dataclass
from typing import Literal

NodeKind = Literal["outcome", "blanket", "plain"]
ArcKind = Literal["learned", "required", "new", "gone", "different", "unused", "lit", "own"]
# In a key: a kind of node or arc ("entered" for a lit node, "" for no sample), and its meaning.
Entry = tuple[str, str]


@dataclass(frozen=True)
class NodeSpec:
    key: str  # unique in the drawing
    name: str  # the variable that it stands for, which a multinet draws once in each part
    text: str
    kind: NodeKind = "plain"
    note: str = ""  # a smaller line below the text
    badge: str = ""
    tip: str = ""
    states: tuple[str, ...] = ()  # each gets a bar
    probabilities: tuple[float, ...] = ()
    lit: bool = False
    wraps: bool = True

    @property
    def solid(self) -> bool:
        return self.kind == "outcome" and not self.states


@dataclass(frozen=True)
class ArcSpec:
    parent: str  # keys of nodes
    child: str
    weight: float = 0.2  # from 0 to 1
    kind: ArcKind = "learned"
    directed: bool = True
    tip: str = ""
    came: bool = False  # a new arc that keeps the colour of another kind

    @property
    def pair(self) -> tuple[str, str]:
        return self.parent, self.child

    @property
    def width(self) -> float:
        return max(1 + 3 * self.weight, 4.0 if self.kind == "required" else 0)

    @property
    def layer(self) -> int:
        """The order of painting, from the lowest."""
        return {"learned": 0, "unused": -2, "own": -1, "gone": -1}.get(self.kind, 1)


@dataclass(frozen=True)
class Drawing:
    nodes: tuple[NodeSpec, ...] = ()
    arcs: tuple[ArcSpec, ...] = ()
    focus: str | None = None  # the node to open on where the whole would be too small to read

    def numbered_arcs(self, gone: bool = False) -> list[tuple[int, int]]:
        """The arcs by their nodes' positions, for a layout. Those that have gone come last."""
        number = {node.key: position for position, node in enumerate(self.nodes)}
        return [(number[arc.parent], number[arc.child]) for arc in self.arcs if gone or arc.kind != "gone"]
