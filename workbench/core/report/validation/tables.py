"""A validation's figures as text, the same on the page, in the report and at the command line."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.core.evaluation.metrics.scoring import METRICS
from workbench.core.evaluation.metrics.significance import Difference
from workbench.core.evaluation.validation.subgroups import LEAST_ROWS, Breakdown
from workbench.core.evaluation.validation.validation import Validation
from workbench.core.model.model import Estimate
from workbench.core.phrases import counted, listed
from workbench.core.report.document.blocks import TextTable

DASH = "–"
COMPARED = ("error", "auc", "log_loss")
METRIC_SETS = {
    "Predictions": ("sensitivity", "specificity", "ppv", "npv"),
    "Scores": ("error", "auc", "brier", "log_loss"),
    "Calibration": ("calibration_slope", "calibration_intercept"),
}
_WEIGHTED = "Sensitivity to AUC, and the slope, take each outcome against the rest, weighted by its rows."
_VERDICTS = {"win": "better", "draw": "no clear difference", "loss": "worse"}
OPTIMISTIC = "Optimistic: these settings were picked while looking at results on the same rows."


def number(value: float) -> str:
    return f"{round(value, 3) + 0.0:.{3 if abs(value) < 100 else 0}f}"


def interval(estimate: Estimate | Difference | None) -> str:
    return DASH if estimate is None else f"{number(estimate.low)} to {number(estimate.high)}"


def figure(estimate: Estimate | Difference | None) -> str:
    return DASH if estimate is None else f"{number(estimate.value)} ({interval(estimate)})"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def tested(difference: Difference | None) -> str:
    """A difference with its interval and p value."""
    return DASH if difference is None else f"{figure(difference)}, p {p_value(difference.p)}"


def count(rows: float) -> str:
    """A number of rows, which as a mean over repeats need not be whole."""
    return f"{rows:,.1f}".removesuffix(".0")


def decision_rule(validation: Validation) -> str:
    if validation.threshold is None:
        return "The most probable outcome is predicted."
    rest = ", and else the most probable of the rest" if validation.sample.outcome.size > 2 else ""
    return (
        f"'{validation.positive_label}' is predicted from a probability of {validation.threshold:g} up{rest}."
    )


def metrics_table(validation: Validation, key: str, outcome: int | None = None) -> TextTable:
    """Every metric, overall or for one outcome against the rest."""
    performance = validation.performance[key]
    estimates = performance.overall if outcome is None else performance.by_class[outcome]
    rows = [
        (metric.title, number(found.value) if (found := estimates[name]) else DASH, interval(found))
        for name, metric in METRICS.items()
    ]
    if validation.sample.outcome.size > 2 and outcome is None:
        note = _WEIGHTED
    else:
        note = f"The positive outcome is '{validation.positive_label}'."
    title = next(entry.title for entry in validation.candidates if entry.key == key)
    return TextTable(title, ("Metric", "Value", "95% interval"), rows, f"{note} {decision_rule(validation)}")


def outcomes_table(validation: Validation, key: str, names: tuple[str, ...]) -> TextTable:
    performance, outcome = validation.performance[key], validation.sample.outcome
    rows = [
        (outcome.labels[place], f"{outcome.counts[place]:,}", *(figure(estimates[name]) for name in names))
        for place, estimates in performance.by_class.items()
    ]
    header = ("Outcome", "Rows", *(METRICS[name].title for name in names))
    return TextTable("Each outcome against the rest", header, rows)


def confusion_table(validation: Validation, key: str, outcome: int | None = None) -> TextTable:
    """The confusion matrix, of every outcome or of one against the rest."""
    matrix, labels = validation.performance[key].confusion, list(validation.sample.outcome.labels)
    if outcome is not None:
        sides = np.array([np.arange(len(labels)) == outcome, np.arange(len(labels)) != outcome], float)
        matrix = sides @ matrix @ sides.T
        labels = [labels[outcome], labels[1 - outcome] if len(labels) == 2 else "the rest"]
    rows = [(label, *map(count, cells)) for label, cells in zip(labels, matrix.tolist(), strict=True)]
    note = "Counts are means over the repeats." if validation.plan and validation.plan.repeats > 1 else ""
    if validation.sample.outcome.weighted:
        note = f"{note} Patients are weighted, as in every figure.".strip()
    return TextTable("Confusion matrix", ("True ↓  Predicted →", *labels), rows, note)


def comparison_table(validation: Validation) -> TextTable:
    rows = []
    for entry in validation.candidates:
        overall, arcs = validation.performance[entry.key].overall, validation.predictions[entry.key].arcs
        # A score's arcs only serve to sum out unknown findings.
        size = DASH if entry.key == "score" or np.isnan(arcs).all() else f"{arcs.mean():,.0f}"
        rows.append([entry.title, *(figure(overall[name]) for name in COMPARED), size])
    header = ["Learner", *(METRICS[name].title for name in COMPARED), "Arcs"]
    if all(row[-1] == DASH for row in rows):
        header, rows = header[:-1], [row[:-1] for row in rows]
    title = f"On the same {counted(validation.sample.patients, 'patient')}, with 95% intervals"
    scores = [entry.title for entry in validation.candidates if entry.column]
    note = (
        f"Logistic regression on the other folds turns {listed(scores)} into probabilities." if scores else ""
    )
    return TextTable(title, header, rows, note)


def side_by_side(title: str, columns: Sequence[tuple[str, Validation, str]], note: str = "") -> TextTable:
    """Every metric of several results. Each column is a heading, a validation and a candidate's key."""
    first = columns[0][1]
    rows = [["Patients", *(f"{each.sample.patients:,}" for _, each, _ in columns)]]
    if first.sample.outcome.size == 2:
        cases = (each.sample.outcome.counts[each.positive] for _, each, _ in columns)
        rows.append([f"With the outcome '{first.positive_label}'", *(f"{each:,}" for each in cases)])
    rows += [
        [metric.title, *(figure(each.performance[key].overall[name]) for _, each, key in columns)]
        for name, metric in METRICS.items()
    ]
    header = ("With 95% intervals", *(heading for heading, _, _ in columns))
    return TextTable(title, header, rows, f"{note} {decision_rule(first)}".strip())


def together_table(validations: Sequence[Validation]) -> TextTable:
    """One model's internal and external results."""
    columns = [(each.title, each, each.subject.key) for each in validations]
    note = " ".join(f"{each.title}: {each.method}." for each in validations)
    return side_by_side("Internal and external validation", columns, note)


def update_table(validation: Validation) -> TextTable:
    columns = [(key.title(), validation, key) for key in ("before", "after")]
    note = "After the update, each patient is predicted by a recalibration on the other folds."
    return side_by_side("The model before and after the update", columns, note)


def verdict(name: str, difference: Difference | None) -> str:
    """How the subject fares: "win", "draw" or "loss"."""
    if difference is None or not difference.significant:
        return "draw"
    return "win" if (difference.value > 0) == METRICS[name].higher_is_better else "loss"


def tests_table(validation: Validation) -> TextTable:
    subject, rows = validation.subject.title, []
    for entry in validation.candidates[1:]:
        differences = validation.differences(entry.key)
        rows += [
            (
                entry.title,
                METRICS[name].title,
                _VERDICTS[verdict(name, found)],
                figure(found),
                p_value(found.p),
            )
            for name in COMPARED
            if (found := differences[name])
        ]
    test = "test over the folds and the patients" if validation.plan else "test on resampled patients"
    note = (
        f"{subject} minus the other. Better or worse means p under 0.05 in a two-tailed {test}, with no "
        "allowance for the number of tests."
    )
    if validation.threshold is not None:
        note += f" Every learner's error is at the threshold of {validation.threshold:g}."
    header = (f"{subject} against", "Metric", "Verdict", "Difference (95% interval)", "p")
    return TextTable("Differences", header, rows, note, labels=3)


def rival_tables(validation: Validation, named: bool = False) -> list[TextTable]:
    """The rivals' figures and their differences, if there are rivals. `named` says which validation."""
    if len((compared := validation.compared).candidates) == 1:
        return []
    shown = comparison_table(compared), tests_table(compared)
    return [replace(table, title=f"{validation.title}. " * named + table.title) for table in shown]


def main_metrics(validation: Validation) -> tuple[str, ...]:
    """The metrics shown for subgroups. Over several outcomes, calibration's intercepts cancel out."""
    if validation.sample.outcome.size == 2:
        return "sensitivity", "specificity", "auc", "calibration_intercept"
    return *COMPARED, "calibration_slope"


def subgroups_table(validation: Validation, breakdown: Breakdown, names: tuple[str, ...]) -> TextTable:
    two = validation.sample.outcome.size == 2
    header = [breakdown.column, "Rows", *[f"'{validation.positive_label}'"] * two]
    header += [METRICS[name].title for name in names]
    rows = [
        [group.label, f"{group.rows:,}", *[f"{group.cases:,}"] * two]
        + [figure(group.estimates[name]) for name in names]
        for group in breakdown.subgroups
    ]
    notes = [] if two else ["Figures are for all outcomes together."]
    notes += [f"Subgroups of fewer than {LEAST_ROWS} rows are left out."] if breakdown.left_out else []
    return TextTable(f"By {breakdown.column}", header, rows, " ".join(notes))
