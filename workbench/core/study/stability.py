"""Find which of a study's arcs are stable."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from workbench.core.data.notice import Notice
from workbench.core.evaluation.stability import (
    RESAMPLES,
    STABILITY_LEARNERS,
    THRESHOLD,
    ArcStrength,
    Stability,
    bootstrap_arcs,
    check_strength,
)
from workbench.core.learning.folds import FEW_GROUPS
from workbench.core.progress import SILENT, Progress
from workbench.core.report.stability import stability_data

if TYPE_CHECKING:
    from workbench.core.study.study import Study


@dataclass(frozen=True, eq=False)
class StabilityResult:
    """Each arc's bootstrap strength and direction, and the averaged network."""

    stability: Stability
    threshold: float
    notices: list[Notice]

    @property
    def arcs(self) -> tuple[ArcStrength, ...]:
        """One for each pair that any resample linked, strongest first."""
        return self.stability.arcs

    def averaged(self, threshold: float | None = None) -> list[ArcStrength]:
        """The arcs of at least this strength, which make no cycle."""
        return self.stability.averaged(self.threshold if threshold is None else threshold)

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain data, just as the command line prints them in JSON."""
        return stability_data(self.stability, self.threshold)


def stability(
    study: "Study",
    learner: str | None = None,
    *,
    resamples: int = RESAMPLES,
    threshold: float = THRESHOLD,
    cluster: str | None = None,
    progress: Progress = SILENT,
    **options: Any,
) -> StabilityResult:
    """Learn on resampled patients, and count how often each arc comes back.

    With no learner named, it is the study's own if that is CCBN or FBC, and CCBN otherwise. CCBN searches
    each resample once, unless `restarts` is given here.
    """
    check_strength(threshold)
    if learner is None and study.settings.learner not in STABILITY_LEARNERS:
        learner = STABILITY_LEARNERS[0]
    study = study.change(learner=learner, **options)
    training = study.prepare(progress.mute())
    restarts = options.get("restarts") or 1
    found = bootstrap_arcs(training, study.settings, resamples, progress, restarts=restarts, cluster=cluster)
    notices, groups = list(study.review(progress.mute())), training.cohort.groups
    if groups is not None and (count := len(set(groups.tolist()))) < FEW_GROUPS:
        message = f"Strengths are rough, as '{found.group}' has only {count} groups to resample."
        notices.append(Notice("few_groups", message, found.group))
    return StabilityResult(found, threshold, notices)
