import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from workbench.core.data.duplicates import repeated_rows
from workbench.core.data.notices.review import review
from workbench.core.data.preparation import prepare
from workbench.core.data.reading.reader import read_pasted
from workbench.core.data.schema import Schema

ROWS = 400
OUTCOME = Schema(target="ill")
ILL = np.arange(ROWS) % 2


def table(**columns):
    """An honest table, with these columns added."""
    rng = np.random.default_rng(0)
    honest = {"urea": (rng.normal(6, 1, ROWS) + ILL).round(4), "ill": np.where(ILL, "yes", "no")}
    return read_pasted(pd.DataFrame(honest | columns).to_csv(index=False))


def every(*values):
    return np.resize(np.repeat(np.array(values, object), 2), ROWS)  # in pairs, so unrelated to the outcome


def of_kind(kind, source, schema=OUTCOME):
    return [notice for notice in review(source, schema) if notice.kind == kind]


def test_an_honest_table_has_no_notices():
    assert review(table(sex=every("female", "male")), OUTCOME) == []


FAULTS = {
    "constant": (every("a"), "one value"),
    "empty": (every(None), "is empty"),
    "mostly_empty": (every("a", "b", *[None] * 8), "80%"),
    "gap_code": (every(*range(60, 99), 999), "999 in 10 rows"),
    "gap_label": (every("NA", "K"), "'NA' (200 rows)"),
    "integer_codes": (every(1, 2, 3, 4), "codes for labels"),
    "no_cut": (every(*np.arange(20) / 4), "no clear link"),
    "leak": (np.where(ILL, "treated", "sent home"), "100%"),
    "mixed": (every(250.1, 401, 428, 530, 780, 786, "V45", "V58", "E888", "E885"), "labels"),
}


@pytest.mark.parametrize("kind", FAULTS)
def test_each_fault_is_named_and_its_remedy_ends_it(kind):
    values, words = FAULTS[kind]
    source = table(x=values)
    (notice,) = of_kind(kind, source)
    assert notice.column == "x" and words in notice.message
    assert not of_kind(kind, source, notice.remedy.apply(OUTCOME))


@pytest.mark.parametrize("kind", sorted(FAULTS.keys() - {"no_cut", "leak"}))
def test_notices_come_before_an_outcome_is_chosen(kind):
    assert of_kind(kind, table(x=FAULTS[kind][0]), Schema())


def test_a_numeric_or_many_class_leak_is_found_with_its_recodings():
    pattern = 2 * (np.arange(ROWS) // 2 % 5) + ILL
    source = table(
        pattern=[f"p{n}" for n in pattern], is_three=pattern == 3, score=ILL * 5 + every(0.1, 0.7, 1.3)
    )
    schema = OUTCOME
    for notice in of_kind("leak", source):
        assert notice.serious
        schema = notice.remedy.apply(schema)
    assert [column.name for column in prepare(source.frame, schema).findings] == ["urea"]


def test_duplicates_are_counted_and_can_be_left_out():
    urea = np.arange(ROWS) % 300 / 7
    source = table(urea=urea, a=urea * 3 % 5, b=urea * 7 % 11)
    (notice,) = of_kind("duplicates", source)
    assert "100 rows" in notice.message and notice.serious
    assert len(prepare(source.frame, notice.remedy.apply(OUTCOME))) == 300


def test_a_table_pasted_under_itself_is_half_duplicates():
    once = table(a=np.arange(ROWS) % 37 / 3).frame
    assert (
        "400 rows"
        in of_kind("duplicates", read_pasted(pd.concat([once, once]).to_csv(index=False)))[0].message
    )


def test_rows_that_agree_by_chance_are_not_duplicates():
    assert not of_kind("duplicates", table(urea=every("high", "low")))


@pytest.mark.parametrize("width", [3, 40])
def test_repeated_rows_agrees_with_pandas(width):
    rng = np.random.default_rng(width)
    codes = rng.integers(-1, 2, (200, width), np.int8)[rng.integers(200, size=300)]
    assert (repeated_rows(codes.T, 300) == pd.DataFrame(codes).duplicated()).all()


def test_rows_with_different_ids_are_not_duplicates():
    urea = np.arange(ROWS) % 300 / 7
    source = table(urea=urea, a=urea * 3 % 5, b=urea * 7 % 11, ticket=[f"T{n}" for n in range(ROWS)])
    for schema in (OUTCOME, OUTCOME.edit("ticket", role="excluded")):
        assert not of_kind("duplicates", source, schema)
        assert len(prepare(source.frame, replace(schema, drop_duplicates=True))) == ROWS


def test_a_rare_outcome_can_be_left_out():
    source = table(ill=["odd", *np.where(ILL, "yes", "no")[1:]])
    (notice,) = of_kind("rare_outcome", source)
    assert "'odd' in 1 row" in notice.message
    assert prepare(source.frame, notice.remedy.apply(OUTCOME)).outcome.labels == ("no", "yes")


def test_fewer_intervals_than_asked():
    schema = OUTCOME.edit("x", cut_method="frequency", intervals=4)
    assert (
        "2 intervals, not 4" in of_kind("fewer_intervals", table(x=every(0, 0, 0, 1, 1)), schema)[0].message
    )


def test_an_unfit_outcome_is_a_notice():
    assert "measurement" in of_kind("outcome", table(), Schema(target="urea"))[0].message


def test_many_of_a_kind_become_one_with_one_remedy():
    source = table(**{f"c{n}": every("a") for n in range(30)})
    (notice,) = review(source, OUTCOME)
    assert notice.message.startswith("30 columns")
    assert review(source, notice.remedy.apply(OUTCOME)) == []
