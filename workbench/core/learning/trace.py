"""What a learner saw on its way to a model, for the window to draw. None of it is saved."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from workbench.core.data.notice import Notice
from workbench.core.model.model import Member, Model
from workbench.core.model.pooling import Pooling


@dataclass(frozen=True, eq=False)
class SearchTrace:
    """Arrays are indexed by the member's variables; row `t` is about the candidates of variable `t`."""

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
    """Arrays are (outcome values, findings, findings), in bits, indexed by the member's findings."""

    information: NDArray[np.float64]
    threshold: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Structure:
    """What a learner returns."""

    members: tuple[Member, ...]
    trace: SearchTrace | MultinetTrace | None = None
    pooling: Pooling = field(default_factory=Pooling)


@dataclass(frozen=True, eq=False)
class Learned:
    model: Model
    trace: SearchTrace | MultinetTrace | None = None
    notices: tuple[Notice, ...] = ()
