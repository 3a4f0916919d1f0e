"""Validate a study's learners or a finished model, and sweep a range of settings."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from workbench.core.api import DiagnosticModel
from workbench.core.data.notice import Notice
from workbench.core.errors import MisplacedOption
from workbench.core.evaluation.fitting.runner import Plan
from workbench.core.evaluation.tuning.ranges import Kind, make_range
from workbench.core.evaluation.tuning.sweeps import Sweep, run_sweep
from workbench.core.evaluation.validation.external import validate_model
from workbench.core.evaluation.validation.subgroups import break_down
from workbench.core.evaluation.validation.validation import cross_validate
from workbench.core.progress import SILENT, Progress
from workbench.core.study.options import choose_candidates, choose_columns, sort_options
from workbench.core.study.results import Evaluation, SweepResult

if TYPE_CHECKING:
    from workbench.core.study.study import Study


def evaluate(
    study: "Study",
    learners: str | Sequence[str] = (),
    *,
    folds: int = 10,
    repeats: int = 1,
    split_groups: bool = False,
    tuned: bool = False,
    threshold: float | None = None,
    subgroup: str | Sequence[str] = (),
    cluster: str | None = None,
    progress: Progress = SILENT,
    **options: Any,
) -> Evaluation:
    """Cross-validate the learners, by default the study's own. The first is compared with the rest."""
    learners = options.pop("learner", None) or learners
    reading, columns, given = sort_options(options)
    candidates, settings = choose_candidates(learners, given, study.settings)
    study = replace(study.change(**reading, **columns), settings=settings)
    subgroups = choose_columns(subgroup, list(study.source.frame.columns))
    validation = cross_validate(
        study.source.frame,
        study.schema,
        study.prepare(progress.mute()).cohort,
        candidates,
        Plan(folds, repeats, settings.random_state, grouped=not split_groups),
        progress,
        threshold=threshold,
        notices=study.review(progress.mute()),
        optimistic=tuned or study.tuned,
        cluster=cluster,
    )
    return Evaluation(validation, tuple(break_down(validation, name) for name in subgroups))


def evaluate_model(
    study: "Study",
    model: DiagnosticModel,
    *,
    threshold: float | None = None,
    subgroup: str | Sequence[str] = (),
    progress: Progress = SILENT,
) -> Evaluation:
    """Test a finished model on this table, with no refitting."""
    source = study.source
    subgroups = choose_columns(subgroup, list(source.frame.columns))
    known: dict[str, Any] = {"threshold": threshold, "notices": source.notices, "typed": source.original}
    validation = validate_model(model.core, source.frame, study.schema, source.hash, progress, **known)
    return Evaluation(validation, tuple(break_down(validation, name) for name in subgroups))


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
    study = study.change(learner=learner, **options)
    cohort, settings = study.prepare(progress.mute()).cohort, study.settings
    kind: Kind = "search" if grid else "scale" if settings.learner == "fbc" else "delta"
    swept = make_range(kind, settings, len(cohort), folds, list(values))
    notices = study.review(progress.mute())
    for name in sorted(swept.points[0].changes.keys() & options.keys()):
        notices.append(Notice("swept", f"The sweep varies the setting {name} itstudy."))
    plan = Plan(folds, repeats, settings.random_state)
    sweep = run_sweep(cohort, swept, plan, progress, cluster=cluster, on_update=on_update)
    return SweepResult(sweep, cohort, settings, notices)
