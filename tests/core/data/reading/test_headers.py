"""Headers of several rows give the same table as a plain one."""

import pytest

from tests.core.data.reading.helpers import cells

BODY = "".join(
    f"{30 + n},{'mf'[n % 2]},{n * 1.5},{4 + n % 5},{['no', 'yes'][n % 3 == 0]}\n" for n in range(20)
)
NAMES = "age,sex,crp,wbc,ill\n"
QUESTIONS = "How old are you?,Sex?,What was your last CRP,Ihre Leukozyten?,Are you ill?\n"
IDS = ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(5)) + "\n"
HEADERS = {
    "headings above": "Patient,,Laboratory,,ill\nage,sex,crp,wbc,\n",
    "headings that repeat": "Patient,Patient,Laboratory,Laboratory,Outcome\n" + NAMES,
    "names below": "age,sex,Laboratory,,ill\n,,crp,wbc,\n",
    "title and headings": "Ward list,,,,\n\nPatient,,Laboratory,,ill\nage,sex,crp,wbc,\n",
    "three rows": "On arrival,,,,ill\nPatient,,Laboratory,,\nage,sex,crp,wbc,\n",
    "headings and units": "Patient,,Laboratory,,ill\nage,sex,crp,wbc,\nyears,,mg/L,10^9/L,\n",
    "Qualtrics": NAMES + QUESTIONS + IDS,
    "Qualtrics, short questions": NAMES + "Age,Sex,CRP,WBC,Ill\n" + IDS,
    "Qualtrics, older": NAMES + QUESTIONS,
    "SurveyMonkey": "age,sex,Results,,ill\nOpen-Ended Response,Response,crp,wbc,Response\n",
    "Orange": NAMES + "continuous,discrete,continuous,continuous,discrete\n,,,,class\n",
    "Orange, short": NAMES + "c,d,c,c,d\n,,,,c\n",
    "Orange, no roles": NAMES + "c,d,c,c,d\n,,,,\n",
    "Orange, listed labels": NAMES + "continuous,f m,continuous,,no yes\n,,unit=mg,,class\n",
    "Orange, one row": "C#age,D#sex,crp,wbc,cD#ill\n",
}


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("name", HEADERS)
def test_the_table_is_the_plain_one(opened, name, separator):
    text = (HEADERS[name] + BODY).replace(",", separator)
    source = opened(text)
    assert cells(source) == cells(opened(NAMES + BODY))
    assert cells(opened(text, skip_rows=source.options.skip_rows)) == cells(source)


def test_questions_become_display_names_and_not_units(opened):
    age = opened(NAMES + QUESTIONS + IDS + BODY).schema.column("age")
    assert (age.title, age.unit) == ("How old are you?", "")


def test_a_survey_of_labels_alone_loses_its_questions_and_no_patient(opened):
    answers = "not at all,a great deal,yes\na great deal,not at all,no\n" * 5
    for questions in ("", "Do you cough?,Do you wheeze?,Do you smoke?\n"):
        assert len(opened("Q1,Q2,Q3\n" + questions + answers).frame) == 10


def test_orange_s_types_and_roles_hold(opened):
    source = opened("ward\tnote\tbed\tx\nd\ts\tc\tc\n\tmeta\tignore\t\n" + "1\ta\t3\t4\n2\tb\t4\t5\n" * 3)
    assert cells(source)["ward"][:2] == ["1", "2"]
    assert [source.schema.column(name).role for name in source.frame] == ["auto", *["excluded"] * 2, "auto"]


def test_patients_whose_labels_are_c_and_d_are_not_orange_s_types(opened):
    assert len(opened("first,second\nc,d\nc,c\nd,c\nc,d\nd,d\n").frame) == 5
