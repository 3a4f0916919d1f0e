import re

import pandas as pd
import pytest
from msgspec import structs

from tests.support.clinic import flu_model, naive_model
from tests.ui.driver import click, pick, settle
from workbench.core.formats.cases_file import load_cases, save_cases


@pytest.fixture
def saved(user, page, answers, tmp_path):
    """A cases file that holds Ann, who is on the page."""
    page.name.setFocus()
    user.type("Ann\ntemp\n39\n")
    answers.paths.append(tmp_path / "ward.bncases")
    user.control("D")
    return tmp_path / "ward.bncases"


def stored(path):
    return [(case.patient, case.findings) for case in load_cases(path).cases]


def test_save_reopen_and_update(user, page, saved):
    user.control("N")
    user.type("cough\nwet\n")
    user.control("D")
    page.tabs.setCurrentWidget(page.records)
    assert page.records.table.rows[1][::3] == ("Ann", "flu = yes: 67%")
    page.records.table.selectRow(1)
    click(page.records.reopen_button)
    settle(user.window)
    assert (page.name.text(), user.values, user.sees) == ("Ann", {"temp": "39"}, "67%")
    user.control("F")
    user.type("crp\n80\n")
    user.control("D")
    assert stored(saved) == [("", {"cough": "wet"}), ("Ann", {"temp": "39", "crp": "80"})]


def test_a_what_if_or_another_name_never_replaces_a_record(user, page, saved):
    user.control("I")
    user.type("temp\n36\n")
    user.control("D")
    user.control("I")
    page.name.setFocus()
    user.type("a\ntemp\n36\n")
    user.control("D")
    assert stored(saved) == [
        ("Ann", {"temp": "39"}),
        ("Ann (what if)", {"temp": "36"}),
        ("Anna", {"temp": "36"}),
    ]


def test_a_colleagues_cases_are_kept(user, page, saved):
    book = load_cases(saved)
    save_cases(
        structs.replace(book, cases=(*book.cases, structs.replace(book.cases[0], patient="Bo"))), saved
    )
    user.type("cough\ndry\n")
    user.control("D")
    assert [name for name, _ in stored(saved)] == ["Bo", "Ann"]


def test_removing_can_be_taken_back(page, saved):
    page.tabs.setCurrentWidget(page.records)
    page.records.table.selectRow(0)
    click(page.records.remove_button)
    assert stored(saved) == []
    page.records.notice.buttons[0].click()
    assert stored(saved) == [("Ann", {"temp": "39"})]


def test_a_changed_record_is_asked_about_on_closing(user, page, saved, answers):
    user.type("cough\ndry\n")
    answers.unsaved = "cancel"
    assert not user.window.close() and "the patient's case" in answers.asked


def test_the_clinics_figures_come_back_with_the_file(user, page, saved):
    page.session.set_prevalence({"yes": 0.5})
    user.control("D")
    user.open(flu_model())
    assert user.sees == "20%"
    user.control("D")  # saving a case must not empty them
    page.open_cases(saved)
    settle(user.window)
    assert user.sees == "50%"


def test_a_case_from_another_model_says_what_is_left_out(user, page, saved):
    user.open(naive_model(1, [[0.9, 0.1], [0.1, 0.9]], [0.5, 0.5]))
    page.open_cases(saved)
    page.records.table.selectRow(0)
    page.records.reopen()
    settle(user.window)
    assert "no 'temp'" in page.records.notice.message and user.sees == "50%"


def test_a_foreign_file_is_neither_opened_nor_replaced(user, page, answers, tmp_path):
    (tmp_path / "notes.bncases").write_text("my notes")
    answers.paths.append(tmp_path / "notes.bncases")
    user.type("temp\n39\n")
    user.control("D")
    assert "not a workbench cases file" in user.window.banner.message
    assert (tmp_path / "notes.bncases").read_text() == "my notes" and user.values


def pages(pdf):
    return len(re.findall(rb"/Type\s*/Page\b", pdf))


def test_saving_the_pdf(user, page, answers, tmp_path):
    user.type("temp\n39\n")
    answers.paths.append(tmp_path / "ann.pdf")
    user.control("P")
    settle(user.window)
    assert pages((tmp_path / "ann.pdf").read_bytes()) == 1


def test_scoring_a_file(user, page, answers, tmp_path):
    (tmp_path / "ward.csv").write_text("bed,temp,cough\n=1+1,39,wet\nb,36,barking\n")
    answers.paths += [tmp_path / "ward.csv", tmp_path / "ward.csv", tmp_path / "out.xlsx"]
    page.tabs.setCurrentWidget(page.scoring)
    click(page.scoring.choose_button)
    settle(user.window)
    assert page.scoring.preview.rows[1] == ("2", "b", "no", "unusable: cough; no column: crp", "95%", "5%")
    click(page.scoring.save_button)
    settle(user.window)
    assert "replace the input" in user.window.banner.message
    page.session.set_prevalence({"yes": 0.5})
    settle(user.window)
    click(page.scoring.save_button)
    settle(user.window)
    scored = pd.read_excel(tmp_path / "out.xlsx", engine="calamine")
    assert scored["bed"][0] == "=1+1" and scored["p_yes"][0] == pytest.approx(24 / 25)


def test_a_file_that_reads_two_ways_is_scored_once_its_decimal_mark_is_named(user, page, answers, tmp_path):
    (tmp_path / "ward.tsv").write_text("temp\tcough\n39,125\twet\n36,125\tdry\n")
    answers.paths.append(tmp_path / "ward.tsv")
    scoring, table = page.scoring, page.scoring.table
    page.tabs.setCurrentWidget(scoring)
    click(scoring.choose_button)
    settle(user.window)
    assert "decimal mark" in table.problem.message and "--" not in table.problem.message
    assert table.options.controls["decimal"].isVisible() and not scoring.save_button.isEnabled()
    pick(table.options.controls["decimal"], ",")
    settle(user.window)
    assert scoring.source.frame["temp"].tolist() == [39.125, 36.125]
    assert scoring.save_button.isEnabled() and not table.problem.isVisible()
