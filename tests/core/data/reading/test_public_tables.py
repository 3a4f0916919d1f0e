"""The public tables, against their published sizes."""

import warnings

import pytest
from msgspec.structs import replace

from workbench.core.data.notices.review import review
from workbench.core.data.reading.reader import open_table, read_table
from workbench.core.errors import WorkbenchWarning

SHAPES = {
    "acute_inflammations_utf16_tab_decimalcomma.data": (120, 8),
    "breast.w.arff": (699, 10),
    "cardiotocography_CTG.xls": (2126, 40),
    "cervical_cancer_risk_factors.csv": (858, 36),
    "chronic_kidney_disease_full.arff": (400, 25),
    "diabetes130.csv.gz": (101_766, 50),
    "foreign_electric.sav": (240, 13),
    "genes_khan.csv": (63, 2309),
    "heart_failure_cp1252_semicolon_decimalcomma.csv": (299, 5),
    "ilpd_cr_line_endings.csv": (583, 11),
    "iswr_stroke_semicolon.csv": (829, 9),
    "mammographic_instance_weights.arff": (961, 6),
    "pyreadstat_sample.sas7bdat": (5, 7),
    "readxl_deaths.xlsx": (10, 6),
    "simple_data.csv": (5, 24),
    "support2.csv": (9105, 48),
    "weka_FilterTest.arff": (21, 7),
}


def test_every_table_opens_whole(shared_data):
    paths = [
        path for path in shared_data.rglob("*.*") if path.parent.name != "networks" and path.suffix != ".md"
    ]
    assert SHAPES.keys() <= {path.name for path in paths}
    for path in paths:
        with warnings.catch_warnings(action="ignore", category=WorkbenchWarning):
            table = read_table(path)
        assert set(table.dtypes.astype(str)) <= {"float64", "category", "datetime64[s]"}, path.name
        if path.name in SHAPES:
            assert table.shape == SHAPES[path.name], path.name
        elif path.suffix in (".arff", ".csv"):
            lines = [line.strip() for line in path.read_text("latin-1").splitlines()]
            rows = sum(line[:1] not in "%@" for line in lines) - (path.suffix == ".csv")
            assert len(table) == rows, path.name
            if path.suffix == ".arff":
                assert table.shape[1] == sum(line.lower().startswith("@attribute") for line in lines)


def test_values(shared_data):
    def frame(name):
        return open_table(shared_data / name).frame

    assert frame("messy/chronic_kidney_disease_full.arff")["class"].value_counts().tolist() == [250, 150]
    assert frame("messy/support2.csv").loc[0, ["age", "sex", "adlsc"]].tolist() == [62.84998, "male", 7]
    assert (frame("messy/cervical_cancer_risk_factors.csv").dtypes == "float64").all()
    assert frame("formats/acute_inflammations_utf16_tab_decimalcomma.data").iloc[0, 0] == 35.5
    assert str(frame("formats/iswr_stroke_semicolon.csv")["DIED"][0].date()) == "1991-01-07"
    assert frame("formats/simple_data.csv")["sex"].tolist() == ["Female", "Male", "Male", "Female", "Male"]
    assert frame("formats/pyreadstat_sample.dta")["myord"].tolist() == ["low", "medium", "high", "low", "low"]
    assert frame("formats/pyreadstat_sample_missing.sav")["mynum"].isna().tolist() == [False] * 5 + [True] * 2
    assert frame("formats/haven_umlauts.sav")["var1"][0] == "the ä umlaut"
    assert frame("uci/credit.a.arff")["A14"][0] == 202


@pytest.mark.parametrize(
    ("name", "target", "expected"),
    [
        ("uci/zoo.arff", "type", {"identifier": "animal"}),
        ("uci/splice.arff", "Class", {"identifier": "Instance_name"}),
        ("messy/cardiotocography_CTG.xls", "NSP", {"leak": "'CLASS'", "sheet": "Raw Data"}),
        ("messy/support2.csv", "hospdead", {"follow_up": "'d.time'", "possible_leak": "'surv2m'"}),
        (
            "messy/diabetes130.csv.gz",
            "readmitted",
            {"group": "patient_nbr", "pooled": "diag_1", "gap_label": "None"},
        ),
        (
            "messy/cervical_cancer_risk_factors.csv",
            "Biopsy",
            {"mostly_empty": "STDs: Time", "constant": "AIDS"},
        ),
        ("messy/early_stage_diabetes.csv", "class", {"duplicates": "269 rows"}),
        ("messy/parkinsons.csv", "status", {"group": "'name'"}),
        ("paper/diabetes.arff", "class", {"gap_code": "'pres' holds 0"}),
    ],
)
def test_notices(shared_data, name, target, expected):
    source = open_table(shared_data / name)
    notices = review(source, replace(source.schema, target=target))
    for kind, words in expected.items():
        assert any(notice.kind == kind and words in notice.message for notice in notices), kind
    assert len(notices) < 25
