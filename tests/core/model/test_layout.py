import itertools
import os
import random
import re
import subprocess
import sys

import pytest

from workbench.core.errors import Cancelled
from workbench.core.model import dot
from workbench.core.model.layout import lay_out, lay_out_at_once, spread
from workbench.core.progress import Progress


def random_graph(count, links, seed, hub=False, cycles=False):
    rng = random.Random(seed)
    pairs = rng.sample(list(itertools.combinations(range(hub, count), 2)), links)
    pairs = [pair[::-1] if cycles and rng.random() < 0.5 else pair for pair in pairs]
    sizes = [(rng.randint(40, 160), rng.choice([30, 46, 90])) for _ in range(count)]
    return sizes, [(0, node) for node in range(1, count) if hub] + pairs


def assert_sound(result, sizes, arcs):
    for (a, (ax, ay)), (b, (bx, by)) in itertools.combinations(enumerate(result.centres), 2):
        assert (
            abs(ax - bx) >= (sizes[a][0] + sizes[b][0]) / 2 or abs(ay - by) >= (sizes[a][1] + sizes[b][1]) / 2
        )
    for arc, route in zip(arcs, result.routes, strict=True):
        assert len(route) % 3 == 1
        for node, (x, y) in zip(arc, (route[0], route[-1]), strict=True):
            (cx, cy), (width, height) = result.centres[node], sizes[node]
            assert abs(max(abs(x - cx) - width / 2, abs(y - cy) - height / 2)) < 3


@pytest.mark.parametrize("seed", range(12))
def test_boxes_are_apart_and_arcs_run_from_parent_to_child(seed):
    sizes, arcs = random_graph(5 + 2 * seed, 3 * seed // 2, seed, hub=seed % 2, cycles=seed % 3 == 0)
    assert_sound(lay_out(sizes, arcs), sizes, arcs)


def test_parents_stand_above_children():
    centres = lay_out([(80, 30)] * 3, [(2, 0), (0, 1)]).centres
    assert centres[2][1] < centres[0][1] < centres[1][1]


def test_a_star_is_not_one_long_row():
    result = lay_out([(110, 30)] * 31, [(0, node) for node in range(1, 31)])
    xs, ys = zip(*result.centres, strict=True)
    assert max(xs) - min(xs) < 900 and max(ys) - min(ys) < 750


def test_a_large_dense_graph_is_laid_out_apart_and_then_cached():
    sizes, arcs = random_graph(300, 3000, 0, hub=True)
    assert lay_out_at_once(sizes, arcs) is None
    result = lay_out(sizes, arcs)
    assert_sound(result, sizes, arcs)
    assert lay_out_at_once(sizes, arcs) is result


def test_cancelling_ends_the_process(monkeypatch):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[-1])

    def cancel(*_):
        raise Cancelled

    with pytest.raises(Cancelled):
        lay_out(*random_graph(400, 2000, 1), Progress(cancel))
    assert [process.poll() not in (None, 0) for process in started] == [True]


def test_an_imported_layout_keeps_its_shape_and_loses_its_overlaps():
    sizes, arcs = [(120, 40)] * 3, [(0, 1), (0, 2)]
    result = spread([(10, 0), (0, 10), (20, 10)], sizes, arcs)
    assert_sound(result, sizes, arcs)
    (ax, ay), (bx, by), (cx, cy) = result.centres
    assert ax - bx == pytest.approx(cx - ax) == pytest.approx(by - ay) == pytest.approx(cy - ay)


@pytest.mark.parametrize("second", [(0, 0), (0.001, 0)])
def test_an_imported_layout_with_nodes_in_one_place_is_not_used(second):
    assert spread([(0, 0), second, (50, 50)], [(120, 40)] * 3, []) is None


@pytest.mark.skipif(sys.platform != "linux", reason="the linker's log is glibc's")
def test_graphviz_leaves_the_systems_x11_fit_for_a_later_window():
    settings = os.environ | {"LD_DEBUG": "bindings", "LD_BIND_NOW": "1"}
    log = subprocess.run(
        [sys.executable, "-P", dot.__file__], input="digraph {}", env=settings, capture_output=True, text=True
    ).stderr
    bound = re.findall(r"binding file \S+/libxcb\.so\.1 \S+ to (\S+)", log)
    assert bound and not any("pygraphviz" in library for library in bound)
