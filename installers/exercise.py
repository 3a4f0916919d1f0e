"""Use every part of a bundled workbench, in the bundle's own Python.

`compile` leaves the kernels and bytecode that this needs. `check` fails if a kernel still has to be compiled.
"""

import contextlib
import io
import os
import pkgutil
import py_compile
import shlex
import shutil
import sys
import tempfile
from importlib import import_module
from importlib.util import source_from_cache
from pathlib import Path

import numpy as np
import pandas as pd
from numba.core import event

import workbench
from workbench.cli.main import run
from workbench.core.learning.settings import LEARNERS
from workbench.core.progress import SILENT
from workbench.ui.runtime.work import warm_up
from workbench.ui.style.resources import resource

HEART = "heart-disease.csv --target 'coronary narrowing'"
COMMANDS = [
    f"inspect {HEART}",
    *(f"learn {HEART} --learner {learner} -o {learner}.bnmodel" for learner in LEARNERS),
    *(f"diagnose {learner}.bnmodel age=63 sex=male" for learner in LEARNERS),
    f"evaluate {HEART} --learner ccbn --learner logistic --learner forest --folds 2 --report report.pdf",
    "learn visits.csv --target ill --group patient --learner committee -o visits.bnmodel",
    f"learn {HEART} --criterion bdeu -o equivalent.bnmodel",
    "learn visits.csv --target ward -o wards.bnmodel",
    "predict visits.bnmodel visits.csv -o scored.xlsx",
    "inspect scored.xlsx",
    "show ccbn.bnmodel --figure network.svg",
    "export committee.bnmodel calculator.html",
    "export fbc.bnmodel network.xdsl",
    "diagnose network.xdsl --target 'coronary narrowing' sex=male",
]


def write_visits() -> None:
    """A table with groups and gaps, and with enough different values to need the kernels for wider codes."""
    rng = np.random.default_rng(0)
    rows = 40_000
    level = rng.normal(size=rows)
    table = {
        "patient": np.arange(rows) // 2,
        "level": level,
        "dose": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(0, 500, rows)),
        "ward": rng.choice(list("abc"), rows),
        "ill": np.where(level + rng.normal(size=rows) > 1, "yes", "no"),
    }
    pd.DataFrame(table).to_csv("visits.csv", index=False)


def use() -> None:
    for module in pkgutil.walk_packages(workbench.__path__, "workbench."):
        if not module.name.endswith(".cluster"):  # Dask is not bundled
            import_module(module.name)
    warm_up(SILENT)
    shutil.copytree(resource("samples"), ".", dirs_exist_ok=True)
    write_visits()
    for command in COMMANDS:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as errors:
            status = run(shlex.split(command))
        assert status == 0, f"{command}\n{errors.getvalue()}"
    del sys.modules["sklearn"]  # the check of the window wants to see that it does without
    sys.argv[1:] = ["ccbn.bnmodel"]
    sys.path.append(str(Path(__file__).resolve().parent.parent / ".ci"))
    import_module("first_window").main()


def keep_bytecode() -> None:
    """Write the bytecode again, tied to each source's hash: unpacking changes the time stamps."""
    for cached in list(Path(sys.prefix).rglob("__pycache__/*.pyc")):
        source, mode = Path(source_from_cache(cached)), py_compile.PycInvalidationMode.CHECKED_HASH
        py_compile.compile(str(source), dfile=str(source.relative_to(sys.prefix)), invalidation_mode=mode)


def main(purpose: str) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, contextlib.chdir(scratch):
        os.environ |= {"XDG_CONFIG_HOME": scratch, "QT_QPA_PLATFORM": "offscreen", "WORKBENCH_DEBUG": "1"}
        with event.install_recorder("numba:compile") as recorder:
            use()
    if purpose == "compile":
        keep_bytecode()
    else:
        compiled = {each.data["dispatcher"].py_func.__qualname__ for _, each in recorder.buffer}
        assert not compiled, f"These had to be compiled again: {sorted(compiled)}"


if __name__ == "__main__":
    main(sys.argv[1])
