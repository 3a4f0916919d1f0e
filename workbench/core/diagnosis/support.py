"""Whether the answer rests on few training patients."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from workbench.core.data.variable import Variable
from workbench.core.diagnosis.adjusted import member_shares, positive_class
from workbench.core.diagnosis.caveats import Caveat
from workbench.core.diagnosis.findings import Entry
from workbench.core.diagnosis.influences import Influence
from workbench.core.model.model import Member, Model
from workbench.core.model.network import LEAF, Table, Tree

FEW_ALIKE = 10  # patients with a value, or behind a row of a table
FEW_WITH_OUTCOME = 20
FEW_IN_ALL = 100
SWAYING = 0.4  # a thin table matters if its finding changes the odds by about half
MOST_CHECKED = 16


# A count of training patients, and the findings or outcome whose values they share with the case.
Group = tuple[int, list[str]]
Known = Mapping[str, Entry]


def few_patients(
    model: Model, entries: Mapping[int, Entry], influences: Sequence[Influence], leading: int
) -> Caveat | None:
    """The smallest group of patients that the answer rests on, if small. `influences` are for `leading`."""
    outcome = model.classes[leading]
    known = {
        entry.variable.name: entry for entry in entries.values() if entry.variable.usable and entry.state >= 0
    }
    influences = [influence for influence in influences if influence.finding in known]
    if model.card.rows and (group := _thin_in_most_members(model, known, influences, leading)):
        count, names = group
        alike = tuple(known[name] for name in names if name in known)
        return Caveat("few_patients", alike, count, outcome if len(alike) < len(names) else None)
    # "Unlikely" rests on the patients who had the outcome as much as "likely" does.
    for state in (leading, positive_class(model)) if model.outcome.counts else ():
        if state is not None and (count := model.outcome.counts[state]) < FEW_WITH_OUTCOME:
            return Caveat("few_patients", patients=count, outcome=model.classes[state])
    if 0 < (patients := model.card.patients or model.card.rows) < FEW_IN_ALL:
        return Caveat("few_patients", patients=patients)
    return None


def _thin_in_most_members(
    model: Model, known: Known, influences: Sequence[Influence], leading: int
) -> Group | None:
    # A finding may look harmless only because little is known of it here, so its effect alone counts too.
    sway = {each.finding: max(abs(each.weight), abs(each.alone)) for each in influences}
    strongest = sorted(sway, key=sway.__getitem__, reverse=True)[:MOST_CHECKED]
    swaying = {name for name in strongest if sway[name] >= SWAYING}
    rare = {name for name in sway if sway[name] and _is_rare(known[name])}
    shares = member_shares(model)
    thin: list[Group] = []
    weights = {True: 0.0, False: 0.0}
    for place in np.argsort(-shares, kind="stable"):
        groups = _groups(model.members[place], known, rare, swaying, leading)
        smallest = min(groups, default=(FEW_ALIKE, []))
        weights[smallest[0] < FEW_ALIKE] += shares[place]
        if smallest[0] < FEW_ALIKE:
            thin.append(smallest)
        if weights[True] > 0.5 or weights[False] >= 0.5:
            break
    return thin[0] if weights[True] > 0.5 else None


def _is_rare(entry: Entry) -> bool:
    return bool(entry.variable.counts) and entry.variable.counts[entry.state] < FEW_ALIKE


def _groups(
    member: Member, known: Known, rare: Collection[str], swaying: Collection[str], leading: int
) -> Iterator[Group]:
    """The patients behind each rare value, and behind the table rows that the answer leans on."""
    variables, outcome = member.variables, len(member.variables) - 1
    for node, variable in enumerate(variables):
        if variable.name in rare and variable.counts:
            state, soft = _state(variable, known[variable.name]), member.soft_cuts.get(node)
            counts = variable.counts[: len(variable.labels)]
            on_curve = (
                soft is not None and soft.points is not None
            )  # it leans on its neighbours, if it has any
            yield (
                min(sum(counts[: state + 1]), sum(counts[state:])) if on_curve else counts[state],
                [variable.name],
            )
        if variable.name not in known and node != outcome:
            continue
        cpt = member.part(leading).cpts[node]
        states = {
            parent: _state(variables[parent], known[variables[parent].name])
            for parent in cpt.parents
            if variables[parent].name in known
        }
        by_outcome = member.is_multinet or outcome in cpt.parents
        through = by_outcome and any(variables[parent].name in swaying for parent in states)
        if states and (variable.name in swaying or node == outcome or through):
            states[outcome] = leading
            count, tested = (
                _along_tree(cpt, states) if isinstance(cpt, Tree) else _in_table(cpt, variables, states)
            )
            if tested:
                yield count, [variables[each].name for each in tested + [outcome] * member.is_multinet]


def _state(variable: Variable, entry: Entry) -> int:
    """An entry's state in a member, which may cut a number more coarsely than the model does."""
    finest = entry.variable.cuts
    return (
        bisect_right(variable.cuts or (), finest[entry.state - 1]) if finest and entry.state else entry.state
    )


def _along_tree(tree: Tree, states: Mapping[int, int]) -> tuple[int, list[int]]:
    position, tested = 0, []
    while (node := int(tree.split[position])) != LEAF and node in states:
        position = int(tree.first[position]) + states[node]
        tested.append(node)
    return int(tree.patients[position]), tested


def _in_table(
    table: Table, variables: Sequence[Variable], states: Mapping[int, int]
) -> tuple[int, list[int]]:
    if table.patients is None:
        return 0, []
    patients = table.patients.reshape([variables[parent].size for parent in table.parents])
    row = tuple(states.get(parent, slice(None)) for parent in table.parents)
    return int(patients[row].sum()), [parent for parent in table.parents if parent in states]
