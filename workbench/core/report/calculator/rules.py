"""The workbench's own limits, patterns and sentences, as data for the page."""

import re
from typing import Any

from workbench.core.data import cells, parts, units, values
from workbench.core.data.formulas import dates
from workbench.core.data.positive import NO, YES
from workbench.core.data.variable import DATE_UNIT
from workbench.core.diagnosis import conflict, findings, influences, points, support, uncertain
from workbench.core.report.diagnosis import sentences, templates
from workbench.core.report.score.points import POINTS_PER_NAT
from workbench.core.report.wording import LOCAL_PREVALENCE


def rules() -> dict[str, Any]:
    """The constants that decide how a value is read, and when a reason or a caution is given."""
    return {
        "number": cells.PLAIN_NUMBER.pattern,
        "thousands": cells.THOUSANDS.pattern,
        "measurement": _for_javascript(values.VALUE),
        "pair": _for_javascript(values.PAIR),
        "dashedPair": _for_javascript(values.DASHED_PAIR),
        "undetected": values.UNDETECTED.pattern,
        "bounds": values.BOUNDS,
        "unitSigns": {chr(sign): plain for sign, plain in units.PLAIN_SIGNS.items()},
        "unitPower": units.POWER.pattern,
        "unitCount": units.COUNTED.pattern,
        "sameUnits": units.SAME_UNITS,
        "date": dates.ISO_DATE.pattern,
        "dateUnit": DATE_UNIT,
        "yes": sorted(YES),
        "no": sorted(NO),
        "separators": parts.SEPARATORS,
        "noChoice": parts.NO_CHOICE,
        "ticks": parts.TICKS,
        "or": uncertain.OR.pattern,
        "unknownNumber": sorted(findings.UNKNOWN_NUMBER),
        "unknownLabel": sorted(findings.UNKNOWN_LABEL),
        "decisive": influences.DECISIVE,
        "notable": influences.NOTABLE,
        "strong": influences.STRONG,
        "slight": sentences.SLIGHT,
        "pointsPerNat": POINTS_PER_NAT,
        "z95": points.Z95,
        "tail": points.TAIL,
        "unknownDoubt": points.UNKNOWN_DOUBT,
        "rarer": conflict.RARER,
        "fewAlike": support.FEW_ALIKE,
        "fewWithOutcome": support.FEW_WITH_OUTCOME,
        "fewInAll": support.FEW_IN_ALL,
        "swaying": support.SWAYING,
        "mostChecked": support.MOST_CHECKED,
    }


def _for_javascript(pattern: re.Pattern[str]) -> str:
    """There, `\\W` knows only ASCII letters, and a needless escape is an error."""
    return pattern.pattern.replace(r"[^\W\d_]", r"\p{L}").replace(r"\"", '"')


def wording() -> dict[str, str]:
    """Each sentence by its name, with its blanks in braces."""
    named = {name: text for name, text in vars(templates).items() if name.isupper()}
    return named | {"LOCAL_PREVALENCE": LOCAL_PREVALENCE, "TOO_FAR": findings.TOO_FAR}
