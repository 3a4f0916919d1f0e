"""Restrict a network to a case: make factors over the variables that are still free."""

import math
from typing import Any

from workbench.core.arrays import Floats
from workbench.core.kernels import as_int, step
from workbench.core.model.inference.packing import NONE, Cpts, Records
from workbench.core.model.inference.scratch import EACH_CLASS, FREE, Graph
from workbench.core.model.network import LEAF

SMALL = 1e-100


@step
def weigh(mass: Floats, column: int, probability: float) -> None:
    """Multiply a running product, moving it to its logarithm long before it could underflow."""
    product = mass[0, column] * probability
    if product < SMALL:
        mass[1, column] += math.log(product)
        product = 1.0
    mass[0, column] = product


@step
def restrict(
    nodes: Records, cpts: Cpts, queued: int, classes: int, graph: Graph, values: Floats, mass: Floats
) -> int:
    """Make a factor of each queued family and of its free ancestors; the other nodes are barren and sum to 1.

    Families with no free variable go straight into `mass`. The rest are listed at the roots of their
    groups. Returns the number of axes used.
    """
    variables, factors, axes, queue = graph.variables, graph.factors, graph.axes, graph.queue
    top = done = kept = 0
    while done < queued:
        v = queue[done]
        done += 1
        node, factor, state = nodes[v], factors[v], variables[v].state
        start, class_stride, first_axis, is_copy = (
            node.start + max(state, 0),
            int(state == EACH_CLASS),
            top,
            False,
        )
        if state == FREE:
            axes[top].variable, axes[top].stride = v, 1
            start += variables[v].first
            top += 1
        if node.tree == NONE:
            # A table is never copied: known parents move its start, and free ones keep their strides.
            stride = node.states
            for link in range(node.parents + node.fan_in - 1, node.parents - 1, -1):
                parent = cpts.links[link]
                state = variables[parent].state
                if state >= 0:
                    start += state * stride
                elif state == EACH_CLASS:
                    class_stride = stride
                else:
                    axes[top].variable, axes[top].stride = parent, stride
                    start += variables[parent].first * stride
                    top += 1
                stride *= nodes[parent].states
        else:
            position = descend(node, cpts, variables, as_int(0))
            start += position * node.states
            if cpts.split[node.tree + position] != LEAF:
                is_copy = True
                top, tests_class = _add_tested(node, v, position, cpts, variables, axes, top, graph.stack)
                class_stride |= tests_class

        if top == first_axis and not is_copy:
            if class_stride == 0:
                weigh(mass, classes, cpts.probabilities[start])
            else:
                for c in range(classes):
                    weigh(mass, c, cpts.probabilities[start + c * class_stride])
            continue
        factor.start, factor.class_stride, factor.is_copy = start, class_stride, is_copy
        factor.axes, factor.axes_end = first_axis, top
        if top == first_axis:
            copy_tree(nodes, v, cpts, classes, variables, factor, axes, values, as_int(0))
            for c in range(classes):
                weigh(mass, c, values[c])
            continue
        queue[kept] = v
        kept += 1
        root = _root(variables, axes[first_axis].variable)
        for axis in range(first_axis, top):
            u = axes[axis].variable
            variables[_root(variables, u)].root = root
            if not variables[u].needed:
                variables[u].needed = True
                queue[queued] = u
                queued += 1

    for place in range(kept):
        factor = factors[queue[place]]
        group = variables[_root(variables, axes[factor.axes].variable)]
        factor.next_family, group.families = group.families, queue[place]
    return top


@step
def descend(node: Any, cpts: Cpts, variables: Records, position: int) -> int:
    """Follow a tree as far as the known states lead."""
    while True:
        tested = cpts.split[node.tree + position]
        if tested == LEAF or variables[tested].state < 0:
            return position
        position = cpts.first[node.tree + position] + variables[tested].state


@step
def _add_tested(
    node: Any, v: int, position: int, cpts: Cpts, variables: Records, axes: Records, top: int, stack: Any
) -> tuple[int, int]:
    """Add an axis for each free parent that the case can still reach in a tree."""
    tests_class = 0
    stack[0], height = position, 1
    while height:
        height -= 1
        position = descend(node, cpts, variables, stack[height])
        tested = cpts.split[node.tree + position]
        if tested == LEAF:
            continue
        variable = variables[tested]
        if variable.state == EACH_CLASS:
            tests_class = 1
        elif variable.mark != v:
            variable.mark, axes[top].variable = v, tested
            top += 1
        for state in range(variable.first, variable.first + variable.span):
            stack[height] = cpts.first[node.tree + position] + state
            height += 1
    return top, tests_class


@step
def copy_tree(
    nodes: Records,
    v: int,
    cpts: Cpts,
    classes: int,
    variables: Records,
    factor: Any,
    axes: Records,
    values: Floats,
    top: int,
) -> int:
    """Write out a restricted tree at `values[top:]`, and return where it ends."""
    node, own_state, outcome = nodes[v], variables[v].state, variables[len(nodes) - 1]
    run = 1 if own_state >= 0 else variables[v].span
    first_parent = factor.axes + (own_state == FREE)
    cells = run
    for axis in range(first_parent, factor.axes_end):
        parent = variables[axes[axis].variable]
        axes[axis].stride, parent.state = cells, parent.first
        cells *= parent.span
    tests_class = factor.class_stride != 0 and own_state != EACH_CLASS
    factor.start = top
    if tests_class:
        factor.class_stride = cells

    for c in range(classes if tests_class else 1):
        if tests_class:
            outcome.state = c
        for _ in range(cells // run):
            leaf = (
                node.start
                + descend(node, cpts, variables, as_int(0)) * node.states
                + max(own_state, variables[v].first)
            )
            for state in range(run):
                values[top + state] = cpts.probabilities[leaf + state]
            top += run
            for axis in range(first_parent, factor.axes_end):  # count on, like an odometer
                parent = variables[axes[axis].variable]
                parent.state += 1
                if parent.state < parent.first + parent.span:
                    break
                parent.state = parent.first

    for axis in range(first_parent, factor.axes_end):
        variables[axes[axis].variable].state = FREE
    if tests_class:
        outcome.state = EACH_CLASS
    return top


@step
def _root(variables: Records, v: int) -> int:
    while variables[v].root != v:
        variables[v].root = variables[variables[v].root].root
        v = variables[v].root
    return v
