"""A model made ready for the views, off the window's thread."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.core.data.variable import Variable
from workbench.core.learning.settings import Settings
from workbench.core.learning.trace import SearchTrace
from workbench.core.model.graph import Graph, Link, member_graph, model_graph
from workbench.core.model.inference.engine import log_priors
from workbench.core.model.model import Member, Model
from workbench.core.progress import Progress
from workbench.ui.pages.model.knowledge import card_settings
from workbench.ui.state.fit import Fit

MOST_PAIRS = 3000  # of a skeleton, which at δ = 0 holds every pair


@dataclass(frozen=True, eq=False)
class Shown:
    fit: Fit
    number: int | None  # the member on show, or None for a committee's consensus
    graph: Graph
    skeleton: Graph | None
    before: "Shown | None"  # the same learner's last model of this table, to mark what changed

    @property
    def model(self) -> Model:
        return self.fit.learned.model

    @property
    def member(self) -> Member | None:
        return None if self.number is None else self.model.members[self.number]

    @property
    def search(self) -> SearchTrace | None:
        trace = self.fit.learned.trace
        return trace if isinstance(trace, SearchTrace) and len(self.model.members) == 1 else None

    @cached_property
    def settings(self) -> Settings | None:
        """The settings that this model was learned with."""
        return self.fit.study.settings if self.fit.study else card_settings(self.model.card)

    @cached_property
    def places(self) -> dict[str, int]:
        """Each variable's row in the trace's arrays."""
        return {variable.name: place for place, variable in enumerate(self.variables)}

    @property
    def parts_by_size(self) -> list[int]:
        counts = self.model.outcome.counts
        return sorted(range(len(self.model.classes)), key=lambda part: -counts[part] if counts else 0)

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (self.member or self.model.members[0]).variables


def prepare(fit: Fit, number: int | None, last: Shown | None, progress: Progress) -> Shown:
    model, trace = fit.learned.model, fit.learned.trace
    number = 0 if len(model.members) == 1 else number if (number or 0) < len(model.members) else None
    graph = model_graph(model, progress) if number is None else member_graph(model, model.members[number])
    if model.score:
        log_priors(model)  # the curves need the engine, which is slow to build for a wide table
    has_skeleton = isinstance(trace, SearchTrace) and model.card.learner == "ccbn"
    shown = Shown(fit, number, graph, None, _before(fit, number, last))
    return replace(shown, skeleton=_skeleton(shown)) if has_skeleton else shown


def _before(fit: Fit, number: int | None, last: Shown | None) -> Shown | None:
    if last is None or last.number != number or fit.study is None or last.fit.study is None:
        return None
    if last.fit.study == fit.study:  # the same structure, now calibrated
        return last.before
    old, new = last.fit.study, fit.study
    alike = (old.schema.target, old.settings.learner) == (new.schema.target, new.settings.learner)
    # Without its rows, which a change of columns would otherwise keep alive.
    return replace(last, fit=Fit(replace(last.fit.learned, trace=None)), before=None) if alike else None


def _skeleton(shown: Shown) -> Graph:
    """Return the skeleton's graph; of very many pairs, the strongest, the outcome's and each node's best."""
    assert shown.search is not None
    skeleton, names = shown.search.skeleton, list(shown.places)
    strength = np.where(skeleton, shown.search.uncertainty, -1)
    drawn = skeleton.copy()
    if drawn.sum() > 2 * MOST_PAIRS:
        drawn[:] = False
        drawn.flat[np.argpartition(strength, -2 * MOST_PAIRS, axis=None)[-2 * MOST_PAIRS :]] = True
        drawn[-1] = drawn[np.arange(len(names)), strength.argmax(axis=1)] = True
    pairs = np.argwhere(np.triu((drawn | drawn.T) & skeleton, 1)).tolist()
    links = [Link(names[a], names[b], max(float(strength[a, b]), 0)) for a, b in pairs]
    links.sort(key=lambda link: -link.strength)
    return Graph(shown.graph.variables, shown.graph.outcome, tuple(links), directed=False)
