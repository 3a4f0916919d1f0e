"""A table of other patients, to score or to validate on, read with the same options as on the Data page."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.schema import Schema
from workbench.core.formats.document import STUDY
from workbench.core.progress import Progress
from workbench.ui.documents.loading import without_flags
from workbench.ui.runtime import work
from workbench.ui.runtime.jobs import Jobs
from workbench.ui.widgets.layout import column
from workbench.ui.widgets.notices import NoticeBar
from workbench.ui.widgets.reading import ReadingOptions

if TYPE_CHECKING:
    from workbench.core.data.reading.source import Source


def _is_study(path: Path) -> bool:
    return path.suffix.lower() == STUDY.suffix


def _read(path: Path, asked: ReadOptions, progress: Progress) -> tuple[Source, Schema]:
    """A study brings its own reading options and column settings."""
    work.load(*work.FOR_TABLES, "workbench.core.diagnosis.batch")
    from workbench.core.data.reading.reader import open_table
    from workbench.core.formats.study_file import fit_schema, load_study, open_study_table

    if not _is_study(path):
        source = open_table(path, asked, progress)
        return source, source.schema
    study = load_study(path)
    source = open_study_table(study, progress)
    return source, fit_schema(study.schema, source)[0]


class OtherTable(QWidget):
    """It shows the options, and why the file could not be read. The page places `options.tools`."""

    dropped = Signal()  # the last table no longer stands
    opened = Signal(object, object)  # a Source and its Schema

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._path: Path | None = None
        self.options, self.problem = ReadingOptions(), NoticeBar()
        self.setLayout(column(self.problem, self.options))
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
        self.problem.dismiss()

    def _read(self, asked: ReadOptions) -> None:
        path = self._path
        if path is None:
            return

        def done(read: tuple[Source, Schema]) -> None:
            self.problem.dismiss()
            self.options.show_source(asked, read[0])
            self.options.tools.setVisible(not _is_study(path))
            self.opened.emit(*read)

        def failed(problem: str) -> None:
            self.problem.say(without_flags(problem), "error")
            if not _is_study(path):
                self.options.show_unread(asked)
                self.options.tools.show()

        self.dropped.emit()
        self._jobs.start(
            self, f"Reading {path.name}", lambda progress: _read(path, asked, progress), done, failed=failed
        )

    def _fit(self) -> None:
        self.setVisible(bool(self.problem.message) or self.options.toggle.isChecked())
