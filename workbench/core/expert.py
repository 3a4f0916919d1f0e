"""`DiagnosticNetwork`, an expert's network as Python programs use it: asked, edited and refitted."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import pandas as pd
from numpy.typing import ArrayLike

from workbench.core.api import DiagnosticModel
from workbench.core.data.notice import Notice, warn
from workbench.core.data.reading.reader import read_table
from workbench.core.errors import WorkbenchError
from workbench.core.files import PathLike
from workbench.core.formats.opening import open_network, save_network
from workbench.core.formats.suffixes import EXPORT_FORMATS
from workbench.core.learning.refit import PRIOR_PATIENTS, refit
from workbench.core.model import editing
from workbench.core.model.bayesian_network import BayesianNetwork
from workbench.core.model.model import Card, Model
from workbench.core.model.noisy_or import set_noisy_or
from workbench.core.model.roles import Role

Bounds = Mapping[str, float] | Sequence[float]


class DiagnosticNetwork(DiagnosticModel):
    """A network with any number of targets. Every edit returns a new network.

    As a model, it diagnoses `target`, by default the first of its targets.
    """

    def __init__(self, network: BayesianNetwork | None = None, target: str | None = None) -> None:
        self.network = network or editing.empty_network()
        self._target = target

    @classmethod
    def of(cls, model: DiagnosticModel) -> "DiagnosticNetwork":
        """The network of a model that has just one, to edit. Its calibration is left out."""
        return cls(model.network)

    @cached_property
    def core(self) -> Model:  # type: ignore[override]
        return self.network.to_model(self._target)

    @property
    def _uncalibrated(self) -> list[Notice]:
        return []

    def __repr__(self) -> str:
        return f"<DiagnosticNetwork: {len(self.nodes)} nodes, {len(self.arcs)} arcs, targets {self.targets}>"

    @property
    def nodes(self) -> dict[str, list[str]]:
        """Each node's states."""
        return {variable.name: list(variable.states) for variable in self.network.variables}

    @property
    def arcs(self) -> list[tuple[str, str]]:
        return self.network.arcs

    @property
    def card(self) -> Card:
        return self.core.card if self._target or self.targets else self.network.card

    @property
    def targets(self) -> list[str]:
        return self.network.targets

    @property
    def hidden(self) -> list[str]:
        return [variable.name for variable in self.network.variables if variable.auxiliary]

    def table(self, node: str) -> pd.DataFrame:
        """A node's probabilities: a row for each combination of its parents' states."""
        place, variables = self.network.find(node), self.network.variables
        parents = [variables[parent] for parent in self.network.tables[place].parents]
        rows = (
            pd.MultiIndex.from_product([p.states for p in parents], names=[p.name for p in parents])
            if parents
            else None
        )
        return pd.DataFrame(
            self.network.tables[place].probabilities, rows, list(variables[place].states), copy=True
        )

    def with_roles(
        self, targets: Iterable[str] | None = None, hidden: Iterable[str] | None = None
    ) -> "DiagnosticNetwork":
        """With just these targets (`node` or `node=state`) and hidden nodes. None keeps the present ones."""
        return self._with(editing.set_roles(self.network, targets, hidden))

    def with_node(
        self, name: str, states: Sequence[str] = editing.TWO_STATES, role: Role = "observable"
    ) -> "DiagnosticNetwork":
        """With a new node, whose role is "observable", "target" or "hidden"."""
        return self._with(editing.add_node(self.network, name, states, role))

    def without_node(self, name: str) -> "DiagnosticNetwork":
        return self._with(editing.remove_node(self.network, name))

    def with_name(self, node: str, new: str, state: str | None = None) -> "DiagnosticNetwork":
        """With the node renamed or, if `state` is given, that state of it."""
        if state is None:
            return self._with(editing.rename_node(self.network, node, new))
        return self._with(editing.rename_state(self.network, node, state, new))

    def with_state(self, node: str, state: str) -> "DiagnosticNetwork":
        return self._with(editing.add_state(self.network, node, state))

    def without_state(self, node: str, state: str) -> "DiagnosticNetwork":
        return self._with(editing.remove_state(self.network, node, state))

    def with_bounds(self, node: str, bounds: Bounds | None) -> "DiagnosticNetwork":
        """With the node taking numbers: `bounds` says where each state starts. The lowest may be left out."""
        return self._with(editing.set_bounds(self.network, node, bounds))

    def with_arc(self, parent: str, child: str) -> "DiagnosticNetwork":
        return self._with(editing.add_arc(self.network, parent, child))

    def without_arc(self, parent: str, child: str) -> "DiagnosticNetwork":
        return self._with(editing.remove_arc(self.network, parent, child))

    def with_table(self, node: str, probabilities: ArrayLike | pd.DataFrame) -> "DiagnosticNetwork":
        """With these probabilities, laid out as `table` gives them. A DataFrame's labels are followed."""
        if isinstance(probabilities, pd.DataFrame):
            own = self.table(node)
            if set(probabilities.columns) == set(own.columns):
                probabilities = probabilities[own.columns]
            if set(probabilities.index) == set(own.index):
                probabilities = probabilities.loc[own.index]
        return self._with(editing.set_table(self.network, node, probabilities))

    def with_noisy_or(self, node: str, causes: Mapping[str, float], leak: float = 0.0) -> "DiagnosticNetwork":
        """With the chance that each cause (`node` or `node=state`) alone brings the node about."""
        return self._with(set_noisy_or(self.network, node, causes, leak))

    def with_test(
        self, name: str, sensitivity: float, specificity: float, outcome: str | None = None
    ) -> "DiagnosticNetwork":
        """With a test from the literature, as a child of the target `outcome`: `node` or `node=state`."""
        return self._with(
            editing.add_test(self.network, name, sensitivity, specificity, outcome, self._target)
        )

    def refit(
        self, table: pd.DataFrame | PathLike, prior_patients: float = PRIOR_PATIENTS
    ) -> "DiagnosticNetwork":
        """With the same arcs, and tables updated by EM from patients with gaps.

        Each row of each present table counts as `prior_patients` patients.
        """
        if not isinstance(table, pd.DataFrame | str | Path):
            raise WorkbenchError("Give the patients as a DataFrame or the path of a table.")
        frame = table if isinstance(table, pd.DataFrame) else read_table(table)
        result = refit(self.network, frame, prior_patients)
        warn(result.notices)
        return self._with(result.network)

    def export(self, path: PathLike) -> list[str]:
        if self._target or Path(path).suffix.lower() not in EXPORT_FORMATS:
            return super().export(path)
        return [notice.message for notice in save_network(self.network, path)]

    def _with(self, network: BayesianNetwork) -> "DiagnosticNetwork":
        return DiagnosticNetwork(network, self._target if self._target in network.index else None)


def load_network(
    path: PathLike,
    target: str | None = None,
    *,
    targets: Iterable[str] | None = None,
    hidden: Iterable[str] | None = None,
    bounds: Mapping[str, Bounds] | None = None,
) -> DiagnosticNetwork:
    """Open a BIF, XMLBIF, Hugin or GeNIe network, or a model file that holds one network.

    `target` is the node that `diagnose` and `predict` answer about. `targets` and `hidden` replace the file's
    own roles, and `bounds` lets nodes take numbers, as in `with_roles` and `with_bounds`.
    """
    network = editing.set_roles(
        open_network(path, lambda notices: warn(notices, stacklevel=6)), targets, hidden
    )
    for node, starts in (bounds or {}).items():
        network = editing.set_bounds(network, node, starts)
    if target is not None:
        target = network.to_model(target).outcome.name
    return DiagnosticNetwork(network, target)
