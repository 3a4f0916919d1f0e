"""Find pairs of findings that tell the outcome only together, as in outcome = A xor B."""

import math

import numpy as np

from workbench.core.learning.coded import Coded
from workbench.core.learning.family_scores import new_scorer, score_neighbours
from workbench.core.parallel import parallel_map
from workbench.core.progress import Progress

MAX_PAIRED = 500  # findings, which make about 125,000 pairs
_MOST_PAIRS = 5
_ODDS = 100  # against a chance winner among all the pairs tried


def interacting_pairs(
    coded: Coded, criterion: int, progress: Progress
) -> tuple[list[tuple[int, int]], float]:
    """Pairs that, as the outcome's parents, clearly beat the sum of their parts; and the margin asked."""
    outcome, n = coded.outcome, len(coded.variables)

    def scores_with(parents: list[int], others: list[int]) -> np.ndarray:
        scores = np.full(n, -np.inf)
        score_neighbours(
            coded.data,
            new_scorer(criterion),
            outcome,
            np.array(parents, np.int64),
            np.array(others, np.int64),
            scores,
        )
        return scores

    alone = scores_with([], list(range(outcome)))
    tried = np.sort(np.argsort(-alone[:outcome], kind="stable")[:MAX_PAIRED]).tolist()
    if len(tried) < 2:
        return [], 0.0
    rows = parallel_map(
        lambda place: scores_with([tried[place]], tried[place + 1 :])[tried],
        range(len(tried)),
        progress,
        spread=coded.data.bits.size > 100_000,
    )
    single = np.maximum(alone[tried] - alone[outcome], 0)
    synergy = np.triu(np.array(rows) - alone[outcome] - single[:, None] - single, 1)
    margin = math.log(_ODDS * math.comb(len(tried), 2))
    winners = np.argwhere(synergy > margin)
    best_first = np.argsort(-synergy[synergy > margin], kind="stable")[:_MOST_PAIRS]
    return [(tried[a], tried[b]) for a, b in winners[best_first]], margin
