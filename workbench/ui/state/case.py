"""The patient on the Diagnose page, whom the graphs show too."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from workbench.ui.state.fit import FitState
from workbench.ui.state.study import StudyState

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from workbench.core.model.model import Model


@dataclass(frozen=True, eq=False)
class Case:
    """A patient's evidence and the marginals that follow. It applies only to a view of this `model`."""

    model: Model
    evidence: NDArray[Any]  # (findings,), in the model's states
    marginals: Mapping[str, Any]  # by variable name, the outcome too: its labels and their probabilities


class CaseState(QObject):
    """Holds the case in `current`."""

    changed = Signal()

    def __init__(self, study: StudyState, fit: FitState) -> None:
        super().__init__(study)
        self._fit = fit
        self.current: Case | None = None
        self.staying = False
        study.table_left.connect(self._forget)
        study.table_taken.connect(self.changed)
        fit.card_changed.connect(self._follow_card)

    def set(self, case: Case | None) -> None:
        self.current = case
        self.changed.emit()

    @contextmanager
    def same_patient(self, staying: bool = True) -> Iterator[None]:
        """Keep the patient through a model that is opened meanwhile."""
        self.staying = staying
        try:
            yield
        finally:
            self.staying = False

    def _forget(self) -> None:
        self.current = None

    def _follow_card(self) -> None:
        case, model = self.current, self._fit.model
        if case is not None and model is not None and case.model.members is model.members:
            self.current = replace(case, model=model)
