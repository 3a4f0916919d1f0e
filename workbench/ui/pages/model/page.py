"""Settings on the left, the model in the middle, and the selection or the expert's list on the right."""

from dataclasses import replace

from PySide6.QtWidgets import QStackedWidget, QTabWidget

from workbench.core.learning.constraints import not_applied
from workbench.core.learning.settings import ScoreSettings
from workbench.ui.graph.pane import GraphPane
from workbench.ui.pages.base import Page
from workbench.ui.pages.model import knowledge
from workbench.ui.pages.model.expert import Expert
from workbench.ui.pages.model.expert_panel import ExpertPanel
from workbench.ui.pages.model.form import SettingsForm
from workbench.ui.pages.model.inspector import Inspector
from workbench.ui.pages.model.knowledge import Pair
from workbench.ui.pages.model.rival import BesideScore
from workbench.ui.pages.model.score_view import CurvesView, SizesView
from workbench.ui.pages.model.shown import Shown, prepare
from workbench.ui.pages.model.views import Views
from workbench.ui.state.state import State
from workbench.ui.widgets.layout import MARGIN, Card, EmptyState, column, panel, splitter
from workbench.ui.widgets.notices import NoticeBar
from workbench.ui.widgets.text import counted


class ModelPage(Page):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.shown: Shown | None = None
        self.subject: str | Pair | None = None
        self.part = 0
        self._number: int | None = None  # the committee's member that was asked for
        self.form, self.views, self.empty = SettingsForm(state), Views(state.jobs), EmptyState()
        self.expert = Expert(state, self)
        self.inspector, self.knowledge = Inspector(self.expert), ExpertPanel(self.expert)
        self.notice, self.remarks, self.refusal = NoticeBar(), NoticeBar(), NoticeBar(closable=True)
        self.stack = QStackedWidget()
        self.stack.addWidget(self.empty)
        self.stack.addWidget(self.views)
        self.side = QTabWidget()
        self.curves, self.sizes = CurvesView(state.jobs, "Curves", narrow=True), SizesView(state.jobs)
        self.rival = BesideScore(state)
        self.side.addTab(self.inspector, "Selection")
        self.side.addTab(self.knowledge, "Expert knowledge")
        self.side.addTab(self.curves, "Curves")
        self.side.addTab(self.sizes, "Size")
        middle = panel(
            column(
                self.notice,
                self.refusal,
                self.remarks,
                (Card("", self.stack, margin=2), 1),
                self.rival,
                gap=6,
            )
        )
        self.side_card = Card("", self.side, margin=2)
        self.side_card.setMinimumWidth(268)
        panes = (self.form, 232), (middle, 740), (self.side_card, 276)
        self.setLayout(column(splitter(state.preferences, "model", *panes), margin=MARGIN))

        self.views.picked.connect(self.select)
        self.views.currentChanged.connect(lambda: self._offer_sides())
        self.sizes.size_chosen.connect(self._limit_size)
        self.sizes.finding_wanted.connect(self.expert.keep)
        self.views.member.chosen.connect(self._choose_member)
        self.inspector.cpt.part_chosen.connect(lambda part: self.select(self.subject, part))
        self.expert.refused.connect(lambda message: self.refusal.say(message, "error"))
        for pane in (self.views.network, self.views.skeleton, self.views.parts):
            pane.menu_opening.connect(lambda menu: self.expert.fill_menu(menu, self.subject))
            pane.marks_cleared.connect(self._clear_marks)
        for view in (self.views.network.view, self.views.skeleton.view):
            view.linked.connect(lambda parent, child: self.expert.require((parent, child)))
        self.views.network.view.erased.connect(lambda arc: self.expert.forbid(arc.spec.pair))
        study, fit = state.study, state.fit
        study.source_changed.connect(self._forget)
        study.settings_changed.connect(self.refusal.dismiss)
        self.watch(self._prepare, fit.learned_changed)
        self.watch(self._show_status, fit.status_changed)
        self.watch(self._show_knowledge, study.settings_changed, fit.cohort_changed, fit.model_changed)
        self.watch(self._show_selection, state.case.changed)

    def find_text(self) -> None:
        view = self.views.currentWidget()
        if not isinstance(view, GraphPane) or view.search.isHidden():
            view = self.views.parts if view is self.views.tree else self.views.network
            self.views.setCurrentWidget(view)
        view.search.setFocus()
        view.search.selectAll()

    def select(self, subject: str | Pair | None, part: int = -1) -> None:
        self.subject, self.part = subject, self.part if part < 0 else part
        self.knowledge.point_at(subject)
        self.curves.mark(subject)
        self._show_selection()

    def _limit_size(self, most: int) -> None:
        study = self.state.study
        if study.current and isinstance(study.settings, ScoreSettings):
            study.set_settings(study.settings.change(max_findings=most), "Change most findings")

    def _offer_sides(self) -> None:
        """Beside a score's curves goes its size, and beside its network go its curves."""
        score = self.shown is not None and self.shown.model.score is not None
        on_curves = score and self.views.currentWidget() is self.views.curves
        editable = self.state.study.source is not None and not score
        offered = {
            self.sizes: on_curves,
            self.curves: score and not on_curves,
            self.inspector: not on_curves,
            self.knowledge: editable or bool(self.knowledge.statements),
        }
        first = next(side for side in offered if offered[side])
        arrived = not self.side.isTabVisible(self.side.indexOf(first))
        for side, visible in offered.items():
            self.side.setTabVisible(self.side.indexOf(side), visible)
        if arrived or not offered[self.side.currentWidget()]:
            self.side.setCurrentWidget(first)

    def _clear_marks(self) -> None:
        if self.shown is not None:
            self.shown = replace(self.shown, before=None)
            self.views.show_model(self.shown, self.subject, self.part)

    def _choose_member(self, number: int | None) -> None:
        self._number = number
        self._prepare()

    def _prepare(self) -> None:
        state, fit = self.state, self.state.fit.latest
        if fit is None:
            self._forget()
            return
        last, number = self.shown, self._number
        state.jobs.start(self, "", lambda progress: prepare(fit, number, last, progress), self._show)

    def _forget(self) -> None:
        self.state.jobs.cancel(self)
        self.shown, self.subject, self.part, self._number = None, None, 0, None
        self.views.clear()
        self.inspector.clear()
        self.curves.clear()
        self.knowledge.show_score(None)
        self.refusal.dismiss()
        self._show_status()

    def _show(self, shown: Shown) -> None:
        learned = self.state.fit.learned
        if learned is None or learned.model.members is not shown.model.members:
            return  # replaced while the page was hidden
        last, self.shown = self.shown, shown
        if last is not None and last.graph.outcome != shown.graph.outcome:
            self.views.clear()
        names = self.subject if isinstance(self.subject, tuple) else (self.subject,)
        if any(name not in shown.graph.variables for name in names):
            self.subject = None
        elif isinstance(self.subject, tuple) and any(link.pair == names[::-1] for link in shown.graph.links):
            self.subject = self.subject[1], self.subject[0]  # it was reversed
        if last is None or last.model.classes != shown.model.classes:
            self.part = shown.parts_by_size[0]
        self._show_status()
        # Calibration brings the same networks again, and a drag or an open menu should outlive that.
        same = last is not None and last.model.members is shown.model.members and last.number == shown.number
        if not same or shown.model.score:  # calibration scales a score's points
            self.views.show_model(shown, self.subject, self.part)
        else:
            self.views.name_members(shown)
        if shown.model.score:
            self.curves.show_model(shown)
            self.sizes.show_model(shown)
        self._offer_sides()
        self.knowledge.show_score(shown)
        self._show_selection()

    def _show_selection(self) -> None:
        shown, case = self.shown, self.state.case.current
        if shown is not None:
            case = case if case and case.model.members is shown.model.members else None
            self.views.select(self.subject, self.part, case.evidence if case else None)
            self.inspector.show_subject(shown, self.subject, self.part, case)

    def _show_knowledge(self) -> None:
        self.knowledge.refresh()
        self.inspector.refresh_edits()
        count = len(self.knowledge.statements)
        self.side.setTabText(1, f"Expert knowledge ({count})" if count else "Expert knowledge")
        self._offer_sides()

    def _show_status(self) -> None:
        state, shown = self.state, self.shown
        has_table = state.study.source is not None
        self.form.setVisible(has_table)
        self.form.refresh()
        self.rival.refresh()
        self.views.network.view.can_link = self.views.skeleton.view.can_link = has_table
        self.stack.setCurrentWidget(self.empty if shown is None else self.views)
        # The list stays in reach without a model, since a constraint may be what stops the learner.
        self.side_card.setVisible(
            shown is not None or (has_table and bool(knowledge.statements(state.study.settings)))
        )
        if shown is None and self.side_card.isVisible():
            self.side.setCurrentWidget(self.knowledge)
        remarks = [*(not_applied(state.study.settings) if has_table else ())]
        remarks += [notice.message for notice in shown.fit.learned.notices] if shown else []
        self.remarks.say(" ".join(dict.fromkeys(remarks)))
        if shown is None:
            self.notice.dismiss()
            self._say_empty()
            return
        behind = shown.fit.study not in (None, state.study.current)
        busy = state.fit.learning or state.jobs.running(self)
        doing = (
            "Updating…"
            if behind
            else "Calibrating…"
            if state.fit.model is not shown.model and state.fit.learning
            else ""
        )
        single = shown.member is not None and not (shown.member.is_multinet or shown.model.score)
        self.views.status.setText(
            doing if busy and doing else counted(len(shown.graph.links), "arc") * single
        )
        if state.fit.problem:
            self.notice.say(f"{state.fit.problem} The last model is still shown.", "error")
        elif behind and not busy:
            self.notice.say(
                "This model no longer matches the settings.", "warning", ("Learn", state.fit.learn)
            )
        else:
            self.notice.dismiss()

    def _say_empty(self) -> None:
        study, fit, navigation = self.state.study, self.state.fit, self.state.navigation
        to_data = "Go to Data", lambda: navigation.go_to("data")
        if fit.learning or fit.latest is not None:
            self.empty.say("Learning…" if fit.learning else "Drawing…", "The model will appear here.")
        elif study.source is None:
            text = "Open a table to learn a model from it."
            self.empty.say("No model yet", text, "Open a table…", lambda: navigation.command("open_table"))
        elif study.schema.target is None:
            self.empty.say("Choose the outcome", "Say which column the model should predict.", *to_data)
        elif fit.problem and fit.cohort is None:
            self.empty.say("No model could be learned", fit.problem, *to_data)
        elif fit.problem:
            self.empty.say("No model could be learned", fit.problem)
        else:
            self.empty.say("No model yet", "Choose a learner and its settings, then press Learn.")
