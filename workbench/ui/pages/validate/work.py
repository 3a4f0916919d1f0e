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
    study: Study | None  # that the model is learned from; None for a frozen model


def first_results(
    evaluation: Evaluation, source: Source, study: Study | None = None, name: str = ""
) -> list[Result]:
    """Return the result about the first learner, and then its results on other patients."""
    every = replace(evaluation.validation, name=name), *evaluation.external
    return [Result(each, each.subject.key, _shown(each, each.subject.key), source, study) for each in every]


def in_step(results: Sequence[Result], shown: Result, progress: Progress) -> list[Validation]:
    """Return the validations, the internal one first, at the positive outcome and threshold on show."""
    positive, threshold = shown.validation.positive, shown.validation.threshold
    ordered = sorted((result.validation for result in results), key=lambda each: each.plan is None)
    return [each.about(positive, threshold, progress) for each in ordered]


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
    results: Sequence[Result],
    shown: Result,
    model: Model | None,
    subgroups: Sequence[str],
    path: Path,
    progress: Progress,
    cluster: str | None = None,
) -> None:
    """Write the report of one model's results. `model` is that model, if the window still holds it."""
    first, *others = in_step(results, shown, progress.mute())
    breakdowns = [
        break_down(first, name, progress=progress.mute()) for name in subgroups if name in first.sample.frame
    ]
    evaluation = Evaluation(first, tuple(breakdowns), tuple(others))
    evaluation.save_report(path, progress, model=model, cluster=cluster)
