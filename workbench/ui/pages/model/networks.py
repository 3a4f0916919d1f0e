"""The Network and Skeleton views."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from workbench.core.learning.constraints import not_applied
from workbench.core.model.graph import Graph, legible_share
from workbench.core.report.graph.drawing import ArcSpec, Drawing, Entry
from workbench.core.report.graph.network import Marks, changes, hidden_remark
from workbench.ui.graph.network_pane import NetworkPane
from workbench.ui.pages.model import knowledge
from workbench.ui.pages.model.shown import Shown
from workbench.ui.runtime.jobs import Jobs
from workbench.ui.widgets.layout import panel, row
from workbench.ui.widgets.text import Label


def _marks(shown: Shown, graph: Graph, before: Graph | None) -> Marks:
    came, went = changes(before, graph) if before else (set(), set())
    settings = shown.settings
    if settings is None:
        return Marks()
    # An arc that the learner would have had anyway, under constraints that it ignores, is not "required".
    ignored = not_applied(settings.change(tiers=()))
    return Marks(() if ignored else set(settings.required_arcs), came, went, knowledge.badges(settings))


class NetworkView(NetworkPane):
    """The network. For a committee's consensus, a slider hides the arcs that few members have."""

    room = 720.0, 470.0  # the cross-validated figures stand under it

    def __init__(self, jobs: Jobs, name: str) -> None:
        super().__init__(jobs, name)
        self._shown: Shown | None = None
        self._least: float | None = None  # until the user moves the slider, it follows the graph
        self.share = QSlider(Qt.Orientation.Horizontal)
        self.share.setMinimum(1)
        self.share.setAccessibleName("Hide the arcs that fewer members have")
        self.share.setPageStep(3)
        self.share.valueChanged.connect(self._slide)
        self.share_label = Label(role="hint")
        self.share_label.setMinimumWidth(
            self.fontMetrics().horizontalAdvance("Arcs in at least 200 of 200 members")
        )
        self.share_row = panel(row(self.share_label, (self.share, 1)))
        self.above.addWidget(self.share_row)

    def show_model(self, shown: Shown) -> None:
        self._shown, self.remark = shown, hidden_remark(shown.model)
        graph, before = shown.graph, shown.before.graph if shown.before else None
        self.share_row.setVisible(shown.member is None)
        if shown.member is None:
            members = len(shown.model.members)
            votes = max(round((self._least or legible_share(graph)) * members), 1)
            self.share.blockSignals(True)
            self.share.setMaximum(members)
            self.share.setValue(votes)
            self.share.blockSignals(False)
            self.share_label.setText(f"Arcs in at least {votes} of {members} members")
            graph, before = graph.shared_by(votes / members), before and before.shared_by(votes / members)
        self.set_graph(graph, _marks(shown, graph, before))

    def clear(self) -> None:
        super().clear()
        self._shown = self._least = None

    def _slide(self, votes: int) -> None:
        if self._shown is not None:
            self._least = votes / self.share.maximum()
            self.show_model(self._shown)


class SkeletonView(NetworkPane):
    """The pairs that the search may join. Its nodes stand in a ring, so only the links move with δ."""

    near = 37
    legible = 0.0  # it never drops a node to gain room

    def __init__(self, jobs: Jobs, name: str) -> None:
        super().__init__(jobs, name)
        self._shown: Shown | None = None

    def show_model(self, shown: Shown) -> None:
        self._shown = shown
        if shown.skeleton is not None:
            marks = _marks(shown, shown.skeleton, shown.before.skeleton if shown.before else None)
            self.set_graph(shown.skeleton, replace(marks, required=()))

    def clear(self) -> None:
        super().clear()
        self._shown = None

    def subject_of(self, pair: tuple[str, str]) -> tuple[str, str]:
        """Return what an item selects. For a pair, that is the arc that it became, with its direction."""
        arcs = {link.pair for link in self._shown.graph.links} if self._shown else set()
        return (pair[1], pair[0]) if (pair[1], pair[0]) in arcs else pair

    def has_scopes(self) -> bool:
        return self._shown is not None and len(self._shown.places) > self.whole_up_to and super().has_scopes()

    def shown_names(self) -> list[str]:
        assert self._shown is not None
        names = super().shown_names()
        small = len(self._shown.places) <= self.whole_up_to
        return list(dict.fromkeys([*names, *self._shown.places])) if small else names

    def make_drawing(self) -> Drawing:
        assert self._shown is not None
        drawing, used = super().make_drawing(), {frozenset(link.pair) for link in self._shown.graph.links}

        def dressed(arc: ArcSpec) -> ArcSpec:
            unused = arc.kind == "learned" and frozenset(arc.pair) not in used
            return replace(arc, kind="unused" if unused else arc.kind, weight=arc.weight * 0.6)

        nodes = tuple(replace(node, wraps=len(node.text) > 30) for node in drawing.nodes)
        return replace(drawing, nodes=nodes, arcs=tuple(map(dressed, drawing.arcs)))

    def key(self, drawing: Drawing) -> list[Entry]:
        assert self._shown is not None and self._shown.search is not None
        count, kept = len(self._shown.places), int(self._shown.search.skeleton.sum()) // 2
        pairs = ("unused", f"{kept:,} of {count * (count - 1) // 2:,} pairs kept")
        return [
            pairs,
            ("learned", "Became an arc"),
            ("blanket", "Paired with the outcome"),
            *super().key(drawing)[3:],
        ]

    def place(self, drawing: Drawing, anchor: str | None, then: Callable[[], object] | None) -> None:
        self.show_ring(drawing, anchor, then)
