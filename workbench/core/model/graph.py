"""A model as a graph to look at: weighted links, and the part of them that is near the outcome."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from workbench.core.data.variable import Variable
from workbench.core.model.added_tests import with_test_nodes
from workbench.core.model.model import Member, Model
from workbench.core.model.strength import member_strengths, supported_strengths
from workbench.core.progress import SILENT, Progress

WHOLE_UP_TO = 40  # linked nodes that can be read all at once
NEAR = 24  # nodes in the neighbourhood of a larger graph


@dataclass(frozen=True)
class Link:
    parent: str
    child: str
    strength: float  # bits; in a consensus, the mean over the members
    share: float | None = None  # in a consensus, the share of members that link the pair
    direction: float | None = None  # where the members are resamples, the share of those that point this way

    @property
    def pair(self) -> tuple[str, str]:
        return self.parent, self.child


@dataclass(frozen=True, eq=False)
class Graph:
    variables: dict[str, Variable]  # every finding, linked or not, and the outcome
    outcome: str
    links: tuple[Link, ...]  # strongest first
    directed: bool = True
    positions: dict[str, tuple[float, float]] = field(default_factory=dict)
    is_consensus: bool = False

    @cached_property
    def neighbours(self) -> dict[str, list[str]]:
        """For each node, those it is linked with, strongest first."""
        found: dict[str, list[str]] = {}
        for link in self.links:
            found.setdefault(link.parent, []).append(link.child)
            found.setdefault(link.child, []).append(link.parent)
        return {name: list(dict.fromkeys(found[name])) if name in found else [] for name in self.variables}

    @cached_property
    def blanket(self) -> list[str]:
        """The outcome's Markov blanket: its parents and children, then its children's other parents."""
        near = self.neighbours[self.outcome]
        if not self.directed:
            return near
        children = {link.child for link in self.links if link.parent == self.outcome}
        spouses = [link.parent for link in self.links if link.child in children]
        return [name for name in dict.fromkeys(near + spouses) if name != self.outcome]

    @cached_property
    def linked(self) -> list[str]:
        """The outcome, its blanket, then all else that a path joins to it, nearest first."""
        order = [self.outcome, *self.blanket]
        seen = set(order)
        for name in order:
            fresh = [other for other in self.neighbours[name] if other not in seen]
            seen.update(fresh)
            order += fresh
        return order

    @cached_property
    def unlinked(self) -> list[str]:
        linked = set(self.linked)
        return [name for name, each in self.variables.items() if name not in linked and not each.auxiliary]

    def neighbourhood(self, most: int = NEAR) -> list[str]:
        """The nodes to open on. A small blanket is filled up with what lies next to it."""
        return self.linked[: min(most, max(len(self.blanket) + 1, most // 2))]

    def opening(self) -> list[str]:
        """All that is linked if that can be read at once, else the neighbourhood."""
        return self.linked if len(self.linked) <= WHOLE_UP_TO else self.neighbourhood()

    def among(self, names: Iterable[str]) -> list[Link]:
        inside = set(names)
        return [link for link in self.links if link.parent in inside and link.child in inside]

    def shared_by(self, least: float) -> "Graph":
        """A consensus without the links that fewer than this share of the members have."""
        return replace(self, links=tuple(link for link in self.links if (link.share or 1) >= least - 1e-9))


def model_graph(model: Model, progress: Progress = SILENT) -> Graph:
    """Any model as one graph: a network, the union of a multinet's parts, or a committee's consensus."""
    model = with_test_nodes(model)
    return member_graph(model, model.members[0]) if len(model.members) == 1 else consensus(model, progress)


def member_graph(model: Model, member: Member) -> Graph:
    names = [variable.name for variable in member.variables]
    links = [Link(names[a], names[b], bits) for (a, b), bits in member_strengths(member).items()]
    variables = _variables(model) | {variable.name: variable for variable in member.variables}
    links.sort(key=lambda link: -link.strength)
    return Graph(variables, model.outcome.name, tuple(links), positions=model.card.positions)


def consensus(model: Model, progress: Progress = SILENT) -> Graph:
    """One link for each pair that a member joins on evidence, pointing as most do, and with no cycle."""
    voters: dict[tuple[str, str], set[int]] = defaultdict(set)
    bits: dict[frozenset[str], float] = defaultdict(float)
    hidden = {finding.name for finding in model.findings if finding.auxiliary}  # one member's own
    for number, member in enumerate(model.members):
        progress()
        for pair, strength in supported_strengths(model, member).items():
            if hidden.isdisjoint(pair):
                voters[pair].add(number)
                bits[frozenset(pair)] += strength
    count, links = len(model.members), {}
    for (parent, child), forward in sorted(voters.items(), key=lambda votes: -len(votes[1])):
        key = frozenset((parent, child))
        if key not in links:
            either = forward | voters.get((child, parent), set())
            links[key] = Link(parent, child, bits[key] / count, len(either) / count)
    pairs = without_cycles(link.pair for link in links.values())  # those with most votes are set first
    turned = (replace(link, parent=a, child=b) for link, (a, b) in zip(links.values(), pairs, strict=True))
    ordered = sorted(turned, key=lambda link: (-(link.share or 0), -link.strength))
    return Graph(_variables(model), model.outcome.name, tuple(ordered), is_consensus=True)


def without_cycles(arcs: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """The arcs, each turned round if it would close a cycle with those before it."""
    below: dict[str, set[str]] = {}  # each node, and all that descend from it
    kept = []
    for arc in arcs:
        for name in arc:
            below.setdefault(name, {name})
        parent, child = arc[::-1] if arc[0] in below[arc[1]] else arc
        if child not in below[parent]:
            for descendants in below.values():
                if parent in descendants:
                    descendants |= below[child]
        kept.append((parent, child))
    return kept


def legible_share(graph: Graph) -> float:
    """The least share of members that leaves few enough links to read, and some to the outcome."""
    shares = [link.share for link in graph.links if link.share is not None]
    if not shares:
        return 0.0
    room = 2 * len(graph.linked)
    too_common = shares[room] if len(shares) > room else 0.0
    least = min((share for share in shares if share > too_common), default=shares[0])
    return min(least, next((link.share or 0 for link in graph.links if graph.outcome in link.pair), 1.0))


def _variables(model: Model) -> dict[str, Variable]:
    return {variable.name: variable for variable in (*model.findings, model.outcome)}
