"""A risk score as tables: a patient's points, their risk across a range, and the score's own points."""

import numpy as np

from workbench.core.data.cells import cell_text
from workbench.core.diagnosis.result import Diagnosis
from workbench.core.diagnosis.risk_curve import has_range, risk_curve, round_values
from workbench.core.model.model import Model
from workbench.core.report.document.blocks import TextTable
from workbench.core.report.score.curves import Curves, Panel
from workbench.core.report.score.points import (
    POINTS_PER_NAT,
    SCALE,
    about_base,
    adding_up,
    point_lines,
    points_title,
    signed,
    total_points,
)
from workbench.core.report.wording import percent, percent_range


def points_table(diagnosis: Diagnosis) -> TextTable:
    lines = point_lines(diagnosis)
    scale = max(20, *(abs(line.points) for line in lines)) if lines else 20
    return TextTable(
        points_title(diagnosis),
        ("Finding", "Points", "Without it", "Alone"),
        [*(line.cells for line in lines), ("Total", signed(total_points(diagnosis)), "", "")],
        note=f"{adding_up(diagnosis)} {about_base(diagnosis)}".strip(),
        line="{0}: {1}",
        bars=[*(line.points / scale for line in lines), 0],
    )


def ranges_table(diagnosis: Diagnosis, most: int) -> TextTable:
    """A line for each of the strongest entered numbers, with the risk across its range."""
    model = diagnosis.model
    entered = (model.findings[model.index[each.finding]] for each in diagnosis.influences if each.weight)
    rows = []
    for variable in [each for each in entered if has_range(each)][:most]:
        curve = risk_curve(diagnosis, variable.name, round_values(variable, 9))
        steps = (
            ("[{}: {}]" if value == curve.patient else "{}: {}").format(_short(value), percent(risk))
            for value, risk in zip(curve.values.tolist(), curve.probabilities.tolist(), strict=True)
        )
        rows.append((variable.name_and_unit, ",  ".join(steps)))
    note = "The other findings stay as entered. The patient's own value is in brackets."
    return TextTable(
        "Risk across a number's range", ("Finding", "Value: probability"), rows, note, 2, "{0}: {1}"
    )


def range_table(diagnosis: Diagnosis, finding: str) -> TextTable:
    """One number's risk curve at round values, with the patient marked."""
    variable = risk_curve(diagnosis, finding, np.empty(0)).variable
    curve = risk_curve(diagnosis, finding, round_values(variable, 16))
    rows = [
        (
            _short(value),
            "impossible" if np.isnan(curve.probabilities[place]) else percent(curve.probabilities[place]),
            *([] if curve.intervals is None else [percent_range(*curve.intervals[place])]),
            "← this patient" * (value == curve.patient),
        )
        for place, value in enumerate(curve.values.tolist())
    ]
    header = (variable.name_and_unit, "Probability", *["95% interval"] * (curve.intervals is not None), "")
    return TextTable(
        f"Risk of {diagnosis.model.outcome.phrase(curve.outcome)} by {variable.display_name}",
        header,
        rows,
        labels=0,
    )


def _short(value: float) -> str:
    """A value without the long tail that a change of unit leaves."""
    return cell_text(float(f"{value:.{max(4, len(str(int(value))))}g}"))


def score_table(model: Model) -> TextTable:
    """Each finding's points: for every label, and at round values of a number."""
    curves = Curves(model, most=None)
    rows = [
        ("" if place else panel.title, value, *map(signed, points))
        for panel in curves.panels
        for place, (value, *points) in enumerate(_points(panel))
    ]
    header = ("Finding", "Value", *(f"Points for {model.classes[each]}" for each in curves.outcomes))
    return TextTable("The score", header, rows, f"{SCALE} An average patient has 0.", labels=2)


def _points(panel: Panel) -> list[tuple]:
    variable = panel.variable
    if not variable.is_number:
        return list(
            zip(variable.labels, *(band.points * POINTS_PER_NAT for band in panel.bands), strict=True)
        )
    values = panel.knots if len(panel.knots) <= 6 else round_values(variable, 9)
    points = (np.interp(values, panel.knots, band.points) * POINTS_PER_NAT for band in panel.bands)
    return list(zip(map(cell_text, values), *points, strict=True))
