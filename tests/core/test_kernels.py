"""Each run is a new process, which imports a small kernel from a folder of its own."""

import os
import subprocess
import sys

import pytest

from tests.conftest import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cache folder is Linux's")

MODULE = """
from workbench.core.kernels import kernel

@kernel
def scaled(number):
    return number * {factor}
"""
USE = "import small; print(small.scaled(7), len(small.scaled.stats.cache_hits))"
ROOM_FOR_THE_INDEX_ONLY = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (4000, 4000)); "


@pytest.fixture
def run(tmp_path):
    """Gives the kernel's result, and whether it came from the cache."""
    (tmp_path / "small.py").write_text(MODULE.format(factor=2))
    (tmp_path / "__pycache__").touch()  # a file in the folder's place stops root too

    def run(before=""):
        settings = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "PYTHONPATH": str(ROOT)}
        settings.pop("NUMBA_CACHE_DIR", None)
        command = [sys.executable, "-B", "-c", before + USE]
        ran = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
        return tuple(map(int, ran.stdout.split()))

    return run


def test_a_read_only_install_uses_the_users_cache_and_a_full_disk_does_no_harm(run, tmp_path):
    assert [run(), run()] == [(14, False), (14, True)]
    (tmp_path / "small.py").write_text(MODULE.format(factor=30))
    assert [run(ROOM_FOR_THE_INDEX_ONLY), run()] == [(210, False), (210, False)]


def test_a_kernel_runs_where_no_cache_can_be_written(run, tmp_path):
    (tmp_path / "cache").touch()
    assert run() == (14, False)


def test_code_that_another_process_wrote_for_other_types_is_not_run(run, tmp_path):
    run("import small; small.scaled(0.5); ")
    for_floats, for_integers = sorted((tmp_path / "cache").rglob("*.nbc"))
    for_floats.replace(for_integers)
    assert run() == (14, False)
