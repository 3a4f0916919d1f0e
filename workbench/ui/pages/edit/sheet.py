"""The network as a drawing to edit. Nodes stay where they are put."""

from functools import partial
from itertools import count

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtWidgets import QMenu

from workbench.core.model import editing
from workbench.core.model.bayesian_network import BayesianNetwork, Place
from workbench.core.model.layout import Layout, straight_route
from workbench.core.model.roles import Role, role_of
from workbench.core.phrases import listed
from workbench.core.report.graph.drawing import ArcSpec, Drawing, NodeKind, NodeSpec
from workbench.core.report.graph.nodes import node_size
from workbench.ui.graph.editor_view import EditorView
from workbench.ui.graph.items import ArcItem, NodeItem
from workbench.ui.graph.painter import text_width
from workbench.ui.graph.pane import GraphPane
from workbench.ui.pages.edit.editor import Change, Editor
from workbench.ui.widgets.layout import add
from workbench.ui.widgets.notices import NoticeBar
from workbench.ui.widgets.text import button, literal

_KINDS: dict[Role, NodeKind] = {"target": "outcome", "observable": "blanket", "hidden": "plain"}
_KEY = [
    ("outcome", "Target"),
    ("blanket", "Observable"),
    ("", "Double-click to add a node. Drag a node's dot to another for an arc."),
]


class Sheet(GraphPane):
    view: EditorView
    node_opened = Signal()  # its name is wanted

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor.state.jobs, "Network", EditorView())
        self.editor, editor.places = editor, self._places
        self.refusal = NoticeBar(closable=True)
        self.add_button = button("Add node", self.add_node)
        self.remove_button = button(
            "Remove", lambda: self._remove(self.view.chosen), tip="Remove what is selected (Delete)"
        )
        self.tidy_button = button("Tidy", self._tidy, "quiet", "Lay the nodes out afresh")
        add(self.controls, self.add_button, self.remove_button, self.tidy_button)
        self.notes.addWidget(self.refusal)
        self.search.setPlaceholderText("Find a node…")
        self.set_key(_KEY)
        self._shown: tuple[Drawing, dict[str, Place]] | None = None
        self.view.picked.connect(self._pick)
        self.view.opened.connect(self._open)
        self.view.linked.connect(self._link)
        self.view.erased.connect(self._remove)
        self.view.node_wanted.connect(self.add_node)
        self.view.node_moved.connect(lambda name: editor.arrange(f"Move {name}", self._places()))
        self.menu_opening.connect(self._fill_menu)
        editor.state.study.opened.connect(self._forget)

    def show_network(self) -> None:
        network = self.editor.network
        drawing = _drawing(network, self.editor.unfinished)
        if (drawing, network.positions) != self._shown:
            first, self._shown = self._shown is None, (drawing, network.positions)
            self.refusal.dismiss()
            self.set_searchable(network.variables)
            self._draw(drawing, network.positions, first)
        if self.editor.chosen is not None or isinstance(self.view.chosen, NodeItem):
            self.view.choose(self.view.nodes.get(self.editor.chosen or ""))
        self.remove_button.setEnabled(self.view.chosen is not None)
        self.tidy_button.setEnabled(len(network.variables) > 1)

    def _draw(self, drawing: Drawing, positions: dict[str, Place], first: bool) -> None:
        view, sizes = self.view, [node_size(node, text_width) for node in drawing.nodes]
        if positions and len(new := [node.key for node in drawing.nodes if node.key not in positions]) == 1:
            parents = [positions[arc.parent] for arc in drawing.arcs if arc.child == new[0]]
            spot = self._free_spot(QPointF(*parents[0]) + QPointF(0, 110) if parents else None)
            positions = positions | {new[0]: (spot.x(), spot.y())}
        centres = [positions[node.key] for node in drawing.nodes if node.key in positions]
        placed = len(centres) == len(sizes)
        # Another program's boxes are smaller, so its layout may have to be spread.
        if not placed or (self.editor.state.editing.undo.index() == 0 and _overlap(centres, sizes)):
            view.moved = False
            self.present(drawing, centres if placed else None)
            return
        self.jobs.cancel(self)
        stay = {
            node.key: (centre, size) for node, centre, size in zip(drawing.nodes, centres, sizes, strict=True)
        }
        still = {key for key, item in view.nodes.items() if stay.get(key) == (item.centre(), item.size)}
        routes = tuple(
            view.arcs[arc.pair].route
            if arc.pair in view.arcs and still.issuperset(arc.pair) and view.arcs[arc.pair].route
            else straight_route(*stay[arc.parent], *stay[arc.child])
            for arc in drawing.arcs
        )
        zoom, bars = view.transform(), (view.horizontalScrollBar(), view.verticalScrollBar())
        scrolled = [bar.value() for bar in bars]
        self.show_layout(drawing, sizes, Layout(tuple(centres), routes))
        if not first:  # the picture must not slide from under the pointer
            view.setTransform(zoom)
            for bar, value in zip(bars, scrolled, strict=True):
                bar.setValue(value)
            view.moved = True

    def go_to(self, name: str) -> None:
        self.editor.choose(name)
        self.view.reveal(self.view.nodes[name])

    def add_node(self, spot: QPointF | None = None) -> None:
        network, spot = self.editor.network, self._free_spot() if spot is None else spot
        name = next(
            f"Node {n}" for n in count(len(network.variables) + 1) if f"Node {n}" not in network.index
        )
        role: Role = "observable" if self.editor.state.fit.model else "target"
        place = spot.x(), spot.y()
        if self._apply("Add a node", lambda network: editing.add_node(network, name, role=role, place=place)):
            self.go_to(name)
            self.node_opened.emit()

    def _free_spot(self, near: QPointF | None = None) -> QPointF:
        """A place where a node would touch no other: by default, near the top middle of the view."""
        seen = self.view.visible_rect()
        top = QPointF(seen.center().x(), seen.top() + seen.height() / 4) if near is None else near
        steps = sorted(
            ((x, y) for x in range(-8, 9) for y in range(12)), key=lambda s: abs(s[0]) + 0.9 * s[1]
        )
        spots = [top + QPointF(150 * x, 110 * y) for x, y in steps]
        boxes = [node.sceneBoundingRect().adjusted(-60, -30, 60, 30) for node in self.view.nodes.values()]
        return next((spot for spot in spots if not any(box.contains(spot) for box in boxes)), top)

    def _apply(self, text: str, change: Change) -> bool:
        problem = self.editor.apply(text, change)
        self.refusal.say(problem, "error")
        return not problem

    def _places(self) -> dict[str, Place]:
        drawn = self.view.nodes.keys() == self.editor.network.index.keys()
        return {name: item.centre() for name, item in self.view.nodes.items()} if drawn else {}

    def _pick(self, item: NodeItem | ArcItem | None) -> None:
        self.editor.choose(item.spec.name if isinstance(item, NodeItem) else None)

    def _open(self, item: NodeItem) -> None:
        self._pick(item)
        self.node_opened.emit()

    def _link(self, parent: str, child: str) -> None:
        if self._apply(f"Add {parent} → {child}", lambda network: editing.add_arc(network, parent, child)):
            self.editor.choose(child)  # whose table has new rows to fill

    def _remove(self, item: NodeItem | ArcItem | None) -> None:
        if isinstance(item, NodeItem):
            name = item.spec.name
            self._apply(f"Remove {name}", lambda network: editing.remove_node(network, name))
        elif item is not None:
            parent, child = item.spec.pair
            self._apply(
                f"Remove {parent} → {child}", lambda network: editing.remove_arc(network, parent, child)
            )

    def _tidy(self) -> None:
        self.editor.arrange("Tidy the layout", {})

    def _fill_menu(self, menu: QMenu) -> None:
        item, network = self.view.chosen, self.editor.network
        if isinstance(item, NodeItem):
            name, arcs = item.spec.name, menu.addMenu("Add an arc to")
            for other in sorted(network.index.keys() - {name}, key=str.casefold):
                arcs.addAction(literal(network.titles[other]), partial(self._link, name, other))
        if item is None:
            menu.addAction("Add a node", self.add_button.click)
        else:
            menu.addAction("Remove", self.remove_button.click)

    def _forget(self) -> None:
        self._shown = None
        self.refusal.dismiss()
        self.clear()


def _drawing(network: BayesianNetwork, unfinished: list[str]) -> Drawing:
    nodes = tuple(
        NodeSpec(
            each.name,
            each.name,
            each.display_name,
            _KINDS[role_of(each)],
            note="\n".join(["hidden"] * each.auxiliary + ["table unfinished"] * (each.name in unfinished)),
            tip=f"{each.display_name}\n{listed(each.states, 8)}",
            lit=each.name in unfinished,
        )
        for each in network.variables
    )
    titles = network.titles
    arcs = tuple(
        ArcSpec(parent, child, tip=f"{titles[parent]} → {titles[child]}") for parent, child in network.arcs
    )
    return Drawing(nodes, arcs, next(iter(network.targets or network.index), None))


def _overlap(centres: list[Place], sizes: list[Place]) -> bool:
    places, boxes = np.array(centres).reshape(-1, 2), np.array(sizes).reshape(-1, 2)
    touching = (2 * abs(places[:, None] - places) < boxes[:, None] + boxes).all(axis=2)
    return bool(touching.sum() > len(places))
