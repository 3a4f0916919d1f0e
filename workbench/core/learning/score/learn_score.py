"""Learn a risk score: fit it in each inner fold to choose its size, and then on every row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.blas import one_blas_thread
from workbench.core.data.coding import fit_variable
from workbench.core.data.cohort import Cohort
from workbench.core.data.column import Column
from workbench.core.data.variable import Variable
from workbench.core.errors import WorkbenchError
from workbench.core.learning.score.design import Design
from workbench.core.learning.score.fit import Fit, fit_all
from workbench.core.learning.score.groups import design_effect
from workbench.core.learning.score.network import as_network
from workbench.core.learning.score.points import Points
from workbench.core.learning.score.screening import MOST_CANDIDATES, candidates, chance_of_noise
from workbench.core.learning.score.selection import USUAL_BLEND, choose, held_out_evidence, sizes_to_try
from workbench.core.learning.score.terms import Term, code, make_term
from workbench.core.learning.settings import ScoreSettings
from workbench.core.learning.trace import Structure
from workbench.core.learning.training import Split, Training
from workbench.core.model.model import Member
from workbench.core.model.pooling import Pooling
from workbench.core.parallel import parallel_map
from workbench.core.progress import Progress

_ENOUGH_ROWS = 250_000  # to pick findings and pairs on; their points are then fitted to all
_FAR_BEHIND = 100.0  # nats of training loss, past which a size's last few no longer matter


@one_blas_thread()
def learn_score(
    training: Training, settings: ScoreSettings, progress: Progress
) -> tuple[tuple[Variable, ...], Structure]:
    """The model's findings, of which those left out keep no values; and its one network."""
    cohort = training.cohort
    task = _Task(cohort, settings)
    terms = task.terms(cohort)
    least = sum(term.name in settings.kept for term in terms)
    limit = min(len(terms), settings.max_findings or len(terms))
    if least > limit:
        raise WorkbenchError(f"{least} findings are to be kept, but max_findings is {limit}.")
    sizes = sizes_to_try(least, limit, len(terms))
    effect, before = design_effect(terms, cohort), np.log(cohort.effective_shares)
    splits, sample = training.splits(settings.random_state), _sample(cohort)

    def run(split: Split | None) -> Fit | list[Floats]:
        if split is None:
            return task.fit(terms, sample, effect, progress.mute())
        own = task.terms(split.training.cohort)
        held, fit = code(own, split.held), task.fit(own, split.training.cohort, effect, progress.mute())
        by_size, bar = [], np.inf
        for size in sizes:
            fit = fit.smaller(size, settings.kept, progress.mute(), bar)
            bar = fit.posterior.loss + _FAR_BEHIND if size == limit else bar
            by_size.append(held_out_evidence(fit, fit.arrange(held, own), before))
        return by_size

    *tried, fit = parallel_map(
        run, [*splits, None], progress.part(0, 0.8, "Choosing findings"), spread=len(cohort) > 1000
    )
    assert isinstance(fit, Fit)
    y = np.concatenate([split.held.y for split in splits])
    weights = np.concatenate([split.held.effective for split in splits]) / effect
    evidence = [np.concatenate(folds, axis=1) for folds in zip(*tried, strict=True)]
    choice = choose(
        sizes,
        evidence,
        y,
        weights,
        before,
        limit,
        partial(chance_of_noise, cohort, effect),
        calibrate=settings.calibrate,
    )

    progress = progress.part(0.8, 1, "Fitting the score")
    with_all = fit.posterior.scores
    for size in sizes[: sizes.index(choice.size) + 1]:
        fit = fit.smaller(size, settings.kept, progress)
    left_out = choice.real**0.5 * _left_out(with_all, fit)
    if sample is not cohort:
        fit = fit.refitted(_design(fit.terms, cohort, effect), progress)
    points = _blended(fit, choice.blend, before)
    member, constant = as_network(points, cohort, cohort, task.directions, progress)
    score = points.as_score(constant, choice.sizes, left_out)
    used = {variable.name: variable for variable in member.variables[:-1]}
    findings = [used.pop(each.name) if each.name in used else _unused(each) for each in cohort.findings]
    pooling = Pooling(calibrated=settings.calibrate)
    return (*findings, *used.values()), Structure((member,), pooling=pooling, score=score)


def full_scores(cohort: Cohort, kept: tuple[str, ...]) -> Callable[[Cohort, Progress], Member]:
    """A learner, from some of the cohort's rows, of a score that drops no finding and is not calibrated."""
    task = _Task(cohort, ScoreSettings(kept=kept))
    effect, before = design_effect(task.terms(cohort), cohort), np.log(cohort.effective_shares)

    @one_blas_thread()
    def learn(rows: Cohort, progress: Progress) -> Member:
        points = _blended(task.fit(task.terms(rows), rows, effect, progress), USUAL_BLEND, before)
        return as_network(points, cohort, rows, (), progress)[0]

    return learn


def _blended(fit: Fit, blend: Floats, before: Floats) -> Points:
    table = blend[0] * fit.posterior.points + blend[1] * fit.naive_points
    table[0] += (1 - blend[0]) * before
    return Points.of(fit, table)


@dataclass(eq=False)
class _Task:
    """What the folds share. A finding's knots are the whole cohort's, so that each is worked out once."""

    cohort: Cohort
    settings: ScoreSettings
    _terms: dict[str, Term | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.columns: dict[str, Column] = {column.name: column for column in self.cohort.findings}
        self.directions = dict.fromkeys(self.settings.increasing, 1) | dict.fromkeys(
            self.settings.decreasing, -1
        )
        self.needed = {*self.settings.kept, *self.directions} & set(self.columns)

    def terms(self, rows: Cohort) -> list[Term]:
        """The terms that these rows put forward."""
        most = max(MOST_CANDIDATES, self.settings.max_findings or 0)
        names = candidates(rows, self.needed, most)
        for name in names:
            if name not in self._terms:
                self._terms[name] = make_term(self.columns[name], self.cohort)
        return [term for name in names if (term := self._terms[name]) is not None]

    def fit(self, terms: Sequence[Term], rows: Cohort, effect: float, progress: Progress) -> Fit:
        design, outcome = _design(terms, rows, effect), self.cohort.outcome
        return fit_all(
            terms, design, outcome.size, outcome.labels.index(self.cohort.positive), self.directions, progress
        )


def _design(terms: Sequence[Term], rows: Cohort, effect: float) -> Design:
    return replace(code(terms, rows), weights=rows.effective / effect)


def _sample(cohort: Cohort) -> Cohort:
    """The rows to pick findings on. Of very many, a common outcome's are thinned and a rare one's stay."""
    if len(cohort) <= _ENOUGH_ROWS:
        return cohort
    rng, most = np.random.default_rng(0), _ENOUGH_ROWS // cohort.n_classes
    rows = (rng.permutation(np.flatnonzero(cohort.y == label))[:most] for label in range(cohort.n_classes))
    return cohort.take(np.sort(np.concatenate(list(rows))))


def _unused(column: Column) -> Variable:
    """The finding with one state, so that a model stores none of its values."""
    if column.is_number:
        return fit_variable(column)
    return fit_variable(replace(column, codes=np.minimum(column.codes, 0), labels=column.labels[:1]))


def _left_out(with_all: Floats, fit: Fit) -> float:
    """The typical change in a patient's log odds, had the score kept every finding."""
    change = with_all - fit.posterior.scores
    weights = fit.posterior.design.weights
    change = change - change.mean(axis=1, keepdims=True)
    change -= weights @ change / weights.sum()
    return float(np.sqrt(2 * weights @ (change**2).sum(axis=1) / weights.sum() / (change.shape[1] - 1)))
