"""The network, with the patient's probabilities on its nodes."""

import numpy as np

from workbench.core.data.variable import UNKNOWN
from workbench.core.model.model import Model
from workbench.ui.graph.case_network import CaseNetwork
from workbench.ui.pages.diagnose.session import Session


class PatientNetwork(CaseNetwork):
    def __init__(self, session: Session) -> None:
        super().__init__(session.state.jobs)
        self.session = session
        self._shown: Model | None = None
        session.answered.connect(self._follow)
        session.model_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        session = self.session
        if session.diagnosis is not None:  # of several targets, the one that is explained
            self._shown = session.diagnosis.model
        elif session.baseline is None or self._shown is None:
            self._shown = session.model if session.baseline else None
        self.set_model(self._shown)
        if session.diagnosis is not None:
            self.set_case(session.diagnosis.evidence, session.diagnosis.marginals())
        elif self._shown is not None:
            self.set_case(np.full(len(self._shown.findings), UNKNOWN, np.int16), {})
