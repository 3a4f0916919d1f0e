"""The small values that the state holds and hands to pages."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from msgspec import structs

from workbench.core.data.schema import Schema
from workbench.core.learning.settings import Settings

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from workbench.core.learning.trace import Learned
    from workbench.core.learning.training import Training
    from workbench.core.model.model import Model


@dataclass(frozen=True)
class Recipe:
    """All that decides a learned model. It holds no table, so it is cheap to keep and compare."""

    reading: int  # counts the tables read, so that no two share a number
    schema: Schema
    settings: Settings


@dataclass(frozen=True)
class Fit:
    """A model with what it came from. One opened from a file has neither training rows nor a recipe."""

    learned: Learned
    training: Training | None = None
    recipe: Recipe | None = None

    def with_card(self, changes: dict[str, Any]) -> Fit:
        model = self.learned.model
        model = replace(model, card=structs.replace(model.card, **changes))
        return replace(self, learned=replace(self.learned, model=model))


@dataclass(frozen=True, eq=False)
class Case:
    """The patient on the Diagnose page, for the graphs. It applies only to a view of this `model`."""

    model: Model
    evidence: NDArray[Any]  # (findings,), in the model's states
    marginals: Mapping[str, Any]  # by variable name, the outcome too: its labels and their probabilities


@dataclass(frozen=True)
class Unsaved:
    """Work that closing would lose. `save` returns whether it was saved."""

    name: str  # as it reads after "Save changes to": "the cases"
    pending: Callable[[], bool]
    save: Callable[[], bool]
