import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtTest import QTest

from tests.ui.driver import click, make_window, pick, press, settle, wait_until
from workbench.core.formats.model_file import model_identity, read_model
from workbench.ui.pages.start.samples import SAMPLES

BIF = """network n {}
variable flu { type discrete [2] { yes, no }; }
variable fever { type discrete [2] { high, normal }; }
probability (flu) { table 0.1, 0.9; }
probability (fever | flu) { (yes) 0.8, 0.2; (no) 0.1, 0.9; }
"""


@pytest.fixture
def study(window, learned, answers, tmp_path):
    """A saved study, with the window back on Start. Also the identity of the model that it gave."""
    window.state.study.set_schema(window.state.study.schema.edit("verdict", role="excluded"), "Exclude")
    answers.paths.append(path := tmp_path / "clinic.bnstudy")
    press(window, "Ctrl+S")
    identity = model_identity(window.state.fit.model)
    press(window, "Ctrl+W")
    assert window.page_name == "start" and not answers.asked
    return path, identity


def open_file(window, path):
    window.opener.open(path)
    settle(window)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.file)
def test_a_sample_opens_in_one_click_and_is_as_its_tile_says(window, state, answers, sample):
    click(window.page.samples[sample.title])
    settle(window)
    rows, findings = len(state.fit.cohort), len(state.fit.cohort.findings)
    assert sample.size.startswith(f"{rows:,} ") and sample.size.endswith(f" {findings} findings")
    assert not window.banner.message
    for column in state.fit.cohort.findings:
        assert set(column.settings.order) <= set(column.labels)
    assert window.close() and not answers.asked


def test_a_saved_model_opens_on_diagnose_with_no_page_for_learning(window, state, learned, answers, tmp_path):
    identity = model_identity(state.fit.model)
    answers.paths += [tmp_path / "ill.bnmodel"] * 2
    press(window, "Ctrl+Shift+S")
    press(window, "Ctrl+Shift+O")
    assert window.page_name == "diagnose" and state.study.source is None
    assert model_identity(state.fit.model) == identity
    assert not window.rail.buttons["data"].isVisible() and not window.rail.buttons["tune"].isVisible()
    assert not window.menus.actions["learn"].isVisible()


@pytest.mark.parametrize("live", [True, False])
def test_saving_straight_after_an_exclusion_saves_the_new_model(
    window, state, learned, answers, tmp_path, live
):
    state.fit.set_live(live)
    state.study.set_schema(state.study.schema.edit("verdict", role="excluded"), "Exclude")
    answers.paths.append(path := tmp_path / "ill.bnmodel")
    window.menus.actions["save_model"].trigger()
    if live:
        state.study.set_schema(state.study.schema.edit("age", role="excluded"), "Exclude")
    settle(window)
    saved = read_model(path)
    assert "verdict" not in saved.index and saved.pooling.calibrated
    assert ("age" in saved.index) != live


def test_a_save_whose_learning_is_cancelled_says_so(window, state, learned, answers, tmp_path):
    state.study.set_learner("fbc")
    answers.paths.append(path := tmp_path / "ill.bnmodel")
    window.menus.actions["save_model"].trigger()
    state.jobs.cancel_shown()
    settle(window)
    assert not path.exists() and "ill.bnmodel was not saved" in window.banner.message


def test_a_study_gives_the_same_model_from_the_recent_files(window, state, study):
    click(window.page.recent[0])
    settle(window)
    assert model_identity(state.fit.model) == study[1]
    assert not window.isWindowModified()


def test_a_study_remembers_that_its_settings_were_picked_by_eye(window, state, study):
    open_file(window, study[0])
    state.tuning.saw_figures(state.study.settings)
    state.study.set_settings(state.study.settings.change(delta=0.01))
    press(window, "Ctrl+S")
    open_file(window, study[0])
    assert state.tuning.by_hand and state.study.undo.count() == 0


def test_a_changed_table_is_used_only_once_the_user_agrees(window, state, study, clinic):
    clinic.write_text(clinic.read_text() + "P9999,50,70,dry,A&B,treated,yes\n")
    open_file(window, study[0])
    assert "has changed" in window.banner.message and state.study.source is None
    click(window.banner.buttons[0])
    settle(window)
    assert len(state.fit.cohort) == 301 and "verdict" not in state.fit.model.index
    assert window.isWindowModified()


def test_a_moved_table_can_be_found(window, state, study, clinic, answers):
    answers.paths.append(clinic.rename(clinic.with_name("moved.csv")))
    open_file(window, study[0])
    assert "no longer" in window.banner.message
    click(window.banner.buttons[0])
    settle(window)
    assert model_identity(state.fit.model) == study[1]


def test_a_bad_file_is_named_and_what_was_open_stays(window, state, learned, answers, tmp_path):
    model = state.fit.model
    for name in ("bad.bnmodel", "bad.bnstudy", "bad.bif", "bad.csv", "absent.csv"):
        if name != "absent.csv":
            (tmp_path / name).write_text("" if name == "bad.csv" else '{"format": "workbench')
        open_file(window, tmp_path / name)
        assert name in window.banner.message and window.banner.level == "error"
        assert state.fit.model is model and not answers.asked


def test_unsaved_work_is_asked_about_and_a_failed_save_keeps_the_window(window, learned, answers, tmp_path):
    answers.unsaved = "cancel"
    assert not window.close() and answers.asked == ["the study"]
    answers.unsaved = "save"
    answers.paths += [tmp_path / "no folder" / "a.bnstudy", tmp_path / "a.bnstudy"]
    assert not window.close() and "Cannot save" in window.banner.message
    assert window.close() and (tmp_path / "a.bnstudy").exists()


def test_a_threshold_makes_the_model_unsaved(window, state, study, answers, clinic):
    open_file(window, study[0])
    state.fit.set_threshold(0.3)
    answers.unsaved = "cancel"
    open_file(window, clinic)
    assert answers.asked == ["the model"] and state.fit.model.card.threshold == 0.3


def test_nothing_is_saved_over_the_table(window, learned, answers, clinic):
    before = clinic.read_bytes()
    answers.paths.append(clinic)
    press(window, "Ctrl+Shift+S")
    assert clinic.read_bytes() == before and window.banner.level == "error"


def test_a_pasted_table_is_saved_beside_its_study(window, state, clinic, answers, tmp_path):
    QGuiApplication.clipboard().setText(clinic.read_text().replace(",", "\t"))
    press(window, "Ctrl+Shift+V")
    pick(window.page.header.outcome, "ill")
    settle(window)
    identity = model_identity(state.fit.model)
    answers.paths += [tmp_path / "pasted.tsv", tmp_path / "pasted.bnstudy"]
    press(window, "Ctrl+S")
    open_file(window, tmp_path / "pasted.bnstudy")
    assert state.study.source.path.name == "pasted.tsv" and model_identity(state.fit.model) == identity


@pytest.mark.filterwarnings("ignore:Function. 'QDragEnterEvent")  # PySide6 6.8 has only the older form
def test_a_dropped_network_asks_for_its_outcome_and_exports(window, state, answers, tmp_path, qapp):
    (path := tmp_path / "flu.bif").write_text(BIF)
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(str(path))])
    for kind in (QDragEnterEvent, QDropEvent):
        keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        qapp.sendEvent(window, kind(QPoint(300, 300), Qt.DropAction.CopyAction, files, *keys))
    settle(window)
    QTest.keyClicks(window.page.search, "flu")
    QTest.keyClick(window.page.search, Qt.Key.Key_Return)
    settle(window)
    assert window.page_name == "diagnose" and state.fit.model.outcome.name == "flu"
    click(window.banner.buttons[0])
    settle(window)
    assert window.page_name == "validate"
    answers.paths.append(tmp_path / "flu.dot")
    press(window, "Ctrl+E")
    assert "fever" in (tmp_path / "flu.dot").read_text()


def test_a_crashed_study_is_recovered_and_a_live_one_is_left_alone(window, state, learned, tmp_path):
    state.study.set_settings(state.study.settings.change(beam_width=9))
    folder = Path(state.preferences.fileName()).parent
    wait_until(
        lambda: any('"beam_width": 9' in each.read_text() for each in folder.glob("recovery/[!.]*.bnstudy"))
    )
    settle(window)
    state.preferences.sync()
    assert not any(b"P0001" in each.read_bytes() for each in folder.rglob("*") if each.is_file())
    window.recovery.offer(window.banner, window.opener)
    assert not window.banner.message

    (kept,) = folder.glob("recovery/*.bnstudy")
    left = shutil.copy(kept, kept.with_name("crashed.bnstudy"))
    assert window.close() and not kept.exists()
    second = make_window(folder)
    second.recovery.offer(second.banner, second.opener)
    click(second.banner.buttons[0])
    settle(second)
    assert (second.state.study.settings.beam_width, second.state.study.schema.target) == (9, "ill")
    assert second.isWindowModified() and not left.exists()
    assert second.close()
    second.deleteLater()


def test_a_refused_table_offers_its_remedy_as_a_button(window, state, clinic):
    lines = clinic.read_text().splitlines()
    lines[100] += ",stray,cells"
    clinic.write_text("\n".join(lines))
    open_file(window, clinic)
    assert state.study.current is None and "--" not in window.banner.message
    click(window.banner.buttons[0])
    settle(window)
    assert state.study.current.reading.skip_ragged and len(state.study.source.frame) == 299


def test_a_remedy_that_reads_the_table_again_can_be_undone(window, state, tmp_path):
    (path := tmp_path / "bare.csv").write_text("".join(f"{n % 7},{n % 5},{n % 2}\n" for n in range(40)))
    open_file(window, path)
    before = state.study.current
    (remedy,) = [notice.remedy for notice in window.page.review.notices if notice.kind == "no_header"]
    buttons = [button for bar in window.page.review.list.bars for button in bar.buttons]
    click(next(button for button in buttons if button.text() == remedy.label))
    settle(window)
    assert len(state.study.source.frame) == 39
    state.study.undo.undo()
    settle(window)
    assert state.study.current is before and len(before.source.frame) == 40
