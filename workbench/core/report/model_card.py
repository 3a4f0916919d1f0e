"""The model card: who the model was trained on, and how it validated."""

from workbench.core.data.variable import Variable
from workbench.core.formats.model_file import model_identity
from workbench.core.learning.settings import LEARNERS
from workbench.core.model.model import Card, Estimate, Model, ValidationSummary
from workbench.core.phrases import counted, listed
from workbench.core.report.wording import percent

# The figures of a validation summary that the card shows: their names, and whether they are shares.
_FIGURES = {
    "error": ("Wrong predictions", True),
    "sensitivity": ("Sensitivity", True),
    "specificity": ("Specificity", True),
    "auc": ("AUC", False),
    "log_loss": ("Log loss", False),
    "brier": ("Brier score", False),
    "calibration_slope": ("Calibration slope", False),
    "calibration_intercept": ("Calibration intercept", False),
}
_MAIN = ("AUC", "Log loss", "Calibration slope", "Calibration intercept")  # these need no threshold


def model_card(model: Model) -> list[tuple[str, str]]:
    """Headings with their text."""
    card = model.card
    targets = [variable.display_name for variable in (model.outcome, *model.findings) if variable.faults]
    rows = [("Estimates", f"{model.outcome.display_name}, from {findings_used(model)}")]
    rows += [("Targets", listed(targets, 30))] * (len(targets) > 1)
    said = {"Outcome": card.definitions.get(model.outcome.name), "Population": card.population}
    rows += [(heading, text) for heading, text in said.items() if text]
    rows += [("Trained on", training(model))] + [("Updated", updates(model))] * bool(card.updates)
    rows += [("Edited", edits(model))] * bool(card.edits)
    rows += [("Only those with", card.where)] * bool(card.where)
    rows += [("In doubt", " ".join(doubt.message for doubt in card.doubts))] * bool(card.doubts)
    derived = [f"{each.name} = {each.formula}" for each in (model.outcome, *model.findings) if each.formula]
    rows += [("Derived", "; ".join(derived))] * bool(derived) + [("Validation", validation(model))]
    if card.validation is not None:
        rows += _figures(card.validation.metrics)
    for number, summary in enumerate(reversed(card.earlier), 2):
        rows.append((f"Validation {number}", f"{_design(summary)} {_results(summary, _MAIN)}"))
    if card.threshold is not None:
        rows.append(("Threshold", f"Predicts '{card.positive}' from {percent(card.threshold)} up."))
    calibration = "calibrated on held-out patients" if model.pooling.calibrated else "not calibrated"
    if any(cuts.curved for member in model.members for cuts in member.soft_cuts.values()):
        calibration += "; a number near a cut counts on both sides"
    rows += [("Method", f"{method(model)}, {calibration}"), ("Model identity", model_identity(model))]
    return rows + ([("Training table", f"SHA-256 {card.table_hash[:16]}…")] if card.table_hash else [])


def findings_used(model: Model) -> str:
    """Such as "5 of 32 findings", where the model leaves some out."""
    used = [finding.usable for finding in model.findings if not finding.auxiliary]
    return f"{sum(used):,} of " * (not all(used)) + counted(len(used), "finding")


def method(model: Model) -> str:
    learner = LEARNERS.get(model.card.learner)
    title = (
        learner.title if learner else "Built network" if model.card.learner == "built" else "Imported network"
    )
    title += " (edited)" * bool(model.card.edits and model.card.learner != "built")
    return f"{title} of {len(model.members)} networks" if len(model.members) > 1 else title


def edits(model: Model, most: int = 8) -> str:
    """What was changed, the latest first, but an added test always, for the sake of its assumption."""
    done = sorted(model.card.edits, key=lambda edit: edit.startswith("added the test"))[::-1]
    rest = [f"and made {counted(len(done) - most, 'earlier change')}"] * (len(done) > most)
    return f"Someone {'; '.join(done[:most] + rest)}."


def size(of: Card | ValidationSummary) -> str:
    """Such as "300 patients", or "300 rows of 60 patients"."""
    if of.patients:
        return f"{counted(of.rows, 'row')} of {counted(of.patients, 'patient')}"
    return counted(of.rows, "patient")


def training(model: Model) -> str:
    if model.card.learner == "built":
        return "No table: the network was built in the editor."
    if not model.card.rows:
        return "Not known: the network was made elsewhere."
    outcomes = f" Their outcomes: {population(model.outcome, 20)}." if model.outcome.counts else ""
    if any(finding.weighted for finding in model.findings) and not model.card.updates:
        shares = zip(model.classes, model.outcome.shares.tolist(), strict=True)
        why = "for censoring" if model.outcome.horizon else "to their population"
        outcomes += (
            f" Weighted {why}: {listed([f'{label} ({percent(share)})' for label, share in shares], 20)}."
        )
    return f"{size(model.card)}.{outcomes}"


def validation(model: Model) -> str:
    summary = model.card.validation
    if summary is None:
        return f"This model has not been validated{' since it was edited' * bool(model.card.edits)}."
    return _design(summary)


def _design(summary: ValidationSummary) -> str:
    flattered = " The settings were picked on the same patients, so the figures flatter the model."
    when = ", before the update" * summary.outdated
    return f"{summary.method}, on {size(summary)}{when}.{flattered * summary.optimistic}"


def _results(summary: ValidationSummary, names: tuple[str, ...]) -> str:
    return " ".join(f"{name} {text}." for name, text in _figures(summary.metrics) if name in names)


def updates(model: Model) -> str:
    """Each recalibration on local patients, in a sentence."""
    said = [
        f"Recalibrated on {counted(sum(each.counts), 'local patient')}, with a slope of {each.slope:.2f}."
        for each in model.card.updates
    ]
    if said and (positive := model.outcome.state_of(model.card.positive or "")) is not None:
        said.append(
            f"Before any finding, '{model.card.positive}' now has {percent(model.outcome.shares[positive])}."
        )
    return " ".join(said)


def brief(model: Model) -> str:
    """The card in a few sentences, for the foot of a record."""
    card = model.card
    trained = f", trained on {size(card)}" if card.rows else ""
    trained += "".join(f", recalibrated on {sum(each.counts):,}" for each in card.updates)
    results = [
        f"Validation: {_design(each)} {_results(each, ('Wrong predictions', 'AUC'))}".strip()
        for each in card.validations[-2:]
        if not each.outdated
    ]
    return (
        f"Model {model_identity(model)}: {method(model)}{trained}. {' '.join(results) or validation(model)}"
    )


def population(variable: Variable, most: int = 6) -> str:
    """What the training patients had: a number's range, or the commonest labels with their shares."""
    rows = sum(variable.counts)
    if not rows:
        return ""
    gaps = f"not recorded in {percent(variable.counts[-1] / rows)}" if variable.has_gaps else ""
    if variable.span is not None:
        values = variable.training_range
    elif variable.usable and not variable.is_number:
        shares = sorted(zip(variable.counts, variable.labels, strict=False), key=lambda pair: -pair[0])
        values = listed([f"{label} ({percent(count / rows)})" for count, label in shares], most)
    else:
        values = ""
    return "; ".join(filter(None, [values, gaps]))


def _figures(metrics: dict[str, Estimate]) -> list[tuple[str, str]]:
    rows = []
    for key, (name, is_share) in _FIGURES.items():
        if (estimate := metrics.get(key)) is not None:
            value, low, high = (
                percent(figure) if is_share else f"{figure:.3f}"
                for figure in (estimate.value, estimate.low, estimate.high)
            )
            rows.append((name, f"{value} (95% interval {low} to {high})"))
    return rows
