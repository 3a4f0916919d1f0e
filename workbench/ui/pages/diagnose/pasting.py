"""The matches in a pasted report, each to be confirmed before it fills the form."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from workbench.core.diagnosis.findings import Entry
from workbench.core.diagnosis.pasted import Match
from workbench.core.model.model import Model
from workbench.core.phrases import counted, quoted, shortened
from workbench.ui.widgets.layout import STRETCH, add, clear, column, row, scrolled
from workbench.ui.widgets.text import Label, button, literal

NOTHING_FOUND = (
    "No finding of this model was recognised. Copy a report that has each name before its value, or a "
    "spreadsheet's row together with its header."
)
_MOST_SHOWN = 300


class PasteReview(QWidget):
    confirmed = Signal(object)  # the ticked values, by finding
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[QCheckBox, Match] = {}
        self.heading = Label(wrap=True)
        self._list = column(gap=0)
        self.fill = button("", self._confirm, "primary")
        self.cancel = button("Cancel", self.closed.emit)
        self.setLayout(column(self.heading, (scrolled(self._list), 1), row(STRETCH, self.cancel, self.fill)))

    def show_matches(
        self, model: Model, matches: list[Match], entered: Mapping[str, Entry], why: str = ""
    ) -> None:
        """List the matches with the sure ones ticked. `why` says what is wrong if there are none."""
        clear(self._list)
        self.boxes = {}
        for match in matches[:_MOST_SHOWN]:
            title = model.findings[model.index[match.finding]].display_name if match.usable else match.finding
            box = QCheckBox(literal(shortened(f"{shortened(title)}:  {match.shown or match.value}", 60)))
            box.setChecked(not match.doubt)
            box.setEnabled(match.usable)
            box.toggled.connect(lambda ticked, box=box: self._tick(box, ticked))
            old = entered.get(match.finding)
            replaces = (
                f" It replaces {old.shown}." if old and old.value != match.value and match.usable else ""
            )
            notes = [Label(f"From {quoted(match.source, 70)}.{replaces}", "hint", wrap=True)]
            notes += (
                [Label(match.doubt, "warning" if match.usable else "error", wrap=True)] if match.doubt else []
            )
            for note in notes:
                note.setIndent(24)
            add(self._list, box, *notes, 8)
            self.boxes[box] = match
        add(self._list, STRETCH)
        self.heading.setText("Check each match against the report." if matches else why or NOTHING_FOUND)
        self._count()
        (self.fill if self.fill.isEnabled() else self.cancel).setFocus()

    @property
    def ticked(self) -> dict[str, str]:
        return {match.finding: match.value for box, match in self.boxes.items() if box.isChecked()}

    def _tick(self, chosen: QCheckBox, ticked: bool) -> None:
        """A finding has one value, so ticking one unticks its rivals."""
        for box, match in self.boxes.items():
            if ticked and box is not chosen and match.finding == self.boxes[chosen].finding:
                box.setChecked(False)
        self._count()

    def _count(self) -> None:
        self.fill.setText(f"Fill in {counted(len(self.ticked), 'finding')}")
        self.fill.setEnabled(bool(self.ticked))

    def _confirm(self) -> None:
        self.confirmed.emit(self.ticked)
        self.closed.emit()
