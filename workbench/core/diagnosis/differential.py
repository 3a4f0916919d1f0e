"""A differential diagnosis: all of a network's targets ranked for one patient, and what to ask next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.evidence import Evidence
from workbench.core.data.notice import Remedy
from workbench.core.data.variable import UNCERTAIN, UNKNOWN
from workbench.core.diagnosis.conflict import refuse_impossible
from workbench.core.diagnosis.findings import Entry, evidence_of, read_findings
from workbench.core.diagnosis.influences import LeaveOneOut
from workbench.core.diagnosis.next_tests import DEFAULT_COST, NextTest, Result, read_costs
from workbench.core.errors import WorkbenchError
from workbench.core.model.bayesian_network import BayesianNetwork
from workbench.core.model.editing import find_target
from workbench.core.model.inference import engine
from workbench.core.model.model import Model
from workbench.core.model.roles import role_of, with_role
from workbench.core.progress import SILENT, Progress

_ROUNDING = 1e-12  # bits

Hypothesis = Mapping[int, Floats]  # for some nodes, 1 for each state that it allows and 0 for the others


@dataclass(frozen=True)
class Disease:
    """One fault state of one target."""

    node: str
    state: str
    title: str
    probability: float
    before: float  # with no findings
    entered: bool  # the target's state was given as a finding

    @property
    def name(self) -> str:
        return f"{self.node}={self.state}"


@dataclass(frozen=True, eq=False)
class Differential:
    probabilities: dict[str, dict[str, float]]  # for each target, of each of its states
    ranked: list[Disease]  # likeliest first, and those that were entered last
    next_tests: list[NextTest] = field(
        repr=False
    )  # best first; a result's probabilities are by `Disease.name`
    between: tuple[str, ...]  # the two that the next tests are to tell apart, if asked
    findings: dict[str, str]
    approximate: bool
    network: BayesianNetwork = field(repr=False)
    entries: dict[int, Entry] = field(repr=False)

    @property
    def useful_tests(self) -> list[NextTest]:
        return [test for test in self.next_tests if test.information]

    def findings_beside(self, disease: Disease) -> dict[str, str]:
        """The findings that explain a disease: all but what was entered of that node itself."""
        return {name: value for name, value in self.findings.items() if name != disease.node}

    def disease(self, name: str | None = None) -> Disease:
        """A disease by `node=state`, or a node's likeliest. With no name, the leading one."""
        if name is None:
            return self.ranked[0]
        node, states = find_target(self.network, name)
        for disease in self.ranked:
            if disease.node == self.network.variables[node].name and states in ([], [disease.state]):
                return disease
        raise WorkbenchError(f"'{name}' is not among the diagnoses of {self.network.name}.")


def has_differential(opened: Model | BayesianNetwork) -> bool:
    """Whether there are several targets to rank. A calibration is for one outcome, and rules that out."""
    if isinstance(opened, Model) and opened.pooling.calibrated:
        return False
    variables = (*opened.findings, opened.outcome) if isinstance(opened, Model) else opened.variables
    return sum(bool(variable.faults) for variable in variables) > 1


def differential(
    network: BayesianNetwork,
    findings: Mapping[str, object],
    *,
    between: Sequence[str] = (),
    costs: Mapping[str, float] | None = None,
    progress: Progress = SILENT,
) -> Differential:
    """Every target's probabilities, and the observable nodes by what each would tell.

    A test's information is the sum of its mutual information with each target. With two diagnoses in
    `between`, it is that with which of them the patient has, given that it is one and not the other.
    """
    if not network.targets:
        raise WorkbenchError(f"{network.name} has no targets to rank.", Remedy("Name them", ask="targets"))
    entries, case = read_case(network, findings)
    cost_of = read_costs(network.as_findings, costs)
    now = network.marginals(case, progress.mute())
    before = network.marginals(np.full_like(case.states, UNKNOWN), progress.mute()).probabilities
    tests = _Tests(network, case, progress.mute())
    marginal = np.concatenate(list(now.probabilities.values())) * tests.real
    ranked, probabilities, information = [], {}, np.zeros(len(network.variables))
    joints: dict[str, Floats] = {}  # for each disease, P(it, a node's state | findings)
    for done, name in enumerate(network.targets):
        progress(done / len(network.targets))
        node = network.index[name]
        variable, shares = network.variables[node], now.probabilities[name].tolist()
        probabilities[name] = dict(zip(variable.states, shares, strict=True))
        known = bool(case.states[node] >= 0)
        if not known:
            joint = tests.joint([{node: row} for row in np.eye(variable.size)])
            information += tests.information(joint)
        for state in map(variable.labels.index, variable.faults):
            label = variable.labels[state]
            title = variable.display_name + (
                "" if variable.faults == (variable.affirmative,) else f": {label}"
            )
            ranked.append(Disease(name, label, title, shares[state], float(before[name][state]), known))
            joints[ranked[-1].name] = marginal * shares[state] if known else joint[state]
    if between:
        information = tests.information(tests.joint(_rivals(network, between)))
    next_tests = [
        NextTest(
            variable.name,
            variable.display_name,
            float(information[node]),
            cost_of.get(node, DEFAULT_COST),
            partial(_results, variable.labels, slice(*tests.starts[node : node + 2]), marginal, joints),
        )
        for node, variable in enumerate(network.variables)
        if case.states[node] == UNKNOWN and variable.usable and role_of(variable) == "observable"
    ]
    return Differential(
        probabilities,
        sorted(ranked, key=lambda disease: (disease.entered, -disease.probability)),
        sorted(next_tests, key=lambda test: (-test.value, -test.information)),
        tuple(between),
        {entry.variable.name: entry.value for entry in entries.values()},
        now.approximate or tests.approximate,
        network,
        entries,
    )


def read_case(network: BayesianNetwork, findings: Mapping[str, object]) -> tuple[dict[int, Entry], Evidence]:
    """The findings by node, and their evidence. Findings that cannot occur together are refused."""
    model = network.as_findings
    entries = read_findings(model, findings)
    case = evidence_of(model, entries)
    if engine.log_joint(model, case[None]).values.max() == -np.inf:
        variants = LeaveOneOut.of(case, entries)
        refuse_impossible(model, entries, variants, engine.log_joint(model, variants.evidence))
    return entries, case


def supposing(case: Evidence, hypothesis: Hypothesis) -> Evidence:
    """The case together with a hypothesis. It must leave each of its nodes some state."""
    states, likelihoods = case.states.copy(), dict(case.likelihoods)
    for node, allowed in hypothesis.items():
        likelihoods[node], states[node] = allowed * case.weights(node, len(allowed)), UNCERTAIN
    return Evidence(states, case.numbers, likelihoods)


def _rivals(network: BayesianNetwork, between: Sequence[str]) -> list[Hypothesis]:
    """The first diagnosis without the second, and the second without the first."""
    if isinstance(between, str) or len(between) != 2:
        raise WorkbenchError("Name exactly two diagnoses to tell apart.")
    sides = []
    for node, states in (find_target(network, name) for name in between):
        variable = with_role(network.variables[node], "target", states)
        sides.append((node, np.isin(variable.states, variable.faults).astype(float)))
    rivals: list[Hypothesis] = [
        {a: has * (1 - lacks)} if a == b else {a: has, b: 1 - lacks}
        for (a, has), (b, lacks) in (sides, sides[::-1])
    ]
    if not all(allowed.any() for rival in rivals for allowed in rival.values()):
        raise WorkbenchError(f"'{between[0]}' and '{between[1]}' overlap, so no test can tell them apart.")
    return rivals


class _Tests:
    """What each node would tell of some hypotheses. Arrays run over the states of all nodes, end to end."""

    def __init__(self, network: BayesianNetwork, case: Evidence, progress: Progress) -> None:
        self.network, self.case, self.progress = network, case, progress
        sizes = [variable.size for variable in network.variables]
        self.starts, self.owner = np.cumsum([0, *sizes]), np.repeat(np.arange(len(sizes)), sizes)
        self.real = np.array([state < len(v.labels) for v in network.variables for state in range(v.size)])
        self.approximate = False

    def joint(self, hypotheses: Sequence[Hypothesis]) -> Floats:
        """P(hypothesis, state | findings, one of the hypotheses), as (hypotheses, states)."""
        logs = np.full((len(hypotheses), len(self.owner)), -np.inf)
        for row, hypothesis in zip(logs, hypotheses, strict=True):
            case = supposing(self.case, hypothesis)
            if all(case.likelihoods[node].any() for node in hypothesis):
                joints = engine.joint_by_state(self.network.as_findings, case, self.progress)
                if joints.log_joint[0, 0] > -np.inf:
                    row[:] = joints.values[0, :, 0]
                self.approximate |= joints.approximate
        if logs.max() == -np.inf:
            return np.zeros(logs.shape)
        joint = np.exp(logs - logs.max())
        return joint / joint[:, : self.starts[1]].sum()

    def information(self, joint: Floats) -> Floats:
        """Each node's mutual information with the hypotheses, in bits, given that it has a result."""
        first = self.starts[:-1]
        with np.errstate(all="ignore"):
            joint = joint * self.real / np.add.reduceat(joint.sum(axis=0) * self.real, first)[self.owner]
            ratio = joint / joint.sum(axis=0) / np.add.reduceat(joint, first, axis=1)[:, self.owner]
            bits = np.add.reduceat(np.where(joint > 0, joint * np.log2(ratio), 0).sum(axis=0), first)
        return np.where(bits > _ROUNDING, bits, 0.0)


def _results(
    labels: tuple[str, ...], states: slice, marginal: Floats, joints: Mapping[str, Floats]
) -> tuple[Result, ...]:
    chances = marginal[states]
    return tuple(
        Result(
            label,
            float(chance / chances.sum()),
            {name: min(1.0, float(joint[states][state] / chance)) for name, joint in joints.items()},
        )
        for state, (label, chance) in enumerate(zip(labels, chances, strict=False))
        if chance > 0
    )
