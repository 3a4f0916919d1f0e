"""The networks that a search may visit, and the graphs that it starts from."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.learning.ccbn.search_graph import Flags, Graph, ScoreCache, new_cache, new_graph
from workbench.core.learning.coded import Coded
from workbench.core.learning.constraints import arcs_among, permitted_arcs
from workbench.core.learning.counting import Ints
from workbench.core.learning.family_scores import CRITERIA, MAX_CELLS, MAX_PARENTS
from workbench.core.learning.settings import AnnealingSettings, CCBNSettings
from workbench.core.model.network import Network


class SearchSpace:
    """The arcs that a search may use: the skeleton's pairs, as far as the constraints permit."""

    def __init__(self, coded: Coded, settings: CCBNSettings | AnnealingSettings, skeleton: Flags) -> None:
        self.coded = coded
        self.skeleton = skeleton
        self.criterion = CRITERIA.index(settings.criterion)
        self.permitted = permitted_arcs(settings, coded.index)
        self.required = arcs_among(settings.required_arcs, coded.index)
        self._max_parents = settings.max_parents or MAX_PARENTS
        for parent, child in self.required:
            skeleton[parent, child] = skeleton[child, parent] = True
            family = [child, *(other for other, same in self.required if same == child)]
            if (cells := math.prod(coded.variables[node].size for node in family)) > MAX_CELLS:
                raise WorkbenchError(
                    f"The required parents of '{coded.variables[child].name}' would need a table of "
                    f"{cells:,} cells; the limit is {MAX_CELLS:,}."
                )

    def graph(self, arcs: Ints) -> Graph:
        """A graph of the required arcs, and as many of `arcs` as fit, the earlier first."""
        return new_graph(
            self.coded.data, self.skeleton & self.permitted, self.required, arcs, self._max_parents
        )

    def start(self, kind: str, rng: np.random.Generator) -> Graph:
        outcome = self.coded.outcome
        if kind == "random":
            # No more arcs than nodes: from a denser graph, most of the search goes on taking arcs out again.
            pairs = np.argwhere(np.triu(self.skeleton))
            count = rng.integers(min(len(pairs), outcome) + 1)
            return self.graph(rng.permuted(pairs[rng.choice(len(pairs), count, replace=False)], axis=1))
        arcs = [(outcome, finding) for finding in range(outcome if kind == "naive_bayes" else 0)]
        return self.graph(np.array(arcs, np.int64).reshape(-1, 2))

    @contextmanager
    def cache(self) -> Iterator[ScoreCache]:
        """Borrow the scores of earlier searches on these rows. Only one thread holds a cache at a time."""
        idle: list[ScoreCache] = self.coded.cached(("scores", self.criterion), list)
        try:
            cache = idle.pop()
        except IndexError:
            cache = new_cache(len(self.skeleton), self.criterion)
        try:
            yield cache
        finally:
            idle.append(cache)

    def network(self, arcs: Flags) -> Network:
        """The network with these [child, parent] arcs, and its probabilities."""
        return Network(tuple(self.coded.table(c, np.flatnonzero(row).tolist()) for c, row in enumerate(arcs)))
