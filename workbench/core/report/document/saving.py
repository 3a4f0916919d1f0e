"""Save a document in the format that the file's name asks for."""

from importlib import import_module
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.core.files import PathLike, write_bytes
from workbench.core.progress import SILENT, Progress
from workbench.core.report.document.blocks import Document

# Each is a module here with a function `write`. They load slowly, so only when wanted.
WRITERS = {".html": "as_html", ".htm": "as_html", ".pdf": "as_pdf", ".docx": "as_docx"}


def check_document_name(path: PathLike) -> None:
    if Path(path).suffix.lower() not in WRITERS:
        raise WorkbenchError(
            f"Cannot tell which format {Path(path).name} should have. End it in .html, .pdf or .docx."
        )


def save_document(document: Document, path: PathLike, progress: Progress = SILENT) -> None:
    check_document_name(path)
    name = WRITERS[Path(path).suffix.lower()]
    write_bytes(path, import_module(f"{__package__}.{name}").write(document, progress))
