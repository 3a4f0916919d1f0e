"""Every number of a model, and the arithmetic that turns them into an answer, for a reader to recompute."""

from collections.abc import Iterator, Sequence

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.data.cells import cell_text
from workbench.core.diagnosis.adjusted import scored_class
from workbench.core.model.graph import model_graph
from workbench.core.model.inference import engine
from workbench.core.model.model import Member, Model
from workbench.core.model.network import LEAF, Table, Tree
from workbench.core.model.score import Score
from workbench.core.phrases import listed
from workbench.core.report.document.blocks import Block, Heading, Paragraph, TextTable
from workbench.core.report.graph.tables import TableRows, TreeRows
from workbench.core.report.score.points import POINTS_PER_NAT

MOST_ROWS = 1200  # about thirty pages
ACROSS = 3  # values and their points in one row
STATES_ACROSS = 6
IN_THE_FILE = "The model file, which is plain JSON, holds every number. Publish it with this report."


def whole_model_blocks(model: Model) -> list[Block]:
    blocks = _score_blocks(model, model.score) if model.score else _network_blocks(model)
    return [Heading("Appendix: the whole model", "22"), *blocks]


# A risk score


def _score_blocks(model: Model, score: Score) -> list[Block]:
    scale = POINTS_PER_NAT * (model.pooling.slope if model.pooling.calibrated else 1)
    start = scale * (score.constant - engine.log_priors(model)[0])
    start += POINTS_PER_NAT * np.log(engine.prevalence(model))
    contrasts = dict(zip(model.classes, np.eye(len(model.classes)), strict=True))
    if len(model.classes) == 2:
        positive = scored_class(model)
        contrasts = {model.classes[positive]: np.where(np.arange(2) == positive, 1, -1)}
        rule = f"For a total T, the probability of '{model.classes[positive]}' is 1 / (1 + 2^(−T/10))."
    else:
        rule = "Each outcome has its own total T, and its probability is in proportion to 2^(T/10)."
    text = (
        "Add the constant to each finding's points. A number between two listed values takes the straight "
        f"line between their points, and one beyond the ends takes the end's. {rule} This is the answer when "
        "every finding is known. Unknown findings are summed out in the model's network, which is in its "
        "file."
    )
    values = {
        curve.finding: [cell_text(knot) for knot in curve.knots]
        or model.findings[model.index[curve.finding]].labels
        for curve in score.curves
    }

    def rows(name: str, numbers: Floats, digits: int) -> Iterator[list[str]]:
        cells = [
            (value, f"{number:.{digits}f}") for value, number in zip(values[name], numbers, strict=False)
        ]
        for first in range(0, len(cells), ACROSS):
            line = [cell for pair in cells[first : first + ACROSS] for cell in pair]
            title = "" if first else model.findings[model.index[name]].name_and_unit
            yield [title, *line, *[""] * (2 * ACROSS - len(line))]

    blocks: list[Block] = [Paragraph(text)]
    for label, contrast in contrasts.items():
        lines = [["Constant", "", f"{start @ contrast:.2f}", *[""] * (2 * ACROSS - 2)]]
        for curve in score.curves:
            lines += rows(curve.finding, scale * np.array(curve.points) @ contrast, 2)
        blocks.append(TextTable(f"Points for '{label}'", ("Finding", *("Value", "Points") * ACROSS), lines))
    for pair in score.pairs:
        worth = [
            f"{scale * (pair.points @ each):.2f} points for '{label}'" for label, each in contrasts.items()
        ]
        lines = [
            row
            for name, each in zip(pair.findings, pair.values, strict=True)
            for row in rows(name, np.array(each), 3)
        ]
        note = f"Also add the product of the two findings' factors, times {listed(worth, len(worth))}."
        title = " with ".join(model.findings[model.index[name]].display_name for name in pair.findings)
        blocks.append(
            TextTable(f"Further points for {title}", ("Finding", *("Value", "Factor") * ACROSS), lines, note)
        )
    return blocks


# One network, or one for each outcome


def _network_blocks(model: Model) -> list[Block]:
    if len(model.members) > 1:
        return [Paragraph(f"Its {len(model.members)} networks are too many to print. {IN_THE_FILE}")]
    member, linked = model.members[0], set(model_graph(model).linked)
    outcome = len(member.variables) - 1
    families = [
        (part, node)
        for node, variable in enumerate(member.variables)
        for part in range(1 if node == outcome else len(member.parts))
        if variable.name in linked
    ]
    scope = "A finding that is not known is summed over all of its states, “not recorded” among them."
    if _size(member, families) > MOST_ROWS and not member.is_multinet:
        cpts = member.parts[0].cpts
        families = [(0, node) for _, node in families if node == outcome or outcome in cpts[node].parents]
        scope = (
            f"Only the tables that name the outcome are printed: they decide when all is known. {IN_THE_FILE}"
        )
    if (size := _size(member, families)) > MOST_ROWS:
        return [Paragraph(f"Its tables have {size:,} rows, which are too many to print. {IN_THE_FILE}")]
    return [
        Paragraph(f"{_arithmetic(model)} {scope}"),
        *_soft_cuts(member, linked),
        *(table for part, node in families for table in _tables(member, part, node)),
    ]


def _size(member: Member, families: Sequence[tuple[int, int]]) -> int:
    return sum(len(_rows_of(member.parts[part].cpts[node])) for part, node in families)


def _rows_of(cpt: Table | Tree) -> list[int]:
    return (
        np.flatnonzero(cpt.split == LEAF).tolist()
        if isinstance(cpt, Tree)
        else [*range(len(cpt.probabilities))]
    )


def _arithmetic(model: Model) -> str:
    text = "For each outcome, multiply the patient's entry in every table below, which gives J."
    pooling = model.pooling
    if not pooling.calibrated:
        return f"{text} The outcomes' probabilities are in proportion to J."

    def each(shares: Floats) -> str:
        return ", ".join(
            f"{share:.5g} for '{label}'" for label, share in zip(model.classes, shares, strict=True)
        )

    knee = f"{pooling.knee:,.10g}"
    return (
        f"{text} Take E = ln(J / A), where A is {each(np.exp(engine.log_priors(model)[0]))}, and subtract "
        "the largest E from each. The outcomes' probabilities are in proportion to B × "
        f"exp({pooling.slope:.6g} × {knee} × asinh(E / {knee})), where B is {each(engine.prevalence(model))}."
    )


def _soft_cuts(member: Member, linked: set[str]) -> list[Block]:
    rows, curved = [], False
    for node, soft in member.soft_cuts.items():
        if (variable := member.variables[node]).name in linked:
            ramps = [("", ""), *((f"{start:.6g}", f"{end:.6g}") for start, end in soft.ramps.tolist())]
            sizes = np.ones(len(ramps)) if soft.points is None else np.exp(soft.points[:, 0])
            intervals = zip(variable.labels, ramps, sizes, strict=True)
            rows += [(variable.name_and_unit, label, *ramp, f"{size:.4g}") for label, ramp, size in intervals]
            curved |= soft.curved
    note = (
        "A number counts in more than one interval near a cut. Where it lies a share t along an interval's "
        f"ramp, the share {'t³ / (t³ + (1 − t)³)' if curved else 't'} of it counts in that interval or "
        "above. J is the sum over the intervals, each times its share and divided by its size. Other cuts "
        "are sharp."
    )
    header = ("Finding", "Interval", "Ramp from", "to", "Size")
    return [TextTable("Soft cuts", header, rows, note, 2)] if rows else []


def _tables(member: Member, part: int, node: int) -> Iterator[TextTable]:
    variable, cpt = member.variables[node], member.parts[part].cpts[node]
    title, outcome = f"P({variable.name_and_unit})", member.variables[-1]
    if isinstance(cpt, Tree):
        tree = TreeRows(member.variables, cpt)
        heading, given = "Given", ["; ".join(tree.path(row)) for row in _rows_of(cpt)]
    else:
        table = TableRows(member.variables, cpt)
        heading = "; ".join(parent.display_name for parent in table.parents) or "Given"
        given = ["; ".join(table.given(row)) if cpt.parents else "" for row in _rows_of(cpt)]
    if member.is_multinet and variable is not outcome:
        title += f" where {outcome.display_name} is '{outcome.labels[part]}'"
    for first in range(0, variable.size, STATES_ACROSS):
        shown = slice(first, first + STATES_ACROSS)
        rows = [
            (text or "all patients", *(f"{share:.4g}" for share in cpt.probabilities[row, shown]))
            for text, row in zip(given, _rows_of(cpt), strict=True)
        ]
        yield TextTable(title + ", continued" * bool(first), (heading, *variable.states[shown]), rows)
