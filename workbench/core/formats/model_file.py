"""The model file, .bnmodel. Probabilities are written with every digit, so loading changes no answer."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import Meta, Struct, structs, to_builtins

from workbench.core.data.variable import Variable
from workbench.core.errors import WorkbenchError
from workbench.core.files import PathLike
from workbench.core.formats.document import MODEL, damaged, encode_document, read_document, write_document
from workbench.core.formats.model_checks import Flaw, check_model, require
from workbench.core.model.model import Card, Member, Model, SoftCuts, ValidationSummary
from workbench.core.model.network import Network, Table, Tree
from workbench.core.model.pooling import Pooling
from workbench.core.model.score import Score

_Index = Annotated[int, Meta(ge=-1, lt=2**31)]
_Count = Annotated[int, Meta(ge=0, lt=2**53)]

# An identity hashes a model as format version 1 wrote it. Each later field counts only where it is set.
_IDENTITY = replace(MODEL, version=1)
_FIRST_FIELDS = {
    Card: "learner settings rows table_hash positive threshold validation positions",
    Variable: "name labels cuts has_gaps counts span title unit gap_codes aliases auxiliary",
    Pooling: "rule weights calibrated temper knee",
}
_identities: WeakKeyDictionary[Model, str] = WeakKeyDictionary()


class _Table(Struct, tag="table", tag_field="kind", omit_defaults=True):
    parents: tuple[int, ...]
    probabilities: list[float]  # row after row
    patients: list[_Count] | None = None


class _Tree(Struct, tag="tree", tag_field="kind"):
    split: list[_Index]
    first: list[_Index]
    probabilities: list[float]
    patients: list[_Count]
    information: list[float | None]  # JSON has no NaN
    threshold: list[float | None]


class _Part(Struct, omit_defaults=True):
    cpts: list[_Table | _Tree]
    order: tuple[int, ...] = ()


class _SoftCuts(Struct, omit_defaults=True):
    node: int
    ramps: list[tuple[float, float]]
    points: list[float] | None = None  # state after state
    curved: bool = False


class _Member(Struct, omit_defaults=True):
    name: str
    findings: list[int]  # positions in the model's `findings` followed by `variants`; the outcome is implied
    parts: list[_Part]
    soft_cuts: list[_SoftCuts] = []


class _Model(Struct, omit_defaults=True):
    card: Card
    outcome: Variable
    findings: tuple[Variable, ...]
    variants: tuple[Variable, ...]  # numbers as some members cut them, each once
    pooling: Pooling
    members: list[_Member]
    score: Score | None = None


def save_model(model: Model, path: PathLike) -> None:
    """Write the model, or leave the file as it was. The same model always gives the same bytes."""
    try:
        check_model(model)
    except Flaw as flaw:
        raise WorkbenchError(f"Cannot save {path}, because it could not be opened again: {flaw}.") from flaw
    write_document(path, MODEL, _pack(model))


def read_model(path: PathLike) -> Model:
    stored = read_document(path, MODEL, _Model)
    try:
        variables = stored.findings + stored.variants
        members = tuple(_unpack_member(member, variables, stored.outcome) for member in stored.members)
        model = Model(stored.findings, stored.outcome, members, stored.card, stored.pooling, stored.score)
        check_model(model)
    except Flaw as flaw:
        raise damaged(path, str(flaw)) from flaw
    return model


def model_identity(model: Model) -> str:
    """The model's fingerprint. Saving it, validating it or moving its threshold does not change it."""
    if model not in _identities:
        stored, blank = _pack(model), Variable("", ())
        stored = structs.replace(
            stored,
            card=_identifying([Card(learner=model.card.learner)], Card(learner=""))[0],
            outcome=_identifying([stored.outcome], blank)[0],
            findings=_identifying(stored.findings, blank),
            variants=_identifying(stored.variants, blank),
            pooling=_identifying([stored.pooling], Pooling())[0],
        )
        _identities[model] = hashlib.sha256(encode_document(_IDENTITY, stored)).hexdigest()[:16]
    return _identities[model]


def _identifying(records: Sequence[Any], blank: Any) -> list[dict[str, Any]]:
    """Each record's fields of format version 1, then the later ones in which it differs from `blank`."""
    first = _FIRST_FIELDS[type(blank)].split()
    unset, *plain = to_builtins([blank, *records], enc_hook=lambda value: value.tolist())
    return [
        {name: each[name] for name in first if name in each}
        | {name: each[name] for name in sorted(each.keys() - first) if each[name] != unset.get(name)}
        for each in plain
    ]


def _pack(model: Model) -> _Model:
    places = {finding: place for place, finding in enumerate(model.findings)}
    members = [
        _Member(
            member.name,
            [places.setdefault(variable, len(places)) for variable in member.variables[:-1]],
            [_Part([_pack_cpt(cpt) for cpt in part.cpts], part.order) for part in member.parts],
            [_pack_soft_cuts(node, member.soft_cuts[node]) for node in sorted(member.soft_cuts)],
        )
        for member in model.members
    ]
    variants = tuple(places)[len(model.findings) :]
    return _Model(
        _storable(model.card), model.outcome, model.findings, variants, model.pooling, members, model.score
    )


def _storable(card: Card) -> Card:
    """The card without undefined validation figures, which JSON cannot hold."""

    def defined(summary: ValidationSummary) -> ValidationSummary:
        finite = {
            name: estimate
            for name, estimate in summary.metrics.items()
            if all(map(math.isfinite, structs.astuple(estimate)))
        }
        return structs.replace(summary, metrics=finite)

    latest = card.validation and defined(card.validation)
    return structs.replace(card, validation=latest, earlier=tuple(map(defined, card.earlier)))


def _pack_cpt(cpt: Table | Tree) -> _Table | _Tree:
    probabilities = cpt.probabilities.ravel().tolist()
    if isinstance(cpt, Table):
        return _Table(cpt.parents, probabilities, None if cpt.patients is None else cpt.patients.tolist())
    return _Tree(
        cpt.split.tolist(),
        cpt.first.tolist(),
        probabilities,
        cpt.patients.tolist(),
        cpt.information.tolist(),
        cpt.threshold.tolist(),
    )


def _pack_soft_cuts(node: int, cuts: SoftCuts) -> _SoftCuts:
    points = None if cuts.points is None else cuts.points.ravel().tolist()
    return _SoftCuts(node, cuts.ramps.tolist(), points, cuts.curved)


def _unpack_member(member: _Member, known: tuple[Variable, ...], outcome: Variable) -> Member:
    require(all(0 <= place < len(known) for place in member.findings), "a member uses an unknown finding")
    variables = (*(known[place] for place in member.findings), outcome)
    parts = []
    for part in member.parts:
        require(len(part.cpts) == len(variables), "a network does not have one table for each node")
        parts.append(Network(tuple(map(_unpack_cpt, part.cpts, variables)), part.order))
    soft_cuts = {cuts.node: _unpack_soft_cuts(cuts, outcome.size) for cuts in member.soft_cuts}
    require(len(soft_cuts) == len(member.soft_cuts), "a number has two sets of soft cuts")
    return Member(variables, tuple(parts), member.name, soft_cuts)


def _unpack_soft_cuts(cuts: _SoftCuts, classes: int) -> SoftCuts:
    ramps = np.array(cuts.ramps, np.float64).reshape(-1, 2)
    if cuts.points is None:
        return SoftCuts(ramps, None, cuts.curved)
    require(classes and len(cuts.points) % classes == 0, "a number's points do not fit the outcomes")
    return SoftCuts(ramps, np.array(cuts.points, np.float64).reshape(-1, classes), cuts.curved)


def _unpack_cpt(cpt: _Table | _Tree, variable: Variable) -> Table | Tree:
    if not variable.size or len(cpt.probabilities) % variable.size:
        raise Flaw(f"the probabilities of '{variable.name}' do not fit its states")
    probabilities = np.array(cpt.probabilities, np.float64).reshape(-1, variable.size)
    if isinstance(cpt, _Table):
        return Table(
            cpt.parents, probabilities, None if cpt.patients is None else np.array(cpt.patients, np.int64)
        )
    return Tree(
        np.array(cpt.split, np.int32),
        np.array(cpt.first, np.int32),
        probabilities,
        np.array(cpt.patients, np.int64),
        np.array(cpt.information, np.float64),
        np.array(cpt.threshold, np.float64),
    )
