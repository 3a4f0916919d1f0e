"""Small generated tables, and the steps from a table to a model."""

import numpy as np
import pandas as pd

from workbench.core.data.preparation import prepare
from workbench.core.data.schema import Schema
from workbench.core.learning.learn import learn
from workbench.core.learning.settings import make_settings
from workbench.core.learning.training import Training
from workbench.core.progress import SILENT


def linked_table(seed, rows=200, columns=6, most_states=4):
    """Labels, each column a noisy function of up to two earlier ones. The last is the outcome, y."""
    rng = np.random.default_rng(seed)
    codes = []
    for _ in range(columns):
        size = rng.integers(2, most_states + 1)
        noise = rng.integers(size, size=rows)
        sources = rng.permutation(len(codes))[: rng.integers(3)]
        linked = sum(codes[source] for source in sources) % size if len(sources) else noise
        codes.append(np.where(rng.random(rows) < rng.uniform(0.05, 0.5), noise, linked))
    names = [f"f{column}" for column in range(columns - 1)] + ["y"]
    return pd.DataFrame({name: pd.Categorical(column) for name, column in zip(names, codes, strict=True)})


def training_of(frame, schema=None):
    return Training(prepare(frame, schema or Schema(target=frame.columns[-1])))


def coded_of(frame):
    return training_of(frame).coding((), SILENT).coded


def learned_of(frame, learner="ccbn", **settings):
    return learn(training_of(frame), make_settings(learner, {"calibrate": False} | settings))
