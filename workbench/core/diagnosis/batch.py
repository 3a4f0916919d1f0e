"""Score a whole table. Columns are matched by name, and a bad cell costs its row one finding, no more."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench.core.data.coding import encode
from workbench.core.data.notice import Notice
from workbench.core.data.reading.source import Source
from workbench.core.diagnosis.answers import Answers, Prevalence
from workbench.core.diagnosis.decision import predicted_classes
from workbench.core.files import PathLike, check_output
from workbench.core.formats.spreadsheet import write_spreadsheet
from workbench.core.model.inference import engine
from workbench.core.model.model import Model
from workbench.core.model.pooling import Floats
from workbench.core.phrases import counted, listed
from workbench.core.progress import SILENT, Progress
from workbench.core.report.wording import LOCAL_PREVALENCE, percent

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Scores:
    """A row whose findings are impossible has no probabilities (NaN) and no prediction."""

    classes: tuple[str, ...]
    probabilities: Floats  # (rows, classes)
    predicted: pd.Categorical
    flags: pd.Categorical  # what was wrong with each row, in words; NA where nothing was
    notices: list[Notice]

    def columns(self, beside: Sequence[str] = ()) -> pd.DataFrame:
        """predicted, p_<label> and flags. If any of those names is among `beside`, all get a number."""
        names = ["predicted", *(f"p_{label}" for label in self.classes), "flags"]
        free, number = names, 1
        while not set(beside).isdisjoint(free):
            number += 1
            free = [f"{name}_{number}" for name in names]
        return pd.DataFrame(dict(zip(free, [self.predicted, *self.probabilities.T, self.flags], strict=True)))


def score_table(
    model: Model, frame: pd.DataFrame, prevalence: Prevalence | None = None, progress: Progress = SILENT
) -> Scores:
    answers = Answers.of(model, prevalence)
    encoded = encode(frame, model.findings)
    posterior = engine.posterior(model, encoded.evidence, progress)
    probabilities = posterior.probabilities
    if answers.shift is not None:
        with np.errstate(divide="ignore"):
            probabilities = np.exp(answers.localise(np.log(probabilities)))
    predicted = np.where(posterior.impossible, -1, predicted_classes(model, probabilities))

    names = [finding.name for finding in model.findings]
    faults = {
        "unusable": (encoded.unusable, "a value that the model cannot read, which counts as unknown"),
        "out of range": (encoded.out_of_range, "a number outside the training range"),
        "impossible": (posterior.impossible, "findings that the network holds impossible, and no answer"),
        "approximate": (
            posterior.approximate,
            "an approximate answer, as exact arithmetic would take too long",
        ),
    }
    notices = [_fault_notice(word, *fault, names) for word, fault in faults.items() if fault[0].any()]
    if absent := [name for name in encoded.absent if not model.findings[model.index[name]].auxiliary]:
        message = (
            f"The table lacks {counted(len(absent), 'finding')}, taken as unknown: {listed(absent, 100)}."
        )
        notices.insert(0, Notice("absent", message))
    if model.card.threshold is not None:
        message = f"The model predicts '{model.card.positive}' from {percent(model.card.threshold)} up."
        notices.append(Notice("threshold", message))
    if prevalence is not None:
        notices.append(Notice("prevalence", LOCAL_PREVALENCE))
    return Scores(
        model.classes,
        np.where(posterior.impossible[:, None], np.nan, probabilities),
        pd.Categorical.from_codes(predicted, model.classes),
        _flags({word: mask for word, (mask, _) in faults.items()}, names),
        notices,
    )


def save_scores(source: Source, scores: Scores, path: PathLike, progress: Progress = SILENT) -> list[Notice]:
    """Save the table's cells as they were typed, with the scores beside them."""
    check_output(path, *filter(None, [source.path]))
    cells = source.original().reset_index(drop=True)
    added = scores.columns(beside=[str(name) for name in cells.columns])
    write_spreadsheet(pd.concat([cells, added], axis=1), path, progress)
    if added.columns[0] == "predicted":
        return []
    message = f"The table's own score columns are kept. The new ones start at {added.columns[0]}."
    return [Notice("renamed", message)]


def _fault_notice(word: str, mask: Mask, meaning: str, names: Sequence[str]) -> Notice:
    rows = np.flatnonzero(mask if mask.ndim == 1 else mask.any(axis=1))
    columns = (
        [] if mask.ndim == 1 else [names[column] for column in np.flatnonzero(mask.any(axis=0)).tolist()]
    )
    where = f", in {listed(columns, 8)}" if columns else ""
    message = f"{counted(len(rows), 'row')} had {meaning}{where}. The first is row {rows[0] + 1:,}."
    return Notice(word.replace(" ", "_"), message)


def _flags(masks: dict[str, Mask], names: Sequence[str]) -> pd.Categorical:
    """Rows share few patterns of faults, so each pattern is put in words once."""
    faults: list[tuple[str, str]] = []
    marks: list[Mask] = []
    for word, mask in masks.items():
        by_column = mask[:, None] if mask.ndim == 1 else mask
        for column in np.flatnonzero(by_column.any(axis=0)).tolist():
            faults.append((word, "" if mask.ndim == 1 else names[column]))
            marks.append(by_column[:, column])
    codes, texts = np.full(len(by_column), -1), []
    if marks:
        table = np.column_stack(marks)
        rows = np.flatnonzero(table.any(axis=1))
        packed = np.packbits(table[rows], axis=1)
        _, first, codes[rows] = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), True, True)
        texts = [_in_words([faults[fault] for fault in np.flatnonzero(table[row])]) for row in rows[first]]
    # Patterns that differ only past the end of a long list read the same.
    places, distinct = pd.factorize(pd.Index(texts, dtype=str))
    return pd.Categorical.from_codes(np.append(places, -1)[codes], distinct)


def _in_words(faults: list[tuple[str, str]]) -> str:
    columns: dict[str, list[str]] = {}
    for word, name in faults:
        columns.setdefault(word, []).append(name)
    return "; ".join(
        f"{word}: {listed(names, 20)}" if any(names) else word for word, names in columns.items()
    )
