"""The safe readings: each is taken by default, said, and undone by its remedy."""

import numpy as np
import pandas as pd
import pytest

from workbench import Study
from workbench.core.data.positive import positive_label

ROWS = 400


def patients(seed=0, **columns):
    rng = np.random.default_rng(seed)
    ill = rng.random(ROWS) < 0.4
    made = {name: make(rng, ill) if callable(make) else make for name, make in columns.items()}
    honest = {"urea": (rng.normal(6, 1, ROWS) + ill).round(2), "ill": np.where(ill, "yes", "no")}
    return pd.DataFrame(honest | made)


def notice(study, kind):
    (found,) = [each for each in study.notices if each.kind == kind]
    return found


def kinds(study):
    return {each.kind for each in study.notices}


def study_of(values, name="x", **options):
    return Study.open(patients(**{name: values}), target="ill", **options)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([1, 2, 3, 9], [9]),
        ([1, 2, 3, -9], [-9]),
        ([0, 1, -9], [-9]),
        ([-1, *range(20, 50)], [-1]),
        ([-99, -2, 0, 3, 5], [-99]),
        ([*range(1, 9), 98, 99], [98, 99]),
        ([*range(80, 100), 999], [999]),
        ([0, *range(60, 110)], [0]),
        (range(80, 100), []),
        (range(10), []),
        ([-1, 0, 1], []),
        ([-1, 0, 1, 2, 3, 4], []),
        ([0] * 30 + [*range(60, 110)], []),  # a dose that many do not take
        ([0, 0, 0, *[1] * 30, *range(1, 25)], []),
    ],
)
def test_clear_gap_codes_are_gaps(values, codes):
    values = np.resize(np.array(values, float), ROWS)
    study = study_of(values)
    assert (study.table["x"].isna() == np.isin(values, codes)).all()
    if codes:
        found = notice(study, "gap_code")
        assert f"{codes[0]} in {(values == codes[0]).sum()} rows" in found.message
        assert study.apply(found.remedy).table["x"].notna().all()


@pytest.mark.filterwarnings("ignore::workbench.core.errors.WorkbenchWarning")
def test_a_model_knows_its_gap_codes_and_slips_do_not_widen_its_range():
    def pressure(rng, ill):
        values = rng.normal(125 + 25 * ill, 12).round()
        values[:4], values[4:24] = [14020, 13585, -120, -135], 999
        return values

    study = study_of(pressure)
    assert "-135, -120, 13585 and 14020" in notice(study, "slip").message
    model = study.learn("naive_bayes")
    low, high = model.core.findings[model.core.index["x"]].span
    assert 60 <= low < high <= 220
    assert model.diagnose({"x": 999}).probabilities == model.diagnose({}).probabilities
    assert study.change(as_written="x").table["x"].max() == 14020


@pytest.mark.parametrize("seed", range(5))
def test_long_tails_and_extreme_results_of_the_ill_are_kept(seed):
    def troponin(rng, ill):
        values = rng.normal(10, 2, ROWS).round(1)
        values[np.flatnonzero(ill)[:9]] = rng.integers(2000, 9000, 9)
        return values

    frame = patients(
        seed,
        troponin=troponin,
        skewed=lambda rng, _: rng.lognormal(2, 1.5, ROWS).round(2),
        counted=lambda rng, _: rng.negative_binomial(1, 0.15, ROWS),
        signed=lambda rng, _: rng.standard_t(3, ROWS).round(2),
    )
    assert Study.open(frame, target="ill").table.notna().all(axis=None)


def follow_up(rng, ill):
    end = rng.integers(300, 3000, ROWS)
    return np.where(ill, (end * rng.random(ROWS) ** 2).round(), end)


@pytest.mark.parametrize(
    "name",
    ["futime", "time", "time_in_study", "d.time", "OS_MONTHS", "days_to_death", "Follow-up (days)",
     "Überlebenszeit", "durée de suivi", "tiempo_seguimiento", "随访时间", "Время наблюдения"],
)  # fmt: skip
def test_a_follow_up_time_is_set_aside(name):
    study = study_of(follow_up, name)
    assert name not in study.table
    used = study.apply(notice(study, "follow_up").remedy)
    assert name in used.table and notice(used, "leak").doubt
    assert not kinds(study.change(known_before=name)) & {"leak", "follow_up"}


def test_a_follow_up_time_of_any_name_is_asked_about():
    found = notice(study_of(follow_up, "v17"), "possible_leak")
    assert found.serious and found.columns == ("v17",) and len(found.remedies) == 2


@pytest.mark.parametrize(
    "name", ["prothrombin_time", "days since onset", "father died", "vaginal discharge", "dead space", "x"]
)
def test_an_honest_strong_test_stays(name):
    assert name in study_of(lambda rng, ill: rng.normal(30 - 10 * ill, 3).round(1), name).table


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("q7", lambda rng, ill: np.where(ill & (rng.random(ROWS) < 0.7), rng.choice(["a", "b"], ROWS), None)),
        ("q8", lambda rng, ill: np.where(ill, rng.choice(["surgery", "drug", "both"], ROWS), "none")),
        ("q9", lambda rng, ill: np.where(ill, rng.integers(1, 30, ROWS), 0)),
        ("died", lambda rng, ill: ill & (rng.random(ROWS) < 0.5)),
    ],
)
def test_what_is_recorded_only_after_the_outcome_is_set_aside(name, values):
    study = study_of(values, name)
    assert name not in study.table and notice(study, "after_outcome").column == name


def visits(name, ids, shuffle=False):
    """Five visits by each of 80 patients, whose sex and outcome stay the same."""
    rng, patient = np.random.default_rng(1), np.arange(ROWS) // 5
    frame = pd.DataFrame(
        {
            "pulse": rng.integers(50, 110, ROWS),
            name: [ids(each, row % 5) for row, each in enumerate(patient)],
            "sex": rng.choice(["f", "m"], 80)[patient],
            "ill": rng.choice(["yes", "no"], 80)[patient],
        }
    )
    order = rng.permutation(ROWS) if shuffle else np.arange(ROWS)
    return frame.iloc[order], patient[order]


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("patient_id", lambda n, _: 7000 + n),
        ("tunnus", lambda n, _: 9_990_000_001 + n * 7919),
        ("番", lambda n, _: n + 1),
        ("kto", lambda n, _: f"Pan {n}"),
        ("recording", lambda n, visit: f"S{n:02}_{visit}"),
    ],
)
def test_a_recurring_patient_is_the_group_whatever_the_column_is_called(name, ids, shuffle):
    frame, patient = visits(name, ids, shuffle)
    study = Study.open(frame, target="ill")
    assert name not in study.table
    assert np.array_equal(pd.factorize(study.cohort.groups)[0], pd.factorize(patient)[0])
    assert study.apply(notice(study, "group").remedy).cohort.groups is None


def test_a_fine_measurement_in_duplicated_rows_is_no_patient():
    once = patients(platelets=lambda rng, _: rng.integers(100_000, 400_000, ROWS))
    study = Study.open(pd.concat([once, once]), target="ill")
    assert "platelets" in study.table and notice(study, "duplicates").doubt


def test_excluding_the_patient_does_not_split_them():
    frame, _ = visits("patient_id", lambda n, _: 7000 + n)
    assert Study.open(frame, target="ill", exclude="patient_id").cohort.group_name == "patient_id"


def test_ages_codes_and_first_names_are_no_patients():
    rng = np.random.default_rng(0)
    age, code = np.sort(rng.integers(0, 80, ROWS)), rng.integers(30, size=ROWS)
    frame = patients(age=age, band=age // 20, code=[f"C{n:02}" for n in code], chapter=code // 10)
    frame["first name"] = [f"N{n}" for n in rng.integers(60, size=ROWS)]
    study = Study.open(frame, target="ill")
    assert study.cohort.groups is None and "age" in study.table


@pytest.mark.parametrize(
    ("positive", "other"),
    [
        ("appendicitis", "no appendicitis"), ("yes", "no"), ("1", "0"), ("ckd", "notckd"), ("T", "F"),
        ("recurrence-events", "no-recurrence-events"), ("tumour", "tumour-free"), ("abnormal", "normal"),
        ("not healthy", "healthy"), ("unhealthy", "healthy"), ("glaucoma", "control"), ("DIE", "LIVE"),
        ("Sepsis", "keine Sepsis"), ("diabète", "sain"), ("sí", "no"), ("肺炎", "无肺炎"), ("да", "нет"),
        ("tested_positive", "tested_negative"), ("cancer", "non-cancer"), ("+", "-"),
    ],
)  # fmt: skip
def test_the_disease_is_positive(positive, other):
    assert positive_label([positive, other]) == positive_label([other, positive]) == positive


@pytest.mark.parametrize(
    "labels",
    [("type K", "type M"), ("1", "2"), ("F", "M"), ("flu", "non-Hodgkin lymphoma"), ("no", "flu", "cold")],
)
def test_other_labels_do_not_say_which_is_positive(labels):
    assert positive_label(labels) is None


def test_no_finding_of_the_medical_tables_is_set_aside(shared_data):
    tables = [*shared_data.glob("paper/*"), *shared_data.glob("medical/*"), shared_data / "hypertension.csv"]
    assert len(tables) == 15
    for path in tables:
        study = Study.open(path)
        names = list(study.source.frame.columns)
        study = study.change(target=names[-1])
        assert list(study.table.columns) == names and study.cohort.groups is None, path.name


def test_support2_keeps_only_what_is_known_at_entry(shared_data):
    aside = Study.open(shared_data / "messy" / "support2.csv", target="death").cohort.set_aside
    assert set(aside) == {"d.time", "hospdead", "slos", "sfdm2", "charges", "totcst", "totmcst", "dnrday"}
