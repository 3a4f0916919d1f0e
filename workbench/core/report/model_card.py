"""The model card: who the model was trained on, and how it validated."""

from workbench.core.data.cells import cell_text
from workbench.core.data.variable import Variable
from workbench.core.formats.model_file import model_identity
from workbench.core.learning.settings import LEARNERS
from workbench.core.model.model import Estimate, Model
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
}


def model_card(model: Model) -> list[tuple[str, str]]:
    """Headings with their text."""
    card = model.card
    findings = counted(sum(not finding.auxiliary for finding in model.findings), "finding")
    rows = [("Estimates", f"{model.outcome.display_name}, from {findings}")]
    rows += [("Trained on", training(model))] + [("Edited", edits(model))] * bool(card.edits)
    rows += [("Only those with", card.where)] * bool(card.where)
    rows += [("In doubt", " ".join(doubt.message for doubt in card.doubts))] * bool(card.doubts)
    derived = [f"{each.name} = {each.formula}" for each in (model.outcome, *model.findings) if each.formula]
    rows += [("Derived", "; ".join(derived))] * bool(derived) + [("Validation", validation(model))]
    if card.validation is not None:
        rows += _figures(card.validation.metrics)
    if card.threshold is not None:
        rows.append(("Threshold", f"Predicts '{card.positive}' from {percent(card.threshold)} up."))
    calibration = "calibrated on held-out patients" if model.pooling.calibrated else "not calibrated"
    rows += [("Method", f"{method(model)}, {calibration}"), ("Model identity", model_identity(model))]
    return rows + ([("Training table", f"SHA-256 {card.table_hash[:16]}…")] if card.table_hash else [])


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


def training(model: Model) -> str:
    if model.card.learner == "built":
        return "No table: the network was built in the editor."
    if not model.card.rows:
        return "Not known: the network was made elsewhere."
    outcomes = f" Their outcomes: {population(model.outcome, 20)}." if model.outcome.counts else ""
    return f"{counted(model.card.rows, 'patient')}.{outcomes}"


def validation(model: Model) -> str:
    summary = model.card.validation
    if summary is None:
        return f"This model has not been validated{' since it was edited' * bool(model.card.edits)}."
    flattered = " The settings were picked on the same patients, so the figures flatter the model."
    return (
        f"{summary.method}, on {counted(summary.rows, 'patient')}.{flattered if summary.optimistic else ''}"
    )


def brief(model: Model) -> str:
    """The card in a few sentences, for the foot of a record."""
    trained = f", trained on {counted(model.card.rows, 'patient')}" if model.card.rows else ""
    figures = _figures(model.card.validation.metrics) if model.card.validation else []
    results = "".join(f" {name} {text}." for name, text in figures if name in ("Wrong predictions", "AUC"))
    checked = "Validation: " if model.card.validation else ""
    return f"Model {model_identity(model)}: {method(model)}{trained}. {checked}{validation(model)}{results}"


def population(variable: Variable, most: int = 6) -> str:
    """What the training patients had: a number's range, or the commonest labels with their shares."""
    rows = sum(variable.counts)
    if not rows:
        return ""
    gaps = f"not recorded in {percent(variable.counts[-1] / rows)}" if variable.has_gaps else ""
    if variable.span is not None:
        values = f"{cell_text(variable.span[0])} to {cell_text(variable.span[1])} {variable.unit}".strip()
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
