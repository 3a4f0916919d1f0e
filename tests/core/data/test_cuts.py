import math

import numpy as np
import pandas as pd
import pytest

from tests.support.by_the_book import entropy
from workbench.core.data.column import read_column
from workbench.core.data.cuts import cut_points, round_between, rounded_span
from workbench.core.data.schema import ColumnSettings
from workbench.core.data.variable import interval_labels


def cuts_of(numbers, y=None, **settings):
    y = np.zeros(len(numbers), np.uint8) if y is None else np.asarray(y, np.uint8)
    return cut_points(
        read_column(pd.Series(numbers), ColumnSettings(kind="number", **settings)), y, int(y.max()) + 1
    )


def fayyad_irani(x, y):
    """The least value above each cut."""
    splits = [(sum(side.mean() * entropy(y[side]) for side in (x < v, x >= v)), v) for v in np.unique(x)[1:]]
    if not splits:
        return []
    within, value = min(splits, key=lambda split: round(split[0], 10))
    low, high = x < value, x >= value
    whole, left, right = (len(set(part)) * entropy(part) for part in (y, y[low], y[high]))
    cost = math.log2(len(x) - 1) + math.log2(3 ** len(set(y)) - 2) - whole + left + right
    if entropy(y) - within <= max(cost / len(x), 1e-12):
        return []
    return [*fayyad_irani(x[low], y[low]), value, *fayyad_irani(x[high], y[high])]


@pytest.mark.parametrize("seed", range(10))
def test_mdl_agrees_with_the_plain_rule(seed):
    rng = np.random.default_rng(seed)
    x = rng.integers(60, size=300).astype(float)
    y = np.where(rng.random(300) < seed / 12, rng.integers(3, size=300), x // 13 % 3).astype(int)
    cuts = cuts_of([*x, np.nan], [*y, 0])
    assert [x[x >= cut].min() for cut in cuts] == fayyad_irani(x, y)


def test_fewer_intervals_than_asked():
    assert cuts_of([0, 0, 0, 1, 1], cut_method="frequency", intervals=4) == (1,)
    assert cuts_of([3, 3, 3], cut_method="width") == cuts_of([np.nan] * 3, cut_method="frequency") == ()


def test_equal_frequency_and_width():
    assert cuts_of(range(100), cut_method="frequency", intervals=4) == (25, 50, 75)
    assert cuts_of([0, 1, 2, 100], cut_method="width", intervals=4) == (25, 50, 75)


@pytest.mark.parametrize(
    ("low", "high", "cut"), [(44, 45, 45), (6.1, 6.2, 6.2), (1, 100, 50), (0, 10, 5), (130, 151, 140)]
)
def test_cuts_are_round(low, high, cut):
    assert round_between(low, high) == cut


def test_a_cut_always_parts_its_neighbours():
    rng = np.random.default_rng(0)
    for low in (rng.normal(size=2000) * 10.0 ** rng.integers(-12, 12, 2000)).tolist():
        high = max(low + abs(low) * 10.0 ** rng.uniform(-17, 2), math.nextafter(low, math.inf))
        assert low < round_between(low, high) <= high


def test_intervals_and_ranges_read_as_people_write_them():
    assert interval_labels((45.0, 60.5)) == ("under 45", "45 to 60.5", "60.5 and over")
    assert rounded_span(36.23, 41.47) == (36, 42)
