"""Why the answer is what it is, and what to ask next, side by side."""

from itertools import accumulate

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from workbench.core.report.diagnosis import expert, sentences
from workbench.core.report.score.points import about_base, adding_up, points_title
from workbench.ui.pages.diagnose.chart import INSET, Chart
from workbench.ui.pages.diagnose.charts import next_rows, point_rows, reason_rows
from workbench.ui.pages.diagnose.curve import AcrossRange
from workbench.ui.pages.diagnose.differential import test_rows
from workbench.ui.pages.diagnose.rows import ReasonHeading, TestHeading
from workbench.ui.pages.diagnose.session import Session
from workbench.ui.widgets.choices import Picker
from workbench.ui.widgets.layout import column, panel, row
from workbench.ui.widgets.text import ElidedLabel, Label, tooltip

CURVE_HEIGHT = 176
OPEN_RESULTS = 7  # the best tests list their results unasked, up to about so many lines


class Reasons(QWidget):
    finding_wanted = Signal(str)
    costs_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.why_text, self.next_text = Label(role="muted", wrap=True), Label(role="muted", wrap=True)
        self.why = Chart(session.state.jobs, "Reasons")
        self.next = Chart(session.state.jobs, "Next tests", folds=True)
        self.per_cost = QCheckBox("Per cost")
        self.per_cost.setToolTip(tooltip("Rank by information for each unit of cost."))
        self.aim = Picker("What the next tests are for")
        self.aim.chosen.connect(session.tell_apart)
        self._folded: dict[str, bool] = {}  # the user's own choices
        self._opened: set[str] = set()
        sides = []
        self.why_title, self.across = ElidedLabel("Why", "heading"), AcrossRange(session)
        self.across.setFixedHeight(CURVE_HEIGHT)
        for heading, text, chart, extra in (
            (self.why_title, self.why_text, self.why, []),
            (Label("What to ask next", "heading"), self.next_text, self.next, [self.per_cost]),
        ):
            heading.setFixedHeight(22)
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
            text.setMinimumHeight(2 * text.fontMetrics().lineSpacing() + 2)
            top = column(row((heading, 1), *extra), text, gap=2)
            top.setContentsMargins(INSET, 0, INSET, 0)
            sides.append(column(top, (chart, 1), gap=4))
            chart.chosen.connect(self.finding_wanted)
        self.base = Label(role="hint", wrap=True)
        self.base.setContentsMargins(INSET, 0, INSET, 0)
        sides[0].addWidget(self.base)
        sides[1].addWidget(self.across)
        sides[1].insertWidget(1, self.aim)
        self.why.chosen.connect(self.across.choose)
        panes = [panel(side) for side in sides]
        for pane in panes:  # halves, whatever is in them
            pane.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setLayout(row((panes[0], 1), (panes[1], 1), gap=14, margin=6))
        self.next.toggled.connect(self._toggle)
        self.per_cost.clicked.connect(self._rank_by_cost)
        session.answered.connect(self._show)
        session.clinic_changed.connect(lambda: self.per_cost.setChecked(session.per_cost))
        session.patient_replaced.connect(self._start_over)

    def _show(self) -> None:
        diagnosis = self.session.diagnosis
        waiting = "This returns once the problem above is corrected." if self.session.problem else ""
        if diagnosis and diagnosis.tally and diagnosis.influences:
            self.why_title.setText(points_title(diagnosis))
            self.why_text.setText(adding_up(diagnosis))
            self.why.show_rows(ReasonHeading(label="Points", without=False), point_rows(diagnosis))
        else:
            self.why_title.setText("Why")
            self.why_text.setText(sentences.why(diagnosis) if diagnosis else waiting)
            self.why.show_rows(ReasonHeading(label="Odds"), reason_rows(diagnosis) if diagnosis else [])
        self.base.setText(about_base(diagnosis) if diagnosis else "")
        self.base.setVisible(bool(self.base.text()))
        self.next_text.setText(sentences.what_next(diagnosis) if diagnosis else waiting)
        ranking = self.session.ranking
        tests = (ranking.now if ranking else diagnosis).next_tests[:3] if diagnosis else []
        lines = accumulate(len(test.results) for test in tests)
        best = [test.finding for test, count in zip(tests, lines, strict=True) if count <= OPEN_RESULTS]
        self._opened = {name for name in (*best, *self._folded) if not self._folded.get(name)}
        self.aim.setVisible(self.session.network is not None)
        if ranking is None:
            self.next.show_rows(TestHeading(), next_rows(diagnosis, self._opened) if diagnosis else [])
            return
        self.next.show_rows(TestHeading(), test_rows(ranking, self._opened))
        self.next_text.setText(expert.what_next(ranking.now, ranking.explained))
        rivals = (each for each in ranking.now.ranked if each != ranking.explained and not each.entered)
        apart = [(each.name, f"To tell {ranking.explained.title} from {each.title}") for each in rivals]
        self.aim.set_choices([(None, "For all the diagnoses"), *apart])
        self.aim.set_value(self.session.rival)

    def _toggle(self, finding: str) -> None:
        self._folded[finding] = finding in self._opened
        self._show()

    def _rank_by_cost(self, per_cost: bool) -> None:
        self.session.set_costs(self.session.costs, per_cost)
        if per_cost and not self.session.costs:
            self.costs_wanted.emit()

    def _start_over(self) -> None:
        self._folded = {}
        self.why.scrollToTop()
        self.next.scrollToTop()
