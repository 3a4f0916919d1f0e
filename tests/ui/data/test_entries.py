import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.core.data.preparation import prepare
from workbench.core.data.schema import Schema
from workbench.core.errors import WorkbenchError
from workbench.ui.pages.data import changes
from workbench.ui.pages.data.entries import codes_text, parse_codes, parse_cuts
from workbench.ui.pages.data.profile import profile


@pytest.mark.parametrize(
    ("text", "decimal_comma", "cuts"),
    [
        ("140; 120", False, (120, 140)),
        ("120, 140,", False, (120, 140)),
        ("1,2,3", False, (1, 2, 3)),
        ("5.7,6.5", False, (5.7, 6.5)),
        ("5,7 6,5", True, (5.7, 6.5)),
        (" ", False, ()),
    ],
)
def test_typed_cuts(text, decimal_comma, cuts):
    assert parse_cuts(text, decimal_comma) == cuts


@pytest.mark.parametrize(("text", "cause"), [("120,140", "one cut or two"), ("14o", "'14o' is not a number")])
def test_unclear_cuts_are_refused(text, cause):
    with pytest.raises(WorkbenchError, match=cause):
        parse_cuts(text, False)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text('a1 ,;"', min_size=1).map(str.strip).filter(bool), unique=True), st.booleans())
def test_gap_codes_read_back_as_shown(codes, decimal_comma):
    assert parse_codes(codes_text(codes), decimal_comma) == tuple(codes)


def test_labels_move_as_a_block_and_stop_at_the_ends():
    assert changes.moved("abcd", "bc", -1) == tuple("bcad")
    assert changes.moved("abcd", "ad", 1) == tuple("bacd")


@pytest.mark.parametrize("seed", range(6))
def test_a_profile_counts_every_row_once(seed):
    rng = np.random.default_rng(seed)
    values = np.round(rng.lognormal(0, 1 + seed % 2, 500) * 10.0 ** (seed - 2), 4 - seed)
    values[:20] = np.nan
    frame = pd.DataFrame({"x": values, "y": rng.choice(["a", "b", "c"], 500)})
    schema = Schema(target="y").edit("x", cut_method="frequency", role="finding")
    found = profile(frame["x"], schema.column("x"), prepare(frame, schema))
    intervals = pd.cut(frame["x"], [-np.inf, *found.cuts, np.inf], right=False)
    assert found.counts.tolist() == pd.crosstab(intervals, frame["y"]).to_numpy().tolist()
    assert found.bins.sum(axis=1).tolist() == np.histogram(values[20:], found.edges)[0].tolist()
    assert (found.gaps, found.bins.sum() + found.beyond) == (20, 480)
    assert found.beyond <= 6
