import numpy as np
import pytest

from tests.support import agrum
from workbench.core.data.evidence import Evidence
from workbench.core.data.variable import UNCERTAIN, UNKNOWN, Variable
from workbench.core.errors import WorkbenchError
from workbench.core.formats.networks.exchange import read_network
from workbench.core.model.bayesian_network import BayesianNetwork
from workbench.core.model.network import Table


def test_a_network_built_by_hand_answers_about_any_node():
    variables = tuple(Variable(name, ("no", "yes")) for name in ("rain", "wet"))
    tables = Table((), np.array([[0.8, 0.2]])), Table((0,), np.array([[0.9, 0.1], [0, 1]]))
    network = BayesianNetwork("lawn", variables, tables)
    assert network.marginals(np.array([UNKNOWN, UNKNOWN])).probabilities["wet"] == pytest.approx([0.72, 0.28])
    answer = network.marginals(np.array([UNKNOWN, 1]))
    assert answer.probabilities["rain"] == pytest.approx([2 / 7, 5 / 7])
    assert np.exp(answer.log_evidence) == pytest.approx(0.28)
    with pytest.raises(WorkbenchError, match="impossible"):
        network.marginals(np.array([1, 0]))


@pytest.mark.parametrize("name", ["alarm", "hepar2"])
def test_every_marginal_agrees_with_pyagrum_given_known_and_uncertain_findings(shared_data, name):
    path, rng = shared_data / "networks" / f"{name}.bif", np.random.default_rng(0)
    theirs, network = agrum.load(path), read_network(path)
    for given in agrum.sample_cases(theirs, None, 4, seed=0)[:3]:
        states = np.array([given.get(node, UNKNOWN) for node in network.names])
        uncertain = np.flatnonzero(states == UNKNOWN)[::3].tolist()
        states[uncertain] = UNCERTAIN
        likelihoods = {column: rng.random(network.variables[column].size) for column in uncertain}
        inference = agrum.gum.LazyPropagation(theirs)
        inference.setEvidence(given | {network.names[c]: each.tolist() for c, each in likelihoods.items()})
        answer = network.marginals(Evidence(states, np.zeros(len(states)), likelihoods))
        assert answer.log_evidence == pytest.approx(np.log(inference.evidenceProbability()), abs=1e-5)
        for node, shares in answer.probabilities.items():
            np.testing.assert_allclose(shares, inference.posterior(node).tolist(), atol=1e-6)
