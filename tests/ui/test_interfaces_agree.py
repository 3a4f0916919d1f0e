"""One table gives the same notices and the same model in the window, on the command line and in Python."""

import json

import pandas as pd
import pytest

from tests.ui.driver import settle
from workbench import RiskScore, Study, WorkbenchWarning, load_model
from workbench.cli.main import run
from workbench.core.formats.model_file import model_identity


def test_one_table_gives_the_same_notices_and_model(window, data_page, clinic, tmp_path, capsys):
    def printed(command, *flags):
        assert run([command, str(clinic), "--target", "ill", *map(str, flags), "--json"]) == 0
        return json.loads(capsys.readouterr().out)["notices"]

    window.state.study.set_learner("score")
    settle(window)
    study, frame = Study.open(clinic, target="ill"), pd.read_csv(clinic)
    with pytest.warns(WorkbenchWarning):
        model, fitted = study.learn(), RiskScore().fit(frame.drop(columns="ill"), frame["ill"])
    messages = [notice.message for notice in study.notices]
    assert {"leak", "identifier", "gap_code"} <= {notice.kind for notice in study.notices}

    assert data_page.review.list.messages == messages
    assert fitted.notices_ == messages
    assert [notice["message"] for notice in printed("inspect")] == messages
    assert printed("learn", "-o", tmp_path / "m.bnmodel") == messages
    assert [notice["message"] for notice in printed("evaluate", "--folds", 2)] == messages

    identity = model_identity(model.core)
    assert model_identity(window.state.fit.model) == identity
    assert model_identity(load_model(tmp_path / "m.bnmodel").core) == identity
    with pytest.warns(WorkbenchWarning, match="This model uses 'verdict'"):
        assert (fitted.predict_proba(frame) == model.predict_proba(frame)).all()
