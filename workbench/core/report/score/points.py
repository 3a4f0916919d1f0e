"""A risk score's points as they are shown, on a scale where ten points double the odds."""

import math
from dataclasses import dataclass

import numpy as np

from workbench.core.diagnosis.influences import STRONG, Influence
from workbench.core.diagnosis.result import Diagnosis
from workbench.core.phrases import counted
from workbench.core.report.diagnosis import templates
from workbench.core.report.wording import odds_factor, percent

POINTS_PER_NAT = 10 / math.log(2)
SCALE = "Every 10 points double the odds."


@dataclass(frozen=True)
class Line:
    """One line of a patient's points. Only a single finding's has an `influence`."""

    title: str
    points: int
    influence: Influence | None = None
    used: bool = True

    @property
    def repeated(self) -> bool:
        """Whether the finding tells much alone, and earns under half of that here."""
        alone = self.influence.alone if self.influence else 0.0
        return abs(alone) >= STRONG and self.points / (alone * POINTS_PER_NAT) < 0.5

    @property
    def cells(self) -> tuple[str, str, str, str]:
        """What it is, its points, the probability without it, and its points if nothing else were known."""
        if (each := self.influence) is None:
            return self.title, signed(self.points), "", ""
        if not self.used:
            return each.phrase, templates.NOT_USED, "", ""
        return each.phrase, signed(self.points), percent(each.without), signed(each.alone * POINTS_PER_NAT)


def signed(points: float) -> str:
    return f"{round(points):+}".replace("-", "−") if round(points) else "0"


def point_lines(diagnosis: Diagnosis) -> list[Line]:
    """The entered findings' points, largest first, then the base. They add up to the total."""
    tally = diagnosis.tally
    assert tally is not None
    entered = {influence.finding: influence for influence in diagnosis.influences}
    earned = {(name,): 0.0 for name in entered} | tally.points
    lines = [
        (
            " with ".join(entered[name].title for name in names),
            nats,
            entered[names[0]] if len(names) == 1 else None,
        )
        for names, nats in sorted(earned.items(), key=lambda item: -abs(item[1]))
    ]
    # The total counts from the prevalence, so one line holds the score's constant and what is unknown.
    unknown = _unknown(diagnosis)
    base = f"Base, with {counted(unknown, 'finding')} unknown" if unknown else "Base"
    lines.append((base, tally.start + tally.unknown - _before(diagnosis), None))
    whole = _whole([nats for _, nats, _ in lines])
    return [
        Line(title, points, influence, not influence or diagnosis.uses(influence.finding))
        for (title, _, influence), points in zip(lines, whole, strict=True)
    ]


def _unknown(diagnosis: Diagnosis) -> int:
    """How many of a score's findings are not known."""
    tally, score = diagnosis.tally, diagnosis.model.score
    return sum((curve.finding,) not in tally.points for curve in score.curves) if tally and score else 0


def about_base(diagnosis: Diagnosis) -> str:
    """What the base holds, while some of a score's findings are entered and others are not."""
    return templates.BASE if diagnosis.influences and _unknown(diagnosis) else ""


def _before(diagnosis: Diagnosis) -> float:
    """The log odds against the rival before any findings."""
    assert diagnosis.tally is not None
    return math.log(diagnosis.prevalence[diagnosis.outcome] / diagnosis.prevalence[diagnosis.tally.rival])


def total_points(diagnosis: Diagnosis) -> int:
    assert diagnosis.tally is not None
    return round((diagnosis.tally.total - _before(diagnosis)) * POINTS_PER_NAT)


def _whole(nats: list[float]) -> list[int]:
    """Points rounded so that their sum is the rounded total: the largest remainders go up."""
    points = np.array(nats) * POINTS_PER_NAT
    whole = np.floor(points).astype(int)
    whole[np.argsort(whole - points, kind="stable")[: round(points.sum()) - whole.sum()]] += 1
    return whole.tolist()


def points_title(diagnosis: Diagnosis) -> str:
    assert diagnosis.tally is not None
    if len(diagnosis.probabilities) > 2:
        return f"Points for {diagnosis.outcome}, against {diagnosis.tally.rival}"
    return f"Points for {diagnosis.model.outcome.phrase(diagnosis.outcome)}"


def adding_up(diagnosis: Diagnosis) -> str:
    """How the total of the points becomes the answer."""
    tally, total = diagnosis.tally, signed(total_points(diagnosis))
    assert tally is not None
    if len(diagnosis.probabilities) > 2:
        start, now = (_ratio(odds) for odds in (_before(diagnosis), tally.total))
        return templates.ADDING_UP_ODDS.format(start=start, total=total, now=now)
    start, now = (
        percent(each[diagnosis.outcome]) for each in (diagnosis.prevalence, diagnosis.probabilities)
    )
    return templates.ADDING_UP.format(start=start, total=total, now=now)


def _ratio(log_odds: float) -> str:
    times = odds_factor(log_odds)[1:]
    return "even" if abs(log_odds) < 0.05 else f"{times} to 1" if log_odds > 0 else f"1 to {times}"
