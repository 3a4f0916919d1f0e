"""A diagnosis in plain sentences. They speak of evidence, never of causes."""

from workbench.core.data.cells import cell_text
from workbench.core.diagnosis.influences import Influence
from workbench.core.diagnosis.next_tests import DEFAULT_COST, NextTest, Result
from workbench.core.diagnosis.result import Diagnosis
from workbench.core.model.model import Model
from workbench.core.phrases import listed
from workbench.core.report.diagnosis import templates
from workbench.core.report.wording import LOCAL_PREVALENCE, odds_factor, percent, percent_range

SLIGHT = 0.02  # a weight that changes the odds by a fiftieth


def outcome_phrase(diagnosis: Diagnosis, label: str | None = None) -> str:
    return diagnosis.model.outcome.phrase(diagnosis.outcome if label is None else label)


def answer(diagnosis: Diagnosis) -> str:
    return f"{outcome_phrase(diagnosis)}: {percent(diagnosis.probabilities[diagnosis.outcome])}"


def why(diagnosis: Diagnosis) -> str:
    """The strongest finding on each side, and any stronger one that the others repeat."""
    strongest = max(diagnosis.influences, key=lambda influence: abs(influence.alone), default=None)
    if strongest is None or not strongest.repeated:
        return _strongest(diagnosis)
    alone = templates.REPEATED.format(finding=strongest.phrase, odds=odds_factor(strongest.alone))
    return f"{_strongest(diagnosis)} {alone}"


def _strongest(diagnosis: Diagnosis) -> str:
    if not diagnosis.influences:
        return templates.NO_FINDINGS
    outcome = outcome_phrase(diagnosis)
    pro = next((i for i in diagnosis.influences if i.weight >= SLIGHT), None)
    con = next((i for i in diagnosis.influences if i.weight <= -SLIGHT), None)
    if pro and con:
        return templates.BOTH_SIDES.format(outcome=outcome, pro=pro.phrase, con=con.phrase)
    if only := pro or con:
        return templates.ONE_SIDE.format(
            side="for" if pro else "against",
            outcome=outcome,
            finding=only.phrase,
            lacking="without it" if len(only.parts) == 1 else "with its result unknown",
            without=percent(only.parts[0].without),
        )
    return templates.NEITHER_SIDE.format(outcome=outcome)


def reason(diagnosis: Diagnosis, influence: Influence) -> str:
    """One finding's effect, with that of having been measured set apart."""
    now, without = percent(diagnosis.probabilities[diagnosis.outcome]), percent(influence.without)
    outcome = outcome_phrase(diagnosis)
    if not diagnosis.uses(influence.finding):
        return f"This model leaves {influence.title} out. That does not show it to be irrelevant."
    if not influence.weight and not influence.measured_weight:
        return f"{influence.phrase} does not change the probability of {outcome}, given the other findings."
    if influence.if_measured is None or not influence.measured_weight:
        return f"{influence.phrase} takes the probability of {outcome} from {without} to {now}."
    return (
        f"Without {influence.title}, the probability of {outcome} is {without}. That it was measured at all "
        f"makes it {percent(influence.if_measured)}, and the result, {influence.value}, makes it {now}."
    )


def what_next(diagnosis: Diagnosis) -> str:
    if not diagnosis.next_tests:
        return templates.ALL_ENTERED
    best = diagnosis.next_tests[0]
    if not best.information:
        return templates.NO_USEFUL_TEST
    low, high = map(percent, best.reach(diagnosis.outcome))
    sentence, priced = (
        templates.TEST_LEAVES if low == high else templates.TEST_MOVES,
        " for its cost" * _priced(diagnosis),
    )
    return sentence.format(
        test=best.title, priced=priced, outcome=outcome_phrase(diagnosis), low=low, high=high
    )


def _priced(diagnosis: Diagnosis) -> bool:
    return any(test.cost != DEFAULT_COST for test in diagnosis.next_tests)


def test_title(diagnosis: Diagnosis, test: NextTest) -> str:
    return f"{test.title} (cost {cell_text(test.cost)})" if _priced(diagnosis) else test.title


def reach(diagnosis: Diagnosis, test: NextTest) -> str:
    return percent_range(*test.reach(diagnosis.outcome))


def result_title(diagnosis: Diagnosis, result: Result) -> str:
    """A result's label and, among many outcomes, which other would then lead."""
    after = result.probabilities
    leader = max(after, key=after.__getitem__)
    turns = len(after) > 2 and leader != diagnosis.outcome
    return f"{result.label} ('{leader}' leads, {percent(after[leader])})" if turns else result.label


def what_if(now: Diagnosis, pinned: Diagnosis, most: int = 4) -> str:
    """The findings that differ from the pinned case's, or "" if none does."""
    changes = [
        f"{now.model.findings[now.model.index[name]].display_name} from {before} to {after}"
        for name in pinned.findings | now.findings
        if (before := pinned.findings.get(name, "unknown")) != (after := now.findings.get(name, "unknown"))
    ]
    return f"What if: {listed(changes, most)}." if changes else ""


def what_if_record(now: Diagnosis, pinned: Diagnosis) -> str:
    """For a record: that these are not the patient's findings, every change, and the real answer."""
    own = percent(pinned.probabilities[now.outcome])
    real = f"With the patient's own findings, {outcome_phrase(now)} is {own}."
    return f"This is a what-if, not the patient's own answer. {what_if(now, pinned, 200)} {real}"


def standing(diagnosis: Diagnosis) -> str:
    """The warning that goes beside the answer of a model with no validation, else ""."""
    return "" if diagnosis.model.card.validation else templates.NOT_VALIDATED


def meant_for(model: Model) -> str:
    """Whom the model is for, as far as its card says."""
    card = model.card
    said = [f"For: {card.population.rstrip('.')}."] * bool(card.population)
    return " ".join(said + [f"Learned only from patients with {card.where}."] * bool(card.where))


def disagreement(diagnosis: Diagnosis) -> str:
    if (spread := diagnosis.disagreement) is None or not diagnosis.findings:
        return ""
    between = percent_range(spread.low, spread.high)
    return templates.DISAGREEMENT.format(
        members=spread.members, outcome=outcome_phrase(diagnosis), range=between
    )


def decision(diagnosis: Diagnosis) -> str:
    """The prediction, where a threshold is saved: only then can it differ from the likeliest outcome."""
    positive, threshold = diagnosis.model.card.positive, diagnosis.model.card.threshold
    if threshold is None or positive is None:
        return ""
    side = "reaches" if diagnosis.predicted == positive else "is below"
    predicted = outcome_phrase(diagnosis, diagnosis.predicted)
    return templates.DECISION.format(
        predicted=predicted, positive=positive, side=side, threshold=percent(threshold)
    )


def remarks(diagnosis: Diagnosis) -> list[str]:
    """The sentences that go beside the probabilities, other than cautions."""
    texts = (decision(diagnosis), disagreement(diagnosis), LOCAL_PREVALENCE * diagnosis.local_prevalence)
    return [text for text in texts if text]
