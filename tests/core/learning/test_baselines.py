import networkx as nx
import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB

from tests.support import by_the_book as book
from tests.support.tables import coded_of, learned_of, linked_table
from workbench import AODE, NaiveBayes


def test_naive_bayes_agrees_with_scikit_learn():
    frame = linked_table(0)
    X, y = frame.iloc[:, :-1], frame.y
    prior = (np.bincount(y) + 1) / (len(y) + y.nunique())
    expected = CategoricalNB(class_prior=prior).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(NaiveBayes(calibrate=False).fit(X, y).predict_proba(X), expected)


@pytest.mark.parametrize("seed", range(3))
def test_tan_finds_the_heaviest_tree(seed):
    frame = linked_table(seed, 300, 8)
    codes, y = coded_of(frame).data.codes, coded_of(frame).data.codes[-1]
    graph = nx.complete_graph(7)
    for a, b in graph.edges:
        graph[a][b]["weight"] = sum(
            (y == c).sum() * book.information(codes[a, y == c], codes[b, y == c]) for c in set(y)
        )
    arcs = learned_of(frame, "tan").model.members[0].parts[0].arcs
    assert {frozenset(arc) for arc in arcs if 7 not in arc} == set(
        map(frozenset, nx.maximum_spanning_tree(graph).edges)
    )


@pytest.mark.filterwarnings("ignore::workbench.WorkbenchWarning")
def test_aode_averages_the_joint_distributions():
    frame = linked_table(1, 100, 4)
    X, y, case = frame.iloc[:, :-1], frame.y, frame.iloc[0]

    def given(name, rows, value):
        return ((frame[name][rows] == value).sum() + 1) / (rows.sum() + frame[name].nunique())

    joint = [
        given("y", y.notna(), c)
        * sum(
            given(first, y == c, case[first])
            * np.prod(
                [given(name, (y == c) & (X[first] == case[first]), case[name]) for name in X if name != first]
            )
            for first in X
        )
        for c in y.cat.categories
    ]
    np.testing.assert_allclose(AODE(calibrate=False).fit(X, y).predict_proba(X[:1])[0], joint / np.sum(joint))


def test_annealing_finds_a_network_as_good_as_the_search():
    frame = linked_table(3, 500, 6)
    data = coded_of(frame).data
    cpts = learned_of(frame, "annealing").model.members[0].parts[0].cpts
    score = sum(
        book.family_score(data.codes, data.sizes, child, cpt.parents, "bayes")
        for child, cpt in enumerate(cpts)
    )
    assert score == pytest.approx(learned_of(frame, delta=0, restarts=20).trace.score, rel=0.01)
