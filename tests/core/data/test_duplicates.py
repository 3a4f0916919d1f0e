import numpy as np
import pandas as pd
import pytest

from workbench.core.data.duplicates import repeated_rows
from workbench.core.data.preparation import prepare
from workbench.core.data.schema import Schema


@pytest.mark.parametrize("copies", [1, 2])
def test_a_large_sorted_table_has_duplicates_only_when_pasted_twice(copies):
    cells = np.random.default_rng(0).integers(2, size=(30_000, 23))
    frame = pd.DataFrame(np.tile(cells, (copies, 1)), columns=[*"abcdefghijklmnopqrstuv", "ill"])
    notices = prepare(frame.sort_values(list(frame)), Schema(target="ill")).notices
    assert any(notice.kind == "duplicates" for notice in notices) == (copies == 2)


@pytest.mark.parametrize("values", [2, 100, 10**6])
def test_rows_that_differ_in_any_one_cell_are_told_apart(values):
    codes = np.tile(np.random.default_rng(0).integers(-1, values, 200, np.int32), (202, 1))
    codes[range(200), range(200)] += 1
    assert np.flatnonzero(repeated_rows(codes.T, 202)).tolist() == [201]
