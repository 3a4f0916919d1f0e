import json
import os
import signal
import stat
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.support.clinic import flu_model
from workbench.core.errors import WorkbenchError
from workbench.core.files import check_output, replacing, write_bytes
from workbench.core.formats.model_file import save_model

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the faults are made with Linux's limits")


@pytest.fixture(scope="module")
def failed_saves():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # pytest's own folders are closed to other users
        command = [sys.executable, "-m", "tests.support.failing_saves", folder]
        settings = os.environ | {"TMPDIR": folder}
        ran = subprocess.run(command, cwd=ROOT, env=settings, capture_output=True, text=True, timeout=120)
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("full_disk", "File too large"),
        ("read_only_folder", "its folder is read-only"),
        ("read_only_file", "it is read-only"),
    ],
)
def test_a_failed_save_says_why_and_leaves_only_the_old_file(failed_saves, fault, reason):
    for suffix, result in failed_saves[fault].items():
        assert result["message"].startswith("Cannot save"), suffix
        assert result["message"].endswith(f"saved{suffix}: {reason}.")
        assert result["kept"] and not result["others"], suffix


def test_a_process_killed_while_saving_leaves_the_old_file(failed_saves):
    for suffix, result in failed_saves["killed"].items():
        assert result["killed"] and result["kept"], suffix


def test_a_link_and_the_permissions_outlive_a_save(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(mode=0o600)
    link.symlink_to(real)
    write_bytes(link, b"new")
    assert link.is_symlink() and real.read_bytes() == b"new"
    assert stat.S_IMODE(real.stat().st_mode) == 0o600


def test_a_pipe_is_never_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    for save in (check_output, lambda path: write_bytes(path, b"new")):
        with pytest.raises(WorkbenchError, match="not an ordinary file"):
            save(pipe)
    assert pipe.is_fifo()


_HALF_SAVED = """
import sys, time
from workbench.cli import main
from workbench.core.files import replacing

def save():
    with replacing(sys.argv[1]) as draft:
        draft.write_text("patient rows")
        print(flush=True)
        time.sleep(60)

main.cli.main = lambda *_, **__: save()
main.main()
"""


@pytest.mark.parametrize("sent", ["SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_killed_save_is_cleared_away_at_once_or_by_the_next(tmp_path, sent):
    sent = signal.Signals[sent]
    command = [sys.executable, "-c", _HALF_SAVED, tmp_path / "scores.csv"]
    heed = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, preexec_fn=heed) as saving:
        saving.stdout.readline()
        saving.send_signal(sent)
    assert any(tmp_path.iterdir()) == (sent == signal.SIGKILL)
    write_bytes(tmp_path / "other.csv", b"new")
    assert [each.name for each in tmp_path.iterdir()] == ["other.csv"]


def test_a_save_leaves_anothers_unfinished_draft_alone(tmp_path):
    with replacing(tmp_path / "slow.csv") as draft:
        draft.write_text("slow")
        write_bytes(tmp_path / "quick.csv", b"quick")
    assert (tmp_path / "slow.csv").read_text() == "slow"


def test_a_model_replaces_a_model_but_never_a_table(tmp_path):
    (tmp_path / "other.csv").write_text("age,ill")
    with pytest.raises(WorkbenchError, match="not a model file"):
        save_model(flu_model(), tmp_path / "other.csv")
    for _ in range(2):
        save_model(flu_model(), tmp_path / "model.json")
    assert (tmp_path / "other.csv").read_text() == "age,ill"
