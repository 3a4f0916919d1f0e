"""The tables of docs/papers.md, in Markdown."""

from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.papers import published
from benchmarks.papers.runs import AS_PUBLISHED, PLAN, Results, cohort_of
from workbench.core.evaluation.fitting.candidates import CANDIDATES
from workbench.core.evaluation.metrics.significance import corrected_t_test
from workbench.core.evaluation.risk.factors import risk_factors
from workbench.core.report import risk_report
from workbench.core.report.validation.tables import verdict

DELTAS = (0, 0.0001, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02)
BY_DELTA = ["and" if delta == AS_PUBLISHED.delta else f"and {delta}" for delta in DELTAS]
TITLES = CANDIDATES | {"nbtree": "NBTree", "fbc": "FBC"}


def markdown(header: list[str], rows: list[list[str]], labels: int = 1) -> str:
    rule = ["---"] * labels + ["--:"] * (len(header) - labels)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))


def short(value: float) -> str:
    return f"{value:.3f}".removeprefix("0")


def beside(ours: float, theirs: float | None) -> str:
    return short(ours) if theirs is None else f"{short(ours)} ({short(theirs)})"


def ccbn_table(results: Results, tables: dict[str, Path], metric: str) -> str:
    """Table 2 or 3. The mean is over the rows that the paper has."""
    printed = published.ERROR if metric == "error" else published.AUC
    ours = {
        table: [np.nanmean(results.get(tables[table], name)[metric]) for name in published.COLUMNS]
        for table in printed
    }
    rows = [
        [table, *map(beside, ours[table], printed[table] or [None] * len(ours[table]))] for table in printed
    ]
    both = [table for table in printed if printed[table]]
    means = (np.mean([side[table] for table in both], axis=0) for side in (ours, printed))
    rows.append(
        ["**mean**" if len(both) == len(printed) else "**mean** of the other five", *map(beside, *means)]
    )
    return markdown(["", *published.COLUMNS.values()], rows)


def figure_1(results: Results, tables: dict[str, Path]) -> str:
    rows = []
    for table in published.ERROR:
        errors = np.array([results.get(tables[table], name)["error"].mean() for name in BY_DELTA])
        ratios = errors / results.get(tables[table], "lookahead")["error"].mean()
        low = errors[np.array(DELTAS) <= 0.001]
        rows.append([table, *(f"{ratio:.2f}" for ratio in ratios), f"{low.max() / low.min() - 1:.0%}"])
    return markdown(["δ", *(f"{delta:g}" for delta in DELTAS), "Change from 0 to 0.001"], rows)


def table_5(results: Results, table: Path) -> str:
    rows = []
    for name, title in published.COLUMNS.items():
        scores = results.get(table, name)
        tn, fp, fn, tp = scores["confusion"]
        ours = (scores["error"].mean(), tp / (tp + fn), tn / (tn + fp), tp / (tp + fp), tn / (tn + fn))
        rows.append([title, *map(beside, ours, published.HYPERTENSION[name]), short(scores["auc"].mean())])
    return markdown(["", "Error", "Sensitivity", "Specificity", "PPV", "NPV", "AUC"], rows)


def hypertension_risks(table: Path) -> str:
    risks = risk_factors(cohort_of(table), AS_PUBLISHED)
    kept, dropped = risk_report.kept_table(risks), risk_report.dropped_table(risks)
    ours = {row[0]: ["kept", row[5]] for row in kept.rows} | {
        row[0]: [row[1], row[5]] for row in dropped.rows
    }
    rows = [[name, theirs, *ours[name]] for name, theirs in published.RISK_FACTORS.items()]
    verdicts = Counter(each.verdict for each in risks.dropped)
    return "\n\n".join(
        [
            markdown(list(kept.header), kept.rows, kept.labels),
            f"Dropped: {', '.join(f'{count} {verdict}' for verdict, count in verdicts.items())}.",
            markdown(["Finding", "In the paper", "Here", "Kept in halves"], rows, 3),
        ]
    )


def _verdict(results: Results, table: Path, rival: str, metric: str) -> str | None:
    """How FBC fares; None where the rival was not run."""
    theirs = results.get(table, rival) if results.has(table, rival) else None
    return theirs and verdict(
        metric, corrected_t_test(results.get(table, "fbc")[metric], theirs[metric], PLAN.folds)
    )


def fbc_counts(results: Results, tables: dict[str, Path]) -> str:
    rows = []
    for rival, (title, *printed) in published.FBC.items():
        cells = []
        for metric, theirs in zip(("error", "auc"), printed, strict=True):
            counts = Counter(
                filter(None, (_verdict(results, table, rival, metric) for table in tables.values()))
            )
            cells += [f"{counts['win']}/{counts['draw']}/{counts['loss']}", theirs]
        rows.append([title, TITLES[rival], str(counts.total()), *cells])
    return markdown(["Slides' rival", "Ours", "Tables", "Accuracy", "Slides", "AUC", "Slides"], rows, 2)


def fbc_tables(results: Results, tables: dict[str, Path]) -> str:
    marks = {"win": " w", "draw": "", "loss": " **L**"}

    def cell(table: Path, name: str) -> str:
        if _verdict(results, table, name, "error") is None:
            return "–"
        scores = results.get(table, name)
        return " / ".join(
            short(np.nanmean(scores[metric])) + marks[_verdict(results, table, name, metric)]
            for metric in ("error", "auc")
        )

    names = ["fbc", *published.FBC]
    rows = [[stem, *(cell(table, name) for name in names)] for stem, table in sorted(tables.items())]
    return markdown(["", *(TITLES[name] for name in names)], rows)
