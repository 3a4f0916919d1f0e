"""The largest change in a model's answer when one number moves by a hundredth of its range.

    uv run python -m benchmarks.cliffs

Each number with a dozen values or more is stepped across its range, for each of a table's first 60 patients.
"""

import numpy as np
import pandas as pd

from benchmarks.sampled import DATA
from workbench import read_table
from workbench.core.data.preparation import prepare
from workbench.core.data.schema import Schema
from workbench.core.learning.learn import learn
from workbench.core.learning.settings import CCBNSettings, CommitteeSettings, FBCSettings, ScoreSettings
from workbench.core.learning.training import Training
from workbench.core.model.inference import engine

LEARNERS = {
    "Score": ScoreSettings(),
    "CCBN, sharp": CCBNSettings(calibrate=False),
    "CCBN": CCBNSettings(),
    "FBC": FBCSettings(),
    "Committee": CommitteeSettings(),
}
TABLES = ["hypertension.csv", "medical/heart.c.*", "medical/heart.s*", "paper/mammo*", "paper/diabetes*"]


def risk_table(rows, seed):
    """A smooth risk, from an even, a normal and a skewed number, and a label."""
    rng = np.random.default_rng(seed)
    age, pressure = rng.uniform(30, 80, rows).round(), rng.normal(130, 18, rows).round()
    marker, smoker = rng.lognormal(0, 0.5, rows).round(2), rng.random(rows) < 0.3
    odds = np.exp(0.06 * (age - 55) + 0.04 * (pressure - 130) + 0.8 * smoker - 0.6) * marker**1.2
    ill = rng.random(rows) < odds / (1 + odds)
    return pd.DataFrame({"age": age, "pressure": pressure, "marker": marker, "smoker": smoker, "ill": ill})


def largest_step(cohort, model):
    """In points of probability, with the number that makes it."""
    patients, steps = cohort.evidence(model.findings)[:60], [(0.0, "")]
    for column in cohort.findings:
        place = model.index[column.name]
        if model.findings[place].cuts and column.distinct >= 12:
            cases = patients.tile(101)
            cases.numbers[:, place] = np.linspace(*column.levels[[0, -1]], 101).repeat(len(patients))
            cases.states[:, place] = model.findings[place].intervals(cases.numbers[:, place])
            answers = engine.posterior(model, cases).probabilities.reshape(101, -1)
            steps.append((100 * abs(np.diff(answers, axis=0)).max(), column.name))
    return max(steps)


def main():
    frames = {f"simulated, {rows:,}": risk_table(rows, 0) for rows in (300, 1000, 5000, 50_000)}
    frames |= {path.stem: read_table(path) for pattern in TABLES for path in DATA.glob(pattern)}
    print(f"{'':20}", *(f"{name:20}" for name in LEARNERS))
    for name, frame in frames.items():
        training = Training(prepare(frame, Schema(target=frame.columns[-1])))
        steps = [largest_step(training.cohort, learn(training, each).model) for each in LEARNERS.values()]
        print(f"{name:20}", *(f"{step:4.1f} {number[:14]:15}" for step, number in steps), flush=True)


if __name__ == "__main__":
    main()
