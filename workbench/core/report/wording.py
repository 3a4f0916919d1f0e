"""Figures in words, the same on the page, on paper and at the command line."""

import math
from datetime import datetime

DISCLAIMER = "This supports a clinician's judgement. It is not a certified medical device."
LOCAL_PREVALENCE = "The prevalence is set for this clinic, in place of the model's own."


def percent(probability: float) -> str:
    """A probability as a percentage. Never "0%" or "100%", a certainty that no model has."""
    if probability < 0.001:
        return "<0.1%"
    if probability > 0.999:
        return ">99.9%"
    return f"{probability:.0%}" if 0.01 <= probability <= 0.99 else f"{probability:.1%}".replace(".0%", "%")


def percent_range(low: float, high: float) -> str:
    return percent(low) if percent(low) == percent(high) else f"{percent(low)} to {percent(high)}"


def odds_factor(weight: float) -> str:
    """A weight of evidence as what it does to the odds: "×2.4" for, "÷1.5" against."""
    if abs(weight) < 0.005:
        return "no effect"
    sign, factor = "×" if weight > 0 else "÷", math.exp(min(abs(weight), 10.0))
    if factor >= 1000:
        return f"{sign}1,000+"
    return f"{sign}{factor:.{2 if factor < 1.1 else 1 if factor < 9.95 else 0}f}"


def bits(information: float) -> str:
    return "0" if information == 0 else "<0.001" if information < 0.001 else f"{information:.3f}"


def time_text(when: datetime) -> str:
    return f"{when.day} {when:%B %Y, %H:%M %Z}".strip()
