"""A REDCap export as a table of patients, with or without its data dictionary."""

import re
from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.arrays import Mask
from workbench.core.data.cells import parse_number
from workbench.core.data.notice import Notice
from workbench.core.data.reading.formats.redcap_dictionary import Dictionary, apply_dictionary
from workbench.core.data.reading.formats.redcap_rows import merge_records
from workbench.core.data.reading.raw import Declared, RawTable, mask
from workbench.core.phrases import counted, named

# Columns are named in one way in an export of raw data, and in another in an export of labels.
_OWN = re.compile(r"redcap_\w+|Event Name|Repeat (Instrument|Instance)|Data Access Group|Survey Identifier")
_STATUS = re.compile(r"\w+_complete|Complete\?( \(\d+\))?")
_STAMP = re.compile(r"(\w+)_timestamp|Survey Timestamp( \(\d+\))?")
_BOX = re.compile(r"(\w+?)___(\w+)|(.+) \(choice=(.*)\)")
_STATUSES = ["", "0", "1", "2", "Incomplete", "Unverified", "Complete"]
_UNTICKED = ["", "0", "Unchecked"]
# REDCap's missing-data codes. Those of the second kind could also be a choice of a field.
_GAP_CODES = {"NI", "INV", "UNK", "NASK", "ASKU", "NAV", "NAVU", "MSK"}
_MAYBE_GAP_CODES = {"NA", "NP", "QS", "QI", "TRC", "UNC", "DER", "PINF", "NINF", "OTH"}
_OWN_CODE = re.compile(r"(?!TRUE|FALSE|YES|NO)[A-Z]{2,}|-\d+|9{2,}")  # as projects add them


def tidy_export(table: RawTable, dictionary: Dictionary | None) -> None:
    """Apply what REDCap's conventions say of the table. Any other table is left as it is."""
    fields = {field["name"]: field for field in dictionary.fields} if dictionary else {}
    statuses = [
        at
        for at, name in enumerate(table.names)
        if name not in fields and _STATUS.fullmatch(name) and _holds(table, at, _STATUSES).all()
    ]
    has_record_id = table.names[0].lower().replace(" ", "_") == "record_id"
    marked = any(name.startswith("redcap_") or name == "Repeat Instrument" for name in table.names)
    if not (dictionary or marked or (statuses and (has_record_id or "Complete?" in table.names))):
        return
    if dictionary:
        apply_dictionary(table, dictionary)
    own = {
        at
        for at, name in enumerate(table.names)
        if at in statuses or (name not in fields and (_OWN.fullmatch(name) or _STAMP.fullmatch(name)))
    }
    codes = _declare_gap_codes(table, [at for at in range(1, len(table.names)) if at not in own], fields)
    own |= _blank_boxes(table, own, statuses, fields, codes)
    if own:
        message = f"REDCap's bookkeeping is excluded: {named([table.names[at] for at in sorted(own)], 10)}."
        table.notices.append(Notice("bookkeeping", message))
    for at in own:
        table.declare(at, excluded=True)
    if dictionary or has_record_id or (len(table.names) > 1 and _OWN.fullmatch(table.names[1])):
        table.declare(0, excluded=True)
        merge_records(table, own)


def _holds(table: RawTable, at: int, texts: list[str]) -> Mask:
    return mask(pc.is_in(table.columns[at], pa.array(texts)))


def _declare_gap_codes(table: RawTable, columns: list[int], fields: dict[str, dict[str, str]]) -> set[str]:
    """Declare the missing-data codes that each column holds, and return the project's codes."""
    texts = {at: set(pc.unique(table.columns[at])[:10_000].to_pylist()) - {""} for at in columns}
    codes, offered = set(_GAP_CODES), {at: table.declared.get(at, Declared()).choices for at in columns}
    for at, held in texts.items():
        words = {text for text in held if parse_number(text) is None}
        field = fields.get(table.names[at], {})
        if offered[at]:  # REDCap accepts nothing else in such a field, unless a choice was withdrawn
            codes |= {text for text in held - set(offered[at]) if _OWN_CODE.fullmatch(text)}
        elif re.match("number|integer", field.get("validation", "")):
            codes |= {word for word in words if word.isalpha()}
        elif words != held and words <= _GAP_CODES | _MAYBE_GAP_CODES:
            codes |= words
    found = {}
    for at, held in texts.items():
        # 99 may be a code in a list of choices, and a true age.
        gaps = {
            code
            for code in held & codes - set(offered[at])
            if offered[at] or not re.fullmatch("9?9|-.", code)
        }
        if gaps:
            table.declare(at, gap_codes=tuple(sorted(gaps)))
            found[table.names[at]] = gaps, int(_holds(table, at, list(gaps)).sum())
    if found:
        used = sorted(set().union(*(gaps for gaps, _ in found.values())))
        cells = counted(sum(count for _, count in found.values()), "cell")
        message = f"REDCap's missing-data codes, {named(used)}, are gaps: {cells} in {named(list(found))}."
        table.notices.append(Notice("declared_gaps", message))
    return codes


def _blank_boxes(
    table: RawTable, own: set[int], statuses: list[int], fields: dict[str, dict[str, str]], codes: set[str]
) -> set[int]:
    """Make gaps of boxes that nobody answered, and return the columns that tick a missing-data code.

    REDCap exports an unticked box even for a form that was never opened.
    """
    boxes: dict[str, list[int]] = defaultdict(list)
    forms: dict[int, object] = {}
    code_boxes, code_names = set(), {code.lower().replace("-", "_") for code in codes}
    opened: dict[object, Mask] = defaultdict(lambda: np.zeros(len(table.columns[0]), bool))
    for at, name in enumerate(table.names):
        box = _BOX.fullmatch(name)
        field = fields.get(box[1] if box else name.removesuffix("_complete") if at in statuses else name)
        # Without a dictionary, a form's columns run up to its status.
        forms[at] = field["form"] if field else np.searchsorted(statuses, at)
        if at in statuses:
            forms[at] = name.removesuffix("_complete") if fields else forms[at]
            opened[forms[at]] |= ~_holds(table, at, ["", "0", "Incomplete"])
        elif at and at not in own and (field or {}).get("kind") != "calc":
            opened[forms[at]] |= ~_holds(table, at, _UNTICKED if box else [""])
        if box:
            boxes[box[1] or box[3]].append(at)
            if box[2] in code_names and not table.declared.get(at, Declared()).choices:
                code_boxes.add(at)
    blanked = []
    for name, group in boxes.items():
        form = forms[group[0]]
        answered = opened[form] | (sum(each == form for each in forms.values()) == len(group))
        for at in code_boxes.intersection(group):
            answered = answered & _holds(table, at, _UNTICKED)
        for at in set(group) - code_boxes:
            unticked = _holds(table, at, _UNTICKED[1:])
            if (unticked & ~answered).any():
                table.columns[at] = pc.if_else(answered, table.columns[at], "")
                blanked.append(name)
            elif not unticked.any():  # some exports leave an unticked box empty
                word = "0" if "___" in table.names[at] else "Unchecked"
                table.columns[at] = pc.if_else(answered & _holds(table, at, [""]), word, table.columns[at])
    if blanked:
        message = f"The boxes of {named(list(dict.fromkeys(blanked)))} are gaps where nobody answered them."
        table.notices.append(Notice("blank_boxes", message))
    return code_boxes
