import itertools
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from tests.support.networks import random_model
from tests.ui.driver import click, pick, settle, type_into
from tests.ui.graph.pointer import CORNER, LEFT, PLAIN, click_badge, click_on, drag, spot
from workbench.core.formats.networks.exchange import read_network
from workbench.core.learning.settings import CCBNSettings, FBCSettings
from workbench.core.model.strength import supported_strengths
from workbench.ui.state.case import Case


def open_model(window, model):
    window.state.fit.set_model(model)
    page = window.show_page("model")
    settle(window)
    return page


def assert_apart(view):
    boxes = [node.mapRectToScene(node.box) for node in view.nodes.values()]
    assert not any(a.intersects(b) for a, b in itertools.combinations(boxes, 2))


def test_the_network_marks_the_outcome_its_blanket_and_what_is_not_linked(state, page):
    pane = page.views.network
    kinds = {name: node.spec.kind for name, node in pane.view.nodes.items()}
    assert kinds == {
        "ill": "outcome",
        "age": "blanket",
        "fever": "blanket",
        "cough": "blanket",
        "sweats": "plain",
    }
    widths = {frozenset(pair): arc.spec.width for pair, arc in pane.view.arcs.items()}
    assert widths[frozenset(("fever", "sweats"))] > widths[frozenset(("ill", "cough"))]
    assert ">coin<" in pane.footnote.text()
    pane.footnote.linkActivated.emit("0")
    assert pane.view.chosen.spec.name == page.inspector.title.text() == "coin"
    assert_apart(pane.view)


def test_selecting_by_mouse_keys_and_search(window, page):
    pane, view = page.views.network, page.views.network.view
    click_on(view, "fever")
    assert page.inspector.title.text() == "fever"
    down = view.nodes["sweats"].y() > view.nodes["fever"].y()
    QTest.keyClick(view, Qt.Key.Key_Down if down else Qt.Key.Key_Up)
    assert page.subject == "sweats"
    QTest.keyClick(view, Qt.Key.Key_Escape)
    assert view.chosen is None and page.inspector.title.text() == "ill"
    type_into(pane.search, "OUG")
    assert page.subject == "cough"
    type_into(pane.search, "nothing")
    assert page.subject == "cough" and pane.search.property("status") == "error"


def test_the_view_keeps_its_place_and_marks_what_came_and_went(window, state, show, samples):
    page = show(samples / "hypertension.csv", "hypertension")
    pane, view = page.views.network, page.views.network.view
    click(pane.scope.buttons["whole"])
    settle(window)
    click(pane.zoom_in)
    start = spot(view, "hypertension")
    drag(view.viewport(), CORNER, CORNER + QPoint(60, 40))
    place, zoom, before = spot(view, "hypertension"), view.zoom, set(state.fit.model.arcs)
    assert place - start == QPoint(60, 40)
    # With all its arcs forbidden, the outcome must lose them, and be linked anew to other findings.
    own = [arc for arc in before if "hypertension" in arc]
    state.study.set_settings(state.study.settings.change(forbidden_arcs=(*own, *(arc[::-1] for arc in own))))
    settle(window)
    assert (spot(view, "hypertension") - place).manhattanLength() <= 2 and view.zoom == zoom
    now = set(state.fit.model.arcs)

    def marked(kind):
        return {pair for pair, arc in view.arcs.items() if arc.spec.kind == kind}

    inside = set(itertools.permutations(view.nodes, 2))
    assert marked("new") == (now - before) & inside != set()
    assert marked("gone") == {arc for arc in (before - now) & inside if arc[::-1] not in now} != set()
    QTest.keyClick(view, Qt.Key.Key_0)
    assert view.visible_rect().contains(view.bounds)


def test_a_graph_opens_large_enough_to_read_and_whole_on_request(window, show, shared_data):
    pane = show(shared_data / "uci" / "soybean.arff", "class").views.network
    assert pane.view.zoom >= 0.76 and pane.view.visible_rect().contains(pane.view.bounds)
    click(pane.scope.buttons["whole"])
    settle(window)
    assert set(pane.view.nodes) == set(pane.graph.linked) and pane.view.zoom >= 0.7


def test_what_the_learner_remarks_is_shown(state, show, tmp_path):
    (tmp_path / "flat.csv").write_text("ward,ill\n" + "east,yes\neast,no\n" * 20)
    page = show(tmp_path / "flat.csv", "ill", CCBNSettings())
    assert state.fit.learned.notices
    assert all(notice.message in page.remarks.message for notice in state.fit.learned.notices)


def test_a_dragged_node_takes_its_arcs_along(page):
    view = page.views.network.view
    start = spot(view, "sweats")
    drag(view.viewport(), start, start + QPoint(150, 20))
    assert (spot(view, "sweats") - start - QPoint(150, 20)).manhattanLength() <= 2
    arc = next(arc for pair, arc in view.arcs.items() if "sweats" in pair)
    assert arc.boundingRect().intersects(view.nodes["sweats"].sceneBoundingRect())


def test_the_skeleton_and_the_contributions_are_the_traces(window, state, show, samples):
    page = show(samples / "hypertension.csv", "hypertension", CCBNSettings(delta=0.002, calibrate=False))
    trace, names = state.fit.learned.trace, list(page.shown.places)
    page.views.setCurrentWidget(page.views.skeleton)
    pairs = {frozenset((names[a], names[b])) for a, b in np.argwhere(trace.skeleton)}
    assert set(map(frozenset, page.views.skeleton.view.arcs)) == pairs
    assert_apart(page.views.skeleton.view)
    page.views.setCurrentWidget(page.views.dependencies)
    settle(window)
    plot = page.views.dependencies.plot
    left, right = plot.figure.axes
    order = [names.index(label.get_text().strip()) for label in left.texts]
    lengths = [[path.vertices[1, 0] for path in axes.collections[0].get_paths()] for axes in (left, right)]
    assert lengths[0] == sorted(trace.uncertainty[-1, :-1], reverse=True)
    assert lengths[1] == trace.contribution[-1, order].tolist()
    assert right.lines[0].get_xdata()[0] == 0.002
    QTest.mouseClick(plot, LEFT, PLAIN, plot.position(0.001, 2).toPoint())
    assert page.subject == names[order[2]] and f"number 3 of {len(order)}" in page.inspector.reason.text()


def test_the_worked_multinet(window, state, show, samples):
    page = show(samples / "fbc-example.csv", "C", FBCSettings(calibrate=False))
    parts, tree = page.views.parts, page.views.tree
    column = [node.spec.name for node in parts.view.nodes.values() if node.spec.key.startswith("0:")]
    assert column == ["C", "B", "A", "D"]
    assert {pair for pair in parts.view.arcs if pair[0] == "0:B"} == {("0:B", "0:A"), ("0:B", "0:D")}
    QTest.keyClick(parts.full, Qt.Key.Key_Space)
    assert parts.view.arcs["0:A", "0:D"].spec.kind == "unused"

    click_on(parts.view, "0:D")
    state.case.set(Case(state.fit.model, np.array([-1, 1, -1], np.int16), {}))
    page.views.setCurrentWidget(tree)
    root, first, second = (node.spec for node in tree.view.nodes.values())
    assert "M 0.061 > φ 0.043" in root.note  # 0.01848 and 0.01301 in base 10
    assert (first.text, first.note, second.note) == ("b1", "340 patients", "60 patients")
    assert second.probabilities == pytest.approx([19 / 62, 43 / 62])
    assert [root.lit, first.lit, second.lit] == [True, False, True]
    assert page.inspector.cpt.rows.lit == [0, 2]
    click_badge(tree.view, "0")
    assert list(tree.view.nodes) == ["0"]
    click_badge(tree.view, "0")
    assert len(tree.view.nodes) == 3

    page.views.setCurrentWidget(page.views.dependencies)
    settle(window)
    plot = page.views.dependencies.plot
    assert plot.hover(plot.figure.axes[0], 2, 1) == "A and D\nM 0.012 ≤ φ 0.043 bits"


def test_many_parts_are_picked_and_their_differences_marked(window):
    model = random_model(3, "multinet", findings=7, classes=6)
    parts = open_model(window, model).views.parts
    pick(parts.pickers[0], 1)
    pick(parts.pickers[1], 4)
    member = model.members[0]
    first, second = (
        {frozenset(member.variables[n].name for n in arc) for arc in member.parts[p].arcs} for p in (1, 4)
    )
    marked = [arc for arc in parts.view.arcs.values() if arc.spec.kind == "different"]
    assert {frozenset(key[2:] for key in arc.spec.pair) for arc in marked} == first ^ second != set()


def test_a_consensus_hides_weak_arcs_and_shows_any_member(window):
    model = random_model(2, "committee", findings=7, members=6)
    page = open_model(window, model)
    pane = page.views.network
    votes = Counter(
        pair for member in model.members for pair in set(map(frozenset, supported_strengths(model, member)))
    )
    QTest.keyClick(pane.share, Qt.Key.Key_Home)
    for least in (1, 2, 3):
        settle(window)
        shown = {pair for pair, count in votes.items() if count >= least and pair <= pane.view.nodes.keys()}
        assert set(map(frozenset, pane.view.arcs)) == shown != set()
        QTest.keyClick(pane.share, Qt.Key.Key_Right)
    pick(page.views.member, 0)
    settle(window)
    assert set(pane.view.arcs) <= set(model.members[0].arcs) and not pane.share.isVisible()
    pick(page.views.member, 2)
    settle(window)
    assert page.views.parts.isVisible()


def test_a_large_network_opens_near_the_outcome_and_its_layout_can_be_cancelled(window):
    page = open_model(window, random_model(0, findings=500))
    pane, view = page.views.network, page.views.network.view
    assert (
        len(view.nodes) <= 24
        and view.zoom >= 0.6
        and view.visible_rect().contains(view.nodes["outcome"].pos())
    )
    count, marked = len(view.nodes), next(name for name, node in view.nodes.items() if node.spec.badge)
    pane.go_to(marked)
    click_badge(view, marked)
    settle(window)
    assert len(view.nodes) > count
    type_into(pane.search, "f499")
    settle(window)
    assert view.chosen.spec.name == "f499" and view.visible_rect().contains(view.chosen.pos())
    click(pane.scope.buttons["whole"])
    window.state.jobs.cancel_shown()
    assert "out of date" in pane.behind.message
    click(pane.behind.buttons[0])
    settle(window)
    assert len(view.nodes) > 400 and not pane.behind.message
    assert_apart(view)


def test_an_imported_layout_is_kept(window, shared_data):
    model = read_network(shared_data / "networks" / "chest_clinic.net").to_model("L")
    nodes = open_model(window, model).views.network.view.nodes
    given = np.array([model.card.positions[name] for name in nodes])
    drawn = np.array([node.centre() for node in nodes.values()])
    assert np.corrcoef(given.ravel(), drawn.ravel())[0, 1] == pytest.approx(1)


def test_awkward_names_stay_text_on_screen_and_in_saved_pictures(window, answers, show, clinic, tmp_path):
    names = {"fever": "<b>x</b>", "cough": "$5 & $10", "coin": "<i>coin", "sweats": '"a"->b'}
    pd.read_csv(clinic).rename(columns=names).to_csv(tmp_path / "awkward.csv", index=False)
    page = show(tmp_path / "awkward.csv", "ill", CCBNSettings(delta=0, criterion="bic", calibrate=False))
    pane = page.views.network
    assert "&lt;i&gt;coin" in pane.footnote.text()
    place = spot(pane.view, "<b>x</b>")
    QApplication.sendEvent(pane.view.viewport(), QHelpEvent(QEvent.Type.ToolTip, place, place))
    assert "&lt;b&gt;x" in QToolTip.text()
    QToolTip.hideText()
    for name in ("a.svg", "a.pdf", "a.png"):
        answers.paths.append(tmp_path / name)
        click(pane.save_button)
    settle(window)
    texts = {text.strip() for text in ElementTree.parse(tmp_path / "a.svg").getroot().itertext()}
    assert {"<b>x</b>", "$5 & $10", '"a"->b'} <= texts
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    assert QImage(str(tmp_path / "a.png")).width() > 2 * pane.view.bounds.width()
    told = []
    window.state.told.connect(lambda message, level: told.append(message))
    pane.save(tmp_path / "a.jpg")
    pane.save(tmp_path / "absent" / "a.svg")
    settle(window)
    assert len(told) == 2 and all(message.startswith("Cannot save") for message in told)
