"""Apply an expert's edits, from wherever on the page they come, or refuse them in words."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu

from workbench.core.errors import WorkbenchError
from workbench.core.learning.constraints import check_constraints
from workbench.core.learning.settings import Settings
from workbench.ui.pages.model import knowledge
from workbench.ui.pages.model.knowledge import Pair, Statement
from workbench.ui.state.state import State
from workbench.ui.state.tiers import put_in_tier, tier_choices, tier_of
from workbench.ui.widgets.text import literal


class Expert(QObject):
    refused = Signal(str)  # empty once an edit goes through

    def __init__(self, state: State, parent: QObject) -> None:
        super().__init__(parent)
        self.state = state

    @property
    def titles(self) -> dict[str, str]:
        """Each name that a constraint can hold, with the name to show."""
        cohort = self.state.fit.cohort
        if cohort is None:
            return {}
        findings = {column.name: column.settings.title or column.name for column in cohort.findings}
        return {cohort.outcome.name: cohort.outcome.display_name, **findings}

    def require(self, arc: Pair) -> None:
        self._apply(knowledge.require(self.state.study.settings, arc), "Require {} → {}".format(*arc))

    def forbid(self, arc: Pair) -> None:
        self._apply(knowledge.forbid(self.state.study.settings, arc), "Forbid {} → {}".format(*arc))

    def reverse(self, arc: Pair) -> None:
        self._apply(knowledge.reverse(self.state.study.settings, arc), "Reverse {} → {}".format(*arc))

    def keep(self, name: str, kept: bool = True) -> None:
        self._apply(
            knowledge.keep(self.state.study.settings, name, kept), f"{'Keep' if kept else 'Release'} {name}"
        )

    def put_in_tier(self, name: str, tier: int | None) -> None:
        self._apply(put_in_tier(self.state.study.settings, [name], tier), f"Change the tier of {name}")

    def withdraw(self, *statements: Statement) -> None:
        """Remove these constraints. That is never refused, since it is the way out of a conflict."""
        settings = self.state.study.settings
        for statement in statements:
            settings = knowledge.withdraw(settings, statement)
        self.refused.emit("")
        self.state.study.set_settings(settings, "Remove expert knowledge")

    def tier_choices(self) -> list[tuple[int | None, str]]:
        return tier_choices(self.state.study.settings)

    def fill_menu(self, menu: QMenu, subject: str | Pair | None) -> None:
        settings = self.state.study.settings
        if self.state.fit.cohort is None or subject is None:
            return
        if isinstance(subject, tuple):
            menu.addAction(literal(" → ".join(self.titles.get(name, name) for name in subject))).setEnabled(
                False
            )
            if subject in settings.required_arcs:
                menu.addAction(
                    "Stop requiring this arc", lambda: self.withdraw(Statement("required", subject))
                )
            else:
                menu.addAction("Require this arc", lambda: self.require(subject))
            menu.addAction("Forbid this arc", lambda: self.forbid(subject))
            menu.addAction("Reverse this arc", lambda: self.reverse(subject))
            return
        if subject != self.state.study.schema.target:
            keep = menu.addAction(
                "Keep whatever δ says", lambda: self.keep(subject, subject not in settings.kept)
            )
            keep.setCheckable(True)
            keep.setChecked(subject in settings.kept)
        tiers = menu.addMenu("Tier")
        for tier, text in self.tier_choices():
            action = tiers.addAction(text)
            action.triggered.connect(lambda _=False, tier=tier: self.put_in_tier(subject, tier))
            action.setCheckable(True)
            action.setChecked(tier == tier_of(settings, subject))

    def _apply(self, settings: Settings, text: str) -> None:
        if self.state.fit.cohort is None:
            return
        try:
            check_constraints(settings, self.titles)
        except WorkbenchError as conflict:
            self.refused.emit(f"Not added. {conflict}")
        else:
            self.refused.emit("")
            self.state.study.set_settings(settings, text)
