"""Convert between the model's states and each member's own, by the training counts.

A coarse interval is shared out over the model's intervals inside it, and a finding that a member lacks is
independent of everything. With that, every member is a distribution over the same states.
"""

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.data.evidence import Evidence
from workbench.core.data.variable import MEASURED, UNCERTAIN
from workbench.core.model.inference.packing import NONE, Packed
from workbench.core.model.model import Model

CODES = -UNCERTAIN  # evidence codes below the first state


class Shares:
    """P(the model's state | the member's state), for every member and every state of every finding."""

    def __init__(self, model: Model, packed: Packed) -> None:
        sizes = np.array([finding.size for finding in model.findings], np.int64)
        self._lacking = packed.slots
        self.offsets = np.concatenate(([0], np.cumsum(sizes)))
        self.column = np.repeat(np.arange(len(sizes)), sizes)  # for each state of each finding
        self.state = np.arange(self.offsets[-1]) - self.offsets[self.column]
        self.real = (
            self.state < np.array([len(f.labels) or f.size for f in model.findings], np.int64)[self.column]
        )
        counts = np.array([n for f in model.findings for n in f.counts or (0,) * f.size]) + 0.5

        # The row of the marginals that each state is part of. A lacking finding has the last row, of ones.
        self.slots = np.empty((len(model.members), len(counts)), np.int64)
        self.log_shares = np.empty(self.slots.shape)
        _, firsts = np.unique(packed.networks["member"], return_index=True)
        for member, network in enumerate(packed.networks[firsts]):
            nodes = packed.nodes[network["start"] : network["start"] + network["count"] - 1]
            slot, state_map = np.full((2, len(sizes)), NONE)
            slot[nodes["column"]], state_map[nodes["column"]] = nodes["slot"], nodes["state_map"]
            slot, state_map, states = slot[self.column], state_map[self.column], self.state.copy()
            coarse = state_map != NONE
            states[coarse] = packed.cpts.links[state_map[coarse] + states[coarse]]
            self.slots[member] = np.where(slot == NONE, packed.slots, slot + states)
            whole = self.offsets[self.column] + np.where(slot == NONE, 0, states)
            self.log_shares[member] = np.log(counts / np.bincount(whole, counts)[whole])

        # The same by evidence code, for the columns where it is not always zero.
        self._starts = self.offsets[:-1] + CODES * np.arange(1, len(sizes) + 1)
        self._by_code = np.zeros((len(model.members), len(counts) + CODES * len(sizes)))
        self._by_code[:, self._starts[self.column] + self.state] = self.log_shares
        measured = np.bincount(self.column, counts * self.real) / np.bincount(self.column, counts)
        lacking = self.slots[:, self.offsets[:-1]] == packed.slots
        self._by_code[:, self._starts + MEASURED] = np.where(lacking, np.log(measured), 0)
        self._shared = np.unique(self.column[self.log_shares.any(axis=0)])

    def likelihoods(self, evidence: Evidence) -> Floats:
        """The uncertain findings' likelihoods in the members' own states, as (cases, slots)."""
        summed = np.zeros((len(evidence), self._lacking + 1))
        for column in evidence.likelihoods:
            weighted = self._weighted(evidence, column).transpose(1, 2, 0)
            np.add.at(summed.T, self.slots[:, self._of(column)], weighted)
        return summed

    def of_evidence(self, evidence: Evidence) -> Floats:
        """The log of the share, as (members, cases), that each case has of the case that the member sees."""
        logs = self._by_code[:, evidence.states[:, self._shared] + self._starts[self._shared]].sum(axis=2)
        for column in evidence.likelihoods:
            lacking = self.slots[:, self.offsets[column]] == self._lacking
            logs[lacking] += np.log(self._weighted(evidence, column)[:, lacking].sum(axis=2)).T
        return logs

    def spread(self, marginals: Floats, case: Evidence) -> Floats:
        """log P(state | class, evidence) as (members, states, classes), from the members' own marginals."""
        code = case.states[self.column]
        allowed: NDArray[np.bool_] = np.where(code < 0, self.real | (code != MEASURED), self.state == code)
        shares = self.log_shares - self._by_code[:, self._starts + case.states][:, self.column]
        with np.errstate(divide="ignore"):
            for column in case.likelihoods:
                if case.states[column] == UNCERTAIN:
                    slots, weighted = self.slots[:, self._of(column)], self._weighted(case[None], column)[0]
                    totals = np.einsum("mst,mt->ms", slots[:, :, None] == slots[:, None], weighted)
                    shares[:, self._of(column)] = np.log(weighted / np.where(totals > 0, totals, 1))
            logs = np.log(marginals)[self.slots]
        logs[:, code >= 0] = 0  # a number is in its own interval, though soft cuts let it count in others
        logs += np.where(allowed, shares, -np.inf)[:, :, None]
        return logs

    def _of(self, column: int) -> slice:
        return slice(self.offsets[column], self.offsets[column + 1])

    def _weighted(self, evidence: Evidence, column: int) -> Floats:
        """Each state's likelihood times its share, as (cases, members, states)."""
        likelihoods = np.where(evidence.states[:, [column]] == UNCERTAIN, evidence.likelihoods[column], 1)
        return likelihoods[:, None] * np.exp(self.log_shares[:, self._of(column)])
