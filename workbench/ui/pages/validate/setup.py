"""The panel that says how to validate, and against whom."""

from dataclasses import replace

from msgspec import structs
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox

from workbench.core.data.mapping import outcome_column
from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.fitting.candidates import CANDIDATES, RIVALS
from workbench.core.learning.settings import LEARNERS
from workbench.core.study.study import Study
from workbench.ui.state.state import State
from workbench.ui.widgets.choices import Picker, Segmented
from workbench.ui.widgets.field import Field
from workbench.ui.widgets.folds import FoldsAndRepeats
from workbench.ui.widgets.layout import STRETCH, Card, Collapsible, add, column, panel, row, rule, scrolled
from workbench.ui.widgets.text import ElidedLabel, Label, button, counted, tooltip

_ABOUT = {name: kind.summary for name, kind in LEARNERS.items()} | {
    "hill_climbing": "The best single move each time, over all pairs, with no skeleton.",
    "lookahead": "CCBN's search over all pairs, with no skeleton.",
}
_ABOUT |= dict.fromkeys(RIVALS, "From scikit-learn. Filling, scaling and tuning are refitted in each fold.")

_USUAL = "score", "ccbn", "fbc", "committee", "logistic"
_WEIGHING = {"time": "Follow-up time", "count": "Count of patients", "weight": "Sampling weight"}


class SetupPanel(Card):
    changed = Signal()
    file_wanted = Signal()
    refused = Signal(str)

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.external: Study | None = None
        self._held = ""
        self.method = Segmented("Design", [("folds", "Folds"), ("external", "External file")])
        self.method.chosen.connect(self.refresh)
        self._only_external = Label("External validation", "heading")

        plan = FoldsAndRepeats(1000)
        self.folds, self.repeats = plan.folds, plan.repeats
        self.grouped = QCheckBox("Keep groups in one fold")
        self.rivals = {name: QCheckBox(title) for name, title in CANDIDATES.items()}
        for name, box in self.rivals.items():
            box.setToolTip(tooltip(_ABOUT[name]))
        self.everyone = button("All", self._toggle_all, "link")
        for box in self.rivals.values():
            box.toggled.connect(self._name_toggle)
        usual = [self.rivals[name] for name in _USUAL]
        self.more = Collapsible(
            "More learners", column(*(box for box in self.rivals.values() if box not in usual), gap=5)
        )
        self.hold_out = Field("Hold out", "such as site == 'C'")
        self.hold_out.setToolTip(
            tooltip("Rows that are never learned from, and are tested as another hospital's.")
        )
        self.hold_out.committed.connect(self._set_hold_out)
        self.score, self.their_score = Picker("Existing score"), Picker("Their existing score")
        for picker in (self.score, self.their_score):
            picker.setToolTip(
                tooltip("A column that holds a score already in use. It is a rival, and no finding.")
            )
        self.score.chosen.connect(self._set_score)
        self._folds_part = scrolled(
            column(
                Label("Everything is learned again in each fold.", "hint", wrap=True),
                plan,
                self.grouped,
                column(Label("Hold out"), self.hold_out, 4, Label("Existing score"), self.score, gap=2),
                row(Label("Compare with", "heading"), STRETCH, self.everyone),
                column(*usual, self.more, gap=5),
                STRETCH,
            )
        )

        self.choose = button("Choose a table…", self.file_wanted.emit)
        self.file = ElidedLabel()
        self.target, self.group = Picker("Outcome column"), Picker("Patient or site column")
        self.target.chosen.connect(self.changed)
        self.roles = {role: Picker(title) for role, title in _WEIGHING.items()}
        self._role_parts = {
            role: panel(column(4, Label(_WEIGHING[role]), picker, gap=3))
            for role, picker in self.roles.items()
        }
        self._file_part = panel(
            column(
                self.file,
                4,
                Label("Outcome column"),
                self.target,
                4,
                Label("Patient or site"),
                self.group,
                *self._role_parts.values(),
                4,
                Label("Existing score"),
                self.their_score,
                gap=3,
            )
        )
        about = Label(
            "The model stays as it is, and predicts patients that it has not seen.", "hint", wrap=True
        )
        self._external_part = scrolled(column(about, self.choose, self._file_part, STRETCH))

        self.run = button("Validate", role="primary")
        self.report = button("Save report…", tip="A report as HTML, PDF or Word, with no patient rows.")
        self.export = button("Export predictions…", tip="Each row's held-out probabilities, as CSV or Excel.")
        self.recalibrate = button("Update the model", tip="Recalibrate it on these other patients.")
        parts = (self._folds_part, 1), (self._external_part, 1)
        add(
            self.body,
            self.method,
            self._only_external,
            *parts,
            self.run,
            self.recalibrate,
            rule(),
            self.report,
            self.export,
        )
        self.setMinimumWidth(215)

    @property
    def is_external(self) -> bool:
        return self.method.value == "external"

    @property
    def chosen_rivals(self) -> list[str]:
        return [
            name
            for name, box in self.rivals.items()
            if box.isChecked() and name != self.state.study.settings.learner
        ]

    def external_study(self) -> Study:
        """Return the other table's study, with the outcome and the group that are picked here."""
        assert self.external is not None
        schema = structs.replace(self.external.schema, target=self.target.value, positive=None)
        if schema.group is not None:
            schema = schema.edit(schema.group, role="excluded")
        schema = schema.edit(self.group.value, role="group") if self.group.value else schema
        for role, picker in self.roles.items():
            if (holder := schema.holder(role)) not in (None, picker.value):
                schema = schema.with_role(str(holder), "excluded")
            schema = schema.with_role(picker.value, role) if picker.value else schema
        return replace(self.external, schema=schema.comparing(self.their_score.value))

    def set_external(self, study: Study) -> None:
        is_same = self.external is not None and self.external.source is study.source  # with another mapping
        picked = (self.target.value, self.group.value) if is_same else (None, None)
        self.external, source, schema = study, study.source, study.schema
        names = [str(name) for name in source.frame.columns]
        self.file.setText(f"{source.name}, {counted(len(source.frame), 'row')}")
        self.target.set_choices((name, name) for name in names)
        self.group.set_choices([(None, "None: one row each"), *((name, name) for name in names)])
        model = self.state.fit.model
        outcome = outcome_column(names, model.outcome, schema) if model else None
        self.target.set_value(outcome if outcome in names else picked[0] or schema.target)
        groups = picked[1], schema.group, self.state.study.schema.group
        self.group.set_value(next((name for name in groups if name in names), None))
        horizon = model.outcome.horizon if model else None
        self._role_parts["time"].setVisible(bool(horizon))
        for role, picker in self.roles.items():
            likely = [
                picker.value if is_same else None,
                schema.holder(role),
                self.state.study.schema.holder(role),
            ]
            if role == "time":
                likely = [*likely, horizon.column] if horizon else []
            picker.set_choices([(None, "None"), *((name, name) for name in names)])
            picker.set_value(next((name for name in likely if name in names), None))
        scores = self.their_score.value, *schema.compared, *self.state.study.schema.compared
        self.their_score.set_choices([(None, "None"), *((name, name) for name in names)])
        self.their_score.set_value(next((name for name in scores if name in names), None))
        self.refresh()

    def _set_hold_out(self, text: str) -> None:
        if study := self.state.study.current:
            try:
                self.state.study.edit(study.change(hold_out=text), "Change the held-out rows")
            except WorkbenchError as error:
                self.hold_out.mark_wrong()
                self.refused.emit(error.message)
            else:
                self.refused.emit("")

    def _set_score(self, name: str | None) -> None:
        self.state.study.set_schema(self.state.study.schema.comparing(name), "Change the existing score")

    def drop_external(self) -> None:
        self.external = None
        self.refresh()

    def reset(self) -> None:
        """Forget the other table, and take up the study's last validation, as another file opens."""
        self.external = None
        saved = self.state.tuning.validation
        self.grouped.setChecked(not (saved and saved.split_groups))
        if saved:
            self.folds.setValue(saved.folds)
            self.repeats.setValue(saved.repeats)
            for name, box in self.rivals.items():
                box.setChecked(name in (saved.rivals or ()))
            self.more.set_expanded(not set(self.chosen_rivals) <= set(_USUAL))
        self.method.set_value("folds" if self.state.study.source else "external")

    def refresh(self) -> None:
        state = self.state
        self.method.setVisible(state.study.source is not None)
        self._only_external.setVisible(state.study.source is None)
        self._folds_part.setVisible(not self.is_external)
        self._external_part.setVisible(self.is_external)
        self._file_part.setVisible(self.external is not None)
        self.grouped.setVisible(state.study.schema.group is not None)
        self.grouped.setToolTip(
            tooltip(f"Rows with the same '{state.study.schema.group}' are never split between folds.")
        )
        schema, source = state.study.schema, state.study.source
        if schema.hold_out != self._held:  # else a mistyped expression stays to be mended
            self._held = schema.hold_out
            self.hold_out.show_text(self._held)
        names = [str(name) for name in source.frame.columns if name != schema.target] if source else []
        if names != self.score.values[1:]:
            self.score.set_choices([(None, "None"), *((name, name) for name in names)])
        self.score.set_value(next(iter(schema.compared), None))
        for name, box in self.rivals.items():
            box.setVisible(name != state.study.settings.learner)
        self.changed.emit()

    def _toggle_all(self) -> None:
        wanted = not self.chosen_rivals
        for box in self.rivals.values():
            box.setChecked(wanted)
        self.more.set_expanded(wanted)

    def _name_toggle(self) -> None:
        self.everyone.setText("None" if self.chosen_rivals else "All")
