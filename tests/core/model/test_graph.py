import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

from tests.support.risky import risky_table
from workbench import Study
from workbench.core.data.variable import Variable
from workbench.core.model.graph import Graph, Link, consensus, legible_share, without_cycles
from workbench.core.model.model import Card, Member, Model
from workbench.core.model.network import Network, Table
from workbench.core.model.strength import member_strengths, part_strengths


def binary(*names):
    return tuple(Variable(name, ("no", "yes")) for name in names)


def counted(rows, child, parents=()):
    counts = np.zeros((2,) * (len(parents) + 1), dtype=np.int64)
    np.add.at(counts, tuple(rows[:, [*parents, child]].T), 1)
    counts = counts.reshape(-1, 2)
    return Table(tuple(parents), counts / counts.sum(axis=1, keepdims=True), counts.sum(axis=1))


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    a, b = rng.integers(2, size=(2, 500))
    return np.column_stack([a, b, rng.random(500) < 0.1 + 0.5 * (a ^ b) + 0.3 * a]).astype(int)


def test_strength_is_conditional_mutual_information(rows):
    network = Network((counted(rows, 0), counted(rows, 1), counted(rows, 2, (0, 1))))
    strengths = part_strengths(Member(binary("a", "b", "y"), (network,)))
    for parent in (0, 1):
        groups = [rows[rows[:, 1 - parent] == value] for value in (0, 1)]
        nats = sum(len(group) * mutual_info_score(group[:, parent], group[:, 2]) for group in groups) / 500
        assert strengths[parent, 2] == pytest.approx(nats / np.log(2))


def test_a_multinet_links_the_outcome_by_mutual_information(rows):
    groups = [rows[rows[:, 2] == value] for value in (0, 1)]
    parts = tuple(Network((counted(group, 0), counted(group, 1), counted(rows, 2))) for group in groups)
    strengths = member_strengths(Member(binary("a", "b", "y"), parts))
    assert strengths[2, 0] == pytest.approx(mutual_info_score(rows[:, 0], rows[:, 2]) / np.log(2))


@pytest.mark.parametrize("seed", range(10))
def test_blanket_and_linked_agree_with_networkx(seed):
    dag = nx.DiGraph((f"n{a}", f"n{b}") for a, b in nx.gnm_random_graph(14, 14, seed).edges)
    names = [f"n{node}" for node in range(14)]
    dag.add_nodes_from(names)
    graph = Graph(
        dict(zip(names, binary(*names), strict=True)), "n5", tuple(Link(*arc, 1) for arc in dag.edges)
    )
    assert set(graph.blanket) == set(nx.moral_graph(dag)["n5"])
    assert set(graph.linked) == nx.node_connected_component(dag.to_undirected(), "n5")
    assert sorted(graph.linked + graph.unlinked) == sorted(names)


def test_a_consensus_counts_a_pair_in_either_direction(rows):
    variables = binary("a", "b", "y")
    families = [((2,), (), ()), ((2,), (0,), ()), ((), (), (0,)), ((), (), ())]
    members = tuple(
        Member(variables, (Network(tuple(counted(rows, *family) for family in enumerate(parents))),))
        for parents in families
    )
    graph = consensus(Model(variables[:2], variables[2], members, Card(learner="committee")))
    assert [(*link.pair, link.share) for link in graph.links] == [("y", "a", 0.75), ("a", "b", 0.25)]
    assert graph.shared_by(0.5).unlinked == ["b"]
    assert graph.shared_by(legible_share(graph)).links == graph.links


@pytest.mark.filterwarnings("ignore::workbench.WorkbenchWarning")
def test_a_committees_consensus_leaves_noise_out_and_has_no_cycle():
    graph = consensus(Study.open(risky_table(600), target="ill").learn("committee", members=16).core)
    assert {"shoe", "eyes"} <= set(graph.shared_by(0.2).unlinked)
    assert {"smokes", "exercises", "dose"} <= set(graph.shared_by(0.5).neighbours["ill"])
    assert nx.is_directed_acyclic_graph(nx.DiGraph(link.pair for link in graph.links))


@pytest.mark.parametrize("seed", range(5))
def test_only_an_arc_that_would_close_a_cycle_is_turned(seed):
    arcs = list(nx.tournament.random_tournament(9, seed).edges)
    np.random.default_rng(seed).shuffle(arcs)
    dag = nx.empty_graph(9, nx.DiGraph)
    for arc, kept in zip(arcs, without_cycles(arcs), strict=True):
        assert kept == (arc[::-1] if nx.has_path(dag, arc[1], arc[0]) else arc)
        dag.add_edge(*kept)
    assert nx.is_directed_acyclic_graph(dag)
