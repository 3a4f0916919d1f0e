"""A table of other patients, to score or to validate on, read with the same options as on the Data page."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from workbench.core.data.notice import Remedy
from workbench.core.data.reading.options import ReadOptions
from workbench.core.formats.document import STUDY
from workbench.ui.documents import loading
from workbench.ui.documents.column_map import ColumnMap
from workbench.ui.state.state import State
from workbench.ui.widgets.layout import column, panel, row
from workbench.ui.widgets.notices import NoticeBar
from workbench.ui.widgets.reading import ReadingOptions, as_control, reading_remedies

if TYPE_CHECKING:
    from workbench.core.study.study import Study


class OtherTable(QWidget):
    """The table's reading options, and why it could not be read. The page places `tools`."""

    dropped = Signal()  # the last table no longer stands
    opened = Signal(object)  # its Study

    def __init__(self, state: State, with_outcome: bool = False) -> None:
        super().__init__()
        self._jobs, self._fit_state = state.jobs, state.fit
        self._path: Path | None = None
        self.options, self.problem = ReadingOptions(), NoticeBar()
        self.mapping = ColumnMap(state.jobs, with_outcome)
        self.tools = panel(row(self.mapping.toggle, self.options.tools))
        self.setLayout(column(self.problem, self.options, self.mapping))
        self.mapping.changed.connect(self._announce)
        self.mapping.toggle.toggled.connect(self._fit)
        self.options.asked.connect(self._read)
        self.options.toggle.toggled.connect(self._fit)
        self.problem.changed.connect(self._fit)
        self.clear()

    def open(self, path: Path) -> None:
        self.clear()
        self._path = path
        self._read(ReadOptions())

    def clear(self) -> None:
        self._jobs.cancel(self)
        self._path = None
        self.options.toggle.setChecked(False)
        self.options.tools.hide()
        self.mapping.forget()
        self.mapping.toggle.hide()
        self.problem.dismiss()

    def _read(self, asked: ReadOptions) -> None:
        path = self._path
        if path is None:
            return
        is_table = path.suffix.lower() != STUDY.suffix  # a study brings its own options

        def done(study: Study) -> None:
            self.problem.dismiss()
            self.options.show_source(asked, study.source)
            self.options.tools.setVisible(is_table)
            self._announce(study)

        def failed(problem: str, *remedies: Remedy) -> None:
            self.problem.say(problem, "error", *reading_remedies(remedies, asked, self._read) * is_table)
            if is_table:
                self.options.show_unread(asked)
                self.options.tools.show()

        self.mapping.forget()
        self.mapping.toggle.hide()
        self.dropped.emit()
        read = partial(loading.study, path, structs.asdict(asked) if is_table else {})
        self._jobs.start(
            self,
            f"Reading {path.name}",
            read,
            done,
            failed=failed,
            refused=lambda error: failed(error.spelled(as_control), *error.remedies),
        )

    def _announce(self, study: Study) -> None:
        if model := self._fit_state.model:
            self.mapping.show_table(study, model)
            self.mapping.toggle.show()
        self.opened.emit(study)

    def _fit(self) -> None:
        is_open = self.options.toggle.isChecked() or self.mapping.toggle.isChecked()
        self.setVisible(bool(self.problem.message) or is_open)
