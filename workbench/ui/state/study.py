"""The open study, and the undo stack of its edits."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from msgspec import structs
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.schema import Schema
from workbench.core.learning.settings import LEARNERS, CCBNSettings, Settings
from workbench.ui.state.edits import Edit

if TYPE_CHECKING:
    from workbench.core.data.reading.source import Source


@dataclass(frozen=True)
class Recipe:
    """All that decides a learned model."""

    reading: int  # counts the tables read, so that no two share a number
    schema: Schema
    settings: Settings
    source: Source | None = field(default=None, compare=False)
    asked: ReadOptions = field(default=ReadOptions(), compare=False)


class StudyState(QObject):
    """Holds the study in `current`. An edit replaces it, and Undo puts the last one back."""

    source_changed = Signal()
    schema_changed = Signal()
    settings_changed = Signal()
    # For the other subjects, which must be up to date before a page hears of a change:
    table_left = Signal()  # before the three above, for another table or none
    table_taken = Signal()  # after them
    edited = Signal(bool)  # before them, on the same table: whether the schema changed

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.undo = QUndoStack(self)
        self.current = Recipe(0, Schema(), CCBNSettings())
        self._readings = self._gesture = 0
        self._settings_by_learner: dict[str, Settings] = {}

    @property
    def source(self) -> Source | None:
        return self.current.source

    @property
    def asked(self) -> ReadOptions:
        return self.current.asked

    @property
    def schema(self) -> Schema:
        return self.current.schema

    @property
    def settings(self) -> Settings:
        return self.current.settings

    def set_source(
        self,
        source: Source | None,
        schema: Schema,
        settings: Settings | None = None,
        asked: ReadOptions | None = None,
    ) -> None:
        """Start on a table. The model and the undo history of the last one go."""
        self.undo.clear()
        self._readings += 1
        self._put(Recipe(self._readings, schema, settings or CCBNSettings(), source, asked or ReadOptions()))

    def clear(self) -> None:
        self.set_source(None, Schema())

    def edit(self, study: Recipe, text: str, merge: Hashable = None) -> None:
        """Take `study` as one step to undo. Edits with one `merge` key undo as one, until `end_gesture`."""
        if study != self.current:
            key = None if merge is None else (merge, self._gesture)
            self.undo.push(Edit(text, self._put, self.current, study, key))

    def set_reading(self, source: Source, schema: Schema, asked: ReadOptions) -> None:
        self._readings += 1
        self.edit(Recipe(self._readings, schema, self.settings, source, asked), "Change how the file is read")

    def set_schema(self, schema: Schema, text: str, merge: Hashable = None) -> None:
        self.edit(replace(self.current, schema=schema), text, merge)

    def set_settings(self, settings: Settings, text: str = "Change settings", merge: Hashable = None) -> None:
        self.edit(replace(self.current, settings=settings), text, merge)

    def set_learner(self, learner: str) -> None:
        """Go back to that learner's own last settings, keeping the seed, calibration and constraints."""
        shared = {name: getattr(self.settings, name) for name in Settings.__struct_fields__}
        last = self._settings_by_learner.get(learner) or LEARNERS[learner]()
        self.set_settings(structs.replace(last, **shared), f"Use {last.title}")

    def end_gesture(self) -> None:
        self._gesture += 1

    def _put(self, study: Recipe) -> None:
        before, self.current = self.current, study
        if study.reading != before.reading:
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
