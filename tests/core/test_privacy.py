"""Marked values are planted in a table, and every output is searched for them."""

import json
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from workbench import Study, WorkbenchError, load_model
from workbench.cli.main import run
from workbench.core.formats.suffixes import EXPORT_FORMATS
from workbench.core.learning.settings import LEARNERS

pytestmark = pytest.mark.filterwarnings("ignore::workbench.WorkbenchWarning")

PATIENTS, VISITS = 60, 5
MARKED = re.compile(r"zq\w+|(?<![\d.])(7340\d{3}|143\.37|31\.13|6803)(?!\d)", re.I)


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """No header says what a private column is. Each label that begins with Zq is private."""
    rng, patient = np.random.default_rng(0), np.repeat(np.arange(PATIENTS), VISITS)
    rows = len(patient)
    ill = rng.random(rows) < 0.45
    frame = pd.DataFrame(
        {
            "a": [f"Zqname{each}" for each in patient],
            "b": 7340001 + 13 * patient,
            "c": [f"Zqtown{each % 15}" for each in patient],
            "d": [f"Zqnurse{each}" for each in rng.integers(14, size=rows)],  # common, but it tells nothing
            "cough": np.where(rng.random(rows) < 0.2 + 0.6 * ill, "wet", "dry").astype(object),
            "remark": None,
            "weight": (rng.uniform(50, 90, rows) + 20 * ill).round(1).astype(object),
            "ill": np.where(ill, "yes", "no"),
        }
    )
    frame.loc[patient == 3, "cough"] = "Zqrare"  # five rows, but one patient
    frame.loc[[40, 90], "cough"] = "Zqmerged"
    frame.loc[[7, 70, 170], "remark"] = ["Zqnote one", "Zqnote two", "Zqnote two"]
    frame.loc[[50, 51, 52, 53], "weight"] = [143.37, 31.13, 6803, "refused, ring Zqdaughter"]
    path = tmp_path_factory.mktemp("private") / "clinic.csv"
    frame.to_csv(path, index=False)
    return path


def text_of(path):
    if path.suffix == ".pdf":
        return "\n".join(page.extract_text() for page in PdfReader(path).pages)
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return "".join(
                archive.read(name).decode() for name in archive.namelist() if name.endswith(".xml")
            )
    # Encoded numbers and hashes can spell a mark by chance.
    return re.sub(
        r"(base64,|sha256-| \d )[A-Za-z\d+/=]{8,}|<svg.*?</svg>", "", path.read_text("utf-8"), flags=re.S
    )


def found_in(folder):
    assert any(folder.iterdir())
    return {path.name: found[0] for path in folder.iterdir() if (found := MARKED.search(text_of(path)))}


@pytest.mark.parametrize("learner", LEARNERS)
def test_no_learner_stores_a_private_value(table, learner, tmp_path):
    study = Study.open(table, target="ill")
    options = {"members": 10} if learner == "committee" else {}
    model = study.learn(learner, **options)
    model.save(tmp_path / "m.bnmodel")
    assert model.diagnose({"cough": "wet", "weight": 100}).probabilities["yes"] > 0.7
    assert not found_in(tmp_path)


def test_exports_reports_and_studies_hold_none_either(table, tmp_path, capsys, few_resamples):
    study = Study.open(table, target="ill", learner="score")
    labels = study.cohort.by_name["cough"].labels
    edited = study.schema.edit("cough", order=labels[::-1])  # as moving one label in the window does
    Study(study.source, edited, settings=study.settings).save(tmp_path / "s.bnstudy")
    model = study.learn()
    for suffix in (*EXPORT_FORMATS, ".html", ".pdf"):
        model.export(tmp_path / f"export{suffix}")
    report, model = tmp_path / "report.html", tmp_path / "m.bnmodel"
    flags = ["--folds", "2", "--subgroup", "cough", "--json", "--report"]
    assert not run(map(str, ["evaluate", tmp_path / "s.bnstudy", *flags, report, "-o", model]))
    (tmp_path / "figures.json").write_text(capsys.readouterr().out)
    other = pd.read_csv(table)
    other.loc[9, "ill"] = "ask O'Brien, Zqwife"
    external = Study.open(other, target="ill").evaluate_model(study.learn())
    external.save_report(tmp_path / "external.docx")
    (tmp_path / "external.json").write_text(json.dumps(external.to_dict()))
    assert not found_in(tmp_path)


def test_a_rare_label_that_was_merged_is_not_stored_as_an_alias(table, tmp_path):
    study = Study.open(table, target="ill")
    merged = study.schema.edit("cough", merges={"Zqmerged": "wet"})
    Study(study.source, merged).learn("naive_bayes").save(tmp_path / "m.bnmodel")
    assert not found_in(tmp_path)


def test_a_rare_label_is_known_again_and_a_typo_is_not(table, tmp_path):
    Study.open(table, target="ill").learn("naive_bayes").save(tmp_path / "m.bnmodel")
    model = load_model(tmp_path / "m.bnmodel")
    assert not found_in(tmp_path)
    rare, pool = (model.diagnose({"cough": label}) for label in ("zqRare", "other (rare)"))
    assert rare.probabilities == pool.probabilities != model.diagnose({}).probabilities
    assert "cough = zqRare counts as 'other (rare)'" in rare.cautions[0].message
    for typo in ("Zqrar", "wte", "banana"):
        with pytest.raises(WorkbenchError, match="cannot be"):
            model.diagnose({"cough": typo})

    rows = pd.read_csv(table)
    scores = model.score_table(rows.head(2).assign(cough=["Zqrare", "Zqrar"], weight=None, remark=None))
    assert scores["flags"].tolist() == ["rare label: cough", "unusable: cough; no findings"]
    assert scores["p_yes"][0] == pytest.approx(pool.probabilities["yes"])
    notices = Study.open(rows, target="ill").evaluate_model(model).notices
    assert not [each for each in notices if each.kind == "unusable" and "cough" in each.message]


def test_a_remark_in_the_outcome_is_no_class(table, tmp_path):
    frame = pd.read_csv(table)
    frame.loc[9, "ill"] = "ask Zqwife"
    study = Study.open(frame, target="ill", learner="naive_bayes")
    evaluation = study.evaluate(folds=2)
    evaluation.model().save(tmp_path / "m.bnmodel")
    (tmp_path / "figures.json").write_text(json.dumps(evaluation.to_dict()))
    assert not found_in(tmp_path)
    assert (study.cohort.outcome.labels, len(study.table)) == (("no", "yes"), len(frame) - 1)
    (notice,) = (each for each in study.notices if each.kind == "stray_outcome")
    assert study.apply(notice.remedy).cohort.n_classes == 3


def test_the_search_finds_what_is_stored_on_request(table, tmp_path):
    Study.open(table, target="ill", min_patients=1).learn("naive_bayes").save(tmp_path / "m.bnmodel")
    assert found_in(tmp_path)


def test_a_many_valued_column_that_tells_keeps_its_common_labels():
    rng = np.random.default_rng(0)
    code = rng.zipf(1.5, 2000) % 60
    frame = pd.DataFrame({"code": [f"C{n}" for n in code], "ill": rng.random(2000) < 0.2 + 0.5 * (code % 2)})
    (finding,) = Study.open(frame, target="ill").learn("naive_bayes").core.findings
    counts = frame["code"].value_counts()
    assert {*finding.labels[:-1], *finding.aliases} == set(counts.index[counts >= 5])


def named_patients(header, listed=False):
    """Each of 16 names is common, and goes with the outcome."""
    rng = np.random.default_rng(0)
    first, second = rng.integers(16, size=(2, 480))
    names = np.array([f"Zq{letter * 3}" for letter in "abcdefghijklmnop"], object)
    cells = np.where(listed & (second > first), names[first] + "; " + names[second], names[first])
    ill = rng.random(480) < 0.15 + 0.7 * (first % 2)
    return pd.DataFrame({header: cells, "pulse": rng.normal(80 + 9 * ill, 9).round(), "ill": ill})


@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize("header", ["v1", "ชื่อ", "diagnosed by"])
def test_names_that_predict_are_stored_only_on_request(header, listed, tmp_path):
    study = Study.open(named_patients(header, listed), target="ill", learner="naive_bayes")
    study.learn().save(tmp_path / "m.bnmodel")
    assert not found_in(tmp_path)
    (notice,) = (each for each in study.notices if each.kind == "many_labels")
    assert notice.serious and not MARKED.search(notice.message)
    for vouched in (study.apply(notice.remedy), study.change(**notice.remedy.keywords())):
        vouched.learn().save(tmp_path / "m.bnmodel")
        assert found_in(tmp_path)


@pytest.mark.parametrize("header", ["admission_diagnosis", "Medikament", "诊断"])
def test_many_terms_that_predict_are_kept(header):
    assert header in Study.open(named_patients(header), target="ill").table


def test_an_expression_does_not_carry_a_private_value_into_a_model(table, tmp_path):
    derive = {
        "odd": "cough == 'Zqrare' or weight > 90",
        "twice_odd": "odd == 'yes' and weight > 60",
        "case": "ill == 'yes' or b == 7340014",
        "heavy": "weight / 2",
    }
    study = Study.open(table, target="case", derive=derive, learner="naive_bayes")
    assert {"odd", "twice_odd"}.isdisjoint(study.table)
    assert "heavy" in study.table
    study.learn().save(tmp_path / "m.bnmodel")
    study.evaluate(folds=2).save_report(tmp_path / "report.html", risk_factors=False)
    assert not found_in(tmp_path)


def test_a_range_is_not_one_patients_record():
    rng = np.random.default_rng(0)
    weight = np.append(rng.uniform(50, 100, 199), 190)
    frame = pd.DataFrame({"weight": weight, "ill": weight > 80})
    study = Study.open(frame, target="ill")
    assert study.table["weight"].max() == 190
    assert study.learn("naive_bayes").core.findings[0].span == (50, 100)
