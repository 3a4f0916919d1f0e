"""Open a model file, or a network file together with the node to diagnose."""

from collections.abc import Callable, Sequence
from pathlib import Path

from workbench.core.data.notice import Notice
from workbench.core.errors import WorkbenchError
from workbench.core.files import PathLike
from workbench.core.formats.model_file import read_model
from workbench.core.formats.suffixes import IMPORT_FORMATS
from workbench.core.model.model import Model


def is_network_file(path: PathLike) -> bool:
    return Path(path).suffix.lower() in IMPORT_FORMATS


def open_model(
    path: PathLike, target: str | None = None, tell: Callable[[Sequence[Notice]], object] | None = None
) -> Model:
    """`tell` is given the notices from reading a network."""
    if is_network_file(path):
        from workbench.core.formats.networks.exchange import read_network

        network = read_network(path)
        if tell is not None:
            tell(network.notices)
        return network.to_model(target)
    model = read_model(path)
    if target not in (None, model.outcome.name):
        raise WorkbenchError(
            f"{Path(path).name} was made to diagnose '{model.outcome.name}', not '{target}'."
        )
    return model
