"""Search from several starts, and keep the best of what each found."""

from dataclasses import dataclass

import numpy as np

from workbench.core.learning.ccbn.search import climb
from workbench.core.learning.ccbn.search_graph import Graph, arc_list
from workbench.core.learning.ccbn.space import SearchSpace
from workbench.core.learning.settings import CCBNSettings
from workbench.core.progress import Progress

_REVERSED = 0.3  # the share of arcs that a later start reverses
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Run:
    graph: Graph
    steps: list[float]

    @property
    def score(self) -> float:
        return self.steps[-1]


def search(space: SearchSpace, graph: Graph, settings: CCBNSettings, progress: Progress) -> Run:
    with space.cache() as cache:
        steps = climb(space.coded.data, cache, graph, settings.beam_width, settings.lookahead, progress)
    return Run(graph, steps)


def search_with_restarts(
    space: SearchSpace, settings: CCBNSettings, progress: Progress
) -> tuple[Run, list[list[float]]]:
    """The best run, and the scores along each. The starts are as chosen, then empty, then perturbed."""
    rng, share = np.random.default_rng(settings.random_state), 1 / settings.restarts
    best = search(space, space.start(settings.start, rng), settings, progress.part(0, share))
    steps = [best.steps]
    for restart in range(1, settings.restarts):
        empty = restart == 1 and settings.start != "empty"
        start = space.start("empty", rng) if empty else _perturbed(space, best.graph, rng)
        run = search(space, start, settings, progress.part(restart * share, (restart + 1) * share))
        if (crossed := _crossover(space, best.graph, run.graph)) is not None:
            further = search(space, crossed, settings, progress.mute())
            if further.score > run.score + _ROUNDING:
                run = Run(further.graph, run.steps + further.steps)
        steps.append(run.steps)
        if run.score > best.score + _ROUNDING:
            best = run
    return best, steps


def _perturbed(space: SearchSpace, graph: Graph, rng: np.random.Generator) -> Graph:
    """The graph with some arcs reversed, since a search mostly sticks where a few point the wrong way."""
    arcs = rng.permutation(arc_list(graph))
    turned = int(np.ceil(_REVERSED * len(arcs)))
    return space.graph(np.concatenate((arcs[:turned, ::-1], arcs[turned:])))


def _crossover(space: SearchSpace, old: Graph, new: Graph) -> Graph | None:
    """The old graph with the new one's families where those score better; None if that is one of the two.

    The score is a sum over families, so a run that lost overall may still have mended one region.
    Families joined by a reversed arc must change together.
    """
    regions = np.arange(len(old.scores))
    for a, b in np.argwhere(old.arcs & new.arcs.T):
        regions[regions == regions[a]] = regions[b]
    gains = np.bincount(regions, new.scores - old.scores)[regions]
    if gains.max() <= _ROUNDING or gains.min() >= -_ROUNDING:
        return None
    arcs = np.where((gains > _ROUNDING)[:, None], new.arcs, old.arcs)
    return space.graph(np.argwhere(arcs)[:, ::-1])
