"""The validation plots, for the page and the report alike. Each fills the axes that it is given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from workbench.core.arrays import Floats
from workbench.core.evaluation.metrics.curves import Curves
from workbench.core.evaluation.metrics.estimates import Estimates
from workbench.core.evaluation.metrics.scoring import METRICS, ratio
from workbench.core.evaluation.validation.validation import Validation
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
MOST_RIVALS = 5  # on one plot
_ENDS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6)  # of an axis of probability


@dataclass(frozen=True, eq=False)
class Shown:
    """One candidate's curves and figures, with its rivals' curves to draw behind them."""

    title: str
    curves: Curves
    estimates: Estimates
    rivals: Sequence[tuple[str, Curves]] = ()

    @classmethod
    def of(cls, validation: Validation, key: str | None = None) -> "Shown":
        """The candidate `key`, or the subject. Of many rivals, existing scores come first."""
        key, positive = key or validation.subject.key, validation.positive
        entries = sorted(validation.candidates, key=lambda entry: (entry.key != key, entry.column is None))
        entries[1:] = sorted(entries[1 : 1 + MOST_RIVALS], key=validation.candidates.index)
        own, *rivals = (
            (shortened(entry.title), Curves(validation.predictions[entry.key], positive)) for entry in entries
        )
        return cls(*own, validation.performance[key].by_class[positive], rivals)

    def lines(self, colors: Colors) -> Iterator[tuple[Curves, dict[str, Any]]]:
        """Each candidate's curves, and how its line looks."""
        yield self.curves, {"color": colors.series[0], "linewidth": 1.8, "label": self.title, "zorder": 3}
        for color, (title, curves) in zip(colors.series[1:], self.rivals, strict=False):
            yield curves, {"color": color, "linewidth": 1.1, "label": title}

    @cached_property
    def highest(self) -> float:
        """Where an axis of probability ends: at 1, or for a rare outcome past nearly every prediction."""
        bins = self.curves.calibration
        return _round_up(
            max(float(np.quantile(self.curves.everyone, 0.995)), *bins.observed, *bins.predicted)
        )


def draw_curve(axes: Axes, kind: str, shown: Shown, colors: Colors, *, key: bool = True) -> None:
    """With `key`, the decision curve names the lines."""
    {"roc": _roc, "precision": _precision, "calibration": _calibration, "decision": _decision}[kind](
        axes, shown, colors
    )
    axes.set_title(CURVES[kind], loc="left")
    axes.grid(linewidth=0.6)
    if key and kind == "decision":
        tight: dict[str, Any] = {"handlelength": 1.6, "labelspacing": 0.2, "borderaxespad": 0.2}
        axes.legend(loc="upper right", fontsize=8, **tight).set_in_layout(False)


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


def _round_up(probability: float) -> float:
    return next((end for end in _ENDS if 1.05 * probability <= end), 1.0)


def _frame(axes: Axes, across: str, up: str, right: float = 1, top: float = 1) -> None:
    axes.set(xlim=(-0.02 * right, 1.02 * right), ylim=(-0.02 * top, 1.02 * top), xlabel=across, ylabel=up)
    axes.locator_params(nbins=6, steps=[1, 2, 5, 10])


def _note(axes: Axes, text: str, x: float, y: float) -> None:
    sides = {"ha": "left" if x < 0.5 else "right", "va": "bottom" if y < 0.5 else "top"}
    axes.text(x, y, text, transform=axes.transAxes, fontsize=8.5, in_layout=False, fontdict=sides)


def _roc(axes: Axes, shown: Shown, colors: Colors) -> None:
    axes.plot([0, 1], [0, 1], ":", color=colors.faint, linewidth=1)
    for curves, looks in shown.lines(colors):
        axes.plot(*curves.roc, **looks)
    # Sites that differ shift each other's predictions, and a threshold then does worse than the ranking.
    path, auc = shown.curves.path(), shown.estimates["auc"]
    area = float(np.trapezoid(path.sensitivity, path.false_alarms))
    if auc and abs(area - auc.value) > POOLED_APART:
        axes.plot(path.false_alarms, path.sensitivity, "--", color=colors.muted, linewidth=1)
        _note(axes, f"Dashed: folds pooled, {area:.3f}", 0.98, 0.13)
    _frame(axes, "1 − specificity", "Sensitivity")
    _note(axes, f"AUC {figure(auc)}", 0.98, 0.04)


def _precision(axes: Axes, shown: Shown, colors: Colors) -> None:
    prevalence = highest = shown.curves.prevalence
    axes.axhline(prevalence, linestyle=":", color=colors.faint, linewidth=1)
    for curves, looks in shown.lines(colors):
        path = curves.path()
        # Steps, since precision does not run straight between two thresholds.
        precision = np.r_[path.precision[1], path.precision[1:]]
        axes.plot(path.sensitivity, precision, drawstyle="steps-pre", **looks)
        highest = precision[path.sensitivity >= 0.05].max(
            initial=highest
        )  # the first few patients are chance
    _frame(axes, "Sensitivity (recall)", "PPV (precision)", top=(top := _round_up(highest)))
    height = 0.04 + (prevalence < 0.15 * top) * prevalence / top  # clear of a low dotted line
    _note(axes, f"Prevalence {prevalence:.3f}", 0.04, height)


def _calibration(axes: Axes, shown: Shown, colors: Colors) -> None:
    bins, end = shown.curves.calibration, shown.highest
    rows, edges = np.histogram(np.minimum(shown.curves.everyone, end), 40, (0, end))
    # How the predictions are spread, with a square root so that the thin tail shows.
    heights = 0.14 * end * np.sqrt(rows / rows.max())
    axes.stairs(heights, edges, fill=True, color=colors.faint, alpha=0.35, linewidth=0)
    axes.plot([0, 1], [0, 1], ":", color=colors.faint, linewidth=1)
    axes.vlines(bins.predicted, bins.low, bins.high, color=colors.series[0], linewidth=1)
    for curves, looks in shown.lines(colors):
        each = curves.calibration
        axes.plot(each.predicted, each.observed, "o-", markersize=2 * looks["linewidth"], **looks)
    _frame(axes, "Predicted probability", "Observed share", end, end)
    fits = ((name, shown.estimates[f"calibration_{name}"]) for name in ("slope", "intercept"))
    lines = [f"{name} {round(fit.value, 2) + 0.0:.2f}" for name, fit in fits if fit]
    axes.set_title(", ".join(lines), loc="right", fontsize=7.5)


def _decision(axes: Axes, shown: Shown, colors: Colors) -> None:
    thresholds, top = np.linspace(0, 0.99 * shown.highest, 199), max(shown.curves.prevalence, 1e-4)
    for curves, looks in shown.lines(colors):
        axes.plot(thresholds, curves.at(thresholds).net_benefit, **looks)
    treat_all = shown.curves.treat_all(thresholds)
    axes.plot(thresholds, treat_all, "--", color=colors.muted, linewidth=1, label="Treat all")
    axes.plot([0, 1], [0, 0], ":", color=colors.muted, linewidth=1, label="Treat none")
    _frame(axes, "Threshold probability", "Net benefit", shown.highest)
    axes.set_ylim(-0.15 * top, 1.25 * top)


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
        is_loss = METRICS[name].scale == "loss"
        far = 2 * max(float(np.median(values)), values[0]) if values and is_loss else np.inf
        for place, (label, estimates) in enumerate(rows):
            if (found := estimates[name]) is None:
                continue
            color = colors.series[0 if place == 0 else 1]  # as on the curves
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
