"""Learn the committee in rounds: each kind of member learns without one fold and is tried on it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np
from msgspec import structs

from workbench.core.data.coding import fit_variable
from workbench.core.data.cohort import Cohort
from workbench.core.data.cuts import cut_points
from workbench.core.data.variable import Variable
from workbench.core.learning.calibration import Trial, fit_calibration, try_model
from workbench.core.learning.committee.discretizer import Discretizer
from workbench.core.learning.committee.recipes import RECIPES, Recipe, Round, as_model
from workbench.core.learning.constraints import needed_names
from workbench.core.learning.folds import INNER_FOLDS, inner_folds, patient_numbers
from workbench.core.learning.settings import CommitteeSettings
from workbench.core.learning.trace import Structure
from workbench.core.learning.training import Training
from workbench.core.model.model import Member
from workbench.core.model.pooling import Pooling
from workbench.core.parallel import parallel_map
from workbench.core.progress import Progress

_ENOUGH_ROWS = 25_000  # for one member's cuts and structure
_ENOUGH_HELD = 2_000  # in one round
_SCORE_SHARE = 5  # the score's weight before any held-out row is seen, against 1 for each kind of network

Task = Callable[[], tuple[Member | None, Trial | None]]


def learn_committee(
    training: Training, settings: CommitteeSettings, progress: Progress
) -> tuple[tuple[Variable, ...], Structure]:
    """The model's findings, each cut wherever any member cuts it; and the members."""
    cohort, rng, quiet = training.cohort, np.random.default_rng(settings.random_state), progress.mute()
    constrained = bool(settings.required_arcs or settings.forbidden_arcs or settings.tiers)
    recipes = [recipe for recipe in RECIPES if recipe.searches or not constrained]
    networks = settings.members - (not constrained)
    rounds = _rounds(
        training, settings, -(-networks // len(recipes)), rng, progress.part(0, 0.1, "Cutting numbers")
    )
    tried = min(networks // len(recipes), INNER_FOLDS)  # later rounds would hold the same rows out again

    kinds: list[list[Task]] = [[] for _ in recipes]
    for place in range(networks):
        turn, kind = divmod(place, len(recipes))
        seed = [settings.random_state, kind, turn]
        kinds[kind].append(partial(_network, recipes[kind], rounds[turn], seed, turn < tried, quiet))
    shares = [1] * len(recipes)
    if not constrained:
        kinds, shares = (
            [*kinds, _score_tasks(training, settings, rounds[:tried], rng, quiet)],
            [*shares, _SCORE_SHARE],
        )
    tasks = [task for kind in kinds for task in kind]
    progress, weighing = (
        progress.part(0.1, 0.95, "Learning members"),
        progress.part(0.95, 1, "Weighing members"),
    )
    results = iter(parallel_map(lambda task: task(), tasks, progress, spread=cohort.patients > 1000))
    learned = [[next(results) for _ in kind] for kind in kinds]

    trials = [[trial for _, trial in kind if trial] for kind in learned]
    calibration = fit_calibration(trials, shares, cohort.effective_shares, weighing)
    by_kind = [[member for member, _ in kind if member] for kind in learned]
    weights = (
        share / len(kind) for share, kind in zip(calibration.shares, by_kind, strict=True) for _ in kind
    )
    members, pooling = tuple(member for kind in by_kind for member in kind), Pooling(weights=tuple(weights))
    structure = Structure(members, pooling=calibration.apply(pooling) if settings.calibrate else pooling)
    return _finest(cohort, members), structure


def _few(patients: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    enough = len(patients) <= _ENOUGH_ROWS
    return patients if enough else np.sort(rng.choice(patients, _ENOUGH_ROWS, replace=False))


def _rounds(
    training: Training, settings: CommitteeSettings, wanted: int, rng: np.random.Generator, progress: Progress
) -> list[Round]:
    cohort = training.cohort
    everything, folds = patient_numbers(cohort), []
    for seed in count(settings.random_state):
        folds += inner_folds(cohort, seed) or [(everything, everything)]
        if len(folds) >= wanted:
            break
    chosen = [(_few(rest, rng), held[:_ENOUGH_HELD]) for rest, held in folds[:wanted]]

    def make(rows: tuple[np.ndarray, np.ndarray]) -> Round:
        rest, held = map(cohort.take_patients, rows)
        part = Training(rest)
        part.findings(progress.mute())
        return Round(training, part, held, Discretizer(cohort, part, needed_names(settings)), settings)

    return parallel_map(make, chosen, progress, spread=cohort.patients > 1000)


def _network(
    recipe: Recipe, round_: Round, seed: list[int], is_tried: bool, progress: Progress
) -> tuple[Member, Trial | None]:
    rng = np.random.default_rng(seed)
    tried, kept = recipe.build(round_, recipe.cut(round_.discretizer, rng), rng, progress)
    if round_.settings.calibrate:
        tried, kept = (round_.part.soften(member, recipe.reach) for member in (tried, kept))
    return replace(kept, name=recipe.name), _try(tried, round_, seed[-1], progress) if is_tried else None


def _score_tasks(
    training: Training,
    settings: CommitteeSettings,
    rounds: list[Round],
    rng: np.random.Generator,
    progress: Progress,
) -> list[Task]:
    """A risk score to try in each round, and one from all rows to keep."""
    from workbench.core.learning.score.learn_score import full_scores  # which loads scipy

    cohort = training.cohort
    columns = list(cohort.findings)
    for place, column in enumerate(columns):
        if column.is_number and column.settings.cut_method != "mdl":  # the user's own cuts stand
            cuts = cut_points(column, cohort.y, cohort.n_classes)
            columns[place] = replace(
                column, settings=structs.replace(column.settings, cut_method="manual", cuts=cuts)
            )
    learn = full_scores(replace(cohort, findings=tuple(columns)), settings.kept)
    sample = cohort.take_patients(_few(patient_numbers(cohort), rng))

    def trial(turn: int) -> tuple[None, Trial]:
        return None, _try(learn(rounds[turn].part.cohort, progress), rounds[turn], turn, progress)

    return [lambda: (learn(sample, progress), None), *(partial(trial, turn) for turn in range(len(rounds)))]


def _try(member: Member, round_: Round, seed: int, progress: Progress) -> Trial:
    return try_model(as_model(member), round_.held, seed, progress, sparse=True)


def _finest(cohort: Cohort, members: tuple[Member, ...]) -> tuple[Variable, ...]:
    """Each finding, cut wherever any member cuts it, and then the score's hidden node."""
    cuts: dict[str, set[float]] = {column.name: set() for column in cohort.findings}
    hidden = []
    for member in members:
        for variable in member.variables[:-1]:
            if variable.auxiliary:
                hidden.append(variable)
            else:
                cuts[variable.name].update(variable.cuts or ())
    return *(fit_variable(column, tuple(sorted(cuts[column.name]))) for column in cohort.findings), *hidden
