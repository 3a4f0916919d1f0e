"""The theme's colours by the part that they play in a graph."""

from dataclasses import dataclass
from functools import cache

from PySide6.QtGui import QColor

from workbench.core.data.variable import Variable
from workbench.ui.style.theme import Colors, theme


@dataclass(frozen=True)
class Look:
    canvas: QColor
    node: QColor
    edge: QColor
    tint: QColor
    tint_edge: QColor
    accent: QColor
    on_accent: QColor
    text: QColor
    muted: QColor
    track: QColor
    arc: QColor
    unused: QColor
    new: QColor
    gone: QColor
    lit: QColor
    lit_tint: QColor


def look() -> Look:
    return _look(theme.colors)


@cache
def _look(colors: Colors) -> Look:
    return Look(
        canvas=QColor(colors.surface),
        node=QColor(colors.stripe),
        edge=QColor(colors.outline),
        tint=QColor(colors.accent_soft),
        tint_edge=mix(colors.accent_soft, colors.accent, 0.45),
        accent=QColor(colors.accent),
        on_accent=QColor(colors.on_accent),
        text=QColor(colors.text),
        muted=QColor(colors.muted),
        track=QColor(colors.border),
        arc=QColor(colors.faint),
        unused=mix(colors.border, colors.outline, 0.6),
        new=QColor(colors.series[2]),
        gone=mix(colors.surface, colors.series[3], 0.8),
        lit=QColor(colors.towards),
        lit_tint=mix(colors.surface, colors.towards, 0.13),
    )


def mix(first: str, second: str, share: float) -> QColor:
    a, b = QColor(first), QColor(second)
    channels = ((a.red(), b.red()), (a.green(), b.green()), (a.blue(), b.blue()))
    return QColor(*(round(x + (y - x) * share) for x, y in channels))


def state_color(variable: Variable, state: int) -> QColor:
    """Intervals go from faint to strong, labels take the series' colours, and "not recorded" is grey."""
    colors = theme.colors
    if state >= len(variable.labels):
        return QColor(colors.outline)
    if variable.is_number:
        return mix(
            colors.accent_soft, colors.accent_strong, 0.3 + 0.7 * state / max(len(variable.labels) - 1, 1)
        )
    return QColor(theme.series(state))
