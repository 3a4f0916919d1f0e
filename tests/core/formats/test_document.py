import json

import msgspec
import pytest

from workbench.core.errors import WorkbenchError
from workbench.core.formats.document import CASES, STUDY, read_document, write_document


class Visit(msgspec.Struct):
    sign: str
    pulse: int


@pytest.fixture
def path(tmp_path):
    write_document(tmp_path / "a.bnstudy", STUDY, Visit("fièvre", 88))
    return tmp_path / "a.bnstudy"


def test_it_is_plain_utf8_json_that_survives_a_windows_editor(path):
    text = path.read_text(encoding="utf-8")
    assert "fièvre" in text
    assert json.loads(text) == {
        "format": "workbench study",
        "version": 2,
        "content": {"sign": "fièvre", "pulse": 88},
    }
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_document(path, STUDY, Visit) == Visit("fièvre", 88)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: b"", "a.bnstudy is empty"),
        (lambda text: text[:-20], "a.bnstudy is cut short"),
        (lambda text: b"age,sex\n61,f\n", "not a workbench study file"),
        (lambda text: b'{"format": "other", "version": 1}', "not a workbench study file"),
        (lambda text: b"\x80\x04\x95" + text, "not a workbench study file"),
        (lambda text: b"[" * 100_000, "not a workbench study file"),
        (lambda text: text.replace(b'"version": 2', b'"version": 3').replace(b"88", b"[]"), "newer version"),
        (lambda text: text.replace(b"88", b'"fast"'), r"damaged: Expected `int`.*pulse"),
        (lambda text: text.replace(b"88", b"8 8"), "damaged: line 6"),
        (lambda text: text.replace("è".encode(), b"\xe8"), "damaged"),
    ],
)
def test_bad_files_get_a_sentence(path, change, message):
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(WorkbenchError, match=message):
        read_document(path, STUDY, Visit)


def test_the_wrong_kind_of_file_is_named(path):
    with pytest.raises(WorkbenchError, match="is a study file, not a cases file"):
        read_document(path, CASES, Visit)


def test_a_failed_save_leaves_the_old_file_and_no_draft(path, monkeypatch):
    before = path.read_bytes()

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(WorkbenchError, match="No space left"):
        write_document(path, STUDY, Visit("cough", 70))
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]
