"""A Bayesian additive logistic model, by Laplace's method, with prior variances learned from the evidence.

Each term's line, bends and gap have a variance of their own, so a curve bends only as far as the rows show
(MacKay's automatic relevance determination). Steps and pairs lie dormant until the rows demand them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import lapack

from workbench.core.arrays import Floats
from workbench.core.learning.counting import Ints
from workbench.core.learning.score.design import Design
from workbench.core.learning.score.terms import Shape
from workbench.core.model.pooling import log_softmax
from workbench.core.progress import Progress

# Prior variances, in squared nats.
DORMANT = 1e-4
_LINES = 4.0  # of all findings' lines together, until the rows say more
_BEND_SHARE = 0.1  # of a line's
_GAP_VARIANCE = 0.3
_WOKEN = 4.0  # the variance of a step or a pair as it wakes
_MOST_VARIANCE = 25.0
_CONSTANT_VARIANCE = 100.0
# A variance is drawn toward its shape's level, and that toward its start, as if by this many parameters.
_OWN_TRUST = _LEVEL_TRUST = 2.0
# Twice the log Bayes factor that wakes a rise, and a step. A cliff that is not real does harm.
_WAKING, _WAKING_STEP = 6.0, 16.0
_SCALES = np.array([(1, 1), (1, 4), (1, 0.2), (1, 0.03), (0.1, 0.03), (0.01, 0.003)])  # of lines, of bends
_CLOSE_ENOUGH = 0.05  # nats left to gain
_FIRST_WAKE, _MOST_ROUNDS = 3, 25
_DRIFT, _LEAST_DRIFT = 0.1, 0.05  # of a state's curvature, within which the information matrix is kept
_UNLIKELY = 0.005  # of a class's mean curvature; a row that gives it less chance adds next to none


def class_loadings(classes: int) -> Floats:
    """(columns, classes): how a column of weights moves each class. Two classes need only one column."""
    return np.array([[-0.5, 0.5]]) if classes == 2 else np.sqrt(0.5) * np.eye(classes)


@dataclass(frozen=True, eq=False)
class Information:
    """The likelihood's curvature, which is dear to work out and changes little from step to step."""

    matrices: Floats  # (columns, parameters, parameters)
    by_state: Floats  # (states, columns): the total curvature of each state's rows at the time


@dataclass(frozen=True, eq=False)
class Posterior:
    """Points are `basis @ weights @ loadings`. The first term is the constant."""

    design: Design
    basis: Any  # sparse (states, parameters)
    owners: Ints  # each parameter's term
    shapes: Ints
    variances: Floats  # each parameter's prior
    weights: Floats  # (parameters, columns)
    loadings: Floats
    rising: Floats  # (limits, parameters): combinations that may not be negative, times `signs`
    signs: Floats  # (columns,)
    covariances: Floats | None = None  # (columns, parameters, parameters); columns are taken as independent
    information: Information | None = None

    @classmethod
    def prior(
        cls,
        design: Design,
        bases: Sequence[Floats],
        shapes: Sequence[Ints],
        classes: int,
        positive: int,
        directions: Ints,
    ) -> "Posterior":
        """The model before any rows are seen, but for the prevalence.

        `directions` has for each state but the last 1 or -1 where the `positive` class's points must rise or
        fall from there to the next, and otherwise 0.
        """
        owners = np.repeat(np.arange(len(bases)), [len(each) for each in shapes])
        every, loadings = np.concatenate(shapes), class_loadings(classes)
        weights = np.zeros((len(every), len(loadings)))
        before = _log_counts(design, classes)
        weights[0] = (before - before.mean()) @ np.linalg.pinv(loadings)
        variances = _starting_variances(len(bases) - 1)[every]
        basis = _block_diagonal(bases)
        held = np.flatnonzero(directions)
        rising = directions[held, None] * (basis[held + 1] - basis[held]).toarray()
        signs = np.where(loadings[:, positive] > 0, 1.0, -1.0)
        return cls(design, basis, owners, every, variances, weights, loadings, rising, signs)

    @property
    def points(self) -> Floats:
        """(states, classes)."""
        return self.basis @ self.weights @ self.loadings

    @cached_property
    def scores(self) -> Floats:
        """Each row's points, as (rows, classes)."""
        # Each class's column lies together in memory, which makes sums over few classes quick.
        sums = self.design.times(self.basis @ self.weights)
        return (self.loadings.T * sums.T).T if len(self.loadings) == 1 else sums * self.loadings[0, 0]

    @cached_property
    def log_probabilities(self) -> Floats:
        return log_softmax(self.scores)

    @property
    def awake(self) -> NDArray[np.bool_]:
        return self.variances > DORMANT

    def fit(self, progress: Progress, least: int = 6, bar: float = np.inf) -> "Posterior":
        """Newton steps until little is left to gain, at least `least` of them.

        The further the loss stays above the `bar`, the rougher a fit will do.
        """
        fitted = self
        for turn in range(1, _MOST_ROUNDS + 1):
            progress()
            fitted, gain = fitted._newton_step()
            if turn >= least and gain < _CLOSE_ENOUGH + 1e-3 * self.loss + 0.2 * max(fitted.loss - bar, 0):
                break
            fitted = fitted._with_variances(fitted._relearned_variances(wake=turn >= _FIRST_WAKE))
        return fitted

    def on(self, design: Design) -> "Posterior":
        """The same model for other rows, whose classes may be in other proportions."""
        classes = self.loadings.shape[1]
        new, old = _log_counts(design, classes), _log_counts(self.design, classes)
        weights = self.weights.copy()
        weights[0] += (new - old - (new - old).mean()) @ np.linalg.pinv(self.loadings)
        return replace(self, design=design, weights=weights, information=None)

    def select(self, terms: Ints, parameters: NDArray[np.bool_]) -> "Posterior":
        """The model with only these terms and parameters, whose weights take over from the rest."""
        assert self.covariances is not None and self.information is not None
        kept, gone = np.flatnonzero(parameters), np.flatnonzero(~parameters)
        rows = self.covariances.take(kept, axis=1)
        across = rows[..., gone]
        taken = across @ np.linalg.inv(self.covariances[:, gone[:, None], gone])
        weights = self.weights[kept] - (taken @ self.weights[gone].T[..., None])[..., 0].T
        states = np.isin(np.repeat(np.arange(len(self.design.sizes)), self.design.sizes), terms)
        return replace(
            self,
            design=self.design.select(terms),
            basis=self.basis[states][:, kept],
            owners=np.searchsorted(terms, self.owners[kept]),
            shapes=self.shapes[kept],
            variances=self.variances[kept],
            weights=weights,
            rising=self.rising[:, kept][self.rising[:, kept].any(axis=1)],
            covariances=rows.take(kept, axis=2) - taken @ across.transpose(0, 2, 1),
            information=Information(
                self.information.matrices.take(kept, axis=1).take(kept, axis=2),
                self.information.by_state[states],
            ),
        )

    def extended(self, design: Design, bases: Sequence[Floats], shape: Shape) -> "Posterior":
        """The model after one step with more terms, which are dormant. They come last in `design`."""
        added = np.repeat(np.arange(len(bases)), [basis.shape[1] for basis in bases])
        wider = replace(
            self,
            design=design,
            basis=sparse.block_diag((self.basis, _block_diagonal(bases)), "csr"),
            owners=np.append(self.owners, len(self.design.sizes) + added),
            shapes=np.append(self.shapes, np.full(len(added), shape)),
            variances=np.append(self.variances, np.full(len(added), DORMANT)),
            weights=np.pad(self.weights, ((0, len(added)), (0, 0))),
            rising=np.pad(self.rising, ((0, 0), (0, len(added)))),
            information=None,
        )
        return wider._newton_step()[0]

    def woken(self, shape: Shape) -> "Posterior":
        return self._with_variances(np.where(self.shapes == shape, _WOKEN, self.variances))

    def score_statistics(self) -> Floats:
        """For each dormant parameter, the chi-square for setting it free, allowing for all the rest."""
        assert self.covariances is not None
        gained = np.maximum(DORMANT - np.einsum("cpp->pc", self.covariances), 1e-16)
        return np.where(self.awake, 0, (self.weights**2 / gained).sum(axis=1))

    def wald(self, groups: Sequence[Ints]) -> Floats:
        """For each group of parameters, twice the log posterior that would be lost by setting it to zero."""
        assert self.covariances is not None
        sizes, lost = np.array([len(group) for group in groups]), np.empty(len(groups))
        for size in set(sizes.tolist()):  # groups of one size are solved together
            alike = np.flatnonzero(sizes == size)
            own = np.array([groups[place] for place in alike.tolist()])
            weights = self.weights.T[:, own, None]
            solved = np.linalg.solve(self.covariances[:, own[..., None], own[:, None]], weights)
            lost[alike] = (weights * solved).sum(axis=(0, 2, 3))
        return lost

    @cached_property
    def loss(self) -> float:
        """Minus the log posterior."""
        fit = self.design.weights @ self.log_probabilities[np.arange(len(self.design.y)), self.design.y]
        return float((self.weights**2 / self.variances[:, None]).sum() / 2 - fit)

    def _with_variances(self, variances: Floats) -> "Posterior":
        changed = replace(self, variances=variances)
        vars(changed).update(scores=self.scores, log_probabilities=self.log_probabilities)  # which stay
        return changed

    def _newton_step(self) -> tuple["Posterior", float]:
        """The model after one step, and the loss that the step saved."""
        design, columns = self.design, len(self.loadings)
        # A column moves its own class against all the others. Of two classes, it is the second's.
        scale = 1.0 if columns == 1 else self.loadings[0, 0]
        chances = np.exp(self.log_probabilities[:, -columns:])
        own = (np.arange(self.loadings.shape[1])[-columns:, None] == design.y).T
        weights = design.weights[:, None]
        slope = scale * (self.basis.T @ design.totals((own - chances) * weights))
        slope -= self.weights / self.variances[:, None]
        curvatures = chances * (1 - chances) * weights
        # One class's points can rise only against the others'.
        information = self._informed(curvatures, scale**2 * columns / (columns - 1) if columns > 1 else 1.0)
        covariances = np.array([self._covariance(matrix) for matrix in information.matrices])
        least = _UNLIKELY * curvatures.sum(axis=0) / weights.sum()

        def curved(direction: Floats) -> Floats:
            by_state = design.curved(self.basis @ direction, chances, least)
            return scale**2 * (self.basis.T @ by_state) + direction / self.variances[:, None]

        step = (
            self._limited(self.weights + self._solve(slope, curved, covariances), covariances) - self.weights
        )
        allowed = (self.rising @ self.weights * self.signs >= -1e-9).all()
        for size in 0.5 ** np.arange(8):
            weights = self.weights + size * step
            moved = replace(self, weights=weights, covariances=covariances, information=information)
            if moved.loss <= self.loss + 1e-9 or not allowed:
                break
        return moved, abs(self.loss - moved.loss)

    def _informed(self, curvatures: Floats, scale: float) -> Information:
        """The information at the rows' curvatures. A column's stays while no state's curvature drifts."""
        by_state, size = scale * self.design.totals(curvatures), len(self.weights)
        moved: Any
        if (known := self.information) is None:
            matrices, moved = np.empty((len(self.loadings), size, size)), np.ones(len(self.loadings), bool)
        else:
            moved = (np.abs(by_state - known.by_state) > _DRIFT * known.by_state + _LEAST_DRIFT).any(axis=0)
            if not moved.any():
                return known
            matrices, by_state = known.matrices.copy(), np.where(moved, by_state, known.by_state)
        across = self.basis.T
        for column in np.flatnonzero(moved):
            gram = self.design.gram(curvatures[:, column], len(self.loadings))
            matrices[column] = scale * (across @ (across @ gram).T)
        return Information(matrices, by_state)

    def _covariance(self, information: Floats) -> Floats:
        precision = information.copy()
        diagonal = precision.reshape(-1)[:: len(precision) + 1]
        diagonal *= 1 + 1e-10  # against rounding, with very many rows
        diagonal += 1 / self.variances
        root = lapack.dpotrf(precision.T, lower=True, overwrite_a=True)[0]
        half = lapack.dpotri(root, lower=True, overwrite_c=True)[0]
        whole = half + half.T
        np.fill_diagonal(whole, half.diagonal())
        return whole

    def _solve(self, slope: Floats, curved: Callable[[Floats], Floats], covariances: Floats) -> Floats:
        """The Newton step, by conjugate gradients. Where the covariances are whole, the first is enough."""

        def preconditioned(vector: Floats) -> Floats:
            return (covariances @ vector.T[..., None])[..., 0].T

        step, left, direction = np.zeros(slope.shape), slope, preconditioned(slope)
        if len(self.loadings) == 1 and self.design.is_small:
            return direction
        first = size = (left * direction).sum()
        # Of many rows each pass is dear, and the next Newton step mends what a rough one leaves.
        for _ in range(10 if self.design.is_small else 3):
            if size <= (1e-3 if self.design.is_small else 0.03) * first:
                break
            bent = curved(direction)
            length = size / (direction * bent).sum()
            step, left = step + length * direction, left - length * bent
            turned, last = preconditioned(left), size
            size = (left * turned).sum()
            direction = turned + size / last * direction
        return step

    def _limited(self, weights: Floats, covariances: Floats) -> Floats:
        """The likeliest weights near these under which every monotone curve is so."""
        if not len(self.rising):
            return weights
        from scipy.optimize import nnls

        for column, covariance in enumerate(covariances):
            root = np.linalg.cholesky(covariance)
            limits = self.signs[column] * self.rising @ root
            pushes = nnls(limits.T, -np.linalg.solve(root, weights[:, column]), maxiter=50 * len(limits))[0]
            weights[:, column] += root @ (pushes @ limits)
        return weights

    def _relearned_variances(self, wake: bool) -> Floats:
        assert self.covariances is not None
        columns, starting = len(self.loadings), _starting_variances(len(self.design.sizes) - 1)
        squares = (self.weights**2).sum(axis=1)
        known = columns - np.einsum("cpp->p", self.covariances) / self.variances  # well-determined parameters
        known = np.maximum(known, 1e-12)
        tested = self.shapes >= Shape.RISE
        own = np.where(tested, -1 - np.arange(len(tested)), self.owners * len(Shape) + self.shapes)
        group = np.unique(own, return_inverse=True)[1]
        levels = (np.bincount(self.shapes, squares, len(Shape)) + _LEVEL_TRUST * starting) / (
            np.bincount(self.shapes, known, len(Shape)) + _LEVEL_TRUST
        )
        levels[Shape.RISE :] = _WOKEN
        variances = (np.bincount(group, squares)[group] + _OWN_TRUST * levels[self.shapes]) / (
            np.bincount(group, known)[group] + _OWN_TRUST
        )
        variances = np.where(self.awake, variances.clip(2 * DORMANT, _MOST_VARIANCE), DORMANT)
        variances[0] = _CONSTANT_VARIANCE
        for term in np.unique(self.owners[tested & ~self.awake]) if wake else ():
            own = np.flatnonzero(self.owners == term)
            variances[own] = self._with_best_step(own, variances[own])
        return variances

    def _with_best_step(self, own: Ints, variances: Floats) -> Floats:
        """One term's variances, with a rise or a step woken if that has clearly the most evidence."""
        assert self.covariances is not None
        shapes, dormant = self.shapes[own], np.flatnonzero(~self.awake[own])
        options = np.tile(variances, (len(_SCALES), 1))
        smooth = np.flatnonzero(shapes <= Shape.BEND)
        options[:, smooth] = (options[:, smooth] * _SCALES[:, shapes[smooth]]).clip(2 * DORMANT)
        # The likelihood is taken as normal, with the other terms summed out.
        precisions = np.linalg.inv(self.covariances[:, own[:, None], own])
        pulls = precisions @ self.weights[own].T[..., None]
        tried = precisions + np.eye(len(own)) * (1 / options - 1 / self.variances[own])[:, None, None, :]
        spreads = np.linalg.inv(tried)  # (scales, columns, parameters, parameters)
        means = spreads @ pulls
        fits = (pulls * means).sum(axis=(-2, -1)) - np.linalg.slogdet(tried)[1]
        asleep = fits.sum(axis=-1) - len(precisions) * np.log(options).sum(axis=-1)
        # Waking a parameter changes one entry of the precision, which Sherman and Morrison's formula follows.
        change = 1 / _WOKEN - 1 / variances[dormant]
        ratios = 1 + change * spreads[..., dormant, dormant]
        gains = -change * means[..., dormant, 0] ** 2 / ratios
        gains -= np.log(np.abs(ratios) * _WOKEN / variances[dormant])
        evidence = np.vstack((asleep, asleep + gains.sum(axis=1).T))
        evidence[1:] -= np.where(shapes[dormant] == Shape.STEP, _WAKING_STEP, _WAKING)[:, None]
        woken, scale = np.unravel_index(evidence.argmax(), evidence.shape)
        if not woken:
            return variances
        options[scale, dormant[woken - 1]] = _WOKEN
        return options[scale]


def _log_counts(design: Design, classes: int) -> Floats:
    return np.log(np.bincount(design.y, design.weights, classes) + 0.5)


def _starting_variances(terms: int) -> Floats:
    """For each shape. The more findings there are, the less each is expected to say."""
    line = _LINES / max(terms, 4)
    return np.array([line, line * _BEND_SHARE, _GAP_VARIANCE, *[DORMANT] * 3, _CONSTANT_VARIANCE])


def _block_diagonal(blocks: Sequence[Floats]) -> Any:
    widths = np.array([block.shape[1] for block in blocks])
    heights = [len(block) for block in blocks]
    lengths = np.repeat(widths, heights)
    ends = np.cumsum(lengths)
    columns = np.arange(ends[-1]) + np.repeat(
        np.repeat(np.cumsum(widths) - widths, heights) - ends + lengths, lengths
    )
    values = np.concatenate([block.ravel() for block in blocks])
    return sparse.csr_array((values, columns, np.append(0, ends)), (sum(heights), widths.sum()))
