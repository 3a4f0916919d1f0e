"""Expert knowledge as a list of statements, and the edits that add and remove them."""

from dataclasses import dataclass
from typing import Literal

from workbench.core.errors import WorkbenchError
from workbench.core.learning.settings import CONSTRAINTS, Settings, make_settings
from workbench.core.model.model import Card
from workbench.ui.state.tiers import put_in_tier

Pair = tuple[str, str]


@dataclass(frozen=True)
class Statement:
    kind: Literal["required", "forbidden", "kept", "tier"]
    names: tuple[str, ...]  # an arc's parent and child, or one finding
    tier: int = 0


def statements(settings: Settings) -> list[Statement]:
    return [
        *(Statement("required", arc) for arc in settings.required_arcs),
        *(Statement("forbidden", arc) for arc in settings.forbidden_arcs),
        *(Statement("kept", (name,)) for name in settings.kept),
        *(Statement("tier", (name,), tier) for tier, names in enumerate(settings.tiers) for name in names),
    ]


def require(settings: Settings, arc: Pair) -> Settings:
    return settings.change(required_arcs=tuple(dict.fromkeys([*settings.required_arcs, arc])))


def forbid(settings: Settings, arc: Pair) -> Settings:
    return settings.change(forbidden_arcs=tuple(dict.fromkeys([*settings.forbidden_arcs, arc])))


def reverse(settings: Settings, arc: Pair) -> Settings:
    """Require the other direction, in place of this one if that was required."""
    return require(withdraw(settings, Statement("required", arc)), (arc[1], arc[0]))


def keep(settings: Settings, name: str, kept: bool = True) -> Settings:
    others = [other for other in settings.kept if other != name]
    return settings.change(kept=[*others, name] if kept else others)


def withdraw(settings: Settings, statement: Statement) -> Settings:
    if statement.kind == "kept":
        return keep(settings, statement.names[0], False)
    if statement.kind == "tier":
        return put_in_tier(settings, statement.names, None)
    field = f"{statement.kind}_arcs"
    return settings.change(**{field: [arc for arc in getattr(settings, field) if arc != statement.names]})


def without_knowledge(settings: Settings) -> Settings:
    return settings.change(**dict.fromkeys(CONSTRAINTS, ()))


def card_settings(card: Card) -> Settings | None:
    """The settings that a model file holds; None for an imported network, or ones not understood."""
    try:
        return make_settings(card.learner, card.settings)
    except WorkbenchError:
        return None


def badges(settings: Settings) -> dict[str, str]:
    tiers = {name: f"tier {tier + 1}" for tier, names in enumerate(settings.tiers) for name in names}
    return tiers | {name: ", ".join(filter(None, ["kept", tiers.get(name)])) for name in settings.kept}
