"""The selected node or arc: what it is, why it is there, and its probabilities."""

from PySide6.QtWidgets import QCheckBox, QWidget

from workbench.core.report.graph.network import describe, link_strength, link_title
from workbench.core.report.soft_cuts import soft_cuts
from workbench.ui.graph.cpt_panel import CptPanel
from workbench.ui.graph.painter import breakable
from workbench.ui.pages.model import reasons
from workbench.ui.pages.model.expert import Expert
from workbench.ui.pages.model.knowledge import Pair
from workbench.ui.pages.model.shown import Shown
from workbench.ui.state.case import Case
from workbench.ui.state.tiers import tier_of
from workbench.ui.widgets.choices import Picker
from workbench.ui.widgets.layout import column, panel, row, rule
from workbench.ui.widgets.text import Label, button, tooltip


class Inspector(QWidget):
    def __init__(self, expert: Expert) -> None:
        super().__init__()
        self.expert, self.state = expert, expert.state
        self.name = ""  # the node whose table shows: of an arc, its child
        self.arc: Pair = ("", "")
        self.title, self.about = Label(role="heading", wrap=True), Label(role="hint", wrap=True)
        self.cpt = CptPanel(self.state.jobs)
        self.verdict, self.reason = Label(role="heading"), Label(role="hint", wrap=True)
        self.why = panel(column(rule(), self.verdict, self.reason, gap=3))
        self.keep, self.tier = QCheckBox("Keep"), Picker("Tier")
        self.keep.setToolTip(tooltip("Keep it as a candidate whatever δ says."))
        self.tier.setToolTip(tooltip("No arc runs from a later tier to an earlier one."))
        self.keep.clicked.connect(self._keep)
        self.tier.chosen.connect(self._put_in_tier)
        self.node_edits = panel(row(Label("Tier", "muted"), (self.tier, 1), self.keep))
        self.require = button("Require", lambda: expert.require(self.arc))
        self.forbid = button("Forbid", lambda: expert.forbid(self.arc))
        self.reverse = button("Reverse", lambda: expert.reverse(self.arc))
        self.arc_edits = panel(row(self.require, self.forbid, self.reverse, gap=4))
        self.hint = Label("Click a node or an arc to see it here.", "hint", wrap=True)
        top = column(self.title, self.about, gap=2)
        self.setLayout(
            column(top, self.arc_edits, (self.cpt, 1), self.hint, self.why, self.node_edits, gap=6, margin=10)
        )

    def show_subject(self, shown: Shown, subject: str | Pair | None, part: int, case: Case | None) -> None:
        graph, is_arc = shown.graph, isinstance(subject, tuple)
        self.hint.setVisible(subject is None)
        subject = subject or graph.outcome
        if isinstance(subject, tuple):
            self.arc, self.name = subject, subject[1]
            link = next((link for link in graph.links if link.pair == subject), None)
            self.title.setText(breakable(link_title(graph, subject)))
            self.about.setText(link_strength(graph, link) if link else "The network does not have this arc.")
            verdict, reason = "", ""
        else:
            self.name, variable = subject, graph.variables[subject]
            self.title.setText(breakable(variable.display_name))
            soft = soft_cuts(shown.member).get(subject) if shown.member else None
            near = f" It counts on both sides near {soft}." if soft else ""
            self.about.setText(f"{breakable(describe(variable))}. {reasons.standing(shown, subject)}{near}")
            verdict, reason = reasons.verdict(shown, subject, part)
        self.verdict.setText(verdict)
        self.reason.setText(reason)
        self.why.setVisible(bool(verdict))
        editable = self.state.study.source is not None
        searched = (
            shown.model.score is None
        )  # a score's arcs follow from its findings, and take no constraint
        self.arc_edits.setVisible(editable and is_arc and searched)
        self.node_edits.setVisible(editable and not is_arc and searched)
        self.cpt.show()
        self.cpt.set_case(None)
        self.cpt.set_node(shown.model, self.name, shown.number, part)
        if case is not None:
            self.cpt.set_case(case.evidence, case.marginals)
        self.refresh_edits()

    def clear(self) -> None:
        self.cpt.clear()
        self.title.clear()
        self.about.clear()
        for part in (self.cpt, self.hint, self.why, self.arc_edits, self.node_edits):
            part.hide()

    def refresh_edits(self) -> None:
        settings = self.state.study.settings
        self.keep.setChecked(self.name in settings.kept)
        self.keep.setVisible(self.name != self.state.study.schema.target)
        self.tier.set_choices(self.expert.tier_choices())
        self.tier.set_value(tier_of(settings, self.name))
        self.require.setEnabled(self.arc not in settings.required_arcs)
        self.forbid.setEnabled(self.arc not in settings.forbidden_arcs)

    def _keep(self, kept: bool) -> None:
        self.expert.keep(self.name, kept)
        self.refresh_edits()

    def _put_in_tier(self, tier: int | None) -> None:
        self.expert.put_in_tier(self.name, tier)
        self.refresh_edits()
