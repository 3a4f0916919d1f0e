"""How a score's findings go together, so that unknown ones can be summed out.

Patients fall in latent classes `h`, and P(h, class, findings) is proportional to
π(h) × Π base(finding | h) × exp(the points for that class). Whatever π and the base tables are, the log odds
of a complete case are exactly its points. They are fitted by EM, with the points held.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.learning.score.design import Design
from workbench.core.learning.score.terms import Term
from workbench.core.model.pooling import log_softmax
from workbench.core.progress import Progress

_AXES = 4  # principal axes, whose halves start the latent classes
_PATIENTS_EACH = 6  # at least, in a latent class
_ROUNDS, _SWEEPS, _LAST_SWEEPS, _MENDING = 8, 3, 8, 5
_BORROWED = 1.0  # patients, by a latent class from the labels' overall shares
_TREND_VARIANCE = 4.0  # the prior's, for a number's shift and spread in a latent class
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Block:
    """A finding on its own, or a pair, with all its points."""

    terms: tuple[int, ...]
    points: Floats  # (states of the first, states of the second or 1, classes)


class LatentClasses:
    """Terms that are `apart` do not depend on the latent class, so their curves hold whatever is known."""

    def __init__(
        self, terms: Sequence[Term], blocks: Sequence[Block], constant: Floats, apart: Sequence[bool]
    ) -> None:
        self.terms, self.blocks, self.constant, self.apart = terms, blocks, constant, apart
        self._tilts = [np.exp(block.points) for block in blocks]

    def fit(self, rows: Design, signs: Sequence[Floats], progress: Progress) -> None:
        """`signs` gives each term's states a standard score, from which the classes start."""
        if not self.terms:
            self.shares = np.ones(1)
            return
        belonging = self._start(rows, signs)
        kinds, patients = belonging.shape[1], rows.weights.sum()
        self.bases = [np.tile(term.shares[:, None], kinds) for term in self.terms]
        trends = [np.zeros((kinds, 3)) for _ in self.terms]
        for _ in range(_ROUNDS if kinds > 1 else 1):
            progress()
            held = belonging * rows.weights[:, None]
            self.shares = (held.sum(axis=0) + 0.5) / (patients + 0.5 * kinds)
            counts = np.split(rows.totals(held), rows.starts[1:-1])
            wanted = [
                _smoothed(term, each, trend, self.shares)
                for term, each, trend in zip(self.terms, counts, trends, strict=True)
            ]
            outcomes = held.T @ np.eye(len(self.constant))[rows.y] + 0.01
            self._match(wanted, outcomes / outcomes.sum(axis=1, keepdims=True), _SWEEPS)
            logs = np.log(np.concatenate(self.bases) + _TINY)
            weights = np.log(self.shares) - np.logaddexp.reduce(self._log_odds(), axis=1)
            belonging = np.exp(log_softmax(rows.times(logs) + weights))
        self._match(wanted, None, _LAST_SWEEPS)

    def outcome_tables(self, prevalence: Floats) -> tuple[Floats, Floats]:
        """P(h | class) as (classes, h), and the constant under which the classes have this prevalence."""
        odds = self._log_odds()
        chances, shares = np.exp(log_softmax(odds)), self.shares
        # Making some latent classes commoner mends the prevalence, and leaves the constant as fitted.
        for _ in range(_MENDING):
            centred = chances - shares @ chances
            spread = (centred.T * shares) @ centred + np.diag(0.01 * prevalence)
            push = centred @ np.linalg.solve(spread, prevalence - shares @ chances)
            shares = shares * np.exp(push.clip(-0.3, 0.3))
            shares /= shares.sum()
        joint = np.log(shares)[:, None] + log_softmax(odds)
        reached = np.logaddexp.reduce(joint, axis=0)
        return np.exp(joint - reached).T, self.constant + np.log(prevalence) - reached

    def joint(self, block: int) -> Floats:
        """P(the block's states | class, h), as (classes, h, states of the first, states of the second)."""
        first, second = self._sides(block)
        joint = np.einsum("sh,th,stc->chst", first, second, self._tilts[block])
        return joint / joint.sum(axis=(2, 3), keepdims=True)

    def _start(self, rows: Design, signs: Sequence[Floats]) -> Floats:
        """(rows, h): each row's share in each corner of the findings' principal axes."""
        linked = np.flatnonzero(np.logical_not(self.apart))
        patients = rows.weights.sum()
        axes = min(_AXES, len(linked), int(np.log2(max(1, patients / _PATIENTS_EACH))))
        belonging = np.ones((len(rows.y), 1))
        if len(linked) < 2:
            return belonging
        values = rows.lookup(np.concatenate(signs))[:, linked]
        variances, vectors = np.linalg.eigh((values.T * rows.weights) @ values / patients)
        for axis in range(-1, -1 - axes, -1):
            vector = vectors[:, axis] * np.sign(vectors[:, axis] @ np.sqrt(1 + np.arange(len(linked))))
            above = (1 + np.tanh(values @ vector / np.sqrt(max(variances[axis], 0.01))))[:, None] / 2
            belonging = np.hstack((belonging * above, belonging * (1 - above)))
        return belonging

    def _sides(self, block: int) -> tuple[Floats, Floats]:
        terms = self.blocks[block].terms
        return self.bases[terms[0]], self.bases[terms[1]] if terms[1:] else np.ones((1, len(self.shares)))

    def _tilted(self, block: int, side: int) -> Floats:
        """(states, h, classes): the mean of exp(points), given the state of one finding of the block."""
        tilt = self._tilts[block]
        other = self._sides(block)[1 - side]
        return other.T @ (tilt.swapaxes(0, 1) if side else tilt)

    def _log_total(self, block: int) -> Floats:
        return np.log(np.einsum("sh,shc->hc", self._sides(block)[0], self._tilted(block, 0)))

    def _log_odds(self) -> Floats:
        """(h, classes): log P(class | h), less a term for each h."""
        return self.constant + sum(
            map(self._log_total, range(len(self.blocks))), np.zeros((len(self.shares), 1))
        )

    def _match(self, wanted: Sequence[Floats], outcomes: Floats | None, sweeps: int) -> None:
        """Iterative proportional fitting of the base tables, until P(state | h) is as wanted.

        `outcomes` is P(class | h) as counted. Without it, it is what the tables themselves imply.
        """
        odds = self._log_odds()
        for _ in range(sweeps):
            for place, block in enumerate(self.blocks):
                for side, term in enumerate(block.terms):
                    tilted, base = self._tilted(place, side), self.bases[term]
                    totals = np.einsum("sh,shc->hc", base, tilted)
                    chances = np.exp(log_softmax(odds)) if outcomes is None else outcomes
                    lift = np.einsum("shc,hc->sh", tilted, chances / totals)
                    if self.apart[term]:
                        base = (self.terms[term].shares / (lift @ self.shares))[:, None] + 0 * base
                    else:
                        base = wanted[term] / lift
                    self.bases[term] = base = base / base.sum(axis=0)
                    odds += np.log(np.einsum("sh,shc->hc", base, tilted) / totals)


def _smoothed(term: Term, counts: Floats, trend: Floats, shares: Floats) -> Floats:
    """P(state | h), as (states, h). A number's has a `trend` of shift, spread and gaps, moved in place."""
    if term.knots is None:
        table = counts + _BORROWED * term.shares[:, None]
    else:
        real = np.arange(len(term.shares)) < len(term.knots)
        features = np.column_stack((term.line, 0.2 * (term.line**2 - 1) * real, 1.0 - real))
        patients, seen = counts.sum(axis=0)[:, None], counts.T @ features
        for turn in range(3):
            table = term.shares * np.exp(trend @ features.T)
            table /= table.sum(axis=1, keepdims=True)
            if turn == 2:
                break
            means = table @ features
            spread = (features.T * table[:, None]) @ features - means[:, :, None] * means[:, None]
            slope = seen - patients * means - trend / _TREND_VARIANCE
            step = np.linalg.solve(
                patients[..., None] * spread + np.eye(3) / _TREND_VARIANCE, slope[..., None]
            )[..., 0]
            trend += step / np.maximum(1, np.abs(step).max(axis=1, keepdims=True))
        table = table.T
    for _ in range(3):  # so that each state keeps its share of all patients
        table = table / table.sum(axis=0)
        table = table * (term.shares / np.maximum(table @ shares, _TINY))[:, None]
    return table / table.sum(axis=0)
