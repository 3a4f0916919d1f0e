"""Find the columns that an expression reads, and trace derived columns back to what they are made from."""

import difflib
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from workbench.core.data.cells import spelling_key
from workbench.core.data.formulas.syntax import FormulaError, Node, parse
from workbench.core.data.variable import Variable
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import named, quoted


def column_name(text: str, node: Node, names: Collection[str]) -> str | None:
    """The column's own name, or None for the words yes, no, true and false."""
    asked = str(node.value)
    if asked in names:
        return asked
    if len(alike := [name for name in names if spelling_key(name) == spelling_key(asked)]) == 1:
        return alike[0]
    if asked.lower() in ("yes", "no", "true", "false"):
        return None
    close = difflib.get_close_matches(asked, list(names), 1)
    hint = f"Did you mean {quoted(close[0])}?" if close else "A label goes in quotes."
    raise FormulaError(text, node.start, node.end, f"there is no column {quoted(asked)}. {hint}")


def sources(text: str, names: Collection[str]) -> list[str]:
    """The columns that an expression reads, as `names` spells them."""
    nodes = (node for node in parse(text).walk() if node.op == "column")
    return list(dict.fromkeys(filter(None, (column_name(text, node, names) for node in nodes))))


def in_order(formulas: Mapping[str, str], names: Collection[str]) -> dict[str, list[str]]:
    """Each derived column with the columns that it reads, after the derived ones among those."""
    reads = {
        name: sources(text, [*names, *(n for n in formulas if n not in names)])
        for name, text in formulas.items()
    }
    try:
        return {name: reads[name] for name in TopologicalSorter(reads).static_order() if name in reads}
    except CycleError as error:
        circle = list(dict.fromkeys(error.args[1]))
        raise WorkbenchError(
            f"{named(circle)} would be derived from {'itself' if len(circle) == 1 else 'each other'}."
        ) from None


def ancestors(formulas: Mapping[str, str], names: Collection[str]) -> dict[str, list[str]]:
    """Each derived column with all that it is made from, directly or not."""
    found: dict[str, list[str]] = {}
    for name, reads in in_order(formulas, names).items():
        found[name] = list(dict.fromkeys(each for read in reads for each in (*found.get(read, ()), read)))
    return found


def inputs_of(findings: Sequence[Variable]) -> dict[str, list[str]]:
    """Each of a model's derived findings, with the findings that it reads.

    One whose inputs are not all here, as in an exported network, can only be given outright.
    """
    names, formulas = [finding.name for finding in findings], {}
    for finding in findings:
        if finding.formula:
            with suppress(FormulaError):
                sources(finding.formula, names)
                formulas[finding.name] = finding.formula
    return in_order(formulas, names) if formulas else {}
