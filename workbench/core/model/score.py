"""A risk score as a reader sees it: the points that its network adds up, and how well they are known."""

from msgspec import Struct

Rows = tuple[tuple[float, ...], ...]


class Curve(Struct, frozen=True):
    """One finding's points. A number's are linear between its knots, and flat past the ends."""

    finding: str
    knots: tuple[float, ...]  # one for each real state; empty for labels, and for a number that the user cut
    points: Rows  # (states, classes), in nats; they average zero over the training patients


class Pair(Struct, frozen=True):
    """Further points for two findings together: the product of a value for each, times `points`."""

    findings: tuple[str, str]
    values: tuple[tuple[float, ...], tuple[float, ...]]  # for each state of each finding
    points: tuple[float, ...]  # (classes,)


class Size(Struct, frozen=True):
    """The held-out log loss of a score with this many findings."""

    findings: int
    loss: float
    error: float  # the standard error of its difference from the best size's


class Uncertainty(Struct, frozen=True):
    """The posterior covariance of the constant, every curve's points and each pair's, in that order.

    For each column it is `factors @ factors.T + diag(own ** 2)`. Two classes have one column, for the log
    odds; more have one each, and those are independent.
    """

    factors: tuple[Rows, ...]  # (columns, entries, rank)
    own: Rows  # (columns, entries)
    left_out: float  # the standard deviation of what the findings that were left out would add


class Score(Struct, frozen=True):
    """With every finding known, log P(class) is the constant plus their points, less a common term."""

    constant: tuple[float, ...]  # (classes,)
    curves: tuple[Curve, ...]  # strongest first
    pairs: tuple[Pair, ...]
    uncertainty: Uncertainty
    sizes: tuple[Size, ...]  # ascending
