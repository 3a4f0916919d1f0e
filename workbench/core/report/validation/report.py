"""Put a validation's report together, and save it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from importlib.metadata import version

from workbench.core.evaluation.metrics.scoring import METRICS
from workbench.core.evaluation.validation.subgroups import Breakdown
from workbench.core.evaluation.validation.validation import Validation
from workbench.core.files import PathLike
from workbench.core.model.model import Model
from workbench.core.phrases import counted
from workbench.core.progress import SILENT, Progress
from workbench.core.report import risk_report
from workbench.core.report.document.blocks import Block, Document, Heading, Paragraph, TextTable
from workbench.core.report.document.saving import check_document_name, save_document
from workbench.core.report.validation.as_data import shareable
from workbench.core.report.validation.methods import method_blocks
from workbench.core.report.validation.model_blocks import arc_strength_blocks, model_blocks
from workbench.core.report.validation.participants import against_training, cohort_blocks
from workbench.core.report.validation.references import cite, reference_blocks
from workbench.core.report.validation.result_blocks import curves_picture, result_blocks
from workbench.core.report.validation.tables import (
    OPTIMISTIC,
    figure,
    rival_tables,
    together_table,
)
from workbench.core.report.validation.whole_model import whole_model_blocks
from workbench.core.report.wording import DISCLAIMER

# The lesser notices that a report repeats. The others may quote a patient's cell.
_REMARKS = {"identifier", "date", "pooled", "duplicates", "duplicates_dropped", "empty_outcome", "few_cases"}
_REMARKS |= {"few_groups", "lone_outcome", "lone_label", "absent", "unusable", "out_of_range", "approximate"}
_REMARKS |= {"fold_per_group", "score_gaps"}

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
    external: Sequence[Validation] = (),
    risk_factors: bool = True,
    cluster: str | None = None,
) -> None:
    """As HTML, PDF or Word, by the extension. Pass the validation's `model` if it has been learned already.

    `external` are tests of that model on other patients. Without `risk_factors`, nothing is refitted for
    them or for arc strength. Those refits run on the `cluster`, if one is named.
    """
    check_document_name(path)
    model = model or validation.model(progress.part(0, 0.1, "Learning from all rows"))
    blocks = [
        *_summary(validation, external),
        *cohort_blocks(validation, model, progress.mute()),
        *method_blocks(validation, external),
        *result_blocks(validation, breakdowns),
        *_external(validation, external, progress.mute()),
        *(model_blocks(model) if model else ()),
        *(arc_strength_blocks(validation, progress.part(0.1, 0.3), cluster) if risk_factors else ()),
        *(_risk_factors(validation, progress.part(0.3, 0.7), cluster) if risk_factors else ()),
        *_closing(validation),
    ]
    blocks += [*reference_blocks(blocks), *(whole_model_blocks(model) if model else ())]
    title = (
        f"{_kind(validation, external)} of a prediction model for {validation.sample.outcome.display_name}"
    )
    save_document(Document(title, blocks), path, progress.part(0.7, 1, "Writing the report"))


def _kind(validation: Validation, external: Sequence[Validation]) -> str:
    if validation.plan is None:
        return "Update" if validation.is_update else "Evaluation"
    return "Development and validation" if external else "Development and internal validation"


def _summary(validation: Validation, external: Sequence[Validation]) -> list[Block]:
    warnings = [OPTIMISTIC] if validation.optimistic and not validation.is_apparent else []
    warnings += [
        shareable(notice, each)
        for each in (validation, *external)
        for notice in each.notices
        if notice.serious
    ]
    return [
        Heading("Summary", "1, 2"),
        *(Paragraph(_headline(each)) for each in (validation, *external)),
        *(Paragraph(each, warning=True) for each in dict.fromkeys(warnings)),
    ]


def _headline(validation: Validation) -> str:
    sample, overall = validation.sample, validation.performance[validation.subject.key].overall
    outcome = sample.outcome
    among = f"{outcome.counts[validation.positive]:,} of them '{validation.positive_label}'"
    among = among if outcome.size == 2 else f"with {outcome.size} outcomes"
    names = [name for name in ("auc", "error", "calibration_slope", "calibration_intercept") if overall[name]]
    titles = {name: METRICS[name].title if name == "auc" else METRICS[name].title.lower() for name in names}
    results = "; ".join(f"{titles[name]} {figure(overall[name])}" for name in names)
    text = (
        f"{validation.subject.title} was tested on {counted(sample.patients, 'patient')}, {among}. "
        f"Design: {validation.method}. Results, with 95% intervals: {results}."
    )
    for entry in validation.compared.candidates:
        if entry.column and (difference := validation.compared.differences(entry.key)["auc"]):
            text += f" Its AUC minus that of {entry.title} was {figure(difference)}."
    return text


def _external(validation: Validation, external: Sequence[Validation], progress: Progress) -> list[Block]:
    if not external:
        return []
    blocks: list[Block] = [Heading("External validation", "20c, 23"), together_table([validation, *external])]
    for each in external:
        blocks += [curves_picture(each, f"{each.title}: "), *against_training(each, progress)]
        blocks += rival_tables(each, named=True)
    return blocks


def _risk_factors(validation: Validation, progress: Progress, cluster: str | None) -> list[Block]:
    if validation.cohort is None or validation.subject.settings is None:
        return []
    cohort = replace(validation.cohort, positive=validation.positive_label)
    return risk_report.blocks(
        cohort, validation.subject.settings, progress.part(0, 1, "Finding risk factors"), cluster
    )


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
            f"Items are those of the TRIPOD+AI checklist{cite('tripod')}. {DISCLAIMER}",
            2,
        ),
    ]
