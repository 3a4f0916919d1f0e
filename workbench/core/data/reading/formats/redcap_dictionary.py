"""A REDCap export's data dictionary: labels, choices and identifiers."""

import csv
import html
import io
import re
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.core.data.notice import Notice
from workbench.core.data.reading.formats.content import as_utf8
from workbench.core.data.reading.formats.separators import guess_separator
from workbench.core.data.reading.raw import Declared, RawTable
from workbench.core.errors import WorkbenchError
from workbench.core.files import read_bytes
from workbench.core.phrases import named
from workbench.core.progress import SILENT

_LIMIT = 50_000_000
# Each heading as the download spells its start, and as the API spells it.
_HEADINGS = {
    "name": ("variable / field name", "field_name"),
    "form": ("form name", "form_name"),
    "kind": ("field type", "field_type"),
    "label": ("field label", "field_label"),
    "choices": ("choices", "select_choices"),
    "validation": ("text validation type", "text_validation_type"),
    "identifier": ("identifier",),
}
_FIXED_CHOICES = {"yesno": {"0": "No", "1": "Yes"}, "truefalse": {"0": "False", "1": "True"}}
_TICKS = {"0": "Unchecked", "1": "Checked"}
_FORM_STATUS = {"0": "Incomplete", "1": "Unverified", "2": "Complete"}
_MARKUP = re.compile(r"</?(?:div|p|span|b|i|u|em|strong|br|font|h\d|sup|sub|center)\b[^<>]*>", re.IGNORECASE)


@dataclass(frozen=True)
class Dictionary:
    path: Path
    content: bytes
    fields: list[dict[str, str]]


def read_dictionary(path: Path) -> Dictionary:
    content = read_bytes(path, _LIMIT)
    foreign = WorkbenchError(f"{path.name} is not a REDCap data dictionary.")
    try:
        text = as_utf8(content, None, SILENT)[0].decode()
    except WorkbenchError as error:
        raise foreign from error
    rows = csv.reader(io.StringIO(text), delimiter=guess_separator(text[:20_000]) or ",")
    header = next(rows, [])
    places = {
        key: next((at for at, cell in enumerate(header) if cell.strip().lower().startswith(starts)), None)
        for key, starts in _HEADINGS.items()
    }
    fields = [
        {key: row[at].strip() if at is not None and at < len(row) else "" for key, at in places.items()}
        for row in rows
    ]
    fields = [field for field in fields if field["name"] and field["kind"]]
    if not fields:
        raise foreign
    return Dictionary(path, content, fields)


def find_dictionary(export: Path, names: list[str]) -> Dictionary | None:
    """The newest dictionary beside the export that has its project's name and describes its columns."""
    try:
        beside = sorted(export.parent.glob("*[Dd]ictionary*.csv"), reverse=True)
    except OSError:
        return None
    for path in beside:
        project = re.split(r"(?i)[-_ ]*(?:data)?[-_ ]*dictionary", path.name)[0]
        if path.name != export.name and export.name.lower().startswith(project.lower()):
            try:
                dictionary = read_dictionary(path)
            except WorkbenchError:
                continue
            if 2 * len(_describe(dictionary).keys() & names) > len(names):
                return dictionary
    return None


def apply_dictionary(table: RawTable, dictionary: Dictionary) -> None:
    described = _describe(dictionary)
    known = {at: described[name] for at, name in enumerate(table.names) if name in described}
    if not known:
        raise WorkbenchError(
            f"{dictionary.path.name} describes none of its columns. Export the raw data, not labels."
        )
    for at, declared in known.items():
        shown = declared.labels if table.options.value_labels else {}
        table.declared[at] = replace(declared, labels=shown, choices=tuple(declared.labels))
    message = f"Labels and choices come from {dictionary.path.name}."
    if private := [table.names[at] for at, declared in known.items() if declared.excluded]:
        message += f" Its identifiers and free text are excluded: {named(private, 10)}."
    table.notices.append(Notice("dictionary", message))


def _describe(dictionary: Dictionary) -> dict[str, Declared]:
    """What the dictionary says of each column that an export may have."""
    described = {}
    for field in dictionary.fields:
        name, kind, title = field["name"], field["kind"], _plain(field["label"])
        private = (
            field["identifier"].lower() == "y" or field is dictionary.fields[0] or kind in ("notes", "file")
        )
        choices = _choices(field["choices"]) if kind in ("radio", "dropdown", "checkbox") else {}
        if kind == "checkbox":
            for code, label in choices.items():
                column = f"{name}___{re.sub(r'[^a-z0-9]', '_', code.lower())}"
                described[column] = Declared("label", _TICKS, f"{title}: {label}", excluded=private)
        else:
            choices = _FIXED_CHOICES.get(kind, choices)
            described[name] = Declared("label" if choices else None, choices, title, excluded=private)
        described[f"{field['form']}_complete"] = Declared("label", _FORM_STATUS)
    return described


def _choices(text: str) -> dict[str, str]:
    pairs = (choice.partition(",") for choice in text.split("|") if choice.strip())
    return {code.strip(): _plain(label) or code.strip() for code, _, label in pairs}


def _plain(label: str) -> str:
    """A label as plain text. REDCap's editor stores HTML."""
    return " ".join(html.unescape(_MARKUP.sub(" ", label)).split())
