"""The named colours of the window, its plots and its reports, in light and dark."""

from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True)
class Colors:
    """Hex strings, which Qt and matplotlib both take. No meaning rests on red against green."""

    window: str  # behind the cards
    surface: str  # cards, tables, plots and graphs
    raised: str
    stripe: str
    hover: str
    border: str  # hairlines and grids
    outline: str  # the edge of a control or a node
    text: str
    muted: str
    faint: str
    accent: str
    accent_strong: str
    accent_soft: str
    on_accent: str
    warning: str
    warning_soft: str
    danger: str
    danger_soft: str
    success: str
    success_soft: str
    towards: str  # evidence for an outcome
    against: str
    series: tuple[str, ...]

    @property
    def accent_edge(self) -> str:
        return mix(self.accent_soft, self.accent, 0.45)


@cache
def mix(first: str, second: str, share: float) -> str:
    """The colour that lies this share of the way from the first to the second."""
    channels = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in channels).hex()


# The first seven series follow Okabe and Ito's colour-blind safe set, and the rest alternate in lightness.
# fmt: off
LIGHT = Colors(
    window="#f3f5f8", surface="#ffffff", raised="#ffffff", stripe="#f8f9fb", hover="#edf0f4",
    border="#e0e5eb", outline="#c3cbd5", text="#1b2430", muted="#586474", faint="#939dab",
    accent="#0b6bb0", accent_strong="#095a95", accent_soft="#e2effa", on_accent="#ffffff",
    warning="#8f5a00", warning_soft="#fdf3dc", danger="#b3321c", danger_soft="#fce9e4",
    success="#00765a", success_soft="#e0f4ed", towards="#d55e00", against="#0072b2",
    series=(
        "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#c9bc1f", "#4b3f99", "#8c8c8c",
        "#882255", "#7fcdbb", "#6b4c1e", "#b3a2e0", "#1b5e3b", "#f2a08c", "#24405e", "#a6c95a", "#aa4499",
        "#c9ad85", "#3d3d3d",
    ),
)
DARK = Colors(
    window="#14181e", surface="#1d232b", raised="#36404d", stripe="#212831", hover="#28303a",
    border="#2e3742", outline="#475362", text="#e5eaf0", muted="#a0abb9", faint="#6c7887",
    accent="#62b2ee", accent_strong="#8ac6f4", accent_soft="#1e3850", on_accent="#0d1620",
    warning="#f0bd5a", warning_soft="#3a3019", danger="#ff917a", danger_soft="#42241f",
    success="#52cfa8", success_soft="#17372f", towards="#f08a3c", against="#56a8e4",
    series=(
        "#4a9fdc", "#f0b030", "#2fbf95", "#dd8fbb", "#a5dbf8", "#f0762b", "#e8de55", "#8f83e8", "#a3a3a3",
        "#c9557f", "#9fe3d2", "#a87f45", "#cfc2f5", "#4a9668", "#f7b8a8", "#6a89ab", "#b9db72", "#cc66bb",
        "#dbc4a2", "#e8e8e8",
    ),
)
# fmt: on
