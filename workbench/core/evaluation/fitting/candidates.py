"""The candidate classifiers: the network learners, the papers' plain searches, and scikit-learn's rivals."""

from dataclasses import dataclass

from workbench.core.errors import WorkbenchError
from workbench.core.learning.settings import LEARNERS, Settings, make_settings

# CCBN's search over all pairs, by its depth of look-ahead.
_PLAIN_SEARCHES = {"hill_climbing": ("Hill climbing", 1), "lookahead": ("Look-ahead", 2)}
RIVALS = {
    "logistic": "Logistic regression",
    "tree": "Decision tree",
    "forest": "Random forest",
    "nearest": "Nearest neighbour",
    "svm": "Linear SVM",
}
CANDIDATES = (
    {name: kind.title for name, kind in LEARNERS.items()}
    | {name: title for name, (title, _) in _PLAIN_SEARCHES.items()}
    | RIVALS
)


@dataclass(frozen=True)
class Candidate:
    key: str
    title: str
    settings: Settings | None  # None for a rival, which `key` names
    column: str | None = None  # that holds it, if it is an existing score


def candidate(name: str, base: Settings | None = None) -> Candidate:
    """A candidate by name. `base` is used whole if it is that learner's; else it lends what is shared."""
    if name not in CANDIDATES:
        raise WorkbenchError(f"There is no learner '{name}'. Choose from {', '.join(CANDIDATES)}.")
    if name in RIVALS:
        return Candidate(name, RIVALS[name], None)
    if base is not None and base.learner == name:
        return Candidate(name, base.title, base)
    values = {} if base is None else {field: getattr(base, field) for field in Settings.__struct_fields__}
    if name not in _PLAIN_SEARCHES:
        return Candidate(name, CANDIDATES[name], make_settings(name, values))
    title, depth = _PLAIN_SEARCHES[name]
    values |= {"delta": 0.0, "lookahead": depth, "start": "naive_bayes", "restarts": 1}
    return Candidate(name, title, make_settings("ccbn", values))
