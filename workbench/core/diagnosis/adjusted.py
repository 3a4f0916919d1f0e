"""A model adjusted to a local prevalence, which turns log joints into the probabilities that are shown."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.cells import cell_text
from workbench.core.data.evidence import Evidence
from workbench.core.errors import WorkbenchError
from workbench.core.model.added_tests import log_likelihoods
from workbench.core.model.inference import engine
from workbench.core.model.model import Model
from workbench.core.phrases import named

# The share of each outcome (those left out divide the rest as in training), or of the positive one alone.
Prevalence = Mapping[str, float] | float

_ROUNDING = 0.011  # 33%, 33% and 33% are taken to be all


@dataclass(frozen=True, eq=False)
class AdjustedModel:
    """A model as it is used in one clinic: pooled, calibrated, and moved to the local prevalence."""

    model: Model
    prevalence: Floats
    shift: Floats | None  # log of local over training prevalence

    @classmethod
    def of(cls, model: Model, prevalence: Prevalence | None = None) -> "AdjustedModel":
        trained = engine.prevalence(model)
        if prevalence is None:
            return cls(model, trained, None)
        local = _local_shares(model, trained, prevalence)
        occurs = trained > 0
        return cls(model, local, np.log(np.where(occurs, local, 1) / np.where(occurs, trained, 1)))

    def given_tests(self, case: Evidence) -> "AdjustedModel":
        """The model once one case's added tests are counted, which move it as another prevalence would."""
        if not self.model.added_tests:
            return self
        tested = log_likelihoods(self.model, case[None])[0]
        return replace(self, shift=tested if self.shift is None else self.shift + tested)

    def log_probabilities(self, log_joint: Floats) -> Floats:
        """(cases, classes) from (members, cases, classes). An impossible case gets the prevalence."""
        return self.localise(engine.log_pool(self.model, log_joint))

    def localise(self, logs: Floats) -> Floats:
        """Log probabilities under the local prior. Findings keep their likelihood under each outcome."""
        if self.shift is None:
            return logs
        shifted = logs + self.shift
        return shifted - np.logaddexp.reduce(shifted, axis=-1, keepdims=True)


def member_shares(model: Model) -> Floats:
    """The members' weights, which are stored rounded, made to sum to exactly one."""
    weights = np.asarray(model.pooling.weights, dtype=float)
    return weights / weights.sum()


def class_of(model: Model, label: object) -> int:
    state = model.outcome.state_of(cell_text(label))
    if state is None:
        allowed = named(model.classes, 70)
        raise WorkbenchError(f"{model.outcome.display_name} cannot be '{label}'. Its values are {allowed}.")
    return state


def positive_class(model: Model) -> int | None:
    return None if model.card.positive is None else class_of(model, model.card.positive)


def scored_class(model: Model) -> int:
    """Of two outcomes, the one that a score's points are shown for."""
    return 1 if (positive := positive_class(model)) is None else positive


def _local_shares(model: Model, trained: Floats, prevalence: Prevalence) -> Floats:
    if not hasattr(prevalence, "items"):
        if model.card.positive is None:
            raise WorkbenchError(
                f"Say which outcome the prevalence is for, among {named(model.classes, 70)}."
            )
        prevalence = {model.card.positive: prevalence}
    shares = np.zeros(len(trained))
    for label, share in prevalence.items():
        state = class_of(model, label)
        if not isinstance(share, Real) or not 0 < float(share) < 1:
            raise WorkbenchError(
                f"The prevalence of '{label}' must lie between 0 and 1 (100%), not {share!r}."
            )
        if trained[state] == 0:
            raise WorkbenchError(f"The network rules out '{label}', so its prevalence cannot be set.")
        shares[state] = share
    total, rest = shares.sum(), np.where(shares == 0, trained, 0)
    if rest.any() and total < 1 - 1e-9:
        return shares + (1 - total) * rest / rest.sum()
    if rest.any():
        raise WorkbenchError(
            f"The prevalences add up to {total:.0%}, which leaves none for the other outcomes."
        )
    if abs(total - 1) > _ROUNDING:
        raise WorkbenchError(f"The prevalences add up to {total:.0%}. They must add up to 100%.")
    return shares / total
