"""The report's account of what was done, in enough detail to do it again."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
from msgspec import structs

from workbench.core.data.cells import cell_text
from workbench.core.evaluation.metrics.intervals import RESAMPLES
from workbench.core.evaluation.validation.validation import Validation
from workbench.core.learning.settings import CONSTRAINTS, LEARNERS, MONOTONE
from workbench.core.phrases import listed
from workbench.core.report.document.blocks import Block, Heading, Paragraph, TextTable
from workbench.core.report.validation.references import cite
from workbench.core.report.validation.tables import decision_rule

_RIVALS = {
    "logistic": "L2 penalty, chosen on inner folds",
    "tree": "entropy splits; leaf size chosen on inner folds",
    "forest": "200 trees; leaves of 3 rows or more",
    "nearest": "one neighbour by Euclidean distance; ties vote",
    "svm": "penalty, and Platt's scaling to probabilities, from inner folds",
}
_CUTS = {"frequency": "equal frequency", "width": "equal width", "manual": "hand"}


def method_blocks(validation: Validation, external: Sequence[Validation] = ()) -> list[Block]:
    steps = _frozen_steps(validation) if validation.plan is None else _cross_validation_steps(validation)
    items = "7, 11, 12e–g, 15" if validation.plan is None else "7, 11, 12a–e, 13, 15"
    outside = "The model of all those rows was then frozen, and tested on other patients." if external else ""
    texts = [
        _weights(validation),
        *steps,
        _existing_scores(validation),
        _measures(validation),
        outside,
        _output(validation),
    ]
    return [Heading("Methods", items), *map(Paragraph, filter(None, texts)), _settings(validation)]


def _weights(validation: Validation) -> str:
    """How rows were counted or weighted, if they were."""
    sample, said = validation.sample, []
    if (rows := len(np.unique(sample.rows))) < sample.patients:
        said.append(f"The {rows:,} rows were counts of patients, and each patient was analysed singly.")
    if (weight := sample.schema.weight) is not None:
        said.append(
            f"Learning and every figure used the sampling weights in '{weight}', scaled so that they add no "
            "evidence. Numbers of patients are unweighted."
        )
    if horizon := sample.outcome.horizon:
        said.append(
            f"The outcome was '{horizon.event}' {horizon.words}, with the follow-up time in "
            f"'{horizon.column}'. Any other end of follow-up counted as censoring."
        )
        if any(notice.kind == "censored" for notice in validation.notices):
            said.append(
                "Patients who were censored sooner were accounted for by inverse probability of censoring "
                "weights, from the Kaplan-Meier estimate in the whole table. This assumes that censoring "
                "depends on neither the findings nor the risk."
            )
        else:
            said.append("Nobody was censored sooner.")
    return " ".join(said)


def _existing_scores(validation: Validation) -> str:
    if not (scores := [entry.title for entry in validation.compared.candidates if entry.column]):
        return ""
    return (
        f"The model was compared with {listed(scores)}, which the table already held. An existing score was "
        "turned into probabilities by logistic regression on the other folds, so it is shown at its best "
        "calibration. Patients who lacked it were left out of the comparison only."
    )


def _frozen_steps(validation: Validation) -> list[str]:
    if validation.is_update:
        return [
            f"The model was recalibrated on these patients{cite('update')}: an intercept for each outcome "
            "and one slope on its log odds, shrunk towards no change. Its findings and their relative "
            "weights were not refitted. A learned model was also moved to the local case mix, which decides "
            f"what an unknown finding counts for. The figures after the update are by {validation.method}."
        ]
    return [
        "The model was frozen: its intervals, structure, probabilities and calibration were neither "
        "refitted nor updated. Columns and outcome labels were matched by name. A finding that was empty,"
        " absent or unreadable was summed out by inference in the network. Nothing was imputed, and no "
        "row was left out for having gaps."
    ]


def _cross_validation_steps(validation: Validation) -> list[str]:
    plan, sample = validation.plan, validation.sample
    assert plan is not None
    whole = f", with all rows of one '{sample.group}' in one fold" if sample.group and plan.grouped else ""
    again = f" This was done {plan.repeats} times with different splits." if plan.repeats > 1 else ""
    steps = [
        f"The rows were split into {plan.folds} folds, stratified by outcome{whole}. Each fold was "
        f"predicted by models fitted to the others.{again} Everything that is learned from data (cut "
        "points, selection of findings, structure, probabilities, calibration and automatic tuning) was "
        "refitted in each fold. No resampling or reweighting was used against class imbalance."
    ]
    if any(entry.key == "score" and entry.settings for entry in validation.candidates):
        steps.append(
            f"The risk score is an additive model of the log odds{cite('score')}, with a penalised, "
            "piecewise linear curve for each number. Its size was chosen by inner cross-validation. It is "
            "held as a Bayesian network, so a finding that is not known is summed out. Nothing was imputed, "
            "and no row was left out for having gaps."
        )
    if any(entry.settings and entry.key != "score" for entry in validation.candidates):
        steps.append(
            "For the networks, numbers were cut into intervals by the minimum description length rule"
            f"{cite('cuts')}, unless a column was set otherwise; a committee also varies the cuts. In a "
            "calibrated network, a number near a learned cut counted on both sides of it. In "
            "training, a gap was a state of its own. In testing, a gap was summed out. Nothing was "
            "imputed, and no row was left out for having gaps."
        )
    if any(entry.settings is None and not entry.column for entry in validation.candidates):
        steps.append(
            "For scikit-learn's classifiers, gaps in numbers were filled with the training median and "
            "flagged, numbers were standardised, and labels were one-hot coded with a gap as a label. "
            "Their probabilities were kept from 0, so that one confident miss does not decide the log "
            "loss."
        )
    return [*steps, _preparation(validation)]


def _preparation(validation: Validation) -> str:
    """What the user set for the columns."""
    edits, sample = [], validation.sample
    for name in (sample.outcome.name, *sample.findings):
        column = sample.schema.column(name)
        said = [f"{listed(column.gap_codes, 5)} read as a gap"] if column.gap_codes else []
        said += (
            [f"labels merged into {listed(sorted(set(column.merges.values())), 5)}"] if column.merges else []
        )
        if column.cut_method in _CUTS:
            where = f"at {listed([cell_text(cut) for cut in column.cuts], 49)}"
            how = where if column.cut_method == "manual" else f"into {column.intervals} intervals"
            said.append(f"cut by {_CUTS[column.cut_method]} {how}")
        edits += [f"{name} ({'; '.join(said)})"] if said else []
    return f"Column settings: {listed(edits, 30)}." if edits else ""


def _measures(validation: Validation) -> str:
    group = validation.sample.group
    unit = f"whole groups of '{group}'" if group else "patients"
    text = (
        "Discrimination was measured by the AUC; calibration by the slope and intercept of logistic "
        "regressions of the outcome on the predicted log odds; both together by the Brier score and log "
        f"loss; and clinical use by net benefit{cite('net_benefit')}. The 95% intervals come from the "
        f"spread over {RESAMPLES:,} bootstrap resamples of {unit}"
    )
    if validation.plan is None:
        return f"{text}."
    text += (
        ", each with its predictions from all repeats. Folds share their training rows, so the intervals "
        "were widened as far as the folds' models disagreed on the same patients. The AUC compares pairs "
        "of rows within a fold, and the ROC curve is the mean of the folds'. Other curves pool the folds."
    )
    if len(validation.compared.candidates) > 1:
        text += f" Rivals were compared on the same folds by the corrected resampled t-test{cite('t_test')}"
        text += ", or by resampling patients where that gave the wider interval."
    return text


def _output(validation: Validation) -> str:
    text = f"The output is a probability for each outcome. {decision_rule(validation)}"
    if validation.threshold is not None:
        text += " If the threshold was picked on these same results, the figures at it are optimistic."
    return text


def _settings(validation: Validation) -> TextTable:
    rows = []
    for entry in validation.candidates[: 1 if validation.frozen else None]:
        if entry.column:
            continue
        if validation.frozen:
            said = _in_words(validation.frozen.card.settings) or "as imported"
        elif entry.settings is None:
            said = f"scikit-learn {version('scikit-learn')}: {_RIVALS[entry.key]}"
        else:
            said = _in_words(structs.asdict(entry.settings))
            if getattr(entry.settings, "delta", None) == "auto":
                chosen = validation.predictions[entry.key].deltas
                said += f". The folds chose δ from {np.min(chosen):.2g} to {np.max(chosen):.2g}"
        key = validation.frozen.card.learner if validation.frozen else entry.key
        about = LEARNERS[key].summary if key in LEARNERS else ""
        rows.append((entry.title + cite(key), f"{about} {said}.".strip()))
    return TextTable("Learners and their settings", ("Learner", "Settings"), rows, labels=2)


def _in_words(settings: Mapping[str, Any]) -> str:
    def words(name: str, value: Any) -> str:
        if name not in (*CONSTRAINTS, *MONOTONE):
            return cell_text(value).lower()
        join = " → ".join if name.endswith("arcs") else ", ".join
        return f"[{'; '.join(each if isinstance(each, str) else join(each) for each in value)}]"

    shown = {
        name: value
        for name, value in settings.items()
        if name != "learner" and (value or name not in (*CONSTRAINTS, *MONOTONE))
    }
    return ", ".join(f"{name} = {words(name, value)}" for name, value in shown.items())
