"""The controls that hold a risk score's curves to one direction."""

from functools import partial

from PySide6.QtWidgets import QWidget

from workbench.core.learning.settings import MONOTONE, ScoreSettings
from workbench.core.phrases import shortened
from workbench.ui.state.state import State
from workbench.ui.widgets.choices import Segmented
from workbench.ui.widgets.layout import Collapsible, add, clear, column, row
from workbench.ui.widgets.text import Label

_WAYS = {"": ("any", "Any shape"), "increasing": ("↗", "May only rise"), "decreasing": ("↘", "May only fall")}
_MOST, _MOST_UNFOLDED = 36, 6


class Directions(QWidget):
    """A row for each number in the score, and for each finding that is already held."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.controls: dict[str, Segmented] = {}
        self._rows = column(gap=6)
        self._about = Label(role="hint", wrap=True)
        self.fold = Collapsible("Direction of the curves", column(self._about, self._rows, gap=6))
        self.setLayout(column(self.fold))

    def refresh(self) -> None:
        settings, learned = self.state.study.settings, self.state.fit.learned
        if not isinstance(settings, ScoreSettings):
            self.hide()
            return
        held = {name: way for way in MONOTONE for name in getattr(settings, way)}
        model = learned.model if learned else None
        cohort = self.state.fit.cohort
        whose = f" of '{shortened(cohort.positive, 30)}'" if cohort and cohort.n_classes > 2 else ""
        self._about.setText(f"Hold a curve so that the risk{whose} only rises, or only falls.")
        curves = model.score.curves[:_MOST] if model and model.score else ()
        names = {curve.finding for curve in curves if curve.knots} | held.keys()
        titles = {f.name: f.display_name for f in model.findings if f.name in names} if model else {}
        # In the table's order, so that rows do not trade places under the pointer.
        ordered = [name for name in {**titles, **held} if name in names]
        if ordered != list(self.controls):
            if not self.controls:
                self.fold.set_expanded(len(ordered) <= _MOST_UNFOLDED or bool(held))
            clear(self._rows)
            self.controls = {name: self._add(name, titles.get(name, name)) for name in ordered}
        for name, control in self.controls.items():
            control.set_value(held.get(name, ""))
        self.setVisible(bool(ordered))

    def _add(self, name: str, title: str) -> Segmented:
        control = Segmented(f"Direction of {title}", [(way, sign) for way, (sign, _) in _WAYS.items()])
        for way, (_, words) in _WAYS.items():
            control.buttons[way].setToolTip(words)
            control.buttons[way].setAccessibleName(words)
        control.chosen.connect(partial(self._hold, name))
        add(self._rows, row((Label(shortened(title, 40), "hint", wrap=True), 1), control, gap=4))
        return control

    def _hold(self, name: str, chosen: str) -> None:
        settings = self.state.study.settings
        lists = {
            way: (*(other for other in getattr(settings, way) if other != name), *[name] * (way == chosen))
            for way in MONOTONE
        }
        self.state.study.set_settings(settings.change(**lists), "Change a curve's direction")
