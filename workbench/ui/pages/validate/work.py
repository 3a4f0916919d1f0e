"""What the page runs in the background."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.core.data.reading.source import Source
from workbench.core.evaluation.validation.subgroups import break_down
from workbench.core.evaluation.validation.validation import Validation
from workbench.core.model.model import Model
from workbench.core.progress import Progress
from workbench.core.report.validation.plots import Shown
from workbench.core.study.results import Evaluation
from workbench.core.study.study import Study


@dataclass(frozen=True, eq=False)
class Result:
    """A validation, with the curves of the learner on show."""

    validation: Validation
    key: str
    shown: Shown
    source: Source
    study: Study | None  # None for a frozen model


def first_result(evaluation: Evaluation, source: Source, study: Study | None = None) -> Result:
    """Return the result about the first learner."""
    found, key = evaluation.validation, evaluation.validation.subject.key
    return Result(found, key, _shown(found, key), source, study)


def _shown(validation: Validation, key: str) -> Shown:
    shown = Shown.of(validation, key)
    assert shown.highest  # worked out here, and not in the window's thread
    return shown


def adjust(result: Result, key: str, positive: int, threshold: float | None, progress: Progress) -> Result:
    """Return the result for another learner, positive outcome or threshold."""
    found, shown = result.validation, result.shown
    if (positive, threshold) != (found.positive, found.threshold):
        found = found.about(positive, threshold, progress)
    if (key, positive) != (result.key, result.validation.positive):
        shown = _shown(found, key)
    return replace(result, validation=found, key=key, shown=shown)


def write_report(
    result: Result, model: Model | None, subgroups: Sequence[str], path: Path, progress: Progress
) -> None:
    """Write the report. `model` is the one that was validated, if the window still holds it."""
    breakdowns = [break_down(result.validation, name, progress=progress.mute()) for name in subgroups]
    Evaluation(result.validation, tuple(breakdowns)).save_report(path, progress, model=model)
