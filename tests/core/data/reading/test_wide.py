"""Columns that are typed many at a time come out as they do one at a time."""

import numpy as np
import pandas as pd
import pytest

from workbench.core.data.reading.reader import read_pasted

POOLS = [
    ["1", "2", "-3", "0"],
    ["1.5", "2.25", "", "1e-05"],
    ["1.5", "NA", "3"],
    ["345.1", "345.10", "401.9"],
    ["008", "8", "41"],
    ["19890330", "19900101", "19751224", "19800229", "20010911", "19991231", "19660606"],
    ["AA", "AG", "GG", ""],
    ["A/G", "G/G"],
    ["Yes", "yes", "no"],
    ["None", "Mild", "NA"],
    ["<5", "7", "9", "12", "30"],
    ["1.234", "987"],
    [" 1", "2 ", "?"],
    [""],
]


@pytest.mark.parametrize("separator", ["\t", ","])
def test_a_wide_table_reads_as_its_narrow_parts_do(separator):
    rng = np.random.default_rng(0)
    narrow = pd.DataFrame({f"c{at}": rng.choice(pool, 60) for at, pool in enumerate(POOLS)})
    wide = pd.concat([narrow.add_suffix(suffix) for suffix in ("", "b", "c", "d")], axis=1)
    one, many = (read_pasted(table.to_csv(index=False, sep=separator)) for table in (narrow, wide))
    pd.testing.assert_frame_equal(many.frame[list(one.frame)], one.frame)
    assert [many.schema.column(name) for name in narrow] == [one.schema.column(name) for name in narrow]
