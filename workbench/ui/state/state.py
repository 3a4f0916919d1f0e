"""What the window holds. Pages read it, change it through its methods and follow its signals."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from msgspec import structs
from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtGui import QUndoStack

from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.schema import Schema
from workbench.core.learning.settings import LEARNERS, CCBNSettings, Settings
from workbench.ui.runtime.jobs import Jobs
from workbench.ui.state.edits import Edit
from workbench.ui.state.fitter import Fitter
from workbench.ui.state.history import History
from workbench.ui.state.records import Case, Fit, Recipe, Unsaved

if TYPE_CHECKING:
    from workbench.core.data.cohort import Cohort
    from workbench.core.data.reading.reader import Source
    from workbench.core.learning.trace import Learned
    from workbench.core.learning.training import Training
    from workbench.core.model.model import Model, ValidationSummary


class State(QObject):
    source_changed = Signal()
    schema_changed = Signal()
    settings_changed = Signal()
    cohort_changed = Signal()  # `training` and `cohort`, which are None while they are being prepared
    learned_changed = Signal()  # `fit` and `learned`: what to draw, perhaps not yet calibrated
    model_changed = Signal()  # `model`: finished, and fit to diagnose with or to save
    card_changed = Signal()  # `model` is a new object with the same networks and another card
    status_changed = Signal()  # `stale`, `learning`, `live`, `problem`, `picked_by_eye`
    case_changed = Signal()
    page_requested = Signal(str)
    command_requested = Signal(str)
    told = Signal(str, str)  # a sentence for the top of the window, and its level

    def __init__(self, preferences: QSettings, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.preferences = preferences  # layout only: never a patient's values
        self.jobs = Jobs(self)
        self.undo = QUndoStack(self)
        self.unsaved: list[Unsaved] = []
        self.source: Source | None = None
        self.asked = ReadOptions()  # the reading options that the user set; the source has the guesses too
        self.schema = Schema()
        self.settings: Settings = CCBNSettings()
        self.case: Case | None = None
        self.live = True
        self.picked_by_eye = False
        self._reading = 0
        self._gesture = 0
        self._fitter = Fitter(self)
        self._settings_by_learner: dict[str, Settings] = {}
        self.history = History(self)
        self.jobs.failed.connect(lambda message: self.tell(message, "error"))

    # What pages read

    @property
    def training(self) -> Training | None:
        return self._fitter.training

    @property
    def cohort(self) -> Cohort | None:
        return self.training.cohort if self.training else None

    @property
    def fit(self) -> Fit | None:
        return self._fitter.draft or self._fitter.finished

    @property
    def learned(self) -> Learned | None:
        return self.fit.learned if self.fit else None

    @property
    def model(self) -> Model | None:
        return fit.learned.model if (fit := self._fitter.finished) else None

    @property
    def recipe(self) -> Recipe:
        return Recipe(self._reading, self.schema, self.settings)

    @property
    def stale(self) -> bool:
        """Whether `model` was learned from other columns or settings than the present ones."""
        fit = self._fitter.finished
        return fit is not None and fit.recipe not in (None, self.recipe)

    @property
    def preparing(self) -> bool:
        return self._fitter.preparing

    @property
    def learning(self) -> bool:
        return self._fitter.learning

    @property
    def problem(self) -> str:
        """Why the last attempt to prepare or learn failed."""
        return self._fitter.problem

    # Opening

    def set_source(
        self,
        source: Source,
        schema: Schema,
        settings: Settings | None = None,
        asked: ReadOptions | None = None,
    ) -> None:
        """Start on a table. The model and the undo history of the last one go."""
        self.asked = asked or ReadOptions()
        self.undo.clear()
        self._reset(source, schema, settings or CCBNSettings(), None)
        self._fitter.prepare(learn=self.live)

    def set_model(self, model: Model) -> None:
        """Hold a model from a file, with no table."""
        from workbench.core.learning.trace import Learned

        self.undo.clear()
        self._reset(None, Schema(), CCBNSettings(), Fit(Learned(model)))

    def clear(self) -> None:
        self.undo.clear()
        self._reset(None, Schema(), CCBNSettings(), None)

    def _reset(self, source: Source | None, schema: Schema, settings: Settings, fit: Fit | None) -> None:
        self._fitter.drop_work()
        self.jobs.cancel_shown()
        self._reading += 1
        self.source, self.schema, self.settings = source, schema, settings
        self.case, self.picked_by_eye, self._settings_by_learner = None, False, {}
        self._fitter.reset(fit)
        self.source_changed.emit()
        self.schema_changed.emit()
        self.settings_changed.emit()
        self.cohort_changed.emit()
        self.learned_changed.emit()
        self.model_changed.emit()
        self.case_changed.emit()
        self.status_changed.emit()

    # Edits, which can be undone

    def set_reading(self, source: Source, schema: Schema, asked: ReadOptions) -> None:
        """The same file, read in another way."""
        before = self.source, self.schema, self.asked
        self._push("Change how the file is read", self._put_reading, before, (source, schema, asked), None)

    def set_schema(self, schema: Schema, text: str, merge: Hashable = None) -> None:
        if schema != self.schema:
            self._push(text, self._put_schema, self.schema, schema, merge)

    def set_settings(self, settings: Settings, text: str = "Change settings", merge: Hashable = None) -> None:
        """Edits with the same `merge` key undo as one, until `end_gesture`."""
        if settings != self.settings:
            self._push(text, self._put_settings, self.settings, settings, merge)

    def set_learner(self, learner: str) -> None:
        """Go back to that learner's own last settings, keeping the seed, calibration and constraints."""
        shared = {name: getattr(self.settings, name) for name in Settings.__struct_fields__}
        last = self._settings_by_learner.get(learner) or LEARNERS[learner]()
        self.set_settings(structs.replace(last, **shared), f"Use {last.title}")

    def end_gesture(self) -> None:
        self._gesture += 1

    def _push(self, text: str, put: Callable[[Any], None], before: Any, after: Any, merge: Hashable) -> None:
        self.undo.push(Edit(text, put, before, after, None if merge is None else (merge, self._gesture)))

    def _put_reading(self, reading: tuple[Source, Schema, ReadOptions]) -> None:
        source, schema, self.asked = reading
        self._reset(source, schema, self.settings, None)
        self._fitter.prepare(learn=self.live)

    def _put_schema(self, schema: Schema) -> None:
        if schema.target != self.schema.target:
            self.picked_by_eye = False
        self.schema = schema
        self._fitter.prepare(learn=self.live)
        self.schema_changed.emit()

    def _put_settings(self, settings: Settings) -> None:
        self._settings_by_learner[self.settings.learner] = self.settings
        self.settings = settings
        if self.live and (self.stale or self.model is None):
            self.learn()
        else:
            self._fitter.abandon()
        self.settings_changed.emit()
        self.status_changed.emit()

    # Learning

    def set_live(self, live: bool) -> None:
        self.live = live
        if live and not self.learning and (self.stale or self.model is None):
            self.learn()
        self.status_changed.emit()

    def learn(self) -> None:
        """Learn with the present settings. The structure is drawn first, and calibrated behind it."""
        self._fitter.learn()

    def cancel_learning(self) -> None:
        self._fitter.cancel()

    # What other pages add

    def set_validation(self, summary: ValidationSummary | None, recipe: Recipe | None = None) -> None:
        """Put it on the card of the model learned from `recipe`, now or later; with none, of `model`."""
        self._note({"validation": summary}, recipe)

    def set_threshold(
        self, threshold: float | None, recipe: Recipe | None = None, positive: str | None = None
    ) -> None:
        """`positive` names the outcome that the threshold is for, where it is not the card's own."""
        self._note({"threshold": threshold} | ({} if positive is None else {"positive": positive}), recipe)

    def _note(self, changes: dict[str, Any], recipe: Recipe | None) -> None:
        before = self.model
        if self._fitter.note(changes, recipe):
            if self.case is not None and self.case.model is before and self.model is not None:
                self.case = replace(self.case, model=self.model)
            self.card_changed.emit()

    def set_picked_by_eye(self, picked: bool = True) -> None:
        self.picked_by_eye = picked
        self.status_changed.emit()

    def set_case(self, case: Case | None) -> None:
        self.case = case
        self.case_changed.emit()

    # Asking the window

    def go_to(self, page: str) -> None:
        self.page_requested.emit(page)

    def command(self, name: str) -> None:
        """Run a menu command, such as "open_table" or "save_model"."""
        self.command_requested.emit(name)

    def tell(self, message: str, level: str = "success") -> None:
        self.told.emit(message, level)
