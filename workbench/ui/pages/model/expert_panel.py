"""Expert knowledge as a list, with the controls that add to it and what it costs in score."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractItemView, QGridLayout, QListWidget, QWidget

from workbench.core.learning.settings import Settings
from workbench.core.learning.trace import SearchTrace
from workbench.core.progress import Progress
from workbench.ui.pages.model import knowledge
from workbench.ui.pages.model.expert import Expert
from workbench.ui.pages.model.knowledge import Statement
from workbench.ui.pages.model.shown import Shown
from workbench.ui.state.tiers import tier_name, tier_of
from workbench.ui.widgets.choices import Picker
from workbench.ui.widgets.layout import STRETCH, column, panel, row, rule
from workbench.ui.widgets.text import Label, button

HOW = "On the graph, right-click a node or an arc, or Shift-drag from one node to another to require an arc."


class ExpertPanel(QWidget):
    def __init__(self, expert: Expert) -> None:
        super().__init__()
        self.expert, self.state = expert, expert.state
        self.statements: list[Statement] = []
        self._titles: dict[str, str] = {}
        self._scored: object = None  # the study that the score's sentence is about
        self.source, self.target, self.finding = Picker("From"), Picker("To"), Picker("Finding")
        self.tier = Picker("Tier")
        self.require = button(
            "Require", lambda: expert.require(self._arc()), tip="The network must have this arc."
        )
        self.forbid = button(
            "Forbid", lambda: expert.forbid(self._arc()), tip="The network may not have this arc."
        )
        self.reverse = button(
            "Reverse", lambda: expert.reverse(self._arc()), tip="Require the other direction."
        )
        self.keep = button("Keep", lambda: expert.keep(self.finding.value), tip="Keep it whatever δ says.")
        self.finding.chosen.connect(self.refresh)
        self.tier.chosen.connect(self._choose_tier)
        ends = QGridLayout()
        ends.setSpacing(4)
        for line, (text, picker) in enumerate((("From", self.source), ("To", self.target))):
            ends.addWidget(Label(text, "muted"), line, 0)
            ends.addWidget(picker, line, 1)
        ends.setColumnStretch(1, 1)
        self.editor = panel(
            column(
                Label("An arc", "heading"),
                ends,
                row(self.require, self.forbid, self.reverse, gap=4),
                6,
                Label("A finding", "heading"),
                self.finding,
                row(self.keep, (self.tier, 1), gap=4),
                Label("No arc runs from a later tier to an earlier one.", "hint", wrap=True),
                4,
                rule(),
                gap=4,
            )
        )
        self.list = QListWidget()
        self.list.setWordWrap(True)
        self.list.setAccessibleName("Expert knowledge")
        self.list.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setMinimumHeight(50)
        self.remove = button("Remove", self._remove, "link")
        self.remove_all = button("Remove all", lambda: expert.withdraw(*self.statements), "link")
        self.list.itemSelectionChanged.connect(
            lambda: self.remove.setEnabled(bool(self.list.selectedItems()))
        )
        QShortcut(QKeySequence.StandardKey.Delete, self.list, self._remove).setContext(
            Qt.ShortcutContext.WidgetShortcut
        )
        self.removing = panel(row(self.remove, STRETCH, self.remove_all))
        self.score, self.how = Label(wrap=True), Label(HOW, "hint", wrap=True)
        self.setLayout(
            column(self.editor, self.score, (self.list, 1), self.removing, self.how, gap=6, margin=10)
        )

    def refresh(self) -> None:
        """List the constraints. A model from a file shows those it was learned under, and takes no edits."""
        study, model, titles = self.state.study, self.state.fit.model, self.expert.titles
        editable = study.source is not None
        settings = study.settings if editable else knowledge.card_settings(model.card) if model else None
        if titles != self._titles and titles:
            self._titles = titles
            for picker, first in ((self.source, 1), (self.target, 0), (self.finding, 1)):
                value = picker.value
                picker.set_choices(titles.items())
                picker.set_value(value if value in titles else list(titles)[min(first, len(titles) - 1)])
        self.tier.set_choices(self.expert.tier_choices())
        self.tier.set_value(tier_of(study.settings, self.finding.value))
        self.keep.setEnabled(self.finding.value not in (*study.settings.kept, study.schema.target))
        self.editor.setEnabled(bool(titles))
        statements = knowledge.statements(settings) if settings else []
        lines = [self._words(statement) for statement in statements]
        if lines != [self.list.item(at).text() for at in range(self.list.count())]:
            self.list.clear()
            self.list.addItems(lines)
        self.statements = statements
        self.remove.setEnabled(bool(self.list.selectedItems()))
        for part in (self.editor, self.how):  # a score takes no arcs or tiers
            part.setVisible(editable and study.settings.learner != "score")
        self.removing.setVisible(editable and bool(statements))

    def point_at(self, subject: str | knowledge.Pair | None) -> None:
        """Offer the graph's selection for the next edit."""
        if isinstance(subject, tuple) and set(subject) <= self._titles.keys():
            self.source.set_value(subject[0])
            self.target.set_value(subject[1])
        elif isinstance(subject, str) and subject in self._titles:
            self.finding.set_value(subject)
            self.refresh()

    def show_score(self, shown: Shown | None) -> None:
        """Show the score against that of the same search without constraints, which is run for this."""
        study = shown.fit.study if shown else None
        if study != self._scored or study is None:
            self._scored = study
            self.state.jobs.cancel(self)
            self.score.setText("")
            if shown and study and shown.search and knowledge.statements(study.settings):
                self.score.setText("Working out the change in score…")
                work = lambda progress: _score_change(shown, study.settings, progress)  # noqa: E731
                self.state.jobs.start(self, "", work, self.score.setText, failed=self.score.setText)
        self.score.setVisible(bool(self.score.text()))

    def _arc(self) -> knowledge.Pair:
        return self.source.value, self.target.value

    def _choose_tier(self, tier: int | None) -> None:
        self.expert.put_in_tier(self.finding.value, tier)
        self.refresh()

    def _remove(self) -> None:
        if self.state.study.source is not None:
            self.expert.withdraw(*(self.statements[index.row()] for index in self.list.selectedIndexes()))

    def _words(self, statement: Statement) -> str:
        names = " → ".join(self._titles.get(name, name) for name in statement.names)
        kind = tier_name(statement.tier) if statement.kind == "tier" else statement.kind.capitalize()
        return f"{kind}: {names}"


def _score_change(shown: Shown, settings: Settings, progress: Progress) -> str:
    from workbench.core.learning.learn import learn_structure  # a model from a file never needs the learners

    training, search = shown.fit.training, shown.search
    assert training is not None and search is not None
    free = knowledge.without_knowledge(settings)
    if hasattr(free, "delta"):
        free = free.change(delta=search.delta)
    learned = learn_structure(training, free, progress)
    # A constraint can bring in a number with no cut of its own, and only like nodes' scores compare.
    if brought := shown.places.keys() - {variable.name for variable in learned.model.members[0].variables}:
        learned = learn_structure(training, free.change(kept=sorted(brought)), progress)
    assert isinstance(learned.trace, SearchTrace)
    change = search.score - learned.trace.score
    words = (
        f"{abs(change):,.1f} {'higher' if change > 0 else 'lower'} than"
        if abs(change) >= 0.05
        else "the same as"
    )
    return (
        f"Score {search.score:,.1f}".replace("-", "−")
        + f", {words} without this knowledge. Higher fits better."
    )
