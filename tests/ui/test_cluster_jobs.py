"""The window's jobs on a Dask cluster, which the test starts on loopback."""

import numpy as np

from tests.core.evaluation.patients import patients
from tests.core.evaluation.test_cluster import local_cluster
from tests.ui.driver import settle, type_into
from workbench import Study
from workbench.core.evaluation.risk import factors
from workbench.core.study.results import Evaluation


def test_every_job_refits_on_the_cluster_with_the_same_results(window, tmp_path, monkeypatch):
    monkeypatch.setattr(factors, "RESAMPLES", 4)
    frame, rng = patients(200), np.random.default_rng(0)
    frame.assign(old=frame["fever"].fillna(37).round(), site=rng.choice(["A", "B"], 200)).to_csv(
        tmp_path / "t.csv", index=False
    )
    options = {"target": "ill", "compare": "old", "hold_out": "site == 'B'", "exclude": "site"}
    study = Study.open(tmp_path / "t.csv", learner="ccbn", calibrate=False, **options)
    window.state.study.open(study)
    settle(window)
    validate, tune = window.show_page("validate"), window.show_page("tune")
    stability, risks = window.show_page("model").views.stability, validate.tabs.risk_factors
    settle(window)
    stability.show_model(window.page.shown)
    for spin in (validate.setup.folds, tune.folds, stability.resamples):
        spin.setValue(2)

    def figures():
        return Evaluation(validate.result.validation).to_dict()

    jobs = [
        (validate.validate, figures, 2 + 2),  # the learner's folds, and the existing score's
        (validate.update_model, figures, 10 + 10),
        (risks.run, lambda: (risks.risks.kept_share, risks.risks.factors), 4),
        (stability.run, lambda: stability.result.arcs, 2),
        (tune.sweeps["delta"].run, lambda: tune.sweeps["delta"].sweep.best("log_loss").label, 2),
    ]

    def done(start, result):
        start()
        settle(window)
        return result()

    local = [done(start, result) for start, result, _ in jobs]
    with local_cluster(1) as running:
        window.menus.actions["cluster"].trigger()
        type_into(window.status.cluster, running.scheduler_address)
        for (start, result, tasks), expected in zip(jobs, local, strict=True):
            before = running.scheduler.n_tasks
            found = done(start, result)
            assert running.scheduler.n_tasks >= before + tasks
            assert found == expected
        window.menus.actions["cluster"].trigger()
        assert window.state.jobs.cluster is None
