"""Learn a CCBN: find each variable's candidates, join them in a skeleton, and search it."""

from functools import partial

import numpy as np

from workbench.core.learning.ccbn.consistency import eliminate, uncertainty
from workbench.core.learning.ccbn.interactions import interacting_pairs
from workbench.core.learning.ccbn.restarts import Run, search, search_with_restarts
from workbench.core.learning.ccbn.search_graph import arc_list
from workbench.core.learning.ccbn.space import SearchSpace
from workbench.core.learning.coded import Coded
from workbench.core.learning.counting import Ints
from workbench.core.learning.settings import CCBNSettings
from workbench.core.learning.trace import SearchTrace, Structure
from workbench.core.model.model import Member
from workbench.core.progress import SILENT, Progress


def learn_ccbn(
    coded: Coded, settings: CCBNSettings, progress: Progress, *, augmented: bool = False
) -> Structure:
    """One network. If `augmented`, the outcome is a parent of every finding that the constraints allow."""
    assert settings.delta != "auto"
    kept = [
        coded.index[name] for name in settings.kept if coded.index.get(name, coded.outcome) != coded.outcome
    ]
    candidates, contribution = eliminate(
        coded, settings.delta, kept, progress.part(0, 0.4, "Finding candidates")
    )
    skeleton = candidates | candidates.T if settings.strategy == "or" else candidates & candidates.T
    skeleton[coded.outcome, kept] = skeleton[kept, coded.outcome] = True
    space = SearchSpace(coded, settings, skeleton)
    if augmented:
        space.required += [(coded.outcome, finding) for finding in range(coded.outcome)]

    best, steps = search_with_restarts(space, settings, progress.part(0.4, 0.95, "Searching"))
    rescued: list[tuple[int, int]] = []
    if settings.lookahead > 1:
        best, rescued = _try_interactions(space, best, settings, progress.part(0.95, 1, "Trying pairs"))
        if rescued:
            steps.append(best.steps)

    trace = SearchTrace(
        delta=settings.delta,
        ranking=partial(uncertainty, coded, SILENT),
        contribution=contribution,
        candidates=candidates,
        skeleton=space.skeleton,
        rescued=tuple(rescued),
        steps=tuple(map(tuple, steps)),
        score=best.score,
    )
    return Structure((Member(coded.variables, (space.network(best.graph.arcs),)),), trace)


def _try_interactions(
    space: SearchSpace, best: Run, settings: CCBNSettings, progress: Progress
) -> tuple[Run, list[tuple[int, int]]]:
    """Search on from each interacting pair as the outcome's parents, and keep a pair that wins clearly."""
    coded, outcome = space.coded, space.coded.outcome
    pairs, margin = coded.cached(
        ("pairs", space.criterion), lambda: interacting_pairs(coded, space.criterion, progress)
    )
    rescued = []
    for pair in pairs:
        before = space.skeleton.copy()
        space.skeleton[outcome, pair] = space.skeleton[pair, outcome] = True
        arcs: Ints = arc_list(best.graph)
        start = space.graph(
            np.concatenate(([(finding, outcome) for finding in pair], arcs[arcs[:, 1] != outcome], arcs))
        )
        run = search(space, start, settings, progress.mute())
        if run.score > best.score + margin:
            best = run
            rescued.append(pair)
        else:
            space.skeleton = before
    return best, rescued
