"""Fit a score to some rows: all its findings at first, then ever fewer."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.learning.counting import Ints
from workbench.core.learning.score.design import Design
from workbench.core.learning.score.posterior import Posterior
from workbench.core.learning.score.terms import Shape, Term
from workbench.core.progress import Progress

_MOST_PAIRS = 3
_PAIR_MARGIN = 3.0  # on the chi-square, so that about one table in twenty gets a pair by chance
_ENOUGH_ROWS = 50_000  # to test pairs on
_PAIRS_TESTED = 10
_MOST_ALONE = 3.0  # on the scale of Wald's chi-square
_PSEUDO_COUNT = 0.7
_PAIR_BASIS = np.array([[0.0], [1.0]])


@dataclass(frozen=True, eq=False)
class Product:
    """A pair's term: the product of a value for each of two findings."""

    terms: tuple[Term, Term]
    values: tuple[Floats, Floats]


@dataclass(frozen=True, eq=False)
class Fit:
    """The posterior's terms are the constant, then `terms`, then `products`."""

    terms: tuple[Term, ...]
    products: tuple[Product, ...]
    posterior: Posterior
    monotone: frozenset[str]
    ratios: dict[Term, Floats] = field(default_factory=dict)  # `_own_ratios` so far, which smaller fits share

    def arrange(self, rows: Design, terms: Sequence[Term]) -> Design:
        """Rows that were coded in `terms`, in this fit's own terms."""
        place = {term: 1 + column for column, term in enumerate(terms)}
        arranged = rows.select([0, *(place[term] for term in self.terms)])
        columns = [
            rows.select([place[term] for term in product.terms]).lookup(np.concatenate(product.values))
            for product in self.products
        ]
        return arranged.with_products(np.prod(columns, axis=2).T) if columns else arranged

    def split(self, table: Floats) -> list[Floats]:
        """A table's rows for each term, the constant first."""
        return np.split(table, self.posterior.design.starts[1:-1])

    @cached_property
    def naive_points(self) -> Floats:
        """(states, classes): each finding's log likelihood ratios on its own, as in naive Bayes.

        Those of a monotone finding might not be so, and it has its fitted points instead.
        """
        if not self.ratios:
            design, classes = self.posterior.design, self.posterior.loadings.shape[1]
            counts = self.split(
                design.totals((np.arange(classes)[:, None] == design.y).T * design.weights[:, None])
            )
            width = 0.9 * design.weights.sum() ** -0.2
            for term, held in zip(self.terms, counts[1:], strict=False):
                self.ratios[term] = _own_ratios(term, held[:-1], width)
        fitted = self.posterior.points
        points = np.zeros(fitted.shape)
        for term, start, stop in zip(
            self.terms, *(self.posterior.design.starts[at:] for at in (1, 2)), strict=False
        ):
            if term.name in self.monotone:
                points[start:stop] = fitted[start:stop]
            else:
                points[start : stop - 1] = self.ratios[term]
        return points - points.mean(axis=1, keepdims=True)

    def smaller(self, size: int, kept: Collection[str], progress: Progress, bar: float = np.inf) -> "Fit":
        """The score with only the `size` findings that it would miss most, refitted.

        A score whose loss is over the `bar` is fitted only roughly.
        """
        if len(self.terms) <= size:
            return self
        whole = self.posterior.design
        fit = replace(self, posterior=replace(self.posterior, design=whole.take(np.arange(0))))  # no rows yet
        while len(fit.terms) > size:
            alone = [np.inf if term.name in kept else self._alone[term] for term in fit.terms]
            worth = fit.posterior.wald(fit._parameters()) + alone
            # Two findings that repeat each other both look weak, so only a few go at a time.
            weakest = np.argsort(worth, kind="stable")[: min(len(fit.terms) - size, 1 + len(fit.terms) // 20)]
            fit = fit._without({fit.terms[place] for place in weakest})
        left = {*fit.terms, *fit.products}
        design = whole.select(
            [0, *(at for at, t in enumerate((*self.terms, *self.products), 1) if t in left)]
        )
        information = fit.posterior.information if whole.is_small == design.is_small else None
        posterior = replace(fit.posterior, design=design, information=information)
        return replace(fit, posterior=posterior.fit(progress, 1, bar))

    def refitted(self, rows: Design, progress: Progress) -> "Fit":
        """The same findings and pairs, fitted to other rows that are coded in them."""
        posterior = self.posterior.on(self.arrange(rows, self.terms)).fit(progress, 4)
        return replace(self, posterior=posterior, ratios={})

    @cached_property
    def _alone(self) -> dict[Term, float]:
        """A little worth for a finding that tells on its own, as it helps when the rest are unknown."""
        design, worth = self.posterior.design, {}
        patients = np.bincount(design.y, design.weights, self.naive_points.shape[1])
        for term, points in zip(self.terms, self.split(self.naive_points)[1:], strict=False):
            chi_square = term.shares @ (points - points @ patients[:, None] / patients.sum()) ** 2 @ patients
            worth[term] = float(np.clip(chi_square / 2 - 2 * (len(patients) - 1), 0, _MOST_ALONE))
        return worth

    def _parameters(self) -> list[Ints]:
        """Each finding's parameters, with that of its pair."""
        ends = np.cumsum(np.bincount(self.posterior.owners)).tolist()
        own = {term: np.arange(*span) for term, span in zip(self.terms, pairwise(ends), strict=False)}
        for product, place in zip(self.products, ends[len(self.terms) :], strict=False):
            own |= {term: np.append(own[term], place) for term in product.terms}
        return list(own.values())

    def _without(self, terms: set[Term]) -> "Fit":
        left = [each not in terms for each in self.terms]
        paired = [not terms & set(each.terms) for each in self.products]
        stay = np.array([True, *left, *paired])
        posterior = self.posterior
        return Fit(
            tuple(term for term, stays in zip(self.terms, left, strict=True) if stays),
            tuple(product for product, stays in zip(self.products, paired, strict=True) if stays),
            posterior.select(np.flatnonzero(stay), stay[posterior.owners]),
            self.monotone,
            self.ratios,
        )


def _own_ratios(term: Term, held: Floats, width: float) -> Floats:
    """Log likelihood ratios from the patients by state and class. A number's are smoothed over `width`."""
    if term.knots is not None:
        held = np.exp(-(((term.line[:-1, None] - term.line[:-1]) / width) ** 2) / 2) @ held
    shares = (held.sum(axis=1, keepdims=True) + 1e-9) / (held.sum() + 1e-9 * len(held))
    held = held + _PSEUDO_COUNT * len(held) * (shares if term.knots is not None else 1 / len(held))
    return np.log(held / held.sum(axis=0) / shares)


def fit_all(
    terms: Sequence[Term],
    rows: Design,
    classes: int,
    positive: int,
    monotone: Mapping[str, int],
    progress: Progress,
) -> Fit:
    """The score with every one of these findings, and the pairs that the rows demand.

    `monotone` has 1 for a finding with which the `positive` class's risk may only rise, and -1 for fall.
    """
    directions = np.zeros(rows.starts[-1], np.int64)
    for term, start in zip(terms, rows.starts[1:], strict=False):
        backward = -1 if term.variable.affirmative == term.variable.labels[0] else 1  # "yes" is the more
        directions[start : start + len(term.shares) - 2] = monotone.get(term.name, 0) * backward
    bases = [np.ones((1, 1)), *(term.basis for term in terms)]
    posterior = Posterior.prior(
        rows, bases, [np.array([Shape.CONSTANT]), *(t.shapes for t in terms)], classes, positive, directions
    )
    fit = Fit(tuple(terms), (), posterior.fit(progress), frozenset(monotone))
    return _with_pairs(fit, progress)


def own_shape(term: Term, points: Floats) -> Floats:
    """A standard score for each state that follows the term's points, and 0 for a gap."""
    shares = term.shares[:-1] / term.shares[:-1].sum()
    centred = points[:-1] - shares @ points[:-1]
    axis = np.linalg.svd(centred * np.sqrt(shares)[:, None], full_matrices=False)[2][0]
    own = centred @ axis * np.sign(axis @ np.sqrt(np.arange(len(axis))))
    return np.append(own / max(np.sqrt(shares @ own**2), 1e-12), 0)


def _with_pairs(fit: Fit, progress: Progress) -> Fit:
    """Test the likeliest pairs, and keep those that pass. A finding is in one pair at most."""
    design = fit.posterior.design
    rows = np.arange(0, len(design.y), 1 + len(design.y) // _ENOUGH_ROWS)
    sample = (
        replace(fit, posterior=replace(fit.posterior, design=design.take(rows)))
        if len(rows) < len(design.y)
        else fit
    )
    products, tried = _likely_pairs(sample)
    if not products:
        return fit
    posterior = _extended(sample, products).posterior
    columns = len(posterior.loadings)
    statistics = posterior.score_statistics()[-len(products) :]
    needed = max(11, 2 * np.log(tried) + _PAIR_MARGIN) + 2 * (columns - 1)
    chosen: list[Product] = []
    for place in np.argsort(-statistics, kind="stable"):
        free = not any(term in each.terms for each in chosen for term in products[place].terms)
        if free and statistics[place] > needed and len(chosen) < _MOST_PAIRS:
            chosen.append(products[place])
    if not chosen:
        return fit
    fit = _extended(fit, chosen)
    return replace(fit, posterior=fit.posterior.woken(Shape.PAIR).fit(progress, 3))


def _extended(fit: Fit, products: Sequence[Product]) -> Fit:
    """The fit with these pairs, which are dormant."""
    wider = replace(fit, products=tuple(products))
    design = wider.arrange(fit.posterior.design, fit.terms)
    return replace(wider, posterior=fit.posterior.extended(design, [_PAIR_BASIS] * len(products), Shape.PAIR))


def _likely_pairs(fit: Fit) -> tuple[list[Product], int]:
    """The products that follow the residuals best, and how many were looked at.

    A finding enters a product by its own curve, and by a straight line in case it has no effect alone.
    """
    posterior, shapes = fit.posterior, []
    for place, (term, points) in enumerate(zip(fit.terms, fit.split(posterior.points)[1:], strict=False)):
        if term.name in fit.monotone:
            continue
        own = own_shape(term, points)
        differs = term.line.any() and abs(term.shares @ (own * term.line)) < 0.95 * term.shares[:-1].sum()
        shapes += [(place, own), (place, term.line)] if differs else [(place, own)]
    if len({place for place, _ in shapes}) < 2:
        return [], 0
    places = np.array([place for place, _ in shapes])
    design = posterior.design
    values = design.select(1 + places).lookup(np.concatenate([shape for _, shape in shapes]))
    chances = np.exp(posterior.log_probabilities)
    statistics = np.zeros((len(shapes), len(shapes)))
    for label in range(len(posterior.loadings)):
        chance = chances[:, label]
        slopes = (values.T * (design.weights * ((design.y == label) - chance))) @ values
        statistics += slopes**2 / ((values.T**2 * (design.weights * chance * (1 - chance))) @ values**2 + 1)
    first, second = np.nonzero(places[:, None] < places)
    best = np.argsort(-statistics[first, second], kind="stable")[:_PAIRS_TESTED]
    return [
        Product((fit.terms[places[a]], fit.terms[places[b]]), (shapes[a][1], shapes[b][1]))
        for a, b in zip(first[best], second[best], strict=True)
    ], len(first)
