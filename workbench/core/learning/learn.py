"""From a cohort and settings to a model."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from workbench.core.data.cohort import Cohort, different_patients
from workbench.core.data.notice import Doubt, Notice, doubts_of
from workbench.core.data.preparation import prepare
from workbench.core.data.schema import Schema
from workbench.core.data.variable import Variable
from workbench.core.learning.annealing import learn_annealing
from workbench.core.learning.baselines import learn_aode, learn_naive_bayes, learn_tan
from workbench.core.learning.calibration import Calibration, Trial, fit_calibration, try_model
from workbench.core.learning.ccbn.learn_ccbn import learn_ccbn
from workbench.core.learning.coded import Coded
from workbench.core.learning.committee.learn_committee import learn_committee
from workbench.core.learning.constraints import check_constraints, needed_names, not_applied
from workbench.core.learning.fbc.learn_fbc import learn_fbc
from workbench.core.learning.outcome_deciles import with_outcome_deciles
from workbench.core.learning.settings import (
    CCBNSettings,
    CommitteeSettings,
    FBCSettings,
    ScoreSettings,
    Settings,
)
from workbench.core.learning.trace import Learned, SearchTrace, Structure
from workbench.core.learning.training import MAX_FINDINGS, Split, Training
from workbench.core.model.model import Card, Model
from workbench.core.model.network import Network
from workbench.core.parallel import parallel_map
from workbench.core.phrases import named
from workbench.core.progress import SILENT, Progress

_LEARNERS: dict[str, Callable[[Coded, Any, Progress], Structure]] = {
    "ccbn": learn_ccbn,
    "fbc": learn_fbc,
    "naive_bayes": learn_naive_bayes,
    "tan": learn_tan,
    "aode": learn_aode,
    "annealing": learn_annealing,
}
_LEAST_SLOPE = 0.02
_WIDE, _FEWEST_SCREENED = 500, 200  # findings
_MANY_PATIENTS = 2000
_PLAIN_GAIN = 50  # nats, and one more for each finding: far more than a search can gain by chance
_NO_SIGNAL = Doubt(
    "no_signal",
    "This model found nothing that predicts the outcome, so every patient gets about the prevalence.",
)
_DELTAS = (0.0, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03)


def learn(
    training: Training,
    settings: Settings,
    progress: Progress = SILENT,
    on_draft: Callable[[Learned], object] | None = None,
) -> Learned:
    """A model learned from the cohort, calibrated unless the settings say not. `on_draft` gets it before."""
    share = 0.4 if settings.calibrate and not isinstance(settings, CommitteeSettings | ScoreSettings) else 1
    learned = learn_structure(training, settings, progress.part(0, share))
    if on_draft and settings.calibrate:
        on_draft(learned)
    return calibrate(training, learned, settings, progress.part(share, 1))


def learn_structure(training: Training, settings: Settings, progress: Progress = SILENT) -> Learned:
    """The learned networks, not yet calibrated. A committee and a score are calibrated as they learn."""
    cohort = training.cohort
    check_constraints(settings, {cohort.outcome.name, *(column.name for column in cohort.findings)})
    card, notices = _card(cohort, settings), [Notice("not_applied", text) for text in not_applied(settings)]
    if isinstance(settings, CCBNSettings) and settings.delta == "auto":
        delta = _choose_delta(training, settings, progress.part(0, 0.9, "Choosing δ"))
        settings = settings.change(delta=delta)
        card = msgspec.structs.replace(card, settings=card.settings | {"chosen_delta": delta})
        progress = progress.part(0.9, 1)
    if isinstance(settings, CommitteeSettings):
        findings, structure = learn_committee(training, settings, progress)
    elif isinstance(settings, ScoreSettings):
        from workbench.core.learning.score.learn_score import learn_score  # which loads scipy

        findings, structure = learn_score(training, settings, progress)
    else:
        most = _most_findings(cohort, settings)
        coding = training.coding(needed_names(settings), progress.part(0, 0.1, "Cutting numbers"), most)
        findings = coding.findings
        structure = _LEARNERS[settings.learner](coding.coded, settings, progress.part(0.1, 1))
        if settings.calibrate:
            structure = replace(structure, members=tuple(map(training.soften, structure.members)))
        notices += coding.notices
    notices += _unusable_notices(findings, settings)
    findings += cohort.inputs
    model = Model(findings, cohort.outcome, structure.members, card, structure.pooling, structure.score)
    if any(notice.doubt for notice in cohort.notices):
        doubts = doubts_of(cohort.notices, {name for arc in model.arcs for name in arc})
        model = replace(model, card=msgspec.structs.replace(card, doubts=doubts))
    return Learned(model, structure.trace, tuple(notices))


def _most_findings(cohort: Cohort, settings: Settings) -> int:
    """How many findings to learn from. A search among far more than there are patients mostly links noise."""
    is_published = not (isinstance(settings, CCBNSettings) and settings.calibrate)
    if is_published or len(cohort.findings) <= _WIDE:
        return MAX_FINDINGS
    return min(MAX_FINDINGS, max(_FEWEST_SCREENED, cohort.patients))


def calibrate(
    training: Training, learned: Learned, settings: Settings, progress: Progress = SILENT
) -> Learned:
    """The model with a calibration fitted by cross-validation on the inner folds."""
    model = with_outcome_deciles(learned.model, training.cohort)
    if settings.calibrate and not model.pooling.calibrated:
        calibration = _calibration(training, learned, settings, progress.part(0, 1, "Calibrating"))
        model = replace(model, pooling=calibration.apply(model.pooling))
    if not _knows_nothing(model):
        return learned if model is learned.model else replace(learned, model=model)
    card = msgspec.structs.replace(model.card, doubts=tuple(dict.fromkeys([*model.card.doubts, _NO_SIGNAL])))
    told = any(notice.kind == "no_findings" for notice in learned.notices)
    notices = learned.notices if told else (*learned.notices, card.warnings[-1])
    return replace(learned, model=replace(model, card=card), notices=notices)


def _knows_nothing(model: Model) -> bool:
    """Whether no finding is linked to the outcome, or held-out patients gave no reason to believe any."""
    linked = model.score.curves if model.score else [arc for arc in model.arcs if model.outcome.name in arc]
    return not linked or (model.pooling.calibrated and model.pooling.slope < _LEAST_SLOPE)


def _calibration(training: Training, learned: Learned, settings: Settings, progress: Progress) -> Calibration:
    """Learn again in each inner fold; or only count again, where chance had little say in the arcs."""
    cohort, model, splits = training.cohort, learned.model, training.splits(settings.random_state)
    if isinstance(learned.trace, SearchTrace):
        settings = settings.change(delta=learned.trace.delta)
        if cohort.patients >= _MANY_PATIENTS and cohort.groups is None:  # chance counts groups, not rows
            enough = 1 + np.searchsorted(np.cumsum([len(split.held) for split in splits]), _MANY_PATIENTS)
            quick = _cross_fit(
                training, splits[:enough], partial(_recounted, model), settings, progress.mute()
            )
            if quick.gain >= _PLAIN_GAIN + len(model.members[0].variables) or not model.members[0].linked:
                return quick
    return _cross_fit(training, splits, partial(_relearned, settings), settings, progress)


def _relearned(settings: Settings, training: Training, progress: Progress) -> Model:
    return learn_structure(training, settings, progress).model


def _recounted(model: Model, training: Training, progress: Progress) -> Model:
    """One network of tables, with the same cuts and arcs, and the probabilities of these rows."""
    member = model.members[0]
    coded = training.coded_as(member.variables[:-1], progress)
    tables = (coded.table(child, cpt.parents) for child, cpt in enumerate(member.parts[0].cpts))
    return replace(model, members=(replace(member, parts=(Network(tuple(tables)),)),))


def _cross_fit(
    training: Training,
    splits: list[Split],
    fit: Callable[[Training, Progress], Model],
    settings: Settings,
    progress: Progress,
) -> Calibration:
    each = progress.part(0, 0.9) if len(splits) == 1 else progress.mute()

    def trial(split: Split) -> Trial:
        return try_model(fit(split.training, each), split.held, settings.random_state, progress.mute())

    is_large = training.cohort.patients > 500 or len(training.cohort.findings) > 200
    trials = parallel_map(trial, splits, progress, spread=is_large)
    return fit_calibration([trials], [1], training.cohort.effective_shares, progress)


def _choose_delta(training: Training, settings: CCBNSettings, progress: Progress) -> float:
    """The δ with the least held-out log loss once calibrated; of equals, the largest."""
    rows = training.cohort.patients
    # δ acts in steps of 1/N, so values within one step are tried once.
    deltas = list({np.ceil(delta * rows): delta for delta in reversed(_DELTAS)}.values())
    losses, splits = [], training.splits(settings.random_state)
    for turn, delta in enumerate(deltas):
        part = progress.part(turn / len(deltas), (turn + 1) / len(deltas))
        relearned = partial(_relearned, settings.change(delta=delta))
        losses.append(_cross_fit(training, splits, relearned, settings, part).loss)
    return deltas[int(np.argmin(np.round(losses, 6)))]


def _card(cohort: Cohort, settings: Settings) -> Card:
    values = msgspec.json.decode(msgspec.json.encode(settings))
    return Card(
        learner=values.pop("learner"),
        settings=values,
        rows=cohort.patients,
        patients=different_patients(cohort.patient_numbers, cohort.patients),
        table_hash=cohort.table_hash,
        where=cohort.where,
        population=cohort.population,
        definitions=cohort.definitions,
        positive=cohort.positive if cohort.positive_known else None,
    )


def _unusable_notices(findings: tuple[Variable, ...], settings: Settings) -> list[Notice]:
    needed, notices = needed_names(settings), []
    if constant := [finding.name for finding in findings if finding.name in needed and not finding.usable]:
        message = f"Constraints on {named(constant)} do not apply: there is only one value."
        notices.append(Notice("not_applied", message))
    if not any(finding.usable for finding in findings):
        message = "No finding tells the outcomes apart, so the model can only give the prevalence."
        notices.append(Notice("no_findings", message, serious=True))
    return notices


def warm_up(progress: Progress = SILENT) -> None:
    """Compile the kernels that learning uses, or load them from the cache."""
    rows = np.arange(60)
    frame = pd.DataFrame({"a": rows % 2, "b": rows / 2, "c": rows // 7 % 2, "outcome": rows // 30})
    training = Training(prepare(frame, Schema(target="outcome")))
    for settings in (ScoreSettings(), CCBNSettings(), FBCSettings(), CommitteeSettings(members=8)):
        learn(training, settings, progress)
