"""Another hospital's table, with its own names, labels and units, gives the same answers once mapped."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from workbench import Study, load_model
from workbench.cli.main import run
from workbench.core.errors import WorkbenchError

pytestmark = pytest.mark.filterwarnings("ignore::workbench.core.errors.WorkbenchWarning")
FLAGS = [
    *(
        "--map",
        "Gewicht=weight",
        "--map",
        "Geschlecht=sex",
        "--map",
        "RR=bp",
        "--map",
        "Glukose=glucose_mg_dl",
    ),
    *("--unit", "Gewicht=lb to kg", "--unit", "Glukose=mmol/L"),
    *("--relabel", "Geschlecht:M=male", "--relabel", "Geschlecht:W=female"),
]


@pytest.fixture
def workbench(capsys):
    def workbench(*words):
        status, said = run(list(map(str, words))), capsys.readouterr()
        assert status == 0, said.err
        return said

    return workbench


@pytest.fixture(scope="module")
def hospitals(tmp_path_factory):
    """A folder with a model, its own table and the same patients as another hospital keeps them."""
    folder, rng, rows = tmp_path_factory.mktemp("map"), np.random.default_rng(1), 400
    ill = rng.random(rows) < 0.4
    ours = pd.DataFrame(
        {
            "weight": rng.normal(70 + 12 * ill, 9).round(),
            "sex": np.where(rng.random(rows) < 0.4 + 0.3 * ill, "male", "female"),
            "bp": [f"{rng.normal(120 + 20 * each, 9):.0f}/{rng.normal(78, 8):.0f}" for each in ill],
            "glucose_mg_dl": rng.normal(100 + 25 * ill, 12).round(),
            "code": np.where(
                rng.random(rows) < 0.2 + 0.5 * ill, "345.10", rng.choice(["345.1", "401.9"], rows)
            ),
            "risks": rng.choice(["1", "2", "3", "1,2", "1,3", "2,3", "1,2,3"], rows),
            "ill": np.where(ill, "yes", "no"),
        }
    )
    theirs = pd.DataFrame(
        {
            "Krank": ill.astype(int),
            "Gewicht": ours["weight"] / 0.45359237,
            "Geschlecht": ours["sex"].map({"male": "M", "female": "W"}),
            "RR": ours["bp"],
            "Glukose": ours["glucose_mg_dl"] / 18.016,
            "CODE": ours["code"],
            "Risks": ours["risks"],
        }
    )
    ours.to_csv(folder / "ours.csv", index=False)
    theirs.to_csv(folder / "theirs.csv", index=False)
    with pytest.warns(Warning):
        model = Study.open(folder / "ours.csv", target="ill").learn("naive_bayes")
    model.save(folder / "m.bnmodel")
    return folder, ours, theirs, model.predict_proba(ours)[:, 1]


def predicted(workbench, folder, table, *flags):
    workbench("predict", folder / "m.bnmodel", folder / table, "-o", folder / "out.csv", *flags)
    return pd.read_csv(folder / "out.csv")["p_yes"].to_numpy()


def test_flags_map_columns_units_and_labels(workbench, hospitals):
    folder, _, _, expected = hospitals
    assert predicted(workbench, folder, "theirs.csv", *FLAGS) == pytest.approx(expected)


def test_the_suggestions_are_right_and_can_be_kept_for_the_next_table(workbench, hospitals):
    folder, _, theirs, expected = hospitals
    workbench("map", folder / "m.bnmodel", folder / "theirs.csv", "--accept", "-o", folder / "map.bnstudy")
    theirs[100:].iloc[:, ::-1].to_csv(folder / "next.csv", index=False)
    found = predicted(workbench, folder, "next.csv", "--map", folder / "map.bnstudy")
    assert found == pytest.approx(expected[100:])


def test_one_row_keeps_its_codes_and_lists(workbench, hospitals):
    folder, ours, _, expected = hospitals
    row = np.flatnonzero((ours["code"] == "345.10") & (ours["risks"] == "1,2"))[:1]
    ours.iloc[row].to_csv(folder / "one.csv", index=False)
    assert predicted(workbench, folder, "one.csv") == pytest.approx(expected[row])


def test_external_validation_takes_the_mapping(workbench, hospitals):
    folder = hospitals[0]
    outcome = ["--map", "Krank=ill", "--relabel", "Krank:1=yes", "--relabel", "Krank:0=no"]
    reports = [
        json.loads(
            workbench("evaluate", folder / table, "--model", folder / "m.bnmodel", "--json", *flags).out
        )
        for table, flags in [("ours.csv", []), ("theirs.csv", FLAGS + outcome)]
    ]
    first, second = (re.search(r'"log_loss": \D*([\d.]+)', json.dumps(report))[1] for report in reports)
    assert float(first) == pytest.approx(float(second))


def test_python_takes_the_mapping_and_names_what_it_cannot_use(hospitals):
    folder, ours, theirs, expected = hospitals
    model = load_model(folder / "m.bnmodel")
    renamed = ours.drop(columns="glucose_mg_dl").assign(Zucker=theirs["Glukose"])
    found = model.predict_proba(renamed, columns={"Zucker": "glucose_mg_dl"}, units={"Zucker": "mmol/L"})
    assert found[:, 1] == pytest.approx(expected)
    named = renamed.rename(columns={"Zucker": "Glucose (mmol/L)"})
    assert model.predict_proba(named)[:, 1] == pytest.approx(expected)
    with pytest.raises(WorkbenchError, match="'kg' cannot be converted"):
        model.predict_proba(ours, units={"glucose_mg_dl": "kg"})
    with pytest.raises(WorkbenchError, match="'sugar', which the model does not have"):
        model.predict_proba(renamed, columns={"Zucker": "sugar"})
    with pytest.raises(WorkbenchError, match="lb to kg"):
        model.predict_proba(ours.assign(weight=theirs["Gewicht"]))


def test_diagnose_takes_the_sure_matches_of_a_report(workbench, hospitals):
    folder = hospitals[0]
    (folder / "lab.txt").write_text("Glucose 7.8 mmol/L\nBP 150/95\nBirth weight 60\nSex: F")
    pasted = workbench("diagnose", folder / "m.bnmodel", "sex=male", "--paste", folder / "lab.txt", "--json")
    typed = workbench(
        "diagnose", folder / "m.bnmodel", "sex=male", "bp=150/95", "glucose_mg_dl=7.8 mmol/L", "--json"
    )
    assert pasted.out == typed.out and "Did not take 'Birth weight 60'" in pasted.err


def test_a_refusal_spells_out_the_suggested_flags(hospitals, capsys):
    folder = hospitals[0]
    assert run(["evaluate", str(folder / "theirs.csv"), "--model", str(folder / "m.bnmodel")]) == 1
    said = capsys.readouterr().err
    assert "--map Gewicht=weight" in said and "--relabel Geschlecht:W=female" in said
