"""95% intervals from resampling patients.

Every metric is a function of sums over rows. So a resample is a weight for each patient, and all resamples
of all metrics come from one matrix product. A patient's rows and repeats always share one weight.
"""

import math
from functools import lru_cache

import numpy as np
from scipy.special import stdtrit

from workbench.core.arrays import Floats
from workbench.core.evaluation.metrics.predictions import Predictions
from workbench.core.evaluation.metrics.refitting import instability
from workbench.core.model.model import Z95, Estimate

RESAMPLES = 1000
# Beyond this, patients are dealt at random into this many batches, which are as independent as they are.
MOST_UNITS = 2000


class Resampler:
    def __init__(self, predictions: Predictions) -> None:
        rows = len(predictions.y)
        patient = np.arange(rows)
        if predictions.groups is not None and np.ptp(predictions.groups) > 0:
            patient = np.unique(predictions.groups, return_inverse=True)[1]
        self.patients = int(patient.max()) + 1
        self.units = min(self.patients, MOST_UNITS)
        batch = np.random.default_rng(0).permutation(self.patients) % self.units
        self._unit = np.tile(batch[patient], predictions.repeats)
        # Student's t, and the bootstrap's own shortfall, matter when there are only a few sites.
        spare = max(self.units - 1, 1)
        self._z = float(stdtrit(spare, 0.975)) * math.sqrt(self.units / spare)
        self._inflation = 1 + instability(predictions.probe)
        self._mass = None if predictions.weights is None else predictions.stacked_mass
        if predictions.weights is not None and predictions.groups is None:
            # A counted row is resampled whole here, where its patients would vary one by one.
            counts = predictions.weights.counts.astype(np.float64)
            self._inflation *= counts.sum() / (counts**2).sum()

    def tally(self, terms: np.ndarray) -> Floats:
        """The weighted sum for each unit of a term given for each row, repeat after repeat."""
        terms = terms if self._mass is None else terms * self._mass
        return np.bincount(self._unit, terms, self.units).astype(np.float64)

    def totals(self, tallies: Floats) -> Floats:
        """Tallies (..., units) summed as (1 + RESAMPLES, ...): first the table itself, then each resample."""
        flat = tallies.reshape(-1, self.units)
        return (_weights(self.units) @ flat.T).reshape(-1, *tallies.shape[:-1])

    def estimate(self, values: Floats, scale: str, share_of_rows: float = 1.0) -> Estimate | None:
        """The first value, with an interval from the spread of the rest that keeps to the metric's scale.

        `share_of_rows` says how much of the table stands behind a share, for when resamples cannot vary.
        """
        value, resampled = float(values[0]), values[1:][np.isfinite(values[1:])]
        if not math.isfinite(value):
            return None
        spread = math.sqrt(self._inflation * resampled.var()) if len(resampled) else 0.0
        if scale == "share":
            value = min(max(value, 0.0), 1.0)
            varies = spread > 1e-9 and 0 < value < 1
            size = (
                value * (1 - value) / spread**2
                if varies
                else max(self.patients * share_of_rows / self._inflation, 1)
            )
            low, high = map(float, wilson(value, size, self._z if varies else Z95))
        elif scale == "loss" and value > 0:
            factor = math.exp(min(self._z * spread / value, 5))
            low, high = value / factor, value * factor
        else:
            low, high = value - self._z * spread, value + self._z * spread
        # The last digits of a matrix product vary between machines.
        return Estimate(*(round(float(number), 10) + 0.0 for number in (value, low, high)))


def wilson(share: float | Floats, size: float | Floats, z: float = Z95) -> tuple[Floats, Floats]:
    """Wilson's interval, which stays between 0 and 1 and has some width even at either end."""
    centre = share + z**2 / (2 * size)
    reach = z * np.sqrt(share * (1 - share) / size + z**2 / (4 * size**2))
    scale = 1 + z**2 / size
    return np.clip((centre - reach) / scale, 0, share), np.clip((centre + reach) / scale, share, 1)


@lru_cache(maxsize=2)
def _weights(units: int) -> Floats:
    draws = np.random.default_rng(0).integers(units, size=(RESAMPLES, units), dtype=np.int16)
    return np.array([np.ones(units), *(np.bincount(draw, minlength=units) for draw in draws)])
