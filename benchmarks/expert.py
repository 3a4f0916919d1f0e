"""Time a refit by EM and a differential beside pyAgrum, on one thread: `python -m benchmarks.expert`."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from tests.support import agrum
from tests.support.whole_joint import draw_patients
from workbench import load_network
from workbench.core.learning.refit import refit

NETWORKS = Path(__file__).parents[2] / "shared" / "data" / "networks"
THEIR_ITERATIONS = 3  # it takes minutes to settle
DISEASES = [
    "THepatitis",
    "RHepatitis",
    "PBC",
    "ChHepatitis",
    "Steatosis",
    "Cirrhosis",
    "Hyperbilirubinemia",
    "carcinoma",
]


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def em(rows: int = 10_000) -> None:
    """Both start from the same poor tables: the true ones, mixed half and half with even ones."""
    truth = load_network(NETWORKS / "alarm.bif")
    patients, start = draw_patients(truth.network, rows, gaps=0.3), truth
    for node, states in truth.nodes.items():
        start = start.with_table(node, (truth.table(node) + 1 / len(states)) / 2)
    refit(start.network, patients[:10])  # loads the kernels
    results = []
    ours = seconds(lambda: results.append(refit(start.network, patients, prior_patients=0)))
    print(
        f"EM: {ours:.2f} s, {results[0].passes} passes, log likelihood {results[0].log_likelihoods[1]:.5f}",
        flush=True,
    )
    with tempfile.TemporaryDirectory() as folder:
        start.export(Path(folder, "start.bif"))
        patients.to_csv(Path(folder, "patients.csv"), index=False, na_rep="?")
        network = agrum.load(Path(folder, "start.bif"))
        learner = agrum.gum.BNLearner(str(Path(folder, "patients.csv")), network, ["?"])
        learner.setNumberOfThreads(1)
        learner.useSmoothingPrior(1e-6)
        learner.useEM(1e-4, 0.0)
        learner.EMsetMaxIter(THEIR_ITERATIONS)
        theirs = seconds(lambda: results.append(learner.learnParameters(network)))
        agrum.gum.saveBN(results[1], str(Path(folder, "theirs.bif")))
        reached = refit(load_network(Path(folder, "theirs.bif")).network, patients, 1e9).log_likelihoods[0]
    print(f"pyAgrum: {theirs:.1f} s, {learner.EMnbrIterations()} iterations, log likelihood {reached:.5f}")


def differential() -> None:
    path = NETWORKS / "hepar2.bif"
    network, theirs = load_network(path, targets=DISEASES), agrum.load(path)
    network.differential()
    times, worst = [], 0.0
    for _, row in draw_patients(network.network, 30, gaps=0.85).drop(columns=DISEASES).iterrows():
        case = row.dropna().to_dict()
        times.append(seconds(lambda case=case: network.differential(case)))
        inference = agrum.gum.LazyPropagation(theirs)
        inference.setEvidence(case)
        for name, shares in network.differential(case).probabilities.items():
            worst = max(
                worst, abs(np.array(list(shares.values())) - inference.posterior(name).tolist()).max()
            )
    print(
        f"hepar2's differential with next tests: {1000 * statistics.median(times):.1f} ms, within {worst:.0e}"
    )


def in_the_window() -> None:
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    from tests.ui.driver import make_window, settle

    with tempfile.TemporaryDirectory() as folder:
        window, path = make_window(Path(folder)), Path(folder, "hepar2.xdsl")
        load_network(NETWORKS / "hepar2.bif", targets=DISEASES).export(path)
        window.opener.open(path)
        settle(window)
        page = window.page
        for finding in ("jaundice", "spiders", "irregular_liver", "itching", "fatigue"):
            page.session.set_value(finding, "present")
        page.form.go_to("fatigue")

        def answer(key: Qt.Key) -> None:
            QTest.keyClick(page.form.fields.rows["fatigue"].editor, key)
            window.state.jobs.wait(page.session)
            window.repaint()

        settle(window)
        times = [seconds(partial(answer, key)) for key in (Qt.Key.Key_Right, Qt.Key.Key_Left) * 15]
        print(f"From a key to the painted page: {1000 * statistics.median(times):.0f} ms", flush=True)
        page.session.forget()
        window.close()


if __name__ == "__main__":
    os.environ["WORKBENCH_THREADS"] = "1"
    differential()
    in_the_window()
    em()
