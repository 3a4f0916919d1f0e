"""pytest-qt fails a test in which a slot raises; the `window` fixture also fails one that leaks a thread."""

import gc
import threading
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QEvent

from tests.ui.driver import make_window, settle
from workbench import Study
from workbench.ui.pages.data.changes import with_outcome
from workbench.ui.pages.model import rival
from workbench.ui.widgets import dialogs


class Answers:
    """Stands in for the user at modal dialogs: queue paths, and say what to do about unsaved work."""

    def __init__(self):
        self.paths = []
        self.unsaved = "discard"
        self.asked = []

    def path(self, *_):
        return Path(self.paths.pop(0)) if self.paths else None

    def ask(self, _, name):
        self.asked.append(name)
        return self.unsaved


@pytest.fixture
def answers(monkeypatch):
    answers = Answers()
    monkeypatch.setattr(dialogs, "open_path", answers.path)
    monkeypatch.setattr(dialogs, "save_path", answers.path)
    monkeypatch.setattr(dialogs, "ask_unsaved", answers.ask)
    return answers


@pytest.fixture
def window(qtbot, qapp, answers, tmp_path_factory, monkeypatch):
    # Else the Model page would start cross-validating in whichever test happened to linger on it.
    monkeypatch.setattr(rival, "_REST_MS", 3_600_000)
    before = set(threading.enumerate())
    gc.freeze()  # so that the collection below looks only at what this test made
    window = make_window(tmp_path_factory.mktemp("preferences"))
    yield window
    answers.unsaved = "discard"
    assert window.close()
    window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert not [each.name for each in set(threading.enumerate()) - before if not each.daemon]


@pytest.fixture
def state(window):
    return window.state


@pytest.fixture
def clinic(tmp_path):
    """300 made-up patients, with an identifier, a gap code of 999 and a column that gives `ill` away."""
    rng = np.random.default_rng(0)
    lines = ["patient_id,age,pulse,cough,<b>ward</b>,verdict,ill"]
    for number in range(300):
        ill = rng.random() < 0.4
        age, pulse = rng.normal(65 if ill else 45, 10), 999 if number % 15 == 0 else rng.integers(55, 100)
        cough = rng.choice(["absent", "dry", "wet"], p=[0.2, 0.3, 0.5] if ill else [0.7, 0.2, 0.1])
        ward = rng.choice(["=1+1", "$5 or $10", "A&B"])
        verdict = "treated" if ill else "sent home"
        lines.append(f"P{number:04},{age:.0f},{pulse},{cough},{ward},{verdict},{'yes' if ill else 'no'}")
    path = tmp_path / "clinic.csv"
    path.write_text("\n".join(lines) + "\n")
    return path


@pytest.fixture
def learned(window, clinic):
    """That table is open, with an unsaved choice of outcome and CCBN as the learner. No page draws it."""
    study = window.state.study
    study.open(Study.open(clinic, learner="ccbn", restarts=1))
    window.saver.begin(clinic.name, None)
    study.set_schema(with_outcome(study.schema, "ill"), "Predict ill")
    settle(window)


@pytest.fixture
def data_page(window, learned):
    window.show_page("data")
    settle(window)
    return window.page
