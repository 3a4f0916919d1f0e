"""The patient on the page, the clinic's settings, and the diagnosis that follows from them."""

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoStack

from workbench.core.data.cells import spelling_key
from workbench.core.data.variable import Variable
from workbench.core.diagnosis.baseline import Baseline, baseline_of
from workbench.core.diagnosis.diagnose import diagnose
from workbench.core.diagnosis.differential import Differential, has_differential
from workbench.core.diagnosis.findings import Entry, read_value, split_findings, worked_out
from workbench.core.diagnosis.result import Diagnosis
from workbench.core.errors import WorkbenchError
from workbench.core.formats.cases_file import SavedCase
from workbench.core.formats.model_file import model_identity
from workbench.core.model.bayesian_network import BayesianNetwork, is_one_network
from workbench.core.model.model import Model
from workbench.core.progress import Progress
from workbench.ui.pages.diagnose.differential import Ranking, finding_order, rank
from workbench.ui.state.case import Case
from workbench.ui.state.edits import Edit
from workbench.ui.state.state import State

SLOW_MS = 200  # an answer that takes longer is not left on show while the next is worked out
PAUSE_MS = 700  # "6" on the way to "67" is not yet out of range


@dataclass(frozen=True)
class Patient:
    """All that belongs to one patient, so that replacing it leaves nothing behind."""

    name: str = ""
    values: Mapping[str, str] = field(default_factory=dict)  # by finding, as typed
    pinned: Mapping[str, str] | None = None
    outcome: str | None = None  # the one that the user chose to have explained
    record: SavedCase | None = None  # the saved case that this came from
    prevalence: Mapping[str, float] | None = None  # a reopened case's own, in place of the clinic's

    @property
    def is_what_if(self) -> bool:
        return self.pinned not in (None, self.values)


class _Pair(NamedTuple):
    """Two numbers that are being typed in one field, and the patient's values before and after."""

    finding: str
    text: str
    before: Mapping[str, str]
    after: Mapping[str, str]


def _prepare(model: Model, progress: Progress) -> tuple[Baseline, BayesianNetwork | None, list[str]]:
    """The model's baseline; its network, if it has several targets; and its findings, most useful first."""
    model_identity(model)  # it is kept, so the records need not work it out on the window's thread
    baseline = baseline_of(model, progress)
    if has_differential(model) and is_one_network(model):
        network = BayesianNetwork.of(model)
        return baseline, network, finding_order(network, progress)
    return baseline, None, baseline.asked


class Session(QObject):
    """The patient and their `diagnosis`, made in the background; None while `problem` says why."""

    model_changed = Signal()
    patient_changed = Signal()
    patient_replaced = Signal()  # by a new or a reopened one
    renamed = Signal(object)  # a new name began a new patient; the last one, in case it was a correction
    clinic_changed = Signal()
    answered = Signal()
    paused = Signal()  # typing has stopped

    def __init__(self, state: State, parent: QObject) -> None:
        super().__init__(parent)
        self.state = state
        self.undo = QUndoStack(self)
        self.model: Model | None = None
        self.baseline: Baseline | None = None
        self.inputs: dict[str, Variable] = {}  # all that can be entered
        self.used: list[str] = []  # those that can move the answer, most useful first
        self.network: BayesianNetwork | None = None  # where there are several targets
        self.ranking: Ranking | None = None  # their differential, one of which `diagnosis` explains
        self.rival: str | None = None  # the diagnosis that next tests are to tell from the explained one
        self.patient = Patient()
        self.entries: dict[str, Entry] = {}
        self.derived: dict[str, Entry] = {}  # worked out from `entries`
        self.typos: dict[str, str] = {}  # finding -> what is wrong with its value
        self.typing: str | None = None  # the finding that is being typed
        self.prevalence: dict[str, float] = {}
        self.prevalence_problem = ""
        self.costs: dict[str, float] = {}
        self.per_cost = False
        self.diagnosis: Diagnosis | None = None
        self.pinned: Diagnosis | None = None
        self.problem = ""
        self.corrected: SavedCase | None = None  # a record whose name the user has said was wrong
        self._pinned_for: object = None
        self._after: Callable[[], object] | None = None
        self._gesture = 0
        self._pair: _Pair | None = None
        self._replaced = False
        self._naming = False  # the name is still being typed, so a change to it is not another patient
        self._outcome_name = ""  # what the prevalences were set for
        self._slow = QTimer(self, singleShot=True, interval=SLOW_MS)
        self._slow.timeout.connect(self._withdraw)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._stop_typing)

    # The model

    def forget(self) -> None:
        """Drop the patient and the clinic's figures, as another table or model file opens."""
        if self.state.case.staying:
            return
        self.undo.clear()
        self.prevalence, self.prevalence_problem, self.costs, self.per_cost = {}, "", {}, False
        self.set_model(None)
        self._put_other(Patient())

    def set_model(self, model: Model | None) -> None:
        """Diagnose with another model. The patient stays when the model is relearned."""
        if model and model.outcome.name != self._outcome_name:
            self.prevalence, self.prevalence_problem, self._outcome_name = {}, "", model.outcome.name
            self.patient = replace(self.patient, prevalence=None)
        self.model, self.baseline, self._after = model, None, None
        self.inputs, self.used, self.network, self.rival = {}, [], None, None
        if model is not None:
            self.inputs = {each.name: each for each in model.findings if not each.auxiliary}
            if has_differential(model):
                # Its classes are sorted, but in the form "present" must stand where it does in other rows.
                alike = (each.labels for each in model.findings if set(each.labels) == set(model.classes))
                self.inputs[model.outcome.name] = replace(model.outcome, labels=next(alike, model.classes))
                self.prevalence, self.prevalence_problem = {}, ""
        self._read()
        self._withdraw()
        if model is None:
            self.state.jobs.cancel(self)
        else:
            self.state.jobs.start(self, "", partial(_prepare, model), self._prepared, failed=self._fail)
        self.model_changed.emit()

    def _prepared(self, about: tuple[Baseline, BayesianNetwork | None, list[str]]) -> None:
        self.baseline, self.network, self.used = about
        self.model_changed.emit()
        self._ask()

    def _fail(self, problem: str) -> None:
        self._withdraw(problem)
        if self.baseline is None:
            self.model_changed.emit()

    # The patient

    def set_value(self, finding: str, text: str) -> None:
        assert self.model is not None
        # Were "120/80" cut back to "120", the other field gets back what it held.
        before = self._pair.before if self._pair and self.draft(finding) else self.patient.values
        typed = {finding: text}
        with suppress(WorkbenchError):
            typed = {name: str(value) for name, value in split_findings(self.model.findings, typed.items())}
        values = {name: value for name, value in {**before, **typed}.items() if value}
        self._pair = None if typed == {finding: text} else _Pair(finding, text, before, values)
        self.typing, self._naming = finding, False
        self._pause.start()
        title = self.inputs[finding].display_name
        self._edit(f"Change {title}", replace(self.patient, values=values), finding)

    def draft(self, finding: str) -> str:
        """A pair such as "120/80" while it is being typed in this finding's field, else ""."""
        pair = self._pair
        return pair.text if pair and pair.finding == finding and pair.after == self.patient.values else ""

    def fill(self, values: Mapping[str, str]) -> None:
        self._naming = False
        self._edit("Paste findings", replace(self.patient, values={**self.patient.values, **values}))

    def set_name(self, name: str) -> None:
        """Name the patient. Typing over a name starts another patient, with none of the last's findings."""
        last = self.patient
        other = not self._naming and spelling_key(last.name) not in ("", spelling_key(name))
        if other and (last.values or last.record):
            self.replace_patient(Patient(name), "New patient")
            self.renamed.emit(last)
        else:  # which leaves the way back to the last patient open
            edited = replace(last, name=name)
            self.undo.push(Edit("Change the patient's name", self._put_edit, last, edited, ("name",)))
        self._naming = self._naming or other or not last.name.strip()

    def correct_name(self, last: Patient) -> None:
        """Bring back the patient whose name was typed over, under the name as it now reads."""
        record = last.record
        self.replace_patient(replace(last, name=self.patient.name), "Correct the name")
        self.corrected = record

    def explain(self, outcome: str | None) -> None:
        self._put(replace(self.patient, outcome=outcome))

    def tell_apart(self, rival: str | None) -> None:
        """Rank next tests by how they tell this diagnosis from the explained one, which then stays put."""
        self.rival = rival
        self.explain(self.ranking.explained.name if rival and self.ranking else self.patient.outcome)

    def pin(self, pinned: bool) -> None:
        values = self.patient.values if pinned else None
        self._edit("Pin the case" if pinned else "Unpin the case", replace(self.patient, pinned=values))

    def back_to_pinned(self) -> None:
        self._edit("Go back to the pinned case", replace(self.patient, values=self.patient.pinned or {}))

    def replace_patient(self, patient: Patient, text: str) -> None:
        """Start on another patient. Undo brings back the last one, until the new one is edited."""
        if patient != self.patient:
            self.undo.clear()
            self.undo.push(Edit(text, self._put_other, self.patient, patient))
        elif not self._replaced:
            self.undo.clear()
        self._replaced = True
        self.patient_replaced.emit()

    def link(self, record: SavedCase) -> None:
        self.patient = replace(self.patient, record=record)

    def end_gesture(self) -> None:
        self._gesture += 1
        if self._pair:
            self.typing, self._pair = self._pair.finding, None  # so that the fields are shown again
        self._naming = False
        self._stop_typing()

    def _edit(self, text: str, patient: Patient, merge: Hashable = None) -> None:
        if patient != self.patient:
            if self._replaced:
                self.undo.clear()
                self._replaced = False
            self.undo.push(
                Edit(text, self._put_edit, self.patient, patient, merge and (merge, self._gesture))
            )

    def _put_edit(self, patient: Patient) -> None:
        self._put(replace(self.patient, name=patient.name, values=patient.values, pinned=patient.pinned))

    def _put_other(self, patient: Patient) -> None:
        self._after = self._pinned_for = self.typing = self.corrected = self.rival = None
        self._naming = False
        self._withdraw()
        self._put(patient)
        self.patient_replaced.emit()

    def _put(self, patient: Patient) -> None:
        self.patient = patient
        self._read()
        self.patient_changed.emit()
        self._ask()

    def _stop_typing(self) -> None:
        if self.typing is not None:
            self.typing = None
            self.paused.emit()

    def _read(self) -> None:
        self.entries, self.typos = {}, {}
        for name, text in self._known(self.patient.values).items():
            try:
                if entry := read_value(self.inputs[name], text):
                    self.entries[name] = entry
            except WorkbenchError as error:
                self.typos[name] = error.message
        self.derived = {}
        with suppress(WorkbenchError):  # the answer's place says what is wrong
            self.derived = worked_out(self.model, self.entries) if self.model and self.entries else {}

    def _known(self, values: Mapping[str, str]) -> dict[str, str]:
        return {name: text for name, text in values.items() if name in self.inputs}

    @property
    def left_out(self) -> list[str]:
        """The patient's findings that this model does not take."""
        return [name for name in self.patient.values if self.model and name not in self.inputs]

    # The clinic

    @property
    def case_prevalence(self) -> dict[str, float]:
        """The prevalence behind this patient's answer; empty for the model's own."""
        return dict(self.prevalence if self.patient.prevalence is None else self.patient.prevalence)

    def set_prevalence(self, prevalence: dict[str, float], problem: str = "") -> None:
        self.prevalence, self.prevalence_problem = prevalence, problem
        self.patient = replace(self.patient, prevalence=None)
        self.clinic_changed.emit()
        self._ask()

    def set_costs(self, costs: dict[str, float], per_cost: bool) -> None:
        self.costs, self.per_cost = costs, per_cost
        self.clinic_changed.emit()
        self._ask()

    # The answer

    def when_answered(self, action: Callable[[], object]) -> None:
        """Run now, or once the last keystroke has its answer or is known to have none."""
        self.end_gesture()
        if self.state.jobs.running(self):
            self._after = action
        else:
            action()

    def _ask(self) -> None:
        model, patient = self.model, self.patient
        if model is None or self.baseline is None:
            return
        if problem := next(iter(self.typos.values()), self.prevalence_problem):
            self.state.jobs.cancel(self)
            self._withdraw(problem)
            return
        values, prevalence = self._known(patient.values), self.case_prevalence or None
        pinned_values = None if patient.pinned is None else self._known(patient.pinned)
        costs = {name: cost for name, cost in self.costs.items() if name in model.index and self.per_cost}
        if self.network is not None:
            self._rank(model, self.network, values, pinned_values, costs)
            return
        # With two outcomes the positive one is explained throughout, so that the chart does not flip.
        usual = model.card.positive if len(model.classes) == 2 else None
        outcome = patient.outcome if patient.outcome in model.classes else usual
        pinned_for = (model, pinned_values, prevalence)
        pinned = self.pinned if pinned_for == self._pinned_for else None

        def work(progress: Progress) -> tuple[Diagnosis, Diagnosis | None]:
            now = diagnose(
                model, values, outcome=outcome, prevalence=prevalence, costs=costs, progress=progress
            )
            if pinned_values is None or pinned is not None:
                return now, pinned
            try:
                return now, diagnose(model, pinned_values, prevalence=prevalence, progress=progress)
            except WorkbenchError as error:
                raise WorkbenchError(f"The pinned case has no answer: unpin it. {error}") from error

        self._pinned_for = None
        self.state.jobs.start(
            self, "", work, lambda both: self._show(both[0], both[1], pinned_for), failed=self._fail
        )
        if not self._slow.isActive():
            self._slow.start()

    def _rank(
        self,
        model: Model,
        network: BayesianNetwork,
        values: dict[str, str],
        pinned_values: dict[str, str] | None,
        costs: dict[str, float],
    ) -> None:
        wanted = self.patient.outcome
        if self.rival == wanted or any(
            (name or "").partition("=")[0] in values for name in (wanted, self.rival)
        ):
            self.rival = None
        between = (wanted, self.rival) if wanted and self.rival else ()

        def work(progress: Progress) -> tuple[Diagnosis, Diagnosis | None, None, Ranking]:
            ranking = rank(network, values, pinned_values, wanted, between, costs, progress)
            disease = ranking.explained
            own = model if disease.node == model.outcome.name else network.to_model(disease.node)

            def explained(answer: Differential) -> Diagnosis:
                return diagnose(
                    own, answer.findings_beside(disease), outcome=disease.state, progress=progress
                )

            return (
                explained(ranking.now),
                explained(ranking.pinned) if ranking.pinned else None,
                None,
                ranking,
            )

        self.state.jobs.start(self, "", work, lambda answers: self._show(*answers), failed=self._fail)
        if not self._slow.isActive():
            self._slow.start()

    def _show(
        self,
        diagnosis: Diagnosis,
        pinned: Diagnosis | None,
        pinned_for: object,
        ranking: Ranking | None = None,
    ) -> None:
        self._slow.stop()
        self.ranking = ranking
        self.diagnosis, self.pinned, self.problem, self._pinned_for = diagnosis, pinned, "", pinned_for
        self.state.case.set(Case(diagnosis.model, diagnosis.evidence, diagnosis.marginals()))
        self.answered.emit()
        self._run_waiting()

    def _run_waiting(self) -> None:
        after, self._after = self._after, None
        if after:
            after()

    def _withdraw(self, problem: str = "") -> None:
        """Take the answer off every view. With no `problem`, another is on its way."""
        self._slow.stop()
        self.diagnosis, self.pinned, self.ranking, self.problem = None, None, None, problem
        self.state.case.set(None)
        self.answered.emit()
        if problem:
            self._run_waiting()
