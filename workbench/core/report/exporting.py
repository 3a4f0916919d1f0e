"""Write a model in the format that a file's name asks for."""

from pathlib import Path

from workbench.core.data.notice import Notice
from workbench.core.errors import WorkbenchError
from workbench.core.files import PathLike, check_output, write_bytes
from workbench.core.formats.networks.exchange import export_model
from workbench.core.formats.suffixes import CALCULATOR_SUFFIXES, EXPORT_FORMATS
from workbench.core.model.model import Model
from workbench.core.progress import SILENT, Progress
from workbench.core.report.calculator.page import calculator_page


def export(model: Model, path: PathLike, progress: Progress = SILENT) -> list[Notice]:
    """Write a calculator or a network file. Returns notices of what the file leaves out or renames."""
    suffix = Path(path).suffix.lower()
    if suffix in EXPORT_FORMATS:
        return export_model(model, path, progress)
    if suffix not in CALCULATOR_SUFFIXES:
        endings = ", ".join([*EXPORT_FORMATS, *CALCULATOR_SUFFIXES])
        raise WorkbenchError(f"Cannot write {Path(path).name}: its name must end in {endings}.")
    check_output(path)
    write_bytes(path, calculator_page(model, progress))
    return []
