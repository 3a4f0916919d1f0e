"""Risk factors as tables and a forest plot, the same on the page and in the report."""

import math
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter

from workbench.core.data.cohort import Cohort
from workbench.core.evaluation.risk.dropped import Dropped
from workbench.core.evaluation.risk.factors import Factor, RiskFactors, risk_factors
from workbench.core.learning.settings import Settings
from workbench.core.phrases import shortened
from workbench.core.progress import SILENT, Progress
from workbench.core.report.colors import LIGHT, Colors
from workbench.core.report.document.blocks import Block, Heading, Paragraph, Picture, TextTable
from workbench.core.report.validation.references import cite
from workbench.core.report.validation.tables import DASH, p_value
from workbench.core.report.wording import percent

MOST_DRAWN = 15
MOST_REPORTED = 100
WIDEST = math.log(1000)  # odds ratios beyond this say only "very large"
CAUTION = "These are associations in this table, not causes."
_SHAPES = {
    "unclear": "no clear direction",
    "uneven": "rises and falls",
    "depends": "depends on other findings",
}


def odds_ratio(log_odds: float) -> str:
    if abs(log_odds) > WIDEST:
        return ">1,000" if log_odds > 0 else "<0.001"
    value = math.exp(log_odds)
    return f"{value:.{3 if value < 0.095 else 2 if value < 9.95 else 0}f}"


def direction(factor: Factor) -> str:
    if factor.shape != "steady":
        return _SHAPES[factor.shape]
    value = "higher" if factor.finding.is_number else factor.exposed.label
    return f"{value} {'raises' if factor.effect > 0 else 'lowers'}"


def contrast(factor: Factor) -> str:
    unit = f" {factor.finding.unit}" if factor.finding.unit and factor.finding.is_number else ""
    return f"{factor.exposed.label} vs {factor.baseline.label}{unit}{', alone' if factor.alone else ''}"


def level_risks(factor: Factor) -> str:
    """The whole profile, of which the table shows two levels."""
    lines = [f"{level.label}: {percent(level.risk)}" for level in factor.levels]
    return "\n".join([f"{factor.finding.display_name}, odds ratio {odds_ratio(factor.effect)}", *lines])


def reason(dropped: Dropped) -> str:
    if dropped.verdict == "adds":
        return "associated even beyond the kept findings"
    if dropped.verdict == "not detected":
        return "this table shows no clear association"
    mostly = f", chiefly {dropped.covered_by.display_name}" if dropped.covered_by else ""
    return f"associated alone, but not clearly beyond the kept findings{mostly}"


def kept_table(risks: RiskFactors, most: int | None = None) -> TextTable:
    rows = []
    for factor in risks.factors[:most]:
        rows.append(
            (
                factor.finding.display_name,
                direction(factor),
                contrast(factor),
                f"{factor.exposed.risk:.1%} vs {factor.baseline.risk:.1%}",
                f"{odds_ratio(factor.effect)} ({odds_ratio(factor.low)} to {odds_ratio(factor.high)})",
                _share(risks, factor.finding.name),
                DASH if factor.same_direction is None else f"{factor.same_direction:.0%}",
            )
        )
    note = (
        f"Risks and odds ratios are for '{risks.outcome}' in this table, standardised by logistic regression "
        "over the strongest other kept findings, so they tend to lie nearer 1 than that regression's own. "
        "The 95% intervals are widened for picking the findings, cuts and levels on the same rows"
        f"{cite('selected')}."
    )
    if any(factor.alone for factor in risks.factors[:most]):
        note += " “Alone” is not adjusted, for a finding that the others leave nothing to add."
    if risks.resamples:
        note += f" The last two columns come from models of {risks.resamples} random halves."
    header = ("Finding", "Direction", "Compared", "Risk", "Odds ratio", "Kept", "Same way")
    return TextTable(
        f"Kept findings ({len(risks.factors):,})", header, rows, note + _rest(len(risks.factors), most), 3
    )


def dropped_table(risks: RiskFactors, most: int | None = None) -> TextTable:
    rows = [
        (
            each.finding.display_name,
            each.verdict,
            reason(each),
            p_value(each.p_alone),
            p_value(each.p_given_kept),
            _share(risks, each.finding.name),
        )
        for each in risks.dropped[:most]
    ]
    note = (
        "χ² tests of each finding against the outcome, alone and among patients to whom the model gives "
        "a like risk, adjusted for a false discovery rate of 5%. An association that was not detected "
        "may still be there, and a treatment can work without showing one."
    )
    header = ("Finding", "Association", "What was measured", "p alone", "p given the kept", "Kept")
    title = f"Dropped findings ({len(risks.dropped):,})"
    return TextTable(title, header, rows, note + _rest(len(risks.dropped), most), 3)


def draw_forest(figure: Figure, risks: RiskFactors, colors: Colors) -> None:
    """The strongest factors' odds ratios, with their intervals."""
    factors, axes = risks.factors[:MOST_DRAWN], figure.add_subplot()
    for place, factor in enumerate(factors):
        color = colors.towards if factor.effect > 0 else colors.against
        if factor.shape in ("unclear", "depends"):
            color = colors.muted
        axes.hlines(place, *np.clip([factor.low, factor.high], -WIDEST, WIDEST), color=color, linewidth=1.6)
        axes.plot(np.clip(factor.effect, -WIDEST, WIDEST), place, "o", color=color, markersize=6)
    names = [f"{shortened(f.finding.display_name, 28)}: {shortened(contrast(f), 38)}" for f in factors]
    axes.set_yticks(range(len(factors)), names)
    axes.set_ylim(len(factors) - 0.4, -0.6)
    axes.axvline(0, color=colors.faint, linewidth=1)
    low, high = axes.get_xlim()
    low, high = min(low, -0.25), max(high, 0.25)
    axes.set_xlim(low, high)
    marks = (
        (1.25, 1.5, 2, 3, 5) if high - low < 3 else (2, 5, 10, 20, 50) if high - low < 6 else (10, 100, 1000)
    )
    axes.xaxis.set_major_locator(FixedLocator([*-np.log(marks[::-1]), 0, *np.log(marks)]))
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda x, _: f"{float(f'{math.exp(x):.3g}' if x > 0 else f'{math.exp(x):.2g}'):g}")
    )
    axes.set_xlabel(f"Standardised odds ratio for '{shortened(risks.outcome, 30)}'")
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", linewidth=0.6)


def blocks(
    cohort: Cohort, settings: Settings, progress: Progress = SILENT, cluster: str | None = None
) -> list[Block]:
    """The report's section."""
    risks = risk_factors(cohort, settings, progress, cluster=cluster)
    found: list[Block] = [Heading("Risk factors"), Paragraph(summary(risks))]
    if risks.factors:
        size = (7.0, 0.9 + 0.25 * min(len(risks.factors), MOST_DRAWN))
        caption = "Standardised odds ratios of the strongest kept findings, with 95% intervals."
        found += [Picture(caption, partial(draw_forest, risks=risks, colors=LIGHT), size)]
        found += [kept_table(risks, MOST_REPORTED)]
    return [*found, dropped_table(risks, MOST_REPORTED)] if risks.dropped else found


def summary(risks: RiskFactors) -> str:
    kept, every = len(risks.factors), len(risks.factors) + len(risks.dropped)
    return f"{risks.learner} keeps {kept:,} of {every:,} findings. {CAUTION}"


def _share(risks: RiskFactors, name: str) -> str:
    return DASH if risks.kept_share is None else f"{risks.kept_share[name]:.0%}"


def _rest(count: int, most: int | None) -> str:
    return f" The other {count - most:,} are not listed." if most is not None and count > most else ""
