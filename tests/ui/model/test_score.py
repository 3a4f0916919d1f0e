"""The risk score's pages, and the two ways on from a sample."""

from tests.ui.driver import click, pick, settle, wait_until
from workbench.core.learning.settings import ScoreSettings
from workbench.core.report.wording import percent_range
from workbench.ui.pages.model import rival
from workbench.ui.pages.tune.differences import describe, structure_rows, study_rows
from workbench.ui.widgets.ways import DIAGNOSE, TUNE

RATE = "highest heart rate"


def take(window, way):
    click(window.page.ways["Heart disease", way])
    wait_until(lambda: window.state.fit.model is not None and window.page_name == way.page)
    settle(window)
    return window.page


def test_diagnosing_shows_the_interval_the_points_and_the_last_numbers_curve(window):
    page = take(window, DIAGNOSE)
    for finding, text in (("sex", "male"), (RATE, "148")):
        page.session.set_value(finding, text)
    settle(window)
    diagnosis, curve = page.session.diagnosis, page.reasons.across.plot.curve
    assert percent_range(*diagnosis.intervals["yes"]) in page.answer.interval.text()
    *points, total = (int(row.cells()[1].replace("−", "-")) for row in page.reasons.why.rows)
    assert len(points) == 3 and sum(points) == total
    assert (curve.variable.name, curve.patient) == (RATE, 148) and not page.grab().isNull()
    page.session.set_value(RATE, "fast")
    assert page.reasons.across.plot.curve is None and not page.answer.interval.text()


def test_the_scores_size_and_directions_are_set_on_the_model_page(window, state):
    take(window, DIAGNOSE)
    page = window.show_page("model")
    settle(window)
    assert page.views.curves.isVisible() and page.sizes.isVisible() and not page.rival.isVisible()
    click(page.form.directions.controls[RATE].buttons["decreasing"])
    page.sizes.plot.released.emit(0, 3.2, 0.5)
    settle(window)
    assert (state.study.settings.decreasing, state.study.settings.max_findings) == ((RATE,), 3)
    assert len(page.views.curves.plot.figure.axes) == len(state.fit.model.score.curves) <= 3
    page.find_text()
    assert page.views.network.isVisible() and page.curves.isVisible()


def test_a_finding_that_is_left_out_says_so_and_can_be_put_in(window, state, show, clinic):
    page = show(clinic, "ill", ScoreSettings(max_findings=1))
    page.select("cough")
    assert page.inspector.verdict.text() == "Left out"
    bedside = window.show_page("diagnose")
    settle(window)
    bedside.session.fill({"age": "60 to 70", "cough": "yes", "fever": "yes"})
    settle(window)
    points = {row.key: row.cells()[1] for row in bedside.reasons.why.rows}
    assert points["age"] == points["cough"] == "not used" and int(points["fever"]) > 0

    window.show_page("model")
    pick(page.sizes.add, "age")
    settle(window)
    click(page.form.directions.controls["age"].buttons["increasing"])
    settle(window)
    first, *_, last = state.history.runs
    assert describe(last.study.settings) == "Risk score: Most findings 1, Kept age, Increasing age"
    assert ("Increasing", "none", "age", "") in study_rows(first, last)
    assert [(row[0], row[3]) for row in structure_rows(first, last)[1:]] == [
        ("fever", "gone"),
        ("age", "new"),
    ]


def test_a_network_is_tuned_beside_the_scores_figures(window, state, monkeypatch):
    monkeypatch.setattr(rival, "_REST_MS", 100)
    page = take(window, TUNE)
    assert all(page.form.fields[name].isVisible() for name in ("delta", "beam_width", "lookahead"))
    cells = page.rival.cells
    wait_until(lambda: "to" in cells[0, "auc"].text())
    found = state.study.current.evaluate(["ccbn", "score"], folds=5).validation
    for line, learner in enumerate(("ccbn", "score")):
        assert cells[line, "auc"].text().startswith(f"{found.performance[learner].overall['auc'].value:.3f}")
    score = cells[1, "auc"].text()
    state.study.set_settings(state.study.settings.change(delta=0.05))
    assert (cells[0, "auc"].text(), cells[1, "auc"].text()) == ("…", score) and state.tuning.by_hand
    click(window.show_page("data").header.onward)
    settle(window)
    assert window.page_name == "diagnose" and state.fit.model.score is not None
