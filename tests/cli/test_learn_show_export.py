import json
import shutil
from xml.etree import ElementTree

import pytest

from tests.core.formats.networks.samples import BIF
from tests.support.networks import random_model
from workbench import load_model, load_network
from workbench.cli.main import run
from workbench.core.data.reading.reader import open_table
from workbench.core.data.schema import Schema
from workbench.core.formats.model_file import save_model
from workbench.core.formats.study_file import StudyFile, save_study
from workbench.core.learning.settings import CCBNSettings, FBCSettings
from workbench.core.study.options import choose_settings


@pytest.fixture
def workbench(tmp_path, samples, monkeypatch, capsys):
    """Runs a command line in a folder that holds t.csv and lawn.bif. Returns standard output and error."""
    shutil.copy(samples / "fbc-example.csv", tmp_path / "t.csv")
    (tmp_path / "lawn.bif").write_text(BIF)
    monkeypatch.chdir(tmp_path)

    def workbench(line, status=0):
        returned, said = run(line.split()), capsys.readouterr()
        assert returned == status, said.err
        return said

    return workbench


def test_learn_gives_the_worked_example_and_the_same_bytes_again(workbench, tmp_path):
    line = "learn t.csv --target C --learner FBC --no-calibrate -o"
    assert "1,000 patients" in workbench(f"{line} a.bnmodel").out
    answer = load_model("a.bnmodel").diagnose({"A": "a2", "B": "b1", "D": "d1"})
    assert answer.probabilities["c1"] == pytest.approx(0.701813, abs=1e-6)
    workbench(f"{line} b.bnmodel")
    assert (tmp_path / "a.bnmodel").read_bytes() == (tmp_path / "b.bnmodel").read_bytes()
    assert "t.csv" not in (tmp_path / "a.bnmodel").read_text()


def test_flags_reach_the_model(workbench):
    flags = "--delta 0,01 --strategy AND --max-parents 2 --seed 7"
    flags += " --require D A --forbid A B --keep B --tier D --tier A,B"
    shown = json.loads(workbench(f"learn t.csv --target C -o m.bnmodel --no-calibrate --json {flags}").out)
    expected = {
        "delta": 0.01,
        "strategy": "and",
        "max_parents": 2,
        "random_state": 7,
        "tiers": [["D"], ["A", "B"]],
    }
    assert {name: shown["settings"][name] for name in expected} == expected
    assert ["D", "A"] in shown["arcs"] and ["A", "B"] not in shown["arcs"]
    shown.pop("notices")
    assert json.loads(workbench("show m.bnmodel --json").out) == shown


def test_flags_override_a_study(workbench, tmp_path):
    source, settings = (
        open_table("t.csv"),
        CCBNSettings(delta=0.02, beam_width=3, calibrate=False, random_state=5),
    )
    study = StudyFile(
        table=str(tmp_path / "t.csv"), table_hash=source.hash, schema=Schema(target="C"), settings=settings
    )
    save_study(study, "s.bnstudy")
    shown = json.loads(workbench("learn s.bnstudy -o m.bnmodel --beam-width 9 --json").out)["settings"]
    assert (shown["delta"], shown["beam_width"], shown["calibrate"]) == (0.02, 9, False)
    assert "would replace the input" in workbench("learn s.bnstudy -o t.csv", 1).err


def test_each_learner_takes_the_flags_and_the_study_s_settings_that_it_has():
    study = CCBNSettings(delta=0.02, random_state=5)
    ccbn, fbc = choose_settings(["ccbn", "fbc"], {"threshold_scale": 2.0}, study)
    assert (ccbn, fbc) == (study, FBCSettings(threshold_scale=2.0, random_state=5))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("learn t.csv -o m.bnmodel", "Name the outcome with --target"),
        ("learn t.csv --target Z -o m.bnmodel", "no column 'Z'"),
        ("learn gone.csv --target C -o m.bnmodel", "gone.csv"),
        ("learn t.csv --target C -o t.csv", "would replace the input"),
        ("learn t.csv --target C -o no/m.bnmodel", "folder does not exist"),
        ("learn t.csv --target C -o m.bif", "workbench export"),
        (
            "learn t.csv --target C -o m.bnmodel --learner fbc --delta 0",
            "--delta is a setting of ccbn, not of fbc",
        ),
        ("learn t.csv --target C -o m.bnmodel --delta -1", "delta must be a number from 0 to 1 or 'auto'"),
        ("learn t.csv --target C -o m.bnmodel --restarts 1,000", "restarts must be a whole number"),
        ("learn t.csv --target C -o m.bnmodel --require A B --require B A", "cycle"),
        ("show t.csv", "not a workbench model file"),
        ("show m.bnmodel", "not a workbench model file"),
        ("show lawn.bif", "Choose the target"),
        ("show lawn.bif --target rain --figure m.jpeg", "must end in .svg, .pdf or .png"),
        ("export lawn.bif lawn.bif --target rain", "would replace the input"),
        ("export lawn.bif m.docx --target rain", "must end in .bif"),
    ],
)
def test_bad_input_gets_a_sentence_and_changes_no_file(workbench, tmp_path, line, message):
    (tmp_path / "m.bnmodel").write_text("old")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    said = workbench(line, 1)
    assert message in said.err and not said.out
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_show_lists_each_node_s_states_and_parents(workbench):
    lines = [" ".join(line.split()) for line in workbench("show lawn.bif --target rain").out.splitlines()]
    assert "hose full; half; off rain" in lines
    assert "Structure 3 arcs" in lines


def test_a_figure_keeps_names_as_text(workbench, tmp_path):
    text = (
        BIF.replace("hose", '"$5 or $10"')
        .replace("variable wet", 'variable "wet"')
        .replace('"wet"', '"<b>x</b>"')
    )
    (tmp_path / "lawn.bif").write_text(text)
    workbench("show lawn.bif --target rain --figure f.svg")
    texts = {element.text for element in ElementTree.parse("f.svg").iter("{http://www.w3.org/2000/svg}text")}
    assert {"rain", "$5 or $10", "<b>x</b>"} <= texts


@pytest.mark.parametrize(
    ("kind", "name", "opening"), [("multinet", "f.png", b"\x89PNG"), ("committee", "f.pdf", b"%PDF")]
)
def test_any_model_is_shown_and_drawn(workbench, tmp_path, kind, name, opening):
    save_model(random_model(0, kind), "m.bnmodel")
    assert "in the union of" in workbench(f"show m.bnmodel --figure {name}").out
    assert (tmp_path / name).read_bytes().startswith(opening)


def test_export_converts_a_network_and_makes_a_model_of_it(workbench):
    workbench("export lawn.bif lawn.xdsl --target rain")
    workbench("export lawn.xdsl lawn.bnmodel --target rain")
    expected = load_network("lawn.bif", "rain").diagnose({"wet": "yes"}).probabilities
    assert load_model("lawn.bnmodel").diagnose({"wet": "yes"}).probabilities == pytest.approx(expected)
    assert "made to diagnose 'rain', not 'wet'" in workbench("export lawn.bnmodel x.net --target wet", 1).err
