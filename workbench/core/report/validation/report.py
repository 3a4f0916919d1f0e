"""Put a validation's report together, and save it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from importlib.metadata import version

from workbench.core.evaluation.metrics.scoring import METRICS
from workbench.core.evaluation.validation.subgroups import Breakdown
from workbench.core.evaluation.validation.validation import Validation
from workbench.core.files import PathLike
from workbench.core.formats.model_file import model_identity
from workbench.core.model.model import Model
from workbench.core.phrases import counted, listed
from workbench.core.progress import SILENT, Progress
from workbench.core.report import model_card as card
from workbench.core.report import risk_report
from workbench.core.report.document.blocks import Block, Document, Heading, Paragraph, TextTable
from workbench.core.report.document.saving import check_document_name, save_document
from workbench.core.report.validation.methods import method_blocks
from workbench.core.report.validation.participants import cohort_blocks
from workbench.core.report.validation.result_blocks import result_blocks
from workbench.core.report.validation.tables import OPTIMISTIC, figure
from workbench.core.report.wording import DISCLAIMER

MOST_NODES = 60
# The lesser notices that a report repeats. The others may quote a patient's cell.
_REMARKS = {"identifier", "date", "pooled", "duplicates", "duplicates_dropped", "empty_outcome", "few_cases"}
_REMARKS |= {"few_groups", "lone_outcome", "lone_label", "absent", "unusable", "out_of_range", "approximate"}

# What no program can know, by the numbers of the TRIPOD+AI checklist (Collins and others, BMJ 2024).
_FOR_AUTHORS = (
    (
        "1–4",
        "The target population, the clinical context and purpose, known inequalities, and the objectives",
    ),
    ("5, 6", "Where and when the data were gathered; the setting, who was eligible, and any treatments"),
    ("8, 9b, 9c", "How and when the outcome and the findings were assessed, by whom, and any blinding"),
    ("10", "Why the study has this size"),
    ("11", "Why values are missing"),
    ("14, 15", "What was done for fairness, and the reason for the threshold"),
    ("16", "How the evaluation's setting differs from the development's"),
    ("17–19", "Ethics, funding, interests, protocol, registration, sharing, and patient involvement"),
    ("25–27", "Interpretation, limitations, and use in care"),
)


def save_report(
    validation: Validation,
    path: PathLike,
    progress: Progress = SILENT,
    *,
    model: Model | None = None,
    breakdowns: Sequence[Breakdown] = (),
    risk_factors: bool = True,
) -> None:
    """As HTML or PDF, by the extension. Pass the validation's `model` if it has been learned already."""
    check_document_name(path)
    kind = "Evaluation" if validation.plan is None else "Development and internal validation"
    title = f"{kind} of a prediction model for {validation.sample.outcome.display_name}"
    blocks = [
        *_summary(validation),
        *cohort_blocks(validation, progress.mute()),
        *method_blocks(validation),
        *result_blocks(validation, breakdowns),
        *_specification(model or validation.model(progress.part(0, 0.1, "Learning from all rows"))),
        *(_risk_factors(validation, progress.part(0.1, 0.7, "Finding risk factors")) if risk_factors else ()),
        *_closing(validation),
    ]
    save_document(Document(title, blocks), path, progress.part(0.7, 1, "Writing the report"))


def _summary(validation: Validation) -> list[Block]:
    sample, overall = validation.sample, validation.performance[validation.subject.key].overall
    outcome = sample.outcome
    among = f"{outcome.counts[validation.positive]:,} of them '{validation.positive_label}'"
    among = among if outcome.size == 2 else f"with {outcome.size} outcomes"
    names = [name for name in ("auc", "error", "calibration_slope") if overall[name]]
    results = "; ".join(f"{METRICS[name].title} {figure(overall[name])}" for name in names)
    text = (
        f"{validation.subject.title} was tested on {counted(len(sample.rows), 'row')}, {among}. "
        f"Schema: {validation.method}. Results, with 95% intervals: {results}."
    )
    warnings = [OPTIMISTIC] if validation.optimistic and not validation.is_apparent else []
    warnings += [notice.message for notice in validation.notices if notice.serious]
    return [
        Heading("Summary", "1, 2"),
        Paragraph(text),
        *(Paragraph(each, warning=True) for each in warnings),
    ]


def _specification(model: Model | None) -> list[Block]:
    if model is None:
        return []
    calibration = "calibrated on held-out rows" if model.pooling.calibrated else "not calibrated"
    trained = f", learned from {counted(model.card.rows, 'row')}" if model.card.rows else ""
    text = (
        f"Model {model_identity(model)}: {card.method(model)}{trained}, {calibration}, with "
        f"{counted(len(model.arcs), 'arc')}. Its model file holds every cut point and probability, and gives "
        "predictions for new patients. A finding that is not known may be left out: the model sums over it."
    )
    blocks: list[Block] = [Heading("The model", "22, 27a"), Paragraph(text)]
    if len(model.members) > 1:
        return blocks
    parents: dict[str, list[str]] = {name: [] for arc in model.arcs for name in arc}
    for parent, child in model.arcs:
        parents[child].append(parent)
    linked = [variable for variable in (model.outcome, *model.findings) if variable.name in parents]
    rows = [
        (node.name, listed(node.labels, 8), listed(parents[node.name], 12)) for node in linked[:MOST_NODES]
    ]
    note = f"The first {MOST_NODES} of {len(linked):,} nodes." if len(linked) > MOST_NODES else ""
    return blocks + (
        [TextTable("Nodes that have arcs", ("Node", "States", "Parents"), rows, note, 3)] if rows else []
    )


def _risk_factors(validation: Validation, progress: Progress) -> list[Block]:
    if validation.cohort is None or validation.subject.settings is None:
        return []
    cohort = replace(validation.cohort, positive=validation.positive_label)
    return risk_report.blocks(cohort, validation.subject.settings, progress)


def _closing(validation: Validation) -> list[Block]:
    facts = [
        ("Table (SHA-256)", validation.sample.table_hash),
        ("Seed of the folds", str(validation.plan.seed) if validation.plan else ""),
        ("Training table (SHA-256)", validation.frozen.card.table_hash if validation.frozen else ""),
        ("Software", f"diagnostic-workbench {version('diagnostic-workbench')}"),
        ("Written", date.today().isoformat()),
    ]
    remarks: list[Block] = [
        Paragraph(notice.message)
        for notice in validation.notices
        if not notice.serious and notice.kind in _REMARKS
    ]
    return [
        Heading("Reproducing this report", "18f"),
        TextTable("Provenance", ("What", "Value"), [fact for fact in facts if fact[1]], labels=2),
        *[Heading("Remarks on the data", "7")] * bool(remarks),
        *remarks,
        Heading("Left for the authors"),
        TextTable(
            "TRIPOD+AI items that software cannot fill",
            ("Items", "To be described"),
            _FOR_AUTHORS,
            DISCLAIMER,
            2,
        ),
    ]
