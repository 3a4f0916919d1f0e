"""The report's figures and tables of performance."""

from collections.abc import Sequence
from dataclasses import replace

from matplotlib.figure import Figure

from workbench.core.evaluation.metrics.estimates import Estimates
from workbench.core.evaluation.validation.subgroups import Breakdown
from workbench.core.evaluation.validation.validation import Validation
from workbench.core.phrases import counted
from workbench.core.report.colors import LIGHT
from workbench.core.report.document.blocks import Block, Heading, Picture
from workbench.core.report.validation import plots, tables


def result_blocks(validation: Validation, breakdowns: Sequence[Breakdown]) -> list[Block]:
    key, outcome = validation.subject.key, validation.sample.outcome
    blocks: list[Block] = [
        Heading("Performance", "23a"),
        tables.update_table(validation) if validation.is_update else tables.metrics_table(validation, key),
        curves_picture(validation),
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
    if len((compared := validation.compared).candidates) > 1:
        blocks += [
            Heading("Comparison", "12e, 23a"),
            *comparison_blocks(compared, compared is not validation),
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


def comparison_blocks(compared: Validation, with_curves: bool) -> list[Block]:
    rows = [(entry.title, compared.performance[entry.key].overall) for entry in compared.candidates]
    patients = counted(compared.sample.patients, "patient")
    return [
        _intervals(f"Each on the same {patients}, with 95% intervals.", rows, tables.COMPARED),
        tables.comparison_table(compared),
        tables.tests_table(compared),
        *(
            [curves_picture(compared, f"On the {patients} who have the existing score. ")]
            if with_curves
            else []
        ),
    ]


def curves_picture(validation: Validation, lead: str = "") -> Picture:
    shown, threshold = plots.Shown.of(validation), validation.cut_off
    threshold = threshold if threshold and threshold <= shown.highest else None

    def draw(figure: Figure) -> None:
        for axes, kind in zip(figure.subplots(2, 2).flat, plots.CURVES, strict=True):
            plots.draw_curve(axes, kind, shown, LIGHT, key=False)
            if threshold is None:
                continue
            x, y = plots.threshold_mark(kind, shown.curves, threshold)
            if y is None:
                axes.axvline(x, color=LIGHT.text, linestyle="-.", linewidth=0.8)
            else:
                axes.plot(x, y, "o", color=LIGHT.text, markeredgecolor=LIGHT.surface, markersize=7, zorder=4)
        lines = [line for line in axes.lines if not str(line.get_label()).startswith("_child")]
        figure.legend(lines, [line.get_label() for line in lines], loc="outside lower center", ncols=4)

    caption = f"{lead}{validation.subject.title}, for '{validation.positive_label}'"
    caption += " against the rest. " if validation.sample.outcome.size > 2 else ". "
    if hidden := len(validation.candidates) - 1 - len(shown.rivals):
        caption += f"Not drawn: {counted(hidden, 'further rival')}. "
    caption += "" if threshold is None else f"The dots and upright lines mark the threshold, {threshold:g}. "
    caption += (
        "Calibration shows bins of predictions with 95% intervals, and below them how predictions are spread."
    )
    return Picture(caption, draw, (7.0, 5.9))


def _intervals(caption: str, rows: Sequence[tuple[str, Estimates]], names: Sequence[str]) -> Picture:
    return Picture(
        caption, lambda figure: plots.draw_intervals(figure, rows, names, LIGHT), (7.0, 1 + 0.22 * len(rows))
    )
