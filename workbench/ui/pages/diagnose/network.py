"""The network, with the patient's probabilities on its nodes."""

import numpy as np

from workbench.core.data.variable import UNKNOWN
from workbench.ui.graph.case_network import CaseNetwork
from workbench.ui.pages.diagnose.session import Session


class PatientNetwork(CaseNetwork):
    def __init__(self, session: Session) -> None:
        super().__init__(session.state.jobs)
        self.session = session
        session.answered.connect(self._follow)
        session.model_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        session = self.session
        self.set_model(session.model if session.baseline else None)
        if session.diagnosis is not None:
            self.set_case(session.diagnosis.evidence, session.diagnosis.marginals())
        elif session.model is not None:
            self.set_case(np.full(len(session.model.findings), UNKNOWN, np.int16), {})
