"""Diagnose one case: the answer, the reasons for it, and what to ask next."""

from collections.abc import Mapping

import numpy as np

from workbench.core.data.evidence import Evidence
from workbench.core.diagnosis.adjusted import AdjustedModel, Prevalence, class_of
from workbench.core.diagnosis.baseline import baseline_of
from workbench.core.diagnosis.caveats import Caveat, gap_codes_among
from workbench.core.diagnosis.conflict import refuse_impossible, unusual
from workbench.core.diagnosis.decision import predicted_classes
from workbench.core.diagnosis.disagreement import disagreement
from workbench.core.diagnosis.findings import evidence_of, read_findings
from workbench.core.diagnosis.influences import LeaveOneOut, weights_of_evidence
from workbench.core.diagnosis.next_tests import rank_tests, read_costs
from workbench.core.diagnosis.points import account_for
from workbench.core.diagnosis.preposterior import preposterior_analysis
from workbench.core.diagnosis.result import Diagnosis
from workbench.core.diagnosis.support import few_patients
from workbench.core.model.added_tests import after_tests
from workbench.core.model.inference import engine
from workbench.core.model.model import Model
from workbench.core.progress import SILENT, Progress


def diagnose(
    model: Model,
    findings: Mapping[str, object],
    *,
    outcome: str | None = None,
    prevalence: Prevalence | None = None,
    costs: Mapping[str, float] | None = None,
    progress: Progress = SILENT,
) -> Diagnosis:
    """The diagnosis of one case. Findings that are left out, None, NaN or "" are unknown.

    An uncertain finding is a list of its possible values, or a mapping of values to their likelihoods.
    `outcome` is the one to explain, by default the likeliest, or a target's likeliest fault.
    With `costs`, next tests are ranked by
    information for each unit of cost, and a finding that has none costs 1.
    """
    entries = read_findings(model, findings)
    adjusted = AdjustedModel.of(model, prevalence)
    cost_of = read_costs(model, costs)
    asked = None if outcome is None else class_of(model, outcome)
    baseline = baseline_of(model, progress.part(0, 0.2))

    case = evidence_of(model, entries)
    variants = LeaveOneOut.of(case, entries)
    whole = engine.log_joint(model, variants.evidence, progress.part(0.2, 0.6), whole=True)
    joint = _exact_where_it_can_be(model, variants.evidence, whole, progress.part(0.6, 0.8))
    refuse_impossible(model, entries, variants, joint)
    logs = after_tests(model, adjusted.log_probabilities(joint.values), variants.evidence)
    probabilities = np.exp(logs[0])
    leading = int(probabilities.argmax())
    diseases = [model.classes.index(fault) for fault in model.outcome.faults] or [leading]
    chosen = max(diseases, key=probabilities.__getitem__) if asked is None else asked
    influences = weights_of_evidence(entries, variants, logs, chosen)
    preposterior = preposterior_analysis(adjusted, case, progress.part(0.8, 1))
    tally, intervals = None, None
    if model.score is not None:
        untested = adjusted.log_probabilities(joint.values[:, :1])[0]
        tally, intervals = account_for(adjusted, case, preposterior, untested, logs[0], chosen)

    for_leading = influences if chosen == leading else weights_of_evidence(entries, variants, logs, leading)
    caveats = [
        *(Caveat("out_of_range", (entry,)) for entry in entries.values() if entry.out_of_range),
        *(Caveat("rare_label", (e,)) for e in entries.values() if e.given and not e.variable.is_number),
        *gap_codes_among(model, findings),
        Caveat("approximate") if joint.approximate.any() or preposterior.approximate else None,
        unusual(model, entries, variants, whole.values, baseline),
        few_patients(model, entries, for_leading, leading),
    ]
    return Diagnosis(
        probabilities=dict(zip(model.classes, probabilities.tolist(), strict=True)),
        prevalence=dict(zip(model.classes, adjusted.prevalence.tolist(), strict=True)),
        local_prevalence=prevalence is not None,
        predicted=model.classes[int(predicted_classes(model, probabilities))],
        outcome=model.classes[chosen],
        findings={entry.variable.name: entry.value for entry in entries.values()},
        influences=influences,
        next_tests=rank_tests(model, case.states, preposterior, baseline, cost_of),
        caveats=list(filter(None, caveats)),
        disagreement=disagreement(adjusted.given_tests(case), joint.values[:, 0], chosen, leading),
        intervals=intervals,
        tally=tally,
        approximate=bool(joint.approximate[0]),
        model=model,
        adjusted=adjusted,
        case=case,
        preposterior=preposterior,
    )


def _exact_where_it_can_be(
    model: Model, evidence: Evidence, whole: engine.LogJoint, progress: Progress
) -> engine.LogJoint:
    """The log joints, redone for the outcome alone where they were sampled.

    The outcome alone takes less work than the whole joint, so it may be exact where that is not.
    """
    values, approximate = whole.values.copy(), whole.approximate.copy()
    for rows in (np.flatnonzero(approximate[:1]), 1 + np.flatnonzero(approximate[1:])):
        if len(rows):
            again = engine.log_joint(model, evidence[rows], progress)
            values[:, rows], approximate[rows] = again.values, again.approximate
        if approximate[0]:  # then the case with a finding fewer is hardly easier
            break
    return engine.LogJoint(values, approximate)
