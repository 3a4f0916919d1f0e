"""A validation as data: the figures for JSON, and the out-of-fold predictions for a spreadsheet."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from workbench.core.data.cells import GAP_WORDS
from workbench.core.data.notice import Notice
from workbench.core.data.screening.privacy import is_stock
from workbench.core.data.variable import POOLED
from workbench.core.diagnosis.decision import choose_classes
from workbench.core.evaluation.fitting.candidates import Candidate
from workbench.core.evaluation.metrics.estimates import Estimates
from workbench.core.evaluation.validation.subgroups import Breakdown
from workbench.core.evaluation.validation.validation import Validation
from workbench.core.files import PathLike
from workbench.core.formats.spreadsheet import write_spreadsheet
from workbench.core.phrases import named, shortened
from workbench.core.progress import SILENT, Progress
from workbench.core.report.validation.tables import verdict

_QUOTE_CELLS = {
    **dict.fromkeys(("slip", "stray_text", "stray_dates"), "count as not recorded"),
    **dict.fromkeys(("codes", "spelling", "undeclared"), "were read as labels"),
}
_QUOTED = re.compile(r"(?<!\w)'(.+?)'(?=$|[,.:;)?]? |[.?]$)", re.S)
_UNDEFINED = {"value": None, "low": None, "high": None}


def figures(validation: Validation, breakdowns: Sequence[Breakdown] = ()) -> dict[str, Any]:
    sample, plan, compared = validation.sample, validation.plan, validation.compared
    return {
        "method": validation.method,
        "optimistic": validation.optimistic,
        "target": sample.outcome.name,
        "classes": sample.outcome.labels,
        "positive": validation.positive_label,
        "threshold": validation.threshold,
        "rows": sample.patients,
        "weighted": bool(sample.outcome.weighted),
        "horizon": sample.outcome.horizon.time if sample.outcome.horizon else None,
        "flow": sample.flow,
        "table_hash": sample.table_hash,
        "group": sample.group,
        "folds": plan and plan.folds,
        "repeats": plan and plan.repeats,
        "seed": plan and plan.seed,
        "learners": {
            entry.key: _learner(validation if entry in validation.candidates else compared, entry)
            for entry in compared.candidates
        },
        "comparisons": {entry.key: _comparison(compared, entry.key) for entry in compared.candidates[1:]},
        "compared_rows": compared.sample.patients,
        "subgroups": {
            breakdown.column: {
                group.label: {"rows": group.rows, "cases": group.cases, **_estimates(group.estimates)}
                for group in breakdown.subgroups
            }
            for breakdown in breakdowns
        },
        "notices": [
            {"kind": notice.kind, "message": shareable(notice, validation), "serious": notice.serious}
            for notice in validation.notices
        ],
    }


def shareable(notice: Notice, validation: Validation) -> str:
    """The notice's message for a file. It quotes columns and the model's labels, but no other cell."""
    if notice.kind in _QUOTE_CELLS:
        return f"Some cells of {named(notice.columns, 10)} {_QUOTE_CELLS[notice.kind]}."
    sample, model = validation.sample, validation.frozen
    choices = {name for name, each in sample.schema.columns.items() if each.part and each.part.choice}
    public = {*map(str, sample.frame.columns)} - choices | {*sample.findings, *sample.outcome.labels, POOLED}
    for each in (*model.findings, model.outcome) if model else ():
        public.update((each.name, *each.labels))
    for column in validation.cohort.findings if validation.cohort else ():
        public.update({*column.labels} - column.private)
    public |= {shortened(text, 40) for text in public if len(text) > 40}
    return _QUOTED.sub(
        lambda found: found[0] if found[1] in public or _is_plain(found[1]) else "'…'", notice.message
    )


def _is_plain(text: str) -> bool:
    return is_stock(text) or text.lower() in GAP_WORDS


def _estimates(estimates: Estimates) -> dict[str, Any]:
    return {name: structs.asdict(found) if found else _UNDEFINED for name, found in estimates.items()}


def _learner(validation: Validation, entry: Candidate) -> dict[str, Any]:
    labels = validation.sample.outcome.labels
    performance, arcs = validation.performance[entry.key], validation.predictions[entry.key].arcs
    return _estimates(performance.overall) | {
        "by_class": {labels[outcome]: _estimates(found) for outcome, found in performance.by_class.items()},
        "confusion": performance.confusion.tolist(),
        "arcs": None if np.isnan(arcs).all() else float(arcs.mean()),
        "settings": entry.settings and structs.asdict(entry.settings),
    }


def _comparison(validation: Validation, key: str) -> dict[str, Any]:
    return {
        name: structs.asdict(found) | {"verdict": verdict(name, found)}
        if found
        else _UNDEFINED | {"p": None, "verdict": None}
        for name, found in validation.differences(key).items()
    }


def prediction_frame(validation: Validation) -> pd.DataFrame:
    """A line for each learner, repeat and row. `row` counts the table's rows from 1, below its header."""
    labels, parts = validation.sample.outcome.labels, []
    for key, predictions in validation.predictions.items():
        repeats, rows = predictions.folds.shape
        probabilities = predictions.probabilities.reshape(repeats * rows, -1)
        chosen = choose_classes(probabilities, predictions.positive, validation.threshold)
        columns = {
            "row": np.tile(validation.sample.rows + 1, repeats),
            "learner": key,
            "repeat": np.repeat(np.arange(1, repeats + 1), rows),
            "fold": predictions.folds.ravel() + 1,
            "outcome": pd.Categorical.from_codes(np.tile(predictions.y, repeats), labels),
            "predicted": pd.Categorical.from_codes(chosen, labels),
        }
        if predictions.weights is not None:
            columns["weight"] = predictions.stacked_mass
        parts.append(
            pd.DataFrame(
                columns | {f"p_{label}": p for label, p in zip(labels, probabilities.T, strict=True)}
            )
        )
    return pd.concat(parts, ignore_index=True)


def save_predictions(validation: Validation, path: PathLike, progress: Progress = SILENT) -> None:
    write_spreadsheet(prediction_frame(validation), path, progress)
