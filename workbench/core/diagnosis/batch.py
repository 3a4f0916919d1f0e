"""Score a whole table. Columns are matched by name, and a bad cell costs its row one finding, no more."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from msgspec import structs

from workbench.core.arrays import Floats, Mask
from workbench.core.data.coding import Encoded, encode
from workbench.core.data.mapping import frame_schema, outcome_column
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.plausible import limits, unit_shift
from workbench.core.data.reading.source import Source
from workbench.core.data.schema import Schema
from workbench.core.data.suggestions import suggesting, suggestion_notices
from workbench.core.data.variable import UNKNOWN
from workbench.core.diagnosis.adjusted import AdjustedModel, Prevalence
from workbench.core.diagnosis.baseline import baseline_of
from workbench.core.diagnosis.decision import predicted_classes
from workbench.core.diagnosis.findings import column_of
from workbench.core.errors import WorkbenchError
from workbench.core.files import PathLike, check_output
from workbench.core.formats.spreadsheet import write_spreadsheet
from workbench.core.model.inference import engine
from workbench.core.model.model import Model
from workbench.core.phrases import listed
from workbench.core.progress import SILENT, Progress


@dataclass(frozen=True, eq=False)
class Scores:
    """The answers for a table. A row with impossible findings has NaN probabilities and no prediction."""

    model: Model
    probabilities: Floats  # (rows, classes)
    predicted: pd.Categorical
    flags: pd.Categorical  # what was wrong with each row, in words; NA where nothing was
    faults: dict[str, dict[str, Mask]]  # kind -> finding ("" for a whole row) -> the rows that have it
    absent: list[str]  # the findings that the table has no column for
    local_prevalence: bool
    notices: Sequence[Notice] = ()  # on how the table's columns were matched

    def columns(self, beside: Sequence[str] = ()) -> pd.DataFrame:
        """predicted, p_<label> and flags. If any of those names is among `beside`, all get a number."""
        names = ["predicted", *(f"p_{label}" for label in self.model.classes), "flags"]
        free, number = names, 1
        while not set(beside).isdisjoint(free):
            number += 1
            free = [f"{name}_{number}" for name in names]
        return pd.DataFrame(dict(zip(free, [self.predicted, *self.probabilities.T, self.flags], strict=True)))


def score_table(
    model: Model,
    frame: pd.DataFrame,
    prevalence: Prevalence | None = None,
    progress: Progress = SILENT,
    same_unit: Collection[str] = (),
    schema: Schema | None = None,
    typed: Callable[[], pd.DataFrame] | None = None,
) -> Scores:
    """Each row's answer. A column that looks to be in another unit stops it, unless it is in `same_unit`.

    `schema` holds the table's mapping to the model, and `typed` gives its cells as text.
    """
    adjusted = AdjustedModel.of(model, prevalence)
    vouched = {column_of(model, name) for name in same_unit}
    schema = schema or frame_schema(frame)
    others = [name for name in map(str, frame.columns) if name not in model.index]
    schema = structs.replace(schema, target=outcome_column(others, model.outcome, schema))
    with suggesting(frame, schema, model.findings, model.outcome, with_outcome=False):
        encoded = encode(frame, model.findings, schema, typed)
        check_units(model, encoded, vouched)
    is_unsettled = (encoded.absent or encoded.unusable.any()) and not vouched
    notices = suggestion_notices(frame, schema, model.findings, model.outcome, False) if is_unsettled else []
    far = _drop_far_out(model, encoded, vouched)
    absent = [name for name in encoded.absent if not model.findings[model.index[name]].auxiliary]
    lacking = [name for name in absent if model.index[name] in baseline_of(model).used]
    posterior = engine.posterior(model, encoded.evidence, progress)
    probabilities = posterior.probabilities
    if adjusted.shift is not None:
        with np.errstate(divide="ignore"):
            probabilities = np.exp(adjusted.localise(np.log(probabilities)))
    predicted = np.where(posterior.impossible, -1, predicted_classes(model, probabilities))

    names = [finding.name for finding in model.findings]
    masks = {
        "unusable": (names, encoded.unusable),
        "rare label": (names, encoded.rare),
        "out of range": (names, encoded.out_of_range & ~far),
        "far out of range": (names, far),
        "no column": (lacking, np.broadcast_to(True, (len(frame), len(lacking)))),
        "no findings": ([""], (encoded.evidence.states == UNKNOWN).all(axis=1, keepdims=True)),
        "impossible": ([""], posterior.impossible[:, None]),
        "approximate": ([""], posterior.approximate[:, None]),
    }
    faults = {
        kind: {columns[column]: mask[:, column] for column in np.flatnonzero(mask.any(axis=0)).tolist()}
        for kind, (columns, mask) in masks.items()
        if mask.any()
    }
    return Scores(
        model,
        np.where(posterior.impossible[:, None], np.nan, probabilities),
        pd.Categorical.from_codes(predicted, model.classes),
        _flags(faults, len(frame)),
        faults,
        absent,
        prevalence is not None,
        [*encoded.cases.notices, *notices],
    )


def check_units(model: Model, encoded: Encoded, vouched: Collection[int] = ()) -> None:
    """Refuse a table in which a finding that the model uses looks to be in another unit."""
    shifts = {
        column: shift
        for column, finding in enumerate(model.findings)
        if finding.usable and finding.is_number and finding.name not in encoded.absent
        if (shift := unit_shift(finding, encoded.evidence.numbers[:, column]))
        if column not in vouched and column in baseline_of(model).used
    }
    if shifts:
        names = [model.findings[column].name for column in (*vouched, *shifts)]
        message = " ".join(shift.sentence for shift in list(shifts.values())[:5])
        raise WorkbenchError(
            f"{message} Convert or remove {'it' if len(shifts) == 1 else 'them'}.",
            Remedy("If the unit is right, score as it is", options={"same_unit": names}),
        )


def _drop_far_out(model: Model, encoded: Encoded, vouched: Collection[int]) -> Mask:
    """Make unknown the numbers that cannot be believed, and mark them."""
    far = np.zeros_like(encoded.out_of_range)
    for column in {*np.flatnonzero(encoded.out_of_range.any(axis=0)).tolist()} - {*vouched}:
        (floor, ceiling), numbers = limits(model.findings[column]), encoded.evidence.numbers[:, column]
        far[:, column] = (numbers < floor) | (numbers > ceiling)
        encoded.evidence.states[far[:, column], column] = UNKNOWN
    return far


def save_scores(source: Source, scores: Scores, path: PathLike, progress: Progress = SILENT) -> list[Notice]:
    """Save the table's cells as they were typed, with the scores beside them."""
    check_output(path, *filter(None, [source.path]))
    cells = source.original().reset_index(drop=True)
    added = scores.columns(beside=[str(name) for name in cells.columns])
    if doubts := scores.model.card.doubts:  # the file is read without the notices that came with it
        said = [" ".join(doubt.message for doubt in doubts)]
        name = str(added.columns[0]).replace("predicted", "model_doubt")
        added[name] = pd.Categorical.from_codes(np.zeros(len(added), int), said)
    write_spreadsheet(pd.concat([cells, added], axis=1), path, progress)
    if added.columns[0] == "predicted":
        return []
    message = f"The table's own score columns are kept. The new ones start at {added.columns[0]}."
    return [Notice("renamed", message)]


def _flags(by_kind: dict[str, dict[str, Mask]], count: int) -> pd.Categorical:
    """The `flags` column. Rows share few patterns of faults, so each pattern is put in words once."""
    faults = [(kind, name) for kind, columns in by_kind.items() for name in columns]
    marks = [by_kind[kind][name] for kind, name in faults]
    codes, texts = np.full(count, -1), []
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
