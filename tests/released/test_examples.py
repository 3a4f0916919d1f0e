"""The examples in the released manual still run."""

import re
from pathlib import Path

import pytest

from tests.support.examples import copy_samples, examples, run_examples

PARTS = re.split(r"^# (\S+\.md)$", (Path(__file__).parent / "examples.txt").read_text("utf-8"), flags=re.M)
PAGES = dict(zip(PARTS[1::2], PARTS[2::2], strict=True))


@pytest.mark.filterwarnings("ignore::workbench.core.errors.WorkbenchWarning")
@pytest.mark.parametrize("name", PAGES)
def test_the_released_examples_run(name, samples, tmp_path, monkeypatch, few_resamples):
    assert examples(PAGES[name])
    copy_samples(samples, tmp_path, name)
    monkeypatch.chdir(tmp_path)
    run_examples(PAGES[name])
