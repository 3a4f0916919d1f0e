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
    return state.fit.model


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
    training, models = state.fit.training, []
    state.fit.model_changed.connect(lambda: models.append(state.fit.model))
    for drag in ((0.01, 0.02, 0.03), (0.04, 0.05)):
        for delta in drag:
            state.study.set_settings(state.study.settings.change(delta=delta), merge="delta")
        state.study.end_gesture()
    settle(window)
    assert [model.card.settings["delta"] for model in models] == [0.05]
    assert state.fit.training is training
    state.study.undo.undo()
    assert state.study.settings.delta == 0.03
    state.study.undo.undo()
    assert state.study.settings.delta == 1e-4


def test_an_uncalibrated_draft_is_drawn_but_is_never_the_model(window, state, learned, held_calibration):
    state.study.set_learner("fbc")
    wait_until(lambda: state.fit.learned.model.card.learner == "fbc")
    assert state.fit.model is learned and state.fit.stale and state.fit.learning
    held_calibration.set()
    settle(window)
    assert state.fit.model.card.learner == "fbc" and state.fit.model.pooling.calibrated
    assert not state.fit.stale


def test_cancelling_goes_back_to_the_old_model(window, state, learned, held_calibration):
    state.study.set_learner("fbc")
    wait_until(lambda: state.fit.learned.model is not learned)
    state.jobs.cancel_shown()
    settle(window)
    assert state.fit.learned.model is state.fit.model is learned
    assert state.fit.stale and not state.fit.learning


def test_a_failure_keeps_the_old_model_and_says_why(window, state, learned, monkeypatch):
    def refuse(*_):
        raise WorkbenchError("Too large.")

    monkeypatch.setattr(learn, "learn_structure", refuse)
    state.study.set_learner("tan")
    settle(window)
    assert (state.fit.model, state.fit.problem) == (learned, "Too large.")
    state.study.undo.undo()
    assert not state.fit.stale and not state.fit.problem


def test_with_live_off_edits_wait_for_learn(window, state, learned):
    state.fit.set_live(False)
    state.study.set_schema(state.study.schema.edit("verdict", role="excluded"), "Exclude")
    settle(window)
    assert state.fit.model is learned and state.fit.stale
    state.fit.learn()
    settle(window)
    assert "verdict" not in state.fit.model.index and not state.fit.stale


def test_validation_lands_only_on_the_model_that_it_measured(window, state, learned):
    summary = ValidationSummary(method="10-fold", rows=300, metrics={})
    state.fit.set_live(False)
    state.study.set_learner("tan")
    state.fit.set_validation(summary, state.study.current)
    assert state.fit.model.card.validation is None
    state.fit.set_live(True)
    settle(window)
    assert state.fit.model.card.validation == summary
    state.study.set_learner("fbc")
    settle(window)
    assert state.fit.model.card.validation is None


def test_each_learner_remembers_its_own_settings_and_shares_the_rest(window, state, clinic):
    load_table(window, clinic)
    state.study.set_settings(state.study.settings.change(beam_width=9))
    state.study.set_learner("fbc")
    state.study.set_settings(state.study.settings.change(random_state=7))
    state.study.set_learner("ccbn")
    assert (state.study.settings.beam_width, state.study.settings.random_state) == (9, 7)


def test_undoing_the_learner_under_a_half_typed_setting_makes_no_edit(window, state, learned):
    page = window.show_page("model")
    state.study.set_learner("fbc")
    box = page.form.fields["threshold_scale"].control
    box.setFocus()
    box.selectAll()
    QTest.keyClicks(box, "3")
    state.study.undo.undo()
    settle(window)
    assert state.study.settings.learner == "ccbn" and state.study.undo.canRedo()
