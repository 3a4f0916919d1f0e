"""A document as a PDF. It needs no display, and carries its fonts."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from reportlab import platypus
from reportlab.graphics.shapes import Drawing, Rect
from reportlab.lib.colors import HexColor
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4, LETTER
from reportlab.lib.styles import ParagraphStyle

from workbench.core.progress import Progress
from workbench.core.report.colors import LIGHT
from workbench.core.report.document.blocks import (
    UNBROKEN_ROWS,
    Block,
    Document,
    Heading,
    Paragraph,
    Picture,
    TextTable,
    share_out,
)
from workbench.core.report.document.fonts import BOLD, FONT, markup, width
from workbench.core.report.document.pictures import render

MARGIN = 48
WIDTH = A4[0] - 2 * MARGIN - 12  # the page's frame has a padding of its own
PADDING = 3
TALLEST = 620
BAR = 130
LONGEST_CELL = 600  # a row must fit on one page


def text_style(size: float, font: str = FONT, **more: Any) -> ParagraphStyle:
    return ParagraphStyle(
        "", **{"fontName": font, "fontSize": size, "leading": 1.4 * size, "textColor": LIGHT.text} | more
    )


_TITLE = text_style(16, BOLD, spaceAfter=8)
_HEADING = text_style(11.5, BOLD, spaceBefore=14, spaceAfter=4)
_SMALL = f'<font name="{FONT}" size="7.5" color="{LIGHT.muted}">'
_BODY = text_style(8.8, spaceAfter=5)
_WARNING = text_style(8.8, backColor=LIGHT.warning_soft, borderPadding=4, spaceBefore=6, spaceAfter=10)
_CAPTION = text_style(8.3, BOLD, spaceBefore=8, spaceAfter=3)
_NOTE = text_style(7.5, textColor=LIGHT.muted, spaceBefore=3, spaceAfter=6)


def write(document: Document, progress: Progress) -> bytes:
    blocks, paper = document.blocks, LETTER if document.letter_paper else A4
    story: list[Any] = [_text(document.title, _TITLE)]
    for place, (block, number) in enumerate(document.numbered()):
        progress(0.8 * place / len(blocks))
        if isinstance(block, Heading):
            items = f"{_SMALL}&nbsp; TRIPOD+AI {markup(block.items)}</font>"
            story.append(platypus.CondPageBreak(_room_for(blocks[place + 1 : place + 2])))
            story.append(platypus.Paragraph(markup(block.text) + (items if block.items else ""), _HEADING))
        elif isinstance(block, Paragraph):
            story.append(_text(block.text, _WARNING if block.warning else _BODY))
        elif isinstance(block, TextTable):
            parts = _table(block, number)
            if document.one_page:
                story += parts
            elif len(block.rows) < UNBROKEN_ROWS:
                story.append(platypus.KeepTogether(parts))
            else:
                story += [platypus.CondPageBreak(100), *parts]
        else:
            story.append(_picture(block, number))
    if document.one_page:
        story = [platypus.KeepInFrame(0, 0, story, mode="shrink")]

    def footer(canvas: Any, template: Any) -> None:
        progress()
        canvas.setFont(FONT, 7.5)
        canvas.setFillColor(LIGHT.muted)
        canvas.drawCentredString(paper[0] / 2, MARGIN / 2, "" if document.one_page else str(template.page))

    content = io.BytesIO()
    margins = {f"{side}Margin": MARGIN for side in ("left", "right", "top", "bottom")}
    template = platypus.SimpleDocTemplate(
        content, pagesize=paper, title=document.title, author="", initialFontName=FONT, **margins
    )
    template.build(story, onFirstPage=footer, onLaterPages=footer)
    return content.getvalue()


def _room_for(following: Sequence[Block]) -> float:
    """The height that a heading needs below it, so as not to be left alone at the foot of a page."""
    for block in following:
        if isinstance(block, Picture):
            return 80 + min(72 * block.size[1], TALLEST)
        if isinstance(block, TextTable) and len(block.rows) < UNBROKEN_ROWS:
            return 100 + 15 * len(block.rows)
    return 150


def _text(text: str, style: ParagraphStyle) -> Any:
    return platypus.Paragraph(markup(text), style)


def _picture(picture: Picture, number: str) -> Any:
    wide, tall = (72 * side for side in picture.size)
    scale = min(1, WIDTH / wide, TALLEST / tall)
    image = platypus.Image(io.BytesIO(render(picture, "png")), wide * scale, tall * scale, mask=None)
    return platypus.KeepTogether([platypus.Spacer(0, 6), image, _text(number + picture.caption, _NOTE)])


def _table(table: TextTable, number: str) -> list[Any]:
    rows = [
        [cell if len(cell) <= LONGEST_CELL else f"{cell[:LONGEST_CELL]}…" for cell in row]
        for row in (table.header, *table.rows)
    ]
    size = 7.6 if len(table.header) <= 5 else 6.8
    fonts = [BOLD] + [FONT] * len(table.rows)
    natural = np.array(
        [[width(cell, font, size) for cell in row] for row, font in zip(rows, fonts, strict=True)]
    )
    natural += 2 * PADDING + 1
    widths = share_out(natural.max(axis=0), WIDTH - BAR * bool(table.bars))
    styles = {
        font: (text_style(size, font), text_style(size, font, alignment=TA_RIGHT)) for font in (FONT, BOLD)
    }
    cells = [
        [_text(cell, styles[font][column >= table.labels]) for column, cell in enumerate(row)]
        for row, font in zip(rows, fonts, strict=True)
    ]
    if table.bars:
        widths.append(BAR)
        for row, bar in zip(cells, ["", *(_bar(*span) for span in table.bar_spans)], strict=True):
            row.append(bar)
    every = (0, 0), (-1, -1)
    looks = [
        ("FONT", *every, FONT),
        ("VALIGN", *every, "TOP"),
        ("LINEBELOW", (0, 0), (-1, 0), 0.6, LIGHT.muted),
        ("LINEBELOW", (0, 1), (-1, -1), 0.3, LIGHT.border),
        *((f"{side}PADDING", *every, PADDING) for side in ("LEFT", "RIGHT")),
        *((f"{side}PADDING", *every, 2) for side in ("TOP", "BOTTOM")),
    ]
    return [
        _text(number + table.title, _CAPTION),
        platypus.LongTable(cells, widths, style=looks, repeatRows=1),
        _text(table.note, _NOTE),
    ]


def _bar(start: float, length: float, color: str) -> Drawing:
    room = BAR - 20
    return Drawing(
        BAR, 10, Rect(14 + room * start, 1, room * length, 7, fillColor=HexColor(color), strokeColor=None)
    )
