"""The Parts and Tree views of a multinet."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox

from workbench.core.data.variable import States
from workbench.core.model.network import Tree
from workbench.core.report.graph.parts import LEADING, key_part, part_key, parts_drawing
from workbench.core.report.graph.tables import TreeRows, member_case
from workbench.core.report.graph.tree import tree_drawing
from workbench.ui.graph.canvas import LEGIBLE
from workbench.ui.graph.items import NodeItem
from workbench.ui.graph.painter import text_width
from workbench.ui.graph.pane import GraphPane
from workbench.ui.graph.view import Item
from workbench.ui.pages.model.shown import Shown
from workbench.ui.runtime.jobs import Jobs
from workbench.ui.widgets.choices import Picker
from workbench.ui.widgets.layout import add, panel, row
from workbench.ui.widgets.text import Label, tooltip

ALL_UP_TO = 3  # more parts are compared two at a time
OPEN_BRANCHES = 12


class PartsView(GraphPane):
    picked = Signal(object, int)  # a variable's name or None, and its part

    def __init__(self, jobs: Jobs, name: str) -> None:
        super().__init__(jobs, name)
        self._shown: Shown | None = None
        self._asked: set[str] = set()
        self.view.scrolls, self.view.least_fit = True, LEGIBLE
        self.full = QCheckBox("Full graph")
        self.full.setToolTip(tooltip("Also draw the arcs that no tree uses."))
        self.full.clicked.connect(self._draw)
        self.controls.addWidget(self.full)
        self.pickers = Picker("First part"), Picker("Second part")
        first, second = ((picker, 1) for picker in self.pickers)
        self.choosing = panel(row(Label("Compare", "muted"), first, Label("with", "muted"), second))
        self.above.addWidget(self.choosing)
        for picker in self.pickers:
            picker.chosen.connect(self._choose_parts)
        self.footnote = Label(role="hint", wrap=True)
        self.notes.addWidget(self.footnote)
        self.view.picked.connect(self._on_picked)

    @property
    def parts(self) -> list[int]:
        count = self.pickers[0].count()
        return list(
            range(count) if count <= ALL_UP_TO else dict.fromkeys(each.value for each in self.pickers)
        )

    def show_model(self, shown: Shown) -> None:
        self._shown, classes = shown, shown.model.classes
        for first, picker in zip(shown.parts_by_size, self.pickers, strict=False):
            if [picker.itemText(at) for at in range(picker.count())] != list(classes):
                picker.set_choices(enumerate(classes))
                picker.set_value(first)
        self.choosing.setVisible(len(classes) > ALL_UP_TO)
        self.set_searchable(shown.variables[:-1])
        self._draw()

    def clear(self) -> None:
        super().clear()
        self._shown, self._asked = None, set()

    def go_to(self, name: str) -> None:
        if not any(part_key(part, name) in self.view.nodes for part in self.parts):
            self._asked.add(name)
            self._draw()
        node = next(
            self.view.nodes[key] for part in self.parts if (key := part_key(part, name)) in self.view.nodes
        )
        self.view.reveal(node)
        self.view.choose(node)
        self._on_picked(node)

    def mark(self, name: object, part: int) -> None:
        self.view.choose(self.view.nodes.get(part_key(part, name)) if isinstance(name, str) else None)

    def _choose_parts(self, part: int) -> None:
        self.view.moved = False
        self._draw()

    def _on_picked(self, item: Item | None) -> None:
        if item is None:
            self.picked.emit(None, -1)
        else:
            node = item if isinstance(item, NodeItem) else self.view.nodes[item.spec.child]
            self.view.choose(node)
            self.picked.emit(node.spec.name, key_part(node.spec.key))

    def _draw(self) -> None:
        shown = self._shown
        if shown is None or shown.member is None:
            return
        before = shown.before.member if shown.before else None
        drawing, sizes, layout = parts_drawing(
            text_width, shown.member, self.parts, self.full.isChecked(), self._asked, before
        )
        self.show_layout(drawing, sizes, layout)
        kinds = ["new" if arc.came else arc.kind for arc in drawing.arcs]
        entries = [
            ("blanket", "Has arcs"),
            ("learned", "In every part shown"),
            ("different", "Where the parts differ"),
        ]
        entries += [("unused", "Not used by a tree")] * self.full.isChecked()
        entries += [
            (kind, f"{text} ({kinds.count(kind)})")
            for kind, text in (("new", "Came"), ("gone", "Went"))
            if kind in kinds
        ]
        self.set_key(entries)
        count = len(shown.variables) - 1
        rest = (
            f" The first {LEADING} of {count:,} are shown; search for any other." if count > LEADING else ""
        )
        self.footnote.setText(f"A network for each outcome, with its findings in influence order.{rest}")


class TreeView(GraphPane):
    """The selected finding's CPT-tree."""

    picked = Signal(object, int)

    def __init__(self, jobs: Jobs, name: str) -> None:
        super().__init__(jobs, name)
        self._shown: Shown | None = None
        self._rows: TreeRows | None = None
        self._unfolded: set[int] = set()
        self._lit: list[int] = []
        self.search.hide()
        self.view.scrolls, self.view.least_fit = True, LEGIBLE
        self.finding, self.part = Picker("Finding", letters=6), Picker("Part", letters=4)
        add(self.controls, (self.finding, 3), Label("in part", "muted"), (self.part, 2))
        for picker in (self.finding, self.part):
            picker.chosen.connect(lambda: self.picked.emit(self.finding.value, self.part.value))
        self.view.opened.connect(self._fold)

    def show_model(self, shown: Shown) -> None:
        self._shown = shown
        self.finding.set_choices((each.name, each.display_name) for each in shown.variables[:-1])
        self.part.set_choices(enumerate(shown.model.classes))

    def clear(self) -> None:
        super().clear()
        self._shown = self._rows = None

    def show_tree(self, name: object, part: int, evidence: States | None) -> None:
        """Show the selected finding's tree or, with none selected, the part's largest."""
        shown = self._shown
        if shown is None or shown.member is None:
            return
        member = shown.member
        trees = {node: cpt for node, cpt in enumerate(member.part(part).cpts) if isinstance(cpt, Tree)}
        if not trees:
            return
        node = shown.places.get(name, -1) if isinstance(name, str) else -1
        node = node if node in trees else max(trees, key=lambda node: len(trees[node].split))
        if (self.finding.value, self.part.value) != (member.variables[node].name, part):
            self.view.moved = False
        self.finding.set_value(member.variables[node].name)
        self.part.set_value(part)
        if self._rows is None or self._rows.tree is not trees[node]:
            self.view.clear()
            self._rows = TreeRows(member.variables, trees[node])
            self._unfolded = self._rows.opening(OPEN_BRANCHES)
        self._lit = self._rows.lit(None if evidence is None else member_case(shown.model, member, evidence))
        self._unfolded.update(self._lit)
        entries = [("blanket", "A split, which folds"), ("learned", "Wider: more patients")]
        self.set_key(entries + [("lit", "The patient on Diagnose")] * bool(self._lit))
        self._draw()

    def _fold(self, node: NodeItem) -> None:
        self._unfolded ^= {int(node.spec.key)}
        self._draw(node.spec.key if self.view.moved else None)

    def _draw(self, anchor: str | None = None) -> None:
        assert self._rows is not None and self._shown is not None
        variable = self._rows.variables[self._shown.places[self.finding.value]]
        self.show_layout(*tree_drawing(text_width, self._rows, variable, self._unfolded, self._lit), anchor)
