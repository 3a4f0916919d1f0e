"""The report's figures and tables of performance."""

from collections.abc import Sequence
from dataclasses import replace

from matplotlib.figure import Figure

from workbench.core.evaluation.metrics.curves import Curves
from workbench.core.evaluation.metrics.estimates import Estimates
from workbench.core.evaluation.validation.subgroups import Breakdown
from workbench.core.evaluation.validation.validation import Validation
from workbench.core.report.colors import LIGHT
from workbench.core.report.document.blocks import Block, Heading, Picture
from workbench.core.report.validation import plots, tables


def result_blocks(validation: Validation, breakdowns: Sequence[Breakdown]) -> list[Block]:
    key, outcome = validation.subject.key, validation.sample.outcome
    blocks: list[Block] = [
        Heading("Performance", "23a"),
        tables.metrics_table(validation, key),
        _curves(validation),
    ]
    if outcome.size == 2:
        blocks.append(tables.confusion_table(validation, key, validation.positive))
    else:
        matrix, side = validation.performance[key].confusion, min(2.2 + 0.18 * outcome.size, 6.5)
        blocks += [
            Picture(
                "Rows by true and predicted outcome, shaded by the share of the true outcome's rows. "
                + tables.confusion_table(validation, key).note,
                lambda figure: plots.draw_confusion(figure.subplots(), matrix, outcome.labels, LIGHT),
                (min(side + 1.8, 7.0), side),
            ),
            *(
                replace(tables.outcomes_table(validation, key, names), title=f"{title} for each outcome")
                for title, names in tables.METRIC_SETS.items()
            ),
        ]
    if len(validation.candidates) > 1:
        rows = [(entry.title, validation.performance[entry.key].overall) for entry in validation.candidates]
        blocks += [
            Heading("Comparison", "12e, 23a"),
            _intervals("The learners on the same folds, with 95% intervals.", rows, tables.COMPARED),
            tables.comparison_table(validation),
            tables.tests_table(validation),
        ]
    names = tables.main_metrics(validation)
    if breakdowns:
        by_group = any(breakdown.column == validation.sample.group for breakdown in breakdowns)
        blocks.append(Heading("Subgroups", "23a, 23b" if by_group else "23a"))
    for breakdown in breakdowns:
        rows = [
            ("All", validation.performance[key].overall),
            *((g.label, g.estimates) for g in breakdown.subgroups),
        ]
        blocks += [
            _intervals(f"Performance by {breakdown.column}, with 95% intervals.", rows, names),
            tables.subgroups_table(validation, breakdown, names),
        ]
    return blocks


def _curves(validation: Validation) -> Picture:
    key, positive = validation.subject.key, validation.positive
    curves = Curves(validation.predictions[key], positive)
    estimates, threshold = validation.performance[key].by_class[positive], validation.cut_off

    def draw(figure: Figure) -> None:
        for axes, kind in zip(figure.subplots(2, 2).flat, plots.CURVES, strict=True):
            plots.draw_curve(axes, kind, curves, estimates, LIGHT)
            if threshold is None:
                continue
            x, y = plots.threshold_mark(kind, curves, threshold)
            if y is None:
                axes.axvline(x, color=LIGHT.text, linestyle="--", linewidth=0.8)
            else:
                axes.plot(x, y, "o", color=LIGHT.text, markeredgecolor=LIGHT.surface, markersize=7)

    caption = f"{validation.subject.title}, for '{validation.positive_label}'"
    caption += " against the rest. " if validation.sample.outcome.size > 2 else ". "
    caption += "" if threshold is None else f"The dots and dashed lines mark the threshold, {threshold:g}. "
    caption += (
        "Calibration shows bins of predictions with 95% intervals, and below them how predictions are spread."
    )
    return Picture(caption, draw, (7.0, 5.8))


def _intervals(caption: str, rows: Sequence[tuple[str, Estimates]], names: Sequence[str]) -> Picture:
    return Picture(
        caption, lambda figure: plots.draw_intervals(figure, rows, names, LIGHT), (7.0, 1 + 0.22 * len(rows))
    )
