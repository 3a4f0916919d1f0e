"""Read each kind of file. These run in the background, and import what they need there."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.ui.runtime import work

if TYPE_CHECKING:
    from workbench.core.formats.networks.exchange import ImportedNetwork
    from workbench.core.model.bayesian_network import BayesianNetwork
    from workbench.core.model.model import Model
    from workbench.core.progress import Progress
    from workbench.core.study.study import Study

Origin = Path | str  # a file, or pasted text


def origin_of(study: Study | None) -> Origin | None:
    """Return the file or the pasted text that the study's table was read from."""
    return (study.pasted or study.source.path) if study else None


def study(origin: Origin, options: dict[str, Any], progress: Progress) -> Study:
    """Return the study of a table or a study file. One whose table has changed opens with a notice."""
    work.load(*work.FOR_TABLES, work.page_module("data"))
    from workbench.core.study.study import Study

    if isinstance(origin, str):
        return Study.paste(origin, progress=progress, **options)
    return Study.open(origin, accept_changed=True, progress=progress, **options)


def model(path: Path) -> Model:
    work.load(*work.FOR_MODELS, work.page_module("diagnose"))
    from workbench.core.formats.model_file import read_model

    return read_model(path)


def network(path: Path, progress: Progress) -> ImportedNetwork:
    work.load(*work.FOR_MODELS, work.page_module("diagnose"))
    from workbench.core.formats.networks.exchange import read_network

    return read_network(path, progress)


def empty_network() -> BayesianNetwork:
    work.load(*work.FOR_MODELS, work.page_module("edit"))
    from workbench.core.model import editing

    return editing.empty_network()
