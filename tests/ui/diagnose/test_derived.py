import numpy as np
import pandas as pd
import pytest

from workbench import Study


@pytest.mark.filterwarnings("ignore::workbench.WorkbenchWarning")
def test_the_form_takes_weight_and_height_and_works_out_bmi(user):
    rng = np.random.default_rng(0)
    height, bmi = rng.normal(1.7, 0.1, 300).round(2), rng.normal(27, 4, 300)
    frame = pd.DataFrame({"weight": bmi * height**2, "height": height, "ill": rng.normal(bmi, 2) > 28})
    study = Study.open(frame, derive={"bmi": "weight / height ** 2"}, target="ill", exclude="weight,height")
    model = study.learn("naive_bayes")
    page = user.open(model.core)
    assert page.form.fields.items == ["weight", "height", "bmi"]
    user.type("weight\n98\nheight\n1.75\n")
    assert page.form.fields.rows["bmi"].note.text() == "Worked out as 32 (from weight 98, height 1.75)"
    assert page.session.diagnosis.probabilities == model.diagnose({"bmi": 32}).probabilities
    user.type("weight\n9800\n")
    assert page.session.diagnosis is None and "weight = 9800" in page.session.problem
