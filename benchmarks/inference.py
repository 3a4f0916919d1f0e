"""Time inference beside pyAgrum, each on one thread.

    python -m benchmarks.inference [--cases 10000]

The targets are 30 times pyAgrum for a batch with 30% unknown, and twice for all marginals of one case.
"""

import os
import tempfile
from pathlib import Path

os.environ["WORKBENCH_THREADS"] = "1"

import click
import numpy as np
import pyagrum as gum

from benchmarks.sampled import DATA, draw, fastest, public_network, random_network
from workbench import load_network
from workbench.core.data.coding import encode
from workbench.core.model.inference import engine

UNKNOWN_SHARE = 0.3
MARGINAL_CASES = 100


def save_as_bif(network, path):
    theirs = gum.BayesNet()
    for node, (_, table) in network.items():
        theirs.add(gum.LabelizedVariable(node, node, [f"s{state}" for state in range(table.shape[1])]))
    for node, (parents, table) in network.items():
        for parent in reversed(parents):  # pyAgrum's first parent changes fastest
            theirs.addArc(parent, node)
        theirs.cpt(node).fillWith(table.ravel().tolist())
    gum.saveBN(theirs, str(path))
    return path


def compare(name, path, network, target, count):
    theirs, ours = gum.loadBN(str(path)), load_network(path, target)
    frame = draw(network, count).drop(columns=target)
    for node in frame:
        labels = theirs.variable(node).labels()
        frame[node] = frame[node].cat.rename_categories(lambda state, labels=labels: labels[int(state[1:])])
    frame = frame.mask(np.random.default_rng(1).random(frame.shape) < UNKNOWN_SHARE)
    cases = [
        {node: cell for node, cell in row.items() if isinstance(cell, str)}
        for row in frame.to_dict("records")
    ]

    def their_batch():
        inference, found = gum.LazyPropagation(theirs), []
        inference.addTarget(target)
        for case in cases:
            inference.setEvidence(case)
            found.append(inference.posterior(target).tolist())
        return np.array(found)[:, [theirs.variable(target).index(label) for label in ours.classes]]

    def their_marginals():
        inference = gum.LazyPropagation(theirs)
        for case in cases[:MARGINAL_CASES]:
            inference.setEvidence(case)
            for node in theirs.nodes():
                inference.posterior(node)

    def our_marginals():
        for case in evidence:
            joints = engine.joint_by_state(ours.core, case)
            np.exp(joints.values[0] - np.logaddexp.reduce(joints.log_joint[0])).sum(axis=1)

    evidence = encode(frame[:MARGINAL_CASES], ours.core.findings).evidence.states
    (slow, expected), (fast, found) = fastest(their_batch, 1), fastest(lambda: ours.predict_proba(frame))
    their_one, our_one = (fastest(work)[0] / len(evidence) for work in (their_marginals, our_marginals))
    print(
        f"| {name} | {fast:.3f} | {slow:.1f} | {slow / fast:.0f}x | {np.abs(found - expected).max():.0e} "
        f"| {our_one * 1e3:.2f} | {their_one * 1e3:.2f} | {their_one / our_one:.0f}x |",
        flush=True,
    )


@click.command()
@click.option("--cases", default=10_000, show_default=True)
def main(cases):
    gum.setNumberOfThreads(1)
    engine.warm_up()
    print("| Network | Batch, s | pyAgrum | Ratio | Largest gap | All marginals, ms | pyAgrum | Ratio |")
    print("|---|" + "--:|" * 7)
    for name, target in (("alarm", "HYPOVOLEMIA"), ("hepar2", "Cirrhosis")):
        compare(name, DATA / "networks" / f"{name}.bif", public_network(name), target, cases)
    with tempfile.TemporaryDirectory() as folder:
        for nodes in (30, 60):
            network = random_network(nodes, seed=nodes)
            path = save_as_bif(network, Path(folder, "random.bif"))
            compare(f"random, {nodes} nodes", path, network, f"n{nodes // 4}", cases)


if __name__ == "__main__":
    main()
