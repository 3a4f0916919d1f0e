import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from tests.ui.driver import click, click_row, pick, press, settle, type_into

CONTROL, LEFT = Qt.KeyboardModifier.ControlModifier, Qt.MouseButton.LeftButton


def select(window, name):
    press(window, "Ctrl+F")
    type_into(window.page.columns.search, name)
    settle(window)
    assert window.page.editor.name == name
    return window.page.editor


def finding(state, name):
    return state.fit.model.findings[state.fit.model.index[name]]


def take_remedy(window, *kinds):
    """False if there is no such notice."""
    review = window.page.review
    for notice, bar in zip(review.notices, review.list.bars, strict=False):
        if notice.kind in kinds:
            click(bar.buttons[-max(1, len(notice.remedies))])
            settle(window)
            return True
    return False


def open_file(window, path):
    window.opener.open(path)
    settle(window)
    return window.page


def test_remedies_take_one_click_and_undo(window, state, data_page, clinic):
    before = clinic.read_bytes()
    assert data_page.columns.listed.tag("patient_id")[0] == "identifier"
    assert window.status.warnings.isVisible()
    assert finding(state, "pulse").counts[-1] == 20
    assert take_remedy(window, "leak") and take_remedy(window, "gap_code")
    assert set(state.fit.model.index) == {"age", "pulse", "cough", "<b>ward</b>"}
    assert not finding(state, "pulse").has_gaps
    assert not window.status.warnings.isVisible()
    press(window, "Ctrl+Z")
    press(window, "Ctrl+Z")
    assert "verdict" in state.fit.model.index and finding(state, "pulse").has_gaps
    assert clinic.read_bytes() == before


def test_names_units_gap_codes_and_typed_cuts_reach_the_model(window, state, data_page, clinic):
    editor = select(window, "pulse")
    for field, text in (
        (editor.display_name, "Heart rate"),
        (editor.unit, "/min"),
        (editor.gap_codes, "999"),
    ):
        type_into(field, text)
    settle(window)
    type_into(editor.cuts.cuts, "90; 60")
    settle(window)
    pulse, raw = finding(state, "pulse"), pd.read_csv(clinic)["pulse"]
    assert (pulse.title, pulse.unit, pulse.cuts) == ("Heart rate", "/min", (60, 90))
    assert editor.cuts.table.rows[1][:2] == ["60 to 89", str(raw.between(60, 89).sum())]
    assert "20 gaps (6.7%)" in editor.summary.text()
    type_into(editor.cuts.cuts, "6o")
    assert "'6o' is not a number" in editor.cuts.problem.text()
    assert state.study.schema.column("pulse").cuts == (60, 90)
    type_into(editor.unit, "bpm")
    press(window, "Ctrl+Z")
    assert editor.unit.hasFocus() and editor.unit.text() == "/min"


def test_half_typed_text_goes_to_the_column_that_it_was_typed_for(window, state, data_page):
    editor = select(window, "age")
    QTest.keyClicks(editor.unit, "years")
    data_page.select("pulse")
    assert (
        state.study.schema.column("age").unit,
        state.study.schema.column("pulse").unit,
        editor.unit.text(),
    ) == (
        "years",
        "",
        "",
    )


def test_cuts_are_dragged_added_and_removed_on_the_histogram(window, state, data_page):
    editor = select(window, "age")
    type_into(editor.cuts.cuts, "50")
    settle(window)
    chart, steps = editor.chart, state.study.undo.count()
    QTest.mousePress(chart, LEFT, pos=chart.position(50, 3).toPoint())
    for age in (55, 60):
        QTest.mouseMove(chart, chart.position(age, 3).toPoint())
    QTest.mouseRelease(chart, LEFT, pos=chart.position(60, 3).toPoint())
    settle(window)
    assert finding(state, "age").cuts == (60,) and state.study.undo.count() == steps + 1
    for age, cuts in ((40, (40, 60)), (60, (40,))):
        QTest.mouseDClick(chart, LEFT, pos=chart.position(age, 3).toPoint())
        settle(window)
        assert finding(state, "age").cuts == cuts
    pick(editor.cuts.method, "frequency")
    settle(window)
    type_into(editor.cuts.intervals, "3")
    settle(window)
    assert finding(state, "age").counts == pytest.approx((100, 100, 100), abs=8)


def test_labels_are_merged_renamed_moved_split_and_made_gaps(window, state, data_page):
    labels = select(window, "cough").labels

    def after(act):
        act()
        settle(window)
        return finding(state, "cough").states

    click_row(labels.table, 1)
    click_row(labels.table, 2, CONTROL)
    assert after(lambda: click(labels.merge)) == ("absent", "dry or wet")
    assert after(lambda: type_into(labels.rename, "present")) == ("absent", "present")
    assert after(lambda: click(labels.up)) == ("present", "absent")
    assert finding(state, "cough").state_of("wet") == 0
    assert after(lambda: click(labels.split)) == ("dry", "wet", "absent")
    click_row(labels.table, 2)
    assert after(lambda: click(labels.gap)) == ("dry", "wet", "not recorded")


def test_the_positive_value_follows_a_renamed_outcome(window, state, data_page):
    pick(data_page.header.positive, "no")
    labels = select(window, "ill").labels
    click_row(labels.table, 0)
    type_into(labels.rename, "well")
    settle(window)
    assert (state.fit.model.classes, state.fit.model.card.positive) == (("well", "yes"), "well")


def test_a_positive_value_that_is_gone_can_be_reset(window, state, data_page):
    pick(data_page.header.outcome, "cough")
    settle(window)
    pick(data_page.header.positive, "wet")
    type_into(data_page.editor.gap_codes, "wet")
    settle(window)
    assert take_remedy(window, "outcome")
    assert state.fit.model.classes == ("absent", "dry")


def test_saving_takes_what_is_half_typed(window, data_page, answers, tmp_path):
    editor = select(window, "age")
    editor.unit.setFocus()
    QTest.keyClicks(editor.unit, "years")
    answers.paths.append(tmp_path / "a.bnstudy")
    press(window, "Ctrl+S")
    assert '"unit": "years"' in (tmp_path / "a.bnstudy").read_text()


def test_roles_and_types(window, state, data_page):
    pick(select(window, "patient_id").role, "group")
    click(select(window, "age").kind.buttons["label"])
    select(window, "verdict")
    QTest.keyClick(data_page.columns.view, Qt.Key.Key_Space)
    settle(window)
    assert state.fit.cohort.group_name == "patient_id" and "verdict" not in state.fit.model.index
    assert not finding(state, "age").is_number


def test_a_measurement_as_the_outcome_gets_a_sentence(window, state, data_page):
    pick(data_page.header.outcome, "age")
    settle(window)
    assert any("is a measurement" in message for message in data_page.review.list.messages)
    assert not data_page.header.onward.isEnabled() and state.fit.stale


def test_a_reading_guess_can_be_changed_and_undone(window, state, data_page):
    click(data_page.header.options.toggle)
    type_into(data_page.header.options.controls["footer_rows"], "100")
    settle(window)
    assert len(state.fit.cohort) == data_page.grid.model().rowCount() == 200
    data_page.setFocus()
    press(window, "Ctrl+Z")
    assert len(state.fit.cohort) == 300 and data_page.header.options.controls["footer_rows"].value() == 0


def test_a_table_that_cannot_be_read_offers_the_option_that_mends_it(window, state, clinic):
    lines = clinic.read_text().splitlines()
    lines[100] += ",one,more"
    clinic.write_text("\n".join(lines))
    open_file(window, clinic)
    assert "101" in window.banner.message and "--" not in window.banner.message
    click(window.banner.buttons[0])
    settle(window)
    switch = window.page.header.options.controls["skip_ragged"]
    QTest.keyClick(switch, Qt.Key.Key_Space)
    settle(window)
    assert len(state.study.source.frame) == 299


def test_the_grid_reaches_the_last_row_and_copies_text_as_text(window, data_page, clinic):
    grid = data_page.grid
    QTest.keyClick(grid, Qt.Key.Key_End, CONTROL)
    assert (grid.currentIndex().row(), data_page.editor.name) == (299, "ill")
    grid.selectAll()
    QTest.keyClick(grid, Qt.Key.Key_C, CONTROL)
    settle(window)
    assert QGuiApplication.clipboard().text() == clinic.read_text().replace(",", "\t").replace(
        "=1+1", "'=1+1"
    )


def test_support2_from_the_file_to_a_model_without_its_leaks(window, state, shared_data):
    state.fit.set_live(False)
    page = open_file(window, shared_data / "messy" / "support2.csv")
    pick(page.header.outcome, "hospdead")
    settle(window)
    assert page.columns.listed.tag("d.time")[0] == "follow-up"
    while take_remedy(window, "leak", "possible_leak"):
        pass
    # Only a reader of the study knows that these are recorded during the stay, or after it.
    later = {"avtisst", "dnr"}
    click_row(page.columns.view, page.columns.listed.names.index("dnr"))
    for name in later - {"dnr"}:
        click_row(page.columns.view, page.columns.listed.names.index(name), CONTROL)
    QTest.keyClick(page.columns.view, Qt.Key.Key_Space)
    press(window, "F5")
    assert len(state.fit.cohort) == 9105 and not state.fit.stale
    assert not {"death", "d.time", "sfdm2", "slos", "row name", *later} & set(state.fit.model.index)


def test_cardiotocography_from_the_workbook_to_a_model_without_its_leaks(window, state, shared_data):
    state.fit.set_live(False)
    page = open_file(window, shared_data / "messy" / "cardiotocography_CTG.xls")
    if page.header.options.sheet.value != "Raw Data":
        pick(page.header.options.sheet, "Raw Data")
        settle(window)
    pick(page.header.outcome, "NSP")
    settle(window)
    while take_remedy(window, "leak"):
        pass
    press(window, "F5")
    assert len(state.fit.cohort) == 2126 and state.fit.cohort.group_name == "FileName"
    assert not {"CLASS", "A", "B", "C", "D", "E", "AD", "DE", "LD", "FS", "SUSP"} & set(state.fit.model.index)


def test_no_cut_is_not_held_against_a_committee_which_cuts_in_other_ways(window, state, data_page):
    data_page.select("pulse")
    settle(window)
    assert "no_cut" in {notice.kind for notice in data_page.review.notices}
    state.fit.set_live(False)
    state.study.set_learner("committee")
    settle(window)
    assert "no_cut" not in {notice.kind for notice in data_page.review.notices}


def test_enter_on_a_label_starts_renaming_it(window, state, data_page):
    data_page.select("cough")
    settle(window)
    labels = data_page.editor.labels
    click_row(labels.table, 0)
    old = labels.chosen[0]
    QTest.keyClick(labels.table, Qt.Key.Key_Return)
    QTest.keyClicks(window.focusWidget(), "quiet\r")
    settle(window)
    assert state.study.schema.column("cough").merges == {old: "quiet"}
