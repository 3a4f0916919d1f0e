"""The top of the Data page: the file, how it was read, and the outcome."""

from msgspec import structs

from workbench.ui.documents.opening import Opener
from workbench.ui.pages.data import changes
from workbench.ui.state.state import State
from workbench.ui.widgets.choices import Picker
from workbench.ui.widgets.layout import STRETCH, Card, add, column, fold_link, panel, row
from workbench.ui.widgets.reading import ReadingOptions, summary
from workbench.ui.widgets.text import ElidedLabel, Label, button, counted, restyle
from workbench.ui.widgets.ways import DIAGNOSE, TUNE, Way


class Header(Card):
    def __init__(self, state: State, opener: Opener) -> None:
        super().__init__(margin=10)
        self._study, self._fit, self._opener = state.study, state.fit, opener
        self.name, self.about = ElidedLabel(role="title"), ElidedLabel(role="hint")
        self.outcome = Picker("Outcome", letters=14)
        self.outcome.setPlaceholderText("Choose a column…")
        self.outcome.setToolTip("The column that the model is to predict")
        self.positive = Picker("Positive value", letters=9)
        self.positive.setPlaceholderText("Choose…")
        self.positive.setToolTip("The outcome that sensitivity and thresholds refer to")
        self._navigation = state.navigation
        self.tune = button(TUNE.text, lambda: self._go(TUNE), tip=TUNE.tip)
        self.onward = button(DIAGNOSE.text, lambda: self._go(DIAGNOSE), "primary", DIAGNOSE.tip)
        self._shown_hash = ""
        self.options = ReadingOptions()
        self._choices = panel(
            row(
                Label("Outcome", "muted"),
                self.outcome,
                6,
                Label("Positive", "muted"),
                self.positive,
                6,
                self.tune,
                self.onward,
                gap=6,
            )
        )
        self.cohort = fold_link("Cohort", "Filter the rows, and derive columns")
        tools = row(self.cohort, self.options.tools, gap=0)
        top = row(2, column(self.name, self.about, gap=0), 8, tools, STRETCH, self._choices)
        add(self.body, top, self.options)
        self.options.asked.connect(opener.read_again)
        self.outcome.chosen.connect(self._set_outcome)
        self.positive.chosen.connect(self._set_positive)

    def _go(self, way: Way) -> None:
        self._study.set_learner(way.learner)
        if self._fit.outdated and not self._fit.learning:
            self._fit.learn()
        self._navigation.go_to(way.page)

    def _set_outcome(self, name: str) -> None:
        self._study.set_schema(changes.with_outcome(self._study.schema, name), f"Predict {name}")

    def _set_positive(self, label: str) -> None:
        self._study.set_schema(
            structs.replace(self._study.schema, positive=label), "Change the positive value"
        )

    def show_source(self) -> None:
        study, unread = self._study.current, self._opener.unread
        self._choices.setVisible(unread is None)
        self.cohort.setVisible(unread is None)
        if unread is not None:
            self.name.setText("Pasted table" if isinstance(unread.origin, str) else unread.origin.name)
            self.about.setText("Not read")
            self.options.show_unread(unread.asked)
        elif study is not None:
            source = study.source
            rows, columns = source.frame.shape
            if source.hash != self._shown_hash:
                self.options.toggle.setChecked(False)
            self._shown_hash = source.hash
            self.name.setText(source.name)
            self.about.setText(
                "  ·  ".join([counted(rows, "row"), counted(columns, "column"), *summary(source.options)])
            )
            self.options.show_source(study.reading, source)
            self.outcome.set_choices((name, name) for name in source.frame.columns.tolist())
        self.show_outcome()

    def show_outcome(self) -> None:
        self.outcome.set_value(self._study.schema.target)
        restyle(self.outcome, "status", "set" if self._study.schema.target is None else "")
        if self._fit.preparing:  # leave the rest as it is for that moment, rather than flicker
            return
        cohort, schema = self._fit.cohort, self._study.schema
        self.cohort.setText(f"Cohort of {cohort.patients:,}" if cohort and schema.where else "Cohort")
        self.positive.set_choices((label, label) for label in (cohort.outcome.labels if cohort else ()))
        self.positive.set_value(cohort.positive if cohort and cohort.positive_known else None)
        self.positive.setEnabled(cohort is not None)
        self.onward.setEnabled(
            cohort is not None or (self._study.schema.target is not None and not self._fit.problem)
        )
        self.tune.setEnabled(self.onward.isEnabled())
