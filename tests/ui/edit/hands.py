"""The mouse and the keyboard, on the Edit page."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.ui.driver import click, type_into
from tests.ui.graph.pointer import LEFT, PLAIN, drag, spot


def add_node(page, name, x, y, role=None):
    QTest.mouseDClick(page.sheet.view.viewport(), LEFT, PLAIN, QPoint(x, y))
    QTest.mouseRelease(page.sheet.view.viewport(), LEFT, PLAIN, QPoint(x, y))
    type_into(page.node.name, name)
    if role:
        click(page.node.role.buttons[role])


def draw_arc(page, parent, child):
    view = page.sheet.view
    drag(view.viewport(), view.mapFromScene(view.handle_at(view.nodes[parent])), spot(view, child))


def type_cell(page, row, column, text):
    view = page.node.table.view
    QApplication.processEvents()
    QTest.mouseClick(view.viewport(), LEFT, PLAIN, view.visualRect(view.model().index(row, column)).center())
    for letter in text:
        QTest.keyClicks(page.window().focusWidget(), letter)
    QTest.keyClick(page.window().focusWidget(), Qt.Key.Key_Return)
    QApplication.processEvents()


def paste(page, text):
    QGuiApplication.clipboard().setText(text)
    click(page.node.table.paste_button)
