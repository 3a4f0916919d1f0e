"""A diagnosis in plain sentences. They speak of evidence, never of causes."""

from workbench.core.diagnosis.influences import Influence
from workbench.core.diagnosis.next_tests import DEFAULT_COST, NextTest
from workbench.core.diagnosis.result import Diagnosis
from workbench.core.phrases import listed
from workbench.core.report.wording import LOCAL_PREVALENCE, percent, percent_range

_SLIGHT = 0.02  # a weight that changes the odds by a fiftieth
WHAT_IF = "This is a what-if: some findings differ from those of the pinned case."


def outcome_phrase(diagnosis: Diagnosis, label: str | None = None) -> str:
    return f"{diagnosis.model.outcome.display_name} = {diagnosis.outcome if label is None else label}"


def why(diagnosis: Diagnosis) -> str:
    """One sentence: the strongest finding on each side."""
    if not diagnosis.influences:
        return "No findings are entered yet, so the answer is the prevalence."
    outcome = outcome_phrase(diagnosis)
    pro = next((i for i in diagnosis.influences if i.weight >= _SLIGHT), None)
    con = next((i for i in diagnosis.influences if i.weight <= -_SLIGHT), None)
    if pro and con:
        return f"The strongest evidence for {outcome} is {pro.phrase}; against it, {con.phrase}."
    if only := pro or con:
        side = "for" if pro else "against"
        instead = (
            f"without it the probability would be {percent(only.without)}"
            if len(only.parts) == 1
            else f"with its result unknown the probability would be {percent(only.parts[0].without)}"
        )
        return f"The strongest evidence {side} {outcome} is {only.phrase}; {instead}."
    return f"No single value, given the others, counts much for or against {outcome}."


def reason(diagnosis: Diagnosis, influence: Influence) -> str:
    """One finding's effect, with that of having been measured set apart."""
    now, without = percent(diagnosis.probabilities[diagnosis.outcome]), percent(influence.without)
    outcome = outcome_phrase(diagnosis)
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
        return "Every finding that the model can use is entered."
    best = diagnosis.next_tests[0]
    if not best.information:
        return "No single further finding would change the answer."
    low, high = map(percent, best.reach(diagnosis.outcome))
    outcome = outcome_phrase(diagnosis)
    effect = (
        f"would leave {outcome} at {low}"
        if low == high
        else f"could put {outcome} anywhere from {low} to {high}"
    )
    priced = " for its cost" if any(test.cost != DEFAULT_COST for test in diagnosis.next_tests) else ""
    return f"{best.title} would tell most{priced}. It {effect}."


def cautions(diagnosis: Diagnosis, but: str | None = None) -> list[str]:
    """Several values out of range make one sentence. `but` names a finding to leave out."""
    outside = [caution for caution in diagnosis.cautions if caution.column not in (None, but)]
    others = [caution.message for caution in diagnosis.cautions if caution.column is None]
    if len(outside) < 2:
        return [*(caution.message for caution in outside), *others]
    titles = {influence.finding: influence.title for influence in diagnosis.influences}
    names = listed([titles[caution.column or ""] for caution in outside])
    return [f"{names} are outside the training range. Check the values and their units.", *others]


def next_test(diagnosis: Diagnosis, test: NextTest) -> str:
    return f"{test.title}: {percent_range(*test.reach(diagnosis.outcome))}, depending on the result"


def disagreement(diagnosis: Diagnosis) -> str:
    if (spread := diagnosis.disagreement) is None or not diagnosis.findings:
        return ""
    return (
        f"How far the {spread.members} members disagree: most put {outcome_phrase(diagnosis)} at "
        f"{percent_range(spread.low, spread.high)}. This is not a confidence interval."
    )


def decision(diagnosis: Diagnosis) -> str:
    """Only where a threshold is saved, as the prediction may then differ from the likeliest outcome."""
    positive, threshold = diagnosis.model.card.positive, diagnosis.model.card.threshold
    if threshold is None or positive is None:
        return ""
    side = "reaches" if diagnosis.predicted == positive else "is below"
    return (
        f"The model predicts {outcome_phrase(diagnosis, diagnosis.predicted)}: the probability of "
        f"'{positive}' {side} its threshold of {percent(threshold)}."
    )


def remarks(diagnosis: Diagnosis) -> list[str]:
    """What belongs beside the probabilities, but is no warning."""
    texts = (decision(diagnosis), disagreement(diagnosis), LOCAL_PREVALENCE * diagnosis.local_prevalence)
    return [text for text in texts if text]
