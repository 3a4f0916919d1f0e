"""Counts, sampling weights and follow-up times, from a table to its model and its figures."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from workbench import NaiveBayes, Study, WorkbenchError, load_model
from workbench.core.data.censoring import censoring_weights

pytestmark = pytest.mark.filterwarnings("ignore::workbench.WorkbenchWarning")


def signs(rows=900, seed=0):
    rng = np.random.default_rng(seed)
    ill = rng.random(rows) < 0.25
    flags = {name: rng.random(rows) < np.where(ill, 0.7, 0.2) for name in ("fever", "cough", "rash", "ache")}
    return pd.DataFrame({name: np.where(flag, "yes", "no") for name, flag in (flags | {"ill": ill}).items()})


def tallied(name="count"):
    return signs().value_counts().sort_index().rename(name).reset_index()


def followed(rows=1200, seed=0):
    """The risk by time 10 is 1 - exp(-2) for the frail and 1 - exp(-0.4) for the rest."""
    rng = np.random.default_rng(seed)
    frail = rng.random(rows) < 0.4
    death, leaving = np.ceil(rng.exponential(np.where(frail, 5, 25))), rng.integers(1, 20, rows)
    frame = {"frail": np.where(frail, "yes", "no"), "futime": np.minimum(death, leaving)}
    return pd.DataFrame(frame | {"death": (death <= leaving).astype(int)})


def kaplan_meier(times, events, horizon):
    return stats.ecdf(stats.CensoredData.right_censored(times, events == 0)).cdf.evaluate(horizon)


def kinds(study):
    return {notice.kind: notice for notice in study.notices}


@pytest.mark.parametrize("name", ["count", "Anzahl", "kpl"])
def test_a_plain_count_column_is_found_and_gives_the_expanded_tables_model(name):
    counted = tallied(name)
    expanded = counted.loc[counted.index.repeat(counted[name])].drop(columns=name)
    study = Study.open(counted, target="ill")
    assert "900 in" in kinds(study)["count"].message
    ours, theirs = (each.learn() for each in (study, Study.open(expanded, target="ill")))
    assert ours.predict_proba(expanded) == pytest.approx(theirs.predict_proba(expanded), abs=1e-5)
    assert name in study.apply(kinds(study)["count"].remedy).table


def test_a_measurement_called_count_stays_a_finding():
    frame = signs(200).assign(count=np.random.default_rng(0).poisson(3, 200))
    study = Study.open(frame, target="ill")
    assert "count" in study.table
    assert study.apply(kinds(study)["possible_count"].remedy).cohort.patients == frame["count"].sum()


def test_rows_that_count_nobody_are_left_out_with_their_labels():
    frame = pd.concat([tallied(), tallied().head(1).assign(ill="maybe", count=0)], ignore_index=True)
    study = Study.open(frame, target="ill", count="count")
    assert (study.cohort.outcome.labels, study.cohort.patients) == (("no", "yes"), 900)
    assert "1 row" in kinds(study)["no_weight"].message


@pytest.mark.parametrize(
    ("role", "value", "words"),
    [
        ("count", 2.5, "whole number.*weight='w'"),
        ("count", 3e9, "limit is"),
        ("weight", -1, "holds -1"),
        ("weight", "heavy", "holds 'heavy'"),
        ("weight", 0, "0 or empty in every row"),
    ],
)
def test_unfit_counts_and_weights_are_refused(role, value, words):
    with pytest.raises(WorkbenchError, match=words):
        Study.open(signs(30).assign(w=value), target="ill", **{role: "w"}).prepare()


def test_a_sampling_weight_is_offered_but_a_body_weight_is_not():
    weights = np.random.default_rng(0).uniform(50, 90, 100).round(1)
    study = Study.open(signs(100).assign(weight=weights, WTMEC2YR=weights), target="ill")
    assert [notice.column for notice in study.notices if "weight" in notice.kind] == ["WTMEC2YR"]


def test_sample_weight_is_the_studys_weight_and_is_saved(tmp_path):
    frame, path = signs(300), tmp_path / "m.bnmodel"
    weights = np.where(frame["ill"] == "yes", 1, 9.5)
    fitted = NaiveBayes().fit(frame.drop(columns="ill"), frame["ill"], sample_weight=weights).model_
    Study.open(frame.assign(w=weights), target="ill", weight="w").learn("naive_bayes").save(path)
    loaded, prevalence = load_model(path), np.average(weights == 1, weights=weights)
    assert loaded.predict_proba(frame) == pytest.approx(fitted.predict_proba(frame))
    assert loaded.diagnose({}).probabilities["yes"] == pytest.approx(prevalence)


def test_a_frozen_model_scores_counted_rows_as_their_patients():
    model, counted = Study.open(signs(300, 1), target="ill").learn("naive_bayes"), tallied()
    expanded = counted.loc[counted.index.repeat(counted["count"])].drop(columns="count")
    ours, theirs = (Study.open(each).evaluate_model(model).to_dict() for each in (counted, expanded))
    assert ours["learners"] == theirs["learners"]


@pytest.mark.parametrize("seed", range(20))
def test_censoring_weights_give_kaplan_meier_whatever_the_ties(seed):
    rng = np.random.default_rng(seed)
    times, events, counts = rng.integers(0, 9, 40) * 1.0, rng.random(40) < 0.5, rng.integers(1, 4, 40)
    horizon = rng.choice([3, 4.5, 6])
    weights = counts * censoring_weights(times, events, horizon, counts * 1.0)
    expected = kaplan_meier(times.repeat(counts), events.repeat(counts), horizon)
    assert np.average(events & (times <= horizon), weights=weights) == pytest.approx(expected)


@pytest.mark.parametrize("learner", ["score", "ccbn"])
def test_the_risk_by_a_horizon_is_kaplan_meiers_and_near_the_truth(learner):
    frame = followed()
    model = Study.open(frame, target="death", time="futime", horizon=10).learn(learner)
    assert model.diagnose({}).probabilities["1"] == pytest.approx(kaplan_meier(frame.futime, frame.death, 10))
    risks = [model.diagnose({"frail": frail}).probabilities["1"] for frail in ("yes", "no")]
    assert risks == pytest.approx(1 - np.exp([-2, -0.4]), abs=0.05)
    assert model.core.outcome.display_name == "death by time 10"
    assert list(map(model.core.outcome.phrase, "01")) == ["no death by time 10", "death by time 10"]


def test_a_follow_up_time_that_is_set_aside_offers_a_horizon():
    study = Study.open(followed(200), target="death")
    offer = kinds(study)["follow_up"].alternatives[0]
    with pytest.raises(WorkbenchError, match="horizon="):
        study.apply(offer).prepare()
    assert study.apply(offer).change(horizon=10).cohort.outcome.horizon.time == 10


def test_other_labels_mean_censored_and_the_event_is_never_guessed():
    frame = followed(300)
    frame["end"] = np.where(frame.pop("death"), "D", np.resize(["C", "T"], 300))
    study = Study.open(frame, target="end", time="futime", horizon=10)
    with pytest.raises(WorkbenchError, match=r"Which value.*positive='D'"):
        study.prepare()
    outcome = study.change(positive="D").cohort.outcome
    assert outcome.labels == ("D", "not D")
    assert outcome.shares[0] == pytest.approx(kaplan_meier(frame.futime, frame.end == "D", 10))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"time": "futime", "horizon": 500}, "longest 'futime' is 19"),
        ({"time": "futime", "horizon": 0.5}, "The first is at 1"),
        ({"time": "futime", "horizon": -1}, "above 0"),
        ({"time": "frail", "horizon": 5}, "must be a number"),
        ({"horizon": 5}, "needs a follow-up time"),
        ({"time": "futime", "weight": "futime"}, "cannot be the time"),
    ],
)
def test_an_unfit_time_or_horizon_is_refused(options, words):
    with pytest.raises(WorkbenchError, match=words):
        Study.open(followed(200), target="death", **options).prepare()


def test_a_saved_study_and_model_keep_the_horizon_for_external_validation(tmp_path):
    followed().to_csv(tmp_path / "t.csv", index=False)
    Study.open(tmp_path / "t.csv", target="death", time="futime", horizon=10).save(tmp_path / "s.bnstudy")
    Study.open(tmp_path / "s.bnstudy").learn("naive_bayes").save(tmp_path / "m.bnmodel")
    model, other = load_model(tmp_path / "m.bnmodel"), followed(3000, seed=1)
    figures = Study.open(other).evaluate_model(model).to_dict()
    assert figures["horizon"] == 10
    found = figures["learners"]["naive_bayes"]
    deaths = np.sum(found["confusion"][1]) / np.sum(found["confusion"])
    assert deaths == pytest.approx(kaplan_meier(other.futime, other.death, 10))
    assert abs(found["calibration_intercept"]["value"]) < 0.2
    renamed = other.rename(columns={"futime": "days"})
    with pytest.raises(WorkbenchError, match="time="):
        Study.open(renamed).evaluate_model(model)
    assert Study.open(renamed, time="days").evaluate_model(model).to_dict()["learners"] == figures["learners"]
    with pytest.raises(WorkbenchError, match="by time 10"):
        Study.open(other, time="futime", horizon=5).evaluate_model(model)


def test_a_report_says_by_what_time_and_how_censoring_was_handled(tmp_path):
    evaluation = Study.open(followed(300), target="death", time="futime", horizon=10).evaluate("tan", folds=3)
    evaluation.save_report(tmp_path / "report.html", risk_factors=False)
    text = (tmp_path / "report.html").read_text("utf-8")
    for words in ("death by time 10", "probability of censoring", "Censored before 10", "Weighted share"):
        assert words in text


def test_the_flow_and_the_subgroups_of_a_huge_counted_table_are_in_patients():
    frame = tallied().assign(count=lambda each: each["count"] * 10_000)
    model = Study.open(signs(300, 1), target="ill").learn("naive_bayes")
    study = Study.open(frame, target="ill", where="rash == 'no'")
    kept = frame[frame["rash"] == "no"].groupby("fever")["count"].sum()
    assert [(step.excluded, step.remaining) for step in study.cohort.flow] == [(9e6 - kept.sum(), kept.sum())]
    subgroups = study.evaluate_model(model, subgroup="fever").to_dict()["subgroups"]["fever"]
    assert {label: each["rows"] for label, each in subgroups.items()} == kept.to_dict()
