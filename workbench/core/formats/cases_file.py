"""The cases file: a clinician's saved cases, apart from any model."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct, structs

from workbench.core.files import PathLike, locked
from workbench.core.formats.document import CASES, read_document, write_document

Share = Annotated[float, Meta(gt=0, lt=1)]


class SavedCase(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A patient's findings, the answer that they got, and all that it came from.

    Findings are kept as values, not states, so that a case can be put to a newer model.
    """

    patient: str  # whatever the clinician knows the case by
    saved: Annotated[datetime, Meta(tz=True)]
    findings: dict[str, str]
    model: str = ""  # the identity of the model that was open
    answer: str = ""  # in words, as it stood then
    outcome: str = ""  # the name of the model's outcome
    probabilities: dict[str, float] = {}
    prevalence: dict[str, Share] | None = None  # empty for the model's own; None if it was not recorded
    pinned: dict[str, str] | None = None  # of a what-if, the patient's real findings
    earlier: tuple["SavedCase", ...] = ()  # the versions that this one replaced, oldest first

    @property
    def versions(self) -> tuple["SavedCase", ...]:
        """Every version, oldest first, each without its own history."""
        return (*self.earlier, structs.replace(self, earlier=()))


class Casebook(Struct, frozen=True, kw_only=True):
    cases: tuple[SavedCase, ...] = ()
    outcome: str = ""  # the name of the outcome that the clinic's figures below were set for
    prevalence: dict[str, Share] = {}
    costs: dict[str, Annotated[float, Meta(ge=0)]] = {}

    def current(self, version: SavedCase) -> SavedCase | None:
        """The case that this is a version of, as it now stands."""
        wanted = version.versions[-1]
        return next((case for case in self.cases if wanted in case.versions), None)

    def with_case(self, case: SavedCase, follows: SavedCase | None = None) -> "Casebook":
        """The book with a new case, or with a new version of the case that it `follows`."""
        last = self.current(follows) if follows else None
        case = structs.replace(case, earlier=last.versions if last else ())
        return structs.replace(self, cases=(*(each for each in self.cases if each is not last), case))


def save_cases(book: Casebook, path: PathLike) -> None:
    write_document(path, CASES, book)


def load_cases(path: PathLike) -> Casebook:
    return read_document(path, CASES, Casebook)


def change_cases(path: PathLike, change: Callable[[Casebook], Casebook], absent: Casebook) -> Casebook:
    """Read the file, change it and save it, while other windows wait. `absent` stands for a missing file."""
    with locked(path):
        book = change(load_cases(path) if Path(path).exists() else absent)
        save_cases(book, path)
    return book
