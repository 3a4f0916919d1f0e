"""The middle of the page: a tab for each way to look at the model. Only the one on top is drawn."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget

from workbench.core.data.variable import States
from workbench.ui.graph.cpt_panel import member_title
from workbench.ui.pages.model.chart_views import DependenciesView, SearchView
from workbench.ui.pages.model.knowledge import Pair
from workbench.ui.pages.model.multinet import PartsView, TreeView
from workbench.ui.pages.model.networks import NetworkView, SkeletonView
from workbench.ui.pages.model.score_view import CurvesView
from workbench.ui.pages.model.shown import Shown
from workbench.ui.pages.model.stability import StabilityView, has_stability
from workbench.ui.runtime.jobs import Jobs
from workbench.ui.widgets.choices import Picker
from workbench.ui.widgets.layout import panel, row
from workbench.ui.widgets.text import Label

View = (
    CurvesView
    | PartsView
    | TreeView
    | NetworkView
    | SkeletonView
    | DependenciesView
    | SearchView
    | StabilityView
)


class Views(QTabWidget):
    picked = Signal(object, int)  # a name, an arc or None; and a multinet's part, or -1 to keep it

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.shown: Shown | None = None
        self._due: set[View] = set()
        self._selection: tuple[str | Pair | None, int, States | None] = (None, 0, None)
        self.parts, self.tree = PartsView(jobs, "Parts"), TreeView(jobs, "Tree")
        self.network, self.skeleton = NetworkView(jobs, "Network"), SkeletonView(jobs, "Skeleton")
        self.dependencies, self.search = DependenciesView(jobs, "Dependencies"), SearchView(jobs, "Search")
        self.curves = CurvesView(jobs, "Curves")
        self.stability = StabilityView(jobs)
        self.views: dict[str, View] = {
            "Curves": self.curves,
            "Parts": self.parts,
            "Tree": self.tree,
            "Network": self.network,
            "Skeleton": self.skeleton,
            "Dependencies": self.dependencies,
            "Search": self.search,
            "Stability": self.stability,
        }
        for title, view in self.views.items():
            self.addTab(view, title)
            if isinstance(view, PartsView | TreeView):
                view.picked.connect(self.picked)
            else:
                view.picked.connect(self._pick)
        self.status = Label(role="hint")
        self.member = Picker("Member of the committee", letters=14)
        corner = row(self.status, self.member)
        corner.setContentsMargins(0, 2, 10, 2)
        self.setCornerWidget(panel(corner))
        self.currentChanged.connect(self._refresh)

    def show_model(self, shown: Shown, subject: str | Pair | None, part: int) -> None:
        last, self.shown = self.shown, shown
        self._selection = subject, part, None  # a case is in the states of the model that it was entered for
        multinet = shown.member is not None and shown.member.is_multinet
        self.name_members(shown)
        present = {
            self.curves: shown.model.score,
            self.dependencies: not shown.model.score,
            self.parts: multinet,
            self.tree: multinet,
            self.skeleton: shown.skeleton,
            self.search: shown.search,
            self.stability: has_stability(shown),
        }
        first = self.curves if shown.model.score else self.parts if multinet else self.network
        arrived = not self.isTabVisible(self.indexOf(first))
        self.blockSignals(True)
        current = self.currentWidget()
        for index, view in enumerate(self.views.values()):
            self.setTabVisible(index, bool(present.get(view, True)))
        if arrived or last is None or not self.isTabVisible(self.indexOf(current)):
            current = first
        self.setCurrentWidget(current)
        self.blockSignals(False)
        self._due = set(self.views.values())
        self._refresh()

    def name_members(self, shown: Shown) -> None:
        count = len(shown.model.members)
        titles = (member_title(shown.model, number) for number in range(count))
        self.member.set_choices([(None, f"Consensus of {count}"), *enumerate(titles)])
        self.member.set_value(shown.number)
        self.member.setVisible(count > 1)

    def clear(self) -> None:
        self.shown = None
        for view in self.views.values():
            view.clear()

    def select(self, subject: str | Pair | None, part: int, evidence: States | None) -> None:
        self._selection = subject, part, evidence
        self._refresh()

    def _pick(self, subject: object) -> None:
        self.picked.emit(subject, -1)

    def _refresh(self) -> None:
        if self.shown is None:
            return
        view, (subject, part, evidence) = list(self.views.values())[self.currentIndex()], self._selection
        if view in self._due:
            self._due.remove(view)
            view.show_model(self.shown)
        if isinstance(view, TreeView):
            view.show_tree(subject, part, evidence)
        elif isinstance(view, PartsView):
            view.mark(subject, part)
        elif isinstance(view, NetworkView | SkeletonView | StabilityView):
            view.mark(subject)
