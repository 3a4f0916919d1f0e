"""Score a whole file: choose it, look at the first rows and the notices, then save."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.core.data.cells import cell_text
from workbench.core.data.schema import Schema
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import counted
from workbench.core.progress import Progress
from workbench.core.report.wording import percent
from workbench.ui.documents.other_table import OtherTable
from workbench.ui.pages.diagnose.session import Session
from workbench.ui.widgets import dialogs
from workbench.ui.widgets.layout import MARGIN, column, row
from workbench.ui.widgets.notices import NoticeList
from workbench.ui.widgets.table import ResultsTable
from workbench.ui.widgets.text import Label, button

# The form opens without pandas, so what needs it is imported once a file has been chosen.
if TYPE_CHECKING:
    from workbench.core.data.reading.source import Source
    from workbench.core.diagnosis.batch import Scores

PREVIEW_ROWS = 200
_INTRODUCTION = "Score many patients at once. Columns are matched to the model's findings by name."


class Scoring(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.jobs = session, session.state.jobs
        self.source: Source | None = None
        self.scores: Scores | None = None
        self._schema: Schema | None = None
        self._scored_with: object = None
        self._same_unit: list[str] = []
        self.status = Label(role="muted", wrap=True)
        self.table = OtherTable(session.state)
        self.choose_button = button("Choose a file…", self.choose)
        self.save_button = button("Save the scores…", self.save)
        self.notices = NoticeList()
        self.preview = ResultsTable("Scores")
        top = row((self.status, 1), self.table.tools, self.choose_button, self.save_button)
        self.setLayout(column(top, self.table, self.notices, (self.preview, 1), margin=MARGIN))
        self.table.dropped.connect(self._set_source)
        self.table.opened.connect(lambda study: self._set_source(study.source, study.schema))
        session.model_changed.connect(self._follow)
        session.clinic_changed.connect(self._follow)
        self._clear()

    def choose(self) -> None:
        if path := dialogs.open_path(self, "Choose a table to score", dialogs.TABLES):
            self.table.open(path)

    def save(self) -> None:
        from workbench.core.diagnosis.batch import save_scores

        source, scores = self.source, self.scores
        assert source is not None and scores is not None
        path = dialogs.save_path(
            self, "Save the scores", f"{Path(source.name).stem} scored", dialogs.SPREADSHEETS
        )
        if path is not None:
            saved = f"Saved the scores of {counted(len(source.frame), 'row')} in {path.name}."
            self.jobs.start(
                (self, path),
                "Saving the scores",
                lambda progress: save_scores(source, scores, path, progress),
                lambda notices: self.session.state.tell(" ".join([saved, *(n.message for n in notices)])),
            )

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    @property
    def _basis(self) -> object:
        return self.session.model, self.session.prevalence, self.session.prevalence_problem

    def _follow(self) -> None:
        """Score again if the model or the prevalence has changed. While hidden, that waits."""
        if self.session.model is None:
            self.table.clear()
            self._set_source()
        elif self.isVisible() and self._scored_with != self._basis:
            self._score()

    def _set_source(self, source: Source | None = None, schema: Schema | None = None) -> None:
        self.source, self._schema, self._same_unit = source, schema, []
        self._score()

    def _vouch(self, names: list[str]) -> None:
        self._same_unit = names
        self._score()

    def _score(self) -> None:
        session = self.session
        model, source, prevalence = session.model, self.source, session.prevalence
        self._scored_with = self._basis
        self.jobs.cancel(self)
        self._clear()
        if source is None:
            return
        if model is None or session.prevalence_problem:
            self._fail(session.prevalence_problem)
            return
        from workbench.core.data.formulas.derive import check_date_inputs
        from workbench.core.diagnosis.batch import score_table

        same_unit = [name for name in self._same_unit if name in model.index]
        schema = self._schema

        def work(progress: Progress) -> Scores:
            check_date_inputs(source, schema or source.schema, model.findings)
            return score_table(
                model, source.frame, prevalence or None, progress, same_unit, schema, source.original
            )

        self.jobs.start(
            self,
            "Scoring",
            work,
            self._show,
            failed=self._fail,
            refused=self._ask,
        )

    def _clear(self) -> None:
        source, self.scores = self.source, None
        model = self.session.model
        of_one = (
            f" The scores are for {model.outcome.display_name}." if model and self.session.network else ""
        )
        self.status.setText(source.name if source else _INTRODUCTION + of_one)
        self.save_button.setEnabled(False)
        self.notices.clear()
        self.preview.set_rows((), [])

    def _fail(self, problem: str) -> None:
        self.notices.add(problem, "error")

    def _ask(self, error: WorkbenchError) -> None:
        offers = [each for each in error.remedies if "same_unit" in each.options]
        actions = [(each.label, partial(self._vouch, each.options["same_unit"])) for each in offers]
        self.notices.add(error.message, "error", *actions)

    def _show(self, scores: Scores) -> None:
        from workbench.core.report.diagnosis.batch_notices import score_notices

        source, self.scores = self.source, scores
        assert source is not None
        rows, flagged = len(source.frame), int(scores.flags.notna().sum())
        shown = f" The first {PREVIEW_ROWS} are shown." if rows > PREVIEW_ROWS else ""
        self.status.setText(f"{source.name}: {counted(rows, 'row')} scored, {flagged:,} flagged.{shown}")
        self.save_button.setEnabled(True)
        for notice in (*score_notices(scores), *(notice for notice in source.notices if notice.serious)):
            if notice.kind == "suggested_map":  # the drawer above offers it
                continue
            level = (
                "info" if notice.kind in ("threshold", "prevalence", "matched", "converted") else "warning"
            )
            self.notices.add(notice.message, level)
        first = source.frame.iloc[:PREVIEW_ROWS, 0]
        cells = [
            (
                str(place + 1),
                _text(cell),
                _text(scores.predicted[place]),
                _text(scores.flags[place]),
                *(percent(share) if _text(share) else "" for share in scores.probabilities[place]),
            )
            for place, cell in enumerate(first)
        ]
        headings = ("Row", str(first.name), "Predicted", "Flags", *scores.model.classes)
        self.preview.set_rows(headings, cells, left=(0, 1, 2, 3))


def _text(cell: object) -> str:
    import pandas as pd

    return "" if pd.isna(cell) else cell_text(cell)
