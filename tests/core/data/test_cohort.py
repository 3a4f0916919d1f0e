import numpy as np
import pandas as pd
import pytest

from workbench.core.data.coding import encode, fit_variable
from workbench.core.data.column import read_column
from workbench.core.data.identifiers import looks_like_identifier
from workbench.core.data.preparation import prepare
from workbench.core.data.schema import ColumnSettings, Schema
from workbench.core.data.variable import POOLED, UNKNOWN
from workbench.core.errors import WorkbenchError

RNG = np.random.default_rng(0)


def column(cells, name="x", **settings):
    return read_column(pd.Series(cells, name=name), ColumnSettings(**settings))


def test_spellings_are_one_label_and_none_is_a_label():
    read = column(["yes ", "Yes", "Yes", "None", "", None, "?"])
    assert read.labels == ("None", "Yes")
    assert read.codes.tolist() == [1, 1, 1, 0, -1, -1, -1]


def test_genotypes_stay_apart():
    assert column(["AA", "Aa", "aa", "Aa"]).labels == ("AA", "Aa", "aa")


def test_a_few_texts_among_numbers_are_gaps_and_are_named():
    read = column([*map(str, range(20)), "clotted", "n/a", "7,5", "999"], gap_codes=("999",))
    assert read.stray == ("clotted",)
    np.testing.assert_array_equal(read.numbers[-4:], [np.nan, np.nan, 7.5, np.nan])


@pytest.mark.parametrize(
    "cells", [["0", "1", "2", "3+"] * 9, [*map(str, range(200)), "V57", "V58", "E88", "E90"]]
)
def test_codes_are_labels(cells):
    assert not column(cells).is_number


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("x", np.arange(50), True),
        ("x", RNG.permutation(50) + 1000, True),
        ("x", [f"case {n}" for n in range(50)], True),
        ("PatientID", np.arange(400) // 20 * 977, True),
        ("mrn", RNG.integers(10**6, 10**7, 50), True),
        ("x", [f"Mrs {n // 5}" for n in range(500)], True),
        ("Phone", RNG.integers(10**8, 10**9, 50), True),
        ("x", [f"diagnosis {n}" for n in RNG.zipf(1.3, 500) % 200], False),
        ("minutes on phone", RNG.integers(300, size=100), False),
        ("FeNO", RNG.integers(5, 120, 100), False),
        ("ID2", RNG.integers(900, size=100), False),
        ("platelets", RNG.choice(400_000, 50, replace=False), False),
        ("weight", np.sort(RNG.normal(70, 9, 50)), False),
        ("admission_type_id", np.arange(400) % 8, False),
        ("pulse", [60, 72, 95], False),
    ],
)
def test_identifiers(name, cells, expected):
    assert looks_like_identifier(column(cells, name)) == expected


def test_rare_labels_are_pooled_and_one_patients_label_is_not_kept():
    variable = fit_variable(column(["common"] * 50 + [f"rare {n}" for n in range(25)] * 2 + ["Mrs Smith"]))
    assert (variable.labels, variable.counts) == (("common", POOLED), (50, 51))
    assert variable.state_of("rare 3") == 1
    assert "Smith" not in repr(variable)


def test_raw_cases_are_coded_as_the_training_rows_were():
    cough = fit_variable(
        column(["dry", "wet", "moist", "9"], "cough", merges={"moist": "wet"}, gap_codes=("9",))
    )
    pulse = fit_variable(column([60, 72, 95], "pulse"), (80.0,))
    cases = pd.DataFrame(
        {"pulse": ["2", "80", "8O", "1,200"], "cough": ["MOIST", "9", "barking", "not recorded"]}
    )
    encoded = encode(cases, [cough, pulse])
    assert encoded.evidence.states.tolist() == [[1, 0], [UNKNOWN, 1], [UNKNOWN, UNKNOWN], [UNKNOWN, UNKNOWN]]
    assert np.argwhere(encoded.unusable).tolist() == [[2, 0], [2, 1], [3, 1]]
    assert np.argwhere(encoded.out_of_range).tolist() == [[0, 1]]
    assert encode(cases[["cough"]], [cough, pulse]).absent == ("pulse",)
    with pytest.raises(WorkbenchError, match="none of the model's columns"):
        encode(pd.DataFrame({"other": [1]}), [cough, pulse])


def test_rows_and_values_with_no_outcome_are_left_out():
    y = pd.Categorical(["sick", None, "healthy", "healthy"], ["sick", "unused", "healthy"])
    cohort = prepare(pd.DataFrame({"a": list("xyxy"), "y": y}), Schema(target="y"))
    assert (cohort.outcome.labels, cohort.positive) == (("healthy", "sick"), "sick")
    assert (cohort.rows.tolist(), cohort.y.tolist()) == ([0, 2, 3], [1, 0, 0])
    assert [notice.kind for notice in cohort.notices] == ["no_outcome", "empty_outcome"]


def test_duplicates_can_be_dropped():
    frame = pd.DataFrame({"a": list("xxyy"), "y": list("pppq")})
    assert prepare(frame, Schema(target="y", drop_duplicates=True)).rows.tolist() == [0, 2, 3]


def test_an_unknown_outcome_is_named():
    with pytest.raises(WorkbenchError, match="no column 'dx'"):
        prepare(pd.DataFrame({"a": [1], "y": [1]}), Schema(target="dx"))
