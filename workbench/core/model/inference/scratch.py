"""The working memory of one thread, which serves one case in one network at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.model.inference.packing import Packed, Records, record

# A variable's state where it has none yet.
FREE = -1  # to be summed out
EACH_CLASS = -2  # the outcome of a single network: factors that mention it have a class axis

LARGEST_GROUP = 4096  # free variables linked together; the planner's matrix is this squared
MOST_AXES = 32  # of a message: every axis has two states or more, and the cost limit is under 2**31

VARIABLE = record(
    "state",
    "first",  # the states first:first + span are summed over; the others have no weight
    "span",
    "weights",  # the row of `Graph.weights` for its first state; 0 if all weigh 1
    "by_class",  # its weights have a column for each class; else all are in the first
    "needed",  # it has evidence, or a descendant has
    "mark",  # stamps it as met, without a pass to clear the stamps
    "stride",  # in the factor being lined up; else 0
    "root",  # union-find over the groups of free variables that factors link
    "families",  # at a root, the first of the group's families
    "rank",  # its place in its group, and then in the order of elimination
    "bucket",  # the first factor that waits for its elimination
)
# Factor v is the family of node v, and factor count + v the message that summing out v leaves.
FACTOR = record(
    "start",
    "is_copy",  # its cells are in `values`, not in the model's probabilities
    "class_stride",  # 0 if it is the same for every class
    "axes",  # its free variables are axes[axes:axes_end]
    "axes_end",
    "cells",  # of a message
    "belief",  # where a message's posterior starts in `values`
    "next_family",
    "next_in_bucket",
    "sampled",  # a family that the exact engine leaves to the sampler
)
AXIS = record("variable", "stride")


class Graph(NamedTuple):
    """The factors of a case, and the order in which to sum their variables out."""

    variables: Records
    factors: Records
    axes: Records
    queue: NDArray[np.int64]
    stack: NDArray[np.int64]
    orders: NDArray[np.int64]  # (4, nodes): a group's variables, two candidate orders, a list of neighbours
    linked: NDArray[np.uint8]
    scores: Floats  # (4, nodes)
    weights: Floats  # (states, classes)


class Cells(NamedTuple):
    """Room for the numbers of a group whose cost is at most `len(product)`."""

    values: Floats
    product: Floats
    logs: Floats
    places: NDArray[np.uint32]
    # P(class, evidence) is mass[0] * exp(mass[1]), times the same in the last column, shared by all.
    mass: Floats


def new_graph(packed: Packed) -> Graph:
    nodes = packed.most_nodes
    return Graph(
        np.zeros(nodes, VARIABLE),  # evidence with no weights leaves their fields alone
        np.empty(2 * nodes, FACTOR),
        np.empty(packed.most_arcs + (1 + MOST_AXES) * nodes, AXIS),
        np.empty(nodes + 1, np.int64),
        np.empty(packed.most_positions + 1, np.int64),
        np.empty((4, nodes), np.int64),
        np.empty(min(nodes, LARGEST_GROUP) ** 2, np.uint8),
        np.empty((4, nodes)),
        np.empty((1 + packed.most_states, packed.classes)),
    )


def new_cells(packed: Packed, cost: int) -> Cells:
    cost = max(cost, packed.classes)
    mass = np.empty((2, packed.classes + 1))
    return Cells(np.empty(2 * cost), np.empty(cost), np.empty(cost), np.empty(cost, np.uint32), mass)
