import io

import docx
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.ttLib import TTFont
from pypdf import PdfReader

from workbench.core.report.document import fonts
from workbench.core.report.document.blocks import Document, Heading, Paragraph, Picture, TextTable
from workbench.core.report.document.outlines import as_truetype
from workbench.core.report.document.saving import save_document

LETTER = "\ue123"  # of the private area, so no font of the system's has it


def test_word_holds_real_tables_and_keeps_text_as_text(tmp_path):
    rows = [("<w:b/> & 诊断", "1.5"), ("bell\x07", "=1+1")]
    blocks = [
        Heading("Results", "23a"),
        Paragraph("{ PAGE }", warning=True),
        TextTable("Doses", ("Finding", "Value"), rows, "A note."),
        Picture("A line.", lambda figure: figure.subplots().plot([0, 1]), (2, 1)),
    ]
    save_document(Document("A title", blocks), tmp_path / "report.docx")
    word = docx.Document(tmp_path / "report.docx")
    (table,) = word.tables
    assert [[cell.text for cell in row.cells] for row in table.rows] == [
        ["Finding", "Value"], ["<w:b/> & 诊断", "1.5"], ["bell ", "=1+1"],
    ]  # fmt: skip
    assert [each.style.name for each in word.paragraphs[:4]] == ["Title", "Heading 1", "Warning", "Caption"]
    assert len(word.inline_shapes) == 1 and word.core_properties.author == ""


@pytest.fixture
def postscript_font(tmp_path):
    pen = T2CharStringPen(900, None)
    pen.moveTo((100, 0))
    pen.curveTo((100, 800), (700, 800), (700, 0))
    pen.closePath()
    font = FontBuilder(1000, isTTF=False)
    font.setupGlyphOrder([".notdef", "arch"])
    font.setupCharacterMap({ord(LETTER): "arch", ord("诊"): "arch"})
    font.setupCFF("Arch", {}, dict.fromkeys([".notdef", "arch"], pen.getCharString()), {})
    font.setupHorizontalMetrics(dict.fromkeys([".notdef", "arch"], (900, 100)))
    font.setupHorizontalHeader()
    font.setupNameTable({"familyName": "Arch", "styleName": "Regular"})
    font.setupOS2(fsType=0)
    font.setupPost()
    font.save(tmp_path / "arch.otf")
    return str(tmp_path / "arch.otf")


def test_a_pdf_takes_letters_from_a_font_with_postscript_outlines(postscript_font, tmp_path, monkeypatch):
    glyph = TTFont(as_truetype(postscript_font, LETTER, "Arch"))["glyf"]["letter"]
    assert (glyph.xMin, glyph.xMax, glyph.yMax) == pytest.approx((100, 700, 600), abs=25)
    monkeypatch.setattr(fonts, "_system_fonts", lambda: [postscript_font])
    monkeypatch.setattr(fonts, "_font_for", fonts._font_for.__wrapped__)
    save_document(Document("诊", []), tmp_path / "report.pdf")
    assert "诊" in PdfReader(io.BytesIO((tmp_path / "report.pdf").read_bytes())).pages[0].extract_text()
