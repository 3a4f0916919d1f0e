"""Write a model in the format that a file's name asks for."""

from pathlib import Path

from workbench.core.data.notice import Notice
from workbench.core.errors import WorkbenchError
from workbench.core.files import PathLike, check_output, write_bytes
from workbench.core.formats.networks.exchange import export_model
from workbench.core.formats.suffixes import CALCULATOR_SUFFIXES, CHART_SUFFIX, EXPORT_FORMATS
from workbench.core.model.model import Model
from workbench.core.progress import SILENT, Progress
from workbench.core.report.calculator.page import calculator_page


def export(model: Model, path: PathLike, progress: Progress = SILENT) -> list[Notice]:
    """Write a calculator, a points chart or a network file. Returns notices of what it leaves out."""
    suffix = Path(path).suffix.lower()
    if suffix in EXPORT_FORMATS:
        return export_model(model, path, progress)
    if suffix not in (*CALCULATOR_SUFFIXES, CHART_SUFFIX):
        endings = ", ".join([*EXPORT_FORMATS, *CALCULATOR_SUFFIXES, CHART_SUFFIX])
        raise WorkbenchError(f"Cannot write {Path(path).name}: its name must end in {endings}.")
    check_output(path)
    write_bytes(path, _chart(model) if suffix == CHART_SUFFIX else calculator_page(model, progress))
    return []


def _chart(model: Model) -> bytes:
    from workbench.core.report.chart.as_pdf import chart_pdf  # its fonts load slowly

    return chart_pdf(model)
