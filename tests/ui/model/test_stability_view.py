"""The Model page's Stability view."""

import json

from tests.ui.driver import click, settle
from workbench.cli.main import run


def resampled(window, page):
    view = page.views.stability
    page.views.setCurrentWidget(view)
    view.resamples.setValue(20)
    click(view.empty.button)
    settle(window)
    return view


def test_the_slider_thins_the_averaged_network(window, page):
    view = resampled(window, page)
    assert {frozenset(pair) for pair in view.pane.view.arcs} == set(map(frozenset, page.shown.model.arcs))
    assert "4 came back in at least 50% of 20 resamples" in view.summary.text()
    view.threshold.setValue(1)
    settle(window)
    assert len(view.pane.graph.links) == len(view.result.arcs) > 4


def test_the_command_line_gives_the_same_strengths(window, page, clinic, capsys):
    flags = "--target ill --delta 0 --criterion bic --resamples 20 --json"
    run(["stability", str(clinic), *flags.split()])
    assert json.loads(capsys.readouterr().out) == resampled(window, page).result.to_dict()


def test_new_settings_drop_the_strengths(window, page):
    view, study = resampled(window, page), window.state.study
    study.set_settings(study.settings.change(criterion="k2"), "Change the score")
    settle(window)
    assert view.result is None
    assert view.currentWidget() is view.empty


def test_an_arc_that_the_model_lacks_can_be_selected(window, page):
    view = resampled(window, page)
    own = set(map(frozenset, page.shown.model.arcs))
    extra = next(arc.pair for arc in view.result.arcs if frozenset(arc.pair) not in own)
    view.picked.emit(extra)
    assert page.subject == extra
