"""The sentences of a diagnosis, with their blanks in braces. The calculator page fills in the same ones."""

NO_FINDINGS = "No findings are entered yet, so the answer is the prevalence."
BOTH_SIDES = "The strongest evidence for {outcome} is {pro}; against it, {con}."
ONE_SIDE = (
    "The strongest evidence {side} {outcome} is {finding}; {lacking} the probability would be {without}."
)
NEITHER_SIDE = "No single value, given the others, counts much for or against {outcome}."
REPEATED = "Alone, {finding} tells most ({odds}); other findings repeat it."
ODDS_KEY = "×2 doubles the odds and ÷2 halves them, given the other findings. Alone is with no others."
NOT_USED = "not used"
ADDING_UP = "Start from the prevalence, {start}. Every 10 points double the odds, so {total} gives {now}."
ADDING_UP_ODDS = "The odds start at {start}. Every 10 points double them, so {total} gives {now}."

BASE = (
    "The base includes what the entered findings suggest of the unknown ones, so a finding can move the "
    "answer by more than its own points."
)
ALL_ENTERED = "Every finding that the model can use is entered."
NO_USEFUL_TEST = "No single further finding would change the answer."
TEST_LEAVES = "Most informative{priced}: {test}. It would leave {outcome} at {low}."
TEST_MOVES = "Most informative{priced}: {test}. It could put {outcome} anywhere from {low} to {high}."

DISAGREEMENT = (
    "How far the {members} members disagree: most put {outcome} at {range}. "
    "This is not a confidence interval."
)
DECISION = (
    "The model predicts {predicted}: the probability of '{positive}' {side} its threshold of {threshold}."
)

NOT_VALIDATED = "Not validated: this model's accuracy is unknown."
OUT_OF_RANGE = "{finding} is outside the training range, {range}. Check the value and its unit."
GAP_CODE = '{finding} counts as unknown: in the training table it stood for "not measured".'
UNUSUAL = "These findings are very unusual together, so the answer is less sure.{advice}"
FEW_PATIENTS = "This answer rests on few training patients: {cause}."
