"""Which outcome is predicted, given the probabilities."""

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.diagnosis.adjusted import positive_class
from workbench.core.model.model import Model


def choose_classes(probabilities: Floats, positive: int | None, threshold: float | None) -> NDArray[np.intp]:
    """The positive class from the threshold up, else the likeliest other. With none, the likeliest."""
    if positive is None or threshold is None:
        return probabilities.argmax(axis=-1)
    others = np.where(np.arange(probabilities.shape[-1]) == positive, -1.0, probabilities)
    return np.where(probabilities[..., positive] >= threshold, positive, others.argmax(axis=-1))


def predicted_classes(model: Model, probabilities: Floats) -> NDArray[np.intp]:
    """Positions in `model.classes`, by the threshold saved in the model."""
    return choose_classes(probabilities, positive_class(model), model.card.threshold)
