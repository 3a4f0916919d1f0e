"""What learners return: networks, and traces of how they were found. Traces are never saved."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from workbench.core.data.notice import Notice
from workbench.core.model.model import Member, Model
from workbench.core.model.pooling import Pooling
from workbench.core.model.score import Score


@dataclass(frozen=True, eq=False)
class SearchTrace:
    """CCBN's steps. Arrays are indexed by the member's variables; row `t` holds the candidates of `t`."""

    delta: float  # the value used, also where it was chosen automatically
    ranking: Callable[[], NDArray[np.float64]]  # on request, since δ = 0 does not need it
    contribution: NDArray[np.float64]  # consistency contribution when visited; NaN at δ = 0
    candidates: NDArray[np.bool_]
    skeleton: NDArray[np.bool_]
    rescued: tuple[tuple[int, int], ...]  # pairs of findings that joined the skeleton as an interaction
    steps: tuple[tuple[float, ...], ...]  # the score after each step, for each restart
    score: float

    @property
    def uncertainty(self) -> NDArray[np.float64]:
        """Symmetrical uncertainty."""
        return self.ranking()


@dataclass(frozen=True, eq=False)
class MultinetTrace:
    """FBC's mutual information and thresholds in bits, as (outcome values, findings, findings)."""

    information: NDArray[np.float64]
    threshold: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Structure:
    """A learner's networks, and how they are pooled."""

    members: tuple[Member, ...]
    trace: SearchTrace | MultinetTrace | None = None
    pooling: Pooling = field(default_factory=Pooling)
    score: Score | None = None


@dataclass(frozen=True, eq=False)
class Learned:
    """A model, how it was found, and the learner's notices."""

    model: Model
    trace: SearchTrace | MultinetTrace | None = None
    notices: tuple[Notice, ...] = ()
