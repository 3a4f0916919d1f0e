"""Tests from the literature, added to any model by their sensitivity and specificity.

No member holds such a test. Its likelihood multiplies the model's finished answer, so calibration, which was
fitted without it, cannot weaken it.
"""

from dataclasses import replace
from numbers import Real

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.cells import cell_text, spelling_key
from workbench.core.data.evidence import Evidence
from workbench.core.data.notice import Remedy
from workbench.core.data.variable import Variable
from workbench.core.errors import WorkbenchError
from workbench.core.model.model import Member, Model
from workbench.core.model.network import Table
from workbench.core.model.pooling import log_softmax
from workbench.core.phrases import named

RESULTS = ("negative", "positive")


def with_test(
    model: Model, name: str, sensitivity: float, specificity: float, outcome: str | None = None
) -> Model:
    """The model with one more finding: a test for `outcome`, by default the positive one."""
    name = str(name).strip()
    if not name:
        raise WorkbenchError("The test needs a name.")
    for variable in (*model.findings, model.outcome):
        if spelling_key(name) in (spelling_key(variable.name), spelling_key(variable.display_name)):
            raise WorkbenchError(f"The model already has '{variable.name}'. Give the test another name.")
    for what, share in (("sensitivity", sensitivity), ("specificity", specificity)):
        if not isinstance(share, Real) or not 0 < float(share) < 1:
            raise WorkbenchError(
                f"The {what} must lie between 0 and 1 (100%), not {share!r}. "
                "For a study that found 100%, give the low end of its interval."
            )
    usual = model.outcome.faults or filter(None, [model.card.positive])
    labels, choices = list(usual if outcome is None else [cell_text(outcome)]), named(model.classes, 70)
    if len(labels) in (0, len(model.classes)):
        raise WorkbenchError(
            f"Say which outcome the test is for, among {choices}.", Remedy("Name it", ask="outcome")
        )
    tested = list(map(model.outcome.state_of, labels))
    if None in tested:
        raise WorkbenchError(f"{model.outcome.display_name} cannot be '{outcome}'. Its values are {choices}.")
    rates = [float(sensitivity if each in tested else 1 - specificity) for each in range(len(model.classes))]
    edit = (
        f"added the test '{name}' for {model.outcome.name} = {' or '.join(labels)} "
        f"(sensitivity {100 * sensitivity:.4g}%, "
        f"specificity {100 * specificity:.4g}%), assumed independent of the other findings given the outcome"
    )
    test = Variable(name, RESULTS, positive_rates=tuple(rates))
    return replace(model, findings=(*model.findings, test), card=model.card.edited(edit))


def result_table(test: Variable) -> Floats:
    """P(result | class), as (classes, results)."""
    return np.column_stack([1 - np.array(test.positive_rates), test.positive_rates])


def log_likelihoods(model: Model, evidence: Evidence) -> Floats:
    """log P(the added tests' results | class), as (cases, classes)."""
    logs = np.zeros((len(evidence), len(model.classes)))
    for column in model.added_tests:
        logs += np.log(evidence.weights(column, len(RESULTS)) @ result_table(model.findings[column]).T)
    return logs


def after_tests(model: Model, logs: Floats, evidence: Evidence) -> Floats:
    """Log probabilities (cases, classes) that also count the results of the added tests."""
    return log_softmax(logs + log_likelihoods(model, evidence)) if model.added_tests else logs


def with_test_nodes(model: Model) -> Model:
    """The model with each added test as a child of the outcome: the same, if it is uncalibrated."""
    if not model.added_tests:
        return model
    tables = [result_table(model.findings[column]) for column in model.added_tests]
    findings = tuple(replace(finding, positive_rates=()) for finding in model.findings)
    tests = tuple(findings[column] for column in model.added_tests)
    members = tuple(_with_nodes(member, tests, tables) for member in model.members)
    return replace(model, findings=findings, members=members)


def with_every_node(model: Model) -> Model:
    """A single network with its tests as nodes, and a lone node for each finding that it lacks."""
    model = with_test_nodes(model)
    held = {variable.name for variable in model.members[0].variables}
    lacking = tuple(finding for finding in model.findings if finding.name not in held)
    tables = [(f.shares if f.counts else np.full(f.size, 1 / f.size))[None] for f in lacking]
    return replace(model, members=(_with_nodes(model.members[0], lacking, tables),))


def _with_nodes(member: Member, nodes: tuple[Variable, ...], tables: list[Floats]) -> Member:
    """The member with more nodes. One whose table has a row for each class is a child of the outcome."""
    old = len(member.variables) - 1
    new = old + len(nodes)  # the outcome stays last
    parts = []
    for value, part in enumerate(member.parts):
        cpts = [
            replace(cpt, parents=tuple(new if parent == old else parent for parent in cpt.parents))
            if isinstance(cpt, Table)
            else replace(cpt, split=np.where(cpt.split == old, new, cpt.split))
            for cpt in part.cpts
        ]
        added = [
            Table((), each[[value]]) if member.is_multinet else Table((new,) * (len(each) > 1), each)
            for each in tables
        ]
        parts.append(replace(part, cpts=(*cpts[:-1], *added, cpts[-1])))
    variables = (*member.variables[:-1], *nodes, member.variables[-1])
    return replace(member, variables=variables, parts=tuple(parts))
