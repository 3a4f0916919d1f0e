"""What is known of some cases: a state for each finding, or a weight for each of its states."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.core.data.variable import UNCERTAIN, States


@dataclass(frozen=True, eq=False)
class Evidence:
    """Arrays of shape (cases, findings), or (findings,) for one case.

    `states` decides what is read, so setting a state to UNKNOWN hides the finding altogether.
    """

    states: States
    numbers: NDArray[np.float64]  # the number behind a known interval, for soft cuts; NaN if not given
    # By column, (cases, states): the likelihood of each state, read where the finding is UNCERTAIN.
    likelihoods: Mapping[int, NDArray[np.float64]] = field(default_factory=dict)

    @classmethod
    def of(cls, known: "Evidence | States") -> "Evidence":
        """Evidence from bare states."""
        if isinstance(known, Evidence):
            return known
        return cls(np.asarray(known), np.broadcast_to(np.nan, np.shape(known)))

    def __len__(self) -> int:
        return len(self.states)

    def __getitem__(self, cases: Any) -> "Evidence":
        likelihoods = {column: rows[cases] for column, rows in self.likelihoods.items()}
        return Evidence(self.states[cases], self.numbers[cases], likelihoods)

    def weights(self, column: int, size: int) -> NDArray[np.float64]:
        """The weight of each of a finding's states, as (..., size). Without a result, all weigh 1."""
        codes, states = self.states[..., column, None], np.arange(size)
        allowed = (codes < 0) | (codes == states)
        return np.where(codes == UNCERTAIN, self.likelihoods.get(column, 1.0), allowed.astype(float))

    def tile(self, copies: int) -> "Evidence":
        """Copies of all the cases, one after another, which the caller may change."""
        return self[np.tile(np.arange(len(self)), copies)]
