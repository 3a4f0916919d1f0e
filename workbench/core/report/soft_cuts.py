"""Where a network's cuts are soft, in words."""

from workbench.core.data.cells import cell_text
from workbench.core.model.model import Member
from workbench.core.phrases import listed


def soft_cuts(member: Member) -> dict[str, str]:
    """For each number that has soft cuts, such as "45 (from 38 to 52)". A score's curves are not cuts."""
    found = {}
    for node, cuts in member.soft_cuts.items():
        variable = member.variables[node]
        if cuts.curved and variable.cuts:
            ramps = [
                f"{cell_text(cut)} (from {cell_text(low)} to {cell_text(high)})"
                for cut, (low, high) in zip(variable.cuts, cuts.ramps.tolist(), strict=True)
                if low < high
            ]
            found[variable.name] = listed(ramps, 4)
    return found
