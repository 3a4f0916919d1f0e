import numpy as np
import pytest

from tests.core.evaluation.patients import ILL, validate
from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.validation.subgroups import break_down


@pytest.fixture(scope="module")
def found(clinic):
    frame = clinic.assign(ward=["east"] * 238 + ["isolation"] * 2, name=[f"person {n}" for n in range(240)])
    return validate(frame, schema=ILL.edit("ward", role="excluded"), threshold=0.3)


def test_each_subgroup_is_measured_on_its_own_rows(found, clinic):
    called = found.predictions["ccbn"].probabilities[0, :, 1] >= 0.3
    for group in break_down(found, "sex").subgroups:
        cases = (clinic["sex"] == group.label) & (clinic["ill"] == "yes")
        assert (group.rows, group.cases) == ((clinic["sex"] == group.label).sum(), cases.sum())
        assert group.estimates["sensitivity"].value == pytest.approx(called[cases].mean())


def test_a_number_is_cut_into_thirds_and_gaps_stand_apart(found, clinic):
    *thirds, gaps = break_down(found, "fever").subgroups
    assert (gaps.label, gaps.rows) == ("not recorded", clinic["fever"].isna().sum())
    assert [group.rows for group in thirds] == pytest.approx(np.full(3, (240 - gaps.rows) / 3), abs=10)


def test_an_unused_column_will_do_and_tiny_subgroups_are_withheld(found):
    breakdown = break_down(found, "ward")
    assert ([group.label for group in breakdown.subgroups], breakdown.left_out) == (["east"], 2)


@pytest.mark.parametrize(("name", "words"), [("name", "240 values"), ("bed", "no column 'bed'")])
def test_unfit_columns_are_refused(found, name, words):
    with pytest.raises(WorkbenchError, match=words):
        break_down(found, name)
