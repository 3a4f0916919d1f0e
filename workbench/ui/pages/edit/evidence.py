"""Two ways to bring outside evidence into a model: a published test, and a table of patients."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QWidget

from workbench.core.errors import WorkbenchError
from workbench.core.model import editing
from workbench.core.model.added_tests import with_test
from workbench.core.progress import Progress
from workbench.core.report.diagnosis.expert import refit_summary
from workbench.ui.documents.other_table import OtherTable
from workbench.ui.pages.edit.editor import Editor
from workbench.ui.pages.edit.pasting import read_chance
from workbench.ui.widgets import dialogs
from workbench.ui.widgets.choices import Picker
from workbench.ui.widgets.layout import MARGIN, STRETCH, column, row
from workbench.ui.widgets.notices import NoticeBar, NoticeList
from workbench.ui.widgets.text import Label, button

if TYPE_CHECKING:
    from workbench.core.learning.refit import Refitted
    from workbench.core.study.study import Study


class AddTest(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.editor = editor
        self.name = QLineEdit(placeholderText="such as troponin")
        self.outcome = Picker("The diagnosis that it tests for")
        self.sensitivity = QLineEdit(placeholderText="such as 95%")
        self.specificity = QLineEdit(placeholderText="such as 80%")
        self.add_button, self.said = button("Add the test", self._add, "primary"), NoticeBar()
        form = QFormLayout(horizontalSpacing=12, verticalSpacing=8)
        form.addRow("Name", self.name)
        form.addRow("A test for", self.outcome)
        form.addRow("Sensitivity", self.sensitivity)
        form.addRow("Specificity", self.specificity)
        for field in (self.name, self.sensitivity, self.specificity):
            field.returnPressed.connect(self._add)
        about = Label(
            "Add a test from the literature. It becomes a finding, positive or negative.", wrap=True
        )
        assumption = Label(
            "This assumes that the test is independent of the other findings, given the outcome. One that "
            "measures much the same as another finding will be counted twice.",
            "muted",
            wrap=True,
        )
        self.setLayout(
            column(about, form, assumption, row(self.add_button, STRETCH), self.said, STRETCH, margin=MARGIN)
        )
        editor.state.study.opened.connect(self.said.dismiss)

    def show_model(self) -> None:
        model, network, chosen = self.editor.state.fit.model, self.editor.network, self.outcome.value
        self.add_button.setEnabled(model is not None)
        choices: list[tuple[str, str]] = []
        if self._as_node:
            for target in (variable for variable in network.variables if variable.faults):
                if 1 < len(target.faults) < len(target.labels):
                    choices.append((target.name, f"{target.display_name}: {' or '.join(target.faults)}"))
                choices += [
                    (f"{target.name}={each}", f"{target.display_name} = {each}") for each in target.faults
                ]
        elif model is not None:
            labels = sorted(model.classes, key=lambda label: label != model.card.positive)
            choices = [(label, model.outcome.phrase(label)) for label in labels]
        self.outcome.set_choices(choices)
        if chosen in self.outcome.values:
            self.outcome.set_value(chosen)
        elif len(choices) > 1 if self._as_node else model is not None and model.card.positive is None:
            self.outcome.set_value(None)

    @property
    def _as_node(self) -> bool:
        """Whether the test goes into the network. A calibrated model would lose its calibration that way."""
        model = self.editor.state.fit.model
        return bool(model and model.outcome.faults and not model.pooling.calibrated)

    def _add(self) -> None:
        state, name, outcome = self.editor.state, self.name.text().strip(), self.outcome.value
        if state.fit.model is None:
            return
        try:
            test = name, read_chance(self.sensitivity.text()), read_chance(self.specificity.text()), outcome
            if self._as_node:
                network = editing.add_test(self.editor.placed, *test)
                state.editing.edit(network, f"Add the test {name}")
            else:
                state.editing.edit_model(with_test(state.fit.model, *test), f"Add the test {name}")
        except WorkbenchError as error:
            self.said.say(error.message, "error")
            return
        _, sensitivity, specificity, _ = test
        self.said.say(
            f"{name} is added. A positive result multiplies the odds by "
            f"{sensitivity / (1 - specificity):.3g}, and a negative one by "
            f"{(1 - sensitivity) / specificity:.2g}.",
            "success",
        )
        for field in (self.name, self.sensitivity, self.specificity):
            field.clear()


class Refit(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self.editor = editor
        self.worth = QSpinBox(minimum=0, maximum=1_000_000, value=10, suffix=" patients")
        self.worth.setAccessibleName("What each row of the present tables is worth")
        self.choose = button("Refit from a table…", self._choose, "primary")
        self.table, self.notices = OtherTable(editor.state), NoticeList(stacked=True)
        about = Label(
            "Update every probability from a table of patients. The arcs stay. Columns are matched to nodes "
            "by name; rows may have gaps, and a node may have no column.",
            wrap=True,
        )
        worth = row(Label("Each row of the present tables is worth"), self.worth, STRETCH)
        hint = Label("The more that is, the more patients it takes to move a probability.", "hint", wrap=True)
        tools = row(self.choose, STRETCH, self.table.options.tools)
        self.setLayout(column(about, worth, hint, tools, self.table, self.notices, STRETCH, margin=MARGIN))
        self.table.opened.connect(self._refit)
        self.table.dropped.connect(self.notices.clear)
        editor.state.study.opened.connect(self._forget)

    def _choose(self) -> None:
        if path := dialogs.open_path(self, "Refit from a table", dialogs.TABLES):
            self.table.open(path)

    def _refit(self, study: "Study") -> None:
        network, worth = self.editor.network, self.worth.value()

        def work(progress: Progress) -> "Refitted":
            from workbench.core.learning.refit import refit  # it needs pandas, which a model file does not

            return refit(network, study.source.frame, worth, progress, study.schema, study.source.original)

        def done(result: "Refitted") -> None:
            if self.editor.network is not network:  # edited meanwhile
                self._refit(study)
                return
            self.editor.state.editing.edit(result.network, "Refit")
            self.table.clear()  # reading it again would count its patients twice
            self.notices.add(refit_summary(result), "success")
            for notice in result.notices[:6]:
                self.notices.add(notice.message, "warning" if notice.serious else "info")

        self.editor.state.jobs.start(
            self, "Refitting", work, done, failed=partial(self.notices.add, level="error")
        )

    def _forget(self) -> None:
        self.editor.state.jobs.cancel(self)
        self.table.clear()
        self.notices.clear()
