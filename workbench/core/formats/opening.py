"""Open a model file, or a network file together with the node to diagnose; and save a network."""

from collections.abc import Callable, Sequence
from pathlib import Path

from workbench.core.data.notice import Notice, Remedy
from workbench.core.errors import WorkbenchError
from workbench.core.files import PathLike
from workbench.core.formats.document import MODEL
from workbench.core.formats.model_file import read_model, save_model
from workbench.core.formats.suffixes import IMPORT_FORMATS
from workbench.core.model.bayesian_network import BayesianNetwork
from workbench.core.model.model import Model
from workbench.core.phrases import named
from workbench.core.progress import SILENT, Progress

Tell = Callable[[Sequence[Notice]], object]


def is_network_file(path: PathLike) -> bool:
    return Path(path).suffix.lower() in IMPORT_FORMATS


def open_model(path: PathLike, target: str | None = None, tell: Tell | None = None) -> Model:
    """The model in a file. An expert's network is made to diagnose `target`, by default its own first."""
    return as_model(open_either(path, tell), Path(path).name, target, tell)


def open_network(path: PathLike, tell: Tell | None = None) -> BayesianNetwork:
    """The network in a network file, or in a model file that holds just one."""
    return as_network(open_either(path, tell), Path(path).name)


def open_either(path: PathLike, tell: Tell | None = None) -> Model | BayesianNetwork:
    """What the file holds. `tell` is given the notices from reading a network."""
    if not is_network_file(path):
        return read_model(path)
    from workbench.core.formats.networks.exchange import read_network

    network = read_network(path)
    if tell is not None:
        tell(network.notices)
    return network


def as_network(opened: Model | BayesianNetwork, name: str) -> BayesianNetwork:
    return BayesianNetwork.of(opened, name) if isinstance(opened, Model) else opened


def as_model(
    opened: Model | BayesianNetwork, name: str, target: str | None, tell: Tell | None = None
) -> Model:
    if isinstance(opened, Model) and target not in (None, opened.outcome.name):
        if not opened.outcome.faults:
            raise WorkbenchError(f"{name} was made to diagnose '{opened.outcome.name}', not '{target}'.")
        opened = BayesianNetwork.of(opened, name)
    model = opened if isinstance(opened, Model) else opened.to_model(target)
    if target is None and tell is not None and (others := [f.name for f in model.findings if f.faults]):
        message = f"The outcome is '{model.outcome.name}'. {name} also has the targets {named(others, 12)}."
        tell([Notice("targets", message, remedy=Remedy("Choose another", ask="target"))])
    return model


def save_network(network: BayesianNetwork, path: PathLike, progress: Progress = SILENT) -> list[Notice]:
    """Write a model file, which needs a target, or another program's file, which keeps the states' order."""
    if Path(path).suffix.lower() == MODEL.suffix:
        if not network.targets and network.outcome not in network.index:
            raise WorkbenchError("A model file needs a target.", Remedy("Name one or more", ask="targets"))
        save_model(network.to_model(None if network.targets else network.outcome), path)
        return []
    from workbench.core.formats.networks.exchange import export_model

    if not network.variables:
        raise WorkbenchError("The network has no nodes to write.")
    return export_model(network.as_findings, path, progress)
