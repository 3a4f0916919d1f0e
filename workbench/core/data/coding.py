"""Give a column its states when learning, and find those states again in new cases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench.core.data.cells import GAP_WORDS, cell_text, parse_number
from workbench.core.data.column import Column, distinct_cells, read_labels, read_numbers, recode
from workbench.core.data.cuts import rounded_span, usual_range
from workbench.core.data.evidence import Evidence
from workbench.core.data.formulas.cases import worked_out
from workbench.core.data.mapping import Cases, as_cases
from workbench.core.data.notice import Notice
from workbench.core.data.plausible import rounded_quartiles
from workbench.core.data.schema import Schema
from workbench.core.data.values import parse_value
from workbench.core.data.variable import (
    POOLED,
    UNCERTAIN,
    UNKNOWN,
    States,
    Variable,
    check_digit,
    interval_labels,
)
from workbench.core.parallel import parallel_map
from workbench.core.phrases import named

_MANY_LABELS = 20  # a column with no more labels than this keeps them all
_MOST_LABELS = 60


def kept_labels(counts: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Which labels are common enough for a state of their own. In a many-valued column some are not."""
    if np.count_nonzero(counts) <= _MANY_LABELS:
        return counts > 0
    kept = counts >= max(5, counts.sum() / 200)
    kept[np.argsort(-counts, kind="stable")[_MOST_LABELS:]] = False
    return counts > 0 if np.count_nonzero(counts[~kept]) == 1 else kept


def named_labels(column: Column) -> NDArray[np.bool_]:
    """Which labels a model names as states. The rest are pooled."""
    kept = kept_labels(column.counts()[:-1])
    return kept & [label not in column.private for label in column.labels] if column.private else kept


def fit_variable(column: Column, cuts: tuple[float, ...] = ()) -> Variable:
    """The column as a model will know it, with a number cut at `cuts`."""
    variable = _fit_states(column, cuts)
    if column.weights is None or column.weights.sampling is None:
        return variable
    states = np.empty(len(column.codes), np.int16)
    column_states(column, variable, variable.size - 1, states, len(variable.labels) - 1)
    return replace(variable, weighted=tuple(np.bincount(states, column.weights.mass, variable.size).tolist()))


def _fit_states(column: Column, cuts: tuple[float, ...]) -> Variable:
    settings, counts = column.settings, column.counts()
    counts, gaps = counts[:-1], int(counts[-1])
    shape: dict[str, Any]
    if column.levels is not None:
        seen = column.levels[counts > 0]
        states = np.searchsorted(cuts, column.levels, side="right")
        span = rounded_span(*usual_range(seen, counts[counts > 0])) if len(seen) > (not cuts) else None
        whole = not (seen % 1).any()
        shape = {"labels": interval_labels(cuts, whole, span), "cuts": cuts, "span": span, "whole": whole}
        shape["quartiles"] = span and rounded_quartiles(seen, counts[counts > 0])
        rows = np.bincount(states, counts, len(cuts) + 1).astype(np.int64).tolist()
    else:
        kept = named_labels(column)
        labels = [label for label, keep in zip(column.labels, kept, strict=True) if keep]
        rows, aliases = counts[kept].tolist(), {}
        if pooled := int(counts[~kept].sum()):
            pool = POOLED
            while pool in labels:
                pool += "*"
            aliases = {column.labels[rare]: pool for rare in np.flatnonzero(~kept & (counts > 1))}
            labels, rows = [*labels, pool], [*rows, pooled]
        for alias, label in settings.merges.items():
            if label in labels or label in aliases:
                aliases[alias] = aliases.get(label, label)
        aliases = {alias: label for alias, label in aliases.items() if alias not in column.private}
        unnamed = [column.labels[at] for at in np.flatnonzero(~kept & (counts > 0))] if pooled else []
        unnamed = [label for label in unnamed if label not in aliases]
        if len(labels) < 2:  # unused, so nothing of its content is stored
            labels, rows, aliases, unnamed = list(interval_labels(())), [sum(rows)], {}, []
        checks = tuple(sorted(check_digit(label, len(unnamed)) for label in unnamed))
        shape = {"labels": tuple(labels), "aliases": aliases, "rare_checks": checks}
    return Variable(
        column.name,
        has_gaps=gaps > 0,
        counts=(*rows, gaps) if gaps else tuple(rows),
        title=settings.title,
        unit=settings.unit,
        part=settings.part,
        formula=settings.formula,
        gap_codes=tuple(code for code in settings.gap_codes if code not in column.private),
        **shape,
    )


def column_states(
    column: Column, variable: Variable, gap: int, out: NDArray[Any], unseen: int | None = None
) -> None:
    """Write each row's state: `gap` for a gap, and `unseen` (or `gap`) for a label that has none."""
    if column.levels is not None:
        table = np.append(variable.intervals(column.levels), gap).astype(out.dtype)
    else:
        place = {label: state for state, label in enumerate(variable.labels)}
        other = gap if unseen is None else unseen
        place = {alias: place[label] for alias, label in variable.aliases.items()} | place
        if variable.rare_checks:
            rare = (label for label in column.labels if label not in place and variable.is_rare(label))
            place |= dict.fromkeys(rare, len(variable.labels) - 1)
        table = np.array([*(place.get(label, other) for label in column.labels), gap], out.dtype)
    recode(column.codes, table, out)


@dataclass(frozen=True, eq=False)
class Encoded:
    """Arrays are (cases, findings)."""

    evidence: Evidence
    unusable: NDArray[np.bool_]  # a value that fits no state, and so counts as unknown
    out_of_range: NDArray[np.bool_]  # a number outside the training range, which falls in an outer interval
    rare: NDArray[np.bool_]  # a label that the model pools without naming it
    absent: tuple[str, ...]  # findings that the model uses and the table lacks
    cases: Cases  # the table in the findings' terms


def encode(
    frame: pd.DataFrame,
    findings: Sequence[Variable],
    schema: Schema | None = None,
    typed: Callable[[], pd.DataFrame] | None = None,
) -> Encoded:
    """Raw cases as evidence. `mapping.as_cases` matches the columns, with `schema` and `typed`."""
    cases = as_cases(frame, findings, schema, typed)
    cases = _with_derived(cases, findings)
    series = dict(cases.frame.items())
    shape = (len(findings), len(frame))
    states = np.full(shape, UNKNOWN, np.int16)
    unusable, outside, rare = np.zeros((3, *shape), bool)
    numbers = np.zeros(shape)  # the rows of labels are never touched, and so take no memory
    likelihoods = {}

    def read(place: int) -> None:
        finding = findings[place]
        codes, cells = distinct_cells(series[finding.name])
        found = (_read_numbers if finding.is_number else _read_labels)(cells, finding)
        recode(codes, np.append(found.states, np.int16(UNKNOWN)), states[place])
        if finding.is_number:
            recode(codes, np.append(found.numbers, np.nan), numbers[place])
        if found.likelihoods:
            table = np.ones((len(cells) + 1, finding.size))
            table[list(found.likelihoods)] = list(found.likelihoods.values())
            likelihoods[place] = table[codes]
        for flags, out in ((found.unusable, unusable), (found.out_of_range, outside), (found.rare, rare)):
            if flags.any():
                out[place] = np.append(flags, False)[codes]

    present = [place for place, finding in enumerate(findings) if finding.usable and finding.name in series]
    parallel_map(read, present, spread=len(frame) > 50_000)
    absent = tuple(finding.name for finding in findings if finding.usable and finding.name not in series)
    evidence = Evidence(np.ascontiguousarray(states.T), numbers.T, dict(sorted(likelihoods.items())))
    return Encoded(evidence, unusable.T, outside.T, rare.T, absent, cases)


def _with_derived(cases: Cases, findings: Sequence[Variable]) -> Cases:
    if not any(finding.formula for finding in findings):
        return cases
    series = dict(cases.frame.items())
    series |= dict(worked_out(findings, series))
    added = {name: name for name in series if name not in cases.columns}
    notices = [Notice("derived", f"Worked out {named(list(added), 10)}.")] * bool(added)
    return Cases(pd.DataFrame(series, copy=False), cases.columns | added, cases.notices + notices)


class _Cells(NamedTuple):
    """What each of a column's distinct cells says."""

    states: States
    numbers: NDArray[np.float64]
    unusable: NDArray[np.bool_]
    out_of_range: NDArray[np.bool_]
    likelihoods: dict[int, NDArray[np.float64]]  # of the bounds that allow several states
    rare: NDArray[np.bool_] = np.zeros(0, bool)


def _read_numbers(cells: NDArray[Any], finding: Variable) -> _Cells:
    numbers, stray = read_numbers(cells, finding.gap_codes, finding.measure)
    low, high = finding.span or (-np.inf, np.inf)
    found = _Cells(finding.intervals(numbers), numbers, stray, (numbers < low) | (numbers > high), {})
    for cell, text in enumerate(map(cell_text, cells) if cells.dtype.kind == "O" else ()):
        if parse_number(text) is not None:
            continue
        if (state := finding.interval_named(text)) is not None:
            found.states[cell], numbers[cell], stray[cell], found.out_of_range[cell] = (
                state,
                np.nan,
                False,
                False,
            )
        elif not np.isnan(numbers[cell]) and (value := parse_value(text)) and value.bound:
            value = value.in_unit_of(finding.measure)
            found.out_of_range[cell] = not low <= value.limit <= high
            if (beyond := finding.beyond(value)) is not None:
                found.states[cell], numbers[cell], found.out_of_range[cell] = UNCERTAIN, np.nan, False
                found.likelihoods[cell] = beyond
    return found


def _read_labels(cells: NDArray[Any], finding: Variable) -> _Cells:
    texts = read_labels(cells, finding.gap_codes)
    found = [finding.state_of(text) if text else UNKNOWN for text in texts]
    bad = [state is None and text.lower() not in GAP_WORDS for state, text in zip(found, texts, strict=True)]
    states = np.array([UNKNOWN if state is None else state for state in found], np.int16)
    rare = np.array([is_bad and finding.is_rare(text) for is_bad, text in zip(bad, texts, strict=True)], bool)
    states[rare] = len(finding.labels) - 1
    return _Cells(states, np.empty(0), np.array(bad, bool) & ~rare, np.zeros(len(cells), bool), {}, rare)
