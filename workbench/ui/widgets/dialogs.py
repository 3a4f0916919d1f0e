"""The only modal dialogs: choosing a file, and unsaved work. Call them as `dialogs.name(...)`."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from workbench.core.data.reading.options import SUFFIXES
from workbench.core.formats.document import MODEL, STUDY
from workbench.ui.style.theme import theme

Kinds = dict[str, tuple[str, ...]]  # "PDF document": (".pdf",)

TABLES: Kinds = {"Tables": (*SUFFIXES, ".gz")}
STUDIES: Kinds = {"Studies": (STUDY.suffix,)}
MODELS: Kinds = {"Models": (MODEL.suffix,)}
SPREADSHEETS: Kinds = {"CSV file": (".csv",), "Excel workbook": (".xlsx",)}
PICTURES: Kinds = {"SVG drawing": (".svg",), "PDF document": (".pdf",), "PNG image": (".png",)}


class _Last:
    folder = Path()


def start_in(folder: Path) -> None:
    _Last.folder = folder


def open_path(parent: QWidget, title: str, kinds: Kinds) -> Path | None:
    filters = ";;".join([*_filters(kinds), "All files (*)"])
    name, _ = QFileDialog.getOpenFileName(parent, title, str(_Last.folder), filters)
    if not name:
        return None
    start_in(Path(name).parent)
    return Path(name)


def save_path(parent: QWidget, title: str, name: str, kinds: Kinds) -> Path | None:
    """Ask where to save. The dialog adds the chosen kind's suffix to `name` before it checks for a file."""
    filters = _filters(kinds)
    dialog = QFileDialog(parent, title, str(_Last.folder))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(filters))
    dialog.setDefaultSuffix(next(iter(filters.values())))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    safe = "".join(letter if letter.isalnum() or letter in " -_" else "_" for letter in name)
    dialog.selectFile(f"{safe}.{dialog.defaultSuffix()}")
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path is not None:
        start_in(path.parent)
    return path


def ask_unsaved(parent: QWidget, name: str) -> str:
    """Ask about unsaved work, and return "save", "discard" or "cancel"."""
    buttons = QMessageBox.StandardButton
    box = QMessageBox(QMessageBox.Icon.Question, "Unsaved work", f"Save changes to {name}?", parent=parent)
    box.setStyleSheet(theme.style_sheet())
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setStandardButtons(buttons.Save | buttons.Discard | buttons.Cancel)
    box.setDefaultButton(buttons.Save)
    answer = buttons(box.exec())
    box.deleteLater()
    return {buttons.Save: "save", buttons.Discard: "discard"}.get(answer, "cancel")


def _filters(kinds: Kinds) -> dict[str, str]:
    return {
        f"{kind} ({' '.join('*' + suffix for suffix in suffixes)})": suffixes[0].lstrip(".")
        for kind, suffixes in kinds.items()
    }
