"""A model's derived findings as trees, which `formulas.js` evaluates."""

from typing import Any

from workbench.core.data.formulas.names import column_name, inputs_of
from workbench.core.data.formulas.syntax import Node, parse
from workbench.core.data.variable import DATE_UNIT, Variable
from workbench.core.errors import WorkbenchError
from workbench.core.model.model import Model


def derived_findings(model: Model) -> list[dict[str, Any]]:
    """Each derived finding's column, inputs and expression, after those that it reads."""
    derived = []
    for name, inputs in inputs_of(model.findings).items():
        finding = model.findings[model.index[name]]
        if finding.unit == DATE_UNIT:
            raise WorkbenchError(
                f"A calculator cannot work out a date, and '{name}' is one. "
                "Put its expression into those that use it, or share the model file."
            )
        columns, tree = [model.index[each] for each in inputs], _tree(model, finding, parse(finding.formula))
        derived.append({"column": model.index[name], "inputs": columns, "tree": tree})
    return derived


def _tree(model: Model, finding: Variable, node: Node) -> list[Any]:
    """An operator followed by its arguments."""
    if node.op in ("number", "text"):
        return ["constant", node.value]
    if node.op == "column":
        name = column_name(finding.formula, node, model.index)
        return (
            ["column", model.index[name]]
            if name
            else ["constant", str(node.value).lower() in ("yes", "true")]
        )
    args = node.args[::-1] if node.op in ("==", "!=") and node.args[0].op == "text" else node.args
    return [node.op, *(_tree(model, finding, arg) for arg in args)]
