"""Which of the network's probabilities this patient's answer leans on, as a tornado chart."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.core.diagnosis.sensitivity import Parameter, Sensitivity, sensitivity
from workbench.core.model.bayesian_network import BayesianNetwork
from workbench.core.model.editing import set_roles
from workbench.core.progress import Progress
from workbench.core.report.diagnosis import expert
from workbench.core.report.wording import percent
from workbench.ui.pages.diagnose.chart import INSET, Chart
from workbench.ui.pages.diagnose.rows import FIGURE, RIGHT, Ink, Row
from workbench.ui.pages.diagnose.session import Session
from workbench.ui.widgets.layout import column
from workbench.ui.widgets.text import Label

MOST = 30
_TIPPING, _LABEL = 104, 40  # the widths of the last column, and of the figure at a bar's end


def _columns(ink: Ink) -> tuple[float, float, float]:
    """Where the names end, and the bars' axis with the room on each side of it."""
    half = max(70.0, ink.width * 0.14)
    axis = ink.width - _TIPPING - half
    return axis - half - FIGURE, axis, half


@dataclass(frozen=True, kw_only=True)
class _Bar(Row):
    given: str
    parameter: Parameter
    now: float
    scale: float  # the change that fills a side

    def cells(self) -> list[str]:
        figures = map(expert.exact_percent, (self.parameter.value, *self.parameter.answers))
        return [
            " ".join(filter(None, [self.label, self.given])),
            *figures,
            expert.tipping_phrase(self.parameter),
        ]

    def paint(self, ink: Ink) -> None:
        end, axis, half = _columns(ink)
        own = min(ink.measure(self.label) + 2, end)
        ink.text(0, own, self.label)
        ink.text(own + 4, end, self.given, style="muted small")
        ink.text(end, end + FIGURE - 8, expert.exact_percent(self.parameter.value), RIGHT)
        for answer, color in zip(
            self.parameter.answers, (ink.colors.against, ink.colors.towards), strict=True
        ):
            tip = axis + (half - _LABEL) * (answer - self.now) / self.scale
            ink.bar(min(axis, tip), max(axis, tip), color, 12)
            if tip > axis:
                ink.text(tip + 3, tip + _LABEL + 6, percent(answer), style="muted small")
            else:
                ink.text(tip - _LABEL - 6, tip - 3, percent(answer), RIGHT, "muted small")
        ink.tick(axis, ink.colors.outline, ink.area.height())
        tipping = expert.tipping_phrase(self.parameter)
        ink.text(
            ink.width - _TIPPING, ink.width, tipping, RIGHT, "" if self.parameter.tipping_point else "muted"
        )


class _Heading(Row):
    def cells(self) -> list[str]:
        return ["Probability", "Now", "Odds halved", "Odds doubled", "Another leads"]

    def paint(self, ink: Ink) -> None:
        end, axis, half = _columns(ink)
        ink.text(0, end, "Probability in the network", style="muted small")
        ink.text(end, end + FIGURE - 8, "Now", RIGHT, "muted small")
        for left, text, color in (
            (axis - half, "odds halved", ink.colors.against),
            (axis + 6, "odds doubled", ink.colors.towards),
        ):
            ink.bar(left + 4, left + 12, color, 8)
            ink.text(left + 16, left + half + 10, text, style="muted small")
        ink.text(ink.width - _TIPPING, ink.width, "Another leads", RIGHT, "muted small")


class Tornado(QWidget):
    """It does no work while it is hidden."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.text = Label(role="muted", wrap=True)
        self.text.setContentsMargins(INSET, 0, INSET, 0)
        self.chart = Chart(session.state.jobs, "Sensitivity")
        self.setLayout(column(self.text, (self.chart, 1), gap=4, margin=6))
        session.answered.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        session, jobs = self.session, self.session.state.jobs
        diagnosis, ranking = session.diagnosis, session.ranking
        jobs.cancel(self)
        if diagnosis is None or not self.isVisible():
            self._say("")
            return
        outcome = diagnosis.model.outcome.name

        def work(progress: Progress) -> Sensitivity:
            network = (
                ranking.now.network if ranking else set_roles(BayesianNetwork.of(diagnosis.model), [outcome])
            )
            findings = ranking.now.findings if ranking else diagnosis.findings
            return sensitivity(network, findings, f"{outcome}={diagnosis.outcome}", MOST, progress)

        adjusted = diagnosis.model.pooling.calibrated or diagnosis.local_prevalence
        jobs.start(self, "", work, partial(self._show, adjusted), failed=self._say)

    def _say(self, text: str) -> None:
        self.text.setText(text)
        self.chart.show_rows(_Heading(), [])

    def _show(self, adjusted: bool, result: Sensitivity) -> None:
        about = f"The bars are for {expert.candidate_phrase(result, result.diagnosis)}."
        self.text.setText(" ".join([expert.robustness(result), about, *[expert.UNADJUSTED] * adjusted]))
        scale = max(
            (abs(each - result.probability) for p in result.parameters for each in p.answers), default=1
        )
        rows: list[Row] = []
        for parameter in result.parameters:
            own, given = expert.parameter_parts(result, parameter)
            tip = f"{expert.parameter_phrase(result, parameter)}\n{expert.TORNADO_KEY}"
            if parameter.then_leads:
                rival = expert.candidate_phrase(result, parameter.then_leads)
                tip += f"\n{rival} leads once it is {expert.tipping_phrase(parameter)}."
            given = given and f"if {given}"
            rows.append(
                _Bar(
                    label=own, given=given, tip=tip, parameter=parameter, now=result.probability, scale=scale
                )
            )
        self.chart.show_rows(_Heading(), rows)
