from functools import cache
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest

from tests.support import by_the_book as book
from tests.support.tables import coded_of, learned_of, linked_table, training_of
from workbench import CCBN
from workbench.core.errors import Cancelled
from workbench.core.learning.ccbn import consistency, search
from workbench.core.learning.ccbn.search_graph import arc_list
from workbench.core.learning.ccbn.space import SearchSpace
from workbench.core.learning.learn import learn
from workbench.core.learning.settings import CCBNSettings
from workbench.core.progress import SILENT, Progress

HILL_CLIMBING = {"delta": 0, "lookahead": 1, "start": "empty", "restarts": 1}


@pytest.mark.parametrize("seed", range(12))
def test_elimination_agrees_with_regrouping(seed, monkeypatch):
    monkeypatch.setattr(consistency, "_BATCH", [1, 10**6][seed % 2])  # stopping for Cancel changes nothing
    coded = coded_of(linked_table(seed, [25, 120, 300][seed % 3], 36 if seed == 0 else 7, 3))
    delta = [1e-4, 0.01, 0.04, 1 / coded.rows][seed % 4]
    candidates, contribution = consistency.eliminate(coded, delta, [], SILENT)
    for target in range(len(candidates)):
        kept, expected = book.eliminate(coded.data.codes, target, delta)
        assert np.flatnonzero(candidates[target]).tolist() == kept
        assert {other: contribution[target, other] for other in expected} == expected


def test_delta_zero_removes_nothing():
    assert learned_of(linked_table(0), delta=0).trace.skeleton.sum() == 6 * 5


def test_and_and_or_skeletons_bound_the_arcs():
    frame = linked_table(4, 60, 9)
    both, either = (learned_of(frame, strategy=s, delta=0.03, lookahead=1) for s in ("and", "or"))
    candidates = both.trace.candidates
    assert (both.trace.skeleton == candidates & candidates.T).all()
    assert (either.trace.skeleton == candidates | candidates.T).all()
    assert both.trace.skeleton.sum() < either.trace.skeleton.sum()
    for learned in (both, either):
        assert all(learned.trace.skeleton[arc] for arc in learned.model.members[0].parts[0].arcs)


@pytest.mark.parametrize(("width", "depth"), [(1, 1), (5, 2), (2, 3), (2, 4)])
@pytest.mark.parametrize("criterion", ["bayes", "k2", "bdeu", "bic"])
def test_search_takes_the_same_path_as_the_plain_one(width, depth, criterion, monkeypatch):
    monkeypatch.setattr(search, "SCORE_EQUIVALENT", ())
    coded = coded_of(linked_table(width + depth, 150, 5, 3))
    codes, sizes, n = coded.data.codes, coded.data.sizes, len(coded.variables)
    family = cache(lambda child, parents: book.family_score(codes, sizes, child, parents, criterion))

    def score(arcs):
        return sum(family(child, tuple(sorted(p for p, c in arcs if c == child))) for child in range(n))

    space = SearchSpace(coded, CCBNSettings(criterion=criterion), ~np.eye(n, dtype=bool))
    graph = space.start("random", np.random.default_rng(depth))
    start = frozenset(map(tuple, arc_list(graph).tolist()))
    with space.cache() as scores:
        steps = search.climb(coded.data, scores, graph, width, depth, SILENT)
    expected = book.look_ahead(score, start, n, width, depth)
    assert set(map(tuple, arc_list(graph).tolist())) == expected
    assert (steps[0], steps[-1]) == pytest.approx((score(start), score(expected)))
    assert steps == sorted(steps)


def collider(order):
    """a → y ← b, where a and b matter more together than either does alone."""
    rng = np.random.default_rng(0)
    a, b = rng.integers(2, size=(2, 3000))
    y = rng.random(3000) < np.array([[0.02, 0.3], [0.3, 0.98]])[a, b]
    return pd.DataFrame({"a": a, "b": b, "y": y})[list(order)].astype("category")


@pytest.mark.parametrize("criterion", ["bdeu", "bic"])
@pytest.mark.parametrize("order", ["aby", "yab", "ayb"])
def test_hill_climbing_finds_a_collider_in_any_column_order(order, criterion):
    learned = learned_of(collider(order), **HILL_CLIMBING, criterion=criterion)
    assert sorted(learned.model.arcs) == [("a", "y"), ("b", "y")]
    (steps,) = learned.trace.steps
    assert (np.diff(steps) > 1e-6).all()


def test_a_step_sideways_keeps_to_the_constraints():
    for constraint in ({"required_arcs": [("y", "a")]}, {"forbidden_arcs": [("a", "y")]}):
        arcs = learned_of(collider("yab"), **HILL_CLIMBING, criterion="bdeu", **constraint).model.arcs
        assert ("y", "a") in arcs


@pytest.mark.parametrize("seed", range(4))
def test_steps_sideways_never_end_lower(seed, monkeypatch):
    frame = linked_table(seed, 600, 12, 3)
    learned = learned_of(frame, **HILL_CLIMBING, criterion="bdeu")
    data, families = coded_of(frame).data, enumerate(learned.model.members[0].parts[0].cpts)
    score = sum(book.family_score(data.codes, data.sizes, c, cpt.parents, "bdeu") for c, cpt in families)
    monkeypatch.setattr(search, "SCORE_EQUIVALENT", ())
    assert learned.trace.score == pytest.approx(score)
    assert score > learned_of(frame, **HILL_CLIMBING, criterion="bdeu").trace.score - 1e-6


def test_reused_work_gives_the_same_model():
    frame = linked_table(1, 400, 12)
    training = training_of(frame)
    for delta in (0.05, 0, 0.001, 0.01):
        again = learn(training, CCBNSettings(delta=delta, calibrate=False))
        assert again.model.arcs == learned_of(frame, delta=delta).model.arcs


def test_restarts_keep_the_best_score():
    trace = learned_of(linked_table(2, 500, 14), restarts=6, lookahead=1).trace
    assert len(trace.steps) == 6
    assert trace.score == max(steps[-1] for steps in trace.steps)


def test_a_tied_arc_runs_from_the_earlier_column():
    frame = pd.DataFrame({"a": list("xz") * 20, "y": list("pq") * 20})
    assert learned_of(frame, start="empty").model.arcs == [("a", "y")]


def test_restarts_reach_the_best_of_all_graphs():
    frame = linked_table(5, 300, 4)
    data = coded_of(frame).data
    family = cache(lambda child, parents: book.family_score(data.codes, data.sizes, child, parents, "bayes"))
    best = max(
        sum(
            max(
                family(child, parents) for k in range(place + 1) for parents in combinations(order[:place], k)
            )
            for place, child in enumerate(order)
        )
        for order in permutations(range(4))
    )
    assert learned_of(frame, delta=0, restarts=10).trace.score == pytest.approx(best)


def test_max_parents_holds():
    network = learned_of(linked_table(3, 2000, 10), max_parents=1).model.members[0].parts[0]
    assert max(len(cpt.parents) for cpt in network.cpts) == 1


@pytest.mark.parametrize("noise", [20, 40])
def test_xor_among_noise_is_solved(noise):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.integers(2, size=(2500, noise + 2))).add_prefix("x")
        a, b = rng.choice(X.columns, 2, replace=False)
        truth = X[a] ^ X[b]
        y = truth ^ (rng.random(len(X)) < 0.05)
        learner = CCBN(random_state=seed, calibrate=False).fit(X[:2000], y[:2000])
        assert (learner.predict(X[2000:]) == truth[2000:]).mean() > 0.99, seed


def test_no_pair_is_rescued_from_noise():
    frame = pd.DataFrame(np.random.default_rng(0).integers(2, size=(500, 80))).add_prefix("x")
    assert learned_of(frame).trace.rescued == ()


def test_a_search_of_any_depth_can_be_cancelled():
    searching = []

    def listener(_done, stage):
        searching.extend([stage] * (stage == "Searching"))
        if len(searching) > 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        learn(
            training_of(linked_table(0, 300, 20)),
            CCBNSettings(beam_width=50, lookahead=10),
            Progress(listener),
        )


def test_a_calibrated_search_of_a_wide_table_keeps_the_strongest_findings(monkeypatch):
    monkeypatch.setattr("workbench.core.learning.learn._WIDE", 50)
    monkeypatch.setattr("workbench.core.learning.learn._FEWEST_SCREENED", 10)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.choice(["a", "b"], (40, 60))).add_prefix("x")
    frame["y"] = np.where(np.arange(40) < 2, "a", frame["x59"])
    screened, published = (learned_of(frame, "ccbn", calibrate=each) for each in (True, False))
    assert [len(each.model.members[0].variables) - 1 for each in (screened, published)] == [40, 60]
    assert [notice.kind for notice in screened.notices] == ["too_wide"] and not published.notices
    assert {"x59", "y"} in map(set, screened.model.arcs)
