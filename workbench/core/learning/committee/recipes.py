"""The kinds of network. Each learns on one round's rows, and is then given the probabilities of all rows."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from workbench.core.data.cohort import Cohort
from workbench.core.data.variable import Variable
from workbench.core.learning.ccbn.learn_ccbn import learn_ccbn
from workbench.core.learning.coded import Coded
from workbench.core.learning.committee.discretizer import Discretizer
from workbench.core.learning.committee.smoothing import smoothed_table
from workbench.core.learning.fbc.learn_fbc import learn_fbc
from workbench.core.learning.settings import CONSTRAINTS, CCBNSettings, CommitteeSettings, FBCSettings
from workbench.core.learning.training import Training
from workbench.core.model.inference import engine
from workbench.core.model.model import Card, Member, Model
from workbench.core.model.network import Network, Table
from workbench.core.progress import Progress

# Members stay sparse enough for all of them to answer exactly between two keystrokes.
_MOST_CELLS = 50_000  # for a whole network
_CLIQUE = 400  # for one family in a multinet's part


@dataclass(frozen=True, eq=False)
class Round:
    whole: Training
    part: Training
    held: Cohort
    discretizer: Discretizer
    settings: CommitteeSettings

    def coded(self, findings: list[Variable], progress: Progress) -> tuple[Coded, Coded]:
        return self.part.code(findings, progress), self.whole.code(findings, progress)


Rng = np.random.Generator
Pair = tuple[Member, Member]  # the member from the round's rows, to be tried; and from all rows, to be kept
TableFitter = Callable[[Coded, int, tuple[int, ...]], Table]


@dataclass(frozen=True)
class Recipe:
    name: str
    cut: Callable[[Discretizer, Rng], list[Variable]]
    build: Callable[[Round, list[Variable], Rng, Progress], Pair]
    searches: bool = False  # only a search can honour required and forbidden arcs and tiers
    # How far a soft cut may reach, as a share of the number's range. Wide ramps make a dense network many
    # times slower, so those keep them short, and draw their cuts at random for the rest of the way.
    reach: float = 0.05


def as_model(member: Member) -> Model:
    """A model of this one member."""
    return Model(member.variables[:-1], member.variables[-1], (member,), Card(learner="committee"))


def _members(codeds: tuple[Coded, Coded], families: list[tuple[int, ...]], table: TableFitter) -> Pair:
    tried, kept = (
        Member(coded.variables, (Network(tuple(table(coded, *family) for family in enumerate(families))),))
        for coded in codeds
    )
    return tried, kept


def _ccbn(round_: Round, findings: list[Variable], rng: Rng, progress: Progress, **choices: Any) -> Pair:
    augmented = choices.pop("augmented", False)
    codeds = round_.coded(findings, progress)
    choices |= {name: getattr(round_.settings, name) for name in CONSTRAINTS}
    choices |= {"restarts": 1, "random_state": int(rng.integers(2**32))}
    required = max(Counter(child for _, child in round_.settings.required_arcs).values(), default=0)
    for most in (3, 2) if augmented else (6, 3, 2, 1):  # the last limit leaves a tree
        settings = CCBNSettings(max_parents=max(most, required + augmented), **choices)
        member = learn_ccbn(codeds[0], settings, progress, augmented=augmented).members[0]
        if engine.is_exact(as_model(member), _MOST_CELLS):
            break
    families = [cpt.parents for cpt in member.parts[0].cpts]
    return _members(codeds, families, smoothed_table if augmented else Coded.table)


def _fbc(
    round_: Round, findings: list[Variable], _rng: Rng, progress: Progress, *, scale: float, borrowed: float
) -> Pair:
    settings = FBCSettings(threshold_scale=scale, kept=round_.settings.kept)
    tried, kept = (
        learn_fbc(coded, settings, progress, borrowed=borrowed, clique=_CLIQUE).members[0]
        for coded in round_.coded(findings, progress)
    )
    return tried, kept


def _jittered(intervals: int) -> Callable[[Discretizer, Rng], list[Variable]]:
    return lambda discretizer, rng: discretizer.jittered(intervals, rng)


_FROM_NAIVE_BAYES = partial(_ccbn, delta=0, start="naive_bayes")
_AUGMENTED = partial(_ccbn, augmented=True, delta=0, lookahead=1, start="empty", criterion="k2")

RECIPES = (
    Recipe("CCBN, MDL cuts", Discretizer.by_mdl, _ccbn, searches=True, reach=math.inf),
    Recipe("CCBN, cuts by stratum", Discretizer.by_stratum, _FROM_NAIVE_BAYES, searches=True, reach=math.inf),
    Recipe("CCBN with arcs from the outcome", _jittered(6), _AUGMENTED, searches=True),
    Recipe("FBC, two intervals", _jittered(2), partial(_fbc, scale=0.4, borrowed=2)),
    Recipe("FBC, four intervals", _jittered(4), partial(_fbc, scale=0.3, borrowed=3)),
)
