"""Tiers, which put the findings in the order in which they come about."""

from collections.abc import Sequence

from workbench.core.learning.settings import Settings

_NAMES = ("Background", "Disease", "Signs")


def tier_name(tier: int) -> str:
    return f"{tier + 1}. {_NAMES[tier]}" if tier < len(_NAMES) else f"Tier {tier + 1}"


def tier_choices(settings: Settings) -> list[tuple[int | None, str]]:
    count = max(len(_NAMES), len(settings.tiers) + 1)
    return [(None, "No tier"), *((tier, tier_name(tier)) for tier in range(count))]


def tier_of(settings: Settings, name: str) -> int | None:
    return next((tier for tier, names in enumerate(settings.tiers) if name in names), None)


def put_in_tier(settings: Settings, names: Sequence[str], tier: int | None) -> Settings:
    """Return the settings with these findings in this tier. Empty tiers stay before a filled one."""
    tiers = [[other for other in each if other not in names] for each in settings.tiers]
    if tier is not None:
        tiers += [[] for _ in range(tier + 1 - len(tiers))]
        tiers[tier] += names
    while tiers and not tiers[-1]:
        tiers.pop()
    return settings.change(tiers=tiers)
