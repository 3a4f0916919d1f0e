"""Expert knowledge: arcs that must or must not appear, kept findings, and tiers."""

from collections.abc import Collection
from graphlib import CycleError, TopologicalSorter

import numpy as np
from numpy.typing import NDArray

from workbench.core.errors import WorkbenchError
from workbench.core.learning.settings import MONOTONE, Settings

_SEARCHES = ("ccbn", "committee", "annealing")  # the learners that choose their arcs freely


def check_constraints(settings: Settings, names: Collection[str]) -> None:
    """Refuse constraints that name an unknown column, contradict each other or make a cycle."""
    arcs = (*settings.required_arcs, *settings.forbidden_arcs)
    tiered = [name for tier in settings.tiers for name in tier]
    rising, falling = (getattr(settings, name, ()) for name in MONOTONE)
    for name in (*(name for arc in arcs for name in arc), *settings.kept, *tiered, *rising, *falling):
        if name not in names:
            raise WorkbenchError(f"A constraint names '{name}', which is neither a finding nor the outcome.")
    if both := [name for name in rising if name in falling]:
        raise WorkbenchError(f"The risk cannot be both increasing and decreasing in '{both[0]}'.")
    for parent, child in arcs:
        if parent == child:
            raise WorkbenchError(f"An arc cannot run from '{parent}' to itself.")
    tier = tier_numbers(settings)
    for number, members in enumerate(settings.tiers):
        for name in members:
            if tier[name] != number:
                raise WorkbenchError(
                    f"'{name}' cannot be in both tier {number + 1} and tier {tier[name] + 1}."
                )
    order: TopologicalSorter[str] = TopologicalSorter()
    for parent, child in settings.required_arcs:
        if (parent, child) in settings.forbidden_arcs:
            raise WorkbenchError(f"The arc {parent} → {child} cannot be both required and forbidden.")
        if parent in tier and child in tier and tier[parent] > tier[child]:
            raise WorkbenchError(
                f"The required arc {parent} → {child} runs backward, "
                f"from tier {tier[parent] + 1} to tier {tier[child] + 1}."
            )
        order.add(child, parent)
    try:
        order.prepare()
    except CycleError as error:
        raise WorkbenchError(f"The required arcs make a cycle: {' → '.join(error.args[1])}.") from error
    most = getattr(settings, "max_parents", None)
    for child in dict.fromkeys(child for _, child in settings.required_arcs):
        needed = len({arc for arc in settings.required_arcs if arc[1] == child})
        if most is not None and needed > most:
            raise WorkbenchError(f"'{child}' has {needed} required parents, but max_parents is {most}.")


def not_applied(settings: Settings) -> list[str]:
    """A sentence for each kind of constraint that this learner ignores."""
    if settings.learner in _SEARCHES:
        return []
    ignored = []
    if settings.required_arcs or settings.forbidden_arcs:
        ignored.append(f"Required and forbidden arcs do not apply to {settings.title}.")
    if settings.tiers and settings.learner == "fbc":
        ignored.append(
            "Tiers order FBC's findings, but the outcome's tier does not apply: it always comes first."
        )
    elif settings.tiers:
        ignored.append(f"Tiers do not apply to {settings.title}.")
    return ignored


def needed_names(settings: Settings) -> set[str]:
    """The variables that must be in the network, even where MDL finds no cut."""
    arcs = settings.required_arcs if settings.learner in _SEARCHES else ()
    return {*settings.kept, *(name for arc in arcs for name in arc)}


def tier_numbers(settings: Settings) -> dict[str, int]:
    return {name: number for number, tier in enumerate(settings.tiers) for name in tier}


def arcs_among(arcs: Collection[tuple[str, str]], index: dict[str, int]) -> list[tuple[int, int]]:
    """(parent, child) positions, for the arcs whose ends are both in use."""
    return [(index[a], index[b]) for a, b in dict.fromkeys(arcs) if a in index and b in index]


def permitted_arcs(settings: Settings, index: dict[str, int]) -> NDArray[np.bool_]:
    """Whether the constraints allow each arc, as [child, parent]."""
    permitted = ~np.eye(len(index), dtype=bool)
    if numbers := tier_numbers(settings):
        tiers = np.array([numbers.get(name, np.nan) for name in index])
        permitted &= ~(tiers[None, :] > tiers[:, None])
    for parent, child in arcs_among(settings.forbidden_arcs, index):
        permitted[child, parent] = False
    return permitted
