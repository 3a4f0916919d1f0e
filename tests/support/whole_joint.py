"""A small network's whole joint distribution, multiplied out, and patients drawn from a network."""

from graphlib import TopologicalSorter

import numpy as np
import pandas as pd


def whole_joint(network, **likelihoods):
    """An axis for each node, weighted by each named node's likelihoods and normalised."""
    operands = []
    for node, table in enumerate(network.tables):
        operands += [network.grid(node), [*table.parents, node]]
    for name, weights in likelihoods.items():
        operands += [np.array(weights, float), [network.index[name]]]
    joint = np.einsum(*operands, range(len(network.tables)))
    return joint / joint.sum()


def margin(network, joint, *names):
    return np.einsum(joint, range(joint.ndim), [network.index[name] for name in names])


def mutual_information(table):
    table = table / table.sum()
    return float((table * np.log2(table / table.sum(0) / table.sum(1, keepdims=True))).sum())


def draw_patients(network, count, gaps=0.0, seed=0):
    rng, states = np.random.default_rng(seed), {}
    for node in TopologicalSorter(
        {n: table.parents for n, table in enumerate(network.tables)}
    ).static_order():
        rows = network.grid(node)[tuple(states[parent] for parent in network.tables[node].parents)]
        states[node] = (rng.random((count, 1)) > rows.cumsum(axis=-1)[..., :-1]).sum(axis=1)
    columns = {v.name: np.array(v.states, object)[states[node]] for node, v in enumerate(network.variables)}
    return pd.DataFrame(columns).mask(rng.random((count, len(columns))) < gaps)
