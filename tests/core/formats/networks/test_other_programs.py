"""Files as pyAgrum, Weka and GeNIe write them."""

import numpy as np
import pandas as pd
import pytest

from tests.core.formats.networks.samples import XDSL
from tests.support import agrum
from workbench.core.data.interval_names import read_intervals
from workbench.core.diagnosis.batch import score_table
from workbench.core.diagnosis.diagnose import diagnose
from workbench.core.formats.networks.exchange import export_model, read_network


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return read_network(tmp_path / name)


@pytest.mark.parametrize("suffix", ["bif", "bifxml", "net", "xdsl"])
def test_what_pyagrum_writes_in_every_format(tmp_path, suffix):
    gum = agrum.gum
    gum.initRandom(1)
    theirs = gum.fastBN("ill{no|yes}->age[-5,45.5,60,120]<-dose{0.5|1.25};ill->visits[-1,2]<-age")
    gum.saveBN(theirs, str(tmp_path / f"theirs.{suffix}"), allowModificationWhenSaving=True)
    model = read_network(tmp_path / f"theirs.{suffix}").to_model("ill")
    label = {finding.name: finding.labels[1] for finding in model.findings}
    # In BIF it respells intervals past recognition.
    findings = label if suffix == "bif" else label | {"age": 45.5}
    expected = agrum.posterior(theirs, "ill", dict.fromkeys(label, 1))
    assert list(diagnose(model, findings).probabilities.values()) == pytest.approx(expected, abs=1e-6)


def weka(*states):
    outcomes = "".join(f"<OUTCOME>{state}</OUTCOME>" for state in states)
    return f"""<?xml version="1.0"?><BIF VERSION="0.3"><NETWORK>
        <VARIABLE><NAME>'blood sugar'</NAME>{outcomes}</VARIABLE>
        <VARIABLE><NAME>class</NAME><OUTCOME>'not ill'</OUTCOME><OUTCOME>ill</OUTCOME></VARIABLE>
        <DEFINITION><FOR>'blood sugar'</FOR><GIVEN>class</GIVEN>
        <TABLE>.5 .35 .15 .1 .3 .6</TABLE></DEFINITION>
        <DEFINITION><FOR>class</FOR><TABLE>0.5 0.5</TABLE></DEFINITION></NETWORK></BIF>"""


@pytest.mark.parametrize("quoting", ["'{}'", r"'\'{}\''"])
def test_weka_s_intervals_take_numbers_and_hold_their_upper_ends(tmp_path, quoting):
    states = [quoting.format(each) for each in ("(-inf--2.5]", "(-2.5-127.5]", "(127.5-inf)")]
    model = read(tmp_path, "weka.xml", weka(*states)).to_model("class")
    assert model.classes == ("ill", "not ill")
    assert model.findings[0].labels == ("up to -2.5", "-2.5 to 127.5", "over 127.5")
    export_model(model, tmp_path / "again.xdsl")
    cells = [-2.5, 127.5, 127.51, "over 127.5", "'(-inf--2.5]'"]
    expected = [1 / 6, 6 / 13, 0.8, 0.8, 1 / 6]
    for each in (model, read_network(tmp_path / "again.xdsl").to_model("class")):
        assert [diagnose(each, {"blood sugar": c}).probabilities["ill"] for c in cells] == pytest.approx(
            expected
        )
        np.testing.assert_allclose(
            score_table(each, pd.DataFrame({"blood sugar": cells})).probabilities[:, 0], expected
        )


def test_intervals_that_fall_are_turned_with_their_tables(tmp_path):
    model = read(tmp_path, "falling.xml", weka("12+", "5-12", "&lt;5")).to_model("class")
    assert (model.findings[0].labels, model.findings[0].cuts) == (("<5", "5-12", "12+"), (5, 12))
    assert diagnose(model, {"blood sugar": 4}).probabilities["ill"] == pytest.approx(0.8)


@pytest.mark.parametrize(
    "labels", [("<5", ">5"), ("0-30", "31-50"), ("[0;5]", "[5;9]"), ("<5", "high"), ("1", "2")]
)
def test_states_that_leave_a_doubt_stay_labels(labels):
    assert read_intervals(labels) is None


def test_genie_s_roles_where_auxiliary_goes_unmarked(tmp_path):
    text = XDSL.replace('id="wet"><state', 'id="wet" diagtype="observation"><state')
    text = text.replace(
        '<cpt id="rain"><state id="yes"', '<cpt id="rain" diagtype="target"><state id="yes" fault="true"'
    )
    model = read(tmp_path, "lawn.xdsl", text).to_model()
    answer = diagnose(model, {})
    assert (model.card.positive, answer.outcome, [test.finding for test in answer.next_tests]) == (
        "yes",
        "yes",
        ["wet"],
    )
    export_model(model, tmp_path / "again.xdsl")
    written = (tmp_path / "again.xdsl").read_text()
    for mark in ('"rain" diagtype="target"', '"yes" fault="true"', '"hose" diagtype="auxiliary"'):
        assert mark in written
    # A role that was changed in GeNIe outranks what our own export noted.
    changed = read(tmp_path, "again.xdsl", written.replace('"auxiliary"', '"observation"'))
    assert "hose" in changed.names


def test_noisy_max_without_strengths_takes_states_in_order(tmp_path):
    node = """<noisymax id="mud"><state id="t"/><state id="f"/><parents>rain</parents>
        <parameters>0.8 0.2 0 1 0.1 0.9</parameters></noisymax></nodes>"""
    table = read(tmp_path, "mud.xdsl", XDSL.replace("</nodes>", node)).tables[3]
    np.testing.assert_allclose(table.probabilities[:, 0], [0.82, 0.1])
