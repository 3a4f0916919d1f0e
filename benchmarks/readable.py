"""Readable models on the 15 medical tables, on the folds of `benchmarks.quality`.

    uv pip install interpret-core requests "numpy<2.3" && uv pip install --no-deps fasterrisk
    uv run --no-sync python -m benchmarks.readable [NAME]...

FasterRisk pins old numpy and pandas, but runs with any numpy before 2.3. It takes two outcomes only.
"""

import click
import numpy as np
import pandas as pd

from benchmarks.quality import SUITE, cohort_of, cross_validate
from workbench import read_table
from workbench.core.learning.settings import ScoreSettings

FINDINGS = 5
DECILES = np.arange(1, 10) / 10


def boosting_machine(train, test):
    """The explainable boosting machine with its defaults, but for 4 bags in place of 14."""
    from interpret.glassbox import ExplainableBoostingClassifier

    def cells(cohort):
        columns = cohort.findings
        return pd.DataFrame(
            {c.name: c.numbers if c.is_number else np.where(c.gaps, np.nan, c.codes) for c in columns}
        )

    kinds = ["continuous" if column.is_number else "nominal" for column in train.findings]
    machine = ExplainableBoostingClassifier(feature_types=kinds, outer_bags=4, n_jobs=1)
    answers = np.zeros((len(test), train.n_classes))
    answers[:, np.unique(train.y)] = machine.fit(cells(train), train.y).predict_proba(cells(test))
    return answers


def fasterrisk(train, test):
    """FasterRisk with up to ten rules on five findings. A rule is a label, a gap or a decile."""
    from fasterrisk.fasterrisk import RiskScoreClassifier, RiskScoreOptimizer

    rules, findings = [], []
    for place, (seen, new) in enumerate(zip(train.findings, test.findings, strict=True)):
        if seen.is_number and not seen.gaps.all():
            cuts = np.unique(np.nanquantile(seen.numbers, DECILES, method="lower"))
            flags = np.append(seen.numbers, new.numbers)[:, None] <= cuts
        else:
            flags = np.append(seen.codes, new.codes)[:, None] == np.arange(seen.distinct)
        flags = np.column_stack((flags, np.append(seen.gaps, new.gaps)))
        rules.append(flags[:, flags[: len(train)].std(axis=0) > 0])
        findings += [place] * rules[-1].shape[1]
    x, new = np.split(np.hstack(rules).astype(float), [len(train)])
    search = RiskScoreOptimizer(
        x,
        2.0 * train.y - 1,
        2 * FINDINGS,
        group_sparsity=FINDINGS,
        featureIndex_to_groupIndex=np.array(findings),
    )
    search.optimize()
    risk = RiskScoreClassifier(*search.get_models(0)).predict_prob(new)
    return np.column_stack((1 - risk, risk))


LEARNERS = {
    "score": ScoreSettings(),
    "score-of-five": ScoreSettings(max_findings=FINDINGS),
    "logistic": None,
    "boosting-machine": boosting_machine,
    "fasterrisk": fasterrisk,
}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(LEARNERS)))
def main(names):
    for name in names or LEARNERS:
        results = {}
        for table in SUITE:
            if name != "fasterrisk" or cohort_of(read_table(table)).n_classes == 2:
                row = results[table.stem] = cross_validate(table, {name: LEARNERS[name]}).loc[name]
                print(name, table.stem, row.round(4).to_dict(), flush=True)
        print(f"\n{name}, mean of {len(results)} tables\n{pd.DataFrame(results).mean(axis=1).round(4)}\n")


if __name__ == "__main__":
    main()
