"""A diagnosis as text, to paste into a patient's notes."""

from datetime import datetime

from workbench.core.diagnosis.result import Diagnosis
from workbench.core.report import model_card as card
from workbench.core.report.diagnosis import sentences
from workbench.core.report.wording import DISCLAIMER, odds_factor, percent

_OUTCOMES, _TESTS = 5, 3


def summary(diagnosis: Diagnosis, when: datetime, patient: str = "", what_if: bool = False) -> str:
    """No line starts with a user's text, so none becomes a formula if it is pasted into a spreadsheet."""
    chances = [
        f"• {label}: {percent(diagnosis.probabilities[label])} "
        f"({percent(diagnosis.prevalence[label])} before findings)"
        for place, label in enumerate(diagnosis.ranked)
        if place < _OUTCOMES or label == diagnosis.outcome
    ]
    others = len(diagnosis.probabilities) - len(chances)
    findings = [
        f"• {part.phrase}: {odds_factor(part.weight)} ({percent(part.without)} without it)"
        for influence in diagnosis.influences
        for part in influence.parts
    ]
    tests = [f"• {sentences.next_test(diagnosis, t)}" for t in diagnosis.next_tests[:_TESTS] if t.information]
    blocks = [
        [f"Patient: {patient}"] * bool(patient)
        + [f"Time: {time_text(when)}"]
        + [sentences.WHAT_IF] * what_if,
        [f"Probability of {diagnosis.model.outcome.display_name}", *chances]
        + [f"• {others} less likely"] * bool(others),
        sentences.remarks(diagnosis) + [f"Caution: {caution.message}" for caution in diagnosis.cautions],
        [sentences.why(diagnosis)],
        findings
        and [f"Findings, and their effect on the odds of {sentences.outcome_phrase(diagnosis)}", *findings],
        tests and ["Most useful next", *tests],
        [card.brief(diagnosis.model), DISCLAIMER],
    ]
    return (
        "\n\n".join("\n".join(" ".join(line.split()) for line in block) for block in blocks if block) + "\n"
    )


def time_text(when: datetime) -> str:
    return f"{when.day} {when:%B %Y, %H:%M %Z}".strip()
