"""Findings in a pasted report or spreadsheet row."""

import pytest

from workbench.core.data.variable import Variable, interval_labels
from workbench.core.diagnosis.pasted import read_pasted_case
from workbench.core.errors import WorkbenchError


def number(name, low, high, unit=""):
    cuts = ((low + high) / 2,)
    return Variable(name, interval_labels(cuts), cuts, span=(low, high), unit=unit)


FINDINGS = [
    number("age", 18, 95),
    Variable("sex", ("female", "male")),
    number("glucose", 50, 400, "mg/dL"),
    number("cholesterol_mmol_l", 2, 10),
    number("sodium", 120, 160, "mmol/L"),
    number("potassium", 2, 7, "mmol/L"),
    number("troponin", 0, 5000, "ng/L"),
    number("wbc", 1, 40, "10^9/L"),
    number("sbp", 80, 220, "mmHg"),
    number("dbp", 40, 130, "mmHg"),
    number("ferritin", 5, 900),
    Variable("smoked in last 5 days", ("no", "yes")),
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Glucose 7.8 mmol/L (3.9-5.5) H", {"glucose": "7.8 mmol/L"}),
        ("S-Glukose......: 7,8 H  3,9 - 5,5  mmol/l", {"glucose": "7,8 mmol/l"}),
        ("Glucose (mmol/L)\t7.8\t3.9-5.5", {"glucose": "7.8 mmol/L"}),
        ("| Glucose | 140 | mg/dL | 70-99 |", {"glucose": "140 mg/dL"}),
        ("Sodium 128 L 135-145 mmol/L", {"sodium": "128 mmol/L"}),
        ("Na 140 K 4.1 Cl 101", {"sodium": "140", "potassium": "4.1"}),
        ("Troponin <14 ng/L <14", {"troponin": "<14 ng/L"}),
        ("White cell count 7.2 x10^9/L", {"wbc": "7.2 x10^9/L"}),
        (
            "Age: 67, Sex: Male; BP 150/95 mmHg.",
            {"age": "67", "sex": "Male", "sbp": "150 mmHg", "dbp": "95 mmHg"},
        ),
        ("Name: Ann Roth   Age: 67 years   Gender: female", {"age": "67", "sex": "female"}),
        ("smoked in last 5 days yes", {"smoked in last 5 days": "yes"}),
        ("HDL cholesterol 2.2 mmol/L\nCholesterol 5.2 mmol/L", {"cholesterol_mmol_l": "5.2 mmol/L"}),
        ("Collected 12/03/2024 08:15\nGlucose 12/03/2024\nGlucose pending", {}),
        (
            "id\tAge\tSEX\tglucose (mmol/L)\tsodium\n17\t67\tmale\t7.8\t",
            {"age": "67", "sex": "male", "glucose": "7.8 mmol/L"},
        ),
        ("age;sex;potassium\r\n67;male;4,1\r\n", {"age": "67", "sex": "male", "potassium": "4,1"}),
        ("Age\t67\nSex\tmale", {"age": "67", "sex": "male"}),
    ],
)
def test_sure_matches(text, expected):
    assert read_pasted_case(FINDINGS, text).findings == expected


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("Urine glucose 100 mg/dL", "only similar"),
        ("Glucose 100\nGlucose 180", "more than once"),
        ("Glucose 100 180 mg/dL", "more than once"),
        ("Glucose 7.8", "range"),
        ("Glucose 100 kg", "'kg' cannot be converted"),
        ("Glucose 100 furlongs/L", "cannot be converted"),
        ("Ferritin 80 pmol/L", "no unit"),
        ("Sex: other", "cannot be 'other'"),
        ("67\tmale\t100\t5\t140\t4\t10\t7\t120\t80\t50\tno\tsick", "its place"),
    ],
)
def test_doubtful_matches_are_offered_but_not_taken(text, doubt):
    pasted = read_pasted_case(FINDINGS, text)
    assert not pasted.findings
    assert pasted.matches and all(doubt in match.doubt for match in pasted.matches)


def test_a_match_shows_its_source_and_its_conversion():
    (match,) = read_pasted_case(FINDINGS, "Patient 17\nGlucose   7.8 mmol/L").matches
    assert (match.source, match.shown) == ("Glucose 7.8 mmol/L", "7.8 mmol/L = 140.5 mg/dL")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("age,sex\n67,male\n50,female", "2 rows"), ("x" * 200_000, "100,000")],
    ids=["rows", "long"],
)
def test_more_than_one_patient_is_refused(text, cause):
    with pytest.raises(WorkbenchError, match=cause):
        read_pasted_case(FINDINGS, text)
