"""Naive Bayes, TAN and AODE, with Laplace smoothing."""

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.learning.coded import Coded
from workbench.core.learning.settings import Settings
from workbench.core.learning.trace import Structure
from workbench.core.model.model import Member
from workbench.core.model.network import Network
from workbench.core.model.pooling import Pooling
from workbench.core.parallel import parallel_map
from workbench.core.progress import Progress

MAX_AODE_FINDINGS = 300  # it holds a table for every pair


def learn_naive_bayes(coded: Coded, _settings: Settings, progress: Progress) -> Structure:
    return Structure((_member(coded, [None] * coded.outcome, progress),))


def learn_tan(coded: Coded, _settings: Settings, progress: Progress) -> Structure:
    by_outcome = coded.information(progress.part(0, 0.8, "Weighing pairs"), by_outcome=True)
    information = np.tensordot(coded.variables[-1].counts, by_outcome, 1)[:-1, :-1].astype(float)
    return Structure((_member(coded, spanning_tree(information), progress.part(0.8, 1)),))


def learn_aode(coded: Coded, _settings: Settings, progress: Progress) -> Structure:
    n = coded.outcome
    if n > MAX_AODE_FINDINGS:
        raise WorkbenchError(
            f"AODE takes at most {MAX_AODE_FINDINGS} usable findings, and this table has {n:,}."
        )

    def member(shared: int) -> Member:
        parents = [None if finding == shared else shared for finding in range(n)]
        return _member(coded, parents, progress.mute(), coded.variables[shared].display_name)

    members = tuple(parallel_map(member, range(max(n, 1)), progress, spread=coded.rows > 50_000))
    return Structure(members, pooling=Pooling(rule="mixture", weights=(1 / len(members),) * len(members)))


def spanning_tree(weights: Floats, root: int = 0) -> list[int | None]:
    """Each node's parent in the heaviest tree, by Prim's rule."""
    parents: list[int | None] = [None] * len(weights)
    if parents:
        outside = np.arange(len(weights)) != root
        nearest, links = np.full(len(weights), root), weights[root].copy()
        while outside.any():
            node = int(np.argmax(np.where(outside, links, -np.inf)))
            parents[node], outside[node] = int(nearest[node]), False
            closer = weights[node] > links
            nearest[closer], links[closer] = node, weights[node, closer]
    return parents


def _member(coded: Coded, parents: list[int | None], progress: Progress, name: str = "") -> Member:
    """A network with the outcome as a parent of every finding, beside at most one other."""
    outcome = coded.outcome
    families = [[outcome] if parent is None else [parent, outcome] for parent in parents] + [[]]
    large = coded.rows > 50_000
    tables = parallel_map(
        lambda family: coded.table(*family, 1.0), enumerate(families), progress, spread=large
    )
    return Member(coded.variables, (Network(tuple(tables)),), name)
