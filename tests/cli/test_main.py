import os
import subprocess
import sys
from importlib.metadata import version

import pytest

from tests.core.formats.networks.samples import BIF
from workbench.cli import main, output
from workbench.cli.main import COMMANDS, run


def start(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], stderr=subprocess.PIPE, check=False, **options)


def test_help_lists_every_command_and_imports_nothing_heavy():
    done = start("-X", "importtime", "-m", "workbench", "--help", stdout=subprocess.PIPE, text=True)
    assert all(f"\n  {name} " in done.stdout for name in COMMANDS)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "pandas", "rich", "PySide6"}


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help(name, capsys):
    assert run([name, "--help"]) == 0
    assert f"Usage: workbench {name}" in capsys.readouterr().out


def test_version(capsys):
    assert run(["--version"]) == 0
    assert version("diagnostic-workbench") in capsys.readouterr().out


def test_a_file_or_nothing_opens_the_window_and_a_typo_does_not(tmp_path, monkeypatch, capsys):
    opened, table = [], tmp_path / "ward.csv"
    table.touch()
    monkeypatch.setattr(main, "_open_window", opened.append)
    assert (run([]), run([str(table)]), run(["lern", str(table)]), run([str(table), "learn"])) == (0, 0, 2, 2)
    assert opened == [None, table]
    assert "Did you mean 'learn'?" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_no_display_is_a_sentence(monkeypatch, capsys):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert run([]) == 1
    assert "no display" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (KeyboardInterrupt(), 130, "Stopped."),
        (MemoryError(), 1, "not enough memory"),
        (PermissionError(13, "Permission denied", "x.csv"), 1, "Permission denied: x.csv"),
        (KeyError("oops"), 1, "a fault of its own (KeyError: 'oops')"),
    ],
)
def test_no_failure_gives_a_traceback(monkeypatch, capsys, error, status, message):
    def fail(*_):
        raise error

    monkeypatch.delenv("WORKBENCH_DEBUG", raising=False)
    monkeypatch.setattr("workbench.cli.show.open_model", fail)
    assert run(["show", "m.bnmodel"]) == status
    said = capsys.readouterr()
    assert message in said.err and "Traceback" not in said.err and not said.out


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = start("-m", "workbench", "learn", "--help", stdout=writer)
    os.close(writer)
    assert done.returncode != 0 and not done.stderr


def test_a_cp1252_console_gets_stand_ins(tmp_path):
    path = tmp_path / "lawn.bif"
    path.write_text(BIF.replace("half", "fièvre_δ≥咳"), encoding="utf-8")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = start(
        "-m", "workbench", "show", str(path), "--target", "rain", stdout=subprocess.PIPE, env=environment
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert r"fièvre_delta>=\u54b3" in done.stdout.decode("cp1252")
    assert b"\\u25" not in done.stdout  # the table's rule


def test_text_in_tables_and_notices_stays_text(capsys):
    texts = ["[bold]x[/bold]", ":smile:", "[/oops]", "w" * 300]
    output.print_table(texts[:2], [texts[2:], ["\x1b[2J", None]], title="[red]")
    output.print_notices(["[/oops]"])
    said = capsys.readouterr()
    assert all(text in said.out for text in [*texts, "[red]", r"\x1b[2J"])
    assert said.err == "Note: [/oops]\n"


def test_json_is_strict_and_ascii(capsys):
    output.print_json({"é": float("nan")})
    assert "".join(capsys.readouterr().out.split()) == r'{"\u00e9":null}'
