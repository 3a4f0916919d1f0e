from dataclasses import replace

import numpy as np
import pytest

from tests.support.brute_force import full_joint, weighted_joint
from tests.support.networks import KINDS, random_model, softened, weighted_evidence
from workbench.core.data.evidence import Evidence
from workbench.core.data.variable import UNCERTAIN, UNKNOWN, Variable, interval_labels
from workbench.core.model.inference import engine
from workbench.core.model.model import Card, Member, Model, SoftCuts
from workbench.core.model.network import Network, Table


def soft_model(seed, kind, **shape):
    return softened(random_model(seed, kind, findings=5, states=(2, 4), **shape), seed)


@pytest.mark.parametrize("kind", KINDS)
def test_weighted_evidence_agrees_with_enumeration(kind):
    for seed in range(8):
        model = soft_model(seed, kind, classes=2 + seed % 2, zeros=seed % 3 * 0.15)
        joint, evidence = full_joint(model), weighted_evidence(model, seed, 12)
        whole, answers = engine.log_joint(model, evidence, whole=True), engine.posterior(model, evidence)
        for row in range(len(evidence)):
            cells = weighted_joint(model, joint, evidence[row])
            expected = cells.sum(axis=(1, 2, 3, 4, 5))
            np.testing.assert_allclose(np.exp(whole.values[:, row]), expected, rtol=1e-10)
            np.testing.assert_allclose(answers.probabilities[row], engine.pool(model, whole.values)[row])
            by_state = engine.joint_by_state(model, evidence[row])
            for column in range(5):
                others = tuple(axis for axis in range(1, 6) if axis != column + 1)
                np.testing.assert_allclose(np.exp(by_state.of(column)), cells.sum(axis=others), rtol=1e-9)


@pytest.mark.parametrize("kind", KINDS[:4])
def test_sampling_takes_weights(kind, monkeypatch):
    model, never_exact = soft_model(3, kind), engine.Effort(cells=1, draws=40_000)
    evidence = weighted_evidence(model, 3, 10)
    exact = engine.log_joint(model, evidence, whole=True)
    sampled = engine.log_joint(model, evidence, whole=True, effort=never_exact)
    assert sampled.approximate.any()
    np.testing.assert_allclose(sampled.values, exact.values, atol=0.03)

    exact_states = [engine.joint_by_state(model, evidence[row]) for row in range(4)]
    monkeypatch.setattr(engine, "FULL", never_exact)
    for row, expected in enumerate(exact_states):
        both = engine.joint_by_state(model, evidence[row]), expected
        np.testing.assert_allclose(*(np.exp(e.values - e.log_joint[:, None]) for e in both), atol=0.04)


def test_points_make_the_log_odds_a_straight_line_between_knots():
    knots, curve = np.array([0.0, 1, 3, 7]), np.array([-1.0, 0.5, 0.2, 2])
    points = np.column_stack((np.zeros(4), curve))
    # P(hidden, number, class) is any P(hidden, number) times exp(points).
    joint = np.random.default_rng(0).random((3, 4, 1)) * np.exp(points)
    by_class = joint.transpose(2, 0, 1) / joint.sum()
    tables = (
        Table((2,), by_class.sum(axis=2) / by_class.sum(axis=(1, 2))[:, None]),
        Table((2, 0), (by_class / by_class.sum(axis=2, keepdims=True)).reshape(6, 4)),
        Table((), by_class.sum(axis=(1, 2))[None]),
    )
    number = Variable("x", interval_labels((0.5, 2.0, 5.0)), (0.5, 2.0, 5.0))
    variables = (Variable("hidden", ("a", "b", "c"), auxiliary=True), number, Variable("y", ("no", "yes")))
    cuts = SoftCuts(np.column_stack((knots[:-1], knots[1:])), points)
    member = Member(variables, (Network(tables),), soft_cuts={1: cuts})
    model, values = (
        Model(variables[:2], variables[2], (member,), Card(learner="ccbn")),
        np.linspace(-1, 8, 37),
    )
    states = np.column_stack((np.full(37, UNKNOWN), number.intervals(values)))
    answers = engine.posterior(model, Evidence(states, np.column_stack((values, values)))).probabilities
    np.testing.assert_allclose(
        np.log(answers[:, 1] / answers[:, 0]), np.interp(values, knots, curve), atol=1e-12
    )


@pytest.mark.parametrize("likelihoods", [None, [0.0, 0], [1, -1.0], [1, np.nan], [1.0, 1, 1, 1]])
def test_likelihoods_that_make_no_sense_are_refused(likelihoods):
    model = random_model(1, findings=1, states=(2, 2))
    case = Evidence.of(np.array([[UNCERTAIN]]))
    with pytest.raises(ValueError, match="likelihood for each state"):
        engine.posterior(
            model, replace(case, likelihoods={0: np.array([likelihoods])} if likelihoods else {})
        )
