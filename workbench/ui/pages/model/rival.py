"""A network's cross-validated figures beside the risk score's, kept up as the network is tuned."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QGridLayout

from workbench.core.learning.settings import ScoreSettings, Settings
from workbench.core.progress import Progress
from workbench.core.report.comparison import BRIEF, brief_figures
from workbench.ui.state.state import State
from workbench.ui.widgets.layout import Card, row
from workbench.ui.widgets.text import Label, button, restyle

FOLDS = 5
_REST_MS = 700  # a dragged slider starts nothing
_UNASKED_CELLS = 1_000_000  # a larger table is cross-validated only on request


class BesideScore(Card):
    def __init__(self, state: State) -> None:
        super().__init__(margin=8)
        self.state = state
        self._known: dict[Settings, dict[str, str]] = {}  # for the present columns
        self._problem = ""
        self.title, self.note = Label(role="heading"), Label(role="hint", wrap=True)
        self.run = button("Cross-validate", self._start, "link")
        self.cells: dict[tuple[int, str], Label] = {}
        grid = QGridLayout()
        grid.setHorizontalSpacing(22)
        grid.setVerticalSpacing(1)
        grid.addWidget(Label("Cross-validated", "hint"), 0, 0)
        grid.addWidget(self.title, 1, 0)
        grid.addWidget(Label(ScoreSettings.title), 2, 0)
        for place, (name, heading) in enumerate(BRIEF.items(), 1):
            self.cells |= {(line, name): Label() for line in (0, 1)}
            for line, label in enumerate((Label(heading, "hint"), self.cells[0, name], self.cells[1, name])):
                grid.addWidget(label, line, place, Qt.AlignmentFlag.AlignRight)
        self.body.setSpacing(2)
        self.body.addLayout(row(4, (grid, 1), 4))
        self.body.addLayout(row(4, (self.note, 1), self.run))
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._start)
        state.fit.cohort_changed.connect(self._forget)

    @property
    def _pair(self) -> tuple[Settings, Settings]:
        settings = self.state.study.settings
        return settings, ScoreSettings(random_state=settings.random_state)

    def refresh(self) -> None:
        """Show what is known, and once the settings are at rest, work out the rest."""
        fit, cohort = self.state.fit, self.state.fit.cohort
        self.state.jobs.drop(self)
        self._rest.stop()
        self._problem = ""
        self.setVisible(
            fit.latest is not None
            and fit.latest.study is not None
            and not isinstance(self._pair[0], ScoreSettings)
        )
        small = cohort is not None and len(cohort) * len(cohort.findings) <= _UNASKED_CELLS
        if small and not (self.isHidden() or fit.outdated or fit.learning or self._pair[0] in self._known):
            self._rest.start()
        self._show()

    def _start(self) -> None:
        cohort, wanted = self.state.fit.cohort, [each for each in self._pair if each not in self._known]
        if cohort is None or not self.isVisible():
            return

        def work(progress: Progress) -> dict[Settings, dict[str, str]]:
            return dict(zip(wanted, brief_figures(cohort, wanted, FOLDS, progress), strict=True))

        self.state.jobs.start(
            self, "Cross-validating", work, self._take, failed=self._stop, cancelled=self._stop
        )
        self._show()

    def _take(self, figures: dict[Settings, dict[str, str]]) -> None:
        self._known |= figures
        self.state.tuning.saw_figures(self._pair[0])
        self._show()

    def _stop(self, problem: str = "") -> None:
        self._problem = problem
        self._show()

    def _forget(self) -> None:
        self.state.jobs.drop(self)
        self._known = {}

    def _show(self) -> None:
        pair, busy = (
            self._pair,
            self._rest.isActive() or self.state.jobs.running(self) or self.state.fit.learning,
        )
        self.title.setText(pair[0].title)
        for (line, name), cell in self.cells.items():
            cell.setText(self._known.get(pair[line], {}).get(name, "…" if busy else "–"))
        tuned = "Settings picked by these figures flatter the network." * self.state.tuning.by_hand
        self.note.setText(self._problem or tuned or "Higher AUC is better, and lower loss and error.")
        restyle(self.note, "role", "warning" if self._problem else "hint")
        self.run.setVisible(not busy and pair[0] not in self._known and self.state.fit.cohort is not None)
