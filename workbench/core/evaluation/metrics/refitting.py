"""The uncertainty that comes from who was trained on, which resampling the predictions alone misses."""

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.diagnosis.decision import choose_classes
from workbench.core.evaluation.metrics.calibration_slope import FLAT, log_odds
from workbench.core.evaluation.metrics.predictions import Probe
from workbench.core.model.model import Estimate

_CHANCE = {"auc": 0.5, "calibration_slope": 0.0}
_BEYOND = 1.5  # ten models span about three standard deviations, and a 95% interval four


def instability(probe: Probe | None) -> float:
    """The share, from 0 to 1, by which a cross-validated figure's variance exceeds that of its resamples.

    A patient is tested once and also trains the models that test the others, so folds are correlated. That
    adds nothing for a model that does not depend on its training rows, and about doubles the variance for
    one that learns only noise. Each model lacks one fold, so their spread gives the jackknife's estimate of
    how much of the predictions is such noise. The estimate is rough, and half counts as all.
    """
    if probe is None:
        return 0.0
    apart = probe.probabilities - probe.probabilities.mean(axis=1, keepdims=True)
    noise, total = 2 * (probe.folds - 1) * apart.var(axis=0).mean(), (apart**2).mean()
    return round(float(noise / total), 3) if noise < total else 1.0


def drift(probe: Probe | None, outcome: int, positive: int, threshold: float | None) -> dict[str, Floats]:
    """How far below and above their mean the folds' models reach, in the figures that follow a model's scale.

    A cut point that moves a little can carry many patients over the threshold. The model of all rows then
    trades sensitivity for specificity unlike the average fold's, though it ranks patients as well. The
    calibration slope's reach is a share of the slope, which doubles when a model is half as bold.
    """
    if probe is None:
        return {}
    boldness = np.maximum(log_odds(probe.probabilities[:, :, outcome]).std(axis=1), FLAT)
    reaches = {
        "calibration_slope": np.sqrt((boldness**2).mean()) / np.array([boldness.max(), boldness.min()]) - 1
    }
    called = choose_classes(probe.probabilities, positive, threshold) == outcome
    is_case = np.broadcast_to(probe.y == outcome, called.shape)
    bases = {"sensitivity": is_case, "specificity": ~is_case, "ppv": called, "npv": ~called}
    bases["error"] = np.ones_like(called)
    for name, base in bases.items():
        defined = base.any(axis=1)
        if defined.sum() < 2:
            continue
        counted = (called != is_case) if name == "error" else (called == is_case)
        above, among = (counted & base)[defined], base[defined]
        shares = above.sum(axis=1) / among.sum(axis=1)
        # Where the probe is a sample of the table, some of the spread is that sample's chance.
        influence = (above - shares[:, None] * among) / among.sum(axis=1, keepdims=True)
        chance = influence.var(axis=0, ddof=1).sum() * (1 - len(probe.y) / probe.table_rows)
        real = np.sqrt(max(1 - chance / max(shares.var(ddof=1), 1e-12), 0))
        reaches[name] = real * (np.array([shares.min(), shares.max()]) - shares.mean())
    if not called.any(axis=1).all():  # a model that calls no one finds no case and clears all the rest
        for name, side in (("sensitivity", 0), ("specificity", 1)):
            reaches.setdefault(name, np.zeros(2))[side] = 1.0
    return reaches


def widened(name: str, estimate: Estimate | None, reach: Floats | None = None) -> Estimate | None:
    """A cross-validated figure whose interval takes in its `drift`, and reaches up to chance.

    What one fold holds by chance the others lack, so a learner with nothing to learn can score far below
    chance in every fold at once. That comes of the folds: it would not rank new patients backwards.
    """
    if estimate is None:
        return None
    value, ends = estimate.value, np.array([estimate.low, estimate.high])
    if reach is not None:
        is_share = name != "calibration_slope"
        more = _BEYOND * reach * (1 if is_share else np.abs(ends))
        ends = value + np.hypot(ends - value, more) * (-1, 1)
        ends = ends.clip(0, 1) if is_share else ends
    low, high = ends.round(10).tolist()
    return Estimate(value, low, max(high, _CHANCE.get(name, high)))
