import pytest
from sklearn.utils.estimator_checks import check_estimator

from workbench import AODE, CCBN, FBC, TAN, Committee, NaiveBayes, RiskScore

QUICK = {"calibrate": False}  # calibration takes most of their time, and test_contract.py has it
LEARNERS = [
    RiskScore(),
    CCBN(restarts=1),
    Committee(8, **QUICK),
    *(kind(**QUICK) for kind in (FBC, NaiveBayes, TAN, AODE)),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: type(learner).__name__)
def test_scikit_learn_s_checks_pass_but_for_those_declared(learner):
    results = check_estimator(learner, on_fail=None)
    failed = {result["check_name"] for result in results if result["status"] == "failed"}
    assert len(results) > 50 and failed <= set(learner.expected_failed_checks)
