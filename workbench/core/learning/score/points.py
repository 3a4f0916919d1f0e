"""A fit's points as a reader gets them: strongest finding first, rounded, and with their covariance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.learning.counting import Ints
from workbench.core.learning.score.design import Design
from workbench.core.learning.score.fit import Fit, Product
from workbench.core.learning.score.posterior import Posterior
from workbench.core.learning.score.terms import Shape, Term, with_states
from workbench.core.model.pooling import log_softmax
from workbench.core.model.score import Curve, Pair, Rows, Score, Size, Uncertainty

_MOST_POINTS = 30.0  # nats
_DIGITS = 5
_FEW_EVENTS = 20
_SHRINKING = 2.0  # the variance of the points' common scale, times the events
_MOST_FACTORS = 48  # over all columns, but at least 8 each


@dataclass(frozen=True, eq=False)
class Points:
    """Every table has a row for each state of its term, the gap included, and a column for each class."""

    terms: list[Term]
    curves: list[Floats]
    pairs: list[tuple[Product, Floats]]  # the earlier term comes first
    constant: Floats
    posterior: Posterior
    entries: Ints  # the posterior's state for the constant, each state of a model, and each pair
    table: Floats  # the points of all its states

    @classmethod
    def of(cls, fit: Fit, table: Floats) -> "Points":
        """From points for each state of the fit. A step that never woke loses its knots."""
        posterior, table = fit.posterior, table.clip(-_MOST_POINTS, _MOST_POINTS)
        starts, tables = posterior.design.starts, fit.split(table)
        means = [term.shares @ own for term, own in zip(fit.terms, tables[1:], strict=False)]
        for own, mean in zip(tables[1:], means, strict=False):
            own -= mean
        table[0] += sum(means)
        strengths = [
            term.shares @ (own**2).sum(axis=1) for term, own in zip(fit.terms, tables[1:], strict=False)
        ]
        order = np.argsort(np.negative(strengths), kind="stable").tolist()
        states = {fit.terms[place]: _states_kept(fit, place) for place in order}
        terms = {term: with_states(term, kept) for term, kept in states.items()}
        pairs = []
        for product, own in zip(fit.products, tables[1 + len(order) :], strict=True):
            a, b = sorted((0, 1), key=lambda side: list(terms).index(product.terms[side]))
            first, second = (
                product.values[side][states[product.terms[side]]].round(_DIGITS) for side in (a, b)
            )
            both = terms[product.terms[a]], terms[product.terms[b]]
            pairs.append((Product(both, (first, second)), own[1].round(_DIGITS)))
        rows = [starts[1 + place] + states[fit.terms[place]] for place in order]
        entries = np.concatenate(
            [
                [0],
                *(own[: term.size] for own, term in zip(rows, terms.values(), strict=True)),
                starts[2 + len(order) :] - 1,
            ]
        )
        table[0] = _constant(posterior.design, table)
        curves = [table[own].round(_DIGITS) for own in rows]
        return cls(list(terms.values()), curves, pairs, table[0], posterior, entries, table)

    def as_score(self, constant: Floats, sizes: Sequence[Size], left_out: float) -> Score:
        curves = [
            Curve(
                term.name, () if term.knots is None else tuple(term.knots.tolist()), _rows(curve[: term.size])
            )
            for term, curve in zip(self.terms, self.curves, strict=True)
        ]
        pairs = []
        for product, points in self.pairs:
            (a, b), (first, second) = product.terms, product.values
            values = tuple(first[: a.size].tolist()), tuple(second[: b.size].tolist())
            pairs.append(Pair((a.name, b.name), values, tuple(points.tolist())))
        centred = tuple((constant - constant.mean()).tolist())
        return Score(centred, tuple(curves), tuple(pairs), self._uncertainty(left_out), tuple(sizes))

    def _roots(self) -> Floats:
        """(columns, entries, parameters): square roots of the entries' covariance."""
        posterior, entries, table = self.posterior, self.entries, self.table
        assert posterior.covariances is not None
        roots = np.array(
            [posterior.basis[entries] @ np.linalg.cholesky(each) for each in posterior.covariances]
        )
        if len(roots) > 1:  # the columns were fitted as if independent, which flatters a rare class
            roots *= np.sqrt(len(roots) / (len(roots) - 1))
        # The prior's variances are estimates too, and poor ones where there are few events.
        counts = np.bincount(posterior.design.y, posterior.design.weights)
        events = max(counts.sum() - counts.max(), _FEW_EVENTS)
        roots *= np.sqrt(1 + _FEW_EVENTS / events)
        # The points may be off by their distance from the posterior's mean, and all shrunk too far.
        shifts = np.array([table - posterior.points, table * np.sqrt(_SHRINKING / events)])[:, entries]
        return np.concatenate((roots, (shifts @ np.linalg.pinv(posterior.loadings)).T), axis=2)

    def _uncertainty(self, left_out: float) -> Uncertainty:
        """The covariance as its leading factors, which are those that matter most to most patients."""
        shares = np.concatenate(
            [[1], *(term.shares[: term.size] for term in self.terms), np.ones(len(self.pairs))]
        )
        roots = self._roots()
        rank = max(8, _MOST_FACTORS // len(roots))
        axes = np.linalg.svd(roots * np.sqrt(shares)[:, None], full_matrices=False)[2][:, :rank]
        factors = roots @ axes.transpose(0, 2, 1)
        factors *= np.where(np.sqrt(np.arange(1, len(shares) + 1)) @ factors < 0, -1, 1)[:, None]
        own = np.sqrt(np.maximum((roots**2).sum(axis=2) - (factors**2).sum(axis=2), 0))
        return Uncertainty(tuple(map(_rows, factors.round(4))), _rows(own.round(4)), round(left_out, 4))


def _states_kept(fit: Fit, place: int) -> Ints:
    term, posterior = fit.terms[place], fit.posterior
    woken = term.steps[posterior.awake[(posterior.owners == 1 + place) & (posterior.shapes == Shape.STEP)]]
    return np.unique([*term.plain, *woken, *(woken + 1), len(term.shares) - 1])


def _constant(design: Design, table: Floats) -> Floats:
    """The constant under which the rows' mean answer is their prevalence, by Newton's method."""
    scores, constant = design.times(table) - table[0], table[0].copy()
    wanted = np.bincount(design.y, design.weights, table.shape[1])
    for _ in range(8):
        chances = np.exp(log_softmax(scores + constant))
        expected = design.weights @ chances
        curvature = np.diag(expected + 1) - (chances.T * design.weights) @ chances
        step = np.linalg.solve(curvature, wanted - expected - (constant - table[0]))
        constant += step.clip(-1, 1)
        if np.abs(step).max() < 1e-4:
            break
    return constant


def _rows(table: Floats) -> Rows:
    return tuple(map(tuple, (table + 0.0).tolist()))
