"""Before the exact kernel is compiled, Python runs its source."""

import os
import subprocess
import sys

import numpy as np
import pytest

from tests.conftest import ROOT
from tests.support.networks import KINDS, random_model, softened, weighted_evidence
from workbench.core.interpreting import Interpreter
from workbench.core.model.inference import engine


@pytest.mark.parametrize("kind", KINDS)
def test_python_and_the_compiler_agree_to_the_last_bit(kind, monkeypatch):
    def answers(interpreted):
        monkeypatch.setattr(Interpreter, "is_quicker", interpreted)
        for seed in range(4):
            model = random_model(
                seed, kind, findings=5, states=(2, 4), classes=2 + seed % 2, zeros=seed * 0.1
            )
            model = softened(model, seed)
            evidence = weighted_evidence(model, seed, 5)
            yield engine.log_joint(model, evidence, whole=seed > 1).values
            yield engine.joint_by_state(model, evidence[0]).values

    for by_python, compiled in zip(list(answers(True)), list(answers(False)), strict=True):
        np.testing.assert_array_equal(by_python, compiled)


def test_the_first_diagnosis_by_a_risk_score_compiles_nothing(tmp_path):
    model = next((ROOT / "tests/released").rglob("score*.bnmodel"))
    command = [sys.executable, "-m", "workbench", "diagnose", str(model)]
    settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    ran = subprocess.run(command, cwd=ROOT, env=settings, capture_output=True, text=True)
    assert "95% interval" in ran.stdout
    assert not list(tmp_path.rglob("*.nbc"))
