import math

import numpy as np
import pandas as pd
import pytest

from tests.support import by_the_book as book
from tests.support.tables import coded_of, linked_table
from workbench.core.learning.counting import cross, family_counts, groups, pack, tabulate
from workbench.core.learning.family_scores import CRITERIA, new_scorer, score_neighbours
from workbench.core.progress import SILENT


def scores_of(data, criterion, child, parents):
    others = [node for node in range(len(data.sizes)) if node != child and node not in parents]
    scores = np.full(len(data.sizes), np.nan)
    score_neighbours(
        data,
        new_scorer(CRITERIA.index(criterion)),
        child,
        np.array(parents, int),
        np.array(others, int),
        scores,
    )
    return scores


def test_worked_bayes_score():
    data = pack(np.array([[0, 0, 0, 1]], np.uint8), [2])
    assert scores_of(data, "bayes", 0, [])[0] == pytest.approx(math.log(5 / 128)) == pytest.approx(-3.242592)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize(
    ("seed", "rows", "most_states"), [(0, 30, 4), (1, 400, 3), (2, 300, 12), (3, 20_000, 2)]
)
def test_scores_agree_with_the_formula(criterion, seed, rows, most_states):
    data = coded_of(linked_table(seed, rows, 12 if most_states > 4 else 5, most_states)).data
    for child, parents in [(0, []), (4, [1]), (2, [0, 3])]:
        for other, score in enumerate(scores_of(data, criterion, child, parents)):
            family = sorted(set(parents) ^ {other} - {child})
            expected = book.family_score(data.codes, data.sizes, child, family, criterion)
            assert score == pytest.approx(expected, rel=1e-11)


def test_a_variable_may_have_more_states_than_a_word_has_bits():
    rng = np.random.default_rng(0)
    data = pack(rng.integers(0, [[3], [150]], (2, 900)).astype(np.uint8), [3, 150])
    assert scores_of(data, "k2", 0, [])[1] == pytest.approx(
        book.family_score(data.codes, data.sizes, 0, [1], "k2")
    )


def test_a_table_too_large_is_never_built():
    data = pack(np.zeros((4, 10), np.uint8), [60] * 4)
    assert scores_of(data, "bayes", 0, [1])[2:].tolist() == [-np.inf, -np.inf]


@pytest.mark.parametrize("cells", [1, 100])
def test_counts_do_not_overflow(cells):
    counts = tabulate(
        np.full((1, 300_000), 5, np.uint64), np.zeros(300_000, np.int32), cells, np.empty(0, np.int32)
    )
    assert counts[0, :4].tolist() == [300_000, 0, 300_000, 0]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("parts", [1, 3])
def test_variables_counted_together_have_their_own_counts(parts, weighted):
    rng, sizes = np.random.default_rng(parts), [2, 3, 2, 70, 4, 2, 3]
    codes = np.array([rng.choice(k, 30_000, p=rng.dirichlet([0.5] * k)) for k in sizes], np.uint8)
    weights = rng.integers(1, 300, 30_000) if weighted else None
    data = pack(codes, sizes, weights)
    runs = groups(data, parts, len(sizes))
    assert len(runs) < len(sizes)
    tables = [table for run in runs for table in cross(data, run, parts)]
    for a, b in np.ndindex(len(sizes), len(sizes)):
        shape = 3, sizes[a], sizes[b]
        expected = np.bincount(np.ravel_multi_index(codes[[-1, a, b]], shape), weights, math.prod(shape))
        expected = expected.reshape(parts, -1, *shape[1:]).sum(axis=1)
        assert np.array_equal(tables[a][..., data.lanes[b] : data.lanes[b] + sizes[b]], expected)
        assert np.array_equal(family_counts(data, b, np.array([a])), expected.sum(axis=0))


@pytest.mark.parametrize("seed", range(3))
def test_information_agrees_with_entropies(seed):
    coded = coded_of(linked_table(seed, 150, 14, 9))
    codes = coded.data.codes
    expected = [[book.information(a, b) for b in codes] for a in codes]
    np.testing.assert_allclose(coded.information(SILENT, by_outcome=False)[0], expected, atol=1e-10)
    part = codes[:, codes[-1] == 1]
    expected = [[book.information(a, b) for b in part] for a in part]
    np.testing.assert_allclose(coded.information(SILENT, by_outcome=True)[1], expected, atol=1e-10)


def test_probabilities_add_a_half_to_each_cell():
    coded = coded_of(pd.DataFrame({"a": list("xxxz"), "y": list("ppqq")}))
    np.testing.assert_allclose(coded.table(1, [0]).probabilities, [[2.5 / 4, 1.5 / 4], [0.5 / 2, 1.5 / 2]])
