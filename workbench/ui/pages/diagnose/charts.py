"""From a diagnosis to the rows of its charts."""

from collections.abc import Container

from workbench.core.diagnosis.next_tests import Result
from workbench.core.diagnosis.result import Diagnosis
from workbench.core.phrases import counted
from workbench.core.report.diagnosis import sentences
from workbench.core.report.diagnosis.account import weight_scale
from workbench.core.report.wording import percent
from workbench.ui.pages.diagnose.rows import OutcomeRow, ReasonRow, ResultRow, Row, TestRow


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


def reason_rows(diagnosis: Diagnosis) -> list[Row]:
    """A row for each finding, and a second where its having been measured matters."""
    scale = weight_scale(diagnosis)
    classes = diagnosis.model.classes
    state = classes.index(diagnosis.outcome)
    sides = 1 - state if len(classes) == 2 else None, state
    rows: list[Row] = []
    for influence in diagnosis.influences:
        key, label, tip = influence.finding, influence.title, sentences.reason(diagnosis, influence)
        rows += [
            ReasonRow(
                key=key,
                label=label,
                tip=tip,
                value=value,
                part=part,
                scale=scale,
                sides=sides,
                marked=influence.repeated,
            )
            for value, part in zip((influence.value, ""), influence.parts, strict=False)
        ]
    return rows


def next_rows(diagnosis: Diagnosis, most: int, opened: Container[str]) -> list[Row]:
    """The best tests. Those in `opened` list their results."""
    useful, outcome = diagnosis.useful_tests, sentences.outcome_phrase(diagnosis)
    best = max((test.value for test in useful if test.cost), default=1.0)
    rows: list[Row] = []
    for test in useful[:most]:
        results = [_result_row(diagnosis, test.finding, result) for result in test.results]
        lines = [f"{row.label} ({percent(row.chance)} likely): {percent(row.after)}" for row in results[:20]]
        rows.append(
            TestRow(
                key=test.finding,
                label=sentences.test_title(diagnosis, test),
                tip="\n".join([f"The probability of {outcome} after each result of {test.title}:", *lines]),
                information=test.information,
                share=min(1.0, test.value / best),
                reach=sentences.reach(diagnosis, test),
                is_open=test.finding in opened,
            )
        )
        rows += results if test.finding in opened else []
    if len(useful) > most:
        rows.append(Row(label=f"{counted(len(useful) - most, 'other finding')} would tell less."))
    return rows


def _result_row(diagnosis: Diagnosis, finding: str, result: Result) -> ResultRow:
    label, after = sentences.result_title(diagnosis, result), result.probabilities[diagnosis.outcome]
    return ResultRow(key=finding, label=label, tip=label, chance=result.chance, after=after)
