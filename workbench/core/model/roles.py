"""A node's part in a diagnosis: a target to rank, a finding to observe, or hidden."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from workbench.core.data.positive import positive_label, sounds_healthy
from workbench.core.data.variable import Variable

Role = Literal["target", "observable", "hidden"]


def role_of(variable: Variable) -> Role:
    return "target" if variable.faults else "hidden" if variable.auxiliary else "observable"


def healthy_state(variable: Variable) -> int | None:
    """The one state that means that nothing is wrong, if the node's faults or its labels tell."""
    labels = variable.labels
    healthy = [
        state for state, label in enumerate(labels) if variable.faults and label not in variable.faults
    ]
    if len(healthy) != 1:
        healthy = [state for state, label in enumerate(labels) if sounds_healthy(label)]
    if len(healthy) != 1 and (positive := positive_label(labels)):
        healthy = [1 - labels.index(positive)]
    return healthy[0] if len(healthy) == 1 else None


def with_role(variable: Variable, role: Role, faults: Sequence[str] = ()) -> Variable:
    """The node in a role. Unless they are given, a target's faults are all its states but a healthy one."""
    if role != "target":
        return replace(variable, faults=(), auxiliary=role == "hidden")
    healthy = healthy_state(variable)
    faults = faults or variable.faults or [x for state, x in enumerate(variable.labels) if state != healthy]
    return replace(variable, faults=tuple(x for x in variable.labels if x in faults), auxiliary=False)
