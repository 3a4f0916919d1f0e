"""Counts and follow-up times on the Data page."""

from PySide6.QtTest import QTest

from tests.core.test_weighted_studies import followed, tallied
from tests.ui.driver import click, load_table, pick, press, settle
from workbench import Study
from workbench.core.learning.settings import NaiveBayesSettings


def opened(window, frame, path, target):
    frame.to_csv(path / "table.csv", index=False)
    load_table(window, path / "table.csv", target, NaiveBayesSettings())
    page = window.show_page("data")
    settle(window)
    return page


def test_a_set_aside_follow_up_time_leads_to_the_risk_by_a_horizon_and_back(window, tmp_path):
    page = opened(window, followed(300), tmp_path, "death")
    click(next(each for bar in page.review.list.bars for each in bar.buttons if "set time" in each.text()))
    settle(window)
    assert page.editor.horizon.isVisible()
    QTest.keyClicks(page.editor.horizon, "10\r")
    settle(window)
    assert window.state.fit.cohort.outcome.display_name == "death by time 10"
    for _ in range(2):
        press(window, "Ctrl+Z")
    settle(window)
    assert (window.state.study.schema.time, window.state.fit.cohort.outcome.display_name) == (None, "death")


def test_a_count_that_was_found_shows_its_role_and_can_become_a_weight(window, tmp_path):
    page = opened(window, tallied(), tmp_path, "ill")
    page.select("count")
    settle(window)
    assert (page.editor.role.value, window.state.fit.cohort.patients) == ("count", 900)
    pick(page.editor.role, "weight")
    settle(window)
    assert window.state.fit.cohort.patients == len(tallied())


def test_another_tables_follow_up_time_is_picked_for_external_validation(window, tmp_path):
    followed(300).to_csv(tmp_path / "ours.csv", index=False)
    window.state.study.open(Study.open(tmp_path / "ours.csv", target="death", time="futime", horizon=10))
    page = window.show_page("validate")
    settle(window)
    page.setup.method.set_value("external")
    page.setup.set_external(Study.open(followed(300, seed=1).rename(columns={"futime": "days"})))
    pick(page.setup.roles["time"], "days")
    click(page.setup.run)
    settle(window)
    assert page.result.validation.sample.outcome.horizon.column == "days"
