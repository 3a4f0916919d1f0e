"""What a study keeps of its validations: how the last was set up, and whether results guided its settings."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from msgspec import structs
from PySide6.QtCore import QObject, Signal

from workbench.core.learning.settings import Settings
from workbench.ui.state.study import StudyState

if TYPE_CHECKING:
    from workbench.core.formats.study_file import ValidationChoices
    from workbench.core.study.study import Study


class Tuning(QObject):
    """Remembers each learner's settings from before any figures were seen.

    Any later change to them counts, on any page, except to a δ that is chosen inside each fold.
    """

    changed = Signal()  # `by_hand`, other than by a change of settings

    def __init__(self, study: StudyState) -> None:
        super().__init__(study)
        self._study = study
        self._target: str | None = None
        self._before: dict[str, dict[str, Any]] = {}
        self.validation: ValidationChoices | None = None
        study.opened.connect(lambda: setattr(self, "validation", None))
        study.table_left.connect(self._begin)
        study.schema_changed.connect(self._follow_outcome)

    @property
    def by_hand(self) -> bool:
        now = _own(self._study.settings)
        before = self._before.get(self._study.settings.learner, now)
        return any(value not in (before[name], "auto") for name, value in now.items())

    def saw_figures(self, settings: Settings) -> None:
        self._before.setdefault(settings.learner, _own(settings))
        self.changed.emit()

    def untuned(self) -> Settings:
        """Return the present settings, less what was tuned by hand."""
        settings = self._study.settings
        return settings.change(**self._before.get(settings.learner, {}))

    def marked(self, study: Study) -> Study:
        """Return the open study with its record of tuning and validation, to save or to validate."""
        return replace(study, untuned=self.untuned() if self.by_hand else None, validation=self.validation)

    def choose(self, **choices: Any) -> None:
        """Change how the study is validated."""
        from workbench.core.formats.study_file import ValidationChoices

        self.validation = structs.replace(self.validation or ValidationChoices(), **choices)

    def _begin(self) -> None:
        untuned = self._study.current and self._study.current.untuned
        if self.validation is None and self._study.current:
            self.validation = self._study.current.validation
        self._target = self._study.schema.target
        self._before = {untuned.learner: _own(untuned)} if untuned else {}

    def _follow_outcome(self) -> None:
        if self._study.schema.target != self._target:
            self._target, self._before = self._study.schema.target, {}


def _own(settings: Settings) -> dict[str, Any]:
    names = [name for name in settings.__struct_fields__ if name not in Settings.__struct_fields__]
    return {name: getattr(settings, name) for name in names}
