import numpy as np
import pandas as pd
import pytest
from msgspec import structs
from sklearn.metrics import log_loss, roc_auc_score

from tests.core.evaluation.patients import ILL, patients, validate
from workbench.core.api import DiagnosticModel
from workbench.core.data.schema import Schema
from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.validation.external import validate_model

pytestmark = pytest.mark.filterwarnings("ignore::workbench.WorkbenchWarning")


@pytest.fixture(scope="module")
def model(clinic):
    return validate(clinic).model()


def kinds(validation):
    return {notice.kind for notice in validation.notices}


def overall(validation):
    return validation.performance[validation.subject.key].overall


def test_figures_are_those_of_the_models_own_predictions(model):
    others = patients(seed=1)
    found, p = validate_model(model, others, Schema()), DiagnosticModel(model).predict_proba(others)
    assert overall(found)["auc"].value == pytest.approx(roc_auc_score(others["ill"], p[:, 1]))
    assert overall(found)["log_loss"].value == pytest.approx(log_loss(others["ill"], p))
    assert (found.method, found.optimistic) == ("external validation", False)


def test_labels_and_columns_are_matched_by_name(model):
    others = patients(seed=1)
    shuffled = others[["sex", "cough", "fever"]].assign(
        extra=1, diagnosis=pd.Categorical(others["ill"].str.upper(), ["YES", "NO"])
    )
    expected = overall(validate_model(model, others, ILL))
    assert overall(validate_model(model, shuffled, Schema(target="diagnosis"))) == expected


def test_strange_and_missing_outcomes_are_left_out_aloud(model):
    others = patients(seed=1).astype({"ill": object}).drop(columns="cough")
    others.loc[:2, "ill"] = ["maybe", "maybe", None]
    found = validate_model(model, others, ILL)
    assert found.sample.rows.tolist() == list(range(3, 240))
    assert {"strange_outcome", "no_outcome", "absent"} <= kinds(found)
    with pytest.raises(WorkbenchError, match="holds 'sick', and the model's outcomes are 'no' and 'yes'"):
        validate_model(model, others.assign(ill="sick"), ILL)
    with pytest.raises(WorkbenchError, match="no column 'ill'"):
        validate_model(model, others.drop(columns="ill"), Schema())


def test_a_table_of_one_outcome_leaves_figures_undefined(model):
    others = patients(seed=1)
    found = overall(validate_model(model, others[others["ill"] == "yes"], ILL))
    assert found["auc"] is found["specificity"] is None
    assert found["sensitivity"].value == pytest.approx(1 - found["error"].value)


def test_the_tables_own_gap_codes_count(model):
    others = patients(seed=1)
    coded = others.assign(fever=others["fever"].fillna(999))
    schema = ILL.edit("fever", gap_codes=("999",))
    assert overall(validate_model(model, coded, schema)) == overall(validate_model(model, others, ILL))


def test_the_training_table_is_known_even_as_a_shuffled_copy(model, clinic):
    for frame, table_hash in ((clinic, "abc123"), (clinic.sample(frac=1, random_state=0), "other")):
        found = validate_model(model, frame, ILL, table_hash)
        assert "training_table" in kinds(found) and found.optimistic
        with pytest.raises(WorkbenchError, match="own training table"):
            found.certify(model)
    same_outcomes = patients(seed=1).assign(ill=clinic["ill"])
    assert "training_table" not in kinds(validate_model(model, same_outcomes, ILL))


def test_the_saved_threshold_is_used_for_its_own_outcome_only(model):
    others = patients(seed=1)
    saved = validate_model(model, others, ILL, threshold=0.1).certify(model)
    found = validate_model(saved, others, ILL)
    called = DiagnosticModel(saved).predict(others) == "yes"
    assert found.threshold == 0.1
    assert overall(found)["sensitivity"].value == pytest.approx(np.mean(called[others["ill"] == "yes"]))
    assert validate_model(saved, others, structs.replace(ILL, positive="no")).threshold is None
