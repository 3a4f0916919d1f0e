"""Learning speed and structure, beside PyBNesian, bnlearn and Weka.

    uv run --with pybnesian python -m benchmarks.learning --rscript Rscript --weka weka.jar

bnlearn is conda-forge's `r-bnlearn`. A peer that is missing is left out. Loading is never timed.
"""

import argparse
import importlib.util
import itertools
import os
import re
import shutil
import subprocess
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold, cross_val_score

from benchmarks.sampled import DATA, draw, fastest, public_network, random_network, true_arcs
from workbench import CCBN, FBC, TAN, Committee, Study, read_table
from workbench.core.learning.learn import learn
from workbench.core.learning.training import Training

HILL_CLIMBING = {"delta": 0, "lookahead": 1, "start": "empty", "restarts": 1, "criterion": "bdeu"}
LOOK_AHEAD = {"delta": 0, "criterion": "bdeu", "restarts": 10}
TABLES = {
    "ALARM 1,000,000": lambda: (public_network("alarm"), 1_000_000),
    "hepar2 100,000": lambda: (public_network("hepar2"), 100_000),
    "andes 20,000": lambda: (public_network("andes"), 20_000),
    "random, 30 nodes, 200,000": lambda: (random_network(30, 1), 200_000),
    "random, 60 nodes, 50,000": lambda: (random_network(60, 2), 50_000),
    "random, 100 nodes, 10,000": lambda: (random_network(100, 3), 10_000),
}
BNLEARN = """
suppressMessages(library(bnlearn))
rows <- read.csv("rows.csv", colClasses = "factor", check.names = FALSE)
graph <- function(file) { g <- empty.graph(names(rows)); arcs(g) <- as.matrix(read.csv(file)); g }
seconds <- system.time(theirs <- hc(rows, score = "bde", iss = 1))[["elapsed"]]
tan <- min(replicate(3, system.time(bn.fit(tree.bayes(rows, tail(names(rows), 1)), rows))[["elapsed"]]))
cat(seconds, shd(theirs, graph("true.csv")), shd(graph("ours.csv"), graph("true.csv")), tan)
"""


def fit(kind, frame, **settings):
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    return fastest(lambda: kind(calibrate=False, **settings).fit(X, y).model_.arcs)


def learning_alone(kind, frame, **settings):
    """The seconds from a table that has been read and checked, as a peer's is, to the model."""
    study = Study.open(
        frame, target=frame.columns[-1], learner=kind.__name__.lower(), calibrate=False, **settings
    )
    cohort = study.cohort
    return fastest(lambda: learn(Training(cohort), study.settings))[0]


def beside_pybnesian(frame, runs):
    """The seconds of our whole `fit`, of our learning alone and of theirs; and our score's lead."""
    import pybnesian as peer

    seconds, arcs = fit(CCBN, frame, **HILL_CLIMBING)
    learning = learning_alone(CCBN, frame, **HILL_CLIMBING)
    rows = frame.apply(lambda column: column.cat.set_categories(column.cat.categories.astype(object)))
    score, empty = peer.BDe(rows), peer.DiscreteBN(list(rows))
    theirs, graph = fastest(
        lambda: peer.GreedyHillClimbing().estimate(peer.ArcOperatorSet(), score, empty), runs
    )
    return seconds, learning, theirs, 1 - score.score(peer.DiscreteBN(list(rows), arcs)) / score.score(graph)


def against_pybnesian(name, frame):
    seconds, learning, theirs, lead = beside_pybnesian(frame, 3 if name.startswith("random") else 1)
    print(
        f"hill climbing, {name}: fit {seconds:.3f} s, learning {learning:.3f} s; PyBNesian {theirs:.2f} s, "
        f"{theirs / seconds:.1f}x and {theirs / learning:.1f}x; our score {lead:+.3%}",
        flush=True,
    )


def on_fresh_networks(seed):
    """Twenty random networks of each size. Their columns are in random order."""
    seeds = itertools.count(seed)
    for nodes, rows in ((20, 1_000), (40, 5_000), (40, 30_000)):
        frames = (draw(random_network(nodes, each), rows, each) for each in itertools.islice(seeds, 20))
        seconds, learning, theirs, lead = np.transpose([beside_pybnesian(frame, 3) for frame in frames])
        print(
            f"hill climbing, 20 networks of {nodes} nodes, {rows:,}: at the median, "
            f"{np.median(theirs / seconds):.1f}x and {np.median(theirs / learning):.1f}x; our score "
            f"{lead.mean():+.2%} on average, {lead.min():+.2%} at worst, "
            f"and over 0.2% lower on {np.count_nonzero(lead < -0.002)}",
            flush=True,
        )


def against_bnlearn(name, frame, network, rscript):
    seconds, arcs = fit(CCBN, frame, **LOOK_AHEAD)
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(Path(folder, "rows.csv"), index=False)
        for file, pairs in (("true.csv", true_arcs(network)), ("ours.csv", arcs)):
            pd.DataFrame(pairs, columns=["from", "to"]).to_csv(Path(folder, file), index=False)
        output = subprocess.run(
            [rscript, "-e", BNLEARN], cwd=folder, capture_output=True, text=True, check=True
        )
    theirs, their_distance, distance, their_tan = map(float, output.stdout.split())
    print(
        f"look-ahead, {name}: {seconds:.2f} s, SHD {distance:.0f}; "
        f"bnlearn {theirs:.1f} s, SHD {their_distance:.0f}"
    )
    for kind in (TAN, FBC) if name.startswith("ALARM") else ():
        seconds, learning = fit(kind, frame)[0], learning_alone(kind, frame)
        print(
            f"{kind.__name__}, {name}: fit {seconds:.3f} s, learning {learning:.3f} s; "
            f"bnlearn's TAN {their_tan:.2f} s, {their_tan / seconds:.1f}x and {their_tan / learning:.1f}x"
        )


def against_weka(file, jar):
    table = read_table(DATA / "paper" / file)
    X, y, folds = table.iloc[:, :-1], table.iloc[:, -1], StratifiedKFold(10, shuffle=True, random_state=1)
    seconds, _ = fastest(lambda: cross_val_score(CCBN(calibrate=False), X, y, cv=folds))
    line = f"10-fold CV through scikit-learn, {file}: {seconds:.3f} s"
    if jar:
        with tempfile.TemporaryDirectory() as folder:
            path = DATA / "paper" / file
            if path.suffix == ".csv":  # Weka would take an outcome of 0 and 1 for a number
                path = Path(folder, file)
                table.assign(**{y.name: "class " + y.astype(str)}).to_csv(path, index=False)
            command = ["java", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", jar]
            command += ["weka.classifiers.bayes.BayesNet", "-t", path, "-x", "10", "-D"]
            command += [
                "-Q",
                "weka.classifiers.bayes.net.search.local.LAGDHillClimber",
                "--",
                "-L",
                "2",
                "-G",
                "5",
                "-P",
                "100000",
            ]
            output = subprocess.run(
                command, capture_output=True, text=True, env=os.environ | {"WEKA_HOME": folder}
            )
        theirs = float(re.search(r"cross-validation: ([\d.]+) seconds", output.stdout)[1])
        line += f"; Weka {theirs:.1f} s, {theirs / seconds:.0f}x"
    print(line, flush=True)


def once_warm():
    for file, learner in [
        ("paper/sick.arff", CCBN(calibrate=False)),
        ("paper/sick.arff", FBC(calibrate=False)),
        ("paper/sick.arff", CCBN()),
        ("hypertension.csv", Committee()),
    ]:
        table = read_table(DATA / file)
        seconds, _ = fastest(partial(learner.fit, table.iloc[:, :-1], table.iloc[:, -1]))
        print(f"{learner!r}, {file}: {seconds:.3f} s", flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rscript", default=shutil.which("Rscript"), help="an Rscript that has bnlearn")
    parser.add_argument("--weka", help="the class path of Weka 3.9")
    parser.add_argument("--seed", type=int, default=1000, help="of the first fresh random network")
    arguments = parser.parse_args()
    has_pybnesian = importlib.util.find_spec("pybnesian")
    warnings.simplefilter("ignore")
    once_warm()
    for name, make in TABLES.items():
        network, rows = make()
        frame = draw(network, rows)
        if has_pybnesian:
            against_pybnesian(name, frame)
        if arguments.rscript and not name.startswith("random"):
            against_bnlearn(name, frame, network, arguments.rscript)
    if has_pybnesian:
        on_fresh_networks(arguments.seed)
    for file in ("sick.arff", "hypothyroid.arff", "spectf.csv"):
        against_weka(file, arguments.weka)


if __name__ == "__main__":
    main()
