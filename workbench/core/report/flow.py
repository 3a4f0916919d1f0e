"""The flow of patients as a table, for the window, the terminal and the report."""

from collections.abc import Sequence

from workbench.core.data.flow import Exclusion

FLOW_HEADER = ("Step", "Excluded", "Remaining")


def flow_rows(steps: Sequence[Exclusion], used: int) -> list[tuple[str, str, str]]:
    """The whole table, each exclusion, and those who are used."""
    return [
        ("In the table", "", f"{used + sum(step.excluded for step in steps):,}"),
        *(
            (step.reason, f"−{step.excluded:,}" if step.excluded else "0", f"{step.remaining:,}")
            for step in steps
        ),
        ("Used", "", f"{used:,}"),
    ]
