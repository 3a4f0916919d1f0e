"""The fonts of a PDF: its own, and those of the system for the letters that its own lacks."""

import re
import unicodedata
from contextlib import suppress
from functools import cache
from html import escape
from itertools import groupby
from pathlib import Path

import matplotlib
from arabic_reshaper import reshape
from fontTools.ttLib import TTLibError
from matplotlib.font_manager import fontManager
from matplotlib.ft2font import FT2Font
from reportlab.pdfbase import pdfmetrics, ttfonts

from workbench.core.errors import WorkbenchError
from workbench.core.phrases import quoted
from workbench.core.report.document.outlines import as_truetype, opened
from workbench.core.report.figures import FALLBACK_FONTS

FONT, BOLD = "DejaVuSans", "DejaVuSans-Bold"  # matplotlib ships them
for _name in (FONT, BOLD):
    pdfmetrics.registerFont(ttfonts.TTFont(_name, Path(matplotlib.get_data_path(), f"fonts/ttf/{_name}.ttf")))

# Syriac to Sinhala, Tibetan, Burmese and Khmer. reportlab would leave their letters unjoined or out of order.
_SHAPED = re.compile("[\u0700-\u0dff\u0f00-\u109f\u1780-\u17ff]")
_WORD = "[\u0590-\u065f\u066e-\u06ef\u06fa-\u06ff]+"  # in Hebrew or Arabic letters
_RIGHT_TO_LEFT = re.compile(f"{_WORD}(?:[ \u200c:=,-]+{_WORD})*")


def markup(text: str) -> str:
    """The text as reportlab's markup, each letter in a font that has it. Raises if one cannot be set."""
    runs = []
    for font, letters in groupby(_as_seen(text), _font_for):
        run = "".join(letters)
        if font is None:
            raise WorkbenchError(
                f"A PDF made on this computer cannot show {quoted(run)}. Save as HTML or Word instead."
            )
        runs.append(escape(run) if font == FONT else f'<font name="{font}">{escape(run)}</font>')
    return "".join(runs)


def width(text: str, font: str, size: float) -> float:
    """The width of the text in points, as `markup` sets it."""
    runs = (
        (font if own in (FONT, None) else own, "".join(run))
        for own, run in groupby(_as_seen(text), _font_for)
    )
    return sum(pdfmetrics.stringWidth(run, name, size) for name, run in runs)


def _as_seen(text: str) -> str:
    """The text from left to right, with Arabic letters joined. A reversed phrase stays on one line."""
    return _RIGHT_TO_LEFT.sub(lambda run: reshape(run[0])[::-1].replace(" ", "\u00a0"), text)


@cache
def _font_for(letter: str) -> str | None:
    if _SHAPED.match(letter):
        return None
    invisible = letter.isspace() or unicodedata.category(letter).startswith("C")
    if invisible or ord(letter) in pdfmetrics.getFont(FONT).face.charToGlyph:
        return FONT
    return next((font for path in _system_fonts() if (font := _embedded(path, letter))), None)


@cache
def _system_fonts() -> list[str]:
    """The files of the system's fonts, with the usual and the plain ones first."""
    fonts = sorted(
        fontManager.ttflist,
        key=lambda font: (font.name not in FALLBACK_FONTS, font.style != "normal", font.weight != 400),
    )
    # "Last Resort" has a placeholder for every letter.
    return list(dict.fromkeys(font.fname for font in fonts if not font.name.startswith("Last Resort")))


def _embedded(path: str, letter: str) -> str | None:
    """The name under which a font is registered, if it has the letter and may be embedded."""
    with suppress(OSError, RuntimeError, KeyError, ttfonts.TTFError, TTLibError):
        if FT2Font(path).get_char_index(ord(letter)):
            name, is_truetype = f"system{_system_fonts().index(path)}", "glyf" in opened(path)
            name += "" if is_truetype else f"letter{ord(letter)}"
            if name not in pdfmetrics.getRegisteredFontNames():
                pdfmetrics.registerFont(
                    ttfonts.TTFont(name, path if is_truetype else as_truetype(path, letter, name))
                )
            return name
    return None
