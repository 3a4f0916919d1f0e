"""How a file is to be read. Whatever is left as None is guessed."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from workbench.core.errors import WorkbenchError

Format = Literal["text", "arff", "spreadsheet", "spss", "stata", "sas", "xport"]
Count = Annotated[int, Meta(ge=0, le=10**9)]

SUFFIXES: dict[str, Format] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".data", ".dat"), "text"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "spreadsheet"),
    ".arff": "arff",
    ".sav": "spss",
    ".zsav": "spss",
    ".dta": "stata",
    ".sas7bdat": "sas",
    ".xpt": "xport",
}
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")  # the usual ones
# "space" stands for any run of spaces and tabs, and "none" for a file of one column.
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " ", "none": ""}


class ReadOptions(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    format: Format | None = None
    encoding: str | None = None
    separator: str | None = None  # one character, or a name in SEPARATORS
    decimal: Literal[".", ","] | None = None
    header: bool | None = None  # whether the table's first row holds the names
    skip_rows: Count | None = None  # rows above the table, empty ones included
    footer_rows: Count | None = None  # rows below it, empty ones not included
    sheet: str | None = None  # a name, or a number from 1
    day_first: bool | None = None  # whether 01/02/2024 is in February
    dictionary: str | None = None  # the path of a REDCap data dictionary; "" for none
    skip_ragged: bool = False  # leave out rows with too few or too many cells
    keep_case: bool = False  # keep `Yes` and `yes` apart
    value_labels: bool = True  # show the labels that SPSS, Stata and REDCap give to codes
    skip_hidden: bool = False  # leave out a sheet's hidden rows, such as those that a filter hides
    skip_struck: bool = False  # leave out a sheet's rows that are struck through
    merge_records: bool = True  # make one row of a REDCap record's events and repeating instruments


def make_options(**values: Any) -> ReadOptions:
    """Checked options, or an error that names the one at fault."""
    for name in ("sheet", "dictionary"):  # which may come as a number and as a Path
        if values.get(name) is not None:
            values[name] = str(values[name])
    for name, value in values.items():
        if name not in ReadOptions.__struct_fields__:
            known = ", ".join(ReadOptions.__struct_fields__)
            raise WorkbenchError(f"There is no reading option '{name}'. Choose from {known}.")
        try:
            msgspec.convert({name: value}, ReadOptions)
        except msgspec.ValidationError as error:
            raise WorkbenchError(f"The reading option {name} cannot be {value!r}.") from error
    return ReadOptions(**values)
