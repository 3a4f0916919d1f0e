"""How the file was understood, with a control for each guess."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import structs
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from workbench.core.data.notice import Remedy
from workbench.core.data.reading.options import SEPARATORS, ReadOptions
from workbench.ui.widgets import dialogs
from workbench.ui.widgets.choices import Picker
from workbench.ui.widgets.layout import STRETCH, column, fold_link, panel, row, rule
from workbench.ui.widgets.notices import Action
from workbench.ui.widgets.text import Label, button, literal

if TYPE_CHECKING:
    from workbench.core.data.reading.source import Source

FORMATS = {
    "text": "Text",
    "spreadsheet": "Spreadsheet",
    "arff": "ARFF",
    "spss": "SPSS",
    "stata": "Stata",
    "sas": "SAS",
    "xport": "SAS transport",
}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western",
    "mac_roman": "Western (Mac)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "gb18030": "Chinese (GB)",
    "big5": "Chinese (Big5)",
    "cp932": "Japanese",
    "cp949": "Korean",
}
CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "format": ("Format", FORMATS),
    "encoding": ("Encoding", ENCODINGS),
    "separator": ("Separator", {mark: name.title() for name, mark in SEPARATORS.items()} | {":": "Colon"}),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "header": ("Header", {True: "First row", False: "None"}),
    "day_first": ("Dates", {True: "Day first", False: "Month first"}),
}
COUNTS = {"skip_rows": "Skip rows", "footer_rows": "Footer rows"}
SWITCHES = {
    "skip_ragged": ("Skip ragged rows", ("text", "arff")),
    "keep_case": ("Keep “Yes” and “yes” apart", ("text", "spreadsheet")),
    "value_labels": ("Show labels for codes", ("spss", "stata", "sas", "xport")),
    "skip_hidden": ("Skip hidden rows", ("spreadsheet",)),
    "skip_struck": ("Skip struck-through rows", ("spreadsheet",)),
    "merge_records": ("One row for each record", ()),
}
_MAY_UNBLOCK = ("skip_ragged", "value_labels")  # offered for a file that could not be read


def summary(options: ReadOptions) -> list[str]:
    """The guesses that are worth a glance."""
    parts = [FORMATS.get(options.format or "", "")]
    if options.separator:
        parts = [f"{CHOICES['separator'][1].get(options.separator, options.separator)}-separated"]
    if options.encoding and not options.encoding.startswith("utf-8"):
        parts.append(ENCODINGS.get(options.encoding, options.encoding))
    parts += ["decimal commas"] * (options.decimal == ",") + ["no header"] * (options.header is False)
    return parts + ["REDCap dictionary"] * bool(options.dictionary)


def as_control(option: str, value: object) -> str:
    """Spell a remedy that asks for a reading option. One that knows its value is a button instead."""
    return "Reading options" if value is ... and option in ReadOptions.__struct_fields__ else ""


def reading_remedies(
    remedies: Iterable[Remedy], asked: ReadOptions, read: Callable[[ReadOptions], object]
) -> list[Action]:
    """Return a button for each remedy that sets reading options. It calls `read` with the new options."""
    return [
        (remedy.label, partial(read, structs.replace(asked, **remedy.options)))
        for remedy in remedies
        if remedy.options.keys() & ReadOptions.__struct_fields__
    ]


class ReadingOptions(QWidget):
    """The drawer of reading options. Its owner places `tools`: the link that opens it, and the sheets."""

    asked = Signal(object)  # the user's own options, with the change

    def __init__(self) -> None:
        super().__init__()
        self._asked = self._shown = ReadOptions()
        self.controls: dict[str, Any] = {}
        self._cells: dict[str, QWidget] = {}
        grid = row()
        for name, (title, _) in CHOICES.items():
            self.controls[name] = Picker(title, letters=6)
            self.controls[name].chosen.connect(partial(self._ask, name))
        for name, title in COUNTS.items():
            self.controls[name] = QSpinBox(minimum=-1, maximum=10**6)
            self.controls[name].setKeyboardTracking(False)
            self.controls[name].setSpecialValueText("Guess")
            self.controls[name].setAccessibleName(title)
            self.controls[name].valueChanged.connect(
                lambda rows, name=name: self._ask(name, None if rows < 0 else rows)
            )
        for name, control in self.controls.items():
            self._cells[name] = panel(column(Label(control.accessibleName(), "hint"), control, gap=2))
            self._cells[name].setMaximumWidth(170)
            grid.addWidget(self._cells[name], 100)
        grid.addStretch(1)
        for name, (title, _) in SWITCHES.items():
            self.controls[name] = QCheckBox(title)
            self.controls[name].clicked.connect(lambda on, name=name: self._ask(name, on))
        self.dictionary = button("", self._choose_dictionary, "link")
        self.guess = button("Guess everything again", lambda: self.asked.emit(ReadOptions()), "link")
        switches = (self.controls[name] for name in SWITCHES)
        links = row(*switches, STRETCH, self.dictionary, self.guess, gap=14)
        self.setLayout(column(rule(), grid, links, gap=6))
        self.toggle = fold_link("Reading options", "How the file was understood")
        self.toggle.toggled.connect(self.setVisible)
        self.sheet = Picker("Sheet", letters=9)
        self.sheet.chosen.connect(self._choose_sheet)
        self._sheets = panel(row(Label("Sheet", "muted"), self.sheet, gap=6))
        self.tools = panel(row(self.toggle, self._sheets))
        self.hide()

    def show_source(self, asked: ReadOptions, source: Source) -> None:
        self.sheet.set_choices((sheet, sheet) for sheet in source.sheets)
        self.sheet.set_value(source.options.sheet)
        self._sheets.setVisible(len(source.sheets) > 1)
        self._show(asked, source.options)

    def show_unread(self, asked: ReadOptions) -> None:
        """Open the drawer with every option on offer, for a file that could not be read."""
        self._sheets.setVisible(asked.sheet is not None and self.sheet.count() > 1)
        self._show(asked, None)
        self.toggle.setChecked(True)

    def point_at(self, option: str) -> None:
        """Bring the control for a reading option into view, and give it the focus."""
        if option == "sheet":
            self.sheet.showPopup()
        else:
            self.toggle.setChecked(True)
            self.controls.get(option, self.toggle).setFocus()

    def _choose_sheet(self, sheet: str) -> None:
        """Ask for another sheet, and drop what was said about the last one's rows."""
        self.asked.emit(ReadOptions(format=self._asked.format, sheet=sheet, keep_case=self._asked.keep_case))

    def _show(self, asked: ReadOptions, understood: ReadOptions | None) -> None:
        self._asked = asked
        self._shown = shown = understood or asked
        self.blockSignals(True)
        for name, (_, texts) in CHOICES.items():
            value = getattr(shown, name)
            value = SEPARATORS.get(value, value) if name == "separator" else value
            value = "utf-8" if value == "utf-8-sig" else value
            offered = {None: "Guess"} | texts
            self.controls[name].set_choices((offered | {value: offered.get(value, str(value))}).items())
            self.controls[name].set_value(value)
        for name in COUNTS:
            self.controls[name].setValue(-1 if getattr(shown, name) is None else getattr(shown, name))
        for name, cell in self._cells.items():
            applies = getattr(shown, name) is not None or (name == "decimal" and shown.format == "text")
            cell.setVisible(understood is None or applies)
        for name, (_, formats) in SWITCHES.items():
            self.controls[name].setChecked(getattr(shown, name))
            applies = shown.format in formats or (name == "value_labels" and bool(shown.dictionary))
            is_changed = getattr(shown, name) != getattr(ReadOptions(), name)
            self.controls[name].setVisible(is_changed or (applies if understood else name in _MAY_UNBLOCK))
        self.blockSignals(False)
        using = f"Stop using {Path(shown.dictionary).name[:40]}" if shown.dictionary else ""
        self.dictionary.setText(literal(using or "Add a REDCap dictionary…"))
        self.dictionary.setVisible(shown.format in ("text", None))
        self.guess.setEnabled(asked != ReadOptions())

    def _ask(self, name: str, value: object) -> None:
        if not self.signalsBlocked():
            self._asked = structs.replace(self._asked, **{name: value})
            self.asked.emit(self._asked)

    def _choose_dictionary(self) -> None:
        if self._shown.dictionary:
            self._ask("dictionary", "")
        elif path := dialogs.open_path(self, "Open a REDCap data dictionary", {"Dictionaries": (".csv",)}):
            self._ask("dictionary", str(path))
