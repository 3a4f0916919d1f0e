import math

import numpy as np
import pandas as pd
import pytest

from tests.core.diagnosis.worded import diagnose
from tests.support.clinic import flu_model
from workbench.core.data.values import parse_pair
from workbench.core.errors import WorkbenchError

FLU = flu_model()


@pytest.mark.parametrize(
    ("given", "read"),
    [
        ({"temp": "38,5"}, {"temp": "38.5"}),
        ({"temperature": " 38.5 °C "}, {"temp": "38.5"}),
        ({"TEMP": np.float32(38.5)}, {"temp": "38.5"}),
        ({"cough": " Wet"}, {"cough": "wet"}),
        ({"cough": "moist"}, {"cough": "wet"}),
        ({"cough": "None"}, {"cough": "none"}),
        ({"crp": "0,125"}, {"crp": "0.125"}),
        (pd.Series({"temp": 39, "cough": None}), {"temp": "39"}),
    ],
)
def test_values_as_people_type_them(given, read):
    assert diagnose(FLU, given).findings == read


@pytest.mark.parametrize("value", [None, math.nan, pd.NA, "", "  ", "?", "n/a", 99, "99,0"])
def test_ways_to_say_unknown(value):
    result = diagnose(FLU, {"temp": value})
    assert not result.influences and result.probabilities["yes"] == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"cough": "barking"}, "'barking'. Its values are 'dry', 'none' and 'wet'"),
        ({"cough": 1}, "cannot be '1'"),
        ({"cough": "not recorded"}, "Leave it out"),
        ({"crp": "not recorded"}, "takes a number"),
        ({"temp": "3o"}, "Temperature takes a number in °C"),
        ({"temp": "101 kg"}, "takes a number in °C, and 'kg'"),
        ({"crp": ">ULN"}, "reference range"),
        ({"crp": "3xULN"}, "reference range"),
        ({"crp": "120-80"}, "is two"),
        ({"temp": "-"}, "takes a number"),
        ({"temp": math.inf}, "takes a number"),
        ({"temp": True}, "takes a number"),
        ({"temp": range(38, 40)}, "one value"),
        ({"crp": "1,200"}, r"Type 1200 or 1\.2"),
        ({"crp": "1,200.5"}, "takes a number"),
        ({"couhg": "wet"}, "Did you mean 'cough'.*sex, cough, temp, crp and height"),
        ({"flu": "yes"}, "is the outcome"),
        ({"temp": 38, "Temperature": 39}, "given twice"),
        ([("temp", 38)], "dictionary"),
    ],
)
def test_a_typo_is_an_error(given, cause):
    with pytest.raises(WorkbenchError, match=cause):
        diagnose(FLU, given)


@pytest.mark.parametrize(
    ("text", "pair"),
    [
        ("120-80", ("120", "80")),
        ("135 – 85 mmHg", ("135 mmHg", "85 mmHg")),
        ("80-120", None),
        ("120-14", None),
    ],
)
def test_a_falling_pair_with_a_dash_is_a_pressure_and_a_range_is_not(text, pair):
    assert parse_pair(text) == pair


def test_a_number_is_never_a_state_index():
    with pytest.raises(WorkbenchError, match="too far outside"):
        diagnose(FLU, {"temp": 1})
    result = diagnose(FLU, {"temp": 30})
    assert result.probabilities == diagnose(FLU, {"temp": 36}).probabilities
    assert [caution.kind for caution in result.cautions] == ["out_of_range"]
    assert "35 to 42 °C" in result.cautions[0].message


def test_a_cut_belongs_to_the_interval_above():
    assert diagnose(FLU, {"temp": 38}).predicted == "yes"
    assert diagnose(FLU, {"temp": math.nextafter(38, 0)}).predicted == "no"
