"""Time validation: cross-validation with intervals, intervals alone on a large table, the report, and Cancel.

Run from the checkout: python benchmarks/validation.py
"""

import os
import platform
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.special import softmax

from workbench.core.data.preparation import prepare
from workbench.core.data.reading.reader import open_table
from workbench.core.data.schema import Schema
from workbench.core.errors import Cancelled
from workbench.core.evaluation.fitting.candidates import CANDIDATES, candidate
from workbench.core.evaluation.fitting.runner import Plan, run_folds
from workbench.core.evaluation.metrics.estimates import measure
from workbench.core.evaluation.metrics.predictions import Predictions
from workbench.core.evaluation.validation.validation import cross_validate
from workbench.core.learning.settings import CCBNSettings
from workbench.core.progress import Progress
from workbench.core.report.validation.report import save_report

SICK = Path(__file__).resolve().parents[2] / "shared" / "data" / "paper" / "sick.arff"


def show(job: str, work: Callable[[], object], target: str = "") -> None:
    """The best of three runs, after one that compiles and imports."""
    work()
    times = []
    for _ in range(3):
        started = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - started[0], time.process_time() - started[1]))
    print(f"{job:<62}{min(times)[0]:7.3f} s  (CPU {min(times)[1]:.3f} s)  {target}")


def made_up(rows: int, classes: int) -> Predictions:
    rng = np.random.default_rng(0)
    scores = 2 * rng.normal(size=(rows, classes))
    y = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    return Predictions(y, softmax(scores, axis=1)[None], np.arange(rows)[None] % 10)


def cancel_delay(run: Callable[[Progress], object], after: float) -> float:
    asked = time.perf_counter() + after

    def listen(*_: object) -> None:
        if time.perf_counter() > asked:
            raise Cancelled

    try:
        run(Progress(listen))
    except Cancelled:
        return time.perf_counter() - asked
    raise RuntimeError("The work ended before it could be cancelled.")


def main() -> None:
    print(f"{platform.platform()}, {os.cpu_count()} cores")
    frame = open_table(SICK).frame
    schema = Schema(target=frame.columns[-1])

    def validate(calibrate: bool = False):
        subject = candidate("ccbn", CCBNSettings(calibrate=calibrate))
        return cross_validate(frame, schema, prepare(frame, schema), [subject], Plan())

    show("10-fold CV of uncalibrated CCBN on sick, with intervals", validate, "target 1 s")
    show("The same, calibrated", lambda: validate(calibrate=True))
    for classes in (2, 26):
        large = made_up(100_000, classes)
        earlier = measure(large)
        show(f"Every metric and interval, 100,000 rows, {classes} outcomes", lambda p=large: measure(p))
        show("  after moving the threshold", lambda p=large, e=earlier: measure(p, 0.3, earlier=e))
    found = validate()
    with tempfile.TemporaryDirectory() as folder:
        for name in ("report.html", "report.pdf"):
            show(f"Writing {name} for sick", lambda name=name: save_report(found, Path(folder, name)))

    cohort = prepare(frame, schema)
    print("Longest wait after Cancel on sick (target 0.3 s):")
    for name in CANDIDATES:

        def run(progress: Progress, name: str = name) -> object:
            return run_folds(cohort, [candidate(name)], Plan(10, 100), progress)

        cancel_delay(run, 1)
        print(f"  {CANDIDATES[name]:<22}{max(cancel_delay(run, after) for after in (0.3, 0.45, 0.6)):6.3f} s")


if __name__ == "__main__":
    main()
