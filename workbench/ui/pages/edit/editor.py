"""What the page's parts share: the chosen node, rows that are not yet right, and the one way to edit."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from msgspec import structs
from PySide6.QtCore import QObject, Signal

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.model.bayesian_network import BayesianNetwork, Place
from workbench.core.model.editing import empty_network
from workbench.ui.state.state import State

Change = Callable[[BayesianNetwork], BayesianNetwork]


class Editor(QObject):
    changed = Signal()  # the network, the chosen node or a draft

    def __init__(self, state: State, parent: QObject) -> None:
        super().__init__(parent)
        self.state = state
        self.chosen: str | None = None
        self.places: Callable[[], Mapping[str, Place]] = dict  # where the nodes are drawn now
        # By node: the shape of its family, and the rows as typed that do not yet sum to 1.
        self._drafts: dict[str, tuple[object, dict[int, Floats]]] = {}
        state.study.opened.connect(self._forget)

    @property
    def network(self) -> BayesianNetwork:
        return self.state.editing.network or empty_network()

    @property
    def placed(self) -> BayesianNetwork:
        """The network with its nodes where they are drawn."""
        return replace(self.network, positions=dict(self.places()) or self.network.positions)

    @property
    def node(self) -> int | None:
        return None if self.chosen is None else self.network.index.get(self.chosen)

    def choose(self, name: str | None) -> None:
        self.chosen = name
        self.changed.emit()

    def apply(self, text: str, change: Change) -> str:
        """Make an edit that can be undone. Returns why it was refused, or ""."""
        try:
            self.state.editing.edit(change(self.placed), text)
        except WorkbenchError as error:
            return error.message
        return ""

    def arrange(self, text: str, positions: Mapping[str, Place]) -> None:
        """Move nodes, as a step to undo. The model keeps its calibration and validation."""
        model = self.state.fit.model
        moved = replace(model, card=structs.replace(model.card, positions=dict(positions))) if model else None
        self.state.editing.edit(replace(self.network, positions=dict(positions)), text, moved)

    def follow_rename(self, old: str, new: str) -> None:
        if old in self._drafts:
            self._drafts[new] = self._drafts[old]
        self.choose(new)

    def drafts(self, name: str) -> dict[int, Floats]:
        """A node's unfinished rows, to read or change. They stand while its table keeps its shape."""
        shape = self.network.grid(self.network.index[name]).shape
        if self._drafts.get(name, (None,))[0] != shape:
            self._drafts[name] = shape, {}
        return self._drafts[name][1]

    @property
    def unfinished(self) -> list[str]:
        network = self.network
        return [
            name
            for name, (shape, rows) in self._drafts.items()
            if rows and name in network.index and shape == network.grid(network.index[name]).shape
        ]

    def _forget(self) -> None:
        self.chosen, self._drafts = None, {}
