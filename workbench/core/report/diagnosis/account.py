"""The account of a diagnosis as a document, for the terminal, the clipboard and paper."""

from collections.abc import Iterator
from datetime import datetime

from workbench.core.diagnosis.differential import Differential
from workbench.core.diagnosis.influences import Part
from workbench.core.diagnosis.result import Diagnosis
from workbench.core.phrases import counted, listed
from workbench.core.report import model_card
from workbench.core.report.diagnosis import expert, sentences, templates
from workbench.core.report.diagnosis.cautions import cautions
from workbench.core.report.document.blocks import Block, Document, Heading, Paragraph, TextTable
from workbench.core.report.score.tables import points_table, ranges_table
from workbench.core.report.wording import DISCLAIMER, bits, odds_factor, percent, percent_range, time_text

_MOST_RANGES = 3
_MOST_LESSER = 200  # findings that are named beyond those in the table


def summary(
    diagnosis: Diagnosis,
    when: datetime,
    patient: str = "",
    pinned: Diagnosis | None = None,
    among: Differential | None = None,
) -> Document:
    """One sheet for a patient's notes: who, when, and the account with its longer lists cut short.

    A what-if is given the `pinned` case that it departs from, and one of several targets the differential
    that it is `among`.
    """
    heads = [f"Patient: {patient}"] * bool(patient) + [f"Time: {time_text(when)}"]
    blocks = [
        *map(Paragraph, heads),
        *([Paragraph(sentences.what_if_record(diagnosis, pinned), warning=True)] if pinned else []),
        Heading(sentences.answer(diagnosis)),
        *([expert.differential_table(among, 12), expert.tests_table(among, 3)] if among else []),
        *account(diagnosis, tests=0 if among else 3, outcomes=6, reasons=20),
    ]
    return Document("Diagnostic summary", blocks, one_page=True)


def account(
    diagnosis: Diagnosis,
    tests: int,
    outcomes: int | None = None,
    reasons: int | None = None,
    results: bool = False,
) -> Iterator[Block]:
    """The answer, its cautions, its reasons, what to ask next and the model, with at most so many of each."""
    yield _outcome_table(diagnosis, outcomes)
    yield from map(Paragraph, filter(None, [sentences.standing(diagnosis), *sentences.remarks(diagnosis)]))
    yield from (Paragraph(text, warning=True) for text in cautions(diagnosis, most=5))
    yield Paragraph(sentences.why(diagnosis))
    if diagnosis.influences and diagnosis.tally:
        yield points_table(diagnosis)
        if (ranges := ranges_table(diagnosis, _MOST_RANGES)).rows:
            yield ranges
    elif diagnosis.influences:
        yield _reason_table(diagnosis, reasons)
        if reasons is not None and (rest := [each.phrase for each in diagnosis.influences[reasons:]]):
            yield Paragraph(f"With less effect: {listed(rest, _MOST_LESSER)}.")
    if (table := _test_table(diagnosis, tests)).rows:
        yield table
        if results:
            yield _result_table(diagnosis, tests)
    yield Paragraph(model_card.brief(diagnosis.model))
    yield Paragraph(DISCLAIMER)


def _outcome_table(diagnosis: Diagnosis, most: int | None) -> TextTable:
    shown = list(dict.fromkeys([*diagnosis.ranked[:most], diagnosis.outcome]))
    now, before, ends = diagnosis.probabilities, diagnosis.prevalence, diagnosis.intervals
    others = len(now) - len(shown)
    return TextTable(
        f"Probability of {diagnosis.model.outcome.display_name}",
        ("Outcome", "Probability", *["95% interval"] * bool(ends), "Before findings"),
        [
            (
                label,
                percent(now[label]),
                *([percent_range(*ends[label])] if ends else []),
                percent(before[label]),
            )
            for label in shown
        ],
        note=f"Not shown: {counted(others, 'less likely outcome')}." if others else "",
        line="{0}: {1} (95% interval {2}; {3} before findings)" if ends else "{0}: {1} ({2} before findings)",
        bars=[now[label] for label in shown],
    )


def _reason_table(diagnosis: Diagnosis, most: int | None) -> TextTable:
    parts = [part for influence in diagnosis.influences[:most] for part in influence.parts]
    scale = weight_scale(diagnosis)
    return TextTable(
        f"Evidence for {sentences.outcome_phrase(diagnosis)}",
        ("Finding", "Weight", "Odds", "Without it", "Alone"),
        [(p.phrase, f"{p.weight:+.2f}", odds_factor(p.weight), percent(p.without), alone(p)) for p in parts],
        note=templates.ODDS_KEY,
        line="{0}: {2} ({3} without it)",
        bars=[max(-1, min(1, part.weight / scale)) for part in parts],
    )


def alone(part: Part) -> str:
    return "" if part.alone is None else odds_factor(part.alone)


def weight_scale(diagnosis: Diagnosis) -> float:
    """The weight that fills a bar. A slight effect looks slight, and a decisive one hides no other."""
    weights = [abs(part.weight) for influence in diagnosis.influences for part in influence.parts]
    return min(max([1.0, *weights]), 7.0)


def _test_table(diagnosis: Diagnosis, most: int) -> TextTable:
    return TextTable(
        "What to ask next",
        ("Finding", "Bits", "Could give"),
        [
            (sentences.test_title(diagnosis, test), bits(test.information), sentences.reach(diagnosis, test))
            for test in diagnosis.useful_tests[:most]
        ],
        note="Bits measure how much a test is expected to tell.",
        line="{0}: {2}, depending on the result",
    )


def _result_table(diagnosis: Diagnosis, tests: int) -> TextTable:
    """Each possible result of the best next tests, with its chance and the answer that it would give."""
    rows = [
        (
            "" if place else test.title,
            sentences.result_title(diagnosis, result),
            percent(result.chance),
            percent(result.probabilities[diagnosis.outcome]),
        )
        for test in diagnosis.useful_tests[:tests]
        for place, result in enumerate(test.results)
    ]
    header = ("Finding", "Result", "Chance", f"Then {diagnosis.outcome}")
    return TextTable("What each result would give", header, rows, labels=2)
