"""A scrolling list of fields. Only the rows in sight are widgets, so thousands open at once."""

from bisect import bisect_left, bisect_right
from itertools import accumulate

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QWidget

from workbench.core.report.diagnosis.cautions import range_warning
from workbench.ui.pages.diagnose.fields import ROW_HEIGHT, FieldRow, PatientEdit
from workbench.ui.pages.diagnose.session import Session
from workbench.ui.pages.diagnose.unsure import Unsure
from workbench.ui.widgets.text import button

Key = Qt.Key
FOLD = None  # stands in the list for the heading over the findings that the model does not use
Item = str | None


class FieldList(QAbstractScrollArea):
    entered = Signal(str)  # Enter was pressed in this finding's field
    left_at_top = Signal()
    report_pasted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.items: list[Item] = []
        self.rows: dict[str, FieldRow] = {}
        self._tops = [0]
        self._notes: dict[str, tuple[str, str]] = {}
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName("Findings")
        self.viewport().setAutoFillBackground(False)
        self.verticalScrollBar().setSingleStep(ROW_HEIGHT)
        self.fold = button("", role="fold")
        self.fold.setParent(self.viewport())
        self.fold.setCheckable(True)
        self.fold.hide()
        for signal in (session.patient_changed, session.paused):
            signal.connect(self.refresh)

    def set_items(self, items: list[Item], *, rebuild: bool = False) -> None:
        self.items = items
        for name in [name for name in self.rows if rebuild or name not in items]:
            self._drop(name)
        self.refresh()

    def refresh(self) -> None:
        session = self.session
        named = {
            *session.patient.values,
            *(session.patient.pinned or ()),
            *self._definitions,
            *session.derived,
        }
        self._notes = {name: note for name in named if (note := self._note(name))[0]}
        small = QFont(self.font())
        small.setPointSizeF(9)
        area, wrap = QRect(0, 0, self._width(), 0), Qt.TextFlag.TextWordWrap
        extra = {
            name: QFontMetrics(small).boundingRect(area, wrap, text).height() + 3
            for name, (text, _) in self._notes.items()
        }
        self._tops = [0, *accumulate(ROW_HEIGHT + extra.get(item or "", 0) for item in self.items)]
        bar = self.verticalScrollBar()
        bar.setPageStep(self.viewport().height())
        bar.setRange(0, max(0, self._tops[-1] - self.viewport().height()))
        self._lay_out()
        if session.typing is None and (name := self.current()) in self._notes:
            self._reveal(self.items.index(name))

    def current(self) -> str | None:
        focus = self.window().focusWidget()
        return next((name for name, field in self.rows.items() if field.editor is focus), None)

    def focus(self, place: int) -> None:
        self._reveal(place)
        item = self.items[place]
        (self.fold if item is FOLD else self.rows[item]).setFocus(Qt.FocusReason.TabFocusReason)
        self.session.end_gesture()

    def step(self, by: int) -> bool:
        """Move the cursor by so many rows. False if it is already at that end."""
        name = self.current()
        if name is None and not self.fold.hasFocus():
            return False
        place = self.items.index(name)
        target = min(max(place + by, 0), len(self.items) - 1)
        if target != place:
            self.focus(target)
        return target != place

    def _reveal(self, place: int) -> None:
        bar = self.verticalScrollBar()
        bar.setValue(
            min(max(bar.value(), self._tops[place + 1] - self.viewport().height()), self._tops[place])
        )

    def _width(self) -> int:
        return self.viewport().width() - 4

    def _lay_out(self) -> None:
        offset = self.verticalScrollBar().value()
        first = max(0, bisect_right(self._tops, offset) - 1)
        last = min(len(self.items), bisect_left(self._tops, offset + self.viewport().height()) + 1)
        places = {self.items[place]: place for place in range(first, last)}
        if (current := self.current()) is not None:
            places[current] = self.items.index(current)
        for name in [name for name in self.rows if name not in places]:
            self._drop(name)
        self.fold.setVisible(FOLD in places)
        for item, place in places.items():
            top, height = self._tops[place] - offset, self._tops[place + 1] - self._tops[place]
            if item is FOLD:
                self.fold.setGeometry(0, top + 3, self._width(), height - 4)
                continue
            field = self.rows.get(item) or self._make(item)
            self._fill(field)
            field.place(top, self._width(), height)
            field.show()

    def _make(self, name: str) -> FieldRow:
        field = self.rows[name] = FieldRow(self.session.inputs[name], self.viewport())
        field.unsure.clicked.connect(lambda: self._ask_unsure(name))
        field.edited.connect(lambda text: self.session.set_value(name, text))
        if isinstance(field.editor, PatientEdit):
            field.editor.report_pasted.connect(self.report_pasted)
        return field

    def _ask_unsure(self, name: str) -> None:
        panel = Unsure(self.session.inputs[name], self.session.entries.get(name), self)
        panel.edited.connect(lambda text: self.session.set_value(name, text))
        panel.show_below(self.rows[name].title)

    def _drop(self, name: str) -> None:
        field = self.rows.pop(name)
        field.editor.clearFocus()
        field.hide()
        field.deleteLater()

    def _fill(self, field: FieldRow) -> None:
        session, name = self.session, field.variable.name
        text, entry = session.draft(name) or session.patient.values.get(name, ""), session.entries.get(name)
        if name in session.typos:
            field.show_value(text, None, "error")
        elif entry is None:
            field.show_value(text, "", "")
        else:
            doubtful = entry.out_of_range and name != session.typing
            field.show_value(text, entry.value, "warning" if doubtful else "set")
        if field.variable.formula and isinstance(field.editor, PatientEdit):
            derived = session.derived.get(name)
            field.editor.setPlaceholderText(derived.value if derived else "worked out")
        field.show_note(*self._notes.get(name, ("", "hint")))

    def _note(self, name: str) -> tuple[str, str]:
        session = self.session
        patient, entry = session.patient, session.entries.get(name)
        if derived := session.derived.get(name):
            if derived.out_of_range:
                return f"Worked out as {derived.value}, which is {range_warning(derived)}.", "warning"
            return f"Worked out as {derived.shown}", "hint"
        if entry and entry.likelihoods and not entry.variable.is_number:
            return f"Uncertain: {entry.value}", "hint"
        if name != session.typing:
            if name in session.typos:
                return session.typos[name], "error"
            if entry and entry.out_of_range:
                return f"{entry.conversion}. This is {range_warning(entry)}.".removeprefix(". "), "warning"
            if not entry and patient.values.get(name, "").strip():
                return "This counts as unknown.", "hint"
        if entry and session.baseline and name not in session.used:
            return "This does not change the answer.", "hint"
        if entry and entry.conversion:
            return entry.conversion, "hint"
        if patient.pinned is not None and patient.pinned.get(name) != patient.values.get(name):
            return f"Pinned: {patient.pinned.get(name) or 'unknown'}", "hint"
        return self._definitions.get(name, ""), "hint"

    @property
    def _definitions(self) -> dict[str, str]:
        return self.session.model.card.definitions if self.session.model else {}

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Tab among the rows, which come and go, so that Qt's own tab order cannot be used."""
        if self.step(1 if forward else -1):
            return True
        self.session.end_gesture()
        following = QWidget.nextInFocusChain if forward else QWidget.previousInFocusChain
        target = following(self)
        while target is not None and (self.isAncestorOf(target) or not _takes_tab(target)):
            target = following(target)
        if target is not None:
            target.setFocus(Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason)
        return True

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn and self.items:
            self.focus(max(0, bisect_right(self._tops, self.verticalScrollBar().value()) - 1))
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        page = max(1, self.viewport().height() // ROW_HEIGHT - 1)
        steps = {Key.Key_Down: 1, Key.Key_Up: -1, Key.Key_PageDown: page, Key.Key_PageUp: -page}
        if event.key() in steps:
            if not self.step(steps[Key(event.key())]) and event.key() == Key.Key_Up:
                self.left_at_top.emit()
        elif event.key() in (Key.Key_Return, Key.Key_Enter):
            if (name := self.current()) is not None:
                self.entered.emit(name)
            elif self.fold.hasFocus():
                self.fold.click()
        else:
            event.ignore()


def _takes_tab(widget: QWidget) -> bool:
    tab = widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
    return bool(tab) and widget.isVisible() and widget.isEnabled() and widget.focusProxy() is None
