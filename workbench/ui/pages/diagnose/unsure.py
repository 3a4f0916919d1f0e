"""A small panel for a finding that is not certain: tick the values that it could be, and weigh them."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFrame, QGridLayout, QWidget

from workbench.core.data.variable import Variable
from workbench.core.diagnosis.findings import Entry
from workbench.core.diagnosis.uncertain import options_text
from workbench.ui.widgets.layout import MARGIN, STRETCH, column, row, scrolled
from workbench.ui.widgets.text import Label, button, literal

_LINE, _IN_SIGHT = 32, 8
_ABOUT = (
    "Tick each value that it could be. To favour one, raise its likelihood: 4 against 1 means that what you "
    "saw is four times as likely with that value."
)


class Unsure(QFrame):
    edited = Signal(str)

    def __init__(self, variable: Variable, entry: Entry | None, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("role", "card")
        self.lines: dict[str, tuple[QCheckBox, QDoubleSpinBox]] = {}
        weights = entry.likelihoods if entry and entry.likelihoods else None
        least = min(filter(None, weights)) if weights else 1
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        grid.setColumnStretch(0, 1)
        for state, label in enumerate(variable.labels):
            weight = weights[state] / least if weights else float(entry is not None and entry.state == state)
            tick = QCheckBox(literal(label))
            tick.setChecked(weight > 0)
            spin = QDoubleSpinBox(minimum=0.01, maximum=1e6, value=weight or 1)
            spin.setEnabled(weight > 0)
            spin.setAccessibleName(f"Likelihood of {label}")
            spin.setFixedSize(90, _LINE - 4)
            tick.toggled.connect(spin.setEnabled)
            tick.toggled.connect(self._report)
            spin.valueChanged.connect(self._report)
            grid.addWidget(tick, state, 0)
            grid.addWidget(spin, state, 1)
            self.lines[label] = tick, spin
        values = scrolled(column(grid, STRETCH))
        values.setFixedHeight(_LINE * min(len(self.lines), _IN_SIGHT))
        title, about = Label(variable.display_name, "heading", wrap=True), Label(_ABOUT, "hint", wrap=True)
        self.setLayout(column(title, about, values, row(STRETCH, button("Done", self.close)), margin=MARGIN))
        self.setFixedWidth(320)

    def show_below(self, anchor: QWidget) -> None:
        self.adjustSize()
        room, place = anchor.screen().availableGeometry(), anchor.mapToGlobal(anchor.rect().bottomLeft())
        self.move(min(place.x(), room.right() - self.width()), min(place.y(), room.bottom() - self.height()))
        self.show()
        next(iter(self.lines.values()))[0].setFocus()

    def _report(self) -> None:
        options = [(label, spin.value()) for label, (tick, spin) in self.lines.items() if tick.isChecked()]
        self.edited.emit(options_text(options))
