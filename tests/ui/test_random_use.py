"""Seeded random use of the whole window. WORKBENCH_ACTIONS=5000 makes it a long run."""

import gc
import os
import random
import sys
import time
import weakref

import pytest
from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QGraphicsView,
    QHeaderView,
    QLineEdit,
    QSlider,
    QTabBar,
    QWidget,
)

from tests.ui.driver import load_table, settle, wait_until
from workbench.core.formats.model_file import save_model
from workbench.core.learning.learn import learn
from workbench.core.learning.settings import LEARNERS
from workbench.core.learning.training import Training
from workbench.ui.shell.rail import PAGES
from workbench.ui.widgets import dialogs
from workbench.ui.widgets.plot import Plot

PATIENCE = 3  # seconds
TEXTS = ("", "1", "3", "60", "0,5", "-1", "1e999", "<b>x</b>", "$5 or $10", "dry", "a", "50; 70")
COMMANDS = ("undo", "undo", "redo", "cancel", "learn", "find")
FILE_COMMANDS = ("open_table", "open_table", "save_model", "save_study", "export_network", "close")
AREAS = (QAbstractItemView, QGraphicsView, QTabBar, Plot)
CONTROLS = (QAbstractButton, QComboBox, QLineEdit, QAbstractSpinBox, QSlider, *AREAS)


def use_a_control(page, rng):
    controls = [
        each
        for each in page.findChildren(QWidget)
        if isinstance(each, CONTROLS)
        and not isinstance(each, QHeaderView)
        and each.isVisible()
        and each.isEnabled()
    ]
    if not controls:
        return
    control = rng.choice(controls)
    if isinstance(control, QAbstractButton):
        if not getattr(control, "menu", lambda: None)():  # a menu would wait for an answer
            QTest.mouseClick(control, Qt.MouseButton.LeftButton)
    elif isinstance(control, QLineEdit):
        control.setFocus()
        control.selectAll()
        QTest.keyClicks(control, rng.choice(TEXTS))
        if rng.random() < 0.7:
            QTest.keyClick(control, Qt.Key.Key_Return)
    elif isinstance(control, AREAS):
        area = control.viewport() if hasattr(control, "viewport") else control
        point = QPoint(rng.randrange(area.width() or 1), rng.randrange(area.height() or 1))
        rng.choice([QTest.mouseClick, QTest.mouseClick, QTest.mouseDClick])(
            area, Qt.MouseButton.LeftButton, pos=point
        )
    else:
        QTest.keyClick(control, rng.choice([Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp]))


class RandomUser:
    """Also answers the dialogs: with a file of the right kind, one that cannot be used, or Cancel."""

    def __init__(self, window, rng, table, folder):
        self.window, self.rng, self.table, self.folder = window, rng, table, folder

    def path_to_save(self, _parent, _title, _name, kinds):
        name = "saved" + self.rng.choice([suffix for suffixes in kinds.values() for suffix in suffixes])
        return self.rng.choice([self.folder / name] * 3 + [self.folder / "absent" / name, None])

    def path_to_open(self, *_):
        return self.rng.choice([self.table, self.table, *sorted(self.folder.glob("[!.]*")), None])

    def about_unsaved(self, *_):
        return self.rng.choice(["save", "discard", "discard", "cancel"])

    def act(self):
        window, rng, state = self.window, self.rng, self.window.state
        luck = rng.random()
        if luck < 0.015 or window.page_name == "start":
            window.pages["start"].samples[rng.choice(["Thyroid function", "Heart disease"])].click()
            if rng.random() < 0.5:
                self.wait_for_the_model()
        elif luck < 0.04:
            window.menus.actions[rng.choice(FILE_COMMANDS)].trigger()
        elif luck < 0.11:
            window.menus.actions[rng.choice(list(PAGES))].trigger()
        elif luck < 0.19:
            window.menus.actions[rng.choice(COMMANDS)].trigger()
        elif luck < 0.21 and state.study.source is not None:
            state.study.set_learner(rng.choice(list(LEARNERS)))
        elif luck < 0.22:
            use_a_control(window.banner, rng)
        elif luck < 0.28:
            self.wait_for_the_model()
        else:
            use_a_control(window.page, rng)
        if popup := QApplication.activePopupWidget():
            popup.close()
        wait_until(lambda: True)

    def wait_for_the_model(self):
        """Some settings, such as a look-ahead of ten, take hours. The user then cancels, which must work."""
        state, deadline = self.window.state, time.monotonic() + PATIENCE
        wait_until(
            lambda: not (state.fit.learning or state.jobs.running("open")) or time.monotonic() > deadline
        )
        if state.fit.learning:
            self.window.menus.actions["cancel"].trigger()
            settle(self.window)


def check_nothing_is_stale(window):
    state = window.state
    if state.study.source is not None and state.fit.model is not None and not state.fit.stale:
        card = state.fit.model.card
        assert (card.learner, card.table_hash) == (state.study.settings.learner, state.study.source.hash)
        assert state.fit.model.outcome.name == state.study.schema.target
        for finding in state.fit.model.findings:
            assert (
                finding.name not in state.study.schema.columns
                or state.study.schema.column(finding.name).role != "excluded"
            )
    if state.fit.cohort is not None:
        assert state.fit.cohort.outcome.name == state.study.schema.target


@pytest.mark.parametrize("part", range(2))
def test_random_actions_raise_nothing_and_leave_no_stale_result(
    window, state, clinic, tmp_path, monkeypatch, part
):
    rng = random.Random(f"{os.environ.get('WORKBENCH_SEED', 0)} {part}")
    (folder := tmp_path / "saved").mkdir()
    user = RandomUser(window, rng, clinic, folder)
    load_table(window, clinic, "ill")
    save_model(state.fit.model, folder / "ill.bnmodel")
    window.show_page("data")
    with monkeypatch.context() as patch:
        patch.setattr(dialogs, "save_path", user.path_to_save)
        patch.setattr(dialogs, "open_path", user.path_to_open)
        patch.setattr(dialogs, "ask_unsaved", user.about_unsaved)
        for _ in range(int(os.environ.get("WORKBENCH_ACTIONS", 300)) // 2):
            user.act()
            check_nothing_is_stale(window)
    state.jobs.cancel_shown()
    settle(window)
    state.fit.set_live(True)
    load_table(window, clinic, "ill")
    assert state.fit.model is not None, (state.fit.problem, state.study.undo.undoText())
    assert state.fit.model.arcs == learn(Training(state.fit.cohort), state.study.settings).model.arcs
    # The fixture closes the window during this work, and looks for threads that outlive it.
    if part:
        window.show_page("validate").validate_nested()
    else:
        state.study.set_learner("committee")
    assert not state.jobs.idle
    assert not list(folder.glob(".workbench-*"))


def test_memory_stays_level_over_many_relearns(window, state, clinic):
    """WORKBENCH_RELEARNS=200 makes it a long run. Each rightly adds an undo step and a line of history."""

    def relearn(seeds):
        for seed in seeds:
            window.show_page(list(PAGES)[1:][seed % 5])
            state.study.set_settings(state.study.settings.change(random_state=seed))
            settle(window)
        objects = len(window.findChildren(QObject))  # first, as it makes wrappers that last
        gc.collect()
        return sys.getallocatedblocks(), objects

    load_table(window, clinic, "ill")
    count = int(os.environ.get("WORKBENCH_RELEARNS", 30))
    blocks, objects = relearn(range(1, 16))
    later_blocks, later_objects = relearn(range(16, 16 + count))
    assert later_objects <= objects + 10
    assert later_blocks - blocks < 150 * count


def test_relearning_and_switching_tables_keep_nothing_old_alive(window, state, clinic):
    models, tables = [], []
    for _ in range(3):
        load_table(window, clinic, "ill")
        tables.append(weakref.ref(state.study.source.frame))
        for seed, page in enumerate(list(PAGES)[1:], 1):
            window.show_page(page)
            state.study.set_settings(state.study.settings.change(random_state=seed))
            settle(window)
            models.append(weakref.ref(state.fit.model))
    gc.collect()
    assert sum(table() is not None for table in tables) == 1
    assert not any(model() for model in models[:5])
