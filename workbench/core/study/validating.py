"""Validate a study's learners or a finished model, and sweep a range of settings."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from workbench.core.api import DiagnosticModel
from workbench.core.data.notice import Notice
from workbench.core.data.suggestions import suggesting, suggestion_notices
from workbench.core.errors import MisplacedOption, WorkbenchError
from workbench.core.evaluation.fitting.runner import Plan
from workbench.core.evaluation.tuning.ranges import Kind, make_range
from workbench.core.evaluation.tuning.sweeps import Sweep, run_sweep
from workbench.core.evaluation.validation.existing_scores import with_scores
from workbench.core.evaluation.validation.external import validate_model
from workbench.core.evaluation.validation.subgroups import break_down
from workbench.core.evaluation.validation.update import recalibrate
from workbench.core.evaluation.validation.validation import Validation, cross_validate
from workbench.core.files import PathLike
from workbench.core.formats.study_file import ValidationChoices
from workbench.core.model.model import Model
from workbench.core.phrases import counted
from workbench.core.progress import SILENT, Progress
from workbench.core.study.options import (
    DEFAULT_LEARNER,
    DEFAULT_NETWORK,
    change_settings,
    check_savable,
    choose_candidates,
    choose_columns,
    sort_options,
)
from workbench.core.study.results import Evaluation, SweepResult

if TYPE_CHECKING:
    from workbench.core.study.study import Study

    Other: TypeAlias = Study | PathLike | pd.DataFrame


def evaluate(
    study: "Study",
    learners: str | Sequence[str] = (),
    *,
    folds: int | None = None,
    repeats: int | None = None,
    split_groups: bool | None = None,
    tuned: bool = False,
    threshold: float | None = None,
    subgroup: str | Sequence[str] = (),
    external: "Other | Sequence[Other]" = (),
    cluster: str | None = None,
    progress: Progress = SILENT,
    **options: Any,
) -> Evaluation:
    """Cross-validate the learners, by default the study's own. The first is compared with the rest.

    Its model of all rows is then tested on the study's held-out rows, and on each `external` table. What is
    not given is as the study saved it, or else ten folds once.
    """
    learners, saved = options.pop("learner", None) or learners, study.validation or ValidationChoices()
    folds, repeats = saved.folds if folds is None else folds, saved.repeats if repeats is None else repeats
    split_groups = saved.split_groups if split_groups is None else split_groups
    reading, columns, given = sort_options(options)
    if not learners and saved.rivals is not None:
        learners = [change_settings(study.settings, given).learner, *saved.rivals]
    candidates, settings = choose_candidates(learners, given, study.settings)
    study = replace(study.change(**reading, **columns), settings=settings)
    is_same = study.schema.target == saved.target and study.schema.positive in (None, saved.positive)
    if threshold is None and saved.threshold is not None and is_same:
        threshold, cohort = saved.threshold, study.prepare(progress.mute()).cohort
        if not cohort.positive_known or cohort.positive != saved.positive:
            study = study.change(positive=saved.positive)
    subgroups = choose_columns(subgroup, list(study.source.frame.columns))
    others = _other_studies(study, external, progress.mute())
    if others:
        check_savable(candidates[0].key)
    validation = cross_validate(
        study.source.frame,
        study.schema,
        study.prepare(progress.mute()).cohort,
        candidates,
        Plan(folds, repeats, settings.random_state, grouped=not split_groups),
        progress.part(0, 0.85 if others else 1),
        threshold=threshold,
        notices=study.review(progress.mute()),
        optimistic=tuned or study.tuned,
        cluster=cluster,
    )
    validation = with_scores(validation, progress.mute(), cluster)
    model = validation.model(progress.part(0.85, 0.95, "Learning from all rows")) if others else None
    tested = [
        replace(_test(other, model, threshold, progress.mute()), name=name)
        for name, other in others.items()
        if model
    ]
    return Evaluation(
        validation, tuple(break_down(validation, name) for name in subgroups), tuple(tested), model
    )


def _other_studies(
    study: "Study", external: "Other | Sequence[Other]", progress: Progress
) -> dict[str, "Study"]:
    """The studies that a model is tested on, by the names that tell them apart."""
    others = {"Held out": study} if study.schema.hold_out else {}
    for number, each in enumerate(external if isinstance(external, list | tuple) else [external], 1):
        other = each if isinstance(each, type(study)) else type(study).open(each, progress=progress)
        scores = [name for name in study.schema.compared if name in other.source.frame]
        name = Path(other.source.name).stem if other.source.path else "External"
        others[name + f" ({number})" * (name in others)] = other.change(compare=scores)
    return others


def _test(
    study: "Study", model: Model, threshold: float | None, progress: Progress, scores: bool = True
) -> Validation:
    """A finished model's figures on a study's held-out rows, or else on all of its rows."""
    source, held = study.source, study.held_out
    known: dict[str, Any] = {"threshold": threshold, "notices": () if held else source.notices}
    schema = (held or study).schema
    learned_here = model.card.table_hash == source.hash
    known["held_out"] = bool(held and learned_here and model.outcome.counts == study.cohort.outcome.counts)
    table = source.frame, schema, model.findings, model.outcome
    with suggesting(*table):
        found = validate_model(
            model, source.frame, schema, source.hash, progress, typed=source.original, **known
        )
    if any(notice.kind in ("absent", "unusable", "strange_outcome") for notice in found.notices):
        found = replace(found, notices=(*suggestion_notices(*table), *found.notices))
    if known["held_out"] and not found.is_apparent:
        found = replace(_new_patients(study, found), design="external validation on held-out rows")
    return with_scores(found, progress.mute()) if scores else found


def _new_patients(study: "Study", held: Validation) -> Validation:
    """The held-out rows without those of patients who were learned from, as earlier visits may have been."""
    cohort = study.cohort
    if cohort.patient_numbers is None or cohort.groups is None:
        return held
    if len(np.unique(cohort.patient_numbers)) != len(np.unique(cohort.groups)):  # the groups are sites
        return held
    patient = study.source.frame[cohort.group_name]
    seen = patient.iloc[held.sample.rows].isin(patient.iloc[cohort.rows].dropna()).to_numpy()
    if seen.all():
        raise WorkbenchError(f"Every held-out '{cohort.group_name}' also has rows that are learned from.")
    if not seen.any():
        return held
    message = f"Left out, as their patients were learned from: {counted(int(seen.sum()), 'held-out row')}."
    new = replace(
        held.among(np.flatnonzero(~seen)), notices=(*held.notices, Notice("seen_patients", message))
    )
    return new.measured(held.threshold)


def evaluate_model(
    study: "Study",
    model: DiagnosticModel,
    *,
    threshold: float | None = None,
    subgroup: str | Sequence[str] = (),
    progress: Progress = SILENT,
    **options: Any,
) -> Evaluation:
    """Test a finished model on this table, or on its held-out rows, with no refitting."""
    study = study.change(**options)
    subgroups = choose_columns(subgroup, list(study.source.frame.columns))
    validation = _test(study, model.core, threshold, progress)
    return Evaluation(validation, tuple(break_down(validation, name) for name in subgroups))


def update(
    study: "Study",
    model: DiagnosticModel,
    *,
    folds: int = 10,
    threshold: float | None = None,
    cluster: str | None = None,
    progress: Progress = SILENT,
    **options: Any,
) -> Evaluation:
    """Recalibrate a finished model on this table, or on its held-out rows. `.model()` is the new model."""
    before = _test(study.change(**options), model.core, threshold, progress.part(0, 0.4), scores=False)
    after = recalibrate(before, Plan(folds), progress.part(0.4, 1), cluster)
    return Evaluation(with_scores(after, progress.mute(), cluster))


def sweep(
    study: "Study",
    learner: str | None = None,
    *,
    grid: bool = False,
    values: Sequence[float] = (),
    folds: int = 10,
    repeats: int = 1,
    cluster: str | None = None,
    progress: Progress = SILENT,
    on_update: Callable[[Sweep], object] | None = None,
    **options: Any,
) -> SweepResult:
    """Cross-validate a range of CCBN's δ or of FBC's threshold scale; with `grid`, of CCBN's search.

    `values` replaces the usual range. `on_update` gets the results so far after each fold.
    """
    if grid and len(values):
        raise MisplacedOption(
            "{} lists values of δ or of the scale, so it does not go with {}.", "values", "grid"
        )
    if learner is None and study.settings.learner == DEFAULT_LEARNER:
        learner = DEFAULT_NETWORK
    study = study.change(learner=learner, **options)
    cohort, settings = study.prepare(progress.mute()).cohort, study.settings
    kind: Kind = "search" if grid else "scale" if settings.learner == "fbc" else "delta"
    swept = make_range(kind, settings, cohort.patients, folds, list(values))
    notices = study.review(progress.mute())
    for name in sorted(swept.points[0].changes.keys() & options.keys()):
        notices.append(Notice("swept", f"The sweep varies the setting {name} itself."))
    plan = Plan(folds, repeats, settings.random_state)
    sweep = run_sweep(cohort, swept, plan, progress, cluster=cluster, on_update=on_update)
    return SweepResult(sweep, cohort, settings, notices)
