import math
from datetime import UTC, datetime

import numpy as np
import pytest

from tests.support.clinic import flu_model, naive_model
from workbench.core.diagnosis.diagnose import diagnose
from workbench.core.formats.model_file import model_identity
from workbench.core.model.model import Estimate, ValidationSummary
from workbench.core.report.diagnosis import sentences
from workbench.core.report.diagnosis.account import summary
from workbench.core.report.document.as_text import as_text
from workbench.core.report.model_card import model_card
from workbench.core.report.wording import DISCLAIMER, odds_factor, percent


def test_a_probability_is_never_rounded_to_certainty():
    shares = (0, 0.0009, 0.004, 0.00999, 0.414, 0.9901, 0.996, 0.9991, 1)
    assert list(map(percent, shares)) == [
        "<0.1%",
        "<0.1%",
        "0.4%",
        "1%",
        "41%",
        "99%",
        "99.6%",
        ">99.9%",
        ">99.9%",
    ]
    assert not {percent(share) for share in np.linspace(0, 1, 20_001)} & {"0%", "0.0%", "100%", "100.0%"}


@pytest.mark.parametrize(
    ("weight", "text"), [(math.log(2.4), "×2.4"), (-math.log(30), "÷30"), (0, "no effect"), (1000, "×1,000+")]
)
def test_odds_factors(weight, text):
    assert odds_factor(weight) == text


def test_the_sentence_names_the_strongest_on_each_side():
    model = flu_model()
    both = sentences.why(diagnose(model, {"temp": 39, "cough": "none", "sex": "male"}, outcome="yes"))
    assert both == "The strongest evidence for flu = yes is Temperature = 39 °C; against it, cough = none."
    assert sentences.why(diagnose(model, {"temp": 39})).endswith("without it the probability would be 20%.")
    assert sentences.why(diagnose(model, {"crp": 80})).endswith(
        "its result unknown the probability would be 33%."
    )
    assert sentences.why(diagnose(model, {"sex": "male"})).startswith("No single value")


def test_the_summary_is_a_whole_record():
    model = flu_model(threshold=0.1)
    result = diagnose(model, {"temp": 45, "crp": 80}, prevalence=0.1)
    text = as_text(summary(result, datetime(2026, 3, 4, 9, 5, tzinfo=UTC), "=1+1\n=2"))
    for part in (
        "Patient: =1+1 =2\n",
        "4 March 2026, 09:05 UTC",
        "yes: 88% (10% before findings)",
        "Temperature = 45 °C: ×8.0",
        "crp was measured: ×2.0",
        "outside the training range",
        "threshold of 10%",
        "set for this clinic",
        "cough: 59% to 96%",
        model_identity(model),
        DISCLAIMER,
    ):
        assert part in text


def test_the_card_says_how_the_model_validated_or_that_it_has_not():
    assert dict(model_card(flu_model()))["Validation"] == "This model has not been validated."
    assert dict(model_card(naive_model(1, [[0.5, 0.5]] * 2, [0.5, 0.5])))["Trained on"].startswith(
        "Not known"
    )
    figures = {"error": Estimate(0.16, 0.13, 0.2), "auc": Estimate(0.9, 0.85, 0.95)}
    checked = ValidationSummary(
        method="10-fold cross-validation", rows=1000, metrics=figures, optimistic=True
    )
    card = dict(model_card(flu_model(validation=checked)))
    assert "1,000 patients" in card["Trained on"] and "yes (20%)" in card["Trained on"]
    assert card["Wrong predictions"] == "16% (95% interval 13% to 20%)"
    assert "flatter" in card["Validation"]
