"""A model's network: whole or near the outcome, with the findings that it does not link listed below."""

import html
from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QLabel

from workbench.core.model.graph import NEAR, WHOLE_UP_TO, Graph
from workbench.core.model.layout import Layout, Point
from workbench.core.report.graph.drawing import Drawing, Entry
from workbench.core.report.graph.network import MOST_ARCS, Marks, is_tangled, network_drawing, network_key
from workbench.core.report.graph.nodes import node_size
from workbench.core.report.graph.ring import ring_layout
from workbench.ui.graph.items import NodeItem
from workbench.ui.graph.painter import text_width
from workbench.ui.graph.pane import GraphPane
from workbench.ui.graph.view import Item
from workbench.ui.runtime.jobs import Jobs
from workbench.ui.style.theme import theme
from workbench.ui.widgets.choices import Segmented
from workbench.ui.widgets.layout import STRETCH, add

LISTED = 8  # unlinked findings that are named before "and so many more"
MOST_LISTED = 60
FEWEST = 4  # nodes that are shown however small that makes them
USUAL_WINDOW = QSize(1366, 768)  # in which a pane has its `room`


class NetworkPane(GraphPane):
    picked = Signal(object)  # a variable's name, an arc's (parent, child), or None

    near, whole_up_to = NEAR, WHOLE_UP_TO
    legible = 0.8  # the least zoom to open at, if showing fewer nodes can reach it
    lists_unlinked = True

    def __init__(self, jobs: Jobs, name: str) -> None:
        super().__init__(jobs, name)
        self.graph: Graph | None = None
        self.marks = Marks()
        self.remark = ""  # goes under the graph
        self._scope: str | None = None  # until the user chooses, it follows the graph's size
        self._fitting: int | None = None  # how many nodes to show, where more were too small to read
        self._asked: set[str] = set()
        self._listed = LISTED
        self.scope = Segmented("How much to show", [("near", "Near outcome"), ("whole", "Whole")])
        self.scope.chosen.connect(self._set_scope)
        add(self.controls, self.scope, STRETCH)
        self.footnote = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.footnote.setProperty("role", "hint")
        self.footnote.linkActivated.connect(self._follow)
        self.notes.addWidget(self.footnote)
        self.view.picked.connect(self._on_picked)
        self.view.opened.connect(self._expand)
        theme.changed.connect(self._write_footnote)

    def set_graph(self, graph: Graph, marks: Marks | None = None) -> None:
        self.graph, self.marks = graph, marks or Marks()
        self._fitting = self._fitting if self.view.moved else None
        self._asked &= graph.variables.keys()
        self.set_searchable(graph.variables.values())
        self.redraw()

    def clear(self) -> None:
        super().clear()
        self.graph, self._scope, self._asked, self._listed = None, None, set(), LISTED

    def shown_names(self) -> list[str]:
        assert self.graph is not None
        graph = self.graph
        small = self._fitting is None and len(graph.linked) <= self.whole_up_to
        whole = self._scope == "whole" if self._scope else small
        self.scope.set_value("whole" if whole else "near")
        # An imported layout was made for all of its nodes, linked or not.
        everything = list(graph.variables) if graph.positions else graph.linked
        return list(dict.fromkeys([*(everything if whole else self._nearest()), *self._asked]))

    def _nearest(self) -> list[str]:
        return self.graph.neighbourhood(self.near)[: self._fitting] if self.graph else []

    def redraw(self, anchor: str | None = None, then: Callable[[], object] | None = None) -> None:
        if self.graph is None:
            return
        drawing = self.make_drawing()
        self.scope.setVisible(self.has_scopes())
        self.set_key(self.key(drawing))
        self._write_footnote()
        self.place(drawing, anchor, then)

    def has_scopes(self) -> bool:
        return self.graph is not None and len(self.graph.linked) > len(self._nearest())

    def place(self, drawing: Drawing, anchor: str | None, then: Callable[[], object] | None) -> None:
        if self.graph and is_tangled(self.graph, drawing):
            self.show_ring(drawing, anchor, then)
            return
        positions = self.graph.positions if self.graph and self.scope.value == "whole" else {}
        placed = all(node.name in positions for node in drawing.nodes)
        self.present(
            drawing, [positions[node.name] for node in drawing.nodes] if placed else None, anchor, then
        )

    def show_layout(
        self,
        drawing: Drawing,
        sizes: Sequence[Point],
        layout: Layout,
        anchor: str | None = None,
        then: Callable[[], object] | None = None,
    ) -> None:
        """Fewer nodes rather than labels too small to read, unless the user has asked for these."""
        count = len(drawing.nodes)
        asked_for = self._scope == "whole" or self._asked or self.view.moved
        if self.legible and not asked_for and count > FEWEST and not self._can_be_read(sizes, layout):
            self._fitting = count * 5 // 6
            self.redraw(anchor, then)
        else:
            super().show_layout(drawing, sizes, layout, anchor, then)

    def _can_be_read(self, sizes: Sequence[Point], layout: Layout) -> bool:
        spare = self.window().size() - USUAL_WINDOW  # the view itself may not have its size yet
        for axis, extra in enumerate((spare.width(), spare.height())):
            boxes = zip(layout.centres, sizes, strict=True)
            edges = [centre[axis] + side * size[axis] / 2 for centre, size in boxes for side in (-1, 1)]
            edges += [point[axis] for route in layout.routes for point in route[::3]]
            if (max(edges) - min(edges)) * self.legible > self.room[axis] + max(extra, 0):
                return False
        return True

    def show_ring(self, drawing: Drawing, anchor: str | None, then: Callable[[], object] | None) -> None:
        self.jobs.cancel(self)
        sizes = [node_size(node, text_width) for node in drawing.nodes]
        self.show_layout(drawing, sizes, ring_layout(sizes, drawing.numbered_arcs(gone=True)), anchor, then)

    def make_drawing(self) -> Drawing:
        assert self.graph is not None
        return network_drawing(self.graph, self.shown_names(), self.marks)

    def key(self, drawing: Drawing) -> list[Entry]:
        assert self.graph is not None
        return network_key(self.graph, drawing, self.marks)

    def go_to(self, name: str) -> None:
        self.reveal(name)
        self.picked.emit(name)

    def reveal(self, name: str) -> None:
        def select() -> None:
            self.view.reveal(self.view.nodes[name])
            self.view.choose(self.view.nodes[name])

        if self.graph is None or name not in self.graph.variables:
            return
        if name in self.view.nodes:
            select()
        else:
            self._asked |= {name, *self.graph.neighbours[name][:6]}
            self.redraw(then=select)

    def mark(self, subject: str | tuple[str, str] | None) -> None:
        """Show a selection that was made elsewhere."""
        if isinstance(subject, tuple):
            self.view.choose(self.view.arcs.get(subject) or self.view.arcs.get((subject[1], subject[0])))
        else:
            self.view.choose(self.view.nodes.get(subject or ""))

    def subject_of(self, pair: tuple[str, str]) -> tuple[str, str]:
        return pair

    def _on_picked(self, item: Item | None) -> None:
        self.picked.emit(
            item and (item.spec.name if isinstance(item, NodeItem) else self.subject_of(item.spec.pair))
        )

    def _set_scope(self, scope: str) -> None:
        self._scope, self._asked, self.view.moved = scope, set(), False
        self.redraw()

    def _expand(self, node: NodeItem) -> None:
        assert self.graph is not None
        hidden = [
            name for name in self.graph.neighbours.get(node.spec.name, ()) if name not in self.view.nodes
        ]
        if hidden:
            self._asked.update(hidden[: self.near // 2])
            self.redraw(anchor=node.spec.key)

    def _follow(self, link: str) -> None:
        assert self.graph is not None
        if link == "more":
            self._listed = MOST_LISTED if self._listed == LISTED else LISTED
            self._write_footnote()
        else:
            self.go_to(self.graph.unlinked[int(link)])

    def _write_footnote(self) -> None:
        if self.graph is None:
            return
        graph, names, lines = self.graph, self.shown_names(), [html.escape(self.remark)] * bool(self.remark)

        def link(target: object, text: str) -> str:
            style = f"color:{theme.colors.accent};text-decoration:none"
            return f'<a href="{target}" style="{style}">{html.escape(text)}</a>'

        linked = {name for name in graph.linked if not graph.variables[name].auxiliary} - {graph.outcome}
        if (shown := len(linked.intersection(names))) < len(linked):
            lines.append(f"Showing {shown:,} of the {len(linked):,} linked findings. Click a + for more.")
        if (count := len(graph.among(names))) > MOST_ARCS:
            lines.append(f"Only the strongest of these {count:,} arcs are drawn.")
        if self.lists_unlinked and (unlinked := graph.unlinked):
            most = self._listed + (len(unlinked) == self._listed + 1)  # "1 more" is as long as a name
            listed = [graph.variables[name].display_name for name in unlinked[:most]]
            text = ", ".join(link(*entry) for entry in enumerate(listed))
            rest = f"{len(unlinked) - len(listed):,} more" if len(unlinked) > len(listed) else ""
            if self._listed > LISTED and len(unlinked) > LISTED:
                text += f"{rest and ' and '}{rest}. {link('more', 'Show fewer')}"
            elif rest:
                text += f" and {link('more', rest)}"
            by = " by these arcs" * graph.is_consensus
            lines.append(f"Not linked to the outcome{by} ({len(unlinked):,}): {text}")
        self.footnote.setText("<br>".join(lines))
        self.footnote.setVisible(bool(lines))
