"""Every address here is a socket on loopback that the test itself has opened."""

import socket
import sys
import time

import numpy as np
import pytest

from tests.core.evaluation.patients import validate
from workbench import Study
from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.fitting import cluster
from workbench.core.evaluation.fitting.runner import Plan


def local_cluster(workers, processes=False):
    distributed = pytest.importorskip("distributed")
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=2,
        processes=processes,
        host="127.0.0.1",
        protocol="tcp://",
        scheduler_port=0,
        dashboard_address="127.0.0.1:0",  # the scheduler's health routes, which cannot be turned off
        worker_dashboard_address=None,
        scheduler_kwargs={"dashboard": False},
    )


def test_a_cluster_gives_identical_results(clinic):
    names, plan = ("ccbn", "fbc", "logistic", "svm"), Plan(3, 2)
    with local_cluster(1, processes=True) as running:
        remote = validate(clinic, names, plan, cluster=running.scheduler_address)
        assert running.scheduler.n_tasks >= 6
        study = Study.open(clinic, target="ill")
        arcs = study.stability(resamples=4, cluster=running.scheduler_address).arcs
        assert running.scheduler.n_tasks >= 10
    assert arcs == study.stability(resamples=4).arcs
    local = validate(clinic, names, plan)
    for name in names:
        assert np.array_equal(remote.predictions[name].probabilities, local.predictions[name].probabilities)
        assert remote.performance[name].overall == local.performance[name].overall


@pytest.mark.parametrize("lose", [lambda running: running.scale(0), lambda running: running.close()])
def test_losing_the_workers_or_the_scheduler_is_no_hang(lose):
    with local_cluster(1) as running:
        results = cluster.cluster_map(running.scheduler_address, time.sleep, 0.1, [()] * 500)
        next(results)
        lose(running)
        with pytest.raises(WorkbenchError, match="could not finish"):
            list(results)


def test_a_cluster_with_no_workers(clinic, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 1)
    with local_cluster(0) as running, pytest.raises(WorkbenchError, match="no workers"):
        validate(clinic, cluster=running.scheduler_address)


def test_an_address_that_does_not_answer(clinic, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "PATIENCE", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(WorkbenchError, match="No Dask scheduler answers"):
            validate(clinic, cluster=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


@pytest.mark.parametrize("address", ["", "scheduler", ":8786", "tcp://scheduler:port"])
def test_a_malformed_address_opens_nothing(clinic, monkeypatch, address):
    monkeypatch.setattr(pytest.importorskip("distributed"), "Client", None)
    with pytest.raises(WorkbenchError, match="not a cluster's address"):
        validate(clinic, cluster=address)


def test_the_missing_extra_is_named(clinic, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(WorkbenchError, match=r"dask\[distributed\]"):
        validate(clinic, cluster="tcp://scheduler:8786")
