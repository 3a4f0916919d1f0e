from PySide6.QtCore import Qt

from tests.support.clinic import flu_model, naive_model
from tests.ui.driver import click, settle

Key = Qt.Key


def test_a_case_by_keyboard_alone(user, page):
    assert page.form.fields.items == ["temp", "crp", "cough", None]
    assert user.sees == "20%"
    user.type("temp\n38,5\n")
    assert user.sees == "67%" and page.form.search.hasFocus()
    user.type("cou\nwet\n")
    assert user.sees == "86%"
    assert [row.cells() for row in page.reasons.why.rows] == [
        ["Temperature = 38.5 °C", "×8.0", "43%", "×8.0"],
        ["cough = wet", "×3.0", "67%", "×3.0"],
    ]


def test_a_label_is_spelled_and_can_be_taken_back(user, page):
    user.type("sex\nfemale\n")
    assert user.values == {"sex": "female"}
    user.type("cough\nn")
    assert user.values["cough"] == "none" and user.sees == "5%"
    user.press(Key.Key_Right)
    assert user.values["cough"] == "wet"
    user.type("\b")
    assert "cough" not in user.values and user.sees == "20%"


def test_a_click_chooses_a_label(user, page):
    page.form.go_to("sex")
    click(page.form.fields.rows["sex"].editor.buttons["male"])
    assert user.values == {"sex": "male"}


def test_a_typo_is_marked_and_there_is_no_answer(user, page, state):
    user.type("temp\n39\ncrp\n8o\n")
    field = page.form.fields.rows["crp"]
    assert user.at == "crp" and field.editor.property("status") == "error" and "'8o'" in field.note.text()
    assert "%" not in user.sees and not page.answer.chart.rows and not page.reasons.why.rows
    assert not page.pdf_button.isEnabled() and state.case.current is None
    user.type("\b0\n")
    assert user.sees == "94%" and not page.answer.cautions.messages
    user.type("cough\nwte\n")
    assert "%" not in user.sees and "'dry', 'none' and 'wet'" in page.answer.cautions.messages[0]


def test_out_of_range_is_flagged(user, page):
    user.type("temp\n44\t")
    assert page.form.fields.rows["temp"].editor.property("status") == "warning"
    assert "35 to 42 °C" in page.answer.cautions.messages[0] and user.sees == "67%"
    page.session.set_value("temp", "385")
    assert page.form.fields.rows["temp"].editor.property("status") == "error" and "%" not in user.sees


def test_tab_and_arrows_walk_the_form(user, page):
    user.type("\t\t")
    assert user.at == "temp"
    user.type("39\n80\t")
    assert user.at == "cough" and user.values == {"temp": "39", "crp": "80"}
    user.press(Key.Key_Down)
    user.type("\n\t")  # unfolds the findings that are not used
    assert user.at == "sex" and "cough" not in user.values
    user.type("\t\t")
    assert page.pin_button.hasFocus()
    page.form.go_to("temp")
    user.press(Key.Key_Tab, Qt.KeyboardModifier.ShiftModifier)
    assert page.form.scope.hasFocus()


def test_undo_goes_back_one_finding_at_a_time(user, page):
    user.type("\n39\n80")
    user.control("Z")
    assert user.values == {"temp": "39"} and page.form.fields.rows["crp"].editor.text() == ""
    user.control("Z")
    assert user.sees == "20%"
    page.undo_stack.redo()
    assert page.form.fields.rows["temp"].editor.text() == "39"


def test_a_new_patient_leaves_nothing_of_the_last(user, page, state):
    page.name.setFocus()
    user.type("Ann\ntemp\n45\n")
    user.control("I")
    user.click_row(page.answer.chart, "no")
    user.type("crp\n8o")
    user.control("N")
    assert (page.name.text(), page.form.search.text(), user.values, user.sees) == ("", "", {}, "20%")
    assert page.form.fields.rows["temp"].editor.text() == "" and page.form.search.hasFocus()
    assert not (page.answer.cautions.messages or page.reasons.why.rows or page.answer.pinned.isVisible())
    assert (state.case.current.evidence == -1).all()

    user.control("Z")  # pressed by mistake
    assert (page.name.text(), user.values) == ("Ann", {"temp": "45", "crp": "8o"})
    user.control("N")
    user.type("cough\nwet\n")
    for _ in range(3):
        user.control("Z")
    assert (page.name.text(), user.values) == ("", {})


def test_another_model_file_starts_afresh_but_a_new_card_does_not(user, page, state):
    user.type("temp\n39\n")
    state.fit.set_threshold(0.9)
    settle(user.window)
    assert user.sees == "67%" and "predicts flu = no" in page.answer.remarks.text()
    user.open(flu_model())
    assert user.values == {} and user.sees == "20%"


def test_thousands_of_findings_make_few_widgets(user):
    page = user.open(naive_model(2308, [[0.9, 0.1], [0.1, 0.9]], [0.5, 0.5]))
    user.type("f2307\ny\n")
    assert user.sees == "90%"
    page.form.go_to("f2000")
    user.press(Key.Key_PageDown)
    user.type("y")
    assert len(user.values) == 2 and len(page.form.fields.rows) < 40
    assert page.form.fields.viewport().rect().contains(page.form.fields.rows[user.at].geometry())
    click(page.form.scope.buttons[True])
    assert set(page.form.fields.items) == set(user.values)
