"""The Edit page: the network on the left, and the chosen node on the right."""

from PySide6.QtWidgets import QStackedLayout, QStackedWidget, QTabWidget, QWidget

from workbench.core.model.bayesian_network import is_one_network
from workbench.core.phrases import named
from workbench.core.report.model_card import method
from workbench.ui.pages.base import Page
from workbench.ui.pages.edit.editor import Editor
from workbench.ui.pages.edit.evidence import AddTest, Refit
from workbench.ui.pages.edit.node_editor import NodeEditor
from workbench.ui.pages.edit.sheet import Sheet
from workbench.ui.state.state import State
from workbench.ui.widgets.layout import MARGIN, Card, EmptyState, column, panel, splitter
from workbench.ui.widgets.notices import NoticeBar

_FIXED = (
    "You can add tests to it. Its own numbers cannot be edited; those of a CCBN or an imported network can."
)
_CLOSES = "An edited model no longer follows its table, so the table is closed."


class EditPage(Page):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.undo_stack = state.editing.undo
        editor = self.editor = Editor(state, self)
        self.sheet, self.node = Sheet(editor), NodeEditor(editor)
        self.add_test, self.refit = AddTest(editor), Refit(editor)
        self.empty, self.status = EmptyState(), NoticeBar()
        self._fixed = EmptyState()
        self._left = _stack(self.sheet, self._fixed)
        self._right = _stack(
            EmptyState(
                "No node is selected", "Click one to change its name, role, states and probabilities."
            ),
            self.node,
        )
        self.tabs = QTabWidget()
        for widget, title in ((self._right, "Node"), (self.add_test, "Add a test"), (self.refit, "Refit")):
            self.tabs.addTab(widget, title)
        left, right = Card("", self._left, margin=2), Card("", self.tabs, margin=6)
        panes = splitter(state.preferences, "edit", (left, 760), (right, 490))
        self._content = panel(column((panes, 1), self.status, margin=MARGIN))
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self._content)
        self.sheet.node_opened.connect(self._edit_name)
        self.sheet.view.picked.connect(lambda item: self.tabs.setCurrentWidget(self._right) if item else None)
        self.watch(self._show, editor.changed, state.editing.changed, state.fit.status_changed)

    def find_text(self) -> None:
        self.sheet.search.setFocus()

    def _edit_name(self) -> None:
        self.tabs.setCurrentWidget(self._right)
        self.node.edit_name()

    def _show(self) -> None:
        state, model = self.state, self.state.fit.model
        self._pages.setCurrentWidget(self._content if state.editing.active else self.empty)
        if not state.editing.active:
            self._offer_copy()
            return
        is_network = state.editing.network is not None
        self._left.setCurrentWidget(self.sheet if is_network else self._fixed)
        for tab in (self._right, self.refit):
            self.tabs.setTabVisible(self.tabs.indexOf(tab), is_network)
        if is_network:
            self.sheet.show_network()
        elif model is not None:
            tests = [model.findings[column].display_name for column in model.added_tests]
            self._fixed.say(method(model), _FIXED + f" Added so far: {named(tests, 12)}." * bool(tests))
        if self.editor.node is not None:
            self.node.show_node()
        else:
            self.node.forget_typing()
        self._right.setCurrentIndex(int(self.editor.node is not None))
        self.add_test.show_model()
        self._show_status()

    def _offer_copy(self) -> None:
        fit, command = self.state.fit, self.state.navigation.command
        if fit.model is None or fit.stale:
            text = "Build a network from nothing, open one, or learn a model first."
            self.empty.say("Nothing to edit yet", text, "Build a network", lambda: command("new_network"))
            return
        if is_one_network(fit.model):
            title, action = "Edit this model by hand", "Close the table and edit"
            text = "Change nodes, arcs and probabilities, or add a test from the literature."
        else:
            title, action = "Add a test from the literature", "Close the table and add a test"
            text = "To change nodes, arcs and probabilities too, first choose CCBN on the Model page."
        self.empty.say(title, f"{text} {_CLOSES}", action, lambda: command("edit_model"))

    def _show_status(self) -> None:
        model, network = self.state.fit.model, self.state.editing.network
        if unfinished := self.editor.unfinished:
            text = f"Rows that do not sum to 1 are not in use, and are not saved: see {named(unfinished)}."
            self.status.say(text, "warning", ("Go there", lambda: self.sheet.go_to(unfinished[0])))
        elif network is not None and network.variables and model is None:
            self.status.say(
                "Make at least one node a target, to diagnose with this network or save it.", "warning"
            )
        elif network is not None and model is not None and model.pooling.calibrated:
            self.status.say("Changing this network leaves out its calibration, threshold and validation.")
        else:
            self.status.dismiss()


def _stack(*widgets: QWidget) -> QStackedWidget:
    stack = QStackedWidget()
    for widget in widgets:
        stack.addWidget(widget)
    return stack
