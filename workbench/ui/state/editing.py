"""The model or network that is being edited, and the undo stack of its edits."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from workbench.ui.state.edits import Edit
from workbench.ui.state.fit import FitState
from workbench.ui.state.study import StudyState

if TYPE_CHECKING:
    from workbench.core.model.bayesian_network import BayesianNetwork
    from workbench.core.model.model import Model


@dataclass(frozen=True, eq=False)
class _Version:
    network: BayesianNetwork | None  # None for a model that is not one network
    model: Model | None  # None for a network with no target


class EditingState(QObject):
    """Each edit replaces the model that the other pages use. A model that a study learns is not edited."""

    changed = Signal()

    def __init__(self, study: StudyState, fit: FitState) -> None:
        super().__init__(study)
        self._study, self._fit = study, fit
        self.undo = QUndoStack(self)
        self._version: _Version | None = None
        study.opened.connect(self._forget)
        fit.card_changed.connect(self._follow_card)

    @property
    def network(self) -> BayesianNetwork | None:
        return self._current().network

    @property
    def active(self) -> bool:
        """Whether there is something to edit, even if it is no model yet."""
        return self._study.current is None and (self._version is not None or self._fit.model is not None)

    @property
    def unsaved(self) -> bool:
        return not self.undo.isClean()

    def begin(self, network: BayesianNetwork) -> None:
        """Edit this network, which the open model, if any, was made from."""
        self._version = _Version(network, self._fit.model)
        self.changed.emit()

    def edit(self, network: BayesianNetwork, text: str, model: Model | None = None) -> None:
        """Take `network` as one step to undo. The outcome stays, unless other nodes are the targets."""
        last = self._fit.model.outcome if self._fit.model else None
        outcome = last.name if last else None
        stays = outcome in (network.targets or ([] if last and last.faults else network.names))
        if model is None and (stays or network.targets):
            model = network.to_model(outcome if stays else None)
        self._push(_Version(network, model), text)

    def edit_model(self, model: Model, text: str) -> None:
        self._push(_Version(_network_of(model), model), text)

    def _push(self, version: _Version, text: str) -> None:
        self.undo.push(Edit(text, self._put, self._current(), version))

    def _current(self) -> _Version:
        if self._version is None and self._study.current is None and self._fit.model is not None:
            self._version = _Version(_network_of(self._fit.model), self._fit.model)
        return self._version or _Version(None, None)

    def _put(self, version: _Version) -> None:
        self._version = version
        self._fit.revise(version.model)
        self.changed.emit()

    def _forget(self) -> None:
        self._version = None
        self.undo.clear()

    def _follow_card(self) -> None:
        """Keep a validation or a threshold that was added since the last edit."""
        model, network = self._fit.model, self._version.network if self._version else None
        if model is not None and self._version is not None:
            if network and not model.pooling.calibrated:
                network = replace(network, card=model.card, outcome=model.outcome.name)
            self._version = _Version(network, model)


def _network_of(model: Model) -> BayesianNetwork | None:
    from workbench.core.model.bayesian_network import BayesianNetwork, is_one_network

    return BayesianNetwork.of(model) if is_one_network(model) else None
