"""The drawer that matches another table's columns, units and labels to the model's."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QScrollArea, QWidget

from workbench.core.data.notice import Notice
from workbench.core.data.schema import Schema
from workbench.core.data.variable import Variable
from workbench.core.model.model import Model
from workbench.core.phrases import shortened
from workbench.ui.runtime.jobs import Jobs
from workbench.ui.widgets import dialogs
from workbench.ui.widgets.choices import Picker
from workbench.ui.widgets.field import Field
from workbench.ui.widgets.layout import STRETCH, column, fold_link, panel, row, rule, scrolled
from workbench.ui.widgets.notices import NoticeBar
from workbench.ui.widgets.text import ElidedLabel, Label, button

# The form opens without pandas, so what needs it is imported once a table has been chosen.
if TYPE_CHECKING:
    from workbench.core.data.suggestions import Pairing
    from workbench.core.study.study import Study

_MOST_ROWS, _MOST_LABELS = 60, 8


class ColumnMap(QWidget):
    """Its owner places `toggle`, the link that opens it."""

    changed = Signal(object)  # the table's Study, with the new mapping

    def __init__(self, jobs: Jobs, with_outcome: bool) -> None:
        super().__init__()
        self._jobs, self._with_outcome = jobs, with_outcome
        self._study: Study | None = None
        self._order: list[str] = []  # kept while the user works, so that rows do not jump
        self.columns: dict[str, Picker] = {}
        self.units: dict[str, Field] = {}
        self.labels: dict[tuple[str, str], Picker] = {}
        self.bar = NoticeBar()
        self._area = scrolled(QWidget())
        self._area.setMinimumHeight(40)
        self._area.setSizeAdjustPolicy(QScrollArea.SizeAdjustPolicy.AdjustToContents)
        self._area.setMaximumHeight(210)
        self._hint = Label(role="hint")
        self.load_button = button("Use a saved mapping…", self._load, "link")
        self.save_button = button("Save this mapping…", self._save, "link")
        links = row(self._hint, STRETCH, self.load_button, self.save_button, gap=14)
        self.setLayout(column(self.bar, self._area, links, rule(), gap=4))
        self.toggle = fold_link("Match columns", "Which column holds each of the model's findings")
        self.toggle.toggled.connect(self.setVisible)
        self.hide()

    def forget(self) -> None:
        self._jobs.cancel(self)
        self._study, self._order = None, []
        self.toggle.setChecked(False)

    def show_table(self, study: Study, model: Model) -> None:
        """Match the table in the background. The drawer opens by itself if there is something to suggest."""

        def work(_: object) -> tuple[list[Pairing], Notice | None]:
            from workbench.core.data.suggestions import pair_columns, suggestion

            pairings = pair_columns(
                study.source.frame, study.schema, model.findings, model.outcome, self._with_outcome
            )
            return pairings, suggestion(pairings, study.schema)

        self._study = study
        self._jobs.start(self, "", work, lambda found: self._show(study, *found), failed=self._fail)

    def _fail(self, problem: str) -> None:
        self.bar.say(problem, "error")
        self.toggle.setChecked(True)

    def _show(self, study: Study, pairings: list[Pairing], notice: Notice | None) -> None:
        self.bar.dismiss()
        if notice and (remedy := notice.remedy):
            self.bar.say(
                notice.message,
                "warning",
                ("Take the suggestions", lambda: self._set(remedy.apply(study.schema))),
            )
            self.toggle.setChecked(self.toggle.isChecked() or not self._order)
        by_name = {each.ours.name: each for each in sorted(pairings, key=_is_settled)}
        self._order = [name for name in self._order if name in by_name] or list(by_name)[:_MOST_ROWS]
        self.columns, self.units, self.labels = {}, {}, {}
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        for place, (heading, stretch) in enumerate(
            [("In the model", 2), ("In this table", 2), ("Its unit or labels", 5)]
        ):
            grid.addWidget(Label(heading, "hint"), 0, place)
            grid.setColumnStretch(place, stretch)
        for place, pairing in enumerate(map(by_name.__getitem__, self._order), 1):
            grid.addWidget(ElidedLabel(pairing.ours.display_name), place, 0)
            grid.addWidget(self._column_picker(study, pairing), place, 1)
            grid.addLayout(self._details(study.schema, pairing), place, 2)
        position = self._area.verticalScrollBar().value()
        if old := self._area.takeWidget():
            old.deleteLater()
        rows = panel(column(grid, STRETCH))
        rows.setProperty("role", "scrolled")
        self._area.setWidget(rows)
        self._area.updateGeometry()
        self._area.verticalScrollBar().setValue(position)
        matched = sum(bool(each.column) and not each.is_suggested for each in pairings)
        cut = f" The first {_MOST_ROWS} are listed." * (len(pairings) > _MOST_ROWS)
        self._hint.setText(f"{matched:,} of the model's {len(pairings):,} columns are matched.{cut}")

    def _column_picker(self, study: Study, pairing: Pairing) -> Picker:
        none = f"None ({pairing.column}?)" if pairing.is_suggested else "None"
        names = study.source.frame.columns.tolist()
        picker = Picker(f"Column for {pairing.ours.name}", [(None, none), *zip(names, names, strict=True)])
        now = None if pairing.is_suggested else pairing.column
        picker.set_value(now)
        picker.chosen.connect(partial(self._choose, pairing.ours, now))
        self.columns[pairing.ours.name] = picker
        return picker

    def _details(self, schema: Schema, pairing: Pairing) -> Any:
        ours, name = pairing.ours, pairing.column
        if name is None or pairing.is_suggested:
            return row((ElidedLabel(pairing.details(), "muted"), 1))
        settings = schema.column(name)
        if ours.is_number:
            guess = pairing.suggested_unit or ("", "")
            parts: list[Any] = [self._unit_field(name, "unit", pairing.unit, guess[0]), Label("to", "muted")]
            self.units[ours.name], own = parts[0], ours.measure.own_unit
            parts.append(
                Label(own) if own else self._unit_field(name, "model_unit", settings.model_unit, guess[1])
            )
            return row(*parts, STRETCH, gap=6)
        grid = QGridLayout()
        for place, label in enumerate([*settings.merges, *pairing.strange_labels][:_MOST_LABELS]):
            picker = Picker(
                f"Label for {label}", [(None, "unknown"), *zip(ours.labels, ours.labels, strict=True)], 8
            )
            picker.set_value(settings.merges.get(label))
            picker.chosen.connect(partial(self._relabel, name, label))
            self.labels[ours.name, label] = picker
            grid.addLayout(
                row(Label(f"{shortened(label, 14)} is", "muted"), picker, STRETCH, gap=4), *divmod(place, 2)
            )
        return grid

    def _unit_field(self, name: str, setting: str, text: str, guess: str) -> Field:
        field = Field(f"{setting.replace('_', ' ').capitalize()} of {name}", f"{guess}?" if guess else "unit")
        field.setFixedWidth(90)
        field.show_text(text)
        field.committed.connect(lambda typed: self._edit(name, **{setting: typed.strip()}))
        return field

    def _choose(self, ours: Variable, old: str | None, new: str | None) -> None:
        if self._study and new != old:
            schema = self._study.schema.edit(old, known_as="") if old else self._study.schema
            self._set(schema.edit(new, known_as=ours.name) if new else schema)

    def _relabel(self, name: str, theirs: str, ours: str | None) -> None:
        if self._study:
            merges = {
                old: new for old, new in self._study.schema.column(name).merges.items() if old != theirs
            }
            self._edit(name, merges=merges | ({theirs: ours} if ours else {}))

    def _edit(self, name: str, **changes: Any) -> None:
        if self._study:
            self._set(self._study.schema.edit(name, **changes))

    def _set(self, schema: Schema) -> None:
        if self._study:
            self.changed.emit(replace(self._study, schema=schema))

    def _load(self) -> None:
        from workbench.core.formats.column_map import with_mapping

        study = self._study
        if study and (path := dialogs.open_path(self, "Use a saved mapping", dialogs.STUDIES)):
            names, given = study.source.frame.columns.tolist(), {"columns": path}
            self._jobs.start(
                self, "", lambda _: with_mapping(study.schema, names, given), self._set, failed=self._fail
            )

    def _save(self) -> None:
        study = self._study
        name = study and f"{Path(study.source.name).stem} mapping"
        if study and (path := dialogs.save_path(self, "Save this mapping", str(name), dialogs.STUDIES)):
            saved = f"Saved the mapping in {path.name}."
            self._jobs.start(
                (self, path),
                "",
                lambda _: study.save(path),
                lambda _: self.bar.say(saved, "success"),
                failed=self._fail,
            )


def _is_settled(pairing: Pairing) -> tuple[bool, bool]:
    """A key that puts suggestions first, and then the findings with no column."""
    has_question = pairing.is_suggested or pairing.suggested_unit or pairing.strange_labels
    return not has_question, pairing.column is not None
