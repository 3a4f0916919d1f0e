"""Every figure of a diagnosis against enumeration of the whole joint distribution."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.support.brute_force import full_joint, joint_of
from tests.support.networks import random_evidence, random_model
from workbench import CCBN, FBC
from workbench.core.data.variable import MEASURED, UNKNOWN
from workbench.core.diagnosis.diagnose import diagnose
from workbench.core.model.inference import engine
from workbench.core.model.pooling import Pooling


def typed(model, case):
    """Values that fall in the states of `case`, and the case without its "not recorded" states."""
    values, case = {}, case.copy()
    for column, finding in enumerate(model.findings):
        if not finding.usable or not 0 <= case[column] < len(finding.labels):
            case[column] = UNKNOWN
        else:
            values[finding.name] = value_of(finding, case[column])
    return values, case


def value_of(finding, state):
    return (finding.cuts[0] - 0.5, *finding.cuts)[state] if finding.is_number else finding.labels[state]


def changed(case, column, state):
    case = case.copy()
    case[column] = state
    return case


def entropy(shares):
    return -sum(share * np.log2(share) for share in shares.ravel() if share > 0)


def check_against_enumeration(model, seed, local=None):
    joint = full_joint(model)
    weights = np.array(model.pooling.weights)
    ratio = 1 if local is None else np.array(local) / engine.prevalence(model)

    def mass(case):
        return weights @ joint_of(model, joint, case) * ratio

    def log_odds(case):
        return np.log(mass(case)[0] / mass(case)[1:].sum())

    for drawn in random_evidence(model, seed, 4, measured=0):
        values, case = typed(model, drawn)
        prevalence = local and dict(zip(model.classes, local, strict=True))
        result = diagnose(model, values, outcome=model.classes[0], prevalence=prevalence)
        assert list(result.probabilities.values()) == pytest.approx(mass(case) / mass(case).sum())

        assert {influence.finding for influence in result.influences} == set(values)
        strengths = [abs(influence.weight) for influence in result.influences]
        assert strengths == sorted(strengths, reverse=True)
        for influence in result.influences:
            column = model.index[influence.finding]
            without, measured = changed(case, column, UNKNOWN), changed(case, column, MEASURED)
            assert influence.without == pytest.approx(mass(without)[0] / mass(without).sum())
            assert influence.weight == pytest.approx(log_odds(case) - log_odds(measured), abs=1e-8)
            apart = log_odds(measured) - log_odds(without)
            assert (influence.measured_weight or 0) == pytest.approx(apart, abs=1e-8)

        unknown = {finding.name for finding in model.findings if finding.usable} - set(values)
        assert {test.finding for test in result.next_tests} == unknown
        informations = [test.information for test in result.next_tests]
        assert informations == sorted(informations, reverse=True)
        for test in result.next_tests:
            column = model.index[test.finding]
            finding = model.findings[column]
            table = np.array([mass(changed(case, column, state)) for state in range(finding.size)])
            assert result.marginals()[test.finding] == pytest.approx(table.sum(axis=1) / table.sum())
            table = table[: len(finding.labels)] / table[: len(finding.labels)].sum()
            mutual = entropy(table.sum(axis=0)) + entropy(table.sum(axis=1)) - entropy(table)
            assert test.information == pytest.approx(mutual, abs=1e-9)
            assert [each.label for each in test.results] == list(finding.labels)
            for each, row in zip(test.results, table, strict=True):
                assert each.chance == pytest.approx(row.sum())
                assert list(each.probabilities.values()) == pytest.approx(row / row.sum())


@pytest.mark.parametrize("kind", ["tables", "trees", "multinet", "mixture"])
@pytest.mark.parametrize("seed", range(4))
def test_generated_networks(kind, seed):
    check_against_enumeration(random_model(seed, kind), seed, local=(0.1, 0.6, 0.3) if seed % 2 else None)


@pytest.mark.filterwarnings("ignore::workbench.WorkbenchWarning")
@pytest.mark.parametrize("learner", [CCBN, FBC])
def test_learned_networks_with_gaps(learner):
    rng = np.random.default_rng(0)
    ill = rng.random(900) < 0.3
    pulse = np.round(rng.normal(70 + 20 * ill, 10))
    table = pd.DataFrame(
        {
            "pulse": pulse,
            "crp": np.where(
                rng.random(900) < 0.3 + 0.5 * ill, np.round(pulse + rng.normal(0, 8, 900)), np.nan
            ),
            "cough": np.where(rng.random(900) < 0.2 + 0.5 * ill, "wet", rng.choice(["dry", "none"], 900)),
            "noise": rng.choice(["a", "b"], 900),
        }
    )
    model = learner(calibrate=False).fit(table, np.where(ill, "ill", "well")).model_.core
    assert model.findings[1].has_gaps
    check_against_enumeration(model, 1)


@pytest.mark.parametrize("seed", range(4))
def test_explanations_agree_with_the_pooled_answer(seed):
    """Whatever pooling does, a figure is what the page shows once the finding is taken away or entered."""
    model = replace(
        random_model(seed, "committee"), pooling=Pooling(weights=(0.4, 0.0, 0.2), calibrated=True)
    )
    values, _ = typed(model, random_evidence(model, seed, 1, measured=0)[0])
    local = {"c1": 0.05}
    result = diagnose(model, values, prevalence=local)
    for influence in result.influences:
        fewer = {name: value for name, value in values.items() if name != influence.finding}
        assert influence.without == pytest.approx(
            diagnose(model, fewer, prevalence=local).probabilities[result.outcome]
        )
    for test in result.next_tests:
        finding = model.findings[model.index[test.finding]]
        assert test.information >= 0
        assert sum(each.chance for each in test.results) == pytest.approx(1)
        for state, each in enumerate(test.results):
            more = values | {test.finding: value_of(finding, state)}
            assert each.probabilities == pytest.approx(diagnose(model, more, prevalence=local).probabilities)
