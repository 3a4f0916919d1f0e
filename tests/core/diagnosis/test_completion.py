import pytest

from workbench.core.data.variable import Variable
from workbench.core.diagnosis.completion import complete_label


@pytest.mark.parametrize(
    ("labels", "typed", "chosen"),
    [
        ("female|male", "f", "female"),
        ("no|yes", "N", "no"),
        ("mild|none", "no", "none"),
        ("no pain|pain", "no", "no pain"),
        ("nein|ja", "n", "nein"),
        ("normal|fixed defect", "nor", "normal"),
        ("inferior|anterior", "i", "inferior"),
        ("1 vessel|2 vessels", "1", "1 vessel"),
        ("up|flat", "u", "up"),
        ("stable|unstable", "unk", ""),
    ],
)
def test_a_plain_start_chooses(labels, typed, chosen):
    assert complete_label(Variable("x", tuple(labels.split("|"))), typed) == chosen


@pytest.mark.parametrize(
    ("labels", "typed"),
    [
        ("non-anginal|typical", "no"),
        ("non anginal|typical", "no"),
        ("normal|fixed defect", "no"),
        ("normal|fixed defect", "n"),
        ("sinusal|fibrilación", "si"),
        ("posterior|anterior", "pos"),
        ("10|20", "1"),
        ("stage III|stage IV", "stage II"),
        ("++|-", "+"),
        ("mild|moderate", "m"),
        ("stable|unstable", "un"),
    ],
)
def test_an_ambiguous_or_merely_similar_word_does_not(labels, typed):
    assert complete_label(Variable("x", tuple(labels.split("|"))), typed) == typed
