"""Bootstrap arc strength beside bnlearn's `boot.strength`, in CPU seconds for each resample.

    python -m benchmarks.stability --rscript Rscript

bnlearn is conda-forge's `r-bnlearn`. It runs hill climbing with its default score. Loading is not timed.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.learning import HILL_CLIMBING
from benchmarks.sampled import draw, public_network, true_arcs
from workbench import Study

TABLES = (("alarm", 2_000), ("alarm", 20_000), ("hepar2", 10_000))
RUNS = {
    "CCBN": {"learner": "ccbn"},
    "CCBN as hill climbing": {"learner": "ccbn", **HILL_CLIMBING},
    "FBC": {"learner": "fbc"},
}
BNLEARN = """
suppressMessages(library(bnlearn))
set.seed(0)
rows <- read.csv("rows.csv", colClasses = "factor", check.names = FALSE)
seconds <- system.time(found <- boot.strength(rows, R = %d, algorithm = "hc"))
write.csv(found, "found.csv", row.names = FALSE)
cat(seconds[["user.self"]] + seconds[["sys.self"]])
"""


def recovered(pairs, network):
    found, true = set(map(frozenset, pairs)), set(map(frozenset, true_arcs(network)))
    return f"{len(found & true)} of {len(true)} true pairs, {len(found - true)} false"


def bnlearn(frame, resamples, rscript):
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(Path(folder, "rows.csv"), index=False)
        command = [rscript, "-e", BNLEARN % resamples]
        seconds = float(subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout)
        found = pd.read_csv(Path(folder, "found.csv"))
    return seconds, found.loc[found["strength"] >= 0.5, ["from", "to"]].to_numpy()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--resamples", type=int, default=200)
    asked = parser.parse_args()
    for name, rows in TABLES:
        network = public_network(name)
        frame = draw(network, rows)
        theirs, pairs = bnlearn(frame, asked.resamples, asked.rscript)
        print(f"{name} {rows:,}: bnlearn {theirs / asked.resamples:.3f} s; {recovered(pairs, network)}")
        study = Study.open(frame, target=frame.columns[-1], include=list(frame.columns[:-1]))
        for title, options in RUNS.items():
            study.stability(resamples=2, **options)  # loads the kernels
            start = time.process_time()
            result = study.stability(resamples=asked.resamples, **options)
            ours = time.process_time() - start
            found = recovered([arc.pair for arc in result.averaged()], network)
            print(f"  {title} {ours / asked.resamples:.3f} s, {theirs / ours:.1f}x; {found}", flush=True)


if __name__ == "__main__":
    main()
