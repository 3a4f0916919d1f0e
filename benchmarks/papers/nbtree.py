"""Weka's NBTree on our folds. It needs Debian's `weka` and a JDK."""

import io
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from workbench.core.data.cohort import Cohort
from workbench.core.evaluation.fitting.runner import Plan
from workbench.core.evaluation.metrics.predictions import Predictions

JAR = Path("/usr/share/java/weka.jar")
# Two minutes for a hundred folds. The first also pays for Java's compiler, and gets twice its share.
FIRST_FOLD_SECONDS = 2 * 120 / 100
TOO_SLOW = 3


def is_installed() -> bool:
    return JAR.exists() and shutil.which("javac") is not None


def run_nbtree(cohort: Cohort, plan: Plan) -> Predictions | None:
    """None if the first fold shows that the table would take too long."""
    folds = plan.assign(cohort)
    with tempfile.TemporaryDirectory() as folder:
        table, assignment = Path(folder, "table.arff"), Path(folder, "folds.txt")
        table.write_text(_arff(cohort))
        np.savetxt(assignment, folds, fmt="%d")
        source = Path(__file__).with_name("NBTreeFolds.java")
        arguments = [JAR, source, table, assignment, plan.folds, FIRST_FOLD_SECONDS]
        done = subprocess.run(
            ["java", "-XX:+UseSerialGC", "-cp", *map(str, arguments)], capture_output=True, text=True
        )
    if done.returncode == TOO_SLOW:
        return None
    if done.returncode:
        raise RuntimeError(f"Weka failed: {done.stderr}")
    printed = np.loadtxt(io.StringIO(done.stdout))
    probabilities = np.empty((*folds.shape, cohort.n_classes))
    probabilities[printed[:, 0].astype(int), printed[:, 1].astype(int)] = printed[:, 2:]
    return Predictions(cohort.y, probabilities, folds, cohort.outcome.labels.index(cohort.positive))


def _arff(cohort: Cohort) -> str:
    """The rows and columns that our learners see, with labels as their numbers."""
    kinds, cells = [], []
    for column in cohort.findings:
        kinds.append("numeric" if column.is_number else _nominal(column.distinct))
        cells.append(
            np.where(column.gaps, "?", (column.numbers if column.is_number else column.codes).astype(str))
        )
    kinds.append(_nominal(cohort.n_classes))
    header = [f"@attribute a{place} {kind}" for place, kind in enumerate(kinds)]
    rows = map(",".join, zip(*cells, cohort.y.astype(str), strict=True))
    return "\n".join(["@relation table", *header, "@data", *rows, ""])


def _nominal(count: int) -> str:
    return "{" + ",".join(map(str, range(max(count, 1)))) + "}"
