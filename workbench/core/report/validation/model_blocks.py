"""The report's picture of the model, and how stable its arcs are."""

from workbench.core.data.counted_rows import merge_counts
from workbench.core.evaluation.stability import STABILITY_LEARNERS, THRESHOLD, bootstrap_arcs
from workbench.core.evaluation.validation.validation import Validation
from workbench.core.formats.model_file import model_identity
from workbench.core.learning.training import Training
from workbench.core.model.model import Model
from workbench.core.phrases import counted
from workbench.core.progress import Progress
from workbench.core.report import model_card as card
from workbench.core.report import stability
from workbench.core.report.document.blocks import Block, Heading, Paragraph, TextTable
from workbench.core.report.graph.figure import network_picture
from workbench.core.report.score.curves import curves_picture
from workbench.core.report.validation.references import cite

MOST_ARCS = 80


def model_blocks(model: Model) -> list[Block]:
    trained = f", learned from {card.size(model.card)}" if model.card.rows else ""
    size = counted(len(model.score.curves), "finding") if model.score else counted(len(model.arcs), "arc")
    text = (
        f"Model {model_identity(model)}: {card.method(model)}{trained}, with {size}. {card.updates(model)} "
        "Its model file gives predictions for new patients. A finding that is not known may be left out: "
        "the model sums over it."
    )
    blocks: list[Block] = [Heading("The model", "22, 27a"), Paragraph(" ".join(text.split()))]
    if model.score is None:
        return [*blocks, network_picture(model)]
    width = 7.0 if len(model.score.curves) <= 9 else 9.5  # more panels in a row, so that they fit a page
    return [*blocks, curves_picture(model, width)] if model.score.curves else blocks


def arc_strength_blocks(validation: Validation, progress: Progress, cluster: str | None) -> list[Block]:
    settings, cohort = validation.subject.settings, validation.cohort
    if cohort is None or settings is None or settings.learner not in STABILITY_LEARNERS:
        return []
    if cohort.groups is not None and cohort.groups.min() == cohort.groups.max():
        return []
    found = bootstrap_arcs(Training(merge_counts(cohort)), settings, progress=progress, cluster=cluster)
    rows = stability.stability_rows(found, THRESHOLD)
    rest = f" The other {len(rows) - MOST_ARCS:,} are not listed." * (len(rows) > MOST_ARCS)
    title = "The averaged network's arcs, then the model's weaker ones"
    table = TextTable(title, stability.HEADER, rows[:MOST_ARCS], stability.MEANINGS + rest, 2)
    summary = f"{stability.stability_summary(found, THRESHOLD).removesuffix('.')}{cite('arcs')}."
    return [Heading("Arc strength"), Paragraph(summary), *[table] * bool(rows)]
