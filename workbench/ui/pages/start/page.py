"""The start page: open something, or try a sample."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QGridLayout, QLabel, QLayout, QPushButton, QSizePolicy

from workbench.core.learning.settings import LEARNERS
from workbench.ui.documents.opening import Opener
from workbench.ui.pages.base import Page
from workbench.ui.pages.start.samples import SAMPLES, Sample
from workbench.ui.state.state import State
from workbench.ui.style.theme import icon, theme
from workbench.ui.widgets.layout import MARGIN, STRETCH, clear, column, panel, row, scrolled
from workbench.ui.widgets.text import ElidedLabel, Label, button, tooltip
from workbench.ui.widgets.ways import DIAGNOSE, TUNE, Way

RECENT_SHOWN = 6


class Tile(QPushButton):
    """A large button that holds labels."""

    def __init__(self, name: str, content: QLayout, clicked: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "tile")
        self.setAccessibleName(name)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setAutoDefault(True)  # Enter opens it
        self._content = content
        self.setLayout(content)
        for label in self.findChildren(QLabel):
            label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.clicked.connect(lambda: clicked())

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()


class StartPage(Page):
    def __init__(self, state: State, opener: Opener) -> None:
        super().__init__(state)
        self._opener = opener
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._pictures: dict[str, QLabel] = {}
        self.open_table = self._way(
            "data",
            "Open a table…",
            "CSV, Excel, SPSS, Stata, SAS, ARFF or a study",
            opener.ask_table,
        )
        self.open_model = self._way(
            "diagnose",
            "Open a model…",
            "A saved model, or another tool's network",
            opener.ask_model,
        )
        self.paste = button("Paste from a spreadsheet", opener.paste, "link")
        self.build = button("Build a network", opener.new_network, "link")
        self.samples: dict[str, Tile] = {}
        self.ways: dict[tuple[str, Way], QPushButton] = {}
        self.recent: list[Tile] = []
        self._recent_title = Label("Recent files", "heading")
        self._recent_grid = _grid()
        logo = QLabel()
        logo.setPixmap(icon("app").pixmap(60))
        about = "Learn a risk score or a Bayesian network from patient records, validate it, and question it."
        heading = column(Label("Diagnostic Workbench", "display"), Label(about, "muted", wrap=True), gap=0)
        private = Label("You can also drop a file on this window. Everything stays on this computer.", "hint")
        content = panel(
            column(
                row(logo, (heading, 1), gap=16),
                18,
                row((self.open_table, 1), (self.open_model, 1), gap=10),
                row(private, STRETCH, self.build, self.paste),
                10,
                Label("Try a sample", "heading"),
                self._sample_grid(),
                10,
                self._recent_title,
                self._recent_grid,
            )
        )
        content.setMaximumWidth(940)
        middle = column(STRETCH, row(STRETCH, (content, 100), STRETCH), STRETCH, 30, margin=MARGIN)
        self.setLayout(column(scrolled(middle)))
        self.watch(self._list_recent, opener.recent.changed)
        self.watch(self._tint, theme.changed)

    def _way(self, picture: str, title: str, about: str, clicked: Callable[[], object]) -> Tile:
        self._pictures[picture] = QLabel()
        words = column(Label(title, "title"), ElidedLabel(about, "muted"), gap=2)
        return Tile(title, row(self._pictures[picture], (words, 1), gap=14, margin=18), clicked)

    def _tint(self) -> None:
        for name, label in self._pictures.items():
            label.setPixmap(icon(name, theme.colors.accent).pixmap(32))

    def _sample_grid(self) -> QGridLayout:
        grid = _grid()
        for place, sample in enumerate(SAMPLES):
            ways = row(gap=0)
            for way in (DIAGNOSE, TUNE):
                link = self.ways[sample.title, way] = button(
                    way.text, partial(self._go, sample, way), "link", way.tip
                )
                link.setAccessibleName(f"{way.text}: {sample.title}")
                ways.addWidget(link)
            ways.addStretch()
            about = (
                Label(sample.title, "heading"),
                ElidedLabel(sample.about, "muted"),
                Label(sample.size, "hint"),
            )
            words = column(*about, gap=2)
            words.setContentsMargins(7, 7, 7, 0)
            opens = partial(self._opener.open_sample, sample.path, sample.schema, sample.settings)
            self.samples[sample.title] = Tile(sample.title, column(words, ways, gap=3, margin=5), opens)
            grid.addWidget(self.samples[sample.title], *divmod(place, 3))
        return grid

    def _go(self, sample: Sample, way: Way) -> None:
        own = sample.settings if way is TUNE else None  # a sample that teaches a network opens on that one
        self._opener.open_sample(sample.path, sample.schema, own or LEARNERS[way.learner](), way.page)

    def _list_recent(self) -> None:
        clear(self._recent_grid)
        self.recent = []
        for place, path in enumerate(self._opener.recent.paths[:RECENT_SHOWN]):
            words = column(ElidedLabel(path.name), ElidedLabel(str(path.parent), "hint"), gap=0)
            words.setContentsMargins(MARGIN, 7, MARGIN, 7)
            self.recent.append(Tile(path.name, words, partial(self._opener.open, path)))
            self.recent[-1].setToolTip(tooltip(str(path)))
            self._recent_grid.addWidget(self.recent[-1], *divmod(place, 3))
        self._recent_title.setVisible(bool(self.recent))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self._opener.paste()
        else:
            super().keyPressEvent(event)


def _grid() -> QGridLayout:
    grid = QGridLayout()
    grid.setSpacing(10)
    for place in range(3):
        grid.setColumnStretch(place, 1)
        grid.setColumnMinimumWidth(place, 1)
    return grid
