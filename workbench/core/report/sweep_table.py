"""A sweep's results as text and as plain data."""

from typing import Any

from workbench.core.evaluation.tuning.sweeps import MEASURES, Sweep
from workbench.core.learning.settings import Settings
from workbench.core.model.model import Estimate
from workbench.core.report.document.blocks import TextTable
from workbench.core.report.validation.tables import DASH, figure

REFERENCE = "Look-ahead without the skeleton"


def measure_text(measure: str, estimate: Estimate | None) -> str:
    if measure != "arcs" or estimate is None:
        return figure(estimate)
    return f"{estimate.value:,.1f}"


def sweep_table(sweep: Sweep) -> TextTable:
    """A row for each point, in the range's order, and last the reference."""
    reference = sweep.range.reference

    def cells(settings: Settings) -> list[str]:
        found = [measure_text(measure, sweep.estimate(settings, measure)) for measure in MEASURES]
        return [*found, figure(sweep.ratio(settings, "error"))] if reference else found

    rows = [(point.label, *cells(point.settings)) for point in sweep.range.points]
    header, note = ["Settings", *MEASURES.values()], "Means over folds, with 95% intervals."
    if reference:
        rows.append((REFERENCE, *cells(reference)[:-1], DASH))
        header.append("Error ratio")
        note += f" The ratio is to {REFERENCE.lower()}."
    return TextTable("", header, rows, note)


def sweep_data(sweep: Sweep) -> dict[str, Any]:
    """What `--json` prints. An undefined figure is None."""
    reference = sweep.range.reference
    points = []
    for point in sweep.range.points:
        points.append(point.changes | {name: sweep.estimate(point.settings, name) for name in MEASURES})
        if reference:
            points[-1]["ratio"] = {name: sweep.ratio(point.settings, name) for name in MEASURES}
    return {
        "folds": sweep.plan.folds,
        "repeats": sweep.plan.repeats,
        "seed": sweep.plan.seed,
        "points": points,
        "reference": reference and {name: sweep.estimate(reference, name) for name in MEASURES},
        "best": {name: (best := sweep.best(name)) and best.changes for name in MEASURES if name != "arcs"},
    }
