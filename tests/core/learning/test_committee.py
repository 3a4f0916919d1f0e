import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from tests.support.tables import learned_of, linked_table, training_of
from workbench import CCBN, Committee
from workbench.core.data.schema import Schema
from workbench.core.learning.learn import learn
from workbench.core.learning.settings import CommitteeSettings
from workbench.core.model.graph import consensus
from workbench.core.model.inference import engine

pytestmark = pytest.mark.filterwarnings("ignore::workbench.WorkbenchWarning")


def test_weak_additive_risk_factors_are_not_lost():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5300, 10))
    risk = 1 / (1 + np.exp(-0.4 * X.sum(axis=1)))
    y = rng.random(len(X)) < risk
    committee, single = (
        log_loss(y[300:], kind().fit(X[:300], y[:300]).predict_proba(X[300:])) for kind in (Committee, CCBN)
    )
    assert committee < log_loss(y[300:], risk[300:]) + 0.03 < single


def test_a_sharp_threshold_stays_sharp():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"tsh": rng.integers(100, size=1000), "age": rng.normal(size=1000)})
    learner = Committee().fit(X, X.tsh >= 83)
    below, above = learner.predict_proba(pd.DataFrame({"tsh": [82, 83], "age": 0}))[:, 1]
    assert below < 0.05 < 0.95 < above


def test_members_stay_exact_on_a_dense_table():
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(3000, 4))
    frame = pd.DataFrame(hidden @ rng.normal(size=(4, 30)) + rng.normal(0, 0.5, (3000, 30))).add_prefix("x")
    model = learned_of(frame.assign(y=hidden[:, 0] > 0), "committee", members=8).model
    assert not engine.joint_by_state(model, np.full(len(model.findings), -1, np.int16)).approximate


def test_members_are_networks_whose_weights_sum_to_one():
    model = learned_of(linked_table(0), "committee", members=16).model
    assert len(model.members) == 16
    assert sum(model.pooling.weights) == pytest.approx(1, abs=1e-5)
    for cpt in (cpt for member in model.members for part in member.parts for cpt in part.cpts):
        np.testing.assert_allclose(cpt.probabilities.sum(axis=1), 1)


@pytest.mark.parametrize("members", [8, 43])
def test_one_member_is_the_score_and_it_keeps_the_user_s_bands(members):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 3)), columns=["a", "b", "c"])
    frame["y"] = frame.sum(axis=1) > rng.normal(size=200)
    schema = Schema(target="y").edit("a", cut_method="frequency", intervals=3)
    model = learn(training_of(frame, schema), CommitteeSettings(members=members)).model
    (score,) = (member for member in model.members if member.name == "Risk score")
    assert len(model.members) == members and len(model.findings[0].cuts) == 2
    assert {score.variables[node].name for node in score.soft_cuts} == {"b", "c"}
    graph = consensus(model)
    assert model.findings[-1].auxiliary and {*graph.linked, *graph.unlinked} == {"a", "b", "c", "y"}


def test_a_clinical_threshold_is_kept_by_every_member():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"pressure": rng.normal(135, 20, 200)}).assign(y=lambda rows: rows.pressure > 120)
    schema = Schema(target="y").edit("pressure", cut_method="manual", cuts=(140.0,))
    model = learn(training_of(frame, schema), CommitteeSettings(members=8)).model
    assert {member.variables[0].cuts for member in model.members} == {model.findings[0].cuts} == {(140,)}
