import gc
import os
from functools import partial
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Each core already has a process of tests.
for library in ("OPENBLAS", "MKL", "OMP"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")

ROOT = Path(__file__).resolve().parent.parent
# One process compiles the kernels in the first of these, while the others take tests that need none. The slow
# files follow, so that the processes end together.
FIRST = (
    "tests/core/learning/test_contract.py",
    "tests/core/data/reading/",
    "tests/core/test_kernels.py",
    "tests/core/test_files.py",
    "tests/core/model/test_layout.py",
    "tests/core/data/test_screening.py",
    "tests/core/data/test_notices.py",
    "tests/core/learning/",
    "tests/ui/",
    "tests/released/",
    "tests/test_docs.py",
    "tests/calculator/",
)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [*map(item.nodeid.startswith, FIRST), True].index(True))
    gc.freeze()  # else each full collection walks every library


@pytest.fixture(scope="session")
def shared_data():
    """The public tables and networks, which are read in place beside the checkout."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        reason = "the public tables are not at ../shared/data"
        if os.environ.get("CI") == "true":
            pytest.fail(reason)
        pytest.skip(reason)
    return folder


@pytest.fixture(scope="session")
def samples():
    return ROOT / "resources" / "samples"


@pytest.fixture
def few_resamples(monkeypatch):
    """For tests that write a whole report, and do not read its shares of resamples."""
    from workbench.core.evaluation.risk import factors
    from workbench.core.report.validation import model_blocks

    monkeypatch.setattr(factors, "RESAMPLES", 3)
    monkeypatch.setattr(factors, "FEW_RESAMPLES", 3)
    monkeypatch.setattr(model_blocks, "bootstrap_arcs", partial(model_blocks.bootstrap_arcs, resamples=3))
