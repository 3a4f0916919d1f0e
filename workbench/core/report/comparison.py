"""Two runs on one table, side by side: how they do on the same folds."""

from collections.abc import Sequence

import numpy as np

from workbench.core.data.cohort import Cohort
from workbench.core.evaluation.fitting.candidates import Candidate
from workbench.core.evaluation.fitting.runner import Plan, run_folds
from workbench.core.evaluation.metrics.estimates import measure
from workbench.core.evaluation.metrics.scoring import METRICS, fold_scores, fold_sizes
from workbench.core.evaluation.metrics.significance import corrected_t_test
from workbench.core.learning.settings import Settings
from workbench.core.progress import Progress
from workbench.core.report.validation.tables import COMPARED, figure, tested

Row = tuple[str, str, str, str]  # what is compared, the first, the second, and their difference
BRIEF = {name: METRICS[name].title for name in ("auc", "log_loss", "error")}


def score_rows(runs: Sequence[tuple[Cohort, Settings]], plan: Plan, progress: Progress) -> list[Row]:
    """Cross-validate two runs. They are tested against each other if their rows and folds are the same."""
    plans = [plan.fitted(cohort) for cohort, _ in runs]
    found = [
        run_folds(
            cohort, [Candidate("", "", settings)], plans[place], progress.part(place / 2, place / 2 + 0.5)
        )
        for place, (cohort, settings) in enumerate(runs)
    ]
    one, other = (each[""] for each in found)
    paired = np.array_equal(one.y, other.y) and np.array_equal(one.folds, other.folds)
    first, second = (measure(each).overall for each in (one, other))
    ours, theirs, sizes, rows = fold_scores(other), fold_scores(one), fold_sizes(one), []
    for name in COMPARED:
        a, b, test = first[name], second[name], None
        if paired and a and b:
            test = corrected_t_test(ours[name], theirs[name], plans[0].folds, sizes[name], b.value - a.value)
        rows.append((METRICS[name].title, figure(a), figure(b), tested(test)))
    return rows


def brief_figures(
    cohort: Cohort, learners: Sequence[Settings], folds: int, progress: Progress
) -> list[dict[str, str]]:
    """Each learner's cross-validated `BRIEF` scores. The folds depend only on the rows and the seed."""
    plan = Plan(folds, seed=learners[0].random_state).fitted(cohort)
    candidates = [Candidate(str(place), "", settings) for place, settings in enumerate(learners)]
    found = run_folds(cohort, candidates, plan, progress)
    measured = (measure(found[candidate.key]).overall for candidate in candidates)
    return [{name: figure(overall[name]) for name in BRIEF} for overall in measured]
