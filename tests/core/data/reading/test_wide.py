"""Columns that are typed many at a time come out as they do one at a time."""

import numpy as np
import pandas as pd
import pytest

from workbench.core.data.reading.options import ReadOptions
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
    ["NA", "NULL"],
    ["2.5", "NaN", "NULL", ".", "\\N", "#NULL!"],
    ["4100", "5200.5", "91000"],
    [str(day) for day in range(44_001, 44_030)],
    ["1,3", "2", "1", "3", "2,3", "1,2"],
    ["0,25", "1,5", "1,234", "7", "NA"],
    ["0/0", "0/1", "1/1", "./."],
    ["type 1", "sévère", "se\u0301ve\u0300re", "无", "?"],
    ["inf", "Infinity", "nan"],
    ["Jan 5 2020", "Feb 6 2021"],
    ["a", "b", "Err:502"],
]


@pytest.mark.parametrize(("separator", "decimal"), [("\t", None), (",", None), (";", ",")])
def test_a_wide_table_reads_as_its_narrow_parts_do(separator, decimal):
    rng = np.random.default_rng(0)
    narrow = pd.DataFrame({f"c{at}": rng.choice(pool, 60) for at, pool in enumerate(POOLS)})
    wide = pd.concat([narrow.add_suffix(suffix) for suffix in ("", "b", "c", "d")], axis=1)
    options = ReadOptions(decimal=decimal)
    one, many = (read_pasted(table.to_csv(index=False, sep=separator), options) for table in (narrow, wide))
    pd.testing.assert_frame_equal(many.frame[list(one.frame)], one.frame)
    assert [many.schema.column(name) for name in narrow] == [one.schema.column(name) for name in narrow]


def test_a_rounded_negative_zero_is_no_code():
    frame = read_pasted("change,ill\n" + "0.0,no\n-0.0,yes\n0.25,no\n-1.5,yes\n" * 5).frame
    assert frame["change"].tolist() == [0, 0, 0.25, -1.5] * 5
