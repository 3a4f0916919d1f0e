"""One look for every matplotlib figure. Colours go on the figure, not into matplotlib's global settings."""

import logging

import matplotlib
from matplotlib.colors import same_color
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.text import Text
from matplotlib.ticker import LogFormatter, NullFormatter, StrMethodFormatter

from workbench.core.report.colors import Colors

matplotlib.rcParams["text.parse_math"] = False  # "$5 or $10" is a label, not a formula
# matplotlib's own font has no Chinese, Japanese or Korean, so whichever of these is installed fills in.
# TrueType fonts come first, as they embed in a PDF.
FALLBACK_FONTS = (
    *("WenQuanYi Micro Hei", "Droid Sans Fallback", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic"),
    *("Arial Unicode MS", "Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Hiragino Sans"),
)
_installed = set(fontManager.get_font_names())
matplotlib.rcParams["font.family"] = ["DejaVu Sans", *(name for name in FALLBACK_FONTS if name in _installed)]
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # it complains that some have no bold


def dress(figure: Figure, colors: Colors) -> None:
    """Put the theme on whatever was left in matplotlib's defaults."""
    for axes in figure.axes:
        axes.set_facecolor(colors.surface)
        axes.set_axisbelow(True)
        axes.tick_params(
            which="both", color=colors.outline, labelcolor=colors.muted, grid_color=colors.border
        )
        for side, spine in axes.spines.items():
            spine.set_edgecolor(colors.outline)
            if side in ("top", "right"):
                spine.set_visible(False)
        for axis in (axes.xaxis, axes.yaxis):
            axis.label.set(color=colors.muted, fontsize=9)
            if axis.majorTicks[0].label1.get_fontsize() == matplotlib.rcParams["font.size"]:
                axis.set_tick_params(labelsize=8.5)
            if isinstance(axis.get_major_formatter(), LogFormatter):  # it writes formulas
                axis.set_major_formatter(StrMethodFormatter("{x:g}"))
                axis.set_minor_formatter(NullFormatter())
        if legend := axes.get_legend():
            legend.set_frame_on(False)
    for legend in figure.legends:
        legend.set_frame_on(False)
    for text in figure.findobj(Text):
        if same_color(text.get_color(), "black"):
            text.set_color(colors.text)
        if text.get_fontsize() == 12:  # a title
            text.set_fontsize(10)
        elif text.get_fontsize() == 10:
            text.set_fontsize(9)
