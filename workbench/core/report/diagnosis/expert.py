"""A differential, a sensitivity analysis and a refit, in words, as tables and as plain data."""

import math
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.core.data.notice import Notice
from workbench.core.diagnosis.diagnose import diagnose
from workbench.core.diagnosis.differential import Differential, Disease
from workbench.core.diagnosis.next_tests import NextTest, Result
from workbench.core.diagnosis.sensitivity import Candidate, Parameter, Sensitivity
from workbench.core.files import PathLike
from workbench.core.phrases import counted, shortened
from workbench.core.report.colors import LIGHT
from workbench.core.report.diagnosis.cautions import WordedDiagnosis, range_warning
from workbench.core.report.document.blocks import Block, Paragraph, Picture, TextTable
from workbench.core.report.wording import bits, percent, percent_range

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from workbench.core.learning.refit import Refitted

APPROXIMATE = (
    "The network is too densely linked for exact arithmetic, so these figures are estimated by sampling."
)
UNADJUSTED = "These figures are the network's own, before any calibration or local prevalence."
TORNADO_KEY = (
    "Each probability has its odds halved, then doubled; the rest of its row gives way in proportion."
)


class WordedDifferential(Differential):
    """A `Differential` that can explain each of its diagnoses."""

    @classmethod
    def of(cls, answer: Differential) -> "WordedDifferential":
        return cls(**vars(answer))

    @property
    def cautions(self) -> list[Notice]:
        outside = [entry for entry in self.entries.values() if entry.out_of_range]
        found = [Notice("out_of_range", f"{entry.phrase} is {range_warning(entry)}.") for entry in outside]
        return found + [Notice("approximate", APPROXIMATE)] * self.approximate

    def explain(self, diagnosis: str | None = None) -> WordedDiagnosis:
        """The reasons for a target or `node=state`, by default the leading one, from the other findings."""
        disease = self.disease(diagnosis)
        return WordedDiagnosis.of(
            diagnose(
                self.network.to_model(disease.node), self.findings_beside(disease), outcome=disease.state
            )
        )

    def to_dict(self) -> dict[str, Any]:
        """Plain data, ready for JSON."""
        return {name: getattr(self, name) for name in ("probabilities", "findings", "approximate")} | {
            "ranked": [asdict(disease) for disease in self.ranked],
            "between": list(self.between),
            "next_tests": [test.to_dict() for test in self.next_tests],
            "cautions": [{"kind": caution.kind, "message": caution.message} for caution in self.cautions],
        }


def differential_table(answer: Differential, most: int | None = None) -> TextTable:
    shown = answer.ranked[:most]
    others = len(answer.ranked) - len(shown)
    return TextTable(
        "Differential",
        ("Diagnosis", "Probability", "Before findings"),
        [(each.title, disease_figure(each), percent(each.before)) for each in shown],
        note="A patient may have several, so they need not add up to 100%."
        + f" Not shown: {counted(others, 'less likely one')}." * bool(others),
        line="{0}: {1} ({2} before findings)",
        bars=[each.probability for each in shown],
    )


def disease_figure(disease: Disease) -> str:
    return (
        ("known" if disease.probability > 0.5 else "ruled out")
        if disease.entered
        else percent(disease.probability)
    )


def tests_aim(answer: Differential) -> str:
    if not answer.between:
        return "to narrow the differential"
    first, second = (_side(answer, name) for name in answer.between)
    return f"to tell {first} from {second}"


def _side(answer: Differential, name: str) -> str:
    return next(
        (each.title for each in answer.ranked if each.name == name), answer.network.titles.get(name, name)
    )


def most_moved(answer: Differential, test: NextTest) -> Disease:
    """The diagnosis whose probability the test's result would move most."""
    open_ones = [disease for disease in answer.ranked if not disease.entered]
    rivals = [each for each in open_ones if {each.name, each.node} & set(answer.between)]
    return max(
        rivals or open_ones,
        key=lambda each: sum(
            r.chance * abs(r.probabilities[each.name] - each.probability) for r in test.results
        ),
    )


def what_next(answer: Differential, explained: Disease) -> str:
    if not answer.useful_tests:
        return f"No single further finding would help {tests_aim(answer)}."
    best = answer.useful_tests[0]
    return f"Most informative: {best.title}. The figures are for {explained.title}."


def result_title(answer: Differential, result: Result, explained: Disease) -> str:
    """A result's label, and which other diagnosis would then lead."""
    open_ones = (each for each in answer.ranked if not each.entered)
    leader = max(open_ones, key=lambda each: result.probabilities[each.name])
    return result.label if leader == explained else f"{result.label} ({leader.title} leads)"


def tests_table(answer: Differential, most: int) -> TextTable:
    rows = []
    for test in answer.useful_tests[:most]:
        moved = most_moved(answer, test)
        rows.append((test.title, moved.title, bits(test.information), percent_range(*test.reach(moved.name))))
    header = ("Finding", "Bears most on", "Bits", "Could give")
    return TextTable(f"What to ask next, {tests_aim(answer)}", header, rows, labels=2, line="{0}: {1} {3}")


# Sensitivity


class WordedSensitivity(Sensitivity):
    """A `Sensitivity` that can be drawn."""

    @classmethod
    def of(cls, result: Sensitivity) -> "WordedSensitivity":
        return cls(**vars(result))

    def to_dict(self) -> dict[str, Any]:
        """Plain data, ready for JSON."""
        return {name: getattr(self, name) for name in ("diagnosis", "probability", "leading")} | {
            "parameters": [asdict(parameter) for parameter in self.parameters],
            "closest": self.closest and asdict(self.closest),
        }

    def save_figure(self, path: PathLike) -> None:
        """Write the tornado chart as SVG, PDF or PNG."""
        from workbench.core.report.document.pictures import save_picture  # matplotlib loads slowly

        size = (11, 1.6 + 0.42 * len(self.parameters))
        save_picture(Picture(TORNADO_KEY, lambda figure: draw_tornado(figure, self), size), Path(path))


def candidate_phrase(result: Sensitivity, candidate: Candidate) -> str:
    return f"{result.network.titles[candidate[0]]} = {candidate[1]}"


def parameter_parts(result: Sensitivity, parameter: Parameter) -> tuple[str, str]:
    """The cell's own state, and the states of its row."""
    given = ", ".join(candidate_phrase(result, pair) for pair in parameter.given.items())
    return candidate_phrase(result, (parameter.node, parameter.state)), given


def parameter_phrase(result: Sensitivity, parameter: Parameter) -> str:
    return f"P({' | '.join(filter(None, parameter_parts(result, parameter)))})"


def exact_percent(probability: float) -> str:
    """With enough digits to tell a probability from its neighbours, near 0 or 1 too."""
    return f"{100 * probability:.{3 if probability < 0.99 else 6}g}%"


def tipping_phrase(parameter: Parameter) -> str:
    point = parameter.tipping_point
    return (
        "never"
        if point is None
        else f"{'above' if point > parameter.value else 'below'} {exact_percent(point)}"
    )


def robustness(result: Sensitivity) -> str:
    leading, closest = candidate_phrase(result, result.leading), result.closest
    if closest is None or closest.then_leads is None:
        return f"{leading} leads whatever any one probability in the network is."
    return (
        f"{leading} leads. The least change that puts another ahead is {parameter_phrase(result, closest)}, "
        f"now {exact_percent(closest.value)}: {tipping_phrase(closest)}, "
        f"{candidate_phrase(result, closest.then_leads)} leads."
    )


def sensitivity_blocks(result: Sensitivity) -> Iterator[Block]:
    yield TextTable(
        f"What {candidate_phrase(result, result.diagnosis)} ({percent(result.probability)}) leans on",
        ("Probability", "Now", "Odds halved", "Odds doubled", "Another leads"),
        [
            (
                parameter_phrase(result, p),
                exact_percent(p.value),
                *map(exact_percent, p.answers),
                tipping_phrase(p),
            )
            for p in result.parameters
        ],
        note=TORNADO_KEY,
    )
    yield Paragraph(robustness(result))


def draw_tornado(figure: "Figure", result: Sensitivity) -> None:
    axes, rows, now = figure.add_subplot(), range(len(result.parameters)), 100 * result.probability
    for side, (label, color) in enumerate((("Odds halved", LIGHT.against), ("Odds doubled", LIGHT.towards))):
        widths = [100 * parameter.answers[side] - now for parameter in result.parameters]
        axes.barh(rows, widths, 0.6, now, color=color, label=label)
    parts = [parameter_parts(result, parameter) for parameter in result.parameters]
    axes.set_yticks(
        rows, [shortened(own, 60) + (given and f"\nif {shortened(given, 70)}") for own, given in parts]
    )
    axes.tick_params(axis="y", labelsize=8)
    axes.axvline(now, color=LIGHT.text, linewidth=1)
    axes.invert_yaxis()
    axes.set_xlabel(f"Probability of {candidate_phrase(result, result.diagnosis)} (%)")
    tipping = [
        f"now {exact_percent(p.value)}" + f"\nanother leads {tipping_phrase(p)}" * bool(p.tipping_point)
        for p in result.parameters
    ]
    axes.secondary_yaxis("right").set_yticks(rows, tipping, fontsize=8)
    figure.legend(loc="outside upper center", ncols=2)


def refit_summary(result: "Refitted") -> str:
    before, after = result.log_likelihoods
    change = f"went from {before:.3f} to" if before > -math.inf else "is now"
    return (
        f"Refitted to {counted(result.patients, 'patient')}. Their mean log likelihood {change} {after:.3f}."
    )
