"""The report's account of the patients: counts and summaries, never a row."""

import numpy as np

from workbench.core.data.coding import encode
from workbench.core.data.column import Column, is_date
from workbench.core.data.flow import personal_sources
from workbench.core.evaluation.validation.subgroups import LEAST_ROWS, sample_column
from workbench.core.evaluation.validation.validation import Validation
from workbench.core.model.model import Model
from workbench.core.phrases import counted, listed
from workbench.core.progress import Progress
from workbench.core.report.document.blocks import Block, Heading, Paragraph, TextTable
from workbench.core.report.flow import FLOW_HEADER, flow_rows
from workbench.core.report.validation.tables import DASH

MOST_FINDINGS = 60
MOST_LABELS = 8


def cohort_blocks(validation: Validation, model: Model | None, progress: Progress) -> list[Block]:
    sample = validation.sample
    outcome, used = sample.outcome, sample.patients
    read = used + sum(step.excluded for step in sample.flow)
    unit = "row" if len(np.unique(sample.rows)) == used else "counted patient"
    flow = f"The table has {counted(read, unit)}. "
    flow += "All were used." if used == read else f"{read - used:,} were excluded, and {used:,} were used."
    groups = validation.predictions[validation.subject.key].groups
    if groups is not None:
        flow += f" They fall into {counted(len(np.unique(groups)), 'group')} by '{sample.group}'."
    flow += f" {counted(len(sample.findings), 'column')} served as candidate findings."
    target = sample.schema.target or outcome.name
    roles = {target, sample.group, *sample.schema.holders, outcome.horizon and outcome.horizon.column}
    roles |= {notice.column for notice in validation.notices if notice.kind == "count"}
    # A choice's name is a cell's text, and may be one patient's.
    roles |= {name for name, each in sample.schema.columns.items() if each.part and each.part.choice}
    if unused := [str(name) for name in sample.frame if name not in {*sample.findings, *roles}]:
        flow += f" Not used: {listed(unused, 30)}."
    formulas = [
        f"{name} = {text}"
        for name, text in sample.schema.formulas.items()
        if name in sample.findings
        or not personal_sources(text, sample.frame, sample.schema, validation.cohort)
    ]
    if formulas:
        flow += f" Derived: {'; '.join(formulas)}."
    blocks: list[Block] = [
        Heading("Cohort", "9a, 20a–c, 21"),
        *_definitions(model),
        Paragraph(flow),
        *[TextTable("Flow of patients", FLOW_HEADER, flow_rows(sample.flow, used))] * bool(sample.flow),
        _outcomes(validation),
    ]
    blocks.append(_characteristics(validation, progress))
    return blocks + against_training(validation, progress)


def _definitions(model: Model | None) -> list[Block]:
    """The author's own account of the population, the outcome and the findings."""
    if model is None:
        return []
    said = model.card.definitions
    named = {"Population": model.card.population, "Outcome": said.get(model.outcome.name, "")}
    rows = [(each.display_name, said[each.name]) for each in model.findings if each.name in said]
    tables = (
        [TextTable("Definitions of the findings", ("Finding", "Definition"), rows, labels=2)] if rows else []
    )
    return [*(Paragraph(f"{name}: {text}") for name, text in named.items() if text), *tables]


def _share(rows: int, total: int) -> str:
    return f"{rows:,} ({rows / total:.1%})" if total else DASH


def _outcomes(validation: Validation) -> TextTable:
    outcome, frozen = validation.sample.outcome, validation.frozen
    columns = {"Rows": outcome.counts} | (
        {"In training": frozen.outcome.counts} if frozen and frozen.outcome.counts else {}
    )
    rows = [
        (label, *(_share(counts[place], sum(counts)) for counts in columns.values()))
        for place, label in enumerate(outcome.labels)
    ]
    header = (outcome.display_name, *columns)
    if outcome.weighted:
        shares = outcome.mass / outcome.mass.sum()
        rows = [(*row, f"{share:.1%}") for row, share in zip(rows, shares, strict=True)]
        header = (*header, "Weighted share")
    return TextTable("Outcomes", header, rows)


def _characteristics(validation: Validation, progress: Progress) -> TextTable:
    sample, y = validation.sample, validation.predictions[validation.subject.key].y
    parts = {"All": np.arange(len(y))}
    if sample.outcome.size <= 3 and min(sample.outcome.counts) >= LEAST_ROWS:
        parts |= {
            f"'{label}'": np.flatnonzero(y == place) for place, label in enumerate(sample.outcome.labels)
        }
    rows = []
    for name in sample.findings[:MOST_FINDINGS]:
        progress()
        if is_date(sample.frame[name]):
            continue
        column = sample_column(sample, name)
        settings, gaps = column.settings, _share(int(column.counts()[-1]), sample.patients)
        title = (settings.title or name) + (f" ({settings.unit})" if settings.unit else "")
        if column.is_number:
            rows.append((title, *(_quartiles(column.take(part)) for part in parts.values()), gaps))
            continue
        counts, by_part = column.counts()[:-1], [column.take(part).counts()[:-1] for part in parts.values()]
        shown = np.argsort(-counts, kind="stable")[:MOST_LABELS]
        shown = np.sort(shown[counts[shown] >= LEAST_ROWS])
        if not len(shown):
            rows.append((title, *[DASH] * len(parts), gaps))
        for place in shown[1:] if len(shown) == 2 == np.count_nonzero(counts) else shown:
            shares = (_share(int(each[place]), int(each.sum())) for each in by_part)
            rows.append((f"{title}: {column.labels[place]}", *shares, gaps))
            gaps = ""
    note = (
        "Numbers: median (quartiles). Labels: rows (share of those recorded), for one of two labels or the "
        f"commonest {MOST_LABELS}. Labels and numbers seen in fewer than {LEAST_ROWS} rows are not shown."
    )
    if len(sample.findings) > MOST_FINDINGS:
        note += f" These are the first {MOST_FINDINGS} of {len(sample.findings):,} findings."
    return TextTable("Findings", ("Finding", *parts, "Not recorded"), rows, note)


def _quartiles(column: Column) -> str:
    numbers = column.numbers[~column.gaps]
    if len(numbers) < LEAST_ROWS:
        return DASH
    middle, low, high = (f"{float(f'{value:.3g}'):,g}" for value in np.quantile(numbers, [0.5, 0.25, 0.75]))
    return f"{middle} ({low} to {high})"


def against_training(validation: Validation, progress: Progress) -> list[Block]:
    """How each finding's spread here differs from the counts that the frozen model keeps."""
    model, sample = validation.frozen, validation.sample
    if model is None or not model.outcome.counts:
        return []
    shifts = []
    for finding in model.findings:
        progress()
        if not finding.usable or finding.name not in sample.findings:
            continue
        states = encode(sample.frame[[finding.name]].iloc[sample.rows], [finding]).evidence.states[:, 0]
        here = np.bincount(states[states >= 0], minlength=len(finding.labels))
        there = np.array(finding.counts[: len(finding.labels)])
        if here.sum() >= LEAST_ROWS and there.sum():
            here, there = here / here.sum(), there / there.sum()
            most = int(np.abs(here - there).argmax())
            cells = finding.display_name, finding.labels[most], f"{there[most]:.1%}", f"{here[most]:.1%}"
            shifts.append((abs(here[most] - there[most]), cells))
    rows = [cells for _, cells in sorted(shifts, key=lambda shift: -shift[0])[:15]]
    note = "For each finding, the value whose share of the recorded rows differs most. Largest first."
    return [
        TextTable(
            "This table against the training table",
            ("Finding", "Value", "In training", "Here"),
            rows,
            note,
            2,
        )
    ]
