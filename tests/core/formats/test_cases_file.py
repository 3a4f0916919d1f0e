from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import pytest
from msgspec import structs

from workbench.core.errors import WorkbenchError
from workbench.core.formats.cases_file import Casebook, SavedCase, change_cases, load_cases, save_cases

VERSION_1 = Path(__file__).parents[2] / "released" / "files" / "ward.bncases"
BOOK = Casebook(
    cases=(
        SavedCase(
            patient="Example <b>1</b>, fièvre",
            saved=datetime(2026, 3, 4, 9, 5, tzinfo=UTC),
            findings={"temp": "38,5", "cough": "wet"},
            model="0123456789abcdef",
            answer="flu = yes: 73%",
        ),
    ),
    outcome="flu",
    prevalence={"yes": 0.1},
    costs={"crp": 12.5},
)


def test_round_trip(tmp_path):
    save_cases(BOOK, tmp_path / "ward.bncases")
    assert load_cases(tmp_path / "ward.bncases") == BOOK


@pytest.mark.parametrize(
    ("good", "bad"), [("0.1", "1.5"), ("12.5", "-1"), ('"wet"', "[]"), ("09:05:00Z", "late")]
)
def test_a_damaged_file_is_refused(tmp_path, good, bad):
    (tmp_path / "ward.bncases").write_bytes(VERSION_1.read_bytes().replace(good.encode(), bad.encode()))
    with pytest.raises(WorkbenchError, match=r"ward\.bncases is damaged"):
        load_cases(tmp_path / "ward.bncases")


def test_saves_made_at_the_same_time_are_all_kept(tmp_path):
    def save(number):
        case = structs.replace(BOOK.cases[0], patient=str(number))
        change_cases(tmp_path / "ward.bncases", lambda book: book.with_case(case), Casebook())

    with ThreadPoolExecutor(4) as windows:
        list(windows.map(save, range(60)))
    assert sorted(int(case.patient) for case in load_cases(tmp_path / "ward.bncases").cases) == [*range(60)]


def test_two_updates_of_one_case_both_stay_as_its_versions():
    first = BOOK.cases[0]
    ours, theirs = (structs.replace(first, findings={"temp": value}) for value in ("37", "40"))
    (case,) = BOOK.with_case(ours, first).with_case(theirs, first).cases
    assert case.versions == (first, ours, theirs)
