import numpy as np
import pytest

from tests.support import agrum
from tests.support.whole_joint import margin, mutual_information, whole_joint
from workbench import WorkbenchError, load_model, load_network

FEVER = {"fever": "present"}


def test_targets_are_ranked_and_only_observable_nodes_are_offered(chest):
    answer = chest.differential(FEVER | {"cough": {"present": 3, "absent": 1}})
    joint = whole_joint(chest.network, fever=[1, 0], cough=[3, 1])
    for name in ("flu", "pneumonia"):
        assert list(answer.probabilities[name].values()) == pytest.approx(margin(chest.network, joint, name))
    assert [disease.name for disease in answer.ranked] == ["flu=present", "pneumonia=present"]
    assert {each.finding for each in chest.diagnose(FEVER).next_tests} == {"cough", "xray"}
    (test,) = answer.next_tests
    tables = [margin(chest.network, joint, name, "xray") for name in ("flu", "pneumonia")]
    assert (test.finding, test.information) == ("xray", pytest.approx(sum(map(mutual_information, tables))))
    after = chest.differential(answer.findings | {"xray": "shadow"}).probabilities["pneumonia"]["present"]
    assert test.results[0].probabilities["pneumonia=present"] == pytest.approx(after)
    assert test.results[0].chance == pytest.approx(margin(chest.network, joint, "xray")[0])


def test_tests_that_tell_two_apart(chest):
    answer, joint = (
        chest.differential(FEVER, between=["flu", "pneumonia"]),
        whole_joint(chest.network, fever=[1, 0]),
    )
    for test in answer.next_tests:
        table = margin(chest.network, joint, "flu", "pneumonia", test.finding)
        assert test.information == pytest.approx(mutual_information(table[[0, 1], [1, 0]]))
    with pytest.raises(WorkbenchError, match="overlap"):
        chest.differential(between=["flu", "flu=present"])


def test_a_known_target_is_evidence_and_a_hidden_node_is_not(chest):
    answer = chest.differential({"flu": "present"})
    assert [(each.node, each.entered) for each in answer.ranked] == [("pneumonia", False), ("flu", True)]
    assert answer.explain().influences[0].without == pytest.approx(0.048)
    with pytest.raises(WorkbenchError, match="hidden node"):
        chest.differential({"inflammation": "present"})
    certain = chest.with_table("fever", [[1, 0], [0, 1]]).with_roles(hidden=[])
    with pytest.raises(WorkbenchError, match=r"impossible.*Check inflammation = absent and fever"):
        certain.differential(FEVER | {"inflammation": "absent"})


@pytest.mark.parametrize("suffix", [".bnmodel", ".xdsl", ".net", ".bif", ".bifxml"])
def test_roles_are_saved_in_every_format(chest, tmp_path, suffix):
    path = tmp_path / f"chest{suffix}"
    chest.save(path) if suffix == ".bnmodel" else chest.export(path)
    again = load_network(path)
    assert (sorted(again.targets), again.hidden) == (["flu", "pneumonia"], ["inflammation"])
    for model in [again, *([load_model(path)] if suffix == ".bnmodel" else [])]:
        assert model.differential(FEVER).ranked[1].probability == pytest.approx(
            chest.differential(FEVER).probabilities["pneumonia"]["present"]
        )


def test_hepar2_agrees_with_pyagrum(shared_data):
    path, targets = shared_data / "networks" / "hepar2.bif", ["Cirrhosis", "PBC", "ChHepatitis"]
    network = load_network(path, targets=targets, hidden=["fibrosis"], bounds={"cholesterol": [350, 240]})
    answer = network.differential({"jaundice": "present", "cholesterol": 350, "ESR": ["a200_50", "a49_15"]})
    theirs = agrum.gum.LazyPropagation(agrum.load(path))
    theirs.setEvidence({"jaundice": "present", "cholesterol": "a999_350", "ESR": [1, 1, 0]})
    for name in targets:
        ours = list(answer.probabilities[name].values())
        np.testing.assert_allclose(ours, theirs.posterior(name).tolist(), atol=1e-6)
    assert len(answer.ranked) == 5
    assert not {test.finding for test in answer.next_tests} & {*targets, "fibrosis", "ESR"}


def moved(network, parameter, value):
    table = network.table(parameter.node)
    row = tuple(parameter.given.values()) or 0
    table.loc[row] = table.loc[row].to_numpy() * (1 - value) / (1 - parameter.value)
    table.loc[row, parameter.state] = value
    return network.with_table(parameter.node, table)


def test_sensitivity_is_what_editing_each_probability_does(chest):
    case = FEVER | {"xray": {"unclear": 2, "shadow": 1}}
    result = chest.sensitivity(case, "pneumonia", most=100)
    assert {parameter.node for parameter in result.parameters} == set(chest.nodes) - {"cough"}
    swings = [abs(parameter.answers[1] - parameter.answers[0]) for parameter in result.parameters]
    assert swings == sorted(swings, reverse=True)
    for parameter in result.parameters:
        for value, expected in zip(parameter.tried, parameter.answers, strict=True):
            joint = whole_joint(moved(chest, parameter, value).network, fever=[1, 0], xray=[1, 2, 0])
            assert margin(chest.network, joint, "pneumonia")[0] == pytest.approx(expected)
    tipping = [parameter for parameter in result.parameters if parameter.tipping_point]
    assert result.closest in tipping
    for parameter in tipping:
        first, second = moved(chest, parameter, parameter.tipping_point).differential(case).ranked
        assert first.probability == pytest.approx(second.probability)


def test_with_one_target_the_tipping_point_is_even_odds(chest, tmp_path):
    network = chest.with_roles(targets=["flu"])
    result = network.sensitivity(FEVER)
    tipped = moved(network, result.closest, result.closest.tipping_point)
    assert tipped.diagnose(FEVER).probabilities["present"] == pytest.approx(0.5)
    result.save_figure(tmp_path / "tornado.svg")
    assert "if inflammation = absent" in (tmp_path / "tornado.svg").read_text()
