"""Redraw a letter of a font with PostScript outlines, such as Noto CJK, as TrueType for a PDF."""

import io
from functools import cache
from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

_ERROR = 0.001  # of the font's size


@cache
def opened(path: str) -> TTFont:
    return TTFont(io.BytesIO(Path(path).read_bytes()), fontNumber=0, lazy=True)


def as_truetype(path: str, letter: str, name: str) -> io.BytesIO:
    """A font of this name that has the one letter. A whole CJK font would take minutes to redraw."""
    source = opened(path)
    size, glyph = source["head"].unitsPerEm, source.getGlyphSet()[source.getBestCmap()[ord(letter)]]
    pen = TTGlyphPen(None)
    glyph.draw(Cu2QuPen(pen, _ERROR * size, reverse_direction=True))
    font = FontBuilder(size)
    font.setupGlyphOrder([".notdef", "letter"])
    font.setupCharacterMap({ord(letter): "letter"})
    font.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "letter": pen.glyph()})
    font.setupHorizontalMetrics({".notdef": (size, 0), "letter": (glyph.width, glyph.lsb)})
    font.setupHorizontalHeader()
    font.setupNameTable({"familyName": name, "styleName": "Regular", "psName": name})
    font.setupOS2(fsType=source["OS/2"].fsType)  # the maker's terms for embedding
    font.setupPost()
    content = io.BytesIO()
    font.save(content)
    content.seek(0)
    return content
