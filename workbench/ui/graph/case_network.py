"""A model's network with one case's probabilities on every node, and the selected node's table or tree."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter, QWidget

from workbench.core.data.variable import UNKNOWN, States
from workbench.core.diagnosis.baseline import baseline_of
from workbench.core.model.graph import Graph, legible_share, model_graph
from workbench.core.model.model import Model
from workbench.core.progress import Progress
from workbench.core.report.graph.drawing import Drawing, Entry
from workbench.core.report.graph.network import hidden_remark
from workbench.ui.graph.cpt_panel import CptPanel, Marginals
from workbench.ui.graph.network_pane import NetworkPane
from workbench.ui.graph.painter import breakable
from workbench.ui.runtime.jobs import Jobs
from workbench.ui.widgets.layout import column, panel, row
from workbench.ui.widgets.text import Label


class _BarsPane(NetworkPane):
    near, whole_up_to = 7, 10  # nodes with bars are several times larger
    room = 580.0, 290.0
    legible = 0.85  # the bars' labels are smaller than a node's
    lists_unlinked = False

    model: Model | None = None

    def bands(self, name: str) -> tuple[tuple[str, ...], tuple[int, ...]]:
        """A node's bars, and the first state of each. "Not recorded" is no result, so it gets none."""
        assert self.model is not None
        variable = (
            self.model.outcome
            if name == self.model.outcome.name
            else self.model.findings[self.model.index[name]]
        )
        if variable.auxiliary:
            return (), ()
        if not variable.is_number:
            return variable.labels, tuple(range(len(variable.labels)))
        bands = baseline_of(self.model).bands(self.model.index[name])
        return bands.labels, bands.starts

    def make_drawing(self) -> Drawing:
        drawing = super().make_drawing()
        return replace(drawing, nodes=tuple(replace(n, states=self.bands(n.name)[0]) for n in drawing.nodes))

    def key(self, drawing: Drawing) -> list[Entry]:
        plain = [("entered", "Entered"), ("blanket", "Bears directly on the outcome")]
        return [*plain, ("", "Arcs show dependence, not cause")]


class CaseNetwork(QWidget):
    """It does no work while it is hidden."""

    selected = Signal(str)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._model: Model | None = None
        self._case: tuple[States, Marginals] | None = None
        self._name = ""
        self.pane, self.cpt = _BarsPane(jobs, "Network"), CptPanel(jobs)
        self.title = Label(role="heading", wrap=True)
        self.pane.picked.connect(self._on_picked)
        self.pane.drawn.connect(self._fill_bars)
        side = panel(column(self.title, (self.cpt, 1), gap=4, margin=8))
        side.setMinimumWidth(220)
        split = QSplitter(childrenCollapsible=False)
        split.addWidget(self.pane)
        split.addWidget(side)
        split.setStretchFactor(0, 1)
        split.setSizes([600, 250])
        self.setLayout(row(split))

    def set_model(self, model: Model | None) -> None:
        if model is not self._model:
            self._model, self._case = model, None
            self._jobs.cancel(self)
            self.pane.clear()
            self.pane.model = None
            self.cpt.clear()
            if model is None or self._name not in model.index:
                self._name = ""
            self._refresh()

    def set_case(self, evidence: States, marginals: Marginals) -> None:
        self._case = evidence, marginals
        self._refresh()

    def select(self, name: str) -> None:
        if self._model is not None and (name in self._model.index or name == self._model.outcome.name):
            self._name = name
            self._refresh()
            self.pane.reveal(name)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _on_picked(self, subject: object) -> None:
        if isinstance(subject, str):
            self._name = subject
            self._refresh()
            self.selected.emit(subject)

    def _refresh(self) -> None:
        model = self._model
        if model is None or not self.isVisible():
            return
        if self.pane.model is not model and not self._jobs.running(self):
            self._jobs.start(self, "", lambda progress: _legible_graph(model, progress), self._show_graph)
        if not self._name:
            return
        variable = model.findings[model.index[self._name]] if self._name in model.index else model.outcome
        self.title.setText(breakable(variable.display_name))
        self.cpt.set_node(model, self._name)
        self.cpt.set_case(*(self._case or (None, None)))
        self._fill_bars()

    def _show_graph(self, graph: Graph) -> None:
        self.pane.model = self._model
        self.pane.remark = hidden_remark(self._model) if self._model else ""
        self.pane.set_graph(graph)
        # An outcome without parents has only its prior to show.
        leading = (
            link.child
            for link in graph.links
            if graph.outcome in link.pair and not graph.variables[link.child].auxiliary
        )
        has_parents = any(link.child == graph.outcome for link in graph.links)
        is_score = self._model is not None and self._model.score is not None  # its tables are not for reading
        first = graph.outcome if has_parents or is_score else next(leading, graph.outcome)
        self._name = self._name or first
        self._refresh()

    def _fill_bars(self) -> None:
        if self._case is None or self._model is None:
            return
        (evidence, marginals), index = self._case, self._model.index
        for name, node in self.pane.view.nodes.items():
            assert self.pane.graph is not None
            results = np.asarray(marginals.get(name, ()))[: len(self.pane.graph.variables[name].labels)]
            total = results.sum() if node.spec.states else 0
            shares = (np.add.reduceat(results, self.pane.bands(name)[1]) / total).tolist() if total else ()
            entered = name in index and bool(evidence[index[name]] != UNKNOWN)
            node.spec = replace(node.spec, probabilities=tuple(shares), lit=entered)
        self.pane.view.viewport().update()


def _legible_graph(model: Model, progress: Progress) -> Graph:
    graph = model_graph(model, progress)
    baseline_of(model, progress)  # the bars' bands come from it
    return graph.shared_by(legible_share(graph))
