import ast
import gc
import json
import pickle
import re
import shlex
import warnings
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import workbench.core
from workbench import CCBN, Study, WorkbenchError, WorkbenchWarning, load_model
from workbench.cli.flags import as_flag
from workbench.cli.main import run
from workbench.core.data.notice import Remedy
from workbench.core.errors import as_keyword

pytestmark = pytest.mark.filterwarnings("ignore::workbench.WorkbenchWarning")


@pytest.fixture
def frame():
    """Two visits for each of 100 patients, with a leak, a gap code, and NA among labels."""
    rng = np.random.default_rng(0)
    ill = rng.random(200) < 0.4
    return pd.DataFrame(
        {
            "patient_id": [f"P{row // 2:03}" for row in range(200)],
            "age": np.round(rng.normal(45 + 12 * ill, 10), 1),
            "pulse": np.where(np.arange(200) % 15, rng.integers(55, 100, 200), 999),
            "cough": rng.choice(["dry", "wet", "None"], 200),
            "the verdict": np.where(ill, "treated", "sent home"),
            "ill": np.where(ill, "yes", "no"),
        }
    )


@pytest.fixture
def table(frame, tmp_path):
    frame.to_csv(tmp_path / "clinic.csv", index=False)
    return tmp_path / "clinic.csv"


@pytest.fixture
def printed(capsys):
    def printed(*arguments):
        assert run([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return printed


def columns_by_kind(study):
    return {notice.kind: notice.columns for notice in study.notices}


def test_a_file_and_its_dataframe_get_the_same_notices(table, frame):
    study = Study.open(table, target="ill", learner="ccbn")
    assert columns_by_kind(study) == {
        "leak": ("the verdict",),
        "group": ("patient_id",),
        "no_cut": ("pulse",),
        "gap_code": ("pulse",),
        "gap_label": ("cough",),
    }
    assert Study.open(frame, target="ill", learner="ccbn").notices == study.notices
    for learner in ("score", "committee"):
        assert "no_cut" not in columns_by_kind(study.change(learner=learner))


def test_the_table_holds_what_is_learned_from(frame):
    frame.loc[3, "ill"] = None
    study = Study.open(frame, target="ILL", exclude="the verdict,cough", gap_code="pulse=999")
    expected = frame.drop(index=3)[["age", "pulse", "ill"]].replace({"pulse": {999: np.nan}})
    frame["age"] = 0  # the study has its own
    pd.testing.assert_frame_equal(study.table, expected.astype({"ill": "category"}))


def test_a_remedy_is_the_same_change_as_data_as_keywords_and_as_flags(table, printed):
    study = Study.open(table, target="ill")
    offered = [notice for notice in study.notices if notice.remedy and notice.remedy.keywords()]
    assert len(offered) == 4
    for notice in offered:
        keywords, changed = notice.remedy.keywords(), study.apply(notice.remedy)
        assert changed == study.change(**keywords) != study
        flags = shlex.split(" ".join(as_flag(*option) for option in keywords.items()))
        shown = printed("inspect", table, "--target", "ill", *flags)["notices"]
        assert [each["message"] for each in shown] == [each.message for each in changed.notices]
        assert notice.kind not in columns_by_kind(changed)


def test_a_reading_remedy_reads_again_and_keeps_the_edits():
    study = Study.paste("seen\tage\till\n01/02/2024\t50\tno\n03/04/2024\t60\tyes\n", exclude=["age"])
    (notice,) = (notice for notice in study.notices if notice.kind == "date_order")
    assert notice.spelled(as_flag).endswith(": --month-first")
    assert notice.spelled(as_keyword).endswith(": day_first=False")
    changed = study.apply(notice.remedy)
    assert [each.source.frame["seen"][0].month for each in (study, changed)] == [2, 1]
    assert changed.schema.column("age").role == "excluded"


def test_an_error_names_its_option_in_each_interface_s_way():
    error = WorkbenchError("Which?", Remedy("Say", ask="skip_rows"), Remedy("Or", options={"header": False}))
    error = pickle.loads(pickle.dumps(error))
    assert error.message == "Which?"
    assert str(error) == "Which? Say with skip_rows=... Or: header=False"
    assert error.spelled(as_flag) == "Which? Say with --skip-rows. Or: --no-header"


def test_no_message_of_the_core_names_a_flag_or_a_control():
    named = re.compile(r"(?<![\w-])--[a-z]{2,}|Reading options|\b([Cc]lick|button|menu|(Data|Model) page)\b")
    found = []
    for path in Path(workbench.core.__file__).parent.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = [node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
        found += [(path.name, text) for text in texts if isinstance(text, str) and named.search(text)]
    assert not found


def test_new_settings_reuse_the_cohort_and_a_new_schema_frees_it(table):
    study = Study.open(table, target="ill")
    training = weakref.ref(study.prepare())
    assert study.change(delta=0.01, seed=3).prepare() is training()
    assert len(study.change(exclude=["age"]).cohort.findings) == len(study.table.columns) - 2
    assert training() is None


def test_learning_needs_only_the_prepared_rows(table):
    study = Study.open(table, target="ill")
    training, notices, source = study.prepare(), study.notices, weakref.ref(study.source.frame)
    del study
    gc.collect()
    assert source() is None and len(training.cohort) == 200 and notices


def test_python_is_warned_of_a_leak_at_the_caller_s_line(table, frame):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", WorkbenchWarning)
        Study.open(table, target="ill").learn("Naive-Bayes")
    assert any("Exclude it: exclude=['the verdict']" in str(warning.message) for warning in caught)
    assert {warning.filename for warning in caught} == {__file__}
    assert "gives 'ill' away" in " ".join(CCBN().fit(frame.drop(columns="ill"), frame["ill"]).notices_)


def test_a_saved_study_gives_the_command_line_s_figures(table, printed):
    study = Study.open(table, target="ill", exclude=["the verdict"], group="patient_id", delta=0.01, seed=4)
    saved = table.with_suffix(".bnstudy")
    study.save(saved)
    found = study.evaluate(["ccbn", "tan"], folds=3, subgroup="cough").to_dict()
    flags = "--learner ccbn --learner tan --folds 3 --subgroup cough"
    assert found == printed("evaluate", saved, *flags.split())
    assert (found["seed"], found["group"], found["learners"]["ccbn"]["settings"]["delta"]) == (
        4,
        "patient_id",
        0.01,
    )
    swept = study.sweep(values=[0, 0.05], folds=3).to_dict()
    assert swept == printed("sweep", saved, "--values", "0,0.05", "--folds", "3")


def test_a_validated_model_carries_its_figures_and_can_be_tested_elsewhere(table, frame, tmp_path):
    evaluation = Study.open(table, target="ill", exclude="the verdict").evaluate(
        "tan", folds=3, threshold=0.3
    )
    evaluation.model().save(tmp_path / "m.bnmodel")
    model = load_model(tmp_path / "m.bnmodel")
    assert model.card.threshold == 0.3
    assert (
        model.card.validation.metrics["auc"].value == evaluation.to_dict()["learners"]["tan"]["auc"]["value"]
    )
    assert Study.open(frame[:150]).evaluate_model(model).to_dict()["method"] == "external validation"


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda frame: Study.open(frame).learn(), "Name the outcome with target="),
        (lambda frame: Study.open(frame, exlude=["age"]), "no option 'exlude'. Did you mean 'exclude'"),
        (lambda frame: Study.open(frame, target="ill").learn("fbc", delta=0), "setting of ccbn, not of fbc"),
        (lambda frame: Study.open(frame, sheet=2), "takes no reading options"),
        (lambda frame: Study.open(frame).save("s.bnstudy"), "Save this table as a file first"),
        (lambda frame: Study.open(frame).save("s.csv"), "must end in .bnstudy"),
        (lambda frame: Study.open(frame[["age", "age", "ill"]], target="ill").learn(), "more than one"),
    ],
)
def test_bad_input_is_named(frame, use, message):
    with pytest.raises(WorkbenchError, match=message):
        use(frame)
