"""How often each 95% interval holds the truth, in simulated tables of pure noise and of real signal.

    python -m benchmarks.coverage [--runs 200] [--learner ccbn] [DESIGN ...]

The truth is what the model of the whole table scores on many new patients. For an odds ratio it is that of
the same regression on those patients. With 200 runs, a share is good to about 0.03.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from workbench.core.data.cohort import Cohort
from workbench.core.data.preparation import prepare
from workbench.core.data.schema import Schema
from workbench.core.evaluation.fitting.candidates import Candidate, candidate
from workbench.core.evaluation.fitting.runner import Plan
from workbench.core.evaluation.metrics.curves import Curves
from workbench.core.evaluation.metrics.estimates import measure
from workbench.core.evaluation.metrics.predictions import Predictions
from workbench.core.evaluation.risk.dropped import row_states
from workbench.core.evaluation.risk.factors import risk_factors
from workbench.core.evaluation.risk.odds import flags, standardise
from workbench.core.evaluation.validation.validation import cross_validate
from workbench.core.learning.learn import learn
from workbench.core.learning.settings import TANSettings
from workbench.core.learning.training import Training
from workbench.core.model.inference.engine import posterior

ROWS, NEW_ROWS = 240, 6000
SIGNALS = {"noise": 0.0, "signal": 1.0}
# The rows of one patient or site, and the repeats.
DESIGNS = {"plain": (1, 1), "repeats": (1, 3), "visits": (4, 1), "sites": (60, 1)}


def simulate(rng: np.random.Generator, signal: float, size: int) -> pd.DataFrame:
    """Four numbers and four signs, of which half matter. A group shifts its rows' findings and risk."""
    rows = ROWS + NEW_ROWS * (1 if size < 10 else 4)
    group = np.arange(rows) // size
    shared = rng.normal(size=(group[-1] + 1, 9))[group] * (0 if size == 1 else 1 if size < 10 else 0.4)
    x = rng.normal(size=(rows, 8)) + shared[:, :8]
    x[:, 4:] = x[:, 4:] > 0
    odds = signal * (x[:, 0] + 0.6 * x[:, 1] + 1.2 * x[:, 4] + 0.5 * x[:, 5] - 0.85) - 0.8 + shared[:, 8]
    ill = pd.Categorical.from_codes((rng.logistic(size=rows) < odds).astype(int), ["no", "yes"])
    return pd.DataFrame(x.round(2)).add_prefix("x").assign(ill=ill, group=group)


def frozen(entry: Candidate, table: Cohort, new: Cohort, by_site: bool) -> Predictions:
    model = learn(Training(table), entry.settings).model
    folds = new.groups - new.groups.min() if by_site else np.zeros(len(new), int)
    probabilities = posterior(model, new.evidence(model.findings)).probabilities
    return Predictions(new.y, probabilities[None], folds[None], groups=new.groups)


def intervals(seed: int, signal: float, design: str, learner: str) -> Iterator[tuple[str, object, float]]:
    """One table's intervals, each with its name and its truth."""
    size, repeats = DESIGNS[design]
    frame = simulate(np.random.default_rng([seed, size]), signal, size)
    schema = Schema(target="ill", positive="yes").edit("group", role="group" if size > 1 else "excluded")
    everyone = prepare(frame, schema)
    table, new = everyone.take(np.arange(ROWS)), everyone.take(np.arange(ROWS, len(frame)))
    first, second = candidate(learner), candidate("tan", TANSettings(calibrate=False))
    found = cross_validate(frame, schema, table, [first, second], Plan(10, repeats))
    ours, theirs = (frozen(entry, table, new, design == "sites") for entry in (first, second))
    truth, rival = (measure(each).overall for each in (ours, theirs))

    for name, estimate in found.performance[first.key].overall.items():
        if truth[name]:
            yield name, estimate, 0.5 if name == "auc" and not signal else truth[name].value
    for name, difference in found.differences(second.key).items():
        yield f"difference in {name}", difference, truth[name].value - rival[name].value
    external = ours.take(np.arange(ROWS))
    for name, estimate in measure(external).overall.items():
        if truth[name]:
            yield f"external: {name}", estimate, truth[name].value
    bins, p = Curves(external, 1).calibration, ours.probabilities[0, :, 1]
    places = np.searchsorted(bins.starts[1:], p, side="right")
    for place, ends in enumerate(zip(bins.low, bins.high, strict=True)):
        yield "external: calibration bins", pd.Series(ends, ["low", "high"]), new.y[places == place].mean()
    yield from odds_ratios(table, new, first)


def odds_ratios(table: Cohort, new: Cohort, entry: Candidate) -> Iterator[tuple[str, object, float]]:
    factors = risk_factors(table, entry.settings, resamples=0).factors
    columns = {column.name: column for column in new.findings}
    states = {each.finding.name: row_states(columns[each.finding.name], each.bands) for each in factors}
    for factor in factors:
        others = [flags(states[name]) for name in factor.adjusted_for]
        levels = [factor.bands.labels.index(level.label) for level in (factor.exposed, factor.baseline)]
        truth = standardise(new, 1, states[factor.finding.name], levels, others)
        yield "odds ratio", factor, truth.log_odds_ratio(0, 1, 0.05)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("designs", nargs="*", default=list(DESIGNS), metavar="DESIGN")
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--learner", default="ccbn")
    asked = parser.parse_args()
    columns = {}
    for design in asked.designs:
        for kind, signal in SIGNALS.items():
            held = defaultdict(list)
            for seed in range(asked.runs):
                for name, interval, truth in intervals(seed, signal, design, asked.learner):
                    if interval is not None:
                        held[name].append(interval.low - 1e-9 <= truth <= interval.high + 1e-9)
            # An interval that is seldom defined has too few runs to judge.
            columns[design, kind] = {name: np.mean(hits) for name, hits in held.items() if len(hits) >= 30}
    print(pd.DataFrame(columns).to_string(float_format="{:.2f}".format, na_rep="–"))


if __name__ == "__main__":
    main()
