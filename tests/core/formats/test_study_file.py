from pathlib import Path

import pytest

from workbench.core.data.reading.reader import open_table
from workbench.core.data.schema import Schema
from workbench.core.errors import WorkbenchError
from workbench.core.formats.study_file import (
    StudyFile,
    TableMoved,
    fit_schema,
    load_study,
    open_study_table,
    save_study,
)
from workbench.core.learning.settings import FBCSettings

DESIGN = Schema(target="ill").edit("pulse", gap_codes=("999",), title="<b>Pulse</b>")


@pytest.fixture
def study(tmp_path):
    table = tmp_path / "project" / "data" / "ward.csv"
    table.parent.mkdir(parents=True)
    table.write_text("pulse,ill\n60,no\n95,yes\nChecked on Monday\n")
    source = open_table(table)
    return StudyFile(str(table), source.hash, source.options, DESIGN, FBCSettings(threshold_scale=2))


def test_a_study_comes_back_and_moves_with_its_folder(study, tmp_path):
    path = tmp_path / "project" / "a.bnstudy"
    save_study(study, path)
    assert load_study(path) == study
    assert str(tmp_path) not in path.read_text()
    moved = load_study(path.parent.rename(tmp_path / "elsewhere") / path.name)
    assert open_study_table(moved).hash == study.table_hash


def test_a_moved_table_is_reported_and_can_be_named(study, tmp_path):
    new = Path(study.table).rename(tmp_path / "new.csv")
    with pytest.raises(TableMoved, match=r"ward\.csv"):
        open_study_table(study)
    assert open_study_table(study, table=new).hash == study.table_hash


def test_a_changed_table_loses_no_patient_to_an_old_footer(study):
    Path(study.table).write_text("rate,ill\n60,no\n95,yes\n70,no\n")
    source = open_study_table(study)
    assert source.hash != study.table_hash and len(source.frame) == 3
    schema, (notice,) = fit_schema(study.schema, source)
    assert schema == Schema(target="ill") and "'pulse'" in notice.message


def test_a_study_never_replaces_its_table(study):
    with pytest.raises(WorkbenchError, match="replace the table"):
        save_study(study, study.table)


def test_a_setting_out_of_range_is_refused(tmp_path):
    path = Path(__file__).parents[2] / "released" / "files" / "ward.bnstudy"
    (tmp_path / "bad.bnstudy").write_text(path.read_text().replace("0.01", "7"))
    with pytest.raises(WorkbenchError, match=r"damaged.*delta"):
        load_study(tmp_path / "bad.bnstudy")
