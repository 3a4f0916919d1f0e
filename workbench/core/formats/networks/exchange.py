"""Import and export networks, with the format chosen by the file's extension."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType

from workbench.core.data.notice import Notice
from workbench.core.data.reading.options import ENCODINGS
from workbench.core.errors import WorkbenchError
from workbench.core.files import PathLike, check_output, read_bytes, replacing, write_bytes
from workbench.core.formats.networks import bif, hugin, structure, xdsl, xmlbif
from workbench.core.formats.networks.flatten import flatten_member
from workbench.core.formats.networks.imported import ImportedNetwork, assemble
from workbench.core.formats.networks.members import member_paths, remove_earlier_export
from workbench.core.formats.networks.mixture import flatten_mixture
from workbench.core.formats.networks.node import FileFault, Node
from workbench.core.formats.networks.outgoing import make_nodes, place_nodes
from workbench.core.formats.suffixes import EXPORT_FORMATS, IMPORT_FORMATS
from workbench.core.model.added_tests import with_test_nodes
from workbench.core.model.model import Model
from workbench.core.phrases import listed, named
from workbench.core.progress import SILENT, Progress

MOST_BYTES = 1_000_000_000
_OUR_REMARK = "export gives the network's own"  # in every file that an export has written

# Each has `read`, `write`, and the spellings `NAMES` and `STATES`.
_MODULES: dict[str, ModuleType] = {"BIF": bif, "XMLBIF": xmlbif, "Hugin": hugin, "GeNIe": xdsl}


def read_network(path: PathLike, progress: Progress = SILENT) -> ImportedNetwork:
    name, kind = Path(path).name, _format(path, IMPORT_FORMATS, "read")
    content = read_bytes(path, MOST_BYTES)
    if not content.strip():
        raise WorkbenchError(f"{name} is empty.")
    try:
        is_xml = kind in ("XMLBIF", "GeNIe")  # which names its own encoding
        nodes = _MODULES[kind].read(content if is_xml else _text(content), progress)
        if not nodes.by_name:
            raise FileFault(1, f"it declares no nodes, so it is not a network in the {kind} format")
        return assemble(nodes, name)
    except FileFault as fault:
        raise WorkbenchError(f"Cannot read {name}, line {fault.line}: {fault}.") from fault


def export_model(model: Model, path: PathLike, progress: Progress = SILENT) -> list[Notice]:
    """Write the model, or each member of a committee, and say what is left out or renamed."""
    path, kind = Path(path), _format(path, EXPORT_FORMATS, "write")
    check_output(path)
    model = with_test_nodes(model)
    if kind not in _MODULES:
        write_bytes(path, (structure.write_dot if kind == "DOT" else structure.write_graphml)(model).encode())
        return []
    module, count = _MODULES[kind], len(model.members)
    title = xdsl.NAMES.rename([f"{model.outcome.name or path.stem}_diagnosis"], "network")[0]
    mixture = flatten_mixture(model) if count > 1 else None
    paths = [path] if mixture or count == 1 else member_paths(path, count)
    written: list[Node] = []
    losses = list(_losses(model))
    with ExitStack() as drafts:  # no file is replaced until all are written
        for number, target in enumerate(paths):
            step = progress.part(number / len(paths), (number + 1) / len(paths))
            flat = mixture or flatten_member(model.members[number], step.part(0, 0.5))
            nodes = make_nodes(flat, module.NAMES, module.STATES)
            place_nodes(nodes, model.card.positions, step.mute())
            remark = " ".join([f"This {_OUR_REMARK} posterior.", *(loss.message for loss in losses)])
            if len(paths) > 1:
                remark = (
                    f"Member {number + 1} of {count}, weight {model.pooling.weights[number]:.6g}. {remark}"
                )
            with drafts.enter_context(replacing(target)).open("w", encoding="utf-8", newline="\n") as file:
                for piece in module.write(nodes, title, remark):
                    step()
                    file.write(piece)
            written += nodes
    notices = [*losses, *_export_notices(model, written, paths, kind)]
    if stale := remove_earlier_export(path, paths, _OUR_REMARK):
        notices.append(Notice("replaced", f"Removed what an earlier export left: {listed(stale, 3)}."))
    return notices


def _losses(model: Model) -> Iterator[Notice]:
    """What makes a network file answer otherwise than the model."""
    if model.is_recalibrated:
        yield Notice("uncalibrated", "Calibration is not carried over.")
    if any(member.soft_cuts for member in model.members):
        lost = "Soft cuts are not carried over: a number counts in its own interval only."
        steps = "The curves become steps: every number in an interval gets the points of one value in it."
        yield Notice("sharp_cuts", steps if model.score else lost)


def _export_notices(model: Model, written: list[Node], paths: list[Path], kind: str) -> Iterator[Notice]:
    if len(paths) > 1:
        message = f"A committee exports its {len(paths)} members: {paths[0].name} to {paths[-1].name}."
        yield Notice("members", f"{message} Each gives its own posterior, not the committee's.")
    if model.card.threshold is not None:
        yield Notice("threshold", "The decision threshold is not carried over.")
    own = {
        variable.name: variable
        for variable in (*model.findings, model.outcome)
        if variable.name and not variable.auxiliary
    }
    if helpers := sum(node.original not in (*model.index, model.outcome.name) for node in written):
        message = f"Helper nodes, named aux_..., keep the network exact ({helpers:,} in all)."
        yield Notice("helpers", f"{message} Enter evidence on the findings only.")
    changed = (node for node in written if (node.name, node.states) != (node.original, node.original_states))
    if renamed := list(dict.fromkeys(node.original for node in changed if node.original in own)):
        message = f"{kind} cannot hold the name or some states of {named(renamed)}, so they are respelled."
        yield Notice("renamed", f"{message} Opening the file here restores them.")
    present = {node.original for node in written}
    if unused := [name for name in own if name not in present]:
        yield Notice("unused", f"The model does not use {named(unused)}, which the export leaves out.")


def _format(path: PathLike, formats: Mapping[str, str], verb: str) -> str:
    if kind := formats.get(Path(path).suffix.lower()):
        return kind
    raise WorkbenchError(
        f"Cannot {verb} {Path(path).name} as a network: its name must end in {', '.join(formats)}."
    )


def _text(content: bytes) -> str:
    import chardet

    encoding = chardet.detect(content, include_encodings=ENCODINGS, max_bytes=len(content))["encoding"]
    return content.decode(encoding or "utf-8", errors="replace").replace("\r\n", "\n").replace("\r", "\n")
