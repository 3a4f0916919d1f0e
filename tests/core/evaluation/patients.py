"""Made-up tables for validation tests."""

import numpy as np
import pandas as pd

from workbench.core.data.preparation import prepare
from workbench.core.data.schema import Schema
from workbench.core.evaluation.fitting.candidates import candidate
from workbench.core.evaluation.fitting.runner import Plan
from workbench.core.evaluation.validation.validation import cross_validate
from workbench.core.learning.settings import CCBNSettings

ILL = Schema(target="ill")
QUICK = CCBNSettings(calibrate=False, restarts=1)


def patients(rows=240, seed=0):
    rng = np.random.default_rng(seed)
    ill = rng.random(rows) < 0.35
    return pd.DataFrame(
        {
            "fever": np.where(
                rng.random(rows) < 0.1, np.nan, (37 + 1.2 * ill + rng.normal(0, 0.7, rows)).round(1)
            ),
            "cough": pd.Categorical(np.where(rng.random(rows) < 0.2 + 0.5 * ill, "wet", "dry")),
            "sex": pd.Categorical(rng.choice(["female", "male"], rows)),
            "ill": pd.Categorical(np.where(ill, "yes", "no")),
        }
    )


def validate(frame, names=("ccbn",), plan=None, schema=ILL, settings=QUICK, **more):
    candidates = [candidate(name, settings) for name in names]
    return cross_validate(
        frame, schema, prepare(frame, schema, "abc123"), candidates, plan or Plan(5), **more
    )
