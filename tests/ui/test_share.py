from tests.ui.driver import click, load_table, settle
from workbench import load_model
from workbench.cli.main import run


def test_share_writes_the_calculator_that_the_command_line_and_python_write(
    window, answers, clinic, tmp_path
):
    assert not window.rail.share.isEnabled()
    load_table(window, clinic, "ill")
    model, shared, by_command, by_python = (
        tmp_path / name for name in ("m.bnmodel", "a.html", "b.html", "c.HTML")
    )
    answers.paths += [model, shared]
    window.saver.save_model(wait=True)
    click(window.rail.share)
    settle(window)
    assert "Exported a.html" in window.banner.message
    assert run(["export", str(model), str(by_command)]) == 0
    assert load_model(model).export(by_python) == []
    assert shared.read_bytes() == by_command.read_bytes() == by_python.read_bytes()
    assert b"P0001" not in shared.read_bytes()
