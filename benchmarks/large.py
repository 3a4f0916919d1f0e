"""`workbench learn` with defaults from large files, and how time and memory grow with the rows.

uv run python -m benchmarks.large
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.sampled import DATA, draw, public_network, random_network

WRITE = "from benchmarks.large import write_tables; write_tables({!r})"


def write_tables(folder):
    for name, network in (("alarm", public_network("alarm")), ("random", random_network(37, 4))):
        frame = draw(network, 1_000_000)
        frame = frame.rename(columns={frame.columns[-1]: "outcome"})
        for rows in (100_000, 1_000_000):
            frame[:rows].to_csv(Path(folder, f"{name}-{rows}.csv"), index=False)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1_000_000, 40)).round(2)).add_prefix("x")
    odds = frame.iloc[:, :20] @ (1.5 / np.arange(1, 21))
    frame["outcome"] = np.where(rng.logistic(size=len(frame)) < odds, "yes", "no")
    frame.to_csv(Path(folder, "40 numbers-1000000.csv"), index=False)


def measure(title, *arguments):
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    child = subprocess.Popen([sys.executable, "-m", "workbench", *arguments], **quiet)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, arguments
    print(f"{title}: {time.perf_counter() - start:.2f} s, {usage.ru_maxrss / 1000:.0f} MB", flush=True)


def main():
    measure("--help", "--help")
    with tempfile.TemporaryDirectory() as folder:
        # In another process, since a child's peak memory starts from its parent's.
        subprocess.run([sys.executable, "-c", WRITE.format(folder)], check=True)
        tables = dict.fromkeys(sorted(Path(folder).glob("*.csv")), "outcome")
        tables |= {
            DATA / "messy" / "diabetes130.csv.gz": "readmitted",
            DATA / "messy" / "genes_khan.csv": "class",
        }
        for table, target in tables.items():
            measure(table.name, "learn", table, "--target", target, "-o", Path(folder, "model.bnmodel"))


if __name__ == "__main__":
    main()
