"""GeNIe's and SMILE's .xdsl: table, deterministic and noisy-MAX nodes, in any submodel.

In the format's tables the last parent changes fastest. pyAgrum (3.3) takes the first parent instead, both
when it reads and when it writes, and the sums give nothing away. `read` and `write` each allow for that.
"""

from collections.abc import Iterator, Sequence
from graphlib import TopologicalSorter
from itertools import compress

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.formats.networks.naming import WORDS, Spelling
from workbench.core.formats.networks.node import (
    NOTE,
    FileFault,
    Node,
    Nodes,
    parent_states,
    read_position,
    read_probabilities,
    row_texts,
    unsupported,
)
from workbench.core.formats.networks.xml_tree import Element, escape, parse
from workbench.core.model.roles import Role
from workbench.core.phrases import quoted
from workbench.core.progress import Progress

NAMES = STATES = Spelling(r"[A-Za-z]\w*")

_KINDS = {"mau": "utility", "equation": "continuous", "noisyadder": "noisy-adder"}
_ROLES: dict[str, Role] = {"target": "target", "observation": "observable", "auxiliary": "hidden"}
_SUBMODEL_GAP = 100


def read(content: bytes, progress: Progress) -> Nodes:
    root, nodes = parse(content, "smile", progress), Nodes()
    elements = root.one("nodes").children
    sheets = [genie for extensions in root.all("extensions") for genie in extensions.all("genie")]
    from_agrum = any(sheet.attributes.get("app", "").startswith("aGrUM") for sheet in sheets)
    # GeNIe leaves out its default, auxiliary. Where nothing is marked for observing, roles were not in use.
    observed = any(element.attributes.get("diagtype") == "observation" for element in elements)
    unmarked: Role | None = "hidden" if observed else None
    for element in elements:
        name = element.attributes.get("id", "")
        if element.tag not in ("cpt", "deterministic", "noisymax"):
            raise unsupported(name, _KINDS.get(element.tag, element.tag), element.line)
        if "dynamic" in element.attributes:
            raise unsupported(name, "temporal", element.line)
        states = tuple(state.attributes.get("id", "") for state in element.all("state"))
        notes = (found.text for found in element.all("property") if found.attributes.get("id") == NOTE)
        node = Node(name, states, note=next(notes, ""), line=element.line)
        node.role = _ROLES.get(element.attributes.get("diagtype", ""), unmarked)
        flags = (state.attributes.get("fault") in ("true", "1") for state in element.all("state"))
        node.faults = tuple(compress(states, flags))
        nodes.declare(node)
    for element in elements:
        progress()
        parents = element.text_of("parents").split()
        node, rows = nodes.define(
            element.attributes["id"], parents[::-1] if from_agrum else parents, element.line
        )
        if element.tag == "cpt":
            node.table = _read_rows(element.one("probabilities"), rows, node)
        elif element.tag == "deterministic":
            node.table = _deterministic(element.one("resultingstates"), rows, node)
        else:
            node.table = _noisy_max(
                element, node, [len(states) for states in parent_states(node, nodes.by_name)]
            )
    for sheet in sheets:
        _read_layout(sheet, nodes, None)
    return nodes


def _read_rows(element: Element, rows: int, node: Node) -> Floats:
    values = read_probabilities(element.text.split(), rows * len(node.states), node, element.line)
    return values.reshape(rows, -1)


def _deterministic(element: Element, rows: int, node: Node) -> Floats:
    results, places = element.text.split(), {state: place for place, state in enumerate(node.states)}
    if len(results) != rows or not places.keys() >= set(results):
        raise FileFault(element.line, f"{quoted(node.name)} needs {rows:,} resulting states, all its own")
    table = np.zeros((rows, len(places)))
    table[np.arange(rows), [places[result] for result in results]] = 1
    return table


def _noisy_max(element: Element, node: Node, sizes: list[int]) -> Floats:
    """Each parent, and the leak, causes a state on its own; the node takes the first-listed of these.

    The parameters have a row for each state of each parent, in the order of `strengths`, then the leak's.
    With no `strengths`, the states are in their own order.
    """
    parameters, strengths = element.one("parameters"), element.text_of("strengths").split()
    strengths = strengths or [str(state) for size in sizes for state in range(size)]
    causes = _read_rows(parameters, sum(sizes) + 1, node)
    if abs(causes.sum(axis=1) - 1).max() > 1e-4:
        raise FileFault(parameters.line, f"the parameters of {quoted(node.name)} do not sum to 1")
    no_worse = causes[:, ::-1].cumsum(axis=1)[:, ::-1]  # P(this state or a later one)
    table, start = no_worse[-1:], 0
    for size in sizes:
        order = strengths[start : start + size]
        if len(strengths) != sum(sizes) or set(order) != set(map(str, range(size))):
            raise FileFault(element.line, f"the strengths of {quoted(node.name)} do not fit its parents")
        by_state = no_worse[start + np.argsort(list(map(int, order)))]
        table = (table[:, None] * by_state).reshape(-1, len(node.states))
        start += size
    return abs(np.diff(table, axis=1, append=0))


def _read_layout(model: Element, nodes: Nodes, top: float | None) -> float:
    """Each submodel has its own sheet, so each is put below the one before. Returns the lowest y used."""
    placed = []
    for element in model.all("node"):
        if node := nodes.by_name.get(element.attributes.get("id", "")):
            node.label, box = element.text_of("name"), element.text_of("position").split()
            first, second = read_position(box[:2]), read_position(box[2:])
            if first and second:
                placed.append((node, (first[0] + second[0]) / 2, (first[1] + second[1]) / 2))
    shift = 0 if top is None else top + _SUBMODEL_GAP - min((y for _, _, y in placed), default=0)
    for node, x, y in placed:
        node.position = x, y + shift
    bottom = max((y + shift for _, _, y in placed), default=top or 0)
    for submodel in model.all("submodel"):
        bottom = _read_layout(submodel, nodes, bottom)
    return bottom


def write(nodes: Sequence[Node], name: str, remark: str) -> Iterator[str]:
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- {remark} -->\n'
    yield f'<smile version="1.0" id="{name}" numsamples="10000">\n  <nodes>\n'
    # The format wants parents before their children.
    by_name = {node.name: node for node in nodes}
    diagtypes = {role: word for word, role in _ROLES.items()} if any(node.faults for node in nodes) else {}
    for key in TopologicalSorter({node.name: node.parents for node in nodes}).static_order():
        node = by_name[key]
        role = f' diagtype="{diagtypes[node.role]}"' if node.role in diagtypes else ""
        ranked = ' ranked="true"' if role and node.role != "hidden" else ""
        yield f'    <cpt id="{node.name}"{role}{ranked}>\n'
        for state, label in zip(node.states, node.original_states, strict=True):
            labelled = "" if label == state else f' label="{escape(label)}"'
            fault = ' fault="true"' if state in node.faults else ""
            yield f'      <state id="{state}"{labelled}{fault} />\n'
        if len(node.parents) > 1:
            # To GeNIe and any XML parser, this line is one processing instruction, which they skip.
            # pyAgrum's parser ends it at the first ">", and so meets the parents in the order it expects.
            yield f"      <?pyagrum ><parents>{' '.join(reversed(node.parents))}</parents><? ?>\n"
        if node.parents:
            yield f"      <parents>{' '.join(node.parents)}</parents>\n"
        yield f"      <probabilities>{' '.join(row_texts(node.table))}</probabilities>\n"
        if node.note:
            yield f'      <property id="{NOTE}">{escape(node.note)}</property>\n'
        yield "    </cpt>\n"
    yield f'  </nodes>\n  <extensions>\n    <genie version="1.0" app="Diagnostic Workbench" name="{name}">\n'
    for node in nodes:
        x, y = node.position or (60, 20)
        # pyAgrum names a node after this caption, so it is the finding's own name, not its title.
        caption = node.original if WORDS.allows(node.original) else node.name
        yield (
            f'      <node id="{node.name}">\n        <name>{escape(caption)}</name>\n'
            '        <interior color="e5f6f7" />\n        <outline color="000080" />\n'
            '        <font color="000000" name="Arial" size="8" />\n'
            f"        <position>{x - 55:.0f} {y - 20:.0f} {x + 55:.0f} {y + 20:.0f}</position>\n"
            "      </node>\n"
        )
    yield "    </genie>\n  </extensions>\n</smile>\n"
