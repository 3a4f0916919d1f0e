"""Files that release e010065 saved, in format version 1, open whole and give the answers that they gave then.

Never save these files again. The models were learned from the synthetic `ward.csv`.
"""

import json
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
import pytest

from workbench import load_model
from workbench.cli.main import run
from workbench.core.formats.cases_file import load_cases
from workbench.core.formats.model_file import model_identity
from workbench.core.formats.study_file import load_study

FILES = Path(__file__).parent / "files"
ANSWERS = json.loads((FILES / "answers.json").read_text())
POOLED = {"ward": "W3", "temp": 38.0}  # a label too rare for a state of its own

pytestmark = pytest.mark.filterwarnings("ignore::workbench.core.errors.WorkbenchWarning")


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("name", ANSWERS)
def test_a_model_gives_the_same_answers(name, saved_again, tmp_path):
    model, then = load_model(FILES / f"{name}.bnmodel"), ANSWERS[name]
    if saved_again:
        model.save(tmp_path / "again.bnmodel")
        model = load_model(tmp_path / "again.bnmodel")
    assert model_identity(model.core) == then["identity"]
    assert (model.findings, [list(arc) for arc in model.arcs]) == (then["findings"], then["arcs"])
    card = model.card
    assert (card.rows, card.threshold) == (then["rows"], then["threshold"])
    metrics = card.validation and {metric: each.value for metric, each in card.validation.metrics.items()}
    assert metrics == then["validation"]
    for case in then["cases"]:
        result = model.diagnose(case["findings"], "yes")
        assert result.probabilities["yes"] == pytest.approx(case["p_yes"], abs=1e-10)
        weights = {influence.finding: influence.weight for influence in result.influences}
        assert weights == pytest.approx(case["influences"], abs=1e-8)
    rows = pd.DataFrame([*(case["findings"] for case in then["cases"]), POOLED])
    assert model.predict_proba(rows)[:, 1] == pytest.approx(then["batch_p_yes"], abs=1e-10)
    assert model.predict(rows).tolist() == then["predicted"]


def test_a_study_keeps_every_setting():
    study = load_study(FILES / "ward.bnstudy")
    reading, schema, settings = study.reading, study.schema, study.settings
    assert Path(study.table).samefile(FILES / "ward.csv")
    assert (reading.separator, reading.decimal, reading.skip_rows, reading.keep_case) == (";", ",", 1, True)
    assert (schema.target, schema.positive, schema.drop_duplicates) == ("ill", "yes", True)
    pulse, temp, cough, smoker = map(schema.column, ["pulse", "temp", "cough", "smoker"])
    assert (pulse.title, pulse.unit, pulse.gap_codes, pulse.cuts) == ("Pulse", "bpm", ("999",), (75, 90))
    assert (pulse.cut_method, temp.cut_method, temp.intervals) == ("manual", "frequency", 3)
    assert (cough.merges, cough.order) == ({"wet": "some", "dry": "some"}, ("some", "none"))
    assert (smoker.role, smoker.kind, schema.column("bed").role) == ("finding", "label", "excluded")
    assert (settings.learner, settings.delta, settings.restarts) == ("ccbn", 0.01, 2)
    assert not settings.calibrate
    assert (settings.required_arcs, study.untuned.delta) == ((("ill", "pulse"),), 1e-4)


def test_a_study_finds_its_table_unchanged_and_learns_the_same_network(tmp_path, capsys):
    assert run(["learn", str(FILES / "ward.bnstudy"), "-o", str(tmp_path / "new.bnmodel")]) == 0
    assert "changed" not in "".join(capsys.readouterr())
    model, then = load_model(tmp_path / "new.bnmodel"), ANSWERS["study"]
    assert (model.findings, [list(arc) for arc in model.arcs]) == (then["findings"], then["arcs"])
    assert model.card.rows == then["rows"]


def test_a_saved_case_still_gets_its_answer():
    book, model = load_cases(FILES / "ward.bncases"), load_model(FILES / "ccbn.bnmodel")
    assert (book.outcome, book.prevalence, book.costs) == ("ill", {"yes": 0.1}, {"temp": 12.5})
    (case,) = book.cases
    assert (case.patient, case.saved) == ("Example <b>1</b>, fièvre", datetime(2026, 3, 4, 9, 5, tzinfo=UTC))
    assert (case.model, case.answer) == (model_identity(model.core), "ill = yes: 99%")
    then = ANSWERS["ccbn"]["cases"][1]["p_yes"]
    assert model.diagnose(case.findings).probabilities["yes"] == pytest.approx(then, abs=1e-10)
