"""A risk score's curves, which scroll, and its loss against size."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from workbench.core.phrases import counted, listed
from workbench.core.report.score.curves import MOST_OUTCOMES, Curves, draw_sizes
from workbench.ui.pages.model.shown import Shown
from workbench.ui.runtime.jobs import Jobs
from workbench.ui.style.theme import theme
from workbench.ui.widgets.choices import Picker
from workbench.ui.widgets.layout import STRETCH, column, row, scrolled
from workbench.ui.widgets.plot import Plot
from workbench.ui.widgets.text import Label, button

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INCH = 96


class CurvesView(QWidget):
    picked = Signal(object)

    def __init__(self, jobs: Jobs, name: str, *, narrow: bool = False) -> None:
        super().__init__()
        self.curves: Curves | None = None
        self._shown: Shown | None = None
        self.caption, self.plot = Label(role="muted", wrap=True), Plot(jobs, name)
        self.outcome = Picker("The outcome whose points are shown", letters=12)
        self.outcome.chosen.connect(lambda: self._draw())
        self.plot.hover = self._describe
        self._area = scrolled(column(self.plot, STRETCH, gap=0))
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        save = button("Save…", self.plot.save, "quiet")
        top = row((self.caption, 1), self.outcome, save)
        top.setContentsMargins(10, 8, 6, 0)
        self.setLayout(column(top, (self._area, 1), gap=2))
        if narrow:
            self.caption.hide()
            save.hide()

    def mark(self, subject: object) -> None:
        """Scroll to a finding's curve."""
        if self.curves and (top := self.curves.top_of(str(subject), self.plot.width() / INCH)) is not None:
            self._area.verticalScrollBar().setValue(round(top * INCH))

    def show_model(self, shown: Shown) -> None:
        self._shown, classes, chosen = shown, shown.model.classes, self.outcome.value
        together = "All outcomes" if len(classes) <= MOST_OUTCOMES else "The commonest"
        self.outcome.set_choices([(None, together), *((label, label) for label in classes)])
        self.outcome.set_value(chosen if chosen in classes and len(classes) > 2 else None)
        self.outcome.setVisible(len(classes) > 2)
        self._draw()

    def clear(self) -> None:
        self._shown = self.curves = None
        self.plot.plot(None)

    def _draw(self) -> None:
        assert self._shown is not None
        model, label = self._shown.model, self.outcome.value
        curves = self.curves = Curves(model, [] if label is None else [model.classes.index(label)])
        self.caption.setText(curves.caption)
        self._fit()
        self.plot.plot(lambda figure: curves.draw(figure, theme.colors))

    def _fit(self) -> None:
        if self.curves is not None:
            width = self.width() - self._area.verticalScrollBar().sizeHint().width()
            self.plot.setFixedSize(width, round(INCH * self.curves.height(width / INCH)) + 1)

    def _describe(self, axes: Axes, x: float, y: float) -> str:
        places = self.curves.panels[axes.figure.axes.index(axes) :] if self.curves else []
        return places[0].describe(x) if places else ""

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()


class SizesView(QWidget):
    """Held-out loss against size. A click asks for a score of at most that many findings."""

    size_chosen = Signal(int)
    finding_wanted = Signal(object)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.plot, self.hint = Plot(jobs, "Loss against size"), Label(role="hint", wrap=True)
        self.left_out = Label(role="hint", wrap=True)
        self.add = Picker("Put a finding in the score")
        self.add.setPlaceholderText("Put one in the score…")
        self.add.chosen.connect(self.finding_wanted)
        self.plot.setFixedHeight(250)
        self.plot.released.connect(lambda _, size, __: self.size_chosen.emit(max(round(size), 1)))
        self.setLayout(
            column(
                Label("How many findings?", "heading"),
                self.hint,
                self.plot,
                self.left_out,
                self.add,
                STRETCH,
                gap=6,
                margin=10,
            )
        )

    def show_model(self, shown: Shown) -> None:
        model, score = shown.model, shown.model.score
        assert score is not None
        kept = {curve.finding for curve in score.curves}
        findings = [f for f in model.findings if not (f.auxiliary or f.positive_rates)]
        left = {finding.name: finding.display_name for finding in findings if finding.name not in kept}
        self.left_out.setText(f"Left out: {listed(list(left.values()), 24)}." if left else "")
        self.add.set_choices(left.items())
        self.add.set_value(None)
        self.add.setVisible(bool(left and shown.fit.study))
        size = f"The score keeps {len(kept)} of {counted(len(findings), 'finding')}."
        self.hint.setText(f"{size} Lower loss is better." + " Click to set a limit." * bool(shown.fit.study))
        self.plot.plot((lambda figure: draw_sizes(figure, model, theme.colors)) if score.sizes else None)
