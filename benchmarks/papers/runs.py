"""Ten repeats of 10-fold cross-validation of a learner on a table, kept on disk so that a run can resume."""

import json
import sys
import time
import zlib
from functools import cache
from pathlib import Path

import numpy as np
from msgspec import structs

import workbench
from benchmarks.papers import nbtree
from workbench.core.data.cohort import Cohort
from workbench.core.data.preparation import prepare
from workbench.core.data.reading.reader import open_table
from workbench.core.evaluation.fitting.candidates import RIVALS, Candidate, candidate
from workbench.core.evaluation.fitting.runner import Plan, run_folds
from workbench.core.evaluation.metrics.predictions import Predictions
from workbench.core.evaluation.metrics.scoring import fold_scores
from workbench.core.files import write_bytes
from workbench.core.learning.settings import CCBNSettings

PLAN = Plan(folds=10, repeats=10)
AS_PUBLISHED = CCBNSettings(calibrate=False)

Scores = dict[str, np.ndarray]  # error and auc by fold; for two outcomes, the confusion matrix too


def is_rival(name: str) -> bool:
    return name in RIVALS or name == "nbtree"


def entrant(name: str) -> Candidate:
    """One of the workbench's candidates, or CCBN as "and", "or" or "and 0.001"."""
    strategy, _, delta = name.partition(" ")
    if strategy not in ("and", "or"):
        return candidate(name, AS_PUBLISHED)
    return Candidate(
        name, name, AS_PUBLISHED.change(strategy=strategy, delta=float(delta or AS_PUBLISHED.delta))
    )


@cache
def cohort_of(path: Path) -> Cohort:
    source = open_table(path)
    # The papers take every cell as it stands, and every row as a patient.
    schema = structs.replace(
        source.schema, target=source.frame.columns[-1], min_patients=1, independent_rows=True
    )
    for name in source.frame.columns:
        schema = schema.edit(name, as_written=True)
    for name, why in prepare(source.frame, schema).set_aside.items():
        if why == "many_labels":  # they could be people's names, but these tables are public
            schema = schema.with_role(name, "finding")
    return prepare(source.frame, schema, source.hash)


class Results:
    """A result is kept under its table and folds, and for our learners under their source code too."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        core = Path(workbench.__file__).parent / "core"
        sources = [
            path for part in ("data", "learning", "model") for path in sorted((core / part).rglob("*.py"))
        ]
        self.version = zlib.crc32(b"".join(path.read_bytes() for path in sources))

    def has(self, table: Path, name: str) -> bool:
        return self._path(table, name).exists()

    def get(self, table: Path, name: str) -> Scores | None:
        """None where NBTree is too slow."""
        saved = json.loads(self._path(table, name).read_text())
        return saved and {metric: np.array(values, float) for metric, values in saved.items()}

    def compute(self, table: Path, names: list[str]) -> None:
        """Learners that are run together share each fold's cut points and counts."""
        names = [name for name in names if not self.has(table, name)]
        if not names:
            return
        cohort, started = cohort_of(table), time.perf_counter()
        found: dict[str, Predictions | None] = {}
        if "nbtree" in names:
            found["nbtree"] = nbtree.run_nbtree(cohort, PLAN)
        if others := [entrant(name) for name in names if name != "nbtree"]:
            found |= run_folds(cohort, others, PLAN)
        for name, predictions in found.items():
            write_bytes(self._path(table, name), json.dumps(predictions and _summarise(predictions)).encode())
        print(f"{table.stem}: {', '.join(names)} in {time.perf_counter() - started:.0f} s", file=sys.stderr)

    def _path(self, table: Path, name: str) -> Path:
        version = "" if is_rival(name) else self.version
        return self.folder / f"{table.stem} {name} {_folds_checksum(table):08x} {version}.json"


@cache
def _folds_checksum(table: Path) -> int:
    return zlib.crc32(table.read_bytes() + PLAN.assign(cohort_of(table)).tobytes())


def _summarise(predictions: Predictions) -> dict[str, list[float]]:
    scores = fold_scores(predictions)
    called = predictions.probabilities.argmax(axis=2) == predictions.positive
    confusion = np.bincount((2 * (predictions.y == predictions.positive) + called).ravel(), minlength=4)
    return {"error": scores["error"].tolist(), "auc": scores["auc"].tolist(), "confusion": confusion.tolist()}
