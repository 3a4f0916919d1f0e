"""From a diagnosis to the rows of its charts."""

from collections.abc import Container

from workbench.core.data.cells import cell_text
from workbench.core.diagnosis.next_tests import NextTest
from workbench.core.diagnosis.result import Diagnosis
from workbench.core.phrases import counted
from workbench.core.report.diagnosis import sentences
from workbench.core.report.wording import percent, percent_range
from workbench.ui.pages.diagnose.rows import OutcomeRow, ReasonRow, ResultRow, Row, TestRow

# A slight effect looks slight, and a decisive one does not flatten the rest.
_LEAST_SCALE, _MOST_SCALE = 1.0, 7.0
_WORTH_PRINTING = 0.001  # bits


def outcome_rows(diagnosis: Diagnosis, pinned: Diagnosis | None = None) -> list[Row]:
    longest = tuple(sorted(diagnosis.probabilities, key=len)[-3:])
    return [
        OutcomeRow(
            key=label,
            label=label,
            marked=label == diagnosis.outcome,
            state=diagnosis.model.classes.index(label),
            probability=diagnosis.probabilities[label],
            before=diagnosis.prevalence[label],
            pinned=pinned.probabilities[label] if pinned else None,
            labels=longest,
            tip=f"{label}: {percent(diagnosis.probabilities[label])}\n"
            f"The tick is the prevalence, {percent(diagnosis.prevalence[label])}.\nClick for its reasons.",
        )
        for label in diagnosis.ranked
    ]


def reason_rows(diagnosis: Diagnosis, most: int | None = None) -> list[Row]:
    """A finding whose being measured matters gets a second row for that."""
    weights = [abs(part.weight) for influence in diagnosis.influences for part in influence.parts]
    scale = min(max([_LEAST_SCALE, *weights]), _MOST_SCALE)
    classes = diagnosis.model.classes
    state = classes.index(diagnosis.outcome)
    sides = 1 - state if len(classes) == 2 else None, state
    rows: list[Row] = []
    for influence in diagnosis.influences[:most]:
        key, label, tip = influence.finding, influence.title, sentences.reason(diagnosis, influence)
        rows += [
            ReasonRow(key=key, label=label, tip=tip, value=value, part=part, scale=scale, sides=sides)
            for value, part in zip((influence.value, ""), influence.parts, strict=False)
        ]
    return rows


def next_rows(diagnosis: Diagnosis, most: int, opened: Container[str] | None = None) -> list[Row]:
    """The best tests. Those in `opened` list their results; with None, the rows are for paper."""
    least = _WORTH_PRINTING if opened is None else 0
    useful = [test for test in diagnosis.next_tests if test.information > least]
    best = max((test.value for test in useful if test.cost), default=1.0)
    priced = any(test.cost != 1 for test in useful)
    rows: list[Row] = []
    for test in useful[:most]:
        results = _result_rows(diagnosis, test)
        lines = [f"{row.label} ({percent(row.chance)} likely): {percent(row.after)}" for row in results[:20]]
        heading = (
            f"The probability of {sentences.outcome_phrase(diagnosis)} after each result of {test.title}:"
        )
        is_open = None if opened is None else test.finding in opened
        rows.append(
            TestRow(
                key=test.finding,
                label=f"{test.title} (cost {cell_text(test.cost)})" if priced else test.title,
                tip="\n".join([heading, *lines]),
                information=test.information,
                share=min(1.0, test.value / best),
                reach=percent_range(*test.reach(diagnosis.outcome)),
                is_open=is_open,
            )
        )
        rows += results if is_open else []
    if opened is not None and len(useful) > most:
        rows.append(Row(label=f"{counted(len(useful) - most, 'other finding')} would tell less."))
    return rows


def _result_rows(diagnosis: Diagnosis, test: NextTest) -> list[ResultRow]:
    """Among many outcomes, a result says which would then lead."""
    rows = []
    for result in test.results:
        after = result.probabilities
        leader = max(after, key=after.__getitem__)
        turns = len(after) > 2 and leader != diagnosis.outcome
        label = f"{result.label} ('{leader}' leads, {percent(after[leader])})" if turns else result.label
        rows.append(
            ResultRow(
                key=test.finding, label=label, tip=label, chance=result.chance, after=after[diagnosis.outcome]
            )
        )
    return rows
