"""From a diagnosis to the rows of its charts."""

from collections.abc import Callable, Container, Iterable, Sequence

from workbench.core.diagnosis.next_tests import NextTest, Result
from workbench.core.diagnosis.result import Diagnosis
from workbench.core.phrases import counted
from workbench.core.report.diagnosis import sentences, templates
from workbench.core.report.diagnosis.account import alone, weight_scale
from workbench.core.report.score.points import point_lines, signed, total_points
from workbench.core.report.wording import odds_factor, percent
from workbench.ui.pages.diagnose.rows import OutcomeRow, ReasonRow, ResultRow, Row, TestRow

MOST_TESTS = 25
TestWords = tuple[str, str, str, Iterable[ResultRow]]  # a test's label, tip, reach and results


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
            interval=diagnosis.intervals[label] if diagnosis.intervals else None,
            labels=longest,
            tip=f"{label}: {percent(diagnosis.probabilities[label])}\n"
            f"The tick is the prevalence, {percent(diagnosis.prevalence[label])}.\nClick for its reasons.",
        )
        for label in diagnosis.ranked
    ]


def _sides(diagnosis: Diagnosis) -> tuple[int | None, int]:
    classes = diagnosis.model.classes
    state = classes.index(diagnosis.outcome)
    rival = classes.index(diagnosis.tally.rival) if diagnosis.tally else None
    return 1 - state if len(classes) == 2 else rival, state


def reason_rows(diagnosis: Diagnosis) -> list[Row]:
    """A row for each finding, and a second where its having been measured matters."""
    scale, sides = weight_scale(diagnosis), _sides(diagnosis)
    return [
        ReasonRow(
            key=influence.finding,
            label="    that it was measured" if place else influence.title,
            value="" if place else influence.value,
            tip=sentences.reason(diagnosis, influence),
            figures=(part.phrase, odds_factor(part.weight), percent(part.without), alone(part))
            if diagnosis.uses(influence.finding)
            else (part.phrase, templates.NOT_USED, "", ""),
            length=max(-1, min(1, part.weight / scale)),
            sides=sides,
            minor=bool(place),
            marked=influence.repeated,
        )
        for influence in diagnosis.influences
        for place, part in enumerate(influence.parts)
    ]


def point_rows(diagnosis: Diagnosis) -> list[Row]:
    """A risk score's points for the patient, and their total."""
    if not diagnosis.influences:
        return []
    lines, total, sides = point_lines(diagnosis), total_points(diagnosis), _sides(diagnosis)
    scale = max(20, abs(total), *(abs(line.points) for line in lines))
    rows: list[Row] = [
        ReasonRow(
            key=line.influence.finding if line.influence else "",
            label=line.title,
            value=line.influence.value if line.influence else "",
            tip=sentences.reason(diagnosis, line.influence) if line.influence else line.title,
            figures=line.cells,
            length=line.points / scale,
            sides=sides,
            minor=line.influence is None,
            without=False,
            marked=line.repeated,
        )
        for line in lines
    ]
    answer = percent(diagnosis.probabilities[diagnosis.outcome])
    figures = "Total", signed(total), "", ""
    return [
        *rows,
        ReasonRow(
            label=f"Total, which gives {answer}",
            figures=figures,
            length=total / scale,
            sides=sides,
            total=True,
            without=False,
        ),
    ]


def next_rows(diagnosis: Diagnosis, opened: Container[str]) -> list[Row]:
    outcome = sentences.outcome_phrase(diagnosis)

    def words(test: NextTest) -> TestWords:
        results = [_result_row(diagnosis, test.finding, result) for result in test.results]
        lines = [f"{row.label} ({percent(row.chance)} likely): {percent(row.after)}" for row in results[:20]]
        tip = "\n".join([f"The probability of {outcome} after each result of {test.title}:", *lines])
        return sentences.test_title(diagnosis, test), tip, sentences.reach(diagnosis, test), results

    return best_tests(diagnosis.useful_tests, words, opened)


def best_tests(
    useful: Sequence[NextTest], words: Callable[[NextTest], TestWords], opened: Container[str]
) -> list[Row]:
    """A row for each of the best tests. Those in `opened` list their results."""
    best = max((test.value for test in useful if test.cost), default=1.0)
    rows: list[Row] = []
    for test in useful[:MOST_TESTS]:
        label, tip, reach, results = words(test)
        rows.append(
            TestRow(
                key=test.finding,
                label=label,
                tip=tip,
                information=test.information,
                share=min(1.0, test.value / best),
                reach=reach,
                is_open=test.finding in opened,
            )
        )
        rows += results if test.finding in opened else []
    if len(useful) > MOST_TESTS:
        rows.append(Row(label=f"{counted(len(useful) - MOST_TESTS, 'other finding')} would tell less."))
    return rows


def _result_row(diagnosis: Diagnosis, finding: str, result: Result) -> ResultRow:
    label, after = sentences.result_title(diagnosis, result), result.probabilities[diagnosis.outcome]
    return ResultRow(key=finding, label=label, tip=label, chance=result.chance, after=after)
