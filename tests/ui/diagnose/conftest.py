import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.support.clinic import flu_model
from tests.ui.driver import settle, wait_until

NAMED_KEYS = {"\n": Qt.Key.Key_Return, "\t": Qt.Key.Key_Tab, "\b": Qt.Key.Key_Backspace}


class Clinician:
    """Works the page by keyboard: keys go wherever the cursor is."""

    def __init__(self, window):
        self.window = window

    def open(self, model):
        self.window.state.fit.set_model(model)
        self.page = self.window.show_page("diagnose")
        settle(self.window)
        wait_until(self.page.form.search.hasFocus, 10)
        return self.page

    def type(self, text, wait=True):
        for letter in text:
            if letter in NAMED_KEYS:
                QTest.keyClick(QApplication.focusWidget(), NAMED_KEYS[letter])
            else:
                QTest.keyClicks(QApplication.focusWidget(), letter)
            if letter == "\n":
                QApplication.processEvents()
        if wait:
            settle(self.window)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.keyClick(QApplication.focusWidget(), key, modifier)
        settle(self.window)

    def control(self, letter):
        self.press(getattr(Qt.Key, f"Key_{letter}"), Qt.KeyboardModifier.ControlModifier)

    def click_row(self, chart, key, x=80):
        place = [row.key for row in chart.rows].index(key)
        point = chart.visualRect(chart.model().index(place)).center()
        point.setX(x)
        QTest.mouseClick(chart.viewport(), Qt.MouseButton.LeftButton, pos=point)
        settle(self.window)

    @property
    def sees(self):
        return self.page.answer.probability.text()

    @property
    def values(self):
        return dict(self.page.session.patient.values)

    @property
    def at(self):
        return self.page.form.fields.current()


@pytest.fixture
def user(window):
    return Clinician(window)


@pytest.fixture
def page(user):
    return user.open(flu_model())
