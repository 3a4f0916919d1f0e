"""Put a validation on the card of the model that it is for, and of no other."""

from workbench.core.model.model import Model
from workbench.ui.pages.validate.work import Result
from workbench.ui.state.state import State


def validated_model(state: State, result: Result) -> Model | None:
    """The window's model, if it is the one that these figures are for."""
    model, frozen = state.fit.model, result.validation.frozen
    if frozen is not None and result.study is None:
        return (
            model
            if model is not None and model.members is frozen.members and model.pooling == frozen.pooling
            else None
        )
    return (
        model if state.study.source and not state.fit.stale and result.study == state.study.current else None
    )


def put_on_card(state: State, result: Result) -> None:
    """Put the summary on the model's card, with the threshold that its error and sensitivity are for."""
    validation = result.validation
    if (
        not validation.is_apparent
        and not validation.is_update
        and (result.study or validated_model(state, result))
    ):
        state.fit.set_threshold(validation.threshold, result.study, validation.card_positive)
        if result.study:
            about = {"target": result.study.schema.target, "positive": validation.card_positive}
            state.tuning.choose(threshold=validation.threshold, **about)
        state.fit.set_validation(validation.summary(), result.study)


def why_not_savable(state: State, result: Result) -> str:
    validation, model = result.validation, validated_model(state, result)
    if validation.is_update:
        return "The threshold is saved with the updated model."
    if result.key != validation.subject.key:
        return f"The model is {validation.subject.title}'s. Show that learner to save a threshold."
    if validation.is_apparent:
        return "A threshold is not saved from the model's own training table."
    if model is None:
        return "The model is not the one that was validated."
    card = model.card
    saved = (card.positive, card.threshold) == (validation.positive_label, validation.threshold)
    return "The model has this threshold." if saved or not (card.threshold or validation.threshold) else ""


def same_model(state: State, one: Result, other: Result) -> bool:
    """Whether two results are of one model, and so can stand side by side."""
    if one.validation.is_update or other.validation.is_update:
        return one is other
    if one is other or (one.study is not None and one.study == other.study):
        return True
    return all(validated_model(state, each) for each in (one, other))
