"""A model's networks as a few flat arrays that kernels can read."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.model.model import Model
from workbench.core.model.network import Table

NONE = -1
Records = NDArray[Any]


def record(*fields: str) -> np.dtype:
    return np.dtype([(name, np.int64) for name in fields])


NODE = record(
    "states",
    "real_states",  # all but "not recorded"
    "column",  # in the evidence; NONE for the outcome
    "state_map",  # where the map from the model's states starts in `links`; NONE if they are the same
    "slot",  # the row of its first state among the marginals
    "ramps",  # where its soft cuts start in `soft`; NONE if it has none
    "points",  # likewise
    "curved",
    "by_class",  # its points differ between the classes
    "parents",  # where a table's parents start in `links`
    "fan_in",  # a table's number of parents; for a tree, an upper bound
    "tree",  # where a tree starts in `split` and `first`; NONE for a table
    "start",  # in `probabilities`
    "has_zero",
)
NETWORK = record(
    "start",  # in `nodes`
    "count",
    "member",
    "outcome",  # the outcome value that a multinet's part stands for; NONE in a single network
)


class Cpts(NamedTuple):
    links: NDArray[np.int32]
    split: NDArray[np.int32]
    first: NDArray[np.int32]
    probabilities: Floats
    soft: Floats


@dataclass(frozen=True, eq=False)
class Packed:
    """A packed model. It holds no reference to the model, so that a cache can let both go together."""

    networks: Records
    nodes: Records
    cpts: Cpts
    classes: int
    slots: int  # states of all variables of all members
    most_nodes: int  # in any one network
    most_states: int
    most_arcs: int
    most_positions: int  # in any one tree


def pack(model: Model) -> Packed:
    networks: list[tuple[int, ...]] = []
    nodes: list[tuple[int, ...]] = []
    links: list[int] = []
    soft: list[float] = []
    splits, firsts, probabilities = [np.empty(0, np.int32)], [np.empty(0, np.int32)], []
    slots = positions = cells = 0
    for number, member in enumerate(model.members):
        variables = []
        for node, variable in enumerate(member.variables):
            column = NONE if variable is member.variables[-1] else model.index[variable.name]
            coarse = column != NONE and variable.cuts != model.findings[column].cuts
            ramps, points, curved, by_class = NONE, NONE, False, False
            if cuts := member.soft_cuts.get(node):
                ramps, curved = len(soft), cuts.curved
                soft += cuts.ramps.ravel().tolist()
                if cuts.points is not None:
                    points, by_class = len(soft), bool((cuts.points != cuts.points[:, :1]).any())
                    soft += cuts.points.ravel().tolist()
            state_map = len(links) if coarse else NONE
            softness = ramps, points, curved, by_class
            variables.append((variable.size, len(variable.labels), column, state_map, slots, *softness))
            slots += variable.size
            if coarse:
                links += model.state_map(variable).tolist()
        for outcome, part in enumerate(member.parts):
            networks.append((len(nodes), len(variables), number, outcome if member.is_multinet else NONE))
            for about, cpt in zip(variables, part.cpts, strict=True):
                if isinstance(cpt, Table):
                    nodes.append((*about, len(links), len(cpt.parents), NONE, cells, 0))
                    links += cpt.parents
                else:
                    nodes.append((*about, 0, min(len(cpt.split), len(variables)), positions, cells, 0))
                    splits.append(cpt.split)
                    firsts.append(cpt.first)
                    positions += len(cpt.split)
                probabilities.append(cpt.probabilities)
                cells += cpt.probabilities.size

    cpts = Cpts(
        np.array(links, np.int32),
        np.concatenate(splits, dtype=np.int32),
        np.concatenate(firsts, dtype=np.int32),
        np.concatenate(probabilities, axis=None, dtype=np.float64),
        np.array(soft, np.float64),
    )
    network_records, node_records = np.array(networks, NETWORK), np.array(nodes, NODE)
    node_records["has_zero"] = np.minimum.reduceat(cpts.probabilities, node_records["start"]) == 0
    return Packed(
        network_records,
        node_records,
        cpts,
        classes=len(model.classes),
        slots=slots,
        most_nodes=int(network_records["count"].max()),
        most_states=int(np.add.reduceat(node_records["states"], network_records["start"]).max()),
        most_arcs=int(np.add.reduceat(node_records["fan_in"], network_records["start"]).max()),
        most_positions=max(map(len, splits)),
    )
