"""Bootstrap arc strength, direction and the averaged network."""

from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest

from workbench import Study, WorkbenchError
from workbench.core.data.weights import Weights
from workbench.core.evaluation.stability import ArcStrength, Stability, resample
from workbench.core.model.equivalence import reversible_arcs


def table(rows=600, seed=0):
    """a → ill ← b, ill → sign, and x – y apart from them."""
    rng = np.random.default_rng(seed)
    a, b, x, noise = rng.random((4, rows)) < 0.5
    ill = rng.random(rows) < 0.05 + 0.45 * a + 0.45 * b
    sign, y = (cause ^ (rng.random(rows) < 0.25) for cause in (ill, x))
    return pd.DataFrame({"a": a, "b": b, "sign": sign, "x": x, "y": y, "noise": noise, "ill": ill})


def by_pair(result):
    return {"".join(sorted(arc.pair)): arc for arc in result.arcs}


def colliders(arcs):
    linked = {frozenset(arc) for arc in arcs}
    pairs = combinations(sorted(arcs), 2)
    return {(a, b, c) for (a, c), (b, same) in pairs if c == same and frozenset((a, b)) not in linked}


@pytest.mark.parametrize("seed", range(60))
def test_reversible_arcs_agree_with_listing_every_equivalent_network(seed):
    rng = np.random.default_rng(seed)
    arcs = {pair for pair in combinations(range(5), 2) if rng.random() < 0.65}
    fixed = {arc for arc in sorted(arcs) if rng.random() < 0.2}
    networks = (
        {(a, b) if order[a] < order[b] else (b, a) for a, b in arcs} for order in permutations(range(5))
    )
    alike = [other for other in networks if fixed <= other and colliders(other) == colliders(arcs)]
    assert reversible_arcs(arcs, fixed) == {arc for other in alike for arc in arcs - other}


def test_true_arcs_are_strong_and_only_a_collider_has_a_direction():
    result = Study.open(table(1500), target="ill").stability(resamples=30, criterion="bic", restarts=5)
    assert {arc.pair for arc in result.averaged(0.8)} - {("x", "y"), ("y", "x")} == {
        ("a", "ill"),
        ("b", "ill"),
        ("ill", "sign"),
    }
    found = by_pair(result)
    assert len(found) == len(result.arcs)
    assert found["aill"].direction > 0.8
    assert (found["xy"].strength, found["xy"].direction) == (1, pytest.approx(0.5, abs=0.15))
    assert result.to_dict()["arcs"][0].keys() >= {"from", "to", "strength", "direction"}


def test_tiers_give_a_direction():
    result = Study.open(table(), target="ill").stability(resamples=5, tiers=[["y"], ["x"]])
    assert by_pair(result)["xy"] == ArcStrength("y", "x", 1, 1)


def test_fbc_has_the_arcs_that_its_trees_use():
    found = by_pair(Study.open(table(1500), target="ill").stability("fbc", resamples=10))
    assert found["xy"].strength == found["illsign"].strength == 1
    assert all(arc.strength < 0.5 for name, arc in found.items() if "noise" in name and "ill" not in name)


def test_a_patients_rows_are_resampled_together():
    frame = table(40).loc[np.repeat(range(40), 3)].reset_index(names="patient")
    cohort = Study.open(frame, target="ill", group="patient", drop_duplicates=False).cohort
    drawn = np.bincount(resample(cohort, np.random.default_rng(0)).rows, minlength=120).reshape(40, 3)
    assert (drawn == drawn[:, :1]).all()
    assert drawn.sum() == 120
    assert {0, 2} <= set(drawn[:, 0])


def test_a_counted_rows_patients_are_resampled_one_by_one():
    cohort = Study.open(table(40), target="ill").cohort
    drawn = resample(cohort.weighed(np.arange(40), Weights(np.full(40, 400))), np.random.default_rng(0))
    assert drawn.patients == 16_000
    assert drawn.weights.counts.std() == pytest.approx(20, rel=0.3)


def test_the_averaged_network_turns_the_least_sure_arc_of_a_cycle():
    arcs = ArcStrength("a", "b", 1, 0.6), ArcStrength("b", "c", 0.9, 0.9), ArcStrength("c", "a", 0.7, 0.8)
    stability = Stability(arcs, 10, None, None)
    assert [arc.pair for arc in stability.averaged(0.5)] == [("b", "a"), ("b", "c"), ("c", "a")]
    assert [arc.pair for arc in stability.averaged(0.8)] == [("a", "b"), ("b", "c")]


def test_threads_do_not_change_the_result(monkeypatch):
    study, found = Study.open(table(200), target="ill"), []
    for threads in "13":
        monkeypatch.setenv("WORKBENCH_THREADS", threads)
        found.append(study.stability(resamples=6).to_dict())
    assert found[0] == found[1]


@pytest.mark.parametrize(
    ("options", "words"),
    [({"learner": "tan"}, "CCBN and FBC"), ({"resamples": 0}, "from 2"), ({"threshold": 50}, "from 0 to 1")],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(WorkbenchError, match=words):
        Study.open(table(50), target="ill").stability(**options)
