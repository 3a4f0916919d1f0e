"""Counted rows and sampling weights in every learner."""

import numpy as np
import pandas as pd
import pytest

from workbench.core.data.preparation import prepare
from workbench.core.data.schema import Schema
from workbench.core.data.weights import Weights
from workbench.core.learning.learn import learn
from workbench.core.learning.settings import LEARNERS, make_settings
from workbench.core.learning.training import Training
from workbench.core.model.inference.engine import posterior, prevalence


def table(rows, seed=0):
    rng = np.random.default_rng(seed)
    ill = rng.random(rows) < 0.5
    fever = rng.random(rows) < np.where(ill, 0.8, 0.2)
    marker = np.round(rng.normal(1.5 * ill), 1)
    marker[rng.random(rows) < 0.1] = np.nan
    return pd.DataFrame(
        {
            "fever": fever,
            "chills": rng.random(rows) < np.where(fever, 0.7, 0.1),
            "marker": marker,
            "ward": rng.choice(list("abc"), rows),
            "ill": ill,
        }
    )


def cohort_of(frame, counts=None, sampling=None):
    cohort = prepare(frame, Schema(target="ill"))
    if counts is None and sampling is None:
        return cohort
    counts = np.ones(len(frame), np.int64) if counts is None else counts
    return cohort.weighed(np.arange(len(frame)), Weights(counts, sampling))


def learned(cohort, learner, **settings):
    few = {"members": 8} if learner == "committee" else {}
    return learn(Training(cohort), make_settings(learner, few | settings)).model


def answers(model, frame):
    return posterior(model, cohort_of(frame).evidence(model.findings)).probabilities[:, 1]


@pytest.mark.parametrize("learner", LEARNERS)
def test_counts_give_the_model_of_the_expanded_table(learner):
    frame, counts = table(120), np.random.default_rng(1).integers(1, 6, 120)
    counted = learned(cohort_of(frame, counts), learner)
    expanded = learned(cohort_of(frame.loc[frame.index.repeat(counts)]), learner)
    assert (counted.arcs, counted.findings) == (expanded.arcs, expanded.findings)
    assert counted.card.rows == expanded.card.rows
    assert answers(counted, frame) == pytest.approx(answers(expanded, frame), abs=1e-5)


def test_a_billion_counted_patients_are_not_expanded():
    frame = table(200)
    model = learned(cohort_of(frame, np.full(200, 5_000_000)), "naive_bayes")
    assert model.card.rows == 10**9
    assert prevalence(model)[1] == pytest.approx(frame["ill"].mean())


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_scale_of_sampling_weights_changes_nothing(learner):
    frame = table(200)
    plain, weighted = (
        learned(cohort_of(frame, None, each), learner) for each in (None, np.full(200, 1024.0))
    )
    assert answers(weighted, frame) == pytest.approx(answers(plain, frame), abs=1e-5)


@pytest.mark.parametrize("learner", LEARNERS)
def test_weights_take_a_case_control_sample_to_its_population(learner):
    frame = table(1500)
    weights = np.where(frame["ill"], 1.0, 30.0)
    model = learned(cohort_of(frame, None, weights), learner)
    assert prevalence(model)[1] == pytest.approx(np.average(frame["ill"], weights=weights))
    fresh = table(4000, seed=5)
    odds = np.where(fresh["fever"], 4, 1 / 4) * np.exp(1.5 * fresh["marker"].fillna(0.75) - 1.125) / 30
    error = np.abs(answers(model, fresh) - odds / (1 + odds))
    assert np.average(error, weights=np.where(fresh["ill"], 1, 30)) < 0.015


def test_weights_undo_a_selection_that_links_two_findings():
    frame = table(6000)
    chance = np.where((frame["ward"] == "a") == frame["ill"], 0.9, 0.3)
    drawn = np.random.default_rng(2).random(len(frame)) < chance
    for weights, linked in ((None, True), (1 / chance[drawn], False)):
        model = learned(cohort_of(frame[drawn], None, weights), "ccbn", calibrate=False)
        assert any("ward" in arc for arc in model.arcs) == linked


def test_uneven_weights_are_no_evidence_for_an_arc():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.random((1000, 6)) < 0.5, columns=[*"abcde", "ill"])
    model = learned(cohort_of(noise, None, rng.lognormal(0, 1.2, 1000)), "ccbn", calibrate=False, delta=0)
    assert len(model.arcs) <= 1
