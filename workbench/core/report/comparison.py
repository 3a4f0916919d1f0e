"""Two runs on one table, side by side: how they do on the same folds."""

from collections.abc import Sequence

import numpy as np

from workbench.core.data.cohort import Cohort
from workbench.core.evaluation.fitting.candidates import Candidate
from workbench.core.evaluation.fitting.runner import Plan, run_folds
from workbench.core.evaluation.metrics.scoring import METRICS, fold_scores
from workbench.core.evaluation.metrics.significance import corrected_t_test, fold_interval
from workbench.core.learning.settings import Settings
from workbench.core.progress import Progress
from workbench.core.report.validation.tables import COMPARED, figure, tested

Row = tuple[str, str, str, str]  # what is compared, the first, the second, and their difference


def score_rows(runs: Sequence[tuple[Cohort, Settings]], plan: Plan, progress: Progress) -> list[Row]:
    """Cross-validate two runs. They are tested against each other if their rows and folds are the same."""
    one, other = (
        run_folds(cohort, [Candidate("", "", settings)], plan, progress.part(place / 2, (place + 1) / 2))[""]
        for place, (cohort, settings) in enumerate(runs)
    )
    paired = np.array_equal(one.y, other.y) and np.array_equal(one.folds, other.folds)
    first, second, rows = fold_scores(one), fold_scores(other), []
    for name in COMPARED:
        test = corrected_t_test(second[name], first[name], plan.folds) if paired else None
        a, b = (figure(fold_interval(scores[name], plan.folds)) for scores in (first, second))
        rows.append((METRICS[name].title, a, b, tested(test)))
    return rows
