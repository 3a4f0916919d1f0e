"""Matching another table to the model, in the window."""

import pandas as pd
import pytest

from tests.ui.driver import click, pick, settle, type_into
from workbench import DiagnosticModel
from workbench.ui.widgets import dialogs


def test_a_table_is_mapped_by_suggestion_and_by_hand_and_the_mapping_is_kept(
    user, page, tmp_path, monkeypatch
):
    ours = pd.DataFrame({"temp": [36.5, 39.0, 40.0], "cough": ["none", "wet", "dry"], "crp": [3, 80, 9]})
    theirs = {
        "Temperatur": [97.7, 102.2, 104],
        "Husten": ["kein", "wet", "dry"],
        "C-reactive protein": ours["crp"],
    }
    pd.DataFrame(theirs).to_csv(tmp_path / "theirs.csv", index=False)
    expected = DiagnosticModel(page.session.model).score_table(ours.assign(sex=None))["p_yes"].to_numpy()
    scoring = page.scoring
    page.tabs.setCurrentWidget(scoring)
    drawer = scoring.table.mapping

    def do(action, *arguments):
        action(*arguments)
        settle(user.window)

    do(scoring.table.open, tmp_path / "theirs.csv")
    assert drawer.isVisible() and "'C-reactive protein' is 'crp'" in drawer.bar.message
    do(click, drawer.bar.buttons[0])
    do(pick, drawer.columns["cough"], "Husten")
    do(pick, drawer.labels["cough", "kein"], "none")
    do(type_into, drawer.units["temp"], "F")
    flu = page.session.model.classes.index("yes")
    assert scoring.scores.probabilities[:, flu] == pytest.approx(expected)

    for name in ("save_path", "open_path"):
        monkeypatch.setattr(dialogs, name, lambda *_: tmp_path / "map.bnstudy")
    do(click, drawer.save_button)
    do(scoring.table.open, tmp_path / "theirs.csv")
    do(click, drawer.load_button)
    assert scoring.scores.probabilities[:, flu] == pytest.approx(expected)
