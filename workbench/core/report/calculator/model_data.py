"""A model as the plain data that the page's scripts read."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from workbench.core.data.cells import parse_number, spelling_key
from workbench.core.data.parts import wholes_of
from workbench.core.data.plausible import limits
from workbench.core.data.variable import Variable
from workbench.core.diagnosis.adjusted import positive_class
from workbench.core.diagnosis.baseline import Baseline, baseline_of
from workbench.core.diagnosis.next_tests import result_labels
from workbench.core.diagnosis.points import tables_of
from workbench.core.errors import WorkbenchError
from workbench.core.model.added_tests import result_table
from workbench.core.model.inference import engine
from workbench.core.model.model import Member, Model
from workbench.core.model.network import Network
from workbench.core.progress import Progress
from workbench.core.report import model_card
from workbench.core.report.calculator.formulas import derived_findings
from workbench.core.report.calculator.packing import pack, pack_cpt, pack_logs
from workbench.core.report.calculator.plan import compile_plan

Data = dict[str, Any]

# What the page assumes of a finding unless it is told otherwise. A wide table has thousands that go unused.
_USUAL: Data = {
    **dict.fromkeys(("size", "real"), 1),
    **dict.fromkeys(("auxiliary", "usable", "target"), False),
    **dict.fromkeys(("title", "unit", "ownUnit", "definition"), ""),
    **dict.fromkeys(("cuts", "span", "limits", "pool", "results")),
    **{key: [] for key in ("labels", "aliases", "counts", "conversions", "gapWords", "gapNumbers")},
}


def model_data(model: Model, progress: Progress) -> Data:
    """Everything that a diagnosis needs. A model that the workbench answers by sampling is refused."""
    if not engine.is_exact(model, engine.FULL.cells):
        raise _needs_sampling(model)
    baseline = baseline_of(model, progress.part(0, 0.3))
    members = []
    for number, member in enumerate(model.members):
        progress(0.3 + 0.7 * number / len(model.members))
        members.append(_member(model, member))
    pooling, asked = model.pooling, [model.index[name] for name in baseline.asked]
    return {
        "outcome": {
            "name": model.outcome.name,
            "title": model.outcome.display_name,
            "labels": model.classes,
            "phrases": list(map(model.outcome.phrase, model.classes)),
            "counts": model.outcome.counts,
            "faults": [model.classes.index(fault) for fault in model.outcome.faults],
        },
        "positive": positive_class(model),
        "threshold": model.card.threshold,
        "rows": model.card.patients or model.card.rows,
        "prevalence": engine.prevalence(model).tolist(),
        "findings": [_finding(model, column, baseline) for column in range(len(model.findings))],
        "usual": _USUAL,
        "score": model.score and _score(model),
        "wholes": [
            {
                "name": whole,
                "parts": [
                    {"name": name, "place": part.place, "choice": part.choice} for name, part in parts.items()
                ],
            }
            for whole, parts in wholes_of(model.findings).items()
        ],
        "derived": derived_findings(model),
        "asked": asked,
        "unused": [column for column in baseline.unused if column not in asked],
        "doubts": [{"kind": doubt.kind, "message": doubt.message} for doubt in model.card.doubts],
        "members": members,
        "priors": pack(engine.log_priors(model)),
        "pooling": {
            name: getattr(pooling, name) for name in ("rule", "weights", "calibrated", "slope", "knee")
        },
    }


def _finding(model: Model, column: int, baseline: Baseline) -> Data:
    finding = model.findings[column]
    about = {
        "name": finding.name,
        "title": finding.title,
        "size": finding.size,
        "real": len(finding.labels) or finding.size,
        "auxiliary": finding.auxiliary,
        "target": bool(finding.faults),
        "usable": finding.usable and not finding.auxiliary,
        "cuts": finding.cuts,
        "span": finding.span,
        "limits": limits(finding) if math.isfinite(limits(finding)[1]) else None,
        "unit": finding.unit,
        "ownUnit": finding.measure.own_unit,
        "conversions": _conversions(finding),
        "gapWords": [spelling_key(code) for code in finding.gap_codes],
        "gapNumbers": [number for number in map(parse_number, finding.gap_codes) if number is not None],
        "definition": model.card.definitions.get(finding.name, ""),
    }
    if about["usable"]:
        about |= {
            "labels": list(finding.labels),
            "aliases": [(alias, finding.state_of(alias)) for alias in finding.aliases],
            "pool": finding.pool,
            "counts": list(finding.counts),
            "results": result_table(finding).tolist() if finding.positive_rates else None,
            "population": model_card.population(finding),
            "marginal": pack_logs(baseline.preposterior.marginal[baseline.preposterior.states(column)]),
            "bands": list(zip(baseline.bands(column).starts, result_labels(baseline, column), strict=True)),
        }
    return {key: value for key, value in about.items() if key not in _USUAL or value != _USUAL[key]}


def _conversions(finding: Variable) -> list[tuple[float, float, str]]:
    """Each factor and offset, with the units that it converts from."""
    spellings = defaultdict(list)
    for unit, line in finding.measure.conversions().items() if finding.is_number else ():
        spellings[line].append(unit)
    return [(*line, " ".join(units)) for line, units in spellings.items()]


def _score(model: Model) -> Data:
    tables = tables_of(model)
    score = tables.score
    return {
        "curves": [
            {"column": model.index[curve.finding], "knots": curve.knots, "start": start}
            for curve, start in zip(score.curves, tables.starts, strict=False)
        ],
        "pairs": [
            {"columns": [model.index[name] for name in pair.findings], "values": pair.values}
            for pair in score.pairs
        ],
        "points": pack(tables.points.T),
        "factors": pack(tables.factors.transpose(0, 2, 1), width=3),
        "own": pack(tables.own, width=3),
        "columns": tables.factors.shape[0],
        "rank": tables.factors.shape[2],
        "leftOut": score.uncertainty.left_out,
    }


def _member(model: Model, member: Member) -> Data:
    nodes = []
    for node, variable in enumerate(member.variables[:-1]):
        about: Data = {"column": model.index[variable.name]}
        if variable != model.findings[about["column"]]:
            # Where each of the member's states starts among the model's, which are finer.
            starts = np.searchsorted(model.state_map(variable), np.arange(variable.size))
            about |= {"starts": starts.tolist(), "counts": variable.counts}
        if cuts := member.soft_cuts.get(node):
            about["ramps"] = cuts.ramps.ravel().tolist()
            about["curved"] = cuts.curved
            about["points"] = None if cuts.points is None else pack(cuts.points)
        nodes.append(about)
    sizes = [variable.size for variable in member.variables]
    return {"nodes": nodes, "parts": [_part(model, part, sizes) for part in member.parts]}


def _part(model: Model, network: Network, sizes: list[int]) -> Data:
    plan = compile_plan(network, sizes[:-1], engine.FULL.cells)
    if plan is None:
        raise _needs_sampling(model)
    return {"cpts": [pack_cpt(cpt, sizes) for cpt in network.cpts], "steps": plan.steps}


def _needs_sampling(model: Model) -> WorkbenchError:
    return WorkbenchError(
        f"This model ({model_card.method(model)}, for {model.outcome.display_name}) is so densely linked "
        "that it needs sampling, and a calculator gives only exact answers. "
        "Share the model file, or learn a sparser model."
    )
