"""Whether the settings were picked while looking at results on the same rows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject

from workbench.core.learning.settings import Settings

if TYPE_CHECKING:
    from workbench.ui.state.state import State


class ByEye(QObject):
    """Once figures have been seen, any change to the learner's own settings counts, on any page.

    A δ that is chosen inside each fold does not, and undoing the change takes the mark away.
    """

    def __init__(self, state: State, parent: QObject) -> None:
        super().__init__(parent)
        self._state = state
        self._target: str | None = None
        self._before: dict[str, dict[str, Any]] = {}  # for each learner, its settings before any figure
        state.settings_changed.connect(self._update)
        state.source_changed.connect(self._forget)
        state.schema_changed.connect(self._follow_outcome)

    def saw_figures(self, settings: Settings) -> None:
        self._before.setdefault(settings.learner, _own(settings))
        self._update()

    def untuned(self) -> Settings:
        """The present settings with nothing left that was picked by eye."""
        settings = self._state.settings
        return settings.change(**self._before.get(settings.learner, {}))

    def nested(self) -> Settings:
        """For CCBN: those, with δ chosen in each fold."""
        return self.untuned().change(delta="auto")

    def _update(self) -> None:
        now = _own(self._state.settings)
        before = self._before.get(self._state.settings.learner, now)
        picked = any(value not in (before[name], "auto") for name, value in now.items())
        if self._before and picked != self._state.picked_by_eye:
            self._state.set_picked_by_eye(picked)

    def _follow_outcome(self) -> None:
        if self._state.schema.target != self._target:
            self._forget()

    def _forget(self) -> None:
        self._target, self._before = self._state.schema.target, {}


def _own(settings: Settings) -> dict[str, Any]:
    names = [name for name in settings.__struct_fields__ if name not in Settings.__struct_fields__]
    return {name: getattr(settings, name) for name in names}
