"""A column as a model knows it: its states, and how a raw value finds its state."""

import math
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
from msgspec import UNSET, UnsetType
from numpy.typing import NDArray

from workbench.core.data.cells import Part, cell_text, parse_number, spelling_key
from workbench.core.data.positive import YES, positive_label
from workbench.core.data.units import Measure
from workbench.core.data.values import Value

NOT_RECORDED = "not recorded"
POOLED = "other (rare)"
DATE_UNIT = "YYYY-MM-DD"  # marks a date, which a model takes only to work out a derived finding
CHECK_VALUES = 256  # for each rare label, so that one in so many other texts passes for it

# An array of states may also hold these codes.
UNKNOWN = -1  # summed out over every state, "not recorded" included
MEASURED = -2  # known to have a result, but not which: summed out over the real states
UNCERTAIN = -3  # each state has a likelihood, which the evidence holds
States = NDArray[np.int16]


@dataclass(frozen=True)
class Horizon:
    """The time by which an outcome's event is counted."""

    column: str  # the follow-up time
    time: float
    event: str  # the outcome's label for it
    unit: str = ""

    @property
    def words(self) -> str:
        return f"by {cell_text(self.time)} {self.unit}" if self.unit else f"by time {cell_text(self.time)}"


@dataclass(frozen=True)
class Variable:
    name: str
    labels: tuple[str, ...]  # the real states; for a number, its intervals
    cuts: tuple[float, ...] | None = None  # None for labels; a cut belongs to the interval above it
    has_gaps: bool = False  # if so, "not recorded" is one more state, the last
    counts: tuple[int, ...] = ()  # training patients in each state; empty in an imported network
    span: tuple[float, float] | None = None  # the training range, rounded outward
    title: str = ""
    unit: str = ""
    gap_codes: tuple[str, ...] = ()
    aliases: dict[str, str] = field(default_factory=dict, hash=False)  # merged or pooled label -> label
    auxiliary: bool = False  # a hidden node, which takes no evidence
    quartiles: tuple[float, float, float] | None = None  # of a number's training values, rounded
    whole: bool = False  # a number whose training values were all whole
    weighted: tuple[float, ...] | UnsetType = UNSET  # `counts` under sampling weights, with the same total
    faults: tuple[str, ...] = ()  # of a target in an expert's network: the labels that are diagnoses
    positive_rates: tuple[float, ...] = ()  # of a test added from the literature: P(positive | each class)
    part: Part | None = None  # if it was split from a column of several findings
    formula: str = ""  # the expression that works it out from other findings, if it is derived
    horizon: Horizon | UnsetType = UNSET  # of an outcome that is a risk by a set time
    rare_checks: tuple[int, ...] = ()  # a check digit for each pooled label that is not stored
    # A number's first, fifth and ninth deciles: at their lowest in any one outcome, and at their highest.
    outcome_deciles: tuple[tuple[float, ...], ...] = ()

    @property
    def states(self) -> tuple[str, ...]:
        return (*self.labels, NOT_RECORDED) if self.has_gaps else self.labels

    @property
    def size(self) -> int:
        return len(self.labels) + self.has_gaps

    @property
    def is_number(self) -> bool:
        return self.cuts is not None

    @property
    def usable(self) -> bool:
        """With one real state, any value would count only as "was measured"."""
        return len(self.labels) > 1

    @property
    def mass(self) -> NDArray[np.float64]:
        """The training patients in each state, weighted if they had sampling weights."""
        return np.array(self.counts if self.weighted is UNSET else self.weighted, np.float64)

    @property
    def shares(self) -> NDArray[np.float64]:
        """Each state's share of the training population. An empty state counts as half a patient."""
        mass = self.mass
        mass[mass == 0] = 0.5
        return mass / mass.sum()

    @property
    def display_name(self) -> str:
        return self.title or self.name

    def phrase(self, label: str) -> str:
        """Such as "cough = wet" or, with a horizon, "death by 180 days" and "no death by 180 days"."""
        if self.horizon is UNSET:
            return f"{self.display_name} = {label}"
        event, words = self.horizon.event, self.horizon.words
        name = self.display_name.removesuffix(words).strip()
        if event.casefold() in YES:
            return f"{'no ' * (label != event)}{name} {words}"
        return f"{name} {'not ' * (label != event)}{event} {words}"

    @property
    def name_and_unit(self) -> str:
        return f"{self.display_name} ({self.unit})" if self.unit and self.is_number else self.display_name

    @property
    def training_range(self) -> str:
        """Such as "29 to 77 years", or "" where there is none."""
        return f"{' to '.join(map(cell_text, self.span))} {self.unit}".strip() if self.span else ""

    @property
    def measure(self) -> Measure:
        return Measure(self.name, self.title, self.unit)

    def overlap(self, low: float, high: float) -> NDArray[np.float64]:
        """The share of each state that lies in a range of numbers. An interval with no end counts whole."""
        first, last = self.span or (-np.inf, np.inf)
        edges = np.array([first, *map(float, map(cell_text, self.cuts or ())), last])
        inside, widths = np.diff(np.clip(edges, low, high)), np.diff(edges)
        shares = np.divide(
            inside, widths, out=(inside > 0).astype(float), where=np.isfinite(widths) & (inside > 0)
        )
        if not shares.any():  # beyond the training range, where the outer interval stands for all
            shares[0 if high <= first else -1] = 1
        return np.pad(shares, (0, int(self.has_gaps)))

    def beyond(self, value: Value) -> NDArray[np.float64] | None:
        """Each state's likelihood given a bound, or None if it allows only the state of its number."""
        if not value.side:
            return None
        shares = self.overlap(*sorted((value.number, value.side * np.inf)))
        is_one = np.flatnonzero(shares).tolist() == self.intervals(np.array([value.number])).tolist()
        return None if is_one else shares / shares.max()

    def intervals(self, numbers: NDArray[np.float64]) -> States:
        """The state of each number, and UNKNOWN for NaN."""
        states = np.searchsorted(self.cuts or (), numbers, side="right").astype(np.int16)
        states[np.isnan(numbers)] = UNKNOWN
        return states

    @property
    def affirmative(self) -> str | None:
        """Of two labels, the one that reads as "yes" or as the disease."""
        return positive_label(self.states)

    @property
    def pool(self) -> str | None:
        """The label that stands for all the rare ones, if there is one."""
        return self.labels[-1] if self.labels[-1].rstrip("*") == POOLED else None

    def is_rare(self, label: str) -> bool:
        """Whether a text that is no state passes the check digit of one of the pool's labels."""
        checks = self.rare_checks
        return bool(checks and self.pool) and check_digit(label, len(checks)) in checks

    def interval_named(self, text: str) -> int | None:
        """The interval that has this name. A number always goes by its value, even if a state is named so."""
        return None if parse_number(text) is not None else self.state_of(text)

    def state_of(self, label: str) -> int | None:
        """The state that a label stands for: as typed, else by spelling or by value where that is clear."""
        exact, loose = self._lookup
        return exact[label] if label in exact else loose.get(_loose_key(label))

    @cached_property
    def _lookup(self) -> tuple[dict[str, int], dict[str | float, int | None]]:
        exact = {label: state for state, label in enumerate(self.labels)}
        exact = {alias: exact[label] for alias, label in self.aliases.items()} | exact
        loose: dict[str | float, int | None] = {}
        for label, state in exact.items():
            key = _loose_key(label)
            loose[key] = state if loose.get(key, state) == state else None
        return exact, loose


def check_digit(label: str, labels: int) -> int:
    """What a model keeps of one of so many rare labels. It catches a typo, but countless texts share it."""
    return zlib.crc32(str(_loose_key(label)).encode(errors="replace")) % (CHECK_VALUES * labels)


def _loose_key(label: str) -> str | float:
    number = parse_number(label)
    return spelling_key(label) if number is None else number


def interval_labels(
    cuts: tuple[float, ...], whole: bool = False, span: tuple[float, float] | None = None
) -> tuple[str, ...]:
    """Intervals as people write them: "under 45", "45 to 60", "60 and over".

    Those of `whole` numbers name only what they hold: "45 to 59", or just "2". So does the first, if
    their `span` leaves it one number.
    """
    if not cuts:
        return ("any value",)
    if whole and len(firsts := sorted({math.ceil(cut) for cut in cuts})) == len(cuts):
        inner = (str(a) if b == a + 1 else f"{a} to {b - 1}" for a, b in pairwise(firsts))
        first = str(firsts[0] - 1) if span and span[0] == firsts[0] - 1 else f"under {firsts[0]}"
        return (first, *inner, f"{firsts[-1]} and over")
    texts = [cell_text(cut) for cut in cuts]
    return (f"under {texts[0]}", *(f"{a} to {b}" for a, b in pairwise(texts)), f"{texts[-1]} and over")
