"""The nodes to write for a flattened model: named as the format demands, and placed on the page."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from workbench.core.formats.networks.flatten import Flat
from workbench.core.formats.networks.naming import Spelling, write_note
from workbench.core.formats.networks.node import Node
from workbench.core.model.layout import lay_out
from workbench.core.model.roles import role_of
from workbench.core.progress import Progress

_BOX = (130.0, 45.0)
_MARGIN = (80.0, 50.0)
_MOST_LAID_OUT = 150  # nodes; more go in rows, since a layout would take seconds and still not be read


def make_nodes(flat: Flat, names: Spelling, states: Spelling) -> list[Node]:
    """A node with one state tells nothing, and other programs refuse it, so it is left out."""
    kept = [node for node, variable in enumerate(flat.variables) if variable.size > 1]
    # Weka takes the last node for the class, so the outcome goes after the helpers.
    kept.sort(key=lambda node: node == flat.outcome)
    renamed = dict(zip(kept, names.rename([flat.variables[node].name for node in kept], "x"), strict=True))
    nodes = []
    for node, name in renamed.items():
        variable, factor = flat.variables[node], flat.factors[node]
        spelled = states.rename(variable.states, "s")
        nodes.append(
            Node(
                name,
                spelled,
                tuple(renamed[parent] for parent in factor.inputs if parent in renamed),
                factor.values.reshape(-1, variable.size),
                label=variable.display_name if name == variable.name else variable.name,
                original=variable.name,
                original_states=variable.states,
                role=role_of(variable),
                faults=tuple(
                    s for s, old in zip(spelled, variable.states, strict=True) if old in variable.faults
                ),
                note=write_note(variable, name, spelled),
            )
        )
    return nodes


def place_nodes(nodes: Sequence[Node], known: Mapping[str, tuple[float, float]], progress: Progress) -> None:
    """Keep an imported layout. Otherwise make one: GeNIe and Hugin would pile the nodes in a corner."""
    if all(node.original in known for node in nodes):
        centres = [known[node.original] for node in nodes]
    elif len(nodes) <= _MOST_LAID_OUT:
        index = {node.name: place for place, node in enumerate(nodes)}
        arcs = [(index[parent], child) for child, node in enumerate(nodes) for parent in node.parents]
        # The few arcs into small families shape the picture; the rest would only take time.
        arcs = sorted(arcs, key=lambda arc: len(nodes[arc[1]].parents))[: 2 * len(nodes)]
        centres = list(lay_out([_BOX] * len(nodes), arcs, progress).centres)
    else:
        across = math.isqrt(len(nodes))
        centres = [(place % across * 150.0, place // across * 90.0) for place in range(len(nodes))]
    corner = np.min(centres, axis=0)
    shift = np.where(corner < 20, _MARGIN - corner, 0)
    for node, (x, y) in zip(nodes, (centres + shift).tolist(), strict=True):
        node.position = x, y
