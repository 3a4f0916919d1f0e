"""Files in format version 2 open whole and give the answers that they gave. Never save them again."""

from pathlib import Path

import pytest

from workbench import load_model
from workbench.core.formats.cases_file import load_cases
from workbench.core.formats.model_file import model_identity
from workbench.core.formats.study_file import load_study

FILES = Path(__file__).parent / "files"


def test_a_score_gives_each_version_of_a_case_its_saved_answer():
    model, (case,) = load_model(FILES / "score-2.bnmodel"), load_cases(FILES / "ward-2.bncases").cases
    assert len(case.versions) == 2
    for version in case.versions:
        result = model.diagnose(version.findings, prevalence=version.prevalence)
        assert version.model == model_identity(model.core)
        assert result.probabilities == pytest.approx(version.probabilities, abs=1e-10)
        assert result.intervals["yes"][0] < version.probabilities["yes"] < result.intervals["yes"][1]


def test_a_study_keeps_its_cohort_and_its_scores_settings():
    study = load_study(FILES / "ward-2.bnstudy")
    assert Path(study.table).samefile(FILES / "ward.csv")
    assert (study.schema.where, study.schema.column("ratio").formula) == ("temp > 35.5", "pulse / temp")
    assert (study.settings.max_findings, study.settings.increasing) == (3, ("temp",))
