from datetime import UTC, datetime

import pytest
from pypdf import PdfReader

from tests.support.clinic import flu_model, naive_model
from workbench.core.diagnosis.diagnose import diagnose
from workbench.core.errors import WorkbenchError
from workbench.core.formats.model_file import model_identity
from workbench.core.report.diagnosis.account import summary
from workbench.core.report.document.fonts import markup
from workbench.core.report.document.saving import save_document
from workbench.core.report.wording import DISCLAIMER

WHEN = datetime(2026, 3, 4, 9, 5, tzinfo=UTC)


def printed(diagnosis, patient, path):
    save_document(summary(diagnosis, WHEN, patient), path)
    (page,) = PdfReader(path).pages
    return " ".join(page.extract_text().split())


def test_a_long_case_still_fits_one_page(tmp_path):
    model = naive_model(300, [[0.9, 0.1], [0.1, 0.9], *[[0.5, 0.5]] * 18], [0.05] * 20)
    result = diagnose(model, {f"f{number}": "yes" for number in range(150)})
    text = printed(result, "<b>Ann</b>", tmp_path / "a.pdf")
    for part in ("<b>Ann</b>", "4 March 2026", "d01 >99.9%", "f149 = yes", model_identity(model), DISCLAIMER):
        assert part in text


@pytest.mark.parametrize("name", ["Анна Łoś", "王芳", "김민준"])
def test_a_name_is_legible_or_refused(name, tmp_path):
    try:
        assert name in printed(diagnose(flu_model(), {}), name, tmp_path / "a.pdf")
    except WorkbenchError as error:  # the system has no font for it
        assert name != "Анна Łoś" and "HTML" in str(error)


def test_arabic_is_joined_and_hebrew_runs_from_the_right():
    assert markup("a حمى 39") == "a \ufef0\ufee4\ufea3 39"  # final alef maksura, medial meem, initial hah
    assert markup("אב גד") == "דג\u00a0בא"


def test_what_a_pdf_cannot_show_goes_to_html(tmp_path):
    name = "मीरा"
    document = summary(diagnose(flu_model(), {"temp": 39}), WHEN, name)
    with pytest.raises(WorkbenchError, match="Save as HTML"):
        save_document(document, tmp_path / "a.pdf")
    save_document(document, tmp_path / "a.html")
    assert name in (tmp_path / "a.html").read_text("utf-8") and not (tmp_path / "a.pdf").exists()
