"""No patient is mixed up with another, or lost."""

from dataclasses import replace

from PySide6.QtGui import QGuiApplication

from tests.support.clinic import flu_model, naive_model
from tests.ui.driver import click, load_table, settle
from workbench.core.formats.cases_file import load_cases
from workbench.core.formats.networks.exchange import export_model


def name(user, text):
    user.page.name.setFocus()
    user.page.name.selectAll()
    user.type(text + "\n")


def test_typing_over_a_name_starts_a_new_patient(user, page):
    user.type("temp\n39\n")
    name(user, "Ann")
    assert user.values == {"temp": "39"}
    name(user, "Bob")
    assert (page.name.text(), user.values, user.sees) == ("Bob", {}, "20%")
    user.control("Z")
    user.control("Z")
    assert (page.name.text(), user.values) == ("Ann", {"temp": "39"})


def test_a_corrected_name_keeps_the_findings_and_the_record(user, page, answers, tmp_path):
    name(user, "Ann")
    user.type("temp\n39\n")
    answers.paths.append(tmp_path / "ward.bncases")
    user.control("D")
    name(user, "Anne")
    click(page.renamed.buttons[0])
    user.control("D")
    (case,) = load_cases(tmp_path / "ward.bncases").cases
    assert [(each.patient, each.findings) for each in case.versions] == [
        ("Ann", {"temp": "39"}),
        ("Anne", {"temp": "39"}),
    ]


def test_a_search_that_fits_two_findings_chooses_neither(user, page):
    user.type("c\n80\n")
    assert user.values == {}


def test_an_unsaved_patient_is_asked_about_before_another_file_opens(user, page, answers, clinic, tmp_path):
    user.type("temp\n39\n")
    answers.unsaved = "cancel"
    user.window.opener.open(clinic)
    settle(user.window)
    assert user.values == {"temp": "39"}
    answers.unsaved, answers.paths = "save", [tmp_path / "ward.bncases"]
    user.window.opener.open(clinic)
    settle(user.window)
    assert user.values == {} and load_cases(tmp_path / "ward.bncases").cases[0].answer == "flu = yes: 67%"


def test_the_patient_stays_when_a_networks_outcome_changes(user, page, answers, tmp_path):
    export_model(flu_model(), tmp_path / "flu.bif")
    opener = user.window.opener
    opener.network_read.connect(lambda _, imported: opener.network or opener.pick_outcome(imported, "flu"))
    opener.open(tmp_path / "flu.bif")
    settle(user.window)
    page.session.set_value("temp", "39")
    opener.pick_outcome((opener.network, page.state.editing.network), "cough")
    settle(user.window)
    assert user.values == {"temp": "39"} and not answers.asked
    assert page.session.diagnosis.findings == {"temp": "39"} and page.session.model.outcome.name == "cough"


def test_the_patient_stays_when_the_table_is_read_again(user, page, clinic, state):
    load_table(user.window, clinic, "ill")
    page.session.set_value("age", "70")
    study = state.study.current
    state.study.edit(replace(study, source=replace(study.source)), "Read again")
    settle(user.window)
    assert page.session.diagnosis.findings == {"age": "70"}


def test_a_copy_with_no_answer_replaces_the_last_patients_summary(user, page):
    name(user, "Ann")
    click(page.copy_button)
    assert "Ann" in QGuiApplication.clipboard().text()
    user.control("N")
    user.type("temp\n3x\n")
    click(page.copy_button)
    assert QGuiApplication.clipboard().text().startswith("There is no summary to copy. Temperature takes")


def test_a_what_if_summary_says_what_changed(user, page):
    user.type("temp\n39\n")
    user.control("I")
    user.type("temp\n36\n")
    click(page.copy_button)
    text = QGuiApplication.clipboard().text()
    assert "Temperature from 39 to 36" in text and "own findings, flu = yes is 67%" in text
    assert "Not validated" in text and "Not validated" in page.answer.standing.text()


def test_a_reopened_case_keeps_its_prevalence_and_its_versions(user, page, answers, tmp_path):
    answers.paths.append(tmp_path / "ward.bncases")
    for temperature in ("36", "39"):
        user.type(f"temp\n{temperature}\n")
        user.control("D")
    user.control("N")
    page.session.set_prevalence({"yes": 0.01})
    user.type("cough\nwet\n")
    user.control("D")
    page.records.versions.setChecked(True)
    for place, answer in ((1, "67%"), (2, "5%")):
        page.records.table.clearSelection()
        page.records.table.select_rows([place])
        page.records.reopen()
        settle(user.window)
        assert user.sees == answer and page.records.table.rows[place][3].endswith(answer)
    user.control("N")
    assert user.sees == "1%"


def test_findings_that_a_new_model_lacks_are_named_beside_the_answer(user, page):
    user.type("temp\n39\n")
    page.session.set_model(naive_model(1, [[0.9, 0.1], [0.1, 0.9]], [0.5, 0.5]))
    settle(user.window)
    assert "takes no 'temp'" in page.answer.remarks.text()
