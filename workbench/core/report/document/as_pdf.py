"""The report as an A4 PDF. It needs no display, and carries its own font."""

import io
from collections.abc import Sequence
from functools import cache
from html import escape
from itertools import count
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from reportlab import platypus
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics, ttfonts

from workbench.core.progress import Progress
from workbench.core.report.colors import LIGHT
from workbench.core.report.document.blocks import Block, Heading, Paragraph, Picture, TextTable
from workbench.core.report.document.pictures import render

FONT, BOLD = "DejaVuSans", "DejaVuSans-Bold"  # matplotlib ships them
MARGIN = 48
WIDTH = A4[0] - 2 * MARGIN - 12  # the page's frame has a padding of its own
PADDING = 3
TALLEST = 620
UNBROKEN_ROWS = 22
LONGEST_CELL = 600  # a row must fit on one page


def _style(size: float, font: str = FONT, **more: Any) -> ParagraphStyle:
    return ParagraphStyle(
        "", **{"fontName": font, "fontSize": size, "leading": 1.4 * size, "textColor": LIGHT.text} | more
    )


_TITLE = _style(16, BOLD, spaceAfter=8)
_HEADING = _style(11.5, BOLD, spaceBefore=14, spaceAfter=4)
_SMALL = f'<font name="{FONT}" size="7.5" color="{LIGHT.muted}">'
_BODY = _style(8.8, spaceAfter=5)
_WARNING = _style(8.8, backColor=LIGHT.warning_soft, borderPadding=4, spaceBefore=6, spaceAfter=10)
_CAPTION = _style(8.3, BOLD, spaceBefore=8, spaceAfter=3)
_NOTE = _style(7.5, textColor=LIGHT.muted, spaceBefore=3, spaceAfter=6)


@cache
def _load_fonts() -> None:
    for name in (FONT, BOLD):
        pdfmetrics.registerFont(
            ttfonts.TTFont(name, Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf"))
        )


def as_pdf(title: str, blocks: Sequence[Block], progress: Progress) -> bytes:
    _load_fonts()
    story: list[Any] = [_text(title, _TITLE)]
    tables, figures = count(1), count(1)
    for place, block in enumerate(blocks):
        progress(0.8 * place / len(blocks))
        if isinstance(block, Heading):
            items = f"{_SMALL}&nbsp; TRIPOD+AI {escape(block.items)}</font>"
            story.append(platypus.CondPageBreak(_room_for(blocks[place + 1 : place + 2])))
            story.append(platypus.Paragraph(escape(block.text) + (items if block.items else ""), _HEADING))
        elif isinstance(block, Paragraph):
            story.append(_text(block.text, _WARNING if block.warning else _BODY))
        elif isinstance(block, TextTable):
            story += _table(block, next(tables))
        else:
            story.append(_picture(block, next(figures)))

    def footer(canvas: Any, document: Any) -> None:
        progress()
        canvas.setFont(FONT, 7.5)
        canvas.setFillColor(LIGHT.muted)
        canvas.drawCentredString(A4[0] / 2, MARGIN / 2, str(document.page))

    content = io.BytesIO()
    margins = {f"{side}Margin": MARGIN for side in ("left", "right", "top", "bottom")}
    document = platypus.SimpleDocTemplate(
        content, pagesize=A4, title=title, author="", initialFontName=FONT, **margins
    )
    document.build(story, onFirstPage=footer, onLaterPages=footer)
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
    return platypus.Paragraph(escape(text), style)


def _picture(picture: Picture, number: int) -> Any:
    width, height = (72 * side for side in picture.size)
    scale = min(1, WIDTH / width, TALLEST / height)
    image = platypus.Image(io.BytesIO(render(picture, "png")), width * scale, height * scale, mask=None)
    return platypus.KeepTogether(
        [platypus.Spacer(0, 6), image, _text(f"Figure {number}. {picture.caption}", _NOTE)]
    )


def _table(table: TextTable, number: int) -> list[Any]:
    rows = [
        [cell if len(cell) <= LONGEST_CELL else f"{cell[:LONGEST_CELL]}…" for cell in row]
        for row in (table.header, *table.rows)
    ]
    size = 7.6 if len(table.header) <= 5 else 6.8
    fonts = [BOLD] + [FONT] * len(table.rows)
    natural = np.array(
        [
            [pdfmetrics.stringWidth(cell, font, size) for cell in row]
            for row, font in zip(rows, fonts, strict=True)
        ]
    )
    natural += 2 * PADDING + 1
    widths = _share_out(natural.max(axis=0))
    styles = {font: (_style(size, font), _style(size, font, alignment=TA_RIGHT)) for font in (FONT, BOLD)}
    cells = [
        [_text(cell, styles[font][column >= table.labels]) for column, cell in enumerate(row)]
        for row, font in zip(rows, fonts, strict=True)
    ]
    every = (0, 0), (-1, -1)
    looks = [
        ("FONT", *every, FONT),
        ("VALIGN", *every, "TOP"),
        ("LINEBELOW", (0, 0), (-1, 0), 0.6, LIGHT.muted),
        ("LINEBELOW", (0, 1), (-1, -1), 0.3, LIGHT.border),
        *((f"{side}PADDING", *every, PADDING) for side in ("LEFT", "RIGHT")),
        *((f"{side}PADDING", *every, 2) for side in ("TOP", "BOTTOM")),
    ]
    parts = [
        _text(f"Table {number}. {table.title}", _CAPTION),
        platypus.LongTable(cells, widths, style=looks, repeatRows=1),
        _text(table.note, _NOTE),
    ]
    return (
        [platypus.KeepTogether(parts)]
        if len(table.rows) < UNBROKEN_ROWS
        else [platypus.CondPageBreak(100), *parts]
    )


def _share_out(natural: np.ndarray) -> list[float]:
    """Column widths that fill the page. Where it is too narrow, the widest columns wrap."""
    if natural.sum() <= WIDTH:
        return (natural + (WIDTH - natural.sum()) / len(natural)).tolist()
    ordered = np.sort(natural)
    caps = (WIDTH - np.r_[0, np.cumsum(ordered)[:-1]]) / np.arange(len(ordered), 0, -1)
    return np.minimum(natural, caps[np.argmax(caps < ordered)]).tolist()
