"""What the page runs in the background. It is heavy, so a job imports it, off the window's thread."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.core.data.cohort import Cohort
from workbench.core.data.reading.source import Source
from workbench.core.data.schema import Schema
from workbench.core.evaluation.fitting.candidates import candidate
from workbench.core.evaluation.fitting.runner import Plan
from workbench.core.evaluation.metrics.curves import Curves
from workbench.core.evaluation.validation import external, validation
from workbench.core.evaluation.validation.subgroups import break_down
from workbench.core.model.model import Model
from workbench.core.progress import Progress
from workbench.core.report.validation.report import save_report
from workbench.ui.state.state import Recipe


@dataclass(frozen=True, eq=False)
class Result:
    """A validation, with the curves of the learner on show."""

    validation: validation.Validation
    key: str
    curves: Curves
    source: Source
    recipe: Recipe | None = None  # None for a frozen model


def _first(found: validation.Validation, source: Source) -> Result:
    key = found.subject.key
    return Result(found, key, Curves(found.predictions[key], found.positive), source)


def cross_validate(
    source: Source,
    cohort: Cohort,
    recipe: Recipe,
    rivals: Sequence[str],
    plan: Plan,
    decision: tuple[str | None, float | None],
    optimistic: bool,
    progress: Progress,
) -> Result:
    """`decision` is the outcome and the threshold that the model has saved."""
    candidates = [candidate(name, recipe.settings) for name in (recipe.settings.learner, *rivals)]
    notices = validation.data_notices(source, recipe.schema, cohort, progress.mute())
    positive, threshold = decision
    found = validation.cross_validate(
        source.frame,
        recipe.schema,
        replace(cohort, positive=positive or cohort.positive),
        candidates,
        plan,
        progress,
        threshold=threshold,
        notices=notices,
        optimistic=optimistic,
    )
    return replace(_first(found, source), recipe=recipe)


def validate_model(model: Model, source: Source, schema: Schema, progress: Progress) -> Result:
    return _first(
        external.validate_model(model, source.frame, schema, source.hash, progress, notices=source.notices),
        source,
    )


def adjust(result: Result, key: str, positive: int, threshold: float | None, progress: Progress) -> Result:
    found, curves = result.validation, result.curves
    if (positive, threshold) != (found.positive, found.threshold):
        found = found.about(positive, threshold, progress)
    if (key, positive) != (result.key, result.validation.positive):
        curves = Curves(found.predictions[key], positive)
    return replace(result, validation=found, key=key, curves=curves)


def write_report(
    result: Result, model: Model | None, subgroups: Sequence[str], path: Path, progress: Progress
) -> None:
    """`model` is the one that was validated, if the window still holds it."""
    breakdowns = [break_down(result.validation, name, progress=progress.mute()) for name in subgroups]
    save_report(result.validation, path, progress, model=model, breakdowns=breakdowns)
