"""The answer: the chosen outcome in large, every outcome ranked, and what to be careful of."""

from PySide6.QtCore import Signal

from workbench.core.diagnosis.result import Diagnosis
from workbench.core.phrases import named
from workbench.core.report.diagnosis import sentences
from workbench.core.report.diagnosis.cautions import cautions
from workbench.core.report.wording import percent, percent_range
from workbench.ui.pages.diagnose.chart import HEADING, ROW, Chart
from workbench.ui.pages.diagnose.charts import outcome_rows
from workbench.ui.pages.diagnose.differential import disease_rows
from workbench.ui.pages.diagnose.rows import OutcomeHeading
from workbench.ui.pages.diagnose.session import Session
from workbench.ui.widgets.layout import STRETCH, Card, column, panel, row
from workbench.ui.widgets.notices import NoticeList
from workbench.ui.widgets.text import ElidedLabel, Label, button

FEW, FEWEST = 6, 3  # outcomes in sight until all are asked for


class AnswerCard(Card):
    finding_wanted = Signal(str)
    prevalence_wanted = Signal()
    widened = Signal(bool)  # the list of outcomes wants the whole height

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.outcome = ElidedLabel(role="heading")
        self.probability = Label(role="display")
        self.probability.setAccessibleName("Probability")
        self.pinned = Label(role="display")
        self.pinned.setEnabled(False)
        self.before = Label(role="muted", wrap=True)
        self.standing = Label(role="warning", wrap=True)
        self.chart = Chart(session.state.jobs, "Outcomes")
        self.more = button("", self._resize, "link")
        self.more.setCheckable(True)
        self.remarks = Label(role="hint", wrap=True)
        self.cautions = NoticeList()
        self._in_sight = FEW
        self._said: list[tuple[str, str]] = []
        self.interval = Label(role="muted")
        figures = row(self.pinned, self.probability, 4, self.interval, STRETCH)
        lead = panel(
            column(
                self.outcome, figures, self.before, 3, self.standing, STRETCH, row(self.more, STRETCH), gap=0
            )
        )
        lead.setFixedWidth(310)
        self.body.addLayout(row(lead, (self.chart, 1)), 1)
        self.body.addWidget(self.remarks)
        self.body.addWidget(self.cautions)
        self.body.setSpacing(6)
        self.chart.chosen.connect(self._explain)
        session.answered.connect(self._show)
        session.paused.connect(self._show_cautions)
        session.model_changed.connect(self._resize)
        session.patient_replaced.connect(self.chart.scrollToTop)

    def set_compact(self, compact: bool) -> None:
        """Leave more room for the network or a table below."""
        self._in_sight = FEWEST if compact else FEW
        self._resize()

    def _explain(self, label: str) -> None:
        """Explain this outcome. Choosing the likeliest goes back to following whichever is likeliest."""
        diagnosis, ranking = self.session.diagnosis, self.session.ranking
        follows = diagnosis is not None and len(diagnosis.ranked) > 2 and label == diagnosis.ranked[0]
        if ranking is not None:
            follows = label == ranking.now.ranked[0].name and not self.session.rival
        self.session.explain(None if follows else label)

    def _resize(self) -> None:
        count = len(self.session.model.classes) if self.session.model else 2
        noun = "outcomes"
        if network := self.session.network:
            count, noun = sum(len(variable.faults) for variable in network.variables), "diagnoses"
        self.more.setVisible(count > self._in_sight)
        wide = self.more.isChecked() and count > self._in_sight
        self.more.setText("Show fewer" if wide else f"Show all {count} {noun}")
        height = HEADING + ROW * max(FEWEST, min(count, self._in_sight)) + 2
        self.chart.setMinimumHeight(height)
        self.chart.setMaximumHeight(100_000 if wide else height)
        self.widened.emit(wide)

    def _show(self) -> None:
        session = self.session
        diagnosis, pinned = session.diagnosis, session.pinned
        self.pinned.setVisible(pinned is not None)
        self.pinned.setText(
            f"{percent(pinned.probabilities[diagnosis.outcome])} →" if pinned and diagnosis else ""
        )
        if diagnosis is None:
            self.outcome.setText(
                session.model.outcome.display_name if session.model and not session.network else ""
            )
            self.probability.setText("–")
            self.before.setText("No answer until this is corrected." if session.problem else "Working…")
            self.chart.show_rows(OutcomeHeading(), [])
        else:
            self.outcome.setText(sentences.outcome_phrase(diagnosis))
            self.probability.setText(percent(diagnosis.probabilities[diagnosis.outcome]))
            self.before.setText(self._context(diagnosis))
            heading = OutcomeHeading(
                label="Differential" if session.ranking else "Outcome", pinned=pinned is not None
            )
            self.chart.show_rows(
                heading, disease_rows(session.ranking) if session.ranking else outcome_rows(diagnosis, pinned)
            )
        ends = diagnosis.intervals[diagnosis.outcome] if diagnosis and diagnosis.intervals else None
        self.interval.setText(f"95% interval\n{percent_range(*ends)}" if ends else "")
        self.standing.setText(sentences.standing(diagnosis) if diagnosis else "")
        self.standing.setVisible(bool(self.standing.text()))
        remarks = [self._changes(), self._left_out(), *sentences.remarks(diagnosis)] if diagnosis else []
        remarks.append(self._scope())
        self.remarks.setText("\n".join(filter(None, remarks)))
        self.remarks.setVisible(any(remarks))
        self._show_cautions()

    def _context(self, diagnosis: Diagnosis) -> str:
        text = f"{percent(diagnosis.prevalence[diagnosis.outcome])} before any findings"
        if ranking := self.session.ranking:
            first = ranking.now.ranked[0]
            text += f"\nLikeliest: {first.title}, {percent(first.probability)}" * (first != ranking.explained)
            text += "\nThis leaves out what was entered of it." * ranking.explained.entered
        elif len(diagnosis.ranked) > 2 and diagnosis.outcome != (leader := diagnosis.ranked[0]):
            text += f"\nLikeliest: {leader}, {percent(diagnosis.probabilities[leader])}"
        return text

    def _scope(self) -> str:
        """The author's words on the outcome, and on whom the model is for."""
        if (model := self.session.model) is None:
            return ""
        meaning = model.card.definitions.get(model.outcome.name, "").rstrip(".")
        return " ".join([f"Outcome: {meaning}."] * bool(meaning) + [sentences.meant_for(model)]).strip()

    def _left_out(self) -> str:
        names = self.session.left_out
        return f"This model takes no {named(names)}, so the answer leaves that out." if names else ""

    def _changes(self) -> str:
        now, pinned = self.session.diagnosis, self.session.pinned
        if now is None or pinned is None:
            return ""
        return sentences.what_if(now, pinned) or "Pinned. Change a finding to compare the two."

    def _show_cautions(self) -> None:
        session = self.session
        said = []
        if session.problem and session.typing not in session.typos:
            said = [(session.problem, "error")]
        elif session.diagnosis is not None:
            said = [(text, "warning") for text in cautions(session.diagnosis, most=1, but=session.typing)]
        if said != self._said:
            self._said = said
            self.cautions.clear()
            for text, level in said:
                self.cautions.add(text, level, *[("Go there", self._go_to_problem)] * self._has_field(level))

    def _has_field(self, level: str) -> bool:
        return level == "error" and bool(self.session.typos or self.session.prevalence_problem)

    def _go_to_problem(self) -> None:
        if self.session.typos:
            self.finding_wanted.emit(next(iter(self.session.typos)))
        else:
            self.prevalence_wanted.emit()
