"""The formats by extension, for file dialogs and help. Importing this costs nothing."""

IMPORT_FORMATS = {
    ".bif": "BIF",
    ".bifxml": "XMLBIF",
    ".xmlbif": "XMLBIF",
    ".xml": "XMLBIF",
    ".net": "Hugin",
    ".xdsl": "GeNIe",
}
STRUCTURE_FORMATS = {".dot": "DOT", ".gv": "DOT", ".graphml": "GraphML"}
EXPORT_FORMATS = IMPORT_FORMATS | STRUCTURE_FORMATS
CALCULATOR_SUFFIXES = (".html", ".htm")
CHART_SUFFIX = ".pdf"
