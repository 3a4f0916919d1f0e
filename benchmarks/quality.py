"""The quality of our probabilities, beside logistic regression, a forest and boosting.

    uv run python -m benchmarks.quality [suite] [others] [paper] [noise]

suite: 5-fold CV on the 15 medical tables, complete and with each test cell hidden with probability 0.5.
others: the same on 13 other tables.
paper: ten repeats of 10-fold CV on the CCBN paper's six tables. noise: tables with nothing to learn.
"""

import os

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

import time
import warnings
from dataclasses import replace

import click
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold

from benchmarks.sampled import DATA
from workbench import read_table
from workbench.core.data.column import GAP
from workbench.core.data.preparation import prepare
from workbench.core.data.schema import Schema
from workbench.core.evaluation.fitting.rivals import Rivals
from workbench.core.evaluation.metrics.calibration_slope import calibration_slope, log_odds
from workbench.core.evaluation.metrics.scoring import score
from workbench.core.learning.learn import learn
from workbench.core.learning.settings import CCBNSettings, CommitteeSettings, FBCSettings, ScoreSettings
from workbench.core.learning.training import Training
from workbench.core.model.inference import engine
from workbench.core.progress import SILENT

FLOOR = 0.001
OURS = {
    "Score": ScoreSettings(),
    "Committee": CommitteeSettings(),
    "CCBN": CCBNSettings(),
    "FBC": FBCSettings(),
}
RIVALS = ["logistic", "forest", "boosting"]
ON_GAPS = ["logistic, on gaps", "boosting, on gaps"]
PAPER = sorted((DATA / "paper").glob("*"))
SUITE = [*PAPER, *sorted((DATA / "medical").glob("*")), DATA / "hypertension.csv"]
OTHERS = [
    *(
        DATA / "uci" / f"{name}.arff"
        for name in ("autos", "credit.a", "credit.g", "glass", "ionosphere", "labor")
    ),
    *(DATA / "uci" / f"{name}.arff" for name in ("primary.tumor", "sonar", "vehicle", "vote", "zoo")),
    DATA / "messy" / "chronic_kidney_disease_full.arff",
    DATA / "messy" / "heart_failure_clinical_records.csv",
]


class MoreRivals(Rivals):
    def _boosting(self):
        boosted = HistGradientBoostingClassifier(max_depth=3, learning_rate=0.05, early_stopping=False)
        return self._widen(boosted.fit(self.x, self.y), boosted.predict_proba(self.new))


def cohort_of(frame):
    return prepare(frame, Schema(target=frame.columns[-1]))


def with_hidden_copies(cohort, copies, rng):
    """The rows, then copies of them with half the cells blank. Copies of a patient share a group."""
    rows = np.tile(np.arange(len(cohort)), copies + 1)
    longer, is_copy = cohort.take(rows), np.arange(len(rows)) >= len(cohort)
    findings = [
        replace(column, codes=np.where(is_copy & (rng.random(len(rows)) < 0.5), GAP, column.codes))
        for column in longer.findings
    ]
    return replace(longer, findings=tuple(findings), groups=rows)


def predict(name, learner, training, test, on_gaps):
    """`learner` is our settings, a function of the training and test rows, or None for the rival so named."""
    if callable(learner):
        return learner(training.cohort, test)
    if learner:
        model = learn(training, learner).model
        return engine.posterior(model, test.evidence(model.findings)).probabilities
    return MoreRivals(on_gaps.get(name, training.cohort), test, SILENT).predict(name.split(",")[0])


def cross_validate(table, learners, folds=5, seed=1):
    """For each learner: error, AUC, log loss and slope, complete and half hidden."""
    warnings.simplefilter("ignore")
    os.environ["WORKBENCH_THREADS"] = "1"
    cohort, rng = (
        cohort_of(table if isinstance(table, pd.DataFrame) else read_table(table)),
        np.random.default_rng(seed),
    )
    answers, truths, baseline = {name: [] for name in learners}, [], []
    seconds = dict.fromkeys(learners, 0.0)
    for rest, held in StratifiedKFold(folds, shuffle=True, random_state=seed).split(cohort.y, cohort.y):
        training, test = Training(cohort.take(rest)), with_hidden_copies(cohort.take(held), 1, rng)
        truths.append(cohort.y[held])
        baseline.append(-np.log(training.cohort.outcome.shares[truths[-1]]).mean())
        # Drawn whoever takes part, so that every learner meets the same hidden cells in any run.
        on_gaps = {name: with_hidden_copies(training.cohort, 3, rng) for name in ON_GAPS}
        for name, learner in learners.items():
            start = time.process_time()
            answers[name].append(np.split(predict(name, learner, training, test, on_gaps), 2))
            seconds[name] += (time.process_time() - start) / folds
    rows = {}
    for name, found in answers.items():
        row = rows[name] = {"seconds": seconds[name]}
        for prefix, answer in zip(("", "hidden "), zip(*found, strict=True), strict=True):
            scores = pd.DataFrame([score(y, p, FLOOR) for y, p in zip(truths, answer, strict=True)]).mean()
            row |= {prefix + metric: scores[metric] for metric in ("error", "auc", "log_loss")}
            slope = calibration_slope(log_odds(np.concatenate(answer)[:, 1]), np.concatenate(truths) == 1)
            row[prefix + "slope"] = (
                slope.near + slope.influence.sum() if slope and cohort.n_classes == 2 else np.nan
            )
        row["worst against prevalence"] = row["log_loss"] / np.mean(baseline)
    return pd.DataFrame(rows).T


def report(title, runs):
    results = pd.concat(Parallel(-1)(delayed(cross_validate)(*run) for run in runs))
    how = {name: "median" if "slope" in name else "max" if "worst" in name else "mean" for name in results}
    print(f"\n{title}\n{results.groupby(level=0, sort=False).agg(how).round(4).to_string()}", flush=True)


def noise(rows, columns, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, columns)).round(2)).add_prefix("x")
    frame.iloc[:, ::2] = frame.iloc[:, ::2].gt(0).astype(float)
    return frame.assign(y=rng.random(rows) < 0.4)


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(["suite", "others", "paper", "noise"]))
def main(parts):
    everyone = OURS | dict.fromkeys([*RIVALS, *ON_GAPS])
    parts = parts or ("suite", "others", "paper", "noise")
    if "suite" in parts:
        report("The medical suite", [(table, everyone) for table in reversed(SUITE)])
    if "others" in parts:
        report("Other tables", [(table, OURS | dict.fromkeys(RIVALS)) for table in OTHERS])
    if "paper" in parts:
        single = {
            "CCBN (AND)": CCBNSettings(strategy="and"),
            "CCBN (OR)": CCBNSettings(),
            "FBC": FBCSettings(),
        }
        report(
            "The paper's six, 10 x 10-fold", [(t, single, 10, seed) for t in PAPER for seed in range(1, 11)]
        )
        committee = {"Committee": OURS["Committee"]}
        report(
            "The paper's six, 3 x 10-fold", [(t, committee, 10, seed) for t in PAPER for seed in range(1, 4)]
        )
    if "noise" in parts:
        shapes = [(30, 5), (40, 100), (60, 400), (100, 20), (200, 100)]
        report("Pure noise", [(noise(*shape, seed), OURS) for shape in shapes for seed in range(4)])


if __name__ == "__main__":
    main()
