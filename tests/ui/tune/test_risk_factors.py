from tests.support.risky import risky_table
from tests.ui.driver import load_table, pick, settle
from workbench.core.learning.settings import NaiveBayesSettings
from workbench.ui.pages.validate.risk_factors import RiskFactorsView


def test_it_follows_the_table_and_the_chosen_outcome(window, state, qtbot, tmp_path):
    view = RiskFactorsView(state)
    qtbot.addWidget(view)
    view.show()
    assert view.empty.isVisible()
    frame = risky_table(900).rename(columns={"smokes": "<b>$5 or $10</b>"})
    frame.loc[::9, "ill"] = "unclear"
    frame.to_csv(tmp_path / "table.csv", index=False)
    load_table(window, tmp_path / "table.csv", "ill", NaiveBayesSettings(calibrate=False))
    for outcome, direction in (("yes", "yes raises"), ("no", "yes lowers")):
        pick(view.outcome, outcome)
        settle(window)
        row = next(row for row in view.kept.rows if row[0] == "<b>$5 or $10</b>")
        assert (row[1], row[-1]) == (direction, "100%")
    assert view.dropped.rows[0][:2] == ("shoe", "not detected") and view.plot.figure is not None

    view.run()
    state.jobs.cancel(view)
    assert view.empty.button.text() == "Try again"
    settle(window)
