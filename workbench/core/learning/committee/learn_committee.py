"""Learn the committee in rounds: each kind of member learns without one fold and is tested on it."""

from dataclasses import replace
from itertools import count

import numpy as np

from workbench.core.data.coding import fit_variable
from workbench.core.data.cohort import Cohort
from workbench.core.data.variable import Variable
from workbench.core.learning.calibration import Trial, fit_calibration, try_model
from workbench.core.learning.committee.discretizer import Discretizer
from workbench.core.learning.committee.recipes import RECIPES, Recipe, Round, as_model
from workbench.core.learning.constraints import needed_names
from workbench.core.learning.folds import inner_folds, patient_numbers
from workbench.core.learning.settings import CommitteeSettings
from workbench.core.learning.trace import Structure
from workbench.core.learning.training import Training
from workbench.core.model.model import Member
from workbench.core.model.pooling import Pooling
from workbench.core.parallel import parallel_map
from workbench.core.progress import Progress

_ENOUGH_ROWS = 25_000  # for one member's cuts and structure
_ENOUGH_HELD = 2_000  # in one round


def learn_committee(
    training: Training, settings: CommitteeSettings, progress: Progress
) -> tuple[tuple[Variable, ...], Structure]:
    """The model's findings, each cut wherever any member cuts it; and the members."""
    cohort = training.cohort
    constrained = settings.required_arcs or settings.forbidden_arcs or settings.tiers
    recipes = [recipe for recipe in RECIPES if recipe.searches or not constrained]
    rounds = _rounds(
        training, settings, settings.members // len(recipes), progress.part(0, 0.1, "Cutting numbers")
    )

    def learn(task: tuple[int, int]) -> tuple[Member, Trial]:
        rng = np.random.default_rng([settings.random_state, *task])
        return _learn_member(recipes[task[0]], rounds[task[1]], rng, task[1], progress.mute())

    tasks = [(recipe, round_) for recipe in range(len(recipes)) for round_ in range(len(rounds))]
    learned = parallel_map(
        learn, tasks, progress.part(0.1, 0.95, "Learning members"), spread=cohort.patients > 1000
    )
    members, trials = zip(*learned, strict=True)
    by_recipe = [trials[first : first + len(rounds)] for first in range(0, len(trials), len(rounds))]
    calibration = fit_calibration(
        by_recipe,
        [recipe.share for recipe in recipes],
        cohort.effective_shares,
        progress.part(0.95, 1, "Weighing members"),
        rounds_on_each_row=max(1.0, sum(len(round_.held) for round_ in rounds) / cohort.patients),
    )
    pooling = Pooling(weights=tuple(share / len(rounds) for share in calibration.shares for _ in rounds))
    structure = Structure(members, pooling=calibration.apply(pooling) if settings.calibrate else pooling)
    return _finest(cohort, members), structure


def _rounds(training: Training, settings: CommitteeSettings, wanted: int, progress: Progress) -> list[Round]:
    cohort, rng = training.cohort, np.random.default_rng(settings.random_state)

    def few(rows: np.ndarray) -> np.ndarray:
        return rows if len(rows) <= _ENOUGH_ROWS else np.sort(rng.choice(rows, _ENOUGH_ROWS, replace=False))

    everything, folds = patient_numbers(cohort), []
    for seed in count(settings.random_state):
        folds += inner_folds(cohort, seed) or [(everything, everything)]
        if len(folds) >= wanted:
            break
    chosen = [(few(rest), held[:_ENOUGH_HELD], few(everything)) for rest, held in folds[:wanted]]

    def make(rows: tuple[np.ndarray, np.ndarray, np.ndarray]) -> Round:
        rest, held, sample = map(cohort.take_patients, rows)
        part = Training(rest)
        part.findings(progress.mute())
        return Round(
            training, sample, part, held, Discretizer(cohort, part, needed_names(settings)), settings
        )

    return parallel_map(make, chosen, progress, spread=cohort.patients > 1000)


def _learn_member(
    recipe: Recipe, round_: Round, rng: np.random.Generator, seed: int, progress: Progress
) -> tuple[Member, Trial]:
    tried, kept = recipe.build(round_, recipe.cut(round_.discretizer, rng), rng, progress)
    if round_.settings.calibrate:
        tried, kept = map(round_.part.soften, (tried, kept))
    return replace(kept, name=recipe.name), try_model(
        as_model(tried), round_.held, seed, progress, sparse=True
    )


def _finest(cohort: Cohort, members: tuple[Member, ...]) -> tuple[Variable, ...]:
    """Each finding, cut wherever any member cuts it."""
    cuts: dict[str, set[float]] = {column.name: set() for column in cohort.findings}
    for member in members:
        for variable in member.variables[:-1]:
            cuts[variable.name].update(variable.cuts or ())
    return tuple(fit_variable(column, tuple(sorted(cuts[column.name]))) for column in cohort.findings)
