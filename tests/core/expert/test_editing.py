import numpy as np
import pandas as pd
import pytest

from tests.support.whole_joint import draw_patients, margin, whole_joint
from workbench import DiagnosticNetwork, WorkbenchError, WorkbenchWarning, load_network
from workbench.core.model.noisy_or import is_noisy_or, nearest_noisy_or


def test_noisy_or_is_made_and_read_back(chest):
    assert chest.table("cough")["absent"].tolist() == pytest.approx([0.054, 0.36, 0.135, 0.9])
    network = chest.with_arc("xray", "cough").network
    gate = nearest_noisy_or(network, network.index["cough"])
    assert (gate.leak, np.concatenate(gate.strengths)) == (
        pytest.approx(0.1),
        pytest.approx([0.6, 0, 0.85, 0, 0, 0, 0]),
    )
    other = chest.with_table("cough", [[0.5, 0.5], [0.6, 0.4], [0.7, 0.3], [0.1, 0.9]]).network
    assert is_noisy_or(network, 4) and not is_noisy_or(other, 4)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda n: n.with_arc("fever", "flu"), "cycle: fever → flu → inflammation → fever"),
        (lambda n: n.with_arc("flu", "flu"), "cycle: flu → flu"),
        (lambda n: n.with_arc("flu", "cough"), "already an arc"),
        (
            lambda n: n.with_table("fever", [[0.8, 0.2], [0.5, 0.6]]),
            "110%, not 100%, where inflammation = absent",
        ),
        (lambda n: n.with_table("flu", [1.5, -0.5]), "from 0 to 1"),
        (lambda n: n.with_table("flu", [np.nan, 1]), "from 0 to 1"),
        (lambda n: n.with_table("fever", [0.5, 0.5]), "needs 2 × 2 numbers"),
        (lambda n: n.with_node("Fever"), "already a node"),
        (lambda n: n.with_name("xray", "clear", "shadow"), "already a state"),
        (lambda n: n.without_state("flu", "absent"), "two states or more"),
        (lambda n: n.with_noisy_or("xray", {"flu": 0.5}), "two states"),
        (lambda n: n.with_bounds("xray", [5, 5, 1]), "a number of its own"),
        (lambda n: n.with_roles(["flu"], ["flu"]), "both a target and hidden"),
        (lambda n: n.with_test("crp", 0.9, 0.9), "what the test is for"),
    ],
)
def test_a_bad_edit_is_refused(chest, edit, message):
    with pytest.raises(WorkbenchError, match=message):
        edit(chest)


def test_a_new_arc_state_or_name_changes_no_answer(chest):
    edited = chest.with_arc("xray", "fever").with_state("pneumonia", "severe").with_name("flu", "influenza")
    answer = edited.with_name("influenza", "yes", "present").differential({"fever": "present"})
    assert answer.ranked[0].name == "influenza=yes"
    assert answer.ranked[0].probability == pytest.approx(
        chest.differential({"fever": "present"}).ranked[0].probability
    )


def test_removing_averages_the_tables_that_are_left(chest):
    fever = margin(chest.network, whole_joint(chest.network), "fever")
    for edited in (chest.without_arc("inflammation", "fever"), chest.without_node("inflammation")):
        assert edited.table("fever").to_numpy()[0] == pytest.approx(fever)
    assert chest.without_state("xray", "unclear").table("xray").to_numpy()[0] == pytest.approx(
        [16 / 17, 1 / 17]
    )


def test_random_edits_always_leave_a_network_that_saves(chest, tmp_path):
    rng, network = np.random.default_rng(0), chest
    for step in range(120):
        a, b = map(str, rng.choice(list(network.nodes), 2))
        edits = [
            ("with_node", f"n{step}"), ("with_arc", a, b), ("with_arc", b, a), ("without_arc", a, b),
            ("with_state", a, f"s{step}"), ("without_state", a, network.nodes[a][0]),
            ("with_name", a, f"r{step}"), ("with_bounds", a, rng.permutation(len(network.nodes[a])).tolist()),
            ("without_node", a if a not in network.targets else ""),
        ]  # fmt: skip
        name, *values = edits[rng.integers(len(edits))]
        try:
            network = getattr(network, name)(*values)
        except WorkbenchError:
            continue
        network.save(tmp_path / "edited.bnmodel")
    again = load_network(tmp_path / "edited.bnmodel").differential()
    for name, shares in network.differential().probabilities.items():
        assert again.probabilities[name] == pytest.approx(shares)


def test_a_refit_of_whole_rows_is_the_counts_plus_the_prior(chest):
    patients = draw_patients(chest.network, 50)
    counts = patients.groupby("pneumonia").xray.value_counts().unstack(fill_value=0)
    counts = counts.reindex(index=["present", "absent"], columns=chest.nodes["xray"], fill_value=0).to_numpy()
    expected = (counts + 10 * chest.table("xray").to_numpy()) / (counts.sum(axis=1, keepdims=True) + 10)
    refitted = chest.refit(patients, prior_patients=10)
    np.testing.assert_allclose(refitted.table("xray"), expected)
    assert (refitted.arcs, refitted.targets) == (chest.arcs, chest.targets)
    assert "refitted to 50 patients" in refitted.card.edits[-1]


def test_a_refit_with_gaps_is_a_fixed_point_of_em_by_brute_force(chest):
    truth = chest.with_table("flu", [0.4, 0.6]).with_noisy_or("cough", {"flu": 0.2, "pneumonia": 0.5}, 0.3)
    patients = draw_patients(truth.network, 300, gaps=0.4).drop(columns="inflammation")
    with pytest.warns(WorkbenchWarning, match="no column for 'inflammation'"):
        network = chest.refit(patients, prior_patients=3).network
    expected = 0
    for _, row in patients.iterrows():
        known = {name: np.array(chest.nodes[name]) == value for name, value in row.dropna().items()}
        expected = expected + whole_joint(network, **known)
    for node, table in enumerate(network.tables):
        family = [network.variables[each].name for each in (*table.parents, node)]
        counts = margin(network, expected, *family) + 3 * chest.network.grid(node)
        np.testing.assert_allclose(network.grid(node), counts / counts.sum(axis=-1, keepdims=True), atol=2e-5)
    assert network.grid(0)[0] == pytest.approx(0.4, abs=0.07)


def test_patients_can_overrule_a_zero():
    network = DiagnosticNetwork().with_node("a").with_table("a", [0, 1])
    with pytest.warns(WorkbenchWarning, match="held 2 rows impossible"):
        refitted = network.refit(pd.DataFrame({"a": ["present"] * 2 + ["absent"] * 8}))
    assert refitted.table("a").to_numpy()[0] == pytest.approx([0.1, 0.9])
    with pytest.raises(WorkbenchError, match="0 patients or more"):
        network.refit(pd.DataFrame({"a": ["absent"]}), prior_patients=-1)


def test_a_table_of_counts_refits_as_its_patients_do(chest):
    patients = draw_patients(chest.network, 400)
    with pytest.warns(WorkbenchWarning, match="as many patients as 'count' says"):
        counted = chest.refit(patients.value_counts().reset_index())
    np.testing.assert_allclose(counted.table("cough"), chest.refit(patients).table("cough"))
