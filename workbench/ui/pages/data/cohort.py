"""Build the cohort: a filter on the rows, derived columns, and the flow of patients that results."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit

from workbench.core.data.formulas.syntax import FUNCTIONS, FormulaError
from workbench.core.errors import WorkbenchError
from workbench.core.report.flow import flow_rows
from workbench.ui.state.state import State
from workbench.ui.widgets.field import Field
from workbench.ui.widgets.layout import STRETCH, Card, clear, column, row, scrolled
from workbench.ui.widgets.notices import NoticeBar
from workbench.ui.widgets.text import ElidedLabel, Label, button

_HELP = (
    "Use + - * / **, comparisons, and, or, not, in (…), and one date less another for days. Labels go in "
    f"'quotes', and names with spaces in `backticks`. Functions: {', '.join(sorted(FUNCTIONS))}."
)
_MOST_HEIGHT = 250


class CohortPanel(Card):
    derived = Signal(str)  # a column that has just been added

    def __init__(self, state: State) -> None:
        super().__init__(margin=10)
        self._state = state
        self.where = Field("Keep rows where", "such as age >= 18 and site != 'C'")
        self.name = QLineEdit(placeholderText="New column")
        self.formula = QLineEdit(placeholderText="such as weight / height ** 2, or hba1c >= 6.5")
        self.name.setAccessibleName("Name of the new column")
        self.formula.setAccessibleName("Expression for the new column")
        self.name.setFixedWidth(130)
        self.as_outcome = QCheckBox("As the outcome")
        self.as_outcome.setToolTip("The columns that it is made from are then set aside")
        self.add = button("Add", self._add)
        self.problem = NoticeBar()
        self.formulas: dict[str, Field] = {}
        self._list, self._flow = QGridLayout(), QGridLayout()
        self._list.setColumnStretch(1, 1)
        self._list.setColumnMinimumWidth(0, 147)
        self._flow.setColumnStretch(0, 1)
        self._flow.setVerticalSpacing(3)
        self._flow.setHorizontalSpacing(14)
        keep = Label("Keep rows where", "muted")
        keep.setFixedWidth(145)
        editors = column(
            row(keep, self.where),
            self._list,
            row(self.name, Label("=", "muted"), (self.formula, 1), self.as_outcome, self.add, gap=6),
            self.problem,
            Label(_HELP, "hint", wrap=True),
            STRETCH,
            gap=6,
        )
        flow = column(Label("Flow of patients", "heading"), self._flow, STRETCH, gap=4)
        self._area = scrolled(row((editors, 3), 12, (flow, 2)))
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.body.addWidget(self._area)
        self.where.committed.connect(lambda text: self._change(self.where, "Change the filter", where=text))
        self.formula.returnPressed.connect(self._add)
        self.name.returnPressed.connect(self.formula.setFocus)
        self.problem.changed.connect(self._fit)

    def show_schema(self) -> None:
        schema = self._state.study.schema
        self.problem.dismiss()
        self.where.show_text(schema.where)
        if list(schema.formulas) != list(self.formulas):
            clear(self._list)
            self.formulas = {name: self._add_line(name, at) for at, name in enumerate(schema.formulas)}
        for name, field in self.formulas.items():
            field.show_text(schema.formulas[name])
        self._fit()

    def show_flow(self) -> None:
        fit = self._state.fit
        if fit.preparing:
            return
        clear(self._flow)
        if fit.cohort is None:
            self._flow.addWidget(Label(fit.problem or "Choose the outcome first.", "hint", wrap=True), 0, 0)
        for at, (reason, *numbers) in enumerate(
            flow_rows(fit.cohort.flow, fit.cohort.patients) if fit.cohort else ()
        ):
            self._flow.addWidget(ElidedLabel(reason), at, 0)
            for place, number in enumerate(numbers, 1):
                label = Label(number, "muted" if place == 1 else "")
                self._flow.addWidget(label, at, place, Qt.AlignmentFlag.AlignRight)
        self._fit()

    def _fit(self) -> None:
        """Make the card no taller than its lines, so that the table gets the rest."""
        editors = 100 + 32 * len(self.formulas) + 36 * bool(self.problem.message)
        cohort = self._state.fit.cohort
        flow = 30 + 21 * (len(cohort.flow) + 2 if cohort else 1)
        self._area.setFixedHeight(min(max(editors, flow), _MOST_HEIGHT))

    def _add_line(self, name: str, at: int) -> Field:
        field = Field(f"Expression for {name}")
        field.committed.connect(partial(self._rewrite, name))
        remove = button("Remove", lambda: self._change(None, f"Remove {name}", derive={name: ""}), "link")
        for place, widget in enumerate((ElidedLabel(f"{name} ="), field, remove)):
            self._list.addWidget(widget, at, place)
        return field

    def _rewrite(self, name: str, text: str) -> None:
        self._change(self.formulas[name], f"Change {name}", derive={name: text})

    def _add(self) -> None:
        name, text = self.name.text().strip(), self.formula.text()
        if not name or not text.strip():
            self.problem.say("Give the new column a name and an expression.", "error")
            (self.formula if name else self.name).setFocus()
        elif self._change(
            self.formula,
            f"Derive {name}",
            derive={name: text},
            target=name if self.as_outcome.isChecked() else None,
        ):
            self.name.clear()
            self.formula.clear()
            self.as_outcome.setChecked(False)
            self.derived.emit(name)

    def _change(self, field: QLineEdit | None, text: str, **options: Any) -> bool:
        """Make the change as one step to undo, or say what is wrong and select the place."""
        if (study := self._state.study.current) is None:
            return False
        try:
            changed = study.change(**options)
        except WorkbenchError as error:
            own = isinstance(error, FormulaError) and field is not None and error.text == field.text().strip()
            if own and isinstance(error, FormulaError) and field is not None:
                field.setSelection(field.text().index(error.text) + error.start, error.end - error.start)
            if isinstance(field, Field):
                field.mark_wrong()
            self.problem.say(f"Not applied. {error.message}", "error")
            return False
        self.problem.dismiss()
        self._state.study.edit(changed, text)
        return True
