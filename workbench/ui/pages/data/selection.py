"""The menu that gives all the selected columns a role, a type or a tier, as one step to undo."""

from functools import partial
from typing import Any

from msgspec import structs
from PySide6.QtWidgets import QMenu

from workbench.core.errors import WorkbenchError
from workbench.core.learning.constraints import check_constraints
from workbench.ui.state.state import State
from workbench.ui.state.tiers import put_in_tier, tier_choices
from workbench.ui.widgets.text import counted, literal

_EDITS: dict[str, dict[str, Any]] = {
    "Use as findings": {"role": "finding"},
    "Exclude": {"role": "excluded"},
    "Confirm as known before the outcome": {"known_before": True},
    "Read as numbers": {"kind": "number"},
    "Read as labels": {"kind": "label"},
}


def fill_menu(state: State, menu: QMenu, names: list[str]) -> None:
    menu.clear()
    what = names[0] if len(names) == 1 else counted(len(names), "column")
    menu.addAction(literal(what)).setEnabled(False)
    findings = [name for name in names if name != state.study.schema.target]
    for text, changes in _EDITS.items():
        action = menu.addAction(text, partial(_edit, state, findings, changes, f"{text}: {what}"))
        action.setEnabled(bool(findings))
    cohort, tiers = state.fit.cohort, menu.addMenu("Tier")
    used = [name for name in names if cohort and (name in cohort.by_name or name == cohort.outcome.name)]
    tiers.setEnabled(bool(used))
    for tier, text in tier_choices(state.study.settings):
        tiers.addAction(text, partial(_put_in_tier, state, used, tier, f"Change the tier of {what}"))


def _edit(state: State, names: list[str], changes: dict[str, Any], text: str) -> None:
    schema = state.study.schema
    edited = {name: structs.replace(schema.column(name), **changes) for name in names}
    state.study.set_schema(structs.replace(schema, columns=schema.columns | edited), text)


def _put_in_tier(state: State, names: list[str], tier: int | None, text: str) -> None:
    cohort, settings = state.fit.cohort, put_in_tier(state.study.settings, names, tier)
    try:
        if cohort is not None:
            check_constraints(settings, {cohort.outcome.name, *cohort.by_name})
    except WorkbenchError as conflict:
        state.tell(f"Not changed. {conflict.message}", "error")
    else:
        state.study.set_settings(settings, text)
