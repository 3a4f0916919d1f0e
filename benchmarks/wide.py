"""Whole commands on wide tables, and the first ones after an install.

uv run python -m benchmarks.wide
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

from benchmarks.large import measure
from benchmarks.sampled import DATA

KINDS = "numbers", "binary", "mixed"
WRITE = "from benchmarks.wide import write_tables; write_tables({!r})"


def write_tables(folder):
    """Fifteen findings tell the outcome. Those of a mixed table are correlated, and some have gaps."""
    rng = np.random.default_rng(11)
    for rows, columns in ((200, 2000), (200, 19_999), (20_000, 300)):
        plain = rng.normal(size=(rows, columns))
        linked = plain + 0.6 * rng.normal(size=(rows, 20))[:, np.arange(columns) % 20]
        mixed = linked.round(2).astype(object)
        mixed[:, 1::3] = (linked[:, 1::3] > 0.8).astype(int)
        mixed[:, 2::3] = np.array(list("abcd"))[np.digitize(linked[:, 2::3], [-1, 0, 1])]
        mixed[:, ::10][rng.random(mixed[:, ::10].shape) < 0.05] = None
        tables = (plain.round(2), plain), ((plain > 0).astype(int), plain), (mixed, linked)
        for kind, (cells, causes) in zip(KINDS, tables, strict=True):
            ill = rng.logistic(size=rows) < causes[:, :15] @ (1.2 / np.sqrt(np.arange(1, 16)))
            frame = pd.DataFrame(cells).add_prefix("x").assign(outcome=np.where(ill, "yes", "no"))
            frame.to_csv(Path(folder, f"{kind} {rows} x {columns}.csv"), index=False)


def first_runs(folder, model):
    learn = "learn", DATA / "hypertension.csv", "--target", "hypertension", "-o", model
    diagnose = "diagnose", model, "age_years=67", "waist_cm=104"
    for title, job in {"learn": learn, "diagnose": diagnose, "CCBN": (*learn, "--learner", "ccbn")}.items():
        with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=folder)):
            measure(f"{title}, with nothing compiled", *job)
            measure(f"{title}, again", *job)


def main():
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.bnmodel")
        first_runs(folder, model)
        subprocess.run([sys.executable, "-c", WRITE.format(folder)], check=True)
        for shape, command, *flags in (
            ("200 x 2000", "learn", "--learner", "ccbn"),
            ("200 x 19999", "learn", "--learner", "ccbn"),
            ("200 x 19999", "learn"),
            ("200 x 19999", "inspect"),
            ("20000 x 300", "evaluate", "--learner", "ccbn"),
            ("20000 x 300", "evaluate"),
        ):
            for kind in KINDS:
                table, output = Path(folder, f"{kind} {shape}.csv"), ["-o", model] * (command == "learn")
                title = " ".join([command, table.stem, *flags])
                measure(title, command, table, "--target", "outcome", *flags, *output)


if __name__ == "__main__":
    main()
