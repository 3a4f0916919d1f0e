"""From the Start page to an answer from the reopened model, by clicks and keys alone."""

from tests.ui.driver import click, press, settle, type_into, wait_until
from workbench.core.diagnosis.diagnose import diagnose
from workbench.core.report.wording import percent


def test_a_sample_is_learned_saved_reopened_and_diagnosed_with(window, state, user, answers, tmp_path):
    click(window.page.samples["Hypertension"])
    settle(window)
    state.study.set_learner("ccbn")
    click(window.rail.buttons["model"])
    settle(window)
    first = state.fit.model
    type_into(window.page.form.fields["beam_width"].control, "3")
    settle(window)
    learned = state.fit.model
    assert learned is not first and learned.card.settings["beam_width"] == 3
    assert "hypertension" in window.page.views.network.view.nodes

    answers.paths += [tmp_path / "hypertension.bnmodel"] * 2
    press(window, "Ctrl+Shift+S")
    press(window, "Ctrl+W")
    assert window.page_name == "start" and state.fit.model is None
    press(window, "Ctrl+Shift+O")
    assert window.page_name == "diagnose" and state.study.source is None

    user.page = window.page
    wait_until(user.page.form.search.hasFocus, 10)
    assert user.sees == "25%"  # 1,236 of 4,996
    user.type("age\n78\nsex\nf\n")
    expected = diagnose(learned, {"age_years": 78, "sex": "female"}).probabilities["yes"]
    assert expected > 0.4 and user.sees == percent(expected)

    answers.paths.append(tmp_path / "patient.pdf")
    user.control("P")
    assert (tmp_path / "patient.pdf").read_bytes().startswith(b"%PDF")
