"""The open study, and the undo stack of its edits."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING

from msgspec import structs
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from workbench.core.data.schema import Schema
from workbench.core.errors import WorkbenchError
from workbench.core.learning.settings import LEARNERS, ScoreSettings, Settings
from workbench.ui.state.edits import Edit

if TYPE_CHECKING:
    from workbench.core.data.reading.source import Source
    from workbench.core.study.study import Study


class StudyState(QObject):
    """Holds the study in `current`, or None. An edit replaces it, and Undo puts the last one back."""

    opened = Signal()  # another file or none, as opposed to the same one read again
    source_changed = Signal()
    schema_changed = Signal()
    settings_changed = Signal()
    refused = Signal(str)
    # For the other subjects, which must be up to date before a page hears of a change:
    table_left = Signal()  # before the three above, for another table or none
    table_taken = Signal()  # after them
    edited = Signal(bool)  # before them, on the same table: whether the schema changed

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.undo = QUndoStack(self)
        self.current: Study | None = None
        self._gesture = 0
        self._settings_by_learner: dict[str, Settings] = {}

    @property
    def source(self) -> Source | None:
        return self.current.source if self.current else None

    @property
    def schema(self) -> Schema:
        return self.current.schema if self.current else Schema()

    @property
    def settings(self) -> Settings:
        return self.current.settings if self.current else ScoreSettings()

    def open(self, study: Study | None) -> None:
        """Start on a study, or on none. The model and the undo history of the last one go."""
        self.undo.clear()
        self.opened.emit()
        self._put(study)

    def edit(self, study: Study, text: str, merge: Hashable = None) -> None:
        """Take `study` as one step to undo. Edits with one `merge` key undo as one, until `end_gesture`."""
        if study != self.current:
            key = None if merge is None else (merge, self._gesture)
            self.undo.push(Edit(text, self._put, self.current, study, key))

    def set_schema(self, schema: Schema, text: str) -> None:
        if self.current:
            try:
                self.edit(replace(self.current, schema=schema), text)
            except WorkbenchError as error:  # a derived column can no longer be worked out
                self.refused.emit(f"Not changed. {error.message}")
                self.schema_changed.emit()

    def set_settings(self, settings: Settings, text: str = "Change settings", merge: Hashable = None) -> None:
        if self.current:
            self.edit(replace(self.current, settings=settings), text, merge)

    def set_learner(self, learner: str) -> None:
        """Go back to that learner's own last settings, keeping the seed, calibration and constraints."""
        if learner == self.settings.learner:
            return
        shared = {name: getattr(self.settings, name) for name in Settings.__struct_fields__}
        last = self._settings_by_learner.get(learner) or LEARNERS[learner]()
        self.set_settings(structs.replace(last, **shared), f"Use {last.title}")

    def end_gesture(self) -> None:
        self._gesture += 1

    def _put(self, study: Study | None) -> None:
        before, self.current = self.current, study
        if study is None or before is None or study.source is not before.source:
            self._settings_by_learner = {}
            self.table_left.emit()
            self.source_changed.emit()
            self.schema_changed.emit()
            self.settings_changed.emit()
            self.table_taken.emit()
            return
        self._settings_by_learner[before.settings.learner] = before.settings
        self.edited.emit(study.schema != before.schema)
        if study.schema != before.schema:
            self.schema_changed.emit()
        if study.settings != before.settings:
            self.settings_changed.emit()
