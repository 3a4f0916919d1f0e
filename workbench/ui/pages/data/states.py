"""The lower half of the column editor: a number's intervals, or a column's labels."""

from PySide6.QtWidgets import QSpinBox, QWidget

from workbench.core.data.cells import GAP_MARKS, spelling_key
from workbench.core.data.variable import NOT_RECORDED
from workbench.core.errors import WorkbenchError
from workbench.ui.pages.data import changes
from workbench.ui.pages.data.entries import cuts_text, parse_cuts
from workbench.ui.pages.data.profile import Profile
from workbench.ui.state.study import StudyState
from workbench.ui.style.theme import icon
from workbench.ui.widgets.choices import Picker
from workbench.ui.widgets.field import Field
from workbench.ui.widgets.layout import STRETCH, column, panel, row
from workbench.ui.widgets.table import ResultsTable
from workbench.ui.widgets.text import Label, button

METHODS = {
    "mdl": "By outcome (MDL)",
    "frequency": "Equal frequency",
    "width": "Equal width",
    "manual": "Your own",
}


def uses_decimal_comma(study: StudyState) -> bool:
    return study.source is not None and study.source.options.decimal == ","


def _list_states(table: ResultsTable, heading: str, profile: Profile) -> None:
    headings, rows = [heading, "Rows"], []
    if profile.positive is not None:
        headings.append("Positive")
    for label, counts in zip(profile.labels, () if profile.counts is None else profile.counts, strict=True):
        total = counts.sum()
        rows.append([f"{label} (pooled)" if label in profile.pooled else label, f"{total:,}"])
        if profile.positive is not None:
            rows[-1].append(f"{counts[profile.positive] / total:.1%}" if total else "")
    table.set_rows(headings, rows)


class CutsEditor(QWidget):
    def __init__(self, study: StudyState) -> None:
        super().__init__()
        self._study = study
        self._profile: Profile | None = None
        self.method = Picker("How to cut", METHODS.items())
        self.intervals = QSpinBox(minimum=2, maximum=50, suffix=" intervals")
        self.intervals.setKeyboardTracking(False)
        self.intervals.setAccessibleName("Intervals")
        self.cuts = Field("Cut points", "such as 120; 140")
        self.problem = Label(role="error", wrap=True)
        self._hint = Label(role="hint", wrap=True)
        self.table = ResultsTable("Intervals", fit=True)
        self.setLayout(
            column(
                row(Label("Cuts", "muted"), (self.method, 1), self.intervals),
                self.cuts,
                self.problem,
                self._hint,
                self.table,
                gap=6,
            )
        )
        self.method.chosen.connect(self._set_method)
        self.intervals.valueChanged.connect(lambda count: self._edit(intervals=count))
        self.cuts.committed.connect(self._set_typed)

    def show_profile(self, profile: Profile) -> None:
        self._profile, settings = profile, self._study.schema.column(profile.name)
        self.method.set_value(settings.cut_method)
        self.intervals.setVisible(settings.cut_method in ("frequency", "width"))
        if self.intervals.value() != settings.intervals:
            self.intervals.setValue(settings.intervals)
        self.cuts.show_text(cuts_text(profile.cuts))
        self.problem.hide()
        hint = "Drag a cut; double-click adds or removes one."
        if not profile.cuts and settings.cut_method == "mdl" and not profile.classes:
            hint = "MDL finds its cuts once the outcome is chosen."
        elif self._study.settings.learner == "score" and settings.cut_method == "manual" and profile.cuts:
            hint = f"Your cuts replace the risk score's smooth curve with bands. {hint}"
        elif self._study.settings.learner == "score":
            hint = "The risk score draws a smooth curve. Cuts are for the networks, unless you set your own."
        elif not profile.cuts and self._study.settings.learner == "committee":
            hint = "There is no cut. Type one, or double-click the histogram."
        elif not profile.cuts:
            hint = "With no cut, the model cannot use the values. Type one, or double-click the histogram."
        self._hint.setText(hint)
        _list_states(self.table, "Interval", profile)

    def set_cuts(self, cuts: list[float]) -> None:
        self._edit(cut_method="manual", cuts=tuple(cuts))

    def _set_method(self, method: str) -> None:
        own = self._profile.cuts if self._profile and method == "manual" else ()
        self._edit(cut_method=method, cuts=own)

    def _set_typed(self, text: str) -> None:
        try:
            cuts = parse_cuts(text, uses_decimal_comma(self._study))
        except WorkbenchError as error:
            self.cuts.mark_wrong()
            self.problem.setText(error.message)
            self.problem.show()
        else:
            self.problem.hide()
            self.set_cuts(list(cuts))

    def _edit(self, **edits: object) -> None:
        if self._profile is not None:
            name, schema = self._profile.name, self._study.schema
            if any(getattr(schema.column(name), key) != value for key, value in edits.items()):
                self._study.set_schema(schema.edit(name, **edits), f"Cut {name}")


class LabelsEditor(QWidget):
    def __init__(self, study: StudyState) -> None:
        super().__init__()
        self._study = study
        self._name = ""
        self._labels: tuple[str, ...] = ()
        self._next_chosen: list[str] | None = None
        self.table = ResultsTable("Labels", fit=True, most_rows=8)
        self.merge = button("Merge", self._merge, tip="Count the selected labels as one")
        self.split = button("Split", self._split, tip="Take a merged label apart again")
        self.gap = button("Gap", self._as_gaps, tip="Count the selected labels as not recorded")
        self.up, self.down = button("", lambda: self._move(-1)), button("", lambda: self._move(1))
        for arrow, way in ((self.up, "up"), (self.down, "down")):
            arrow.setIcon(icon(way))
            arrow.setAccessibleName(f"Move {way}")
            arrow.setToolTip(f"Move {way}")
        self.rename = Field("Name of the selected label")
        self._renaming = panel(row(Label("Rename", "muted"), self.rename))
        self._hint = Label(role="hint", wrap=True)
        tools = row(self.merge, self.split, self.gap, STRETCH, self.up, self.down, gap=4)
        self.setLayout(column(tools, self.table, self._renaming, self._hint, gap=6))
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self.table.activated.connect(self._start_renaming)
        self.rename.committed.connect(self._rename)

    @property
    def chosen(self) -> list[str]:
        return [self._labels[at] for at in self.table.selected_rows]

    def show_profile(self, profile: Profile) -> None:
        chosen = (self._next_chosen or self.chosen) if profile.name == self._name else []
        self._name, self._labels, self._next_chosen = profile.name, profile.labels, None
        _list_states(self.table, "Label", profile)
        self.table.select_rows([at for at, label in enumerate(self._labels) if label in chosen])
        hint = "Select labels to merge, rename or move them."
        if profile.distinct > len(profile.labels):
            hint = f"These are the {len(profile.labels)} commonest of {profile.distinct:,} labels."
        self._hint.setText(hint)
        self._enable()

    def _enable(self) -> None:
        chosen, schema = self.chosen, self._study.schema
        self.merge.setEnabled(len(chosen) > 1)
        self.split.setEnabled(any(label in schema.column(self._name).merges.values() for label in chosen))
        self.gap.setEnabled(bool(chosen))
        for arrow in (self.up, self.down):  # a model's outcomes are always in sorted order
            arrow.setEnabled(bool(chosen) and self._name != schema.target)
        self._renaming.setVisible(len(chosen) == 1)
        self.rename.show_text(chosen[0] if len(chosen) == 1 else "")

    def _merge(self) -> None:
        chosen = self.chosen
        self._merge_into(
            " or ".join(chosen) if len(chosen) <= 4 else f"{chosen[0]} and {len(chosen) - 1} more"
        )

    def _start_renaming(self) -> None:
        if self._renaming.isVisible():
            self.rename.setFocus()
            self.rename.selectAll()

    def _rename(self, text: str) -> None:
        if spelling_key(text) in (*GAP_MARKS, NOT_RECORDED):
            self.rename.mark_wrong()
            self._hint.setText("That name stands for a gap. Press Gap if that is what you mean.")
        elif self.chosen:
            self._merge_into(text.strip())

    def _merge_into(self, label: str) -> None:
        labels = list(dict.fromkeys([*self.chosen, *({label} & set(self._labels))]))
        self._next_chosen = [label]
        schema = changes.merged(self._study.schema, self._name, labels, label)
        self._study.set_schema(
            schema, f"{'Merge labels' if len(labels) > 1 else 'Rename a label'} of {self._name}"
        )

    def _split(self) -> None:
        schema = changes.split(self._study.schema, self._name, self.chosen)
        self._study.set_schema(schema, f"Split a label of {self._name}")

    def _as_gaps(self) -> None:
        schema = changes.as_gaps(self._study.schema, self._name, self.chosen)
        self._study.set_schema(schema, f"Change the gap codes of {self._name}")

    def _move(self, step: int) -> None:
        # The table may not yet show the last move, so start from the schema's order where it has one.
        saved = [label for label in self._study.schema.column(self._name).order if label in self._labels]
        order = changes.moved(list(dict.fromkeys([*saved, *self._labels])), self.chosen, step)
        self._study.set_schema(self._study.schema.edit(self._name, order=order), f"Reorder {self._name}")
