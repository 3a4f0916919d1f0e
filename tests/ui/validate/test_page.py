import json

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.core.evaluation.patients import QUICK, patients, validate
from tests.ui.driver import click, load_table, pick, settle, type_into
from workbench import Study, load_model
from workbench.cli.main import run
from workbench.core.report.validation import tables
from workbench.core.study.results import Evaluation
from workbench.ui.widgets import dialogs


@pytest.fixture
def open_page(window, tmp_path):
    def open_page(frame=None):
        (patients() if frame is None else frame).to_csv(tmp_path / "clinic.csv", index=False)
        load_table(window, tmp_path / "clinic.csv", "ill", QUICK)
        page = window.show_page("validate")
        type_into(page.setup.folds, "3")
        return page

    return open_page


def press(window, button):
    click(button)
    settle(window)


def show_tab(window, page, title):
    bar = page.tabs.tabBar()
    index = [bar.tabText(place) for place in range(bar.count())].index(title)
    assert bar.isTabVisible(index)
    QTest.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(index).center())
    settle(window)


def shown(table):
    return {row[0]: row[1:] for row in table.rows}


def test_figures_reach_the_page_and_the_card_of_that_model_alone(window, state, open_page):
    page = open_page()
    assert not page.setup.report.isEnabled()
    press(window, page.setup.run)
    summary = state.fit.model.card.validation
    assert summary.method == "3-fold cross-validation" and not summary.optimistic
    assert shown(page.tabs.views["performance"].metrics)["AUC"][0] == tables.number(
        summary.metrics["auc"].value
    )

    state.study.set_settings(QUICK.change(delta=0.05))
    settle(window)
    assert state.fit.model.card.validation is None and "earlier settings" in page.stale.message
    state.study.undo.undo()
    settle(window)
    assert state.fit.model.card.validation == summary and not page.stale.isVisible()


def test_a_saved_study_validates_as_it_last_did(window, state, open_page, tmp_path, capsys):
    page, path = open_page(), tmp_path / "s.bnstudy"
    page.setup.rivals["fbc"].setChecked(True)
    press(window, page.setup.run)
    page.tabs.set_threshold(0.3)
    settle(window)
    page.save_threshold()
    figures = Evaluation(page.result.validation).to_dict()
    window.saver.study().save(path)

    assert (figures["threshold"], list(figures["learners"])) == (0.3, ["ccbn", "fbc"])
    assert run(["evaluate", str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == figures
    assert Study.open(path).evaluate(folds=2, target="cough").to_dict()["threshold"] is None
    same = Study.open(path).validated_with(folds=3, rivals=["fbc"], threshold=0.3)
    assert same.evaluate().to_dict() == figures

    type_into(page.setup.folds, "5")
    page.setup.rivals["fbc"].setChecked(False)
    state.study.open(Study.open(path))
    settle(window)
    press(window, window.show_page("validate").setup.run)
    assert Evaluation(page.result.validation).to_dict() == figures


def test_one_threshold_ties_the_curves_and_tables_and_is_saved(window, state, open_page):
    page = open_page()
    press(window, page.setup.run)
    view = page.tabs.views["performance"]
    plot = view.plots["decision"]
    QTest.mousePress(plot, Qt.MouseButton.LeftButton, pos=plot.position(0.6, 0.1).toPoint())
    QTest.mouseMove(plot, plot.position(0.2, 0.1).toPoint())
    QTest.mouseRelease(plot, Qt.MouseButton.LeftButton, pos=plot.position(0.2, 0.1).toPoint())
    settle(window)
    threshold, predictions = view.spin.value(), page.result.validation.predictions["ccbn"]
    found = predictions.probabilities[0, predictions.y == 1, 1] >= threshold
    assert threshold == pytest.approx(0.2, abs=0.01)
    assert shown(view.confusion)["yes"] == (str(found.sum()), str((~found).sum()))
    assert view.plots["roc"].markers[0].y == pytest.approx(found.mean())
    assert view.plots["calibration"].markers[0].x == threshold
    assert state.fit.model.card.threshold is None

    press(window, view.save)
    card = state.fit.model.card
    assert (card.positive, card.threshold) == ("yes", threshold) and not view.save.isEnabled()
    assert card.validation.metrics["sensitivity"].value == pytest.approx(found.mean())
    press(window, page.setup.run)
    assert state.fit.model.card.threshold == page.result.validation.threshold == threshold

    roc = view.plots["roc"]
    QTest.mouseClick(roc, Qt.MouseButton.LeftButton, pos=roc.position(0.02, 0.3).toPoint())
    settle(window)
    assert view.spin.value() > 0.5 and view.save.isEnabled()
    state.study.set_settings(QUICK.change(delta=0.05))
    settle(window)
    assert not view.save.isEnabled() and state.fit.model.card.threshold is None
    press(window, view.reset)
    assert page.result.validation.threshold is None


def test_comparison_subgroups_and_files(window, open_page, answers, tmp_path, few_resamples):
    page = open_page()
    press(window, page.setup.more.toggle)
    box = page.setup.rivals["naive_bayes"]
    QTest.mouseClick(box, Qt.MouseButton.LeftButton, pos=box.rect().topLeft() + box.rect().center() / 8)
    press(window, page.setup.run)
    show_tab(window, page, "Comparison")
    assert list(shown(page.tabs.views["comparison"].tests)) == ["Naive Bayes"]
    show_tab(window, page, "Subgroups")
    pick(page.tabs.views["subgroups"].column, "sex")
    settle(window)
    assert list(shown(page.tabs.views["subgroups"].table)) == ["female", "male"]
    show_tab(window, page, "Risk factors")
    assert "fever" in shown(page.tabs.risk_factors.kept)

    answers.paths += [tmp_path / "r.html", tmp_path / "p.csv", tmp_path / "clinic.csv"]
    press(window, page.setup.report)
    assert "By sex" in (tmp_path / "r.html").read_text(encoding="utf-8")
    press(window, page.setup.export)
    assert len(pd.read_csv(tmp_path / "p.csv")) == 2 * 240
    press(window, page.setup.export)
    assert (
        "would replace the input" in page.problem.message and len(pd.read_csv(tmp_path / "clinic.csv")) == 240
    )


def test_settings_changed_after_seeing_figures_are_optimistic_until_nested(window, state, open_page):
    page = open_page()
    press(window, page.setup.run)
    state.study.set_settings(QUICK.change(delta=0.02))
    settle(window)
    press(window, page.stale.buttons[0])
    assert page.optimistic.isVisible() and state.fit.model.card.validation.optimistic
    press(window, page.optimistic.buttons[0])
    summary = state.fit.model.card.validation
    assert state.study.settings.delta == "auto" and not page.optimistic.isVisible()
    assert summary.method.startswith("nested") and not summary.optimistic


def test_several_outcomes_and_a_threshold_for_one(window, state, open_page):
    frame = patients().astype({"ill": str})
    frame.loc[frame["fever"] > 38.5, "ill"] = "<b>very</b>"
    page = open_page(frame)
    press(window, page.setup.run)
    view = page.tabs.views["performance"]
    pick(page.tabs.outcome, 1)
    type_into(view.spin, "0.25")
    settle(window)
    press(window, view.save)
    assert (state.fit.model.card.positive, state.fit.model.card.threshold) == ("no", 0.25)
    show_tab(window, page, "Outcomes")
    outcomes = page.tabs.views["outcomes"]
    click(outcomes.view.buttons[tables.METRIC_SETS["Predictions"]])
    assert list(shown(outcomes.table)) == ["<b>very</b>", "no", "yes"]


def test_too_many_folds_cancelling_and_another_table(window, state, open_page):
    page = open_page()
    type_into(page.setup.folds, "500")
    press(window, page.setup.run)
    assert "240 rows" in page.problem.message and page.result is None
    type_into(page.setup.folds, "3")
    press(window, page.setup.run)
    earlier = page.result
    type_into(page.setup.repeats, "100")
    click(page.setup.run)
    state.jobs.cancel_shown()
    settle(window)
    assert page.result is earlier and not page.problem.isVisible()
    click(page.setup.run)
    page = open_page(patients(seed=1))
    assert page.result is None and state.fit.model.card.validation is None


def test_an_opened_model_is_tested_on_a_table(window, state, answers, tmp_path):
    patients().to_csv(tmp_path / "same.csv", index=False)
    patients(seed=1).rename(columns={"ill": "verdict"}).to_csv(tmp_path / "others.csv", index=False)
    state.fit.set_model(validate(patients()).model())
    page = window.show_page("validate")
    settle(window)
    assert not page.setup.folds.isVisible() and not page.setup.run.isEnabled()
    answers.paths += [tmp_path / "same.csv", tmp_path / "others.csv"]
    press(window, page.setup.choose)
    assert "was learned from" in page.warnings.messages[0] and state.fit.model.card.validation is None
    press(window, page.setup.choose)
    assert "no column 'ill'" in page.problem.message
    pick(page.setup.target, "verdict")
    press(window, page.setup.run)
    assert state.fit.model.card.validation.method == "external validation" and not page.warnings.messages


def test_an_external_table_takes_reading_options(window, state, answers, tmp_path):
    others = patients(seed=1)
    others = others.assign(fever=others["fever"] + 0.001)[["fever", "cough", "ill"]]
    others.to_csv(tmp_path / "others.tsv", sep="\t", decimal=",", float_format="%.3f", index=False)
    state.fit.set_model(validate(patients()).model())
    page = window.show_page("validate")
    answers.paths.append(tmp_path / "others.tsv")
    press(window, page.setup.choose)
    assert "decimal mark" in page.table.problem.message and not page.setup.run.isEnabled()
    pick(page.table.options.controls["decimal"], ",")
    settle(window)
    assert page.result.source.frame["fever"].max() == pytest.approx(others["fever"].max())
    assert state.fit.model.card.validation.method == "external validation"


def test_held_out_rows_stand_beside_the_folds_and_can_update_the_model(
    window, state, open_page, tmp_path, monkeypatch
):
    page = open_page(patients(400))
    type_into(page.setup.hold_out, "sex == 'mal")
    assert page.problem.message and not state.study.schema.hold_out
    type_into(page.setup.hold_out, "sex == 'male'")
    pick(page.setup.score, "fever")
    settle(window)
    press(window, page.setup.run)
    assert [each.external for each in state.fit.model.card.validations] == [False, True]
    page.tabs.set_threshold(0.3)
    show_tab(window, page, "Side by side")
    expected = state.study.current.evaluate(folds=3, threshold=0.3).to_dict()
    both = (each["learners"]["ccbn"]["sensitivity"]["value"] for each in (expected, *expected["external"]))
    cells = shown(page.tabs.views["side by side"].table)["Sensitivity"]
    assert [cell.split()[0] for cell in cells] == [tables.number(each) for each in both]

    pick(page.which, "Held out")
    settle(window)
    assert page.result.validation.threshold == 0.3 and "fever" in page.result.validation.compared.performance
    press(window, page.setup.recalibrate)
    monkeypatch.setattr(dialogs, "save_path", lambda *_: tmp_path / "new.bnmodel")
    press(window, page.updated.buttons[0])
    assert len(load_model(tmp_path / "new.bnmodel").card.updates) == 1 and not state.fit.model.card.updates


def test_another_unit_stops_an_external_validation_until_it_is_vouched_for(window, open_page, tmp_path):
    page = open_page()
    frame = patients(seed=1)
    frame.assign(fever=frame["fever"] * 7).to_csv(tmp_path / "other.csv", index=False)
    click(page.setup.method.buttons["external"])
    page.table.open(tmp_path / "other.csv")
    settle(window)
    assert page.result is None and "fever" in page.problem.message
    press(window, page.problem.buttons[0])
    assert page.result.validation.title == "other"
