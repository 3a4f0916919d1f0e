"""A graph view with its tools: search, zoom, fit and save above it, and a key below."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from PySide6.QtCore import QPoint, QStringListModel, Qt, Signal
from PySide6.QtWidgets import QCompleter, QLineEdit, QMenu, QWidget

from workbench.core.data.variable import Variable
from workbench.core.model import layout as layouts
from workbench.core.model.layout import Layout, Point
from workbench.core.report.graph.drawing import Drawing, Entry
from workbench.core.report.graph.nodes import node_size
from workbench.ui.graph.export import Picture
from workbench.ui.graph.legend import Legend
from workbench.ui.graph.painter import text_width
from workbench.ui.graph.view import GraphView
from workbench.ui.runtime.jobs import Jobs
from workbench.ui.widgets import dialogs
from workbench.ui.widgets.layout import STRETCH, column, row
from workbench.ui.widgets.notices import NoticeBar
from workbench.ui.widgets.text import button, restyle


class GraphPane(QWidget):
    """`controls` and `above` take a subclass's own tools, and `notes` what it says below the graph."""

    drawn = Signal()
    marks_cleared = Signal()
    menu_opening = Signal(QMenu)  # add actions for what was just picked

    room = layouts.ROOM  # fixed, so that resizing the window does not reshape the graph

    def __init__(self, jobs: Jobs, name: str, view: GraphView | None = None) -> None:
        super().__init__()
        self.jobs = jobs
        self.view = view or GraphView()
        self.view.setAccessibleName(name)
        self.view.setMinimumSize(240, 160)
        self.view.menu_wanted.connect(self._show_menu)
        self.legend = Legend()
        self.behind = NoticeBar()
        self._names: dict[str, str] = {}
        self._words = QStringListModel(self)
        self.search = QLineEdit(placeholderText="Find a finding…", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a finding in the graph")
        self.search.setMinimumWidth(80)
        self.search.setMaximumWidth(190)
        completer = QCompleter(self._words, self)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.activated.connect(self._search)
        self.search.setCompleter(completer)
        self.search.returnPressed.connect(lambda: self._search(self.search.text()))
        self.search.textEdited.connect(lambda: restyle(self.search, "status", ""))
        self.controls, self.above, self.notes = row(gap=6), column(), column(gap=2)
        self.zoom_out = button("−", lambda: self.view.zoom_by(0.8), "quiet", "Zoom out (−)")
        self.zoom_in = button("+", lambda: self.view.zoom_by(1.25), "quiet", "Zoom in (+)")
        self.zoom_out.setAccessibleName("Zoom out")
        self.zoom_in.setAccessibleName("Zoom in")
        self.fit_button = button("Fit", self.view.fit, "quiet", "Show the whole picture (0)")
        self.save_button = button("Save…", self.save, "quiet", "Save the picture as SVG, PDF or PNG")
        tools = row(self.zoom_out, self.zoom_in, self.fit_button, self.save_button, gap=0)
        self.unmark = button(
            "Clear marks", self.marks_cleared.emit, "link", "Stop marking what came and went"
        )
        self.unmark.hide()
        bottom = row((self.legend, 1), self.unmark)
        bottom.addStrut(self.unmark.sizeHint().height())  # so that the graph does not jump when it shows
        top = row((self.search, 4), (self.controls, 4), STRETCH, tools, gap=6)
        self.setLayout(
            column(top, self.above, self.behind, (self.view, 1), self.notes, bottom, gap=4, margin=8)
        )

    def set_searchable(self, variables: Iterable[Variable]) -> None:
        names = {f"{each.title} ({each.name})" if each.title else each.name: each.name for each in variables}
        if names != self._names:
            self._names = names
            self._words.setStringList(sorted(names, key=str.casefold))

    def set_key(self, entries: Sequence[Entry]) -> None:
        self.legend.set_entries(entries)
        self.unmark.setVisible(any(kind in ("new", "gone") for kind, _ in entries))

    def go_to(self, name: str) -> None:
        """Bring a variable into view and select it."""
        raise NotImplementedError

    def present(
        self,
        drawing: Drawing,
        positions: Sequence[Point] | None = None,
        anchor: str | None = None,
        then: Callable[[], object] | None = None,
    ) -> None:
        """Lay the drawing out and show it: at once if that is quick, else from a job."""
        sizes, arcs = [node_size(node, text_width) for node in drawing.nodes], drawing.numbered_arcs()

        def show(layout: Layout) -> None:
            self.show_layout(drawing, sizes, layout, anchor, then)

        def stopped(why: str = "The layout was cancelled.") -> None:
            again = ("Draw it", lambda: self.present(drawing, positions, anchor, then))
            self.behind.say(f"{why} This picture is out of date.", "warning", again)

        self.jobs.cancel(self)
        imported = layouts.spread(positions, sizes, arcs) if positions else None
        if layout := imported or layouts.lay_out_at_once(sizes, arcs, self.room):
            show(layout)
        else:
            self.behind.dismiss()
            self.jobs.start(
                self,
                "Laying out the graph",
                lambda progress: layouts.lay_out(sizes, arcs, progress, self.room),
                show,
                failed=stopped,
                cancelled=stopped,
            )

    def show_layout(
        self,
        drawing: Drawing,
        sizes: Sequence[Point],
        layout: Layout,
        anchor: str | None = None,
        then: Callable[[], object] | None = None,
    ) -> None:
        self.behind.dismiss()
        self.view.draw(drawing, sizes, layout, anchor=anchor)
        if then:
            then()
        self.drawn.emit()

    def clear(self) -> None:
        self.jobs.cancel(self)
        self.behind.dismiss()
        self.view.clear()
        self.view.moved = False
        self.search.clear()

    def save(self, path: Path | None = None) -> None:
        """As SVG, PDF or PNG. With no path, it asks for one."""
        path = path or dialogs.save_path(
            self, "Save the picture", self.view.accessibleName(), dialogs.PICTURES
        )
        if path is not None:
            picture = Picture.of(self.view)
            self.jobs.start((self, path), "Saving the picture", lambda progress: picture.save(path, progress))

    def _search(self, text: str) -> None:
        typed = text.strip().casefold()
        matches = [words for words in self._names if typed in words.casefold()]
        restyle(self.search, "status", "error" if typed and not matches else "")
        if typed and matches:
            self.go_to(self._names[text if text in self._names else min(matches, key=len)])

    def _show_menu(self, position: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.menu_opening.emit(menu)
        menu.addSeparator()
        menu.addAction("Fit", self.view.fit)
        menu.addAction("Save as SVG, PDF or PNG…", lambda: self.save())
        menu.popup(position)
