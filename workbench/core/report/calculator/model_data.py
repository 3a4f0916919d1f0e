"""A model as the plain data that the page's scripts read."""

from base64 import b64encode
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from workbench.core.data.cells import parse_number, spelling_key
from workbench.core.data.variable import Variable
from workbench.core.diagnosis.adjusted import positive_class
from workbench.core.diagnosis.baseline import Baseline, baseline_of
from workbench.core.diagnosis.next_tests import result_labels
from workbench.core.errors import WorkbenchError
from workbench.core.model.inference import engine
from workbench.core.model.model import Member, Model
from workbench.core.model.network import LEAF, Network, Table, Tree
from workbench.core.progress import Progress
from workbench.core.report import model_card
from workbench.core.report.calculator.plan import compile_plan

Data = dict[str, Any]


def model_data(model: Model, progress: Progress) -> Data:
    """Everything that a diagnosis needs. A model that the workbench answers by sampling is refused."""
    if not engine.is_exact(model, engine.FULL.cells):
        raise _needs_sampling(model)
    baseline = baseline_of(model, progress.part(0, 0.3))
    members = []
    for number, member in enumerate(model.members):
        progress(0.3 + 0.7 * number / len(model.members))
        members.append(_member(model, member))
    pooling = model.pooling
    return {
        "outcome": {
            "name": model.outcome.name,
            "title": model.outcome.display_name,
            "labels": model.classes,
            "counts": model.outcome.counts,
        },
        "positive": positive_class(model),
        "threshold": model.card.threshold,
        "rows": model.card.rows,
        "prevalence": engine.prevalence(model).tolist(),
        "findings": [_finding(finding, column, baseline) for column, finding in enumerate(model.findings)],
        "used": baseline.used,
        "unused": baseline.unused,
        "members": members,
        "priors": _packed(engine.log_priors(model)),
        "pooling": {
            name: getattr(pooling, name) for name in ("rule", "weights", "calibrated", "slope", "knee")
        },
    }


def _finding(finding: Variable, column: int, baseline: Baseline) -> Data:
    about = {
        "name": finding.name,
        "title": finding.display_name,
        "size": finding.size,
        "real": len(finding.labels) or finding.size,
        "counts": finding.counts,
        "auxiliary": finding.auxiliary,
    }
    if finding.auxiliary:
        return about
    spellings = [*finding.labels, *finding.aliases]
    return about | {
        "usable": finding.usable,
        "labels": () if finding.is_number else finding.labels,
        "spellings": [] if finding.is_number else [(text, finding.state_of(text)) for text in spellings],
        "cuts": finding.cuts,
        "span": finding.span,
        "unit": finding.unit,
        "gapWords": [spelling_key(code) for code in finding.gap_codes],
        "gapNumbers": [number for number in map(parse_number, finding.gap_codes) if number is not None],
        "population": model_card.population(finding),
        "marginal": _packed(baseline.preposterior.marginal[baseline.preposterior.states(column)]),
        "bands": list(zip(baseline.bands(column).starts, result_labels(baseline, column), strict=True)),
    }


def _member(model: Model, member: Member) -> Data:
    nodes = []
    for node, variable in enumerate(member.variables[:-1]):
        # Where each of the member's states starts among the model's, which may be finer.
        starts = np.searchsorted(model.state_map(variable), np.arange(variable.size))
        about = {"column": model.index[variable.name], "starts": starts.tolist(), "counts": variable.counts}
        if cuts := member.soft_cuts.get(node):
            about["ramps"] = _packed(cuts.ramps)
            about["points"] = None if cuts.points is None else _packed(cuts.points)
        nodes.append(about)
    sizes = [variable.size for variable in member.variables[:-1]]
    return {"nodes": nodes, "parts": [_part(model, part, sizes) for part in member.parts]}


def _part(model: Model, network: Network, sizes: list[int]) -> Data:
    plan = compile_plan(network, sizes, engine.FULL.cells)
    if plan is None:
        raise _needs_sampling(model)
    return {"cpts": [_cpt(cpt) for cpt in network.cpts], "steps": plan.steps}


def _cpt(cpt: Table | Tree) -> Data:
    about = {"parents": cpt.parents, "patients": None if cpt.patients is None else cpt.patients.tolist()}
    if isinstance(cpt, Table):
        return about | {"probabilities": _packed(cpt.probabilities)}
    # Only the leaves' rows are read, so a leaf's `first` is put to use as the number of its row.
    leaves = cpt.split == LEAF
    return about | {
        "probabilities": _packed(cpt.probabilities[leaves]),
        "split": cpt.split.tolist(),
        "first": np.where(leaves, np.cumsum(leaves) - 1, cpt.first).tolist(),
    }


def _packed(numbers: ArrayLike) -> str:
    """Doubles in base 64, which keeps every digit and infinity in half the room of decimals."""
    return b64encode(np.asarray(numbers, "<f8").tobytes()).decode()


def _needs_sampling(model: Model) -> WorkbenchError:
    return WorkbenchError(
        f"This model ({model_card.method(model)}, for {model.outcome.display_name}) is so densely linked "
        "that it needs sampling, and a calculator gives only exact answers. "
        "Share the model file, or learn a sparser model."
    )
