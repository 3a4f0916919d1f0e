import warnings

import numpy as np
import scipy.linalg  # noqa: F401
from threadpoolctl import threadpool_info, threadpool_limits

from tests.support.tables import learned_of, linked_table, training_of
from workbench.core.blas import one_blas_thread
from workbench.core.evaluation.fitting import runner
from workbench.core.evaluation.fitting.candidates import Candidate
from workbench.core.evaluation.fitting.rivals import Rivals
from workbench.core.learning.score.posterior import Posterior


def threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_the_users_limit_returns_when_the_last_of_two_overlapping_jobs_ends():
    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}


def test_a_risk_score_is_fitted_with_one_thread_of_linear_algebra(monkeypatch):
    seen, prior = set(), Posterior.prior
    monkeypatch.setattr(Posterior, "prior", lambda *given: seen.update(threads()) or prior(*given))
    with threadpool_limits(2):
        learned_of(linked_table(0), "score")
    assert seen == {1}


def test_a_fold_on_a_clusters_worker_keeps_the_limit_while_its_rivals_are_fitted(monkeypatch):
    seen, predict = set(), Rivals.predict
    monkeypatch.setattr(Rivals, "predict", lambda *given: seen.update(threads()) or predict(*given))
    cohort, tree = training_of(linked_table(0)).cohort, Candidate("tree", "Tree", None)
    with threadpool_limits(2), warnings.catch_warnings():
        runner._fit_fold_remotely([tree], cohort, 0, 0, np.arange(10))
    assert seen == {1}
