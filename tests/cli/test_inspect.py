import json
import shlex

import pytest

from workbench import Study
from workbench.cli.main import run
from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.schema import Schema
from workbench.core.formats.study_file import StudyFile, save_study


@pytest.fixture
def table(tmp_path):
    rows = [
        f"P{n};{999 if n < 3 else 60 + n % 20};{n % 7},5;{'yes;in' if n % 2 else 'no;out'}\n"
        for n in range(30)
    ]
    path = tmp_path / "ward.csv"
    path.write_text("id;pulse;urea;ill;bed side\n" + "".join(rows))
    return path


@pytest.fixture
def inspect(capsys):
    def call(*arguments):
        status = run(["inspect", *map(str, arguments)])
        return status, *capsys.readouterr()

    return call


def test_columns_go_to_output_and_notices_to_error(table, inspect):
    status, out, err = inspect(table)
    assert not status and "30 rows, 5 columns" in out and "0.5 to 6.5" in out and "identifier" in out
    assert "P1" not in out and "--as-written pulse" in err


def test_the_flags_that_a_notice_offers_end_it(table, inspect):
    (warning,) = [line for line in inspect(table, "--target", "ill")[2].splitlines() if "away" in line]
    flags = shlex.split(warning.partition("Exclude it: ")[2].partition("  ")[0])
    assert flags == ["--exclude", "bed side"]
    assert "away" not in inspect(table, "--target", "ill", *flags)[2]


def test_json_with_column_flags(table, inspect):
    flags = "--json --target ILL --gap-code 999 --labels urea --group id --sep semicolon --decimal comma"
    result = json.loads(inspect(table, *flags.split())[1])
    columns = {column["name"]: column for column in result["columns"]}
    assert result["rows"] == 30 and result["reading"]["separator"] == ";"
    assert [columns["pulse"][key] for key in ("gaps", "min", "max")] == [3, 60, 79]
    assert (columns["urea"]["type"], columns["id"]["role"]) == ("label", "group")
    assert columns["ill"]["labels"] == {"no": 15, "yes": 15}
    assert result["notices"][0]["kind"] == "leak"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--exclude puls", "Did you mean 'pulse'?"),
        ("--target urea", "measurement"),
        ("--target ill --exclude ill", "is the outcome"),
        ("--target ill --positive maybe", "maybe"),
        ("--table other.csv", "study file"),
    ],
)
def test_bad_flags_get_a_sentence(table, inspect, flags, cause):
    status, _, err = inspect(table, *flags.split())
    assert status and cause in err


def test_a_study_stands_for_its_table_until_that_changes_or_moves(table, inspect):
    study = table.with_suffix(".bnstudy")
    schema = Schema(target="ill").edit("pulse", gap_codes=("999",))
    save_study(StudyFile(str(table), Study.open(table).source.hash, schema=schema), study)
    assert Study.open(study).schema == schema
    table.write_text(table.read_text() + "P30;70;1,5;no;out\n")
    assert "--accept-changed" in inspect(study)[2]
    moved = table.rename(table.with_name("moved.csv"))
    assert "--table" in inspect(study)[2]
    status, out, err = inspect(study, "--table", moved, "--accept-changed")
    assert not status and "31 rows" in out and "has changed" in err


def test_every_reading_option_has_a_flag():
    from workbench.cli.inspect import command

    assert {option.name for option in command.params} >= set(ReadOptions.__struct_fields__)
