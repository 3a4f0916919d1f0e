import itertools

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from tests.support.networks import KINDS, random_evidence, random_model
from tests.ui.driver import click, settle
from tests.ui.graph.pointer import click_on
from workbench.core.data.variable import MEASURED, UNKNOWN, Variable
from workbench.core.diagnosis.diagnose import diagnose
from workbench.core.model.model import Card, Member, Model
from workbench.core.model.network import Network, Table
from workbench.core.report.graph.tables import TableRows, member_case
from workbench.ui.graph.case_network import CaseNetwork
from workbench.ui.graph.cpt_panel import CptPanel


@pytest.fixture
def shown(qtbot, state):
    def shown(kind, width):
        widget = kind(state.jobs)
        qtbot.addWidget(widget)
        widget.resize(width, 600)
        widget.show()
        return widget

    return shown


def wide_model(parents):
    """An outcome with 10 ** parents rows, of which every seventh has patients."""
    digits = tuple(Variable(f"d{n}", tuple("0123456789")) for n in range(parents))
    outcome, rows = Variable("y", ("=1+1", "no")), np.arange(10**parents)
    chance = (rows + 0.5) / len(rows)
    table = Table(tuple(range(parents)), np.column_stack([chance, 1 - chance]), (rows % 7 == 0) * (rows + 1))
    network = Network((*[Table((), np.full((1, 10), 0.1))] * parents, table))
    return Model(digits, outcome, (Member((*digits, outcome), (network,)),), Card(learner="ccbn"))


@pytest.mark.parametrize("seed", range(8))
def test_lit_rows_are_those_that_agree_with_the_case(seed):
    model = random_model(seed)
    member = model.members[0]
    case = member_case(model, member, random_evidence(model, seed, 1)[0])

    def agrees(parent, state):
        real = state < len(member.variables[parent].labels)
        return case[parent] in (state, UNKNOWN) or (case[parent] == MEASURED and real)

    for table in member.parts[0].cpts:
        rows = itertools.product(*(range(member.variables[parent].size) for parent in table.parents))
        told = any(case[parent] != UNKNOWN for parent in table.parents)
        lit = [told and all(map(agrees, table.parents, row)) for row in rows]
        assert TableRows(member.variables, table).lit(case).tolist() == lit


def test_a_table_of_100_000_rows_goes_to_the_cases_row(shown):
    panel = shown(CptPanel, 280)
    panel.set_node(wide_model(5), "y")
    assert panel.rows.rowCount() == 14_286
    panel.set_case(np.array([7, 0, 0, 0, 7], np.int16))
    current = panel.table.currentIndex()
    assert current.data().replace(" ", "") == "7·0·0·0·7" and panel.caption.text().startswith(
        "70,008 patients"
    )
    assert panel.bars.probabilities[0] == pytest.approx(0.700075)
    assert panel.table.viewport().rect().intersects(panel.table.visualRect(current))
    QTest.keyClick(panel.empty_rows, Qt.Key.Key_Space)
    assert panel.rows.rowCount() == 100_000
    QTest.keyClick(panel.table, Qt.Key.Key_Down)
    assert panel.caption.text().startswith("No patients")


def test_a_table_copies_into_a_spreadsheet(window, shown):
    panel = shown(CptPanel, 280)
    panel.set_node(wide_model(2), "y")
    click(panel.copy_button)
    settle(window)
    lines = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]
    assert lines[0] == ["d0", "d1", "'=1+1", "no", "Patients"]
    assert len(lines) == 101 and lines[22] == ["2", "1", "0.215", "0.785", "22"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_cases_bars_update_without_a_new_layout(window, shown, kind):
    model, network = random_model(5, kind), shown(CaseNetwork, 1000)
    network.set_model(model)
    settle(window)
    nodes = dict(network.pane.view.nodes)
    name = next(
        name for name in nodes if name in model.index and not model.findings[model.index[name]].is_number
    )
    result = diagnose(model, {name: "s1"})
    network.set_case(result.evidence, result.marginals())
    assert network.pane.view.nodes == nodes
    assert nodes["outcome"].spec.probabilities == pytest.approx(
        [result.probabilities[c] for c in model.classes]
    )
    assert [key for key, node in nodes.items() if node.spec.lit] == [name]
    assert nodes[name].spec.probabilities[1] == pytest.approx(1)
    network.select("outcome")
    assert network.cpt.bars.probabilities == pytest.approx(list(result.probabilities.values()))
    assert not network.cpt.table.currentIndex().isValid()
    network.pane.view.fit()
    click_on(network.pane.view, name)
    assert network.title.text() == name and network.cpt.bars.variable.name == name
    assert not network.grab().isNull()
