"""A REDCap export becomes a table of patients."""

import pandas as pd
import pytest

from tests.core.data.reading.helpers import cells, said
from workbench.cli.main import run

DICTIONARY = """field_name,form_name,field_type,field_label,select_choices,text_validation_type
pid,intake,text,Record,,
crp,intake,text,CRP,,number
smoker,intake,radio,Smoker,"0, No | 1, Yes | OTH, Other",
onset,history,text,Onset,,integer
had,history,checkbox,Had,"1, Stroke | 2, Cancer",
dose,drugs,text,Dose,,integer
sepsis,result,yesno,Sepsis,,
"""
EXPORT = """\
pid,redcap_event_name,redcap_repeat_instrument,redcap_repeat_instance,crp,smoker,intake_complete,\
onset,had___1,had___2,had___unk,history_complete,dose,drugs_complete,sepsis,result_complete
1,day_0_arm_1,,,12.5,1,2,3,1,0,0,2,,,,
1,day_0_arm_1,drugs,1,,,,,,,,,50,2,,
1,day_0_arm_1,drugs,2,,,,,,,,,75,2,,
1,day_7_arm_1,,,3.5,,2,,0,0,0,,,,1,2
2,day_0_arm_2,,,UNK,NASK,0,,0,0,0,0,,,,
2,day_7_arm_2,,,4.5,,2,,0,0,0,,,,0,2
3,day_0_arm_1,,,80.5,0,2,5,0,0,0,0,,,,
4,day_0_arm_2,,,NA,0,2,2,0,0,1,2,,,,
"""


@pytest.fixture(params=["with its dictionary", "alone"])
def export(request, opened, tmp_path):
    if request.param != "alone":
        (tmp_path / "Trial_DataDictionary.csv").write_text(DICTIONARY)
    return lambda text=EXPORT, **options: opened(text, "Trial_DATA.csv", value_labels=False, **options)


def used(source):
    return [name for name in source.frame if source.schema.column(name).role == "auto"]


def test_bookkeeping_and_later_events_are_no_findings(export):
    source = export()
    assert used(source) == ["crp", "smoker", "onset", "had___1", "had___2", "dose", "sepsis"]
    assert {"bookkeeping", "records", "declared_gaps", "blank_boxes"} <= set(said(source))


def test_each_record_is_one_row(export):
    found = cells(export())
    assert found["crp"] == [12.5, None, 80.5, None] and found["crp (day_7)"] == [3.5, 4.5, None, None]
    assert found["dose"] == [50, None, None, None] and found["smoker"][1] is None
    assert [cell and int(cell) for cell in found["sepsis"]] == [1, 0, None, None]
    assert export().original()["crp"].tolist() == ["12.5", "UNK", "80.5", "NA"]


def test_a_box_is_unticked_only_where_its_form_was_filled_in(export):
    assert [cell and int(cell) for cell in cells(export())["had___1"]] == [1, None, 0, None]


def test_the_rows_can_be_kept_and_are_then_grouped(export):
    source = export(merge_records=False)
    assert len(source.frame) == 8 and source.schema.group == "pid"


def test_events_that_are_whole_visits_stay_rows(opened):
    source = opened(
        "id,redcap_event_name,crp,ill\n" + "".join(f"{n // 2},v{n % 2}_arm_1,{n},1\n" for n in range(6))
    )
    assert len(source.frame) == 6 and source.schema.group == "id"


def test_a_choice_is_never_a_gap_and_a_project_s_own_code_is(opened, tmp_path):
    (tmp_path / "T_DataDictionary.csv").write_text(DICTIONARY)
    source = opened("pid,crp,smoker,onset\n1,REF,OTH,99\n2,-999,-999,3\n3,4.5,99,REF\n", "T_DATA.csv")
    assert cells(source)["smoker"] == ["Other", None, None]
    assert (cells(source)["crp"], cells(source)["onset"]) == ([None, None, 4.5], [99, 3, None])


def test_an_export_of_labels(opened):
    source = opened(
        "Record ID,Event Name,Repeat Instrument,Age,Had (choice=Stroke),Complete?,Ill,Complete?\n"
        "1,Start (Arm 1: A),,61,Stroke,Complete,,\n1,End (Arm 1: A),,,,,Yes,Complete\n"
        "2,Start (Arm 2: B),,47,,Complete,,\n2,End (Arm 2: B),,,,,No,Unverified\n"
    )
    assert source.frame[used(source)].to_numpy().tolist() == [[61, "Stroke", "Yes"], [47, "Unchecked", "No"]]


def test_another_table_keeps_such_columns_and_words(opened):
    source = opened("age,course_complete,race\n61,1,UNK\n47,0,NI\n")
    assert used(source) == ["age", "course_complete", "race"] and cells(source)["race"] == ["UNK", "NI"]


def test_predict_scores_each_patient_once(tmp_path):
    rows = "".join(f"{n},,,{n % 2 * 50 + n},,{n % 2}\n{n},drugs,1,,5,\n" for n in range(40))
    table, model, out = (str(tmp_path / name) for name in ("t.csv", "m.bnmodel", "out.csv"))
    (tmp_path / "t.csv").write_text(
        "record_id,redcap_repeat_instrument,redcap_repeat_instance,crp,dose,ill\n" + rows
    )
    assert (
        run(["learn", table, "--target", "ill", "-o", model])
        == run(["predict", model, table, "-o", out])
        == 0
    )
    scored = pd.read_csv(out)
    assert scored["record_id"].tolist() == list(range(40)) and scored["predicted"].equals(scored["ill"])
