"""The document model. All text is plain: each format escapes it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from workbench.core.report.colors import LIGHT

if TYPE_CHECKING:
    from matplotlib.figure import Figure

UNBROKEN_ROWS = 22  # a shorter table stays on one page


@dataclass(frozen=True)
class Heading:
    text: str
    items: str = ""  # the TRIPOD+AI items that the section answers


@dataclass(frozen=True)
class Paragraph:
    text: str
    warning: bool = False


@dataclass(frozen=True)
class TextTable:
    """A table of text, which the terminal and the window show too. Columns past `labels` hold figures."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    labels: int = 1
    line: str = ""  # the format of a row in running text, such as "{0}: {1}"
    bars: Sequence[float] = ()  # a bar for each row, from -1 to 1

    @property
    def bar_spans(self) -> list[tuple[float, float, str]]:
        """Each bar's left end and length, as shares of its column, and its colour."""
        if min(self.bars, default=0) >= 0:
            return [(0, bar, LIGHT.accent) for bar in self.bars]
        return [
            (0.5 + min(bar, 0) / 2, abs(bar) / 2, LIGHT.towards if bar > 0 else LIGHT.against)
            for bar in self.bars
        ]


@dataclass(frozen=True)
class Picture:
    caption: str
    draw: Callable[["Figure"], object]
    size: tuple[float, float] = (7.0, 4.0)  # inches


Block = Heading | Paragraph | TextTable | Picture


@dataclass(frozen=True)
class Document:
    """A title and blocks. One that is `one_page` shrinks to fit a sheet, and its tables have no numbers."""

    title: str
    blocks: Sequence[Block]
    one_page: bool = False
    letter_paper: bool = False  # else A4

    def numbered(self) -> Iterator[tuple[Block, str]]:
        """Each block, with what goes before its title or caption: "Table 2. ", or nothing."""
        counters = {
            TextTable: map("Table {}. ".format, count(1)),
            Picture: map("Figure {}. ".format, count(1)),
        }
        for block in self.blocks:
            yield block, next(counters[type(block)]) if type(block) in counters and not self.one_page else ""


def share_out(natural: np.ndarray, room: float) -> list[float]:
    """Column widths that fill the room. Where it is too narrow, the widest columns wrap."""
    if natural.sum() <= room:
        return (natural + (room - natural.sum()) / len(natural)).tolist()
    ordered = np.sort(natural)
    caps = (room - np.r_[0, np.cumsum(ordered)[:-1]]) / np.arange(len(ordered), 0, -1)
    return np.minimum(natural, caps[np.argmax(caps < ordered)]).tolist()
