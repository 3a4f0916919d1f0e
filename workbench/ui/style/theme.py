"""The window's look in light and dark: named colours, a palette and one style sheet."""

from dataclasses import asdict
from functools import cache
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from workbench.core.report.colors import DARK, LIGHT, Colors
from workbench.ui.style.resources import resource


class Theme(QObject):
    """The light or dark look. Widgets read `colors` as they paint, or keep them and follow `changed`."""

    restyled = Signal()  # for the window, ahead of `changed`
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colors = LIGHT
        self.mode = "system"
        self._applied = False

    @property
    def dark(self) -> bool:
        return self.colors is DARK

    def series(self, index: int) -> str:
        """The colour of an outcome, by its place in the model's classes."""
        return self.colors.series[index % len(self.colors.series)]

    def apply(self, mode: str) -> None:
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        self.mode = mode
        dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark if mode == "system" else mode == "dark"
        if self._applied and dark == self.dark:
            return
        if not self._applied:
            app.setStyle("Fusion")
            font = app.font()
            font.setPointSizeF(max(font.pointSizeF(), 10))
            app.setFont(font)
            app.styleHints().colorSchemeChanged.connect(lambda: self.apply(self.mode))
        self._applied = True
        self.colors = DARK if dark else LIGHT
        app.setPalette(_palette(self.colors))
        self.restyled.emit()
        self.changed.emit()

    def style_sheet(self) -> str:
        """Return the style sheet for a window. Set on the application, it would slow building a page."""
        sheet = Template(resource("style.qss").read_text(encoding="utf-8"))
        icons = resource("icons").as_posix()
        return sheet.substitute(asdict(self.colors), icons=icons, mode="dark" if self.dark else "light")


def _palette(colors: Colors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colors.surface), QColor(colors.window))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for roles, color in (
        (texts, colors.text),
        ((role.Base, role.ToolTipBase), colors.surface),
        ((role.AlternateBase,), colors.stripe),
        ((role.PlaceholderText,), colors.faint),
        ((role.Highlight, role.Link, role.Accent), colors.accent),
        ((role.HighlightedText,), colors.on_accent),
        ((role.Mid, role.Dark), colors.outline),
    ):
        for each in roles:
            palette.setColor(each, QColor(color))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colors.faint))
    return palette


def icon(name: str, color: str | None = None) -> QIcon:
    """One of the shipped icons: in a grey that suits both themes, or in the colour given."""
    return _drawn(name) if color is None else QIcon(QPixmap(_tinted(name, color)))


def fading_icon(name: str, color: str) -> QIcon:
    """An icon that fades when disabled. On a dark surface, Qt would make it brighter."""
    made = icon(name, color)
    made.addPixmap(QPixmap(_tinted(name, theme.colors.outline)), QIcon.Mode.Disabled)
    return made


def _drawn(name: str) -> QIcon:
    return QIcon(str(resource("icons", f"{name}.svg")))


@cache
def _tinted(name: str, color: str) -> QImage:
    """An image, since a pixmap must not outlive the application."""
    image = _drawn(name).pixmap(66).toImage()
    with QPainter(image) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
        painter.fillRect(image.rect(), QColor(color))
    return image


theme = Theme()
