"""A document as a Word file, with real tables and Word's own styles, ready to edit into a manuscript."""

import io
import re
from datetime import UTC, datetime
from typing import Any

import docx
import numpy as np
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from workbench.core.progress import Progress
from workbench.core.report.colors import LIGHT
from workbench.core.report.document.blocks import (
    UNBROKEN_ROWS,
    Document,
    Heading,
    Paragraph,
    TextTable,
    share_out,
)
from workbench.core.report.document.pictures import render

MARGIN = Mm(20)
TALLEST = 8.3  # inches
CELL_SIZE, SMALL_SIZE = 8.5, 7  # points; the smaller is for a table that would not fit
LETTER_WIDTH = 0.54  # a letter's mean width, as a share of the font's size
PADDING = 7  # points, of both sides of a cell together

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_RULE = '<w:{} w:val="single" w:sz="{}" w:color="{}"/>'
_LOOK = f"""<w:tblPr {nsdecls("w")}><w:tblBorders>
{_RULE.format("top", 8, LIGHT.text[1:])}{_RULE.format("bottom", 8, LIGHT.text[1:])}
{_RULE.format("insideH", 2, LIGHT.border[1:])}</w:tblBorders>
<w:tblCellMar><w:left w:w="{10 * PADDING}" w:type="dxa"/><w:right w:w="{10 * PADDING}" w:type="dxa"/>
</w:tblCellMar></w:tblPr>"""


def write(document: Document, progress: Progress) -> bytes:
    word = docx.Document()
    page = word.sections[0]
    if not document.letter_paper:
        page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = MARGIN
    room = ((page.page_width or 0) - 2 * MARGIN) / Pt(1)
    _set_styles(word)
    about = word.core_properties
    about.title, about.author, about.comments = _plain(document.title)[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    page.footer.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
    _add_field(page.footer.paragraphs[0], "PAGE", "1")

    word.add_paragraph(_plain(document.title), "Title")
    for place, (block, number) in enumerate(document.numbered()):
        progress(place / len(document.blocks))
        if isinstance(block, Heading):
            heading = word.add_heading(_plain(block.text))
            if block.items:
                heading.add_run(f"   TRIPOD+AI {block.items}", "Aside")
        elif isinstance(block, Paragraph):
            text = word.add_paragraph(_plain(block.text), "Warning" if block.warning else None)
            # A section's opening words stay with its first picture or table.
            text.paragraph_format.keep_with_next = isinstance(document.blocks[place - 1], Heading)
        elif isinstance(block, TextTable):
            _add_caption(word, number, block.title).paragraph_format.keep_with_next = True
            _add_table(word, block, room)
            word.add_paragraph(_plain(block.note), "Note")
        else:
            wide, tall = block.size
            width = Inches(wide * min(1, 0.97 * room / 72 / wide, TALLEST / tall))
            picture = word.add_picture(io.BytesIO(render(block, "png")), width)
            picture._inline.docPr.set("descr", _plain(block.caption))
            word.paragraphs[-1].paragraph_format.keep_with_next = True
            _add_caption(word, number, block.caption, "Note")
    content = io.BytesIO()
    word.save(content)
    return content.getvalue()


def _plain(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)


def _set_styles(word: Any) -> None:
    styles = word.styles
    for name, base in (
        ("Note", "Normal"),
        ("Warning", "Normal"),
        ("Cell", "Normal"),
        ("Cell Heading", "Cell"),
    ):
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles[base]
    # Each style's size, and its space before and after, in points.
    looks = {"Normal": (10, 0, 6), "Title": (18, 0, 10), "Heading 1": (13, 14, 4), "Caption": (9, 8, 3)}
    looks |= {"Note": (8, 3, 8), "Warning": (10, 4, 8)}
    for name, (size, before, after) in (looks | {"Cell": (CELL_SIZE, 1.5, 1.5)}).items():
        font, layout = styles[name].font, styles[name].paragraph_format
        font.size, layout.space_before, layout.space_after = Pt(size), Pt(before), Pt(after)
        font.color.rgb = RGBColor.from_string((LIGHT.muted if name == "Note" else LIGHT.text)[1:])
        layout.line_spacing = 1
    styles["Normal"].font.name, styles["Cell Heading"].font.bold = "Calibri", True
    shade = f'<w:shd {nsdecls("w")} w:val="clear" w:fill="{LIGHT.warning_soft[1:]}"/>'
    styles["Warning"].element.pPr.insert(0, parse_xml(shade))
    aside = styles.add_style("Aside", WD_STYLE_TYPE.CHARACTER).font
    aside.size, aside.bold, aside.color.rgb = Pt(8), False, RGBColor.from_string(LIGHT.muted[1:])
    styles.add_style("Ruled", WD_STYLE_TYPE.TABLE).element.append(parse_xml(_LOOK))


def _add_field(paragraph: WordParagraph, code: str, shown: str) -> None:
    field = f'<w:fldSimple {nsdecls("w")} w:instr="{code}"><w:r><w:t>{shown}</w:t></w:r></w:fldSimple>'
    paragraph._p.append(parse_xml(field))


def _add_caption(word: Any, number: str, text: str, style: str = "Caption") -> WordParagraph:
    """A caption whose number is a field, so that Word renumbers it as the authors move things."""
    paragraph = word.add_paragraph(style=style)
    if number:
        kind, count = number.rstrip(". ").split()
        paragraph.add_run(f"{kind} ")
        _add_field(paragraph, rf"SEQ {kind} \* ARABIC", count)
    paragraph.add_run(". " * bool(number) + _plain(text))
    return paragraph


def _add_table(word: Any, table: TextTable, room: float) -> None:
    lines = [table.header, *table.rows]
    letters = np.array([[len(cell) for cell in line] for line in lines]).max(axis=0)
    is_wide = (letters * LETTER_WIDTH * CELL_SIZE + PADDING).sum() > room and len(letters) > 3
    natural = letters * LETTER_WIDTH * (SMALL_SIZE if is_wide else CELL_SIZE) + 2 * PADDING
    widths = [Pt(each) for each in share_out(natural, room)]
    grid = word.add_table(len(lines), len(table.header), "Ruled")
    grid.autofit = False
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = width
    # Looking a style up by name for each cell would take most of the time.
    heading, body = (word.styles[name].style_id for name in ("Cell Heading", "Cell"))
    for place, (row, line) in enumerate(zip(grid.rows, lines, strict=True)):
        for mark in ("cantSplit", "tblHeader") if place == 0 else ("cantSplit",):
            row._tr.get_or_add_trPr().append(parse_xml(f"<w:{mark} {nsdecls('w')}/>"))
        for column, (cell, text) in enumerate(zip(row.cells, line, strict=True)):
            cell.width, paragraph = widths[column], cell.paragraphs[0]
            paragraph._p.style = body if place else heading
            paragraph.add_run(_plain(text)).font.size = Pt(SMALL_SIZE) if is_wide else None
            paragraph.paragraph_format.keep_with_next = place == 0 or len(table.rows) < UNBROKEN_ROWS
            if column >= table.labels:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
