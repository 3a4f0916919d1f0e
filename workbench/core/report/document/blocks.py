"""What a report is made of. All text is plain: each format escapes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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
    """The command line and the window show these too. Columns after the first `labels` hold figures."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    labels: int = 1


@dataclass(frozen=True)
class Picture:
    caption: str
    draw: Callable[["Figure"], object]
    size: tuple[float, float] = (7.0, 4.0)  # inches


Block = Heading | Paragraph | TextTable | Picture
