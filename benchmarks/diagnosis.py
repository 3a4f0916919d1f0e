"""Time the Diagnose page from a keystroke to the painted answer, and batch scoring.

    python -m benchmarks.diagnosis [--learner ccbn] [--rows 1000000]

The target is 50 ms for each keystroke, with 30 to 70 findings.
"""

import os
import tempfile
import time
from pathlib import Path

import click
import numpy as np

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.ui.driver import load_table, make_window, settle
from workbench.core.data.cells import cell_text
from workbench.core.data.reading.reader import open_table
from workbench.core.diagnosis.batch import save_scores, score_table
from workbench.core.diagnosis.diagnose import diagnose
from workbench.core.learning.settings import LEARNERS
from workbench.ui.pages.diagnose.session import Patient

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
TABLES = (
    "hypertension.csv",
    "medical/dermatology.arff",
    "paper/spectf.csv",
    "uci/soybean.arff",
    "uci/audiology.arff",
)


def keystrokes(window, page, share):
    """Milliseconds for each of 30 keys and for the core's part, with this share of a real case entered."""
    session, model = page.session, window.state.fit.model
    case = window.state.study.source.frame.iloc[0].dropna()
    names = [model.findings[column].name for column in session.baseline.used]
    entered = [name for name in names if name in case][: max(1, round(share * len(names)))]
    session.replace_patient(Patient(values={name: cell_text(case[name]) for name in entered}), "")
    settle(window)
    page.form.go_to(entered[0])
    is_number = model.findings[model.index[entered[0]]].is_number
    field, loop, whole, core = page.form.fields.rows[entered[0]].editor, QEventLoop(), [], []
    if is_number:
        field.end(False)
    session.answered.connect(loop.quit)
    for turn in range(30):
        before, start = session.patient, time.perf_counter()
        keys = (Qt.Key.Key_Space, Qt.Key.Key_Backspace) if is_number else (Qt.Key.Key_Left, Qt.Key.Key_Right)
        QTest.keyClick(field, keys[turn % 2])
        while window.state.jobs.running(session):
            loop.exec()
        QApplication.processEvents()
        assert session.patient != before and session.diagnosis is not None
        whole.append(time.perf_counter() - start)
        start = time.perf_counter()
        diagnose(model, session.patient.values)
        core.append(time.perf_counter() - start)
    session.answered.disconnect(loop.quit)
    return 1000 * np.array(whole), 1000 * np.array(core)


def batch(model, source, rows, folder):
    table = folder / "large.csv"
    source.original().sample(rows, replace=True, random_state=0).to_csv(table, index=False)
    marks = [time.perf_counter()]
    large = open_table(table)
    marks.append(time.perf_counter())
    scores = score_table(model, large.frame)
    marks.append(time.perf_counter())
    save_scores(large, scores, folder / "scored.csv")
    return np.diff([*marks, time.perf_counter()])


@click.command()
@click.option("--learner", "learners", multiple=True, default=("score", "ccbn", "fbc", "committee"))
@click.option("--rows", default=1_000_000, help="Rows to score in a batch; 0 skips that.")
def main(learners, rows):
    with tempfile.TemporaryDirectory() as name:
        window = make_window(Path(name))
        page = window.show_page("diagnose")
        print("table          learner    findings  entered  median ms  slowest ms  core ms")
        batches = []
        for table in TABLES:
            for learner in learners:
                target = open_table(DATA / table).frame.columns[-1]
                load_table(window, DATA / table, target, LEARNERS[learner]())
                model = window.state.fit.model
                for share in (0.2, 0.6, 1.0):
                    whole, core = keystrokes(window, page, share)
                    print(
                        f"{Path(table).stem:15}{learner:11}{len(model.findings):8}{len(page.session.entries):9}"
                        f"{np.median(whole):11.1f}{whole.max():12.1f}{np.median(core):9.1f}"
                    )
                if rows and table == TABLES[0]:
                    batches.append((learner, *batch(model, window.state.study.source, rows, Path(name))))
        window.state.jobs.close()
    for learner, read, score, save in batches:
        print(f"{rows:,} rows, {learner}: read {read:.1f} s, score {score:.1f} s, save as CSV {save:.1f} s")


if __name__ == "__main__":
    main()
