"""Where an imported network does not say which nodes to diagnose, the user picks them here."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem

from workbench.ui.documents.opening import Opener
from workbench.ui.pages.base import Page
from workbench.ui.state.state import State
from workbench.ui.widgets.layout import STRETCH, Card, row
from workbench.ui.widgets.text import Label, button, counted


class OutcomePage(Page):
    def __init__(self, state: State, opener: Opener) -> None:
        super().__init__(state)
        self._opener = opener
        self._imported: Any = None
        self._about = Label(role="muted", wrap=True)
        self.search = QLineEdit(placeholderText="Find a node…", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a node")
        self.nodes = QListWidget()
        self.nodes.setAccessibleName("Nodes")
        self.accept = button("Diagnose with this outcome", self._accept, "primary")
        card = Card(
            "",
            Label("Which node is the outcome?", "title"),
            self._about,
            self.search,
            (self.nodes, 1),
            row(STRETCH, button("Cancel", self._leave), self.accept),
            margin=20,
        )
        card.setMaximumWidth(620)
        self.setLayout(row(STRETCH, (card, 100), STRETCH, margin=32))
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._accept)
        self.nodes.itemActivated.connect(self._accept)
        self.nodes.currentRowChanged.connect(self._enable)
        self.nodes.itemChanged.connect(self._enable)

    def offer(self, name: str, imported: Any) -> None:
        self._imported, network = imported, imported[1]
        self._about.setText(
            f"{name} has {counted(len(network.names), 'node')}. The others become findings. "
            "Tick several for a differential."
        )
        self.search.clear()
        self.nodes.clear()
        titles, targets = network.titles, network.targets
        for node in network.names:
            title = titles[node]
            item = QListWidgetItem(f"{title} ({node})" if title not in ("", node) else node, self.nodes)
            item.setData(Qt.ItemDataRole.UserRole, node)
            item.setCheckState(Qt.CheckState.Checked if node in targets else Qt.CheckState.Unchecked)
        self._enable()
        self.search.setFocus()

    def find_text(self) -> None:
        self.search.setFocus()

    def _filter(self, text: str) -> None:
        found = self.nodes.findItems(text, Qt.MatchFlag.MatchContains)
        rows = {self.nodes.row(item) for item in found}
        for at in range(self.nodes.count()):
            self.nodes.setRowHidden(at, at not in rows)
        best = min(found, key=lambda item: len(item.text()), default=None)
        self.nodes.setCurrentRow(self.nodes.row(best) if text and best else -1)

    def _accept(self) -> None:
        if self._ticked:
            self._opener.pick_outcome(self._imported, None, self._ticked)
        elif item := self.nodes.currentItem():
            self._opener.pick_outcome(self._imported, item.data(Qt.ItemDataRole.UserRole), [])

    @property
    def _ticked(self) -> list[str]:
        items = map(self.nodes.item, range(self.nodes.count()))
        return [
            item.data(Qt.ItemDataRole.UserRole)
            for item in items
            if item.checkState() == Qt.CheckState.Checked
        ]

    def _enable(self) -> None:
        count = len(self._ticked)
        self.accept.setText(f"Rank these {count} targets" if count > 1 else "Diagnose with this outcome")
        self.accept.setEnabled(bool(count) or self.nodes.currentRow() >= 0)

    def _leave(self) -> None:
        self.state.navigation.go_to("diagnose" if self.state.fit.model else "start")
