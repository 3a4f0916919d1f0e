"""The selected column: its role, type, name and gap codes, over its chart and its states."""

from msgspec import structs
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSizePolicy

from workbench.core.data.cells import cell_text, parse_number
from workbench.core.data.schema import SOLE_ROLES
from workbench.ui.pages.data import changes
from workbench.ui.pages.data.chart import ColumnChart
from workbench.ui.pages.data.entries import codes_text, cuts_text, parse_codes
from workbench.ui.pages.data.profile import Profile, profile
from workbench.ui.pages.data.states import CutsEditor, LabelsEditor, uses_decimal_comma
from workbench.ui.state.state import State
from workbench.ui.widgets.choices import Picker, Segmented
from workbench.ui.widgets.field import Field
from workbench.ui.widgets.layout import MARGIN, STRETCH, Card, column, scrolled
from workbench.ui.widgets.text import ElidedLabel, Label, counted

ROLES = {
    "finding": "Finding",
    "outcome": "Outcome",
    "group": "Patient or site group",
    "count": "Count of patients",
    "weight": "Sampling weight",
    "time": "Follow-up time",
    "rival": "Existing score",
    "excluded": "Excluded",
}


class ColumnEditor(Card):
    def __init__(self, state: State) -> None:
        super().__init__(margin=1)
        self._state = state
        self.name: str | None = None
        self.profile: Profile | None = None
        self.heading, self.summary = ElidedLabel(role="title"), ElidedLabel(role="hint")
        self.role = Picker("Role", ROLES.items(), letters=6)
        self.kind = Segmented("Type", [("number", "Number"), ("label", "Labels")])
        self.display_name, self.unit = Field("Display name"), Field("Unit", "unit")
        self.gap_codes = Field("Gap codes", "such as 999; unknown")
        self.gap_codes.setToolTip("Values that mean “not recorded”")
        self.horizon, self._by = Field("Horizon", "a time, such as 365"), Label("Risk by", "muted")
        self.horizon.setToolTip("The outcome is the event by this time, in this column's units")
        self.definition = Field("Meaning", "your own definition")
        self.population, self._of = Field("Population", "who the model is for"), Label("Population", "muted")
        self.chart = ColumnChart(state.jobs)
        self.chart.setFixedHeight(180)
        self.cuts, self.labels = CutsEditor(state.study), LabelsEditor(state.study)
        head = column(self.heading, self.summary, gap=0)
        parts = head, self._form(), self.chart, self.cuts, self.labels, STRETCH
        area = scrolled(column(*parts, margin=MARGIN - 1))
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.body.addWidget(area)
        self.setMinimumWidth(350)
        self._fields = (
            self.display_name,
            self.unit,
            self.gap_codes,
            self.horizon,
            self.definition,
            self.population,
            self.cuts.cuts,
            self.labels.rename,
        )
        self._show_profile(None)

        self.role.chosen.connect(self._set_role)
        self.kind.chosen.connect(lambda kind: self._edit("type", kind=kind))
        self.display_name.committed.connect(lambda text: self._edit("name", title=text.strip()))
        self.unit.committed.connect(lambda text: self._edit("unit", unit=text.strip()))
        self.gap_codes.committed.connect(
            lambda text: self._edit("gap codes", gap_codes=parse_codes(text, uses_decimal_comma(state.study)))
        )
        self.definition.committed.connect(lambda text: self._edit("meaning", definition=text.strip()))
        self.population.committed.connect(self._set_population)
        self.horizon.committed.connect(self._set_horizon)
        self.chart.cuts_moving.connect(lambda cuts: self.cuts.cuts.show_text(cuts_text(cuts)))
        self.chart.cuts_set.connect(self.cuts.set_cuts)
        state.study.source_changed.connect(self._forget)

    def _form(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setSpacing(6)
        grid.setColumnStretch(1, 1)
        self.unit.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)  # as wide as `kind`
        for at, text in enumerate(("Role", "Name", "Gaps")):
            grid.addWidget(Label(text, "muted"), at, 0)
        grid.addWidget(self.role, 0, 1)
        grid.addWidget(self.kind, 0, 2)
        grid.addWidget(self.display_name, 1, 1)
        grid.addWidget(self.unit, 1, 2)
        grid.addWidget(self.gap_codes, 2, 1, 1, 2)
        more = (
            (Label("Meaning", "muted"), self.definition),
            (self._of, self.population),
            (self._by, self.horizon),
        )
        for at, (label, field) in enumerate(more, grid.rowCount()):
            grid.addWidget(label, at, 0)
            grid.addWidget(field, at, 1, 1, 2)
        return grid

    def _forget(self) -> None:
        """Drop what was being typed, which belongs to the last table."""
        for field in self._fields:
            field.forget()
        self._state.jobs.cancel(self)
        self.name = None
        self._show_profile(None)

    def show_column(self, name: str, set_aside: bool) -> None:
        """Show a column's settings. `set_aside` says that it is left out, though not by the user."""
        if name != self.name:
            for field in self._fields:
                field.commit()
            self.name = name
            self.summary.setText("")
            self._show_profile(None)
        schema, source = self._state.study.schema, self._state.study.source
        settings = schema.column(name)
        role = {"auto": "excluded" if set_aside else "finding"}.get(settings.role, settings.role)
        is_whole = source is not None and source.schema.column(name).role == "split"
        self.role.set_choices((ROLES | {"split": "Split"} if is_whole else ROLES).items())
        cohort = self._state.fit.cohort
        role = "count" if set_aside and cohort and cohort.set_aside.get(name) == "count" else role
        self.role.set_value("outcome" if name == schema.target else role)
        self._by.setVisible(name == schema.time)
        self.horizon.setVisible(name == schema.time)
        self.horizon.show_text("" if schema.horizon is None else cell_text(schema.horizon))
        self._of.setVisible(name == schema.target)
        self.population.setVisible(name == schema.target)
        self.population.show_text(schema.population)
        self.definition.show_text(settings.definition)
        self.heading.setText(name)
        self.display_name.setPlaceholderText(name)
        self.display_name.show_text(settings.title)
        self.unit.show_text(settings.unit)
        self.gap_codes.show_text(codes_text(settings.gap_codes))

    def count(self) -> None:
        """Count the column's values again, once the cohort that they are split by is ready."""
        state, name = self._state, self.name
        if state.study.source is None or name is None or (state.fit.preparing and self.profile is not None):
            state.jobs.cancel(self)
            return
        series, settings = state.study.source.frame[name], state.study.schema.column(name)
        cohort = state.fit.cohort
        state.jobs.start(self, "", lambda _: profile(series, settings, cohort), self._show_profile)

    def _show_profile(self, found: Profile | None) -> None:
        self.profile = found
        kind = found.kind if found else ""
        self.chart.show_profile(found)
        self.chart.setVisible(found is None or found.counts is not None)
        self.cuts.setVisible(kind == "number" and self.role.value not in SOLE_ROLES)
        self.labels.setVisible(kind == "label")
        self.kind.setEnabled(kind != "date")
        if found is None:
            return
        self.kind.set_value(kind)
        if kind != "date":
            (self.cuts if kind == "number" else self.labels).show_profile(found)
        share = found.gaps / max(found.rows, 1)
        percent = "under 0.1%" if share < 0.001 else "over 99.9%" if 0.999 < share < 1 else f"{share:.1%}"
        parts = [
            "Dates, which are not used" if kind == "date" else counted(found.distinct, "value"),
            f"{counted(found.gaps, 'gap')} ({percent})" if found.gaps else "no gaps",
            *([f"{found.beyond:,} beyond the axis"] if found.beyond else []),
        ]
        self.summary.setText("  ·  ".join(parts))

    def _set_role(self, role: str) -> None:
        if self.name is not None:
            schema = changes.with_role(self._state.study.schema, self.name, role)
            schema = schema.edit(self.name, kind="auto") if role == "split" else schema
            self._state.study.set_schema(schema, f"Change the role of {self.name}")
            if role == "time":
                self.horizon.setFocus()

    def _set_horizon(self, text: str) -> None:
        horizon = parse_number(text)
        if horizon is None or horizon <= 0:
            self.horizon.mark_wrong()
        else:
            schema = structs.replace(self._state.study.schema, horizon=horizon)
            self._state.study.set_schema(schema, "Change the horizon")

    def _set_population(self, text: str) -> None:
        schema = structs.replace(self._state.study.schema, population=text.strip())
        self._state.study.set_schema(schema, "Change the population")

    def _edit(self, what: str, **edits: object) -> None:
        schema, name = self._state.study.schema, self.name
        if name is not None and any(getattr(schema.column(name), key) != new for key, new in edits.items()):
            self._state.study.set_schema(schema.edit(name, **edits), f"Change the {what} of {name}")
