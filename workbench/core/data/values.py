"""A measurement as people write it: `7.8`, `>1000`, `7.8 mmol/L` or `120/80`.

Table cells, the case form, the command line and Python all read measurements here.
"""

import math
import re
from decimal import Decimal
from typing import NamedTuple

from workbench.core.data.cells import cell_text, comma_is_unclear, parse_number
from workbench.core.data.units import Measure, is_unit
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import quoted

BOUNDS = {
    **dict.fromkeys(("<=", "=<", "≤", "≦", "⩽", "at most", "up to"), "≤"),
    **dict.fromkeys((">=", "=>", "≥", "≧", "⩾", "at least"), "≥"),
    **dict.fromkeys(("<", "＜", "less than", "under", "below", "unter", "moins de", "menos de", "小于"), "<"),
    **dict.fromkeys((">", "＞", "greater than", "more than", "over", "above"), ">"),
    **dict.fromkeys(("über", "plus de", "más de", "mais de", "大于"), ">"),
}
BOUND = "|".join(BOUNDS)  # a pattern for both Python and Arrow
NUMBER = r"[-+−]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?"
# A unit begins with a letter or a sign, or is a count such as 10^9/L or /min.
_UNIT = r"(?:[x×*]\s?|(?<=\s))10[\^*eE³⁶⁹¹].*|(?<=\s)1/\D.*|/\s?\D.*|[%°℃℉$€£\"].*|[^\W\d_].*"
VALUE = re.compile(
    rf"(?:({BOUND})\s*)?([$€£]?)\s?({NUMBER})(\+| and over| or more|)\s*({_UNIT})?", re.IGNORECASE
)
PAIR = re.compile(rf"((?:{BOUND})?\s*{NUMBER})\s*(?:[/\\／]|over)\s*((?:{BOUND})?\s*{NUMBER})\s*({_UNIT})?")
# A pressure with a dash. It falls, which no range does.
DASHED_PAIR = re.compile(rf"([0-9]{{2,3}})\s*[-–]\s*([3-9][0-9]|1[0-9][0-9])(?![0-9])\s*({_UNIT})?")
_AGAINST_A_RANGE = re.compile(
    r"(?<![^\W\dx])(?:[UL]LN|[UL]NL|[UL]RL|ULOQ|WNL|LSN|normal|high|low|raised|elevated|reference)\b", re.I
)
# Too little to measure, with no limit named.
UNDETECTED = re.compile(
    r"(?:<|below)\s*(?:L?LO[DQ]|M?DL|(?:the )?(?:detection )?limit(?: of \w+)?)|B[DQ]L|BLO?Q"
    r"|undetect(?:able|ed)|not detect(?:able|ed)|nicht nachweisbar|ind[eé]tectable",
    re.IGNORECASE,
)
FEWEST_BESIDE_BOUNDS = 4  # different numbers; beside fewer, `<5` or `3+` is one more label
FEW_DOSES = 12  # no more values such as "10 mg" than this are labels
_FEW_WORDS = 5  # different ones, such as "not done" and "clotted"
_LONGEST = 80  # characters


class Value(NamedTuple):
    """A number, or with a `bound` the limit that the number lies beyond."""

    limit: float
    bound: str = ""  # "<", "≤", ">" or "≥"
    unit: str = ""
    unclear: bool = False  # written like 1,200, which may also be a thousand

    @property
    def side(self) -> int:
        """-1 for a number below the limit, 1 for one above, and 0 for an exact one."""
        return 0 if not self.bound else -1 if self.bound in "<≤" else 1

    @property
    def number(self) -> float:
        """The number itself. For a strict bound, one just past the limit: 1000.1 for `>1000`."""
        if self.bound not in ("<", ">"):
            return self.limit
        limit = Decimal(cell_text(self.limit))
        return float(limit + self.side * Decimal(1).scaleb(int(limit.as_tuple().exponent) - 1))

    @property
    def text(self) -> str:
        return f"{self.bound}{cell_text(self.limit)}"

    def in_unit_of(self, measure: Measure) -> "Value":
        """The value in the measure's own unit. Raises `WorkbenchError` if it cannot be converted."""
        if not self.unit:
            return self
        return self._replace(limit=float(measure.convert(self.limit, self.unit)), unit="")


def words_are_gaps(numbers: int, words: int) -> bool:
    """Whether so many different numbers beside so few words are a measurement, however seldom made."""
    return numbers > 2 * FEW_DOSES and words <= _FEW_WORDS


def parse_value(text: str) -> Value | None:
    """A finite number with any bound and unit, else None."""
    found = VALUE.fullmatch(text.strip()) if len(text) <= _LONGEST else None
    if not found or (limit := parse_number(found[3])) is None or (found[1] and found[4]):
        return None
    bound = BOUNDS.get(found[1].casefold(), "") if found[1] else "≥" * bool(found[4])
    return Value(limit, bound, found[2] + (found[5] or ""), comma_is_unclear(found[3]))


def parse_pair(text: str) -> tuple[str, str] | None:
    """The two values of a text such as `120/80 mmHg`, each with the unit, else None."""
    found = PAIR.fullmatch(text.strip()) if len(text) <= _LONGEST else None
    if not found and (dashed := DASHED_PAIR.fullmatch(text.strip())) and int(dashed[1]) > int(dashed[2]):
        found = dashed
    return (f"{found[1]} {found[3] or ''}".strip(), f"{found[2]} {found[3] or ''}".strip()) if found else None


def typed_value(text: str, measure: Measure) -> Value:
    """What was typed for one patient, with its unit as typed. Raises `WorkbenchError` if it is no number."""
    if UNDETECTED.fullmatch(text.strip()):
        return Value(0.0)
    value = parse_value(text.strip().removesuffix(measure.unit)) if measure.unit else None
    value = value if value and not value.unit else parse_value(text)
    if _AGAINST_A_RANGE.search(text if value is None else value.unit):
        raise WorkbenchError(
            f"{measure.title} takes a number, and {quoted(text)} depends on a laboratory's reference range, "
            "which the model does not know. Type the result, or that range's limit as a bound, as in >40."
        )
    if value is None and (parse_pair(text) or re.fullmatch(rf"\s*{NUMBER}\s*[-–]\s*{NUMBER}\s*", text)):
        raise WorkbenchError(
            f"{measure.title} takes one number, and {quoted(text)} is two. In a range, the lower comes first."
        )
    is_slip = value and value.unit.isalpha() and len(value.unit) == 1 and not is_unit(value.unit)  # 8o
    if value is None or (is_slip and value.unit.lower() != measure.unit.lower()):
        in_unit = f" in {measure.unit}" if measure.unit else ""
        raise WorkbenchError(f"{measure.title} takes a number{in_unit}, and {quoted(text)} is not one.")
    if value.unclear:
        thousand = value._replace(limit=round(1000 * value.limit))
        raise WorkbenchError(
            f"{measure.title}: {quoted(text.strip())} can be read two ways. "
            f"Type {thousand.text} or {value.text}."
        )
    return value


def cell_number(text: str, measure: Measure) -> float:
    """A table cell's number in the measure's unit, or NaN if it has none."""
    if (number := parse_number(text)) is not None:
        return number
    if UNDETECTED.fullmatch(text):
        return 0.0
    try:
        value = parse_value(text)
        return value.in_unit_of(measure).number if value else math.nan
    except WorkbenchError:
        return math.nan
