"""Lesser notices, folded behind a link so that they take no room from the results."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from workbench.core.data.notice import Notice
from workbench.ui.widgets.layout import STRETCH, column, scrolled
from workbench.ui.widgets.notices import NoticeList
from workbench.ui.widgets.text import button, counted


class Notes(QWidget):
    """A folded list of notices. The page places `button`, which unfolds it."""

    def __init__(self) -> None:
        super().__init__()
        self.list = NoticeList()
        self.button = button("", self._toggle, "link")
        self.setLayout(column(scrolled(column(self.list, STRETCH))))
        self._name = ""

    def set_notices(self, notices: Sequence[Notice]) -> None:
        self.list.clear()
        for notice in notices:
            self.list.add(notice.message, "warning" if notice.serious else "info")
        self._name = counted(
            len(notices), "more warning" if notices and all(n.serious for n in notices) else "note"
        )
        self.button.setVisible(bool(notices))
        self.button.setText(self._name)
        self.hide()

    def _toggle(self) -> None:
        self.setVisible(self.isHidden())
        self.setFixedHeight(min(self.list.heightForWidth(self.window().width() * 2 // 3), 120))
        self.button.setText(self._name if self.isHidden() else "Hide notes")
