"""The findings in order of usefulness, with a search field and the unused ones folded away."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication

from workbench.core.data.cells import spelling_key
from workbench.core.diagnosis.pasted import Match, read_pasted_case
from workbench.ui.pages.diagnose.field_list import FOLD, FieldList
from workbench.ui.pages.diagnose.fields import PatientEdit
from workbench.ui.pages.diagnose.pasting import PasteReview
from workbench.ui.pages.diagnose.session import Session
from workbench.ui.style.theme import icon
from workbench.ui.widgets.choices import Segmented
from workbench.ui.widgets.layout import Card, column, panel, row
from workbench.ui.widgets.text import Label, button

Key = Qt.Key


class FindingsForm(Card):
    """The form of findings. Type part of a name, Enter, the value, Enter, and the cursor is back."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.search = PatientEdit(placeholderText="Find a finding…", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a finding")
        self.scope = Segmented("Findings to list", [(False, "All"), (True, "Entered")])
        self.fields = FieldList(session)
        self.empty = Label(role="muted", wrap=True)
        self.paste_button = button("Paste", self.paste, tip="Fill in findings from a copied report or row")
        self.review = PasteReview()
        self._entry = panel(
            column(row((self.search, 1), self.paste_button, self.scope), self.empty, (self.fields, 1))
        )
        self.body.addWidget(self._entry, 1)
        self.body.addWidget(self.review, 1)
        self.review.hide()
        self.body.setContentsMargins(12, 12, 8, 8)
        self.setMinimumWidth(340)
        self._used: list[str] = []
        self._unused: list[str] = []
        self._keys: dict[str, str] = {}
        self.search.textChanged.connect(lambda: self._list(to_top=True))
        self.search.returnPressed.connect(self._to_best)
        self.scope.chosen.connect(lambda: self._list(to_top=True))
        self.fields.fold.toggled.connect(lambda: self._list())
        self.fields.entered.connect(self._move_on)
        self.fields.left_at_top.connect(self.find_text)
        self.review.confirmed.connect(self._fill)
        for signal in (self.search.report_pasted, self.fields.report_pasted):
            signal.connect(self.paste)
        for signal in (self.review.closed, session.model_changed, session.patient_replaced):
            signal.connect(self._close_review)
        session.model_changed.connect(self._set_model)
        session.patient_replaced.connect(self._start_over)
        session.patient_changed.connect(self._count)

    def find_text(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def paste(self) -> None:
        """Look for findings in the clipboard's text, and offer them."""
        model, text = self.session.model, QApplication.clipboard().text()
        if model is None:
            return

        def offer(matches: list[Match], why: str = "") -> None:
            self._entry.hide()
            self.review.show()
            self.review.show_matches(model, matches, self.session.entries, why)

        self.session.state.jobs.start(
            self.review,
            "",
            lambda _: read_pasted_case(model.findings, text).matches,
            offer,
            failed=partial(offer, []),
        )

    def _fill(self, values: dict[str, str]) -> None:
        self.session.fill(values)
        self.search.clear()

    def _close_review(self) -> None:
        self.session.state.jobs.cancel(self.review)
        if not self.review.isHidden():
            self.review.hide()
            self._entry.show()
            self.find_text()

    def go_to(self, name: str) -> None:
        """Put the cursor in a finding's field, wherever it is hidden."""
        self._close_review()
        if name not in self.fields.items:
            self.search.clear()
            self.scope.set_value(False)
            self.fields.fold.setChecked(self.fields.fold.isChecked() or name in self._unused)
            self._list()
        if name in self.fields.items:
            self.fields.focus(self.fields.items.index(name))

    def _set_model(self) -> None:
        about, self._used = self.session.baseline, self.session.used
        used = set(self._used)
        unused = (about.findings[column].name for column in about.unused) if about else ()
        self._unused = [name for name in unused if name not in used]
        self._keys = {}
        self.fields.set_items([], rebuild=True)
        self._list()
        self._count()

    def _start_over(self) -> None:
        self.search.clear()
        self.scope.set_value(False)
        self.fields.fold.setChecked(False)
        self._list(to_top=True)

    def _count(self) -> None:
        count = len(self.session.entries) + len(self.session.typos)
        self.scope.buttons[True].setText(f"Entered ({count})")

    def _list(self, *, to_top: bool = False) -> None:
        words, fold = _search_key(self.search.text()).split(), self.fields.fold
        used, unused = self._matching(self._used, words), self._matching(self._unused, words)
        unfolded = fold.isChecked() or bool(words) or self.scope.value
        fold.setText(f"Not used by this model ({len(unused):,})")
        fold.setIcon(icon("down" if unfolded else "right"))
        self.fields.set_items([*used, *[FOLD] * bool(unused), *(unused if unfolded else [])])
        if to_top:
            self.fields.verticalScrollBar().setValue(0)
        nothing = "No finding has that name." if words else "Nothing is entered yet."
        self.empty.setText(nothing if self.session.baseline else "Getting the model ready…")
        self.empty.setVisible(not self.fields.items)

    def _matching(self, names: list[str], words: list[str]) -> list[str]:
        """The findings that match the search, first those that begin with it: "age" before "average"."""
        if self.scope.value:
            names = [name for name in names if name in self.session.patient.values]
        if not words:
            return names
        if not self._keys:  # only now, as a model may have 20,000 findings
            self._keys = {
                f.name: _search_key(f"{f.display_name} {f.name}") for f in self.session.inputs.values()
            }
        found = [name for name in names if all(word in self._keys.get(name, "") for word in words)]
        return sorted(found, key=partial(self._distance, " ".join(words)))

    def _distance(self, phrase: str, name: str) -> int:
        """How a finding fits the search: 0 exactly, 1 at its start, 2 at a word's start, 3 elsewhere."""
        key = self._keys[name]
        texts = (name, self.session.inputs[name].display_name) if f" {phrase} " in f" {key} " else ()
        exact = phrase in map(_search_key, texts)
        return [exact, key.startswith(phrase), f" {phrase}" in key, True].index(True)

    def _to_first(self) -> None:
        if first := next(filter(None, self.fields.items), None):
            self.go_to(first)

    def _to_best(self) -> None:
        """Go to the finding that was asked for. Between equals it does not guess: a value comes next."""
        phrase, names = _search_key(self.search.text()), list(filter(None, self.fields.items))
        if not phrase or not names:
            self._to_first()
            return
        # "chol" fits "Cholesterol" no better than "HDL cholesterol".
        distances = {name: (0, 1, 1, 2)[self._distance(phrase, name)] for name in names}
        nearest = min(distances.values())
        best = [name for name in names if distances[name] == nearest]
        if len(best) == 1:
            self.go_to(best[0])
        else:
            QApplication.beep()
            self.empty.setText(f"{len(best):,} findings fit. Type more of the name, or press ↓.")
            self.empty.show()

    def _move_on(self, name: str) -> None:
        self.session.end_gesture()
        if name in self.session.typos:
            QApplication.beep()
        elif self.search.text():
            self.find_text()
            self.search.clear()
        else:
            self.fields.step(1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Key.Key_Down and self.search.hasFocus():
            self._to_first()
        elif event.key() == Key.Key_Escape and not self.review.isHidden():
            self._close_review()
        elif event.key() in (Key.Key_Return, Key.Key_Enter) and self.review.fill.hasFocus():
            self.review.fill.click()
        elif event.matches(QKeySequence.StandardKey.Paste):
            self.paste()
        elif event.key() == Key.Key_Escape and self.search.text():
            self.find_text()
            self.search.clear()
        else:
            super().keyPressEvent(event)


def _search_key(text: str) -> str:
    return spelling_key(text.replace("_", " ").replace("-", " "))
