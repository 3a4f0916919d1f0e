import csv

import pandas as pd
import pytest

from tests.support.clinic import flu_model, naive_model
from workbench.core.data.reading.reader import open_table
from workbench.core.diagnosis.batch import save_scores, score_table
from workbench.core.diagnosis.diagnose import diagnose
from workbench.core.errors import WorkbenchError
from workbench.core.report.diagnosis.batch_notices import score_notices

FLU = flu_model()
WARD = """id,note,temp,cough
007,=1+1,39.50,wet
008,-5,36.6,barking
009,"a, b",2,
010,NA,99,Moist
011,x,hot,barking
"""


def scored(tmp_path, text, name="out.csv", model=FLU):
    (tmp_path / "ward.csv").write_text(text, encoding="utf-8")
    source = open_table(tmp_path / "ward.csv")
    scores = score_table(model, source.frame)
    return scores, save_scores(source, scores, tmp_path / name)


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_cells_are_carried_through_and_bad_rows_flagged(tmp_path):
    scores, _ = scored(tmp_path, WARD)
    header, *rows = read_csv(tmp_path / "out.csv")
    assert header == ["id", "note", "temp", "cough", "predicted", "p_no", "p_yes", "flags"]
    assert [row[:4] for row in rows] == list(csv.reader(WARD.replace("=1", "'=1").splitlines()))[1:]
    assert [float(row[6]) for row in rows] == pytest.approx([6 / 7, 1 / 19, 1 / 5, 3 / 7, 1 / 5])
    assert [row[4] for row in rows] == ["yes", "no", "no", "no", "no"]
    assert [row[7] for row in rows] == [
        "no column: crp",
        "unusable: cough; no column: crp",
        "far out of range: temp; no column: crp; no findings",
        "no column: crp",
        "unusable: cough and temp; no column: crp; no findings",
    ]
    notices = {notice.kind: notice.message for notice in score_notices(scores)}
    assert "sex and crp" in notices["absent"] and "2 rows" in notices["unusable"]


def test_excel_output(tmp_path):
    scored(tmp_path, WARD, "out.xlsx")
    table = pd.read_excel(tmp_path / "out.xlsx", engine="calamine", dtype=object)
    assert table.iloc[0, :5].tolist() == ["007", "=1+1", 39.5, "wet", "yes"]
    assert table.loc[1, "note"] == -5


def test_scoring_a_scored_file_keeps_its_columns(tmp_path):
    _, notices = scored(tmp_path, "temp,predicted,p_no_2\n39,old,1\n36,older,2\n")
    header, first, _ = read_csv(tmp_path / "out.csv")
    assert header == ["temp", "predicted", "p_no_2", "predicted_3", "p_no_3", "p_yes_3", "flags_3"]
    assert first[:4] == ["39", "old", "1", "yes"] and "predicted_3" in notices[0].message


def test_the_input_is_never_replaced(tmp_path):
    with pytest.raises(WorkbenchError, match="replace the input"):
        scored(tmp_path, WARD, "ward.csv")
    assert (tmp_path / "ward.csv").read_text(encoding="utf-8") == WARD


def test_no_column_in_common():
    with pytest.raises(WorkbenchError, match="none of the model's columns"):
        score_table(FLU, pd.DataFrame({"pulse": [60]}))


def test_a_batch_agrees_with_single_cases():
    model = flu_model(threshold=0.1)
    frame = pd.DataFrame({"crp": [80, None, 3], "temp": [None, 39, 36]}, index=[7, 7, 2])
    scores = score_table(model, frame, prevalence=0.02)
    for row in range(3):
        single = diagnose(model, frame.iloc[row], prevalence=0.02)
        assert scores.probabilities[row] == pytest.approx(list(single.probabilities.values()))
        assert scores.predicted[row] == single.predicted
    assert list(scores.predicted) == ["yes", "yes", "no"]


def test_an_unclear_comma_is_flagged():
    assert score_table(FLU, pd.DataFrame({"crp": ["1,200", "12.5"]})).flags[0].startswith("unusable: crp")


def test_an_impossible_row_has_no_answer(tmp_path):
    scored(tmp_path, "f0,f1\nyes,no\nyes,yes\n", model=naive_model(2, [[1, 0], [0, 1]], [0.5, 0.5]))
    assert read_csv(tmp_path / "out.csv")[1:] == [
        ["yes", "no", "", "", "", "impossible"],
        ["yes", "yes", "d01", "0", "1", ""],
    ]
