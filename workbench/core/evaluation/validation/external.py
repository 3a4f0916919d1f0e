"""Validate a frozen model, or an imported network, on a table. Nothing is refitted."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from msgspec import UNSET, structs

from workbench.core.data.coding import Encoded, encode
from workbench.core.data.cohort import weighed_outcome
from workbench.core.data.column import read_column
from workbench.core.data.flow import filtered
from workbench.core.data.formulas.derive import reader
from workbench.core.data.formulas.evaluate import evaluate
from workbench.core.data.mapping import Cases, outcome_column
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.preparation import find_groups
from workbench.core.data.schema import ColumnSettings, Schema
from workbench.core.data.screening.patients import are_patients, group_numbers
from workbench.core.data.variable import Horizon, Variable
from workbench.core.data.weighing import chosen_horizon, follow_up, weigh_rows
from workbench.core.diagnosis.batch import check_units
from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.fitting.candidates import CANDIDATES, Candidate
from workbench.core.evaluation.metrics.predictions import Integers, Predictions
from workbench.core.evaluation.validation.subgroups import check_column
from workbench.core.evaluation.validation.validation import (
    Sample,
    Validation,
    check_positive,
    check_threshold,
    sample_notices,
)
from workbench.core.model.inference.engine import Posterior, posterior, prevalence
from workbench.core.model.model import Model
from workbench.core.phrases import counted, named
from workbench.core.progress import SILENT, Progress

_NO_OUTCOME, _STRANGE = -1, -2


def validate_model(
    model: Model,
    frame: pd.DataFrame,
    schema: Schema,
    table_hash: str = "",
    progress: Progress = SILENT,
    *,
    threshold: float | None = None,
    notices: Sequence[Notice] = (),
    typed: Callable[[], pd.DataFrame] | None = None,
    held_out: bool = False,
) -> Validation:
    """Score a model on a table, matching names. With no threshold given, the model's own is used.

    `held_out` vouches that these are rows of the training table that the model was not learned from.
    """
    check_threshold(threshold)
    target = schema.target or outcome_column(list(frame.columns), model.outcome, schema)
    if target not in frame and model.outcome.formula:
        cut = evaluate(model.outcome.formula, list(frame.columns), reader(frame, schema))
        frame = frame.assign(**{target: cut.array(len(frame))})
    if target not in frame and not schema.target:
        message = f"The table has no column '{target}'. Its columns are {named(list(frame.columns), 12)}."
        raise WorkbenchError(message, Remedy("Name the outcome's column", ask="target"))
    for name in filter(None, (target, *schema.holders)):
        check_column(list(frame.columns), name)
    flow, codes = filtered(frame, schema), np.full(len(frame), _NO_OUTCOME)
    horizon = _horizon(model, frame, schema)
    codes[flow.kept], found = _outcomes(model, frame[target][flow.kept], schema, horizon)
    flow.exclude(codes == _NO_OUTCOME, f"No '{target}' recorded")
    flow.exclude(codes == _STRANGE, "An outcome that the model does not know")
    weighed = weigh_rows(frame, schema, flow)
    y = codes[weighed.rows]
    if horizon is not None:
        event = model.classes.index(horizon.event)
        weighed, reached = follow_up(frame, schema, weighed, codes == event, horizon)
        y = np.where(reached, event, 1 - event)
    rows, weights = weighed.rows, weighed.weights
    found += weighed.notices

    # The outcome's column is never evidence, whatever its name.
    hidden = [name for name in frame.columns if name == target or schema.column(name).role == "excluded"]
    shown = frame.drop(columns=hidden).iloc[rows]
    encoded = encode(shown, model.findings, schema, typed and (lambda: typed().iloc[rows]))
    if not held_out:
        _check_units(model, encoded, schema)
    answers = posterior(model, encoded.evidence, progress.part(0, 0.7, "Predicting"))
    found += _evidence_notices(model, encoded, answers)

    positive, known = _positive(model, schema), bool(schema.positive or model.card.positive)
    check_positive(threshold, known, model.outcome)
    if threshold is None and model.classes[positive] == model.card.positive:
        threshold = model.card.threshold
    group = find_groups(frame, schema, rows, y.astype(np.uint8), target)
    outcome = weighed_outcome(replace(model.outcome, horizon=horizon or UNSET), y, weights)
    groups = None if group is None else group_numbers(group)
    folds = np.zeros((1, len(y)), np.int32)
    predictions = Predictions(y, answers.probabilities[None], folds, positive, groups, weights=weights)
    sample = _sample(frame, schema, table_hash, rows, outcome, model, encoded.cases)
    sample = replace(
        sample, group=None if group is None else group.name, flow=tuple(flow.steps), positive_known=known
    )
    if groups is not None and are_patients(groups, str(sample.group)):
        sample = replace(sample, patient_numbers=groups)
    learned = not held_out and _is_training_table(model, replace(sample, frame=frame, schema=schema), encoded)
    updated = any(
        (each.table_hash, each.counts) == (table_hash, outcome.counts) for each in model.card.updates
    )
    if seen_before := learned or updated:
        message = (
            f"This is the table that the model was {'learned from' if learned else 'updated on'}, so the "
            "figures flatter it. Cross-validate, or use other patients."
        )
        found.insert(0, Notice("training_table", message, serious=True))
    if weights is not None:  # so that intervals resample patients, and not counted rows
        parts, weights = weights.split()
        predictions = replace(predictions.take(parts), weights=weights)
        numbers = sample.patient_numbers
        sample = replace(
            sample,
            rows=rows[parts],
            weights=weights,
            patient_numbers=None if numbers is None else numbers[parts],
        )
    learner = model.card.learner
    subject = Candidate(learner, CANDIDATES.get(learner, "Imported network"), None)
    every = (*model.card.warnings, *found, *notices, *sample_notices(sample, predictions))
    validation = Validation(sample, (subject,), {learner: predictions}, None, None, model, every, seen_before)
    return validation.measured(threshold, progress.part(0.7, 1, "Working out intervals"))


def _check_units(model: Model, encoded: Encoded, schema: Schema) -> None:
    """Stop at a finding that looks to be in another unit, unless it is to be taken as written."""
    said = (each.known_as or name for name, each in schema.columns.items() if each.as_written)
    try:
        check_units(model, encoded, {model.index[name] for name in said if name in model.index})
    except WorkbenchError as error:
        (remedy,) = error.remedies
        theirs = {each.known_as: name for name, each in schema.columns.items()}
        changes = {theirs.get(name, name): {"as_written": True} for name in remedy.options["same_unit"]}
        raise WorkbenchError(error.message, Remedy("If the unit is right, go on", changes)) from error


def _sample(
    frame: pd.DataFrame,
    schema: Schema,
    table_hash: str,
    rows: Integers,
    outcome: Variable,
    model: Model,
    cases: Cases,
) -> Sample:
    """The validated rows, with the findings under the model's names, labels and units."""
    settings = {
        f.name: ColumnSettings(
            role="rival" if f.name in schema.compared else "auto",
            kind="number" if f.is_number else "label",
            title=f.title,
            unit=f.unit,
            gap_codes=f.gap_codes,
        )
        for f in model.findings
        if f.name in cases.columns
    }
    own = cases.frame.set_axis(rows).reindex(range(len(frame))).set_axis(frame.index)
    frame = pd.concat([frame.drop(columns=[name for name in settings if name in frame]), own], axis=1)
    schema = structs.replace(schema, columns=schema.columns | settings)
    return Sample(frame, schema, table_hash, rows, outcome, tuple(settings), schema.group)


def _horizon(model: Model, frame: pd.DataFrame, schema: Schema) -> Horizon | None:
    """The model's horizon, with this table's column of follow-up times; or the one that is asked for."""
    own = model.outcome.horizon
    if own is UNSET:
        asked = chosen_horizon(schema, model.classes[_positive(model, schema)])
        if asked and len(model.classes) > 2:
            raise WorkbenchError("A horizon needs a model of two outcomes: the event, and none.")
        return asked
    if schema.horizon not in (None, own.time):
        raise WorkbenchError(
            f"The model gives the risk {own.words}, and cannot be tested at another horizon."
        )
    name = schema.time or own.column
    if name not in frame:
        message = f"The model gives the risk {own.words}, so the table needs a follow-up time like '{name}'."
        raise WorkbenchError(message, Remedy("Name its column", ask="time"))
    return replace(own, column=name)


def _outcomes(
    model: Model, series: pd.Series, schema: Schema, horizon: Horizon | None
) -> tuple[Integers, list[Notice]]:
    """Each row's place among the model's outcomes, negative where it has none."""
    name, settings = str(series.name), schema.column(str(series.name))
    gap_codes = settings.gap_codes + model.outcome.gap_codes
    column = read_column(series, structs.replace(settings, kind="label", gap_codes=gap_codes))
    states = [model.outcome.state_of(label) for label in column.labels]
    if horizon is not None:  # any label but the event's means censored
        states = [1 - model.classes.index(horizon.event) if state is None else state for state in states]
    codes = np.array([_STRANGE if state is None else state for state in states] + [_NO_OUTCOME])[column.codes]
    seen = zip(column.labels, states, column.counts(), strict=False)
    strange = [label for label, state, rows in seen if state is None and rows]
    if not (codes >= 0).any():
        holds = f"holds {named(strange)}" if strange else "is empty"
        raise WorkbenchError(f"'{name}' {holds}, and the model's outcomes are {named(model.classes, 12)}.")
    notices = []
    if strange:
        message = (
            f"The model has no outcome {named(strange)}, so {counted(int((codes == _STRANGE).sum()), 'row')} "
            f"had to be left out. It knows {named(model.classes, 12)}."
        )
        notices.append(Notice("strange_outcome", message, name, serious=True))
    if gaps := int((codes == _NO_OUTCOME).sum()):
        notices.append(
            Notice("no_outcome", f"Left out, for having no '{name}': {counted(gaps, 'row')}.", name)
        )
    if absent := [label for place, label in enumerate(model.classes) if place not in codes]:
        message = f"No row has '{name}' {named(absent)}, so some figures are undefined."
        notices.append(Notice("empty_outcome", message, name))
    return codes, notices


def _positive(model: Model, schema: Schema) -> int:
    asked = schema.positive or model.card.positive
    if asked is None:
        return int(prevalence(model).argmin())
    state = model.outcome.state_of(asked)
    if state is None:
        raise WorkbenchError(f"The model has no outcome '{asked}'. It has {named(model.classes, 12)}.")
    return state


def _evidence_notices(model: Model, encoded: Encoded, answers: Posterior) -> list[Notice]:
    notices = list(encoded.cases.notices)
    if absent := [name for name in encoded.absent if not model.findings[model.index[name]].auxiliary]:
        notices.append(
            Notice("absent", f"The table lacks {named(absent, 8)}, taken as unknown in every row.")
        )
    for kind, marks, meaning in (
        ("unusable", encoded.unusable, "a value that the model cannot read, taken as unknown"),
        ("out_of_range", encoded.out_of_range, "a number outside the training range"),
    ):
        if marks.any():
            names = [model.findings[place].name for place in np.flatnonzero(marks.any(axis=0))]
            message = f"{counted(int(marks.any(axis=1).sum()), 'row')} had {meaning}, in {named(names)}."
            notices.append(Notice(kind, message, serious=bool(marks.mean(axis=0).max() > 0.25)))
    if rows := int(answers.impossible.sum()):
        message = (
            f"{counted(rows, 'row')} had findings that the network holds impossible, and got the prevalence."
        )
        notices.append(Notice("impossible", message, serious=True))
    if rows := int(answers.approximate.sum()):
        notices.append(Notice("approximate", f"{counted(rows, 'row')} got an approximate answer."))
    return notices


def _is_training_table(model: Model, sample: Sample, encoded: Encoded) -> bool:
    """Whether the model learned from these rows: the hash matches or, for a re-saved copy, every count."""
    if sample.table_hash and sample.table_hash == model.card.table_hash:
        with suppress(WorkbenchError):  # a filter that cannot be read here rules nothing out
            trained_on = filtered(sample.frame, structs.replace(sample.schema, where=model.card.where))
            return bool(trained_on.kept[sample.rows].any())
        return True
    if sample.outcome.counts != model.outcome.counts:
        return False
    return all(
        np.bincount(states[states >= 0], minlength=len(finding.labels)).tolist()
        == list(finding.counts[: len(finding.labels)])
        for finding, states, unusable in zip(
            model.findings, encoded.evidence.states.T, encoded.unusable.T, strict=True
        )
        if finding.usable and finding.name in sample.findings and not unusable.any()
    )
