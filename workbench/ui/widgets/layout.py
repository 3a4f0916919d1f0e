"""Rows, columns, cards and the other containers that give the pages one rhythm."""

from collections.abc import Callable

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QPushButton,
    QScrollArea,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from workbench.ui.style.theme import icon
from workbench.ui.widgets.text import Label, button, literal

MARGIN = 12  # round a page, and inside a card
GAP = 8
STRETCH = None

# A widget or layout; the same with its share of spare room; a space in pixels; or STRETCH.
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | int | None


def add(box: QBoxLayout, *items: Item) -> None:
    for entry in items:
        item, stretch = entry if isinstance(entry, tuple) else (entry, 0)
        if item is None:
            box.addStretch(1)
        elif isinstance(item, int):
            box.addSpacing(item)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        else:
            box.addWidget(item, stretch)


def row(*items: Item, gap: int = GAP, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, gap, margin)


def column(*items: Item, gap: int = GAP, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, gap, margin)


def _filled(box: QBoxLayout, items: tuple[Item, ...], gap: int, margin: int) -> QBoxLayout:
    box.setSpacing(gap)
    box.setContentsMargins(margin, margin, margin, margin)
    add(box, *items)
    return box


def panel(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def clear(layout: QLayout) -> None:
    """Delete all that the layout holds."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)
            inner.deleteLater()


def rule() -> QFrame:
    line = QFrame()
    line.setProperty("role", "rule")
    line.setFixedHeight(1)
    return line


def scrolled(content: QWidget | QLayout) -> QScrollArea:
    """Return an area that scrolls up and down, and takes the colour of what is behind it."""
    widget = panel(content) if isinstance(content, QLayout) else content
    widget.setProperty("role", "scrolled")
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(widget)
    return area


def splitter(
    preferences: QSettings, key: str, *panes: tuple[QWidget, int], vertical: bool = False
) -> QSplitter:
    """Panes with their first sizes, remembered under `key`. The largest takes any spare room."""
    made = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
    sizes = [size for _, size in panes]
    for index, (widget, size) in enumerate(panes):
        made.addWidget(widget)
        made.setStretchFactor(index, int(size == max(sizes)))
    made.setSizes(sizes)
    if saved := preferences.value(f"splitters/{key}"):
        made.restoreState(saved)
    made.setHandleWidth(GAP)
    made.setChildrenCollapsible(False)
    made.splitterMoved.connect(lambda: preferences.setValue(f"splitters/{key}", made.saveState()))
    return made


class Card(QFrame):
    """A surface with an optional title. `body` takes more."""

    def __init__(self, title: str = "", *items: Item, margin: int = MARGIN) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.title = Label(title, "heading")
        self.body = column(*([self.title] if title else []), *items, margin=margin)
        self.setLayout(self.body)


def fold_link(text: str, tip: str) -> QPushButton:
    """A link that stays down, with an arrow that shows whether its drawer is open."""
    link = button(text, role="link", tip=tip)
    link.setCheckable(True)
    link.setIcon(icon("right"))
    link.toggled.connect(lambda is_open: link.setIcon(icon("down" if is_open else "right")))
    return link


class Collapsible(QWidget):
    """A heading that folds its content away."""

    def __init__(self, title: str, content: QWidget | QLayout, expanded: bool = False) -> None:
        super().__init__()
        self.content = panel(content) if isinstance(content, QLayout) else content
        self.toggle = button(title, role="fold")
        self.toggle.setCheckable(True)
        self.toggle.toggled.connect(self.set_expanded)
        self.setLayout(column(self.toggle, self.content, gap=4))
        self.set_expanded(expanded)

    def set_expanded(self, expanded: bool) -> None:
        self.toggle.setChecked(expanded)
        self.toggle.setIcon(icon("down" if expanded else "right"))
        self.content.setVisible(expanded)


class EmptyState(QWidget):
    """What an empty page or pane says to do next."""

    def __init__(
        self, title: str = "", text: str = "", action: str = "", clicked: Callable[[], object] | None = None
    ) -> None:
        super().__init__()
        self.title, self.text = Label(role="title", wrap=True), Label(role="muted", wrap=True)
        self.button = button("", lambda: self._clicked and self._clicked(), "primary")
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        middle = column(STRETCH, self.title, self.text, 4, row(STRETCH, self.button, STRETCH), STRETCH)
        self.setLayout(row(STRETCH, (middle, 3), STRETCH, margin=MARGIN))
        self.say(title, text, action, clicked)

    def say(
        self, title: str, text: str = "", action: str = "", clicked: Callable[[], object] | None = None
    ) -> None:
        self.title.setText(title)
        self.text.setText(text)
        self.button.setText(literal(action))
        self.button.setVisible(bool(action))
        self._clicked = clicked
