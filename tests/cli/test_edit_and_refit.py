import json
import shlex

import pytest

from workbench import load_model, load_network
from workbench.cli.main import run

BUILD = """edit -o chest.xdsl --add-node flu yes,no --add-node cold yes,no --add-node cough yes,no
    --add-node crp a99_10,a9_0 --add-arc flu crp --table flu 10%,90% --table cold 0.2,0.8
    --table crp '0.6 0.4; 0.1 0.9' --noisy-or cough flu=0.8,cold=0.5 0.1
    --targets flu,cold --bounds crp=10,0"""


@pytest.fixture
def call(capsys, tmp_path, monkeypatch):
    def call(line, status=0):
        assert run(shlex.split(line)) == status
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in line else out + err

    monkeypatch.chdir(tmp_path)
    call(BUILD)
    return call


def test_a_network_is_built_and_asked_as_in_python(call):
    answer = call("diagnose chest.xdsl crp=25 --between flu,cold --sensitivity --json")
    assert answer["probabilities"]["flu"]["yes"] == pytest.approx(0.06 / 0.15)
    python = load_network("chest.xdsl").differential({"crp": 25}, between=["flu", "cold"])
    assert answer["next_tests"][0]["information"] == python.next_tests[0].information
    assert answer["sensitivity"]["closest"]["then_leads"] == ["cold", "yes"]
    text = call("diagnose chest.xdsl 'cough=yes:9 or no:1' --outcome flu")
    assert "Differential" in text and "Evidence for flu = yes" in text


def test_a_test_is_added_and_a_cycle_refused(call, tmp_path):
    assert "cycle: cough → flu → cough" in call("edit chest.xdsl -o no.bnmodel --add-arc cough flu", 1)
    assert "--outcome" in call("edit chest.xdsl -o no.bnmodel --add-test swab 90% 95%", 1)
    assert not (tmp_path / "no.bnmodel").exists()
    call("edit chest.xdsl -o richer.bnmodel --add-test swab 90% 95% --outcome cold")
    answer = call("diagnose richer.bnmodel swab=positive --target cold --json")
    assert answer["probabilities"]["yes"] == pytest.approx(0.18 / 0.22)
    assert "assumed independent" in call("show richer.bnmodel")


def test_refit(call, tmp_path):
    (tmp_path / "patients.csv").write_text("flu,crp\n" + "yes,40\nno,3\nyes,\nno,12\n" * 10)
    assert "Refitted to 40 patients" in call(
        "refit chest.xdsl patients.csv -o new.bnmodel --prior-patients 10"
    )
    assert load_model("new.bnmodel").differential().probabilities["flu"]["yes"] == pytest.approx(21 / 50)
