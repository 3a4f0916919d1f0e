"""A node's part in a diagnosis: a target to rank, a finding to observe, or hidden."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from workbench.core.data.cells import spelling_key
from workbench.core.data.variable import Variable

Role = Literal["target", "observable", "hidden"]

_HEALTHY = frozenset(
    {"absent", "no", "n", "false", "f", "0", "none", "normal", "negative", "healthy", "ok", "benign"}
    | {"nein", "non", "não", "nao", "nee", "nej", "nie", "ne", "ei", "нет", "hayır", "否", "无", "無", "なし"}
    | {"ausente", "assente", "abwesend", "afwezig", "negativ", "negativo", "négatif", "falso", "faux"}
)


def role_of(variable: Variable) -> Role:
    return "target" if variable.faults else "hidden" if variable.auxiliary else "observable"


def healthy_state(variable: Variable) -> int | None:
    """The one state that means that nothing is wrong, if the node's faults or its labels tell."""
    labels = variable.labels
    healthy = [
        state for state, label in enumerate(labels) if variable.faults and label not in variable.faults
    ]
    if len(healthy) != 1:
        healthy = [state for state, label in enumerate(labels) if spelling_key(label) in _HEALTHY]
    if len(healthy) != 1 and variable.affirmative:
        healthy = [1 - labels.index(variable.affirmative)]
    return healthy[0] if len(healthy) == 1 else None


def with_role(variable: Variable, role: Role, faults: Sequence[str] = ()) -> Variable:
    """The node in a role. Unless they are given, a target's faults are all its states but a healthy one."""
    if role != "target":
        return replace(variable, faults=(), auxiliary=role == "hidden")
    healthy = healthy_state(variable)
    faults = faults or variable.faults or [x for state, x in enumerate(variable.labels) if state != healthy]
    return replace(variable, faults=tuple(x for x in variable.labels if x in faults), auxiliary=False)
