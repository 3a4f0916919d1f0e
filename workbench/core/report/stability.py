"""Bootstrap arc strength as a table, as a sentence and as plain data."""

from typing import Any

from workbench.core.evaluation.stability import Stability
from workbench.core.phrases import counted

HEADER = ("From", "To", "Strength", "Direction", "In the model")
MEANINGS = (
    "Strength is the share of resamples that link the pair. Direction is the share of those in which the "
    "arc points this way: 0.50 means that the data cannot tell."
)


def stability_rows(stability: Stability, threshold: float) -> list[tuple[str, ...]]:
    """The averaged network's arcs, then the model's own arcs that fall short of it."""
    own = set(stability.model.arcs)
    averaged = stability.averaged(threshold)
    kept = {frozenset(arc.pair) for arc in averaged}
    linked = {frozenset(pair) for pair in own} - kept
    return [
        (
            *arc.pair,
            f"{arc.strength:.2f}",
            f"{arc.direction:.2f}",
            "yes" if arc.pair in own else "reversed" if arc.pair[::-1] in own else "no",
        )
        for arc in (*averaged, *(arc for arc in stability.arcs if frozenset(arc.pair) in linked))
    ]


def stability_summary(stability: Stability, threshold: float) -> str:
    """How much of the model comes back: "23 of the model's 130 arcs come back in at least 50% of ..."."""
    own = {frozenset(pair) for pair in stability.model.arcs}
    kept = {frozenset(arc.pair) for arc in stability.averaged(threshold)}
    drawn = "patients" if stability.group is None else f"groups by '{stability.group}'"
    others = f", as well as {counted(len(kept - own), 'arc')} that it lacks" if kept - own else ""
    return (
        f"Of the model's {counted(len(own), 'arc')}, {len(own & kept):,} came back in at least "
        f"{threshold:.0%} of {stability.resamples:,} resamples of the {drawn}{others}."
    )


def stability_data(stability: Stability, threshold: float) -> dict[str, Any]:
    own = {frozenset(pair) for pair in stability.model.arcs}
    return {
        "learner": stability.model.card.learner,
        "resamples": stability.resamples,
        "group": stability.group,
        "threshold": threshold,
        "arcs": [
            {
                "from": arc.parent,
                "to": arc.child,
                "strength": arc.strength,
                "direction": arc.direction,
                "in_model": frozenset(arc.pair) in own,
            }
            for arc in stability.arcs
        ],
        "averaged": [{"from": arc.parent, "to": arc.child} for arc in stability.averaged(threshold)],
    }
