import json

import pandas as pd
import pytest

from tests.support.clinic import flu_model, naive_model
from workbench.cli.main import run
from workbench.core.formats.model_file import save_model
from workbench.core.formats.networks.exchange import export_model


@pytest.fixture
def model(tmp_path):
    save_model(flu_model(), tmp_path / "flu.bnmodel")
    return str(tmp_path / "flu.bnmodel")


def as_json(capsys, *arguments):
    assert run([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_diagnose_prints_the_answer_reasons_and_next_tests(model, capsys):
    assert run(["diagnose", model, "temp=45,5", "crp=80", "sex="]) == 0
    out, err = capsys.readouterr()
    lines = [line.split() for line in out.splitlines()]
    assert ["yes", "94%", "20%"] in lines
    assert ["crp", "was", "measured", "+0.69", "×2.0", "67%"] in lines
    assert ["wet", "58%", "98%"] in lines
    assert "outside the training range" in err and "outside" not in out


def test_diagnose_as_json(model, capsys):
    result = as_json(
        capsys, "diagnose", model, "temp=39", "--prevalence", "2%", "--cost", "crp=50", "--outcome", "yes"
    )
    assert result["probabilities"]["yes"] == pytest.approx(8 / 57)
    assert result["influences"][0]["without"] == pytest.approx(0.02)
    assert [test["finding"] for test in result["next_tests"]] == ["cough", "crp", "sex"]


def test_a_name_may_hold_an_equals_sign(tmp_path, capsys):
    save_model(naive_model(1, [[0.9, 0.1], [0.1, 0.9]], [0.5, 0.5], ["age>=65"]), tmp_path / "m.bnmodel")
    assert as_json(capsys, "diagnose", tmp_path / "m.bnmodel", "age>=65=yes")["findings"] == {
        "age>=65": "yes"
    }


def test_diagnose_with_a_network_file(tmp_path, capsys):
    export_model(naive_model(1, [[0.9, 0.1], [0.1, 0.9]], [0.5, 0.5]), tmp_path / "m.bif")
    result = as_json(capsys, "diagnose", tmp_path / "m.bif", "f0=yes", "--target", "disease")
    assert result["probabilities"]["d01"] == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["cough=barking"], "'dry', 'none' and 'wet'"),
        (["pulse=60"], "no finding 'pulse'"),
        (["temp"], "FINDING=VALUE"),
        (["temp=38", "temp=39"], "twice"),
        (["--prevalence", "yes=20"], "between 0 and 1"),
        (["--outcome", "maybe"], "'no' and 'yes'"),
    ],
)
def test_bad_input_gets_a_sentence(model, capsys, arguments, cause):
    assert run(["diagnose", model, *arguments]) != 0
    out, err = capsys.readouterr()
    assert not out and cause in err


def test_predict(model, tmp_path, capsys):
    table, out = tmp_path / "ward.csv", tmp_path / "out.csv"
    table.write_text("cough;temp;bed\nwet;39,5;1\nbarking;36,5;2\n")
    assert run(["predict", model, str(table), "-o", str(out)]) == 0
    printed = capsys.readouterr()
    assert "2 rows" in printed.out and "2 flagged" in printed.out and "sex and crp" in printed.err
    scored = pd.read_csv(out)
    assert list(scored) == ["cough", "temp", "bed", "predicted", "p_no", "p_yes", "flags"]
    assert scored["temp"].tolist() == ["39,5", "36,5"]
    assert scored["p_yes"].tolist() == pytest.approx([6 / 7, 1 / 19])
    counts = as_json(capsys, "predict", model, table, "-o", out, "--prevalence", "0.01")["predicted"]
    assert counts == {"no": 2, "yes": 0}


@pytest.mark.parametrize(("name", "cause"), [("ward.csv", "replace the input"), ("out.txt", ".csv or .xlsx")])
def test_predict_refuses_a_bad_output(model, tmp_path, capsys, name, cause):
    (tmp_path / "ward.csv").write_text("temp\n39\n")
    assert run(["predict", model, str(tmp_path / "ward.csv"), "-o", str(tmp_path / name)]) != 0
    assert cause in capsys.readouterr().err
    assert (tmp_path / "ward.csv").read_text() == "temp\n39\n"
