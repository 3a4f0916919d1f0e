"""What a sheet's formatting says of its cells. calamine reads only their values."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

Place = tuple[int, int]  # a row and a column of the sheet, from 0

_LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # in a number format, where % does not multiply
_BUILT_IN_FORMATS = {9: "0%", 10: "0.00%"}


@dataclass
class Formatting:
    """Cells are listed as the rows for each column."""

    percents: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))  # 0.12 shown as 12%
    struck: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    hidden: set[int] = field(default_factory=set)  # rows
    merged: list[tuple[Place, Place]] = field(default_factory=list)  # each range's first and last cell

    def by_style(self, styles: Iterable[tuple[bool, bool]]) -> dict[int, list[dict[int, set[int]]]]:
        """For each style that shows a per cent or is struck through, the lists that its cells belong in."""
        return {
            number: [self.percents] * percent + [self.struck] * struck
            for number, (percent, struck) in enumerate(styles)
            if percent or struck
        }


def is_percent(number: int, custom: dict[int, str]) -> bool:
    """Whether an Excel number format shows a value times 100."""
    return "%" in _LITERAL.sub("", custom.get(number) or _BUILT_IN_FORMATS.get(number, ""))
