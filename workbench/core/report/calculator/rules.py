"""The workbench's own limits, patterns and sentences, as data for the page."""

import re
from typing import Any

from workbench.core.data import cells, parts, units, values
from workbench.core.diagnosis import conflict, findings, influences, points, support, uncertain
from workbench.core.report.diagnosis import sentences, templates
from workbench.core.report.score.points import POINTS_PER_NAT
from workbench.core.report.wording import LOCAL_PREVALENCE


def rules() -> dict[str, Any]:
    """The constants that decide how a value is read, and when a reason or a caution is given."""
    return {
        "number": cells._NUMBER.pattern,
        "thousands": cells._THOUSANDS.pattern,
        "measurement": _for_javascript(values._VALUE),
        "pair": _for_javascript(values._PAIR),
        "bounds": values.BOUNDS,
        "unitSigns": {chr(sign): plain for sign, plain in units._PLAIN.items()},
        "unitPower": units._POWER.pattern,
        "unitCount": units._COUNTED.pattern,
        "sameUnits": units._SAME,
        "separators": parts.SEPARATORS,
        "noChoice": parts._NO_CHOICE,
        "ticks": parts.TICKS,
        "or": uncertain._OR.pattern,
        "unknownNumber": sorted(findings._UNKNOWN_NUMBER),
        "unknownLabel": sorted(findings._UNKNOWN_LABEL),
        "decisive": influences.DECISIVE,
        "notable": influences._NOTABLE,
        "strong": influences._STRONG,
        "slight": sentences.SLIGHT,
        "pointsPerNat": POINTS_PER_NAT,
        "z95": points.Z95,
        "unknownDoubt": points.UNKNOWN_DOUBT,
        "rarer": conflict.RARER,
        "fewAlike": support.FEW_ALIKE,
        "fewWithOutcome": support.FEW_WITH_OUTCOME,
        "fewInAll": support.FEW_IN_ALL,
        "swaying": support.SWAYING,
        "mostChecked": support._MOST_CHECKED,
    }


def _for_javascript(pattern: re.Pattern[str]) -> str:
    """There, `\\W` knows only ASCII letters, and a needless escape is an error."""
    return pattern.pattern.replace(r"[^\W\d_]", r"\p{L}").replace(r"\"", '"')


def wording() -> dict[str, str]:
    """Each sentence by its name, with its blanks in braces."""
    named = {name: text for name, text in vars(templates).items() if name.isupper()}
    return named | {"LOCAL_PREVALENCE": LOCAL_PREVALENCE}
