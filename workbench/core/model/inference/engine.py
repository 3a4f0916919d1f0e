"""Probabilities from any model, for one case or a batch, with the unknown findings summed out."""

import weakref
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.data.evidence import Evidence
from workbench.core.data.variable import UNCERTAIN, UNKNOWN, States, Variable
from workbench.core.interpreting import Interpreter
from workbench.core.model.added_tests import after_tests
from workbench.core.model.inference import exact, sampling
from workbench.core.model.inference.packing import pack
from workbench.core.model.inference.scratch import new_cells, new_graph
from workbench.core.model.inference.shares import Shares
from workbench.core.model.inference.weights import Cases
from workbench.core.model.model import Card, Member, Model
from workbench.core.model.network import Network, Table
from workbench.core.parallel import parallel_map, worker_count
from workbench.core.progress import SILENT, Progress


@dataclass(frozen=True)
class Effort:
    """What one case may cost. A model's networks or members share it, down to a 32nd each."""

    cells: int  # a group of linked unknowns whose tables would hold more is sampled
    draws: int  # over all classes


FULL = Effort(cells=2**23, draws=2**14)
ROUGH = Effort(cells=2**17, draws=2**10)  # for fitting on many rows, where each row's noise averages out

MOST_SHARES = 32
FIRST_ROOM = 4096  # cells; nearly every case fits, and larger arrays are slow to get from the system
CHUNK = 500_000  # cases times nodes in one piece of a batch
WORTH_THREADS = 50_000  # cases times nodes
COUNTED_TOGETHER = 1000  # cases; fixed, so that a sum does not depend on the number of threads
PAUSE = 2e6  # cells worked between looks for a cancellation
# The exact kernel takes seconds to compile, and one patient's first diagnosis need not wait for that.
MOST_INTERPRETED, INTERPRETED_ROOM, INTERPRETED_PAUSE = 5000, 2**16, 2e4  # cases times nodes; cells; cells

_interpreter = Interpreter(exact.solve, patience=2.0)


@dataclass(frozen=True, eq=False)
class LogJoint:
    """Each member's log P(class, evidence), for a batch of cases."""

    values: Floats  # (members, cases, classes), and -inf where that is impossible
    approximate: NDArray[np.bool_]  # (cases,)


@dataclass(frozen=True, eq=False)
class Posterior:
    probabilities: Floats  # (cases, classes); the prevalence where the case is impossible
    approximate: NDArray[np.bool_]
    impossible: NDArray[np.bool_]  # the model gives these findings together no probability


@dataclass(frozen=True, eq=False)
class StateJoints:
    """For one case, log P(class, evidence, finding = state). States that the evidence rules out have -inf."""

    values: Floats  # (members, states of all findings, classes)
    offsets: NDArray[np.int64]  # finding i has the states offsets[i]:offsets[i + 1]
    log_joint: Floats  # (members, classes): log P(class, evidence), the sum over any one finding's states
    approximate: bool

    def of(self, column: int) -> Floats:
        return self.values[:, self.offsets[column] : self.offsets[column + 1]]


def log_joint(
    model: Model,
    evidence: Evidence | States,
    progress: Progress = SILENT,
    *,
    whole: bool = False,
    effort: Effort = FULL,
) -> LogJoint:
    """log P(class, evidence) in each member, for evidence of shape (cases, findings).

    Unless `whole` is set or the members are pooled as a mixture, it may be off by a constant for each member
    and case, which saves the work on findings that cannot move the outcome.
    """
    engine = _engine(model)
    cases = engine.checked(evidence)
    whole = whole or model.pooling.rule == "mixture"
    shares = engine.shares if whole else None
    nodes = max(len(engine.packed.nodes), len(model.members) * len(model.findings))
    spread = len(cases) * nodes > WORTH_THREADS
    pieces = 2 * worker_count() if spread else 1
    size = max(1, min(CHUNK // nodes, -(-len(cases) // pieces)))
    values = np.empty((len(model.members), len(cases), len(model.classes)))
    approximate = np.empty(len(cases), bool)

    def run(start: int) -> None:
        rows = slice(start, start + size)
        values[:, rows], approximate[rows] = engine.run(cases[rows], whole, effort, progress.mute())
        if shares is not None:
            values[:, rows] += shares.of_evidence(cases[rows])[:, :, None]

    parallel_map(run, range(0, len(cases), size), progress, spread=spread)
    return LogJoint(values, approximate)


def log_priors(model: Model) -> Floats:
    """log P(class) in each member, as (members, classes)."""
    return _engine(model).log_priors


def prevalence(model: Model) -> Floats:
    """The outcomes' shares in training, or an imported network's own."""
    if model.outcome.counts:
        return model.outcome.shares
    shares = np.exp(log_priors(model)).mean(axis=0)
    return shares / shares.sum()


def is_possible(model: Model, values: Floats) -> NDArray[np.bool_]:
    """For log joints (members, cases, classes), the cases in which some class has a probability."""
    pooled = values.max(axis=0) if model.pooling.rule == "mixture" else values.min(axis=0)
    return pooled.max(axis=1) > -np.inf


def log_pool(model: Model, values: Floats) -> Floats:
    """The log of the model's answer, as (cases, classes). An impossible case gets the prevalence."""
    before = prevalence(model)
    if values.size and values.min() > -np.inf:
        return model.pooling.log_combine(values, log_priors(model), before)
    possible = is_possible(model, values)
    with np.errstate(divide="ignore"):
        logs = np.tile(np.log(before), (values.shape[1], 1))
    if possible.any():
        logs[possible] = model.pooling.log_combine(values[:, possible], log_priors(model), before)
    return logs


def pool(model: Model, values: Floats) -> Floats:
    """The model's answer, as (cases, classes), from the members' log joints."""
    return np.exp(log_pool(model, values))


def posterior(model: Model, evidence: Evidence | States, progress: Progress = SILENT) -> Posterior:
    """The probability of each outcome, for evidence of shape (cases, findings)."""
    # In blocks, since the members' log joints for a whole large file might not fit in memory.
    size = max(1, 4 * CHUNK // (len(model.members) * len(model.classes)))
    cases = len(evidence)
    answer = Posterior(np.empty((cases, len(model.classes))), np.empty(cases, bool), np.zeros(cases, bool))
    for start in range(0, cases, size):
        rows = slice(start, start + size)
        joint = log_joint(model, evidence[rows], progress.part(start / cases, min(1, rows.stop / cases)))
        logs = after_tests(model, log_pool(model, joint.values), Evidence.of(evidence[rows]))
        answer.probabilities[rows], answer.approximate[rows] = np.exp(logs), joint.approximate
        if joint.values.min() == -np.inf:
            # That no draw met the evidence does not prove it impossible.
            answer.impossible[rows] = ~is_possible(model, joint.values) & ~joint.approximate
    return answer


def joint_by_state(model: Model, case: Evidence | States, progress: Progress = SILENT) -> StateJoints:
    """Every finding's marginal, and the outcome after each of its results, from one pass up and one down."""
    engine = _engine(model)
    evidence = engine.checked(Evidence.of(case)[None])
    marginals = np.zeros((engine.packed.slots + 1, len(model.classes)))
    marginals[-1] = 1
    joint, approximate = engine.run(evidence, True, FULL, progress.mute(), marginals)
    if approximate[0]:
        # Without the barren nodes the outcome itself may well be exact, and the two must agree.
        joint, _ = engine.run(evidence, True, FULL, progress.mute())
    joint += engine.shares.of_evidence(evidence)[:, :, None]
    values = engine.shares.spread(marginals, evidence[0])
    values += joint
    return StateJoints(values, engine.shares.offsets, joint[:, 0], bool(approximate[0]))


def expected_counts(
    model: Model, evidence: Evidence | States, weights: Floats, progress: Progress = SILENT
) -> tuple[Floats, LogJoint]:
    """For one network of tables with one class: each cell's posterior, summed over cases with these weights.

    The cells are those of all tables, end to end. A node with no evidence at or below it counts for nothing,
    as it says nothing of its table. The counts hold only if every case is possible and none approximate.
    """
    engine = _engine(model)
    cases, cells = engine.checked(evidence), len(engine.packed.cpts.probabilities)
    if (
        len(model.members) * len(model.classes) > 1
        or len(engine.packed.cpts.split)
        or len(weights) != len(cases)
    ):
        raise ValueError("Expected counts need one network of tables, one class and a weight for each case.")
    size = max(COUNTED_TOGETHER, -(-len(cases) // MOST_SHARES))

    def run(start: int) -> tuple[Floats, Floats, NDArray[np.bool_]]:
        tally = exact.Tally(np.zeros(cells), np.array(weights[start : start + size], np.float64))
        return tally.counts, *engine.run(
            cases[start : start + size], True, FULL, progress.mute(), tally=tally
        )

    counts, values, approximate = zip(*parallel_map(run, range(0, max(len(cases), 1), size)), strict=True)
    return np.sum(counts, axis=0), LogJoint(np.concatenate(values, axis=1), np.concatenate(approximate))


def is_exact(model: Model, cells: int) -> bool:
    """Whether the costliest question, every marginal with nothing known, takes no more cells than this."""
    engine = _engine(model)
    marginals = np.zeros((engine.packed.slots + 1, len(model.classes)))
    return not engine.run(engine.nothing, True, Effort(cells, draws=MOST_SHARES), SILENT, marginals)[1][0]


def warm_up() -> None:
    """Compile the kernels, or load them from the cache."""
    finding, outcome = Variable("finding", ("no", "yes")), Variable("outcome", ("no", "yes"))
    network = Network((Table((), np.full((1, 2), 0.5)), Table((0,), np.full((2, 2), 0.5))))
    model = Model((finding,), outcome, (Member((finding, outcome), (network,)),), Card(learner="imported"))
    _interpreter.patience = 0
    log_joint(model, np.full((1, 1), UNKNOWN, np.int16), effort=Effort(cells=1, draws=1))


class _Engine:
    """What is worked out once for each model."""

    def __init__(self, model: Model) -> None:
        self._model = weakref.ref(model)
        self.packed = pack(model)
        self.members = len(model.members)
        self.sizes = np.array([finding.size for finding in model.findings], np.int16)
        self.nothing = Evidence.of(np.full((1, len(self.sizes)), UNKNOWN, np.int16))

    @cached_property
    def shares(self) -> Shares:
        model = self._model()
        assert model is not None
        return Shares(model, self.packed)

    @cached_property
    def log_priors(self) -> Floats:
        priors = self.run(self.nothing, True, FULL, SILENT)[0][:, 0]
        priors.flags.writeable = False
        return priors

    def checked(self, given: Evidence | States) -> Evidence:
        """The evidence, if it fits the model. Kernels do not check their indices, so all else stops here."""
        evidence = Evidence.of(given)
        states = evidence.states
        if states.ndim != 2 or states.shape[1] != len(self.sizes) or states.shape != evidence.numbers.shape:
            raise ValueError(f"Evidence of shape {states.shape} does not fit {len(self.sizes)} findings.")
        lowest = states.min(initial=0)
        if lowest < UNCERTAIN or (states >= self.sizes).any():
            raise ValueError("The evidence holds a state that its finding does not have.")
        uncertain = np.flatnonzero((states == UNCERTAIN).any(axis=0)).tolist() if lowest == UNCERTAIN else []
        for column in uncertain:
            rows = evidence.likelihoods.get(column, np.empty(0))
            fits = rows.shape == (len(states), self.sizes[column])
            if not (fits and np.isfinite(rows).all() and rows.min() >= 0 and rows.any(axis=1).all()):
                raise ValueError("Uncertain evidence needs a likelihood for each state, not all of them 0.")
        return Evidence(states, evidence.numbers, {each: evidence.likelihoods[each] for each in uncertain})

    def run(
        self,
        evidence: Evidence,
        whole: bool,
        effort: Effort,
        progress: Progress,
        marginals: Floats | None = None,
        tally: exact.Tally | None = None,
    ) -> tuple[Floats, NDArray[np.bool_]]:
        """Drive the exact kernel to the end, giving it more room or the sampler's help when it asks."""
        packed, cases, unused = self.packed, len(evidence), np.empty((0, 0))
        entered = Cases(
            np.require(evidence.states, np.int16, ["C", "W"]),
            np.require(evidence.numbers, np.float64, ["C", "W"]) if len(packed.cpts.soft) else unused,
            self.shares.likelihoods(evidence) if evidence.likelihoods else unused,
        )
        limit = max(1, effort.cells // min(len(packed.networks), MOST_SHARES))
        draws = effort.draws // (min(self.members, MOST_SHARES) * packed.classes)
        graph, cells, beliefs = new_graph(packed), new_cells(packed, FIRST_ROOM), None
        values, approximate = np.empty((self.members, cases, packed.classes)), np.zeros(cases, bool)
        if marginals is None:
            marginals = np.empty((0, packed.classes))
        job, tally = 0, tally or exact.Tally(np.empty(0), np.empty(0))
        while job < len(packed.networks) * cases:
            progress()
            is_small = (
                cases * len(packed.nodes) <= MOST_INTERPRETED and len(cells.product) <= INTERPRETED_ROOM
            )
            solve, pause = (
                (_interpreter, INTERPRETED_PAUSE)
                if is_small and _interpreter.is_quicker
                else (exact.solve, PAUSE)
            )
            reason, job = solve(
                packed.networks, packed.nodes, packed.cpts, entered, bool(whole), float(limit), pause,
                graph, cells, job, values, marginals, tally,
            )  # fmt: skip
            if reason == exact.NEEDS_ROOM:
                cells = new_cells(packed, min(limit, 16 * len(cells.product)))
                if len(tally.counts):  # part of this case is counted already, so all start again
                    tally.counts[:], job = 0, 0
            elif reason == exact.NEEDS_SAMPLING:
                (start, count, member, outcome), case = packed.networks[job // cases].item(), job % cases
                beliefs = beliefs or sampling.new_beliefs(packed)
                nodes = packed.nodes[start : start + count]
                sampling.sample(
                    nodes, packed.cpts, graph, beliefs, draws, outcome, values[member, case], marginals
                )
                approximate[case] = True
                job += 1
        return values, approximate


_engines: weakref.WeakKeyDictionary[Model, _Engine] = weakref.WeakKeyDictionary()


def _engine(model: Model) -> _Engine:
    return _engines.get(model) or _engines.setdefault(model, _Engine(model))
