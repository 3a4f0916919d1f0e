import threading

import pytest
from PySide6.QtTest import QTest

from tests.ui.driver import load_table, settle, wait_until
from workbench.core.errors import WorkbenchError
from workbench.core.learning import learn
from workbench.core.model.model import ValidationSummary


@pytest.fixture
def learned(window, state, clinic):
    load_table(window, clinic, "ill")
    return state.model


@pytest.fixture
def held_calibration(monkeypatch, learned):
    """Calibration waits until the event is set."""
    go, calibrate = threading.Event(), learn.calibrate

    def held(training, structure, settings, progress):
        while not go.wait(0.002):
            progress()
        return calibrate(training, structure, settings, progress)

    monkeypatch.setattr(learn, "calibrate", held)
    return go


def test_a_drag_undoes_as_one_step_and_only_its_end_is_learned(window, state, learned):
    training, models = state.training, []
    state.model_changed.connect(lambda: models.append(state.model))
    for drag in ((0.01, 0.02, 0.03), (0.04, 0.05)):
        for delta in drag:
            state.set_settings(state.settings.change(delta=delta), merge="delta")
        state.end_gesture()
    settle(window)
    assert [model.card.settings["delta"] for model in models] == [0.05]
    assert state.training is training
    state.undo.undo()
    assert state.settings.delta == 0.03
    state.undo.undo()
    assert state.settings.delta == 1e-4


def test_an_uncalibrated_draft_is_drawn_but_is_never_the_model(window, state, learned, held_calibration):
    state.set_learner("fbc")
    wait_until(lambda: state.learned.model.card.learner == "fbc")
    assert state.model is learned and state.stale and state.learning
    held_calibration.set()
    settle(window)
    assert state.model.card.learner == "fbc" and state.model.pooling.calibrated
    assert not state.stale


def test_cancelling_goes_back_to_the_old_model(window, state, learned, held_calibration):
    state.set_learner("fbc")
    wait_until(lambda: state.learned.model is not learned)
    state.jobs.cancel_shown()
    settle(window)
    assert state.learned.model is state.model is learned
    assert state.stale and not state.learning


def test_a_failure_keeps_the_old_model_and_says_why(window, state, learned, monkeypatch):
    def refuse(*_):
        raise WorkbenchError("Too large.")

    monkeypatch.setattr(learn, "learn_structure", refuse)
    state.set_learner("tan")
    settle(window)
    assert (state.model, state.problem) == (learned, "Too large.")
    state.undo.undo()
    assert not state.stale and not state.problem


def test_with_live_off_edits_wait_for_learn(window, state, learned):
    state.set_live(False)
    state.set_schema(state.schema.edit("verdict", role="excluded"), "Exclude")
    settle(window)
    assert state.model is learned and state.stale
    state.learn()
    settle(window)
    assert "verdict" not in state.model.index and not state.stale


def test_validation_lands_only_on_the_model_that_it_measured(window, state, learned):
    summary = ValidationSummary(method="10-fold", rows=300, metrics={})
    state.set_live(False)
    state.set_learner("tan")
    state.set_validation(summary, state.recipe)
    assert state.model.card.validation is None
    state.set_live(True)
    settle(window)
    assert state.model.card.validation == summary
    state.set_learner("fbc")
    settle(window)
    assert state.model.card.validation is None


def test_each_learner_remembers_its_own_settings_and_shares_the_rest(state):
    state.set_settings(state.settings.change(beam_width=9))
    state.set_learner("fbc")
    state.set_settings(state.settings.change(random_state=7))
    state.set_learner("ccbn")
    assert (state.settings.beam_width, state.settings.random_state) == (9, 7)


def test_undoing_the_learner_under_a_half_typed_setting_makes_no_edit(window, state, learned):
    page = window.show_page("model")
    state.set_learner("fbc")
    box = page.form.fields["threshold_scale"].control
    box.setFocus()
    box.selectAll()
    QTest.keyClicks(box, "3")
    state.undo.undo()
    settle(window)
    assert state.settings.learner == "ccbn" and state.undo.canRedo()
