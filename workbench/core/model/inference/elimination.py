"""Bucket elimination over one planned group, and the backward pass that gives its marginals.

A bucket's product has the class as its fastest axis (if any factor has one), then the axes of the message
that it sends, and the variable being summed out as the slowest.
"""

import math
from typing import Any

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.kernels import as_int, step
from workbench.core.model.inference.packing import NONE, Cpts, Records
from workbench.core.model.inference.planning import ORDER
from workbench.core.model.inference.restriction import copy_tree, weigh
from workbench.core.model.inference.scratch import Cells, Graph

SAFE_PRODUCT = 12  # factors multiplied before the product moves to logarithms
TINY = 1e-300  # stands in for a divisor of zero, whose dividends are zero too


@step
def eliminate(
    nodes: Records,
    cpts: Cpts,
    classes: int,
    graph: Graph,
    cells: Cells,
    families: int,
    size: int,
    top_axis: int,
) -> int:
    """Multiply the group's probability into `cells.mass`. Returns where the used part of `values` ends."""
    variables, factors, axes, values = graph.variables, graph.factors, graph.axes, cells.values
    count, top = len(nodes), as_int(0)
    for place in range(size):
        variable = variables[graph.orders[ORDER, place]]
        variable.rank, variable.bucket = place, NONE
    f = families
    while f != NONE:
        if factors[f].is_copy:
            top = copy_tree(nodes, f, cpts, classes, variables, factors[f], axes, values, top)
        _put_in_bucket(variables, factors, axes, f)
        f = factors[f].next_family

    for place in range(size):
        v = graph.orders[ORDER, place]
        message = factors[count + v]
        width = _shape_message(variables, factors, axes, v, count + v, classes, top_axis)
        message.start, top_axis = top, message.axes_end
        _multiply(
            variables, factors, axes, graph.weights, cpts.probabilities, cells, v, message, width, classes
        )
        length = message.cells * width
        sent = values[top : top + length]
        top += length
        _sum_layers(cells.product, variables[v].span, sent)
        _rescale(sent, width, cells.logs)
        for c in range(width):
            weigh(cells.mass, c if message.class_stride else classes, cells.logs[c])
        if message.axes_end > message.axes:
            _put_in_bucket(variables, factors, axes, count + v)
    return top


@step
def distribute(
    nodes: Records,
    cpts: Cpts,
    graph: Graph,
    cells: Cells,
    size: int,
    width: int,
    top: int,
    marginals: Floats,
    counts: Floats,
    weight: float,
) -> None:
    """After `eliminate`, write P(state | class, evidence) for the group into `marginals` (slots, classes).

    Also add `weight` times the posterior of each table's cell to `counts`. Either may be empty.
    """
    variables, factors, axes = graph.variables, graph.factors, graph.axes
    values, product, places, count = cells.values, cells.product, cells.places, len(nodes)
    for place in range(size - 1, -1, -1):
        v = graph.orders[ORDER, place]
        message, span = factors[count + v], variables[v].span
        _multiply(
            variables,
            factors,
            axes,
            graph.weights,
            cpts.probabilities,
            cells,
            v,
            message,
            width,
            as_int(NONE),
        )
        length = message.cells * width
        # The product gives v given the message's axes, whose posterior has come from a later bucket.
        scale = cells.logs[:length]
        _sum_layers(product, span, scale)
        for cell in range(length):
            belief = values[message.belief + cell] if message.axes_end > message.axes else 1.0
            scale[cell] = belief / max(scale[cell], TINY)
        for state in range(span):
            layer = product[state * length :]
            for cell in range(length):
                layer[cell] *= scale[cell]
            if len(marginals):
                marginal = marginals[nodes[v].slot + variables[v].first + state]
                for c in range(len(marginal)):
                    marginal[c] = _class_total(layer, length, width, c) if c < width else marginal[0]

        f = variables[v].bucket
        while f != NONE:
            received = factors[f]
            if f >= count:
                received.belief = top
                belief_cells = values[top : top + received.cells * width]
                top += len(belief_cells)
                for cell in range(len(belief_cells)):
                    belief_cells[cell] = 0.0
                widen = 1 if received.class_stride else width
                for row in range(_line_up(variables, axes, received, widen, v, message, places)):
                    into, block = belief_cells[places[row] :], product[row * width :]
                    for c in range(width):
                        into[c] += block[c]
            elif len(counts):
                for row in range(_line_up(variables, axes, received, as_int(1), v, message, places)):
                    counts[received.start + places[row]] += weight * product[row]
            f = received.next_in_bucket


@step
def _put_in_bucket(variables: Records, factors: Records, axes: Records, f: int) -> None:
    factor = factors[f]
    first = axes[factor.axes].variable
    for axis in range(factor.axes + 1, factor.axes_end):
        if variables[axes[axis].variable].rank < variables[first].rank:
            first = axes[axis].variable
    factor.next_in_bucket, variables[first].bucket = variables[first].bucket, f


@step
def _shape_message(
    variables: Records, factors: Records, axes: Records, v: int, stamp: int, classes: int, top: int
) -> int:
    """Give the message of `v` the other axes of its bucket, and return the length of its class axis."""
    message = factors[stamp]
    message.axes, message.is_copy, message.class_stride, message.cells = top, True, variables[v].by_class, 1
    variables[v].mark = stamp
    f = variables[v].bucket
    while f != NONE:
        factor = factors[f]
        message.class_stride |= factor.class_stride != 0
        for axis in range(factor.axes, factor.axes_end):
            u = axes[axis].variable
            if variables[u].mark != stamp:
                variables[u].mark, axes[top].variable = stamp, u
                top += 1
        f = factor.next_in_bucket
    message.axes_end = top
    width = classes if message.class_stride else 1
    for axis in range(message.axes, top):
        axes[axis].stride = message.cells * width
        message.cells *= variables[axes[axis].variable].span
    return width


@step
def _multiply(
    variables: Records,
    factors: Records,
    axes: Records,
    weights: Floats,
    probabilities: Floats,
    cells: Cells,
    v: int,
    message: Any,
    width: int,
    shared: int,
) -> None:
    """The product of the bucket of `v`. A scale taken out goes to `mass`, unless `shared` is NONE."""
    product, logs, places, own = cells.product, cells.logs, cells.places, variables[v]
    length = message.cells * width * variables[v].span
    if not own.weights:
        for cell in range(length):
            product[cell] = 1.0
    else:
        for state in range(own.span):
            layer = product[state * message.cells * width :]
            for c in range(width):
                weight = weights[own.weights + state, c * own.by_class]
                for row in range(message.cells):
                    layer[np.uint64(row * width + c)] = weight
    f, multiplied = variables[v].bucket, 0
    while f != NONE:
        factor = factors[f]
        source = cells.values[factor.start :] if factor.is_copy else probabilities[factor.start :]
        rows, class_stride = (
            _line_up(variables, axes, factor, as_int(1), v, message, places),
            factor.class_stride,
        )
        if width == 1:
            for row in range(rows):
                product[row] *= source[places[row]]
        else:
            for row in range(rows):
                block, place = product[row * width :], places[row]
                for c in range(width):
                    block[c] *= source[np.uint64(place + c * class_stride)]
        f, multiplied = factor.next_in_bucket, multiplied + 1
        if multiplied % SAFE_PRODUCT == 0:
            for cell in range(length):
                logs[cell] = math.log(product[cell]) + (logs[cell] if multiplied > SAFE_PRODUCT else 0.0)
                product[cell] = 1.0
    if multiplied < SAFE_PRODUCT:
        return
    for c in range(width):
        highest = -1e300
        for cell in range(c, length, width):
            logs[cell] += math.log(product[cell])
            highest = max(highest, logs[cell])
        for cell in range(c, length, width):
            product[cell] = math.exp(logs[cell] - highest)
        if shared != NONE:
            cells.mass[1, c if message.class_stride else shared] += highest


@step
def _line_up(
    variables: Records, axes: Records, factor: Any, widen: int, v: int, message: Any, places: Any
) -> int:
    """For each row of classes in a bucket's product, its place in `factor`. Returns the number of rows."""
    for axis in range(factor.axes, factor.axes_end):
        variables[axes[axis].variable].stride = axes[axis].stride * widen
    places[0], rows = 0, 1
    for axis in range(message.axes, message.axes_end + 1):
        variable = variables[axes[axis].variable if axis < message.axes_end else v]
        for state in range(1, variable.span):
            layer, offset = places[state * rows :], state * variable.stride
            for row in range(rows):
                layer[row] = places[row] + offset
        rows *= variable.span
        variable.stride = 0
    return rows


@step
def _sum_layers(product: Floats, layers: int, into: Floats) -> None:
    for cell in range(len(into)):
        into[cell] = product[cell]
    for state in range(1, layers):
        layer = product[state * len(into) :]
        for cell in range(len(into)):
            into[cell] += layer[cell]


@step
def _class_total(cells: Floats, length: int, width: int, c: int) -> float:
    total = 0.0
    for cell in range(c, length, width):
        total += cells[np.uint64(cell)]
    return total


@step
def _rescale(message: Floats, width: int, totals: Floats) -> None:
    """Make each class sum to one on its own, since the classes may drift any distance apart."""
    for c in range(width):
        totals[c] = _class_total(message, len(message), width, c)
        scale = 1 / max(totals[c], TINY)
        for cell in range(c, len(message), width):
            message[np.uint64(cell)] *= scale
