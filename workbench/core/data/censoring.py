"""The outcome by a set time, with inverse probability weights for those whose follow-up ended sooner."""

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats


def censoring_weights(times: Floats, events: NDArray[np.bool_], horizon: float, mass: Floats) -> Floats:
    """One over each row's chance of being followed until its outcome is known; 0 if it was censored sooner.

    The chance is Kaplan and Meier's estimate, with events coming before censorings at the same time. So
    the weighted share of events by the horizon is exactly one minus the Kaplan-Meier survival.
    """
    levels, places = np.unique(np.minimum(times, horizon), return_inverse=True)
    lost = ~events & (times < horizon)
    leaving, censored = np.bincount(places, mass), np.bincount(places, mass * lost)
    later = np.append(np.cumsum(leaving[::-1])[::-1][1:], 0)
    followed = np.cumprod(np.append(1, later / np.maximum(later + censored, 1e-300)))[: len(levels)]
    return np.where(lost, 0, 1 / followed[places])
