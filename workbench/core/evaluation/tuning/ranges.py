"""The settings that a sweep tries. This module is light enough for the window to import at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.fitting.candidates import candidate
from workbench.core.learning.settings import CCBNSettings, FBCSettings, Settings

Kind = Literal["delta", "search", "scale"]

DELTAS = (0.0, 1e-4, 1e-6, 1e-5, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3, 0.01, 0.02, 0.05, 0.1)  # preferred ones first
SCALES = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
BEAM_WIDTHS = (1, 2, 3, 5, 8)
DEPTHS = (1, 2, 3, 4)
MOST_VALUES = 100


@dataclass(frozen=True, eq=False)
class Point:
    changes: dict[str, Any]  # what adopting it does to the settings
    settings: Settings  # what is fitted; points that must give the same model share it

    @property
    def label(self) -> str:
        words = {"delta": "δ {:g}", "beam_width": "beam width {}", "lookahead": "look-ahead {}"}
        words["threshold_scale"] = "threshold scale {:g}"
        return ", ".join(
            words[name].format(value) if name in words else value.upper()
            for name, value in self.changes.items()
        )


@dataclass(frozen=True, eq=False)
class Range:
    """The settings to try."""

    kind: Kind
    points: tuple[Point, ...]
    reference: Settings | None = None  # look-ahead search without the skeleton

    @property
    def settings(self) -> list[Settings]:
        every = [point.settings for point in self.points] + ([self.reference] if self.reference else [])
        return list(dict.fromkeys(every))


def kinds_of(settings: Settings) -> tuple[Kind, ...]:
    """The sweeps that suit a learner, the usual one first."""
    if isinstance(settings, CCBNSettings):
        return "delta", "search"
    return ("scale",) if isinstance(settings, FBCSettings) else ()


def make_range(kind: Kind, base: Settings, rows: int, folds: int, values: Sequence[float] = ()) -> Range:
    """The settings to try around `base`. `values` replaces the usual values of δ or of the scale."""
    if kind not in kinds_of(base):
        raise WorkbenchError(
            f"{base.title} has no such setting. Sweep δ or the search for CCBN, or the scale for FBC."
        )
    if len(values) > MOST_VALUES:
        raise WorkbenchError(f"A sweep takes at most {MOST_VALUES} values, not {len(values):,}.")
    if isinstance(base, FBCSettings):
        scales = sorted(set(values or (*SCALES, base.threshold_scale)))
        return Range(kind, tuple(_point(base, threshold_scale=scale) for scale in scales))
    assert isinstance(base, CCBNSettings)
    if kind == "search":
        widths, depths = sorted({*BEAM_WIDTHS, base.beam_width}), sorted({*DEPTHS, base.lookahead})
        return Range(kind, tuple(_point(base, beam_width=w, lookahead=d) for d in depths for w in widths))
    deltas = sorted(set(values)) or _distinct_deltas(base.delta, rows - rows // max(folds, 2))
    points = tuple(
        _point(base, delta=delta, strategy=strategy) for strategy in ("or", "and") for delta in deltas
    )
    return Range(kind, points, candidate("lookahead", base).settings)


def _point(base: Settings, **changes: Any) -> Point:
    same: dict[str, Any] = {"strategy": "or"} if changes.get("delta") == 0 else {}  # δ = 0 keeps every pair
    same |= {"beam_width": 1} if changes.get("lookahead") == 1 else {}  # hill climbing has no beam
    return Point(changes, base.change(**changes | same))


def _distinct_deltas(present: float | str, rows: int) -> list[float]:
    """One value of δ for each step of one row's share, as values within a step give the same model."""
    steps: dict[int, float] = {}
    for delta in DELTAS if isinstance(present, str) else (present, *DELTAS):
        steps.setdefault(math.ceil(delta * rows - 1e-9), delta)
    return sorted(steps.values())
