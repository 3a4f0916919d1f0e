"""The validation plots, for the page and the report alike. Each fills the axes that it is given."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from workbench.core.evaluation.metrics.curves import Curves
from workbench.core.evaluation.metrics.estimates import Estimates
from workbench.core.evaluation.metrics.predictions import Floats
from workbench.core.evaluation.metrics.scoring import METRICS, ratio
from workbench.core.phrases import shortened
from workbench.core.report.colors import Colors
from workbench.core.report.validation.tables import count, figure

CURVES = {
    "roc": "ROC curve",
    "precision": "Precision-recall curve",
    "calibration": "Calibration",
    "decision": "Decision curve",
}
POOLED_APART = 0.03  # in area, from which the ROC curve of the pooled folds is drawn too
_TICKS = np.linspace(0, 1, 6)


def draw_curve(axes: Axes, kind: str, curves: Curves, estimates: Estimates, colors: Colors) -> None:
    {"roc": _roc, "precision": _precision, "calibration": _calibration, "decision": _decision}[kind](
        axes, curves, estimates, colors
    )
    axes.set_title(CURVES[kind], loc="left")
    axes.grid(linewidth=0.6)


def threshold_mark(kind: str, curves: Curves, threshold: float) -> tuple[float, float | None]:
    """Where a threshold lies on a curve: a point, or with no height a vertical line."""
    at = curves.at(threshold)
    if kind == "roc":
        return float(at.false_alarms), float(at.sensitivity)
    return (float(at.sensitivity), float(at.precision)) if kind == "precision" else (threshold, None)


def threshold_at(kind: str, curves: Curves, x: float, y: float) -> float:
    """The threshold that a place on a curve stands for."""
    if kind in ("calibration", "decision"):
        return x
    path = curves.path()
    across, up = (
        (path.false_alarms, path.sensitivity) if kind == "roc" else (path.sensitivity, path.precision)
    )
    return float(path.thresholds[np.nan_to_num(np.hypot(across - x, up - y), nan=np.inf).argmin()])


def _unit_square(axes: Axes, across: str, up: str) -> None:
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xticks=_TICKS, yticks=_TICKS, xlabel=across, ylabel=up)


def _note(axes: Axes, text: str, x: float, y: float) -> None:
    sides = {"ha": "left" if x < 0.5 else "right", "va": "bottom" if y < 0.5 else "top"}
    axes.text(x, y, text, transform=axes.transAxes, fontsize=8.5, in_layout=False, fontdict=sides)


def _roc(axes: Axes, curves: Curves, estimates: Estimates, colors: Colors) -> None:
    path = curves.path()
    axes.plot([0, 1], [0, 1], ":", color=colors.faint, linewidth=1)
    axes.plot(*curves.roc, color=colors.series[0], linewidth=1.8)
    # Sites that differ shift each other's predictions, and a threshold then does worse than the ranking.
    area, auc = np.trapezoid(path.sensitivity, path.false_alarms), estimates["auc"]
    if auc and abs(area - auc.value) > POOLED_APART:
        axes.plot(path.false_alarms, path.sensitivity, "--", color=colors.muted, linewidth=1)
        _note(axes, f"Dashed: folds pooled, {area:.3f}", 0.98, 0.13)
    _unit_square(axes, "1 − specificity", "Sensitivity")
    _note(axes, f"AUC {figure(estimates['auc'])}", 0.98, 0.04)


def _precision(axes: Axes, curves: Curves, estimates: Estimates, colors: Colors) -> None:
    path = curves.path()
    axes.axhline(curves.prevalence, linestyle=":", color=colors.faint, linewidth=1)
    # Steps, since precision does not run straight between two thresholds.
    precision = np.r_[path.precision[1], path.precision[1:]]
    axes.plot(path.sensitivity, precision, color=colors.series[0], linewidth=1.8, drawstyle="steps-pre")
    _unit_square(axes, "Sensitivity (recall)", "PPV (precision)")
    height = 0.04 + (curves.prevalence < 0.15) * curves.prevalence  # clear of a low dotted line
    _note(axes, f"Prevalence {curves.prevalence:.3f}", 0.04, height)


def _calibration(axes: Axes, curves: Curves, estimates: Estimates, colors: Colors) -> None:
    bins, color = curves.calibration, colors.series[0]
    rows, edges = np.histogram(curves.everyone, 40, (0, 1))
    # How the predictions are spread, with a square root so that the thin tail shows.
    axes.stairs(
        0.14 * np.sqrt(rows / rows.max()), edges, fill=True, color=colors.faint, alpha=0.35, linewidth=0
    )
    axes.plot([0, 1], [0, 1], ":", color=colors.faint, linewidth=1)
    axes.vlines(bins.predicted, bins.low, bins.high, color=color, linewidth=1)
    axes.plot(bins.predicted, bins.observed, "o-", color=color, linewidth=1.4, markersize=3.5)
    _unit_square(axes, "Predicted probability", "Observed share")
    slope, intercept = (estimates[f"calibration_{name}"] for name in ("slope", "intercept"))
    lines = [
        f"{name} {round(e.value, 2) + 0.0:.2f}"
        for name, e in (("slope", slope), ("intercept", intercept))
        if e
    ]
    axes.set_title(", ".join(lines), loc="right", fontsize=7.5)


def _decision(axes: Axes, curves: Curves, estimates: Estimates, colors: Colors) -> None:
    thresholds, top = np.linspace(0, 0.99, 199), max(curves.prevalence, 0.001)
    model, treat_all = curves.at(thresholds).net_benefit, curves.treat_all(thresholds)
    axes.plot(thresholds, model, color=colors.series[0], linewidth=1.8, label="Model", zorder=3)
    axes.plot(thresholds, treat_all, "--", color=colors.series[1], linewidth=1.2, label="Treat all")
    axes.plot([0, 1], [0, 0], ":", color=colors.muted, linewidth=1, label="Treat none")
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.15 * top, 1.25 * top), xticks=_TICKS)
    axes.set(xlabel="Threshold probability", ylabel="Net benefit")
    axes.legend(loc="best", fontsize=8, handlelength=1.6, labelspacing=0.2, borderaxespad=0.2).set_in_layout(
        False
    )


def draw_confusion(axes: Axes, matrix: Floats, labels: Sequence[str], colors: Colors) -> None:
    """Draw a confusion matrix, shaded by share of the true outcome's rows so that a rare one shows."""
    shares = np.nan_to_num(ratio(matrix, matrix.sum(axis=1, keepdims=True)))
    shades = LinearSegmentedColormap.from_list("share", [colors.surface, colors.accent])
    axes.imshow(np.sqrt(shares), cmap=shades, vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    size, places = len(labels), range(len(labels))
    font = 8.5 if size <= 12 else 7.5 if size <= 22 else 6
    if size <= 40:
        # The columns repeat the rows, so long names are written once and numbered.
        numbered = size * max(map(len, labels)) > 40
        names = [f"{shortened(name)}  {n}" for n, name in enumerate(labels, 1)] if numbered else labels
        axes.set_xticks(places, [str(place + 1) for place in places] if numbered else labels)
        axes.set_yticks(places, names)
        for true, predicted in zip(*np.nonzero(matrix), strict=True):
            ink = colors.on_accent if shares[true, predicted] > 0.45 else colors.text
            rows = matrix[true, predicted]
            text = count(rows) if size <= 8 or rows < 10 else f"{rows:.0f}"
            axes.text(
                predicted, true, text, ha="center", va="center", color=ink, fontsize=font, in_layout=False
            )
    axes.tick_params(length=0, labelsize=font)
    axes.set(xlabel="Predicted", ylabel="True")
    axes.set_title("Confusion matrix", loc="left")


def draw_intervals(
    into: Figure, rows: Sequence[tuple[str, Estimates]], names: Sequence[str], colors: Colors
) -> None:
    """A forest plot for each metric. The first row is the one that the others are read against."""
    panels = into.subplots(1, len(names), sharey=True, squeeze=False)[0]
    for axes, name in zip(panels, names, strict=True):
        values = [found.value for _, estimates in rows if (found := estimates[name])]
        # One far worse loss, as nearest neighbour's is, would squeeze the rest into a line.
        far = 2 * max(np.median(values), values[0]) if values and METRICS[name].scale == "loss" else np.inf
        for place, (label, estimates) in enumerate(rows):
            if (found := estimates[name]) is None:
                continue
            color = colors.series[1 if place == 0 else 0]
            if found.value > far:
                text, at = f"{found.value:.2f} →", axes.get_yaxis_transform()
                axes.text(1, place, text, transform=at, ha="right", va="center", color=color, fontsize=8.5)
                continue
            if place == 0:
                axes.axvline(found.value, color=color, linestyle=":", linewidth=1)
            axes.hlines(place, found.low, found.high, color=color, linewidth=1.6)
            axes.plot(
                found.value, place, "D" if place == 0 else "o", color=color, markersize=4.5, label=label
            )
        better = {True: "higher is better", False: "lower is better", None: ""}[
            METRICS[name].higher_is_better
        ]
        axes.set_title(METRICS[name].title, loc="left", fontsize=9.5)
        axes.set_xlabel(better)
        axes.locator_params(axis="x", nbins=4 if len(names) < 4 else 3)
        axes.grid(axis="x", linewidth=0.6)
        axes.tick_params(axis="y", length=0)
    panels[0].set_yticks(range(len(rows)), [shortened(label) for label, _ in rows])
    panels[0].set_ylim(len(rows) - 0.4, -0.6)
