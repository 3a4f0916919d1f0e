"""A diagnosis with its caveats in words, as Python and the JSON output give it."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from workbench.core.data.notice import Notice
from workbench.core.diagnosis.caveats import Caveat
from workbench.core.diagnosis.findings import Entry
from workbench.core.diagnosis.result import Diagnosis
from workbench.core.diagnosis.risk_curve import RiskCurve, risk_curve
from workbench.core.phrases import counted, listed
from workbench.core.report.diagnosis import templates
from workbench.core.report.diagnosis.sentences import outcome_phrase
from workbench.core.report.score.points import point_lines

_SAMPLED = "The network is too densely linked for exact arithmetic, so {} estimated by sampling."


class WordedDiagnosis(Diagnosis):
    """A `Diagnosis` with `cautions`, each of which has a `kind` and a `message`."""

    @classmethod
    def of(cls, diagnosis: Diagnosis) -> "WordedDiagnosis":
        return cls(**vars(diagnosis))

    @property
    def cautions(self) -> list[Notice]:
        own = [Notice(caveat.kind, _message(self, caveat)) for caveat in self.caveats]
        return [*self.model.card.warnings, *own]

    @property
    def points(self) -> dict[str, int] | None:
        """For a risk score, the points that are shown, by finding, with those of pairs and the base."""
        if self.tally is None:
            return None
        return {
            line.influence.finding if line.influence else line.title: line.points
            for line in point_lines(self)
        }

    def risk_curve(self, finding: str, values: Sequence[float] | None = None) -> RiskCurve:
        """The outcome's `probabilities` at `values` across a number's range, all else as entered."""
        return risk_curve(self, finding, None if values is None else np.asarray(values, float))

    def to_dict(self) -> dict[str, Any]:
        """Plain data, ready for JSON."""
        plain = ("probabilities", "prevalence", "local_prevalence", "predicted", "outcome", "findings")
        return {name: getattr(self, name) for name in plain} | {
            "influences": [asdict(influence) for influence in self.influences],
            "next_tests": [test.to_dict() for test in self.next_tests],
            "cautions": [{"kind": caution.kind, "message": caution.message} for caution in self.cautions],
            "disagreement": self.disagreement and asdict(self.disagreement),
            "approximate": self.approximate,
            "intervals": self.intervals,
            "points": self.points,
        }


def cautions(diagnosis: Diagnosis, most: int, but: str | None = None) -> list[str]:
    """Doubts and caveats in words. More than `most` values out of range share one, and `but` gets none."""
    outside = [c for c in diagnosis.caveats if c.kind == "out_of_range" and c.entries[0].variable.name != but]
    others = [_message(diagnosis, caveat) for caveat in diagnosis.caveats if caveat.kind != "out_of_range"]
    others = [doubt.message for doubt in diagnosis.model.card.doubts] + others
    if len(outside) <= most:
        return [*(_message(diagnosis, caveat) for caveat in outside), *others]
    names = listed([caveat.entries[0].variable.display_name for caveat in outside])
    return [f"{names} are outside the training range. Check the values and their units.", *others]


def range_warning(entry: Entry) -> str:
    return f"outside the training range, {entry.variable.training_range}"


def _message(diagnosis: Diagnosis, caveat: Caveat) -> str:
    values = [entry.phrase for entry in caveat.entries]
    match caveat.kind:
        case "out_of_range":
            return templates.OUT_OF_RANGE.format(
                finding=values[0], range=caveat.entries[0].variable.training_range
            )
        case "gap_code":
            return templates.GAP_CODE.format(finding=values[0])
        case "rare_label":
            return f"{values[0]} counts as '{caveat.entries[0].value}', as few training patients had it."
        case "approximate" if diagnosis.approximate:
            return f"This answer is approximate. {_SAMPLED.format('it is')}"
        case "approximate":
            exact = "The answer is exact, but the figures that explain it are approximate."
            return f"{exact} {_SAMPLED.format('they are')}"
        case "unusual":
            advice = f" Check {listed(values)}." if values else ""
            return templates.UNUSUAL.format(advice=advice)
    if caveat.outcome is not None:
        values.append(outcome_phrase(diagnosis, caveat.outcome))
    few = f"only {caveat.patients}" if caveat.patients else "none"
    cause = f"{few} had {'values like ' * bool(caveat.entries)}{listed(values, 4)}"
    whole = f"the model was learned from {counted(caveat.patients, 'patient')}"
    return templates.FEW_PATIENTS.format(cause=cause if values else whole)
