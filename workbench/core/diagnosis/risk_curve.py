"""One patient's risk across the range of a number, with their other findings as they are."""

import math
from dataclasses import dataclass, field

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.variable import Variable
from workbench.core.diagnosis.adjusted import class_of
from workbench.core.diagnosis.findings import column_of
from workbench.core.diagnosis.points import account_for
from workbench.core.diagnosis.result import Diagnosis
from workbench.core.errors import WorkbenchError
from workbench.core.model.added_tests import after_tests
from workbench.core.model.inference import engine
from workbench.core.progress import SILENT, Progress

_STEPS = 24


@dataclass(frozen=True, eq=False)
class RiskCurve:
    """The probability of `outcome` at each of `values`. Straight lines join them."""

    variable: Variable = field(repr=False)
    outcome: str
    values: Floats  # ascending
    probabilities: Floats  # NaN where the network holds the value impossible
    intervals: Floats | None  # (values, 2): the 95% interval, if the model has one
    patient: float | None  # the patient's own value, which is among `values`


def has_range(variable: Variable) -> bool:
    return variable.is_number and variable.usable and not variable.auxiliary


def risk_curve(
    diagnosis: Diagnosis, finding: str, values: Floats | None = None, progress: Progress = SILENT
) -> RiskCurve:
    """The curve of a number, entered or not: at these values, or at enough to draw it."""
    model, case = diagnosis.model, diagnosis.case
    column, outcome = column_of(model, finding), class_of(model, diagnosis.outcome)
    variable = model.findings[column]
    if not has_range(variable):
        raise WorkbenchError(f"{variable.display_name} is not a number that this model uses.")
    own = float(case.numbers[column]) if case.states[column] >= 0 else math.nan
    values = np.union1d(_drawn(diagnosis, variable) if values is None else values, [own][math.isnan(own) :])
    cases = case[None].tile(len(values))
    cases.states[:, column], cases.numbers[:, column] = variable.intervals(values), values
    joint = engine.log_joint(model, cases, progress).values
    untested = diagnosis.adjusted.log_probabilities(joint)
    logs = after_tests(model, untested, cases)
    intervals = None
    if model.score is not None:
        intervals = np.empty((len(values), 2))
        for row in range(len(values)):
            progress()
            answer = cases[row], diagnosis.preposterior, untested[row], logs[row]
            intervals[row] = account_for(diagnosis.adjusted, *answer, outcome, only=True)[1][
                diagnosis.outcome
            ]
    probabilities = np.where(engine.is_possible(model, joint), np.exp(logs[:, outcome]), np.nan)
    return RiskCurve(
        variable, diagnosis.outcome, values, probabilities, intervals, None if math.isnan(own) else own
    )


def number_range(variable: Variable) -> tuple[float, float]:
    """A number's training range or, in an imported network, a range around its cuts."""
    assert variable.cuts
    margin = (variable.cuts[-1] - variable.cuts[0] or abs(variable.cuts[0]) or 1) / 4
    return variable.span or (variable.cuts[0] - margin, variable.cuts[-1] + margin)


def round_values(variable: Variable, most: int) -> Floats:
    """Round numbers across the range, at most so many."""
    low, high = number_range(variable)
    least = (high - low) / (most - 1)
    power = 10.0 ** math.floor(math.log10(least))
    step = max(next(power * each for each in (1, 2, 5, 10) if power * each >= least * 0.999), variable.whole)
    multiples = np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1, dtype=np.float64)
    return (multiples * step).round(12)


def _drawn(diagnosis: Diagnosis, variable: Variable) -> Floats:
    """Even steps, and wherever the curve may bend or jump: a score's knots, or both sides of each cut."""
    low, high = number_range(variable)
    score, cuts = diagnosis.model.score, np.array(variable.cuts)
    knots = [curve.knots for curve in score.curves if curve.finding == variable.name] if score else []
    bends = np.array(knots[0]) if knots else np.concatenate([cuts, cuts - (high - low) * 1e-6])
    steps = np.linspace(low, high, _STEPS + 1 if knots else 4 * _STEPS + 1)
    return np.union1d(steps, bends[(low < bends) & (bends < high)])
